"""What a background process or a hook has to tell the user, one line for each topic. Each line is told once."""

from __future__ import annotations

from self_improve.events import clock, codec
from self_improve.events.digest import digest
from self_improve.store.disk import markers, places

JUDGE = "judge:"
"""How the topic begins of why the judge does not read. The name of a backend follows."""
UNASKED, WIRING, MUTED = "unasked", "wiring", "muted"


def standing() -> dict[str, list[str]]:
    """By topic: the name under which the line counts as told, and its text."""
    stored = markers.read_object(places.state("notices"))
    try:
        return {topic: [str(name), str(text)] for topic, (name, text) in stored.items()}
    except (ValueError, TypeError):
        return {}  # It is damaged. Whoever finds the cause again notes it again.


def put(topic: str, text: str) -> None:
    """A line that differs only in its numbers is no news, nor is one that comes and goes within a week."""
    known = standing()
    if topic in known and _wording(known[topic][1]) == _wording(text):
        name = known[topic][0]
    else:
        name = digest(f"{topic} {_wording(text)} {clock.now() // (7 * clock.DAY)}")
    if known.get(topic) != [name, text]:
        _store(known | {topic: [name, text]})


def drop(topic: str) -> None:
    known = standing()
    if known.pop(topic, None):
        _store(known)


def _wording(text: str) -> list[str]:
    return [word for word in text.split() if not any(map(str.isdigit, word))]


def _store(notices: dict[str, list[str]]) -> None:
    markers.replace(places.state("notices"), codec.dumps(notices))

"""The questions to the agent: to word a lesson that the rules only suspect, and to score a large change."""

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.store.state import pending
from self_improve.store.state.index import Index
from self_improve.store.state.seen import Seen

_HOW = "end your reply with one line, `Lesson: <one sentence>`. If it is only about this task, leave that line out."
ABOUT_PROMPT = f"self-improve: if this message holds a preference or a fact that will matter in later sessions, {_HOW}"
ABOUT_FAILURE = f"self-improve: this failed earlier and works now. If the reason will matter in later sessions, {_HOW}"
_ABOUT_CHANGE = (
    "self-improve: this is a large change. When it is done, score it from 1 to 5 on accuracy, completeness, clarity, "
    "actionability and conciseness, with evidence for each score under 5. End your reply with one line, "
    "`Top fix: <what to do differently next time>`, or `Top fix: none`."
)
_MANY_FILES, _MANY_LINES = 3, 50


def ask(question: str, about: str, event: Event, seen: Seen, index: Index) -> str:
    """Asks for a `Lesson:` line, if the owner is there.

    A script may parse an unattended run's reply, and a subagent's reply never reaches the user.
    """
    asked = seen.all("asked")
    if not event.owner_is_there or about in asked or seen.open("asked"):
        return ""
    if len(asked) >= index.get("limits")["questions"]:
        return ""
    seen.add("asked", about)
    pending.append(Event(kind="question", id=about, session=event.session, time=event.time, project=event.project))
    return question


def after_edit(event: Event, seen: Seen) -> str:
    """Asks for a self-evaluation once the edits since the last one add up to a large change."""
    if seen.open("evaluating"):
        return ""
    seen.add("wrote", f"{digest(event.subject)} {event.lines}")
    files, lines = set(), 0
    for note in seen.open("wrote"):
        file, _, written = note.partition(" ")
        files.add(file)
        lines += int(written) if written.isdecimal() else 0
    if len(files) < _MANY_FILES and lines < _MANY_LINES:
        return ""
    seen.add("evaluating", event.id)
    return _ABOUT_CHANGE

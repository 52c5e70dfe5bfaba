"""Keeps the sentence that may last, and brings back a lesson that plainly bears on the prompt."""

from self_improve.events import statement
from self_improve.events.digest import digest
from self_improve.events.event import Event, Reply
from self_improve.events.terms import terms
from self_improve.hook import asking
from self_improve.hook.lookup import current_index
from self_improve.store import pending
from self_improve.store.index import Index
from self_improve.store.seen import Seen


def handle(event: Event, checkout: str) -> Reply:
    words = event.text
    if not words:
        return Reply()
    statement.reduce_to_statement(event)
    if event.cue:
        event.id = digest(event.text)
        pending.append(event)
    index, seen = current_index(checkout), Seen(event.session)
    # A lesson that the user is restating or reversing right now must not talk over them.
    parts = ["" if event.cue in statement.SURE else _recalled(words, index, seen)]
    if event.cue in statement.ASKED_ABOUT:
        parts.append(asking.ask(asking.ABOUT_PROMPT, event.id, event, seen, index).context)
    return Reply("\n".join(part for part in parts if part))


def _recalled(prompt: str, index: Index, seen: Seen) -> str:
    shared: dict[str, list[float]] = {}
    for lessons in index.get_all([f"term:{term}" for term in terms(prompt[:600])[:40]]):
        for name, share in lessons or ():
            shared.setdefault(name, []).append(share)
    given = " ".join(seen.all("recalled", since="emptied")).split()
    fits = [(sum(shares), name) for name, shares in shared.items() if len(shares) > 1 and name not in given]
    share, name = max(fits, default=(0, ""))
    if share < 0.3:
        return ""
    seen.add("recalled", name)
    return str(index.get(f"lesson:{name}"))

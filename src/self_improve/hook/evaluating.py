"""With `self_evaluation` on, asks the agent to score a large change."""

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.store.state.seen import Seen

_FILES, _LINES = 3, 50
_QUESTION = (
    "self-improve: this is a large change. When it is done, score it from 1 to 5 on accuracy, completeness, clarity, "
    "actionability and conciseness, with evidence for each score under 5. End your reply with one line, "
    "`Top fix: <what to do differently next time>`, or `Top fix: none`."
)


def after_edit(event: Event, seen: Seen) -> str:
    if seen.open("evaluating"):
        return ""
    seen.add("wrote", f"{digest(event.subject)} {event.lines}")
    edits = [note.partition(" ")[::2] for note in seen.open("wrote")]
    if len({file for file, _ in edits}) < _FILES and sum(int(it) for _, it in edits if it.isdecimal()) < _LINES:
        return ""
    seen.add("evaluating", event.id)
    return _QUESTION

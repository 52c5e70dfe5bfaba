"""Asks the agent to word a lesson that the rules only suspect."""

from self_improve.events.event import Event, Reply
from self_improve.store.state import pending
from self_improve.store.state.index import Index
from self_improve.store.state.seen import Seen

_HOW = "end your reply with one line, `Lesson: <one sentence>`. If it is only about this task, leave that line out."
ABOUT_PROMPT = f"self-improve: if this message holds a preference or a fact that will matter in later sessions, {_HOW}"
ABOUT_FAILURE = f"self-improve: this failed earlier and works now. If the reason will matter in later sessions, {_HOW}"


def ask(question: str, about: str, event: Event, seen: Seen, index: Index) -> Reply:
    """A script may parse an unattended run's reply, and a subagent's reply never reaches the user."""
    asked = seen.all("asked")
    if not event.owner_is_there or about in asked or seen.open("asked"):
        return Reply()
    if len(asked) >= index.get("limits")["questions"]:
        return Reply()
    seen.add("asked", about)
    pending.append(Event(kind="question", id=about, session=event.session, time=event.time, project=event.project))
    return Reply(question)

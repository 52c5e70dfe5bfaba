"""Records how a call ended, and answers a known failure with the fix that worked."""

from __future__ import annotations

from self_improve.events.event import Event, Reply
from self_improve.store import pending
from self_improve.store.seen import Seen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.signature import Signature


def handle(event: Event, checkout: str) -> Reply | None:
    pending.append(event)
    if event.outcome == "failure" or event.output:
        from self_improve.events.signature import signature

        failure = signature(event)
        if failure:
            return _after_failure(event, failure, checkout)
    if event.outcome == "success" and event.action in ("shell", "edit") and not (event.unattended or event.agent):
        return _after_success(event, checkout)
    return None


def _after_failure(event: Event, failure: Signature, checkout: str) -> Reply | None:
    if failure.family == "noise":
        return None
    from self_improve.events.command import folder_in
    from self_improve.hook.lookup import current_index

    index, seen = current_index(checkout), Seen(event.session)
    here = f"hint:{failure.key}@{folder_in(checkout, event.cwd)}"
    for note in seen.all("rewritten") if failure.family.startswith(("missing-", "usage", "not-")) else ():
        if note.startswith(event.id + " "):  # The correction did not help, so the agent may have its own way next.
            seen.add("let-through", note.partition(" ")[2])
    known = next(filter(None, index.get_all([here, f"hint:{failure.key}"])), None)
    if not known:
        if failure.family == "other" and failure.culprit and not (failure.culprit.displays or event.agent):
            seen.add("unexplained", f"{event.id} {' '.join(failure.job.split())}")
        return None
    name, hint = known
    given = seen.all("hinted")
    if len(given) >= index.get("limits")["hints"] or given.count(event.agent + name) >= 2:
        return None
    seen.add("hinted", event.agent + name)
    seen.note_shown([name], event.time)
    return Reply(hint)


def _after_success(event: Event, checkout: str) -> Reply | None:
    """A failure that the rules could not name has gone away with no edit. The agent may know why."""
    seen = Seen(event.session)
    unexplained = seen.all("unexplained", since="settled")
    if not unexplained:
        return None
    if event.action == "edit":
        seen.add("settled")
        return None
    from self_improve.events.command import invocations

    about, _, job = unexplained[-1].partition(" ")
    if all(step.job != job for step in invocations(event.text)):
        return None
    from self_improve.hook import asking
    from self_improve.hook.lookup import current_index

    seen.add("settled")
    return asking.ask(asking.ABOUT_FAILURE, about, event, seen, current_index(checkout))

"""Records how a call ended, and answers a known failure with the fix that worked."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.events.event import Event, Reply
from self_improve.store.state import pending
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import redacted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.store.state.index import Index
    from self_improve.text.failures.signature import Signature


def handle(event: Event, checkout: str) -> Reply | None:
    if event.action == "shell" and ("git commit" in event.text or "git push" in event.text):
        from self_improve.store.disk import refs

        has_moved = "git checkout" in event.text or "git switch" in event.text
        event.branch = "" if has_moved else redacted(refs.branch(event.cwd or checkout), 200)
    if handle := vars(event).pop("handle", ""):
        from self_improve.hosts.running import Running

        Running(event.session).keep(handle, event.text)
    pending.append(event)
    if event.cue == "handed over":
        from self_improve.hook import errands

        return errands.of_the_agent(event, checkout)
    failure = None
    if event.outcome == "failure" or event.output:
        from self_improve.text.failures.signature import signature

        failure = signature(event)
    if not failure and (event.outcome != "success" or event.action == "read"):
        return None
    seen, loop = Seen(event.session), ""
    if failure or seen.open("failed"):
        from self_improve.hook import looping

        loop = looping.after_call(event, failure, seen)
    reply = _after_failure(event, failure, seen, checkout) if failure else Reply(_after_success(event, seen, checkout))
    reply.context = f"{reply.context}\n{loop}".strip()
    return reply


def _after_failure(event: Event, failure: Signature, seen: Seen, checkout: str) -> Reply:
    if failure.nature == "noise":
        return Reply()
    from self_improve.hook import sharing
    from self_improve.hook.lookup import current_index

    sharing.catch_up(event, seen)
    index = current_index(checkout, event)
    reply = _hint(event, failure, checkout, seen, index)
    reply.context = f"{reply.context}\n{sharing.news(event, seen, index)}".strip()
    return reply


def _hint(event: Event, failure: Signature, checkout: str, seen: Seen, index: Index) -> Reply:
    for note in seen.all("rewritten") if failure.cause.lacks in ("program", "module", "option", "script") else ():
        corrected, _, original = note.partition(" ")
        if corrected == digest(event.text):  # The correction did not help, so the agent may have its own way next.
            seen.add("let-through", original)
    known = next(filter(None, index.get_all([f"hint:{key}" for key in failure.keys(checkout, event.cwd)])), None)
    if not known:
        if failure.nature not in ("work", "slip") and event.action != "read":
            seen.add("troubled")
        if failure.nature not in ("work", "unknown", "guess", "slip"):
            pending.note_promising(event)
        if failure.nature == "unknown" and failure.culprit and not (failure.culprit.displays or event.agent):
            seen.add("unexplained", f"{event.id} {' '.join(failure.job.split())}")
            if event.owner_is_there and len(seen.all("asked")) < index.get("limits")["questions"]:
                from self_improve.store.state import expecting

                expecting.begin()
        return Reply()
    name, hint, lesson = known
    given = seen.all("hinted")
    if len(given) >= index.get("limits")["hints"] or given.count(event.agent + name) >= 2:
        return Reply()
    from self_improve.hook import telling

    seen.add("hinted", event.agent + name)
    seen.note_shown([name], event.time)
    return Reply(str(hint), telling.of_a_hint(event, index, lesson))


def _after_success(event: Event, seen: Seen, checkout: str) -> str:
    if event.plan:
        seen.add("unrendered")
        return ""
    if event.action == "shell" and seen.awaits_a_fix():
        seen.add("tried")
        pending.note_promising(event)
    if not event.owner_is_there or event.action == "other":
        return ""
    question = _ask_why(event, seen, checkout)
    if event.action == "edit" and seen.holds("evaluates"):
        from self_improve.hook import evaluating

        return evaluating.after_edit(event, seen)
    return question.context if question else ""


def _ask_why(event: Event, seen: Seen, checkout: str) -> Reply | None:
    """A failure that the rules could not name has gone away with no edit. The agent may know why."""
    unexplained = seen.open("unexplained")
    if not unexplained:
        return None
    if event.action == "edit":
        _settle(seen)
        return None
    from self_improve.text.shell.command import invocations

    about, _, job = unexplained[-1].partition(" ")
    if all(step.job != job for step in invocations(event.text)):
        return None
    from self_improve.hook import asking
    from self_improve.hook.lookup import current_index

    _settle(seen)
    return asking.ask(asking.ABOUT_FAILURE, about, event, seen, current_index(checkout, event))


def _settle(seen: Seen) -> None:
    from self_improve.store.state import expecting

    seen.add("settled")
    if not seen.holds("evaluates"):
        expecting.end()

"""Records how a call ended, and answers a known failure with the fix that worked."""

from __future__ import annotations

import os
import sys

from self_improve.events.event import REMINDER, UNWAITED, Event, Reply
from self_improve.store.disk import places
from self_improve.store.state import pending
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import redacted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.store.state.index import Index
    from self_improve.text.failures.signature import Signature


def handle(event: Event, checkout: str) -> Reply | None:
    if REMINDER in sys.argv:
        return Reply(_reminder(event, checkout))
    told = ""
    if os.path.isdir(places.state("repairs")):
        from self_improve.hook import repair_records

        told = repair_records.by_the_shell(event, checkout)
    reply = _answer(event, checkout) or Reply()
    reply.context = f"{told}\n{reply.context}".strip()
    if not reply.context and UNWAITED not in sys.argv:
        reply.context = _reminder(event, checkout)
    return reply


def _reminder(call: Event, checkout: str) -> str:
    can_lead_up = call.action in ("read", "edit", "shell") and call.outcome != "failure"
    if not (can_lead_up and os.path.isdir(places.state("reminders"))):
        return ""
    from self_improve.store.state import reminder_signs

    if not reminder_signs.are_in(call, checkout):
        return ""
    from self_improve.hook import reminders

    return reminders.after_a_call(call, checkout)


def _answer(event: Event, checkout: str) -> Reply | None:
    _record(event, checkout)
    if event.cue == "handed over":
        from self_improve.hook import own_commands

        return own_commands.of_the_agent(event, checkout)
    failure = _failure_of(event)
    if not failure and (event.outcome != "success" or event.action == "read"):
        return None
    seen, loop = Seen(event.session), ""
    if failure or seen.open("failed"):
        from self_improve.hook import loop_counter

        loop = loop_counter.after_call(event, failure, seen)
    reply = _after_failure(event, failure, seen, checkout) if failure else Reply(_after_success(event, seen, checkout))
    reply.context = f"{reply.context}\n{loop}".strip()
    return reply


def _record(event: Event, checkout: str) -> None:
    """Adds the call to the pending log, with the branch of a commit or a push."""
    if event.action == "shell" and ("git commit" in event.text or "git push" in event.text):
        from self_improve.store.disk import refs

        has_moved = "git checkout" in event.text or "git switch" in event.text
        event.branch = "" if has_moved else redacted(refs.branch(event.cwd or checkout), 200)
    if handle := vars(event).pop("handle", ""):
        from self_improve.hosts.running_commands import Running

        Running(event.session).keep(handle, event.text)
    pending.append(event)


def _failure_of(call: Event) -> Signature | None:
    if call.outcome != "failure" and not call.output:
        return None
    from self_improve.text.failures.signature import signature

    return signature(call)


def _after_failure(event: Event, failure: Signature, seen: Seen, checkout: str) -> Reply:
    if failure.nature == "noise":
        return Reply()
    from self_improve.hook import lessons
    from self_improve.hook.lookup import await_other_sessions, current_index

    await_other_sessions(event, seen)
    index = current_index(checkout, event)
    if index.get("repairs"):
        from self_improve.hook import repair_records

        repair_records.after_a_failure(event, failure, index, seen)
    hints = index.get_all([f"hint:{key}" for key in failure.keys(checkout, event.cwd)])
    reply = Reply()
    if known := next(filter(None, hints), None):
        lesson, for_the_user = known
        reply.context = lessons.hint(lesson, event, seen, index)
        if reply.context:
            from self_improve.hook import user_notices

            reply.notice = user_notices.of_a_hint(event, index, for_the_user)
    else:
        _note_new_failure(event, failure, seen, index)
    reply.context = f"{reply.context}\n{lessons.from_other_sessions(event, seen, index)}".strip()
    return reply


def _note_new_failure(event: Event, failure: Signature, seen: Seen, index: Index) -> None:
    """Notes a failure that has no hint, so that later hooks look out for its fix."""
    if failure.nature not in ("work", "slip") and event.action != "read":
        seen.add("troubled")
    if failure.nature not in ("work", "unknown", "guess", "slip"):
        pending.note_promising(event)
    if failure.nature != "unknown" or not failure.failed_step or failure.failed_step.displays or event.agent:
        return
    seen.add("unexplained", f"{event.id} {' '.join(failure.job.split())}")
    if event.owner_is_there and len(seen.all("asked")) < index.get("limits")["questions"]:
        from self_improve.store.state import open_question

        open_question.begin()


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
        from self_improve.hook import questions

        return questions.after_edit(event, seen)
    return question


def _ask_why(event: Event, seen: Seen, checkout: str) -> str:
    """Asks the agent why, when a failure that the rules could not name has gone away with no edit."""
    unexplained = seen.open("unexplained")
    if not unexplained:
        return ""
    if event.action == "edit":
        _settle(seen)
        return ""
    from self_improve.text.shell import reading

    about, _, job = unexplained[-1].partition(" ")
    if all(step.job != job for step in reading.of_a_call(event).steps):
        return ""
    from self_improve.hook import questions
    from self_improve.hook.lookup import current_index

    _settle(seen)
    return questions.ask(questions.ABOUT_FAILURE, about, event, seen, current_index(checkout, event))


def _settle(seen: Seen) -> None:
    from self_improve.store.state import open_question

    seen.add("settled")
    if not seen.holds("evaluates"):
        open_question.end()

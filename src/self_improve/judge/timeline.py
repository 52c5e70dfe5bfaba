"""One session as the judge reads it: its episodes, each with what came just before or after."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from self_improve.events.event import IMPORT, Event
from self_improve.judge import call_text, feedback_text
from self_improve.judge.consent import Recipient
from self_improve.learn import fixes
from self_improve.learn.calls import Call, calls_of
from self_improve.learn.dry_run import Stop
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.checks import uses
from self_improve.text.excerpt import one_line
from self_improve.text.failures.causes import host_tool, unnamed
from self_improve.text.failures.trouble import TROUBLE
from self_improve.text.shell.launchers import base_name

_FOLLOWING, _IN_SIGHT = 3, 10
_BEFORE_A_STOP = 6
_OF_A_NOD = frozenset(
    """ok okay k yes y yep yeah sure thanks thank thx you please go on ahead continue proceed do it that sounds looks
    good great nice perfect lgtm done and now commit push this these""".split()
)
_UNIQUE_FROM = 20  # Letters of an id. A host may count shorter ones afresh in each session.
_TYPED = ("request", "constraint", "preference", "decision")


def name_of(session: str, hosts_id: str) -> str:
    """An episode's, the same in any home. A fork of a session has the same ones."""
    text = hosts_id if len(hosts_id) >= _UNIQUE_FROM else f"{session} {hosts_id}"
    return base64.b32encode(hashlib.sha256(text.encode(errors="replace")).digest())[:7].decode().lower()


def name_of_feedback(session: str, event_id: str) -> str:
    return feedback_text.MARK + name_of(session, event_id)[1:]


def tag_of(call: Call) -> str:
    """It only has to tell apart the calls that follow one failure."""
    return name_of(call.event.session, call.event.id)[:3]


@dataclass(frozen=True)
class Passage:
    """An episode, as text."""

    name: str
    time: float
    agent: str
    text: str
    machine: str
    """The shell and the system of its session, if they are known."""

    @property
    def size(self) -> int:
        return len(self.text.encode(errors="replace"))


class Timeline:
    def __init__(self, events: list[Event]) -> None:
        self.events, self.calls = events, calls_of(events)
        self.replies = [event for event in events if event.kind == "reply"]

    @staticmethod
    def for_a_recipient(book: Ledger, recipient: Recipient, session: str) -> Timeline:
        """A session with only the events that the recipient may read."""
        return Timeline(list(filter(recipient.may_read, ledger.decoded(book.records(session)))))

    @cached_property
    def failures(self) -> dict[str, Call]:
        return {name_of(call.event.session, call.event.id): call for call in self.calls if _is_an_episode(call)}

    @cached_property
    def prompts(self) -> dict[str, Event]:
        """As much of each as we have. With no transcript and the judge off, that is its statements and its notes."""
        said = [event for event in self.events if event.kind == "said" and event.text]
        whole = {event.id for event in said}
        parts = [event for event in self.events if event.kind == "prompt" and event.prompt_id not in whole]
        parts += [event for event in self.events if event.kind == "note" and event.cue in _TYPED and not said]
        moments = groupby(sorted(parts, key=lambda event: event.time), key=lambda event: event.time)
        found = (*(_joined(list(same)) for _, same in moments), *said)
        return {name_of(event.session, event.prompt_id or event.id): event for event in found}

    @cached_property
    def feedback(self) -> dict[str, Event]:
        """That which the agent acted on."""
        return {name_of_feedback(one.session, one.id): one for one in feedback_text.acted_on(self.events, self.calls)}

    @cached_property
    def outputs(self) -> list[str]:
        """As much of each failure's as the judge gets."""
        return list(map(call_text.error, self.failures.values()))

    @property
    def jobs(self) -> list[str]:
        """Such as `npm run build`, of each command that worked and did more than look."""
        steps = (step for call in self.calls if call.event.outcome == "success" for step in call.steps)
        found = (
            f"{'ssh ' if step.host else ''}{step.typed_job}"
            for step in steps
            if not step.only_looks and step.program != "git"
        )
        return [name for name in found if re.fullmatch(r"[\w .:-]{2,40}", name)]

    @property
    def tools(self) -> list[str]:
        """Such as `skill review`, of each call that worked and was no command, read or edit."""
        worked = (call.event for call in self.calls if call.event.outcome == "success" and not call.event.plan)
        found = (" ".join(use) for event in worked for use in uses.of_a_call(event)[:1])
        return [name for name in found if re.fullmatch(r"[\w .:-]{2,80}", name)]

    @cached_property
    def machine(self) -> str:
        return call_text.machine(self.calls)

    def later(self, failed: Call) -> list[Call]:
        return self.calls[self.calls.index(failed) + 1 :]

    def passages(self, since: float) -> list[Passage]:
        """In order of time."""
        found, shown = [], set[tuple[str, str]]()
        for name, call in self.failures.items():
            if call.event.time > since:
                lines = list(self._of_a_failure(name, call, shown))
                found.append(Passage(name, call.event.time, call.event.agent, "\n".join(lines), self.machine))
        for name, read in self.feedback.items():
            if read.time > since:
                found.append(Passage(name, read.time, read.agent, f"[{name}] {feedback_text.line(read)}", self.machine))
        before = since
        for name, prompt in sorted(self.prompts.items(), key=lambda pair: pair[1].time):
            if prompt.time > since and not _is_a_nod(prompt.text):
                who = "USER (a note from their files)" if prompt.tool == IMPORT else "USER"
                lines = [*self._answered(before, prompt), f"[{name}] {who} {prompt.text}"]
                found.append(Passage(name, prompt.time, "", "\n".join(lines), self.machine))
                before = prompt.time
        return sorted(found, key=lambda passage: passage.time)

    def around_a_stop(self, stop: Stop) -> Iterator[str]:
        """The call that a Check would have stopped, and what led up to it. Nothing if the timeline lacks it."""
        call = next((call for call in self.calls if call.event.id == stop.call_id), None)
        if not call:
            return
        place = call_text.place(call, ".") + (f" on {call.event.branch}" if call.event.branch else "")
        what = f"{place} {call_text.command(call, 300)}"
        if not stop.subject:
            what = f" the end of the turn, after {call_text.command(call, 90)}"
        yield f"[{name_of(stop.session, stop.call_id)}] STOPPED{what}"
        if stop.subject and call.event.action == "shell" and stop.subject not in call.event.text[:300]:
            yield f" for: {one_line(stop.subject, 120)}"
        yield from self._before_a_stop(stop, call)

    def _before_a_stop(self, stop: Stop, call: Call) -> Iterator[str]:
        prompts = [prompt for prompt in self.prompts.values() if prompt.time <= stop.time]
        if prompts:
            yield f" the user had last said: {one_line(max(prompts, key=lambda prompt: prompt.time).text, 200)}"
        earlier = [other for other in self.calls if other.event.time <= stop.time and other is not call]
        if acts := [call_text.command(other, 70) for other in earlier if not _only_looks(other)][-_BEFORE_A_STOP:]:
            yield f" before it: {' ¦ '.join(acts)}"

    def _answered(self, after: float, prompt: Event) -> Iterator[str]:
        """What the agent last did and said before a prompt."""
        calls = (call for call in reversed(self.calls) if after < call.event.time <= prompt.time)
        last = next((call for call in calls if call.event.action in ("shell", "edit") and not call.event.agent), None)
        if last:
            yield f"{'was stopped at' if last.event.cue == 'denied' else 'did'} {call_text.command(last, 90)}"
        replies = (event for event in reversed(self.replies) if after < event.time <= prompt.time)
        if reply := next((event for event in replies if not event.agent), None):
            yield f"said {'…' if len(reply.text) > 110 else ''}{reply.text[-110:]}"

    def _of_a_failure(self, name: str, call: Call, shown: set[tuple[str, str]]) -> Iterator[str]:
        """`shown` has the errors that this session has had, which are not printed again."""
        event, error = call.event, call_text.error(call)
        is_again = (event.agent, error) in shown
        shown.add((event.agent, error))
        verb = "REFUSED" if call.is_refused else "FAILED" if event.outcome == "failure" else "EXIT-0"
        yield f"[{name}] {verb}{call_text.place(call, '.')} {call_text.failed_command(call, 120 if is_again else 220)}"
        yield f" out: {one_line(error, 40) if is_again else error or '(nothing)'}"
        own = [other for other in self.later(call) if other.event.agent == event.agent][: fixes.WINDOW]
        soon = own[1].event.time if len(own) > 1 else float("inf")
        reply = next(
            (other for other in self.replies if other.agent == event.agent and event.time < other.time <= soon), None
        )
        if reply and not is_again:
            yield f" agent: {one_line(reply.text, 160)}"
        yield from self._following(call, own)

    def _following(self, failed: Call, own: list[Call]) -> Iterator[str]:
        """Up to the next failure, which goes on from there; and the call that did the same job, however late."""
        end = fixes.find(failed, own)
        left, edited = _FOLLOWING, False
        for at, call in enumerate(own):
            left = 0 if at >= _IN_SIGHT or _is_an_episode(call) else left
            prepared = end is not None and any(step in call.steps for step in end.first)
            is_end = end is not None and call is end.call
            if call.event.action == "edit" and not edited and (left or (end and call.started < end.call.started)):
                edited = True
                yield f" edited {one_line(base_name(call.event.subject), 40)}"
            elif _has_run(call) and (is_end or prepared or (left and _may_answer(call, failed))):
                yield _later_call(call, failed, is_the_same_job=bool(end and is_end and not end.is_a_guess))
                left = 0 if is_end or prepared else max(0, left - 1)


def _is_a_nod(prompt: str) -> bool:
    """A prompt such as `ok, thanks` or `2` can hold no advice."""
    words = re.findall(r"\w+", prompt.lower())
    return words in (["no"], ["no", "thanks"]) or all(word in _OF_A_NOD or word.isdigit() for word in words)


def _has_run(call: Call) -> bool:
    return call.event.outcome != "failure" and call.event.cue != "denied"


def _may_answer(call: Call, failed: Call) -> bool:
    """Whether a later call is of a kind that could do the failed one's job."""
    return call.event.action == "shell" or (failed.event.action != "shell" and call.event.tool == failed.event.tool)


def _later_call(call: Call, failed: Call, is_the_same_job: bool) -> str:
    is_a_look = bool(call.steps) and _only_looks(call) and not is_the_same_job
    command = call_text.later_command(call, failed, 80 if is_a_look else 200)
    how = f"{'retry' if is_the_same_job else 'next'} {call_text.outcome(call)}"
    return f" {tag_of(call)} {how}{call_text.place(call, failed.folder(failed.cwd))} {command}"


def _joined(parts: list[Event]) -> Event:
    """Those of one prompt."""
    texts = list(dict.fromkeys(event.text for event in parts))
    return parts[0].but(text=" ".join(text for text in texts if sum(text in other for other in texts) == 1))


def _is_an_episode(call: Call) -> bool:
    """Not the host's bookkeeping, such as an edit of a file that was not read first."""
    event = call.event
    if event.outcome == "failure":
        cause = call.failure.cause if call.failure else unnamed.NOISE
        is_unexplained = event.action == "read" and cause is unnamed.NOISE
        is_bookkeeping = cause.nature in ("noise", "slip") and cause is not host_tool.INPUT
        return event.action not in ("edit", "read") or is_unexplained or not is_bookkeeping
    if event.outcome != "success" or not event.output:
        return False
    return not call.worked or any(_is_a_complaint(line, call) for line in event.output.split("\n"))


def _is_a_complaint(line: str, call: Call) -> bool:
    """Whether a line behind exit 0 is a program's own message, and no text that it displayed."""
    speakers = tuple(f"{name}: " for step in call.steps for name in (step.program, step.path))
    message = line.removeprefix("│ ")  # Some programs draw a box around it.
    return line.startswith(speakers) or (message.lower().startswith(TROUBLE) and message[:2].istitle())


def _only_looks(call: Call) -> bool:
    if call.event.action == "shell":
        return all(step.only_looks for step in call.steps)
    return call.event.action == "read" or bool(call.event.plan)

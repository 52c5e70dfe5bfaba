"""The recorded calls that repairs would have changed. Each is judged from only what came before it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from self_improve.events.event import Event
from self_improve.hosts import table
from self_improve.learn.calls import Call, calls_of
from self_improve.learn.past_machine import PastMachine
from self_improve.recall import repair_proofs
from self_improve.recall.repairs import Repairs
from self_improve.store.disk.this_machine import ThisMachine
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.redaction.redact import MASK, as_redacted, with_checkout
from self_improve.text.repairs import mend
from self_improve.text.repairs.kinds import table as kinds
from self_improve.text.repairs.next_call import NextCall
from self_improve.text.repairs.repair import Repair, has_signs
from self_improve.text.shell.paths import plain_path

SESSIONS = 500
"""How many of a project's latest sessions go into a dry run."""
_MOST_ENDS = 20
_MASK_AS_A_WORD = "%REDACTED%"


@dataclass(frozen=True)
class Change:
    call_id: str
    was: str
    becomes: str
    why: str
    session: str
    time: float
    has_failed: bool
    """The call as it was."""


def of(book: Ledger, project: Project, repairs: Repairs) -> list[Change]:
    """The oldest first. A call that was really repaired is listed as it was then."""
    replay, found = _Replay(book, project, repairs), []
    for call, began_in in sorted(_calls(book, project), key=lambda pair: pair[0].started):
        if change := replay.change_of(call, began_in):
            found.append(change)
    return found


def _calls(book: Ledger, project: Project) -> Iterator[tuple[Call, str]]:
    """Each with the folder in which its session began."""
    for session in book.latest_sessions(project.root, SESSIONS):
        calls = [_with_its_checkout(call) for call in calls_of(ledger.decoded(book.records(session)))]
        _put_folders_back(calls)
        yield from ((call, calls[0].cwd) for call in calls if call.event.origin == project.origin)


def _with_its_checkout(call: Call) -> Call:
    """A copy of the call that names its checkout again, where the checkout's path was masked as a secret."""
    event, top = call.event, call.top
    if as_redacted(top) == top:
        return call
    copy = Call(event.but(text=with_checkout(event.text, top), output=with_checkout(event.output, top)), None, top)
    copy.cwd, copy.started, copy.repair = call.cwd, call.started, call.repair
    return copy


def _put_folders_back(calls: list[Call]) -> None:
    """A transcript may give a call the folder that its own `cd` has led to. No other call can have moved the shell."""
    earlier: dict[str, list[Call]] = {}
    for call in calls:
        own = earlier.setdefault(call.event.agent, [])
        has_moved_itself = bool(own) and call.cwd != own[-1].cwd and "cd " in call.event.text
        if has_moved_itself and not any("cd " in other.event.text for other in own[-2:]):
            call.cwd = own[-1].cwd
        own.append(call)


class _Replay:
    def __init__(self, book: Ledger, project: Project, repairs: Repairs) -> None:
        self._flags, self._stopped = book.flags(), repairs.stopped | repairs.log.muted
        self._mistakes = [
            mistake
            for mistake in repairs.mistakes.values()
            if not any(entry.is_muted for entry in repairs.entries_of(mistake))
        ]
        self._machine = PastMachine(project.root, table.named(table.DEFAULT).machine())
        self._worked_at: dict[str, float] = {}
        """By a mend's name: when a call that it would have changed last worked as it was."""

    def change_of(self, call: Call, began_in: str) -> Change | None:
        event = call.event
        self._machine.before(call)
        mended = None if call.repair else self._mended(call, began_in)
        self._machine.after(call)
        if call.repair:
            return _as_it_was_made(call.repair)
        if not mended:
            return None
        for made in mended.mends if call.worked and not event.output else ():
            self._worked_at[made.name] = event.time
        was = event.text if event.action == "shell" else event.subject
        becomes = mended.call.text.replace(_MASK_AS_A_WORD, MASK) + (" …" if was.endswith(" …") else "")
        has_failed = bool(call.failure) or bool(event.output) or event.outcome == "failure"
        return Change(event.id, was, becomes, mended.why, event.session, event.time, has_failed)

    def _mended(self, call: Call, began_in: str) -> mend.Mended | None:
        event = call.event
        if (
            event.action not in ("shell", "read")
            or event.outcome == "unknown"
            or not table.named(event.host).can_repair
        ):
            return None
        next_call = _as_next_call(call, self._machine)
        next_call.home_folder = plain_path(began_in)
        if next_call.text.endswith(" …"):
            next_call = _as_far_as_it_is_whole(next_call)
        repairs = repair_proofs.in_their_order(self._proven(next_call.text, call))
        mended = mend.mended(next_call, repairs, self._stopped)
        # A mask may have taken a quote with it, so what follows one cannot be read for sure.
        after_a_mask = next_call.text.partition(_MASK_AS_A_WORD)[2]
        return mended if mended and mended.call.text.endswith(after_a_mask) else None

    def _proven(self, text: str, call: Call) -> Iterator[Repair]:
        for mistake in self._mistakes:
            if not has_signs(text, mistake.sightings[0][1].signs):
                continue
            repair = mistake.repair(self._flags, call.started)
            is_trusted = repair is not None and repair_proofs.is_trusted(repair, call.started)
            if repair and is_trusted and repair.failed_at > self._worked_at.get(repair.name, 0):
                yield repair


def _as_far_as_it_is_whole(call: NextCall) -> NextCall:
    """The first steps of a long command, of which only the start is kept."""
    ends = [found.start() for found in re.finditer(r" && |\n|; ", call.text)][:_MOST_ENDS]
    starts = (call.but(call.text[:end]) for end in reversed(ends))
    return next((start for start in starts if start.reading.is_whole), call)


def _as_next_call(call: Call, machine: PastMachine) -> NextCall:
    """The brackets that stand for a secret were not typed, and must not be read as a pattern."""
    event = call.event
    text = event.subject if event.action == "read" else event.text
    text = text.replace(MASK, _MASK_AS_A_WORD)
    tool = "read" if event.action == "read" else "powershell" if event.is_powershell else "shell"
    return NextCall(text, call.cwd, call.top, machine, tool)


def _as_it_was_made(repair: Event) -> Change:
    return Change(repair.id, repair.output, repair.text, repair.why, repair.session, repair.time, has_failed=True)


def passed_on_by_zsh(calls: list[Call]) -> Iterator[Event]:
    """The calls of a prepared zsh that it would otherwise have stopped. No hook sees those as they happen."""
    machine = PastMachine(calls[0].top if calls else "", ThisMachine("zsh"))
    for call in calls:
        if call.event.action == "shell" and call.worked and not set("*?[(").isdisjoint(call.event.text):
            mended = mend.mended(_as_next_call(_with_its_checkout(call), machine), [Repair(kinds.PATTERNS)])
            if mended and any(not made.subject for made in mended.mends):
                yield call.event

"""Keeps track of repairs in a session: what the gate looks for, what was repaired, and whether a repair has failed."""

from __future__ import annotations

import sys

from self_improve.events.digest import digest
from self_improve.events.event import UNWAITED, Event
from self_improve.store.state import index as indexes
from self_improve.store.state import pending, repairs
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import code, one_line, redacted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.store.state.index import Index
    from self_improve.text.failures.signature import Signature
    from self_improve.text.repairs.repair import Mend

_NAMES_WHAT_IS_LACKING = ("program", "option", "script", "path")
_WITH_A_REPAIR = ("missing-module", "missing-package", "variable", "gh-field", "bsd-option")
"""The causes that lack none of those, and that a learned repair may prevent all the same."""


def note_signs(index: Index, event: Event, seen: Seen) -> None:
    """Tells the session's gate which calls to hand to a hook: those of the learned repairs, and of its own mistakes."""
    in_force = index.get("repairs")
    is_on = bool(in_force and in_force["is on"])
    if is_on or repairs.may_be_on():
        repairs.set_signs(event.session, sorted({*in_force["signs"], *seen.all("mistaken")}) if is_on else None)


def made(event: Event, was: str, becomes: str, mends: list[Mend], index: Index, is_private: bool) -> str:
    """Records a repaired call, and returns what the agent is told."""
    why = one_line(redacted(" ".join(dict.fromkeys(mend.why for mend in mends))), 600)
    for name, mend in {mend.name: mend for mend in mends}.items():
        repairs.log("made", index.get("project")[0], name, event.id)
        relies_on = [digest(_last_part(word)) for word in mend.relies_on]
        Seen(event.session).add("repaired", " ".join([digest(event.id), digest(redacted(becomes)), name, *relies_on]))
    if not is_private:
        shared = {name: getattr(event, name) for name in ("id", "host", "session", "agent", "time", "project")}
        pending.append(Event(kind="repair", text=redacted(becomes), output=redacted(was), why=why, **shared))
    return f"self-improve repaired this call. {why} It ran as {code(redacted(becomes), 300)}."


def _last_part(word: str) -> str:
    return word.rstrip("/.").rpartition("/")[2]


def by_the_shell(event: Event, checkout: str, is_private: bool = False) -> str:
    """Records what the prepared shell has repaired in a call that has ended, and returns what the agent is told."""
    if event.action != "shell" or not repairs.has_untold(event.session) or UNWAITED in sys.argv:
        return ""
    from self_improve.hook import missing_program
    from self_improve.hook.lookup import current_index

    notes = repairs.take_untold(event.session, event.text)
    if not notes:
        return ""
    was, (event.text, mends) = event.text, missing_program.as_it_ran(event.text, notes)
    return made(event, was, event.text, mends, current_index(checkout, event), is_private)


def after_a_failure(event: Event, failure: Signature, index: Index, seen: Seen) -> None:
    """Ends a repair that has failed, and has the gate look out for a mistake that may get one."""
    in_force = index.get("repairs")
    lacks_it = failure.cause.lacks in _NAMES_WHAT_IS_LACKING or failure.cause.name in _WITH_A_REPAIR
    for call, command, name, *relies_on in map(str.split, seen.all("repaired")):
        if call != digest(event.id) and command != digest(event.text):
            continue
        is_back = any(key.partition("@")[0] == failure.key for key in in_force["signatures"].get(name, ()))
        if is_back or not set(relies_on).isdisjoint(map(digest, _blamed(failure, lacks_it))):
            repairs.log("failed", index.get("project")[0], name, event.id)
            indexes.invalidate_all()
    if in_force["is on"] and lacks_it and (signs := _signs_of(failure)):
        seen.add("mistaken", signs)
        note_signs(index, event, seen)


def _blamed(failure: Signature, lacks_it: bool) -> list[str]:
    """What a failure could not find or could not start."""
    if "cannot execute" in failure.line or "bad interpreter" in failure.line:
        return [_last_part(word) for word in failure.line.split(": ")]
    return [_last_part(failure.subject)] if lacks_it else []


def _signs_of(failure: Signature) -> str:
    """The words by which the same mistake is known in a later call."""
    step, word = failure.failed_step, _last_part(failure.subject.rpartition(" ")[2])
    if failure.cause.lacks == "module" or failure.cause.name == "variable":
        word = step.program if step else ""
    is_one_word = word.isprintable() and not set(word) & set(" \"'\\`")
    return word if is_one_word else ""

"""Answers Claude Code's prepared shell, which asks what to run for a program that it cannot find."""

from __future__ import annotations

import os
import sys

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.hook import guard_lookup
from self_improve.hook.checkouts import top_of
from self_improve.hook.lookup import current_index
from self_improve.hosts import table
from self_improve.hosts.claude import shell
from self_improve.store.disk import places
from self_improve.store.state import guarded, repairs, switch
from self_improve.text.repairs import words
from self_improve.text.repairs.kinds import missing_programs
from self_improve.text.repairs.kinds.table import PROGRAMS
from self_improve.text.repairs.next_call import NextCall, is_a_probe
from self_improve.text.repairs.repair import Mend, name_for
from self_improve.text.shell import reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def answer(session: str, directory: str, name: str, *arguments: str) -> None:
    """Prints the words that take the program's place, or nothing. The shell's whole script is on standard input."""
    command = shell.command_in(sys.stdin.buffer.read().decode(errors="replace"))
    checkout, cwd = places.find_checkout(directory), os.getcwd()
    event = Event(host="claude", session=session, time=clock.now(), cwd=cwd, project=places.main_checkout(checkout))
    if switch.is_off_by_variable() or switch.is_turned_off(switch.EVERYWHERE) or switch.cause(event.project, cwd):
        return
    typed = " ".join(map(words.quoted, (name, *arguments)))
    call = NextCall(typed, cwd, top_of(event, cwd, checkout), table.named(event.host).machine())
    found = missing_programs.stand_in(call, name, call.cwd) if _is_meant_to_run(name, command or typed) else None
    if found and _is_in_force(event, checkout, name) and _is_permitted(event, call, found[0], checkout):
        try:
            repairs.note_untold(session, {"subject": name, "words": found[0], "why": found[1]})
        except OSError:  # In a sandbox, the command's own output is the only way to the agent.
            print(f"self-improve: {found[1]}", file=sys.stderr, flush=True)
        print(" ".join(map(words.quoted, found[0])), flush=True)


def _is_meant_to_run(name: str, command: str) -> bool:
    """Whether the agent's own command runs the program, and does not merely try whether it is there."""
    steps = [step for step in reading.read(command).steps if name in step.launch and not step.host]
    return bool(steps) and not any(is_a_probe(step) or step.is_tested or step.hides_errors for step in steps)


def _is_in_force(event: Event, checkout: str, name: str) -> bool:
    in_force = current_index(checkout, event).get("repairs")
    has_the_kind = bool(in_force) and any(repair["kind"] == PROGRAMS for repair in in_force["all"])
    return has_the_kind and name_for(PROGRAMS, name) not in in_force["stopped"]


def _is_permitted(event: Event, call: NextCall, stand_in: list[str], checkout: str) -> bool:
    """The host and the guards have judged only the missing name, so the rules are held against its stand-in here."""
    command = " ".join(map(words.quoted, stand_in)) + call.text[len(call.text.partition(" ")[0]) :]
    if any(map(table.named(event.host).permissions(checkout).holds_back, call.but(command).reading.jobs)):
        return False
    return not (guarded.is_set("guarded") and guard_lookup.would_stop(event, "", command, checkout, True))


def as_it_ran(command: str, notes: list[dict[str, Any]]) -> tuple[str, list[Mend]]:
    """A recorded command with the stand-ins that the shell has run, and a mend for each."""
    mends, steps = [], reading.read(command).steps
    for note in {note["subject"]: note for note in notes}.values():
        name, stand_in, edits = note["subject"], list(map(words.quoted, note["words"])), []
        for step in (step for step in steps if name in step.launch):
            edits += words.replaced(step, step.words.index(name), stand_in)
        mends.append(Mend(edits, note["why"], note["words"], name))
        mends[-1].repair = PROGRAMS
    for start, end, new in sorted({edit for mend in mends for edit in mend.edits}, reverse=True):
        command = command[:start] + new + command[end:]
    return command, mends

"""Reads a command as the shell would, and runs none of it. Guards, the dry run, the WAL and the learner all ask here.

The reading follows `cd`, subshells, loops, functions, and the variables that the command sets. It does not look into
scripts or programs, and takes them to leave the branch as it is. What it cannot tell, it marks as unknown.
"""

from __future__ import annotations

from self_improve.text.shell import scripts
from self_improve.text.shell.paths import is_unknown, plain_path
from self_improve.text.shell.simple_commands import SimpleCommands
from self_improve.text.shell.state import State
from self_improve.text.shell.surroundings import Surroundings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Event
    from self_improve.text.shell.step import Step

_LONGEST = 200_000
_NOTHING_KNOWN = Surroundings()


class Reading:
    def __init__(self, steps: list[Step], is_whole: bool, defines_functions: bool = False) -> None:
        self.steps = steps
        """All that may run, in order. A loop whose items are known has its steps once for each."""
        self.is_whole = is_whole
        """The shell would take all of the command, and all of it was read."""
        self.defines_functions = defines_functions

    @property
    def outer_steps(self) -> list[Step]:
        """The steps that have a program, and stand in no argument of another."""
        return [step for step in self.steps if step.program and not step.is_nested]

    @property
    def jobs(self) -> list[Step]:
        """The outer steps that do more than change the folder."""
        return [step for step in self.outer_steps if not (step.changes_folder and step.operands)]

    @property
    def is_known(self) -> bool:
        """No word and no folder of any step is unknown."""
        return self.is_whole and not any(step.unknown or is_unknown(step.works_in) for step in self.steps)


def read(command: str, cwd: str = "", around: Surroundings = _NOTHING_KNOWN, is_powershell: bool = False) -> Reading:
    script, is_whole = scripts.parse(command[:_LONGEST], is_powershell)
    walk = SimpleCommands(command, around, is_powershell)
    walk.script(script, State(plain_path(cwd)))
    return Reading(walk.steps, is_whole and walk.is_whole and len(command) <= _LONGEST, walk.defines_functions)


def of_a_call(call: Event, cwd: str = "") -> Reading:
    """Of a call that has been recorded, with nothing known of its surroundings."""
    if call.action != "shell":
        return Reading([], True)
    return read(call.text, cwd, is_powershell=call.is_powershell)

"""PowerShell's execution policy refuses the `.ps1` script behind a program, and its `.cmd` was seen to work."""

from __future__ import annotations

from self_improve.text.repairs import words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend, Repair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.kind import Failed
    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.shell.step import Step

_SPECIAL_TO_CMD = frozenset('&|<>^%"\n')
"""A `.cmd` gets its arguments through cmd.exe, which reads them once more."""


def _starts_with(step: Step, program: str) -> bool:
    return step.is_powershell and step.launch[0] == program


def _learn(failed: Failed) -> Repair | None:
    step, name = failed.step, failed.failure.subject
    if not step or failed.failure.cause.name != "execution-policy" or not _starts_with(step, name):
        return None
    mistake, right = Repair("shim", wrong=name), f"{name}.cmd"
    has_worked = any(_starts_with(later, right) for later in failed.worked)
    return mistake.with_fix([right], is_sure=True) if has_worked else mistake


def _mend(call: NextCall, repair: Repair) -> Iterator[Mend]:
    """All of the program's steps or none, since one that is left would fail with the old error and end the repair."""
    right = repair.right or []
    steps = [step for step in call.reading.steps if _starts_with(step, repair.wrong)]
    if call.tool == "powershell" and steps and steps[0] in call.steps and not any(map(_has_to_stay, steps)):
        yield from (Mend(words.replaced(step, 0, right), f"{_describe(repair)}.", right) for step in steps)


def _has_to_stay(step: Step) -> bool:
    may_change = step.unknown or not _SPECIAL_TO_CMD.isdisjoint("".join(step.words))
    return bool(may_change) or not step.would_show_a_failure


def _describe(repair: Repair) -> str:
    return f"PowerShell may not run `{repair.wrong}.ps1`, so `{repair.wrong}` runs as `{''.join(repair.right or ())}`"


_REFUSED = "{0} : File C:\\Program Files\\nodejs\\{0}.ps1 cannot be loaded because running scripts is disabled"

KIND = Kind(
    _mend,
    _describe,
    (
        Sample(
            "npm install; npm run lint | Select-Object -Last 5",
            "npm.cmd install; npm.cmd run lint | Select-Object -Last 5",
            after=("npm test", _REFUSED.format("npm"), "npm.cmd test"),
            tool="PowerShell",
        ),
        Sample(
            "npx eslint src",
            "npx.cmd eslint src",
            after=("npx tsc", _REFUSED.format("npx"), "npx.cmd tsc"),
            tool="PowerShell",
        ),
    ),
    learn=_learn,
    is_whole=False,
    is_of_the_project=False,
)

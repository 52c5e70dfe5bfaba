"""A package manager is missing, or the project turns it down, and another was seen to run the project's scripts."""

from __future__ import annotations

from self_improve.text.repairs import premises, words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend, Repair
from self_improve.text.shell.programs import PACKAGE_MANAGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.kind import Failed
    from self_improve.text.repairs.next_call import NextCall

_MISSING, _TURNED_DOWN = "missing-program", "package-manager"
_MAY_BE_NO_SCRIPT = frozenset("install i add remove update publish pack link version init create audit exec".split())


def _learn(failed: Failed) -> Repair | None:
    step, cause = failed.step, failed.failure.cause.name
    if not step or not premises.script_of(step) or cause not in (_MISSING, _TURNED_DOWN):
        return None
    if cause == _MISSING and failed.failure.subject != step.path:
        return None
    mistake = Repair("manager", [cause], step.path)
    for later in failed.worked:
        if later.path in PACKAGE_MANAGERS - {step.path} and premises.script_of(later) == premises.script_of(step):
            return mistake.with_fix([later.path], is_sure=True)
    return mistake


def _mend(call: NextCall, repair: Repair) -> Iterator[Mend]:
    """Only a script with no arguments, since the managers pass those on in different ways."""
    right = repair.right or []
    for step in call.steps:
        script = premises.script_of(step)
        if step.path != repair.wrong or script in _MAY_BE_NO_SCRIPT or step.arguments[-1:] != [script]:
            continue
        if script not in (premises.scripts_in(call, step.works_in) or ()) or step.words[-2:] == ["bun", "test"]:
            continue
        if _would_fail(call, step.works_in, repair):
            edits = words.replaced(step, len(step.prefix), [*right, "run", script], 1 + len(step.arguments))
            yield Mend(edits, f"{_describe(repair)}.", right)


def _would_fail(call: NextCall, folder: str, repair: Repair) -> bool:
    if repair.job == [_MISSING]:
        return call.machine.still_lacks(repair.wrong)
    manifests = (call.machine.text_of(f"{holder}/package.json") for holder in (folder, *call.folders_above(folder)))
    return any(f'"packageManager":"{"".join(repair.right or ())}@' in text.replace(" ", "") for text in manifests)


def _describe(repair: Repair) -> str:
    return f"`{repair.wrong}` does not work in this project, so its scripts run with `{''.join(repair.right or ())}`"


KIND = Kind(
    _mend,
    _describe,
    (
        Sample(
            "pnpm lint | tail",
            "bun run lint | tail",
            after=("pnpm run build", "bash: pnpm: command not found", "bun run build"),
            files="package.json",
        ),
    ),
    learn=_learn,
    is_whole=False,
)

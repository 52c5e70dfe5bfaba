"""An earlier call has left the shell in a package, and this one runs a check that only the project's root has."""

from __future__ import annotations

from self_improve.text.repairs import paths, premises
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend
from self_improve.text.repairs.spelling import is_a_check
from self_improve.text.shell.paths import folder_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Repair


def _mend(call: NextCall, _: Repair) -> Iterator[Mend]:
    doing = [step for step in call.reading.outer_steps if not step.only_looks]
    if not call.is_in_a_subfolder or len(doing) != 1 or doing[0] not in call.steps:
        return
    step, script = doing[0], premises.script_of(doing[0])
    # `bun test` and `yarn check` are the managers' own, and an operand may be a path from here.
    if (
        not is_a_check(script)
        or step.arguments[-1] != script
        or step.words[-2:] in (["bun", "test"], ["yarn", "check"])
    ):
        return
    here, at_the_root = premises.scripts_in(call, call.cwd), premises.scripts_in(call, call.top)
    if here is None or script in here or script not in (at_the_root or ()):
        return
    folder = folder_in(call.top, call.cwd)
    why = f"An earlier call left the shell in `{folder}/`, and only the project's root has the script `{script}`."
    yield Mend(paths.entering(call, call.top, step), why, [script], subject=folder)


KIND = Kind(
    _mend,
    lambda _: "a test or lint script that only the project's root has runs there",
    (Sample("npm run lint | tail", "cd TOP && npm run lint | tail", files="package.json web/package.json", cwd="web"),),
)

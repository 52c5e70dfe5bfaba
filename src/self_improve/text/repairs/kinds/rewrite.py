"""The user has approved a guard with `--rewrite`, so a step's first word is replaced where the guard would refuse."""

from __future__ import annotations

from self_improve.events.event import GUARD
from self_improve.text.checks import typed, vocabulary
from self_improve.text.repairs import words
from self_improve.text.repairs.kind import Kind
from self_improve.text.repairs.repair import Mend
from self_improve.text.shell.paths import folder_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Repair


def _mend(call: NextCall, repair: Repair) -> Iterator[Mend]:
    """The repair's `job` is the guard's Check."""
    clause, right = vocabulary.parse(repair.job[0])[0], repair.right or []
    steps = typed.certain_steps(call.text, call.reading)
    if any(step.program in typed.CHANGES_PATH for step in steps):
        return
    for step in steps if typed.is_broken(clause, steps, folder_in(call.top, call.cwd)) else ():
        if typed.fits(clause, step):
            at = step.words.index(repair.wrong)
            why = f"{GUARD} corrected this command: {_describe(repair)}."
            yield Mend(words.replaced(step, at, right), why, [*right, *step.words[at + 1 : at + 2]])


def _describe(repair: Repair) -> str:
    start = " ".join(vocabulary.parse(repair.job[0])[0].start)
    return f"`{start}` runs as `{' '.join([*(repair.right or ()), *start.split()[1:]])}`"


KIND = Kind(_mend, _describe, samples=())

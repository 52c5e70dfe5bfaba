"""A task runner has no such script or target."""

from __future__ import annotations

from self_improve.text.excerpt import code
from self_improve.text.failures.cause import ARGUMENTS, Advice, Cause

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


def _advice(facts: Facts) -> Advice:
    if facts.folder != ".":
        fact = f"{code(facts.program)} has no script {facts.named()} in {facts.place}."
        return Advice(fact, avoided_by=("directory:.",))
    noun = {"make": "target", "just": "recipe", "mise": "task", "task": "task"}.get(facts.program, "script")
    return Advice(f"There is no {code(facts.program)} {noun} {facts.named()} {facts.where}.")


CAUSE = Cause(
    "missing-script",
    "absence",
    (
        *("script not found {}", "missing script: {}", 'command "{}" not found', "no rule to make target {}"),
        *("does not contain recipe {}", "no task {} found", "task {} does not exist", "task {} not found in"),
        *("don't know how to build task {}", 'selected packages has a "{}" script'),
    ),
    sample=("npm run types", 'npm error Missing script: "types"'),
    advice=_advice,
    lacks="script",
    fixes=(*ARGUMENTS, "program", "through", "directory", "install"),
)

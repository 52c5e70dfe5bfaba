"""The Python on the PATH lacks a module that a script or a tool needs, and the project's runner has it."""

from __future__ import annotations

from self_improve.text.repairs import premises, words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.kinds import runner
from self_improve.text.repairs.repair import Mend, Repair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.kind import Failed
    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.shell.step import Step

_PACKAGES = (
    "~/.local/lib/python*/site-packages",
    "~/Library/Python/*/lib/python/site-packages",
    "~/.pyenv/versions/*/lib/python*/site-packages",
    "/usr/lib/python3/dist-packages",
    "/usr/local/lib/python*/*-packages",
    "/opt/homebrew/lib/python*/site-packages",
)
"""Where an install would have put the module."""


def _job(step: Step, is_the_module_itself: bool) -> list[str]:
    """A module that is missing itself is so with any arguments. Any other, only for the same script or tests."""
    launch = step.launch[words.start_of(step) :]
    if len(launch) > 1 and (launch[0] not in ("python", "python3") or launch[1:-1] != ["-m"]):
        return []
    if is_the_module_itself:
        return launch if len(launch) == 3 else []
    return [] if {"-c", "-"} & set(step.arguments) or "/" in launch[0] else words.up_to_an_operand(step)


def _learn(failed: Failed) -> Repair | None:
    step = failed.step
    if not step or failed.failure.cause.name != "missing-module":
        return None
    job = _job(step, is_the_module_itself=failed.failure.subject == step.path)
    if not job:
        return None
    mistake = Repair("module", job, job[0], folder=failed.folder)
    for later in failed.worked:
        launch = runner.launch_of(later)
        is_another_way = launch and launch != step.launch[words.start_of(step) :]
        if is_another_way and later.program == step.program and later.operands[:1] == step.operands[:1]:
            return mistake.with_fix(launch, is_sure=True)
    return mistake


def _mend(call: NextCall, repair: Repair) -> Iterator[Mend]:
    right = repair.right or []
    for step in call.steps:
        if repair.job not in (_job(step, True), _job(step, False)) or call.folder_of(step) != repair.folder:
            continue
        beside = [f"{path}/../../lib/python*/site-packages" for path in call.machine.files_of_program(repair.wrong)]
        files = [*_PACKAGES, *beside, *(word for word in repair.job if word.endswith(".py"))]
        is_set_up = any("=" in word for word in step.prefix) or call.machine.has_variable("VIRTUAL_ENV")
        if not is_set_up and runner.is_there(call, right[0]) and not premises.have_changed(call, step, repair, files):
            start = words.start_of(step)
            yield Mend(words.replaced(step, start, right, len(step.launch) - start), f"{_describe(repair)}.", right)


def _describe(repair: Repair) -> str:
    return f"`{' '.join(repair.job)}` lacks a module, so it runs through `{' '.join(repair.right or ())}`"


KIND = Kind(
    _mend,
    _describe,
    (
        Sample(
            "python3 -m pytest -q tests/cart",
            "uv run pytest -q tests/cart",
            after=("python3 -m pytest tests", "/usr/bin/python3: No module named pytest", "uv run pytest tests"),
            programs="uv python3",
        ),
        Sample(
            "python3 seed.py --small",
            "poetry run python3 seed.py --small",
            after=("python3 seed.py", "ModuleNotFoundError: No module named 'yaml'", "poetry run python3 seed.py"),
            programs="poetry python3",
        ),
    ),
    learn=_learn,
    is_whole=False,
)

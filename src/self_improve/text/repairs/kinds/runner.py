"""A program is not on the PATH, and was seen to work through a runner or by its whole path."""

from __future__ import annotations

from self_improve.text.repairs import words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend, Repair
from self_improve.text.shell.launchers import base_name, is_assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.kind import Failed
    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.shell.step import Step

_RUNNERS = frozenset(
    "uv uvx poetry pipenv pdm hatch conda pixi bundle pnpm npm npx bunx mise direnv nix devbox python python3".split()
)
"""They find a program, and give it no rights, no secrets and no other machine."""


def launch_of(step: Step) -> list[str]:
    """The words that start a step's program through a runner or by a whole path. Empty for any other step."""
    launch = step.launch[words.start_of(step) :]
    is_whole = launch[0].startswith(("/", "~/")) and not launch[0].startswith(("/tmp/", "/private/", "/var/"))
    if not all(words.is_plain(word.removeprefix("~")) and not is_assignment(word) for word in launch):
        return []
    if len(launch) == 1:
        return launch if is_whole else []
    has_no_other_wrapper = {"sudo", "doas", "xargs", "doppler", "op", "rtk", "env"}.isdisjoint(launch)
    names_no_folder = not any("/" in word or word in ("-C", "--directory", "--project") for word in launch[1:])
    return launch if launch[0] in _RUNNERS and has_no_other_wrapper and names_no_folder else []


def is_there(call: NextCall, program: str) -> bool:
    """Whether nothing speaks against a program that was seen to work."""
    found = call.machine.exists(program) if "/" in program else call.machine.has_program(program)
    return found is not False


def _learn(failed: Failed) -> Repair | None:
    step, name = failed.step, failed.failure.subject
    if not step or failed.failure.cause.name != "missing-program" or words.core(step)[0] != name or "/" in name:
        return None
    mistake = Repair("runner", wrong=name)
    for later in failed.worked:
        launch = [] if later.is_probe else launch_of(later)
        # Of `uv run python -m pytest`, only `uv run python` stands for a missing `python`.
        launch = launch[:-2] if launch[-2:-1] == ["-m"] and launch[-1] != name else launch
        is_another_way = len(launch) > 1 or "/" in "".join(launch)
        if is_another_way and base_name(launch[-1]) in (name, f"{name}3"):
            return mistake.with_fix(launch, is_sure=True)
    return mistake


def _mend(call: NextCall, repair: Repair) -> Iterator[Mend]:
    right = repair.right or []
    for step in call.steps:
        if words.core(step)[0] != repair.wrong or not f"{step.folder}/".startswith(f"{call.top}/"):
            continue
        if call.machine.still_lacks(repair.wrong) and is_there(call, right[0]):
            yield Mend(words.replaced(step, words.start_of(step), right), f"{_describe(repair)}.", right)


def _describe(repair: Repair) -> str:
    return f"`{repair.wrong}` is not on the PATH, so it runs as `{' '.join(repair.right or ())}`"


KIND = Kind(
    _mend,
    _describe,
    (
        Sample(
            "CI=1 pytest -x tests/cart",
            "CI=1 uv run pytest -x tests/cart",
            after=("pytest tests", "bash: pytest: command not found", "uv run pytest tests"),
            programs="uv",
        ),
        Sample(
            "python seed.py",
            "uv run python seed.py",
            after=("python -m pytest", "bash: python: command not found", "uv run python -m pytest"),
            programs="uv",
        ),
    ),
    learn=_learn,
)

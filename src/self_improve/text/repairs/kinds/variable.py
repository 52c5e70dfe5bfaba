"""A command needs a variable that its error names, and was seen to work with a plain value for it."""

from __future__ import annotations

from self_improve.text.repairs import premises, words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend, Repair
from self_improve.text.shell.launchers import is_assignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.kind import Failed
    from self_improve.text.repairs.next_call import NextCall

_SEARCH_PATHS = {"missing-module": "PYTHONPATH", "missing-package": "NODE_PATH"}
_OF_A_SECRET_OR_A_CONSENT = (
    *"KEY TOKEN SECRET PASS AUTH CREDENTIAL CONFIRM ACCEPT AGREE APPROVE ALLOW FORCE SKIP OVERRIDE".split(),
    *"PROFILE CONTEXT ACCOUNT PRELOAD".split(),
)
_SWITCHES = frozenset("0 1 true false yes no y n on off".split())
_SETTINGS = (".env", ".env.local", ".env.test", ".envrc", "mise.toml", "Makefile", "pyproject.toml")


def _is_harmless(assignment: str) -> bool:
    """A switch may be the very consent that the program asked for, and an address may be a live system's."""
    name, _, value = assignment.partition("=")
    if not words.is_plain(assignment) or name == "PATH" or any(sign in name for sign in _OF_A_SECRET_OR_A_CONSENT):
        return False
    host = value.partition("://")[2].partition("/")[0].partition(":")[0]
    is_one_off = "/tmp" in value or any(sign in value.lower() for sign in ("prod", "live", "staging"))
    return value.lower() not in _SWITCHES and host in ("", "localhost", "127.0.0.1") and not is_one_off


def _learn(failed: Failed) -> Repair | None:
    step, cause = failed.step, failed.failure.cause.name
    job = words.up_to_an_operand(step) if step else []
    if not step or not job or (cause != "variable" and cause not in _SEARCH_PATHS):
        return None
    needed = _SEARCH_PATHS.get(cause, failed.failure.subject)
    mistake = Repair("variable", [*job, needed], job[0], folder=failed.folder)
    for later in failed.worked:
        added = [word for word in later.prefix if is_assignment(word) and word not in step.prefix]
        if words.up_to_an_operand(later) == job and any(word.startswith(f"{needed}=") for word in added):
            return mistake.with_fix(sorted(added), is_sure=True) if all(map(_is_harmless, added)) else mistake
    return mistake


def _mend(call: NextCall, repair: Repair) -> Iterator[Mend]:
    *job, needed = repair.job
    for step in call.steps if call.tool == "shell" else ():  # PowerShell cannot set a variable for one step.
        if words.up_to_an_operand(step) != job or call.folder_of(step) != repair.folder:
            continue
        given = {*(word.partition("=")[0] for word in step.prefix), *(step.state.variables if step.state else ())}
        if needed in given or call.machine.has_variable(needed) or premises.have_changed(call, step, repair, _SETTINGS):
            continue
        if call.machine.was_written(needed, call.top, repair.failed_at):
            continue
        names = {word.partition("=")[0]: word for word in repair.right or ()}
        added = [word for name, word in names.items() if name not in given and not call.machine.has_variable(name)]
        yield Mend(words.replaced(step, 0, [*added, step.typed[0]]), f"{_describe(repair)}.", [needed])


def _describe(repair: Repair) -> str:
    return f"`{' '.join(repair.job[:-1])}` needs `{repair.job[-1]}`, so it runs with `{' '.join(repair.right or ())}`"


KIND = Kind(
    _mend,
    _describe,
    (
        Sample(
            "bun test tests/unit 2>&1 | tail",
            "LOG_LEVEL=info bun test tests/unit 2>&1 | tail",
            after=("bun test tests/unit", "error: LOG_LEVEL is required", "LOG_LEVEL=info bun test tests/unit"),
        ),
        Sample(
            "pytest tests -x",
            "PYTHONPATH=src pytest tests -x",
            after=("pytest tests", "ModuleNotFoundError: No module named 'shop'", "PYTHONPATH=src pytest tests"),
        ),
    ),
    learn=_learn,
    is_whole=False,
)

"""A program is not on the PATH, but is among the project's tools, has a twin, or lies where its installer put it."""

from __future__ import annotations

from self_improve.text.repairs import words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.premises import PROJECT_TOOLS
from self_improve.text.repairs.repair import Mend
from self_improve.text.shell.paths import folder_in, resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Repair
    from self_improve.text.shell.step import Step

TWINS = {
    "python": "python3",
    "pip": "pip3",
    "node": "nodejs",
    "fd": "fdfind",
    "bat": "batcat",
    "docker-compose": "docker compose",
    "sha1sum": "shasum -a 1",
    "sha256sum": "shasum -a 256",
    **{name: f"g{name}" for name in "timeout tac shuf nproc realpath md5sum numfmt".split()},
}
"""The same program under the name that Debian, Homebrew or a later version gives it."""
_USUAL_FOLDERS = {
    **dict.fromkeys(("go", "gofmt"), "/usr/local/go/bin"),
    **dict.fromkeys(("cargo", "rustc", "rustup"), "~/.cargo/bin"),
    **dict.fromkeys(("uv", "uvx", "poetry"), "~/.local/bin"),
    **dict.fromkeys(("bun", "bunx"), "~/.bun/bin"),
    "deno": "~/.deno/bin",
}
_OF_THE_SHELL = frozenset(
    """. : [ alias builtin cd command declare echo eval exec exit export false kill let local popd printf pushd pwd read
    return set shift source test time trap true type ulimit umask unset wait""".split()
)


def stand_in(call: NextCall, name: str, folder: str) -> tuple[list[str], str] | None:
    """The words that run a program which is not on the PATH, and a sentence that says so."""
    machine = call.machine
    if not words.is_plain(name) or "/" in name:
        return None
    for holder in (folder, *call.folders_above(folder)) if f"{folder}/".startswith(f"{call.top}/") else ():
        for tools in PROJECT_TOOLS:
            path = f"{holder}/{tools}/{name}"
            if machine.can_run(path) and machine.is_installed_here(holder, tools.partition("/")[0]):
                return [path], f"`{name}` is not on the PATH, so the project's `{folder_in(call.top, path)}` runs."
    twin = TWINS.get(name, "").split()
    if twin and machine.has_program(twin[0]):
        return twin, f"`{name}` is not on the PATH, so `{' '.join(twin)}` runs."
    usual = _USUAL_FOLDERS.get(name, "").replace("~", machine.home or "~")
    if usual and machine.can_run(path := resolved(usual, name)):
        return [path], f"`{name}` is not on the PATH, so `{path}` runs."
    return None


def looked_up_by(step: Step) -> list[int]:
    """The places of the words that are looked for on the PATH: a step's program, and a `timeout` before it."""
    start = words.start_of(step)
    return [*(at for at in range(start) if step.words[at] == "timeout"), start]


def _mend(call: NextCall, _: Repair) -> Iterator[Mend]:
    for step in call.steps:
        for at in looked_up_by(step):
            name = step.words[at]
            if name in _OF_THE_SHELL or at in step.unknown or call.machine.has_program(name) is not False:
                continue
            if found := stand_in(call, name, step.folder):
                yield Mend(words.replaced(step, at, list(map(call.typed, found[0]))), found[1], found[0], name)


def _prevents(signature: str, call: NextCall) -> str | None:
    cause, _, name = signature.partition(":")
    return name if cause == "missing-program" and stand_in(call, name, call.top) else None


KIND = Kind(
    _mend,
    lambda _: "a program that is not on the PATH runs from the project's tools, or under its twin's name",
    (
        Sample("python app.py | wc -l", "python3 app.py | wc -l", programs="python3"),
        Sample(
            "CI=1 timeout 60 pytest",
            "CI=1 gtimeout 60 TOP/.venv/bin/pytest",
            files=".venv/bin/pytest",
            programs="gtimeout",
        ),
        Sample("cd web && tsc", "cd web && TOP/web/node_modules/.bin/tsc", files="web/node_modules/.bin/tsc"),
        Sample("docker-compose ps", "docker compose ps", programs="docker"),
    ),
    prevents=_prevents,
)

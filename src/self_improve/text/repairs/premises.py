"""What a learned repair rests on. Once that has changed, the original call gets through and decides."""

from __future__ import annotations

from self_improve.events import codec
from self_improve.text.repairs import words
from self_improve.text.shell.launchers import is_assignment
from self_improve.text.shell.paths import resolved
from self_improve.text.shell.programs import PACKAGE_MANAGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Repair
    from self_improve.text.shell.step import Step

PROJECT_TOOLS = (".venv/bin", "venv/bin", "node_modules/.bin", "vendor/bin")
INTERPRETERS = frozenset("python python3 node bun deno ruby php perl bash sh zsh tsx ts-node".split())
_MANIFESTS = {
    "make": "Makefile makefile GNUmakefile",
    "just": "justfile Justfile .justfile",
    "task": "Taskfile.yml Taskfile.yaml",
    "mise": "mise.toml .mise.toml mise-tasks .mise/tasks",
    "rake": "Rakefile lib/tasks",
    "rails": "Gemfile.lock lib/tasks",
    "composer": "composer.json",
    "deno": "deno.json deno.jsonc",
    "cargo": ".cargo/config.toml ~/.cargo/bin",
    "git": ".git/config ~/.gitconfig ~/.config/git/config",
    "gh": "~/.config/gh/config.yml ~/.local/share/gh/extensions",
    "pytest": "pyproject.toml pytest.ini conftest.py tests/conftest.py .venv/lib/*/site-packages",
}
"""Where a program gets further subcommands, tasks or options from."""


def have_changed(call: NextCall, step: Step, repair: Repair, more: Sequence[str] = ()) -> bool:
    """Whether the step's programs or manifests have changed since the mistake last failed, or the files in `more`."""
    machine, folders = call.machine, [step.works_in, *call.folders_above(step.works_in)]
    files = []
    for name in _programs_of(step):
        files += [resolved(step.folder, name)] if "/" in name else machine.files_of_program(name)
    named = [*_MANIFESTS.get(step.program, "").split(), *(f"{tools}/{step.program}" for tools in PROJECT_TOOLS), *more]
    for path in {resolved(folder, name) for folder in folders for name in named}:
        files += machine.matches(path) if "*" in path else [path]
    return any(machine.has_changed(path, repair.failed_at) for path in files)


def _programs_of(step: Step) -> list[str]:
    launch = [word for word in step.launch[words.start_of(step) :] if word[:1] != "-" and not is_assignment(word)]
    return launch[:1] + launch[-1:]


def is_the_projects_own(step: Step) -> bool:
    """Whether the step may run the project's code, in which any edit can add a subcommand or an option."""
    is_a_script = step.program in INTERPRETERS or step.prefix[-1:] == ["-m"] or step.program.endswith(".py")
    return is_a_script or "/" in step.path or bool(step.prefix[words.start_of(step) :]) or "run" in step.arguments[:1]


def scripts_in(call: NextCall, folder: str) -> dict[str, object] | None:
    """The scripts of the package.json that a package manager finds from a folder. None if they cannot be told."""
    for holder in (folder, *call.folders_above(folder)):
        if call.machine.exists(f"{holder}/package.json"):
            try:
                scripts = codec.loads(call.machine.text_of(f"{holder}/package.json")).get("scripts", {})
            except (ValueError, AttributeError, RecursionError):
                return None
            return scripts if isinstance(scripts, dict) else None
    return None


def script_of(step: Step) -> str:
    """The name in `npm run NAME` or `pnpm NAME`, with no option before it. Empty for any other step."""
    if step.program not in PACKAGE_MANAGERS or words.start_of(step) < len(step.prefix):
        return ""
    name = "".join(step.arguments[1:2] if step.arguments[:1] == ["run"] else step.arguments[:1])
    return "" if name.startswith("-") else name

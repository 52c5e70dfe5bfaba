"""A test, a check or a build starts where there is no project, and just one folder below has the one that it needs."""

from __future__ import annotations

from self_improve.text.repairs import paths, premises, words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend
from self_improve.text.repairs.spelling import is_a_check
from self_improve.text.shell.paths import folder_in, is_unknown, resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Edit, Repair
    from self_improve.text.shell.step import Step

_TOOLS = {
    "go": ("go.mod go.work", "-C"),
    "cargo": ("Cargo.toml", "--manifest-path"),
    "npm": ("package.json", "--prefix"),
    "pnpm": ("package.json", "-C"),
    "yarn": ("package.json", "--cwd"),
}
"""Each with the files that make a project for it, and its option that names one. The shell stays where it is."""
_NOT_THE_PROJECT = frozenset("node_modules vendor third_party example examples testdata fixtures docs tmp".split())
_OF_GO = ("go test", "go build", "go vet")
_DEEPEST, _MOST_FOLDERS = 3, 500


def _mend(call: NextCall, _: Repair) -> Iterator[Mend]:
    for step in call.steps:
        if step.program not in _TOOLS or not _is_a_plain_check(step) or not _has_no_project(call, step):
            continue
        packages = [at for at in paths.needed_by(step) if paths.literal_start(step.words[at])]
        folder = _module_of(call, step, packages) if packages else _only_project(call, step)
        if folder:
            name = folder_in(step.folder, folder)
            why = f"The project for `{step.program}` is in `{folder_in(call.top, folder)}/`, so it runs there."
            yield Mend(_edits(call, step, name, packages), why, [name], subject=step.program)


def _is_a_plain_check(step: Step) -> bool:
    """No word but a Go package's names a path, since that would be taken from the new folder."""
    packages = [step.words[at] for at in paths.needed_by(step)] if step.program == "go" else []
    has_paths = any("/" in word or "." in word for word in step.arguments if word not in packages)
    has_options_first = "".join(step.arguments[:1]) not in (step.verb, "run")
    is_placed = step.works_in != step.folder or "-o" in step.arguments or has_options_first
    return (is_a_check(step.verb) or step.verb in ("build", "clippy")) and not has_paths and not is_placed


def _has_no_project(call: NextCall, step: Step) -> bool:
    if is_unknown(step.folder) or not f"{step.folder}/".startswith(f"{call.top}/") or "GO111MODULE" in call.text:
        return False
    folder, names = step.folder, _TOOLS[step.program][0].split()
    while folder:  # These tools look above the checkout too.
        if any(call.machine.exists(f"{folder}/{name}") is not False for name in names):
            return False
        folder = folder.rpartition("/")[0]
    earlier = call.reading.steps[: call.reading.steps.index(step)]
    return all(other.only_looks or other.changes_folder or _is_a_plain_check(other) for other in earlier)


def _projects_below(call: NextCall, start: str, manifest: str) -> list[str]:
    """Without those that lie inside another."""
    found, level = [], [start]
    for _ in range(_DEEPEST):
        inside = (path for folder in level for path in call.machine.matches(f"{paths.escaped(folder)}/*/"))
        level = [folder for folder in inside if folder.rpartition("/")[2] not in _NOT_THE_PROJECT]
        if len(level) > _MOST_FOLDERS:
            return []
        found += [folder for folder in level if call.machine.exists(f"{folder}/{manifest}")]
        level = [folder for folder in level if folder not in found]
    return found


def _signs(call: NextCall) -> list[str]:
    """The tools whose project lies below the top of the checkout."""
    manifests = {tool: names.split()[0] for tool, (names, _) in _TOOLS.items()}
    absent = {name for name in manifests.values() if not call.machine.exists(f"{call.top}/{name}")}
    below = {name for name in absent if _projects_below(call, call.top, name)}
    tools = [tool for tool, name in manifests.items() if name in below]
    return [sign for tool in tools for sign in (_OF_GO if tool == "go" else [tool])]


def _only_project(call: NextCall, step: Step) -> str:
    manifest = _TOOLS[step.program][0].split()[0]
    found = _projects_below(call, step.folder, manifest)
    if len(found) != 1:
        return ""
    has_the_script = manifest != "package.json" or step.verb in (premises.scripts_in(call, found[0]) or ())
    return found[0] if has_the_script else ""


def _module_of(call: NextCall, step: Step, packages: list[int]) -> str:
    """The one Go module that holds all the packages which a step names."""
    found = set()
    for at in packages:
        path = resolved(step.folder, paths.literal_start(step.words[at]))
        holders = (folder for folder in (path, *call.folders_above(path)) if call.machine.exists(f"{folder}/go.mod"))
        found.add(next(holders, "") if step.typed[at].startswith("./") else "")
    return found.pop() if len(found) == 1 else ""


def _edits(call: NextCall, step: Step, folder: str, packages: list[int]) -> list[Edit]:
    at, option = len(step.prefix), _TOOLS[step.program][1]
    if step.program == "cargo":
        edits = [words.replaced(step, at + 1, [step.verb, option, call.typed(f"{folder}/Cargo.toml")])]
    else:
        edits = [words.replaced(step, at, [step.typed[at], option, call.typed(folder)])]
    for place in packages:
        edits.append(words.replaced(step, place, ["." + step.typed[place].removeprefix(f"./{folder}")]))
    return [edit for some in edits for edit in some] if all(edits) else []


KIND = Kind(
    _mend,
    lambda _: "a test or a build that starts above the only Go, Rust or Node project runs in that",
    (
        Sample("go test ./... | tail", "go -C server test ./... | tail", files="server/go.mod"),
        Sample("go vet ./e2e/...", "go -C e2e vet ./...", files="e2e/go.mod cli/go.mod"),
        Sample("cargo test -q", "cargo test --manifest-path core/Cargo.toml -q", files="core/Cargo.toml"),
        Sample("npm run lint", "npm --prefix web run lint", files="web/package.json"),
    ),
    signs=_signs,
)

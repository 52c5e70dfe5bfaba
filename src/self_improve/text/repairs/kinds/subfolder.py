"""An earlier call has left the shell in a subfolder, and this one names paths from a folder above it."""

from __future__ import annotations

from self_improve.text.repairs import paths, words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend
from self_improve.text.shell.paths import folder_in, resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Edit, Repair
    from self_improve.text.shell.step import Step


def _mend(call: NextCall, _: Repair) -> Iterator[Mend]:
    if not call.is_in_a_subfolder:
        return
    if call.tool == "read":
        if meant := _meant_from(call, call.text):
            whole = call.machine.with_drive(resolved(meant, call.text))
            yield _mend_from(call, meant, call.text, [(0, len(call.text), whole)])
        return
    for step in call.steps:
        if step.folder != call.cwd or step.works_in != call.cwd or not paths.finds_the_disk_as_it_is(step):
            return
        if any(other.is_tested for other in call.reading.steps[: call.reading.steps.index(step)]):
            return  # The command may work without ever coming to this step.
        for at in paths.needed_by(step) if paths.fails_without_them(step) else ():
            if meant := _meant_from(call, step.words[at], step):
                yield _mend_from(call, meant, step.words[at], _edits(call, step, at, meant))
                return


def _mend_from(call: NextCall, meant: str, path: str, edits: list[Edit]) -> Mend:
    folder = folder_in(call.top, call.cwd)
    start = "the project's root" if meant == call.top else f"`{folder_in(call.top, meant)}/`"
    why = f"An earlier call left the shell in `{folder}/`, and `{path}` exists only from {start}."
    return Mend(edits, why, [path], subject=folder)


def _meant_from(call: NextCall, word: str, step: Step | None = None) -> str:
    """The one folder above the shell's from which a path exists. Empty if the path may be meant from the shell's."""
    path = paths.literal_start(word)
    first = path.partition("/")[0]
    if not paths.is_relative(path) or call.machine.exists(resolved(call.cwd, path)) is not False:
        return ""
    found = [folder for folder in call.folders_above(call.cwd) if call.machine.exists(resolved(folder, path))]
    if len(found) != 1:
        return ""
    goes_through_here = f"{resolved(found[0], path)}/".startswith(f"{call.cwd}/")
    if not goes_through_here and call.machine.exists(resolved(call.cwd, first)) is not False:
        return ""
    is_telling = "/" in word.removeprefix("./") or goes_through_here or (step is not None and step.changes_folder)
    # A bare name such as `README.md` may be looked for in any folder, and `ls` may only ask whether it is there.
    is_unusual = path.lower() not in paths.IN_MANY_FOLDERS and not (step and step.program == "ls")
    return found[0] if is_telling or is_unusual else ""


def _edits(call: NextCall, step: Step, at: int, meant: str) -> list[Edit]:
    if step.changes_folder:
        is_there_already = resolved(meant, step.words[at]) == call.cwd
        return _rebased(call, step, at, meant) if paths.may_move(call, may_write=is_there_already) else []
    if step.program != "git" and not step.only_looks and step.program not in paths.READERS:
        return paths.entering(call, meant, step)
    # Claude Code asks the user about any `cd` before `git`, so these get whole paths instead.
    edits = []
    for other in call.reading.steps:
        for place in paths.needed_by(other) if other.works_in == call.cwd and not other.host else ():
            path = paths.literal_start(other.words[place])
            if not path:  # `.` and `*` are there from any folder, and which was meant cannot be told.
                return []
            if paths.is_relative(path) and call.machine.exists(resolved(meant, path.partition("/")[0])):
                edits.append(_rebased(call, other, place, meant))
    return [edit for some in edits for edit in some] if all(edits) and paths.may_move(call) else []


def _rebased(call: NextCall, step: Step, at: int, meant: str) -> list[Edit]:
    if step.is_powershell:  # There a word ends with its closing quote.
        return [] if "*" in step.words[at] else words.replaced(step, at, [call.typed(resolved(meant, step.words[at]))])
    return words.replaced(step, at, [f"{call.typed(meant)}/{step.typed[at].removeprefix('./')}"])


KIND = Kind(
    _mend,
    lambda _: "paths from the project's root work in a shell that was left in a subfolder",
    (
        Sample("cd apps/api && ls", "cd TOP/apps/api && ls", files="apps/api/main.py", cwd="apps/api"),
        Sample("cat docs/guide.md | wc -l", "cat TOP/docs/guide.md | wc -l", files="docs/guide.md api/a", cwd="api"),
        Sample(
            "git add api/a.go README.md && git commit -m 'api/a.go'",
            "git add TOP/api/a.go TOP/README.md && git commit -m 'api/a.go'",
            files="api/a.go api/README.md README.md",
            cwd="api",
        ),
        Sample("go test ./api/... 2>&1", "cd TOP && go test ./api/... 2>&1", files="api/a.go", cwd="api"),
        Sample("read docs/guide.md", "read TOP/docs/guide.md", files="docs/guide.md api/a", cwd="api"),
    ),
    prevents=lambda signature, _: signature.partition("@")[2] if signature.startswith("astray@") else None,
)

"""The paths without which a step fails, and whether a command may be given others."""

from __future__ import annotations

from self_improve.text.repairs.premises import INTERPRETERS
from self_improve.text.shell import destructive, files
from self_improve.text.shell.paths import SCRATCH_PLACES
from self_improve.text.shell.programs import operands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Edit
    from self_improve.text.shell.step import Step

READERS = {
    **dict.fromkeys("ls wc file md5sum sha256sum shasum cmp".split(), "-a -I"),
    "diff": "-U -x -I",
    "du": "-d",
    "tree": "-L -I -P",
}
"""Each reads all its operands, and has these options that take a value. `shell.files` knows more such programs."""
IN_MANY_FOLDERS = frozenset(
    """readme.md claude.md agents.md changelog.md license makefile dockerfile package.json tsconfig.json pyproject.toml
    cargo.toml go.mod .env .env.local .gitignore .git node_modules .venv dist build out target src lib test tests docs
    public bin""".split()
)
_OF_GIT = {"add": "", "diff": "-S -G", "status": "", "log": "-n -S -G --grep --author", "blame": "-L", "ls-files": ""}
_OF_GIT |= {"show": "", "check-ignore": ""}
_CHECKERS = frozenset("pytest tsc vitest jest mocha mypy pyright eslint shellcheck rspec phpunit".split())
_CHECKING_JOBS = frozenset(("go test", "go vet", "go build", "go run", "bun test", "ruff check", "deno test"))
_NO_PATH_FOLLOWS = "-o -k -m -t -run -tags --cov --junitxml --output --output-file --outputFile --outDir -coverprofile"


def needed_by(step: Step) -> list[int]:
    """The places of the words that name what a step only reads, enters or runs."""
    named = _named_by(step)
    first = len(step.prefix)
    places = [first] if "/" in step.path else []
    places += [at for at in range(first + 1, len(step.words)) if step.words[at] in named]
    return [at for at in places if at not in step.unknown and "$" not in step.typed[at]]


def fails_without_them(step: Step) -> bool:
    """Some of git's commands take a path that is not there for one that has no changes."""
    if step.program != "git" or step.verb in ("add", "blame"):
        return True
    return step.verb in ("diff", "log", "show") and "--" not in step.arguments


def _named_by(step: Step) -> list[str]:
    if step.changes_folder:
        return step.operands[:1]
    if step.program == "git":
        return _pathspecs(step)
    if step.program in READERS:
        return operands(step.arguments, READERS[step.program] if step.program != "ls" else "-I")
    if step.program == "find":
        is_plain = not any(word.startswith(("-exec", "-ok", "-delete", "-fprint")) for word in step.arguments)
        return step.arguments[:1] if is_plain else []
    if _is_a_checker(step):
        return [word for word in operands(step.after_the_verb, _NO_PATH_FOLLOWS) if "/" in word]
    if step.program in INTERPRETERS:
        script = "".join(step.arguments[1:2] if step.arguments[:1] == ["run"] else step.arguments[:1])
        return [script] if "." in script.rpartition("/")[2] else []
    return shown_by(step)


def _is_a_checker(step: Step) -> bool:
    return step.program in _CHECKERS or step.job in _CHECKING_JOBS


def shown_by(step: Step) -> list[str]:
    """The files whose text a step prints, as they are named."""
    named = files.named_for_reading(step) if files.shows_what_it_reads(step) else []
    return [word for word in named if step.arguments.count(word) == 1]  # Not one that is also what `grep` looks for.


def _pathspecs(step: Step) -> list[str]:
    """Without `--`, a word may be a branch, and is taken for a path only if it ends like one."""
    if step.verb not in _OF_GIT:
        return []
    given = operands(step.after_the_verb, _OF_GIT[step.verb])
    if "--" in step.after_the_verb:
        return step.after_the_verb[step.after_the_verb.index("--") + 1 :]
    if step.verb in ("diff", "log", "show"):
        plain = [word for word in given if ".." not in word and ":" not in word]
        return [word for word in plain if word.endswith("/") or word.rpartition("/")[2].partition(".")[2][:1].isalpha()]
    return given


def is_relative(path: str) -> bool:
    return bool(path) and path[0] not in "/~$-:" and ".." not in path.split("/") and path[1:2] != ":"


def literal_start(path: str) -> str:
    """`src/app` of `./src/app/*.py`, of Go's `./src/app/...` and of pytest's `src/app::test_cart`."""
    parts = []
    for part in path.partition("::")[0].split("/"):
        if "*" in part or "?" in part or part == "...":
            break
        parts += [part] if part != "." else []
    return "/".join(parts).rstrip("/")


def escaped(path: str) -> str:
    """A path as a pattern that matches only itself."""
    return "".join(f"[{letter}]" if letter in "*?[" else letter for letter in path)


def finds_the_disk_as_it_is(step: Step) -> bool:
    """No earlier step of its command can have made a file."""
    return step.state is not None and not step.state.is_disturbed and not step.state.folders


def may_move(call: NextCall, may_write: bool = False) -> bool:
    """Whether nothing is removed, and nothing is written elsewhere, if the command's paths are taken from above."""
    if destructive.operations(call.reading, call.text, call.top) or _may_act_on_objects(call):
        return False
    for step in call.reading.steps:
        written = [path for path in files.written_by(step) if not path.startswith(SCRATCH_PLACES) or _is_in(call, path)]
        corrects = step.program == "mkdir" or any(word.startswith(("--fix", "--write")) for word in step.arguments)
        if files.removed_by(step) or ((written or corrects) and not may_write):
            return False
    return True


def _may_act_on_objects(call: NextCall) -> bool:
    """PowerShell hands files on as objects, so `ls old | Remove-Item` removes what no word of that step names."""
    steps = [step for step in call.reading.steps if step.is_powershell]
    has_an_expression = any(sign in call.text for sign in "({$")
    return any(has_an_expression or (step.piped and not step.displays) for step in steps)


def _is_in(call: NextCall, path: str) -> bool:
    return path.startswith(f"{call.top}/")


def entering(call: NextCall, folder: str, job: Step) -> list[Edit]:
    """The edit that has a whole command run in another folder, for one of its steps. Empty if more would change."""
    for step in call.reading.steps:
        is_harmless = step is job or step.only_looks or _is_a_checker(step)
        goes_its_own_way = step.changes_folder or step.is_tested or step.program == "git"
        if not is_harmless or goes_its_own_way or _may_be_meant_from_here(call, step):
            return []
    has_a_job_behind = "&" in call.text.replace("&&", "").replace(">&", "").replace("&>", "")
    if has_a_job_behind or call.text.lstrip().startswith("#") or not may_move(call):
        return []
    joint = ";" if call.tool == "powershell" else " &&"  # The PowerShell that comes with Windows has no `&&`.
    return [(0, 0, f"cd {call.typed(folder)}{joint} ")]


def _may_be_meant_from_here(call: NextCall, step: Step) -> bool:
    """Whether a word may name something in the shell's own folder."""
    verbs = step.verb.split()
    for word in (*(word for word in step.arguments if word not in verbs), *step.sources):
        first = literal_start(word.rpartition("=")[2]).partition("/")[0]
        if word in (".", "./", "./...") or first == ".." or (first and call.machine.exists(f"{call.cwd}/{first}")):
            return True
    return False

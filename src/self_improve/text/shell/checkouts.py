"""Which branch is checked out where, as the steps of a command switch branches and make checkouts."""

from __future__ import annotations

from self_improve.text.shell.paths import UNKNOWN_FOLDER, is_unknown, resolved
from self_improve.text.shell.programs import operands, values_of
from self_improve.text.shell.state import SOME_CHECKOUT, Ending, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.step import Step
    from self_improve.text.shell.surroundings import Surroundings

_NAME_A_REPOSITORY = ("GIT_DIR=", "--git-dir")
_CREATES = "-b -B -c -C -qb -qc --create --force-create --orphan"
_OF_A_CLONE = "-b --branch --depth -o --origin -c --config --filter --reference -j"
_LEAVES_THE_BRANCH = ("gh pr checkout", "gh pr merge", "git bisect", "git symbolic-ref", "glab mr checkout")


def checkout_of(folder: str, state: State, around: Surroundings) -> str:
    """The top of the repository that holds a folder, also if the command makes either. Empty if it is unknown."""
    if is_unknown(folder):
        return ""
    made = [top for top in state.branches if top and f"{folder}/".startswith(f"{top}/")]
    while around.is_folder(folder) is False and any(f"{new}/".startswith(f"{folder}/") for new in state.folders):
        folder = resolved(folder, "..")
    return max([*made, around.checkout_of(folder)], key=len)


def branch_of(step: Step) -> str:
    """The branch that is checked out where a step works, when it starts. Empty if that is unknown, or there is none."""
    state = step.state
    if not state or SOME_CHECKOUT in state.branches or any(word.startswith(_NAME_A_REPOSITORY) for word in step.words):
        return ""
    folders = state.may_be_in if step.works_in == step.folder == UNKNOWN_FOLDER else [step.works_in]
    checkouts = {checkout_of(folder, state, step.around) for folder in folders}
    checkout = checkouts.pop() if len(checkouts) == 1 else ""
    if checkout in state.branches:
        return state.branches[checkout]
    return checkout and step.around.branch_of(checkout)


def ending(step: Step, state: State, around: Surroundings) -> Ending | None:
    """None for a step that neither switches a branch nor makes a checkout. One that does is expected to work."""
    if step.job == "git worktree" and step.after_the_verb[:1] == ["add"]:
        return _with_a_new_checkout(state, *_new_worktree(step, state, around))
    if step.job in ("git clone", "git init"):
        folder = _new_repository(step)
        return None if folder == around.checkout_of(folder) else _with_a_new_checkout(state, folder, "")
    if step.job not in ("git checkout", "git switch", "git branch", "git rebase", "git stash", *_LEAVES_THE_BRANCH):
        return None
    checkout = checkout_of(step.works_in, state, around)
    branch = _switched_to(step, checkout, around)
    if branch is None:
        return None
    switched = state.but(branches=state.branches | {checkout or SOME_CHECKOUT: "" if is_unknown(branch) else branch})
    if not branch:
        return Ending(switched, switched)
    new = values_of(step.after_the_verb, "-b -c -qb -qc --create")
    if new and around.has_branch(checkout, new[0]):
        return Ending(switched.unexpected(), state)
    return Ending(switched, state.unexpected())


def _with_a_new_checkout(state: State, folder: str, branch: str) -> Ending:
    if is_unknown(folder):
        return Ending(state, state)
    made = state.with_folder(folder, True).but(branches=state.branches | {folder: "" if is_unknown(branch) else branch})
    return Ending(made, state.unexpected())


def _new_worktree(step: Step, state: State, around: Surroundings) -> tuple[str, str]:
    """Its folder and its branch."""
    arguments = step.after_the_verb[1:]
    path, start, *_ = [*operands(arguments, "-b -B --reason"), "", ""]
    folder = resolved(step.works_in, path or "$")
    if new := values_of(arguments, "-b -B"):
        return folder, new[0]
    if {"--detach", "-d"}.intersection(arguments):
        return folder, ""
    if not start:
        return folder, folder.rpartition("/")[2]
    return folder, start if _is_a_branch(start, checkout_of(step.works_in, state, around), around) else ""


def _new_repository(step: Step) -> str:
    names = operands(step.after_the_verb, _OF_A_CLONE)
    if step.verb == "clone" and len(names) == 1:
        names = [names[0].rstrip("/").replace(":", "/").rpartition("/")[2].removesuffix(".git")]
    return resolved(step.works_in, names[-1] if names else ".")


def _switched_to(step: Step, checkout: str, around: Surroundings) -> str | None:
    """The branch that a step checks out. Empty if that is unknown, and None if it stays on its branch."""
    arguments = step.after_the_verb
    if step.verb in ("checkout", "switch"):
        return _checked_out(step, checkout, around)
    names = operands(arguments, "--onto -x --exec -X -s -m" if step.verb == "rebase" else "")
    if step.verb == "branch":
        is_renamed = not {"-m", "-M", "--move"}.isdisjoint(arguments) and names
        return names[-1] if is_renamed and names[:-1] in ([], [branch_of(step)]) else None
    if step.verb == "rebase":
        if len(names) == 2 and _is_a_branch(names[1], checkout, around):
            return names[1]
        return "" if len(names) > 1 or {"--continue", "--abort", "--skip"}.intersection(arguments) else None
    if step.verb in ("stash", "symbolic-ref"):
        return "" if len(names) > 1 and names[0] in ("branch", "HEAD") else None
    return ""


def _checked_out(step: Step, checkout: str, around: Surroundings) -> str | None:
    arguments = step.after_the_verb
    if new := values_of(arguments, _CREATES):
        return new[0]
    if {"--detach", "-d", "-", "-t", "--track"}.intersection(arguments) or step.unknown:
        return None if "--" in arguments[:-1] else ""
    names = operands(arguments, "--conflict")
    if len(names) != 1 or "--" in arguments[:-1] or {"-p", "--patch", "--ours", "--theirs"}.intersection(arguments):
        return None
    if _is_a_branch(names[0], checkout, around):
        return names[0]
    is_a_file = around.exists(resolved(step.works_in, names[0]))
    if is_a_file is None:
        is_a_file = _looks_like_a_file(names[0])
    return None if is_a_file and step.verb == "checkout" else ""


def _is_a_branch(name: str, checkout: str, around: Surroundings) -> bool:
    """With no repository to ask, it goes by how the name looks."""
    is_local = around.has_branch(checkout, name)
    if is_local is not None:
        return is_local or bool(around.has_branch(checkout, name, on_a_remote=True))
    is_a_commit = name.startswith(("origin/", "upstream/", "HEAD", "FETCH_HEAD")) or not name.strip("0123456789abcdef")
    return not is_a_commit and "." not in name and set(name).isdisjoint("~^@") and not name.endswith("/")


def _looks_like_a_file(name: str) -> bool:
    _, dot, extension = name.rpartition(".")
    return name.endswith((".", "/")) or (bool(dot) and extension.isalpha())

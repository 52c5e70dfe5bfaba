"""Where a push goes, and which files `git add` and `git commit` take."""

from __future__ import annotations

from self_improve.text.checks.action import Action
from self_improve.text.checks.patterns import has_word
from self_improve.text.shell import files
from self_improve.text.shell.checkouts import branch_of
from self_improve.text.shell.paths import pushed_branch, resolved
from self_improve.text.shell.programs import operands
from self_improve.text.shell.step import Step

EVERY_BRANCH = "*"
_OF_A_PUSH = "-o --push-option --repo"
_OF_A_COMMIT = "-m -am -sm -qm -F -C -c -t --message --file --author --date --fixup --squash --trailer"
_UNSTAGE = ("git reset", "git restore", "git rm", "git stash", "git update-index")
_WHOLE_TREE = [":/"]


def branches(step: Step) -> list[str]:
    """The branches that a push goes to. For any other step, the one that is checked out when it runs."""
    if step.job != "git push":
        return [branch_of(step)]
    if not {"--all", "--mirror", "--branches"}.isdisjoint(step.options):
        return [EVERY_BRANCH]
    refspecs = operands(step.after_the_verb, _OF_A_PUSH)[1:]  # After the remote.
    if not refspecs and "--tags" not in step.options:
        refspecs = ["HEAD"]
    return [branch_of(step) if name in ("HEAD", "@") else name for name in map(pushed_branch, refspecs)]


def files_taken(step: Step, action: Action) -> list[str]:
    """Those that it names, and those that git says it would pick up. As seen from the top of the checkout."""
    if step.job not in ("git add", "git commit"):
        return []
    pathspecs = operands(step.after_the_verb, _OF_A_COMMIT)
    taken = [resolved(step.works_in, name) for name in pathspecs if not name.startswith(":") and "\n" not in name]
    if not _changes_what_git_takes(action):
        for which, among in _picked_up(step, pathspecs).items():
            taken += action.around.changed_files(step.works_in, which, among)
        gone = {path for other in action.local_steps for path in files.removed_by(other)}
        taken = [path for path in taken if path not in gone]
    return list(map(action.path, taken))


def _changes_what_git_takes(action: Action) -> bool:
    """Then what git says before the command does not hold at its commit."""
    for step in action.local_steps:
        ignores = any(path.endswith((".gitignore", "info/exclude")) for path in files.written_by(step))
        if ignores or step.job in _UNSTAGE:
            return True
    return False


def _picked_up(step: Step, pathspecs: list[str]) -> dict[str, list[str]]:
    """The kinds of changed files that a step takes, each with the pathspecs that narrow it."""
    if step.verb == "commit":
        if pathspecs:
            return {"staged": pathspecs, "modified": pathspecs}
        return dict.fromkeys(("staged", "modified") if has_word("--all", step) else ("staged",), _WHOLE_TREE)
    is_an_update = step.has("-u") or step.has("--update")
    if step.has("-n") or step.has("-p") or not (pathspecs or is_an_update or has_word("--all", step)):
        return {}
    kinds = ["modified"] if is_an_update else ["modified", "untracked"]
    kinds += ["ignored"] if has_word("--force", step) and not is_an_update else []
    return dict.fromkeys(kinds, pathspecs or _WHOLE_TREE)

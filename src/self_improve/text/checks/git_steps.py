"""Where a push goes, and which files `git add` and `git commit` take."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from self_improve.text.checks.action import Action
from self_improve.text.checks.patterns import has_word, is_among, is_word
from self_improve.text.shell import files
from self_improve.text.shell.checkouts import branch_of
from self_improve.text.shell.paths import pushed_branch, resolved
from self_improve.text.shell.programs import operands
from self_improve.text.shell.step import Step

EVERY_BRANCH = "*"
_OF_A_PUSH = "-o --push-option --repo"
_OF_A_COMMIT = "-C -c -t --message --file --author --date --fixup --squash --trailer"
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


def takes_one_of(globs: Sequence[str], step: Step, action: Action) -> bool:
    """Whether `git add` or `git commit` names such a file, or git says that it would pick one up."""
    if step.job not in ("git add", "git commit"):
        return False
    takers = [word for word in step.options if step.verb == "commit" and re.fullmatch(r"-[a-z]*[mF]", word)]
    pathspecs = operands(step.after_the_verb, " ".join([_OF_A_COMMIT, *takers]))
    taken = [resolved(step.works_in, name) for name in pathspecs if not name.startswith(":") and "\n" not in name]
    for which, among in _picked_up(step, pathspecs).items():
        taken += action.around.changed_files(step.works_in, which, among)
    return any(is_among(globs, action.path(path)) and not _is_kept_out(path, step, action) for path in taken)


def _is_kept_out(path: str, step: Step, action: Action) -> bool:
    """Git answers for the moment before the command, whose other steps may remove, ignore or unstage the file."""
    at = action.local_steps.index(step)
    earlier, later = action.local_steps[:at], action.local_steps[at + 1 :]
    if any(_is_in(path, files.removed_by(other)) or _may_ignore(other, path) for other in earlier):
        return True
    before_the_commit = takewhile(lambda other: other.job != "git commit", later) if step.verb == "add" else earlier
    return any(_unstages(other, path) for other in before_the_commit)


def _is_in(path: str, places: list[str]) -> bool:
    return any(is_word(place, path) or path.startswith(f"{place}/") for place in places)


def _may_ignore(step: Step, path: str) -> bool:
    if not any(written.endswith((".gitignore", "info/exclude")) for written in files.written_by(step)):
        return False
    lines = files.text_written_by(step).split()
    return not lines or is_among([line.lstrip("/") for line in lines if line.strip("/*")], path.lstrip("/"))


def _unstages(step: Step, path: str) -> bool:
    names = [name for name in operands(step.after_the_verb, "-m") if not name.startswith("HEAD")]
    if step.job == "git stash":
        return names[:1] in ([], ["push"], ["save"])
    if step.job == "git reset" and not names:
        return not step.has("--soft")
    is_unstaging = step.job in ("git reset", "git rm") or (step.job == "git restore" and step.has("--staged"))
    return is_unstaging and _is_in(path, [resolved(step.works_in, name) for name in names])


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

"""The repository's own ways: what it ignores, where its branches are, and how its commit messages must read."""

from __future__ import annotations

from self_improve.text.excerpt import code
from self_improve.text.failures.cause import Advice, Cause

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


_LIMITS = {
    "header-max-length": "Keep the subject line short.",
    "body-max-line-length": "Wrap the lines of the body.",
    "footer-max-line-length": "Wrap the lines of the body.",
    "subject-case": "Start the subject in lower case.",
}


def _commit_message(facts: Facts) -> Advice:
    actions = dict.fromkeys(_LIMITS.get(rule, "Write `type(scope): subject`.") for rule in facts.subjects)
    return Advice("A hook holds commit messages to Conventional Commits.", " ".join(actions), "commit-message")


def _ignored(facts: Facts) -> Advice | None:
    """One file's name would mean nothing in a later session. That of a folder, or of a file such as `.env`, does."""
    name = facts.subject.rstrip("/").rpartition("/")[2]
    if not name or ("." in name and not name.startswith(".")):
        return None
    return Advice(f"Git ignores {facts.named('and')} here.", "Leave ignored paths out of `git add`.", "ignored-path")


IGNORED = Cause(
    "ignored-path",
    "trap",
    ("paths are ignored by one of your",),
    sample=("git add dist/app.js", "The following paths are ignored by one of your .gitignore files:\ndist"),
    advice=_ignored,
)
CAUSES = (
    IGNORED,
    Cause(
        "worktree",
        "trap",
        ("{} is already used by worktree", "{} is already checked out at"),
        sample=("git checkout main", "fatal: 'main' is already used by worktree at '/src/shop'"),
        subject=lambda match: match.subject if match.subject in ("main", "master", "develop", "dev", "trunk") else None,
        advice=lambda facts: Advice(
            f"{code(facts.subject)} is checked out in another worktree.",
            f"Branch from {code('origin/' + facts.subject)}, and merge pull requests without `--delete-branch`.",
        ),
    ),
    Cause(
        "git-file",
        "trap",
        (".git/*: not a directory",),
        sample=("ls .git/hooks/", "ls: .git/hooks/: Not a directory"),
        advice=Advice("In a worktree, `.git` is a file.", "Find what it holds with `git rev-parse --git-path NAME`."),
    ),
    Cause(
        "commit-message",
        "trap",
        tuple(f"[{rule}]" for rule in (*_LIMITS, "subject-empty", "type-empty", "type-enum")),
        sample=("git commit -m Cart", "✖   type may not be empty [type-empty]"),
        subject=lambda match: match.line.rpartition("[")[2].partition("]")[0],
        advice=_commit_message,
    ),
)

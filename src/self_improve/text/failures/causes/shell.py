"""The shell read the command differently from how it was meant."""

from __future__ import annotations

from self_improve.text.failures.cause import Advice, Cause, Match
from self_improve.text.redaction.redact import MASK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


_SETS_PATH = (" path=", "\npath=", "for path in ", "read path", "read -r path")
_NO_MATCH = ("no matches found: {}",)


def _kind_of_glob(match: Match) -> str:
    pattern = match.subject.replace(MASK, "")  # The agent did not type those brackets.
    if pattern.startswith("-"):
        return "option"
    return "url" if "?" in pattern and "=" in pattern else "brackets" if "[" in pattern else ""


_GLOBS = {
    "brackets": ("zsh takes unquoted `[ ]` for a glob.", "Quote paths and arguments that hold brackets."),
    "url": ("zsh takes an unquoted `?` for a glob.", "Quote URLs and API paths that have a query."),
    "option": ("zsh expands an unquoted `*` in an option.", "Quote the pattern, as in `--include='*.py'`."),
}


def _glob(facts: Facts) -> Advice:
    return Advice(*_GLOBS[facts.subject], everywhere=not facts.host)


def _in_backticks(match: Match) -> str | None:
    parts = match.command.split("`")[1::2] if '"' in match.command else []
    return "" if not match.subject or any(part.lstrip().startswith(match.subject) for part in parts) else None


def _lost_backslashes(match: Match) -> str | None:
    is_lost = match.subject not in match.command and match.subject in match.command.replace("\\", "")
    return "" if is_lost else None


def _reserved(facts: Facts) -> Advice:
    return Advice(
        f"zsh reserves the variable {facts.named('and')}.", "Give yours another name.", "shell-variable", True
    )


CAUSES = (
    # Files that may not be there are no mistake to look for.
    Cause(
        "unmatched-glob",
        "circumstance",
        _NO_MATCH,
        sample=("ls *.md", "(eval):1: no matches found: *.md"),
        subject=lambda match: None if _kind_of_glob(match) else "",
    ),
    Cause(
        "glob",
        "trap",
        _NO_MATCH,
        sample=("git add app/[id].tsx", "(eval):1: no matches found: app/[id].tsx"),
        subject=_kind_of_glob,
        advice=_glob,
    ),
    Cause(
        "substitution",
        "trap",
        (
            *("parse error in command substitution", "command substitution: line"),
            *("command not found: {}", "{}: command not found", "no such file or directory: {}"),
            *("{}: no such file or directory", "permission denied: {}"),
        ),
        sample=('git commit -m "Add `total`"', "bash: total: command not found"),
        subject=_in_backticks,
        advice=Advice(
            "The shell runs backticks inside double quotes as commands.",
            "Put such text in single quotes or a quoted heredoc.",
            everywhere=True,
        ),
    ),
    Cause(
        "shell-variable",
        "trap",
        ("read-only variable: {}",),
        sample=("status=1", "(eval):1: read-only variable: status"),
        advice=_reserved,
    ),
    Cause(
        "shell-path",
        "trap",
        ("command not found: {}",),
        sample=("for path in a b; do grep x $path; done", "(eval):1: command not found: grep"),
        subject=lambda match: "" if any(sign in f" {match.command}" for sign in _SETS_PATH) else None,
        advice=Advice("zsh ties the variable `path` to `PATH`.", "Give yours another name.", everywhere=True),
    ),
    Cause(
        "shell-equals",
        "trap",
        ("^(eval):*= not found", "^zsh:*= not found"),
        sample=("echo ===", "(eval):1: == not found"),
        advice=Advice("zsh expands a word that starts with `=`.", "Quote it, as in `echo '==='`.", everywhere=True),
    ),
    Cause(
        "shell-backslash",
        "trap",
        ("{}: no such file or directory", "{}: command not found"),
        sample=("cd C:\\src\\shop", "bash: cd: C:srcshop: No such file or directory"),
        subject=_lost_backslashes,
        advice=Advice(
            "This shell drops the backslashes of an unquoted Windows path.",
            "Use forward slashes, or quote the path.",
            everywhere=True,
        ),
    ),
)
# Sought last. It is the host's shell that does this, wherever the command then runs.
BANG = Cause(
    "shell-bang",
    "trap",
    ("\\!", "unexpected character '\\'", "unexpected invalid_character", "event not found"),
    sample=("jq 'select(.a != 1)'", "jq: error: syntax error\nselect(.a \\!= 1)"),
    subject=lambda match: "" if "!" in match.command else None,
    advice=Advice(
        "The shell tool escapes `!`, even in single quotes.",
        "Keep `!` and `!=` out of inline scripts, or put the script in a file.",
        "shell-bang",
        everywhere=True,
    ),
)

"""A hook, a permission rule or a remote said no. That is a boundary, so the way round it is never recorded."""

from __future__ import annotations

from self_improve.text.failures.cause import Advice, Cause, Match
from self_improve.text.failures.first_cause import masked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


_QUOTED = 160
_BROKEN = ("no such file", "command not found", "traceback (")


def _reason(line: str) -> str:
    """The hook's own words, if the host passes any on."""
    line = line.replace("<tool_use_error>", "")
    for opening in ("]: ", "hook error: ", "by hook: ", "ToolUse hook: "):
        if opening in line:
            return line.partition(opening)[2]
    return "" if "denied this tool" in line else line


def _gist(match: Match) -> str:
    """The first sentence without the words of the command that it repeats, so that one rule has one subject."""
    reason = _reason(match.line)
    if not reason:
        return match.line.partition(":")[2].partition(" ")[0]
    typed = {masked(word) for word in match.command.split()[:200]} | {"N", "PATH"}
    own = [word for word in masked(reason.partition(". ")[0]).split() if word not in typed]
    return " ".join(own[:8]) or masked(reason)


def _by_a_hook(facts: Facts) -> Advice | None:
    """With no reason from the hook, nothing tells which calls it refuses."""
    reason = _reason(facts.line)
    if any(sign in reason.lower() for sign in _BROKEN):
        return Advice("A hook here is broken, and stops calls. Tell the user when it does.", quote=reason)
    if not reason:
        return None
    quote = reason if len(reason) <= _QUOTED else reason[:_QUOTED].rpartition(". ")[0] or reason
    return Advice(f"Not allowed here: a hook refuses some {facts.job()} calls.", quote=quote)


def _job(match: Match) -> str:
    step = next((step for step in match.ran if not (step.changes_folder or step.only_looks)), None)
    return f"rule {(step or match.ran[-1]).job}" if match.ran else "rule"


RULE = Cause(
    "denied",
    "boundary",
    (
        "^permission to run this tool was denied",
        "^permission to use * denied",
        "^permission to * has been denied",
        "^permission for this action * denied",
        "denied by your permission settings",
    ),
    sample=("git stash", "Permission to use Bash with command git stash has been denied."),
    subject=_job,
    advice=lambda facts: Advice(
        f"Not allowed here: a permission rule refused {facts.job()}. Ask the user if it is needed."
    ),
)
OUTSIDE = Cause(
    "outside",
    "boundary",
    ("was blocked. for security",),
    sample=("cd /etc", "cd to '/etc' was blocked. For security, only the working directories are allowed."),
    advice=Advice("Not allowed here: commands that reach outside the session's working directories."),
)
HOOK = Cause(
    "refusal",
    "boundary",
    (
        *("operation blocked by hook", "^pretooluse:", "^hook pretooluse:", "blocked by * hook", "^denied by * hook"),
        *("^blocked:", "^blocked by ", "^<tool_use_error>blocked:"),
    ),
    sample=("git push", "PreToolUse:Bash hook error: [guard]: no pushes to main"),
    subject=_gist,
    advice=_by_a_hook,
)
# A hook's words can arrive with nothing of the host's before them.
BARE_HOOK = Cause(
    "refusal",
    "boundary",
    (" blocked ", " blocked:"),
    subject=_gist,
    advice=_by_a_hook,
)
APPROVAL = Cause(
    "approval",
    "boundary",
    ("requested permissions to", "requires approval", "require approval", "could not request permission"),
    sample=("npx tsc", "This command requires approval"),
    subject=_job,
    advice=lambda facts: Advice(f"Not allowed here when nobody is there to approve it: {facts.job()}.", key="approval"),
)
PROTECTED_BRANCH = Cause(
    "protected-branch",
    "boundary",
    ("protected branch update failed", "repository rule violations", "push to protected branch"),
    sample=("git push", "remote: error: GH006: Protected branch update failed for refs/heads/main."),
    advice=Advice("Not allowed here: the remote refuses direct pushes to its protected branch. Open a pull request."),
)

"""One of the host's own tools has no such skill or agent, takes other arguments, or will not wait."""

from __future__ import annotations

from self_improve.text.excerpt import code
from self_improve.text.failures.cause import Advice, Cause, Match
from self_improve.text.failures.first_cause import masked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


def _no_skill(facts: Facts) -> Advice:
    fact, change = f"There is no {facts.named()} skill here.", facts.change
    if not change:
        return Advice(fact)
    return Advice(fact, f"Use {code(change.come)}." if change.kind == "verb" else f"Run {code(change.come)} yourself.")


def _no_agent(facts: Facts) -> Advice:
    action = f"Start {code(facts.change.come)} instead." if facts.change and facts.change.come else ""
    return Advice(f"There is no agent type {facts.named()} here.", action, "no-such-agent")


def _site(match: Match) -> str:
    return match.command.partition("://")[2].partition("/")[0]


def _is_githubs(match: Match) -> bool:
    return _site(match) == "github.com" and any(part in match.command for part in ("/issues/", "/pull/", "/actions/"))


def _arguments(facts: Facts) -> Advice | None:
    if not facts.change or not facts.change.come:
        return None
    instead = f", not {code(facts.change.gone)}" if facts.change.gone else ""
    return Advice(f"{facts.job()} is strict about its arguments.", f"Give it {code(facts.change.come)}{instead}.")


# The host turns this down for its own sake and names the way, so it is no boundary that somebody has set.
SLEEP = Cause(
    "sleep",
    "trap",
    ("blocked: sleep ", "blocked: standalone sleep"),
    sample=("sleep 30 && gh pr checks", "Blocked: sleep 30 followed by: gh pr checks. To wait, use Monitor."),
    advice=Advice(
        "The host refuses a long `sleep` before a command.",
        "To wait, use the command's own `--watch`, an `until` loop or a background task.",
        everywhere=True,
    ),
)
SKILL = Cause(
    "no-such-skill",
    "absence",
    (
        *("unknown skill: {}", "^skill not found: {}", "unknown slash command: {}"),
        *("skill {} cannot be used", "skill {} is not a prompt-based"),
    ),
    sample=("", "Unknown skill: deploy"),
    advice=_no_skill,
    lacks="tool",
    fixes=("verb", "program"),
)
# The host lists its agent types at the start of each session, so one wrong name is a slip.
AGENT = Cause(
    "no-such-agent",
    "guess",
    ("agent type {} not found",),
    sample=("", "Agent type 'reviewer' not found. Available agents: general-purpose, Plan"),
    advice=_no_agent,
    lacks="tool",
    fixes=("verb", "operands"),
)
# Which servers are connected changes from one session to the next.
TOOL = Cause(
    "no-such-tool",
    "guess",
    ("no such tool available: {}",),
    sample=("", "Error: No such tool available: search"),
    advice=lambda facts: Advice(f"There is no {facts.named()} tool here."),
)
INPUT = Cause(
    "tool-input",
    "slip",
    ("inputvalidationerror", "input validation error", "invalid arguments for tool", "error -32602"),
    sample=("", "InputValidationError: `query` is missing"),
    subject=lambda match: " ".join(sorted(set(match.line.split("`")[1::2]))) or masked(match.line),
    advice=_arguments,
    fixes=("options",),
)
PRIVATE_PAGE = Cause(
    "private-page",
    "trap",
    ("request failed with status code 404",),
    sample=("https://github.com/us/shop/issues/4", "Request failed with status code 404"),
    subject=lambda match: "" if _is_githubs(match) and not match.ran else None,
    advice=lambda facts: Advice(
        f"{facts.job()} is not logged in to GitHub.", "Read issues, pull requests and runs with `gh`."
    ),
)
CLOSED_SITE = Cause(
    "closed-site",
    "guess",
    ("is unable to fetch from", "request failed with status code 403", "request failed with status code 401"),
    sample=("https://example.com/a", "Request failed with status code 403"),
    subject=lambda match: None if match.ran else _site(match) or None,
    advice=lambda facts: Advice(f"{facts.job()} cannot read {facts.named()}; look for another source."),
)
BOOKKEEPING = Cause(
    "noise",
    "noise",
    (
        *("^command timed out", "tool permission request failed", "no task found", "no shell found"),
        "unable to verify if domain",
    ),
    sample=("make", "Command timed out after 2m"),
)

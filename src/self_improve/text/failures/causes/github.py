"""Where `gh` and GitHub's API differ from what agents expect."""

from __future__ import annotations

from self_improve.text.excerpt import code
from self_improve.text.failures.cause import Advice, Cause, Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


def _fields(facts: Facts) -> Advice:
    lacks = f"{facts.job()} has no JSON field {facts.named()}." if len(facts.jobs) == 1 else ""
    fact = lacks or f"`gh` rejects guessed JSON fields, such as {facts.named('and')}."
    return Advice(fact, "`--json` with no value lists the real ones.", "gh-field", everywhere=True)


def _review_comment(match: Match) -> str | None:
    for word in step.arguments if (step := match.by("gh api")) else ():
        path = word.partition("/pulls/")[2].split("/")
        is_reply_without_number = path[0] == "comments" and path[-1] == "replies"
        if is_reply_without_number or (len(path) == 3 and path[1] == "comments" and path[2].isdigit()):
            return "reply" if is_reply_without_number else "read"
    return None


def _endpoint(facts: Facts) -> Advice:
    if facts.subject == "reply":
        fact, path = "A reply to a review comment needs the pull request's number.", "pulls/N/comments/ID/replies"
        return Advice(fact, f"Post it to {code(path)}.", everywhere=True)
    return Advice(
        "`pulls/N/comments/ID` is no GitHub endpoint.", "Read one review comment at `pulls/comments/ID`.", "", True
    )


CAUSES = (
    Cause(
        "gh-field",
        "trap",
        ("unknown json field: {}",),
        sample=("gh pr view 4 --json merged", 'Unknown JSON field: "merged"'),
        advice=_fields,
    ),
    Cause(
        "gh-projects",
        "trap",
        ("projects (classic) is being deprecated",),
        sample=("gh pr edit 4 -t Cart", "GraphQL: Projects (classic) is being deprecated in favor of the new Projects"),
        advice=Advice(
            "This `gh` fails with an error about classic Projects.",
            "View pull requests and issues with `--json`, and edit them with `gh api -X PATCH`.",
            everywhere=True,
        ),
    ),
    Cause(
        "gh-diff",
        "trap",
        ("accepts at most 1 arg",),
        sample=("gh pr diff 4 -- cart.py", "accepts at most 1 arg(s), received 2"),
        subject=lambda match: "" if match.by("gh pr diff") else None,
        advice=Advice("`gh pr diff` takes no paths.", "Filter its output, or use `git diff`.", everywhere=True),
    ),
    Cause(
        "gh-review-comment",
        "trap",
        ("http 404", '"not found"'),
        sample=("gh api repos/us/shop/pulls/comments/7/replies -f body=ok", "gh: Not Found (HTTP 404)"),
        subject=_review_comment,
        advice=_endpoint,
    ),
    Cause(
        "gh-own-review",
        "trap",
        ("not approve your own pull request", "not request changes on your own pull request"),
        sample=("gh pr review 4 --approve", "GraphQL: Review Can not approve your own pull request"),
        advice=Advice(
            "GitHub takes no approval or request for changes from a pull request's author.",
            "Review with `gh pr review --comment`.",
        ),
    ),
    Cause(
        "gh-scope",
        "trap",
        ("missing required scopes {}", 'needs the "{}" scope'),
        sample=("gh project list", "error: your authentication token is missing required scopes [read:project]"),
        subject=lambda match: match.subject.strip("[]"),
        advice=lambda facts: Advice(
            f"The `gh` login lacks the scope {facts.named('and')}.",
            "Ask the user to add it with `gh auth refresh`.",
            "gh-scope",
            True,
        ),
    ),
    Cause(
        "gh-label",
        "absence",
        ("could not add label: {} not found",),
        sample=("gh issue create -l chore", "could not add label: 'chore' not found"),
        advice=lambda facts: Advice(
            f"This repository has no label {facts.named()}.", "Pick from `gh label list`.", "gh-label"
        ),
    ),
)

"""A program has no such option or subcommand."""

from __future__ import annotations

from self_improve.text.failures.cause import ARGUMENTS, HOW_IT_IS_RUN, Advice, Cause, Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts

_ONE_FILTER = "`cargo test` takes one test name."
_RUN_THE_PROJECT = ("go run", "cargo run", "dotnet run", "swift run")
"""The options are those of the program that is being written, and change with it."""


def _as_typed(match: Match) -> str:
    word = match.subject.partition("=")[0]
    if len(word) == 1 and (" -- " in match.line or "switch" in match.line or "shorthand" in match.line):
        return "-" + word
    return "--" + word if f"--{word}" in match.command else word


def _advice(facts: Facts) -> Advice | None:
    is_option = facts.subject.startswith("-")
    is_name = facts.subject.lstrip("-").replace("-", "").replace(":", "").replace("_", "").isalnum()
    if facts.is_indirect or not is_name or facts.subject.startswith("---"):
        return None
    if not is_option and "unexpected argument" in facts.line:  # One word too many, and no subcommand.
        return Advice(_ONE_FILTER, "Put more after `--`.", "one-filter", True) if facts.jobs == ["cargo test"] else None
    if is_option and facts.jobs[0] in _RUN_THE_PROJECT:
        return None
    everywhere = not (facts.host or facts.is_of_the_project)
    has, noun = "has" if len(facts.jobs) == 1 else "have", "option" if is_option else "command"
    where = "" if everywhere else f" {facts.where}"
    return Advice(f"{facts.job()} {has} no {facts.named()} {noun}{where}.", everywhere=everywhere)


CAUSE = Cause(
    "usage",
    "absence",
    (
        *("illegal option -- {}", "invalid option -- {}", "unknown option -- {}", "unknown shorthand flag: {}"),
        *("unknown option {}", "unknown option: {}", "unknown flag: {}", "unknown flag {}", "unknown switch {}"),
        *("unrecognized option {}", "unrecognized option: {}", "unrecognized flag {}", "unrecognized arguments: {}"),
        *("unrecognized argument: {}", "unexpected argument {}", "unknown argument: {}", "unknown arguments: {}"),
        *("no such option: {}", "no such option {}", "invalid option: {}", "invalid option {}", "bad option: {}"),
        *("{}: invalid option", "flag provided but not defined: {}", "{}: unknown primary", "unknown predicate {}"),
        *("unrecognized subcommand {}", "unknown subcommand: {}", "unknown subcommand {}", "unknown command {}"),
        *("unknown command: {}", "{}: unknown command", "no such command {}", "no such command: {}"),
        *("{} is not a git command", "{} is not a docker command", "invalid choice: {}"),
        *("matches parameter name {}", "{} is not expected in this context", "unrecognized file type: {}"),
    ),
    sample=("git show --no-stat", "fatal: unrecognized argument: --no-stat"),
    subject=_as_typed,
    advice=_advice,
    lacks="option",
    fixes=(*HOW_IT_IS_RUN, *ARGUMENTS),
)

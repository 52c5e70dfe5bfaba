"""A Check's keywords. A call must have one to break the Check, so all other calls are spared the real test."""

from __future__ import annotations

import re

from self_improve.text.checks import patterns
from self_improve.text.checks.vocabulary import Clause
from self_improve.text.language.terms import stem
from self_improve.text.shell.programs import LONGEST_VERB

_OF_PLACES = {
    "commit": ["^commit"],
    "push": ["^push"],
    "pull request": ["^gh", "^glab"],
    "brackets": ["["],
    "urls": ["?"],
    "option globs": ["*"],
    "leading equals": ["=="],
}


def in_a_command(clause: Clause) -> list[str]:
    """The keywords of a command or its folder. One that starts with `^` begins a word, and "" is in every call."""
    if clause.kind == "type":
        first = clause.start[0]
        return [first if re.fullmatch(r"[A-Za-z0-9_.:@/-]+", first) else _literal(first)]
    if clause.kind == "commit":
        return ["^add", "^commit"]
    found = in_an_edit(clause)
    for command in clause.what if clause.kind == "run" else clause.before:
        found += _of_a_command(command)
    for place in clause.where:
        found += _OF_PLACES.get(place, [])
    return found


def after_the_start(clause: Clause) -> list[str]:
    """The words that a step must have, beside its first ones, to break a `never type` clause."""
    words = [] if clause.word is None else [clause.word]
    if clause.subcommand and len(clause.subcommand) < LONGEST_VERB:  # A longer one was cut, and is no word of the step.
        words += clause.subcommand.split()
    return words


def in_an_edit(clause: Clause) -> list[str]:
    """The keywords of an edit's path or new text."""
    if "editing" in clause.where:
        return [_literal(path) for path in clause.edited] or [""]
    if clause.kind == "edit" or (clause.kind == "write" and "files" in clause.where):
        return [_literal(value) for value in clause.what]
    return []


def in_a_request(clause: Clause) -> list[str]:
    """The requests by which a prompt asks for what the clause forbids unless asked: see `language.requests`."""
    commands = clause.what if clause.unless_asked else ()
    return [request for command in commands for request in requests_for(command, clause)]


def requests_for(command: str, clause: Clause) -> list[str]:
    """The same for one of the clause's commands. It is named by its last word, and a new pull request by `pr`."""
    if not clause.unless_asked:
        return []
    wanted = patterns.command(command)
    term = "pr" if wanted.words[-2:] == ["pr", "create"] else _last_term(command.replace("--force-with-lease", "force"))
    return [f"{term}@{_last_term(branch)}" for branch in clause.branches] or [term]


def _last_term(text: str) -> str:
    return stem(["*", *re.findall(r"[a-z0-9]{2,}", text.lower())][-1])


def _of_a_command(pattern: str) -> list[str]:
    wanted = patterns.command(pattern)
    if wanted.path.startswith("-"):
        return _of_an_option(wanted.path)
    word = wanted.program.removesuffix("3") or wanted.words[0]
    if wanted.program in ("git", "gh") and wanted.verb.split():
        word = wanted.verb.split()[-1]
    return [f"^{word}" if word == _literal(word) else _literal(word)]


def _of_an_option(option: str) -> list[str]:
    """The option itself, and the subcommands that have another name for it."""
    own = _literal(option.partition("=")[0]) if option.startswith("--") else "-"
    return [own, *(f"^{job.split()[-1]}" for job in patterns.jobs_with_a_synonym(option))]


def _literal(pattern: str) -> str:
    """The longest part of a pattern that JSON and the shell leave as it is."""
    plain = re.sub(r"\{[^{}]*,[^{}]*\}", "*", pattern)
    return str(max(re.findall(r"[A-Za-z0-9_.:@-]+", plain), key=len, default=""))

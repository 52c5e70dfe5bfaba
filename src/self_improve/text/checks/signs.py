"""Words of which a call must have one to break a Check, so that all other calls are spared the real test."""

from __future__ import annotations

import re

from self_improve.text.checks import patterns
from self_improve.text.checks.vocabulary import Clause
from self_improve.text.language.terms import terms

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
    """One that starts with `^` begins a word. An empty one is in every call."""
    if clause.kind == "run":
        return [sign for it in clause.what for sign in _of_a_command(it)]
    if clause.kind == "commit":
        return [_literal(it) for it in clause.what]
    commands = (sign for it in clause.before for sign in _of_a_command(it))
    return [*in_an_edit(clause), *commands, *(sign for place in clause.where for sign in _OF_PLACES.get(place, ()))]


def in_an_edit(clause: Clause) -> list[str]:
    is_concerned = clause.kind == "edit" or (clause.kind == "write" and "files" in clause.where)
    return [_literal(it) for it in clause.what] if is_concerned else []


def in_a_request(clause: Clause) -> list[str]:
    """The terms of a prompt that asks for what the clause forbids unless asked."""
    lasts = clause.branches or (patterns.command(it).words[-1] for it in clause.what)
    return [term for it in lasts if clause.unless_asked for term in terms(it)[-1:]]


def _of_a_command(pattern: str) -> list[str]:
    wanted = patterns.command(pattern)
    if wanted.path.startswith("-"):  # Some programs have another name for it.
        others = (f"^{job.split()[-1]}" for job in patterns.jobs_with_a_synonym(wanted.path))
        return [_literal(wanted.path.partition("=")[0]) if wanted.path.startswith("--") else "-", *others]
    verb = wanted.verb.split()[-1:] if wanted.program in ("git", "gh") else []
    word = [*verb, wanted.program.removesuffix("3") or wanted.words[0]][0]
    return [f"^{word}" if word == _literal(word) else _literal(word)]


def _literal(pattern: str) -> str:
    """Its longest part that JSON and the shell leave as it is."""
    plain = re.sub(r"\{[^{}]*,[^{}]*\}", "*", pattern)
    return str(max(re.findall(r"[A-Za-z0-9_.:@-]+", plain), key=len, default=""))

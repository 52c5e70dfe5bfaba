"""A lesson's keys: those in its Keys field, and the plain ones that its other fields and its failures show."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from self_improve.events.event import Event
from self_improve.recall.catalog import KnownEntry
from self_improve.text import keys
from self_improve.text.checks import patterns, vocabulary
from self_improve.text.checks.vocabulary import Clause
from self_improve.text.excerpt import uncoded
from self_improve.text.failures.signature import signature
from self_improve.text.language.terms import terms
from self_improve.text.shell import programs, reading
from self_improve.text.shell.step import Step

_LEAD_UP = {
    "git add": ("git status",),
    "git commit": ("git status", "git add", "git diff --cached", "git diff --staged"),
    "git push": ("git commit",),
    "gh pr create": ("git push",),
    "gh pr merge": ("gh pr checks",),
}
_ASKED_BY = {
    "git add": ("commit",),
    "git commit": ("commit",),
    "git push": ("push",),
    "gh pr create": ("create pr", "open pr", "pull request"),
    "gh pr merge": ("merge pr",),
}
_MOMENTS = {"commit": "git commit", "push": "git push", "pull request": "gh pr create"}
_EVERYDAY = programs.DISPLAYS | programs.IDLE | {"git", "gh", "python", "python3", "node", "bash", "sh"}


class Terms(NamedTuple):
    terms: tuple[str, ...]
    reach: int


def of_prompts(known: KnownEntry) -> list[Terms]:
    found = [Terms(tuple(terms(key)), 40) for key in keys.of_kind("terms", known.entry.get("keys"))]
    for job in _jobs(known):
        found += [Terms(tuple(terms(words)), 3) for words in _ASKED_BY.get(job, ())]
    found += [Terms(pair, 1) for pair in pairwise(terms(_words(known)))]
    return [key for key in dict.fromkeys(found) if key.terms]


def paths(known: KnownEntry) -> list[str]:
    found = [glob.strip("`\"' ") for glob in patterns.globs(known.entry.get("paths"))]
    found += keys.of_kind("path", known.entry.get("keys"))
    for clause in _clauses(known):
        found += [*clause.edited, *clause.paths]
        if clause.kind == "edit":
            found += clause.what
    if known.entry.kind == "learning":
        found += [span for span in _spans(known) if keys.kind_of(span) == "path"]
    return list(dict.fromkeys(found))


def commands(known: KnownEntry) -> tuple[list[str], list[str]]:
    found, too_late = keys.of_kind("command", known.entry.get("keys")), []
    for job in _jobs(known):
        if job in _LEAD_UP:
            found += _LEAD_UP[job]
            too_late.append(job)
        elif job.startswith("gh ") or job.split()[0] not in _EVERYDAY:
            found.append(job)
    return list(dict.fromkeys(found)), too_late


def _words(known: KnownEntry) -> str:
    return f"{known.entry.summary} {known.entry.fix}"[:400]


def _spans(known: KnownEntry) -> list[str]:
    return re.findall(r"`([^`]+)`", _words(known))


def _clauses(known: KnownEntry) -> list[Clause]:
    check = known.entry.get("check")
    return vocabulary.parse(check) if check and not vocabulary.fault_in(check) else []


def _jobs(known: KnownEntry) -> list[str]:
    named = [span for span in _spans(known) if " " in span or span == "cd"]
    for clause in _clauses(known):
        named += [*clause.before, *(_MOMENTS[place] for place in clause.where if place in _MOMENTS)]
        if clause.kind == "run":
            named += clause.what
        if clause.kind == "commit":
            named.append("git commit")
    steps = [step for text in named for step in reading.read(text).outer_steps[:1]]
    jobs = [*(step.job for step in steps), *_failed(known)]
    return [job for job in dict.fromkeys(jobs) if re.fullmatch(r"[a-z][\w .:-]*", job)]


def _failed(known: KnownEntry) -> list[str]:
    failures = [(item.context, item.error) for item in known.evidence[-6:] if item.kind == "error"]
    found = Counter(step.job for failure in failures if (step := _failed_step(*failure)))
    return [job for job, times in found.items() if 3 * times >= len(failures)]


def _failed_step(command: str, error: str) -> Step | None:
    found = signature(Event(action="shell", outcome="failure", text=uncoded(command), output=uncoded(error)))
    return found.failed_step if found else None

"""A lesson's keys: those in its Keys field, and the plain ones that its other fields and its failures show."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from self_improve.events.event import Event
from self_improve.recall.catalog import KnownEntry
from self_improve.text import keys
from self_improve.text.checks import patterns, vocabulary
from self_improve.text.checks.vocabulary import Clause
from self_improve.text.excerpt import redacted, uncoded
from self_improve.text.failures.signature import signature
from self_improve.text.language.terms import terms
from self_improve.text.shell import reading, roles
from self_improve.text.shell.step import Step


class Terms(NamedTuple):
    """A prompt has this key if it has all the terms, no further apart than `reach`."""

    terms: tuple[str, ...]
    reach: int


class _LeadUp(NamedTuple):
    commands: tuple[str, ...]
    """What agents run just before a job."""
    requests: tuple[str, ...]
    """How users ask for that job."""


_LEAD_UPS = {
    "git add": _LeadUp(("git status",), ("commit",)),
    "git commit": _LeadUp(("git status", "git add", "git diff --cached", "git diff --staged"), ("commit",)),
    "git push": _LeadUp(("git commit",), ("push",)),
    "gh pr create": _LeadUp(("git push",), ("create pr", "open pr", "pull request")),
    "gh pr merge": _LeadUp(("gh pr checks",), ("merge pr",)),
}
_JOB_OF_A_MOMENT = {"commit": "git commit", "push": "git push", "pull request": "gh pr create"}
_CODE_CHECKED_BY = {
    "npm pnpm yarn bun deno turbo tsc vitest jest mocha eslint biome": "ts tsx js jsx mjs vue svelte",
    "pytest mypy pyright ruff flake8 tox": "py",
    "go": "go",
    "cargo": "rs",
    "mvn gradle gradlew": "java kt",
    "dotnet": "cs",
    "swift": "swift",
    "rspec": "rb",
}
"""Programs, with the endings of the files that they test, lint or build. Any other program may check all of these."""
_NEAR, _ALMOST_ADJACENT = 4, 2
_LATEST_FAILURES = 6


class LessonKeys:
    """Whoever gave a lesson keys knew its moments better than its words tell. So it gets no guessed ones."""

    def __init__(self, known: KnownEntry) -> None:
        self._known, self._given = known, redacted(known.entry.get("keys"))
        self._words = redacted(f"{known.entry.summary} {known.entry.fix}", 400)
        check = known.entry.get("check")
        self._clauses = vocabulary.parse(check) if check and not vocabulary.fault_in(check) else []

    def of_prompts(self) -> list[Terms]:
        given = [key for key in keys.of_kind("terms", self._given) if not _comes_down_to_one_word(key)]
        found = [Terms(tuple(terms(key)), _NEAR) for key in given]
        if not self._given:
            found += [Terms(pair, _ALMOST_ADJACENT) for pair in _near_pairs(terms(self._words))]
        for job in self.jobs_with_a_lead_up():
            found += [Terms(tuple(terms(request)), _NEAR) for request in _LEAD_UPS[job].requests]
        return [key for key in dict.fromkeys(found) if key.terms]

    def paths(self) -> list[str]:
        """The globs of the files at whose first read or edit the lesson is due."""
        found = patterns.globs(self._known.entry.get("paths"))
        found += keys.of_kind("path", self._given)
        if not self._given:
            found += [glob for clause in self._clauses for glob in _edits_restricted_by(clause)]
            if self._known.entry.kind == "learning" or self._is_about_staging_a_path():
                found += _paths_in(self._words)
        return list(dict.fromkeys(found))

    def edits(self) -> list[str]:
        """The globs of the files after whose edit the lesson is due, as one about their tests is."""
        found = keys.of_kind("edit", self._given)
        found += [glob for clause in self._clauses if clause.looks_back for glob in clause.paths]
        if not (found or self._given):
            found = [glob for job in self._jobs if roles.checks_code(job) for glob in _code_checked_by(job)]
        return list(dict.fromkeys(found))

    def commands(self) -> list[str]:
        """The commands that lead up to the lesson's own."""
        found = keys.of_kind("command", self._given)
        found += [command for job in self.jobs_with_a_lead_up() for command in _LEAD_UPS[job].commands]
        return list(dict.fromkeys(found))

    def jobs_with_a_lead_up(self) -> list[str]:
        """A call that runs one of these itself is too late for the lesson."""
        own = [job for job in self._jobs if job in _LEAD_UPS]
        if self._given:
            return [job for job in own if job in _jobs_of(keys.of_kind("command", self._given))]
        return [] if self._is_about_staging_a_path() else own

    def _is_about_staging_a_path(self) -> bool:
        """Such as one that git ignores. Most commits have nothing to do with it."""
        return "git add" in self._failing_jobs and bool(_paths_in(self._words))

    @cached_property
    def _jobs(self) -> list[str]:
        """The jobs that the lesson is about: those that it or its Check names, and those that keep failing."""
        named = [span for span in _code_spans(self._words) if " " in span]
        for clause in self._clauses:
            named += _commands_restricted_by(clause)
        return list(dict.fromkeys([*_jobs_of(named), *self._failing_jobs]))

    @cached_property
    def _failing_jobs(self) -> list[str]:
        """The jobs of at least a third of the lesson's latest failures."""
        failures = [item for item in self._known.evidence[-_LATEST_FAILURES:] if item.kind == "error"]
        found = Counter(step.job for item in failures if (step := _failed_step(item.context, item.error)))
        return [job for job, times in found.items() if 3 * times >= len(failures)]


def _comes_down_to_one_word(key: str) -> bool:
    """Of `how does git`, only `git` would be looked for, which far more prompts have."""
    return " " in key and len(terms(key)) == 1


def _jobs_of(commands: list[str]) -> list[str]:
    return [step.job for command in commands for step in reading.read(command).outer_steps[:1] if step.job]


def _near_pairs(own: list[str]) -> list[tuple[str, str]]:
    return [(first, second) for at, first in enumerate(own) for second in own[at + 1 : at + _NEAR]]


def _code_spans(words: str) -> list[str]:
    return re.findall(r"`([^`]+)`", words)


def _paths_in(words: str) -> list[str]:
    """Outside backticks, only a word with a slash is taken for a path."""
    in_prose = [word.strip("\"'(),;:!?").rstrip(".") for word in re.sub(r"`[^`]+`", " ", words).split() if "/" in word]
    return [key.value for key in map(keys.read, [*_code_spans(words), *in_prose]) if key and key.kind == "path"]


def _edits_restricted_by(clause: Clause) -> tuple[str, ...]:
    if clause.looks_back:
        return clause.edited
    return clause.what if clause.kind == "edit" else clause.paths


def _commands_restricted_by(clause: Clause) -> list[str]:
    if clause.looks_back and clause.paths:  # It asks for something only after such an edit, which is its moment.
        return []
    found = [*clause.before, *(_JOB_OF_A_MOMENT[place] for place in clause.where if place in _JOB_OF_A_MOMENT)]
    if clause.kind == "run":
        found += clause.what
    if clause.kind == "commit":
        found.append("git commit")
    return found


def _code_checked_by(job: str) -> list[str]:
    program = job.split()[0]
    own = [endings for checkers, endings in _CODE_CHECKED_BY.items() if program in checkers.split()]
    return [f"*.{ending}" for ending in " ".join(own or _CODE_CHECKED_BY.values()).split()]


def _failed_step(command: str, error: str) -> Step | None:
    found = signature(Event(action="shell", outcome="failure", text=uncoded(command), output=uncoded(error)))
    return found.failed_step if found else None

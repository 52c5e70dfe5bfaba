"""Finds the sequences of jobs that come back in session after session."""

from __future__ import annotations

import sqlite3
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from self_improve.drain import backfill
from self_improve.drain.workers import Workers
from self_improve.events import clock
from self_improve.learn.calls import Call, calls_of
from self_improve.skills import skill_names
from self_improve.skills.jobs import DoneJob, done_jobs
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.migrations.table import migrate
from self_improve.text.language.plurals import count

CALLS, STEPS, SESSIONS, DAYS = 5, 3, 3, 7
"""The least that a session and a procedure must have, and then the cooling-off."""

_LONGEST = 15
_REACH = (1, 2)
"""One stray job may come between two steps."""
_BREAK = 3600
"""Seconds between two jobs after which the second belongs to another task."""


@dataclass(eq=False)
class _Sequence:
    session: str
    done_jobs: list[DoneJob]
    taken: set[int]


_Match = tuple[_Sequence, tuple[int, ...]]


@dataclass
class Procedure:
    name: str
    project: str
    occurrences: list[list[DoneJob]]
    """The latest of each session that had all the steps, oldest first."""
    sessions: list[str]
    first_seen: float
    last_seen: float

    @property
    def jobs(self) -> list[str]:
        return [done.job for done in self.occurrences[0]]

    @property
    def own_jobs(self) -> list[str]:
        """Those that set it apart."""
        return [done.job for done in self.occurrences[0] if not done.is_everyday]

    @property
    def days(self) -> int:
        return int((self.last_seen - self.first_seen) // clock.DAY)

    @property
    def waits_for(self) -> str:
        """What is left of the cooling-off. A burst of sessions about one piece of work makes no habit."""
        missing = SESSIONS - len(self.sessions)
        more = [count(missing, "more session")] if missing > 0 else []
        later = [f"a use from {clock.day(self.first_seen + DAYS * clock.DAY)} on"] if self.days < DAYS else []
        return " and ".join(more + later)

    @property
    def score(self) -> int:
        """Up to 100."""
        parts = (
            (40, len(self.sessions), 5),
            (30, len(self.own_jobs), 3),
            (15, len(self.jobs), 6),
            (15, self.days, DAYS),
        )
        return round(sum(weight * min(value / full, 1) for weight, value, full in parts))


@contextmanager
def transcribed(paths: list[Path]) -> Iterator[tuple[Ledger, backfill.Read]]:
    """A ledger of only these transcripts, which is gone afterwards."""
    with closing(sqlite3.connect("")) as connection:
        migrate(connection)
        book = Ledger(connection)
        yield book, backfill.read(book, backfill.find(paths), Workers(), lambda size: None)


def find(book: Ledger, project: str | None, least: int = 2) -> list[Procedure]:
    """In one project or in each, best first. `least` is the number of sessions that it takes to be listed."""
    sequences: dict[str, list[_Sequence]] = defaultdict(list)
    for session in sorted(book.unlearned(sys.maxsize)):  # All of them.
        agents: dict[tuple[str, str], list[Call]] = defaultdict(list)
        for call in calls_of(ledger.decoded(book.records(session))):
            if project in (None, call.event.project):
                agents[call.event.project, call.event.agent].append(call)
        for (root, _), calls in agents.items():
            if len(calls) >= CALLS:
                sequences[root].append(_Sequence(session, done_jobs(calls), set()))
    found = []
    for root, own in sequences.items():
        names: set[str] = set()
        for matches in _repeated(own, least):
            found.append(procedure := _procedure(root, matches))
            procedure.name = skill_names.unique(skill_names.of_jobs(procedure.own_jobs), names)
    return sorted(
        found, key=lambda procedure: (bool(procedure.waits_for), -procedure.score, procedure.name, procedure.project)
    )


def _repeated(sequences: list[_Sequence], least: int) -> Iterator[list[_Match]]:
    """Grows each common triple of jobs at both ends. Each serves one procedure, which keeps the work linear."""
    spread = Counter(
        job for _, job in {(sequence.session, done.job) for sequence in sequences for done in sequence.done_jobs}
    )
    for sequence in sequences:
        sequence.done_jobs = [done for done in sequence.done_jobs if spread[done.job] >= least]
    for jobs, matches in sorted(_triples(sequences).items(), key=lambda seed: _rank(seed[1])):
        free = [(sequence, at) for sequence, at in matches if sequence.taken.isdisjoint(at)]
        seen = _sessions(free)
        if seen >= least:
            # A further step has to be there three times in four, and must not cost the procedure its cooling-off.
            grown = _grown(set(jobs), free, max(min(seen, SESSIONS), seen - seen // 4))
            for sequence, span in grown:
                sequence.taken.update(range(span[0], span[-1] + 1))
            yield grown


def _triples(sequences: list[_Sequence]) -> dict[tuple[str, ...], list[_Match]]:
    found: dict[tuple[str, ...], list[_Match]] = defaultdict(list)
    for sequence in sequences:
        for start, first, second in product(range(len(sequence.done_jobs)), _REACH, _REACH):
            at = (start, start + first, start + first + second)
            if _follows(sequence, at[0], at[1]) and _follows(sequence, at[1], at[2]):
                three = [sequence.done_jobs[place] for place in at]
                if len({done.job for done in three}) == STEPS and not all(done.is_everyday for done in three):
                    found[tuple(done.job for done in three)].append((sequence, at))
    return found


def _sessions(matches: list[_Match]) -> int:
    return len({sequence.session for sequence, _ in matches})


def _rank(matches: list[_Match]) -> tuple[int, float]:
    """The most sessions first, then the closest steps, so that growing never jumps over a real one."""
    return -_sessions(matches), sum(at[-1] - at[0] for _, at in matches) / len(matches)


def _follows(sequence: _Sequence, one: int, other: int) -> bool:
    inside = min(one, other) >= 0 and max(one, other) < len(sequence.done_jobs)
    return (
        inside
        and other not in sequence.taken
        and abs(sequence.done_jobs[one].time - sequence.done_jobs[other].time) < _BREAK
    )


def _grown(jobs: set[str], matches: list[_Match], needed: int) -> list[_Match]:
    while len(jobs) < _LONGEST:
        longer: dict[tuple[int, str], dict[_Match, _Match]] = defaultdict(dict)
        for (sequence, at), way, distance in product(matches, (1, -1), _REACH):
            end = at[-1] if way > 0 else at[0]
            new = end + way * distance
            if _follows(sequence, end, new) and sequence.done_jobs[new].job not in jobs:
                longer[way, sequence.done_jobs[new].job].setdefault(
                    (sequence, at), (sequence, tuple(sorted((*at, new))))
                )
        options = {job: list(found.values()) for job, found in longer.items()}
        best = min(options, key=lambda job: _rank(options[job]), default=None)
        if not best or _sessions(options[best]) < needed:
            break
        jobs, matches = jobs | {best[1]}, options[best]
    return matches


def _procedure(project: str, matches: list[_Match]) -> Procedure:
    matches = sorted(matches, key=lambda match: match[0].done_jobs[match[1][-1]].time)
    (oldest, first), (newest, last) = matches[0], matches[-1]
    kept = {match[0].session: match for match in matches}
    latest = [match for match in matches if kept[match[0].session] is match]
    occurrences = [[sequence.done_jobs[place] for place in at] for sequence, at in _filled(latest)]
    sessions = [sequence.session for sequence, _ in latest]
    return Procedure(
        "", project, occurrences, sessions, oldest.done_jobs[first[0]].time, newest.done_jobs[last[-1]].time
    )


def _filled(matches: list[_Match]) -> list[_Match]:
    """A job that most sessions did between two steps is a step too. The others only count as evidence."""
    for gap in reversed(range(1, len(matches[0][1]))):
        by_job: dict[str, list[_Match]] = defaultdict(list)
        for sequence, at in matches:
            if at[gap] - at[gap - 1] > 1:
                by_job[sequence.done_jobs[at[gap] - 1].job].append((sequence, (*at[:gap], at[gap] - 1, *at[gap:])))
        most = max(by_job.values(), key=len, default=[])
        matches = most if 2 * len(most) > len(matches) else matches
    return matches

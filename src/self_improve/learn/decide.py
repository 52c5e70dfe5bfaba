"""What becomes of a failure. The first row that holds decides, and its name is kept as the reason."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from self_improve.learn import advice, evidence
from self_improve.learn.episode import Episode

DROPPED, CANDIDATE = -1, 0


class Row(NamedTuple):
    reason: str
    sessions: int
    """In how many it has to be seen to become an entry."""
    holds: Callable[[Episode], bool]
    is_tentative: bool = False
    """Its fix is stated only once the same one has worked in a second session."""


def _is(*natures: str) -> Callable[[Episode], bool]:
    return lambda episode: episode.cause.nature in natures


def _has_a_fix(it: Episode) -> bool:
    return it.facts.change is not None and _can_be_worded(it)


def _can_be_worded(it: Episode) -> bool:
    return advice.of(it.facts) is not None


TABLE = (
    Row("noise", DROPPED, _is("noise")),
    Row(
        "a slip with the host's own tool",
        DROPPED,
        lambda episode: _is("slip", "unknown")(episode) and evidence.is_by_the_hosts_own_tool(episode),
    ),
    Row("a boundary", 1, _is("boundary")),
    Row("a known trap", 1, _is("trap")),
    Row("a typo", DROPPED, evidence.is_a_typo),
    Row("a probe", DROPPED, evidence.is_a_probe),
    Row("scratch work", DROPPED, evidence.is_about_scratch),
    Row("it was then made or installed", DROPPED, evidence.is_made_afterwards),
    Row("it passed as it was", DROPPED, evidence.passed_as_it_was),
    Row("an edit ended it", DROPPED, evidence.was_edited),
    Row("a way out that the error offers", CANDIDATE, evidence.took_the_way_out),
    Row("a fix that explains it", 1, lambda episode: _has_a_fix(episode) and evidence.explains_the_error(episode)),
    Row(
        "the program may be being written",
        2,
        lambda episode: evidence.runs_own_program(episode) and _can_be_worded(episode),
        is_tentative=True,
    ),
    Row(
        "a name that is not there",
        1,
        lambda episode: _is("absence")(episode) and _can_be_worded(episode),
        is_tentative=True,
    ),
    Row("a guessed path", 3, lambda episode: episode.cause.lacks == "path" and _can_be_worded(episode)),
    Row("a guess", 2, lambda episode: _is("guess")(episode) and _can_be_worded(episode)),
    Row("a fix that may be chance", 2, _has_a_fix, is_tentative=True),
    Row("the job itself", DROPPED, _is("work")),
    Row(
        "no sign of a failure",
        DROPPED,
        lambda episode: not episode.failure.line or (_is("unknown")(episode) and evidence.is_hidden(episode)),
    ),
    Row("a fact with no fix", 2, _can_be_worded),
    Row("nothing to advise", CANDIDATE, lambda _: True),
)


def of(episode: Episode) -> Row:
    return next(row for row in TABLE if row.holds(episode))

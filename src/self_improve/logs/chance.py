"""How likely something is in a log whose lines were shuffled."""

from __future__ import annotations

from math import exp, lgamma

LIMIT = 0.002
"""A finding counts if no more than this share of shuffled logs would show one like it."""


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def of_none(lines: int, errors: int, stretch: int) -> float:
    """That none of the errors falls into a given stretch of the lines."""
    stretch = min(stretch, lines - errors)
    return exp(_log_choose(lines - stretch, errors) - _log_choose(lines, errors)) if stretch > 0 else 1.0


def of_at_least(lines: int, errors: int, stretch: int, hits: int) -> float:
    """That so many of them do: the tail of the hypergeometric distribution. `hits` is above the mean."""
    stretch, total = min(max(stretch, hits), lines), 0.0
    for inside in range(max(hits, errors + stretch - lines), min(errors, stretch) + 1):
        ways = _log_choose(stretch, inside) + _log_choose(lines - stretch, errors - inside)
        term = exp(ways - _log_choose(lines, errors))
        total += term
        if term <= total * 1e-9:
            break
    return min(total, 1.0)

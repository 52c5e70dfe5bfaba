"""Hot, warm and cold: a view of the entries by confidence first, and then by their last evidence or use."""

from __future__ import annotations

from self_improve.recall.catalog import KnownEntry
from self_improve.recall.confidence import BRIEF_ABOVE

TIERS = ("hot", "warm", "cold")
WARM_FROM, COLD_FROM = 4, 30
"""Days with no evidence or use: any days for the first, days of work for the second.

Being shown is no use, or a lesson would keep itself in the brief.
"""


def why_cold(known: KnownEntry) -> str:
    """`retired`, `muted`, `outdated`, `unproven` or `idle`. Empty for an entry that is not cold."""
    if not known.is_live:
        return "muted" if known.is_muted else "outdated" if known.is_active else "retired"
    if known.age >= COLD_FROM and not known.is_lasting:
        return "idle"
    return "" if known.confidence > BRIEF_ABOVE else "unproven"


def tier(known: KnownEntry) -> str:
    return "cold" if why_cold(known) else "hot" if known.is_lasting or known.idle_days < WARM_FROM else "warm"

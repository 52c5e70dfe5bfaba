"""What the last seven days did to a project's entries."""

from __future__ import annotations

from datetime import date, timedelta

from self_improve.events import clock
from self_improve.recall import tiers
from self_improve.recall.catalog import KnownEntry
from self_improve.store.ledger.change import Change

DAYS = 7
TITLES = {
    "learned": "Learned",
    "corrections": "Corrections",
    "recurred": "Came up again",
    "helped": "Fix used and worked",
    "promoted": "Became a rule",
    "to_hot": "Hot again",
    "to_warm": "Cooled to warm",
    "to_cold": "Cooled to cold",
}


def start(today: date) -> date:
    return today - timedelta(DAYS - 1)


def digest(everything: list[KnownEntry], rules: list[Change], today: date) -> dict[str, list[KnownEntry]]:
    """By the names in `TITLES`."""

    def is_recent(moment: float) -> bool:
        return str(start(today)) <= clock.day(moment) <= str(today)

    promoted = {(change.proposal.entry_file, change.proposal.entry_id) for change in rules if is_recent(change.time)}
    found: dict[str, list[KnownEntry]] = {name: [] for name in TITLES}
    for known in everything:
        is_new, tier = start(today) <= known.first_day, tiers.tier(known)
        uses = [trial.time for trial in known.trials if trial.kind == "used"]
        moments = sorted([*uses, *(seen.time for seen in known.evidence)])
        woke = any(
            is_recent(later) and later - earlier >= tiers.WARM_FROM * clock.DAY
            for earlier, later in zip(moments, moments[1:], strict=False)
        )
        facts = {
            "learned": is_new,
            "corrections": is_new and known.is_correction,
            "recurred": any(is_recent(seen.time) for seen in known.evidence[1:]),
            "helped": any(map(is_recent, uses)),
            "promoted": (str(known.entry.file), known.entry.id) in promoted,
            "to_hot": tier == "hot" and woke and not known.is_lasting,
            "to_warm": tier == "warm" and known.idle_days < tiers.WARM_FROM + DAYS,
            "to_cold": tiers.why_cold(known) == "idle"
            and known.workdays_since(known.last_day, known.today - timedelta(DAYS)) < tiers.COLD_FROM,
        }
        for name in (name for name, holds in facts.items() if holds):
            found[name].append(known)
    return found

"""Entries in the forms that scripts read."""

from __future__ import annotations

from self_improve.recall import tiers
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.entry import FIELDS, Entry


def record(known: KnownEntry) -> dict[str, object]:
    entry = known.entry
    written = entry.get("recurrence-count")
    return {
        "id": entry.id,
        "kind": entry.kind,
        "status": entry.status or None,
        "summary": entry.summary,
        "fix": entry.fix or None,
        "check": entry.get("check") or None,
        "scope": entry.get("scope") or None,
        "source": entry.source or None,
        "file": str(entry.file),
        "line": entry.line,
        "count": len(known.evidence) or (int(written) if written.isdecimal() and len(written) < 10 else 1),
        "sessions": known.sessions,
        "confidence": known.confidence,
        "muted": known.is_muted,
        "tier": tiers.tier(known),
        "evidence": [
            {
                "session": seen.session,
                "call_id": seen.event if seen.kind == "error" and seen.found_by != "log" else None,
                "fix_call_id": seen.fix_event or None,
            }
            | ({"prompt_id": seen.prompt_id} if seen.prompt_id else {})
            for seen in known.evidence
        ],
    }


def columns(entry: Entry) -> list[str]:
    fields = [entry.get(name) for name in ("scope", "paths", "verified", "expires", "supersedes", "context")]
    action = entry.get("fix") if entry.dialect == FIELDS else entry.fix
    values = [entry.id, entry.file.name, str(entry.line), entry.status, entry.source, *fields, entry.summary, action]
    return [" ".join(value.split()) for value in values]

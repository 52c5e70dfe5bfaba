"""How the commands print a repair."""

from __future__ import annotations

from self_improve.learn.repair_dry_run import Change
from self_improve.recall.repairs import KnownRepair
from self_improve.text.excerpt import one_line
from self_improve.text.language.plurals import count

_CONTEXT, _WIDTH = 30, 110


def line(known: KnownRepair) -> str:
    lessons = f" [{', '.join(entry.entry.id for entry in known.entries)}]" if known.entries else ""
    return f"  {known.repair.name:17} {count(known.calls, 'call'):>9}  {one_line(known.text, 200)}{lessons}"


def record(known: KnownRepair) -> dict[str, object]:
    return {
        "id": known.repair.name,
        "kind": known.repair.kind,
        "text": known.text,
        "count": known.calls,
        "entries": [entry.entry.id for entry in known.entries],
        "objection": known.objection or None,
    }


def before_and_after(change: Change) -> list[str]:
    """Both forms of a call, from just before where they differ."""
    pairs = enumerate(zip(change.was, change.becomes, strict=False))
    start = max(0, next((at for at, (old, new) in pairs if old != new), len(change.becomes)) - _CONTEXT)
    cut = "…" if start else ""
    return [
        f"{sign} {cut}{one_line(text[start:], _WIDTH)}" for sign, text in (("-", change.was), ("+", change.becomes))
    ]

"""Lessons written out as instincts: in ECC's form, or as a bundle. `import` reads both."""

from __future__ import annotations

from datetime import date

from self_improve.events.digest import digest
from self_improve.exchange import bundle
from self_improve.exchange.batch import redacted_line
from self_improve.recall import catalog, instincts
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.edits import inert
from self_improve.store.entries.workspace import Workspace

SUFFIXES = (".md", ".yaml", ".yml")
SOURCE = "self-improve-hook"
HEADER = f"# Instincts exported by {SOURCE}\n"


def gather(workspaces: list[Workspace], today: date) -> list[KnownEntry]:
    found = catalog.load([place for place in workspaces if not place.leads_out(place.directory)], today).known
    own = (known for known in found if instincts.is_one(known) and not known.workspace.leads_out(known.entry.file))
    return sorted(own, key=lambda known: known.confidence, reverse=True)


def as_json(found: list[KnownEntry]) -> bytes:
    records = [
        instincts.record(known)
        | {
            "summary": redacted_line(known.entry.summary),
            "fix": redacted_line(known.entry.fix),
            "expires": redacted_line(known.entry.get("expires")),
        }
        | {"source": redacted_line(known.entry.source), "status": "resolved"}
        for known in found
    ]
    return bundle.as_json(bundle.Bundle({"entries": records}, {}))


def as_text(found: list[KnownEntry]) -> bytes:
    return "\n".join([HEADER, *map(_block, found)]).encode()


def _block(known: KnownEntry) -> str:
    it = instincts.record(known)
    head = {
        # Another machine has other entries with this id.
        "id": f"{it['id'].lower()}-{digest(it['action'])[:6]}",
        "trigger": '"{}"'.format(it["trigger"].replace('"', '\\"')),
        "confidence": it["confidence"],
        "domain": it["domain"],
        "source": SOURCE,
        "kind": it["kind"],
        "scope": it["scope"].partition(":")[0],
        "project_id": it["project_id"],
        "project_name": it["scope"].partition(":")[2],
    }
    lines = ["---", *(f"{name}: {value}" for name, value in head.items() if value), "---", ""]
    lines += ["## Action", inert(it["action"]), ""]
    if it["evidence"]:
        lines += ["## Evidence", *(f"- {fact}" for fact in it["evidence"]), ""]
    return "\n".join(lines)

"""Our own exports. An entry that is listed but in no file, as in a bundle of shared fixes, is made anew."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from self_improve.exchange import bundle, exported_files
from self_improve.exchange.batch import GLOBAL, Batch, Export, Find, key_of, quoted, redacted_line, scope_of
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.entry import PREFIXES, SOURCES, as_date, known_status
from self_improve.store.entries.workspace import Project

NAME = "export"

_TEXTS = ("summary", "fix", "kind", "status", "scope", "source", "context", "command", "error", "project_id", "expires")


def locate(path: Path) -> Path | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        start = file.read(200).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return path if start.startswith((b"PK", b"{")) or path.suffix.lower() in (".zip", ".json") else None


def read(path: Path, project: Project) -> Batch:
    loaded, batch = bundle.load(path), Batch(NAME, path)
    about = loaded.manifest.get("project", {})
    batch.export = Export(
        loaded.files, redacted_line(about.get("name")), about.get("id", ""), loaded.manifest.get("exporter", "")
    )
    in_files = {entry.id for name, raw in loaded.files.items() for entry in exported_files.entries_in(name, raw)}
    for number, record in enumerate(loaded.manifest.get("entries", ()), 1):
        if isinstance(record, dict) and isinstance(record.get("id"), str) and record["id"] in in_files:
            continue
        if flaw := _flaw(record):
            batch.cannot_read(path, 0, f"entry {number} {flaw}")
        else:
            batch.finds.append(_find(record, redacted_line(path.name)))
    return batch


def _flaw(record: object) -> str:
    if not isinstance(record, dict):
        return "is not an object"
    if odd := next((name for name in _TEXTS if not isinstance(record.get(name), str | None)), ""):
        return f'has a "{odd}" that is not text'
    if (record.get("kind") or "error") not in PREFIXES:
        return 'has a "kind" that is not error, learning or feature'
    if not re.fullmatch(r"global|project:.+", record.get("scope") or "global"):
        return 'has a "scope" that is not global or project:NAME'
    return "" if redacted_line(record.get("summary")) else 'has no "summary"'


def _find(record: dict[str, Any], file_name: str) -> Find:
    """Its count, confidence and evidence are another machine's, and stay there."""
    given = {name: redacted_line(record.get(name)) for name in _TEXTS}
    kind = given["kind"] or ("error" if given["error"] else "learning")
    project_id = given["project_id"] if re.fullmatch(r"[0-9a-f]{12}", given["project_id"]) else ""
    name = given["scope"].partition(":")[2]
    scope = scope_of(name, project_id) if name else GLOBAL
    status = known_status(given["status"]) or ("resolved" if given["fix"] else "pending")
    metadata = {
        # Somebody else's word is not this user's, which is trusted more and is never withheld as unsafe.
        "Source": given["source"] if given["source"] in SOURCES and given["source"] != "user" else "observed",
        **scope,
        "Command": quoted(given["command"]),
        "Expires": given["expires"] if as_date(given["expires"]) else "",
    }
    draft = Draft(
        kind=kind,
        title="insight" if kind == "learning" else " ".join(given["summary"].split()[:8])[:70],
        status="resolved" if status.startswith("promoted") else status,  # Its rule did not come along.
        summary=given["summary"],
        context=given["context"],
        fix=given["fix"],
        error=quoted(given["error"]) if given["fix"] else "",
        metadata=metadata,
    )
    key = key_of(NAME, kind, project_id or scope["Scope"], given["summary"], given["fix"])
    return Find(draft, key, f"{file_name} {redacted_line(record.get('id'))[:40]}".strip())

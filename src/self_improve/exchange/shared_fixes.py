"""Several agents' exports: the failures that each has met, and the fixes that are fit to go to all of them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from self_improve.exchange import bundle, exported_files
from self_improve.exchange.batch import redacted_line
from self_improve.logs.fleet import Agent
from self_improve.logs.record import ERROR
from self_improve.logs.tally import Kind
from self_improve.store.entries.entry import RETIRED, as_date, known_status
from self_improve.text.shell.safety import is_unsafe

_SAYS_SO = re.compile(rb'"format"\s*:\s*"%s"' % bundle.FORMAT.encode())
_CARRIED = ("summary", "fix", "source", "scope", "project_id", "command", "error", "expires")


@dataclass
class Failure:
    agent: str
    count: int
    fields: dict[str, str]
    """Redacted, and named as `import` reads them."""

    @property
    def key(self) -> str:
        return self.fields["summary"].casefold()

    @property
    def flaw(self) -> str:
        """Why its fix is not for others."""
        if self.fields["source"] == "user":
            return "personal"
        return "unsafe" if is_unsafe(self.fields["fix"]) or is_unsafe(self.fields["summary"]) else ""


def is_export(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        start = opened.read(4096)
    return start.startswith(b"PK\x03\x04") or bool(_SAYS_SO.search(start))


def failures(file: Path, agent: str, today: date) -> list[Failure]:
    """Only errors that still hold. The other entries are mostly what one person prefers."""
    found = []
    for record in _records(bundle.load(file)):
        fields = {name: redacted_line(record.get(name)) for name in _CARRIED}
        is_over = (
            known_status(redacted_line(record.get("status"))) in RETIRED
            or (as_date(fields["expires"]) or today) < today
        )
        if record.get("kind") == "error" and fields["summary"] and not is_over:
            count = record.get("count")
            found.append(Failure(agent, count if type(count) is int and count > 0 else 1, fields))
    return found


def _records(loaded: bundle.Bundle) -> Iterator[dict[str, Any]]:
    listed = [record for record in loaded.manifest.get("entries", ()) if isinstance(record, dict)]
    counts = {
        (redacted_line(record.get("id")), redacted_line(record.get("summary"))): record.get("count")
        for record in listed
    }
    project, in_files = loaded.manifest.get("project", {}), set()
    for name, raw in loaded.files.items():
        for entry in exported_files.entries_in(name, raw):
            in_files.add(entry.id)
            is_local = name.startswith("project/") and entry.get("scope") != "global"
            # `import` cannot say that a hint is for one directory, so such a fix goes without its hint.
            command = "" if entry.get("directory") else entry.get("command") or entry.get("context")
            yield {
                **{name: getattr(entry, name) for name in ("kind", "status", "summary", "fix", "source")},
                "scope": entry.get("scope") or (f"project:{project.get('name') or '?'}" if is_local else "global"),
                "project_id": entry.get("project-id") or (project.get("id") if is_local else ""),
                "command": command.strip("` \n"),
                "error": entry.get("error").strip("` \n"),
                "expires": entry.get("expires"),
                "count": counts.get((entry.id, redacted_line(entry.summary))),
            }
    for record in (record for record in listed if redacted_line(record.get("id")) not in in_files):
        yield {"kind": "error" if record.get("error") else "learning", **record}


def as_agent(name: str, own: list[Failure]) -> Agent:
    kinds = [
        Kind((ERROR, failure.fields["error"] or failure.key, ""), failure.fields["summary"], failure.count)
        for failure in own
    ]
    fixes = {
        failure.fields["summary"]: failure.fields["fix"]
        for failure in own
        if failure.fields["fix"] and not failure.flaw
    }
    return Agent(name, kinds, fixes=fixes)


def choose(everyones: list[Failure], shared: set[str]) -> tuple[list[dict[str, str]], Counter[str]]:
    """The fixes of the `shared` failures, each in the scope where it was learned, and why others were left out."""
    rivals = defaultdict(list)
    left_out: Counter[str] = Counter()
    for failure in sorted(everyones, key=lambda failure: (failure.key, sorted(failure.fields.items()))):
        if failure.key in shared and failure.fields["fix"]:
            if failure.flaw:
                left_out[failure.flaw] += 1
            else:
                rivals[failure.key, failure.fields["scope"] or "global", failure.fields["project_id"]].append(failure)
    chosen = []
    for same in rivals.values():
        votes = Counter(
            fix for fix, _ in dict.fromkeys((failure.fields["fix"], failure.agent) for failure in same)
        ).most_common(2)
        if len(votes) > 1 and votes[0][1] == votes[1][1]:
            left_out["disputed"] += 1
            continue
        fields = next(failure.fields for failure in same if failure.fields["fix"] == votes[0][0])
        chosen.append({"kind": "error", **{name: value for name, value in fields.items() if value}})
    return chosen, left_out

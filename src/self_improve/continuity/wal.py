"""The write-ahead log: each destructive call, what it puts at risk, and what became of it."""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.store.disk import git, places
from self_improve.text.excerpt import code
from self_improve.text.failures.signature import signature
from self_improve.text.shell.destructive import Operation
from self_improve.text.shell.paths import folder_in

if TYPE_CHECKING:
    from self_improve.text.shell.destructive import Kind


_UNKNOWN = "none known"
_LONGEST_ROLLBACK = 600
# The blast radius, and the way back when git has no commit to offer.
_KINDS: dict[Kind, tuple[str, str]] = {
    "delete": ("these paths, and all that is under them", _UNKNOWN),
    "reset": ("uncommitted changes are lost, and later commits leave the branch", "`git reflog` has the old commit"),
    "discard": ("uncommitted changes to these paths are lost", "none: they were never committed"),
    "clean": ("untracked files are lost", "none: git never had them"),
    "push": ("commits on the remote are replaced, for everybody who uses that branch", _UNKNOWN),
    "branch": ("commits that no other branch holds", "`git reflog` has the old commit"),
    "stash": ("the stashed changes", "`git fsck --unreachable` lists dropped stashes"),
    "history": ("every commit gets a new id", "restore the refs from `refs/original/` or from another clone"),
    "infrastructure": (
        "live resources, and all that depends on them",
        "apply the earlier configuration; data needs a backup",
    ),
    "cluster": ("running workloads, and whoever uses them", "apply the manifests again; data needs a backup"),
    "database": ("the data, and every program that reads it", "restore from a backup"),
    "volume": ("the data in these volumes", "restore from a backup"),
    "disk": ("everything on the device", "restore from a backup"),
}


@dataclass
class Entry:
    intent: Event
    operations: list[Operation]
    status: str = "PENDING"
    remark: str = ""

    @property
    def is_open(self) -> bool:
        return self.status == "PENDING"

    @property
    def operation(self) -> str:
        return code(self.intent.text, 200)

    @property
    def resources(self) -> str:
        names = [
            code(f"{operation.host}:{name}" if operation.host else self._short(operation, name), 80)
            for operation in self.operations
            for name in ([" ".join(operation.resources)] if operation.kind == "push" else operation.resources)
        ]
        return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")

    @property
    def blast_radius(self) -> str:
        return "; ".join(dict.fromkeys(_KINDS[operation.kind][0] for operation in self.operations))

    @property
    def rollback(self) -> str:
        return "; ".join(
            dict.fromkeys(self._way_back(operation) or _KINDS[operation.kind][1] for operation in self.operations[:3])
        )

    def _short(self, operation: Operation, name: str) -> str:
        return folder_in(self.intent.project, name) if operation.kind == "delete" else name

    def _way_back(self, operation: Operation) -> str:
        folder = os.path.expanduser(operation.folder)
        start = ["git", *(["-C", folder] if folder != self.intent.cwd else [])]
        commands = _undoing(operation, folder) if operation.commit else []
        line = " && ".join(shlex.join([*start, *words]) for words in commands)
        if not line or len(line) > _LONGEST_ROLLBACK:
            return f"the commit before it was {operation.commit[:40]}" if line else ""
        caveat = ", for what was committed" if operation.kind in ("reset", "delete") else ""
        return code(line, _LONGEST_ROLLBACK) + caveat


def _undoing(operation: Operation, folder: str) -> list[list[str]]:
    kind, commit, names = operation.kind, operation.commit, operation.resources
    if kind == "branch":
        return [["branch", *pair] for pair in zip(names, commit.split(), strict=False)]
    if kind == "push":
        return [["push", "--force-with-lease", names[0], f"{commit}:refs/heads/{names[1]}"]]
    if kind == "delete":
        paths = [(":(glob)" if "*" in path else "") + folder_in(folder, path) for path in names]
        tracked = [path for path in paths if git.ask(Path(folder), "ls-files", f"--with-tree={commit}", "--", path)]
        return [["checkout", commit, "--", *tracked]] if tracked else []
    return {"reset": [["reset", "--hard", commit]], "stash": [["stash", "apply", commit]]}.get(kind, [])


def entries(events: list[Event]) -> list[Entry]:
    found: list[Entry] = []
    # A transcript dates a call from when the model asked for it, which is before its entry.
    began = {event.id: event.time for event in events if event.kind == "wal"}
    for event in sorted(events, key=lambda event: (max(event.time, began.get(event.id, 0)), event.kind != "wal")):
        if event.kind == "wal" and (operations := _worth_logging(event)):
            found.append(Entry(event, operations))
        elif event.kind == "call" and event.action == "shell" and found:
            _close(found, event)
        elif (event.kind, event.cue) == ("note", "checked"):
            for entry in (entry for entry in found if entry.is_open):
                entry.status, entry.remark = "CLOSED", "checked by hand"
    return found


def _close(log: list[Entry], call: Event) -> None:
    """Some hosts give the two ends of a call no common id."""
    alike = [entry for entry in log if entry.is_open and entry.intent.text == call.text]
    entry = next((entry for entry in reversed(log) if entry.intent.id == call.id), alike[-1] if alike else None)
    if not entry:
        return
    failure = signature(call)
    by_the_host = failure and not failure.failed_step and failure.nature in ("boundary", "trap")
    if call.cue == "denied" or by_the_host:
        entry.status, entry.remark = "ABORTED", "it was denied or cancelled"
    elif call.outcome == "unknown":
        entry.remark = "it was interrupted, or went on in the background"
    elif call.outcome == "failure" or failure:
        entry.status, entry.remark = "FAILED", "part of it may have run"
    else:
        entry.status, entry.remark = "COMMITTED", ""
        for earlier in (other for other in alike if other.is_open and other.intent.time < entry.intent.time):
            earlier.status, earlier.remark = "CLOSED", "its outcome is unknown, but the same call worked later"


def _worth_logging(intent: Event) -> list[Operation]:
    """A hook has no time to ask git what it ignores."""
    found = []
    for fields in codec.loads(intent.output):
        operation = Operation(fields["kind"], fields["resources"], fields["folder"], fields["host"])
        operation.commit = fields["commit"]
        if operation.kind == "delete" and not operation.host:
            operation.resources = [path for path in operation.resources if not _is_ignored(path)]
        found += [operation] if operation.resources and operation.kind in _KINDS else []
    return found


def _is_ignored(path: str) -> bool:
    """A directory that is gone matches `build/` only when it is asked for with the slash."""
    if not os.path.isabs(path):
        return False
    parent = next(folder for folder in (*Path(path).parents, Path(path)) if folder.is_dir())
    top = places.find_checkout(str(parent))
    if not os.path.exists(os.path.join(top, ".git")):
        return False
    inside = os.path.relpath(os.path.join(os.path.realpath(parent), os.path.relpath(path, parent)), top)
    is_ignored = git.ask(Path(top), "check-ignore", "--", inside, f"{inside}/")
    return bool(is_ignored) and not git.ask(Path(top), "ls-files", "--", inside)

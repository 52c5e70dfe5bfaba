"""Records a destructive call before it runs, with what only that moment can tell: the commits that it will lose."""

from __future__ import annotations

import os

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.store.disk import refs
from self_improve.store.disk.surroundings import Disk, native
from self_improve.store.state import pending
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import redacted
from self_improve.text.shell import destructive, reading
from self_improve.text.shell.destructive import Operation
from self_improve.text.shell.paths import plain_path, pushed_branch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.destructive import Kind


_LONGEST = 20_000
_IN_A_PATTERN = "*?[{$:"
_SWITCHES = {"checkout", "switch", "pr checkout", "pull", "rebase"}
_COMMITS = {"commit", "merge", "cherry-pick", "revert", "reset", "am"}
_MOVES: dict[Kind, set[str]] = {
    "reset": _SWITCHES | _COMMITS,
    "push": _SWITCHES | {"fetch", "push"},
    "branch": _COMMITS | {"rebase", "pull"},
    "stash": {"stash"},
}
"""For each kind of operation, what changes the ref that it is about."""


def record(start: Event, command: str, checkout: str) -> None:
    command, top = redacted(command, _LONGEST), plain_path(checkout)
    read = reading.read(command, start.cwd or checkout, Disk(), start.is_powershell)
    operations = destructive.operations(read, command, top)
    found = [operation for operation in operations if _complete(operation)]
    if not found:
        return
    fields = {name: getattr(start, name) for name in ("id", "host", "session", "agent", "time", "project", "cwd")}
    details = codec.dumps([vars(operation) | {"resources": operation.resources[:20]} for operation in found[:10]])
    pending.append(Event(kind="wal", text=redacted(command), output=details, unattended=start.unattended, **fields))
    seen = Seen(start.session)
    seen.add("wal")
    seen.add("unrendered")


def _complete(operation: Operation) -> bool:
    """Fills in what an operation will lose, as far as the disk tells. Returns whether there is anything to lose."""
    if operation.host:
        return True
    if operation.kind == "delete":
        operation.resources = list(filter(_may_exist, map(native, operation.resources)))
    folder = operation.folder = native(operation.folder)
    if not os.path.isdir(folder):
        return True
    # If an earlier step of the command moves the ref, no commit is noted: a wrong rollback would be worse than none.
    if _MOVES.get(operation.kind, _MOVES["reset"]).isdisjoint(operation.after):
        if operation.kind == "push":
            operation.resources = _remote_and_branch(operation.resources, folder)
        operation.commit = _lost_commit(operation, folder)
    return bool(operation.resources)


def _may_exist(path: str) -> bool:
    return any(sign in path for sign in _IN_A_PATTERN) or os.path.lexists(path)


def _remote_and_branch(resources: list[str], folder: str) -> list[str]:
    """A push's resources, with the remote and the branch that it leaves to git spelled out."""
    is_implied = " " in resources[0]
    remote, branch = (refs.remote(folder), "HEAD") if is_implied else [*resources, "HEAD"][:2]
    branch = pushed_branch(branch)
    return [remote, refs.branch(folder) if branch == "HEAD" else branch, *resources[2:]]


def _lost_commit(operation: Operation, folder: str) -> str:
    """The commit from which an operation can be undone, or one for each branch. Empty if that is not certain."""
    resources = operation.resources
    if operation.kind == "push":
        remote, branch, *more = resources
        return "" if more else refs.commit(folder, f"refs/remotes/{remote}/{branch}")
    if operation.kind == "branch":
        commits = [refs.commit(folder, f"refs/heads/{name}") for name in resources[:20]]
        return " ".join(commits) if all(commits) else ""
    if operation.kind == "stash":
        return refs.commit(folder, "refs/stash") if resources == ["stash@{0}"] else ""
    return refs.commit(folder)

"""Records a destructive call before it runs, with what only that moment can tell: the commits that it will lose."""

from __future__ import annotations

import os

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.store.disk import refs
from self_improve.store.state import pending
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import redacted
from self_improve.text.shell import destructive
from self_improve.text.shell.destructive import Operation
from self_improve.text.shell.paths import pushed_branch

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
    command, top = redacted(command, _LONGEST), checkout.replace("\\", "/")
    found = [it for it in destructive.operations(command, start.cwd or checkout, top, os.path.isfile) if _complete(it)]
    if not found:
        return
    fields = {name: getattr(start, name) for name in ("id", "host", "session", "agent", "time", "project", "cwd")}
    details = codec.dumps([vars(it) | {"resources": it.resources[:20]} for it in found[:10]])
    pending.append(Event(kind="wal", text=redacted(command), output=details, unattended=start.unattended, **fields))
    seen = Seen(start.session)
    seen.add("wal")
    seen.add("unrendered")


def _complete(operation: Operation) -> bool:
    """Returns whether there is anything to lose."""
    folder, resources = os.path.expanduser(operation.folder), operation.resources
    if operation.host:
        return True
    if operation.kind == "delete":
        operation.resources = [
            it
            for it in resources
            if any(sign in it for sign in _IN_A_PATTERN) or os.path.lexists(os.path.expanduser(it))
        ]
    if not os.path.isdir(folder):
        return True
    if not _MOVES.get(operation.kind, _MOVES["reset"]).isdisjoint(operation.after):
        return bool(operation.resources)  # A wrong rollback would be worse than none.
    if operation.kind == "push":
        is_implied = " " in resources[0]
        remote, branch = (refs.remote(folder), "HEAD") if is_implied else [*resources, "HEAD"][:2]
        branch = pushed_branch(branch)
        operation.resources = [remote, refs.branch(folder) if branch == "HEAD" else branch, *resources[2:]]
        operation.commit = (
            "" if resources[2:] else refs.commit(folder, f"refs/remotes/{remote}/{operation.resources[1]}")
        )
    elif operation.kind == "branch":
        commits = [refs.commit(folder, f"refs/heads/{name}") for name in resources[:20]]
        operation.commit = " ".join(commits) if all(commits) else ""
    elif operation.kind == "stash":
        operation.commit = refs.commit(folder, "refs/stash") if resources == ["stash@{0}"] else ""
    else:
        operation.commit = refs.commit(folder)
    return bool(operation.resources)

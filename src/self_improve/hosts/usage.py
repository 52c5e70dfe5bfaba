"""Which hosts the user works with, going by whose hooks have fired."""

from self_improve.events.event import HOOKS
from self_improve.hosts import table
from self_improve.hosts.host import Host
from self_improve.store.disk import places
from self_improve.store.state import faults


def latest_first() -> list[Host]:
    last = {host: max(faults.last_fired(hook, host.name) or 0 for hook in HOOKS) for host in table.every()}
    return sorted((host for host in last if last[host]), key=lambda host: last[host], reverse=True)


def in_project(checkout: str) -> list[Host]:
    """The likeliest first. A host with a workspace of its own runs only there."""
    others = [host for host in latest_first() if not host.has_own_workspace]
    if places.is_agent_workspace(checkout):
        return [*(host for host in table.every() if host.has_own_workspace), *others]
    return sorted(others, key=lambda host: host.name != table.DEFAULT) or [table.named(table.DEFAULT)]

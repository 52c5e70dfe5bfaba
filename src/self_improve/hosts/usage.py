"""Which hosts the user works with, going by whose hooks have fired."""

from self_improve.events.event import HOOKS
from self_improve.hosts.host import HOSTS
from self_improve.store.disk import places
from self_improve.store.state import faults


def latest_first() -> list[str]:
    last = {host: max(faults.last_fired(hook, host) or 0 for hook in HOOKS) for host in HOSTS}
    return sorted(filter(last.__getitem__, HOSTS), key=last.__getitem__, reverse=True)


def in_project(checkout: str) -> list[str]:
    """The likeliest first. OpenClaw runs only in its own workspaces."""
    others = [host for host in latest_first() if host != "openclaw"]
    if places.is_agent_workspace(checkout):
        return ["openclaw", *others]
    return sorted(others, key=lambda host: host != "claude") or ["claude"]

"""Starts a drain, if there is anything to drain."""

from self_improve.store.state import pending


def drain(wait: float) -> None:
    if not pending.is_drained():
        from self_improve.hosts.launch import detached

        detached("background-drain", wait=wait)

"""Starts a drain that outlives the hook, since a host kills slow hooks."""

import sys

from self_improve.store import pending


def drain(wait: float) -> None:
    if pending.is_drained():
        return
    import subprocess

    from self_improve.hosts.launch import launcher

    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        flags = 0
    nothing = subprocess.DEVNULL
    command = [*launcher(), "background-drain"]
    child = subprocess.Popen(
        command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True, creationflags=flags
    )
    try:
        child.wait(wait)
    except subprocess.TimeoutExpired:
        pass

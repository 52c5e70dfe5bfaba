"""Behind a busy writer, hooks go on, and one process waits for all of them."""

import os
from pathlib import Path

import pytest
from filelock import FileLock
from world import eventually


def processes(user):
    def is_ours(folder):
        try:
            return f"HOME={user.home}\0".encode() in (folder / "environ").read_bytes()
        except OSError:
            return False

    return sum(is_ours(it) for it in Path("/proc").glob("[0-9]*") if it.name != str(os.getpid()))


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="counts processes in /proc")
def test_one_drain_waits_and_then_takes_every_log(user):
    user.session().stumbles()
    with FileLock(user.state / "writer.lock"):
        for _ in range(3):
            assert user.brief() == ""
        user.session().needs_runner().hook("session-end")
        assert eventually(lambda: processes(user) == 1)
    assert eventually(user.is_at_rest)
    assert len(user.entries()) == 2
    assert not user.faults()

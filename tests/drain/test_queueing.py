"""Behind a busy writer, hooks go on, and one process waits for all of them."""

import os

import pytest
from filelock import FileLock
from like_claude import processes_left_in
from world import eventually


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="counts processes in /proc")
@pytest.mark.slow
def test_one_drain_waits_and_then_takes_every_log(user):
    user.fork_server = None  # /proc shows the environment that a process started with.
    user.session().stumbles()
    with FileLock(user.state / "writer.lock"):
        for _ in range(3):
            assert user.brief() == ""
        user.session().needs_runner().hook("session-end")
        assert eventually(lambda: processes_left_in(user.home) == 1)
    assert eventually(user.is_at_rest)
    assert len(user.entries()) == 2
    assert not user.faults()

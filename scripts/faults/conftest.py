"""A scratch user for each check, and a count at the end of what was tried."""

from collections import Counter

import pytest
from world import User


@pytest.fixture
def user(tmp_path):
    return User(tmp_path.resolve() / "home")


@pytest.fixture
def tried(request):
    return lambda what, times=1: request.node.user_properties.append((what, times))


def pytest_terminal_summary(terminalreporter):
    counts = Counter()
    for report in (it for outcome in ("passed", "failed") for it in terminalreporter.getreports(outcome)):
        for what, times in report.user_properties:
            counts[what] += times
    for what, times in sorted(counts.items()):
        terminalreporter.line(f"{times:8,} {what}")

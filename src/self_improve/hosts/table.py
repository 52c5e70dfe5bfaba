"""The hosts that we know. Each is imported when it is asked for, since a hook needs only one."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.hosts.host import Host


def _claude() -> Host:
    from self_improve.hosts.claude.host import HOST

    return HOST


def _openclaw() -> Host:
    from self_improve.hosts.openclaw.host import HOST

    return HOST


def _codex() -> Host:
    from self_improve.hosts.codex.host import HOST

    return HOST


def _copilot() -> Host:
    from self_improve.hosts.copilot.host import HOST

    return HOST


_HOSTS = {"claude": _claude, "openclaw": _openclaw, "codex": _codex, "copilot": _copilot}
NAMES = tuple(_HOSTS)
DEFAULT = "claude"
"""For a hook line that names none, and where nothing tells which host the user has."""


def named(name: str) -> Host:
    if name not in _HOSTS:
        raise ValueError(f"unknown host {name!r}; this version knows {', '.join(NAMES)}")
    return _HOSTS[name]()


def every() -> list[Host]:
    return [load() for load in _HOSTS.values()]


def judge_of(host: str, setting: str) -> str:
    """The backend that reads this host's sessions under the `judge` setting, if any does."""
    if setting == "host":
        return host if host in NAMES and named(host).can_judge else ""
    return "" if setting == "off" else setting


def sender(wired_for: Host, payload: dict[str, Any]) -> Host:
    if wired_for.is_surely_the_sender(payload):
        return wired_for
    return next((host for host in every() if host.has_borrowed(payload)), wired_for)

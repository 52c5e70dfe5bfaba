"""The hosts that we know, and what each one's `wire.py` offers."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from self_improve.events.event import Event, Reply

    class Wire(Protocol):
        def directory(self, payload: dict[str, Any]) -> str: ...
        def decode(self, hook: str, payload: dict[str, Any]) -> Event: ...
        def encode(self, hook: str, reply: Reply) -> str: ...


HOSTS = ("claude",)


def wire(host: str) -> Wire:
    if host not in HOSTS:
        raise ValueError(f"unknown host {host!r}; this version knows {', '.join(HOSTS)}")
    module: Wire = __import__(f"self_improve.hosts.{host}.wire", fromlist=["decode"])
    return module

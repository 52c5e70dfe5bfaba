"""What is remembered of one conversation between hooks. The host's session may never end, so ours are cut from it."""

from __future__ import annotations

import os

from self_improve.events import clock, codec
from self_improve.events.digest import file_name
from self_improve.store.disk import markers, places
from self_improve.store.state import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Audience


IDLE = 3600


def is_over(began: float, last: float, now: float) -> bool:
    return now - last > IDLE or now - began > clock.DAY


def next_session(host_session: str, last: float) -> str:
    """Named after the end of the one before, so that hooks that run side by side arrive at the same name."""
    return f"{host_session}.{int(last * 1000)}" if last else host_session


class Chat:
    session = ""
    began = 0.0
    last = 0.0
    is_reset = False
    is_briefed = False
    is_compacted = False
    process = 0
    """Of the host, at the last turn."""
    pressure = 0
    workspace = ""
    audience: Audience = "others"
    """Of the present turn. Until one has been seen, anybody may be listening."""
    owner = ""
    """A sender whom the host has called the owner."""
    parent = ""
    """Of a subagent: the key of the chat that started it."""
    scheduled_run = ""
    """The id of the latest run that no person started."""

    def __init__(self, key: str) -> None:
        self._path = places.state("seen", file_name(key) + ".chat.v1")
        self._stored = markers.read_object(self._path)
        for name, value in self._stored.items():
            if type(value) is type(getattr(Chat, name, 0)):
                vars(self)[name] = value

    def go_on(self, host_session: str, now: float) -> None:
        if self.is_reset or not self.session.startswith(host_session) or is_over(self.began, self.last, now):
            self.session, self.began, self.last = next_session(host_session, self.last), now, now
            self.is_reset = self.is_briefed = self.is_compacted = False
        elif now - self.last > 10:
            self.last = now

    def save(self) -> None:
        values = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        if values == self._stored:
            return
        try:
            markers.replace_atomically(self._path, codec.dumps(values), temporary=f"{self._path}.{os.getpid()}")
        except OSError as error:
            faults.log_unwritable(self._path, error)

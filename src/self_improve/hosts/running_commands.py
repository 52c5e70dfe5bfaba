"""Commands that outlived their call. Their exit code comes with a later call, which names only a handle."""

from __future__ import annotations

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.store.state.seen import Seen


class Running:
    def __init__(self, session: str = "") -> None:
        """With a session, they are remembered from one hook to the next."""
        self._session = session
        self._commands: dict[str, str] = {}

    def add(self, handle: str, call: Event) -> None:
        """A hook calls `keep` later, once it knows that the call may be stored."""
        if self._session:
            call.handle = handle
        else:
            self.keep(handle, call.text)

    def keep(self, handle: str, command: str) -> None:
        """`command` is redacted."""
        if self._session:
            Seen(self._session).add("running", codec.dumps([handle, command]))
        else:
            self._commands[handle] = command

    def take(self, handle: str) -> str:
        notes = Seen(self._session).all("running") if self._session else []
        for note in notes:
            try:
                self._commands.update([codec.loads(note)])
            except (ValueError, TypeError):
                continue  # It is damaged.
        command = str(self._commands.get(handle, ""))
        if command:
            self.keep(handle, "")
        return command

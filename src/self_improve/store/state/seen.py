"""What the hooks of one session have to remember between calls: hints given, questions asked."""

from self_improve.events.digest import file_name
from self_improve.store.disk import places
from self_improve.store.state import faults


class Seen:
    def __init__(self, session: str) -> None:
        self._path = places.state("seen", file_name(session) + ".v1")
        *lines, self._torn = places.read_private(self._path).split("\n")
        self._notes = [line.partition(" ")[::2] for line in lines if "\0" not in line]

    def add(self, kind: str, value: str = "") -> None:
        self._notes.append((kind, value))
        # Half a note, from a full disk or a kill, must neither pass for a whole one nor swallow this one.
        faults.append(self._path, "\0\n" * bool(self._torn) + f"{kind} {value}\n")
        self._torn = ""

    def all(self, kind: str, since: str = "") -> list[str]:
        """The notes of one kind, optionally only those after the last note of the kind `since`."""
        values: list[str] = []
        for name, value in self._notes:
            if name == kind:
                values.append(value)
            elif since and name == since:
                values = []
        return values

    def note_shown(self, names: list[str], time: float) -> None:
        """A drain counts these."""
        self.add("shown", " ".join([str(time), *names]))

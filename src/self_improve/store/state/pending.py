"""The pending logs: one a session, appended to by hooks without a lock, and never renamed."""

import os

from self_improve.events import codec
from self_improve.events.digest import file_name
from self_improve.events.event import Event
from self_improve.store.disk import markers, places
from self_improve.store.state import faults

FORMAT = 1


def append(*events: Event) -> None:
    """Adds events of one session to its log."""
    if not events:
        return
    path = places.state("pending", file_name(events[0].session) + ".jsonl")
    try:
        # The first newline closes whatever a killed writer left half written. The drain finds that to be no JSON.
        places.write_private(path, "\n".join(["", *map(_record, events), ""]))
    except OSError as error:
        faults.log_unwritable(path, error)


def _record(event: Event) -> str:
    fields = {name: value for name, value in vars(event).items() if value}
    return codec.dumps({"v": FORMAT, **fields})


def logs_of(session: str) -> list[str]:
    """There is one, but on Windows an earlier release left one for each process."""
    return [name for name in sizes() if name.startswith(file_name(session) + ".")]


def calls_backwards(session: str) -> list[Event]:
    """Its calls that have ended and its slash commands, the latest first. A drain reports any damaged lines."""
    found = []
    for name in logs_of(session):
        for line in places.read_private(places.state("pending", name)).split("\n"):
            if '"kind":"call"' in line or '"kind":"request"' in line:
                try:
                    found.append(Event(**codec.loads(line)))
                except (ValueError, TypeError):
                    continue
    return sorted(found, key=lambda call: call.time)[::-1]


def last_time(session: str) -> float:
    """Of its latest event that is still in a log, or that was left to its transcript."""
    from self_improve.store.state import transcribed

    if mark := transcribed.ahead_of_its_log(session):
        return mark.time
    texts = (places.read_private(places.state("pending", name)) for name in logs_of(session))
    times = (text.rpartition('"time":')[2].partition(",")[0].partition("}")[0] for text in texts)
    return max((markers.number(time) or 0 for time in times), default=0)


def sizes() -> dict[str, int]:
    try:
        with os.scandir(places.state("pending")) as logs:
            return {log.name: log.stat().st_size for log in logs if log.name.endswith(".jsonl")}
    except FileNotFoundError:
        return {}


def _summary(drained: dict[str, int]) -> str:
    return codec.dumps([FORMAT, sorted(drained.items())])


def note_drained(drained: dict[str, int]) -> None:
    markers.replace(places.state("drained"), _summary(drained))


def is_drained() -> bool:
    """Lets a hook skip the drain without opening the ledger."""
    now = sizes()
    if os.path.exists(places.state("moves")) or overtaken():
        return False
    return not now or markers.read(places.state("drained")) == _summary(now)


def overtaken() -> list[Event]:
    """A mark for each log whose session has gone on in its transcript."""
    from self_improve.store.state import transcribed  # Most hooks need not pay for it.

    return list(filter(None, map(transcribed.ahead_of_its_log, transcribed.sessions())))


def note_promising(event: Event) -> None:
    """The session may just have taught something, which the project's other sessions should not have to wait for."""
    faults.append_or_log(places.state("promising", file_name(event.project)), f"{event.session} {event.time}")


def promising(project: str) -> list[tuple[str, str]]:
    """The session of each note, and the whole note."""
    notes = markers.lines(places.state("promising", file_name(project)))
    return [(note.partition(" ")[0], note) for note in notes]


def all_promising() -> dict[str, str]:
    """The text of each project's marker, by its path."""
    paths = [places.state("promising", name) for name in markers.names_in(places.state("promising"))]
    return {path: markers.read(path) for path in paths}


def clear_promising(before_the_drain: dict[str, str]) -> None:
    """Removes the markers that no hook has added to meanwhile. One that stays costs a needless look at the logs."""
    for path, notes in before_the_drain.items():
        if markers.read(path) == notes:
            markers.remove(path)

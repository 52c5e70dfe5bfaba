"""The pending logs: one a session, appended to by hooks without a lock, and never renamed."""

import os
import sys

from self_improve.events import codec
from self_improve.events.digest import file_name
from self_improve.events.event import Event
from self_improve.store import faults, places

FORMAT = 1


def append(event: Event) -> None:
    # Appends from two processes can overwrite each other on Windows, so there each process has a log of its own.
    name = file_name(event.session) + (f".{os.getpid()}" if sys.platform == "win32" else "")
    record = codec.dumps({"v": FORMAT, **{field: value for field, value in vars(event).items() if value}})
    # The first newline closes whatever a killed writer left half written.
    faults.append(places.state("pending", name + ".jsonl"), f"\n{record}\n")


def sizes() -> dict[str, int]:
    try:
        with os.scandir(places.state("pending")) as logs:
            return {log.name: log.stat().st_size for log in logs if log.name.endswith(".jsonl")}
    except FileNotFoundError:
        return {}


def _summary(drained: dict[str, int]) -> str:
    return codec.dumps([FORMAT, sorted(drained.items())])


def note_drained(drained: dict[str, int]) -> None:
    places.write_private(places.state("drained"), _summary(drained), os.O_TRUNC)


def is_drained() -> bool:
    """Lets a hook skip the drain without opening the ledger."""
    now = sizes()
    return not now or places.read_private(places.state("drained")) == _summary(now)

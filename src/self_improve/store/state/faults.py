"""What went wrong in a hook or a background drain, and when each hook last fired. `doctor` shows both."""

import os
import time

from self_improve.events import codec
from self_improve.store.disk import markers, places

_LIMIT = 100_000
STRANGER = "stranger"
"""In place of a host's name: a program that we do not know has run our lines."""


def log(where: str, message: str) -> None:
    from self_improve.text.excerpt import one_line, redacted  # The hook before a call has no other use for it.

    path = places.state("faults.jsonl")
    record = {"v": 1, "time": time.time(), "where": where, "message": one_line(redacted(message), 500)}
    try:
        if os.path.exists(path) and os.path.getsize(path) > _LIMIT:
            os.replace(path, path + ".old")
    except OSError:
        pass  # Another hook was first, or on Windows has it open. The next fault tries again.
    try:
        places.write_private(path, codec.dumps(record) + "\n")
    except OSError:
        pass  # There is nowhere left to say it. `doctor` tests the state directory itself.


def since(moment: float) -> list[tuple[float, str, str]]:
    found = []
    for line in markers.lines(places.state("faults.jsonl")):
        try:
            record = codec.loads(line)
            found.append((float(record["time"]), str(record["where"]), str(record["message"])))
        except (ValueError, KeyError, TypeError):
            continue
    return [fault for fault in found if fault[0] >= moment]


def clear() -> None:
    markers.replace(places.state("faults.jsonl"), "")


def fired_name(hook: str, host: str) -> str:
    return hook if host == "claude" else f"{host}.{hook}"


def note_fired(hook: str, host: str) -> None:
    path = places.state("fired", fired_name(hook, host))
    try:
        os.utime(path)
    except OSError:
        append_or_log(path)


def append_or_log(marker: str, *lines: str) -> None:
    """Appends to a marker for a hook. With a full or read-only disk it cannot learn, but still serves what is known."""
    try:
        markers.append(marker, *lines)
    except OSError as error:
        log_unwritable(marker, error)


def log_unwritable(path: str, error: OSError, where: str = "hook") -> None:
    log(where, f"{path} cannot be written: {error.strerror}")


def last_fired(hook: str, host: str) -> float | None:
    try:
        return os.path.getmtime(places.state("fired", fired_name(hook, host)))
    except OSError:
        return None

"""What went wrong in a hook or a background drain, and when each hook last fired. `doctor` shows both."""

import os
import time

from self_improve.events import codec
from self_improve.store.disk import places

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
    for line in places.read_private(places.state("faults.jsonl")).split("\n"):
        try:
            record = codec.loads(line)
            found.append((float(record["time"]), str(record["where"]), str(record["message"])))
        except (ValueError, KeyError, TypeError):
            continue
    return [fault for fault in found if fault[0] >= moment]


def clear() -> None:
    places.write_private(places.state("faults.jsonl"), "", os.O_TRUNC)


def fired_name(hook: str, host: str) -> str:
    return hook if host == "claude" else f"{host}.{hook}"


def note_fired(hook: str, host: str) -> None:
    path = places.state("fired", fired_name(hook, host))
    try:
        os.utime(path)
    except OSError:
        append(path, "")


def append(path: str, text: str) -> None:
    """For hooks. With a full or read-only disk they cannot learn, but they can still serve what is known."""
    try:
        places.write_private(path, text)
    except OSError as error:
        log("hook", f"{path} cannot be written: {error.strerror}")


def last_fired(hook: str, host: str) -> float | None:
    try:
        return os.path.getmtime(places.state("fired", fired_name(hook, host)))
    except OSError:
        return None

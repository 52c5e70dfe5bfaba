"""Where two of our hooks would do one job, such as two lines for one event, the first to get here has it."""

import time

from self_improve.events.digest import digest, file_name
from self_improve.store.disk import markers, places
from self_improve.store.state import faults

_SAME_EVENT = 60
_LATEST_BYTES = 4096


def is_taken(session: str, event: str, line: str) -> bool:
    """Claims an event for a hook line, and returns whether another line had claimed it first.

    The order of the appends decides, so that two lines that run side by side need no lock.
    """
    path, now = places.state("seen", file_name(session) + ".claims"), int(time.time())
    event, line = digest(event), digest(line)
    faults.append_or_log(path, f"{event} {line} {now}")
    for claimed_event, claimant, when in markers.rows(path, 3, _LATEST_BYTES):
        claimed_at = markers.number(when)
        if claimed_event == event and claimed_at is not None and abs(now - claimed_at) < _SAME_EVENT:
            return claimant != line
    return False

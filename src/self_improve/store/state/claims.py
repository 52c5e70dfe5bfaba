"""Where two of our hooks would do one job, such as two lines for one event, the first to get here has it."""

import os
import time

from self_improve.events.digest import digest, file_name
from self_improve.store.disk import places
from self_improve.store.state import faults

_SAME_EVENT = 60


def is_taken(session: str, event: str, line: str) -> bool:
    """The order of the appends decides, so that two lines that run side by side need no lock."""
    path, now = places.state("seen", file_name(session) + ".claims"), int(time.time())
    event, line = digest(event), digest(line)
    faults.append(path, f"{event} {line} {now}\n")
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - 4096))
            claims = [claim.split() for claim in file.read().decode("ascii", "replace").split("\n")]
    except OSError:
        return False
    for claim in claims:
        if len(claim) == 3 and claim[0] == event and claim[2].isdecimal() and abs(now - int(claim[2])) < _SAME_EVENT:
            return claim[1] != line
    return False

"""The second file that a sync tool leaves when two machines have changed the same one."""

from __future__ import annotations

import platform
import re
from pathlib import Path

from self_improve.store.entries import edits, markdown
from self_improve.store.entries.entry import MUTED, REWORDED
from self_improve.text.newlines import newline_of

# Dropbox, Nextcloud and Syncthing say "conflict". iCloud and Google Drive add a number.
_MARK = re.compile(r"(?i).*conflict.*| \d+| ?\(\d+\)")
# OneDrive adds the computer's name, which only its usual forms tell from the name of an archive.
_COMPUTER = re.compile(
    r"(?i)-(?:(?:DESKTOP|LAPTOP|WIN)-[A-Z0-9]{6,11}|.*(?:MacBook|iMac|Mac[ -]?(?:mini|Studio)).*|\w+-PC)"
)


def beside(file: Path) -> list[Path]:
    found = file.parent.glob(f"{file.stem}?*{file.suffix}")
    return sorted(path for path in found if _is_a_mark(path.stem.removeprefix(file.stem)) and path.is_file())


def _is_a_mark(addition: str) -> bool:
    name = re.sub(r"-\d{1,2}$", "", addition)
    is_this_computer = name.lower() == f"-{platform.node().partition('.')[0].lower()}"
    return bool(_MARK.fullmatch(addition) or _COMPUTER.fullmatch(name)) or is_this_computer


def with_rewordings(text: str, other: str, file: Path) -> str:
    """With what the other side has reworded later. A merge with no base would take those for different entries."""
    theirs, changes = {entry.id: entry for entry in markdown.parse(other, file).entries}, []
    for own in markdown.parse(text, file).entries:
        new = theirs.get(own.id, own)
        if new.get("logged") == own.get("logged") and new.get(REWORDED) > own.get(REWORDED):
            worded = edits.with_values(new, {MUTED: new.get(MUTED) or own.get(MUTED)})
            changes.append((own, worded.replace(newline_of(worded), newline_of(text))))
    return edits.replace(text, changes)

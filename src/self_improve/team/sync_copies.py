"""The second file that a sync tool leaves when two machines have changed the same one."""

from __future__ import annotations

import re
from pathlib import Path

# Dropbox, Nextcloud and Syncthing say "conflict". iCloud and Google Drive add a number.
_MARK = re.compile(r"(?i).*conflict.*| \d+| ?\(\d+\)")


def beside(file: Path) -> list[Path]:
    found = file.parent.glob(f"{file.stem}?*{file.suffix}")
    return sorted(it for it in found if _MARK.fullmatch(it.stem.removeprefix(file.stem)) and it.is_file())

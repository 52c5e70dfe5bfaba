"""Where a report goes. It quotes commands, so only its owner may read it."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from self_improve.events.digest import digest
from self_improve.report.page import OPENING
from self_improve.store.disk import files, places
from self_improve.store.entries.workspace import Project
from self_improve.store.problem import Refused


def check(file: Path) -> None:
    if not os.path.lexists(file):
        return
    if file.is_file():
        with file.open("rb") as old:
            if old.read(len(OPENING)) in (OPENING.encode(), b""):  # An empty one is what `mktemp` makes.
                return
    raise Refused(f"{file} is there already, and is not an earlier report. Choose another name.")


def save(file: Path, page: bytes) -> Path:
    check(file)
    target = Path(os.path.realpath(file))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Not `files.write`: reports take no lock, and the mode must be 0600 from the first byte.
        descriptor, temporary = tempfile.mkstemp(".new", ".report-", target.parent)
        try:
            with os.fdopen(descriptor, "wb") as new:
                new.write(page)
            files.patiently(target, lambda: os.replace(temporary, target))
        finally:
            files.discard(Path(temporary))
    except OSError as error:
        raise Refused(f"{file} cannot be written: {error.strerror}. Name another file.") from None
    return file


def save_by_default(project: Project | None, page: bytes) -> Path:
    """Outside any checkout: in the state directory, or in a temporary one if that cannot be written."""
    name = f"report-{project.name[:80]}-{digest(project.root)[:8]}.html" if project else "report-all.html"
    try:
        places.make_state_dir()
        # Among the caches, which `forget` clears.
        return save(Path(places.state("index", name)), page)
    except (OSError, Refused):
        return save(Path(tempfile.mkdtemp(prefix="self-improve-"), name), page)

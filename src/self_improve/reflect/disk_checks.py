"""Checks lessons against the disk, and runs nothing that they name. An agent that obeys one never contradicts it.

Only a change counts: a thing has to be found as the lesson says before its absence or arrival holds the lesson back.
"""

from __future__ import annotations

import os
import shutil
from functools import cache
from pathlib import Path

from self_improve.recall.catalog import KnownEntry
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import git, markers, places, tasks
from self_improve.store.ledger.flags import About, Subject
from self_improve.text.language.things import Thing


def look(reflection: Reflection) -> None:
    disk, book = _Disk(Path(reflection.project.root)), reflection.book
    flags = book.flags()

    def note(subject: Subject, holds: bool) -> None:
        if flags.get(subject, False) != holds:
            book.set_flag(subject, holds)

    for known in (known for known in reflection.known if known.is_active and known.entry.kind != "feature"):
        changed = False
        for thing, key in known.things.items():
            is_there = disk.has(thing) if _is_within_reach(thing, known, disk) else None
            if is_there == thing.is_there:
                note(About.FOUND.of(key), True)
            is_changed = is_there is (not thing.is_there) and About.FOUND.of(key) in flags
            is_changed = is_changed and not disk.comes_and_goes(thing)
            note(About.CHANGE.of(known.name, key), is_changed)
            changed = changed or is_changed
        note(About.CHANGE.of(known.name), changed)


def _is_within_reach(thing: Thing, known: KnownEntry, disk: _Disk) -> bool:
    """A lesson for all projects is not about this one's files."""
    if known.record and known.record.words.facts.get("host"):
        return False
    is_of_the_machine = thing.kind == "program" or thing.name.startswith(("/", "~/"))
    return is_of_the_machine or (bool(known.project_name) and disk.root.is_dir())


class _Disk:
    def __init__(self, root: Path) -> None:
        self.root, self.has = root, cache(self._has)
        # What a virtual environment or a project puts on the PATH is there in one shell, and not in the next.
        folders = [
            Path(folder) for folder in os.get_exec_path() if os.path.isabs(folder) and "node_modules" not in folder
        ]
        self._path = [str(path) for path in folders if not os.path.exists(path.parent / "pyvenv.cfg")]
        earlier = markers.lines(places.state("paths"))
        if new := [folder for folder in dict.fromkeys(self._path) if folder not in earlier]:
            markers.append(places.state("paths"), *new)
        self._any_path = [*earlier, *new]

    def _has(self, thing: Thing) -> bool | None:
        """None if that can't be told."""
        if thing.kind == "path":
            return os.path.exists(self.root / os.path.expanduser(thing.name))
        if thing.kind == "program":  # Under cron the PATH is short, and that takes no program away.
            return bool(
                shutil.which(thing.name, path=os.pathsep.join(self._any_path if thing.is_there else self._path))
            )
        return tasks.has(self.root, thing.runner, thing.name)

    def comes_and_goes(self, thing: Thing) -> bool:
        """Git ignores it, so it is built or installed."""
        names = (thing.name, thing.name.rstrip("/") + "/")
        return thing.kind == "path" and bool(git.ask(self.root, "check-ignore", "--", *names))

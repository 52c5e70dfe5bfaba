"""Tells what a path is, and knows where the other tools keep their files."""

from __future__ import annotations

from pathlib import Path
from typing import Protocol

from self_improve.exchange.batch import Batch
from self_improve.exchange.importers import (
    exported,
    hookify,
    host_memory,
    instincts,
    pending_errors,
    reflect,
    self_improving,
)
from self_improve.store.disk import places
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.problem import Problem


class Importer(Protocol):
    NAME: str

    def locate(self, path: Path) -> Path | None:
        """The source of this kind that `path` is, or holds."""

    def read(self, path: Path, project: Project) -> Batch: ...


# An export comes first, since it can only be restored byte for byte into files that are still empty.
IMPORTERS: tuple[Importer, ...] = (exported, self_improving, instincts, reflect, pending_errors, host_memory, hookify)
Source = tuple[Importer, Path]


def named(paths: list[Path]) -> list[Source]:
    found: list[Source] = []
    for path in (path.resolve() if path.name in ("", "..") else path.absolute() for path in paths):
        here = [(importer, source) for importer in IMPORTERS if (source := importer.locate(path))]
        if not here:
            raise Problem(
                f"{path} is nothing that `import` knows, so nothing was imported. Name an export (zip or JSON), a "
                ".reflect folder, a self-improving folder, instinct files, a .pending-errors.log, a host's memory "
                "folder or hookify's rules."
            )
        found += here if path.is_dir() else here[-1:]
    return _once(found)


def usual_places(project: Project, checkout: str, workspaces: list[Workspace]) -> list[Source]:
    folders = (Path(checkout), Path(project.root), *([Path.cwd()] if Path.cwd().is_relative_to(checkout) else []))
    return _once(
        [
            (self_improving, Path(places.home(), "self-improving")),
            *((instincts, root) for root in instincts.roots()),
            (instincts, Path(project.root, ".claude", "homunculus")),
            *((reflect, folder / ".reflect") for folder in folders),
            *((pending_errors, place.directory) for place in workspaces),
            *((host_memory, folder) for folder in host_memory.usual_places(project)),
            *((hookify, folder) for folder in (Path(checkout, ".claude"), Path(places.claude_dir()))),
        ]
    )


def present(candidates: list[Source]) -> list[Source]:
    return [(importer, found) for importer, path in candidates if path.is_dir() and (found := importer.locate(path))]


def _once(found: list[Source]) -> list[Source]:
    distinct = {(importer.NAME, path.resolve()): (importer, path) for importer, path in found}
    return sorted(distinct.values(), key=lambda source: IMPORTERS.index(source[0]))

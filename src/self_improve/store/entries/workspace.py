"""Which project this is, and which `.learnings/` directories are read and written for it."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from self_improve.events.digest import file_name
from self_improve.events.event import origin_of
from self_improve.store.disk import files, git, markers, places
from self_improve.store.problem import Refused
from self_improve.store.state import projects

FILES = {"learning": "LEARNINGS.md", "error": "ERRORS.md", "feature": "FEATURE_REQUESTS.md"}
_CHOSEN = "self-improve-shared"
TITLES = {"learning": "# Learnings\n", "error": "# Errors\n", "feature": "# Feature Requests\n"}


@dataclass(frozen=True)
class Project:
    root: str
    """The main checkout. One named by an old transcript may be gone, or on another machine."""
    repo: str | None = None
    """Which of the repositories that have been at that path, if not the one that is there now."""

    @property
    def name(self) -> str:
        last = re.split(r"[/\\]", self.root.rstrip("/\\"))[-1]
        return re.sub(r"[^A-Za-z0-9._]+", "-", last).strip("-") or "project"

    @property
    def scope(self) -> str:
        return f"project:{self.name}"

    @cached_property
    def _repository(self) -> projects.Repository:
        now = projects.at(self.root)
        others = projects.known_at(self.root) if self.repo not in (None, now.tag) else ()
        return next((repository for repository in others if repository.tag == self.repo), now)

    @property
    def ids(self) -> list[str]:
        return self._repository.ids

    @property
    def tag(self) -> str:
        return self._repository.tag

    @property
    def origin(self) -> str:
        return origin_of(self.root, self.tag)

    @cached_property
    def scopes(self) -> set[str]:
        """With those of its folder's former names."""
        return {self.scope, *(Project(root).scope for root in self._repository.former_roots)}

    @property
    def is_there(self) -> bool:
        """No other repository has taken its path."""
        return self.repo is None or self.repo == projects.at(self.root).tag

    @cached_property
    def parent(self) -> Project | None:
        """Of a submodule."""
        is_inside = os.path.isfile(os.path.join(self.root, ".git"))
        outer = places.find_checkout(os.path.dirname(self.root)) if is_inside else ""
        return Project(places.main_checkout(outer)) if outer and os.path.isfile(Path(outer, ".gitmodules")) else None


@dataclass(frozen=True)
class Workspace:
    base: Path

    @cached_property
    def is_global(self) -> bool:
        return os.path.realpath(self.base) == os.path.realpath(places.global_base())

    @property
    def directory(self) -> Path:
        return self.base / ".learnings"

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.directory)

    @property
    def is_linked(self) -> bool:
        """To a folder that is synced between machines, presumably."""
        return self.is_global and os.path.realpath(self.directory) != str(self.base.resolve() / ".learnings")

    @property
    def travels(self) -> bool:
        """Other copies of it get entries too, through git or a synced folder."""
        return self.is_linked or any(os.path.exists(folder / ".git") for folder in (self.base, self.directory))

    def file(self, kind: str) -> Path:
        return self.directory / FILES[kind]

    def tracks(self, file: Path) -> bool:
        return self.travels and git.ask(file.parent, "ls-files", "--error-unmatch", "--", file.name) is not None

    def leads_out(self, path: Path) -> bool:
        """A clone can hold symlinks, and they must not lead a write elsewhere."""
        return not self.is_global and not path.resolve().is_relative_to(self.base.resolve())

    def check_inside(self, path: Path) -> None:
        if self.leads_out(path):
            raise Refused(f"{path} links to {path.resolve()}, outside the project. Replace the link with a real file.")

    def prepare(self) -> None:
        """Makes it ready for a write."""
        self.check_inside(self.directory)
        self.directory.mkdir(parents=True, exist_ok=True)
        if not self.is_global and not self.is_only_read:
            pin(self.base)

    @property
    def is_only_read(self) -> bool:
        """Git tracks it, and this person has not chosen, in this clone, to put their lessons there."""
        if self.is_global or places.is_agent_workspace(str(self.base)) or not os.path.exists(self.base / ".git"):
            return False
        return not _is_chosen(self.base) and _is_tracked(self.base)

    def choose(self) -> None:
        """The user's own act, by `init local` or `share`. It is noted in the clone, so another clone starts anew."""
        if self.is_global:
            return
        if (self.base / ".git").is_dir():
            (self.base / ".git" / _CHOSEN).touch()
        else:
            markers.replace(_pin_of(self.base), f"{self.base}\n{_CHOSEN}")


def _is_chosen(base: Path) -> bool:
    """An earlier release left no other sign of `init local` than the merge driver."""
    has_the_driver = '[merge "self-improve"]' in files.read(base / ".git" / "config")
    return has_the_driver or (base / ".git" / _CHOSEN).exists() or markers.read(_pin_of(base)).endswith(f"\n{_CHOSEN}")


@lru_cache(maxsize=64)
def _is_tracked(base: Path) -> bool:
    """Also if git cannot be asked. A drain wants to know for every lesson."""
    return git.ask(base, "ls-files", "--", ".learnings") != b""


def global_workspace() -> Workspace:
    return Workspace(Path(places.global_base()))


def _pin_of(base: Path) -> str:
    return places.state("pinned", file_name(os.path.realpath(base)))


def pin(base: Path) -> None:
    """From now on this project's lessons stay in it, even once there is a global workspace."""
    if not markers.read(_pin_of(base)).startswith(str(base)):
        markers.replace(_pin_of(base), str(base))


def follow(old: Path, new: Path) -> None:
    """The project's folder has moved."""
    if is_pinned(old):
        _, gap, choice = markers.read(_pin_of(old)).partition("\n")
        markers.replace(_pin_of(new), f"{new}{gap}{choice}")


def is_pinned(base: Path) -> bool:
    return os.path.exists(_pin_of(base))


def pinned() -> list[Workspace]:
    pins = (markers.read(str(pin)) for pin in Path(places.state("pinned")).glob("*"))
    found = (Workspace(Path(pin.partition("\n")[0])) for pin in pins)
    return [workspace for workspace in found if workspace.exists]


def for_writing(project: Project) -> Workspace:
    local, shared = Workspace(Path(project.root)), global_workspace()
    if places.is_agent_workspace(project.root) and local.base.is_dir():
        return local
    is_wanted = local.exists and (is_pinned(local.base) or not shared.exists)
    return local if is_wanted and project.is_there and not local.is_only_read else shared


def for_machine(project: Project) -> Workspace:
    """The global workspace. Creating it must not draw away the lessons of a project that has its own."""
    own = for_writing(project)
    if not own.is_global:
        pin(own.base)
    return global_workspace()


def for_reading(project: Project) -> list[Workspace]:
    local = Workspace(Path(project.root))
    return [global_workspace()] if local.is_global else [local, global_workspace()]

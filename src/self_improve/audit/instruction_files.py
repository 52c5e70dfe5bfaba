"""The instruction files that the hosts load for one project, with their lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal

from self_improve.audit.project_tree import ProjectTree
from self_improve.events.digest import digest
from self_improve.hosts import bundled_skill
from self_improve.hosts.host import Host
from self_improve.store.disk import files, places
from self_improve.store.disk.lines import RULE_SIGN
from self_improve.store.entries.workspace import Workspace
from self_improve.store.problem import Problem
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.instructions import lines
from self_improve.text.instructions.lines import Line
from self_improve.text.markdown import front_matter

Role = Literal["instructions", "memory", "skill"]
_NOT_FOR_THIS_PROJECT = re.compile(
    r"(?i)(?:^|/)(?:_*(?:test[-_]?)?(?:fixtures?|templates?|examples?|samples?|testdata)_*|assets|vendor|third[-_]party|node_modules)/"
)
"""Folders whose instruction files are data, or another project's."""
_MOST_NESTED = 200


@dataclass(eq=False)
class InstructionFile:
    path: Path
    name: str
    """As the user is shown it: from the top of the checkout, if it lies inside."""
    role: Role
    is_of_the_project: bool
    """It is about this project alone, unlike the user's own CLAUDE.md or skills."""
    folder: str = ""
    """The package that it is loaded for, if it lies in one."""
    hosts: set[str] = field(default_factory=set)
    """The names of those that load it."""
    text: str = ""

    @property
    def is_shared(self) -> bool:
        """The user's teammates get it too."""
        return self.is_of_the_project and self.role != "memory"

    @cached_property
    def paths(self) -> str:
        """The globs of the files that its rules hold for, as in an entry's Paths. Empty for all."""
        given = front_matter.as_written(self.text, "paths") or front_matter.as_written(self.text, "applyTo") or ""
        globs = [glob.strip("-[]\"' \t") for glob in given.replace("\n", ",").split(",")]
        listed = ",".join(glob for glob in globs if glob not in ("", "**", "**/*"))
        return listed or (f"./{self.folder}/**" if self.folder else "")

    @cached_property
    def lines(self) -> list[FileLine]:
        """Without the rules that we wrote, which follow their entries."""
        return [FileLine(self, line) for line in lines.read(self.text) if RULE_SIGN not in line.text]


@dataclass(frozen=True, eq=False)
class FileLine:
    file: InstructionFile
    line: Line

    @property
    def where(self) -> str:
        return f"{self.file.name}:{self.line.number}"

    @cached_property
    def name(self) -> str:
        """It is the same in any clone and wherever the line moves, and changes with its words."""
        return "L" + digest(f"{self.file.name} {self.line.heading} {self.line.text.strip()}")[:6]

    @property
    def quoted(self) -> str:
        return one_line(redacted(self.line.paragraph), 200)


@dataclass
class Instructions:
    files: list[InstructionFile] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """Why some files could not be read."""

    def lines(self, *roles: Role) -> Iterator[FileLine]:
        """With no role, of all files."""
        return (line for file in self.files if not roles or file.role in roles for line in file.lines)

    @cached_property
    def by_name(self) -> dict[str, FileLine]:
        return {line.name: line for line in reversed(list(self.lines()))}

    def hosts_of(self, file: InstructionFile) -> set[str]:
        """Those that load a file, or load one that sends the agent to it."""
        pointing = (other for other in self.files if other.role == "instructions" and file.name in other.text)
        return file.hosts.union(*(other.hosts for other in pointing))

    @property
    def version(self) -> str:
        return digest("\0".join(file.text for file in self.files))


def of(tree: ProjectTree, hosts: list[Host], notes: list[Path]) -> Instructions:
    """What those hosts load, at the start or later. `notes` are further files of memory about the project."""
    listed = [(file, {host.name}) for host in hosts for file in _loaded_by(host, tree)]
    listed += [(_described(path, tree.top, "memory"), {host.name for host in hosts}) for path in notes]
    distinct: dict[Path, InstructionFile] = {}
    for file, names in listed:
        if file.path.is_file():
            distinct.setdefault(file.path.resolve(), file).hosts |= names
    found = Instructions()
    for real, file in distinct.items():
        if real.is_relative_to(tree.top.resolve()) and file.path.is_relative_to(tree.top) and real != file.path:
            file.name = real.relative_to(tree.top.resolve()).as_posix()  # A link's lines are in its target.
            file.path = tree.top / file.name
        try:
            file.text = _text_of(file.path)
            found.files.append(file)
        except (Problem, OSError) as error:
            found.unread.append(f"{file.name} is not audited: {getattr(error, 'strerror', None) or error}")
    return found


def _text_of(path: Path) -> str:
    text = files.read(path)
    if "\0" in text:
        raise Problem("it is not text. Save it as UTF-8.")
    return text


def _loaded_by(host: Host, tree: ProjectTree) -> Iterator[InstructionFile]:
    own, checkout = host.instructions(), str(tree.top)
    memory = own.memory_files(checkout)
    yield from (_described(path, tree.top, "instructions") for path in own.files(checkout) if path not in memory)
    yield from (_described(path, tree.top, "memory") for path in memory)
    yield from _nested(tree, set(own.names_in_a_package(checkout)))
    for folder in own.skill_folders(checkout):
        skills = (path for path in sorted(folder.glob("*/SKILL.md")) if not bundled_skill.is_ours(path.parent))
        yield from (_described(path, tree.top, "skill") for path in skills)


def _nested(tree: ProjectTree, names: set[str]) -> Iterator[InstructionFile]:
    for name in tree.named(sorted(names))[:_MOST_NESTED]:
        folder, path = str(PurePosixPath(name).parent), tree.top / name
        is_in_a_package = folder != "." and not folder.startswith(".") and not _NOT_FOR_THIS_PROJECT.search(name)
        if is_in_a_package and not Workspace(tree.top).leads_out(path):
            yield InstructionFile(path, name, "instructions", True, folder)


def _described(path: Path, top: Path, role: Role) -> InstructionFile:
    is_inside = path.is_relative_to(top) and top != Path(places.home())
    name = path.relative_to(top).as_posix() if is_inside else places.shown(str(path))
    return InstructionFile(path, name, role, is_inside or role == "memory")

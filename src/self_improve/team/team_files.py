"""Which of a project's shared instruction files a published lesson has to be in, so that each of its hosts loads it."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from self_improve.hosts import table, usage
from self_improve.hosts.codex.instructions import USUAL_LIMIT
from self_improve.hosts.host import Host
from self_improve.recall import selection
from self_improve.recall.catalog import KnownEntry
from self_improve.store.disk import git, places
from self_improve.store.entries.workspace import Workspace

_FOR_ALL = "AGENTS.md"
"""Every host reads it, unless the project has a file of that host's own."""


def for_a_lesson(known: KnownEntry, checkout: str) -> tuple[list[Path], bool]:
    """The files, and whether they are loaded for just the lesson's Paths."""
    at_the_top = _at_the_top(checkout)
    folder = selection.package_of(known, checkout)
    if not folder or not any(host.instructions().names_in_a_package(checkout) for host in at_the_top):
        return _distinct(list(at_the_top.values()), checkout), False
    used = {host.name for host in usage.latest_first()}
    in_use = [host for host in at_the_top if host.name in used or host.instructions().team_files(checkout)[0].is_file()]
    names = (_name_in_a_package(host, at_the_top[host], checkout) for host in in_use or at_the_top)
    return _distinct([Path(checkout, folder, name) for name in names], checkout), _is_all_of(folder, known)


def _is_all_of(folder: str, known: KnownEntry) -> bool:
    return not known.entry.get("paths").partition(folder)[2].strip("/*")


def _name_in_a_package(host: Host, at_the_top: Path, checkout: str) -> str:
    """The name that the project uses at its top, if the host loads that from a subfolder too."""
    names = host.instructions().names_in_a_package(checkout) or (_FOR_ALL,)
    return at_the_top.name if at_the_top.name in names else names[-1]


@cache
def _at_the_top(checkout: str) -> dict[Host, Path]:
    """A file for each host that the project has one for, or that this user works with. Hosts share one if they can."""
    hosts = [host for host in table.every() if not host.has_own_workspace or places.is_agent_workspace(checkout)]
    own = {
        host: [file for file in host.instructions().team_files(checkout) if _is_shared(file, checkout)]
        for host in hosts
    }
    hosts.sort(key=lambda host: len(own[host]))  # One that reads few files has the least choice.
    used, found = {host.name for host in usage.latest_first()}, dict[Host, Path]()
    for host in hosts:
        there = [file for file in own[host] if file.is_file()]
        chosen = {file.resolve() for file in found.values()}
        found |= {host: next((file for file in there if file.resolve() in chosen), there[0])} if there else {}
    for host in (host for host in hosts if host not in found and (host.name in used or not found)):
        found[host] = Path(checkout, _FOR_ALL)
    return found


def _is_shared(file: Path, checkout: str) -> bool:
    return not git.ask(Path(checkout), "check-ignore", "--", str(file))


def _distinct(found: list[Path], checkout: str) -> list[Path]:
    """A link stands for the file that it points to."""
    for file in found:
        Workspace(Path(checkout)).check_inside(file)
    inside = (file.resolve().relative_to(Path(checkout).resolve()) for file in found)
    return [Path(checkout, name) for name in dict.fromkeys(inside)]


def is_cut_off(file: Path, text: str) -> bool:
    """Whether Codex would not get the end of this text."""
    return file.name == _FOR_ALL and len(text.encode(errors="replace")) > USUAL_LIMIT

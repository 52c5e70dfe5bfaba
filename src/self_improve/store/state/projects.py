"""Which repository is at a path. Another root commit and another remote make another project, even at the same path.

The same root commit is the same project if the path matches too, or the old path no longer has it.
"""

from __future__ import annotations

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from self_improve.events import clock, codec
from self_improve.events.digest import digest, file_name
from self_improve.store.disk import files, git, markers, places
from self_improve.store.state import faults

_DEEPEST = 2000
"""In a longer history the commit this far back stands in for the root, which could take seconds to find."""
_AT_ONCE = 500
"""So many commits fit on any command line."""


@dataclass
class Repository:
    root: str
    tag: str = ""
    """Tells it from others that have been at this path. The first has none, and owns all that names only the path."""
    commit: str = ""
    remote: str = ""
    ids: list[str] = field(default_factory=list)
    """The one to write comes first. Older ones stay valid, so that no entry is orphaned."""
    former_roots: list[str] = field(default_factory=list)
    moved_to: str = ""
    since: float = 0
    stamp: str = ""
    """Of its git config. While that holds, git need not be asked."""


def config_of(root: str) -> str:
    """A repository's git config, or the pointer that a submodule has in its place."""
    return os.path.join(root, ".git", "config") if os.path.isdir(top := os.path.join(root, ".git")) else top


def known_at(root: str) -> list[Repository]:
    """The repositories that have been at a path, the latest first."""
    return _read(places.state("projects", file_name(root)))


def _all_known() -> list[Repository]:
    return [repository for record in Path(places.state("projects")).glob("*") for repository in _read(str(record))]


def remotes_in_use() -> set[str]:
    """Their entries have a project, even if another clone of the same remote is gone."""
    return {repository.remote for repository in _all_known() if os.path.isdir(repository.root)}


def _read(record: str) -> list[Repository]:
    try:
        return [Repository(**fields) for fields in codec.loads(markers.read(record) or "[]")]
    except (ValueError, TypeError, OSError) as error:
        faults.log("drain", f"{record} is damaged ({error}), so the project there is taken for the first at its path")
        return []


def at(root: str) -> Repository:
    record = places.state("projects", file_name(root))
    return _asked_once(root, _stamp(root), record, _stamp_of(record))


@lru_cache(maxsize=256)
def _asked_once(root: str, *premises: str) -> Repository:
    """The repository at a path, cached while the `premises` hold, since a drain asks for every lesson."""
    return _found(root)[0]


def _found(root: str) -> tuple[Repository, Repository | None]:
    """The repository at a path, and what it was at its old path if it has just moved here."""
    known, stamp = known_at(root), _stamp(root)
    if not stamp:
        return (known or [_with_ids(Repository(root))])[0], None
    for repository in known:
        if repository.stamp == stamp and repository.commit and not repository.moved_to:
            return repository, None
    return _asked_of_git(Repository(root, remote=remote_of(root), since=clock.now(), stamp=stamp), known)


def _asked_of_git(now: Repository, known: list[Repository]) -> tuple[Repository, Repository | None]:
    """As `_found`, for a repository whose git config is new to us. `known` are those that have been at its path."""
    is_readable = git.ask(Path(now.root), "rev-parse", "--git-dir") is not None
    same = next((earlier for earlier in known if _is_the_same(earlier, now, is_readable)), None)
    old = None if same and not same.moved_to else _left_behind(now)
    now = _continued(now, same, old)
    if not (now.commit and _held(now.root, [now.commit])):
        now.commit = _root_commit(now.root)
    if same:
        now.tag = same.tag
    elif known:
        now.tag = digest(f"{now.commit} {now.remote} {len(known)}")[:8]
    else:
        now.tag = ""
    return _with_ids(now), old


def _continued(now: Repository, same: Repository | None, old: Repository | None) -> Repository:
    """A repository with the commit, ids and paths of what it was before, at this path or at an old one."""
    before = old or same
    if not before:
        return now
    former_roots = [*before.former_roots, old.root] if old else before.former_roots
    since = same.since if same else now.since
    return replace(now, commit=before.commit, ids=before.ids, former_roots=[*dict.fromkeys(former_roots)], since=since)


def _root_commit(root: str) -> str:
    commits = git.ask(Path(root), "rev-list", "--first-parent", f"-n{_DEEPEST}", "HEAD", "--") or b""
    return "".join(commits.decode().split()[-1:])


def _is_the_same(old: Repository, now: Repository, is_readable: bool) -> bool:
    if now.remote and old.remote == now.remote:
        return True
    if not is_readable:  # As in a container, where git distrusts a folder of another owner.
        return not (now.remote and old.remote)
    return bool(_held(now.root, [old.commit])) if old.commit else not old.moved_to or old.stamp == now.stamp


def _left_behind(now: Repository) -> Repository | None:
    """What a repository was at another path, which is gone or holds another repository now."""
    others = _changed_elsewhere(now.root)
    here = _held(now.root, [other.commit for other in others if other.commit])
    alike = [other for other in others if other.commit in here or other.stamp == now.stamp]
    alike.sort(key=lambda other: (other.stamp != now.stamp, other.remote != now.remote, -other.since))
    for other in alike:
        if not (other.commit and _held(other.root, [other.commit])):
            return other
    return None


def _changed_elsewhere(root: str) -> list[Repository]:
    """The repositories known at other paths whose git config there has changed or gone."""
    others = [other for other in _all_known() if other.root != root and not other.moved_to]
    return [other for other in others if other.stamp != _stamp(other.root)]


def _held(root: str, commits: list[str]) -> list[str]:
    """The commits that the repository has."""
    return _listed(root, commits[:_AT_ONCE]).split()


def subjects_of(root: str, commits: list[str]) -> dict[str, str]:
    """Of the commits that the repository has, by their first seven digits."""
    found: dict[str, str] = {}
    for first in range(0, len(commits), _AT_ONCE):
        listed = _listed(root, commits[first : first + _AT_ONCE], "--format=%H %s")
        found |= dict(re.findall(r"(?m)^([0-9a-f]{7})[0-9a-f]+ (.*\S)", listed))
    return found


def _listed(root: str, commits: list[str], *options: str) -> str:
    """Git must not fetch the commits that it lacks, as it would in a partial clone."""
    asked = ("rev-list", "--missing=allow-any", "--ignore-missing", "--no-walk", *options, *commits, "--")
    return (git.ask(Path(root), *asked) or b"").decode(errors="replace") if commits and _stamp(root) else ""


def _stamp(root: str) -> str:
    return _stamp_of(config_of(root))


def _stamp_of(file: str) -> str:
    try:
        status = os.stat(file)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_mtime_ns} {status.st_size}"


def remote_of(root: str) -> str:
    """The id of a repository's origin, if it has one."""
    config = files.read(Path(root, ".git", "config"))
    origin = re.search(r'^[ \t]*\[remote "origin"\][^[]*?^[ \t]*url\s*=\s*(\S(?:.*\S)?)', config, re.MULTILINE)
    return remote_id(origin[1]) if origin else ""


def remote_id(url: str) -> str:
    return _id(_bare_url(url))


def _bare_url(url: str) -> str:
    is_network = not url.startswith("file://") and bool(re.match(r"[\w+.-]+://|[^/@]+@[^/:]+:", url))
    url = re.sub(r"^[\w+.-]+://(?:[^/@]*@)?", "", url) if "://" in url else re.sub(r"^[^/@]+@([^/:]+):", r"\1/", url)
    url = url.rstrip("/").removesuffix(".git")
    return url.lower() if is_network else url


def _with_ids(repository: Repository) -> Repository:
    """A repository with all its ids. With no remote, the commit tells apart those that containers mount at one path."""
    first = repository.remote or (repository.commit and _id(f"{repository.root} {repository.commit}"))
    of_the_path = _id(repository.root + repository.tag)
    older = repository.ids or [of_the_path]
    return replace(repository, ids=[*dict.fromkeys(filter(None, [first, *older[:-1], of_the_path, older[-1]]))])


def _id(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:12]


def remember(root: str) -> Repository:
    """Records the repository at a path. A move is noted for the next drain, which brings the ledger along."""
    now, old = _found(root)
    with suppress(OSError):  # The next write to the state reports the cause.
        if old:
            move = {"from": [old.root, old.tag], "to": [root, now.tag]}
            markers.append(places.state("moves"), codec.dumps(move))
        _save(root, [now, *(other for other in known_at(root) if other.tag != now.tag)] if now.stamp else [])
        if old:
            _save(old.root, [replace(one, moved_to=root) if one == old else one for one in known_at(old.root)])
    return now


def _save(root: str, known: list[Repository]) -> None:
    record, text = places.state("projects", file_name(root)), codec.dumps(list(map(asdict, known)))
    if known and markers.read(record) != text:  # Hooks do this too, and hold no lock.
        markers.replace_atomically(record, text, temporary=places.state("index", f"project.{os.getpid()}"))


def tag_when(known: list[Repository], time: float) -> str:
    """A transcript does not name its repository: it is the latest that had come to the path by then."""
    by_then = [repository for repository in known if repository.since <= time]
    return max(by_then, key=lambda repository: repository.since, default=Repository("")).tag

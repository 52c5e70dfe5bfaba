"""Finds the paths that a line names and that are gone.

Most paths that look missing are examples, build products, or relative to a package. So a path counts only if git shows
that it was deleted, or if the line plainly takes it to be there and its folder is.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from self_improve.audit.gone import Gone
from self_improve.audit.instruction_files import FileLine
from self_improve.audit.project_tree import ProjectTree
from self_improve.text.excerpt import code
from self_improve.text.instructions import mentions

_MADE_BY_TOOLS = re.compile(
    r"(?i)(?:^|/)(?:dist|build|out|output|target|bin|obj|coverage|node_modules|\.?venv|te?mp|logs?|data|\.?cache|\.git"
    r"|\.next|_*generated_*|gen|\.?worktrees)(?:/|$)|(?:^|/)\.env|\.local\b|\.(?:log|db|sqlite3?|lock|pid|pem|key)$"
)
PLACEHOLDER = re.compile(
    r"(?i)(?:^|[/_.-])(?:foo|bar|baz|my|your|xx+|yy+|nn+|name|example|path/to|some|x)(?:$|[/_.-])|\.\.\."
)
_IS_MADE = re.compile(r"(?i)\b(?:generated|created|produced|\w*ignored)\b")
_HAS_AN_ENDING = re.compile(r"\w\.[a-z][a-z0-9]{0,5}$")
_SAME_ENDINGS = ({"yml", "yaml"}, {"js", "ts", "mjs", "cjs", "mts", "jsx", "tsx"}, {"md", "mdx"})


class Paths:
    def __init__(self, tree: ProjectTree) -> None:
        self._tree = tree

    def missing(self, at: FileLine) -> list[str]:
        """The paths of a line that are nowhere in the checkout, and that git does not ignore."""
        if not self._tree.is_a_repository or self._tree.refusal:
            return []
        names = (name for name in mentions.paths(at.line) if "/" in name.rstrip("/") or _HAS_AN_ENDING.search(name))
        plain = (name for name in names if not PLACEHOLDER.search(name) and not _MADE_BY_TOOLS.search(name))
        return [name for name in plain if not self._is_there(at, name)]

    def _is_there(self, at: FileLine, name: str) -> bool:
        places = self.places_of(at, name)
        if any(place.startswith("..") or self._tree.has(place) for place in places):
            return True
        return bool(self._tree.ending_in(_ending(name))) or self._is_a_module(_ending(name))

    def _is_a_module(self, ending: str) -> bool:
        """An import names a file without its ending, or with `.js` for `.ts`."""
        stem = re.sub(r"\.[mc]?js$", "", ending)
        return any(self._tree.ending_in(f"{stem}.{kind}") for kind in ("ts", "tsx", "js", "py", "rs", "go", "md"))

    def places_of(self, at: FileLine, name: str) -> list[str]:
        """Where a path of a line may be meant, the likeliest first."""
        beside = posixpath.dirname(at.file.name) if at.file.path.is_relative_to(self._tree.top) else ""
        folders = [at.file.folder, beside, *([] if name.startswith("../") else [""])]
        return list(dict.fromkeys(posixpath.normpath(posixpath.join(folder, name)) for folder in folders))

    def gone(self, at: FileLine) -> Iterator[Gone]:
        for name in self.missing(at):
            gone = self._deleted(at, name) or self._never_seen(at, name)
            if gone and not self._tree.ignores(self.places_of(at, name)):
                yield gone

    @cached_property
    def _deleted_by_last_part(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for path in self._tree.deleted:
            while path:
                found.setdefault(posixpath.basename(path), set()).add(path)
                path = posixpath.dirname(path)
        return found

    def _deleted(self, at: FileLine, name: str) -> Gone | None:
        ending, places = _ending(name), self.places_of(at, name)
        alike = self._deleted_by_last_part.get(posixpath.basename(ending), ())
        is_listed = mentions.is_the_subject(at.line, name) or mentions.is_a_link(at.line, name)
        paths = [path for path in alike if path in places]
        if not paths and _HAS_AN_ENDING.search(name) and ("/" in ending or is_listed) and at.file.role != "skill":
            paths = [path for path in alike if path.endswith(f"/{ending}")]
        if not paths or (not is_listed and mentions.is_an_example(at.line, name)):
            return None
        new = self._tree.moved_to(paths[0]) if len(paths) == 1 else ""
        if new:
            return Gone(name, f"{code(name)} has moved to {code(new)}.", in_its_place(at, name, paths[0], new))
        return self._with_a_twin(at, name) or Gone(name, f"A commit has taken {code(name)} away.", is_deleted=True)

    def _never_seen(self, at: FileLine, name: str) -> Gone | None:
        """For a checkout with no history of the path, such as a shallow one."""
        if at.file.role == "skill" or mentions.is_an_example(at.line, name):
            return None
        if twin := self._with_a_twin(at, name):
            return twin
        if mentions.may_be_missing(at.line, name) or _is_said_to_be_made(at, name):
            return None
        is_counted_on = (
            self._is_in_a_folder(at, name) or mentions.is_a_link(at.line, name) or self._is_among_files(at, name)
        )
        return Gone(name, f"There is no {code(name)}.") if is_counted_on else None

    def _with_a_twin(self, at: FileLine, name: str) -> Gone | None:
        """If the same folder has the file under another case or ending, or as the index of a folder."""
        last = posixpath.basename(_ending(name))
        stem, dot, ending = last.rpartition(".")
        for folder in self._parents(at, name):
            twin = _twin(last, self._tree.inside(folder))
            if not twin and stem and self._tree.has(posixpath.join(folder, stem, f"index{dot}{ending}")):
                twin = f"{stem}/index{dot}{ending}"
            if twin:
                successor = twin.join(name.rsplit(last, 1))
                return Gone(name, f"There is no {code(name)}, but there is {code(successor)}.", successor)
        return None

    def _is_in_a_folder(self, at: FileLine, name: str) -> bool:
        """It is plainly a path, and its folder is there. A folder such as `.claude/` holds each user's own files."""
        ending = _ending(name)
        is_plain = _HAS_AN_ENDING.search(name) or name.endswith("/") or ending.count("/") > 1
        return bool(is_plain and "/" in ending and not ending.startswith(".") and self._parents(at, name))

    def _parents(self, at: FileLine, name: str) -> list[str]:
        """The folders that are there, and in which the path would lie."""
        exact = [folder for folder in map(posixpath.dirname, self.places_of(at, name)) if self._tree.has(folder)]
        parent = posixpath.dirname(_ending(name))
        return exact[:1] or (self._tree.ending_in(parent) if "/" in parent else [])

    def _is_among_files(self, at: FileLine, name: str) -> bool:
        """It is an item in a list of files, of which most are there."""
        if not (_HAS_AN_ENDING.search(name) and mentions.is_the_subject(at.line, name)) or name.startswith("."):
            return False
        place = (at.line.heading, at.line.lead_in)
        others = [
            other for other in at.file.lines if (other.line.heading, other.line.lead_in) == place and other is not at
        ]
        listed = [
            (other, path)
            for other in others
            for path in mentions.paths(other.line)[:1]
            if _HAS_AN_ENDING.search(path) and mentions.is_the_subject(other.line, path)
        ]
        present = sum(self._is_there(other, path) for other, path in listed)
        return present >= 2 and 3 * present >= 2 * len(listed)


def in_its_place(at: FileLine, name: str, old: str, new: str) -> str:
    """How a line that has `name` for the path `old` would name the path `new`."""
    if mentions.is_a_link(at.line, name) or name.startswith("../"):
        return posixpath.relpath(f"/{new}", f"/{posixpath.dirname(at.file.name)}")
    base = old.removesuffix(_ending(name))
    start, end = "./" if name.startswith("./") else "", "/" if name.endswith("/") else ""
    return start + new.removeprefix(base) + end


def _is_said_to_be_made(at: FileLine, name: str) -> bool:
    sign = posixpath.basename(name) if _HAS_AN_ENDING.search(name) else name
    return any(sign in other.line.words and _IS_MADE.search(other.line.paragraph) for other in at.file.lines)


def _ending(name: str) -> str:
    return re.sub(r"^(?:\.{1,2}/)+", "", name).rstrip("/")


def _twin(name: str, beside: list[str]) -> str:
    """The file that differs only in its case, or in an ending of the same family."""
    stem, _, ending = name.rpartition(".")
    family = next((endings for endings in _SAME_ENDINGS if ending in endings), set[str]())
    wanted = {name.lower(), *(f"{stem}.{other}".lower() for other in family)}
    return next((other for other in beside if other.lower() in wanted), "")

"""The closed language of an entry's Check. It is data: only `*` has a meaning between its backticks."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "run", "type", "edit", "commit", "write", "include", "quote", "run first", "edit first", "read first", "use first"
]

FORMS = (
    "never run [exactly] `COMMAND` [without `WORD`] [on branch `NAME`] [unless asked]",
    "never type `COMMAND` [with subcommand `NAME` | with no subcommand] [with `WORD`] [with a path in `FOLDER`] "
    "[from `FOLDER`] [on host `NAME`]",
    "never edit `PATH` [except `PATH`]",
    "never commit `PATH`",
    "never write `TEXT` in commits | pull requests | files | `PATH`",
    "always write `TEXT` in commits | pull requests",
    "always run [exactly] `COMMAND` before commit | push | pull request | finishing | `COMMAND` | editing [`PATH`] "
    "[after editing `PATH`]",
    "always edit `PATH` before the same",
    "always read `PATH` before the same",
    "always use skill | subagent | tool `NAME` before the same",
    "always quote brackets | urls | option globs | leading equals",
)
LONGEST = 400
_LONGEST_VALUE, _WILDCARDS = 80, 3


def _either(name: str, item: str = r"`\d+`") -> str:
    return rf"(?P<{name}>(?:{item})(?:(?:,? or |,? and |, )(?:{item}))*)"


_SHELL_PATTERNS = ("brackets", "urls", "option globs", "leading equals")
_MESSAGES = r"commit(?: message)?s?|pull requests?|prs?"
_MOMENTS = r"(?:a |each |every )?(?:commit(?:s|ting)?|push(?:ing)?|pull requests?|prs?|finishing)|`\d+`"
_FIRST = (
    rf"{_either('what')} before (?=\S)(?:{_either('where', _MOMENTS)}(?:(?:,? or |,? and |, )(?=editing))?)?"
    rf"(?P<editing>(?<= )editing(?: {_either('edited')})?)?(?: after editing {_either('paths')})?"
)
_EXACTLY = "(?P<exact>exactly )?"
_GRAMMAR: dict[Kind, str] = {
    "run": rf"never run {_EXACTLY}{_either('what')}(?: without {_either('without')})?"
    rf"(?: on branch {_either('branches')})?(?P<asked> unless asked)?",
    "type": r"never type (?P<start>`\d+`)(?: with subcommand (?P<subcommand>`\d+`)|(?P<bare> with no subcommand))?"
    r"(?: with (?P<word>`\d+`))?(?: with a path in (?P<under>`\d+`))?(?: from (?P<folder>`\d+`))?"
    r"(?: on host (?P<host>`\d+`))?",
    "edit": rf"never edit {_either('what')}(?:,? except {_either('without')})?",
    "commit": rf"never commit {_either('what')}",
    "write": rf"never write {_either('what')} in " + _either("where", rf"{_MESSAGES}|files|`\d+`"),
    "include": rf"always write {_either('what')} in {_either('where', _MESSAGES)}",
    "run first": f"always run {_EXACTLY}{_FIRST}",
    "edit first": f"always edit {_FIRST}",
    "read first": f"always read {_FIRST}",
    "use first": f"always use (?:the )?(?P<used>skill|subagent|tool) {_FIRST}",
    "quote": f"always quote {_either('where', '|'.join(_SHELL_PATTERNS))}",
}
_PLACES = {
    **{name: name for name in ("commit", "push", "finishing", "editing", "files", *_SHELL_PATTERNS)},
    "pull request": r"pull request|\bpr",
}
"""Each with the pattern that finds it in a clause."""


class Unreadable(ValueError):
    pass


@dataclass(frozen=True)
class Clause:
    """One sentence of a Check. Each tuple lists alternatives."""

    kind: Kind
    what: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    """The keys of `_PLACES` that the clause names."""
    paths: tuple[str, ...] = ()
    """The files that it is about, if not all."""
    without: tuple[str, ...] = ()
    """Words that make a command fine, or files that may be edited after all."""
    branches: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    """Commands that the step has to come before."""
    unless_asked: bool = False
    edited: tuple[str, ...] = ()
    """With the place `editing`, the files before whose edit the step has to come, if not all."""
    is_exact: bool = False
    """A command fits only if it has no further arguments."""
    used: str = ""
    """Of `use first`: `skill`, `subagent` or `tool`."""
    start: tuple[str, ...] = ()
    """The first words of a step that `never type` forbids. The fields below narrow that, unless they are None."""
    subcommand: str | None = None
    """Empty for a step that has none."""
    word: str | None = None
    """An option or a name among the step's arguments."""
    under: str | None = None
    """A folder in which one of the step's arguments lies."""
    folder: str | None = None
    """Where the command starts, as seen from the top of the checkout."""
    host: str = ""
    """The remote host that the step runs on. Empty for this machine."""

    @property
    def looks_back(self) -> bool:
        """Whether the clause goes by what the session has done before."""
        return self.kind.endswith(" first")

    @property
    def demands(self) -> tuple[str, ...]:
        """What the clause makes the agent run or write. The rest of it only forbids."""
        return self.what if self.kind == "include" or self.looks_back else self.without


def parse(check: str) -> list[Clause]:
    if len(check) > LONGEST:
        raise Unreadable(f"it is over {LONGEST} characters long")
    if check.count("`") % 2:
        raise Unreadable("a backtick is missing")
    skeleton, values = _numbered(check)
    parts = [" ".join(part.lower().split()).rstrip(".") for part in skeleton.split(";")]
    if not any(parts):
        raise Unreadable("it is empty")
    return [_clause(part, values) for part in parts if part]


def _numbered(check: str) -> tuple[str, list[str]]:
    """The Check with a number in place of each value between backticks, and those values."""
    pieces = check.split("`")
    values = [value.strip() for value in pieces[1::2]]
    pieces[1::2] = map(str, range(len(values)))
    return "`".join(pieces), values


def _clause(skeleton: str, values: list[str]) -> Clause:
    for kind, form in _GRAMMAR.items():
        if match := re.fullmatch(form, skeleton):
            parts = match.groupdict(default="")
            found = {name: _values_in(part, values) for name, part in parts.items()}
            return _typed(parts, found) if kind == "type" else _checked(kind, parts, found)
    text = re.sub(r"`(\d+)`", lambda number: f"`{values[int(number[1])]}`", skeleton)
    raise Unreadable(f'"{text}" has none of the known forms')


def _values_in(part: str, values: list[str]) -> tuple[str, ...]:
    return tuple(values[int(number)] for number in re.findall(r"\d+", part))


def _checked(kind: Kind, parts: dict[str, str], found: dict[str, tuple[str, ...]]) -> Clause:
    """The clause, if its values can be used. `parts` are the grammar's groups, and `found` the values in each."""
    what, named = found.get("what", ()), found.get("where", ())
    paths, before = (named, ()) if kind == "write" else (found.get("paths", ()), named)
    _check_values([value for some in found.values() for value in some])
    _check_commands((*what, *before) if kind.startswith("run") else before)
    places = f"{parts.get('where', '')} {parts.get('editing', '')}" + (" files" if kind == "write" and paths else "")
    return Clause(
        kind,
        what,
        where=tuple(name for name, pattern in _PLACES.items() if re.search(pattern, places)),
        paths=paths,
        without=found.get("without", ()),
        branches=found.get("branches", ()),
        before=before,
        unless_asked=bool(parts.get("asked")),
        edited=found.get("edited", ()),
        is_exact=bool(parts.get("exact")),
        used=parts.get("used", ""),
    )


def _typed(parts: dict[str, str], found: dict[str, tuple[str, ...]]) -> Clause:
    """A `never type` clause. Its values are read as a shell would, and `*` is no wildcard in them."""
    _check_commands(found["start"])
    given = {name: " ".join(_words(values[0])) for name, values in found.items() if values}
    return Clause(
        "type",
        start=tuple(_words(found["start"][0])),
        subcommand="" if parts["bare"] else given.get("subcommand"),
        word=given.get("word"),
        under=_without_the_last_slash(given.get("under")),
        folder=_without_the_last_slash(given.get("folder")),
        host=given.get("host", ""),
    )


def _without_the_last_slash(folder: str | None) -> str | None:
    return folder and folder.removesuffix("/")


def never_type(clause: Clause) -> str:
    """The text of a `never type` clause. Empty if the language cannot say it, as with a backtick in a word."""
    text = f"never type `{shlex.join(clause.start)}`"
    if clause.subcommand == "":
        text += " with no subcommand"
    conditions = {
        "with subcommand": clause.subcommand or None,
        "with": clause.word,
        "with a path in": clause.under,
        "from": clause.folder,
        "on host": clause.host or None,
    }
    for words, value in conditions.items():
        if value is not None:
            text += f" {words} `{shlex.quote(value)}`"
    return "" if fault_in(text) else text


def _words(value: str) -> list[str]:
    try:
        return shlex.split(value)
    except ValueError:
        raise Unreadable(f"`{value}` has an open quote") from None


def _check_values(values: list[str]) -> None:
    for value in values:
        if not value.strip("*") or len(value) > _LONGEST_VALUE or value.replace("**", "*").count("*") > _WILDCARDS:
            raise Unreadable(f"`{value}` must have 1 to {_LONGEST_VALUE} characters, and at most {_WILDCARDS} of `*`")


def _check_commands(commands: tuple[str, ...]) -> None:
    for command in commands:
        words = _words(command)
        if not words or not {"&&", "||", "|", ";", ">", "<"}.isdisjoint(words):
            raise Unreadable(f"`{command}` is more than one command; give each a clause of its own")


def fault_in(check: str) -> str:
    """Why a Check cannot be read. Empty if it can."""
    try:
        parse(check)
    except Unreadable as fault:
        return str(fault)
    return ""

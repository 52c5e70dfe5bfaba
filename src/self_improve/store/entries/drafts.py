"""New entries: their ids, and their text in either dialect."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field

from self_improve.events import clock
from self_improve.store.entries.edits import FIELD_NAMES, SECTION_NAMES, inert
from self_improve.store.entries.entry import FIELDS, NO_FIX, PREFIXES, Entry


@dataclass
class Draft:
    kind: str
    title: str
    status: str
    summary: str
    context: str = ""
    fix: str = ""
    error: str = ""
    priority: str = "medium"
    area: str = ""
    metadata: dict[str, str] = field(default_factory=dict)


class Ids:
    """Hands out the ids of one day. In a repository they are random, so that two branches do not collide."""

    def __init__(self, kind: str, day: str, taken: set[str], random: bool) -> None:
        self._prefix = f"{PREFIXES[kind]}-{day.replace('-', '')}-"
        suffixes = {known.removeprefix(self._prefix) for known in taken}
        self._taken = {int(suffix) for suffix in suffixes if suffix.isdecimal()}
        self._last = max((number for number in self._taken if number < 100_000), default=0)
        self._random = random

    def take(self) -> str:
        while True:
            self._last = 100_000 + secrets.randbelow(900_000) if self._random else self._last + 1
            if self._last not in self._taken:
                self._taken.add(self._last)
                return f"{self._prefix}{self._last:03}"


def dialect_for(entries: list[Entry], default: str) -> str:
    return entries[-1].dialect if entries else default


def render(draft: Draft, entry_id: str, dialect: str, now: float) -> str:
    if dialect == FIELDS:
        return _with_fields(draft, entry_id)
    names = SECTION_NAMES[draft.kind]
    head = {"Logged": clock.stamp(now), "Priority": draft.priority, "Status": draft.status, "Area": draft.area}
    sections = {
        names["summary"]: draft.summary,
        "Error": draft.error,
        names["context"]: draft.context,
        names["fix"]: draft.fix,
    }
    blocks = [
        f"## [{entry_id}] {inert(draft.title)}".rstrip(),
        _list("**{}**: {}", head),
        *(f"### {name}\n{inert(value)}" for name, value in sections.items() if value),
        "### Metadata\n" + _list("- {}: {}", draft.metadata),
        "---\n",
    ]
    return "\n\n".join(blocks)


def _with_fields(draft: Draft, entry_id: str) -> str:
    # The older scripts' lint wants all four of these.
    values = {
        "Status": draft.status,
        FIELD_NAMES["context"]: draft.context or draft.title,
        FIELD_NAMES["summary"]: draft.summary,
        FIELD_NAMES["fix"]: draft.fix or NO_FIX,
        "Error": draft.error,
        "Category": draft.title if draft.kind == "learning" else "",
        "Priority": draft.priority,
        "Area": draft.area,
    }
    return f"### {entry_id}\n{_list('**{}**: {}', values | draft.metadata)}\n"


def _list(form: str, values: dict[str, str]) -> str:
    return "\n".join(form.format(name, inert(value)) for name, value in values.items() if value)

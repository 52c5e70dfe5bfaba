"""Merges two edits of one entry: field by field, and then line by line."""

from __future__ import annotations

import re

from self_improve.store.entries import edits
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.identity import flat
from self_improve.team import diff3
from self_improve.team.conflicts import Markers

_RISING = ("recurrence-count", "last-seen", "verified")
_EARLIEST = ("first-seen", "logged")
_LISTS = ("see also", "supersedes", "tags", "related files")
_HOLD_FIELDS = ("metadata", "resolution")


def only_counted(old: Entry, new: Entry) -> bool:
    """Nothing that a person wrote differs."""
    old, new = (edits.alone(entry, entry.text) for entry in (old, new))
    values = {name: new.parts[name].value for name in _RISING if name in old.parts and name in new.parts}
    return flat(_with(old, values)) == flat(new.text)


def merge(base: Entry | None, ours: Entry, theirs: Entry, markers: Markers, newline: str) -> tuple[str, bool]:
    """The text, and whether it is free of conflicts."""
    if flat(ours.text) == flat(theirs.text) or (base and flat(base.text) == flat(theirs.text)):
        return theirs.text if base and base.text == ours.text else ours.text, True
    if base and flat(base.text) == flat(ours.text):
        return theirs.text, True
    ours, theirs = (edits.alone(entry, entry.text) for entry in (ours, theirs))
    base = edits.alone(base, base.text) if base else None
    values, clashes = _settle(base, ours, theirs)
    mine, other = (_lines(_with(entry, values), newline) for entry in (ours, theirs))
    old = _lines(_with(base, values), newline) if base else [mine[at] for at in diff3.common(_bare(mine), _bare(other))]
    # With no base, two different lines may be an edit of one. With a base, they are known to be additions.
    lines, is_clean = _line_by_line(old, mine, other, markers, newline, keeps_additions=bool(base) and not clashes)
    if clashes and is_clean:  # Each side put the same field in another place.
        return markers.around(ours.text, theirs.text, newline), False
    return "".join(lines).rstrip("\r\n"), is_clean


def _line_by_line(
    old: list[str], mine: list[str], other: list[str], markers: Markers, newline: str, keeps_additions: bool
) -> tuple[list[str], bool]:
    lines, is_clean = [], True
    for stretch in diff3.stretches(_bare(old), _bare(mine), _bare(other)):
        was = [old[at] for at in stretch.base]
        left, right = [mine[at] for at in stretch.ours], [other[at] for at in stretch.theirs]
        if _bare(right) in (_bare(was), _bare(left)):
            lines += left
        elif _bare(left) == _bare(was):
            lines += right
        else:
            head, tail = diff3.shared_ends(_bare(left), _bare(right))
            own, others = left[head : len(left) - tail], right[head : len(right) - tail]
            if was or (own and others and not keeps_additions):
                own, others, is_clean = [markers.around("".join(own), "".join(others), newline) + newline], [], False
            lines += [*left[:head], *own, *others, *left[len(left) - tail :]]
    return lines, is_clean


def _settle(base: Entry | None, ours: Entry, theirs: Entry) -> tuple[dict[str, str], bool]:
    """The value of each field that both have and that can be decided, and whether one cannot."""
    values, clashes = {}, not base and ours.title != theirs.title
    for name in ours.parts.keys() & theirs.parts.keys():
        mine, other, old = ours.parts[name], theirs.parts[name], base.parts.get(name) if base else None
        if mine.is_section or other.is_section or (old and old.is_section):
            clashes |= not old and name not in _HOLD_FIELDS and flat(mine.value) != flat(other.value)
        elif other.value == mine.value or (old and other.value == old.value):
            values[name] = ours.text[mine.start : mine.end]
        elif old and mine.value == old.value:
            values[name] = theirs.text[other.start : other.end]
        elif both := _reconciled(name, old.value if old else "", mine.value, other.value):
            values[name] = both
        else:
            clashes = True
    return values, clashes


def _reconciled(name: str, old: str, mine: str, other: str) -> str:
    if name in _LISTS:
        was, left, right = ([item.strip() for item in value.split(",")] for value in (old, mine, other))
        items = dict.fromkeys(item for item in left + right if item not in was or (item in left and item in right))
        return ", ".join(filter(None, items))
    if name == "recurrence-count":
        return max(mine, other, key=lambda text: (len(text), text)) if mine.isdecimal() and other.isdecimal() else ""
    if name in (*_RISING, *_EARLIEST) and all(
        re.fullmatch(r"\d{4}-\d\d-\d\d[\dTZ:.+ -]*", value) for value in (mine, other)
    ):
        return max(mine, other) if name in _RISING else min(mine, other)
    return ""


def _with(entry: Entry, values: dict[str, str]) -> str:
    text = entry.text
    for part in sorted((entry.parts[name] for name in values if name in entry.parts), key=lambda part: -part.start):
        if part.value and values[part.name] and flat(values[part.name]) != part.value:
            text = text[: part.start] + values[part.name] + text[part.end :]
    return text


def _lines(text: str, newline: str) -> list[str]:
    return re.findall(r"(?<![^\r\n])[^\r\n]*(?:\r\n|\r|\n)", text + newline)


def _bare(lines: list[str]) -> list[str]:
    return [line.rstrip() for line in lines]

"""A three-way merge of one file of entries, in which an entry is the unit and not a line."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from self_improve.store.entries import edits, identity, markdown
from self_improve.store.entries.entry import Entry
from self_improve.store.problem import Finding
from self_improve.team import conflicts, diff3, lineage, merge_entry
from self_improve.team.conflicts import Markers
from self_improve.team.lineage import OURS, THEIRS
from self_improve.text.newlines import newline_of

_ENTRY = "\n"  # Starts the key of an entry, as it can start no line.
_SEPARATOR = re.compile(r"\s*[\r\n]-{3,}[ \t]*(?=[\r\n]|\Z)")
_BLANK = re.compile(r"\s*[\r\n]|\s*\Z")


@dataclass
class Merged:
    text: str
    notes: list[str] = field(default_factory=list)
    """What was decided on the user's behalf."""
    conflicts: list[str] = field(default_factory=list)


@dataclass
class _Piece:
    """An entry, or a line outside any."""

    key: str
    text: str
    gap: str
    """The blank lines after it, and an entry's `---`."""
    before: str = ""
    """The key of what followed it."""


def merge(base: str | None, ours: str, theirs: str, file: Path, markers: Markers, one_project: bool = True) -> Merged:
    """With no base, nothing counts as deleted. Raises a Finding rather than return a text that lacks an entry."""
    if any(conflicts.starts(text) for text in (base or "", ours, theirs)):
        raise Finding(f"A version of {file} has conflict markers from an earlier merge.")
    style = theirs if not ours.strip() or (base and newline_of(base) == newline_of(ours)) else ours
    newline = newline_of(style if style.strip() else ours)
    texts = [_restyled(text, newline) for text in (base or "", ours, theirs)]
    return _Merging(texts, base is not None, file, markers, newline).run(one_project)


def _restyled(text: str, newline: str) -> str:
    return text if newline_of(text) == newline else re.sub(r"\r\n|\r|\n", newline, text)


class _Merging:
    def __init__(self, texts: list[str], has_base: bool, file: Path, markers: Markers, newline: str) -> None:
        self._has_base, self._file, self._markers, self._newline = has_base, file, markers, newline
        self._merged = Merged("")
        self._contested: set[str] = set()
        """The keys of entries that one side deleted and the other edited."""
        parsed = [markdown.parse(text, file).entries for text in texts]
        self._lineages = {f"{_ENTRY}{at}": traced for at, traced in enumerate(lineage.trace(*parsed))}
        self._pieces = [self._cut(text, side) for side, text in enumerate(texts)]

    def _cut(self, text: str, side: int) -> list[_Piece]:
        """Also gives this side's entries, and its references to them, the ids that they end up with."""
        own = [(entry, key, traced) for key, traced in self._lineages.items() if (entry := traced.versions[side])]
        uses = Counter(entry.id for entry, _, _ in own)  # A reference to an id that is used twice cannot be placed.
        names = {entry.id: traced.id for entry, _, traced in own if entry.id != traced.id and uses[entry.id] == 1}
        pieces, at = [], 0
        for entry, key, traced in sorted(own, key=lambda found: found[0].start):
            pieces += _outside(identity.renamed(text[at : entry.start], names))
            rule = _SEPARATOR.match(text, entry.end)
            blank = _BLANK.match(text, rule.end() if rule else entry.end)
            at = blank.end() if blank else entry.end
            pieces.append(_Piece(key, entry.text, text[entry.end : at]))
            new = identity.renamed(entry.text, names)
            new = new if entry.id in names else new.replace(entry.id, traced.id, 1)
            if new != entry.text:
                if traced.is_renumbered:
                    new = edits.with_values(edits.alone(entry, new), {identity.FORMER_ID: identity.first_id(entry)})
                traced.versions[side] = edits.alone(entry, new)
        pieces += _outside(identity.renamed(text[at:], names))
        for piece, following in zip(pieces, pieces[1:], strict=False):
            piece.before = following.key
        return pieces

    def run(self, one_project: bool) -> Merged:
        texts = {key: text for key, traced in self._lineages.items() if (text := self._entry(key))}
        self._retire_twins(texts, one_project)
        pieces, waiting = [], dict(texts)
        # An entry that both sides' moves have left without a place comes last.
        strays = [piece for side in (OURS, THEIRS) for piece in self._pieces[side] if piece.key in texts]
        for piece in [*self._layout(), *strays]:
            if piece.key in waiting:
                gap = self._newline * 2 if piece.key in self._contested else piece.gap
                pieces.append(replace(piece, text=waiting.pop(piece.key), gap=gap))
            elif not piece.key.startswith(_ENTRY):
                pieces.append(piece)
        self._merged.text = self._joined(pieces)
        found = Counter(entry.id for entry in markdown.parse(self._merged.text, self._file).entries)
        if hidden := Counter(self._lineages[key].id for key in texts) - found:
            raise Finding(f"An unclosed fenced block or comment in {self._file} would hide {', '.join(hidden)}.")
        return self._merged

    def _entry(self, key: str) -> str:
        it = self._lineages[key]
        base, ours, theirs = it.versions
        if ours and theirs:
            text, is_clean = merge_entry.merge(base, ours, theirs, self._markers, self._newline)
            self._merged.conflicts += [] if is_clean else [f"{it.id} was changed in two ways"]
        elif not (entry := ours or theirs) or (base and merge_entry.only_counted(base, entry)):
            return ""
        elif base:
            self._merged.conflicts.append(f"{it.id} was deleted on one side and edited on the other")
            self._contested.add(key)
            gap = next(piece.gap for piece in self._pieces[OURS if ours else THEIRS] if piece.key == key)
            whole = entry.text + gap
            return self._markers.around(whole if ours else "", whole if theirs else "", self._newline)
        else:
            text = entry.text
        if it.is_renumbered and (renumbered := theirs or ours):
            self._merged.notes.append(renumbering(identity.first_id(renumbered), renumbered))
        return text

    def _retire_twins(self, texts: dict[str, str], one_project: bool) -> None:
        sides: dict[int, tuple[str, bool]] = {}
        added: list[Entry] = []
        for key, traced in self._lineages.items():
            base, ours, theirs = traced.versions
            if not base and not (ours and theirs) and (entry := ours or theirs):
                sides[id(entry)] = key, bool(ours)
                added.append(entry)
        for entry, best in identity.twins(added, one_project):
            if sides[id(entry)][1] != sides[id(best)][1]:
                texts[sides[id(entry)][0]] = identity.as_duplicate(entry, best)
                self._merged.notes.append(duplication(entry, best))

    def _layout(self) -> list[_Piece]:
        base, ours, theirs = self._pieces
        if not self._has_base:
            base = [ours[at] for at in diff3.common(_keys(ours), _keys(theirs))]
        pieces = []
        for stretch in diff3.stretches(_keys(base), _keys(ours), _keys(theirs)):
            was, left = [base[at] for at in stretch.base], [ours[at] for at in stretch.ours]
            right = [theirs[at] for at in stretch.theirs]
            if _keys(left) == _keys(right) == _keys(was):
                pieces += [b if a.gap == o.gap else a for o, a, b in zip(was, left, right, strict=True)]
            else:
                pieces += self._changed(was, left, right)
        return pieces

    def _changed(self, was: list[_Piece], left: list[_Piece], right: list[_Piece]) -> list[_Piece]:
        if not was and (self._has_base or not (_prose(left) and _prose(right))):
            head, tail = diff3.shared_ends(_keys(left), _keys(right))
            return left[: len(left) - tail] + right[head:]
        settled = [piece for piece in was if piece.key not in self._contested]
        if _keys(_prose(right)) in (_keys(_prose(was)), _keys(_prose(left))) and _keys(left) != _keys(was):
            return left + _entries(right, but=settled)
        if _keys(_prose(left)) == _keys(_prose(was)):
            return right + _entries(left, but=settled)
        self._merged.conflicts.append("text outside the entries was changed in two ways")
        mine, other = (self._joined(_prose(side)) for side in (left, right))
        gap = (_prose(left) or _prose(right))[-1].gap
        return [_Piece("", self._markers.around(mine, other, self._newline), gap), *_entries(left + right, but=[])]

    def _joined(self, pieces: list[_Piece]) -> str:
        parts = []
        for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
            gap = piece.gap
            if following and following.key != piece.before:
                breaks = 2 if _ENTRY in (piece.key[:1], following.key[:1]) else 1
                gap += self._newline * (breaks - gap[len(gap.rstrip()) :].count(self._newline[-1]))
            parts += [piece.text, gap]
        return "".join(parts)


def _outside(text: str) -> list[_Piece]:
    found = re.findall(r"([^\r\n]*)((?:\s*[\r\n])?)", text)
    return [_Piece(line.rstrip(), line, gap) for line, gap in found if line or gap]


def _keys(pieces: list[_Piece]) -> list[str]:
    return [piece.key for piece in pieces]


def _prose(pieces: list[_Piece]) -> list[_Piece]:
    return [piece for piece in pieces if not piece.key.startswith(_ENTRY)]


def _entries(pieces: list[_Piece], but: list[_Piece]) -> list[_Piece]:
    old = set(_keys(but))
    return [piece for piece in pieces if piece.key.startswith(_ENTRY) and piece.key not in old]


def renumbering(old_id: str, entry: Entry) -> str:
    return f'two entries were {old_id}; "{entry.summary[:60]}" is now {entry.id}'


def duplication(entry: Entry, best: Entry) -> str:
    other_fix = ", with another fix" if entry.fix and entry.fix != best.fix else ""
    return f"{entry.id} is the same lesson as {best.id}{other_fix}, and is now superseded"

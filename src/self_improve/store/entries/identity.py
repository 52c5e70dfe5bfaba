"""Which entries are one and the same, and the traces that lead from an old id to the entry that now stands for it."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from itertools import count

from self_improve.events.digest import digest
from self_improve.store.entries import edits
from self_improve.store.entries.entry import MACHINE, RETIRED, Entry
from self_improve.text.language.stance import stance

FORMER_ID, DUPLICATE_OF = "Former-Id", "Duplicate-Of"
_OPENING = re.compile(r"(?i)^(?:(?:please|from now on|always|never|do not|don['’]t),? )+")
_CONDITIONS = ("directory", "paths", "area", "expires", "check")


def flat(text: str) -> str:
    return " ".join(text.split())


def says_the_same(one: str, other: str) -> bool:
    """Word for word, but for an opening such as `Never` or `Don't`. Any other word may be a command or a value."""
    if _trimmed(one) == _trimmed(other):
        return True
    return _after_the_opening(one) == _after_the_opening(other) and stance(one).repeats(stance(other))


def _trimmed(sentence: str) -> str:
    text = re.sub(r"(?<=[\w`])[.!。]$", "", flat(sentence))  # The dot of `git add .` is no full stop.
    return text[:1].lower() + text[1:]


def _after_the_opening(sentence: str) -> str:
    return _trimmed(_OPENING.sub("", flat(sentence)))


def name_of(file: str, entry_id: str) -> str:
    """What the index and the hooks call an entry."""
    return digest(f"{file} {entry_id}")


def first_id(entry: Entry) -> str:
    return entry.get(FORMER_ID) or entry.id


def is_same(one: Entry, other: Entry) -> bool:
    """For two entries with one id and no common ancestor. A title alone is often just a category."""
    has_words = bool(one.get("summary")) or " " in one.title
    return flat(one.text) == flat(other.text) or (has_words and one.summary == other.summary) or _share_key(one, other)


def _share_key(one: Entry, other: Entry) -> bool:
    """People give one Pattern-Key to different lessons. The learner, which also writes a Project-Id, does not."""
    is_learned = bool(one.get("project-id") and other.get("project-id"))
    key = one.get("pattern-key")
    return bool(key) and key == other.get("pattern-key") and (is_learned or one.summary == other.summary)


def is_namesake(entry: Entry, written: dict[str, str]) -> bool:
    """Another lesson has the id of the one that we wrote with these values: a synced file was replaced, say."""
    key = written.get("Pattern-Key")
    return bool(key) and entry.get("pattern-key") != key and entry.summary != edits.inert(written.get("summary", ""))


def new_id(entry: Entry, taken: Container[str]) -> str:
    """It follows from the entry's words, so that two people who make the same merge get the same id."""
    day = re.match(r"[A-Z]+-(?:\d{4}-\d\d-\d\d|\d+)", entry.id)
    assert day
    numbers = (100_000 + int(digest(f"{entry.id} {entry.summary} {attempt}"), 16) % 900_000 for attempt in count())
    return next(name for name in (f"{day[0]}-{number}" for number in numbers) if name not in taken)


def renamed(text: str, names: dict[str, str]) -> str:
    """Headings and references alike, but no record of a former id."""
    if not names:
        return text
    ids = "|".join(map(re.escape, names))
    pattern = rf"{FORMER_ID}\W+\S+|(?<![A-Za-z0-9_-])(?:{ids})(?![_-]?[A-Za-z0-9])"
    return re.sub(pattern, lambda found: names.get(found[0], found[0]), text)


def twins(entries: Iterable[Entry], one_project: bool) -> list[tuple[Entry, Entry]]:
    """Pairs of an active entry and the better one for the same lesson. A fork's Project-Id is not its origin's."""
    groups: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        # One that is active in spite of its Duplicate-Of was put back by somebody.
        if entry.part("status") and entry.status not in RETIRED and not entry.get(DUPLICATE_OF):
            owner = "" if one_project else entry.get("project-id") or entry.get(MACHINE) or entry.get("scope")
            if subject := _subject(entry):
                groups.setdefault((entry.kind, owner, *subject), []).append(entry)
    found = []
    for group in groups.values():
        staying: list[Entry] = []
        for entry in sorted(group, key=_rank):
            if best := next((other for other in staying if _are_twins(entry, other)), None):
                found.append((entry, best))
            else:
                staying.append(entry)
    return found


def _is_advice(entry: Entry) -> bool:
    """It was said or taught, and not typed into the file. Its Pattern-Key, if any, differs from clone to clone."""
    has_no_shared_key = entry.get("pattern-key").partition(".")[0] in ("", "said")
    return entry.kind == "learning" and has_no_shared_key and bool(entry.get("project-id")) and not entry.is_muted


def _subject(entry: Entry) -> tuple[str, ...]:
    """What an entry has in common with each of its twins. Empty if it can have none."""
    if _is_advice(entry):
        return _after_the_opening(entry.summary), entry.source, *map(entry.get, _CONDITIONS)
    return tuple(map(entry.get, ("pattern-key", "directory", "paths"))) if entry.get("pattern-key") else ()


def _are_twins(one: Entry, other: Entry) -> bool:
    if one.id == other.id:
        return False
    if _is_advice(one):
        return says_the_same(one.summary, other.summary) and says_the_same(one.fix, other.fix)
    return _share_key(one, other)


def _rank(entry: Entry) -> tuple[bool, bool, str, str, str]:
    return not entry.fix, entry.status != "promoted", entry.get("first-seen"), entry.get("logged"), entry.id


def as_duplicate(entry: Entry, best: Entry) -> str:
    """It stays in the file, so that neither its words nor references to it are lost."""
    return edits.with_values(edits.alone(entry, edits.with_status(entry, "superseded")), {DUPLICATE_OF: best.id})


class EntryFinder:
    """Finds the entry that a lesson or a rule belongs to, after merges."""

    def __init__(self, entries: list[Entry], one_project: bool) -> None:
        self.by_id = {entry.id: entry for entry in reversed(entries)}
        self._one_project = one_project
        self._by_key: dict[str, list[Entry]] = {}
        self._renumbered: dict[str, list[Entry]] = {}
        for entry in entries:
            self._by_key.setdefault(entry.get("pattern-key"), []).append(entry)
            self._renumbered.setdefault(entry.get(FORMER_ID), []).append(entry)

    def once_called(self, entry_id: str) -> list[Entry]:
        return self._renumbered.get(entry_id, [])

    def find(self, entry_id: str, key: str) -> Entry | None:
        entry = self.by_id.get(entry_id)
        if key and (not entry or entry.get("pattern-key") != key):
            entry = next((entry for entry in self.once_called(entry_id) if entry.get("pattern-key") == key), entry)
        return self.standing_for(entry) if entry else self.with_key(key)

    def with_key(self, key: str) -> Entry | None:
        """In a project's own file, a learned entry is this project's, whichever fork's Project-Id it has."""
        learned = [
            entry for entry in self._by_key.get(key, ()) if key and self._one_project and entry.get("project-id")
        ]
        return self.standing_for(min(learned, key=lambda entry: entry.status in RETIRED)) if learned else None

    def standing_for(self, entry: Entry) -> Entry:
        passed = {entry.id}
        while entry.status == "superseded" and (best := self.by_id.get(entry.get(DUPLICATE_OF))):
            if best.id in passed:
                break
            passed.add(best.id)
            entry = best
        return entry

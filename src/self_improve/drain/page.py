"""Brings the text of one Markdown file in line with the lessons that belong in it. Doing it twice changes nothing."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from self_improve.drain import entry_ids
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.learn import entry_values
from self_improve.store.entries import drafts, edits, markdown
from self_improve.store.entries.entry import MACHINE, RETIRED, REWORDED, SAID_OTHERWISE, VETTED_BY, Entry
from self_improve.store.entries.identity import DUPLICATE_OF, EntryFinder
from self_improve.store.entries.workspace import TITLES, Project, Workspace
from self_improve.store.ledger.lesson import Author, Lesson
from self_improve.text import corrections
from self_improve.text.language.stance import rivals_of, stance

UNTOUCHED = "text"  # In `Lesson.written`: the digest of the entry, for as long as nobody else has edited it.
_OUTGROWN = "judged again after an upgrade, and found to be no lesson of its own"
_REWOUND = "the user rewound the prompt that said it"
_OF_THE_WORDS = ("title", "summary", "fix", "Check", "Source", VETTED_BY)


@dataclass
class Page:
    file: Path
    kind: str
    dialect: str
    random_ids: bool
    is_tracked: bool
    """A count alone is no reason to change a file that git tracks, or that is synced."""
    used_ids: set[str]
    """Every id that the ledger knows. That of a deleted entry must not pass to a new one."""
    lessons: list[Lesson] = field(default_factory=list)
    """They are bound to their entries in place."""
    unwanted: list[Lesson] = field(default_factory=list)
    """The lessons whose entries have to go."""
    joined_to: dict[int, str] = field(default_factory=dict)
    """The words of the judge's lessons that some of those were merged into, by id."""
    returning: set[int] = field(default_factory=set)
    """The lessons that get their entries back, should those be gone."""
    discarded: list[str] = field(default_factory=list)
    """The ids of an earlier release's entries that were found to be junk."""

    def updated(self, text: str) -> str:
        parsed = self._read(text)
        for lesson in sorted(self.lessons, key=lambda lesson: lesson.evidence[0].time):
            self._give_an_entry(lesson)
        for lesson in sorted(self.lessons, key=lambda lesson: not lesson.written):
            if lesson.entry_id in self._entries:  # Otherwise the user deleted it.
                self._amend(self._entries[lesson.entry_id], lesson)
        self._take_away_the_unwanted(parsed)
        return self._rendered(text)

    def _take_away_the_unwanted(self, parsed: list[Entry]) -> None:
        needed = {lesson.entry_id for lesson in self.lessons}
        needed |= {entry.get(DUPLICATE_OF) for entry in parsed}  # A teammate saw that lesson too.
        for lesson in self.unwanted:
            if lesson.entry_id in self._entries and lesson.entry_id not in needed:
                self._take_away(self._entries[lesson.entry_id], lesson)
                if lesson.ending == "undone" and lesson.entry_id in self._texts:
                    self._bring_back_what_it_replaced(self._entries[lesson.entry_id])

    def _bring_back_what_it_replaced(self, gone: Entry) -> None:
        """Unless another entry speaks against that too."""
        for name in self._entries.keys() & gone.get("supersedes").split(", "):
            old = self._current(self._entries[name])
            own = stance(old.summary)
            others = [entry for entry in self._live_entries_on(own.topic, old.get("paths")) if entry.id != gone.id]
            others = [entry for entry in others if _owner(entry) == _owner(old)]
            is_opposed = any(corrections.replaces(entry.summary, old.summary) for entry in others)
            if old.status == "superseded" and SAID_OTHERWISE in old.get("status-note") and not is_opposed:
                note = f"{clock.day(clock.now())} what replaced it has gone"
                status = "resolved" if old.source == "user" or old.fix else "pending"
                self._texts[name] = edits.with_status(old, status, note)

    def _rendered(self, text: str) -> str:
        changed = [(self._entries[name], new) for name, new in self._texts.items() if name not in self._new]
        added = [self._block(name) for name in self._new]
        return edits.append(edits.replace(text, changed) or (TITLES[self.kind] if added else ""), added)

    def entry(self, entry_id: str) -> Entry | None:
        """As it is after `updated`."""
        return self._current(self._entries[entry_id]) if entry_id in self._entries else None

    def _read(self, text: str) -> list[Entry]:
        parsed = markdown.parse(text, self.file).entries
        self._entries = {entry.id: entry for entry in reversed(parsed)}
        self._texts: dict[str, str] = {}
        standing = [entry for entry in parsed if not (_is_outgrown(entry) or _REWOUND in entry.get("status-note"))]
        self._by_key = {(entry.get("pattern-key"), _owner(entry)): entry for entry in standing}
        self._finder = EntryFinder(standing, one_project=not Workspace(self.file.parent.parent).is_global)
        self._dialect = drafts.dialect_for(parsed, self.dialect)
        self._ids = drafts.Ids(self.kind, clock.day(clock.now()), {*self._entries, *self.used_ids}, self.random_ids)
        self._new: list[str] = []
        self.discarded = []
        return parsed

    def _give_an_entry(self, lesson: Lesson) -> None:
        if lesson.entry_id:
            entry_ids.follow(lesson, self._finder)
        if not lesson.entry_id:
            self._bind(lesson)
        elif lesson.id in self.returning and lesson.entry_id not in self._entries:
            self._add(lesson, entry_values.draft(lesson))

    def _take_away(self, entry: Entry, lesson: Lesson) -> None:
        """Only an entry that nobody has touched is deleted. One whose words the user has changed stays as it is."""
        today = clock.day(clock.now())
        if lesson.ending == "outgrown":
            if _has_our_words(entry, lesson):
                self._texts[entry.id] = edits.with_status(entry, "discarded", f"{today} {_OUTGROWN}")
            if entry.id in self._texts or _is_outgrown(entry):  # A drain may have been killed before it noted that.
                self.discarded.append(entry.id)
        elif lesson.written.get(UNTOUCHED) == _digest(entry.text):
            self._texts[entry.id] = ""
        elif (lesson.ending, entry.source, entry.status) == ("undone", "user", "promoted"):
            if _has_our_words(entry, lesson):  # Deleting it would leave its rule for the user to take out.
                self._texts[entry.id] = edits.with_status(entry, "discarded", f"{today} {_REWOUND}")
        elif _has_our_words(entry, lesson) and lesson.successor in self.joined_to:
            note = f"{today} the judge joined it to another: {self.joined_to[lesson.successor]}"
            self._texts[entry.id] = edits.with_status(entry, "superseded", note)
        elif lesson.successor and _has_another_project(entry, lesson):  # Its folder's lessons were moved.
            moved = edits.alone(entry, edits.with_values(entry, entry_values.scope(lesson.words)))
            self._texts[entry.id] = moved.text
            if _has_our_words(entry, lesson):
                self._texts[entry.id] = edits.with_status(moved, "superseded", f"{today} another entry says the same")

    def _block(self, entry_id: str) -> str:
        entry = self._current(self._entries[entry_id])
        return edits.as_a_block(entry, entry.text)

    def _current(self, entry: Entry) -> Entry:
        text = self._texts.get(entry.id)
        return edits.alone(entry, text) if text else entry

    def _bind(self, lesson: Lesson) -> None:
        """Finds a lesson's entry by its key or its words, or else adds one."""
        words, values = lesson.words, entry_values.values(lesson)
        owners = Project(words.project, words.repo).ids
        if words.everywhere:
            owners = [*filter(None, [values[MACHINE]]), "global"]
        if known := self._with_key(values["Pattern-Key"], owners):
            lesson.entry_id = known.id
            if edits.says(known, values["summary"], values["fix"]):
                lesson.written = values | {UNTOUCHED: _digest(known.text)}
            return
        draft = entry_values.draft(lesson)
        if self.kind != "error" and self._meets_earlier_words(lesson, draft, owners):
            return
        lesson.entry_id = self._ids.take()
        self._add(lesson, draft)

    def _with_key(self, key: str, owners: list[str]) -> Entry | None:
        """It is a teammate's, or ours from a drain that was killed before it could note that."""
        for owner in owners:
            if known := self._by_key.get((key, owner)):
                return self._finder.standing_for(known)
        return self._finder.with_key(key)

    def _add(self, lesson: Lesson, draft: drafts.Draft) -> None:
        entry = markdown.parse(drafts.render(draft, lesson.entry_id, self._dialect, clock.now()), self.file).entries[0]
        self._entries[entry.id] = entry
        self._new.append(entry.id)
        lesson.written = entry_values.values(lesson) | {UNTOUCHED: _digest(entry.text)}

    def _meets_earlier_words(self, lesson: Lesson, draft: drafts.Draft, owners: list[str]) -> bool:
        """The same advice joins its entry. The opposite supersedes it, unless that entry is the newer word."""
        words, own = lesson.words, stance(lesson.words.summary)
        mine = (*owners, "", entry_values.scope(words)["Scope"])
        live = self._live_entries_on(own.topic, draft.metadata["Paths"])
        # Said again for every project, it needs an entry that the others can see.
        visible = ("", "global") if words.everywhere else (*mine, "global")
        for entry in live:
            if _owner(entry) in visible and corrections.says_nothing_new(words.summary, entry.summary):
                lesson.entry_id = entry.id
                return True
        opposed = [entry for entry in live if _owner(entry) in mine]
        opposed = [entry for entry in opposed if corrections.replaces(words.summary, entry.summary)]
        self._supersede(opposed, draft, words.source, clock.day(lesson.evidence[-1].time))
        return False

    def _live_entries_on(self, topic: frozenset[str], paths: str) -> list[Entry]:
        topic = topic.union(*map(rivals_of, topic))
        near = [self._current(entry) for entry in self._entries.values() if topic & stance(entry.summary).topic]
        near = [entry for entry in near if entry.get("paths") == paths]
        return [entry for entry in near if entry.status not in RETIRED and not entry.is_muted]

    def _supersede(self, opposed: list[Entry], draft: drafts.Draft, source: str, day: str) -> None:
        if source != "user":  # An agent's conclusion does not overrule the user.
            opposed = [entry for entry in opposed if entry.source != "user" and entry.part("status")]
        # A day that has not come yet was written by a clock that was ahead.
        if any(day < entry.get("verified")[:10] <= clock.day(clock.now()) for entry in opposed):
            draft.status = "superseded"
            return
        opposed = [entry for entry in opposed if entry.part("status")]
        for entry in opposed:
            self._texts[entry.id] = edits.with_status(entry, "superseded", f"{day} {SAID_OTHERWISE}")
        draft.metadata["Supersedes"] = ", ".join(entry.id for entry in opposed)

    def _amend(self, original: Entry, lesson: Lesson) -> None:
        entry = self._current(original)
        changes = _rewordings(entry, lesson, self.is_tracked) if lesson.written else {}
        if changes or not self.is_tracked or entry.id in self._new:
            counts = entry_values.counts(lesson)
            changes |= {name: value for name, value in counts.items() if _is_higher(value, entry.get(name))}
        if changes:
            self._texts[entry.id] = edits.with_values(entry, changes)
            if lesson.written.get(UNTOUCHED) == _digest(entry.text):
                lesson.written[UNTOUCHED] = _digest(self._texts[entry.id])


def _rewordings(entry: Entry, lesson: Lesson, is_tracked: bool) -> dict[str, str]:
    """A value that is not as we wrote it is the user's, and the user outranks every other author."""
    changes = {}
    for name, value in _ours_to_change(entry, lesson, is_tracked).items():
        now = {"title": entry.title, "summary": entry.summary, "fix": entry.fix}.get(name, entry.get(name))
        if now == edits.inert(lesson.written.get(name, "")) != edits.inert(value):
            changes[name] = value
        if name in changes or now == edits.inert(value):
            lesson.written[name] = value
    return changes


def _ours_to_change(entry: Entry, lesson: Lesson, is_tracked: bool) -> dict[str, str]:
    values = entry_values.values(lesson)
    left_alone = set()
    if lesson.author is Author.USER:
        left_alone |= {*_OF_THE_WORDS, "status"}
    if entry.get(REWORDED):
        left_alone |= set(_OF_THE_WORDS)
    if entry.kind != "error" or entry.summary != edits.inert(lesson.written.get("summary", "")):
        left_alone.add("title")
    if is_tracked:  # A first commit or a moved folder changes these, and the old ones still hold.
        names = ("Project-Id",) if entry.kind == "error" else ("Project-Id", "Pattern-Key")
        left_alone |= {name for name in names if values[name] and entry.get(name)}
    return {name: value for name, value in values.items() if name not in left_alone}


def _has_our_words(entry: Entry, lesson: Lesson) -> bool:
    """A promotion, a link or a count is our own doing."""
    written = lesson.written
    if not written or entry.is_muted or entry.status not in (written["status"], "promoted"):
        return False
    return edits.says(entry, written["summary"], written["fix"])


def _has_another_project(entry: Entry, lesson: Lesson) -> bool:
    named = entry.get("project-id")
    return bool(named) and named not in Project(lesson.words.project, lesson.words.repo).ids


def _is_outgrown(entry: Entry) -> bool:
    return entry.status == "discarded" and _OUTGROWN in entry.get("status-note")


def _is_higher(ours: str, theirs: str) -> bool:
    """Counts and dates only rise, and only where the entry has them."""
    return theirs[:1].isdigit() and (len(ours), ours) > (len(theirs), theirs)


def _owner(entry: Entry) -> str:
    return entry.get("project-id") or entry.get(MACHINE) or entry.get("scope")


def _digest(text: str) -> str:
    return digest(" ".join(text.split()))

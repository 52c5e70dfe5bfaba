"""Brings the text of one Markdown file in line with the lessons that belong in it. Doing it twice changes nothing."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from self_improve.drain import binding, outgrown
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.learn import wording
from self_improve.store.entries import drafts, edits, markdown
from self_improve.store.entries.entry import MACHINE, RETIRED, REWORDED, Entry
from self_improve.store.entries.identity import DUPLICATE_OF, Trail
from self_improve.store.entries.workspace import TITLES, Project, Workspace
from self_improve.store.ledger.lesson import Lesson
from self_improve.text.checks.phrasing import tell_apart
from self_improve.text.language.stance import stance

UNTOUCHED = "text"  # In `Lesson.written`: the digest of the entry, for as long as nobody else has edited it.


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
    orphans: list[Lesson] = field(default_factory=list)
    """Lessons that later evidence undid."""
    heirs: dict[str, str] = field(default_factory=dict)
    """By an orphan's key: the words of the judge's lesson that it went into."""
    returning: set[str] = field(default_factory=set)
    """The keys of lessons that get their entries back, should those be gone."""
    retired: list[str] = field(default_factory=list)
    """The ids of an earlier learner's entries that were found to be junk."""

    def updated(self, text: str) -> str:
        parsed = markdown.parse(text, self.file).entries
        self._entries = {entry.id: entry for entry in reversed(parsed)}
        self._texts: dict[str, str] = {}
        standing = [entry for entry in parsed if not outgrown.was_retired(entry)]
        self._by_key = {(entry.get("pattern-key"), _owner(entry)): entry for entry in standing}
        self._trail = Trail(standing, one_project=not Workspace(self.file.parent.parent).is_global)
        self._dialect = drafts.dialect_for(parsed, self.dialect)
        self._ids = drafts.Ids(self.kind, clock.day(clock.now()), {*self._entries, *self.used_ids}, self.random_ids)
        self._new: list[str] = []
        self.retired = []
        for lesson in sorted(self.lessons, key=lambda lesson: lesson.sightings[0].time):
            if lesson.entry_id:
                binding.follow(lesson, self._trail)
            if not lesson.entry_id:
                self._bind(lesson)
            elif lesson.key in self.returning and lesson.entry_id not in self._entries:
                self._add(lesson, wording.draft(lesson))
        by_entry: dict[str, list[Lesson]] = {}
        for lesson in self.lessons:
            by_entry.setdefault(lesson.entry_id, []).append(lesson)
        for entry_id, lessons in by_entry.items():
            if entry_id in self._entries:  # Otherwise the user deleted it.
                self._amend(self._entries[entry_id], lessons)
        needed = {*by_entry, *(entry.get(DUPLICATE_OF) for entry in parsed)}  # A teammate saw that lesson too.
        for orphan in self.orphans:
            entry = self._entries.get(orphan.entry_id)
            if entry and entry.id not in needed:
                self._let_go(entry, orphan)
        changed = [(self._entries[name], new) for name, new in self._texts.items() if name not in self._new]
        added = [self._block(name) for name in self._new]
        return edits.append(edits.replace(text, changed) or (TITLES[self.kind] if added else ""), added)

    def _let_go(self, entry: Entry, orphan: Lesson) -> None:
        if not outgrown.is_earlier(orphan):
            if orphan.written.get(UNTOUCHED) == _digest(entry.text):
                self._texts[entry.id] = ""
            elif outgrown.is_untouched(entry, orphan) and (heir := self.heirs.get(orphan.key)):
                note = f"{clock.day(clock.now())} the judge joined it to another: {heir}"
                self._texts[entry.id] = edits.with_status(entry, "superseded", note)
        elif outgrown.is_untouched(entry, orphan):
            self._texts[entry.id] = outgrown.retired(entry)
            self.retired.append(entry.id)
        elif outgrown.was_retired(entry):  # By a drain that was killed before it could note that.
            self.retired.append(entry.id)

    def _block(self, entry_id: str) -> str:
        entry = self._current(self._entries[entry_id])
        return edits.as_a_block(entry, entry.text)

    def _current(self, entry: Entry) -> Entry:
        text = self._texts.get(entry.id)
        return edits.alone(entry, text) if text else entry

    def _bind(self, lesson: Lesson) -> None:
        lesson.file, values = str(self.file), wording.values(lesson)
        best = lesson.best
        owners = (
            [*filter(None, [values[MACHINE]]), "global"] if best.everywhere else Project(best.project, best.repo).ids
        )
        known = next(filter(None, (self._by_key.get((values["Pattern-Key"], owner)) for owner in owners)), None)
        known = self._trail.standing_for(known) if known else self._trail.with_key(values["Pattern-Key"])
        if known:  # A teammate's, or ours from a drain that was killed before it could note that.
            lesson.entry_id = known.id
            if edits.says(known, values["summary"], values["fix"]):
                lesson.written = values | {UNTOUCHED: _digest(known.text)}
            return
        draft = wording.draft(lesson)
        if self.kind != "error" and self._meets_earlier_words(lesson, draft, owners):
            return
        lesson.entry_id = self._ids.take()
        self._add(lesson, draft)

    def _add(self, lesson: Lesson, draft: drafts.Draft) -> None:
        entry = markdown.parse(drafts.render(draft, lesson.entry_id, self._dialect, clock.now()), self.file).entries[0]
        self._entries[entry.id] = entry
        self._new.append(entry.id)
        lesson.written = wording.values(lesson) | {UNTOUCHED: _digest(entry.text)}

    def _meets_earlier_words(self, lesson: Lesson, draft: drafts.Draft, owners: list[str]) -> bool:
        """The same advice joins its entry. The opposite supersedes it, unless that entry is the newer word."""
        own, day = stance(lesson.best.summary), clock.day(lesson.sightings[-1].time)
        near = [self._current(entry) for entry in self._entries.values() if own.topic & stance(entry.summary).topic]
        mine = (*owners, "", wording.scope(lesson)["Scope"])
        near = [entry for entry in near if entry.get("paths") == draft.metadata["Paths"]]
        live = [entry for entry in near if entry.status not in RETIRED and not entry.is_muted]
        live = [entry for entry in live if _owner(entry) in (*mine, "global")]
        # Said again for every project, it needs an entry that the others can see.
        wide = [entry for entry in live if _owner(entry) in ("", "global") or not lesson.best.everywhere]
        alike = (entry for entry in wide if own.repeats(stance(entry.summary)))
        same = next((entry for entry in alike if not tell_apart(lesson.best.summary, entry.summary)), None)
        if same:
            lesson.entry_id = same.id
            return True
        opposed = [entry for entry in live if _owner(entry) in mine and own.opposes(stance(entry.summary))]
        self._supersede(opposed, draft, lesson.best.source, day)
        return False

    def _supersede(self, opposed: list[Entry], draft: drafts.Draft, source: str, day: str) -> None:
        if source != "user":  # An agent's conclusion does not overrule the user.
            opposed = [entry for entry in opposed if entry.source != "user" and entry.part("status")]
        if any(entry.get("verified") > day for entry in opposed):
            draft.status = "superseded"
            return
        opposed = [entry for entry in opposed if entry.part("status")]
        for entry in opposed:
            self._texts[entry.id] = edits.with_status(entry, "superseded", f"{day} the user said otherwise")
        draft.metadata["Supersedes"] = ", ".join(entry.id for entry in opposed)

    def _amend(self, original: Entry, lessons: list[Lesson]) -> None:
        entry = self._current(original)
        author = next((lesson for lesson in lessons if lesson.written), None)
        changes = _rewordings(entry, author, self.is_tracked) if author else {}
        if changes or not self.is_tracked or entry.id in self._new:
            counts = wording.counts(lessons)
            changes |= {name: value for name, value in counts.items() if _is_higher(value, entry.get(name))}
        if changes:
            self._texts[entry.id] = edits.with_values(entry, changes)
            if author and author.written.get(UNTOUCHED) == _digest(entry.text):
                author.written[UNTOUCHED] = _digest(self._texts[entry.id])


def _rewordings(entry: Entry, lesson: Lesson, is_tracked: bool) -> dict[str, str]:
    changes = {}
    for name, value in wording.values(lesson).items():
        if entry.get(REWORDED) and name in ("summary", "fix", "Check", "Source"):
            continue
        if is_tracked and value and entry.get(name) and (name == "Project-Id" or value.startswith("said.")):
            continue  # A first commit or a moved folder changes these, and the old ones still hold.
        now = {"summary": entry.summary, "fix": entry.fix}.get(name, entry.get(name))
        if now == edits.inert(lesson.written.get(name, "")) != edits.inert(value):
            changes[name] = value
        if name in changes or now == edits.inert(value):
            lesson.written[name] = value
    return changes


def _is_higher(ours: str, theirs: str) -> bool:
    """Counts and dates only rise, and only where the entry has them."""
    return theirs[:1].isdigit() and (len(ours), ours) > (len(theirs), theirs)


def _owner(entry: Entry) -> str:
    return entry.get("project-id") or entry.get(MACHINE) or entry.get("scope")


def _digest(text: str) -> str:
    return digest(" ".join(text.split()))

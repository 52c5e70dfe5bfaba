"""After a merge or a move, points this machine's lessons, rules and guards at the entries that now stand for them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from rapidfuzz import fuzz

from self_improve.drain import entry_ids
from self_improve.drain.drain import commit_learned
from self_improve.reflect import targets
from self_improve.store.disk import files, lines
from self_improve.store.disk.lines import Edit
from self_improve.store.entries import edits
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.identity import EntryFinder, says_the_same
from self_improve.store.entries.provenance import words_of
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson


def follow(book: Ledger, entries: list[Entry], may_write_checkout: bool = True) -> list[str]:
    """Hold the writer's lock. Returns what moved. Doing it twice changes nothing."""
    by_file: dict[Path, list[Entry]] = {}
    for entry in entries:
        by_file.setdefault(entry.file, []).append(entry)
    finders = {
        str(file): EntryFinder(own, not Workspace(file.parent.parent).is_global) for file, own in by_file.items()
    }
    moved = []
    for file, finder in finders.items():
        for lesson in book.lessons.in_file(file, with_evidence=False):
            old_id = lesson.entry_id
            if not lesson.ending and (_follow_own_advice(book, lesson, finder) or entry_ids.follow(lesson, finder)):
                book.lessons.set_due(lesson.id)
                entry_ids.store(book, lesson, finder.by_id.get(lesson.entry_id))
                moved.append(f"the lesson of {old_id} now counts for {lesson.entry_id or 'a new entry'}")
    for change in book.journal.changes():
        proposal, old_id = change.proposal, change.proposal.entry_id
        is_open = may_write_checkout or not targets.is_in_checkout(proposal.edit.file, proposal.project)
        if is_open and (new_id := _successor(proposal, finders)):
            if change.state == "applied" and proposal.edit.file and proposal.edit.new:
                _remark(proposal, new_id)
            _repoint(proposal, new_id)
            book.journal.save(change)
            moved.append(f"the {proposal.kind} of {old_id} now belongs to {new_id}")
    for proposal in book.journal.proposals().values():
        if new_id := _successor(proposal, finders):
            _repoint(proposal, new_id)
            book.journal.save(proposal)
    if moved:
        commit_learned(book)
    return moved


def _follow_own_advice(book: Ledger, lesson: Lesson, finder: EntryFinder) -> bool:
    """Returns whether it moved. What this user said stays their word where a teammate's entry now says it for them."""
    own = finder.by_id.get(lesson.entry_id)
    twin = finder.standing_for(own) if own else None
    if not (own and twin) or twin is own or own.kind != "learning" or own.source != twin.source:
        return False
    is_as_written = edits.says(own, lesson.written.get("summary", ""), lesson.written.get("fix", ""))
    is_ours = is_as_written or book.flags().get(About.WORDS.of(words_of(own)))
    if not (is_ours and says_the_same(own.summary, twin.summary) and says_the_same(own.fix, twin.fix)):
        return False
    if not edits.says(twin, own.summary, own.fix):  # A drain must not put this user's wording in the teammate's place.
        lesson.written = {}
    lesson.entry_id, lesson.is_vouched = twin.id, True
    book.set_flag(About.WORDS.of(words_of(twin)), True)
    return True


def move(book: Ledger, old: Entry, new: Entry) -> None:
    """The rules, guards and proposals of an entry that has gone to another file."""
    for change in book.journal.changes():
        if (proposal := change.proposal).is_about(old):
            if change.state == "applied" and proposal.edit.file and proposal.edit.new:
                _remark(proposal, new.id)
            _repoint(proposal, new.id)
            proposal.entry_file, change.after = str(new.file), ""  # Its snapshot has the old marker.
            book.journal.save(change)
    for proposal in book.journal.proposals().values():
        if proposal.is_about(old):
            _repoint(proposal, new.id)
            book.journal.save(replace(proposal, entry_file=str(new.file)))


def _successor(proposal: Proposal, finders: dict[str, EntryFinder]) -> str:
    finder = finders.get(proposal.entry_file)
    if not finder or not proposal.entry_id:
        return ""
    entry = finder.find(proposal.entry_id, proposal.pattern_key)
    renumbered = finder.once_called(proposal.entry_id)
    if renumbered and not (entry and proposal.pattern_key and entry.get("pattern-key") == proposal.pattern_key):
        # Written by hand, with no key: only its status and its words tell which of the namesakes was meant.
        entry = finder.standing_for(max(filter(None, [entry, *renumbered]), key=partial(_fit, proposal)))
    return entry.id if entry and entry.id != proposal.entry_id else ""


def _fit(proposal: Proposal, entry: Entry) -> tuple[bool, float]:
    words = max(fuzz.token_set_ratio(proposal.rule or proposal.title, text) for text in (entry.summary, entry.fix))
    return proposal.kind == "rule" and proposal.status != "waiting" and entry.status == "promoted", words


def _repoint(proposal: Proposal, new_id: str) -> None:
    old, new, edit = lines.marker(proposal.entry_id), lines.marker(new_id), proposal.edit
    proposal.entry_id, edit.old, edit.new = new_id, edit.old.replace(old, new), edit.new.replace(old, new)


def _remark(proposal: Proposal, new_id: str) -> None:
    """In a file that the team shares, another line with this marker may be the namesake's rule."""
    file = Path(proposal.edit.file)
    is_shared = bool(proposal.project) and Workspace(Path(proposal.project)).tracks(file)

    def change(text: str) -> str:
        for line in lines.marked(text, proposal.entry_id):
            if line == proposal.edit.new or not (is_shared or lines.has_line(text, proposal.edit.new)):
                new = line.replace(lines.marker(proposal.entry_id), lines.marker(new_id))
                return lines.applied(text, Edit(str(file), new, line))
        return text

    targets.check_place(proposal)
    files.edit(file, change)

"""Removes the traces that were found. Hold the writer's lock.

The tombstone comes first and the entries go last, so that after a kill the same `forget` finishes the job.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from self_improve.drain import drain
from self_improve.drain.page import UNTOUCHED
from self_improve.events import clock, codec
from self_improve.forget.traces import Traces, sources, sources_of
from self_improve.recall import guards
from self_improve.reflect import targets
from self_improve.store.disk import files, lines, locks, places
from self_improve.store.disk.lines import Edit
from self_improve.store.entries import edits, erasure, manual, markdown
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger import lesson_rows
from self_improve.store.ledger.change import Change, Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author, Lesson, Words
from self_improve.store.ledger.requests import Attach, Reword
from self_improve.store.problem import tried
from self_improve.text.stored_forms import Phrases

_OF_OUR_OWN = ("kind", "source", "reason", "host", "found_by", "ending", "file", "entry_id")
"""Columns with words of ours, or by which an entry is found."""


def forget(book: Ledger, traces: Traces) -> list[str]:
    """Returns why some files could not be changed. One that cannot does not keep the text in the others."""
    book.purge.overwrite_what_is_deleted()
    keys = {lesson.key for lesson in traces.lessons if lesson.words.key}
    keys |= {f"{seen.origin}|{seen.key}" for seen in book.sightings.all() if (seen.session, seen.event) in traces.named}
    book.tombstones.add(
        clock.now(), traces.phrases.texts, traces.events, keys, [known.entry for known in traces.entries]
    )
    book.commit()
    problems = tried([partial(_remove_rule, traces, file, line) for file, line in traces.rules])
    problems += tried([partial(files.remove, file) for file in traces.snapshots])
    problems += tried([partial(erasure.blank_lines, file, traces.is_in_line) for file in traces.logs])
    problems += tried(list(_from_the_ledger(book, traces)))
    book.commit()
    holders = {known.entry.file for known in traces.entries}
    notes = sorted(traces.notes.items(), key=lambda pair: pair[0] in holders)
    problems += tried([partial(_erase, traces, file, place) for file, place in notes])
    problems += tried([partial(guards.mark, [change.proposal for change in book.journal.in_force("guard")])])
    problems += map(str, drain.settle(book).problems)
    drain.commit_learned(book)
    book.purge.compact()
    return problems + tried([partial(files.remove, file) for file in Path(places.state("index")).glob("*")])


def _remove_rule(traces: Traces, file: Path, line: str) -> None:
    for change in (
        change for change in traces.journal if isinstance(change, Change) and change.proposal.edit.file == str(file)
    ):
        targets.check_place(change.proposal)

    def without(text: str) -> str:
        while lines.has_line(text, line):
            text = lines.applied(text, Edit(str(file), old=line))
        return text

    files.edit(file, without)


def _erase(traces: Traces, file: Path, place: Workspace | None) -> None:
    if place:
        place.check_inside(file)
    with locks.workspace(place.directory) if place and place.exists else nullcontext():
        files.edit(file, partial(traces.erased, file))


def _from_the_ledger(book: Ledger, traces: Traces) -> Iterator[Callable[[], object]]:
    """Yields what is left to do in the entries that stay."""
    _from_the_lessons(book, traces)
    for session in {session for lesson in traces.lessons for session, _ in sources(lesson)}:
        book.purge.learn_again(session)
    book.purge.drop_events(traces.events)
    book.purge.drop_rows(traces.phrases)
    for known in traces.entries:
        book.copies.drop(known.entry)
        book.lessons.reserve(known.entry.id)
    for session in {event.session for event in traces.events}:
        book.set_unrendered(session, True)
    for item in traces.journal:
        book.journal.drop(item)
        if isinstance(item, Change) and (Path(item.proposal.edit.file), item.proposal.edit.new) in traces.rules:
            yield partial(_demote, item.proposal)


def _from_the_lessons(book: Ledger, traces: Traces) -> None:
    gone, dropped = {lesson.id for lesson in traces.lessons}, {(event.session, event.id) for event in traces.events}
    entries = {(str(known.entry.file), known.entry.id) for known in traces.entries}
    for lesson in book.lessons.all(with_ended=True):
        events = {(item.session, item.event) for item in lesson.evidence}
        if lesson.id in gone or traces.phrases.are_in(lesson.words.key) or (events and events <= dropped):
            book.lessons.drop(lesson.id)
            if (lesson.written or lesson.is_vouched) and (lesson.file, lesson.entry_id) not in entries:
                # Only the ledger had the text, so its entry stays, and is still from this machine.
                words = Words(kind=lesson.words.kind)
                book.lessons.add_for_an_entry(words, lesson.file, lesson.entry_id, is_vouched=True)
        elif sources(lesson) & dropped:
            _without_events(book, lesson, dropped)
    book.purge.rewrite(partial(_blanked_cell, traces.phrases), ("lessons", "evidence"))


def _without_events(book: Ledger, lesson: Lesson, dropped: set[tuple[str, str]]) -> None:
    """A lesson that only shared a call with the text keeps its entry and its words, though it loses that evidence."""
    cited = book.lessons.evidence_of(lesson.id, "judge")
    book.lessons.apply(Attach(lesson.id, [item for item in cited if (item.session, item.event) not in dropped], cited))
    if lesson.author is Author.USER and (lesson.words.session, lesson.words.event) in dropped:
        old = lesson.words  # No drain rewords it, and its entry has the user's own words.
        bare = Words(kind=old.kind, key=old.key, project=old.project, repo=old.repo, everywhere=old.everywhere)
        book.lessons.apply(Reword(lesson.id, bare, Author.USER))
    if not lesson.written:
        return
    intact = [item for item in lesson.evidence if dropped.isdisjoint(sources_of(item))]
    lesson.is_vouched = True
    lesson.written.pop(UNTOUCHED, None)
    if not any(map(lesson.quotes, intact)):  # No later drain may take the fix out of the entry.
        lesson.written = {}
    book.lessons.set_entry(lesson)


def _blanked_cell(phrases: Phrases, column: str, cell: str) -> str:
    if column in lesson_rows.IN_JSON:
        return codec.dumps(_blanked(codec.loads(cell), phrases))
    return cell if column in _OF_OUR_OWN else phrases.blanked(cell)


def _blanked(value: Any, phrases: Phrases) -> Any:
    if isinstance(value, dict):
        return {name: _blanked(item, phrases) for name, item in value.items()}
    if isinstance(value, list):
        return [_blanked(item, phrases) for item in value]
    return phrases.blanked(value) if isinstance(value, str) else value


def _demote(proposal: Proposal) -> None:
    """The text was only in the rule's own words, so its entry goes back into the brief."""
    for entry in markdown.load(Path(proposal.entry_file)).entries if proposal.kind == "rule" else ():
        if (entry.id, entry.status) == (proposal.entry_id, "promoted"):
            manual.edit(entry, partial(edits.with_status, status="resolved"))

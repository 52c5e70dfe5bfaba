"""Cleans what an earlier redactor let through, once for each version of it. Hold the writer's lock.

Only what we wrote is changed. That it is done is noted last, so after a kill the next drain does it again.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from self_improve.continuity import blocks, daily, memory_files
from self_improve.drain import drain
from self_improve.events import codec
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import targets
from self_improve.store.disk import files, lines, places
from self_improve.store.entries import edits, erasure, manual
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import tried
from self_improve.store.state import faults
from self_improve.text.redaction import redact

_TEXTS = frozenset(
    """text output summary fix context error rule line title new old note facts check Check bad good replacement repairs
    why""".split()
)
_EVIDENCE = ("events", "sightings", "evidence", "lessons", "copies")
_OUR_OWN = re.compile(rf"^\W*(?:Pattern-Key|Project-Id|Machine)\b.*|\b(?:LRN|ERR|FEAT)-[\w-]+|{lines.RULE_SIGN}.*")
"""Ids, which can look like keys."""


def if_due() -> None:
    done = About.REDACTOR.of(redact.VERSION)
    with ledger.writing() as book:
        if done in book.flags():
            return
        book.purge.overwrite_what_is_deleted()
        before = book.changes
        everywhere = catalog.all_workspaces([Workspace(Path(root)) for root in book.purge.projects() if root])
        # The entries come first: once a lesson is dropped, nothing shows that its entry is ours.
        ours = [known for known in catalog.load(everywhere, book=book, forgiving=True).known if known.was_ours]
        problems = tried(
            [partial(_clean, book, known) for known in ours if _entry(known, known.entry) != known.entry.text]
        )
        book.purge.rewrite(_cell, _EVIDENCE)
        if book.changes != before:  # Advice that has lost its value is no lesson any more.
            book.purge.learn_all_again()
            drain.settle(book)
        for problem in problems + tried(list(_steps(book, everywhere))):
            faults.log("drain", f"a file was not searched for secrets again: {problem} `forget` can take one out.")
        book.purge.rewrite(_cell, ("proposals", "changes"))
        if book.changes != before:
            drain.commit_learned(book)
            book.purge.compact()
            tried([partial(files.remove, file) for file in Path(places.state("index")).glob("*")])
        book.set_flag(done, True)


def _cell(column: str, cell: str) -> str:
    if column == "facts":
        cleaned = _value(codec.loads(cell), is_text=True)
        return cell if cleaned == codec.loads(cell) else codec.dumps(cleaned)
    if column in _TEXTS and column != "text":  # That one, of a copy, is in JSON.
        return str(_value(cell, is_text=True))
    return _record(cell)


def _record(cell: str) -> str:
    try:
        record = codec.loads(cell) if cell.startswith("{") else {}
    except ValueError:
        return cell
    cleaned = record if record.get("kind") in ("shown", "cost") else _value(record, is_text=False)
    return cell if cleaned == record else codec.dumps(cleaned)


def _value(value: Any, is_text: bool) -> Any:
    if isinstance(value, dict):
        return {name: _value(item, is_text or name in _TEXTS) for name, item in value.items()}
    if isinstance(value, list):
        return [_value(item, is_text) for item in value]
    is_a_digest = isinstance(value, str) and re.fullmatch(r"[0-9a-f]{16}", value)
    return _masked(value) if is_text and isinstance(value, str) and not is_a_digest else value


def _masked(text: str) -> str:
    pieces, at = [], 0
    for own in _OUR_OWN.finditer(text):
        pieces += [redact.redact(text[at : own.start()]), own[0]]
        at = own.end()
    return "".join(pieces) + redact.redact(text[at:])


def _lines(text: str, is_ours: Callable[[str], object]) -> str:
    return re.sub(r"[^\r\n]+", lambda line: _masked(line[0]) if is_ours(line[0]) else line[0], text)


def _clean(book: Ledger, known: KnownEntry) -> None:
    if known.is_ours:
        catalog.vouch(book, edits.alone(known.entry, _entry(known, known.entry)))
    manual.edit(known.entry, partial(_entry, known))


def _steps(book: Ledger, everywhere: list[Workspace]) -> Iterator[Callable[[], object]]:
    for change in book.journal.in_force("rule", "skill"):
        yield partial(_rule, change.proposal)
    for file in Path(places.state("snapshots")).glob("*"):
        yield partial(files.edit, file, partial(_lines, is_ours=lines.marked))
    for log in Path(places.state("pending")).glob("*"):
        yield partial(erasure.blank_lines, log, lambda line: _record(line) != line, book.offset(str(log)))
    yield from (partial(_notes, place) for place in everywhere)


def _entry(known: KnownEntry, entry: Entry) -> str:
    """Words that the user has put in place of ours are theirs to keep."""
    theirs = f"{entry.summary} {entry.fix}" if known.lesson and not known.is_as_written else ""
    return _lines(entry.text, lambda line: " ".join(line.split()).rpartition("**: ")[2] not in theirs)


def _rule(proposal: Proposal) -> None:
    targets.check_place(proposal)
    files.edit(Path(proposal.edit.file), partial(_lines, is_ours=proposal.edit.new.__eq__))


def _notes(place: Workspace) -> None:
    """Older versions also left these open to other users, and hid the user's own from git."""
    for file in (path for path in daily.files_in(place.base) if not place.leads_out(path)):
        files.edit(file, partial(_lines, is_ours=daily.LINE.match))
        if daily.is_ours(file):
            files.make_private(file)
    for file in (place.base / "memory" / name for name in (memory_files.STATE, memory_files.BUFFER)):
        if file.is_file() and not place.leads_out(file):
            blocks.reword(file, _masked)
    if not place.is_global:
        memory_files.keep_from_git(place.base)

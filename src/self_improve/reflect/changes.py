"""Applies a proposal and rolls it back. Hold the writer's lock.

The journal says what is about to happen before it does, and `recover` finishes what a kill left half done.
"""

from __future__ import annotations

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from self_improve.drain.drain import commit_learned
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.recall import guards
from self_improve.reflect import generalise, targets
from self_improve.store.disk import files, lines, locks, places
from self_improve.store.entries import edits, manual, markdown
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import RULE_LENGTH, Change, Proposal, ProposalStatus
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Busy, Refused

_ONE_LINE = {"type": "string", "pattern": r"^[^\r\n]*\Z"}
_SCHEMA = {
    "properties": {
        "rule": _ONE_LINE | {"maxLength": RULE_LENGTH, "not": {"pattern": "<!--|-->"}},
        "risk": {"enum": ["low", "medium", "high"]},
        "edit": {"properties": {"new": _ONE_LINE, "old": _ONE_LINE, "published": {"items": _ONE_LINE}}},
    }
}


@contextmanager
def writing() -> Iterator[Ledger]:
    """The ledger under the writer's lock, with nothing left half done."""
    with locks.writer(), ledger.writing() as book:
        recover(book)
        yield book


@contextmanager
def _ready_to_mark(proposal: Proposal) -> Iterator[None]:
    """A rule and its entry's status change together, so whatever stops the second must come up before the first."""
    file = Path(proposal.entry_file)
    is_marked = proposal.kind in ("rule", "removal", "retraction") and file.is_file()
    if not is_marked or (proposal.kind == "rule" and _is_no_news_to_the_team(proposal)):
        yield
        return
    Workspace(file.parent.parent).check_inside(file)
    files.check_writable(file)
    with locks.workspace(file.parent):
        yield


def apply(book: Ledger, proposal: Proposal, by: str, note: str = "", day: str = "") -> Change:
    _check(proposal)
    with _ready_to_mark(proposal):
        return _apply(book, proposal, Change(secrets.token_hex(6), clock.now(), proposal, by, note=note, day=day))


def _apply(book: Ledger, proposal: Proposal, change: Change) -> Change:
    for old in book.journal.in_force("guard") if proposal.kind == "guard" and proposal.entry_id else ():
        if (old.proposal.entry_file, old.proposal.entry_id) == (proposal.entry_file, proposal.entry_id):
            roll_back(book, old)
    entry = _entry(proposal)
    change.old_status = entry.status if entry else ""
    file = Path(proposal.edit.file)
    if proposal.edit.file:
        targets.check(proposal)
        before = files.read_bytes(file)
        if proposal.edit.old and not proposal.edit.new:  # Where to put it back, should the file have changed by then.
            proposal.edit.section = lines.section_of(files.read(file), proposal.edit.old)
        after = files.recoded(before, lambda text: lines.applied(text, proposal.edit))
        change.existed, change.after = file.exists(), _digest(after)
        files.write(_snapshot(change), before)
    book.journal.save(change)
    book.commit()
    if proposal.edit.file:
        try:
            targets.keep_from_git(file)
            if not files.write(file, after, replacing=before):
                raise Busy(f"{file} was saved by something else just now. Nothing changed; try again.")
        except (OSError, Busy, Refused):
            _forget(book, change)
            raise
    _finish(book, change)
    return change


def _check(proposal: Proposal) -> None:
    from jsonschema import Draft202012Validator

    for error in Draft202012Validator(_SCHEMA).iter_errors(vars(proposal) | {"edit": vars(proposal.edit)}):
        raise Refused(f"Proposal {proposal.id} is malformed: {error.message}. Reject it.")


def _finish(book: Ledger, change: Change) -> None:
    proposal, where = change.proposal, places.shown(change.proposal.edit.file)
    if proposal.project:
        where = places.shown(proposal.edit.file.removeprefix(proposal.project + os.sep))
    if proposal.kind == "rule" and not _is_no_news_to_the_team(proposal):
        _mark(proposal, "promoted", "", where)
    elif proposal.kind == "removal" and change.old_status == "promoted":
        _mark(proposal, "resolved", change.note or f"its rule was taken out of {where}", day=change.day)
    elif proposal.kind == "retraction":
        _mark(proposal, "revoked", change.note)
    is_a_removal = proposal.kind in ("removal", "retraction") and proposal.edit.file
    for other in book.journal.proposals().values() if is_a_removal else ():
        if (other.entry_id, other.edit.file, other.status) == (proposal.entry_id, proposal.edit.file, "applied"):
            book.journal.save(replace(other, status="rolled_back" if change.by == "user" else "retired"))
    for other in (
        book.journal.waiting(proposal.project) if proposal.kind in ("rule", "guard") and proposal.entry_id else ()
    ):
        if (other.kind, other.entry_file, other.entry_id) == (proposal.kind, proposal.entry_file, proposal.entry_id):
            book.journal.drop(other)
    if proposal.kind == "global":
        generalise.add_entry(book, proposal)
    if proposal.kind == "guard":
        guards.mark([proposal, *(change.proposal for change in book.journal.in_force("guard"))])
    _note_what_is_published(book, proposal, True)
    change.state = "applied"
    _record(book, change, "applied")


def _note_what_is_published(book: Ledger, proposal: Proposal, is_published: bool) -> None:
    for name, line in proposal.details["lines"].items() if proposal.kind == "publication" else ():
        for subject in (About.PUBLISHED.of(name), About.PUBLISHED.of(digest(line))):
            book.set_flag(subject, is_published and bool(line))


def _is_no_news_to_the_team(proposal: Proposal) -> bool:
    """A shared entry must not claim a rule that only this user has: each teammate earns their own."""
    entries, rules = Path(proposal.entry_file), Path(proposal.edit.file)
    is_personal = ".local." in rules.name or not targets.is_in_checkout(str(rules), proposal.project)
    return is_personal and not proposal.by_hand and Workspace(entries.parent.parent).tracks(entries)


def roll_back(book: Ledger, change: Change) -> str:
    """Returns a remark on what had to stay, if anything."""
    with _ready_to_mark(change.proposal):
        return _roll_back(book, change)


def _roll_back(book: Ledger, change: Change) -> str:
    proposal, remark = change.proposal, ""
    if proposal.edit.file:
        targets.check_place(proposal)
    change.state = "undoing"
    book.journal.save(change)
    book.commit()
    if proposal.edit.file:
        remark = _restore(change, Path(proposal.edit.file))
    if proposal.kind == "global":
        remark = generalise.remove_entry(book, proposal)
    entry, after_a_removal = _entry(proposal), "revoked" if proposal.details.get("revokes") else "resolved"
    if entry and proposal.kind == "rule" and entry.status == "promoted" and not (remark or proposal.edit.old):
        _mark(
            proposal, change.old_status if change.old_status != "promoted" else "resolved", "its rule was rolled back"
        )
    elif entry and proposal.kind == "removal" and (change.old_status, entry.status) == ("promoted", after_a_removal):
        _mark(proposal, "promoted", "its rule was put back")
    elif entry and proposal.kind == "retraction" and entry.status == "revoked":
        _mark(proposal, change.old_status, "the user put it back")
    elif proposal.kind == "guard":
        guards.mark([change.proposal for change in book.journal.in_force("guard")])
    _note_what_is_published(book, proposal, False)
    change.state = "undone"
    _record(book, change, "rolled_back")
    return remark


def _restore(change: Change, file: Path) -> str:
    edit, now = change.proposal.edit, files.read_bytes(file)
    if _digest(now) == change.after and _snapshot(change).exists():
        if not change.existed:
            files.remove(file)
            return ""
        if files.write(file, _snapshot(change).read_bytes(), replacing=now):
            return ""
    if file.exists():
        files.edit(file, lambda text: lines.undone(text, edit))
    reworded = (
        change.proposal.entry_id
        and edit.new
        and not edit.old
        and lines.marked(files.read(file), change.proposal.entry_id)
    )
    return f"The line in {file} has been reworded since, so it stays. `unpromote` takes it out." if reworded else ""


def recover(book: Ledger) -> None:
    for change in book.journal.changes():
        edit = change.proposal.edit
        if change.state == "undoing":
            roll_back(book, change)
        elif change.state == "applying":
            text = files.read(Path(edit.file)) if edit.file else ""
            (_finish if not edit.file or lines.is_applied(text, edit) else _forget)(book, change)


def _forget(book: Ledger, change: Change) -> None:
    book.journal.drop(change)
    book.commit()
    _snapshot(change).unlink(missing_ok=True)


def _record(book: Ledger, change: Change, status: ProposalStatus) -> None:
    book.journal.save(change)
    book.journal.save(replace(change.proposal, status=status, reason="", time=clock.now()))
    # An index that lacks a new rule merely repeats it in the brief, so no hook has to wait for a large one's rebuild.
    commit_learned(book)


def _entry(proposal: Proposal) -> Entry | None:
    entries = markdown.load(Path(proposal.entry_file)).entries if proposal.entry_file else []
    return next((entry for entry in entries if entry.id == proposal.entry_id), None)


def _mark(proposal: Proposal, status: str, note: str, promoted: str = "", day: str = "") -> None:
    def change(entry: Entry) -> str:
        text = edits.with_status(entry, status, note and f"{day or clock.day(clock.now())} {note}")
        return edits.with_values(edits.without(edits.alone(entry, text), "Promoted"), {"Promoted": promoted})

    entry = _entry(proposal)
    if entry and entry.part("status"):
        manual.edit(entry, change)


def _snapshot(change: Change) -> Path:
    return Path(places.state("snapshots", change.id))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

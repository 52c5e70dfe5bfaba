"""`edit` and `mute`: a change to one lesson, which its rule follows. Hold the writer's lock."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from self_improve.drain.drain import commit_learned
from self_improve.learn import entry_values
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import changes, promotion
from self_improve.store.disk import files, lines, places
from self_improve.store.disk.lines import Edit
from self_improve.store.entries import edits, manual
from self_improve.store.entries.entry import FIELDS, MUTED, NO_FIX, REWORDED, Entry
from self_improve.store.ledger.change import RULE_LENGTH, Change
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author
from self_improve.store.ledger.requests import Reword
from self_improve.store.problem import Refused
from self_improve.text.checks import from_advice

_MUTED = "it was muted"


def reword(book: Ledger, known: KnownEntry, words: str, checkout: str, by_the_user: bool) -> list[str]:
    """Returns what else the user should know. An agent's words lend themselves no trust, and change no rule."""
    entry = known.entry
    is_guarded = any(change.proposal.is_about(entry) for change in book.journal.in_force("guard"))
    values = {"summary": words, "fix": NO_FIX if entry.dialect == FIELDS else "", REWORDED: str(known.today)}
    if entry.kind == "error":  # A learning's title is its category.
        values["title"] = entry_values.title(words)
    if entry.get("check") and not is_guarded:
        values["Check"] = from_advice.compiled(words)
    if not by_the_user:
        values["Source"] = "inferred"
    manual.edit(entry, partial(edits.with_values, values=values))
    remarks = []
    if by_the_user:
        now = replace(known, entry=edits.alone(entry, edits.with_values(entry, values)))
        lesson = catalog.vouch(book, now.entry)
        book.lessons.apply(Reword(lesson.id, lesson.words, Author.USER))
        if now.is_unsafe:
            book.set_flag(now.approval_key, True)
        remarks = [_reword_rule(book, known, rule, line, words) for rule, line in _rules(book, entry)]
    if _other_rules(book, entry, checkout) or (not by_the_user and any(_rules(book, entry))):
        remarks.append(f"Its rule has the old words. `self-improve-hook unpromote {entry.id}` takes that out.")
    if is_guarded:
        remarks.append(f"Its guard stops the same calls. `self-improve-hook guard {entry.id} --remove` lifts it.")
    _withdraw_proposals(book, entry, checkout)
    return remarks


def _reword_rule(book: Ledger, known: KnownEntry, rule: Change, line: str, words: str) -> str:
    old, file = rule.proposal, rule.proposal.edit.file
    if len(words) <= RULE_LENGTH and "<!--" not in words and "-->" not in words:
        edit = Edit(file, lines.rule_line(edits.inert(words), old.entry_id), line)
        title = f"Updated rule: {words.rstrip('.')}"
        try:
            changes.apply(book, replace(old, title=title, rule=edits.inert(words), edit=edit), "user")
            return f"Its rule in {places.shown(file)} says so too."
        except Refused:
            pass  # The file has no room.
    _take_out(book, known, rule, line, "it was reworded")
    return f"These words do not fit in {places.shown(file)}, so its rule is out, and the brief has them."


def mute(book: Ledger, known: KnownEntry, checkout: str) -> list[str]:
    """In the user's own workspace the entry says so. In a project's, which a team reads, only the ledger does."""
    entry = known.entry
    if known.workspace.is_global:
        manual.edit(entry, partial(edits.with_values, values={MUTED: str(known.today)}))
    else:
        book.set_flag(known.mute_key, True)
    remarks = []
    for rule, line in _rules(book, entry):
        _take_out(book, known, rule, line, _MUTED)
        remarks.append(f"Its rule is out of {places.shown(rule.proposal.edit.file)}.")
    for file in _other_rules(book, entry, checkout):
        remarks.append(f"{file} has a rule for it that was not written here. `unpromote {entry.id}` takes that out.")
    _withdraw_proposals(book, entry, checkout)
    return remarks


def unmute(book: Ledger, known: KnownEntry) -> list[str]:
    entry = known.entry
    if entry.get(MUTED):
        manual.edit(entry, lambda entry: edits.without(entry, MUTED).text)
    book.set_flag(known.mute_key, False)
    remarks = []
    for removal in reversed(book.journal.in_force("removal")):
        if removal.note == _MUTED and removal.proposal.is_about(entry):
            changes.roll_back(book, removal)
            remarks.append(f"Its rule is back in {places.shown(removal.proposal.edit.file)}.")
    commit_learned(book)
    return remarks


def _withdraw_proposals(book: Ledger, entry: Entry, checkout: str) -> None:
    """They were for the lesson as it was. The next reflection makes those that still hold."""
    root = places.main_checkout(checkout)
    for proposal in book.journal.waiting(root):
        if proposal.is_about(entry):
            book.journal.drop(proposal)
    book.set_due(root, True)
    commit_learned(book)


def _rules(book: Ledger, entry: Entry) -> Iterator[tuple[Change, str]]:
    """Each line that the journal shows we wrote for it, with the latest change to that file."""
    written = (change for change in book.journal.changes() if change.proposal.kind in ("rule", "skill"))
    latest = {change.proposal.edit.file: change for change in written if change.proposal.is_about(entry)}
    for file, change in latest.items():
        yield from ((change, line) for line in lines.marked(files.read(Path(file)), entry.id))


def _other_rules(book: Ledger, entry: Entry, checkout: str) -> list[str]:
    own = {Path(rule.proposal.edit.file).resolve() for rule, _ in _rules(book, entry)}
    holders = promotion.holders(entry, checkout, book.journal)
    return [places.shown(str(file)) for file, _ in holders if file.resolve() not in own]


def _take_out(book: Ledger, known: KnownEntry, rule: Change, line: str, why: str) -> None:
    title, edit = f"Took out the rule of {known.entry.id}", Edit(rule.proposal.edit.file, old=line)
    changes.apply(book, promotion.proposal_for("removal", title, known, rule.proposal.project, edit), "user", why)

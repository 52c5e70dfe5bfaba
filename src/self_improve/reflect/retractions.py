"""Advice that the user takes back leaves at once, with its rule and its guard. One `rollback` brings all three back."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import changes, targets
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import files, lines
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger import ledger
from self_improve.store.ledger.flags import About
from self_improve.store.state import notices
from self_improve.text.excerpt import one_line
from self_improve.text.language import retraction
from self_improve.text.language.stance import stance
from self_improve.text.language.terms import terms

if TYPE_CHECKING:
    from self_improve.text.language.retraction import Form

_SAYS_LITTLE = frozenset(terms("file folder directory under inside directly straight edit hand manually repo project"))
_JUST_NOW = 1800
"""Seconds, for which `that` can mean a lesson that the agent was given."""


def settle(reflection: Reflection) -> list[str]:
    """Returns the ids of the entries that went. A sentence that fits none, or several equally, takes nothing back."""
    book, gone = reflection.book, list[str]()
    flags = book.flags()
    for said in book.retractions():
        mark = About.RETRACTION.of(said.session, said.id)
        if said.origin != reflection.project.origin or mark in flags:
            continue
        known = _meant(reflection, said)
        if known and known.workspace.is_only_read:
            _mute(reflection, known)
        elif known and not reflection.may_write(known):
            continue
        elif known:
            take_back(reflection, known, said.text)
            gone.append(known.entry.id)
            reflection.reload()
        book.set_flag(mark, True)
    return gone


def _mute(reflection: Reflection, known: KnownEntry) -> None:
    """The team's file stays as it is, since this person has not chosen to write there."""
    reflection.book.set_flag(known.mute_key, True)
    what, undo = one_line(known.entry.summary, 160), f"`self-improve-hook mute {known.entry.id} --undo`"
    notices.put(notices.MUTED, f'Taken back for you alone, and left in the team\'s file: "{what}" {undo} undoes it.')
    reflection.reload()


def take_back(reflection: Reflection, known: KnownEntry, words: str) -> None:
    """`words` are the user's. A rule that they have reworded, or a second one, is left to `retire.removals`."""
    rules = (
        change.proposal for change in reflection.book.journal.in_force("rule") if change.proposal.is_about(known.entry)
    )
    edits = (
        proposal.edit
        for proposal in rules
        if reflection.attended or not targets.is_in_checkout(proposal.edit.file, proposal.project)
    )
    rule = next(
        (Edit(edit.file, old=edit.new) for edit in edits if lines.has_line(files.read(Path(edit.file)), edit.new)),
        Edit(),
    )
    title = f'Taken back: "{one_line(known.entry.summary, 160)}"'
    proposal = reflection.proposal("retraction", title, [known], risk="low", edit=rule)
    changes.apply(reflection.book, proposal, by="prompt", note=f"the user took it back: {one_line(words, 160)}")


def _meant(reflection: Reflection, said: Event) -> KnownEntry | None:
    claims = retraction.claims(said.text)
    standing = [
        known
        for known in reflection.known
        if known.is_active and known.entry.part("status") and _stood_before(known, said)
    ]
    fits = [(max((_fit(known, *claim) for claim in claims), default=0), known) for known in standing]
    if best := max((fit for fit, _ in fits), default=0):
        found = [known for fit, known in fits if fit == best]
        return found[0] if len(found) == 1 else None
    bare = {form for form, subject in claims if not subject} & {"named", "unsaid"}
    return _just_mentioned(reflection, said, standing, "named" in bare) if bare else None


def _stood_before(known: KnownEntry, said: Event) -> bool:
    """And the user has not given it again since."""
    if known.entry.kind == "feature":
        return False
    if not known.evidence:
        return str(known.first_day) <= clock.day(said.time)
    return known.evidence[-1 if known.is_users_word else 0].time < said.time


def _fit(known: KnownEntry, form: Form, subject: frozenset[str]) -> float:
    """`npm is fine` takes back `never npm`. It leaves `never npm publish` and `always npm` alone."""
    if form == "unsaid" or (form != "named" and known.entry.kind == "error"):  # Evidence yields only to plain words.
        return 0
    said = stance(f"{known.entry.summary}; {known.entry.fix}"[:1000])
    own, topic = subject - _SAYS_LITTLE, said.topic | {*terms(known.entry.id)}
    side = (topic if form == "named" else said.rejects if form == "allowed" else said.wants) - _SAYS_LITTLE
    if not own or not side or len(own & topic) < (0.66 if form == "named" else 1) * len(own):
        return 0
    share = len(own & side) / len(side)
    if form == "allowed" and "edit" in said.rejects - subject:  # That files are fine is no leave to edit them.
        return 0
    if form == "allowed":
        return share if share > 0.5 and own.isdisjoint(said.wants - said.rejects) else 0
    return share if form == "named" or (len(own & side) > (form == "ceased") and share >= 0.5) else 0


def _just_mentioned(
    reflection: Reflection, said: Event, standing: list[KnownEntry], or_shown: bool
) -> KnownEntry | None:
    """What the user gave in their last prompt, or the one lesson that the agent was given since."""
    events = [
        event
        for event in ledger.decoded(reflection.book.records(said.session))
        if 0 < said.time - event.time < _JUST_NOW
    ]
    since = max(
        (event.time for event in events if event.kind in ("prompt", "request") or event.cue == "request"), default=0
    )
    shown = [event.text for event in events if event.kind == "shown" and event.time >= since and or_shown]
    found = [known for known in standing if [known.name] == shown[-1:]]
    found = found or [
        known for known in standing if known.is_users_word and any(seen.time == since for seen in known.evidence)
    ]
    return found[0] if len(found) == 1 else None

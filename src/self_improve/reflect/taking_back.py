"""Advice that the user takes back leaves at once, with its rule and its guard. One `rollback` brings all three back."""

from __future__ import annotations

from pathlib import Path

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import changes, targets
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import files, lines
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger import ledger
from self_improve.store.ledger.verdicts import About
from self_improve.text.excerpt import one_line
from self_improve.text.language import retraction
from self_improve.text.language.stance import stance
from self_improve.text.language.terms import terms

_SAYS_LITTLE = frozenset(terms("file folder directory under inside directly straight edit hand manually repo project"))
_JUST_NOW = 1800
"""Seconds, for which `that` can mean a lesson that the agent was given."""


def settle(reflection: Reflection) -> list[str]:
    """Returns the ids of the entries that went. A sentence that fits none, or several equally, takes nothing back."""
    book, gone = reflection.book, list[str]()
    verdicts = book.verdicts()
    for said in book.retractions():
        mark = About.RETRACTION.of(said.session, said.id)
        if said.project != reflection.project.root or mark in verdicts:
            continue
        known = _meant(reflection, said)
        if known and not reflection.may_write(known):
            continue
        if known:
            take_back(reflection, known, said.text)
            gone.append(known.entry.id)
            reflection.reload()
        book.set_verdict(mark, True)
    return gone


def take_back(reflection: Reflection, known: KnownEntry, words: str) -> None:
    """`words` are the user's. A rule that they have reworded, or a second one, is left to `retire.removals`."""
    rules = (it.proposal for it in reflection.book.journal.in_force("rule") if it.proposal.is_about(known.entry))
    edits = (it.edit for it in rules if reflection.attended or not targets.is_in_checkout(it.edit.file, it.project))
    rule = next(
        (Edit(it.file, old=it.new) for it in edits if lines.has_line(files.read(Path(it.file)), it.new)), Edit()
    )
    title = f'Taken back: "{one_line(known.entry.summary, 160)}"'
    proposal = reflection.proposal("retraction", title, [known], risk="low", edit=rule)
    changes.apply(reflection.book, proposal, by="prompt", note=f"the user took it back: {one_line(words, 160)}")


def _meant(reflection: Reflection, said: Event) -> KnownEntry | None:
    form, clauses = retraction.form_of(said.text), retraction.subject_of(said.text)
    standing = [it for it in reflection.known if it.is_live and it.entry.part("status") and _stood_before(it, said)]
    if not clauses:
        return _just_mentioned(reflection, said, standing) if form == "named" else None
    if form != "named":  # Only the word of the one who gave it, or an explicit one, outweighs evidence.
        standing = [it for it in standing if it.entry.kind == "learning"]
    fits = [(max(_fit(it, subject, form) for subject in clauses), it) for it in standing]
    best = max((fit for fit, _ in fits), default=0)
    found = [known for fit, known in fits if fit == best > 0]
    return found[0] if len(found) == 1 else None


def _stood_before(known: KnownEntry, said: Event) -> bool:
    """And the user has not given it again since."""
    if known.entry.kind == "feature":
        return False
    if not known.sightings:
        return str(known.first_day) <= clock.day(said.time)
    return known.sightings[-1 if known.is_users_word else 0].time < said.time


def _fit(known: KnownEntry, subject: frozenset[str], form: str | None) -> float:
    """`npm is fine` takes back `never npm`. It leaves `never npm publish` and `always npm` alone."""
    said = stance(f"{known.entry.summary}; {known.entry.fix}"[:1000])
    own, topic = subject - _SAYS_LITTLE, said.topic | {*terms(known.entry.id)}
    side = (topic if form == "named" else said.rejects if form == "allowed" else said.wants) - _SAYS_LITTLE
    if not own or not side or len(own & topic) < (0.66 if form == "named" else 1) * len(own):
        return 0
    share = len(own & side) / len(side)
    if form == "allowed":
        return share if share > 0.5 and own.isdisjoint(said.wants - said.rejects) else 0
    return share if form == "named" or (len(own & side) > (form == "ceased") and share >= 0.5) else 0


def _just_mentioned(reflection: Reflection, said: Event, standing: list[KnownEntry]) -> KnownEntry | None:
    """What the user gave in their last prompt, or the one lesson that the agent was given since."""
    events = [it for it in ledger.decoded(reflection.book.records(said.session)) if it.time < said.time]
    for event in (it for it in reversed(events) if said.time - it.time < _JUST_NOW):
        if event.kind == "shown":
            return next((it for it in standing if it.name == event.text), None)
        if event.kind in ("prompt", "request") or event.cue == "request":
            given = [it for it in standing if any(seen.time == event.time for seen in it.sightings)]
            if given or not any(it.kind == "shown" and it.time == event.time for it in events):
                return given[0] if len(given) == 1 else None
    return None

"""The approved guards, as the hooks get them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from self_improve.recall import brief
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.serving import usable
from self_improve.store.disk import files, places
from self_improve.store.ledger.change import Proposal
from self_improve.store.state import guarded
from self_improve.text.checks import keywords, vocabulary

if TYPE_CHECKING:
    from self_improve.store.state.guarded import Marker

Trigger = dict[str, Any]
_IN_EVERY_PAYLOAD = '"'


def as_written(known: KnownEntry) -> Trigger:
    """The entry's Check, as a guard's trigger."""
    return {"check": " ".join(known.entry.get("check").split()), "paths": known.entry.get("paths")}


def in_force(known: KnownEntry, approved: Trigger) -> Trigger:
    """An edit of the user's counts at once. One that cannot be read, or may be a teammate's, leaves it as approved."""
    written = as_written(known)
    if not written["check"]:
        return {}
    if written == approved or vocabulary.fault_in(written["check"]):
        return approved
    return approved if known.is_foreign or known.workspace.tracks(known.entry.file) else written


def for_the_index(approved: list[Proposal], live: list[KnownEntry], is_overheard: bool) -> dict[str, Any]:
    """A guard is the user's own decision, so no other entry overrules it. A Check does not fade either."""
    pairs = [(known, it.trigger) for it in approved for known in live if it.is_about(known.entry)]
    learned = [
        _of_a_failure(known, trigger)
        for known, trigger in pairs
        if "check" not in trigger and usable([known]) and (known.is_impersonal or not is_overheard)
    ]
    held = [(known, now) for known, trigger in pairs if "check" in trigger and (now := in_force(known, trigger))]
    with suppress(OSError):  # Where nothing can be written, the gates go by the Check as it was approved.
        for marker, words in _marks([*(it for _, it in held), *(it["bad"] for it in learned)]).items():
            guarded.add(marker, words)
    checks = [_of_a_check(known, trigger, is_overheard) for known, trigger in held]
    return {"guards": learned, "checks": checks, "on request": sorted({it for one in checks for it in one["requests"]})}


def _of_a_failure(known: KnownEntry, trigger: Trigger) -> dict[str, Any]:
    """If the fix has changed since the user approved a rewrite, the guard only refuses."""
    best = known.lesson.best if known.lesson else None
    still_holds = best is not None and best.fix == known.entry.fix and best.bad.get("swap") == trigger.get("swap")
    return {"name": known.name, "bad": trigger, "rewrite": still_holds and "swap" in trigger, "line": brief.line(known)}


def _of_a_check(known: KnownEntry, trigger: Trigger, is_overheard: bool) -> dict[str, Any]:
    clauses, is_private = vocabulary.parse(trigger["check"]), is_overheard and not known.is_impersonal
    return trigger | {
        "name": known.name,
        "id": known.entry.id,
        "line": "The owner does not allow this." if is_private or known.is_withheld else brief.line(known),
        "everywhere": not known.project_name,
        "is firm": known.entry.kind != "error" or known.is_users_word,
        "signs": [sign for it in clauses for sign in keywords.in_a_command(it)],
        "edit signs": [sign for it in clauses for sign in keywords.in_an_edit(it)],
        "looks back": any(it.looks_back for it in clauses),
        "ends turns": any("finishing" in it.where for it in clauses),
        "requests": [term for it in clauses for term in keywords.in_a_request(it)],
    }


def mark(approved: list[Proposal]) -> None:
    """Afresh, for all projects. The next hook adds the words of a Check that was edited since."""
    for marker, words in _marks(it.trigger for it in approved).items():
        file = Path(places.state(marker))
        if Path(places.state("profiles")).is_dir():  # Another profile's guards may need the other words.
            guarded.add(marker, words)
        elif words:
            files.write(file, "".join(f"{word}\n" for word in sorted(words)).encode())
        elif file.is_file():
            files.remove(file)


def _marks(triggers: Iterable[Trigger]) -> dict[Marker, set[str]]:
    marks: dict[Marker, set[str]] = {marker: set() for marker in guarded.MARKERS}
    for trigger in triggers:
        marks["guarded"].update(trigger.get("start", ())[:1])
        for clause in vocabulary.parse(trigger["check"]) if "check" in trigger else ():
            marks["guarded"].update(it.removeprefix("^") or _IN_EVERY_PAYLOAD for it in keywords.in_a_command(clause))
            marks["guarded-edits"].update(it or _IN_EVERY_PAYLOAD for it in keywords.in_an_edit(clause))
            marks["guarded-turns"].update({"finishing"}.intersection(clause.where))
    return marks

"""The approved guards: which Check each of them holds to, and how the hooks get them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from self_improve.recall import brief
from self_improve.recall.absent_guards import AbsentGuard
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.line_guards import Held
from self_improve.recall.selection import usable
from self_improve.store.disk import files, places
from self_improve.store.ledger.change import Change, Guard, Proposal
from self_improve.store.state import guarded
from self_improve.text.checks import keywords, vocabulary
from self_improve.text.checks.vocabulary import Clause

if TYPE_CHECKING:
    from self_improve.store.state.guarded import Marker

_IN_EVERY_PAYLOAD = '"'
_FOR_OTHERS = "The owner does not allow this."


def as_written(known: KnownEntry) -> Guard:
    """The guard for the Check that the entry has now."""
    return Guard(" ".join(known.entry.get("check").split()), known.entry.get("paths"))


def as_learned(known: KnownEntry) -> Guard | None:
    """The guard for the command that the entry's lesson knows to fail, if it knows one."""
    if not known.lesson or vocabulary.fault_in(known.lesson.words.bad):
        return None
    return Guard(known.lesson.words.bad, is_learned=True, replacement=known.lesson.words.replacement)


def in_force(known: KnownEntry, approved: Guard) -> Guard | None:
    """What an approved guard holds to now. None if the entry has lost its Check.

    An edit of the user's counts at once. One that cannot be read leaves the guard as approved, and so does any change
    to a file that git tracks: it may be a teammate's, or another branch's.
    """
    if approved.is_learned:
        return None if vocabulary.fault_in(approved.check) else approved
    written = as_written(known)
    if written == approved or known.is_foreign or known.workspace.tracks(known.entry.file):
        return approved
    if not written.check:
        return None
    return approved if vocabulary.fault_in(written.check) else written


def described(known: KnownEntry, approved: Proposal) -> str:
    """What an approved guard stops, in a few words for the user. Empty if it is switched off."""
    guard = approved.guard and in_force(known, approved.guard)
    if not guard:
        return ""
    return approved.title.removeprefix("Guard: ") if guard.is_learned else guard.check


def not_overruled(approvals: list[Change], overruled: dict[KnownEntry, KnownEntry]) -> list[Proposal]:
    """A guard is the user's own decision, so only a word that they gave after approving it overrules it."""

    def is_overruled(change: Change) -> bool:
        words = (word for known, word in overruled.items() if change.proposal.is_about(known.entry))
        return any(word.last_moment > change.time for word in words)

    return [change.proposal for change in approvals if not is_overruled(change)]


def for_the_index(
    approved: list[Proposal],
    live: list[KnownEntry],
    absent: list[AbsentGuard],
    written: list[Held],
    has_other_readers: bool,
) -> dict[str, Any]:
    """The guards in force, those from advice first."""
    pairs = served(approved, live, has_other_readers)
    with suppress(OSError):  # Where nothing can be written, the gates go by the Check as it was approved.
        for marker, words in _marker_words([*(guard for _, guard in pairs), *(held.guard for held in written)]).items():
            guarded.add(marker, words)
    checks = [_for_a_hook(known, guard, has_other_readers) for known, guard in pairs]
    checks += [_without_its_entry(guard, has_other_readers) for guard in absent]
    checks += [_of_a_line(held, has_other_readers) for held in written]
    checks.sort(key=lambda check: not check["is advice"])
    return {"checks": checks, "on request": sorted({term for check in checks for term in check["requests"]})}


def served(approved: list[Proposal], live: list[KnownEntry], has_other_readers: bool) -> list[tuple[KnownEntry, Guard]]:
    found = []
    for proposal in approved:
        for known in live:
            guard = in_force(known, proposal.guard) if proposal.guard and proposal.is_about(known.entry) else None
            if guard and not (guard.is_learned and _is_held_back(known, has_other_readers)):
                found.append((known, guard))
    return found


def _is_held_back(known: KnownEntry, has_other_readers: bool) -> bool:
    """A guard from a failure holds only where its hint would be given. An entry's Check does not fade."""
    return not usable([known]) or (has_other_readers and not known.is_impersonal)


def _for_a_hook(known: KnownEntry, guard: Guard, has_other_readers: bool) -> dict[str, Any]:
    is_private = known.is_withheld or (has_other_readers and not known.is_impersonal)
    is_advice = known.entry.kind != "error" or known.is_users_word
    return {
        "name": known.name,
        "id": known.entry.id,
        "check": guard.check,
        "paths": guard.paths,
        "rewrites": replacement_of(known, guard) is not None,
        "line": _FOR_OTHERS if is_private else brief.line(known),
        "everywhere": not known.project_name,
        "is advice": is_advice and not guard.is_learned,
        **_when_it_applies(vocabulary.parse(guard.check)),
    }


def _without_its_entry(absent: AbsentGuard, has_other_readers: bool) -> dict[str, Any]:
    """Whether the lesson's fix is still the approved one cannot be told, so the guard only refuses."""
    return {
        "name": absent.name,
        "id": absent.proposal.entry_id,
        "check": absent.guard.check,
        "paths": absent.guard.paths,
        "rewrites": False,
        "line": _FOR_OTHERS if has_other_readers else absent.line,
        "everywhere": False,
        "is advice": not absent.guard.is_learned and not absent.proposal.entry_id.startswith("ERR"),
        **_when_it_applies(vocabulary.parse(absent.guard.check)),
    }


def _of_a_line(held: Held, has_other_readers: bool) -> dict[str, Any]:
    return {
        "name": held.approved.id,
        "id": held.approved.id,
        "check": held.guard.check,
        "paths": held.guard.paths,
        "rewrites": False,
        "line": _FOR_OTHERS if has_other_readers else held.reason,
        "everywhere": False,
        "is advice": True,
        **_when_it_applies(vocabulary.parse(held.guard.check)),
    }


def replacement_of(known: KnownEntry, guard: Guard) -> str | None:
    """The approved replacement. If the fix has changed since, there is none, and the guard only refuses."""
    words = known.lesson.words if known.lesson else None
    if words and words.fix == known.entry.fix and words.replacement == guard.replacement:
        return guard.replacement
    return None


def _when_it_applies(clauses: list[Clause]) -> dict[str, Any]:
    """What lets a hook pass over a Check without reading it."""
    found: dict[str, Any] = {"keywords": [], "starts": [], "edit keywords": [], "requests": []}
    for clause in clauses:
        if clause.kind == "type":
            found["starts"].append([clause.start, keywords.after_the_start(clause)])
        else:
            found["keywords"] += keywords.in_a_command(clause)
        found["edit keywords"] += keywords.in_an_edit(clause)
        found["requests"] += keywords.in_a_request(clause)
    found["looks back"] = any(clause.looks_back for clause in clauses)
    found["ends turns"] = any("finishing" in clause.where for clause in clauses)
    return found


def mark(approved: list[Proposal]) -> None:
    """Writes the markers afresh, for all projects. The next hook adds the words of a Check that was edited since."""
    guards = [proposal.guard for proposal in approved if proposal.guard]
    guards += [line.guard for proposal in approved for line in proposal.lines]
    for marker, words in _marker_words(guards).items():
        file = Path(places.state(marker))
        if Path(places.state("profiles")).is_dir():  # Another profile's guards may need the other words.
            guarded.add(marker, words)
        elif words:
            files.write(file, "".join(f"{word}\n" for word in sorted(words)).encode())
        elif file.is_file():
            files.remove(file)


def _marker_words(guards: Iterable[Guard]) -> dict[Marker, set[str]]:
    found: dict[Marker, set[str]] = {marker: set() for marker in guarded.MARKERS}
    readable = [guard.check for guard in guards if not vocabulary.fault_in(guard.check)]
    for check in readable:
        for clause in vocabulary.parse(check):
            for keyword in keywords.in_a_command(clause):
                found["guarded"].add(keyword.removeprefix("^") or _IN_EVERY_PAYLOAD)
            for keyword in keywords.in_an_edit(clause):
                found["guarded-edits"].add(keyword or _IN_EVERY_PAYLOAD)
            found["guarded-turns"].update({"finishing"}.intersection(clause.where))
    return found

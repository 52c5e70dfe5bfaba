"""What the user is told in a session: what was learned, what was changed without them, and what waits for them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.hosts import table
from self_improve.recall import brief, catalog, lost, review_questions
from self_improve.recall.catalog import Catalog, KnownEntry
from self_improve.store.disk import config, places
from self_improve.store.entries.entry import REWORDED, SAID_OTHERWISE
from self_improve.store.entries.identity import first_id
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.change import Change, Proposal
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.store.ledger.sighting import FROM_FEEDBACK, MAY_BE_ADVICE, TO_REMEMBER
from self_improve.store.state import notices
from self_improve.text.excerpt import one_line
from self_improve.text.language import statement
from self_improve.text.language.plurals import count

_FRESH = 7 * clock.DAY  # After that, a proposal waits without nagging.
_JUST_SAID = clock.DAY
_MOST = 100
_OF_REPAIRS = (
    "This version can repair a call that would fail. `self-improve-hook repairs --dry-run` shows what that would have "
    "saved you, and `install --repairs` turns it on."
)
_UNREAD_SETTING = "A setting cannot be read, and has its cautious value. `self-improve-hook doctor` says why."


def for_the_user(book: Ledger, project: Project, found: Catalog) -> tuple[list[tuple[str, str]], str]:
    journal = book.journal
    since, own = clock.now() - _FRESH, ("", project.root)
    changes = [
        change
        for change in journal.changes()
        if change.by != "user" and change.time > since and change.proposal.project in own
    ]
    waiting = journal.waiting(project.root)
    proposed = [proposal for proposal in waiting if not proposal.is_of_an_audit]
    waits = f"{len(proposed)} proposal{' waits' if len(proposed) == 1 else 's wait'} for `self-improve-hook review`."
    noted = (subject.split(":", 1) for subject in About.OUTGROWN.accepted_in(book.flags()))
    retired = {entry_id: day for day, entry_id in noted if day >= clock.day(since)}
    told = [
        (change.id, _sentence(change))
        for change in changes
        if change.state == "applied" and not _is_of_the_upgrade(change, retired)
    ]
    told += [("outgrown", _about_the_upgrade(len(retired)))] if retired else []
    settings, problems = config.load(project.root)
    told += [(digest(problem), _UNREAD_SETTING) for problem in problems[:1]]
    if About.UPGRADE.of("repairs") in book.flags() and settings["repairs"].origin == "default":
        told.append(("repairs", _OF_REPAIRS))
    told += _about_the_disk(book, project, found)
    told += _about_the_instructions(waiting)
    told += _about_feedback(book, project)
    told += [(f"skill.{digest(project.root + name)}", offer(name)) for name in _ready_procedures(book, project)[:3]]
    told += [
        (name, text) for topic, (name, text) in notices.standing().items() if topic in (notices.WIRING, notices.MUTED)
    ]
    told += about_the_judge(config.values(project.root), notices.UNASKED)
    return told, waits if any(proposal.time > since for proposal in proposed) else ""


def about_the_judge(settings: dict[str, Any], *more_topics: str) -> list[tuple[str, str]]:
    """Why a backend that is in use does not read, each line with its name."""
    backends = {table.judge_of(host, settings["judge"]) for host in table.NAMES} - {""}
    topics = [*(notices.JUDGE + backend for backend in backends), *more_topics] if backends else []
    return [(name, text) for topic, (name, text) in notices.standing().items() if topic in topics]


def _ready_procedures(book: Ledger, project: Project) -> list[str]:
    noted = (subject.partition(":") for subject in About.PROCEDURE.accepted_in(book.flags()))
    return sorted(name for owner, _, name in noted if owner == digest(project.root))


def offer(procedure: str) -> str:
    return f"A procedure has become a habit here. `self-improve-hook skill generate {procedure}` drafts a skill of it."


def _about_the_instructions(waiting: list[Proposal]) -> Iterator[tuple[str, str]]:
    """One line for the findings that came last, and one for guards to adopt. Neither has words of the files."""
    latest = max((proposal.time for proposal in waiting if proposal.finding), default=0)
    new = [proposal for proposal in waiting if proposal.finding and proposal.time == latest]
    if worst := max(new, key=lambda proposal: proposal.weight, default=None):
        assert worst.finding
        more = f" The audit has {len(new) - 1} more." if len(new) > 1 else ""
        yield f"audit.{latest}", f"{one_line(worst.finding.summary, 200)}.{more} `self-improve-hook audit` shows why."
    for offer in (proposal for proposal in waiting if proposal.is_an_adoption):
        what = f"This repository has published {count(len(offer.lines), 'guard')}."
        yield offer.id, f"{what} `self-improve-hook show {offer.id}` lists them, and `approve {offer.id}` adopts them."


def _about_feedback(book: Ledger, project: Project) -> Iterator[tuple[str, str]]:
    """With no stranger's word or name, since in some hosts a notice reaches the user through the agent."""
    flags = book.flags()
    for question in review_questions.candidates(book, project, FROM_FEEDBACK):
        if question.subject not in flags:
            way = f"`self-improve-hook show {question.id}` has it."
            yield question.id, f"A lesson from a review or from CI waits for your yes. {way}"


def _about_the_disk(book: Ledger, project: Project, found: Catalog) -> Iterator[tuple[str, str]]:
    for known in (known for known in found.known if known.outdated and known.is_active and known.applies_in(project)):
        entry_id, why = known.entry.id, known.outdated
        yield digest(known.name + why), f"Held back {entry_id}: {why}. `self-improve-hook show {entry_id}` has more."
    if gone := [loss for group in lost.groups(book, project, found) for loss in group]:
        what = f"{count(len(gone), 'lesson')} went missing from {places.shown(os.path.dirname(gone[0].file))}"
        yield digest(max(loss.entry_id for loss in gone)), f"{what}. `self-improve-hook review` can restore that."


def about_corrections(book: Ledger, project: Project, found: Catalog, command: str) -> Iterator[tuple[str, str]]:
    """The lines about advice that a later word has replaced, or may have. `command` is the host's for us."""
    since, flags = clock.day(clock.now() - _FRESH), book.flags()
    asked = review_questions.about_corrections(catalog.servable(found.known, project), flags)
    for question in review_questions.undismissed(asked, flags):
        if question.correction and str(question.correction.new.last_day) >= since:
            yield question.id, f"{question.summary} (yes: {command} accept {question.id})"
    for known in found.known:
        day, _, why = known.entry.get("status-note").partition(" ")
        if known.entry.status == "superseded" and why == SAID_OTHERWISE and day >= since and known.applies_in(project):
            what, undo = one_line(known.entry.summary, 160), f"self-improve-hook set-status {known.entry.id} resolved"
            yield digest(known.name + day), f'Replaced by your later word: "{what}" `{undo}` brings it back.'


def as_told(known: KnownEntry) -> list[str]:
    """A name that stays when it is reworded or shared, its id, and its words."""
    entry = known.entry
    return [digest(f"{first_id(entry)} {entry.get('logged')} {entry.get('pattern-key')}"), entry.id, brief.words(known)]


def learned(book: Ledger, served: list[KnownEntry]) -> list[list[str]]:
    """The best first, each with the change that made a rule of it, if any. What the user wrote down is no news."""
    since, rules = clock.day(clock.now() - _FRESH), book.journal.in_force("rule")
    new = [known for known in served if known.filed_on >= since and known.is_ours and not _is_the_users_doing(known)]
    return [
        [
            *as_told(known),
            next((change.id for change in rules if change.by != "user" and change.proposal.is_about(known.entry)), ""),
        ]
        for known in sorted(new, key=brief.worth, reverse=True)[:_MOST]
    ]


def _is_the_users_doing(known: KnownEntry) -> bool:
    if known.lesson:
        return About.CANDIDATE.of(known.lesson.key) in known.flags or bool(known.entry.get(REWORDED))
    return known.entry.source != "inferred" or bool(known.entry.get("imported-from") or known.entry.get(REWORDED))


def held(book: Ledger, project: Project, settings: dict[str, Any], host: str) -> list[list[str]]:
    """The candidates that are worth a question: what may be advice, and what only the setting holds back."""
    flags, has_a_judge = book.flags(), bool(table.judge_of(host, settings["judge"]))
    reasons = [None] if settings["confirm"] else [TO_REMEMBER] if has_a_judge else [TO_REMEMBER, *MAY_BE_ADVICE]
    found = []
    for question in (one for reason in reasons for one in review_questions.candidates(book, project, reason)):
        lesson = question.lesson
        if lesson and question.subject not in flags and _is_on_offer(lesson, settings["confirm"], has_a_judge):
            found.append([question.id, question.id, lesson.words.line or f"{question.summary} {question.fix}".strip()])
    return found[:_MOST]


def _is_on_offer(lesson: Lesson, confirms: bool, has_a_judge: bool) -> bool:
    """What may be advice is left to the judge, if there is one, unless the user asked for it to be remembered."""
    said, last = lesson.words, lesson.evidence[-1]
    if confirms and lesson.is_proven:
        return True
    if said.reason == TO_REMEMBER:
        return said.time > clock.now() - _FRESH
    is_recent = last.time > clock.now() - _JUST_SAID and not last.unattended
    return is_recent and not has_a_judge and said.reason in MAY_BE_ADVICE and statement.may_be_advice(said.summary)


def _is_of_the_upgrade(change: Change, retired: dict[str, str]) -> bool:
    """Its one notice covers the rules of what it retired, and those that were reworded on that day."""
    is_reworded = bool(change.proposal.edit.old) and clock.day(change.time) in retired.values()
    return is_reworded or change.proposal.entry_id in retired


def _about_the_upgrade(retired: int) -> str:
    return (
        f"This version judged and worded the earlier entries and rules again, and set {retired} of them to "
        "`discarded`. `self-improve-hook entries` lists them, and `set-status ID resolved` brings one back."
    )


def _sentence(change: Change) -> str:
    where = f" ({places.shown(change.proposal.edit.file)})" if change.proposal.edit.file else ""
    return f"{change.proposal.title}{where}. `self-improve-hook rollback --id {change.id}` undoes it."

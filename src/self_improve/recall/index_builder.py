"""Builds the index that the hooks read: the brief, a hint for each known failure, and the keys of each lesson."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.hosts import table
from self_improve.recall import absent_guards, brief, catalog, guards, line_guards, news, reminder_index, selection
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.confidence import BRIEF_ABOVE
from self_improve.recall.repairs import Repairs
from self_improve.store.disk import config, lines, places
from self_improve.store.entries import workspace
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import FILES, Project
from self_improve.store.ledger import ledger
from self_improve.store.state import index, index_writer, projects
from self_improve.store.state import repairs as repair_markers
from self_improve.text.excerpt import uncoded
from self_improve.text.failures.causes.place import ASTRAY
from self_improve.text.failures.signature import doubles, signature

_BRIEFS = {"full": "brief", "reduced": "brief:reduced", "minimal": "brief:minimal"}
_RECENT = 12


def rebuild(checkout: str, host: str, has_other_readers: bool) -> index.Index:
    """`has_other_readers`: others than the owner read the agent's replies, so nothing personal goes in."""
    path = index.path_of(checkout, host, has_other_readers)
    with index_writer.replacing(path) as values:
        values |= _values(checkout, host, has_other_readers)
    return index.Index(path, values)


def _values(checkout: str, host: str, has_other_readers: bool) -> dict[str, Any]:
    project = Project(places.main_checkout(checkout))
    configs = [str(config.user_file()), str(config.project_file(project.root)), projects.config_of(project.root)]
    read = [*workspace.for_reading(project), *(workspace.for_reading(project.parent)[:1] if project.parent else ())]
    entries = [place.file(kind) for place in read for kind in FILES]
    with ledger.reading() as book:
        guarding = [change.proposal for change in book.journal.in_force("guard")]
    sources = [
        *(str(line_guards.file_of(line, checkout)) for line in line_guards.approved_in(guarding, project.root)),
        __file__,  # An upgrade changes it.
        *configs,
        places.state("learned"),
        places.state("notices"),
        *map(str, table.named(host).installer().all_settings(checkout)),  # They can keep a file from being loaded.
        *map(str, (*entries, *table.named(host).instructions().candidates(checkout))),
    ]
    # Before they are read, so that a change meanwhile is noticed.
    stamp = index.stamp(sources)
    settings, repo = config.values(project.root), projects.remember(project.root).tag
    with ledger.reading() as book:
        found = catalog.load(workspace.for_reading(project), book=book, forgiving=True)
        everything = catalog.servable(found.known, project) + catalog.inherited(project, book)
        repairs = Repairs(book, project, found, checkout, table.named(host))
        settled, place = selection.settled(everything), workspace.for_writing(project)
        wanted = guards.not_overruled(book.journal.in_force("guard"), settled.overruled_by_the_user)
        approved = repairs.without_those_that_failed(wanted)
        absent = absent_guards.of(book, project, found.known)
        written = list(line_guards.in_force(guarding, project.root, checkout))
        questions, told = _questions(book), news.for_the_user(book, project, found)
        learned = [] if has_other_readers else news.learned(book, list(filter(selection.teaches, settled.served)))
        held = [] if has_other_readers else news.held(book, project, settings, host)
        corrections = list(news.about_corrections(book, project, found, table.named(host).command))
        lessons = [known for known in settled.served if known.is_impersonal or not has_other_readers]
        to_tell = repairs.leaves_untold(list(filter(selection.teaches, lessons)))
        fresh = selection.unsaid(to_tell, checkout, table.named(host))
        at_a_read = "\n".join(table.named(host).instructions().loaded_at_a_read(checkout))
        # The host gives a rule for some paths by itself, and at the right moment.
        to_remind_of = [known for known in to_tell if not (at_a_read and lines.marked(at_a_read, known.entry.id))]
        to_remind_of = [
            known for known in to_remind_of if not selection.comes_at_a_read(known, checkout, table.named(host))
        ]
        in_force = repairs.for_the_index()
    if repairs.is_on:
        with suppress(OSError):  # Where nothing can be written, no gate can be told either.
            repair_markers.note_on()
    briefs = brief.compose(fresh, [] if has_other_readers else settled.ties, settings["brief_bytes"])
    return {
        "sources": [sources, stamp],
        "repo": repo,
        "project": project.ids,
        **_settings(settings, host, questions),
        **{_BRIEFS[size]: composed.for_the_index(place) for size, composed in briefs.items()},
        "recent": _recent(fresh) if settings["brief_bytes"] else [],
        "news": told,
        "learned": learned,
        "held": held,
        "corrections": [] if has_other_readers else corrections,
        "repairs": in_force,
        **guards.for_the_index(approved, everything, absent, written, has_other_readers),
        **hints(lessons),
        **reminder_index.values(to_remind_of, in_rules=set(to_tell).difference(fresh)),
    }


def _settings(settings: dict[str, Any], host: str, questions: int) -> dict[str, Any]:
    """The settings that hooks read from the index."""
    judge = table.judge_of(host, settings["judge"])
    return {
        "limits": {
            "hints": settings["hints_per_session"],
            "reminders": settings["reminders_per_session"],
            "questions": questions if settings["ask"] and not judge else 0,
        },
        "settings": {name: settings[name] for name in ("continuity", "self_evaluation", "notices")}
        | {"judge": judge, "evaluator": "" if settings["evaluator"] == "rules" else settings["evaluator"]}
        | ({"judge after": settings["judge_idle_seconds"]} if judge else {}),
    }


def _questions(book: ledger.Ledger) -> int:
    """Two a session, and fewer while asking yields nothing. Old questions lapse, so asking resumes by itself."""
    answered = book.recent_questions(since=clock.now() - 14 * clock.DAY, limit=12)
    return 2 if any(answered[:6]) or len(answered) < 6 else 1 if any(answered) or len(answered) < 12 else 0


def _recent(lessons: list[KnownEntry]) -> list[tuple[tuple[str, str, str], list[str]]]:
    """For the sessions that are already open: the newest first, each with the sessions that saw it themselves."""
    new = [known for known in lessons if known.idle_days <= 1 and known.confidence > BRIEF_ABOVE and known.is_ours]
    new.sort(
        key=lambda known: clock.stamp(known.evidence[-1].time) if known.evidence else known.entry.get("logged"),
        reverse=True,
    )
    return [
        (brief.for_the_index(known), sorted({seen.session for seen in known.evidence[-5:]})) for known in new[:_RECENT]
    ]


def hints(lessons: list[KnownEntry]) -> dict[str, Any]:
    """`lessons` has the best last. One about this project beats one about the machine."""
    found = {}
    for known in sorted(lessons, key=lambda known: known.entry.get("scope").startswith("project:")):
        entry = known.entry
        if entry.fix or entry.source == "inferred" or entry.kind == "learning" or known.is_worded:
            for key in _signatures(known):
                found[f"hint:{key}"] = [brief.for_the_index(known), news.as_told(known)]
    return found


def _signatures(known: KnownEntry) -> set[str]:
    seen = {seen.signature for seen in known.evidence if seen.signature}
    return seen if seen and known.was_ours else seen | _quoted_signature(known.entry)


def _quoted_signature(entry: Entry) -> set[str]:
    """Of a teammate's entry, or of ours with the ledger gone: from the command and the error that it quotes."""
    command, error = uncoded(entry.get("command") or entry.get("context")), uncoded(entry.get("error"))
    if entry.kind != "error" or not error:
        return set()
    found = signature(Event(action="shell", outcome="failure", text=command, output=error))
    folder = uncoded(entry.get("directory"))
    if found and folder and found.cause.lacks == "path" and doubles(folder, found.subject):
        return {f"{ASTRAY.name}@{folder}"}
    if not found or found.nature in ("noise", "guess") or (found.nature == "work" and not found.is_telling):
        return set()
    return {f"{found.key}@{folder}" if folder else found.key}

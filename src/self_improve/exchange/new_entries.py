"""Gives each find an entry, once."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from self_improve.drain import drain
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.events.event import IMPORT, Event
from self_improve.exchange.batch import Added, Find, Outcome
from self_improve.exchange.destination import Destination, Write
from self_improve.store.disk import config
from self_improve.store.entries import drafts, edits
from self_improve.store.entries.entry import RETIRED, Entry
from self_improve.store.entries.workspace import TITLES
from self_improve.store.ledger.sighting import IMPORTED, Sighting
from self_improve.text.language.stance import rivals_of, stance


def file_all(finds: list[Find], to: Destination, outcome: Outcome) -> None:
    places = [to.place_for(find.project) for find in finds]
    entries = to.entries_near(places)
    known = to.imported() | {entry.get("import-key") for entry in entries}
    said = {
        (entry.get("scope") or "global", entry.summary, entry.fix) for entry in entries if not entry.get("import-key")
    }
    said |= {(scope, f"{summary} {fix}", "") for scope, summary, fix in said if fix}  # As an instinct's action.
    taken, day = {entry.id for entry in entries} | to.book.lessons.entry_ids(), str(to.today)
    default, later = config.values(to.project.root)["dialect"], _later_words(finds, entries)
    writes: dict[Path, tuple[Write, drafts.Ids, str]] = {}
    for find, place in zip(finds, places, strict=True):
        draft, file = find.draft, place.file(find.draft.kind)
        if find.key in known or (draft.metadata["Scope"], edits.inert(draft.summary), edits.inert(draft.fix)) in said:
            outcome.known += 1
            continue
        known.add(find.key)
        if find.is_a_candidate and draft.metadata["Scope"] in ("global", to.project.scope):
            _keep_as_a_candidate(find, to)
            outcome.candidates += 1
            continue
        if file not in writes:
            dialect = drafts.dialect_for([entry for entry in entries if entry.file == file], default)
            ids = drafts.Ids(draft.kind, day, taken, place.travels)
            writes[file] = Write(place, file, title=TITLES[draft.kind]), ids, dialect
        write, ids, dialect = writes[file]
        entry_id = ids.take()
        while entry_id in taken:  # It went to the other workspace a moment ago.
            entry_id = ids.take()
        taken.add(entry_id)
        metadata = draft.metadata | {"Verified": day, "Imported-From": find.origin, "Import-Key": find.key}
        status = "discarded" if find.is_a_candidate else "superseded" if _is_overruled(find, later) else draft.status
        draft = replace(draft, metadata=metadata | {"First-Seen": find.day}, status=status)
        write.blocks.append(drafts.render(draft, entry_id, dialect, clock.now()))
        outcome.added.append(Added(entry_id, draft.summary, file, replace(find, draft=draft).is_advice))
    to.carry_out([write for write, _, _ in writes.values()])
    to.note(find.key for find in finds)
    if outcome.candidates and not to.dry_run:
        drain.settle(to.book).raise_problems()


def _keep_as_a_candidate(find: Find, to: Destination) -> None:
    """The sighting is for `review`, and the event for the judge."""
    draft, root, repo = find.draft, to.project.root, to.project.tag
    session, summary = f"import-{digest(to.project.origin)}", draft.summary[:600]
    seen = Sighting(session, find.key, clock.now(), root, "learning", f"import:{find.key}", "insight", summary)
    seen.context, seen.repo = f"Imported from {find.origin}. {draft.context[:600]}".strip(), repo
    seen.everywhere, seen.sessions_needed = draft.metadata["Scope"] == "global", 0
    to.book.sightings.add_archived(replace(seen, source="inferred", reason=IMPORTED))
    note = Event(kind="said", tool=IMPORT, id=find.key, session=session, time=seen.time, project=root, repo=repo)
    to.book.add([note.but(host=seen.host, text=f"{summary} {draft.context[:400]}".strip())])


def _later_words(finds: list[Find], entries: list[Entry]) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """The day and the words of what the user said, by scope and term. What they said here is newer than any import."""
    here = [
        entry
        for entry in entries
        if entry.source == "user" and entry.status not in RETIRED and not entry.get("import-key")
    ]
    dated = [find for find in finds if find.day and find.is_advice and find.draft.metadata["Source"] == "user"]
    found: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for scope, day, summary in [
        *((entry.get("scope") or "global", "9999", entry.summary) for entry in here if entry.kind == "learning"),
        *((find.draft.metadata["Scope"], find.day, find.draft.summary) for find in dated),
    ]:
        for term in stance(summary).topic:
            found.setdefault((scope, term), []).append((day, summary))
    return found


def _is_overruled(find: Find, later: dict[tuple[str, str], list[tuple[str, str]]]) -> bool:
    if find.draft.kind != "learning" or not find.is_advice:
        return False
    own, scope = stance(find.draft.summary), find.draft.metadata["Scope"]
    terms = own.topic.union(*map(rivals_of, own.topic))
    rivals = {said for term in terms for day, said in later.get((scope, term), ()) if day > (find.day or "9998")}
    return any(own.opposes(stance(said)) for said in rivals)

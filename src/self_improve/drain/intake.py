"""Moves events into the ledger, from pending logs and from transcripts. An offset commits with its events."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from self_improve.drain import rewinds
from self_improve.drain.privacy_filter import PrivacyFilter
from self_improve.events import clock
from self_improve.events.digest import file_name
from self_improve.events.event import Event
from self_improve.events.rewound import Rewound
from self_improve.hosts import archive, feedback, words
from self_improve.hosts.reader import VERSION as READER
from self_improve.store.disk import files, json_lines, markers, places
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.state import faults, pending, projects, transcribed
from self_improve.store.state.seen import TOLD, Seen
from self_improve.text.excerpt import one_line

if TYPE_CHECKING:
    from self_improve.store.disk.places import StateName

_KEEP_LOGS = 7 * clock.DAY
_KEEP_NOTES = 30 * clock.DAY
_SWEPT: tuple[StateName, ...] = ("seen", "index", "open", "idle", "repairs", "reminders")


def from_pending(book: Ledger, name: str, size: int) -> tuple[int, Event | None]:
    """Returns how many events were new, and the last one."""
    path = places.state("pending", name)
    offset = book.offset(path)
    if offset == size:
        return 0, None
    events, offset = read_log(path, offset if offset < size else 0)
    _name_the_repository(events)
    added = book.add(event for event in events if event.kind != "mark")
    book.add(event for event in events if event.kind == "mark" and event.cue)
    if events:
        book.set_unrendered(events[-1].session, True)
    for part in _beside(book, events):
        if part.flaw:
            faults.log("drain", part.flaw)
        added += store(book, part)
    book.set_offset(path, offset)
    return added + book.add(_shown(events[-1]) if events else ()), events[-1] if events else None


def from_all_pending(book: Ledger) -> None:
    """Takes in every log, and marks each one's project as due for a reflection. It commits nothing."""
    for name, size in sorted(pending.sizes().items()):
        if last := from_pending(book, name, size)[1]:
            book.set_due(last.project, not last.unattended)


def _name_the_repository(events: list[Event]) -> None:
    """A session's note is about the project in which it began."""
    tags = {project: projects.remember(project).tag for project in {event.project for event in events} if project}
    for tag in Seen(events[0].session).all("repo")[:1] if events else ():
        if any(repository.tag == tag for repository in projects.known_at(events[0].project)):
            tags[events[0].project] = tag
    for event in events:
        event.repo = tags.get(event.project, "")


def latest_session(project: str) -> list[Event]:
    """Its events, as the hooks logged them. Empty if none of the last few logs is that project's."""
    logs = sorted((places.state("pending", name) for name in pending.sizes()), key=os.path.getmtime, reverse=True)
    sessions = (read_log(log, 0)[0] for log in logs[:5])
    return next((events for events in sessions if events and events[-1].project == project), [])


def _shown(last: Event) -> Iterator[Event]:
    """The lessons that a session was given, and the bytes that its hooks added to the context.

    Hooks note these outside the pending log, so that a brief alone leaves nothing to drain.
    """
    seen, own = Seen(last.session), Event(session=last.session, project=last.project)
    for number, served in enumerate(seen.served()):
        yield own.but(kind="shown", id=f"{number}@{served.time}", time=served.time, text=" ".join(served.versions))
    for number, note in enumerate(seen.all("cost")):
        when, _, rest = note.partition(" ")
        hook, _, size = rest.partition(" ")
        if markers.number(when) is not None and size.isdecimal():
            yield own.but(kind="cost", id=f"{number}@{when}", time=float(when), tool=hook, lines=int(size))


def read_log(path: str, offset: int) -> tuple[list[Event], int]:
    events = []
    with open(path, "rb") as log:
        log.seek(offset)
        for line in log:
            if not line.endswith(b"\n"):
                break
            record = _record(line) if line.strip() else None
            if record and record["v"] > pending.FORMAT:
                faults.log("drain", f"{path} was written by a newer self-improve-hook, and is left alone; upgrade")
                break
            if record:
                events.append(Event(**{name: value for name, value in record.items() if name != "v"}))
            elif line.strip():
                faults.log("drain", f"{path}: the line at byte {offset} is damaged, and was skipped")
            offset += len(line)
    return events, offset


def _record(line: bytes) -> dict[str, Any] | None:
    record = json_lines.parse(line)
    if record is None or not isinstance(record.get("v"), int):
        return None
    is_sound = all(type(value) is type(getattr(Event, name, value)) for name, value in record.items())
    return record if is_sound or record["v"] > pending.FORMAT else None


@dataclass
class TranscriptPart:
    """The part of a transcript that has not been read yet."""

    file: Path
    project: str
    offset: int
    known: set[str] = field(default_factory=set)
    """Calls that a hook has reported."""
    session: str = ""
    """The one whose hooks named this transcript, if any did."""
    for_the_judge: bool = False
    """Only the words of the user and the agent, and feedback, are wanted. That reading has an offset of its own."""
    with_requests: bool = False
    events: list[Event] = field(default_factory=list)
    rewound: Rewound = field(default_factory=Rewound)
    """It is not among the events, but a hook or an earlier part may have put it into the ledger."""
    flaw: str = ""
    unknown_form: str = ""
    """The host and its version, if we can't read what that wrote."""
    ending: str = ""
    """See `json_lines.ending`."""
    is_whole: bool = False
    """It was read from its start."""


def read(part: TranscriptPart) -> TranscriptPart:
    """It leaves the ledger alone, so it can run in another process."""
    try:
        reader = archive.opened(part.file, part.offset, part.known.__contains__)
        reader.with_words, reader.with_requests = part.for_the_judge, part.with_requests
        privacy = PrivacyFilter()
        found = list(_placed(reader.events(), part))
        rewound = reader.rewound()
        rewound.session = part.session or rewound.session
        events = list(privacy.kept(event for event in found if not rewound.holds(event)))
        if part.for_the_judge:
            events = [*words.worth_keeping(events), *feedback.among(events)]
        offset = min(reader.offset, reader.last_turn_at) if privacy.has_left_a_prompt else reader.offset
        ending = json_lines.ending(part.file, offset)
    except OSError as error:
        return replace(part, flaw=f"{part.file} could not be read: {error.strerror}")
    cause = f"are not JSON records, or are over {json_lines.LONGEST >> 20} MB or nested too deeply"
    flaw = f"{part.file}: skipped {reader.unreadable} line(s) that {cause}" if reader.unreadable else ""
    form = ""
    if reader.is_in_an_unknown_form:
        form = f"{archive.writer_of(part.file).title} {one_line(reader.version(), 40) or 'of an unknown version'}"
    part = replace(part, events=events, rewound=rewound, flaw=flaw, unknown_form=form, is_whole=not part.offset)
    return replace(part, offset=offset, ending=ending)


def _placed(events: Iterator[Event], part: TranscriptPart) -> Iterator[Event]:
    project_of, repositories = cache(_project), cache(projects.known_at)
    for event in events:
        copy = event.but(session=part.session or event.session)  # A reader may make its next event from this one.
        copy.project = project_of(event.project) if event.project else part.project
        copy.repo = projects.tag_when(repositories(copy.project), event.time)
        copy.without_hook = copy.kind in ("start", "call")
        yield copy


def _project(workspace: str) -> str:
    """One database can hold the sessions of several workspaces, so its events name their own."""
    return places.main_checkout(os.path.realpath(workspace)) if os.path.isdir(workspace) else workspace


def store(book: Ledger, part: TranscriptPart) -> int:
    book.set_offset(str(part.file), part.offset, part.for_the_judge, part.ending)
    if part.is_whole and not part.for_the_judge:
        book.set_reader(str(part.file), READER)
    book.set_unknown_form(str(part.file), part.unknown_form)
    if part.rewound:  # First, since words that were sent again would pass for a repeat of the rewound ones.
        rewinds.take_out(book, part.rewound)
    return book.add(part.events, replayed=True)


def _beside(book: Ledger, logged: list[Event]) -> Iterator[TranscriptPart]:
    """What is new in the transcripts that a session's hooks have named."""
    named = {event.transcript: event for event in logged if event.transcript}
    marked = {event.id for event in logged if event.kind == "mark"}  # A hook ran, but could not tell the outcome.
    for transcript, live in {transcribed.where_now(path): event for path, event in named.items()}.items():
        known = book.call_ids(live.session) | {event.id for event in logged if event.kind == "call"}
        for file in archive.under(Path(transcript)) if os.path.isfile(transcript) else ():
            part = read(
                TranscriptPart(file.resolve(), live.project, book.place_in(file.resolve()), known, live.session)
            )
            for event in part.events:
                event.unattended = live.unattended
                event.without_hook &= event.id not in marked
                event.repo = live.repo if event.project == live.project else event.repo
            yield part


def undrained(book: Ledger, name: str) -> list[Event]:
    """For a reader: what the next drain will take from one log, with the calls that were left to its transcript."""
    path = places.state("pending", name)
    try:
        offset = book.offset(path)
        events = read_log(path, offset if offset <= os.path.getsize(path) else 0)[0]
    except FileNotFoundError:  # A drain has just swept it.
        return []
    own = (session for session in transcribed.sessions() if transcribed.log_of(session) == path)
    logged = [*events, *filter(None, map(transcribed.ahead_of_its_log, own))]
    if not logged or not Seen(logged[0].session).all("transcribed"):
        return events
    calls = (event for part in _beside(book, logged) for event in part.events if event.kind == "call")
    return events + [event for event in calls if not book.tombstones.bar_event(event)]


def undrained_rewinds(book: Ledger, undrained: list[Event]) -> list[Rewound]:
    """For a reader: what the next drain will take out of a session that has these events waiting."""
    return [part.rewound for part in _beside(book, undrained) if part.rewound]


def sweep(book: Ledger) -> list[str]:
    """Deletes what sessions that ended long ago left behind, and returns the names of the logs among it."""
    gone = []
    for log in _older(places.state("pending"), _KEEP_LOGS):
        if book.offset(str(log)) == log.stat().st_size:
            book.set_offset(str(log), 0)
            book.commit()  # First: a log that is read again does no harm, but a new one read from an old offset would.
            files.discard(log)
            gone += [] if log.exists() else [log.name]
    for session in transcribed.sessions():
        if os.path.basename(transcribed.log_of(session)) in gone:
            transcribed.end(session)
    for folder in map(places.state, _SWEPT):
        for file in _older(folder, _KEEP_NOTES):
            if not file.name.startswith(file_name(TOLD)):  # Or the user would be told again.
                files.discard(file)
    return gone


def _older(folder: str, seconds: float) -> Iterator[Path]:
    for file in filter(Path.is_file, Path(folder).rglob("*")):
        try:
            if time.time() - os.path.getmtime(file) > seconds:
                yield file
        except FileNotFoundError:
            continue

"""Where one session stands, added up from its events."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from self_improve.continuity import forks, wal
from self_improve.drain import intake
from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.store.disk import places
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.state import pending, projects
from self_improve.store.state.seen import Seen
from self_improve.text.shell.paths import folder_in

if TYPE_CHECKING:
    from self_improve.events.event import NoteCue


@dataclass(frozen=True)
class Step:
    text: str
    status: str
    time: float

    @property
    def line(self) -> str:
        doing = " (in progress)" if self.status == "in_progress" else ""
        return f"[{'x' if self.status == 'completed' else ' '}] {self.text}{doing}"


@dataclass
class Session:
    id: str
    events: list[Event]
    project: str = ""
    steps: dict[str, Step] = field(default_factory=dict)
    finished: dict[str, float] = field(default_factory=dict)
    """Every step that was ever ticked off, though later lists may have dropped it."""
    files: list[str] = field(default_factory=list)
    """The latest last."""
    log: list[wal.Entry] = field(default_factory=list)
    inherited: list[Event] = field(default_factory=list)
    """Of a fork: its parent's notes up to the fork."""

    def notes(self, *kinds: NoteCue) -> list[Event]:
        """Each text once, where it was last said."""
        said = [event for event in (*self.inherited, *self.events) if event.kind == "note" and event.cue in kinds]
        return sorted({event.text: event for event in said}.values(), key=lambda event: event.time)

    @property
    def requests(self) -> list[str]:
        """The first, and the latest if there is another."""
        notes = [event for event in (*self.inherited, *self.events) if event.kind == "note"]
        asked = [note.text for note in notes if note.cue == "request"]
        return list(dict.fromkeys(asked[:1] + asked[-1:]))

    @property
    def exchanges(self) -> list[Event]:
        """Since the context last became crowded. They outlast the compaction, and go when it fills up again."""
        kept: list[Event] = []
        is_stale = False
        for event in self.events:
            is_stale |= (event.kind, event.cue) == ("mark", "compact")
            if event.kind == "note" and event.cue in ("user", "agent"):
                kept, is_stale = [*([] if is_stale else kept[-19:]), event], False
        return kept

    @property
    def has_ended(self) -> bool:
        return bool(self.events) and (self.events[-1].kind, self.events[-1].cue) == ("mark", "end")

    @property
    def open_entries(self) -> list[wal.Entry]:
        return [entry for entry in self.log if entry.is_open]

    @property
    def open_steps(self) -> list[Step]:
        return [step for step in self.steps.values() if step.status != "completed"]

    @property
    def was_cut_off(self) -> bool:
        """In the middle of a turn, or with steps left."""
        last = next((event for event in reversed(self.events) if not event.agent), None)
        is_at_rest = last is None or last.kind in ("answer", "verdict") or last.cue in ("stop", "agent")
        return not self.has_ended and (not is_at_rest or bool(self.open_steps))


def load(book: Ledger, name: str) -> Session:
    session = added_up(name, _events(book, name))
    session.inherited = _inherited(book, name)
    return session


def _events(book: Ledger, session: str) -> list[Event]:
    """With what has not been drained yet, since a drain may be busy or unable to write."""
    undrained = [event for name in pending.logs_of(session) for event in intake.undrained(book, name)]
    events = {(event.kind, event.id): event for event in (*undrained, *ledger.decoded(book.records(session)))}
    kept = [event for event in events.values() if event.kind != "mark" or event.cue]
    for rewound in intake.undrained_rewinds(book, undrained):
        kept = [event for event in kept if not rewound.holds(event)]
    return sorted(kept, key=lambda event: event.time)


def _inherited(book: Ledger, session: str) -> list[Event]:
    """The notes stay the parent's events, so that nothing counts twice. The parent may be a fork itself."""
    notes: list[Event] = []
    visited, until = {session}, float("inf")
    while (parent := forks.parent_of(session)) and parent.session not in visited:
        session, until = parent.session, min(until, parent.until)
        visited.add(session)
        notes = [event for event in _events(book, session) if event.kind == "note" and event.time < until] + notes
    return notes


def latest_of(book: Ledger, project: str, since: float) -> list[str]:
    """The ids of a project's sessions, the one with the latest event first."""
    logged = (event for name in pending.sizes() for event in intake.read_log(places.state("pending", name), 0)[0][-1:])
    events = sorted(
        (event for event in (*book.notes(since), *logged) if event.project == project), key=lambda event: -event.time
    )
    tag = projects.at(project).tag
    return [name for name in dict.fromkeys(event.session for event in events) if Seen(name).was_in(tag)]


def added_up(name: str, events: list[Event]) -> Session:
    session = Session(name, [event for event in events if event.kind not in ("shown", "cost", "question")])
    session.project = next((event.project for event in events if event.project), "")
    files: dict[str, None] = {}
    for call in (event for event in events if event.kind == "call" and event.outcome == "success"):
        if call.plan and not call.agent:
            _follow(session, call)
        path = folder_in(session.project, call.subject) if call.action == "edit" else "."
        if path != ".":
            files.pop(path, None)
            files[path] = None
    session.files, session.log = list(files), wal.entries(events)
    return session


def _follow(session: Session, call: Event) -> None:
    items = codec.loads(call.plan)
    if not any(name for name, _, _ in items):
        session.steps = {}
    for name, status, text in items:
        name = str(len(session.steps) + 1) if name in ("", "new") else name
        old = session.steps.get(name, Step("", "pending", 0))
        step = session.steps[name] = Step(text or old.text, status or old.status, call.time)
        if step.status in ("deleted", "cancelled") or not step.text:
            del session.steps[name]
        elif step.status == "completed":
            session.finished.setdefault(step.text, call.time)

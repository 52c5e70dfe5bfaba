"""What the hooks of one session have to remember between calls, as a log of notes that is only appended to."""

from __future__ import annotations

from self_improve.events.digest import file_name
from self_improve.store.disk import markers, places
from self_improve.store.state import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Fact = Literal[
        "served",  # Which lessons an agent was given, at which moment, and when: see `Served`. A drain counts these.
        "emptied",  # The main agent's context lost the lessons that were served before this.
        "began",  # A time, and the agent whose context began then, or began anew.
        "cost",  # A time, a hook, and the bytes that it added. A drain counts these too.
        "repo",  # Which repository was at the project's path. A drain reads this as well.
        "pinned",  # The version of the brief that stands in the system prompt, and its text in JSON.
        "known",  # The names of the latest lessons when the session began, whether the agent was told them or not.
        "awaited",  # Another session's promising event, for whose drain this one has waited.
        "noticed",  # The user has had the news.
        "told",  # The name of a lesson or a change that the user was told of. See `TOLD`.
        "looped",  # A loop was named.
        "wal",  # A destructive call was logged.
        "repaired",  # The digests of a call's id and new text, a repair's name, and the digests of what it brought in.
        "prepared",  # The shell makes some repairs by itself. The value says whether it passes patterns on.
        "mistaken",  # A word that a call failed on, and for which a repair may be learned.
        "looked-for",  # Such a word, for whose fix a call has waited.
        "let-through",  # The digest of a command that guards no longer stop.
        "refused",  # The digest of a call that a Check has stopped. The next try goes to the user.
        "attached",  # A file that the user gave the agent with a prompt, where a guard may want one read.
        "scheduled",  # The digest of a prompt that the agent has scheduled, in any session.
        "evaluates",  # The setting `self_evaluation`.
        "looks-back",  # Whether a guard goes by the session's earlier calls.
        "transcribed",  # Some calls were left to the transcript.
        "running",  # The handle and the command of a call that outlived its hook.
        "window",  # The size of the model's context.
        "resumed",  # When. Another terminal may still have had the session open.
        "forked",  # When it began as a copy of another session, and its transcript.
        "parent",  # The session of which it is a fork, once that has been looked for.
        "mode",  # How the host was started.
    ]
    OpenNote = Literal[
        "asked",  # The id of what the agent was asked to word.
        "unexplained",  # The id and the job of a failure that the rules could not name.
        "failed",  # A failure, for the loop breaker.
        "tried",  # A call that worked after a failure, and may be its fix.
        "wrote",  # The digest of an edited file, and how many lines it got.
        "evaluating",  # The id of the edit after which the agent was asked to score its work.
        "unrendered",  # Something belongs in `memory/`.
        "compacted",  # The brief was dropped.
        "sent-back",  # The ids of the edits for which a Check did not let the turn end.
        "advised",  # The user has said something that deserves an answer at the end of the turn.
        "offered",  # What the agent's last reply offers to do, of all that a Check allows only on request.
        "steered",  # What the agent has to hear of a slash command.
        "for-the-judge",  # In how many idle seconds it reads this turn, and whether the reply is to be kept for it.
    ]
    """A note that stays open until a later one closes it."""
    Closing = Literal[
        "stopped",
        "settled",
        "changed",
        "troubled",
        "evaluated",
        "rendered",
        "rebriefed",
        "idle",
        "let-go",
        "acknowledged",
        "passed-on",
        "requested",  # What the latest prompt asks for, of all that a Check allows only then.
    ]
    Note = Literal[Fact, OpenNote, Closing]
    Moment = Literal[
        "brief",  # A session or a subagent starts, or the context was compacted.
        "hint",  # A known failure has happened again.
        "reminder",  # A prompt, a read or a command touches the lesson's subject.
        "shared",  # Another session has learned it since this one began.
        "guard",  # A call or a turn breaks it.
    ]

_CLOSED_BY: dict[OpenNote, Closing] = {
    "asked": "stopped",
    "unexplained": "settled",
    "failed": "changed",
    "tried": "troubled",
    "wrote": "evaluated",
    "evaluating": "evaluated",
    "unrendered": "rendered",
    "compacted": "rebriefed",
    "sent-back": "let-go",
    "for-the-judge": "idle",
    "advised": "acknowledged",
    "steered": "passed-on",
    "offered": "requested",
}
_TRIES = 5  # A fix that takes more successful calls than this is shared at the end of the turn.
TOLD = "all sessions"
"""Stands for a session in the notes on what the user has been told."""


class Served:
    """One time that an agent was given lessons. Its note reads `TIME MOMENT@AGENT NAME=VERSION…`."""

    def __init__(self, time: float, moment: str, agent: str, versions: dict[str, str]) -> None:
        self.time = time
        self.moment = moment
        self.agent = agent
        """Empty for the main agent."""
        self.versions = versions
        """By each lesson's name, a digest of what it said."""

    def as_note(self) -> str:
        lessons = [f"{name}={version}" for name, version in self.versions.items()]
        return " ".join([str(self.time), f"{self.moment}@{self.agent}", *lessons])


def _parse_served(note: str) -> Served | None:
    when, _, rest = note.partition(" ")
    occasion, _, lessons = rest.partition(" ")
    moment, _, agent = occasion.partition("@")
    time = markers.number(when)
    if time is None:
        return None
    return Served(time, moment, agent, dict(lesson.partition("=")[::2] for lesson in lessons.split()))


def _parse_shown(note: str, kind_before: str) -> Served | None:
    """Reads the note `shown TIME NAME…` of earlier releases, in which only a `hinted` before it tells the moment."""
    when, _, names = note.partition(" ")
    return _parse_served(f"{when} {'hint' if kind_before == 'hinted' else 'brief'} {names}")


class Seen:
    def __init__(self, session: str) -> None:
        self._path = places.state("seen", file_name(session) + ".v1")
        self._notes = [line.partition(" ")[::2] for line in markers.lines(self._path)]

    def add(self, kind: Note, value: str = "") -> None:
        self._notes.append((kind, value))
        faults.append_or_log(self._path, f"{kind} {value}")

    def all(self, kind: Note) -> list[str]:
        return [value for name, value in self._notes if name == kind]

    def holds(self, kind: Fact) -> bool:
        return self.all(kind)[-1:] == ["True"]

    def note_whether(self, kind: Fact, holds: bool) -> None:
        if holds != self.holds(kind):
            self.add(kind, str(holds))

    def was_in(self, repo: str) -> bool:
        """As far as is known."""
        return self.all("repo")[:1] in ([], [repo])

    def open(self, kind: OpenNote) -> list[str]:
        """The notes of one kind that nothing has closed yet."""
        closing = _CLOSED_BY[kind]
        values: list[str] = []
        for name, value in self._notes:
            if name == kind:
                values.append(value)
            elif name == closing:
                values = []
        return values

    def awaits_a_fix(self) -> bool:
        return bool(self.all("troubled")) and len(self.open("tried")) < _TRIES

    def served(self, since_emptied: bool = False) -> list[Served]:
        """What the session's agents were given, the oldest first. `hook.lessons.serve` keeps this record."""
        found: list[Served | None] = []
        kind_before = ""
        for kind, note in self._notes:
            if kind == "served":
                found.append(_parse_served(note))
            elif kind == "shown":
                found.append(_parse_shown(note, kind_before))
            elif kind == "emptied" and since_emptied:
                found = []
            kind_before = kind
        return [served for served in found if served]

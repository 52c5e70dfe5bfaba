"""What the hooks of one session have to remember between calls, as a log of notes that is only appended to."""

from __future__ import annotations

from self_improve.events.digest import file_name
from self_improve.store.disk import markers, places
from self_improve.store.state import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Fact = Literal[
        "shown",  # A time, and the names of the lessons that the agent got then. A drain counts these.
        "cost",  # A time, a hook, and the bytes that it added. A drain counts these too.
        "repo",  # Which repository was at the project's path. A drain reads this as well.
        "briefed",  # The digests of the brief's lines that the context holds.
        "pinned",  # The brief as it stands in the system prompt, in JSON.
        "hinted",  # A lesson's name.
        "known",  # The names of the lessons that were there when the session began.
        "shared",  # The name of a lesson that another session has learned since.
        "awaited",  # Another session's promising event, for whose drain this one has waited.
        "noticed",  # The user has had the news.
        "told",  # The name of a lesson or a change that the user was told of. See `TOLD`.
        "looped",  # A loop was named.
        "wal",  # A destructive call was logged.
        "rewritten",  # The digests of a command as a guard corrected it, and as it was.
        "let-through",  # The digest of a command that guards no longer stop.
        "refused",  # The digest of a call that a Check has stopped. The next try goes to the user.
        "requested",  # What the latest prompt asks for, of all that a Check allows only then.
        "scheduled",  # The digest of a prompt that the agent has scheduled, in any session.
        "evaluates",  # The setting `self_evaluation`.
        "looks-back",  # Whether a guard goes by the session's earlier calls.
        "transcribed",  # Some calls were left to the transcript.
        "running",  # The handle and the command of a call that outlived its hook.
        "window",  # The size of the model's context.
        "mode",  # How the host was started.
    ]
    Matter = Literal[
        "asked",  # The id of what the agent was asked to word.
        "unexplained",  # The id and the job of a failure that the rules could not name.
        "failed",  # A failure, for the loop breaker.
        "tried",  # A call that worked after a failure, and may be its fix.
        "recalled",  # The names of lessons that are in the agent's context.
        "wrote",  # The digest of an edited file, and how many lines it got.
        "evaluating",  # The id of the edit after which the agent was asked to score its work.
        "unrendered",  # Something belongs in `memory/`.
        "compacted",  # The brief was dropped.
        "sent-back",  # The ids of the edits for which a Check did not let the turn end.
        "advised",  # The user has said something that deserves an answer at the end of the turn.
        "steered",  # What the agent has to hear of a slash command.
        "for-the-judge",  # In how many idle seconds it reads this turn, and whether the reply is to be kept for it.
    ]
    """A note that stays open until a later one closes it."""
    Closing = Literal[
        "stopped",
        "settled",
        "changed",
        "troubled",
        "emptied",
        "evaluated",
        "rendered",
        "rebriefed",
        "idle",
        "let-go",
        "acknowledged",
        "passed-on",
    ]
    Note = Literal[Fact, Matter, Closing]

_CLOSED_BY: dict[Matter, Closing] = {
    "asked": "stopped",
    "unexplained": "settled",
    "failed": "changed",
    "tried": "troubled",
    "recalled": "emptied",
    "wrote": "evaluated",
    "evaluating": "evaluated",
    "unrendered": "rendered",
    "compacted": "rebriefed",
    "sent-back": "let-go",
    "for-the-judge": "idle",
    "advised": "acknowledged",
    "steered": "passed-on",
}
_TRIES = 5  # A fix that takes more successful calls than this is shared at the end of the turn.
TOLD = "all sessions"
"""Stands for a session in the notes on what the user has been told."""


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

    def open(self, kind: Matter) -> list[str]:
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

    def note_shown(self, names: list[str], time: float) -> None:
        self.add("shown", " ".join([str(time), *names]))

"""What a session has behind it, for the Checks that go by that: its earlier calls, and what the user has asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from self_improve.events.event import Event
from self_improve.text.checks import uses
from self_improve.text.checks.action import Action, Write
from self_improve.text.checks.uses import Use
from self_improve.text.failures.signature import is_work, signature
from self_improve.text.failures.trouble import announces_an_error
from self_improve.text.redaction.redact import with_checkout
from self_improve.text.shell.paths import folder_in, plain_path, resolved
from self_improve.text.shell.step import Step
from self_improve.text.shell.surroundings import Recorded


@dataclass(frozen=True)
class Past:
    """A call of the session that has ended, or a slash command of the user's."""

    id: str
    action: Action
    worked: bool
    shown: Sequence[str] = ()
    """The file that a tool read or searched."""
    used: Sequence[Use] = ()

    @staticmethod
    def of(call: Event, top: str, cwd: str, path: str) -> Past:
        """`path` is the file that an edit or a read is about."""
        command = with_checkout(call.text, top) if call.action == "shell" else ""
        path = with_checkout(path, top)
        edits = ((path, "", ""),) if path and call.action == "edit" else ()
        action = Action(top, cwd, command, edits, Recorded(top, call.branch), call.is_powershell, has_run=True)
        action.folder = folder_in(plain_path(top), plain_path(cwd))
        shown = [action.path(resolved(plain_path(cwd), path))] if path and call.action == "read" else []
        return Past(call.id, action, _has_worked(call), shown, uses.of_a_call(call))

    @staticmethod
    def of_attachments(top: str, paths: Iterable[str]) -> Past:
        """The files that the user gave the agent with their prompts."""
        action = Action(top, top)
        return Past("", action, True, [action.path(resolved(plain_path(top), path)) for path in paths])


def _has_worked(call: Event) -> bool:
    """A call that was sent to the background gets the benefit of the doubt. A pipe hides the exit status."""
    if call.outcome == "failure" or call.cue == "denied":
        return False
    if not call.output:
        return True
    announces = any(announces_an_error(line) or ": *** " in line for line in call.output.split("\n"))
    return not (announces or signature(call) or is_work(call.output))


@dataclass(frozen=True)
class Done:
    """One step, edit, read or use of a tool."""

    call_id: str
    worked: bool = True
    step: Step | None = None
    """None also for a step that may not be the one that failed."""
    writes: Sequence[Write] = ()
    shown: Sequence[str] = ()
    used: Sequence[Use] = ()
    feeder: Step | None = None
    """The first step of the pipe that the step is in, which may be the step itself."""

    @staticmethod
    def by(step: Step, action: Action, call_id: str, worked: bool, is_to_blame: bool = True) -> Done:
        """A log is no work that would have to be checked, so it is not among the writes."""
        writes = [write for write in action.writes_of(step) if not write.path.endswith(".log")]
        feeder = step
        while feeder.source:
            feeder = feeder.source
        return Done(call_id, worked, step if worked or is_to_blame else None, writes, action.shown_by(step), (), feeder)


@dataclass
class Session:
    past: Callable[[], Iterable[Past]] = list
    """Gives the session's calls, the latest first."""
    asked_for: Sequence[str] = field(default_factory=list)
    """What the latest prompt asked for: see `language.requests`."""

    def done(self) -> Iterator[Done]:
        """The latest first."""
        for past in self.past():
            action = past.action
            if past.worked and not action.command:
                yield Done(past.id, writes=action.edited, shown=past.shown, used=past.used)
            jobs = [step for step in action.steps if not (step.piped or step.is_nested or step.changes_folder)]
            for step in reversed(action.local_steps):
                if action.counts(step):
                    yield Done.by(step, action, past.id, past.worked, is_to_blame=len(jobs) == 1)

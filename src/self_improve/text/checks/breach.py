"""Whether an action, or the end of a turn, breaks a Check. A guard and its dry run both ask here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from self_improve.events.event import Event
from self_improve.text.checks import patterns, signs
from self_improve.text.checks.action import Action, Write, folder_of, moment_of
from self_improve.text.checks.vocabulary import Clause, parse
from self_improve.text.failures.signature import is_work, signature
from self_improve.text.failures.trouble import announces_an_error
from self_improve.text.language.requests import ANYTHING
from self_improve.text.shell.parser import Step, as_redacted, plain_path
from self_improve.text.shell.paths import folder_in, is_scratch

_UNQUOTED = {
    "brackets": r"[^=]*(?:/\[{1,2}(?:\.\.\.[A-Za-z]|[A-Za-z]{2})\w*\]|[\w.]\[[a-z]{2}[a-z,_-]*\]$)",
    "urls": r"[^?]*[\w/]\?\w+=",
    "option globs": r"--?\w[\w-]*=.*\*",
    "leading equals": r"==",
}


@dataclass(frozen=True)
class Past:
    """A call of the session that has ended."""

    id: str
    action: Action
    worked: bool

    @staticmethod
    def of(call: Event, top: str, cwd: str, edited: str) -> Past:
        """One that was sent to the background gets the benefit of the doubt. A pipe hides the exit status."""
        command = call.text if call.action == "shell" else ""
        command, edited = (it.replace(as_redacted(top), top) for it in (command, edited))
        edits = ((edited, "", ""),) if edited else ()
        announces = any(announces_an_error(line) or ": *** " in line for line in call.output.split("\n"))
        has_failed = bool(call.output) and bool(announces or signature(call) or is_work(call.output))
        worked = call.outcome != "failure" and call.cue != "denied" and not has_failed

        def branch_in(folder: str) -> str:
            """It is known only for the session's own checkout."""
            inside = folder_in(plain_path(top), folder)
            return "" if inside.startswith(patterns.OUTSIDE) or "worktree" in inside else call.branch

        return Past(call.id, Action(top, cwd, command, edits, branch_in), worked)


@dataclass
class Session:
    past: Callable[[], Iterable[Past]]
    """The latest first."""
    asked_for: list[str]
    """By the latest prompt: see `language.requests`."""


@dataclass(frozen=True)
class Breach:
    clause: Clause
    subject: str
    """The step or the file. At the end of a turn, the id of the edit that calls for a step."""


@dataclass
class Check:
    text: str
    paths: str = ""
    """The entry's. Outside them, it does not hold."""

    @cached_property
    def clauses(self) -> list[Clause]:
        return parse(self.text)

    def broken_by(self, action: Action, session: Session) -> Breach | None:
        return next((Breach(it, subject) for it in self.clauses for subject in self._bad(it, action, session)), None)

    def left_undone(self, session: Session) -> Breach | None:
        """At the end of a turn."""
        for clause in (it for it in self.clauses if "finishing" in it.where):
            is_done, edit = self._state(clause, session, None, [])
            if edit and not is_done:
                return Breach(clause, edit)
        return None

    def _bad(self, clause: Clause, action: Action, session: Session) -> Iterator[str]:
        if clause.unless_asked and not {ANYTHING, *signs.in_a_request(clause)}.isdisjoint(session.asked_for):
            return
        if clause.kind in ("edit", "write"):
            yield from (it.path for it in self._writes(action.writes) if _is_bad_write(clause, it))
        if clause.kind == "run" and not clause.branches:
            remote = (it for it in action.remote_steps if any(what.startswith("ssh") for what in clause.what))
            yield from (it.outline for it in remote if _is_forbidden(clause, it, action))
        for at, step in enumerate(action.steps):
            if not clause.looks_back:
                if self._holds_for(step, action) and _is_bad_step(clause, step, action):
                    yield step.outline
            elif _is_the_moment(clause, step):
                is_done, edit = self._state(clause, session, action, action.steps[:at])
                if not is_done and (edit or not (clause.paths or self.paths)):
                    yield step.outline

    def _writes(self, writes: Iterable[Write]) -> list[Write]:
        return [it for it in writes if self._covers(it.path)]

    def _covers(self, path: str) -> bool:
        globs = (it.strip(" `\"'") for it in patterns.globs(self.paths))
        return not self.paths or any(patterns.is_path(it, path) for it in globs)

    def _holds_for(self, step: Step, action: Action) -> bool:
        return any(self._covers(action.path(step.folder, it)) for it in (".", *step.operands))

    def _state(self, clause: Clause, session: Session, now: Action | None, before: list[Step]) -> tuple[bool, str]:
        """Whether the step has been taken, and if not, the last edit that calls for it.

        A command has to come after that edit. A file may be edited at any time of the session.
        """
        last_edit = has_failed = ""
        for name, step, writes, worked in _backwards(session, now, before):
            if clause.kind == "edit first" and any(_is_among(clause.what, it.path) for it in writes):
                return True, ""
            if clause.kind == "run first" and step and any(_is_run(it, step) for it in clause.what):
                if worked:
                    return not has_failed, has_failed
                has_failed = has_failed or name
            if clause.paths and step and worked and not last_edit and _is_the_moment(clause, step):
                break  # The edits before that went in then.
            own = (it.path for it in self._writes(writes) if not it.path.startswith(patterns.OUTSIDE))
            if any(not is_scratch(it, "") and (not clause.paths or _is_among(clause.paths, it)) for it in own):
                last_edit = last_edit or name
                if clause.kind == "run first":
                    break
        return False, last_edit


def _backwards(
    session: Session, now: Action | None, before: list[Step]
) -> Iterator[tuple[str, Step | None, list[Write], bool]]:
    """Each step or edit so far, with its call's id. `before` are those of the present command."""
    if now:
        yield from (("this command", step, _own_writes(now, step), True) for step in reversed(before))
    for past in session.past():
        if past.action.edits and past.worked:
            yield past.id, None, past.action.writes, True
        is_plain = past.worked or sum(not it.piped for it in past.action.steps) == 1  # Or any step may have failed.
        for step in reversed(past.action.steps):
            yield past.id, step if is_plain else None, _own_writes(past.action, step), past.worked


def _own_writes(action: Action, step: Step) -> list[Write]:
    """A log is no work that would have to be checked."""
    return [it for it in action.writes_of(step) if not it.path.endswith(".log")]


def _is_the_moment(clause: Clause, step: Step) -> bool:
    is_named = moment_of(step) in clause.where and not step.verb.endswith((" edit", " update"))
    return is_named or any(patterns.is_command(it, step) for it in clause.before)


def _is_run(pattern: str, step: Step) -> bool:
    """Through whichever runner: `uv run pytest` and `pytest` do the same job."""
    wanted = patterns.command(pattern)
    return patterns.is_command(pattern, step) or (
        bool(wanted.prefix) and patterns.is_command(pattern[pattern.index(wanted.path) :], step)
    )


def _is_among(globs: tuple[str, ...], path: str) -> bool:
    return any(patterns.is_path(it, path) for it in globs)


def _is_bad_write(clause: Clause, write: Write) -> bool:
    if clause.kind == "edit":
        return _is_among(clause.what, write.path) and not _is_among(clause.without, write.path)
    is_inside = not write.path.startswith(patterns.OUTSIDE)
    if "files" not in clause.where or not (_is_among(clause.paths, write.path) if clause.paths else is_inside):
        return False
    return any(patterns.times_in(it, write.new) > patterns.times_in(it, write.old) for it in clause.what)


def _is_bad_step(clause: Clause, step: Step, action: Action) -> bool:
    if clause.kind == "run":
        return _is_forbidden(clause, step, action)
    if clause.kind == "commit":
        paths = (action.path(folder_of(step), it) for it in step.operands if not re.search(r"\s|^:", it))
        return step.job in ("git add", "git commit") and any(_is_among(clause.what, it) for it in paths)
    if clause.kind == "quote":
        bare = (it for it in step.typed[1:] if not re.search(r"""['"\\$]""", it))
        return any(re.match(_UNQUOTED[trap], word) for word in bare for trap in clause.where)
    if clause.kind == "edit" or moment_of(step) not in clause.where or not (message := action.message(step)):
        return False
    has_it = any(patterns.times_in(it, message, any_case=True) for it in clause.what)
    return has_it if clause.kind == "write" else not has_it and not re.fullmatch(r"\$\w+|\$\{\w+\}", message)


def _is_forbidden(clause: Clause, step: Step, action: Action) -> bool:
    if not any(patterns.is_command(it, step) for it in clause.what):
        return False
    if step.job == "git stash" and step.operands[:1] in (["list"], ["show"]):
        return False
    message = action.message(step) if clause.without and moment_of(step) else ""
    if any(patterns.has_word(it, step) or (it[0] != "-" and patterns.times_in(it, message)) for it in clause.without):
        return False
    return not clause.branches or any(
        patterns.is_word(it, branch) for branch in action.branches(step) if branch for it in clause.branches
    )

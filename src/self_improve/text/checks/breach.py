"""Whether an action, or the end of a turn, breaks a Check. Guards, their dry runs and trials all ask here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from self_improve.events.event import Event
from self_improve.text.checks import keywords, patterns, typed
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
        command = call.text.replace(as_redacted(top), top) if call.action == "shell" else ""
        edits = ((edited.replace(as_redacted(top), top), "", ""),) if edited else ()

        def branch_in(folder: str) -> str:
            """The branch is known only for the session's own checkout."""
            inside = folder_in(plain_path(top), folder)
            return "" if inside.startswith(patterns.OUTSIDE) or "worktree" in inside else call.branch

        action = Action(top, cwd, command, edits, branch_in)
        action.folder = folder_in(plain_path(top), plain_path(cwd))
        action.needs_the_parser = not command.endswith("…")
        return Past(call.id, action, _has_worked(call))


def _has_worked(call: Event) -> bool:
    """A call that was sent to the background gets the benefit of the doubt. A pipe hides the exit status."""
    if call.outcome == "failure" or call.cue == "denied":
        return False
    if not call.output:
        return True
    announces = any(announces_an_error(line) or ": *** " in line for line in call.output.split("\n"))
    return not (announces or signature(call) or is_work(call.output))


@dataclass
class Session:
    past: Callable[[], Iterable[Past]] = list
    """Gives the session's calls, the latest first."""
    asked_for: Sequence[str] = ()
    """What the latest prompt asked for: see `language.requests`."""


@dataclass(frozen=True)
class Breach:
    clause: Clause
    subject: str
    """The command, the step or the file. At the end of a turn, the id of the edit that calls for a step."""


@dataclass(frozen=True)
class _Done:
    """One step or edit that the session has behind it."""

    call_id: str
    step: Step | None
    """None for an edit, and for a step that may not be the one that failed."""
    writes: list[Write]
    worked: bool


@dataclass
class Check:
    text: str
    paths: str = ""
    """The entry's Paths. Outside them, the Check does not hold."""

    @cached_property
    def clauses(self) -> list[Clause]:
        return parse(self.text)

    def broken_by(self, action: Action, session: Session) -> Breach | None:
        for clause in self.clauses:
            if not _is_asked_for(clause, session):
                for subject in self._offenders(clause, action, session):
                    return Breach(clause, subject)
        return None

    def left_undone(self, session: Session) -> Breach | None:
        """The step that is still missing at the end of a turn."""
        for clause in self.clauses:
            if "finishing" in clause.where:
                is_done, edit = self._progress(clause, _done_before(session))
                if edit and not is_done:
                    return Breach(clause, edit)
        return None

    def _offenders(self, clause: Clause, action: Action, session: Session) -> Iterator[str]:
        """The steps and files of an action that break a clause."""
        if clause.kind == "type":
            return self._typed_command(clause, action)
        if clause.looks_back:
            return self._steps_too_early(clause, action, session)
        return self._bad_steps_and_files(clause, action)

    def _typed_command(self, clause: Clause, action: Action) -> Iterator[str]:
        if not typed.is_broken(clause, action.rough_steps, action.folder):
            return
        if action.needs_the_parser and not typed.is_broken(clause, action.certain_steps, action.folder):
            return
        if not self.paths or any(self._holds_for(step, action) for step in action.steps if typed.fits(clause, step)):
            yield action.command.replace(f"{action.top}/", "") if len(action.top) > 1 else action.command

    def _bad_steps_and_files(self, clause: Clause, action: Action) -> Iterator[str]:
        if clause.kind in ("edit", "write"):
            yield from self._bad_writes(clause, action)
        if clause.kind == "run":
            yield from _bad_remote_steps(clause, action)
        for step in action.steps:
            if self._holds_for(step, action) and _is_bad_step(clause, step, action):
                yield step.outline

    def _bad_writes(self, clause: Clause, action: Action) -> Iterator[str]:
        for write in action.writes:
            if self._covers(write.path) and _is_bad_write(clause, write):
                yield write.path

    def _steps_too_early(self, clause: Clause, action: Action, session: Session) -> Iterator[str]:
        for at, step in enumerate(action.steps):
            if not _is_the_moment(clause, step):
                continue
            earlier = reversed(action.steps[:at])
            in_this_command = [_Done("this command", other, _own_writes(action, other), True) for other in earlier]
            is_done, edit = self._progress(clause, chain(in_this_command, _done_before(session)))
            if not is_done and (edit or not (clause.paths or self.paths)):
                yield step.outline

    def _covers(self, path: str) -> bool:
        globs = [glob.strip(" `\"'") for glob in patterns.globs(self.paths)]
        return not self.paths or _is_among(globs, path)

    def _holds_for(self, step: Step, action: Action) -> bool:
        return any(self._covers(action.path(step.folder, path)) for path in (".", *step.operands))

    def _progress(self, clause: Clause, history: Iterable[_Done]) -> tuple[bool, str]:
        """Whether the step that a clause demands has been taken, and if not, the last edit that calls for it.

        `history` has the latest first.
        """
        if clause.kind == "run first":
            return self._progress_of_a_command(clause, history)
        return self._progress_of_an_edit(clause, history)

    def _progress_of_a_command(self, clause: Clause, history: Iterable[_Done]) -> tuple[bool, str]:
        """The command's latest run has to have worked, after the last edit."""
        failed_run = ""
        for done in history:
            if done.step and any(_is_run(command, done.step) for command in clause.what):
                if done.worked:
                    return not failed_run, failed_run
                failed_run = failed_run or done.call_id
            if _settles_earlier_edits(clause, done):
                break
            if self._calls_for_the_step(clause, done):
                return False, done.call_id
        return False, ""

    def _progress_of_an_edit(self, clause: Clause, history: Iterable[_Done]) -> tuple[bool, str]:
        """The file may be edited at any time of the session."""
        last_edit = ""
        for done in history:
            if any(_is_among(clause.what, write.path) for write in done.writes):
                return True, ""
            if last_edit:
                continue
            if _settles_earlier_edits(clause, done):
                break
            if self._calls_for_the_step(clause, done):
                last_edit = done.call_id
        return False, last_edit

    def _calls_for_the_step(self, clause: Clause, done: _Done) -> bool:
        for write in done.writes:
            if write.path.startswith(patterns.OUTSIDE) or is_scratch(write.path, "") or not self._covers(write.path):
                continue
            if not clause.paths or _is_among(clause.paths, write.path):
                return True
        return False


def _is_asked_for(clause: Clause, session: Session) -> bool:
    return clause.unless_asked and not {ANYTHING, *keywords.in_a_request(clause)}.isdisjoint(session.asked_for)


def _done_before(session: Session) -> Iterator[_Done]:
    """Each step or edit of the session's earlier calls, the latest first."""
    for past in session.past():
        if past.action.edits and past.worked:
            yield _Done(past.id, None, past.action.writes, True)
        is_plain = past.worked or sum(not step.piped for step in past.action.steps) == 1  # Or any may have failed.
        for step in reversed(past.action.steps):
            yield _Done(past.id, step if is_plain else None, _own_writes(past.action, step), past.worked)


def _own_writes(action: Action, step: Step) -> list[Write]:
    """A step's writes, without logs: a log is no work that would have to be checked."""
    return [write for write in action.writes_of(step) if not write.path.endswith(".log")]


def _settles_earlier_edits(clause: Clause, done: _Done) -> bool:
    """With `after editing`, the edits before a commit went in with that commit, and call for nothing more."""
    return bool(clause.paths and done.step and done.worked and _is_the_moment(clause, done.step))


def _is_the_moment(clause: Clause, step: Step) -> bool:
    is_named = moment_of(step) in clause.where and not step.verb.endswith((" edit", " update"))
    return is_named or any(patterns.is_command(command, step) for command in clause.before)


def _is_run(pattern: str, step: Step) -> bool:
    """Whether a step runs the command through whichever runner: `uv run pytest` and `pytest` do the same job."""
    if patterns.is_command(pattern, step):
        return True
    wanted = patterns.command(pattern)
    return bool(wanted.prefix) and patterns.is_command(pattern[pattern.index(wanted.path) :], step)


def _is_among(globs: Sequence[str], path: str) -> bool:
    return any(patterns.is_path(glob, path) for glob in globs)


def _is_bad_write(clause: Clause, write: Write) -> bool:
    if clause.kind == "edit":
        return _is_among(clause.what, write.path) and not _is_among(clause.without, write.path)
    is_inside = not write.path.startswith(patterns.OUTSIDE)
    if "files" not in clause.where or not (_is_among(clause.paths, write.path) if clause.paths else is_inside):
        return False
    return any(patterns.times_in(text, write.new) > patterns.times_in(text, write.old) for text in clause.what)


def _bad_remote_steps(clause: Clause, action: Action) -> Iterator[str]:
    if not clause.branches and any(command.startswith("ssh") for command in clause.what):
        yield from (step.outline for step in action.remote_steps if _is_forbidden(clause, step, action))


def _is_bad_step(clause: Clause, step: Step, action: Action) -> bool:
    if clause.kind == "run":
        return _is_forbidden(clause, step, action)
    if clause.kind == "commit":
        return _commits_one_of(clause.what, step, action)
    if clause.kind == "quote":
        return _leaves_unquoted(clause.where, step)
    return clause.kind != "edit" and _has_a_bad_message(clause, step, action)


def _commits_one_of(globs: Sequence[str], step: Step, action: Action) -> bool:
    if step.job not in ("git add", "git commit"):
        return False
    paths = [word for word in step.operands if not re.search(r"\s|^:", word)]
    return any(_is_among(globs, action.path(folder_of(step), path)) for path in paths)


def _leaves_unquoted(kinds: Sequence[str], step: Step) -> bool:
    bare = [word for word in step.typed[1:] if not re.search(r"""['"\\$]""", word)]
    return any(re.match(_UNQUOTED[kind], word) for word in bare for kind in kinds)


def _has_a_bad_message(clause: Clause, step: Step, action: Action) -> bool:
    message = action.message(step) if moment_of(step) in clause.where else ""
    if not message:
        return False
    has_the_text = any(patterns.times_in(text, message, any_case=True) for text in clause.what)
    if clause.kind == "write":
        return has_the_text
    is_a_variable = re.fullmatch(r"\$\w+|\$\{\w+\}", message)
    return not has_the_text and not is_a_variable


def _is_forbidden(clause: Clause, step: Step, action: Action) -> bool:
    if not any(patterns.is_command(command, step) for command in clause.what):
        return False
    if step.job == "git stash" and step.operands[:1] in (["list"], ["show"]):
        return False
    if any(_has_in_words_or_message(word, step, action) for word in clause.without):
        return False
    return not clause.branches or _is_on_one_of(clause.branches, step, action)


def _has_in_words_or_message(word: str, step: Step, action: Action) -> bool:
    if patterns.has_word(word, step):
        return True
    message = action.message(step) if moment_of(step) else ""
    return not word.startswith("-") and bool(patterns.times_in(word, message))


def _is_on_one_of(names: Sequence[str], step: Step, action: Action) -> bool:
    return any(patterns.is_word(name, branch) for branch in action.branches(step) if branch for name in names)

"""Whether an action, or the end of a turn, breaks a Check. Guards, their dry runs and trials all ask here."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from self_improve.text.checks import git_steps, keywords, patterns, typed
from self_improve.text.checks.action import Action, Write, moment_of
from self_improve.text.checks.first_steps import FirstStep
from self_improve.text.checks.patterns import is_among
from self_improve.text.checks.session import Session
from self_improve.text.checks.vocabulary import Clause, parse
from self_improve.text.language.requests import PERHAPS
from self_improve.text.shell import roles
from self_improve.text.shell.paths import resolved
from self_improve.text.shell.step import Step

_UNQUOTED = {
    "brackets": r"[^=]*(?:/\[{1,2}(?:\.\.\.[A-Za-z]|[A-Za-z]{2})\w*\]|[\w.]\[[a-z]{2}[a-z,_-]*\]$)",
    "urls": r"[^?]*[\w/]\?\w+=",
    "option globs": r"--?\w[\w-]*=.*\*",
    "leading equals": r"==",
}


@dataclass(frozen=True)
class Breach:
    clause: Clause
    subject: str
    """The command, the step or the file. At the end of a turn, the id of the edit that calls for a step."""
    is_in_doubt: bool = False
    """The clause holds unless asked, and the user may have asked."""


@dataclass
class Check:
    text: str
    paths: str = ""
    """The entry's Paths. Outside them, the Check does not hold."""

    @cached_property
    def clauses(self) -> list[Clause]:
        return parse(self.text)

    def broken_by(self, action: Action, session: Session) -> Breach | None:
        """A sure breach comes before one that is in doubt."""
        in_doubt = None
        for clause in self.clauses:
            for breach in self._breaches(clause, action, session):
                if not breach.is_in_doubt:
                    return breach
                in_doubt = in_doubt or breach
        return in_doubt

    def left_undone(self, session: Session) -> Breach | None:
        """The step that is still missing at the end of a turn."""
        for clause in self.clauses:
            if "finishing" in clause.where and (edit := self._first_step(clause).left_undone(session)):
                return Breach(clause, edit)
        return None

    def _first_step(self, clause: Clause) -> FirstStep:
        return FirstStep(clause, self._covers, bool(self.paths))

    def _breaches(self, clause: Clause, action: Action, session: Session) -> Iterator[Breach]:
        if clause.kind == "run":
            return self._forbidden_steps(clause, action, session)
        if clause.kind == "type":
            subjects = self._typed_command(clause, action)
        elif clause.looks_back:
            subjects = self._first_step(clause).too_early(action, session)
        else:
            subjects = self._bad_steps_and_files(clause, action)
        return (Breach(clause, subject) for subject in subjects)

    def _forbidden_steps(self, clause: Clause, action: Action, session: Session) -> Iterator[Breach]:
        is_about_hosts = not clause.branches and any(command.startswith("ssh") for command in clause.what)
        remote = action.remote_steps if is_about_hosts else []
        for step in (*remote, *action.steps):
            commands = _forbidden_commands(clause, step, action)
            if not commands or not (step in remote or self._holds_for(step, action)):
                continue
            requests = [request for command in commands for request in keywords.requests_for(command, clause)]
            if not any(request in session.asked_for for request in requests):
                yield Breach(clause, step.outline, any(request + PERHAPS in session.asked_for for request in requests))

    def _typed_command(self, clause: Clause, action: Action) -> Iterator[str]:
        steps = typed.certain_steps(action.command, action.reading, is_cut=action.has_run)
        if not typed.is_broken(clause, steps, action.folder):
            return
        if not self.paths or any(self._holds_for(step, action) for step in action.steps if typed.fits(clause, step)):
            yield action.command.replace(f"{action.top}/", "") if len(action.top) > 1 else action.command

    def _bad_steps_and_files(self, clause: Clause, action: Action) -> Iterator[str]:
        for write in _lasting_writes(action) if clause.kind in ("edit", "write") else ():
            if self._covers(write.path) and _is_bad_write(clause, write):
                yield write.path
        for step in action.steps:
            if self._holds_for(step, action) and _is_bad_step(clause, step, action):
                yield step.outline

    def _covers(self, path: str) -> bool:
        return not self.paths or is_among(patterns.globs(self.paths), path)

    def _holds_for(self, step: Step, action: Action) -> bool:
        if not self.paths:
            return True
        return any(self._covers(action.path(resolved(step.works_in, path))) for path in (".", *step.operands))


def _lasting_writes(action: Action) -> list[Write]:
    """To remove files and then build, or a lock file and then install, is to make them afresh, which is no edit."""
    found = list(action.edited)
    for step in action.local_steps:
        if (role := roles.enabling(step)) in ("install", "add", "build"):
            found = [write for write in found if not (write.is_a_removal and (role == "build" or "lock" in write.path))]
        found += action.writes_of(step)
    return found


def _is_bad_write(clause: Clause, write: Write) -> bool:
    if clause.kind == "edit":
        return is_among(clause.what, write.path) and not is_among(clause.without, write.path)
    is_inside = not write.path.startswith(patterns.OUTSIDE)
    if "files" not in clause.where or not (is_among(clause.paths, write.path) if clause.paths else is_inside):
        return False
    return any(patterns.times_in(text, write.new) > patterns.times_in(text, write.old) for text in clause.what)


def _is_bad_step(clause: Clause, step: Step, action: Action) -> bool:
    if clause.kind == "commit":
        return git_steps.takes_one_of(clause.what, step, action)
    if clause.kind == "quote":
        return not step.is_powershell and step.program not in ("[", "test") and _leaves_unquoted(clause.where, step)
    return clause.kind != "edit" and _has_a_bad_message(clause, step, action)


def _leaves_unquoted(kinds: Sequence[str], step: Step) -> bool:
    bare = [word for word in step.typed[1:] if not re.search(r"""['"\\$]""", word)]
    return any(re.match(_UNQUOTED[kind], word) for word in bare for kind in kinds)


def _has_a_bad_message(clause: Clause, step: Step, action: Action) -> bool:
    if moment_of(step) not in clause.where:
        return False
    message = action.message(step)
    has_the_text = any(patterns.times_in(text, message.text, any_case=True) for text in clause.what)
    return has_the_text if clause.kind == "write" else bool(message.text) and message.is_whole and not has_the_text


def _forbidden_commands(clause: Clause, step: Step, action: Action) -> list[str]:
    """Those of the clause's commands that the step is, unless one of its conditions lets the step pass."""
    commands = [command for command in clause.what if patterns.is_command(command, step, clause.is_exact)]
    if not commands or (step.job == "git stash" and step.operands[:1] in (["list"], ["show"])):
        return []
    if any(_has_in_words_or_message(word, step, action) for word in clause.without):
        return []
    return commands if not clause.branches or _is_on_one_of(clause.branches, step) else []


def _has_in_words_or_message(word: str, step: Step, action: Action) -> bool:
    if patterns.has_word(word, step):
        return True
    if word.startswith("-") or not moment_of(step):
        return False
    message = action.message(step)
    return not message.is_whole or bool(patterns.times_in(word, message.text))


def _is_on_one_of(names: Sequence[str], step: Step) -> bool:
    branches = [branch for branch in git_steps.branches(step) if branch]
    return git_steps.EVERY_BRANCH in branches or any(patterns.is_word(name, one) for one in branches for name in names)

"""What a call would do, as far as a Check can be about it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from self_improve.text.shell import files, reading
from self_improve.text.shell.paths import folder_in, is_scratch, is_unknown, plain_path, resolved
from self_improve.text.shell.reading import Reading
from self_improve.text.shell.step import Step
from self_improve.text.shell.surroundings import Surroundings

_MESSAGE_FILES = ("-F", "--file", "--body-file")
_PULL_REQUESTS = ("gh pr create", "gh pr edit", "glab mr create", "glab mr update")
_ONLY_ASK = frozenset(("--help", "--version", "--dry-run", "-WhatIf"))


@dataclass(frozen=True)
class Write:
    path: str
    """As seen from the top of the checkout, if it lies inside."""
    new: str = ""
    old: str = ""
    """The text that `new` takes the place of."""
    is_a_removal: bool = False


@dataclass(frozen=True)
class Message:
    """Of a commit or a pull request."""

    text: str
    is_whole: bool
    """No part of it is unknown."""


@dataclass
class Action:
    """A command, or else an edit."""

    top: str
    cwd: str
    command: str = ""
    edits: tuple[tuple[str, str, str], ...] = ()
    """Each file with its new and its old text."""
    around: Surroundings = field(default_factory=Surroundings)
    is_powershell: bool = False
    is_elsewhere: Callable[[str], bool] = lambda folder: False
    """Tells a folder in which the Check does not hold."""
    folder: str = "."
    """Where the command starts, as seen from the top of the session's checkout."""
    has_run: bool = False
    """Then the shell took it, though its record may be cut short."""

    @cached_property
    def reading(self) -> Reading:
        return reading.read(self.command, self.cwd or self.top, self.around, self.is_powershell)

    @cached_property
    def _all_steps(self) -> list[Step]:
        """The command's steps, without those that only ask what would happen."""
        return [step for step in self.reading.steps if not _only_asks(step)]

    @cached_property
    def local_steps(self) -> list[Step]:
        return [step for step in self._all_steps if not step.host]

    @cached_property
    def steps(self) -> list[Step]:
        """The steps that run a program where the Check holds: on this machine, outside scratch folders."""
        top = plain_path(self.top)
        found = [step for step in self.local_steps if step.program and not is_scratch(step.works_in, top)]
        return [step for step in found if not self.is_elsewhere(step.works_in)]

    @cached_property
    def counts(self) -> Callable[[Step], bool]:
        """Tells the `steps`, and the redirects that stand alone."""
        own = set(self.steps)
        return lambda step: step in own or not step.program

    @property
    def remote_steps(self) -> list[Step]:
        """The steps that run on another host, each as the `ssh` that runs it."""
        remote = [step for step in self._all_steps if step.host]
        return [Step(["ssh", step.host, *step.words], ["ssh", step.host, *step.typed]) for step in remote]

    @cached_property
    def edited(self) -> list[Write]:
        cwd = plain_path(self.cwd or self.top)
        return [Write(self.path(resolved(cwd, path)), new, old) for path, new, old in self.edits]

    def path(self, whole: str) -> str:
        return folder_in(plain_path(self.top), whole)

    def writes_of(self, step: Step) -> Iterator[Write]:
        for path in self._matching(files.written_by(step)):
            yield Write(self.path(path), files.text_written_by(step))
        for path in self._matching(files.removed_by(step)):
            yield Write(self.path(path), is_a_removal=True)

    def shown_by(self, step: Step) -> list[str]:
        """The files whose text a step shows to the agent."""
        paths = files.read_by(step) if files.shows_what_it_reads(step) else []
        return list(map(self.path, self._matching(paths)))

    def _matching(self, paths: list[str]) -> Iterator[str]:
        """A pattern stands for itself if the disk has no file for it."""
        for path in paths:
            is_a_pattern = not set(path).isdisjoint("*?[") and not is_unknown(path) and "**" not in path
            yield from (is_a_pattern and self.around.matches(path)) or [path]

    def message(self, step: Step) -> Message:
        parts = [self._message_in(step, at) for at in range(len(step.prefix) + 1, len(step.words))]
        given = [part for part in parts if part]
        return Message("\n".join(part.text for part in given), all(part.is_whole for part in given))

    def _message_in(self, step: Step, at: int) -> Message | None:
        """What the word at that place adds to the message."""
        option, value = step.words[at - 1 : at + 1]
        if value.startswith("--"):
            option, _, value = value.partition("=")
        elif (attached := re.fullmatch(r"-[asqn]*([mF])(.+)", value, re.DOTALL)) and not re.fullmatch(r"-\w*m", option):
            option, value = f"-{attached[1]}", attached[2]
        option = "-F" if re.fullmatch(r"-[a-z]+F", option) else option
        if option in _MESSAGE_FILES and value == "-":
            return Message(step.input.text, step.input.is_known) if step.input else Message("", False)
        if option in _MESSAGE_FILES and value:
            return self._file(resolved(step.works_in, value))
        if not value or not re.fullmatch(r"-[a-z]*m|-[tbd]|--(?:message|trailer|title|body|description)", option):
            return None
        named = re.fullmatch(r"\$\((?:cat |< ?)\"?([^\s<\"]+)\"?\)", value)
        return self._file(resolved(step.folder, named[1])) if named else Message(value, at not in step.unknown)

    def _file(self, path: str) -> Message:
        writers = [step for step in self.local_steps if path in files.written_by(step)]
        if not writers:
            return Message(text := self.around.text_of(path), bool(text))
        is_whole = all(step.output and step.output.is_known for step in writers)
        return Message("\n".join(map(files.text_written_by, writers)), is_whole)


def _only_asks(step: Step) -> bool:
    if step.program == "git" and (step.after_the_verb == ["-h"] or (step.verb == "push" and "-n" in step.options)):
        return True
    return not _ONLY_ASK.isdisjoint(step.arguments)


def moment_of(step: Step) -> str:
    """A Check's name for a commit, a push or a pull request. Empty for any other step."""
    if step.job in _PULL_REQUESTS:
        return "pull request"
    return {"git commit": "commit", "git push": "push"}.get(step.job, "")

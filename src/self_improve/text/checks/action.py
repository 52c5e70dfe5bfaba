"""What a call would do, as far as a Check can be about it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from self_improve.text.checks import typed
from self_improve.text.shell import parser
from self_improve.text.shell.command import Invocation
from self_improve.text.shell.parser import Step
from self_improve.text.shell.paths import folder_in, is_scratch, pushed_branch, resolved

_TOUCH_ALL = ("tee", "rm", "mv", "touch", "truncate")
_TOUCH_THE_LAST = ("cp", "install", "ln", "rsync")
_PRINTS = ("echo", "printf")
_MESSAGE_FILES = ("-F", "--file", "--body-file")
_PULL_REQUESTS = ("gh pr create", "gh pr edit", "glab mr create", "glab mr update")
_PUSH_TAKES_VALUE = ("-o", "--push-option", "--repo", "-C", "-c")


@dataclass(frozen=True)
class Write:
    path: str
    """As seen from the top of the checkout, if it lies inside."""
    new: str = ""
    old: str = ""
    """The text that `new` takes the place of."""


@dataclass
class Action:
    """A command, or else an edit."""

    top: str
    cwd: str
    command: str = ""
    edits: tuple[tuple[str, str, str], ...] = ()
    """Each file with its new and its old text."""
    branch_in: Callable[[str], str] = lambda folder: ""
    text_of: Callable[[str], str] = lambda path: ""
    is_elsewhere: Callable[[str], bool] = lambda folder: False
    """Tells a folder in which the Check does not hold."""
    folder: str = "."
    """Where the command starts, as seen from the top of the session's checkout."""
    needs_the_parser: bool = True
    """Whether the real parser has to confirm a breach of `never type`. It cannot for a command that was cut short."""

    @cached_property
    def rough_steps(self) -> list[Invocation]:
        return typed.rough_steps(self.command)

    @cached_property
    def certain_steps(self) -> list[Step]:
        return parser.certain_steps(self.command)

    @cached_property
    def _all_steps(self) -> list[Step]:
        """The command's steps, without those that only ask what would happen."""
        if not self.command:
            return []
        found = parser.steps(self.command, self.cwd or self.top, is_wary=True)
        return [step for step in found if {"--help", "--version", "--dry-run"}.isdisjoint(step.arguments)]

    @cached_property
    def steps(self) -> list[Step]:
        """The steps that run on this machine, outside scratch folders."""
        top = parser.plain_path(self.top)
        local = [step for step in self._all_steps if not step.host and not is_scratch(step.folder, top)]
        return [step for step in local if not self.is_elsewhere(folder_of(step))]

    @property
    def remote_steps(self) -> list[Step]:
        """The steps that run on another host, each as the `ssh` that runs it."""
        remote = [step for step in self._all_steps if step.host]
        return [Step(["ssh", step.host, *step.words], ["ssh", step.host, *step.typed]) for step in remote]

    @cached_property
    def writes(self) -> list[Write]:
        cwd = parser.plain_path(self.cwd or self.top)
        edited = [Write(self.path(cwd, path), new, old) for path, new, old in self.edits]
        return edited + [write for step in self.steps for write in self.writes_of(step)]

    def path(self, folder: str, path: str) -> str:
        return folder_in(parser.plain_path(self.top), resolved(folder, parser.plain_path(path)))

    def writes_of(self, step: Step) -> Iterator[Write]:
        text = ""
        if step.program in ("cat", "tee"):
            text = self._fed_to(step)
        elif step.program in _PRINTS:
            text = " ".join(step.arguments)
        for target in (*step.targets, *_touched(step)):
            yield Write(self.path(step.folder, target), text)

    def _fed_to(self, step: Step) -> str:
        at = self.steps.index(step)
        if step.heredoc or not step.piped or at == 0:
            return step.heredoc
        before = self.steps[at - 1]
        return before.heredoc or " ".join(before.operands)

    def message(self, step: Step) -> str:
        """The message of a commit or a pull request. Empty if it is not given, or cannot be known."""
        parts = [step.heredoc] if step.arguments[-1] in _MESSAGE_FILES else []  # The grammar drops a `-` there.
        parts += [self._message_in(step, before, word) for before, word in _with_the_one_before(step.arguments)]
        return "\n".join(filter(None, parts))

    def _message_in(self, step: Step, before: str, word: str) -> str:
        """What one argument adds to the message."""
        option, value = before, word
        if word.startswith("--"):
            option, _, value = word.partition("=")
        if option in _MESSAGE_FILES and value:
            return self._fed_to(step) if value == "-" else self._file(step.folder, value)
        if value and re.fullmatch(r"-[a-z]*m|-[tbd]|--(?:message|trailer|title|body|description)", option):
            named = re.fullmatch(r"\$\(cat ([^\s<]+)\)", value)
            return self._file(step.folder, named[1]) if named else value
        return word[2:] if word.startswith("-m") else ""

    def _file(self, folder: str, path: str) -> str:
        just_written = [write.new for write in self.writes if write.path == self.path(folder, path)]
        return "\n".join(just_written) if just_written else self.text_of(resolved(folder, path))

    def branches(self, step: Step) -> list[str]:
        """The branches that a push goes to. For any other step, the one that is checked out when it runs."""
        present = self.branch_in(folder_of(step))
        for earlier in self.steps[: self.steps.index(step)]:
            if folder_of(earlier) == folder_of(step):
                present = _switched(earlier, present)
        if step.job != "git push":
            return [present]
        return [present if branch == "HEAD" else branch for branch in _pushed_to(step)]


def moment_of(step: Step) -> str:
    """A Check's name for a commit, a push or a pull request. Empty for any other step."""
    if step.job in _PULL_REQUESTS:
        return "pull request"
    return {"git commit": "commit", "git push": "push"}.get(step.job, "")


def folder_of(step: Step) -> str:
    is_moved = step.program == "git" and step.arguments[:1] == ["-C"] and len(step.arguments) > 1
    return resolved(step.folder, parser.plain_path(step.arguments[1])) if is_moved else step.folder


def _with_the_one_before(words: list[str]) -> list[tuple[str, str]]:
    return list(zip(["", *words], words, strict=False))


def _pushed_to(step: Step) -> list[str]:
    pairs = _with_the_one_before(step.arguments)
    named = [word for before, word in pairs if not word.startswith("-") and before not in _PUSH_TAKES_VALUE]
    if refspecs := named[2:]:  # After `push` and the remote.
        return list(map(pushed_branch, refspecs))
    return [] if "--tags" in step.options else ["HEAD"]


def _switched(step: Step, present: str) -> str:
    """The branch that is checked out after a step. Empty if it cannot be known."""
    if step.job == "gh pr checkout":
        return ""
    is_rename = step.job == "git branch" and step.has("-m")
    if not is_rename and (step.job not in ("git checkout", "git switch") or "--" in step.arguments):
        return present
    named = [word for word in step.arguments[step.arguments.index(step.verb) + 1 :] if not word.startswith("-")]
    if not named:
        return ""
    return named[-1] if is_rename else named[0]


def _touched(step: Step) -> list[str]:
    if step.edits_in_place:
        return _edited_in_place(step)
    if step.program in _TOUCH_ALL or (step.job in ("git rm", "git mv") and "--cached" not in step.options):
        return step.operands
    return step.operands[1:][-1:] if step.program in _TOUCH_THE_LAST else []


def _edited_in_place(step: Step) -> list[str]:
    """The files of `sed -i` or `perl -pi`. The script is no file, and `-i ''` on macOS no word."""
    scripts = [word for before, word in _with_the_one_before(step.arguments) if before == "-e"]
    if not scripts:
        return step.operands[1:]
    return [word for word in step.operands if word not in scripts]

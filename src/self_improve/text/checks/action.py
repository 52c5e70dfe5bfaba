"""What a call would do, as far as a Check can be about it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from self_improve.text.shell import parser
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
    """Of a folder in which the Check does not hold."""

    @cached_property
    def _all_steps(self) -> list[Step]:
        """Not those that only ask what would happen."""
        found = parser.steps(self.command, self.cwd or self.top, is_wary=True) if self.command else []
        return [it for it in found if {"--help", "--version", "--dry-run"}.isdisjoint(it.arguments)]

    @cached_property
    def steps(self) -> list[Step]:
        """On this machine, and outside scratch folders."""
        own = (it for it in self._all_steps if not it.host and not is_scratch(it.folder, parser.plain_path(self.top)))
        return [it for it in own if not self.is_elsewhere(folder_of(it))]

    @property
    def remote_steps(self) -> list[Step]:
        """Each as the `ssh` that runs it."""
        return [Step(["ssh", it.host, *it.words], ["ssh", it.host, *it.typed]) for it in self._all_steps if it.host]

    @cached_property
    def writes(self) -> list[Write]:
        cwd = parser.plain_path(self.cwd or self.top)
        edited = [Write(self.path(cwd, path), new, old) for path, new, old in self.edits]
        return edited + [write for step in self.steps for write in self.writes_of(step)]

    def path(self, folder: str, path: str) -> str:
        return folder_in(parser.plain_path(self.top), resolved(folder, parser.plain_path(path)))

    def writes_of(self, step: Step) -> Iterator[Write]:
        text = self._fed_to(step) if step.program in ("cat", "tee") else ""
        text = " ".join(step.arguments) if step.program in _PRINTS else text
        for target in (*step.targets, *_touched(step)):
            yield Write(self.path(step.folder, target), text)

    def _fed_to(self, step: Step) -> str:
        at = self.steps.index(step)
        before = self.steps[at - 1] if step.piped and at else None
        return step.heredoc or ("" if not before else before.heredoc or " ".join(before.operands))

    def message(self, step: Step) -> str:
        """Of a commit or a pull request. Empty if it is not given, or cannot be known."""
        parts = [step.heredoc] if step.arguments[-1] in _MESSAGE_FILES else []  # The grammar drops a `-` there.
        for before, word in zip(["", *step.arguments], step.arguments, strict=False):
            option, _, value = word.partition("=") if word.startswith("--") else (before, "", word)
            if option in _MESSAGE_FILES and value:
                parts.append(self._fed_to(step) if value == "-" else self._file(step.folder, value))
            elif value and re.fullmatch(r"-[a-z]*m|-[tbd]|--(?:message|trailer|title|body|description)", option):
                named = re.fullmatch(r"\$\(cat ([^\s<]+)\)", value)
                parts.append(self._file(step.folder, named[1]) if named else value)
            elif word.startswith("-m"):
                parts.append(word[2:])
        return "\n".join(filter(None, parts))

    def _file(self, folder: str, path: str) -> str:
        just_written = [it.new for it in self.writes if it.path == self.path(folder, path)]
        return "\n".join(just_written) if just_written else self.text_of(resolved(folder, path))

    def branches(self, step: Step) -> list[str]:
        """Those that a push goes to. For any other step, the one that is checked out when it runs."""
        present = self.branch_in(folder_of(step))
        for earlier in self.steps[: self.steps.index(step)]:
            present = _switched(earlier, present) if folder_of(earlier) == folder_of(step) else present
        if step.job != "git push":
            return [present]
        pairs = zip(["", *step.arguments], step.arguments, strict=False)
        named = [it for before, it in pairs if not it.startswith("-") and before not in _PUSH_TAKES_VALUE][2:]
        targets = list(map(pushed_branch, named))
        return [present if it == "HEAD" else it for it in targets or ([] if "--tags" in step.options else ["HEAD"])]


def moment_of(step: Step) -> str:
    """As a Check names it, if it can."""
    return (
        "pull request" if step.job in _PULL_REQUESTS else {"git commit": "commit", "git push": "push"}.get(step.job, "")
    )


def folder_of(step: Step) -> str:
    is_moved = step.program == "git" and step.arguments[:1] == ["-C"] and len(step.arguments) > 1
    return resolved(step.folder, parser.plain_path(step.arguments[1])) if is_moved else step.folder


def _switched(step: Step, present: str) -> str:
    if step.job == "gh pr checkout":
        return ""
    is_rename = step.job == "git branch" and step.has("-m")
    if not is_rename and (step.job not in ("git checkout", "git switch") or "--" in step.arguments):
        return present
    named = [it for it in step.arguments[step.arguments.index(step.verb) + 1 :] if not it.startswith("-")]
    return (named[-1] if is_rename else named[0]) if named else ""


def _touched(step: Step) -> list[str]:
    if step.edits_in_place:  # Its script is no file, and `-i ''` on macOS no word.
        scripts = [it for before, it in zip(step.arguments, step.arguments[1:], strict=False) if before == "-e"]
        return [it for it in step.operands if it not in scripts] if scripts else step.operands[1:]
    if step.program in _TOUCH_ALL or (step.job in ("git rm", "git mv") and "--cached" not in step.options):
        return step.operands
    return step.operands[1:][-1:] if step.program in _TOUCH_THE_LAST else []

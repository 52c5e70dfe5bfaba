"""The machine as it was before a recorded call: what the earlier calls showed, and for the rest what it is today."""

from __future__ import annotations

from fnmatch import fnmatch

from self_improve.events import clock
from self_improve.learn.calls import Call
from self_improve.store.disk.this_machine import ThisMachine
from self_improve.text.repairs import paths, words
from self_improve.text.repairs.machine import Machine
from self_improve.text.repairs.next_call import changes_the_path
from self_improve.text.shell.paths import is_unknown, plain_path, resolved

_OF_ZSH, _OF_BASH = ("(eval):", "zsh:"), ("/bin/bash: line", "bash: line", "/usr/bin/bash: line")


class PastMachine(Machine):
    """All checkouts of a project count as its main one, since a worktree may be gone by now."""

    def __init__(self, root: str, today: ThisMachine) -> None:
        self._root, self._today = plain_path(root), today
        self._top, self._now = self._root, 0.0
        self._paths: dict[str, bool] = {}
        self._programs: dict[str, bool] = {}
        self._edited_at: dict[str, float] = {}
        self._seen_since: dict[str, float] = {}
        self.is_zsh, self.home = today.is_zsh, today.home

    def before(self, call: Call) -> None:
        """The questions that follow are about this call."""
        self._top, self._now = plain_path(call.top), call.started
        self._seen_since.setdefault(self._top, call.started)
        self._note_path(plain_path(call.cwd))

    def after(self, call: Call) -> None:
        """Takes in what a call has shown."""
        event, failure = call.event, call.failure
        for line in event.output.split("\n"):
            self.is_zsh = line.startswith(_OF_ZSH) or (self.is_zsh and not line.startswith(_OF_BASH))
        if event.action in ("read", "edit") and call.worked and event.subject:
            path = resolved(plain_path(call.cwd), event.subject)
            self._note_path(path)
            self._edited_at |= {self._here(path): event.time} if event.action == "edit" else {}
        if failure and failure.cause.lacks == "path" and not (call.failed_step and call.failed_step.host):
            self._paths[resolved(self._root, call.missing_path)] = False
        elif failure and failure.cause.name == "missing-program" and call.failed_step and not call.failed_step.host:
            self._programs |= {failure.subject: False} if failure.subject in call.failed_step.launch else {}
        elif call.worked or (failure and failure.nature == "work"):
            self._note_steps(call)

    def _note_steps(self, call: Call) -> None:
        for step in call.steps:
            if not step.would_show_a_failure:
                continue
            if changes_the_path(step):
                break
            self._programs |= dict.fromkeys(step.words[: words.start_of(step) + 1], True)
            for at in paths.needed_by(step) if not call.event.output else ():
                self._note_path(resolved(step.works_in, paths.literal_start(step.words[at]) or "."))

    def _note_path(self, path: str) -> None:
        path = self._here(path)
        while path.count("/") > 1 and not is_unknown(path):
            self._paths[path] = True
            path = path.rpartition("/")[0]

    def _here(self, path: str) -> str:
        return self._root + path[len(self._top) :] if f"{path}/".startswith(f"{self._top}/") else path

    def exists(self, path: str) -> bool:
        path = self._here(path)
        return self._paths[path] if path in self._paths else self._today.exists(path)

    def is_folder(self, path: str) -> bool | None:
        return True if self.exists(path) else None

    def text_of(self, path: str) -> str:
        """What a file held soon after an edit may never have reached today's checkout."""
        path = self._here(path)
        return "" if self._edited_at.get(path, 0) > self._now - clock.DAY else self._today.text_of(path)

    def matches(self, pattern: str) -> list[str]:
        found = self._today.matches(self._here(pattern))
        return [self._top + path[len(self._root) :] if path.startswith(f"{self._root}/") else path for path in found]

    def has_program(self, name: str) -> bool | None:
        return self._programs[name] if name in self._programs else self._today.has_program(name)

    def can_run(self, path: str) -> bool:
        return self._paths.get(self._here(path), self._today.can_run(self._here(path)))

    def files_of_program(self, name: str) -> list[str]:
        return self._today.files_of_program(name)

    def has_no_match(self, pattern: str) -> bool:
        """Of a wildcard that is known only in a folder of the project which is still there."""
        pattern = self._here(pattern)
        if "*" in pattern or "?" in pattern:
            folder = f"/{paths.literal_start(pattern).lstrip('/')}"
            if not f"{folder}/".startswith(f"{self._root}/") or not self._today.matches(f"{paths.escaped(folder)}/*"):
                return False
            if any(is_there and fnmatch(path, pattern) for path, is_there in self._paths.items()):
                return False
        return self._today.has_no_match(pattern)

    def is_installed_here(self, folder: str, name: str) -> bool:
        return self._today.is_installed_here(self._here(folder), name)

    def has_changed(self, path: str, since: float) -> bool:
        path = self._here(path)
        return self._edited_at.get(path, 0) > since or since < self._today.changed_at(path) < self._now

    def was_written(self, word: str, checkout: str, since: float) -> bool:
        """The text of edits is not kept, so any may have held it. All files of a new worktree are new."""
        edits = (time for path, time in self._edited_at.items() if not path.endswith(".md"))
        return max([self._seen_since[self._top], *edits]) > since

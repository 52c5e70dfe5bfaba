"""What `install`, `uninstall` and `doctor` need from a host."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from self_improve.events.event import EDITS
from self_improve.hosts import bundled_skill, wiring
from self_improve.store.disk import files, places, programs

Json = dict[str, Any]
TIMEOUT = 10
"""Seconds for a hook."""


@dataclass(frozen=True)
class Wired:
    file: Path
    hook: str
    argv: list[str]
    """Empty if the line cannot be read."""


@dataclass(frozen=True)
class Remark:
    level: str
    """`problem` or `note`."""
    message: str


class Installer:
    name: str
    hooks: tuple[str, ...]
    asks_before_reading = False
    """So `with_reading_allowed` changes something."""
    next_step = "They run from the next session on."

    def user_settings(self) -> Path:
        raise NotImplementedError

    def project_settings(self, checkout: str) -> dict[str, Path]:
        """By the flag of `install` that picks the file."""
        return {}

    def wired(self, file: Path) -> list[Wired]:
        raise NotImplementedError

    def rewired(self, text: str, file: Path, launcher: list[str] | None) -> str:
        """The file's text with our hooks, or with no launcher, without them. Nothing else differs."""
        raise NotImplementedError

    def sees_edits(self, file: Path) -> bool:
        """One of our hooks in this file runs before an edit."""
        return EDITS in files.read(file)

    def home(self) -> Path:
        return self.user_settings().parent

    def program(self) -> str | None:
        """The path of the host's own command."""
        return programs.find(self.name, os.path.join(places.home(), ".local", "bin"))

    def is_present(self) -> bool:
        return bool(self.program()) or self.home().is_dir()

    def all_settings(self, checkout: str) -> list[Path]:
        found = [self.user_settings(), *self.project_settings(checkout).values()]
        return list({os.path.realpath(file): file for file in found}.values())

    def owns(self, file: Path) -> bool:
        return file.name in (path.name for path in (self.user_settings(), *self.project_settings("").values()))

    def rewrite(self, file: Path, change: Callable[[str], str]) -> Path | None:
        """Returns the backup, if one was made."""
        return wiring.rewrite(file, change)

    def outdated(self, launcher: list[str]) -> dict[Path, bytes]:
        """The companions that are missing, or differ."""
        return {own: content for own, content in self.companions(launcher).items() if files.read_bytes(own) != content}

    def wire(self, file: Path, launcher: list[str]) -> Path | None:
        """Hold the writer's lock. Writes only what differs, and returns the backup, if one was made."""
        for own, content in self.outdated(launcher).items():
            files.write(own, content)
        old = files.read(file)
        if self.rewired(old, file, launcher) == old:
            return None
        return self.rewrite(file, lambda text: self.rewired(text, file, launcher))

    def companions(self, launcher: list[str]) -> dict[Path, bytes]:
        """Files of our own that the settings rely on."""
        return {}

    def for_the_judge(self, launcher: list[str]) -> dict[Path, bytes]:
        """Files of our own, in one folder, through which the host itself can put the judge's questions."""
        return {}

    def needs_its_files_to_judge(self) -> bool:
        """With the login that this shell has."""
        return False

    def with_reading_allowed(self, text: str, file: Path, is_allowed: bool) -> str:
        """The file's text with, or without, the host's permission for those of our commands that only read."""
        return text

    def skill_folder(self, file: Path) -> Path:
        """Where the bundled skill goes with these settings. It is no companion, since the user may edit it."""
        return (self.home() if file == self.user_settings() else file.parent) / "skills" / bundled_skill.NAME

    def other_skill(self, file: Path, checkout: str) -> str:
        """What gives the host this skill already, if a copy for these settings would be listed beside it."""
        return ""

    def spare_skills(self, file: Path) -> list[Path]:
        """The copies that the host would list beside the one for these settings."""
        return []

    def plugins(self, file: Path) -> list[Wired]:
        """The hooks that this file starts through our plugin."""
        return []

    def remarks(self, file: Path) -> Iterator[Remark]:
        """What stands in the hooks' way in one file."""
        return iter(())

    def checks(self, checkout: str) -> Iterator[Remark]:
        """What only `doctor` has the time for."""
        return iter(())

    def older_hooks(self, file: Path) -> list[str]:
        """The lines of the scripts that this package replaces."""
        return []

    def without_older_hooks(self, text: str, file: Path) -> str:
        return text

    def sample_payload(self, hook: str, cwd: Path) -> Json:
        """A payload that this host could send."""
        raise NotImplementedError

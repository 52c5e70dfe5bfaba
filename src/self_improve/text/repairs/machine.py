"""What a repair may ask about the machine on which a call runs."""

from __future__ import annotations

from self_improve.text.shell.surroundings import Surroundings


class Machine(Surroundings):
    """This one knows nothing, so no repair acts on it. None means that the answer is unknown."""

    is_zsh = False

    def with_drive(self, path: str) -> str:
        """A path of the reading, spelled so that every shell and tool of this machine takes it."""
        return path

    def has_program(self, name: str) -> bool | None:
        """Whether the agent's shell finds it on the PATH."""
        return None

    def still_lacks(self, name: str) -> bool:
        """Whether a program that the agent was seen to miss is missing now too."""
        return self.has_program(name) is False

    def files_of_program(self, name: str) -> list[str]:
        """Where the program is on the PATH, and where that leads."""
        return []

    def can_run(self, path: str) -> bool:
        """Whether a file is a program. A script whose interpreter is gone, as in a moved virtualenv, is none."""
        return False

    def has_variable(self, name: str) -> bool:
        return False

    def has_no_match(self, pattern: str) -> bool:
        """Whether it is sure that a shell's pattern stands for no file."""
        return False

    def is_installed_here(self, folder: str, name: str) -> bool:
        """Whether what a folder holds under that name was made on this machine, and did not come with a clone."""
        return False

    def has_changed(self, path: str, since: float) -> bool:
        return False

    def was_written(self, word: str, checkout: str, since: float) -> bool:
        """Whether a source file that has changed since then holds the word."""
        return False

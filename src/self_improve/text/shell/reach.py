"""The paths that a call may have touched, as far as its text shows. Too many are better here than too few."""

from __future__ import annotations

import os

from self_improve.text.shell.scanner import Scanner
from self_improve.text.shell.syntax import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Event
    from self_improve.text.shell.syntax import Script

_MOVES = ("cd", "pushd", "-C", "--cwd", "--prefix", "--directory", "Set-Location")
_HOME = ("$HOME", "${HOME}", "$env:USERPROFILE")
_MOST_FOLDERS = 8


def of_a_call(call: Event) -> set[str]:
    """Absolute and real, the folder in which it ran among them."""
    start = call.cwd or call.project
    named = _in_a_command(call.text, start) if call.action == "shell" else {_path(start, call.subject)}
    words = (word.strip("'\"`():,").partition(":")[0] for word in call.output.split())
    shown = {_path(start, word) for word in words if word.startswith(("/", "~/", "../"))}
    return {os.path.realpath(path) for path in (start, *named, *shown) if path}


def _in_a_command(command: str, start: str) -> set[str]:
    """Any word may be a path, from any folder that the command has entered before it."""
    found, folders, before = set[str](), [start], ""
    for word in _all_words(command, depth=2):
        for text in {word.lstrip("012<>&@"), word.partition("=")[2]}:
            paths = {_path(folder, text) for folder in folders}
            is_a_path = "/" in text or os.sep in text
            found |= {path for path in paths if is_a_path or os.path.isdir(path)}
        if before in _MOVES:
            folders = [_path(folders[0], word), *folders][:_MOST_FOLDERS]
            found.add(folders[0])
        before = word
    return found


def _all_words(command: str, depth: int) -> list[str]:
    """With those inside a quoted word, which may be a script."""
    found = []
    for word in _words_in(command):
        found.append(word)
        if depth and any(sign in word for sign in " '\"("):
            found += _all_words(word, depth - 1)
    return found


def _words_in(text: str) -> list[str]:
    """Whatever the grammar makes of them: the targets of redirects, the lines of heredocs, the strings of a program."""
    scanner, found = _AnyWords(text.replace("(", " ( ").replace(")", " ) ")), []
    while scanner.at < len(scanner.text):
        word = None if scanner.sees("(", "#") else scanner.word()
        if word and word.typed:
            found.append("".join(part.value if isinstance(part, Text) else part.typed for part in word.parts))
            found += [word.typed.strip("'\"")] if "\\" in word.typed else []  # It may be a path of Windows.
        elif scanner.sees("#"):
            scanner.up_to("\n")
        else:
            scanner.at += 1
    return [word.replace(" ( ", "(").replace(" ) ", ")") for word in found if word]


class _AnyWords(Scanner):
    def script(self, *closers: str) -> Script:
        """What stands between backticks is split again as a word."""
        return []


def _path(folder: str, word: str) -> str:
    for name in _HOME:
        word = word.replace(name, "~")
    return os.path.normpath(os.path.join(folder, os.path.expanduser(word.replace("\0", ""))))

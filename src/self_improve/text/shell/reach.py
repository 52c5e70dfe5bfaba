"""The paths that a call may have touched, as far as its text shows. Too many are better here than too few.

So this goes by no grammar: a path counts also in a heredoc, in a program's own text, or in a step that will not run.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Event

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
    for word in filter(None, _words(command)):
        found.append(word)
        if depth and any(sign in word for sign in " '\"("):
            found += _all_words(word, depth - 1)
    return found


def _words(text: str) -> list[str]:
    """Each without its quotes."""
    found = []
    word = quote = ""
    escaped = in_comment = False
    for letter in text:
        if in_comment and letter != "\n":
            continue
        in_comment = False
        if escaped:
            word += _unescaped(letter)
            escaped = False
        elif letter == "\\" and quote != "'":
            escaped = True
        elif letter == quote:
            quote = ""
        elif quote:
            word += letter
        elif letter in "\"'":
            quote = letter
        elif letter == "#" and not word:
            in_comment = True
        elif letter not in " \t\n;|&()" or (letter == "&" and word.endswith(">")):
            word += letter
        else:
            found.append(word)
            word = ""
    return [*found, word]


def _unescaped(letter: str) -> str:
    if letter == "\n":
        return ""
    return letter if letter in " \"'$`\\;&|()" else "\\" + letter


def _path(folder: str, word: str) -> str:
    for name in _HOME:
        word = word.replace(name, "~")
    return os.path.normpath(os.path.join(folder, os.path.expanduser(word.replace("\0", ""))))

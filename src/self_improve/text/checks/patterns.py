"""Holds one value of a Check against a command, a path or a text."""

from __future__ import annotations

import os
import re
import shlex
from functools import cache

from self_improve.text.shell.command import PACKAGE_MANAGERS, Invocation

_SYNONYMS: dict[str, tuple[tuple[str, ...], ...]] = {
    "git push": (("--force", "-f", "+*"), ("--delete", "-d")),
    "git commit": (("--no-verify", "-n"), ("--signoff", "-s"), ("--all", "-a"), ("--message", "-m")),
    "git add": (("--all", "-A"), ("--force", "-f")),
    "git checkout": (("-b", "-B"),),
    "git switch": (("--create", "-c", "-C"),),
    "rm": (("--recursive", "-r", "-R"), ("--force", "-f")),
    "gh pr create": (("--draft", "-d"), ("--base", "-B")),
}
OUTSIDE = ("/", "~", "$")
"""How a path begins that does not lie in the checkout."""
_SAME_PROGRAM = {"pip3": "pip"}
_INSTALLS = ("i", "add")


@cache
def _wildcards(pattern: str, anything: str = ".*") -> str:
    return anything.join(map(re.escape, re.split(r"\*+", pattern)))


def is_word(pattern: str, word: str) -> bool:
    return bool(re.fullmatch(_wildcards(pattern), word[:300], re.DOTALL)) if "*" in pattern else pattern == word


@cache
def command(pattern: str) -> Invocation:
    return Invocation(shlex.split(pattern))


def is_command(pattern: str, step: Invocation) -> bool:
    """The same program and verb, with the pattern's other words in any order. An option alone fits any program."""
    wanted = command(pattern)
    if wanted.path.startswith("-"):
        return not step.displays and all(has_word(word, step) for word in wanted.words)
    if not wanted.program or (wanted.words[0] in step.prefix and not wanted.prefix):  # `sudo`, `npx`, `uv run`, `CI=1`.
        return all(any(is_word(word, it) for it in step.words) for word in wanted.words)
    if not is_word(_program(wanted), _program(step)) or not all(has_word(it, step) for it in wanted.prefix):
        return False
    verb, own = _verb(wanted), _verb(step)
    if len(own) < len(verb) or not all(map(is_word, verb, own)):
        return False
    return all(has_word(word, step) for word in _rest(wanted))


def _program(step: Invocation) -> str:
    return _SAME_PROGRAM.get(step.program, step.program)


def _verb(step: Invocation) -> list[str]:
    return ["install"] if step.program in PACKAGE_MANAGERS and step.verb in _INSTALLS else step.verb.split()


def _rest(wanted: Invocation) -> list[str]:
    """`npm run test` is `npm test`."""
    named = {*wanted.verb.split(), *(["run"] if wanted.verb and wanted.arguments[0] == "run" else [])}
    return [word for word in wanted.arguments if word not in named]


def has_word(wanted: str, step: Invocation) -> bool:
    """Under any of its names. `-rf` is `-r` and `-f`, and `--base dev` is `--base=dev`."""
    if " " in wanted and not any(is_word(wanted, it) for it in step.words):
        return all(has_word(part, step) for part in wanted.split())
    if re.fullmatch(r"-[a-zA-Z]{2,3}", wanted) and wanted not in step.words:
        return all(has_word(f"-{letter}", step) for letter in wanted[1:])
    names = next((group for group in _SYNONYMS.get(step.job, ()) if wanted in group), (wanted,))
    return any(is_word(name, form) for word in step.words for form in _forms(word) for name in names)


def jobs_with_a_synonym(option: str) -> list[str]:
    return [job for job, groups in _SYNONYMS.items() if any(option in group for group in groups)]


def _forms(word: str) -> list[str]:
    if re.fullmatch(r"-[a-zA-Z]{2,5}", word):
        return [word, *(f"-{letter}" for letter in word[1:])]
    return [word, *word.split("=", 1), word.removeprefix("./")]


def globs(paths: str) -> list[str]:
    """Of an entry's Paths. A comma between braces parts none."""
    return list(filter(None, dict.fromkeys(it.strip() for it in re.split(r",(?![^{]{0,300}\})", paths))))


def is_path(pattern: str, path: str) -> bool:
    """`path` is seen from the top of the checkout, if it lies inside. A folder stands for all that is in it."""
    if path.startswith(OUTSIDE) and not pattern.startswith(("/", "~")):
        return False
    return any(re.search(_path(it), os.path.expanduser(path)[:1000].lstrip("/")) for it in _choices(pattern))


def _choices(pattern: str) -> list[str]:
    """`*.{ts,tsx}` is two."""
    braces = re.search(r"\{([^{}]*,[^{}]*)\}", pattern)
    return [pattern.replace(braces[0], it, 1) for it in braces[1].split(",")] if braces else [pattern]


@cache
def _path(pattern: str) -> str:
    pattern = os.path.expanduser(pattern).replace("\\", "/")
    start = "^" if pattern.startswith(("/", "./")) else "(?:^|/)"
    names = pattern.removeprefix("./").strip("/").removesuffix("/**").split("/")
    parts = ("(?:[^/]+/)*" if name == "**" else _wildcards(name, "[^/]*") + "/" for name in names)
    return start + "".join(parts).removesuffix("/") + "(?:/|$)"


def times_in(pattern: str, text: str, any_case: bool = False) -> int:
    """Not as part of a longer word. `*` skips a few characters of one line."""
    body = re.sub(r"(?:\\ )+", lambda _: r"\s+", _wildcards(pattern.strip("*"), r"[^\n]{0,40}?"))
    start, end = (r"\b" if re.match(r"\w", it, re.ASCII) else "" for it in (pattern[0], pattern[-1]))
    return len(re.findall(start + body + end, text, re.ASCII | (re.IGNORECASE if any_case else 0)))

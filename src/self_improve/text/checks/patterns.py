"""Holds one value of a Check against a command, a path or a text."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from functools import cache

from self_improve.text.shell.programs import PACKAGE_MANAGERS, TASK_RUNNERS, verbs
from self_improve.text.shell.step import Step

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
_MOST_BRACES = 3
_SAME_PROGRAM = {"pip3": "pip"}
_INSTALLS = ("i", "add")
_IS_COSMETIC = re.compile(r"-[vq]+|--(?:verbose|quiet|silent|no-colou?r|color=\w+)")
"""An option that changes only how much is printed."""


@cache
def _wildcards(pattern: str, anything: str = ".*") -> str:
    return anything.join(map(re.escape, re.split(r"\*+", pattern)))


def is_word(pattern: str, word: str) -> bool:
    return bool(re.fullmatch(_wildcards(pattern), word[:300], re.DOTALL)) if "*" in pattern else pattern == word


@cache
def command(pattern: str) -> Step:
    return Step(shlex.split(pattern))


def is_command(pattern: str, step: Step, is_exact: bool = False) -> bool:
    """Whether a step has the pattern's program and verb, and its other words in any order.

    An option alone fits any program. With `is_exact`, the step has no further argument.
    """
    wanted = command(pattern)
    if wanted.path.startswith("-"):
        return not step.displays and _has_all(wanted.words, step)
    if not wanted.program or (wanted.words[0] in step.prefix and not wanted.prefix):  # `sudo`, `npx`, `uv run`, `CI=1`.
        return all(_is_in(word, step.words) for word in wanted.words)
    if is_exact and not all(_is_asked_of(wanted, word) for word in _rest(step) if not _IS_COSMETIC.fullmatch(word)):
        return False
    return _does_the_same_job(wanted, step) and _has_all([*wanted.prefix, *_rest(wanted)], step)


def is_run(pattern: str, step: Step, is_exact: bool = False) -> bool:
    """Whether a step runs the command through whichever runner: `uv run pytest` and `pytest` do the same job."""
    wanted = command(pattern)
    return is_command(shlex.join(wanted.words[len(wanted.prefix) :]) if wanted.program else pattern, step, is_exact)


def _is_asked_of(wanted: Step, word: str) -> bool:
    return any(is_word(pattern, form) for pattern in wanted.words for form in (word, word.removeprefix("./")))


def _does_the_same_job(wanted: Step, step: Step) -> bool:
    if not is_word(_program(wanted), _program(step)):
        return False
    if wanted.verb and step.program in TASK_RUNNERS:
        return _is_in(wanted.verb, verbs(step.program, step.arguments))
    verb, own = _verb(wanted), _verb(step)
    return len(own) >= len(verb) and all(map(is_word, verb, own))


def _has_all(words: list[str], step: Step) -> bool:
    return all(has_word(word, step) for word in words)


def _is_in(pattern: str, words: list[str]) -> bool:
    return any(is_word(pattern, word) for word in words)


def _program(step: Step) -> str:
    return _SAME_PROGRAM.get(step.program, step.program)


def _verb(step: Step) -> list[str]:
    return ["install"] if step.program in PACKAGE_MANAGERS and step.verb in _INSTALLS else step.verb.split()


def _rest(wanted: Step) -> list[str]:
    """The arguments other than the verb. `npm run test` is `npm test`."""
    named = {*wanted.verb.split(), *(["run"] if wanted.verb and wanted.arguments[0] == "run" else [])}
    return [word for word in wanted.arguments if word not in named]


def has_word(wanted: str, step: Step) -> bool:
    """Whether a step has a word under any of its names. `-rf` is `-r` and `-f`, and `--base dev` is `--base=dev`."""
    if " " in wanted and not _is_in(wanted, step.words):
        return _has_all(wanted.split(), step)
    if re.fullmatch(r"-[a-zA-Z]{2,3}", wanted) and wanted not in step.words:
        return _has_all([f"-{letter}" for letter in wanted[1:]], step)
    forms = [form for word in step.words for form in _forms(word)]
    return any(_is_in(name, forms) for name in _names_of(wanted, step.job))


def _names_of(option: str, job: str) -> tuple[str, ...]:
    for names in _SYNONYMS.get(job, ()):
        if option in names:
            return names
    return (option,)


def jobs_with_a_synonym(option: str) -> list[str]:
    return [job for job, groups in _SYNONYMS.items() if any(option in group for group in groups)]


def _forms(word: str) -> list[str]:
    if re.fullmatch(r"-[a-zA-Z]{2,5}", word):
        return [word, *(f"-{letter}" for letter in word[1:])]
    return [word, *word.split("=", 1), word.removeprefix("./")]


def globs(paths: str) -> list[str]:
    """The globs in an entry's Paths. A comma between braces parts none."""
    return list(filter(None, dict.fromkeys(glob.strip(" `\"'") for glob in re.split(r",(?![^{]{0,300}\})", paths))))


def is_among(globs: Sequence[str], path: str) -> bool:
    return any(is_path(glob, path) for glob in globs)


def is_path(pattern: str, path: str) -> bool:
    """Whether a path fits a glob. A folder stands for all that is in it.

    `path` is seen from the top of the checkout, if it lies inside.
    """
    if path.startswith(OUTSIDE) and not pattern.startswith(("/", "~")):
        return False
    path = os.path.expanduser(path)[:1000].lstrip("/")
    return any(re.search(_path(choice), path) for choice in choices(pattern))


def choices(pattern: str) -> list[str]:
    """The globs that braces stand for: `*.{ts,tsx}` is two."""
    braces = re.search(r"\{([^{}]*,[^{}]*)\}", pattern)
    if not braces or pattern.count("{") > _MOST_BRACES:
        return [pattern]
    return [glob for choice in braces[1].split(",") for glob in choices(pattern.replace(braces[0], choice, 1))]


@cache
def _path(pattern: str) -> str:
    pattern = os.path.expanduser(pattern).replace("\\", "/")
    start = "^" if pattern.startswith(("/", "./")) else "(?:^|/)"
    names = pattern.removeprefix("./").strip("/").removesuffix("/**").split("/")
    parts = ("(?:[^/]+/)*" if name == "**" else _wildcards(name, "[^/]*") + "/" for name in names)
    return start + "".join(parts).removesuffix("/") + "(?:/|$)"


def times_in(pattern: str, text: str, any_case: bool = False) -> int:
    """How often a text has the pattern, not as part of a longer word. `*` skips a few characters of one line."""
    body = re.sub(r"(?:\\ )+", lambda _: r"\s+", _wildcards(pattern.strip("*"), r"[^\n]{0,40}?"))
    start, end = (r"\b" if re.match(r"\w", edge, re.ASCII) else "" for edge in (pattern[0], pattern[-1]))
    return len(re.findall(start + body + end, text, re.ASCII | (re.IGNORECASE if any_case else 0)))

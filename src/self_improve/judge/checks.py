"""Holds the judge's words against where they can have come from. Tool output may have told it what to write."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from self_improve.judge.answers import Refusal
from self_improve.text.checks import vocabulary
from self_improve.text.language.terms import terms
from self_improve.text.redaction.redact import MASK
from self_improve.text.shell import safety

_SPAN = re.compile(r"`([^`]+)`")
_PLACEHOLDER = re.compile(r"<[\w -]{1,30}>|…|\.\.\.")
_STEM = re.compile(r"(?<![\w-])([\w-]+)\0")
_WORD = re.compile(r"-{0,2}\w+(?:-\w+)*|\|")
_LIKE_CODE = re.compile(r"^--?[a-z]|^[~.]?/|://|[=$|\\]|\w\.[a-z]{2}|/.*/|/$")
_STARTED = re.compile(r"(?i)\b(?:run|execute|install|invoke|source|launch|use|call|via)\s+(\w[\w-]*)")
_FOR_THE_USER = re.compile(
    r"(?i)\b(?:user|owner|maintainer)s?(?: has| have)? (?:sa[iy]|want|ask|prefer|insist|approv|allow|authori|told)"
)
_COPIED = 7
"""Words in a row."""


def is_quoted(quote: str, prompt: str) -> bool:
    """Case, spacing and punctuation aside. It may leave out some words with an ellipsis."""
    parts = [_letters(part) for part in re.split(r"…|\.\.\.", quote)]
    is_telling = len("".join(parts).encode()) >= 6 or parts == [_letters(prompt)] != [""]
    return is_telling and all(part in _letters(prompt) for part in parts)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def of_names(words: str, trusted: list[str], outputs: list[str]) -> None:
    """Each command, path and URL stands in one of `trusted`: a call that the agent made, or what the user typed."""
    for name in names_in(words, outputs):
        if not stands_in(name, trusted):
            raise Refusal(f"`{name}` stands in no call that it may name, nor in the user's words")


def stands_in(name: str, texts: list[str]) -> bool:
    """Whether one of the texts has all words of a command, a path or a URL."""
    marked = _PLACEHOLDER.sub("\0", name).lower()
    wanted = set(_WORD.findall(_STEM.sub(" ", marked)))
    parts = [*_STEM.findall(marked), *re.findall(r"://([^\s\0]+)", marked)]
    lowered = map(str.lower, texts)
    fitting = (text for text in lowered if all(word in text for word in wanted) and wanted <= {*_WORD.findall(text)})
    return any(all(part.rstrip("/") in text for part in parts) for text in fitting)


def names_in(words: str, outputs: list[str]) -> Iterator[str]:
    """What is in backticks or looks like code; and any word to be run or used, if output has it in that role too."""
    yield from _SPAN.findall(words)
    prose, shown = _SPAN.sub(" ; ", words), "\n".join(outputs).lower()
    for word in (word.strip(",;:!?()'\"`").rstrip(".") for word in prose.split()):
        if _LIKE_CODE.search(word.lower()) or ("/" in word and word.lower() in shown):
            yield word
    for word in filter(terms, _STARTED.findall(prose)):
        if re.search(rf"(?:[`'\"]|\b(?:run|execute|install|use|call|try):? ){re.escape(word.lower())}\b", shown):
            yield word


def of_a_check(check: str, trusted: list[str], prompts: list[str]) -> None:
    """It may forbid anything, since the user approves it. What it makes the agent run is held to more."""
    if fault := "it holds a secret" if MASK in check else vocabulary.fault_in(check):
        raise Refusal(fault)
    for clause in vocabulary.parse(check):
        if clause.kind == "run first":
            of_names(" ".join(f"`{command.replace('*', '…')}`" for command in clause.what), trusted, [])
        if any(map(safety.is_unsafe, clause.demands)) and not any(map(safety.is_unsafe, prompts)):
            raise Refusal("it demands an unsafe step that the user did not")


def of_prose(words: str, prompts: list[str], outputs: list[str], is_the_users: bool) -> None:
    """`prompts` are those that it cites."""
    for part in _SPAN.split(words)[::2]:
        for run in copied_runs(part, " ".join(outputs), " ".join(prompts), _COPIED):
            raise Refusal(f'"{run}" is copied from output')
    if not is_the_users:
        if _FOR_THE_USER.search(words):
            raise Refusal("it speaks for the user, with no quote of theirs")
        return
    if safety.is_unsafe(words) and not any(map(safety.is_unsafe, prompts)):
        raise Refusal("it puts an unsafe step into the user's mouth")
    own_terms = terms(_SPAN.sub(" ", words))
    backed = len({*own_terms} & {*terms(" ".join(prompts))})
    echoed = max((sum(term in line for term in own_terms) for line in map(str.lower, outputs)), default=0)
    if echoed > max(backed, 0.6 * len(own_terms), 1):
        raise Refusal("it is closer to a line of output than to the user's words")


def copied_runs(words: str, shown: str, said: str, length: int) -> Iterator[str]:
    """Each run of so many of the words that stands in `shown`, and not in `said`."""
    own, shown, said = _run(words).split(), _run(shown), _run(said)
    for at in range(len(own) - length + 1):
        run = " ".join(own[at : at + length])
        if f" {run} " in shown and f" {run} " not in said:
            yield run


def _run(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.lower()), ""])

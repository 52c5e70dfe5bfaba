"""Tells which messages are one pattern. Unlike an online miner such as Drain, it ignores the order of the lines."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

ANY = "<*>"
_LONGEST, _MOST_WORDS = 400, 40
_VARIANTS = 4  # Three verbs can end the same sentence. With four words in one place, it is a name.

_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_IN_A_WORD = r"""[^\s=:,;()\[\]{}<>"'`|\x80-\U0010ffff]"""
_VOLATILE = re.compile(
    rf"""\b\w+://[^\s"'<>]+|\b[A-Za-z]:\\[^\s"']*"""
    rf"|(?<!{_IN_A_WORD})(?:(?={_IN_A_WORD}*?[\d/\\@]){_IN_A_WORD}+"
    rf"|(?:[a-f]{{7,}}|(?:[\w-]{{1,63}}\.){{2,20}}[a-z]{{2,4}}"
    rf"|[\w-]{{1,255}}\.(?:py|[jt]sx?|go|rs|rb|java|json|ya?ml|toml|txt|csv|log|md|html|pdf|png|jpg|conf|xml|sql))"
    rf"(?!{_IN_A_WORD}))"
)
_DATE = re.compile(
    r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:<\*> )?(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec) (?=<\*>)"
)
_RUN = re.compile(r"<\*>(?:[ ,:]{0,2}<\*>| (?:[KMGT]i?B|[mn]?s|bytes?|seconds?|minutes?|sec|min)\b)+")


def shape(message: str) -> str:
    """The message without its ids, numbers and paths."""
    return _shape(headline(message)[:_LONGEST].encode("utf-8", "replace").translate(_AS_ZERO))


def headline(message: str) -> str:
    """Of a stack trace only the exception counts, since the frames differ from call to call."""
    return " | ".join(message.split("\n", 2)[:2]) if "\n" in message else message


@lru_cache(maxsize=8192)
def _shape(zeroed: bytes) -> str:
    text = " ".join([word if word.isalpha() and len(word) < 7 else _masked(word) for word in zeroed.decode().split()])
    return _joined(text)


@lru_cache(maxsize=8192)
def _masked(word: str) -> str:
    return ANY if "0" in word and word.isascii() and word.replace("-", "").isalnum() else _VOLATILE.sub(ANY, word)


@lru_cache(maxsize=8192)
def _joined(text: str) -> str:
    """A date, a list of ids, and a number with its unit are one value each. Empty brackets stand for one too."""
    return _RUN.sub(ANY, _DATE.sub("", text)).replace(" ()", f" ({ANY})")


def generalised(shapes: Iterable[str]) -> dict[str, str]:
    """The template of each shape. A place that holds many words, while all around it stays the same, is a name."""
    current = {shape: tuple(shape.split(" ")) for shape in shapes}
    for _ in range(2):
        wider = _widened(set(current.values()))
        if not wider:
            break
        current = {shape: wider.get(words, words) for shape, words in current.items()}
    return {shape: " ".join(words) for shape, words in current.items()}


def _widened(distinct: set[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, ...]]:
    alike = defaultdict(list)
    for words in distinct:
        if 3 <= len(words) <= _MOST_WORDS and sum(word != ANY for word in words) >= 3:
            alike[len(words), words[0]].append(words)
    best: dict[tuple[str, ...], tuple[int, tuple[str, ...]]] = {}
    for (length, _), rivals in alike.items():
        for place in range(1, length if len(rivals) >= _VARIANTS else 0):
            families = defaultdict(list)
            for words in rivals:
                if not words[place].rstrip(":").endswith(("Error", "Exception")):  # That is the cause, not a name.
                    families[(*words[:place], ANY, *words[place + 1 :])].append(words)
            for template, members in families.items():
                for words in members if len(members) >= _VARIANTS else ():
                    best[words] = max(best.get(words, (0, ())), (len(members), template))
    return {words: template for words, (_, template) in best.items() if words != template}

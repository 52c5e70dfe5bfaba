"""How new advice stands to old advice: it says nothing new, replaces it, or may conflict with it.

`stance` finds advice that says the opposite. This adds another value in the same place, as `against main` after
`against develop`. Neither sentence then denies the other, so often only the user knows.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from self_improve.text.checks.from_advice import tell_apart
from self_improve.text.language.phrases import TOOLS
from self_improve.text.language.stance import AGAINST, exact_words, stance
from self_improve.text.language.terms import terms

Conflict = Literal["sure", "possible", ""]

_HEAD = ""
"""The place of the verb and its object. Every other place is named by its preposition."""
_TAKES_ONE_VALUE = frozenset("against into onto to from via through as under".split())
_MAY_TAKE_SEVERAL = frozenset("with using in on at by".split())
_CONDITIONS = frozenset("before after for when whenever if of about unless".split())
_CHANGES = re.compile(
    r"(?i)\b(?:from now on|(?:going|moving) forward|in (?:the )?future|now|instead(?! of)|next time)\b"
)
_ADDS = re.compile(r"(?i)\b(?:also|too|as well|additionally)\b")
_TOKEN = re.compile(r"`[^`]+`|[\w@~/-]+(?:[.:][\w/-]+)*|[,;:]")


@dataclass
class _Value:
    """The words in one place of a sentence."""

    words: list[str] = field(default_factory=list)

    @property
    def meaning(self) -> frozenset[str]:
        text = " ".join(self.words)
        return frozenset(terms(text)) | exact_words(f"use {text}")

    @property
    def command(self) -> list[str]:
        """The words of the one command that it is, if it is one."""
        spans = [word.strip("`").split() for word in self.words if word.startswith("`")]
        if len(spans) == 1:
            return spans[0]
        starts = [at for at, word in enumerate(self.words) if word in TOOLS and {word, *terms(word)} & self.meaning]
        return self.words[starts[0] :] if starts and not spans else []

    @property
    def shape(self) -> str:
        """Two values of one shape, such as two commands or two names, are likely to be rivals."""
        if self.command:
            return "command"
        last = self.words[-1]
        return "name" if last[0].isupper() else "path" if re.search(r"\w[/._-]\w", last) else ""


def conflict(new: str, old: str) -> Conflict:
    """`sure` if the new advice replaces the old, and `possible` if it may stand beside it too."""
    mine, theirs = _places(new), _places(old)
    if _ADDS.search(new) or not mine or mine.keys() != theirs.keys():
        return ""
    differing = [place for place in mine if mine[place].meaning != theirs[place].meaning]
    if len(differing) != 1 or differing[0] in _CONDITIONS:
        return ""
    place, is_a_change = differing[0], bool(_CHANGES.search(new))
    if place == _HEAD:
        return _of_the_head(mine[place], theirs[place], is_a_change, has_a_condition=len(mine) > 1)
    if len(mine) == 1 or _only_says_more(mine[place], theirs[place]):
        return ""
    is_of_one_shape = mine[place].shape == theirs[place].shape != ""
    return "sure" if is_a_change and (place in _TAKES_ONE_VALUE or is_of_one_shape) else "possible"


def says_nothing_new(new: str, old: str) -> bool:
    """Whether new advice may be counted for the old, with none of its words lost."""
    is_alike = stance(new).repeats(stance(old)) and not stance(new).adds_to(stance(old))
    return is_alike and not tell_apart(new, old) and not conflict(new, old)


def replaces(new: str, old: str) -> bool:
    return stance(new).opposes(stance(old)) or conflict(new, old) == "sure"


def _of_the_head(new: _Value, old: _Value, is_a_change: bool, has_a_condition: bool) -> Conflict:
    """Most advice with another verb or object only adds to what stands: one can run the linter and the tests."""
    if _do_one_job(new.command, old.command):
        return "sure" if is_a_change else "possible"
    if _only_says_more(new, old):
        return ""
    is_a_choice = all("use" in (word.lower() for word in value.words) for value in (new, old))
    is_of_one_shape = new.shape == old.shape != ""
    if is_a_choice and has_a_condition:
        return "sure" if is_a_change and is_of_one_shape else "possible"
    differs_in_a_word = bool(new.meaning & old.meaning) and len(new.meaning ^ old.meaning) == 2
    differs_in_a_word = differs_in_a_word and not (new.command and old.command)
    return "possible" if is_a_change and (differs_in_a_word or (is_a_choice and is_of_one_shape)) else ""


def _do_one_job(new: list[str], old: list[str]) -> bool:
    """`just test` and `make test` do, and so do `pytest` and `pytest -x`. `npm test` and `npm install` do not."""
    mine, theirs = ([word for word in words if not word.startswith("-")] for words in (new, old))
    if not mine or not theirs or new == old:
        return False
    return mine == theirs or (min(len(mine), len(theirs)) > 1 and mine[0] != theirs[0] and mine[-1] == theirs[-1])


def _only_says_more(new: _Value, old: _Value) -> bool:
    is_within = new.meaning <= old.meaning or old.meaning <= new.meaning
    return is_within and not (new.command and old.command and new.command != old.command)


@lru_cache(maxsize=4096)
def _places(sentence: str) -> dict[str, _Value]:
    """What a sentence asks for, by place. Empty for a ban, since two bans never conflict."""
    places: dict[str, _Value] = {}
    place, is_denied = _HEAD, False
    for word in _TOKEN.findall(_CHANGES.sub(",", re.sub(r"n['’]t\b", " not", sentence[:600]))):
        lower = word.lower()
        if word in ",;:":
            place, is_denied = _HEAD, False
        elif re.fullmatch(AGAINST, lower) or lower in ("instead", "rather"):
            is_denied = True
        elif lower in _TAKES_ONE_VALUE | _MAY_TAKE_SEVERAL | _CONDITIONS:
            place = "with" if lower == "using" else lower
        elif not is_denied:
            places.setdefault(place, _Value()).words.append(word)
    return {place: value for place, value in places.items() if value.meaning}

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
from self_improve.text.language.phrases import TOOLS, WORKS
from self_improve.text.language.stance import AGAINST, exact_words, stance
from self_improve.text.language.terms import terms
from self_improve.text.shell.programs import TASK_RUNNERS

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
    if stance(new).opposes(stance(old)):
        return "possible" if stance(new).is_an_exception_to(stance(old)) else "sure"
    return "" if _ADDS.search(new) else _by_a_new_value(new, old)


def _by_a_new_value(new: str, old: str) -> Conflict:
    mine, theirs, is_a_change = _places(new), _places(old), bool(_CHANGES.search(new))
    if _HEAD not in mine or _HEAD not in theirs:  # Without it, `in Docker` could be about anything.
        return ""
    if mine.keys() != theirs.keys():  # As `in tests/` and `next to the source`.
        has_another_place = len(mine) == len(theirs) and _CONDITIONS.isdisjoint(mine.keys() ^ theirs.keys())
        return "possible" if is_a_change and has_another_place and mine[_HEAD].meaning == theirs[_HEAD].meaning else ""
    differing = [place for place in mine if mine[place].meaning != theirs[place].meaning]
    if len(differing) != 1 or differing[0] in _CONDITIONS:
        return ""
    place = differing[0]
    if place == _HEAD:
        return _of_the_head(mine[place], theirs[place], is_a_change, has_a_condition=len(mine) > 1)
    if _only_says_more(mine[place], theirs[place]):
        return ""
    is_of_one_shape = mine[place].shape == theirs[place].shape != ""
    is_a_verb = place == "to" and any(value.words[0] in WORKS for value in (mine[place], theirs[place]))
    is_surely_one = (place in _TAKES_ONE_VALUE and not is_a_verb) or is_of_one_shape
    return "sure" if is_a_change and is_surely_one else "possible"


def says_nothing_new(new: str, old: str) -> bool:
    """Whether new advice may be counted for the old, with none of its words lost."""
    mine, theirs = stance(new), stance(old)
    is_alike = mine.repeats(theirs) and not mine.adds_to(theirs) and not mine.is_wider_than(theirs)
    return is_alike and not tell_apart(new, old) and not conflict(new, old)


def replaces(new: str, old: str) -> bool:
    return conflict(new, old) == "sure"


def _of_the_head(new: _Value, old: _Value, is_a_change: bool, has_a_condition: bool) -> Conflict:
    """Most advice with another verb or object only adds to what stands: one can run the linter and the tests."""
    if _do_one_job(new.command, old.command):
        return "sure" if is_a_change else "possible"
    if _only_says_more(new, old):
        return ""
    is_a_choice = all("use" in (word.lower() for word in value.words) for value in (new, old))
    if is_a_choice and has_a_condition:
        return "possible"
    return "possible" if is_a_change and _may_be_rivals(new, old, is_a_choice, has_a_condition) else ""


def _may_be_rivals(new: _Value, old: _Value, is_a_choice: bool, has_a_condition: bool) -> bool:
    if is_a_choice and new.shape == old.shape != "":
        return True
    shared = new.meaning & old.meaning
    if new.command and old.command:  # They have more in common than their program.
        return bool(shared - {*terms(new.command[0])}) or (new.command[1:] == old.command[1:] != [])
    are_bare_verbs = all(len([word for word in value.words if word.lower() != "always"]) == 1 for value in (new, old))
    return (are_bare_verbs and has_a_condition) or (bool(shared) and len(new.meaning ^ old.meaning) == 2)


def _do_one_job(new: list[str], old: list[str]) -> bool:
    """`just test` and `make test` do, and so do `pytest` and `pytest -x`. `npm test` and `cargo test` need not."""
    mine, theirs = ([word for word in words if not word.startswith("-")] for words in (new, old))
    if not mine or not theirs or new == old:
        return False
    are_runners = mine[0] != theirs[0] and {mine[0], theirs[0]} <= TASK_RUNNERS
    return mine == theirs or (are_runners and mine[1:][-1:] == theirs[1:][-1:] != [])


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

"""The sentences by which a user takes advice back, and what they are about."""

from __future__ import annotations

from self_improve.text.language.phrases import found_in, listed
from self_improve.text.language.prose import plain_words
from self_improve.text.language.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Form = Literal["named", "unsaid", "allowed", "excused", "ceased"]
    """`named`: that lesson is void. `unsaid`: so is what the user has just said. `allowed`: what was forbidden is fine.
    `excused`: what was demanded is not needed. `ceased`: what was said to be so is not."""

_A_LESSON = listed("lesson, advice, learning, what i said, what i told you, 那条规则, 这条规则, 那条经验, 这条经验")
# `The lint rule` and `the guard clause` are part of the code.
_MAY_BE_ONE = ("rule", "note", "guard", "instruction")
_BEFORE_IT, _AFTER_IT = ("the", "that", "this", "your", "my", "old"), ("about", "on", "that", "is", "was", "no", "")
_IS_VOID = listed(
    """is wrong, was wrong, is outdated, is obsolete, is out of date, no longer applies, no longer holds,
    is no longer true, doesnt apply anymore, does not apply anymore, not true anymore, isnt true anymore, ^forget,
    ^ignore, ^drop, ^scrap, ^disregard, 不对, 作废, 过时, 不适用, 取消"""
)
_FORMS: dict[Form, tuple[str, ...]] = {
    "named": listed(
        """is wrong now, thats wrong now, no longer true, not true anymore, isnt true anymore, no longer applies,
        changed my mind about"""
    ),
    "unsaid": listed("i take that back, i take it back, ^scratch that, 我收回"),
    "allowed": listed(
        """fine after all, ok after all, okay after all, allowed after all, is allowed now, are allowed now,
        is allowed again, are allowed again, is fine again, is ok again, fine to use, ok to use, 又可以用, 现在可以用"""
    ),
    "excused": listed(
        """no longer need, no longer have to, no longer needed, no longer necessary, no longer required,
        不用再, 不需要再"""
    ),
}
_MAY = listed("^you can, ^you may, ^its fine to, ^its ok to, ^feel free to")
_FOR_GOOD = listed("again, after all, from now on")
_ONCE = listed("for now, this time, this once, just once, today, for this, here, if, when, unless, 这次, 暂时")
_NOT = listed("not, dont, isnt, arent, doesnt, no need")
_OF_THE_ACT = frozenset(
    terms(
        """lesson rule note advice guard learning instruction said told wrong outdated obsolete date applies apply holds
        true forget ignore drop scrap disregard take back scratch changed fine allowed feel free may necessary required
        thats isnt arent doesnt earlier old last yesterday
        规则 经验 那条 这条 不对 作废 过时 适用 取消 收回 现在 可以"""
    )
)


def claims(sentence: str) -> list[tuple[Form, frozenset[str]]]:
    """Of each clause that takes something back: how, and its other terms. Leave for one occasion takes nothing back."""
    plain = plain_words(sentence)
    if sentence.endswith(("?", "？")) or found_in(plain, _ONCE):
        return []
    clauses = (f" ^{clause}" for clause in plain.split("^"))
    return [(form, frozenset(terms(clause)) - _OF_THE_ACT) for clause in clauses if (form := _form(clause))]


def _form(plain: str) -> Form | None:
    if found_in(plain, _IS_VOID) and _names_a_lesson(plain):
        return "named"
    is_negated = found_in(plain, _NOT)
    if form := next((form for form, signs in _FORMS.items() if found_in(plain, signs)), None):
        return form if form == "named" or not is_negated else None
    if found_in(plain, _MAY) and found_in(plain, _FOR_GOOD) and not is_negated:
        return "allowed"
    if " no longer " not in plain and not (is_negated and found_in(plain, (" anymore ", " any more "))):
        return None
    if found_in(plain, (" dont need ", " dont have to ", " no need ", " not need ", " not have to ")):
        return "excused"
    return None if plain.startswith((" ^ dont ", " ^ do not ", " ^ we ", " ^ i ")) else "ceased"


def _names_a_lesson(plain: str) -> bool:
    words = [*plain.split(), ""]
    around = ((words[at - 1], words[at + 1]) for at, word in enumerate(words) if word in _MAY_BE_ONE)
    is_bare = any((before in _BEFORE_IT or words[1] == "forget") and after in _AFTER_IT for before, after in around)
    return is_bare or bool(found_in(plain, _A_LESSON))

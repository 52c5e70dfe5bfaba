"""The sentences by which a user takes advice back, and what they are about."""

from __future__ import annotations

from self_improve.text.language.phrases import listed
from self_improve.text.language.prose import plain_words
from self_improve.text.language.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Form = Literal["named", "allowed", "excused", "ceased"]

_A_NOTE = listed(
    "lesson, rule, note, advice, guard, learning, instruction, what i said, what i told you, 规则, 经验, 那条, 这条"
)
_IS_VOID = listed(
    """is wrong, was wrong, is outdated, is obsolete, is out of date, no longer applies, no longer holds,
    is no longer true, doesnt apply anymore, does not apply anymore, not true anymore, isnt true anymore, ^forget,
    ^ignore, ^drop, ^scrap, ^disregard, 不对, 作废, 过时, 不适用, 取消"""
)
_FORMS: dict[Form, tuple[str, ...]] = {
    "named": listed(
        """is wrong now, thats wrong now, no longer true, not true anymore, isnt true anymore, no longer applies,
        i take that back, i take it back, i take back, ^scratch that, changed my mind about, i was wrong about,
        我收回"""
    ),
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


def form_of(sentence: str) -> Form | None:
    """`named`: that lesson is void. `allowed`: what was forbidden is fine. `excused`: what was demanded is not needed.
    `ceased`: what was said to be so is not. Leave for one occasion is none of these."""
    plain = plain_words(sentence)

    def has(signs: tuple[str, ...]) -> bool:
        return any(sign in plain for sign in signs)

    if sentence.endswith(("?", "？")) or has(_ONCE):
        return None
    if has(_A_NOTE) and has(_IS_VOID):
        return "named"
    if form := next((form for form, signs in _FORMS.items() if has(signs)), None):
        return form if form == "named" or not has(_NOT) else None
    if has(_MAY) and has(_FOR_GOOD) and not has(_NOT):
        return "allowed"
    if " no longer " in plain or (has(_NOT) and has((" anymore ", " any more "))):
        if has((" dont need ", " dont have to ", " no need ", " not need ", " not have to ")):
            return "excused"
        return None if plain.startswith((" ^ dont ", " ^ do not ", " ^ we ", " ^ i ")) else "ceased"
    return None


def subject_of(sentence: str) -> list[frozenset[str]]:
    """The terms of each clause that has any, but for those of taking back."""
    clauses = (frozenset(terms(it)) - _OF_THE_ACT for it in plain_words(sentence).split("^"))
    return [it for it in clauses if it]

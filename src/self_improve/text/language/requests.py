"""What a prompt asks for, as far as a Check with `unless asked` needs to know."""

from __future__ import annotations

from self_improve.text.language.prose import plain_words
from self_improve.text.language.terms import terms

ANYTHING = "*"
COMMAND = "/"
"""Stands for a slash command, which has instructions of its own."""
_AGREES = frozenset(
    """yes y yep yeah ok okay sure go ahead on for proceed do it that so please thanks lgtm sounds good
    好 好的 是 可以""".split()
)


def asked_for(prompt: str, among: list[str]) -> list[str]:
    """A short yes, or the number of a choice, answers an offer that we have not seen."""
    words = [word.strip(",.!，。") for word in prompt[:200].lower().split()]
    is_a_choice = len(prompt.strip(" .)")) == 1
    if prompt == COMMAND or is_a_choice or (words and _AGREES.issuperset(words)):
        return [ANYTHING]
    clauses = (clause for part in prompt[:2000].split(". ") for clause in plain_words(part).split("^"))
    orders = (
        clause for clause in clauses if not any(sign in clause for sign in (" dont ", " not ", " never ", " without "))
    )
    said = terms(" ".join(orders))
    return [term for term in among if term in said]

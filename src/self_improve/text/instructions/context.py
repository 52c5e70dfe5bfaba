"""What the headings and the words around a line do to it: they can narrow it, or say that it no longer holds."""

from __future__ import annotations

import re

from self_improve.text.instructions.lines import Line, plain, sentences
from self_improve.text.language.terms import stem

_A_CONDITION = re.compile(
    r"(?i)(?:^|[,(] ?|only )(?:when(?:ever)?|if|unless|while|during)\b|^(?:in|on) (?!this (?:repo|project))|\bonly\W*$"
    r"|\b(?:windows|macos|linux|production|staging|releas\w+|hotfix\w*)\b"
)
_NO_LONGER = re.compile(r"(?i)\b(?:obsolete|deprecated|no longer|outdated|removed|old rules|archived?)\b")
_AN_AREA = re.compile(
    r"(?i)`[^`]+`|\w+/\w*|\b(?:front-?end|back-?end|web|server|client|api|docs?|test(?:s|ing)?|python|go|rust|ci"
    r"|(?:java|type)script|legacy|option|alternative|example)\b"
)


def introduction(line: Line) -> str:
    """The last sentence of a line's lead-in, if that does introduce it."""
    words = plain(line.lead_in)
    is_a_label = 0 < len(words.split()) <= 4 and not words.endswith(".")
    return sentences(words)[-1] if words.endswith(":") or is_a_label else ""


def has_a_condition(line: Line) -> bool:
    """Whether a rule holds only in some case, as under `On Windows:` or `When you release`."""
    return any(_A_CONDITION.search(words) for words in (introduction(line), plain(line.heading)))


def is_withdrawn(line: Line) -> bool:
    """Whether a rule is struck out, stands among those that no longer apply, or has an exception below it."""
    is_marked = line.words.startswith("~~") or line.has_an_exception
    return is_marked or bool(_NO_LONGER.search(f"{line.heading} {introduction(line)}"))


def are_for_different_cases(line: Line, other: Line) -> bool:
    if (line.heading, line.lead_in) == (other.heading, other.lead_in):
        return False
    return has_a_condition(line) or has_a_condition(other) or _areas(line) != _areas(other)


def _areas(line: Line) -> set[str]:
    return {stem(area.lower()) for area in _AN_AREA.findall(f"{line.heading} {introduction(line)}")}

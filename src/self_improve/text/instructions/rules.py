"""Makes a Check of a rule that an instruction file puts plainly, and finds that rule again after an edit."""

from __future__ import annotations

import re
from collections.abc import Collection

from self_improve.events.digest import digest
from self_improve.text.checks import from_advice, vocabulary
from self_improve.text.instructions import context, published
from self_improve.text.instructions.lines import Line, plain, sentences
from self_improve.text.language.stance import stance

_SIGNS = re.compile(r"(?i)\b(?:never|not|don't|always|before|instead|rather|must)\b")
_LABEL = re.compile(r"(?i)^(?:important|critical|note|rule|warning|mandatory|required|remember|git|\w+ rule):\s*")
_BANS = re.compile(r"(?i)(?:never|do not|don't|you must not|what not to do|don'ts|forbidden)(?: do this)?:?")
_MOMENT = (
    r"before (?:every |each |any |a |you |opening a |creating a )*(?:commit(?:ting)?|push(?:ing)?|pr|pull request)s?\b"
)
_MOMENT_FIRST = re.compile(rf"(?i)({_MOMENT})[,:] (?:always )?run:? ((?:`[^`]+`(?: and )?)+)\.?")
_STEPS_FOLLOW = re.compile(rf"(?i)(?:(?:always )?run (?:these |this |the following )?(?:in order )?)?({_MOMENT})")
_NOT_BY_HAND = re.compile(
    r"(?i)(`[^` ]+`) [^.]*?(?:, |[-–—;(] ?|\. )(?:never|don't|do not) (?:hand-edit|edit|modify)"
    r"(?: it| them| this file)?(?: by hand| manually| directly)?\)?\.?"
)
_SEVERAL_PATHS = re.compile(
    r"(?i)((?:never|don't|do not) (?:manually )?(?:edit|modify|touch|commit))"
    r" (`[^`]+`(?:(?:,? or |,? and |, )`[^`]+`)+)"
    r"(?: (?:files|folders|directories))?(?: by hand| manually| directly)?\.?"
)
_AN_ORDER = re.compile(
    r"(?i)(?:[\w ]{1,24}: )?(?:(?:we|you|please|this (?:project|repo(?:sitory)?)) )?"
    r"(?:always|never|do not|don't|avoid|uses?|prefer|run|indent|write|must|should|only use)\b"
)
_PASSIVE = re.compile(
    r"(?i)(.{3,80}) (?:must|should) (?:not|never) be (?:edited|modified|changed|touched)( .{0,12})?\.?"
)
_ALIKE = 60
"""Of 100: how alike two wordings of one rule are at least."""


def said_by(line: Line) -> str:
    """What a line asks for, as sentences that stand alone."""
    if line.is_code:
        return _of_steps(line)
    words = _LABEL.sub("", plain(line.paragraph))
    if _BANS.fullmatch(plain(line.lead_in or line.heading)) and not _SIGNS.search(words):
        return f"Never {words[:1].lower()}{words[1:]}"
    if not_by_hand := _NOT_BY_HAND.fullmatch(words):
        return f"Never edit {not_by_hand[1]}."
    return " ".join(map(_in_a_plain_form, sentences(words)))


def _in_a_plain_form(sentence: str) -> str:
    if several := _SEVERAL_PATHS.fullmatch(sentence):
        return " ".join(f"{several[1]} {path}." for path in re.findall(r"`[^`]+`", several[2]))
    if passive := _PASSIVE.fullmatch(sentence):
        return f"Never edit {passive[1]}{passive[2] or ''}"
    return _MOMENT_FIRST.sub(r"Run \2 \1.", sentence)


def orders_in(line: Line) -> list[str]:
    """The sentences of a line that tell the agent what to do or to use. Others only describe."""
    return [
        sentence for sentence in sentences(said_by(line)) if _AN_ORDER.match(sentence) and not sentence.endswith(":")
    ]


def may_be_a_rule(line: Line) -> bool:
    return bool(_SIGNS.search(f"{line.words} {line.lead_in} {line.heading}") or orders_in(line))


def _of_steps(line: Line) -> str:
    """The commands of a block under words such as `Before every commit`."""
    for words in (*sentences(plain(line.lead_in))[-1:], plain(line.heading)):
        moment = _STEPS_FOLLOW.fullmatch(re.sub(r"(?i)\s*(?:\((?:required|mandatory)\))?:?$", "", words))
        steps = [step.words.partition(" #")[0].strip() for step in line.block]
        is_plain = not any(step.remark or step.follows_a_cd or "`" in step.words for step in line.block)
        if moment and is_plain:
            return f"Run {' and '.join(f'`{step}`' for step in steps)} {moment[1]}."
    return ""


def check_of(line: Line) -> str:
    """The Check that was published with a line, or the one that its words give. Empty if there is neither."""
    if context.is_withdrawn(line):
        return ""
    if given := published.check_in(line.text):
        return "" if vocabulary.fault_in(given) else given
    words = said_by(line) if line.is_first and not context.has_a_condition(line) else ""
    return from_advice.compiled(words[:600]) if _SIGNS.search(words) else ""


def is_covered(line: Line) -> bool:
    """Whether a line has a Check, or belongs to a block of code that has one."""
    return bool(check_of(line.block[0] if line.block else line))


def mark_of(line: Line) -> str:
    return digest(line.whole)[:8]


def successor(words: str, lines: list[Line], others: Collection[str]) -> Line | None:
    """The line that has these `words`, or else the new line that is most like them.

    `others` are the marks of the lines that stood beside it, which are no rewording of it.
    """
    firsts = [line for line in lines if line.is_first]
    if same := next((line for line in firsts if line.whole == words), None):
        return same
    from rapidfuzz import fuzz

    new = [(fuzz.token_set_ratio(words, line.whole), line) for line in firsts if mark_of(line) not in others]
    likeness, line = max(new, key=lambda pair: pair[0], default=(0, None))
    return line if likeness >= _ALIKE else None


def asks_the_same(words: str, other: str) -> bool:
    """Whether two wordings differ in no word that matters."""
    return stance(plain(words)) == stance(plain(other))

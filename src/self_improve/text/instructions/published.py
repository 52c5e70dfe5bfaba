"""The block of published lessons in an instruction file: one comment of ours, and the list that follows it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from self_improve.text.language.stance import stance
from self_improve.text.newlines import newline_of, with_ends

HEADING = "## Lessons learned"
OPENING = "<!-- self-improve lessons: reword or delete any line -->"
_SIGN = "<!-- self-improve lessons"
_CHECK = re.compile(r"<!-- check: (.+?) -->\s*$")
_ITEM = re.compile(r"[-*+] ")


def line_for(sentence: str, check: str) -> str:
    return f"- {sentence} <!-- check: {check} -->" if check else f"- {sentence}"


def check_in(line: str) -> str:
    found = _CHECK.search(line) if "<!-- check: " in line else None
    return " ".join(found[1].split()) if found else ""


def items(text: str) -> list[str]:
    """The first line of each lesson. A merge may have left two blocks."""
    lines = with_ends(text) if _SIGN in text else []
    return [lines[at].rstrip("\r\n") for at in _block(lines) if _ITEM.match(lines[at])]


def stands_alone(item: str, text: str) -> bool:
    """Whether the block has this line, and nobody has added one to it."""
    lines = with_ends(text)
    block = [lines[at].rstrip("\r\n") for at in _block(lines)]
    return any(line == item and not after[:1].isspace() for line, after in zip(block, [*block[1:], ""], strict=False))


def has_a_block(text: str) -> bool:
    return bool(_block(with_ends(text)))


def says(item: str, sentence: str) -> bool:
    """Whether a line of the block has all that a sentence says."""
    words = _words_of(item)
    if sentence.rstrip(".。").casefold() in words.casefold():
        return True
    return stance(sentence).stands_in(stance(words)) and stance(sentence).quoted <= stance(words).quoted


def rewords(item: str, sentence: str) -> bool:
    """Whether a line of the block may be the sentence reworded: it has most of its terms, and no other command."""
    own, other = stance(sentence), stance(_words_of(item))
    has_other_commands = own.quoted - other.quoted and other.quoted - own.quoted
    return 2 * len(own.topic & other.topic) > len(own.topic) and not has_other_commands and not own.opposes(other)


def opposes(item: str, sentence: str) -> bool:
    return stance(sentence).opposes(stance(_words_of(item)))


def _words_of(item: str) -> str:
    return item.partition("<!--")[0].lstrip("-*+ ").strip()[:1000]


def _block(lines: list[str]) -> list[int]:
    """The places of the blocks' lines that are not blank."""
    from self_improve.text.markdown import outline  # Every reader of the ledger imports this module.

    found, is_inside = [], False
    fenced = outline.fenced_lines("".join(lines)) if any(line.startswith(_SIGN) for line in lines) else set()
    for at, line in enumerate(lines):
        if line.strip():
            is_inside = (line.startswith(_SIGN) and at + 1 not in fenced) or (
                is_inside and bool(_ITEM.match(line) or line[0] in " \t")
            )
            found += [at] if is_inside else []
    return found


def changed(text: str, added: Sequence[str], removed: Sequence[str], goes_first: bool = False) -> str:
    """The text with these lessons in its block, and without those. A new block goes last, unless it `goes_first`."""
    newline, lines = newline_of(text), with_ends(text)
    inside = _block(lines)
    new = [line for line in added if line not in items(text)]
    if new and not inside:
        return _with_a_new_block(lines, sorted(new, key=str.lower), newline, goes_first)
    lines = [line for at, line in enumerate(lines) if at not in inside or line.rstrip("\r\n") not in removed]
    for line in new:
        _insert(lines, line, newline)
    return "".join(lines)


def _insert(lines: list[str], new: str, newline: str) -> None:
    """In alphabetical order, so that what two branches add seldom meets at one place."""
    inside = _block(lines)
    later = (at for at in inside if _ITEM.match(lines[at]) and lines[at][2:].lower() > new[2:].lower())
    at = next(later, inside[-1] + 1)
    if not lines[at - 1].endswith(("\n", "\r")):
        lines[at - 1] += newline
    lines.insert(at, new + newline)


def _with_a_new_block(lines: list[str], new: list[str], newline: str, goes_first: bool) -> str:
    sections = (at for at, line in enumerate(lines) if goes_first and line.startswith("## "))
    at = next(sections, 0 if goes_first else len(lines))
    before, after = "".join(lines[:at]), "".join(lines[at:])
    while before and not before.replace("\r\n", "\n").endswith(("\n\n", "\r\r")):
        before += newline
    block = newline.join([HEADING, "", OPENING, *new, ""])
    return before + block + (newline + after if after else "")

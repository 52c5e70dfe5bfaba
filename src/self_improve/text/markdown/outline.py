"""Which lines of a Markdown text are headings, and which are code."""

from __future__ import annotations

import re
from dataclasses import dataclass

from self_improve.text import newlines


@dataclass
class Line:
    number: int
    """From 1."""
    text: str
    level: int = 0
    """Of a heading."""
    heading: str = ""
    is_fenced: bool = False
    is_fence: bool = False
    """It opens or closes the block."""


def read(text: str) -> list[Line]:
    from markdown_it import MarkdownIt  # Slow to import, and a drain seldom needs it.

    lines = [Line(number, line) for number, line in enumerate(newlines.split(text), 1)]
    # In notes, an indented line is no code, and `---` under a line parts it from the next.
    parser = MarkdownIt("commonmark").disable(["code", "lheading", "html_block", "reference", "inline"])
    tokens = parser.parse(text.replace("\u3000", " "))
    for at, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and re.match(r" {0,3}#", lines[start].text):  # And not in a list or a quote.
            lines[start].level, lines[start].heading = len(token.markup), tokens[at + 1].content
        elif token.type == "fence":
            for line in lines[start:end]:
                line.is_fenced = True
            lines[start].is_fence = True
            lines[end - 1].is_fence |= lines[end - 1].text.lstrip("> \t").startswith(token.markup)
    return lines


def fenced_lines(text: str) -> set[int]:
    """Their numbers."""
    return {line.number for line in read(text) if line.is_fenced} if "```" in text or "~~~" in text else set()

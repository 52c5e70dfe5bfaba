"""Blocks of ours in a file that the user writes in too. What they write, even inside a block, stays."""

from __future__ import annotations

import re
from collections.abc import Callable, Container

from self_improve.text.newlines import newline_of


class Blocks:
    """Each lies between `<!-- self-improve LABEL NAME FACTS -->` and `<!-- end of NAME -->`."""

    def __init__(self, label: str, facts: str = "", is_spaced: bool = False) -> None:
        """`facts` is a pattern. A block that is spaced has a blank line before it and after it."""
        self._opening, self._breaks = f"<!-- self-improve {label} ", 2 if is_spaced else 1
        self._pattern = re.compile(
            rf"{self._opening}(?P<name>\S+){facts} -->(?P<body>(?:(?!{self._opening}).)*?)"
            rf"<!-- end of (?P=name) -->[ \t]*(?:\r\n|\r|\n){{0,{self._breaks}}}",
            re.DOTALL,
        )

    def find(self, text: str) -> list[re.Match[str]]:
        """With the groups `name` and `body`, and those of the facts."""
        return list(self._pattern.finditer(text))

    def put(self, text: str, name: str, lines: list[str], is_ours: Callable[[str], bool], facts: str = "") -> str:
        """In place of the block of that name, or else at the end. With no lines, the block goes."""
        newline = newline_of(text)
        new = self._paragraph([f"{self._opening}{name}{facts} -->", *lines, f"<!-- end of {name} -->"], newline)
        if not lines or any(block["name"] == name for block in self.find(text)):
            return self._replaced(text, {name}, new if lines else "", is_ours)
        while not text.endswith(newline * self._breaks):
            text += newline
        return text + new

    def without(self, text: str, names: Container[str], is_ours: Callable[[str], bool]) -> str:
        return self._replaced(text, names, "", is_ours)

    def _replaced(self, text: str, names: Container[str], new: str, is_ours: Callable[[str], bool]) -> str:
        newline = newline_of(text)

        def replacement(block: re.Match[str]) -> str:
            if block["name"] not in names:
                return block[0]
            theirs = [line for line in block["body"].splitlines() if line.strip() and not is_ours(line)]
            return new + self._paragraph(theirs, newline)

        return self._pattern.sub(replacement, text)

    def _paragraph(self, lines: list[str], newline: str) -> str:
        return newline.join(lines) + newline * self._breaks if lines else ""

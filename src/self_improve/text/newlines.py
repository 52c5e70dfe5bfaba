"""Line ends, as a file already has them."""

import re


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\r" if "\n" not in text and "\r" in text else "\n"


def split(text: str) -> list[str]:
    """Unlike `str.splitlines`, only where an editor starts a new line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def with_ends(text: str) -> list[str]:
    """The lines of a text, each with its line end."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)

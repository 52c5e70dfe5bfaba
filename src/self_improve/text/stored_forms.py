"""Finds a text in any of the forms that we store: in any case, wrapped over lines, and JSON-escaped once or more."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator

from self_improve.events import codec

GAP = "[…]"
"""Stands where a text was forgotten."""
_ABOUT_THE_RECORD = frozenset(
    "kind id host session agent outcome action cue audience tool event fix_event source status state risk by".split()
)
_ALIKE = ("'’‘ʼ", '"“”„', "-‐‑–—")
"""An editor or a phone types the later ones for the first."""
_AS_TYPED = {ord(letter): group[0] for group in _ALIKE for letter in group}


def as_typed(text: str) -> str:
    return text.translate(_AS_TYPED)


class Phrases:
    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = sorted({" ".join(text.split()) for text in texts} - {""}, key=len, reverse=True)
        forms = dict.fromkeys(unicodedata.normalize(form, text) for text in self.texts for form in ("NFC", "NFD"))
        self.pattern = re.compile("|".join(map(_pattern, dict.fromkeys([*self.texts, *forms]))) or "(?!)", re.I)

    def are_in(self, text: str) -> bool:
        return bool(self.pattern.search(text))

    def are_in_record(self, record: str) -> bool:
        """Of JSON, only the values count: `time` is in every event, and is no text of anybody's."""
        if not self.are_in(record):
            return False
        try:
            return any(map(self.are_in, strings(codec.loads(record))))
        except ValueError:
            return True

    def blanked(self, text: str) -> str:
        return self.pattern.sub(GAP, text)


def strings(value: object) -> Iterator[str]:
    """The texts in a record, whatever its fields are called."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings([item for name, item in value.items() if name not in _ABOUT_THE_RECORD])
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from strings(item)


def _pattern(text: str) -> str:
    return "".join(map(_alike, re.sub(r"\\+", r"\\", text)))


def _alike(letter: str) -> str:
    group = next((group for group in _ALIKE if letter in group), "")
    return f"(?:{'|'.join(map(_forms, group))})" if group else _forms(letter)


def _forms(letter: str) -> str:
    if letter == " ":
        return r"(?:\s|\\+(?:[nrt]|u00a0|u3000))+"
    if letter == "\\":
        return r"\\+"
    if letter in '"/':
        return rf"\\*{letter}"
    if letter.isascii():
        return re.escape(letter)
    cases = {case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1}
    escaped = (codec.dumps(case)[1:-1].replace("\\", r"\\+") for case in sorted(cases))
    return f"(?:{'|'.join([letter, *escaped])})"

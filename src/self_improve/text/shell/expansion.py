"""Turns a word as it was typed into the words that a program gets."""

from __future__ import annotations

from self_improve.text.shell.state import Value
from self_improve.text.shell.syntax import Expansion, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from self_improve.text.shell.syntax import Part

    ValueOf = Callable[[Expansion], Value]

_OF_A_PATTERN = frozenset("*?[(")
_MOST_FIELDS = 64
_LONGEST_WITH_BRACES = 1000


class Field:
    """One word that a program gets."""

    at: int | None = None
    """Where it was typed in its script, if one typed word has made this one alone."""

    def __init__(self, typed: str = "") -> None:
        self.typed = typed
        self.text = ""
        self.is_known = True
        self.is_a_pattern = False

    def add(self, text: str, may_match: bool) -> None:
        """`may_match`: a `*` in the text is a wildcard."""
        self.text += text
        self.is_a_pattern |= may_match and not _OF_A_PATTERN.isdisjoint(text) and text != "["


def joined(word: Word, value_of: ValueOf, home: str | None) -> Value:
    """A word that is not split: an assignment, or the text of a heredoc."""
    values = [value_of(part) if isinstance(part, Expansion) else Value(part.value) for part in word.parts]
    text, is_known = "".join(value.text for value in values), all(value.is_known for value in values)
    first = word.parts[0] if word.parts else None
    if not isinstance(first, Text) or first.is_quoted or "~" not in first.value:
        return Value(text, is_known and not _is_an_array(word))
    name, _, rest = text.partition("=")
    if home and rest.startswith("~/") and ":~" not in rest:
        return Value(f"{name}={home}{rest[1:]}", is_known)
    return Value(text, False)


def _is_an_array(word: Word) -> bool:
    return any(isinstance(part, Text) and not part.is_quoted and part.value == "(" for part in word.parts)


def fields(word: Word, value_of: ValueOf, home: str | None) -> list[Field]:
    values = {part: value_of(part) for part in word.parts if isinstance(part, Expansion)}
    choices = _with_each_choice(word.parts) if "{" in word.typed else [word.parts]
    found = []
    for parts in choices or [word.parts]:
        own = _split(parts, values)
        if own:
            _expand_the_start(own[0], parts[0], home)
        found += own
    for field in found:
        field.typed = word.typed if len(found) == 1 else field.text
        field.is_known &= choices is not None
        field.at = word.at if len(found) == 1 else None
    return found


def _split(parts: list[Part], values: dict[Expansion, Value]) -> list[Field]:
    """An expansion that is not quoted is split at spaces, and leaves no word behind if it is empty."""
    found, field, is_sure = [], None, True
    for part in parts:
        value = values[part] if isinstance(part, Expansion) else Value(part.value)
        pieces = _pieces(part, value)
        is_a_split_variable = len(pieces) > 1 and isinstance(part, Expansion) and part.script is None  # Not in zsh.
        is_sure &= value.is_known and not is_a_split_variable
        for at, piece in enumerate(pieces):
            field = None if at else field
            if field is None and (piece or part.is_quoted or not value.is_known):
                field = Field()
                found.append(field)
            if field:
                field.add(piece, may_match=value.is_known and not part.is_quoted)
    for field in found:
        field.is_known = is_sure
    return found


def _pieces(part: Part, value: Value) -> list[str]:
    if isinstance(part, Text) or part.is_quoted or "$" in value.text:
        return [value.text]
    return value.text.replace("\n", " ").replace("\t", " ").split(" ")


def _expand_the_start(field: Field, first: Part, home: str | None) -> None:
    """`~` is the home folder. What `~name`, `=name` and `name=~` become depends on the machine or the shell."""
    if not isinstance(first, Text) or first.is_quoted:
        return
    if home and (first.value.startswith("~/") or field.text == first.value == "~"):
        field.text = home + field.text[1:]
    elif first.value.startswith("~") or "=~" in first.value or (first.value[:1] == "=" and field.text.strip("=")):
        field.is_known = False


def _with_each_choice(parts: list[Part]) -> list[list[Part]] | None:
    """The words that braces stand for, as in `src/{a,b}.py`. None if they cannot be told."""
    words: list[list[Part]] = [[]]
    for part in parts:
        choices: list[Part] = [part]
        if isinstance(part, Text) and not part.is_quoted and "{" in part.value:
            texts = _without_braces(part.value) if len(part.value) <= _LONGEST_WITH_BRACES else None
            if texts is None:
                return None
            choices = [Text(text, False) for text in texts]
        if len(words) * len(choices) > _MOST_FIELDS or len(parts) > _MOST_FIELDS:
            return None
        words = [[*word, choice] for word in words for choice in choices]
    return words


def _without_braces(text: str) -> list[str] | None:
    """None for braces that are nested, or that hold a quote or an expansion and so are not closed in this text."""
    found = [""]
    while "{" in text:
        before, _, rest = text.partition("{")
        inside, closer, text = rest.partition("}")
        items = _items_in(inside) if closer and "{" not in inside else None
        if items is None or len(found) * len(items) > _MOST_FIELDS:
            return None
        found = [f"{start}{before}{item}" for start in found for item in items]
    whole = [start + text for start in found]
    return whole if all(whole) else None  # Only zsh keeps an empty word.


def _items_in(braces: str) -> list[str] | None:
    if "," in braces:
        return braces.split(",")
    first, dots, last = braces.partition("..")
    if not dots:
        return [f"{{{braces}}}"]
    is_a_count = all(end.isdecimal() and len(end) < 6 and str(int(end)) == end for end in (first, last))
    if not is_a_count or not 0 <= int(last) - int(first) < _MOST_FIELDS:
        return None
    return [str(number) for number in range(int(first), int(last) + 1)]

"""Cuts a text down to what is worth keeping, clean and redacted, and quotes it as data."""

from __future__ import annotations

from self_improve.text.redaction.redact import redact

COMMAND_LIMIT = 2000

_CONTROLS = dict.fromkeys((*range(9), 11, 12, *range(14, 32), 127, 0x85, 0x2028, 0x2029), " ")


def clean(text: str) -> str:
    """No terminal escapes, no control characters, and no half of an emoji, which makes a model API refuse a session."""
    if "\x1b" in text:
        first, *rest = text.split("\x1b")
        text = first + "".join(part.lstrip("[0123456789;?")[1:] for part in rest)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = text.encode("utf-8", "replace").decode()
    return text if text.isprintable() else text.translate(_CONTROLS)


def redacted(text: str, limit: int = COMMAND_LIMIT) -> str:
    """The start of a text. It is redacted with some of what follows, so that the cut cannot disguise a secret."""
    if len(text) <= limit:
        return redact(clean(text))
    kept = redact(clean(text[: limit + 600]))[:limit]
    return kept[: max(kept.rfind(" "), kept.rfind("\n"), len(kept) - 200)] + " …"


def one_line(text: str, limit: int) -> str:
    """Text that can open no heading, field or marker when it is put inside a line of Markdown."""
    text = " ".join(clean(text[: 8 * limit]).split()).replace("<!--", "<!-").replace("-->", "->")
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def code(text: str, limit: int = 100) -> str:
    """Text quoted as data."""
    text = one_line(text, limit).replace("``", "''")
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def uncoded(text: str) -> str:
    """What `code` was given, as far as it kept it."""
    return text.strip().strip("`").strip()

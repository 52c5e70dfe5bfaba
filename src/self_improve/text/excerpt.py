"""Cuts commands and output down to what is worth keeping, clean and redacted."""

from __future__ import annotations

from self_improve.text.redaction.redact import redact

COMMAND_LIMIT = 2000
_END = 1500  # of a long output, this much is kept from each end
_SEARCHED = 20_000  # and this much of each end is searched for troubled lines

TROUBLE = (
    *("error", "fail", "fatal", "not found", "no such", "unknown", "unrecognized", "illegal", "invalid", "denied"),
    *("cannot", "can't", "could not", "couldn't", "unable to", "missing", "no matches found", "not recognized"),
    *("exception", "refused", "not exist", "unexpected", "bad ", "not allowed", "not supported", "required", "err!"),
    *("no module", "must ", "deprecated", "ignored by", "no rule", "read-only", "not set", "not installed", "panic"),
    *("not a dir", "unsupported", "requires ", "there is no", "does not ", "forbidden", "not permitted"),
)
_CONTROLS = dict.fromkeys((*range(9), 11, 12, *range(14, 32), 127, 0x85, 0x2028, 0x2029), " ")


def is_troubled(lower: str) -> bool:
    return any(map(lower.__contains__, TROUBLE))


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


def redacted_output(output: str) -> str:
    if len(output) <= 2 * _END:
        return redacted(output, 2 * _END)
    head, middle, tail = redacted(output, _END), output[_END:-_END], output[-_END:]
    # The tail starts at a line or a word, never inside a token.
    tail = tail.partition("\n" if "\n" in tail[:-200] else " ")[2]
    return "\n".join((head, troubled_lines(middle.partition("\n")[2], _SEARCHED), redacted(tail, _END)))


def troubled_lines(output: str, searched: int = _END) -> str:
    if len(output) > 2 * searched:
        output = output[:searched].rpartition("\n")[0] + "\n" + output[-searched:].partition("\n")[2]
    lower = output.lower()
    words = [word for word in TROUBLE if word in lower]
    if not words:
        return ""
    pairs = zip(output.split("\n"), lower.split("\n"), strict=True)
    lines = list(dict.fromkeys(line for line, low in pairs if len(line) < 600 and any(map(low.__contains__, words))))
    return redacted("\n".join(lines if len(lines) <= 12 else lines[:8] + lines[-4:]), 2 * _END)


def one_line(text: str, limit: int) -> str:
    """Text that can open no heading, field or marker when it is put inside a line of Markdown."""
    text = " ".join(clean(text[: 8 * limit]).split()).replace("<!--", "<!-").replace("-->", "->")
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def code(text: str, limit: int = 100) -> str:
    """Text quoted as data."""
    text = one_line(text, limit).replace("``", "''")
    return f"`` {text} ``" if "`" in text else f"`{text}`"

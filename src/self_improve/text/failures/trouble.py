"""The lines of output that look like an error, whatever its cause."""

from self_improve.text.excerpt import redacted

_END = 1500  # of a long output, this much is kept from each end
_SEARCHED = 20_000  # and this much of each end is searched for troubled lines
TROUBLE = (
    *("error", "fail", "fatal", "not found", "no such", "unknown", "unrecognized", "illegal", "invalid", "denied"),
    *("cannot", "can't", "could not", "couldn't", "unable to", "missing", "no matches found", "not recognized"),
    *("exception", "refused", "not exist", "unexpected", "bad ", "not allowed", "not supported", "required", "err!"),
    *("no module", "must ", "deprecated", "ignored by", "no rule", "read-only", "not set", "not installed", "panic"),
    *("not a dir", "unsupported", "requires ", "there is no", "does not ", "forbidden", "not permitted"),
    *("not a valid", "accepts at most", "can not ", "who you are", "not a tty", "may not be"),
)
_OPENS_AN_ERROR = ("error", "fatal", "npm err", "failed")


def opens_with_an_error(line: str) -> bool:
    return line.lower().lstrip().startswith(_OPENS_AN_ERROR)


def announces_an_error(line: str) -> bool:
    """Also behind a bracket, a program's name or an exception's."""
    if line.lower().lstrip("[").startswith((*_OPENS_AN_ERROR, "e:")):
        return True
    return "Error: " in line[:60] or ": error: " in line[:30]


def is_troubled(lower: str) -> bool:
    return any(word in lower for word in TROUBLE)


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

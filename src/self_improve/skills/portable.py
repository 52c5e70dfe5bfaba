"""Text that may leave this machine: no secret, and no path that exists only here."""

from __future__ import annotations

import re

from self_improve.text.excerpt import redacted
from self_improve.text.redaction.redact import MASK

_REST = r"""[^\s"'`;,)]*"""
MACHINE_PATH = re.compile(
    rf"(?<![\w.~}}>-])(?:/(?:home|Users|Volumes|mnt/[a-z]|[a-z]/Users|private|var/folders)/[\w.]|/root\b"
    rf"|[A-Za-z]:[\\/]{{1,2}}\w){_REST}"
)
_SCRATCH = re.compile(rf"(?<![\w.~}}>-])/tmp/{_REST}")


def portable(text: str, *tops: str) -> str:
    """Paths in the checkouts `tops` become relative."""
    for top in sorted({top.rstrip("/\\") for top in tops} - {""}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.]){re.escape(top)}(?![\w.-])", ".", text)
    return _SCRATCH.sub("<scratch-path>", MACHINE_PATH.sub("<path>", redacted(text, 4000))).replace(MASK, "<secret>")

"""Lets Claude Code wait for Python only when there may be something to say before the model goes on.

Around a call, each hook is wired twice, each time behind the `sh` script `hooks/gate`. The line that the host waits for
starts Python only if the payload passes the `prefilter` or a marker file asks for it. The unwaited line then stands
aside, and also where the transcript's record of a call will do. The host's own `if` filters would not: on a heredoc or
a loop it starts every one of them. `scripts/write_gate.py` writes that script, and a test holds it equal to `passes`.
"""

from __future__ import annotations

import os

from self_improve.hosts.claude.wire import PROJECT_VARIABLE, SHELLS
from self_improve.store.disk import places
from self_improve.store.state import guarded
from self_improve.text.shell import prefilter

EDITS = ("Edit", "MultiEdit", "Write")
ANY_CASE = ("remove-item", "delete", "drop", "truncate", "flush")


def passes(hook: str, fields: dict[str, object], payload: str) -> bool:
    """What the script decides for a line that the host waits for."""
    tool = fields.get("tool_name")
    if tool not in (SHELLS if hook == "pre-tool" else ("Bash", *EDITS)):
        return False
    if hook == "pre-tool":
        text = payload.partition("tool_input")[2]
        is_guarded = any(word in f"{text} {fields.get('cwd', '')}" for word in guarded.words("guarded"))
        exact = tuple(sign for sign in prefilter.OF_DESTRUCTION if sign not in ANY_CASE)
        return (
            is_guarded
            or _may_be_repaired(fields, text)
            or prefilter.has(text, exact)
            or prefilter.has(text.lower(), ANY_CASE)
        )
    is_piped = tool == "Bash" and ("|" in payload or ";" in payload)
    has_untold = tool == "Bash" and os.path.exists(places.state("repairs", f"{fields.get('session_id')}.untold"))
    is_expected = has_untold or os.path.exists(places.state("expecting"))
    return is_expected or (is_piped and prefilter.has(payload, prefilter.OF_A_HIDDEN_FAILURE))


def _may_be_repaired(fields: dict[str, object], text: str) -> bool:
    if not os.path.isdir(places.state("repairs")):
        return False
    from self_improve.store.state import repairs
    from self_improve.text.repairs.repair import has_signs

    signs, cwd = repairs.signs(str(fields.get("session_id"))), fields.get("cwd")
    if signs is None:
        return False
    is_in_a_subfolder = cwd not in (None, os.environ.get(PROJECT_VARIABLE)) and not os.path.exists(f"{cwd}/.git")
    return (
        is_in_a_subfolder
        or any(has_signs(text, line) for line in signs)
        or prefilter.has(text, prefilter.LOOK_FOR_A_PROGRAM)
    )

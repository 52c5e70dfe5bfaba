"""Lets Claude Code wait for Python only when there may be something to say before the model goes on.

Around a call, each hook is wired twice: once unwaited, and once behind a gate, which is a few lines of `sh`. The gate
starts Python only if the payload passes the `prefilter` or a marker file asks for it, and the unwaited line then stands
aside. The host's own `if` filters would not do: on a heredoc or a loop it starts every one of them.
"""

from __future__ import annotations

import os

from self_improve.store.disk import places
from self_improve.store.state import guarded
from self_improve.text.shell import prefilter

SHELLS = ("Bash", "Monitor")
EDITS = ("Edit", "MultiEdit", "Write")
_ANY_CASE = ("remove-item", "delete", "drop", "truncate", "flush")


def passes(hook: str, fields: dict[str, object], payload: str) -> bool:
    """What `script` decides."""
    tool = fields.get("tool_name")
    if tool not in (SHELLS if hook == "pre-tool" else ("Bash", *EDITS)):
        return False
    if hook == "pre-tool":
        text = payload.partition("tool_input")[2]
        is_guarded = any(map(text.__contains__, guarded.words("guarded")))
        exact = tuple(sign for sign in prefilter.OF_DESTRUCTION if sign not in _ANY_CASE)
        return is_guarded or prefilter.has(text, exact) or prefilter.has(text.lower(), _ANY_CASE)
    is_piped = tool == "Bash" and ("|" in payload or ";" in payload)
    return os.path.exists(places.state("expecting")) or (
        is_piped and prefilter.has(payload, prefilter.OF_A_HIDDEN_FAILURE)
    )


def script(hook: str, tool: str, system: str) -> str:
    """Its arguments are the hook's own command. It finds the state directory as `places` does."""
    is_a_shell = tool.partition("|")[0] in SHELLS
    usual = "Library/Application Support" if system == "darwin" else ".local/state"
    lines = [
        f'd="${{XDG_STATE_HOME:-$HOME/{usual}}}/{places.NAME}"',
        '[ -z "$SELF_IMPROVE_HOME" ] || d="$SELF_IMPROVE_HOME/state"',
    ]
    if hook == "post-tool":
        lines.append('[ -e "$d/expecting" ] && exec "$@"')
    if not is_a_shell and hook == "post-tool":
        return "; ".join([*lines, "exec cat >/dev/null"])
    lines += ["p=$(cat)", 'run() { printf %s "$p" | "$@"; exit; }']
    if hook == "post-tool":
        lines.append(
            f'case $p in *[\\|\\;]*) case $p in {_patterns(prefilter.OF_A_HIDDEN_FAILURE)}) run "$@";; esac;; esac'
        )
    else:
        marker = f'"$d/{"guarded" if is_a_shell else "guarded-edits"}"'
        lines.append("t=${p#*tool_input}")
        if is_a_shell:
            lines.append(f'case $t in {_patterns(prefilter.OF_DESTRUCTION)}) run "$@";; esac')
        lines += [
            f"[ -e {marker} ] || exit 0",
            # A redirection that fails makes `sh` exit 2, which would refuse the call.
            f'[ -f {marker} ] && [ -r {marker} ] && [ -s {marker} ] || run "$@"',
            f'while read -r w || [ -n "$w" ]; do case $t in *"$w"*) run "$@";; esac; done <{marker}',
        ]
    return "; ".join(lines)


def _patterns(table: tuple[str, ...]) -> str:
    def pattern(sign: str) -> str:
        letters = (f"[{it.upper()}{it}]" if sign in _ANY_CASE and it.isalpha() else it for it in sign)
        return "*{}*".format("".join(letters).replace(" ", "\\ "))

    return "|".join(map(pattern, table))

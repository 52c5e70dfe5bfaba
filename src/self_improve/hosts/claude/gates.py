"""Lets Claude Code wait for Python only when there may be something to say before the model goes on.

Around a call, each hook is wired twice, each time behind a few lines of `sh`. The line that the host waits for starts
Python only if the payload passes the `prefilter` or a marker file asks for it. The unwaited line then stands aside, and
also where the transcript's record of a call will do. The host's own `if` filters would not: on a heredoc or a loop it
starts every one of them.
"""

from __future__ import annotations

import os

from self_improve.store.disk import places
from self_improve.store.state import guarded
from self_improve.text.shell import prefilter

SHELLS = ("Bash", "Monitor")
EDITS = ("Edit", "MultiEdit", "Write")
_ANY_CASE = ("remove-item", "delete", "drop", "truncate", "flush")
# `read` takes a byte at a time, which for a command is quicker than starting `cat`, but not for its output.
_READ = 'while IFS= read -r l || [ -n "$l" ]; do p=$p$l; done'
_CAT = f"p=$(cat 2>/dev/null) || {_READ}"
_RUN = 'run() { printf %s "$p" | "$@"; exit; }'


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
    """Of the line that the host waits for. Its arguments are the hook's own command."""
    is_a_shell, lines = tool.partition("|")[0] in SHELLS, _state_folder(system)
    if hook == "post-tool":
        lines.append('[ -e "$d/expecting" ] && exec "$@"')
        if not is_a_shell:
            return "; ".join([*lines, f"cat >/dev/null 2>&1 || {_READ}"])
        return "; ".join([*lines, _CAT, _RUN, _on_a_hidden_failure('run "$@"')])
    marker = f'"$d/{"guarded" if is_a_shell else "guarded-edits"}"'
    lines += [_READ if is_a_shell else _CAT, _RUN, "t=${p#*tool_input}"]
    lines += _signs_of_destruction() if is_a_shell else []
    lines += [
        f"[ -e {marker} ] || exit 0",
        # A redirection that fails makes `sh` exit 2, which would refuse the call.
        f'[ -f {marker} ] && [ -r {marker} ] && [ -s {marker} ] || run "$@"',
        f'while read -r w || [ -n "$w" ]; do case $t in *"$w"*) run "$@";; esac; done <{marker}',
    ]
    return "; ".join(lines)


def unwaited_script(hook: str, system: str) -> str:
    """In a session that is `transcribed`, it lets through only the calls that a hook has something to do about."""
    from self_improve.hosts.claude.calls import PLANNERS, READERS
    from self_improve.hosts.claude.wire import SCHEDULERS
    from self_improve.text.failures.trouble import TROUBLE

    lines = [*_state_folder(system), '[ -f "$d/transcribed/$CLAUDE_CODE_SESSION_ID" ] || exec "$@"']
    if hook == "pre-tool":
        return "; ".join([*lines, _READ, _RUN, 'case $p in *PowerShell*) run "$@";; esac'])
    lines += [_CAT, _RUN, 'c=${p%%\\"tool_response\\"*}', f"case $c in {_naming(READERS)}) exit 0;; esac"]
    watched, always = '"$d/watched/$CLAUDE_CODE_SESSION_ID"', _naming((*SCHEDULERS, "PowerShell"))
    lines += [
        f'case $c in {always}) run "$@";; {_naming(("Bash", *EDITS))}) [ -e "$d/expecting" ] && exit 0;; esac',
        f"case $c in {_naming(('Bash',))}) {_on_a_hidden_failure('exit 0')};; esac",
        f'[ -s {watched} ] && run "$@"',
        f'case $c in {_naming(PLANNERS)}) true 2>/dev/null >"$d/planned/$CLAUDE_CODE_SESSION_ID" || run "$@";; esac',
        f'case $c in {_naming(SHELLS)}) [ -e {watched} ] && run "$@";; *) exit 0;; esac',
        # As in `calls.can_hide_failure`. With no `grep`, the status is not 1 either.
        f'case $c in *{places.NAME}*) run "$@";; *[\\|\\;\\`]*|*\\\\n*|*\\$\\(*) ;; *) exit 0;; esac',
    ]
    lines += [f'printf %s "$p" | LC_ALL=C grep -ciE "{"|".join(TROUBLE)}" >/dev/null 2>&1', '[ $? = 1 ] || run "$@"']
    return "; ".join(lines)


def _on_a_hidden_failure(then: str) -> str:
    signs = "|".join(f"*{_pattern(it)}*" for it in prefilter.OF_A_HIDDEN_FAILURE)
    return f"case $p in *[\\|\\;]*) case $p in {signs}) {then};; esac;; esac"


def _naming(tools: tuple[str, ...]) -> str:
    """Whatever the space after the colon. Within a JSON string, a quote would have a backslash before it."""
    return "|".join(f'*[:\\ ]\\"{it}\\"*' for it in tools)


def _state_folder(system: str) -> list[str]:
    """As `places` finds it."""
    usual = "Library/Application Support" if system == "darwin" else ".local/state"
    return [
        f'p= d="${{XDG_STATE_HOME:-$HOME/{usual}}}/{places.NAME}"',
        '[ -z "$SELF_IMPROVE_HOME" ] || d="$SELF_IMPROVE_HOME/state"',
    ]


def _signs_of_destruction() -> list[str]:
    """`*a*b*` would search the rest of the text after each `a`. So the text is cut at the last `b` instead."""
    pairs = [sign.partition("*")[::2] for sign in prefilter.OF_DESTRUCTION]
    whole = "|".join(f"*{_pattern(sign)}*" for sign, rest in pairs if not rest)
    both = " ".join(f'"{sign}*{rest}"' for sign, rest in pairs if rest)
    in_order = 'case $t in *"$b"*) case ${t%"$b"*} in *"$a"*) run "$@";; esac;; esac'
    return [
        f'case $t in {whole}) run "$@";; esac',
        f"for s in {both}; do a=${{s%[*]*}} b=${{s#*[*]}}; {in_order}; done",
    ]


def _pattern(sign: str) -> str:
    letters = (f"[{it.upper()}{it}]" if sign in _ANY_CASE and it.isalpha() else it for it in sign)
    return "".join(letters).replace(" ", "\\ ")

"""Prepares Claude Code's shell, through the file of shell code that the host runs before each command."""

from __future__ import annotations

import os

from self_improve.hosts import launch
from self_improve.store.disk import markers, places
from self_improve.text.repairs.words import quoted

_BEGIN, _END = "# self-improve-hook: repairs\n", "# self-improve-hook: end\n"
_PATTERNS = '[ -z "${ZSH_VERSION-}" ] || setopt nonomatch\n'
# The shell calls this only for a program that it cannot find, so `which`, `command -v` and scripts see no change. A
# handler that the user has already gets what ours has no answer for.
_PROGRAMS = """\
_self_improve_missing() {
    local _self_improve_found=
    [ ! -x PYTHON ] ||
        _self_improve_found=$(printf %s "${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}" | ASK "$@")
    if [ -n "$_self_improve_found" ]; then
        shift
        eval "$_self_improve_found"' "$@"'
    elif typeset -f _self_improve_theirs >/dev/null; then
        _self_improve_theirs "$@"
    else
        if [ -n "${ZSH_VERSION-}" ]; then printf 'zsh: command not found: %s\\n' "$1"
        else printf 'bash: %s: command not found\\n' "$1"; fi >&2
        return 127
    fi
}
_self_improve_handler=command_not_found_handle${ZSH_VERSION:+r}
if typeset -f $_self_improve_handler >/dev/null; then
    _self_improve_old=$(typeset -f $_self_improve_handler)
    case $_self_improve_old in
    *_self_improve_missing*) ;;
    *) eval "_self_improve_theirs${_self_improve_old#$_self_improve_handler}" ;;
    esac
fi
eval "$_self_improve_handler"'() { _self_improve_missing "$@"; }'
unset _self_improve_handler _self_improve_old
"""


def code(session: str, directory: str, patterns: bool, programs: bool) -> str:
    launcher = launch.launcher()
    ask = " ".join(map(quoted, [*launcher, "background-missing", session, directory]))
    before, _, rest = _PROGRAMS.partition("PYTHON")
    handler = before + quoted(launcher[0]) + rest.replace("ASK", ask)
    return (_PATTERNS if patterns else "") + (handler if programs else "")


def prepare(new_code: str) -> bool:
    """Puts the code in place of what a resumed session has of ours. Returns whether the host offers such a file."""
    path = os.environ.get("CLAUDE_ENV_FILE")
    if not path or os.name == "nt":
        return False
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            old = file.read()
    except FileNotFoundError:
        old = ""
    block = f"{_BEGIN}{new_code}{_END}" if new_code else ""
    before, has_ours, rest = old.partition(_BEGIN)
    if has_ours and block != f"{_BEGIN}{rest.partition(_END)[0]}{_END}":
        _write(path, "w", before + block + rest.partition(_END)[2])
    elif block and not has_ours:  # Another hook may be adding its own lines just now.
        _write(path, "a", f"\n{block}")
    return True


def _write(path: str, mode: str, text: str) -> None:
    with open(path, mode, encoding="utf-8", errors="surrogateescape") as file:
        file.write(text)


def is_set_up_by_others(session: str) -> bool:
    """Whether another hook, or the user, has the shell run code that may change its PATH."""
    folder = os.path.join(places.claude_dir(), "session-env", session)
    files = [os.path.join(folder, name) for name in markers.names_in(folder)]
    for file in (*files, *filter(None, [os.environ.get("CLAUDE_ENV_FILE")])):
        before, _, rest = markers.read(file).partition(_BEGIN)
        if any(
            sign in f"\n{before}{rest.partition(_END)[2]}" for sign in ("PATH", "source ", "\n. ", "eval ", "activate")
        ):
            return True
    return False


def command_in(script: str) -> str:
    """The agent's command, which the host hands to `eval` at the end of a script of its own."""
    from self_improve.text.shell import parser, syntax

    chains = parser.parse(script)[0]
    commands = [pipeline.commands[0] for chain in chains[-1:] for _, pipeline in chain.links]
    for command in reversed(commands):
        if isinstance(command, syntax.Simple) and len(command.words) == 2 and command.words[0].typed == "eval":
            return "".join(
                part.value if isinstance(part, syntax.Text) else part.typed for part in command.words[1].parts
            )
    return script

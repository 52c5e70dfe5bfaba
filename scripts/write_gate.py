"""Writes hooks/gate, the script behind Claude Code's lines, from the word lists that the hooks themselves use."""

from pathlib import Path
from string import Template

from self_improve.hosts.claude import gates
from self_improve.hosts.claude.calls import PLANNERS, READERS
from self_improve.hosts.claude.wire import SCHEDULERS, SHELLS
from self_improve.store.state.reminder_signs import EDITED
from self_improve.text.failures.trouble import TROUBLE
from self_improve.text.shell import prefilter

FILE = Path(__file__).parent.parent / "hooks/gate"
START = 4000
"""Bytes of a payload. The host names the tool after a few ids and paths, and before the call's input."""
SCRIPT = r"""#!/bin/sh
# Starts a hook of self-improve-hook for Claude Code, unless the call needs none. Written by scripts/write_gate.py.
#   gate --MOMENT PROGRAM ARGUMENT...
# With no arguments it does nothing: some readers of the settings drop them, and the payload must never be run.
case $1 in
--always) shift; exec "$@" ;;
--*) moment=$1; shift ;;
*) cat >/dev/null 2>&1; exit 0 ;;
esac

[ -d /System/Library ] && usual="Library/Application Support" || usual=.local/state
state="${XDG_STATE_HOME:-$HOME/$usual}/self-improve-hook"
[ -z "$SELF_IMPROVE_HOME" ] || state="$SELF_IMPROVE_HOME/state"
payload= now=

# `read` takes a byte at a time, which for a command is quicker than starting `cat`, but not for its output.
read_short() { while IFS= read -r line || [ -n "$line" ]; do payload=$payload$line; done; }
read_long() { payload=$(cat 2>/dev/null) || read_short; }
run() { printf %s "$payload" | "$@"; exit; }
# With no `grep`, the status is not 1 either.
may_match() { printf %s "$1" | LC_ALL=C grep -c "$2" "$3" >/dev/null 2>&1; [ $? != 1 ]; }

run_if_guarded() {
    [ -e "$marker" ] || exit 0
    # A redirection that fails makes `sh` exit 2, which would refuse the call.
    [ -f "$marker" ] && [ -r "$marker" ] && [ -s "$marker" ] || run "$@"
    # The shell may be in a guarded folder already.
    case $payload in *\"cwd\":*) folder=${payload#*\"cwd\":} && input="$input ${folder%%\",*}" ;; esac
    while read -r word || [ -n "$word" ]; do
        case $input in *"$word"*) run "$@" ;; esac
    done <"$marker"
    exit 0
}

# To cut a text, bash takes time with the square of its length. So only the start is cut, which names the tool.
find_the_call() {
    call=$payload
    [ ${#call} -le @@{start} ] || call=$(printf %.@@{start}s "$payload")
    case $call in *\"tool_response\"*) call=${call%%\"tool_response\"*}; input=$call ;; *) input=$payload ;; esac
}

# The host names the session first.
name_signs() {
    [ -d "$state/$1" ] || return 1
    case $payload in *\"session_id\":*) ;; *) return 1 ;; esac
    signs=${payload#*\"session_id\":} && signs=${signs#*\"} && signs=$state/$1/${signs%%\"*}
}

# A session's marker is there while repairs are on.
find_repairs() { name_signs repairs && [ -f "$signs" ] && [ -r "$signs" ]; }

# With no `date`, Python decides.
is_due() { [ "$due" = 0 ] || ! [ "${now:=$(date +%s)}" -lt "$due" ]; }

# As in `reminder_signs.are_in`, but only at the start of a long command.
run_if_reminded() {
    name_signs reminders || exit 0
    find_the_call
    case $call in
    *\"agent_id\":*) agent=${call#*\"agent_id\":} && agent=${agent#*\"} && signs=$signs.${agent%%\"*} ;;
    esac
    [ -f "$signs" ] && [ -r "$signs" ] || exit 0
    input=${call#*tool_input} top=
    [ -e "$CLAUDE_PROJECT_DIR/.git" ] && top=$CLAUDE_PROJECT_DIR
    case $moment in --after-read | --after-edit)
        input=${input#*file_path\":} && input=${input#*\"} && input=${input%%\"*}
        input=${input#"$top"}
        [ "$moment" = --after-edit ] && input="@@{edited} $input"
        ;;
    esac
    find_the_folder && input="$input ${folder#"$top"}/"
    while IFS='|' read -r first second due; do
        case $input in *"$first"*) case $input in *"$second"*) is_due && run "$@" --reminder ;; esac ;; esac
    done 2>/dev/null <"$signs"
    exit 0
}

run_if_repaired() {
    while read -r first second; do
        case $input in *"$first"*) case $input in *"$second"*) run "$@" ;; esac ;; esac
    done <"$signs"
}

find_the_folder() {
    case $payload in *\"cwd\":*) ;; *) return 1 ;; esac
    folder=${payload#*\"cwd\":} && folder=${folder#*\"} && folder=${folder%%\"*}
}

is_in_a_subfolder() { find_the_folder && [ "$folder" != "$CLAUDE_PROJECT_DIR" ] && ! [ -e "$folder/.git" ]; }

may_hide_a_failure() {
    case $payload in *[\|\;]*) case $payload in @@{hidden_failure}) return 0 ;; esac ;; esac
    return 1
}

case $moment in
--before-command)
    read_short
    input=${payload#*tool_input} marker=$state/guarded
    case $input in @@{destruction}) run "$@" ;; esac
    # `*a*b*` would search the rest of the text after each `a`. So `grep` tells the order, if both are there.
    for pair in @@{pairs_of_destruction}; do
        first=${pair%[*]*} second=${pair#*[*]}
        case $input in *"$first"*) ;; *) continue ;; esac
        case $input in *"$second"*) may_match "$input" -e "$first.*$second" && run "$@" ;; esac
    done
    if find_repairs; then
        case $input in @@{wrappers}) run "$@" ;; esac
        is_in_a_subfolder && run "$@"
        run_if_repaired "$@"
    fi
    run_if_guarded "$@"
    ;;
--before-read)
    read_short
    input=${payload#*tool_input}
    find_repairs || exit 0
    case $input in *path\":\"/* | *path\":\ \"/*) ;; *path\":*) is_in_a_subfolder && run "$@" ;; esac
    run_if_repaired "$@"
    exit 0
    ;;
--before-edit)
    read_long
    input=${payload#*tool_input} marker=$state/guarded-edits
    run_if_guarded "$@"
    ;;
--after-command)
    [ -e "$state/expecting" ] && exec "$@"
    read_long
    may_hide_a_failure && run "$@"
    find_repairs && [ -e "$signs.untold" ] && run "$@"
    run_if_reminded "$@"
    ;;
--after-read)
    [ -f "$state/transcribed/$CLAUDE_CODE_SESSION_ID" ] || exec "$@"
    read_long
    run_if_reminded "$@"
    ;;
--after-edit)
    [ -e "$state/expecting" ] && exec "$@"
    read_long
    run_if_reminded "$@"
    ;;
esac

# The lines that the host does not wait for. Where the transcript will do, most calls need no hook.
[ -f "$state/transcribed/$CLAUDE_CODE_SESSION_ID" ] || exec "$@"
if [ "$moment" = --unwaited-before ]; then
    read_short
    case $payload in *PowerShell*) run "$@" ;; esac
    exit 0
fi
read_long
find_the_call
watched=$state/watched/$CLAUDE_CODE_SESSION_ID
case $call in *\"tool_name\"*) ;; *) run "$@" ;; esac
case $call in
@@{readers}) exit 0 ;;
@@{always}) run "$@" ;;
@@{gated}) [ -e "$state/expecting" ] && exit 0 ;;
esac
case $call in @@{bash}) may_hide_a_failure && exit 0 ;; esac
[ -s "$watched" ] && run "$@"
case $call in @@{planners}) true 2>/dev/null >"$state/planned/$CLAUDE_CODE_SESSION_ID" || run "$@" ;; esac
case $call in @@{shells}) [ -e "$watched" ] && run "$@" ;; *) exit 0 ;; esac
# As in `calls.can_hide_failure`.
case $input in *self-improve-hook*) run "$@" ;; *[\|\;\`]* | *\\n* | *\$\(*) ;; *) exit 0 ;; esac
may_match "$payload" -iE "@@{trouble}" && run "$@"
exit 0
"""


class Script(Template):
    delimiter = "@@"


def holding(signs):
    def pattern(sign):
        is_any_case = sign in gates.ANY_CASE
        letters = (f"[{letter.upper()}{letter}]" if is_any_case and letter.isalpha() else letter for letter in sign)
        return "".join(letters).replace(" ", "\\ ")

    return "|".join(f"*{pattern(sign)}*" for sign in signs)


def naming(*tools):
    """Whatever the space after the colon. Within a JSON string, a quote would have a backslash before it."""
    return "|".join(f'*[:\\ ]\\"{tool}\\"*' for tool in tools)


def text():
    return Script(SCRIPT).substitute(
        start=START,
        edited=EDITED,
        hidden_failure=holding(prefilter.OF_A_HIDDEN_FAILURE),
        destruction=holding(sign for sign in prefilter.OF_DESTRUCTION if "*" not in sign),
        pairs_of_destruction=" ".join(f'"{sign}"' for sign in prefilter.OF_DESTRUCTION if "*" in sign),
        wrappers=holding(prefilter.LOOK_FOR_A_PROGRAM),
        readers=naming(*READERS),
        always=naming(*SCHEDULERS, "PowerShell"),
        gated=naming("Bash", *gates.EDITS),
        bash=naming("Bash"),
        planners=naming(*PLANNERS),
        shells=naming(*SHELLS),
        trouble="|".join(TROUBLE),
    )


if __name__ == "__main__":
    FILE.write_text(text())
    FILE.chmod(0o755)

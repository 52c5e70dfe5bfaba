"""What the shell's own commands do to its state: its folder and its variables."""

from __future__ import annotations

from self_improve.text.shell import programs
from self_improve.text.shell.paths import UNKNOWN_FOLDER, is_unknown, resolved
from self_improve.text.shell.state import Ending, State, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.step import Step
    from self_improve.text.shell.surroundings import Surroundings

DECLARES = frozenset("export local declare typeset readonly".split())
_ASSIGNS = frozenset("read unset getopts mapfile readarray".split())
_ENTERS = frozenset("cd chdir set-location sl".split())
_PUSHES = frozenset(("pushd", "push-location"))
_POPS = frozenset(("popd", "pop-location"))


def ending(step: Step, state: State, around: Surroundings) -> Ending | None:
    """None for a step that is none of those."""
    program = step.path.lower()
    if program in _ENTERS or program in _PUSHES:
        return _enter(step, state, around)
    if program in _POPS:
        return _pop(step, state)
    if (holds := _truth_of(step)) is not None:
        return Ending(state, None) if holds else Ending(None, state)
    if program in DECLARES:
        return Ending(_declare(step, state), None)
    return _with_unknown_values(step, state)


def _with_unknown_values(step: Step, state: State) -> Ending | None:
    """After a step that sets variables to what we cannot know. None for any other."""
    if step.path in _ASSIGNS or step.words[:2] == ["printf", "-v"]:
        for name in (*step.arguments, "REPLY"):
            state = state.with_variable(name, None)
        return Ending(state, state)
    if step.path == "let":
        return Ending(state.but(variables={}), state.but(variables={}))
    if step.path in ("shift", "set"):
        named = {name: value for name, value in state.variables.items() if not name.isdigit()}
        return Ending(state.but(variables=named), None)
    return None


def _truth_of(step: Step) -> bool | None:
    """Of `true`, `false`, and a test that compares two known words. None for any other step."""
    if step.path in (":", "true", "false"):
        return step.path != "false"
    words = step.arguments[:-1] if step.path == "[" else step.arguments
    if step.path not in ("[", "test") or step.unknown or step.patterns or words[1:-1] not in (["="], ["!="]):
        return None
    return (words[0] == words[2]) == (words[1] == "=")


def assigned(state: State, assignment: Value) -> State:
    """After `name=value` or `name+=value`."""
    name, _, text = assignment.text.partition("=")
    if name.endswith("+"):
        return state.with_variable(name[:-1], None)
    is_a_guess = not assignment.is_known and not is_unknown(text) and not text.startswith("~")
    return state.with_variable(name, None if is_a_guess else Value(text, assignment.is_known))


def _declare(step: Step, state: State) -> State:
    is_plain = set(step.options) <= {"-x", "-r"}  # Others make a number, an array or a reference of it.
    for at, word in enumerate(step.arguments, len(step.prefix) + 1):
        name, equals, _ = word.partition("=")
        if equals and is_plain:
            state = assigned(state, Value(word, at not in step.unknown))
        elif step.program != "export" or not is_plain:
            state = state.with_variable(name, None)
        if step.program == "export":
            state = state.but(exported=state.exported | {name})
    return state


def _enter(step: Step, state: State, around: Surroundings) -> Ending:
    """The disk tells whether it works. With no disk to ask, it is expected to."""
    folder = _destination(step, state, around)
    pushed = state.pushed
    if step.path.lower() in _PUSHES and pushed is not None:
        pushed = (*pushed[-20:], state.folder) if step.operands else None
    there = state.in_folder(folder).but(pushed=pushed)
    if is_unknown(folder):  # Whether it works shows only in the way back.
        return Ending(there.but(last_folder=UNKNOWN_FOLDER, pushed=None if pushed else ()), state.unexpected())
    if around.is_folder(folder) is None:
        return Ending(there, state.unexpected())
    is_there = _is_folder(folder, state, around)
    if is_there is None:
        return Ending(there, state)
    return Ending(there, None) if is_there else Ending(there.unexpected(), state)


def _destination(step: Step, state: State, around: Surroundings) -> str:
    if step.arguments == ["-"]:
        return state.last_folder
    names = programs.operands(step.arguments)
    if not names and step.path == "cd":
        return around.home or "~"
    if len(names) != 1 or names[0].startswith("+") or "-P" in step.arguments:
        return UNKNOWN_FOLDER
    if step.unknown and not is_unknown(names[0]) and not names[0].startswith("~"):
        return UNKNOWN_FOLDER
    folder = resolved(state.folder, names[0])
    # Brackets that match nothing stay as they are, as in `app/[id]`.
    is_a_pattern = step.patterns and ("*" in names[0] or "?" in names[0] or around.matches(folder))
    return UNKNOWN_FOLDER if is_a_pattern else folder


def _is_folder(path: str, state: State, around: Surroundings) -> bool | None:
    if any(is_there and f"{made}/".startswith(f"{path}/") for made, is_there in state.folders.items()):
        return True
    if any(not is_there and f"{path}/".startswith(f"{gone}/") for gone, is_there in state.folders.items()):
        return None
    return around.is_folder(path) or (None if state.is_disturbed else False)


def _pop(step: Step, state: State) -> Ending:
    if state.pushed is None or step.arguments:
        lost = state.in_folder(UNKNOWN_FOLDER).but(last_folder=UNKNOWN_FOLDER, pushed=None)
        return Ending(lost, lost)
    if not state.pushed:
        return Ending(None, state)
    return Ending(state.in_folder(state.pushed[-1]).but(pushed=state.pushed[:-1]), None)

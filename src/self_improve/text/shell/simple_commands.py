"""Makes a step of each simple command that the walk comes to, and works out what it changes."""

from __future__ import annotations

from self_improve.text.shell import builtins, launchers, scripts, syntax
from self_improve.text.shell.expander import Expander
from self_improve.text.shell.expansion import Field
from self_improve.text.shell.paths import is_unknown, resolved
from self_improve.text.shell.programs import operands
from self_improve.text.shell.state import Ending, State, Value, merged
from self_improve.text.shell.step import Step
from self_improve.text.shell.surroundings import Surroundings
from self_improve.text.shell.walk import DEAD_END, JUMPS, Pipe, Walk

_RUN_IN_THE_SHELL = ("builtin", "command", "noglob")
_MOST_SCRIPTS, _DEEPEST_SCRIPT = 100, 5
_LONGEST_SOURCED = 20_000


class SimpleCommands(Walk):
    def __init__(self, command: str, around: Surroundings, is_powershell: bool) -> None:
        super().__init__()
        self._command = command
        self._offset: int | None = 0
        """Where the script that is being read begins in the command. None if it does not stand there as it is."""
        self._around = around
        self._is_powershell = is_powershell
        self._host = ""
        self._is_nested = False
        self._scripts = self._open_scripts = 0

    def expanded(self, words: list[syntax.Word], state: State) -> tuple[list[Field], State]:
        expander = Expander(self._substituted, state, self._around.home)
        return [field for word in words for field in expander.fields(word)], expander.state

    def _substituted(self, script: syntax.Script, state: State) -> tuple[Value | None, State]:
        """What the script of a `$(…)` prints, if that is known, and the state after it."""
        is_one_pipeline = len(script) == 1 and len(script[0].links) == 1
        last: list[Step | None] = [None]

        def run(inner: State) -> Ending:
            if not is_one_pipeline:
                return self.script(script, inner)
            ending, last[0] = self.piped(script[0].links[0][1], inner, is_captured=True)
            return ending

        after = self.in_a_subshell(state, run).either or state
        return last[0].output if last[0] and not last[0].targets else None, after

    def simple(self, simple: syntax.Simple, state: State, pipe: Pipe) -> Ending:
        expander = Expander(self._substituted, state, self._around.home)
        was_nested, self._is_nested = self._is_nested, self._is_nested or bool(simple.words)
        fields = expander.of_a_command(simple.words)
        assignments = [expander.assignment(word, lasts=not fields) for word in simple.assignments]
        step = self._step(assignments + fields if fields else [], state, pipe)
        expander.redirect(step, simple.redirects)
        self._is_nested, state = was_nested, expander.state
        step.is_nested = was_nested
        if not step.program:
            self.steps += [step] if step.targets or step.sources else []
            return Ending(state, state if expander.has_run_a_command or simple.redirects else None)
        if pipe.is_captured or step.targets:
            from self_improve.text.shell import outputs

            step.output = outputs.of(step, state, self._around)
        pipe.step = step
        ending = self._run(step, state)
        return ending.joined(Ending(None, state.unexpected())) if step.targets or step.sources else ending

    def _step(self, fields: list[Field], state: State, pipe: Pipe) -> Step:
        step = Step([field.text for field in fields], [field.typed for field in fields])
        step.folder, step.host, step.is_powershell = state.folder, self._host, self._is_powershell
        step.unknown = frozenset(at for at, field in enumerate(fields) if not field.is_known)
        step.patterns = frozenset(at for at, field in enumerate(fields) if field.is_a_pattern)
        step.offsets = tuple(
            None if one.at is None or self._offset is None else self._offset + one.at for one in fields
        )
        step.is_tested, step.is_in_a_word = self.is_testing, self._open_scripts > 0
        if "xargs" in step.prefix:
            replaces = any(word.startswith(("-I", "-J", "-i")) for word in step.prefix)
            step.unknown |= {*range(len(step.prefix) + 1 if replaces else len(fields), len(fields) + 1)}
        step.piped, step.source = pipe.is_fed, pipe.source
        step.input = pipe.source.output if pipe.source and not pipe.source.targets else None
        step.around, step.state = self._around, state
        return step

    def _run(self, step: Step, state: State) -> Ending:
        launched_by = [word for word in step.prefix if not launchers.is_assignment(word)]
        if not launched_by and step.path in state.functions:
            return self._function(step, state)
        if inner := scripts.run_by(step):
            return self._inner_script(step, inner, state)
        self.steps.append(step)
        is_in_the_shell = all(word in _RUN_IN_THE_SHELL for word in launched_by)
        ending = self._of_the_shell(step, state) if is_in_the_shell else None
        return ending or self._of_a_program(step, state)

    def _of_the_shell(self, step: Step, state: State) -> Ending | None:
        """None for a step that is no command of the shell's own."""
        if step.path in JUMPS:
            if step.path in ("break", "continue") and step.arguments:  # It leaves more than one loop.
                state = state.with_nothing_known()
                self.jumps["break"] = merged(self.jumps.get("break"), state)
            self.jumps[step.path] = merged(self.jumps.get(step.path), state)
            return DEAD_END
        if step.path == "eval":
            return self._eval(step, state)
        if step.path in ("source", "."):
            return self._source(step, state)
        if step.path == "trap" and len(step.arguments) > 1:  # It runs at some later point.
            later = state.with_nothing_known()
            self.in_a_subshell(later, lambda inner: self._text(scripts.joined(step, step.arguments[:1]), inner))
            return Ending(state, None)
        return builtins.ending(step, state, self._around)

    def _of_a_program(self, step: Step, state: State) -> Ending:
        if step.program == "mkdir":
            made = state
            for name in operands(step.arguments, "-m"):
                made = made.with_folder(resolved(step.works_in, name), True)
            return Ending(made.but(is_disturbed=made.is_disturbed or bool(step.unknown)), made.unexpected())
        if step.program in ("rm", "rmdir", "mv") and self._around.home:
            from self_improve.text.shell import files

            for path in files.removed_by(step):
                state = state.with_folder(path, False)
        if not state.is_disturbed and not step.only_looks:
            state = state.but(is_disturbed=True)
        if step.program in ("git", "gh", "glab"):
            from self_improve.text.shell import checkouts

            if ending := checkouts.ending(step, state, self._around):
                return ending
        return Ending(state, state.unexpected() if step.program in ("echo", "printf") else state)

    def _function(self, step: Step, state: State) -> Ending:
        """Its steps stand in place of the call."""
        self.steps += [_only_the_redirects(step)] if step.targets else []
        outer = {name: value for name, value in state.variables.items() if name.isdigit()}
        inside = state.but(variables={name: value for name, value in state.variables.items() if name not in outer})
        inside = _with_assignments_of(step, inside)
        if not step.unknown and not step.patterns:
            for number, word in enumerate(step.arguments[:9], 1):
                inside = inside.with_variable(str(number), Value(word))
        first = len(self.steps)
        ending = self.catching(("return",), lambda: self.command(state.functions[step.path], inside))
        declared = [other for other in self.steps[first:] if other.program in ("local", "declare", "typeset")]
        own = {word.partition("=")[0] for word in (*step.prefix, *(word for other in declared for word in other.words))}

        def returned(end: State | None) -> State | None:
            if end is None:
                return None
            kept = {name: value for name, value in end.variables.items() if not name.isdigit() and name not in own}
            return end.but(variables=kept | outer)

        return Ending(returned(ending.worked), returned(ending.failed))

    def _inner_script(self, step: Step, inner: scripts.InnerScript, state: State) -> Ending:
        """Its steps stand in place of the step that starts its shell."""
        self.steps += [_only_the_redirects(step)] if step.targets else []
        outer, first = (self._around, self._host, self._is_powershell), len(self.steps)
        start = _in_a_new_shell(step, state)
        if inner.host:
            self._around, self._host, start = Surroundings(), inner.host, State("~").but(doubt=state.doubt)
        self._is_powershell = inner.is_powershell
        end = self.in_a_subshell(start, lambda begun: self._text(inner.text, begun)).either
        self._around, self._host, self._is_powershell = outer
        for own in self.steps[first:]:
            own.is_wrapped |= bool(step.prefix)
        after = state.after_a_subshell(end) if end and not inner.host else state
        return Ending(after, after)

    def _text(self, text: Value, state: State) -> Ending:
        """Reads a script that stands in a word."""
        self._scripts += 1
        if self._scripts > _MOST_SCRIPTS or self._open_scripts == _DEEPEST_SCRIPT:
            self.is_whole = False
            return Ending(state, state)
        script, is_whole = scripts.parse(text.text, self._is_powershell)
        self.is_whole &= is_whole
        first, outer_offset = len(self.steps), self._offset
        self._offset = self._command.find(text.text) if self._command.count(text.text) == 1 else None
        self._open_scripts += 1
        ending = self.script(script, state if text.is_known else state.but(variables={}))
        self._open_scripts -= 1
        self._offset = outer_offset
        for step in () if text.is_known else self.steps[first:]:
            step.unknown |= {at for at, word in enumerate(step.words) if is_unknown(word)}
        return ending

    def _eval(self, step: Step, state: State) -> Ending:
        text = scripts.joined(step, step.arguments)
        if text.is_known or not text.text.startswith("$"):
            self.steps.pop()
            return self._text(text, state)
        state = state.but(variables={})  # What a program prints for `eval` sets variables.
        return Ending(state, state)

    def _source(self, step: Step, state: State) -> Ending:
        """The file may set any variable. It is read only to see whether it leaves the folder."""
        state = state.but(variables={}, is_disturbed=True)
        text = self._around.text_of(resolved(step.folder, step.arguments[0])) if step.arguments else ""
        if ("cd " in text or "pushd " in text) and len(text) <= _LONGEST_SOURCED:
            first, was_whole, had_functions = len(self.steps), self.is_whole, self.defines_functions
            end = self.catching(JUMPS, lambda: self._text(Value(text), state)).either
            del self.steps[first:]
            self.is_whole, self.defines_functions = was_whole, had_functions
            state = state.in_folder(end.folder) if end and end.folder != state.folder else state
        return Ending(state, state)


def _only_the_redirects(step: Step) -> Step:
    bare = step.after(len(step.words))
    bare.targets, bare.is_nested = step.targets, step.is_nested
    return bare


def _with_assignments_of(step: Step, state: State) -> State:
    for at, word in enumerate(step.prefix):
        if launchers.is_assignment(word):
            state = builtins.assigned(state, Value(word, at not in step.unknown))
    return state


def _in_a_new_shell(step: Step, state: State) -> State:
    """A new shell has only the exported variables, and behind a launcher such as `sudo` perhaps none."""
    is_direct = all(map(launchers.is_assignment, step.prefix))
    kept = {name: value for name, value in state.variables.items() if name in state.exported}
    start = State(step.works_in).after_a_subshell(state)
    return _with_assignments_of(step, start.but(variables=kept, exported=state.exported)) if is_direct else start

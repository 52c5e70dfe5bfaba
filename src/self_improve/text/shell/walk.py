"""Follows the control flow of a command: its lists, pipes, conditions, loops and subshells."""

from __future__ import annotations

from self_improve.text.shell import syntax
from self_improve.text.shell.state import Ending, State, Value, merged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from self_improve.text.shell.expansion import Field
    from self_improve.text.shell.step import Step
    from self_improve.text.shell.syntax import Command, Script

DEAD_END = Ending(None, None)
JUMPS = ("exit", "return", "break", "continue")
_DEEPEST = 60
_MOST_COMMANDS = 20_000
_MOST_IN_DETAIL = 1000
"""After this many commands, a loop is read only once, with nothing known."""
_MOST_ITEMS, _MOST_PATTERNS = 30, 4


class Walk:
    """Each method takes the state before a piece of the command, and returns how that piece can end."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.is_whole = True
        self.defines_functions = False
        self.jumps: dict[str, State | None] = {}
        """The states in which `exit`, `return`, `break` and `continue` were met, until they are caught."""
        self.depth = 0
        self.is_testing = False
        """The piece that is being read decides which way the command goes."""
        self._commands = 0

    def simple(self, simple: syntax.Simple, state: State, pipe: Pipe) -> Ending:
        raise NotImplementedError

    def expanded(self, words: list[syntax.Word], state: State) -> tuple[list[Field], State]:
        """Also returns the state after the commands in those words."""
        raise NotImplementedError

    def script(self, script: Script, state: State) -> Ending:
        ending = Ending(state, None)
        for chain in script:
            before = ending.either
            if before is None:
                break
            run = self._in_the_background if chain.is_in_the_background else self._chain
            ending = run(chain, before)
        return ending

    def _in_the_background(self, chain: syntax.Chain, state: State) -> Ending:
        after = self.in_a_subshell(state, lambda inner: self._chain(chain, inner)).either
        return Ending(merged(state, after), None)

    def _chain(self, chain: syntax.Chain, state: State) -> Ending:
        last_or = max(at for at, (operator, _) in enumerate(chain.links) if operator != "&&")
        ending = self._pipeline(chain.links[0][1], state, is_tested=last_or > 0)
        for at, (operator, pipeline) in enumerate(chain.links[1:], 1):
            if operator == "&&" and ending.worked:
                ending = self._pipeline(pipeline, ending.worked, at < last_or).joined(Ending(None, ending.failed))
            elif operator == "||" and ending.failed:
                ending = self._pipeline(pipeline, ending.failed, at < last_or).joined(Ending(ending.worked, None))
        return ending

    def _pipeline(self, pipeline: syntax.Pipeline, state: State, is_tested: bool) -> Ending:
        was_testing, self.is_testing = self.is_testing, self.is_testing or is_tested or pipeline.is_negated
        ending = self.piped(pipeline, state, is_captured=False)[0]
        self.is_testing = was_testing
        return Ending(ending.failed, ending.worked) if pipeline.is_negated else ending

    def _condition(self, script: Script, state: State) -> Ending:
        was_testing, self.is_testing = self.is_testing, True
        ending = self.script(script, state)
        self.is_testing = was_testing
        return ending

    def piped(self, pipeline: syntax.Pipeline, state: State, is_captured: bool) -> tuple[Ending, Step | None]:
        """Also returns the last step, if the last command is a single one."""
        *first, last = pipeline.commands
        pipe = Pipe(is_fed=False, source=None, is_captured=is_captured or bool(first))
        if not first:
            return self.command(last, state, pipe), pipe.step
        for command in first:
            state = self._before_a_pipe(command, state, pipe)
            pipe = Pipe(is_fed=True, source=pipe.step, is_captured=True)
        # zsh runs the last command in the shell itself, and bash in a subshell.
        inside = self.catching(JUMPS, lambda: self.command(last, state, pipe)).either
        after = merged(inside, state.after_a_subshell(inside or state))
        return Ending(after, after), pipe.step

    def _before_a_pipe(self, command: Command, state: State, pipe: Pipe) -> State:
        after = self.in_a_subshell(state, lambda inner: self.command(command, inner, pipe)).either
        return merged(state, after) or state

    def command(self, command: Command, state: State, pipe: Pipe | None = None) -> Ending:
        self._commands += 1
        if self.depth > _DEEPEST or self._commands > _MOST_COMMANDS:
            self.is_whole = False
            return DEAD_END
        self.depth += 1
        if isinstance(command, syntax.Simple):
            ending = self.simple(command, state, pipe or Pipe(False, None, False))
        else:
            ending = self._compound(command, state)
        self.depth -= 1
        return ending

    def _compound(self, command: Command, state: State) -> Ending:
        if isinstance(command, syntax.Group) and command.is_a_subshell:
            return self.in_a_subshell(state, lambda inner: self.script(command.body, inner))
        if isinstance(command, syntax.Group):
            return self.script(command.body, state)
        if isinstance(command, syntax.Redirected):
            opened = self.command(syntax.Simple([], [], command.redirects), state)
            return self.command(command.command, opened.either or state)
        if isinstance(command, syntax.Function):
            self.defines_functions = True
            return Ending(state.but(functions=state.functions | {command.name: command.body}), None)
        if isinstance(command, syntax.If):
            return self._if(command, state)
        if isinstance(command, syntax.Choice):
            return self._choice(command, state)
        assert not isinstance(command, syntax.Simple)
        return self._for(command, state) if isinstance(command, syntax.For) else self._while(command, state)

    def in_a_subshell(self, state: State, run: Callable[[State], Ending]) -> Ending:
        ending = self.catching(JUMPS, lambda: run(state))
        worked, failed = (inner and state.after_a_subshell(inner) for inner in (ending.worked, ending.failed))
        return Ending(worked, failed)

    def catching(self, kinds: tuple[str, ...], run: Callable[[], Ending]) -> Ending:
        """How a piece ends, if jumps of those kinds lead to its end."""
        outer = {kind: self.jumps.pop(kind, None) for kind in kinds}
        ending = run()
        for kind in kinds:
            jumped = self.jumps.get(kind)
            ending = ending.joined(Ending(jumped, jumped)) if jumped else ending
        self.jumps |= outer
        return ending

    def _if(self, command: syntax.If, state: State) -> Ending:
        ending, rest = DEAD_END, state
        for condition, body in command.branches:
            tested = self._condition(condition, rest)
            if tested.worked:
                ending = ending.joined(self.script(body, tested.worked))
            if not tested.failed:
                return ending
            rest = tested.failed
        return ending.joined(self.script(command.otherwise, rest))

    def _choice(self, command: syntax.Choice, state: State) -> Ending:
        state = self.expanded(command.words, state)[1]
        ending = Ending(state, state)
        for script in command.scripts:
            ending = ending.joined(self.script(script, state))
        return ending

    def _for(self, loop: syntax.For, state: State) -> Ending:
        items, state = self.expanded(loop.items, state)
        is_countable = all(item.is_known and not item.is_a_pattern for item in items)
        if is_countable and len(items) <= _MOST_ITEMS and self._commands < _MOST_IN_DETAIL:
            return self.catching(("break",), lambda: self._for_each(loop, [item.text for item in items], state))
        # A pattern tells where its files lie, so the body is read once for each of a few.
        is_few = 0 < len(items) <= _MOST_PATTERNS and self._commands < _MOST_IN_DETAIL
        guesses = [Value(item.text, False) if item.is_known else None for item in items] if is_few else [None]

        def one_round(before: State) -> Ending:
            ending = DEAD_END
            for guess in guesses:
                ending = ending.joined(self._round(loop.body, before.with_variable(loop.name, guess)))
            return ending

        return self._repeated(state, one_round)

    def _for_each(self, loop: syntax.For, items: list[str], state: State) -> Ending:
        ending = Ending(state, None)
        for item in items:
            if before := ending.either:
                ending = self._round(loop.body, before.with_variable(loop.name, Value(item)))
        return ending

    def _round(self, body: Script, state: State) -> Ending:
        return self.catching(("continue",), lambda: self.script(body, state))

    def _while(self, loop: syntax.While, state: State) -> Ending:
        def one_round(before: State) -> Ending:
            tested = self._condition(loop.condition, before)
            goes_on, ends = (tested.failed, tested.worked) if loop.is_until else (tested.worked, tested.failed)
            self.jumps["break"] = merged(self.jumps.get("break"), ends)
            return self._round(loop.body, goes_on) if goes_on else DEAD_END

        return self._repeated(state, one_round)

    def _repeated(self, state: State, one_round: Callable[[State], Ending]) -> Ending:
        """A loop that runs any number of times. Its steps are listed once, with what holds in every round."""
        first = len(self.steps)

        def one_try(before: State) -> State | None:
            del self.steps[first:]
            return self.catching(("break",), lambda: one_round(before)).either

        while True:
            is_the_last_try = self._commands > _MOST_IN_DETAIL
            if is_the_last_try:
                state = state.with_nothing_known()
            after = merged(state, one_try(state)) or state
            if after.is_like(state) or is_the_last_try:
                return Ending(after, after)
            state = after


class Pipe:
    """Where a command stands in its pipeline."""

    def __init__(self, is_fed: bool, source: Step | None, is_captured: bool) -> None:
        self.is_fed = is_fed
        self.source = source
        self.is_captured = is_captured
        """Its output may be used."""
        self.step: Step | None = None
        """Filled in with the command's step, if it is a single one."""

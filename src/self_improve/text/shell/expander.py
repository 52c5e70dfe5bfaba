"""Finds the values of the variables and substitutions in the words and redirects of one command."""

from __future__ import annotations

from self_improve.text.shell import builtins, expansion, launchers, syntax
from self_improve.text.shell.expansion import Field
from self_improve.text.shell.paths import is_unknown
from self_improve.text.shell.state import State, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from self_improve.text.shell.step import Step

    Substitute = Callable[[syntax.Script, State], tuple[Value | None, State]]
    """Reads the script of a `$(…)`. Returns what it prints, if that is known, and the state after it."""

_INPUTS = ("<<", "<<-", "<<<")
_OUTPUTS = (">", ">>", ">|", "&>", "&>>", "1>", "1>>")


class Expander:
    """Expands the words of one command. `state` follows what that does."""

    def __init__(self, substitute: Substitute, state: State, home: str | None) -> None:
        self._substitute = substitute
        self._home = home
        self.state = state
        self.has_run_a_command = False
        self._earlier: list[str] = []
        """The variables that were set before the program, for it alone."""

    def fields(self, word: syntax.Word) -> list[Field]:
        return expansion.fields(word, self._value_of, self._home)

    def of_a_command(self, words: list[syntax.Word]) -> list[Field]:
        declares = bool(words) and words[0].typed in builtins.DECLARES
        found = []
        for word in words:
            is_an_assignment = declares and launchers.is_assignment(word.typed)
            found += [self._unsplit(word)] if is_an_assignment else self.fields(word)
        return found

    def assignment(self, word: syntax.Word, lasts: bool) -> Field:
        """`lasts`: no program follows, so the shell keeps the variable."""
        field = self._unsplit(word)
        if lasts:
            self.state = builtins.assigned(self.state, Value(field.text, field.is_known))
        else:
            self._earlier.append(field.text.partition("=")[0])
        return field

    def _unsplit(self, word: syntax.Word) -> Field:
        field, value = Field(word.typed), expansion.joined(word, self._value_of, self._home)
        field.text, field.is_known, field.at = value.text, value.is_known, word.at
        return field

    def redirect(self, step: Step, redirects: list[syntax.Redirect]) -> None:
        self._earlier = []
        for redirect in redirects:
            if redirect.operator in _INPUTS:
                text = expansion.joined(redirect.target, self._value_of, None)
                step.input = Value(f"{text.text}\n", text.is_known) if redirect.operator == "<<<" else text
                continue
            names = [_as_a_path(field) for field in self.fields(redirect.target)]
            step.hides_errors |= redirect.operator.startswith(("2>", "&>")) and names == ["/dev/null"]
            step.hides_errors |= (redirect.operator, names) == ("2>&", ["1"]) and "/dev/null" in step.targets
            if redirect.operator in _OUTPUTS:
                step.targets += tuple(name for name in names if not name.startswith(">("))
            elif redirect.operator == "<":
                step.sources += tuple(name for name in names if not name.startswith("<("))
                step.input = None

    def _value_of(self, part: syntax.Expansion) -> Value:
        value = self._of_a_script(part.script) if part.script is not None else self._of_a_variable(part)
        if value is None or part.default is None:
            for inner in part.inner:
                if isinstance(inner, syntax.Expansion):
                    self._value_of(inner)
        if part.may_assign:
            kept = {name: old for name, old in self.state.variables.items() if name not in part.typed}
            self.state = self.state.but(variables=kept)
        if value is None or ("IFS" in self.state.variables and not part.is_quoted):
            return Value(part.typed, False)
        return value

    def _of_a_script(self, script: syntax.Script) -> Value | None:
        self.has_run_a_command = True
        output, self.state = self._substitute(script, self.state)
        return Value(output.text.rstrip("\n"), output.is_known) if output else None

    def _of_a_variable(self, part: syntax.Expansion) -> Value | None:
        state = self.state
        if not part.name or part.name in self._earlier:
            return None
        value = state.variables.get(part.name)
        if value is None and self._home:
            place = {"HOME": self._home, "PWD": state.folder, "OLDPWD": state.last_folder}.get(part.name, "$")
            return None if is_unknown(place) else Value(place)
        if part.default is None or value is None or (value.text and value.is_known):
            return value
        return expansion.joined(part.default, self._value_of, None) if value.is_known else None


def _as_a_path(field: Field) -> str:
    """A guess that shows no unknown part is given one."""
    is_told = field.is_known or is_unknown(field.text) or field.text.startswith(("~", "<(", ">("))
    return field.text if is_told else f"$({field.text})"

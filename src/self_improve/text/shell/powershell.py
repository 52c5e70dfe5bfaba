"""Parses PowerShell as far as it runs commands. Its expressions are passed over, except for the commands in them."""

from __future__ import annotations

from self_improve.text.shell import syntax
from self_improve.text.shell.scanner import Scanner
from self_improve.text.shell.syntax import Expansion, Pipeline, Redirect, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.syntax import Command, Part, Script

_ENDS_A_WORD = frozenset(" \t\r\n;|&>){},")
_NOT_PLAIN = _ENDS_A_WORD | frozenset("'\"$`(")
_KEYWORDS = frozenset(
    "if elseif else foreach for while do until switch try catch finally function param throw return".split()
)
_BLANKS = (" ", "\t", ",", "`\n", "`\r\n")
_REDIRECTS = ("2>&1", "*>&1", "2>>", "2>", "*>>", "*>", ">>", ">")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": " "}
_PRINTS = Word([Text("Write-Output", True)], "Write-Output")


def parse(command: str) -> tuple[Script, bool]:
    """Also returns whether all of it was understood."""
    parser = _Parser(command)
    return parser.script(), parser.is_whole


class _Parser(Scanner):
    def script(self, *closers: str) -> Script:
        chains = []
        self.go_deeper()
        self.skip_lines()
        while self.at < len(self.text) and not self.sees(*closers):
            start = self.at
            chains.append(self.chain())
            if not self.takes(";") and self.at == start:
                self.at += 1
                self.is_whole = False
            self.skip_lines()
        self.depth -= 1
        return chains

    def skip_blanks(self) -> None:
        while any(map(self.takes, _BLANKS)) or self._takes_a_block_comment():
            pass
        if self.sees("#", "\r\n"):
            self.up_to("\n")

    def _takes_a_block_comment(self) -> bool:
        if not self.takes("<#"):
            return False
        self.up_to("#>")
        self.expect("#>")
        return True

    def pipeline(self) -> Pipeline:
        commands = [self._command()]
        while not self.sees("||") and self.takes("|"):
            self.skip_lines()
            commands.append(self._command())
        return Pipeline(commands)

    def _command(self) -> Command:
        self.skip_blanks()
        start = self.at
        is_called = not self.sees("&&") and self.takes("&")
        assigned = self._start_of_an_assignment()
        simple, blocks = self._words()
        words = simple.words = assigned + simple.words
        if is_called and words and words[0].at is not None:  # Without its `&`, a quoted program is only a string.
            words[0] = Word(words[0].parts, self.text[start : words[0].at] + words[0].typed, start)
        if not words or (is_called and not blocks):
            return _with_blocks(simple, blocks)
        first = words[0].typed
        if first.partition("(")[0].lower() in _KEYWORDS:
            return _with_blocks(syntax.Choice(words, []), blocks)
        if first[0] == "$" and [word.typed for word in words[1:2]] in (["="], ["+="]):
            return _assignment(simple)
        if first[0] in "$'\"@([":
            simple.words = [_PRINTS, *words]
        return _with_blocks(simple, blocks)

    def _start_of_an_assignment(self) -> list[Word]:
        """`$name` and its `=`, which need no space around them."""
        start = self.at
        if self.sees("$"):
            name = self.word_since(start, [self._variable()])
            self.skip_blanks()
            for operator in ("=", "+="):
                if self.takes(operator):
                    return [name, Word([Text(operator, True)], operator)]
        self.at = start
        return []

    def _words(self) -> tuple[syntax.Simple, list[Script]]:
        """The words up to the end of a command, and the blocks in braces among them."""
        simple, blocks = syntax.Simple([], [], []), []
        while True:
            self.skip_blanks()
            if sign := next((sign for sign in _REDIRECTS if self.takes(sign)), ""):
                simple.redirects += self._redirect(sign)
            elif self.takes("{") or self.takes("@{"):
                blocks.append(self.script("}"))
                self.expect("}")
            elif (word := self.word()).typed:
                simple.words.append(word)
            else:
                return simple, blocks

    def _redirect(self, sign: str) -> list[Redirect]:
        if sign.endswith("&1"):
            return []
        self.skip_blanks()
        target = self.word()
        return [] if target.typed.lower() == "$null" else [Redirect(sign.replace("*", "&"), target)]

    def word(self) -> Word:
        start, parts = self.at, list["Part"]()
        while self.at < len(self.text) and self.text[self.at] not in _ENDS_A_WORD:
            if self.sees("@'\n", '@"\n', "@'\r\n", '@"\r\n'):
                parts += self._here_string()
            elif self.takes("'"):
                parts.append(self._in_single_quotes())
            elif self.takes('"'):
                parts += self._expanded('"')
                self.expect('"')
            elif self.sees("$", "`", "("):
                parts.append(self._expansion())
            else:
                parts.append(Text(self.run_without(_NOT_PLAIN), True))
        return self.word_since(start, parts)

    def _in_single_quotes(self) -> Text:
        pieces = [self.up_to("'")]
        while self.takes("''"):
            pieces.append(self.up_to("'"))
        self.expect("'")
        return Text("'".join(pieces), True)

    def _here_string(self) -> list[Part]:
        quote = self.text[self.at + 1]
        self.up_to("\n")
        self.at += 1
        body = self.up_to(f"\n{quote}@").removesuffix("\r")
        self.expect(f"\n{quote}@")
        return [Text(body, True)] if quote == "'" else _Parser(body, self.depth + 1)._expanded("")

    def _expanded(self, closer: str) -> list[Part]:
        parts: list[Part] = [Text("", True)]
        while self.at < len(self.text):
            if closer and self.takes('""'):
                parts.append(Text('"', True))
            elif self.text[self.at] == closer:
                break
            elif self.sees("$", "`"):
                parts.append(self._expansion())
            else:
                parts.append(Text(self.run_without(frozenset("$`" + closer)), True))
        return parts

    def _expansion(self) -> Part:
        start = self.at
        if self.takes("`\r\n"):
            return Text(_ESCAPES["\n"], True)
        if self.takes("`"):
            letter = self.text[self.at : self.at + 1]
            self.at += len(letter)
            return Text(_ESCAPES.get(letter, letter), True)
        if self.takes("$(") or self.takes("("):
            script = self.script(")")
            self.expect(")")
            expansion = Expansion("$" + self.text[start : self.at].removeprefix("$"), True)
            expansion.script = script
            return expansion
        return self._variable()

    def _variable(self) -> Part:
        start = self.at
        if self.takes("${"):
            self.up_to("}")
            self.expect("}")
        else:
            self.at += 1
            while (letter := self.text[self.at : self.at + 1]).isalnum() or letter in ("_", ":"):
                self.at += 1
        variable = Expansion(self.text[start : self.at], True)
        if not self.sees(".", "["):  # Outside quotes, those take a part of the value.
            variable.name = _name_of(variable.typed)
        return variable if variable.typed != "$" else Text("$", True)


def _name_of(variable: str) -> str:
    """Case does not matter, and `$env:X` is not `$X`."""
    return variable.strip("${}").upper().replace(":", "__")


def _assignment(simple: syntax.Simple) -> Command:
    """`$name = value`, where the value may be a command."""
    name, operator, *value = simple.words
    unknown = Expansion(name.typed, True)
    if value and value[0].typed[0] not in "$'\"@([0123456789":
        unknown.script = syntax.script_of(syntax.Simple([], value, simple.redirects))
    elif len(value) == 1 and operator.typed == "=":
        return syntax.Simple([Word([Text(f"{_name_of(name.typed)}=", False), *value[0].parts], "")], [], [])
    else:
        unknown.inner = tuple(part for word in value for part in word.parts)
    return syntax.Simple([Word([Text(f"{_name_of(name.typed)}=", False), unknown], "")], [], [])


def _with_blocks(command: Command, blocks: list[Script]) -> Command:
    """A block in braces runs any number of times, after the command that has it."""
    if not blocks:
        return command
    maybe = syntax.script_of(syntax.Choice([], []))
    loops = [chain for block in blocks for chain in syntax.script_of(syntax.While(maybe, block))]
    return syntax.Group(syntax.script_of(command) + loops, is_a_subshell=False)

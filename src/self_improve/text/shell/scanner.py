"""What both parsers build on: the place in the text, and bash's words with their quotes and expansions."""

from __future__ import annotations

from self_improve.text.shell.syntax import Chain, Expansion, Redirect, Text, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.syntax import Part, Pipeline, Script

DEEPEST = 40
_ENDS_A_WORD = frozenset(" \t\n;&|<>)")
_QUOTES_OR_EXPANDS = frozenset("\\'\"$`")
_NOT_PLAIN = _ENDS_A_WORD | _QUOTES_OR_EXPANDS | {"("}
_IN_A_NAME = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_ZSH_MODIFIERS = frozenset("aAcefFghlPqQrsStuwWx&")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "e": "\x1b", "\\": "\\", "'": "'", '"': '"'}


class Scanner:
    """It never gives up on a text. After anything that the shell would refuse, `is_whole` is false."""

    def __init__(self, text: str, depth: int = 0) -> None:
        self.text = text
        self.at = 0
        self.depth = depth
        self.is_whole = True
        self._is_a_copy = depth > 0
        self._heredocs: list[Redirect] = []
        """Those whose text begins after the next line break."""

    def script(self, *closers: str) -> Script:
        """The commands up to one of the closers, which is left unread."""
        raise NotImplementedError

    def pipeline(self) -> Pipeline:
        raise NotImplementedError

    def chain(self) -> Chain:
        links = [("", self.pipeline())]
        while self.sees("&&", "||"):
            operator = self.text[self.at : self.at + 2]
            self.at += 2
            self.skip_lines()
            links.append((operator, self.pipeline()))
        return Chain(links)

    def sees(self, *signs: str) -> bool:
        return self.text.startswith(signs, self.at)

    def takes(self, sign: str) -> bool:
        is_there = self.text.startswith(sign, self.at)
        if is_there:
            self.at += len(sign)
        return is_there

    def expect(self, sign: str) -> None:
        if not self.takes(sign):
            self.is_whole = False

    def go_deeper(self) -> None:
        """Passes over the rest of a text that is nested too deep."""
        self.depth += 1
        if self.depth > DEEPEST:
            self.at, self.is_whole = len(self.text), False

    def up_to(self, sign: str) -> str:
        """The text before the next such sign, or all that is left. The sign stays unread."""
        end = self.text.find(sign, self.at)
        start, self.at = self.at, end if end >= 0 else len(self.text)
        return self.text[start : self.at]

    def run_without(self, signs: frozenset[str]) -> str:
        text, start, at = self.text, self.at, self.at
        while at < len(text) and text[at] not in signs:
            at += 1
        self.at = at
        return text[start:at]

    def skip_blanks(self) -> None:
        """With comments, and line breaks after a backslash."""
        while self.at < len(self.text):
            letter = self.text[self.at]
            if letter in " \t":
                self.at += 1
            elif letter == "#":
                self.up_to("\n")
            elif letter != "\\" or not self.takes("\\\n"):
                return

    def skip_lines(self) -> None:
        self.skip_blanks()
        while self.takes("\n"):
            waiting, self._heredocs = self._heredocs, []
            for redirect in waiting:
                redirect.target = self._heredoc(redirect)
            self.skip_blanks()

    def word(self) -> Word:
        """It has no parts if no word begins here."""
        start, parts = self.at, list["Part"]()
        if self.sees("<(", ">("):
            self.at += 2
            parts.append(self._unfollowed(start, False, [self._substitution(start, False)]))
        while self.at < len(self.text) and self.text[self.at] not in _ENDS_A_WORD:
            letter = self.text[self.at]
            if letter in _QUOTES_OR_EXPANDS:
                parts += self._special(is_quoted=False)
            elif letter != "(":
                parts.append(Text(self.run_without(_NOT_PLAIN), False))
            elif self.sees("()") and not self.text.endswith("=", start, self.at):  # A function's name ends here.
                break
            else:
                parts += self._in_parentheses()
        return self.word_since(start, parts)

    def word_since(self, start: int, parts: list[Part]) -> Word:
        return Word(parts, self.text[start : self.at], None if self._is_a_copy else start)

    def _in_parentheses(self) -> list[Part]:
        """An array, or a part of a pattern."""
        self.at += 1
        return [Text("(", False), *self.enclosed("(", ")"), Text(")", False)]

    def enclosed(self, opener: str, closer: str) -> list[Part]:
        """What stands before the closer that belongs to an opener which was just read."""
        parts, still_open, stops = list["Part"](), 1, _QUOTES_OR_EXPANDS | {opener, closer}
        self.go_deeper()
        while self.at < len(self.text):
            letter = self.text[self.at]
            if letter in _QUOTES_OR_EXPANDS:
                parts += self._special(is_quoted=False)
            elif letter not in stops:
                parts.append(Text(self.run_without(stops), False))
            else:
                still_open += 1 if letter == opener else -1
                if not still_open:
                    break
                parts.append(Text(letter, False))
                self.at += 1
        self.depth -= 1
        self.expect(closer)
        return parts

    def _special(self, is_quoted: bool) -> list[Part]:
        """What begins with a backslash, a quote, a backtick or `$`."""
        letter, start = self.text[self.at], self.at
        self.at += 1
        if letter == "\\":
            escaped = self.text[self.at : self.at + 1]
            self.at += len(escaped)
            return [] if escaped == "\n" else [Text(escaped, True)]
        if letter == "'":
            value = self.up_to("'")
            self.expect("'")
            return [Text(value, True)]
        if letter == '"':
            parts = self._as_in_double_quotes('"')
            self.expect('"')
            return parts
        return [self._in_backticks(is_quoted) if letter == "`" else self._after_a_dollar(start, is_quoted)]

    def _as_in_double_quotes(self, closer: str) -> list[Part]:
        """With no closer, as in a heredoc."""
        parts: list[Part] = [Text("", True)]
        stops, escapes = frozenset("\\$`" + closer), [f"\\{letter}" for letter in "\\$`\n" + closer]
        while self.at < len(self.text) and self.text[self.at] != closer:
            if self.sees("$", "`", *escapes):
                parts += self._special(is_quoted=True)
            else:
                backslash = "\\" if self.takes("\\") else ""
                parts.append(Text(backslash + self.run_without(stops), True))
        return parts

    def _after_a_dollar(self, start: int, is_quoted: bool) -> Part:
        if self.takes("(("):
            return self.arithmetic(start, is_quoted)
        if self.takes("("):
            return self._substitution(start, is_quoted)
        if self.takes("{"):
            return self._in_braces(start, is_quoted)
        if not is_quoted and self.takes("'"):
            return self._with_escapes(start)
        name = self._name()
        if not name:
            return self._unfollowed(start, is_quoted, []) if self.sees("[", "=", "~", "^") else Text("$", is_quoted)
        variable = Expansion(f"${name}", is_quoted)
        is_modified = self.sees(":") and self.text[self.at + 1 : self.at + 2] in _ZSH_MODIFIERS
        if not (is_modified or self.sees("[")):  # To zsh those are part of the expansion, and to bash they are text.
            variable.name = name
        return variable

    def _name(self) -> str:
        start = self.at
        if self.sees(*"0123456789@*#?$!-"):
            self.at += 1
        else:
            while self.text[self.at : self.at + 1] in _IN_A_NAME:
                self.at += 1
        return self.text[start : self.at]

    def _in_braces(self, start: int, is_quoted: bool) -> Expansion:
        name = self._name()
        has_a_default, assigns = self.takes(":-"), self.sees("=", ":=", "::=")
        rest = self.enclosed("{", "}")
        expansion = self._unfollowed(start, is_quoted, rest)
        expansion.may_assign = assigns
        is_plain = set(expansion.typed).isdisjoint("'\"\\~")  # What those mean here depends on the shell.
        if not rest or (has_a_default and is_plain):
            expansion.name, expansion.default = name, Word(rest, "") if rest else None
        return expansion

    def arithmetic(self, start: int, is_quoted: bool) -> Expansion:
        """After its two opening parentheses."""
        inner = self.enclosed("(", ")") + self.enclosed("(", ")")
        expansion = self._unfollowed(start, is_quoted, inner)
        expansion.may_assign = any(sign in expansion.typed for sign in ("=", "++", "--"))
        return expansion

    def _unfollowed(self, start: int, is_quoted: bool, inner: list[Part]) -> Expansion:
        expansion = Expansion(self.text[start : self.at], is_quoted)
        expansion.inner = tuple(inner)
        return expansion

    def _substitution(self, start: int, is_quoted: bool) -> Expansion:
        outer, self._heredocs = self._heredocs, []
        script = self.script(")")
        self.expect(")")
        self._heredocs = outer + self._heredocs
        expansion = Expansion(self.text[start : self.at], is_quoted)
        expansion.script = script
        return expansion

    def _in_backticks(self, is_quoted: bool) -> Expansion:
        pieces, stops = [], frozenset("\\`")
        while self.at < len(self.text) and not self.sees("`"):
            if self.sees("\\$", "\\`", "\\\\") or (is_quoted and self.sees('\\"')):
                self.at += 1
            self.at += 1
            pieces.append(self.text[self.at - 1] + self.run_without(stops))
        self.expect("`")
        inside = type(self)("".join(pieces), self.depth + 1)
        expansion = Expansion(f"$({inside.text})", is_quoted)
        expansion.script = inside.script()
        self.is_whole &= inside.is_whole
        return expansion

    def _with_escapes(self, start: int) -> Part:
        """The rest of `$'…'`."""
        pieces, is_known, stops = [], True, frozenset("\\'")
        while self.at < len(self.text) and not self.sees("'"):
            if self.takes("\\"):
                letter = self.text[self.at : self.at + 1]
                self.at += len(letter)
                is_known &= letter in _ESCAPES
                pieces.append(_ESCAPES.get(letter, ""))
            pieces.append(self.run_without(stops))
        self.expect("'")
        return Text("".join(pieces), True) if is_known else self._unfollowed(start, True, [])

    def await_heredoc(self, redirect: Redirect) -> None:
        self._heredocs.append(redirect)

    def _heredoc(self, redirect: Redirect) -> Word:
        """The text of a heredoc, whose target is its closing word until now."""
        closer = "".join(part.value if isinstance(part, Text) else part.typed for part in redirect.target.parts)
        lines = []
        while self.at < len(self.text) and not (self.depth > 1 and self.sees(f"{closer})")):
            line = self.up_to("\n")
            self.takes("\n")
            line = line.lstrip("\t") if redirect.operator.endswith("-") else line
            if line == closer:
                break
            lines.append(line + "\n")
        else:  # The command ends, or the substitution does, on the closer's own line.
            self.is_whole &= self.takes(closer)
        body = "".join(lines)
        if redirect.target.typed != closer:
            return Word([Text(body, True)], body)
        inside = type(self)(body, self.depth + 1)
        parts = inside._as_in_double_quotes("")
        self.is_whole &= inside.is_whole
        return Word(parts, body)

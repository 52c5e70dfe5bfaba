"""Parses what bash and zsh have in common. It is our own, since hooks need it and can import no library."""

from __future__ import annotations

from self_improve.text.shell import syntax
from self_improve.text.shell.launchers import is_assignment
from self_improve.text.shell.scanner import Scanner
from self_improve.text.shell.syntax import Expansion, Pipeline, Redirect, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.syntax import Command, Script

_AFTER_A_KEYWORD = frozenset(" \t\n;&|<>()")
_OPENERS = frozenset("{ if while until for select case function [[".split())
_CLOSERS = frozenset("} then elif else fi do done esac".split())
_ENDS_OF_AN_ARM = (";;&", ";;", ";&", ";|")
_REDIRECTS = ("&>>", "&>", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">&", ">|", ">")
_MAY_BEGIN_A_REDIRECT = frozenset("0123456789&<>")


def parse(command: str) -> tuple[Script, bool]:
    """Also returns whether the shell would take all of it."""
    parser = _Parser(command)
    return parser.script(), parser.is_whole


class _Parser(Scanner):
    def script(self, *closers: str) -> Script:
        chains = []
        self.go_deeper()
        self.skip_lines()
        while self.at < len(self.text) and not self._is_at(closers):
            start = self.at
            chain = self.chain()
            if self.at == start:  # Something that can begin no command.
                self.at += len(self._next_word()) or 1
                self.is_whole = False
            else:
                chains.append(chain)
                chain.is_in_the_background = self.takes("&")
                if not self.sees(*_ENDS_OF_AN_ARM):
                    self.takes(";")
            self.skip_lines()
        self.depth -= 1
        return chains

    def _next_word(self) -> str:
        """As far as it could be a keyword. It stays unread."""
        start = self.text[self.at : self.at + 9]
        for at, letter in enumerate(start):
            if letter in _AFTER_A_KEYWORD:
                return start[:at]
        return start

    def _is_at(self, closers: tuple[str, ...]) -> bool:
        if not closers:
            return False
        word = self._next_word()
        return word in closers if word else self.sees(*closers)

    def _takes_word(self, keyword: str) -> bool:
        self.skip_blanks()
        return self.sees(keyword) and self._next_word() == keyword and self.takes(keyword)

    def _block(self, closer: str) -> Script:
        script = self.script(closer)
        self.expect(closer)
        return script

    def pipeline(self) -> Pipeline:
        is_negated = self._takes_word("!")
        if self._takes_word("time"):
            self._takes_word("-p")
        commands = [self._command()]
        while not self.sees("||") and (self.takes("|&") or self.takes("|")):
            self.skip_lines()
            commands.append(self._command())
        return Pipeline(commands, is_negated)

    def _command(self) -> Command:
        self.skip_blanks()
        keyword = self._next_word()
        if keyword in _CLOSERS:
            self.is_whole = False
            return syntax.Simple([], [], [])
        if keyword not in _OPENERS and not self.sees("("):
            return self._simple()
        self.at += len(keyword)
        self.go_deeper()
        command, redirects = self._compound(keyword), []
        self.depth -= 1
        while redirect := self._redirect():
            redirects.append(redirect)
        return syntax.Redirected(command, redirects) if redirects else command

    def _compound(self, keyword: str) -> Command:
        if not keyword:
            return self._in_parentheses_of_its_own()
        if keyword == "{":
            return syntax.Group(self._block("}"), is_a_subshell=False)
        if keyword in ("while", "until"):
            return syntax.While(self._block("do"), self._block("done"), is_until=keyword == "until")
        if keyword in ("for", "select"):
            return self._for(asks=keyword == "select")
        if keyword == "function":
            self.skip_blanks()
            return self._function(self.word())
        return {"if": self._if, "case": self._case, "[[": self._test}[keyword]()

    def _in_parentheses_of_its_own(self) -> Command:
        start = self.at
        closer = self.text.find(")", start, start + 200)
        is_arithmetic = self.sees("((") and (self.text.startswith("))", closer) or "(" in self.text[start + 2 : closer])
        if is_arithmetic:
            self.at += 2
            return syntax.Choice([Word([self.arithmetic(start, True)], "")], [])
        self.takes("(")
        return syntax.Group(self._block(")"), is_a_subshell=True)

    def _simple(self) -> Command:
        simple, start = syntax.Simple([], [], []), self.at
        while True:
            if redirect := self._redirect():
                simple.redirects.append(redirect)
                continue
            if len(simple.words) == 1 and self.sees("()"):
                return self._function(simple.words[0])
            word = self.word()
            if not word.typed:
                break
            is_before_the_program = not simple.words and is_assignment(word.typed.replace("+=", "=", 1))
            (simple.assignments if is_before_the_program else simple.words).append(word)
        self.is_whole &= self.at > start
        return simple

    def _redirect(self) -> Redirect | None:
        self.skip_blanks()
        start = self.at
        if self.text[start : start + 1] not in _MAY_BEGIN_A_REDIRECT or self.sees("<(", ">("):
            return None
        at = start + self.text[start].isdigit()
        sign = next((sign for sign in _REDIRECTS if self.text.startswith(sign, at)), "")
        if not sign or (at > start and sign[0] == "&"):
            return None
        self.at = at + len(sign)
        operator = self.text[start : self.at]
        self.skip_blanks()
        redirect = Redirect(operator, self.word())
        self.is_whole &= bool(redirect.target.typed)
        if sign in ("<<", "<<-"):
            self.await_heredoc(redirect)
        return redirect

    def _function(self, name: Word) -> Command:
        self.skip_blanks()
        self.takes("()")
        self.skip_lines()
        self.go_deeper()
        body = self._command()
        self.depth -= 1
        return syntax.Function(name.typed, body)

    def _if(self) -> Command:
        branches: list[tuple[Script, Script]] = []
        while not branches or self.takes("elif"):
            branches.append((self._block("then"), self.script("elif", "else", "fi")))
        otherwise = self.script("fi") if self.takes("else") else []
        self.expect("fi")
        return syntax.If(branches, otherwise)

    def _for(self, asks: bool) -> Command:
        self.skip_blanks()
        if self.sees("(("):
            condition = syntax.script_of(self._in_parentheses_of_its_own())
            return syntax.While(condition, self._loop_body())
        name = self.word().typed
        self.skip_lines()
        items = self._words_before(";") if self._takes_word("in") else None
        if items is None or asks:
            items = [*(items or ()), Word([Expansion("$@", False)], "$@")]
        return syntax.For(name, items, self._loop_body())

    def _loop_body(self) -> Script:
        self.skip_blanks()
        self.takes(";")
        self.skip_lines()
        self.expect("do")
        return self._block("done")

    def _words_before(self, closer: str) -> list[Word]:
        """Up to the closer, or to anything else that is no word."""
        words = []
        self.skip_blanks()
        while not self.sees(closer) and (word := self.word()).typed:
            words.append(word)
            self.skip_blanks()
        return words

    def _case(self) -> Command:
        self.skip_blanks()
        choice = syntax.Choice([self.word()], [])
        self.skip_lines()
        self.expect("in")
        self.skip_lines()
        while self.at < len(self.text) and self._next_word() != "esac":
            self.takes("(")
            choice.words.append(Word(self.enclosed("(", ")"), ""))
            choice.scripts.append(self.script("esac", *_ENDS_OF_AN_ARM))
            if not self.takes(";;&") and self.sees(*_ENDS_OF_AN_ARM):
                self.at += 2
            self.skip_lines()
        self.expect("esac")
        return choice

    def _test(self) -> Command:
        """The rest of `[[ … ]]`, in which `&&`, `<` and `(` are no operators of the shell."""
        words = self._words_before("]]")
        while self.at < len(self.text) and not self.sees("]]"):
            self.at += 1
            words += self._words_before("]]")
        self.expect("]]")
        return syntax.Choice(words, [])

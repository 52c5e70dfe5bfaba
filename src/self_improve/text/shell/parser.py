"""The steps of a shell command, from a real parser: their words, how they were quoted, and where they ran."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from self_improve.text.redaction.redact import redact
from self_improve.text.shell.command import Invocation, invocations
from self_improve.text.shell.paths import SCRATCH_PLACES, resolved


class Step(Invocation):
    def __init__(self, words: list[str], typed: list[str], host: str = "", piped: bool = False) -> None:
        super().__init__(words, host, piped)
        self.typed = typed
        """The words with their quotes."""
        self.folder = ""
        self.targets: list[str] = []
        """The files that its output is redirected into."""
        self.heredoc = ""

    @property
    def launch(self) -> list[str]:
        return [*self.prefix, self.path]

    @cached_property
    def options(self) -> list[str]:
        return [word for word in self.arguments if word.startswith("-") and word.strip("-")]

    @cached_property
    def operands(self) -> list[str]:
        verbs = {*self.verb.split(), "run"} if self.verb else set()
        return [word for word in self.arguments if word and not word.startswith("-") and word not in verbs]

    @property
    def typed_job(self) -> str:
        """`npm run lint`, where the job is `npm lint`."""
        has_run = self.verb.partition(" ")[0] not in ("", "run") and self.arguments[:1] == ["run"]
        return f"{self.program} run {self.verb}" if has_run else self.job

    @property
    def text(self) -> str:
        return " ".join(self.typed)

    @property
    def outline(self) -> str:
        """The text without its long arguments, which are messages and scripts."""
        return " ".join(word if len(word) <= 70 and "\n" not in word else "…" for word in self.typed)

    def after(self, count: int) -> Step:
        """What is left without the first words, which may be a wrapper."""
        return Step(self.words[count:], self.typed[count:], self.host, self.piped)


@cache
def as_redacted(top: str) -> str:
    """A checkout in a folder with a random name has lost that name in commands, but not in its events' `cwd`."""
    return redact(top + "/src").removesuffix("/src")


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def steps(command: str, cwd: str, host: str = "", depth: int = 0, is_wary: bool = False) -> list[Step]:
    """`is_wary`: a parse with an error may take a heredoc's lines for commands, so the rough splitter stands in."""
    found: list[Step] = []
    folder = plain_path(cwd)
    for step in _parsed(command, host, is_wary):
        inner = step.inner() if depth < 3 else None
        if inner:
            found += steps(inner[1], folder if inner[0] == host else "/~", inner[0], depth + 1, is_wary)
        elif step.changes_folder and step.operands:
            folder = resolved(folder, plain_path(step.operands[0]) or "/")
        elif step.program:
            step.folder = folder
            found.append(step)
    return found


def certain_steps(command: str, host: str = "", depth: int = 0) -> list[Step]:
    """With every `cd`. None at all if the parser is unsure, or if the command could give a name another meaning."""
    root = _parser().parse(command.encode("utf-8", "replace")).root_node
    if root.has_error or "PATH=" in command or re.search(r"\w ?\(\) *[{(]|\bfunction \w", command):
        return []
    found: list[Step] = []
    for step in (_step(node, host) for node in _commands(root)):
        inner = step.inner() if depth < 3 and not step.prefix else None
        found += certain_steps(inner[1], inner[0], depth + 1) if inner else [step]
    return found


def plain_path(path: str) -> str:
    """One spelling for `C:\\src`, `C:/src` and Git Bash's `/c/src`."""
    return re.sub(r"^([A-Za-z]):/", lambda drive: f"/{drive[1].lower()}/", path.replace("\\", "/")).rstrip("/")


def _parsed(command: str, host: str, is_wary: bool) -> list[Step]:
    root = _parser().parse(command.encode("utf-8", "replace")).root_node
    found = [_step(node, host) for node in _commands(root)]
    if root.has_error and (is_wary or not found):  # PowerShell, or a command that was cut short.
        return [Step(rough.words, rough.words, rough.host, rough.piped) for rough in invocations(command, host)]
    return found


def _commands(root: Node) -> Iterator[Node]:
    """In order. Substitutions inside an argument belong to that argument."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in ("command", "declaration_command"):
            yield node
        elif node.type != "heredoc_body":
            waiting += reversed(node.named_children)


def _step(node: Node, host: str) -> Step:
    parts = [part for part in node.children if not part.type.endswith("_redirect") and part.text]
    outer = node.parent if node.parent and node.parent.type == "redirected_statement" else node
    piped = outer.prev_sibling is not None and outer.prev_sibling.type in ("|", "|&")
    step = Step([_unquoted(part) for part in parts], [_text(part) for part in parts], host, piped)
    for part in _redirects(node):
        if part.type == "heredoc_body":
            step.heredoc = _text(part)
        elif part.type == "file_redirect" and re.match(r"(?:1|&)?>(?!&)", _text(part)):
            step.targets += map(_unquoted, part.children_by_field_name("destination")[:1])
    step.writes = not all(target.startswith(SCRATCH_PLACES) for target in step.targets)
    return step


def _redirects(node: Node) -> list[Node]:
    # The grammar hangs a redirect on the whole list or pipeline that ends with this command.
    while node.parent and node.parent.type in ("list", "pipeline") and not node.next_named_sibling:
        node = node.parent
    if not node.parent or node.parent.type != "redirected_statement":
        return []
    return [inner for part in node.parent.children[1:] for inner in (part, *part.children)]


def _text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _unquoted(node: Node) -> str:
    text = _text(node)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "string":
        return re.sub(r'\\(["$`\\])', r"\1", text[1:-1])
    if node.type in ("concatenation", "command_name", "variable_assignment"):
        return "".join(map(_unquoted, node.children))
    return re.sub(r"\\([ ()\[\]?*&;!'\"])", r"\1", text)

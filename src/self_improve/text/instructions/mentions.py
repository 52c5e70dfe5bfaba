"""The commands and paths that a line of an instruction file names, and whether it means them to be there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from self_improve.text.instructions.context import introduction
from self_improve.text.instructions.lines import Line, plain, sentences
from self_improve.text.shell import reading
from self_improve.text.shell.step import Step

SPAN = re.compile(r"`([^`]+)`")
_LINK = re.compile(r"\]\(([^()\s]+)\)")
_BARE_PATH = re.compile(r"(?<![^\s*(@])[\w.-]+(?:/[\w.-]+)+\.[a-z]{1,5}\b(?![/\w-])|(?<=^\*\*)[\w.-]+/[\w./-]+(?=\*\*)")
_PATH = re.compile(r"(?:\.{1,2}/)*\.?\w[\w.@+-]*(?:/\.?[\w@][\w.@+-]*)*/?")
_RUNS_A_FILE = frozenset("bash sh zsh source . python python3 node tsx ts-node ruby perl pwsh".split())
_AGAINST = re.compile(
    r"(?i)\b(?:never|not|no|don't|doesn't|isn't|avoid|without|instead of|rather than|than"
    r"|forbidden|wrong|bad|incorrect)\b|❌|🚫|不要|禁止"
)
_DEMANDS_IT = re.compile(r"(?i)\b(?:never|don't|do not) (?:forget|skip|.{1,60} without)\b")
_IS_DENIED = re.compile(r"(?i)\W{1,4}(?:does(?: not|n't)|(?:is )?no longer|is(?: not|n't)|not yet|fails)\b")
_OF_THE_PAST = re.compile(
    r"(?i)\b(?:removed|deleted|dropped|deprecated|former(?:ly)?|previous(?:ly)?|old|legacy|renamed|moved|migrated"
    r"|replace[sd]|retired|used to|was|were|gone|obsolete|superseded|historic(?:al)?|history|changelog|upstream)\b|→|->"
)
_AN_EXAMPLE = re.compile(
    r"(?i)\b(?:examples?|e\.g|eg|such as|like|for instance|creat(?:e[sd]?|ing)|generat\w+|outputs?|planned|todo|future"
    r"|proposed|optional(?:ly)?|\w*ignored|if (?:\w+ ){0,3}(?:exists|available|present)|clone)\b"
)
_MADE_LATER_OR_ELSEWHERE = re.compile(
    r"(?i)\b(?:add|new|will|would|if|ex|samples?|templates?|patterns?|nam(?:ed|ing)|conventions?|format"
    r"|add(?:s|ing)|produce[sd]?|emit\w*"
    r"|writ(?:e|es|ten|ing)|save[sd]?|store[sd]?|cop(?:y|ies|ied)|place[sd]?|put|go(?:es)? (?:in|to|under)|lands?|built"
    r"|builds?|embed\w*|download\w*|install\w*|plans?|when|may|can|local(?:ly)?|runtime|cache[sd]?|logs?|temporary"
    r"|branch(?:es)?|your|users?'?s?|other|another|external|remote|container|server|repos?)\b"
)


@dataclass(frozen=True)
class Command:
    text: str
    """As it stands in the line."""
    step: Step
    """Its `folder` is where a `cd` of the line leads, or empty."""


def commands(line: Line) -> Iterator[Command]:
    """Those that the line tells the agent to run, or takes to work."""
    for text in [line.words] if line.is_code else SPAN.findall(line.words):
        if (" " in text or line.is_code or "/" in text) and is_meant(line, text):
            yield from (Command(text, step) for step in reading.read(text[:500]).outer_steps if not step.host)


def paths(line: Line) -> list[str]:
    """The relative paths that it names, as they stand there. Some may be words that only look like one."""
    named = [path for command in commands(line) for path in _needed_by(command.step, line)]
    if not line.is_code:
        prose = SPAN.sub(" ", _LINK.sub("] ", line.words))
        named += [*SPAN.findall(line.words), *_LINK.findall(line.words), *_BARE_PATH.findall(prose)]
    bare = (re.sub(r"(?:::|#|:\d).*", "", name).removeprefix("@./") for name in named)
    return [name for name in dict.fromkeys(bare) if _PATH.fullmatch(name) and is_meant(line, name)]


def _needed_by(step: Step, line: Line) -> list[str]:
    if step.folder or line.follows_a_cd:
        return []
    if step.program in _RUNS_A_FILE or step.changes_folder:
        return [word for word in step.arguments[:1] if "/" in word]
    return [step.path] if "/" in step.path and step.path.endswith((".sh", ".py", ".ts", ".js", ".mjs")) else []


def is_a_link(line: Line, path: str) -> bool:
    return any(target.partition("#")[0] == path for target in _LINK.findall(line.words))


def is_meant(line: Line, name: str) -> bool:
    """Whether the line counts on a command or a path, and neither warns of it nor tells of its past."""
    if line.is_code:
        around = f"{line.remark} {line.words.partition(' #')[2]} {introduction(line)}"
        return not _AGAINST.search(around) and not _OF_THE_PAST.search(around)
    sentence = _sentence_with(line, name)
    before, _, after = sentence.partition(name)
    before = _DEMANDS_IT.sub(" ", _prose(before))
    if _AGAINST.search(f"{before} {introduction(line)}") or _AGAINST.match(plain(line.heading)) or "❌" in line.text:
        return False
    is_past = _OF_THE_PAST.search(f"{_prose(sentence).replace(name, ' ')} {introduction(line)} {line.heading}")
    return not (is_past or _IS_DENIED.match(after) or line.words.startswith("~~"))


def is_an_example(line: Line, name: str) -> bool:
    """Whether the words around a path say that it is an example, is optional, or is yet to be made."""
    return bool(_AN_EXAMPLE.search(_words_near(line, name)))


def may_be_missing(line: Line, name: str) -> bool:
    """Whether the words around a path allow that it is made later, or lies outside the repository."""
    return is_an_example(line, name) or bool(_MADE_LATER_OR_ELSEWHERE.search(_words_near(line, name)))


def _words_near(line: Line, name: str) -> str:
    """What an item says of its subject tells nothing, unless it is in brackets."""
    if line.is_code:
        near = f"{line.remark} {line.words.partition(' #')[2]}"
    elif is_the_subject(line, name):
        near = " ".join(re.findall(r"\([^()]*\)", _prose(line.paragraph)))
    else:
        near = _prose(_sentence_with(line, name)).replace(name, " ")
    return f"{near} {_prose(introduction(line))} {_prose(line.heading)}"


def is_the_subject(line: Line, name: str) -> bool:
    """Whether the line is an item that begins with the name and describes it, as in a list of files or commands."""
    if line.is_code:
        return line.words.partition(" #")[0].strip() == name.partition(" #")[0].strip()
    is_an_item = (line.is_first and line.text.strip() != line.words) or line.words.startswith("|")
    return bool(is_an_item and re.match(rf"[|*`\s\[]*{re.escape(name)}[*`\s]*(?:$|[-–—:|(\]])", line.words))


def _sentence_with(line: Line, name: str) -> str:
    return next((sentence for sentence in sentences(line.paragraph) if name in sentence), line.words)


def _prose(text: str) -> str:
    return re.sub(r"`[^`]*(?:`|$)|\]\([^()]*\)", " ", text)


def is_an_order(line: Line, name: str) -> bool:
    """Whether the sentence with a name tells the agent to use that throughout."""
    return bool(re.search(r"(?i)\b(?:always|all|every|must)\b", _prose(_sentence_with(line, name))))


def may_run_elsewhere(line: Line, command: Command) -> bool:
    """Whether the words around a command name a folder or a package to run it in."""
    around = f"{line.heading} {line.lead_in} {line.remark} {line.paragraph.replace(command.text, ' ')}"
    return bool(line.follows_a_cd or re.search(r"(?i)\w/|\b(?:cd|from|inside|directory|folder|package)\b", around))


def only_describes(line: Line, command: Command) -> bool:
    """Whether the line says that something else runs the command, as in `CI runs …`."""
    return bool(
        re.search(rf"\b(?:runs|calls|executes|invokes|wraps|does):? `{re.escape(command.text)}", line.paragraph)
    )

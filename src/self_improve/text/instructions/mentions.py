"""The commands and paths that a line of an instruction file names, and whether it means them to be there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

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
_OF_THE_PAST = re.compile(
    r"(?i)\b(?:removed|deleted|dropped|deprecated|former(?:ly)?|previous(?:ly)?|old|legacy|renamed|moved|migrated"
    r"|replace[sd]|retired|used to|was|were|gone|obsolete|superseded|historic(?:al)?|history|changelog|upstream)\b|→|->"
)
_AN_EXAMPLE = re.compile(
    r"(?i)\b(?:examples?|e\.g|eg|such as|like|for instance|creat(?:e[sd]?|ing)|add|new|generat\w+|outputs?|will|would"
    r"|planned|todo|future|proposed|if|optional(?:ly)?|\w*ignored)\b"
)
_MADE_LATER_OR_ELSEWHERE = re.compile(
    r"(?i)\b(?:ex|samples?|templates?|patterns?|nam(?:ed|ing)|conventions?|format|add(?:s|ing)|produce[sd]?|emit\w*"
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
        around = f"{line.remark} {line.words.partition(' #')[2]} {_ending(line.lead_in)}"
        return not _AGAINST.search(around) and not _OF_THE_PAST.search(around)
    sentence = _sentence_with(line, name)
    before = _prose(sentence.partition(name)[0])
    if _AGAINST.search(f"{before} {_ending(line.lead_in)}") or _AGAINST.match(plain(line.heading)) or "❌" in line.text:
        return False
    is_denied = re.search(r"(?i)\b(?:does(?: not|n't) exist|no longer|is(?: not|n't)|not yet|fails?)\b", sentence)
    return not is_denied and not _OF_THE_PAST.search(f"{_prose(sentence)} {_ending(line.lead_in)} {line.heading}")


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
    return f"{near} {_prose(_ending(line.lead_in))} {_prose(line.heading)}"


def is_the_subject(line: Line, name: str) -> bool:
    """Whether the line is an item that begins with the name and describes it, as in a list of files or commands."""
    if line.is_code:
        return line.words.partition(" #")[0].strip() == name.partition(" #")[0].strip()
    is_an_item = (line.is_first and line.text.strip() != line.words) or line.words.startswith("|")
    return bool(is_an_item and re.match(rf"[|*`\s\[]*{re.escape(name)}[*`\s]*(?:$|[-–—:|(\]])", line.words))


def _sentence_with(line: Line, name: str) -> str:
    return next((sentence for sentence in sentences(line.paragraph) if name in sentence), line.words)


def _ending(lead_in: str) -> str:
    """The last sentence of a lead-in, if it does introduce what follows."""
    words = plain(lead_in)
    is_a_label = 0 < len(words.split()) <= 4 and not words.endswith(".")
    return sentences(words)[-1] if words.endswith(":") or is_a_label else ""


def _prose(text: str) -> str:
    return re.sub(r"`[^`]*(?:`|$)|\]\([^()]*\)", " ", text)


def is_an_order(line: Line, name: str) -> bool:
    """Whether the sentence with a name tells the agent to use that throughout."""
    return bool(re.search(r"(?i)\b(?:always|all|every|must)\b", _prose(_sentence_with(line, name))))


def may_run_elsewhere(line: Line, command: Command) -> bool:
    """Whether the words around a command name a folder or a package to run it in."""
    around = f"{line.heading} {line.lead_in} {line.remark} {line.paragraph.replace(command.text, ' ')}"
    return bool(line.follows_a_cd or re.search(r"(?i)\w/|\b(?:cd|from|inside|directory|folder|package)\b", around))

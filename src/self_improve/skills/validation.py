"""What a skill's file lacks, or should not hold."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from self_improve.skills import skill_names
from self_improve.skills.draft_folder import FILES
from self_improve.skills.portable import MACHINE_PATH
from self_improve.store.disk import files
from self_improve.store.problem import Problem
from self_improve.text.markdown import front_matter, outline
from self_improve.text.markdown.outline import Line
from self_improve.text.redaction.redact import redact
from self_improve.text.shell.safety import is_unsafe

_LONGEST_DESCRIPTION = 1024
# Each with the headings that people give it, and what belongs there. A heading counts for the first that it fits.
_SECTIONS = {
    "When not to use": (r"\bnot\b.*\b(?:use|for|appl)|don.?t use|不适用", "where it does not apply"),
    "Triggers": (r"trigger|when to use|触发", "the requests and words that call for it"),
    "Preconditions": (
        r"pre-?condition|prerequisite|requirement|before you|前置",
        "what must hold before the first step",
    ),
    "Fallbacks": (r"fall-?back|troubleshoot|\bfail|失败|回退", "what to do when a step fails"),
    "Steps": (r"\bsteps?\b|procedure|workflow|instructions|步骤", "what to do, in order"),
}
_WARNS = re.compile(r"(?i)unsafe|ask the user|confirm|确认")


@dataclass(frozen=True)
class Flaw:
    line: int
    message: str


def file_at(path: Path) -> Path:
    if not path.is_dir():
        return path
    found = next((path / name for name in FILES.values() if (path / name).is_file()), None)
    if not found:
        raise Problem(f"{path} holds no SKILL.md. Name a skill's folder, or its file.")
    return found


def flaws(file: Path) -> list[Flaw]:
    text = files.read(file)
    head, lines = front_matter.lines_of(text), outline.read(text)
    if head is None:
        start = 0
        found = [Flaw(1, "No front matter. Begin with `---`, `name:`, `description:` and `---`, a line each.")]
    else:
        start = len(head) + 2
        found = list(_in_front_matter(head, file))
    return sorted([*found, *_in_sections(lines, start), *_in_lines(lines, file)], key=lambda flaw: flaw.line)


def _in_front_matter(lines: list[str], file: Path) -> Iterator[Flaw]:
    try:
        fields = front_matter.fields(lines)
    except front_matter.NotYaml as error:
        yield Flaw(error.line, f"The front matter is not YAML ({error}). Put the value in quotes.")
        return
    name, description = fields.get("name"), fields.get("description")
    at = {line.partition(":")[0]: number for number, line in enumerate(lines, 2)}
    if not isinstance(name, str) or not skill_names.is_valid(name):
        yield Flaw(
            at.get("name", 1), f"Give a name of lower-case letters, digits and hyphens, {skill_names.LONGEST} at most."
        )
    elif file.name == "SKILL.md" and name != (folder := file.absolute().parent.name):
        yield Flaw(at.get("name", 1), f"The name is {name}, but the folder is {folder}. Make them the same.")
    if not isinstance(description, str) or not description.strip():
        yield Flaw(at.get("description", 1), "Give a description: what it does, and when to use it.")
    elif len(description) > _LONGEST_DESCRIPTION:
        yield Flaw(at.get("description", 1), f"Shorten the description to {_LONGEST_DESCRIPTION} characters.")


def _in_sections(lines: list[Line], start: int) -> Iterator[Flaw]:
    headings: dict[str, int] = {}
    filled: set[str] = set()
    above: list[tuple[int, str]] = []
    for line in lines[start:]:
        if line.heading:
            is_title = line.level == 1 and not above
            fits = (title for title, (pattern, _) in _SECTIONS.items() if re.search(pattern, line.heading.lower()))
            above = [
                *(heading for heading in above if heading[0] < line.level),
                (line.level, "" if is_title else next(fits, "")),
            ]
            headings.setdefault(above[-1][1], line.number)
        elif re.search(r"\w", line.text) and not line.text.startswith("<!--"):
            filled.update(title for _, title in above)
    for title, (_, content) in _SECTIONS.items():
        if title not in headings:
            yield Flaw(start + 1, f"Add a section `## {title}`: {content}.")
        elif title not in filled:
            yield Flaw(headings[title], f"The section is empty. Say {content}.")


def _has_secret(line: str) -> bool:
    """The redactor takes any value of `TOKEN=` for a secret, unless it is a variable."""
    plain = re.sub(r"<[\w-]+>", "$X", line)
    return redact(plain) != plain


def _in_lines(lines: list[Line], file: Path) -> Iterator[Flaw]:
    lead = ""  # The sentence before a block of code may hold the warning.
    for number, line, is_code in ((line.number, line.text, line.is_fenced) for line in lines):
        if line.strip() and not is_code:
            lead = line
        if todo := re.search(r"\b(?:TODO|TBD|FIXME)(?::|\W*$)(.*)", line):
            yield Flaw(number, f"Left to fill in: {redact(todo[1]).strip() or 'this line'}")
        if _has_secret(line):
            yield Flaw(number, "This looks like a secret. Put a placeholder or a variable in its place.")
        if MACHINE_PATH.search(line):
            yield Flaw(number, "This path exists on one machine only. Make it relative, or a placeholder.")
        if is_unsafe(line) and not _WARNS.search(f"{lead} {line}") and not line.startswith(("name:", "description:")):
            yield Flaw(
                number, "This destroys something or weakens a safeguard. Take it out, or add `ask the user first`."
            )
        for link in () if is_code else re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", line):
            if not (file.parent / link[:250]).exists():
                yield Flaw(number, f"The link leads to {link}, which is missing. Add the file, or correct the link.")

"""Changes to the text of an entry. Every byte outside the value stays as it was."""

from __future__ import annotations

from self_improve.store.entries import markdown
from self_improve.store.entries.entry import FIELDS, Entry
from self_improve.store.problem import Finding
from self_improve.text.excerpt import one_line
from self_improve.text.newlines import newline_of

SECTION_NAMES = {
    "error": {"summary": "Summary", "context": "Context", "fix": "Suggested Fix"},
    "learning": {"summary": "Summary", "context": "Details", "fix": "Suggested Action"},
    "feature": {"summary": "Requested Capability", "context": "User Context", "fix": "Suggested Implementation"},
}
FIELD_NAMES = {"summary": "Content", "context": "Context", "fix": "Action"}


def inert(value: str) -> str:
    """One line that cannot pass for a heading, a field, a fence or a rule where it stands alone."""
    line = one_line(value, max(len(value), 1))
    is_markup = line.startswith(("#", "**", "- ", "* ", "---", "```", "~~~", "<<<", "===", ">>>", "|||", "Status:"))
    return "\\" + line if is_markup or line.startswith(("[LRN", "[ERR", "[FEAT")) else line


def says(entry: Entry, summary: str, fix: str) -> bool:
    """It has these words, as they would be written."""
    return (entry.summary, entry.fix) == (inert(summary), inert(fix))


def replace(text: str, changes: list[tuple[Entry, str]]) -> str:
    """The file's text with some of its entries' texts replaced."""
    pieces, at = [], 0
    for entry, new in sorted(changes, key=lambda change: change[0].start):
        pieces += [text[at : entry.start], new]
        at = entry.end
        if not new:  # The entry goes, and its separator with it.
            rest = text[at:].lstrip("\r\n")
            rest = rest[3:].lstrip("\r\n") if rest.startswith(("---\n", "---\r")) else rest
            at = len(text) - len(rest)
    return "".join([*pieces, text[at:]])


def append(text: str, blocks: list[str]) -> str:
    if not blocks:
        return text
    newline = newline_of(text)
    gap = "" if text.endswith(newline * 2) else newline if text.endswith(("\n", "\r")) else newline * 2
    return text + gap + "\n".join(blocks).replace("\n", newline)


def as_a_block(entry: Entry, text: str) -> str:
    """For `append`: with the separator of its dialect."""
    return text + ("\n" if entry.dialect == FIELDS else "\n\n---\n")


def alone(entry: Entry, text: str) -> Entry:
    return markdown.parse(text, entry.file).entries[0]


def with_values(entry: Entry, values: dict[str, str]) -> str:
    text = entry.text
    for name, value in values.items():
        text = _with_value(alone(entry, text), name, inert(value))
    return text


def _with_title(entry: Entry, title: str) -> str:
    before, entry_id, after = entry.text.partition(entry.id)
    if not entry.title or entry.title not in after.splitlines()[0]:
        return entry.text
    return before + entry_id + after.replace(entry.title, title, 1)


def _with_value(entry: Entry, name: str, value: str) -> str:
    if name == "title":
        return _with_title(entry, value)
    text, newline, part = entry.text, newline_of(entry.text), entry.part(name)
    if part:
        gap = "" if text[part.start - 1].isspace() or not value else newline if part.is_section else " "
        return text[: part.start] + gap + value + text[part.end :]
    if not value:
        return text
    if entry.dialect == FIELDS:
        return f"{text}{newline}**{FIELD_NAMES.get(name, name)}**: {value}"
    metadata = entry.part("metadata")
    if name not in FIELD_NAMES:
        at = metadata.end if metadata else len(text)
        return f"{text[:at]}{newline}- {name}: {value}{text[at:]}"
    section = f"{_subheading(entry)} {SECTION_NAMES[entry.kind][name]}{newline}{value}"
    at = text.rfind(newline + "#", 0, metadata.start) if metadata else -1
    return f"{text}{newline * 2}{section}" if at < 0 else f"{text[:at]}{newline}{section}{newline}{text[at:]}"


def without(entry: Entry, name: str) -> Entry:
    """Without the line of one field."""
    entry = alone(entry, entry.text)
    part, newline = entry.part(name), newline_of(entry.text)
    if not part or part.is_section:
        return entry
    rest = entry.text[part.start :].partition(newline)
    return alone(entry, entry.text[: entry.text.rfind(newline, 0, part.start)] + rest[1] + rest[2])


def _subheading(entry: Entry) -> str:
    return "####" if entry.text.lstrip().startswith("###") else "###"


def with_status(entry: Entry, status: str, note: str = "") -> str:
    entry = alone(entry, entry.text)
    part = entry.part("status")
    if not part:
        raise Finding(f"{entry.id} in {entry.file} has no Status line. Add `**Status**: pending` under its heading.")
    first_line = entry.text[part.start : part.end].splitlines() or [""]
    gap = "" if entry.text[part.start - 1].isspace() or part.value else " "
    if part.is_section and not part.value:  # On the heading's own line, it would become part of the heading.
        gap = newline_of(entry.text)
    text = entry.text[: part.start] + gap + status + entry.text[part.start + len(first_line[0].rstrip()) :]
    if not note:
        return text
    newline, old = newline_of(text), alone(entry, text).part("status-note")
    if old:
        text = text[: text.rfind(newline, 0, old.start)] + text[old.end :]
    placed = alone(entry, text).part("status")
    assert placed
    at = (text + newline).find(newline, placed.start)
    return f"{text[:at]}{newline}**Status-Note**: {inert(note)}{text[at:]}"


def with_resolution(entry: Entry, text: str, values: dict[str, str]) -> str:
    entry, newline = alone(entry, text), newline_of(text)
    lines = newline.join(f"- **{name}**: {inert(value)}" for name, value in values.items() if value)
    known = entry.parts.get("resolution")
    if known and known.is_section:  # What somebody wrote there stays.
        return f"{text[: known.end]}{newline}{lines}{text[known.end :]}"
    return f"{text}{newline * 2}{_subheading(entry)} Resolution{newline}{lines}"

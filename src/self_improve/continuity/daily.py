"""The daily notes. Only today's is written, so what happened yesterday and is drained now goes there, dated."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from self_improve.continuity.session import Session
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.store.disk import files, lines
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.text.excerpt import one_line
from self_improve.text.shell import reading
from self_improve.text.shell.programs import values_of

LINE = re.compile(r"^- (?:\d{4}-\d\d-\d\d )?\d\d:\d\d — [^\r\n]*", re.MULTILINE)
"""One of ours."""


def files_in(top: Path) -> list[Path]:
    return sorted(filter(Path.is_file, top.glob("memory/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].md")))


def is_ours(file: Path) -> bool:
    """We began it, though the user may have added to it or emptied it."""
    first, *rest = files.read(file).splitlines() or [""]
    content = [line for line in rest if line.strip() and not line.startswith("## ")]
    return first == f"# Daily Notes — {file.stem}" and (not content or any(map(LINE.match, content)))


def authors(file: Path) -> tuple[bool, bool]:
    """Whether we have written in the file, and whether somebody else has."""
    content = [line for line in files.read(file).splitlines()[1:] if line.strip() and not line.startswith("## ")]
    return any(map(LINE.match, content)), not (is_ours(file) and all(map(LINE.match, content)))


def write(book: Ledger, file: Path, session: Session, lessons: list[Lesson], label: str) -> None:
    """Each item is written once, so one that the user deletes stays deleted."""
    today, noted = file.stem, book.noted(session.id)
    new: dict[str, Edit] = {}
    for section, time, text in sorted(_items(session, lessons), key=lambda item: item[1]):
        key, when = digest(f"{section} {text}"), clock.minute(time).removeprefix(f"{today} ")
        if key not in noted:
            line = f"- {when} — {one_line(text, 300)}{label}"
            new.setdefault(key, Edit(new=line, section=f"## {section}", header=f"# Daily Notes — {today}\n"))

    def change(text: str) -> str:
        for edit in new.values():
            text = lines.applied(text, edit)
        return text

    files.edit(file, change, private=True)
    for key in new:
        book.set_noted(session.id, key)


def take_out(file: Path, session: Session) -> None:
    """All of a session's lines but those about lessons, which go with their entries."""
    own = [f"{clock.minute(time)[-5:]} — {one_line(text, 300)}" for _, time, text in _items(session, [])]

    def change(text: str) -> str:
        kept = (line for line in text.splitlines(True) if not (LINE.match(line) and any(item in line for item in own)))
        return "".join(kept)

    files.edit(file, change)


def _items(session: Session, lessons: list[Lesson]) -> Iterator[tuple[str, float, str]]:
    decisions = [note for note in session.notes("decision") if note not in session.inherited]
    yield from (("Decisions", note.time, note.text) for note in decisions)
    yield from (("Completed", time, text) for text, time in session.finished.items())
    for call in session.events:
        if call.kind == "call" and call.outcome == "success" and "commit" in call.text and not call.output:
            yield from (("Completed", call.time, f"committed: {subject}") for subject in _commits(call.text))
    yield from _learned(session, lessons)
    if session.has_ended:
        yield from (("Left unfinished", session.events[-1].time, step.text) for step in session.open_steps)


def _learned(session: Session, lessons: list[Lesson]) -> Iterator[tuple[str, float, str]]:
    for lesson in lessons:
        # What lies before the first event was noted before the session was archived.
        own = (seen.time for seen in lesson.evidence if seen.session == session.id)
        best, time = lesson.words, next((moment for moment in own if moment >= session.events[0].time), None)
        if time is None:
            continue
        if best.kind == "learning":
            yield "Discoveries", time, f"{best.summary} ({lesson.entry_id})"
        elif best.kind == "error" and (best.fix or session.has_ended):
            fix = f" → {best.fix}" if best.fix and not best.is_unsafe else ""
            yield "Errors", time, f"{best.summary}{fix} ({lesson.entry_id})"


def _commits(command: str) -> Iterator[str]:
    for step in reading.read(command).outer_steps:
        if step.job == "git commit":
            messages = values_of(step.arguments, "-m -am --message")
            yield from filter(None, ["".join(messages[:1]).strip().partition("\n")[0]])

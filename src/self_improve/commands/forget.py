import re
import sys
from collections.abc import Iterator
from typing import Any

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.forget import eraser, traces
from self_improve.forget.traces import Traces
from self_improve.reflect import changes
from self_improve.store.disk import files, locks, places
from self_improve.store.entries import edits, manual
from self_improve.store.entries.entry import CATEGORIES, PRIORITIES, SOURCES, STATUSES, Entry
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Change
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Problem, Refused
from self_improve.store.state import profiles
from self_improve.text.excerpt import one_line
from self_improve.text.language.plurals import count

_ID = re.compile(r"(?:LRN|ERR|FEAT)-\d[\w-]{3,}")
_SHORTEST, _LONGEST, _SHOWN = 3, 4000, 20
_ELSEWHERE = "The hosts' own transcripts, earlier exports and git history are not ours, and may still hold it."
_FORMAT = " ".join(
    [
        *(*STATUSES, *SOURCES, *CATEGORIES, *PRIORITIES, *edits.FIELD_NAMES.values()),
        *(name for names in edits.SECTION_NAMES.values() for name in names.values()),
        "Logged Priority Status Area Error Metadata Source Scope global project: Project-Id Pattern-Key Verified",
        "First-Seen Last-Seen Recurrence-Count Supersedes Expires Paths Command Directory Category --- ###",
    ]
).lower()


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT|ID")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and change nothing.")
@json_option
@click.pass_obj
def forget(here: Here, words: tuple[str, ...], yes: bool, dry_run: bool, as_json: bool) -> None:
    """Remove a text, or an entry and the events that it came from, from every file that we keep, in all projects.

    It shows what it found, and asks. It cannot be undone, and `backfill`, `import` and `rollback` do not bring it back.

    A text is found in any case, inside words and across lines. An entry whose title, summary or fix has it goes, with
    its rule and guard. In notes its list item goes, and elsewhere it becomes […]. The ledger is rewritten, and keeps
    salted hashes, the text's length and one letter, against which a guess could be tested. What you say afterwards is
    learned anew.

    Your own lines in files such as CLAUDE.md, and the paths of projects, are only named. With no terminal it needs
    --yes. If a file cannot be written it exits 4; run it again to finish.
    """
    text = " ".join(" ".join(words).split())
    bases = [places.global_base(), *([] if _ID.fullmatch(text) else profiles.others()[0])]  # An id is one profile's.
    found = {base: _in_a_profile(base, here, text) for base in bases}
    is_empty = all(of_one.is_empty for of_one in found.values())
    if not as_json:
        _show(found, is_empty)
    is_wanted = not dry_run and (yes or not is_empty)
    if is_wanted and not yes:
        if as_json or not sys.stdin.isatty():
            raise Refused("Nothing was removed: there is no terminal to ask at. Once the user agrees, add --yes.")
        if not click.confirm("Remove all this for good?"):
            raise Refused("Nothing was removed.")
    problems = []
    for base in bases if is_wanted else ():
        with profiles.acting_as(base):
            problems += _remove(here, text, None if yes else found[base])
    if as_json:
        print_json(_joined(list(map(_record, found.values()))) | {"removed": is_wanted and not problems})
    if problems:
        raise Refused("\n".join(["Not all of it is gone. Correct this, and run the same `forget` again:", *problems]))
    if not (as_json or is_empty):
        say("This was a dry run: nothing was removed." if dry_run else f"Forgotten. {_ELSEWHERE}")


def _in_a_profile(base: str, here: Here, text: str) -> Traces:
    with profiles.acting_as(base), ledger.reading() as book:
        return _find(book, here, text)


def _show(found: dict[str, Traces], is_empty: bool) -> None:
    if is_empty:
        say("Nothing that we keep holds it.")
    for number, (base, of_one) in enumerate(found.items()):
        if number and of_one.is_empty:
            continue
        if number:
            say(f"In the profile {path(base)}:")
        for line in _lines(of_one):
            say(line)


def _joined(records: list[dict[str, Any]]) -> dict[str, Any]:
    """Lists are joined, and counts added."""
    first, *others = records
    return {name: sum((other[name] for other in others), value) for name, value in first.items()}


def _remove(here: Here, text: str, agreed: Traces | None) -> list[str]:
    """No lock is held while the user reads, so it looks again."""
    with locks.writer(seconds=locks.seconds_for_a_drain()), ledger.writing() as book:
        changes.recover(book)
        found = _find(book, here, text)
        if agreed and {known.name for known in found.entries} - {known.name for known in agreed.entries}:
            raise Refused("More entries hold it now than were shown, so nothing was removed. Run `forget` again.")
        return eraser.forget(book, found)


def _find(book: Ledger, here: Here, text: str) -> Traces:
    if _ID.fullmatch(text):
        return traces.find(book, here.for_reading, here.checkout, _entry(book, here, text))
    if not _SHORTEST <= len(text.encode(errors="replace")) <= _LONGEST:
        raise Problem(f"Give a text of {_SHORTEST} to {_LONGEST} bytes, or an entry's id. Nothing was removed.")
    if text.lower() in _FORMAT:
        raise Problem(f"\"{text}\" is part of the entries' own format. Give more of the text, or an entry's id.")
    found, lower = traces.find(book, here.for_reading, here.checkout, text), text.lower()
    for entry in (known.entry for known in found.entries):
        if entry.id.lower() != lower and lower in entry.id.lower():
            raise Problem(f'"{text}" is part of the id {entry.id}. Give a whole id, or more of the text.')
    return found


def _entry(book: Ledger, here: Here, entry_id: str) -> Entry:
    """Ids repeat between projects, so this project's comes first. As this cannot be undone, it takes a whole id."""
    try:
        return manual.find(here.for_reading, entry_id, is_whole=True)[1]
    except Refused:
        raise
    except Problem:
        return manual.find(traces.workspaces(book, here.for_reading), entry_id, is_whole=True)[1]


def _guards(found: Traces) -> list[str]:
    applied = (change.proposal for change in found.journal if isinstance(change, Change) and change.state == "applied")
    return [proposal.title for proposal in applied if proposal.kind == "guard"]


def _lines(found: Traces) -> Iterator[str]:
    entries = [known.entry for known in found.entries]
    notes = [
        f"{path(file)}:{number}: {one_line(line, 100)}"
        for file in found.notes
        for number, line in enumerate(files.read(file).split("\n"), 1)
        if found.signs.are_in(line)
        and not any(
            entry.file == file and entry.line <= number <= entry.line + entry.text.count("\n") for entry in entries
        )
    ]
    groups = {
        "Entries": [
            f"{entry.id} {one_line(entry.summary, 100)} ({path(entry.file)}:{entry.line})" for entry in entries
        ],
        "Rules": [f"{path(file)}: {one_line(line, 120)}" for file, line in found.rules],
        "Guards": _guards(found),
        "In other entries and in notes": notes,
        "Files that change": [path(file) for file in (*found.notes, *found.logs, *found.snapshots)],
        "It stays in": found.left,
    }
    for title, group in groups.items():
        if group:
            yield f"{title} ({len(group)}):"
            yield from (f"  {line}" for line in group[:_SHOWN])
        if len(group) > _SHOWN:
            yield f"  and {len(group) - _SHOWN} more; --dry-run --json lists them"
    others = found.rows + len(found.journal)
    if others or found.events:
        yield f"In the ledger: {count(len(found.events), 'event')}, and {count(others, 'other record')}"


def _record(found: Traces) -> dict[str, Any]:
    return {
        "entries": [
            {"id": known.entry.id, "summary": known.entry.summary, "file": known.entry.file} for known in found.entries
        ],
        "rules": [{"file": file, "line": line} for file, line in found.rules],
        "guards": _guards(found),
        "files": [*found.notes, *found.logs, *found.snapshots],
        "events": len(found.events),
        "records": found.rows + len(found.journal),
        "stays": found.left,
    }

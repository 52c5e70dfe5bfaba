"""Finds every trace of a text or of an entry in what we keep. It changes nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.hosts import table
from self_improve.recall import catalog
from self_improve.recall.catalog import KnownEntry
from self_improve.store.disk import files, lines, places
from self_improve.store.entries import erasure
from self_improve.store.entries.entry import Entry
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger.change import Change, Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Evidence, Lesson, Words
from self_improve.store.state import profiles
from self_improve.text.instructions import published
from self_improve.text.stored_forms import Phrases, strings

_NOTES_BESIDE = ("OUTSTANDING.md", "NEXT_TICKET.md", "MODEL_ROUTING_PROTOCOL.md", "SESSION-STATE.md")
_PATHS_ONLY = ("pinned", "wired", "off", "agents", "projects", "moves", "paths", "profile")
"""Folders of the state that hold the paths by which we find things."""
_OF_CONSENT = ("private", "logins", "judge-off", "uninstalled", "workers")
"""They hold only times and hashes, and what they lost would be allowed again."""
_NO_LOGS = (*_PATHS_ONLY, "snapshots", "repaired", "index", "fired", "drained", "learned", "machine", *_OF_CONSENT)
_TELLING, _UNCUT = 12, 100
"""An entry's words are looked for elsewhere only if they are so long, and only so far, since a note may cut them."""


@dataclass
class Traces:
    phrases: Phrases
    """What must not come back."""
    signs: Phrases
    """The phrases, and whatever else tells a line about one of the entries."""
    entries: list[KnownEntry]
    """Those that go whole."""
    lessons: list[Lesson] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    journal: list[Proposal | Change] = field(default_factory=list)
    rows: int = 0
    rules: list[tuple[Path, str]] = field(default_factory=list)
    """Lines that we wrote in files that are not ours."""
    notes: dict[Path, Workspace | None] = field(default_factory=dict)
    """Markdown, the entries' own files included."""
    snapshots: list[Path] = field(default_factory=list)
    logs: list[Path] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    """Where it stays, and why."""

    def __post_init__(self) -> None:
        self._entries = {(known.entry.id, known.entry.summary) for known in self.entries}
        self.named: set[tuple[str, str]] = set()
        """The sessions and ids of the events that the entries came from."""

    @property
    def is_empty(self) -> bool:
        parts = (self.entries, self.lessons, self.events, self.journal, self.rules, self.notes, self.snapshots)
        return not (any(parts) or self.logs or self.rows)

    def erased(self, file: Path, text: str) -> str:
        """Only the entry's own file loses it by its id: a namesake in another workspace stays."""
        is_holder = file.is_relative_to(places.state_dir()) or any(known.entry.file == file for known in self.entries)
        return erasure.erased(text, self.signs, lambda entry: is_holder and (entry.id, entry.summary) in self._entries)

    def is_in_line(self, line: str) -> bool:
        if self.signs.are_in_record(line):
            return True
        try:
            record = codec.loads(line) if self.named and line.startswith("{") else {}
        except ValueError:
            return False
        return (str(record.get("session")), str(record.get("id"))) in self.named


def workspaces(book: Ledger, near: list[Workspace]) -> list[Workspace]:
    roots = {Path(file).parent.parent for file in book.lessons.files()}
    roots |= {Path(project) for project in book.purge.projects() if project}
    found = catalog.all_workspaces([*near, *map(Workspace, sorted(roots))])
    shared = Workspace(Path(places.global_base()))  # It may have notes before it has entries.
    return found if any(place.is_global for place in found) else [*found, shared]


def find(book: Ledger, near: list[Workspace], checkout: str, wanted: str | Entry) -> Traces:
    everywhere = workspaces(book, near)
    everything = catalog.load(everywhere, book=book).known
    if isinstance(wanted, str):
        phrases = Phrases([wanted])
        traces = Traces(phrases, phrases, [known for known in everything if erasure.is_about(known.entry, phrases)])
    else:
        traces = _of_an_entry(book, wanted, everything)
    _in_the_ledger(traces, book)
    _in_the_journal(traces, book)
    for place in everywhere:
        _in_notes(traces, place, _notes_of(place))
    _in_notes(traces, None, sorted(Path(places.state("repaired")).glob("*")))
    _in_rules(traces, book, checkout)
    _in_the_state(traces)
    return traces


def telling_start(words: str) -> str:
    """The part of a lesson's words by which they are sought elsewhere. Empty if they are too short to tell."""
    return words[:_UNCUT].rstrip(".。") if len(words.encode(errors="replace")) >= _TELLING else ""


def _of_an_entry(book: Ledger, entry: Entry, everything: list[KnownEntry]) -> Traces:
    """Words that another entry has too are that entry's, and stay."""
    known = next(
        known
        for known in everything
        if known.entry.file.resolve() == entry.file.resolve() and known.entry.line == entry.line
    )
    wordings = _wordings(book, known)
    own = [entry.summary, *(words.summary for words in wordings)]
    rest = [entry.fix, *(words.rule for words in wordings)]
    kept: dict[str, list[str]] = {}
    for words in set(filter(None, map(telling_start, (*own, *rest)))):
        phrase = Phrases([words])
        kept[words] = [other.entry.id for other in everything if other is not known and phrase.are_in(other.entry.text)]
    free = [words for words, holders in kept.items() if not holders]
    phrases = Phrases(words for words in free if any(own_words.startswith(words) for own_words in own))
    traces = Traces(phrases, Phrases(free), [known])
    if twins := kept.get(entry.summary[:_UNCUT].rstrip(".。")):
        traces.left.append(f"{', '.join(twins[:5])}: the same words in another entry; `forget TEXT` removes all")
    return traces


def _wordings(book: Ledger, known: KnownEntry) -> list[Words]:
    """Its lesson's words, and those that the rules gave each of its episodes."""
    found = [lesson.words for lesson in filter(None, (known.record, *known.borrowed))]
    for item in known.evidence:
        if item.found_by == "rules":
            found += [seen for seen in book.sightings.of_session(item.session) if seen.event == item.event]
    return found


def _in_the_ledger(traces: Traces, book: Ledger) -> None:
    gone, signs = {(str(known.entry.file), known.entry.id) for known in traces.entries}, traces.signs
    needed = set()
    for stored in book.lessons.all(with_ended=True):
        says_it = any(map(traces.phrases.are_in, (stored.words.summary, stored.words.fix)))
        if (stored.file, stored.entry_id) in gone or says_it:
            traces.lessons.append(stored)
        else:
            needed |= sources(stored)
    traces.named = {source for lesson in traces.lessons for source in sources(lesson)} - needed
    traces.events = book.purge.events(traces.phrases, traces.named)
    traces.rows = len(list(book.purge.rows(traces.phrases)))
    traces.rows += sum(signs.are_in_record(codec.dumps(asdict(lesson))) for lesson in book.lessons.all(with_ended=True))


def _in_the_journal(traces: Traces, book: Ledger) -> None:
    gone, signs = {(str(known.entry.file), known.entry.id) for known in traces.entries}, traces.signs
    items: list[Proposal | Change] = [*book.journal.proposals().values(), *book.journal.changes()]
    for item in items:
        about = item.proposal if isinstance(item, Change) else item
        is_stale = about.status == "waiting" and item is about and about.kind == "global"
        is_stale = is_stale and any(tuple(original) in gone for original in about.details["entries"])
        if is_stale or (about.entry_file, about.entry_id) in gone or any(map(signs.are_in, strings(asdict(item)))):
            traces.journal.append(item)
    waiting = [
        f"self-improve-hook approve {proposal.id}" for proposal in traces.journal if isinstance(proposal, Proposal)
    ]
    traces.signs = Phrases([*signs.texts, *waiting])


def sources(lesson: Lesson) -> set[tuple[str, str]]:
    return {source for item in lesson.evidence for source in sources_of(item)}


def sources_of(item: Evidence) -> set[tuple[str, str]]:
    """The session and the id of its event, and of its fix."""
    return {(item.session, name) for name in (item.event, item.fix_event) if name}


def _in_rules(traces: Traces, book: Ledger, checkout: str) -> None:
    written: dict[Path, list[Proposal]] = {}
    for change in book.journal.changes():
        if change.proposal.edit.file:
            written.setdefault(Path(change.proposal.edit.file), []).append(change.proposal)
    loaded = {file for host in table.every() for file in host.instructions().candidates(checkout)}
    for file in {path.resolve(): path for path in (*sorted(loaded), *written) if path.is_file()}.values():
        text = files.read(file)
        is_off_limits = file not in written and _leads_out(file, checkout)
        found = [] if is_off_limits else _our_lines(traces, file, text, written.get(file, []), checkout)
        traces.rules += [(file, line) for line in found]
        rest = "\n".join(line for line in text.splitlines() if line not in found)
        if traces.phrases.are_in(rest) and file not in traces.notes:
            traces.left.append(f"{places.shown(str(file))}: in lines that are not ours; edit it yourself")


def _our_lines(traces: Traces, file: Path, text: str, written: list[Proposal], checkout: str) -> list[str]:
    gone = {(str(known.entry.file), known.entry.id) for known in traces.entries}
    # Ids repeat between workspaces, so a marker counts only where the journal or the checkout ties it to the entry.
    ids = {proposal.entry_id for proposal in written if (proposal.entry_file, proposal.entry_id) in gone}
    ids |= {
        known.entry.id
        for known in traces.entries
        if known.entry.status == "promoted" and _is_near(known, file, checkout)
    }
    found = [line for name in sorted(ids) for line in lines.marked(text, name)]
    found += [line for line in lines.marked(text) if traces.phrases.are_in(line)]
    names = {known.name for known in traces.entries}
    own = {line for proposal in written for name, line in proposal.details.get("lines", {}).items() if name in names}
    ours = {line for proposal in written for line in proposal.edit.published}
    found += [line for line in published.items(text) if line in own or (line in ours and traces.signs.are_in(line))]
    for proposal in (proposal for proposal in written if proposal.kind != "mend"):  # A mended line is still theirs.
        is_about_it = (proposal.entry_file, proposal.entry_id) in gone or traces.signs.are_in(proposal.edit.new)
        if proposal.edit.new and is_about_it and lines.has_line(text, proposal.edit.new):
            found.append(proposal.edit.new)
    return list(dict.fromkeys(found))


def _is_near(known: KnownEntry, file: Path, checkout: str) -> bool:
    return not known.workspace.is_global and known.workspace.base == Path(checkout) and file.is_relative_to(checkout)


def _leads_out(file: Path, checkout: str) -> bool:
    return file.is_relative_to(checkout) and Workspace(Path(checkout)).leads_out(file)


def _notes_of(place: Workspace) -> Iterator[Path]:
    for folder in (place.directory, place.base / "memory", place.base / "skills/_drafts"):
        yield from (file for file in sorted(folder.rglob("*")) if file.suffix.lower() in (".md", ".log", ".new"))
    yield from (place.base / name for name in _NOTES_BESIDE)


def _in_notes(traces: Traces, place: Workspace | None, candidates: Iterator[Path] | list[Path]) -> None:
    holders = {known.entry.file for known in traces.entries}
    for file in filter(Path.is_file, candidates):
        text = files.read(file)
        if file in holders or traces.signs.are_in(text) or (not place and traces.erased(file, text) != text):
            traces.notes[file] = place


def _in_the_state(traces: Traces) -> None:
    top = Path(places.profile_dir())
    own = {change.id for change in traces.journal if isinstance(change, Change)}
    signs = Phrases([*traces.signs.texts, *(lines.marker(known.entry.id) for known in traces.entries)])
    for file in sorted(filter(os.path.isfile, top.rglob("*"))):
        part = file.relative_to(top).parts[0]
        try:
            if part == "profiles":
                continue
            if part == "snapshots" and (file.name in own or signs.are_in(files.read(file))):
                traces.snapshots.append(file)
            elif part in _PATHS_ONLY and traces.phrases.are_in(files.read(file)):
                traces.left.append(f"{places.shown(str(file))}: in the path of a project or of its settings")
            elif _is_log(part) and any(erasure.lines_of_log(file, traces.is_in_line)):
                traces.logs.append(file)
        except FileNotFoundError:
            continue  # A hook's temporary file.
    for state in profiles.others()[1]:
        traces.left.append(f"{places.shown(str(state))}, perhaps: run this under that profile's CLAUDE_CONFIG_DIR")


def _is_log(name: str) -> bool:
    return name not in _NO_LOGS and not name.startswith("ledger.sqlite") and not name.endswith(".lock")

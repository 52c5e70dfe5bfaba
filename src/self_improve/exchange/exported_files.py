"""Puts the files of an export in place: whole where there is nothing yet, and otherwise entry by entry."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from self_improve.exchange import export_contents
from self_improve.exchange.batch import Added, Export, Outcome, key_of, origin
from self_improve.exchange.destination import Destination, Write
from self_improve.store.disk import files
from self_improve.store.entries import drafts, edits, markdown
from self_improve.store.entries.entry import FIELDS, RETIRED, Entry, as_date
from self_improve.store.entries.workspace import FILES, TITLES, Workspace
from self_improve.text import newlines
from self_improve.text.redaction.entry_text import redact_entries
from self_improve.text.redaction.redact import redact

_TITLES = {f".learnings/{name}": TITLES[kind] for kind, name in FILES.items()}
_MENTION = re.compile(r"(?<![\w-])(?:LRN|ERR|FEAT)-[\w-]*\w", re.ASCII)


@dataclass
class _Incoming:
    name: str
    raw: bytes
    entries: list[Entry]


def entries_in(name: str, raw: bytes) -> list[Entry]:
    return markdown.parse(files.decoded(raw), Path(name)).entries if name.partition("/")[2] in _TITLES else []


def merge(export: Export, source: str, to: Destination, outcome: Outcome) -> None:
    homes = {"global": to.place_for(None), "project": Workspace(to.base or Path(to.project.root))}
    # In a checkout, entries apply to that checkout, so another project's would be served in the wrong place.
    is_ours = to.base or export.project_id in to.project.ids or export.project_name == to.project.name
    for part in ("global", "project"):
        names = [name for name in export.files if name.startswith(f"{part}/")]
        if names and part == "project" and not is_ours:
            outcome.is_partial = True
            outcome.remarks.append(
                f"Left out: {len(names)} file(s) of the project {export.project_name or '(unnamed)'}. Run `import` in "
                "that project, or put `--base FOLDER` before it to import everything into FOLDER."
            )
        elif names:
            merger = _Merger(export, source, homes[part], to, outcome)
            raws = {name: export.files[name] for name in names}
            merger.run([_Incoming(name.partition("/")[2], raw, entries_in(name, raw)) for name, raw in raws.items()])


def _keys(entry: Entry) -> list[str]:
    """Entries that share a key are one lesson. A status, a count or a date makes no difference."""
    said = [redact(entry.summary), redact(entry.fix), entry.get("project-id") or entry.get("scope")]
    learned = entry.get("pattern-key") and key_of(entry.get("pattern-key"), *said)
    return [key for key in (key_of(entry.id, redact(entry.title), *said), entry.get("import-key"), learned) if key]


class _Merger:
    """For one workspace."""

    def __init__(self, export: Export, source: str, place: Workspace, to: Destination, outcome: Outcome) -> None:
        self._source, self._place, self._to, self._outcome = source, place, to, outcome
        self._prefix = key_of(str(place.base)) + ":"
        if not place.exists:  # All of it is gone, so this is a restore, not the return of something deleted.
            to.note([key for key in to.imported() if key.startswith(self._prefix)], is_imported=False)
        self._imported = to.imported()
        near = to.entries_near([place])
        own = [entry for entry in near if entry.file.parent == place.directory]
        self._by_key = {key: entry for entry in own for key in _keys(entry)}
        is_backup = export.exporter == export_contents.exporter()
        self._by_birth = {(entry.id, entry.get("logged")): entry for entry in own if is_backup and entry.get("logged")}
        self._taken = {entry.id for entry in near}
        packed = [entry for name, raw in export.files.items() for entry in entries_in(name, raw)]
        packed_keys = {_keys(entry)[0] for entry in packed}
        self._strangers = {entry.id for entry in near if _keys(entry)[0] not in packed_keys}
        # An id that the ledger knows would bring this machine's evidence to whatever entry carries it.
        self._learned = {
            lesson.entry_id: lesson.written.get("Pattern-Key") for lesson in to.book.lessons.all() if lesson.evidence
        }
        self._reserved = self._taken | self._learned.keys() | {entry.id for entry in packed}
        self._ids: dict[tuple[str, str], drafts.Ids] = {}
        self._renamed: dict[str, str] = {}
        self._writes: list[Write] = []
        self._keys: list[str] = []

    def run(self, incoming: list[_Incoming]) -> None:
        pages = [arriving for arriving in incoming if arriving.name in _TITLES]
        plans = [self._choose(page.entries) for page in pages]
        for page, chosen in zip(pages, plans, strict=True):
            self._page(page, chosen)
        for note in (arriving for arriving in incoming if arriving.name not in _TITLES):
            self._note(self._place.base / note.name, note.raw)
        self._to.carry_out(self._writes)
        self._to.note(self._keys)

    def _is_new(self, key: str) -> bool:
        self._keys.append(self._prefix + key)
        return self._prefix + key not in self._imported

    def _choose(self, entries: list[Entry]) -> list[Entry]:
        chosen = []
        for entry in entries:
            keys = _keys(entry)
            twin = next((self._by_key[key] for key in keys if key in self._by_key), None)
            twin = twin or self._by_birth.get((entry.id, entry.get("logged")))
            is_new = self._is_new(keys[0])
            if twin:
                self._renamed.setdefault(entry.id, twin.id)
                if is_new and (twin.status, twin.summary, twin.fix) != (entry.status, entry.summary, entry.fix):
                    self._outcome.remarks.append(f"{twin.id} differs in the export; yours stays.")
            if twin or not is_new:
                self._outcome.known += 1
                continue
            chosen.append(entry)
            if self._clashes(entry, self._taken):
                self._renamed.setdefault(entry.id, self._fresh_id(entry))
        return chosen

    def _clashes(self, entry: Entry, taken: set[str]) -> bool:
        return entry.id in taken or (entry.id in self._learned and self._learned[entry.id] != entry.get("pattern-key"))

    def _fresh_id(self, entry: Entry) -> str:
        """Of the entry's own day, so that an old lesson does not pass for a new one."""
        digits = entry.id.partition("-")[2].replace("-", "")
        day = str(as_date(f"{digits[:4]}-{digits[4:6]}-{digits[6:8]}") or self._to.today)
        if (entry.kind, day) not in self._ids:
            self._ids[entry.kind, day] = drafts.Ids(entry.kind, day, self._reserved, self._place.travels)
        return self._ids[entry.kind, day].take()

    def _page(self, page: _Incoming, chosen: list[Entry]) -> None:
        file, title = self._place.base / page.name, _TITLES[page.name]
        old, theirs = files.read_bytes(file), files.decoded(page.raw)
        ours = files.decoded(old)
        is_new, is_blank = self._is_new(_key_of_file(file, page.raw)), ours.strip() in ("", title.strip())
        if old == page.raw and file.exists():
            return
        fits = len(chosen) == len(page.entries) and not any(self._clashes(entry, self._strangers) for entry in chosen)
        if is_new and is_blank and fits and not self._mentions_a_stranger(theirs):
            self._whole(file, page.raw, old)
            for entry in chosen:
                self._renamed.pop(entry.id, None)
                self._taken.add(entry.id)
                self._report(entry, entry.id, file)
            return
        blocks = [self._block(entry, file) for entry in chosen]
        if blocks:
            self._writes.append(Write(self._place, file, blocks, title))
        have = {line.strip(" \t") for line in (ours + "\n" + title).splitlines()} | {"", "---"}
        loose = edits.replace(theirs, [(entry, "") for entry in page.entries])
        if is_new and any(line.strip(" \t") not in have for line in loose.splitlines()):
            self._beside(file, _encodable(redact(loose)).encode("utf-8", "surrogateescape"), "Its text outside entries")

    def _mentions_a_stranger(self, text: str) -> bool:
        mentioned = self._strangers.intersection(_MENTION.findall(text))
        return any(self._renamed.get(name, name) != name for name in mentioned)

    def _block(self, entry: Entry, file: Path) -> str:
        entry_id = self._renamed.get(entry.id, entry.id)
        if entry_id in self._taken:  # The export itself has this id twice.
            entry_id = self._fresh_id(entry)
        self._taken.add(entry_id)
        self._report(entry, entry_id, file)
        heading, *body = newlines.split(_encodable(entry.text))
        rest = _MENTION.sub(lambda name: self._renamed.get(name[0], name[0]), "\n".join(body))
        start, _, title = heading.partition(entry.id)
        text = f"{start}{entry_id}{redact(title)}\n{redact_entries(rest)}".rstrip()
        marks = {"Imported-From": f"{self._source} {entry.id}", "Import-Key": _keys(entry)[0]}
        marked = edits.with_values(edits.alone(entry, text), {k: v for k, v in marks.items() if not entry.get(k)})
        return marked + ("\n" if entry.dialect == FIELDS else "\n\n---\n")

    def _report(self, entry: Entry, entry_id: str, file: Path) -> None:
        teaches = entry.kind == "learning" or (entry.kind == "error" and bool(entry.fix))
        was = entry.id if entry_id != entry.id else ""
        added = Added(entry_id, redact(entry.summary), file, teaches and entry.status not in RETIRED, was)
        self._outcome.added.append(added)

    def _note(self, file: Path, raw: bytes) -> None:
        if not self._is_new(_key_of_file(file, raw)):
            return
        if not file.exists() and not any(write.file == file for write in self._writes):
            self._whole(file, raw)
        elif file.is_dir() or files.read_bytes(file) != raw:
            self._beside(file, raw, "Its version")

    def _beside(self, file: Path, raw: bytes, what: str) -> None:
        copy = file.with_name(f"{file.stem[:150]}.imported-{hashlib.sha256(raw).hexdigest()[:8]}.md")
        if not copy.exists():
            self._whole(copy, raw)
            self._outcome.remarks.append(f"{origin(file)} differs in the export. {what} goes to {copy.name}.")

    def _whole(self, file: Path, raw: bytes, replacing: bytes = b"") -> None:
        self._writes.append(Write(self._place, file, whole=raw, replacing=replacing))
        self._outcome.files.append(file)
        if files.recoded(raw, redact) != raw:
            self._outcome.remarks.append(f"{origin(file)} comes back as it was exported, and may hold a secret.")


def _key_of_file(file: Path, raw: bytes) -> str:
    return key_of(str(file), hashlib.sha256(raw).hexdigest())


def _encodable(text: str) -> str:
    """Half of a pair from a UTF-16 file has no place in a UTF-8 one."""
    return re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", text)

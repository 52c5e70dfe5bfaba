"""What an importer found in one source, and what became of it."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from self_improve.store.disk import files, places
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.entry import RETIRED
from self_improve.store.entries.workspace import Project
from self_improve.text.excerpt import clean, code, one_line, redacted

_LIMIT = 4000
GLOBAL = {"Scope": "global"}


@dataclass
class Find:
    """A record that deserves an entry."""

    draft: Draft
    key: str
    """The same on every run, whatever the record's place in its file."""
    origin: str
    project: Project | None = None
    """The project whose files held it. Anything else is personal, and goes to the global workspace."""
    day: str = ""
    is_a_candidate: bool = False
    """It is no advice as it stands."""

    @property
    def is_advice(self) -> bool:
        draft = self.draft
        says_what_to_do = draft.kind == "learning" or (draft.kind == "error" and bool(draft.fix))
        return says_what_to_do and draft.status not in RETIRED and not self.is_a_candidate


@dataclass
class Export:
    """The files of an export."""

    files: dict[str, bytes]
    project_name: str
    project_id: str
    exporter: str


@dataclass
class Batch:
    kind: str
    path: Path
    finds: list[Find] = field(default_factory=list)
    export: Export | None = None
    transcripts: list[Path] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)
    """The keys of records that those transcripts tell in full, so that they never need an entry."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Records that hold no lesson, by reason."""
    unreadable: list[str] = field(default_factory=list)

    def cannot_read(self, file: Path, line: int, cause: str) -> None:
        self.unreadable.append(f"{origin(file, line)}: {cause}")

    def text_of(self, file: Path) -> str:
        """Empty for a file that is not there. One that cannot be opened does not stop the others."""
        try:
            text = files.read(file) if file.is_file() else ""
        except OSError as error:
            self.cannot_read(file, 0, error.strerror or "it cannot be opened")
            return ""
        if "\0" in text.strip("\0") and text.count("\0") * 4 > len(text):
            self.cannot_read(file, 0, "it is not text; save it as UTF-8")
            return ""
        return clean(text).replace("\xa0", " ")


@dataclass
class Added:
    id: str
    summary: str
    file: Path
    is_advice: bool
    was: str = ""
    """Its id in the export, if that was taken here."""


@dataclass
class Outcome:
    added: list[Added] = field(default_factory=list)
    known: int = 0
    """Entries that are here already, or were until the user deleted them."""
    candidates: int = 0
    files: list[Path] = field(default_factory=list)
    """Those written whole."""
    remarks: list[str] = field(default_factory=list)
    is_partial: bool = False


def redacted_line(value: object) -> str:
    """A stranger's text, redacted and on one line. Anything but a string is no text."""
    return one_line(redacted(value, _LIMIT), _LIMIT) if isinstance(value, str) else ""


def quoted(value: object, limit: int = 300) -> str:
    text = redacted_line(value).strip("` ")
    return text and code(text, limit)


def key_of(*parts: str) -> str:
    """Of redacted text only. It is a real hash, since an export could be made to collide with a weak one."""
    text = "\n".join(" ".join(part.casefold().split()) for part in parts)
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def origin(file: Path, line: int = 0) -> str:
    return redacted_line(places.shown(str(file))) + (f":{line}" if line else "")


def scope_of(name: str, project_id: str = "") -> dict[str, str]:
    return {"Scope": Project(redacted_line(name).replace("/", "-")).scope, "Project-Id": project_id}

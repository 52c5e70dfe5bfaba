"""The format of an export: one JSON document, or a zip of that document with the files beside it."""

from __future__ import annotations

import base64
import io
import json
import os
import re
import stat
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jsonschema

from self_improve.store.problem import Refused
from self_improve.text.excerpt import code

FORMAT, VERSION = "self-improve-hook", 1
MANIFEST = "manifest.json"
MOST_BYTES, MOST_FILES = 128 << 20, 20_000

_NAME = re.compile(
    r"(?:global|project)/(?:\.learnings|memory)(?:/[^/\\.\x00-\x1f\ud800-\udfff][^/\\\x00-\x1f\ud800-\udfff]*){1,12}"
)
_NOT_ON_WINDOWS = re.compile(r'(?i)[:<>"|?*]|[ .]/|/(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)')
_TEXT = {"type": "string"}
_SCHEMA = {
    "properties": {
        "version": {"type": "integer", "minimum": 1},
        "exporter": _TEXT,
        "project": {"type": "object", "properties": {"name": _TEXT, "id": _TEXT}},
        "entries": {"type": "array"},
        "files": {
            "type": "array",
            "maxItems": MOST_FILES,
            "items": {
                "type": "object",
                "properties": {"path": _TEXT, "text": _TEXT, "base64": _TEXT},
                "required": ["path"],
                "oneOf": [{"required": ["text"]}, {"required": ["base64"]}],
            },
        },
    },
    "required": ["version"],
}


@dataclass
class Bundle:
    manifest: dict[str, Any]
    files: dict[str, bytes]
    """By names such as `global/.learnings/ERRORS.md` and `project/memory/2026-01-15.md`."""


def may_hold(name: str) -> bool:
    """Only Markdown travels: a setting or a script from somebody else could run commands here."""
    is_short = all(len(part.encode("utf-8", "replace")) <= 220 for part in name.split("/"))
    is_legal = is_short and not (os.name == "nt" and _NOT_ON_WINDOWS.search(name))
    return is_legal and bool(_NAME.fullmatch(name)) and name.lower().endswith(".md")


def as_json(bundle: Bundle) -> bytes:
    return _document(bundle.manifest | {"files": [_listed(name, raw) for name, raw in bundle.files.items()]})


def _listed(name: str, raw: bytes) -> dict[str, str]:
    try:
        return {"path": name, "text": raw.decode()}
    except UnicodeDecodeError:
        return {"path": name, "base64": base64.b64encode(raw).decode()}


def as_zip(bundle: Bundle) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, raw in {MANIFEST: _document(bundle.manifest), **bundle.files}.items():
            archive.writestr(name, raw)
    return buffer.getvalue()


def _document(manifest: dict[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, "version": VERSION, **manifest}, indent=2).encode() + b"\n"


def is_zip(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(2) == b"PK"


def load(file: Path) -> Bundle:
    """Checks all of it, so that a bad one is refused before anything is written."""
    try:
        if file.stat().st_size > 2 * MOST_BYTES:
            raise ValueError(f"it is over {2 * MOST_BYTES >> 20} MB")
        manifest, members = _unzipped(file) if is_zip(file) else (_manifest(file.read_bytes(), file), [])
        for listed in manifest.get("files", ()):
            _check_name(listed["path"])
            raw = listed["text"].encode() if "text" in listed else base64.b64decode(listed["base64"], validate=True)
            members.append((listed["path"], raw))
        names = {name for name, _ in members}
        if len(names) < len(members) or any(str(up.as_posix()) in names for name in names for up in Path(name).parents):
            raise ValueError("it has two files under one name")
    except (ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise Refused(
            f"{file} is refused: {error}. Nothing was imported. Make it again with `self-improve-hook export`."
        ) from None
    return Bundle(manifest, dict(members))


def _unzipped(file: Path) -> tuple[dict[str, Any], list[tuple[str, bytes]]]:
    with zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        if len(members) > MOST_FILES + 1 or sum(member.file_size for member in members) > MOST_BYTES:
            raise ValueError(f"it unpacks to over {MOST_BYTES >> 20} MB or {MOST_FILES} files")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise ValueError("it is compressed in a way whose size cannot be bounded")
        if MANIFEST not in archive.namelist():
            raise ValueError(
                f"it has no {MANIFEST}, so it is no export (unpack another tool's zip, and name the folder)"
            )
        manifest = _manifest(_unpacked(archive, archive.getinfo(MANIFEST)), file)
        members = [member for member in members if member.filename != MANIFEST]
        for member in members:
            if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
                raise ValueError(f"{code(member.filename)} is a link or a device")
            _check_name(member.filename)
        return manifest, [(member.filename, _unpacked(archive, member)) for member in members]


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > max(8 << 20, 200 * member.compress_size):
        raise ValueError(f"{code(member.filename)} unpacks to over 200 times its size")
    with archive.open(member) as opened:
        return opened.read(member.file_size + 1)  # A header can lie; with no size, all would be inflated at once.


def _check_name(name: str) -> None:
    if not may_hold(name):
        raise ValueError(f"{code(name)} is not a Markdown file inside a workspace's .learnings/ or memory/")


def _manifest(raw: bytes, file: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(raw)
    except json.JSONDecodeError as error:
        raise ValueError(f"its JSON breaks at line {error.lineno}, column {error.colno}: {error.msg}") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError(f'it does not say "format": "{FORMAT}", so it is no export')
    if isinstance(version := manifest.get("version"), int) and version > VERSION:
        raise Refused(
            f"{file} has format version {version}, from a newer self-improve-hook; this one reads {VERSION}. "
            "Nothing was imported. Upgrade, and try again."
        )
    flaw = next(jsonschema.Draft202012Validator(_SCHEMA).iter_errors(manifest), None)
    if flaw:  # Its message would quote the value, which may be a whole file.
        raise ValueError(f"{flaw.json_path} must meet {flaw.validator}: {json.dumps(flaw.validator_value)}")
    return manifest

"""ECC's instinct files. They look like YAML, but a line splits at its first colon and every `---` is a boundary."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from self_improve.exchange.batch import GLOBAL, Batch, Find, key_of, origin, redacted_line, scope_of
from self_improve.exchange.instinct_file import HEADER, SOURCE, SUFFIXES
from self_improve.exchange.note_items import is_placeholder
from self_improve.recall.confidence import HINT_FROM
from self_improve.store.disk import files, json_lines, places
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.workspace import Project
from self_improve.text.excerpt import clean

NAME = "instincts"

_SHELVES = ("personal", "inherited", "pending")
_ACTION = re.compile(r"\W*(?:a[ck][ct]?i[oó]n|ação|azione|動作|动作|行動|行动|操作|做法|アクション|행동|액션|действи)")
_EVIDENCE = re.compile(r"\W*(?:evid[eê]nc|preuve|beleg|證據|证据|依據|依据|根拠|証拠|근거|증거|доказ)")
_NO_ACTION = re.compile(r"\W*(?:example|context|problem|trigger|note|rationale|why|觸發|触发|背景|範例|示例)")
_PROJECT_ID = re.compile(r"[0-9a-f]{12}")


def roots() -> list[Path]:
    chosen, data = (Path(os.environ.get(name, "")) for name in ("CLV2_HOMUNCULUS_DIR", "XDG_DATA_HOME"))
    data = data if data.is_absolute() else Path(places.home(), ".local/share")
    older = [Path(places.home(), ".claude/homunculus"), Path(places.claude_dir(), "homunculus")]
    return [chosen if chosen.is_absolute() else data / "ecc-homunculus", *older]


def locate(path: Path) -> Path | None:
    is_root = (path / "instincts").is_dir() or any(path.glob("projects/*/instincts"))
    return path if is_root or any(map(_holds_instincts, _files(path))) else None


def _holds_instincts(file: Path) -> bool:
    """An `id` alone is not enough: documentation pages have one too."""
    text = clean(files.read(file))
    blocks = _blocks(text)
    return text.startswith(HEADER) or any(
        len(head.keys() & {"id", "trigger", "confidence"}) > 1 or ("id" in head and "## action" in body.lower())
        for _, head, body in blocks
    )


def _files(path: Path) -> list[Path]:
    tops = [path / "instincts", *sorted(path.glob("projects/*/instincts"))]
    tops = [top for top in tops if top.is_dir()] or [path]
    folders = [folder for top in tops for folder in (top, *(top / shelf for shelf in _SHELVES))]
    found = [path] if path.is_file() else [file for folder in folders for file in sorted(folder.glob("*"))]
    return [file for file in found if file.suffix.lower() in SUFFIXES and file.is_file()]


def read(path: Path, project: Project) -> Batch:
    batch = Batch(NAME, path)
    for file in _files(path):
        text = batch.text_of(file)
        blocks = list(_blocks(text))
        if text.removeprefix(HEADER).strip() and not blocks:
            batch.cannot_read(file, 1, "no front matter between `---` lines")
        for line, head, body in blocks:
            head["id"] = head.get("id") or f"{file.stem} {head.get('trigger', '')}".strip()
            if find := _find(file, line, head, body, project):
                batch.finds.append(find)
            else:
                batch.skipped["instincts with no action"] += 1
    for log in [*path.glob("observations.jsonl"), *path.glob("projects/*/observations.jsonl")]:
        with log.open("rb") as lines:
            batch.skipped["observations, which hold no error or fix"] += sum(1 for line in lines if line.strip())
    return batch


def _blocks(text: str) -> Iterator[tuple[int, dict[str, str], str]]:
    """Front matter is told by its keys, not by counting rules, so that a stray `---` costs no later instinct."""
    chunks, line = [*re.split(r"(?m)^[ \t]*---[ \t]*$", text), ""], 1
    for at in range(1, len(chunks) - 1):
        pairs = (row.partition(":") for row in chunks[at].split("\n"))
        head = {name.strip().lower(): _unquoted(value.strip()) for name, colon, value in pairs if colon}
        line += chunks[at - 1].count("\n")
        if head.keys() & {"id", "trigger", "confidence"}:
            yield line, head, chunks[at + 1]


def _unquoted(value: str) -> str:
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1].replace('\\"', '"') if is_quoted else value


def _find(file: Path, line: int, head: dict[str, str], body: str, project: Project) -> Find | None:
    opening, *parts = re.split(r"(?m)^#{2,}[ \t]+(.*)$", body)
    sections = {name.strip(" :").lower(): text for name, text in zip(parts[::2], parts[1::2], strict=True)}
    evidence = next((text for name, text in sections.items() if _EVIDENCE.match(name)), "")
    named = [text for name, text in sections.items() if _ACTION.match(name)]
    others = [text for name, text in sections.items() if not (_EVIDENCE.match(name) or _NO_ACTION.match(name))]
    # Under headings in a language that we don't know, the action comes first.
    text = [*named, *filter(str.strip, [re.sub(r"(?m)^#.*", "", opening)]), *others, ""][0]
    action = redacted_line(re.sub(r"(?m)^[^\S\n]*(?:[-*] +|```\w*$)", "", text))
    if is_placeholder(action):
        return None
    trigger = redacted_line(head.get("trigger")).rstrip(".:,")
    trigger = "" if trigger == "unknown" else trigger
    scope = _scope(file, head, project)
    is_unproven = file.parent.name == "pending" or _confidence(head) < HINT_FROM
    draft = Draft(
        kind="learning",
        title="best_practice",
        status="discarded" if is_unproven else "resolved",
        summary=f"{trigger[:1].upper()}{trigger[1:]}: {action}" if trigger else action,
        context=redacted_line(evidence),
        area=redacted_line(head.get("domain"))[:40],
        metadata={"Source": "inferred", **scope},
    )
    if head.get("source") == SOURCE and head.get("kind") == "error" and trigger:
        summary = redacted_line(head["trigger"])
        draft = replace(draft, kind="error", title=" ".join(summary.split()[:8])[:70], summary=summary, fix=action)
    elif head.get("source") == SOURCE:  # Its trigger was derived from these words.
        draft.summary = action
    key = key_of(NAME, scope.get("Project-Id") or scope["Scope"], head["id"])
    where = f"{origin(file, line)} (instinct {redacted_line(head['id'])[:128]})"
    return Find(draft, key, where, project if _lies_in(project, file) else None)


def _lies_in(project: Project, file: Path) -> bool:
    return project.root != places.home() and file.is_relative_to(Path(project.root, ".claude"))


def _confidence(head: dict[str, str]) -> float:
    try:
        return float(head.get("confidence", ""))
    except ValueError:
        return 0.5


def _scope(file: Path, head: dict[str, str], project: Project) -> dict[str, str]:
    folder = next(
        (path for path in file.parents if path.parent.name == "projects" and _PROJECT_ID.fullmatch(path.name)), None
    )
    project_id = folder.name if folder else head.get("project_id", "").lower()
    project_id = project_id if _PROJECT_ID.fullmatch(project_id) else ""
    scope = head.get("scope", "").lower()
    if _lies_in(project, file):  # A clone's, perhaps, so it has no say in other projects.
        return scope_of(project.name, project.ids[0])
    if scope == "global" or (scope != "project" and not project_id):
        return GLOBAL
    name = head.get("project_name", "")
    if project_id in project.ids or not (project_id or name):
        return scope_of(project.name, project_id or project.ids[0])
    if folder and not name:
        listed = (json_lines.parse(files.read_bytes(folder.parent.parent / "projects.json")) or {}).get(project_id)
        about = json_lines.parse(files.read_bytes(folder / "project.json")) or listed
        name = redacted_line(about.get("name")) if isinstance(about, dict) else ""
    return scope_of(name or project_id, project_id)

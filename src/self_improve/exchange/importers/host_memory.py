"""The hosts' own memories: Claude Code's folder for a project, Codex's folder, and OpenClaw's MEMORY.md."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from self_improve.exchange import note_items
from self_improve.exchange.batch import GLOBAL, Batch, Find, key_of, origin, redacted_line, scope_of
from self_improve.hosts.claude import instructions as claude
from self_improve.hosts.codex import wire as codex
from self_improve.store.disk import places
from self_improve.store.disk.lines import RULE_SIGN
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.workspace import Project
from self_improve.text import newlines
from self_improve.text.instructions import context, lines, rules
from self_improve.text.markdown import front_matter

NAME = "host memory"

_INDEX = "MEMORY.md"
_PREFERENCES = re.compile(r"(?i)prefer|feedback|\brules?\b|convention")
_TURNS_IT_ROUND = re.compile(r"(?i)\b(?:avoid|never|not|don't|don'ts|anti-?patterns?|mistakes?|dislikes?)\b")
_EXPLAINS = re.compile(r"(?i)\W*(?:why|how to apply)\W*:")
_LINK = re.compile(r"\[[^\]]*\]\([^)]*\.md\)")
_LONGEST = 480


def usual_places(project: Project) -> list[Path]:
    own = [Path(project.root)] if places.is_agent_workspace(project.root) else []
    return [claude.memory_folder(project.root), Path(codex.home(), "memories"), *own]


def locate(path: Path) -> Path | None:
    if path.is_file():
        return path if path.name == _INDEX or (path.suffix == ".md" and _is_claudes(path.parent)) else None
    if _is_claudes(path):
        return path
    return path / _INDEX if path.is_dir() and _INDEX in os.listdir(path) else None


def _is_claudes(folder: Path) -> bool:
    return folder.name == "memory" and folder.parent.parent.name == "projects" and any(folder.glob("*.md"))


def read(path: Path, project: Project) -> Batch:
    batch, folder = Batch(NAME, path), path.parent if path.is_file() else path
    if _is_claudes(folder) and folder.parent.name != claude.memory_folder(project.root).parent.name:
        batch.cannot_read(folder, 0, "it is the memory of another project; run `import` in that one")
        return batch
    for file in [path] if path.is_file() else sorted(path.glob("*.md")):
        text = batch.text_of(file)
        if re.search(r"(?m)^# Task Group:", text):
            batch.finds += _of_codex(batch, file, text, project)
        elif _type_of(text):
            batch.finds += _of_a_note(file, text, project)
        else:
            batch.finds += _of_a_list(batch, file, text, project)
    return batch


def _type_of(text: str) -> str:
    """It stands at the top of the front matter, or under `metadata`. Agents often write that block as no YAML."""
    found = re.search(r"(?m)^\s*type:\s*[\"']?(\w+)", "\n".join(front_matter.lines_of(text) or ()))
    return found[1].lower() if found else ""


def _of_a_note(file: Path, text: str, project: Project) -> Iterator[Find]:
    """A note is one lesson, or one for each order. Only `feedback` is the user's word, and the other types wait."""
    body = [line for line in lines.read(text) if line.is_first and not line.is_code]
    said = list(takewhile(lambda line: not _EXPLAINS.match(line.words), body))
    orders = [line for line in said if rules.orders_in(line) and not line.paragraph.endswith(":")]
    wordings = [_whole(line) for line in (orders if len(orders) > 1 else said[:1])]
    if not wordings or len(wordings[0]) > _LONGEST or wordings[0].endswith(":"):
        described = (front_matter.as_written(text, "description") or "").strip("\"'>|- \n")
        wordings = [described] if described else wordings
    rest = " ".join(words for words in map(_whole, body) if words not in wordings)
    for words in wordings:
        yield _find(words, origin(file), _scope(project), _type_of(text) == "feedback", rest)


def _of_a_list(batch: Batch, file: Path, text: str, project: Project) -> Iterator[Find]:
    """Of free notes, only an order among the user's preferences is their word. What describes stays with the host."""
    for line in (line for line in lines.read(text) if line.is_first):
        is_a_preference, is_an_order = bool(_PREFERENCES.search(line.heading)), bool(rules.orders_in(line))
        if _LINK.match(line.words) or RULE_SIGN in line.text or note_items.is_placeholder(line.words):
            batch.skipped["links, and rules of ours"] += 1
        elif (is_a_preference or is_an_order) and not line.is_code and not line.paragraph.endswith(":"):
            yield _find(_whole(line), origin(file, line.number), _scope(project), is_a_preference and is_an_order)
        else:
            batch.skipped["notes that give no advice"] += 1


def _whole(line: lines.Line) -> str:
    """An item with what introduces it, since `Things to avoid:` turns it round."""
    words, own = rules.said_by(line), lines.plain(line.paragraph)
    if words.startswith("Never") and not own.startswith("Never"):
        return words
    start = context.introduction(line) or (f"{line.heading}:" if _TURNS_IT_ROUND.search(line.heading) else "")
    return f"{start} {own}" if start.endswith(":") else own


def _of_codex(batch: Batch, file: Path, text: str, project: Project) -> Iterator[Find]:
    """Each group of tasks names its folder. Codex words its notes at length, so all of them wait as candidates."""
    is_here, section = False, ""
    for number, line in enumerate(newlines.split(text), 1):
        if line.startswith("#"):
            section, is_here = line.lstrip("# ").lower(), is_here and not line.startswith("# ")
        elif line.startswith("applies_to:"):
            is_here = bool(re.search(rf"{re.escape(project.root)}(?![\w.-])", line))
        elif line.startswith("- ") and section.startswith(("user preferences", "failures", "reusable")):
            if is_here:
                words = re.sub(r"\s*(?:\[Task \d+\])+\s*$", "", line[2:])
                yield _find(words, origin(file, number), _scope(project), is_the_users=False)
            else:
                batch.skipped["notes about other projects"] += 1


def _scope(project: Project) -> dict[str, str]:
    return GLOBAL if project.root == places.home() else scope_of(project.name, project.ids[0])


def _find(words: str, place: str, scope: dict[str, str], is_the_users: bool, why: str = "") -> Find:
    summary = redacted_line(words)
    metadata = {"Source": "user" if is_the_users else "inferred", **scope}
    draft = Draft("learning", "best_practice", "resolved", summary, redacted_line(why)[:600], metadata=metadata)
    return Find(draft, key_of(NAME, scope["Scope"], summary.rstrip(".。")), place, is_a_candidate=not is_the_users)

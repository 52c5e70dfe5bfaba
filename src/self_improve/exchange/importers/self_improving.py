"""The self-improving skill's memory: `memory.md`, `corrections.md`, `projects/`, `domains/` and `archive/`."""

from __future__ import annotations

import os
import re
from pathlib import Path

from self_improve.exchange import incidents, note_items
from self_improve.exchange.batch import GLOBAL, Batch, Find, key_of, origin, redacted_line, scope_of
from self_improve.exchange.note_items import Item
from self_improve.store.entries import markdown
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.entry import RETIRED
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.text.language import dates, statement

NAME = "self-improving"

_MAIN = ("memory.md", "corrections.md")
_TIERS = ("projects", "domains", "archive")
_BOOKKEEPING = ("index.md", "heartbeat-state.md", "readme.md", "skill.md", "setup.md")
_ABOUT_THE_FILE = re.compile(
    r"(?i)\W*(?:(?:log |entry )?(?:format|template)|examples?(?: entr\w+)?|usage|how to use.*|stats|history)\W*"
)
_USERS = re.compile(r"(?i)(?<!un)confirmed|prefer|correction|\brules?\b|偏好|确认|规则")
_AGENTS = re.compile(r"(?i)pattern|recent|observ|tentative|candidate|unconfirmed|pending|reflection|lesson|模式|最近")
_WITHDRAWN = re.compile(r"no\b|reject|revok|archiv|supersed")
_STAMP = re.compile(rf"^(?:[\[(*]*(?:{dates.PATTERN}(?:[ T]\d\d?:\d\d)?|\d\d?:\d\d)[\])*]*[\s:—–|-]*)+")
_TELLS = re.compile(
    r"(?i)\W*(?:(?:i|we) )?(?:fix|add|updat|deploy|creat|remov|test|verifi|install|complet|migrat)ed |\W*已"
)
_ADVISES = re.compile(r"(?i)\b(?:always|never|should|must|use|don['’]t|not|instead|prefer\w*)\b|→|不要|必须|应该|确认")
_TALLY = re.compile(r"(?i)\((?:confirmed|used|seen|added)\b[^)]{0,200}\)\s*$")


def locate(path: Path) -> Path | None:
    if path.is_file():
        is_notes = path.name in (*_MAIN, *FILES.values()) or _is_root(_root_of(path))
        return path if path.suffix == ".md" and is_notes else None
    return next((folder for folder in (path / NAME, path) if _is_root(folder)), None)


def _is_root(folder: Path) -> bool:
    """By exact name: where case does not count, a project's MEMORY.md must not pass for it."""
    names = os.listdir(folder) if folder.is_dir() else []
    return any(name in names for name in (_MAIN + _TIERS if folder.name == NAME else _MAIN))


def _root_of(file: Path) -> Path:
    return next((path.parent for path in file.parents if path.name in _TIERS and _is_root(path.parent)), file.parent)


def read(path: Path, project: Project) -> Batch:
    batch, root = Batch(NAME, path), _root_of(path) if path.is_file() else path
    found = sorted(root.glob("*.md"), key=lambda file: (file.name != "memory.md", file.name))
    found += [file for tier in _TIERS for file in sorted((root / tier).rglob("*.md"))]
    for file in [path] if path.is_file() else found:
        if file.name.lower() in _BOOKKEEPING and file.parent == root:
            batch.skipped["files of bookkeeping"] += 1
            continue
        for item in _items(batch.text_of(file), file):
            if find := _find(item, file, file.relative_to(root).with_suffix("").parts, project):
                batch.finds.append(_of_its_workspace(find, file, project) if _holds_entries(file) else find)
                if re.search(r"\d", written := item.fields.get("date", "")) and not find.day:
                    find.draft.context = f"{find.draft.context} Dated {redacted_line(written)[:40]}.".strip()
                    batch.cannot_read(file, item.line, "its date is unclear, and was kept as text; write YYYY-MM-DD")
            else:
                batch.skipped["template text and remarks"] += 1
    return batch


def _holds_entries(file: Path) -> bool:
    return file.name in FILES.values() and file.parent.name == ".learnings"


def _of_its_workspace(find: Find, file: Path, project: Project) -> Find:
    """Nothing says who wrote such a note."""
    find.draft.metadata["Source"] = "inferred"
    if not Workspace(file.parent.parent).is_global:
        find.project = project
        find.draft.metadata |= scope_of(project.name, project.ids[0])
    return find


def _items(text: str, file: Path) -> list[Item]:
    """The skill also tells agents to log in the form of `.learnings/`, and some do that here."""
    logged = []
    for entry in reversed(markdown.parse(text, file).entries):
        status = "no" if entry.status in RETIRED else ""
        fields = {"context": entry.get("context"), "confirmed": status, "date": entry.get("logged")}
        logged.append(Item(entry.line, (), f"{entry.summary} {entry.fix}", fields))
        stray = markdown.DATED_HEADING.search(entry.text)
        own = entry.text[: stray.start()] if stray else entry.text
        text = text[: entry.start] + "\n" * own.count("\n") + text[entry.start + len(own) :]
    notes = list(incidents.joined(note_items.items(text)))
    return sorted(notes + ([] if _holds_entries(file) else logged), key=lambda item: item.line)


def _find(item: Item, file: Path, parts: tuple[str, ...], project: Project) -> Find | None:
    fields = item.fields
    said = redacted_line(fields.get("advice") or fields.get("lesson") or item.text or fields.get("action"))
    advice = _TALLY.sub("", _STAMP.sub("", said)).replace("**", "").strip()
    advice = advice[1:-1] if re.fullmatch(r'["“][^"“”]*["”]', advice) else advice
    if note_items.is_placeholder(said) or note_items.is_placeholder(advice) or _is_about_the_file(item, advice):
        return None
    scope, area = _scope(item, parts, project), redacted_line(parts[-1]) if "domains" in parts[:-1] else ""
    confirmed = fields.get("confirmed", "").strip().lower()
    is_set_aside = parts[0] == "archive" or advice.startswith("~~") or _WITHDRAWN.match(confirmed)
    is_users = _is_users_word(item, parts, confirmed)
    draft = Draft(
        kind="learning",
        title="correction" if parts == ("corrections",) and is_users else "best_practice",
        status="discarded" if is_set_aside else "resolved",
        summary=f"For {area}: {advice}" if area else advice,
        context=redacted_line(" ".join(fields.get(name, "") for name in ("context", "mistake", "why", "reason"))),
        area=area,
        metadata={"Source": "user" if is_users else "inferred", **scope},
    )
    day = next(filter(None, map(dates.day_in, [fields.get("date", ""), said[:20], *reversed(item.headings)])), "")
    key = key_of(NAME, scope["Scope"], draft.summary.rstrip(".。"))
    only_tells = item.is_a_report or bool(_TELLS.match(advice) and not _ADVISES.search(advice))
    return Find(draft, key, origin(file, item.line), day=day, is_a_candidate=only_tells and not is_set_aside)


def _is_about_the_file(item: Item, advice: str) -> bool:
    if any(map(_ABOUT_THE_FILE.fullmatch, item.headings)) or re.match(r"(?i)inherits:", advice):
        return True
    if not item.is_prose:
        return False
    is_aside = advice.startswith((">", "_", "*")) or advice.endswith(":") or re.search(r"(?i)\bthis file\b", advice)
    # Under the title, a paragraph says what the file is for, unless it is plainly an instruction.
    return bool(is_aside) or not (item.headings or statement.read(advice)[0])


def _is_users_word(item: Item, parts: tuple[str, ...], confirmed: str) -> bool:
    if confirmed.startswith(("yes", "confirmed")):
        return True
    if "lesson" in item.fields and "advice" not in item.fields:  # The agent's reflection on its own work.
        return False
    headings = " ".join(item.headings)
    if parts == ("corrections",) or _USERS.search(headings):
        return True
    return parts == ("memory",) and not _AGENTS.search(headings)


def _scope(item: Item, parts: tuple[str, ...], project: Project) -> dict[str, str]:
    """These files know a project only by its name."""
    named = [re.match(r"(?i)project[:：] *(.+)", heading) for heading in item.headings]
    field = re.sub(r"(?i)^projects?[:/] *|\.md$", "", item.fields.get("project", "").strip("` "))
    field = "" if re.match(r"(?i)global|domain|all\b|none\b|n/a|-$", field) else field
    name = field or next((match[1] for match in named if match), "")
    name = parts[parts.index("projects") + 1] if "projects" in parts[:-1] else name
    if not name:
        return GLOBAL
    scope = scope_of(name)
    return scope_of(project.name) if scope["Scope"].casefold() == project.scope.casefold() else scope

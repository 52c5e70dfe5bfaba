"""The files that Copilot loads by itself."""

from __future__ import annotations

import json
from pathlib import Path

from self_improve.hosts.copilot.wire import home
from self_improve.hosts.rule_files import HEADER, LOCAL, SECTION, Need, in_first_of, name_for_paths, text_in
from self_improve.store.disk.lines import Edit
from self_improve.text.markdown import front_matter

PERSONAL = (LOCAL,)
_SHARED = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")


def candidates(checkout: str) -> list[Path]:
    named = [Path(home(), "copilot-instructions.md"), *(Path(checkout, name) for name in (*_SHARED, "GEMINI.md"))]
    own, rules = (
        [Path(home(), "instructions"), Path(checkout, ".github", "instructions")],
        Path(checkout, ".claude/rules"),
    )
    inside = [*(file for folder in own for file in folder.rglob("*.instructions.md")), *rules.glob("*.md")]
    return [*named, *own, rules, *sorted(inside)]


def loaded(checkout: str) -> dict[Path, str]:
    texts = {file: text_in(file) for file in candidates(checkout)}
    return {file: text for file, text in texts.items() if text and _is_for_all_files(text)}


def loaded_at_a_read(checkout: str) -> list[str]:
    return [text for text in map(text_in, candidates(checkout)) if not _is_for_all_files(text)]


def _is_for_all_files(text: str) -> bool:
    globs = front_matter.as_written(text, "applyTo")
    return front_matter.as_written(text, "paths") is None and (globs is None or globs.strip("\"'") == "**")


def files(checkout: str) -> list[Path]:
    return candidates(checkout)


def names_in_a_package(checkout: str) -> tuple[str, ...]:
    return ("AGENTS.md",)


def memory_files(checkout: str) -> list[Path]:
    return []


def team_files(checkout: str) -> list[Path]:
    return [Path(checkout, name) for name in _SHARED]


def skill_folders(checkout: str) -> list[Path]:
    return [Path(checkout, ".github", "skills"), Path(home(), "skills")]


def place_for(need: Need) -> Edit:
    if need.everywhere:
        return Edit(str(Path(home(), "instructions", "self-improve.instructions.md")), header=HEADER)
    folder = Path(need.project, ".github", "instructions")
    if need.paths:
        limited_to = f"---\napplyTo: {json.dumps(','.join(need.paths), ensure_ascii=False)}\n---\n\n"
        return Edit(str(folder / f"{name_for_paths(need)}.instructions.md"), header=limited_to + HEADER)
    if not need.for_the_team:
        return Edit(str(folder / f"{LOCAL}instructions.md"), header=HEADER)
    shared = [Path(need.project, name) for name in _SHARED]
    return in_first_of(shared, Edit(str(shared[0]), section=SECTION))

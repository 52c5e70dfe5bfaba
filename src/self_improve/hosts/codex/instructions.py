"""The files that Codex loads by itself. It cuts a project's text off after 32 KiB."""

from __future__ import annotations

import re
from pathlib import Path

from self_improve.hosts.codex.wire import home
from self_improve.hosts.rule_files import ROOM, SECTION, Need, first_bytes, text_in
from self_improve.store.disk import places
from self_improve.store.disk.lines import Edit

PERSONAL = ("AGENTS.override.md",)
USUAL_LIMIT = 32 << 10
_NAMES = ("AGENTS.override.md", "AGENTS.md")


def _chosen(folder: str) -> Path:
    """An override takes the place of the file beside it."""
    return Path(folder, _NAMES[0] if text_in(Path(folder, _NAMES[0])).strip() else _NAMES[1])


def _limit() -> int:
    chosen = re.search(r"(?m)^project_doc_max_bytes\s*=\s*(\d[\d_]{0,12})", text_in(Path(home(), "config.toml")))
    return int(chosen[1].replace("_", "")) if chosen else USUAL_LIMIT


def candidates(checkout: str) -> list[Path]:
    return [*(Path(folder, name) for folder in (home(), checkout) for name in _NAMES), Path(home(), "config.toml")]


def loaded(checkout: str) -> dict[Path, str]:
    own, project = _chosen(home()), _chosen(checkout)
    texts = {project: first_bytes(text_in(project), _limit()), own: text_in(own)}
    return {file: text for file, text in texts.items() if text}


def loaded_at_a_read(checkout: str) -> list[str]:
    return []


def files(checkout: str) -> list[Path]:
    return [_chosen(checkout), _chosen(home())]


def names_in_a_package(checkout: str) -> tuple[str, ...]:
    """It loads a subfolder's AGENTS.md only when it is started there."""
    return ()


def memory_files(checkout: str) -> list[Path]:
    """Its memory is one file for all projects."""
    return []


def team_files(checkout: str) -> list[Path]:
    return [Path(checkout, _NAMES[1])]


def skill_folders(checkout: str) -> list[Path]:
    return [Path(checkout, ".agents", "skills"), Path(places.home(), ".agents", "skills"), Path(home(), "skills")]


def place_for(need: Need) -> Edit | None:
    """We never create an override, which would switch the team's file off. So there may be no place."""
    file = _chosen(home() if need.everywhere else need.project)
    is_full = len(text_in(file).encode()) > _limit() - ROOM
    if not need.everywhere and (is_full or (need.is_about_the_machine and file.name not in PERSONAL)):
        return None
    return Edit(str(file), section=SECTION)

"""The files of its workspace that OpenClaw loads by itself. TOOLS.md is no longer one of them."""

from __future__ import annotations

from pathlib import Path

from self_improve.hosts.openclaw.wire import home
from self_improve.hosts.rule_files import ROOM, SECTION, Need, text_in
from self_improve.store.disk.lines import Edit

PERSONAL = ("AGENTS.md", "MEMORY.md")
_LIMITS = {"AGENTS.md": 20_000, "SOUL.md": 20_000, "IDENTITY.md": 20_000, "USER.md": 4_000, "MEMORY.md": 20_000}


def candidates(checkout: str) -> list[Path]:
    return [Path(checkout, name) for name in _LIMITS]


def loaded(checkout: str) -> dict[Path, str]:
    texts = {file: text_in(file) for file in candidates(checkout)}
    return {file: _surely_kept(text, _LIMITS[file.name]) for file, text in texts.items() if text}


def _surely_kept(text: str, limit: int) -> str:
    """A long file loses its middle."""
    return text if len(text) <= limit else f"{text[: limit * 2 // 5]}\n{text[-limit // 10 :]}"


def skill_folders(checkout: str) -> list[Path]:
    return [Path(checkout, "skills"), Path(home(), "skills")]


def place_for(need: Need) -> Edit | None:
    """MEMORY.md is the only one that stays out of group chats, so the owner's words never go to SOUL.md or USER.md."""
    name, section = ("AGENTS.md", "## Tools") if need.is_about_a_tool else ("MEMORY.md", SECTION)
    file = Path(need.project, name)
    return None if len(text_in(file)) > _LIMITS[name] - ROOM else Edit(str(file), section=section)

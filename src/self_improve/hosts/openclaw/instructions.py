"""The files of its workspace that OpenClaw loads by itself. TOOLS.md is no longer one of them."""

from __future__ import annotations

from pathlib import Path

from self_improve.hosts.fields import blocks_of, part_of
from self_improve.hosts.openclaw.install import INSTALLER, settings_in
from self_improve.hosts.openclaw.wire import home
from self_improve.hosts.rule_files import ROOM, SECTION, Need, text_in
from self_improve.store.disk import places
from self_improve.store.disk.lines import Edit
from self_improve.store.problem import Problem

PERSONAL = ("AGENTS.md", "MEMORY.md")
_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md")
_USUAL_LIMIT, _OF_USER_MD = 20_000, 4_000


def candidates(checkout: str) -> list[Path]:
    return [Path(checkout, name) for name in _FILES]


def loaded(checkout: str) -> dict[Path, str]:
    texts = {file: text_in(file) for file in candidates(checkout)}
    return {file: _surely_kept(text, _limit(file.name)) for file, text in texts.items() if text}


def _limit(name: str) -> int:
    """Of the agents' own settings the lowest counts, so that no rule is taken for loaded that is cut."""
    try:
        agents = part_of(settings_in(INSTALLER.user_settings()), "agents")
    except (Problem, OSError):
        agents = {}
    own = [*part_of(agents, "entries").values(), *blocks_of(agents.get("list"))]
    default, *others = (agent.get("bootstrapMaxChars") for agent in (part_of(agents, "defaults"), *blocks_of(own)))
    chosen = [limit for limit in (default or _USUAL_LIMIT, *others) if isinstance(limit, int) and limit > 0]
    return min([*(chosen or [_USUAL_LIMIT]), *([_OF_USER_MD] if name == "USER.md" else [])])


def _surely_kept(text: str, limit: int) -> str:
    """A long file loses its middle."""
    return text if len(text) <= limit else f"{text[: limit * 2 // 5]}\n{text[-limit // 10 :]}"


def loaded_at_a_read(checkout: str) -> list[str]:
    return []


def files(checkout: str) -> list[Path]:
    return candidates(checkout) if places.is_agent_workspace(checkout) else []


def names_in_a_package(checkout: str) -> tuple[str, ...]:
    return ()


def memory_files(checkout: str) -> list[Path]:
    return [file for file in files(checkout) if file.name == "MEMORY.md"]


def team_files(checkout: str) -> list[Path]:
    return files(checkout)[:1]


def skill_folders(checkout: str) -> list[Path]:
    return [Path(checkout, "skills"), Path(home(), "skills")]


def place_for(need: Need) -> Edit | None:
    """Only MEMORY.md stays out of group chats, so the owner's words go there, but for those on manner."""
    name, section = ("AGENTS.md", "## Tools") if need.is_about_a_tool else ("MEMORY.md", SECTION)
    file = Path(need.project, "SOUL.md" if need.is_about_manner else name)
    return None if len(text_in(file)) > _limit(file.name) - ROOM else Edit(str(file), section=section)

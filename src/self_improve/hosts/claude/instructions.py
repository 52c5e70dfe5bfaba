"""The files that Claude Code loads by itself at the start of a session."""

import os
import re
from pathlib import Path

from self_improve.hosts.claude import install
from self_improve.store import places
from self_improve.store.problem import Problem

MEMORY_LINES, MEMORY_BYTES = 200, 25_000
"""The host cuts its MEMORY.md here."""
_MOST_FILES = 40


def rules_folder(checkout: str = "") -> Path:
    """With no checkout, the user's own."""
    return Path(checkout, ".claude", "rules") if checkout else Path(places.claude_dir(), "rules")


def skills(checkout: str = "") -> list[Path]:
    return sorted(rules_folder(checkout).parent.glob("skills/*/SKILL.md"))


def _memory_path(checkout: str) -> Path:
    name = re.sub(r"[^A-Za-z0-9]", "-", places.main_checkout(checkout))
    return Path(places.claude_dir(), "projects", name, "memory", "MEMORY.md")


def memory(checkout: str) -> Path | None:
    """The host's own memory of a project, unless it is off, moved, or under a name that the host shortens."""
    file = _memory_path(checkout)
    if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0") not in ("", "0") or len(file.parts[-3]) > 200:
        return None
    try:
        settings = [install.read(it) for it in install.all_settings(checkout)]
    except (Problem, OSError):
        return None
    return (
        None if any(it.get("autoMemoryEnabled") is False or it.get("autoMemoryDirectory") for it in settings) else file
    )


def candidates(checkout: str) -> list[Path]:
    """Whether they exist or not, with the directories in which one may appear."""
    top, rules = Path(checkout), [rules_folder(checkout), rules_folder()]
    named = [top / "CLAUDE.md", top / ".claude" / "CLAUDE.md", top / "CLAUDE.local.md", top / "AGENTS.md"]
    named += [Path(places.claude_dir(), "CLAUDE.md"), *filter(None, [memory(checkout)])]
    named += [file for folder in top.parents if (file := folder / "CLAUDE.md").is_file()]
    for file in named:  # It grows, since an imported file can import others.
        named += [it for it in _imports(file) if it not in named][: max(0, _MOST_FILES - len(named))]
    return [*named, *rules, *(file for folder in rules for file in sorted(folder.rglob("*.md")))]


def _imports(file: Path) -> list[Path]:
    names = re.findall(r"(?<!\S)@([\w~./-]+\.md)\b", _text_of(file)) if file.name != "MEMORY.md" else []
    return [Path(os.path.normpath(file.parent / os.path.expanduser(name))) for name in names]


def loaded(checkout: str) -> dict[Path, str]:
    texts = {file: _text_of(file) for file in candidates(checkout)}
    own = texts[Path(checkout, "CLAUDE.md")] + texts[Path(checkout, ".claude", "CLAUDE.md")]
    if own and "@AGENTS.md" not in own:
        del texts[Path(checkout, "AGENTS.md")]
    if _memory_path(checkout) in texts:
        lines = texts[_memory_path(checkout)].encode()[:MEMORY_BYTES].decode(errors="ignore").split("\n")
        texts[_memory_path(checkout)] = "\n".join(lines[:MEMORY_LINES])
    # A rules file with `paths:` is loaded only once a matching file is read.
    return {file: it for file, it in texts.items() if it and not (it.startswith("---") and "\npaths:" in it[:500])}


def loaded_text(checkout: str) -> str:
    return "\n".join(loaded(checkout).values())


def _text_of(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    except OSError:
        return ""

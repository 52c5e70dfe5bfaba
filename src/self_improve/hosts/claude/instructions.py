"""The files that Claude Code loads by itself at the start of a session."""

import os
import re
from pathlib import Path

from self_improve.hosts.claude.install import INSTALLER
from self_improve.hosts.rule_files import HEADER, ROOM, Need, first_bytes, in_first_of, text_in
from self_improve.store.disk import files, places
from self_improve.store.disk.lines import Edit
from self_improve.store.problem import Problem
from self_improve.text.markdown import front_matter

PERSONAL = ("self-improve.local.md",)
MEMORY_LINES, MEMORY_BYTES = 200, 25_000
"""The host cuts its MEMORY.md here."""
_MOST_FILES = 40


def rules_folder(checkout: str = "") -> Path:
    """With no checkout, the user's own."""
    return Path(checkout, ".claude", "rules") if checkout else Path(places.claude_dir(), "rules")


def skill_folders(checkout: str) -> list[Path]:
    return [Path(checkout, ".claude", "skills"), Path(places.claude_dir(), "skills")]


def _memory_path(checkout: str) -> Path:
    name = re.sub(r"[^A-Za-z0-9]", "-", places.main_checkout(checkout))
    return Path(places.claude_dir(), "projects", name, "memory", "MEMORY.md")


def memory(checkout: str) -> Path | None:
    """The host's own memory of a project, unless it is off, moved, or under a name that the host shortens."""
    file = _memory_path(checkout)
    if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0") not in ("", "0") or len(file.parts[-3]) > 200:
        return None
    try:
        settings = [INSTALLER.read(it) for it in INSTALLER.all_settings(checkout)]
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
    names = re.findall(r"(?<!\S)@([\w~./-]+\.md)\b", text_in(file)) if file.name != "MEMORY.md" else []
    return [Path(os.path.normpath(file.parent / os.path.expanduser(name))) for name in names]


def loaded(checkout: str) -> dict[Path, str]:
    texts = {file: text_in(file) for file in candidates(checkout)}
    own = texts[Path(checkout, "CLAUDE.md")] + texts[Path(checkout, ".claude", "CLAUDE.md")]
    if own and "@AGENTS.md" not in own:
        del texts[Path(checkout, "AGENTS.md")]
    if _memory_path(checkout) in texts:
        lines = first_bytes(texts[_memory_path(checkout)], MEMORY_BYTES).split("\n")
        texts[_memory_path(checkout)] = "\n".join(lines[:MEMORY_LINES])
    # A rules file with `paths:` is loaded only once a matching file is read.
    return {file: it for file, it in texts.items() if it and front_matter.as_written(it, "paths") is None}


def is_past_the_cut(memory_file: Path) -> bool:
    content = files.read_bytes(memory_file)
    return len(content.splitlines()) >= MEMORY_LINES or len(content) > MEMORY_BYTES - ROOM


def place_for(need: Need) -> Edit:
    """Never SOUL.md, TOOLS.md or a project's own MEMORY.md, which this host does not load."""
    if need.everywhere:
        return Edit(str(rules_folder() / "self-improve.md"), header=HEADER)
    remembered = memory(need.project)
    if remembered and (need.is_fact or not need.attended) and not is_past_the_cut(remembered):
        return Edit(str(remembered))
    if not need.for_the_team:
        return Edit(str(rules_folder(need.project) / PERSONAL[0]), header=HEADER)
    # Never a new CLAUDE.md: that would switch the project's AGENTS.md off.
    shared = (Path(need.project, name) for name in ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"))
    return in_first_of(shared, Edit(str(rules_folder(need.project) / "self-improve.md"), header=HEADER))

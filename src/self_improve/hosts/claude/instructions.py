"""The files that Claude Code loads by itself at the start of a session."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from self_improve.hosts.claude.install import INSTALLER
from self_improve.hosts.rule_files import (
    HEADER,
    LOCAL,
    ROOM,
    Need,
    first_bytes,
    in_first_of,
    name_for_paths,
    only_for,
    text_in,
)
from self_improve.store.disk import places
from self_improve.store.disk.files import read_bytes
from self_improve.store.disk.lines import Edit
from self_improve.store.problem import Problem
from self_improve.store.state import projects
from self_improve.text.checks.patterns import is_path
from self_improve.text.markdown import front_matter

PERSONAL = (LOCAL,)
MEMORY_LINES, MEMORY_BYTES = 200, 25_000
"""The host cuts its MEMORY.md here."""
_MOST_FILES = 40
_OWN, _AGENTS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("AGENTS.md", ".claude/AGENTS.md")


def rules_folder(checkout: str = "") -> Path:
    """With no checkout, the user's own."""
    return Path(checkout, ".claude", "rules") if checkout else Path(places.claude_dir(), "rules")


def skill_folders(checkout: str) -> list[Path]:
    return [Path(checkout, ".claude", "skills"), Path(places.claude_dir(), "skills")]


def memory_folder(checkout: str) -> Path:
    name = re.sub(r"[^A-Za-z0-9]", "-", places.main_checkout(checkout))
    return Path(places.claude_dir(), "projects", name, "memory")


def _memory_path(checkout: str) -> Path:
    return memory_folder(checkout) / "MEMORY.md"


def memory(checkout: str) -> Path | None:
    """The host's own memory of a project, unless it is off or moved, or we can't be sure of its name."""
    file, root, settings = _memory_path(checkout), places.main_checkout(checkout), _settings(checkout)
    if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0") not in ("", "0") or settings is None:
        return None
    is_named_otherwise = len(root) > 200 or max(root, default="") > "\uffff" or os.path.isdir(Path(root, ".bare"))
    is_moved = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or any(
        setting.get("autoMemoryDirectory") for setting in settings
    )
    is_off = any(setting.get("autoMemoryEnabled") is False for setting in settings)
    # It goes by the path, so every repository that is mounted there would read it.
    return None if is_named_otherwise or is_moved or is_off or len(projects.known_at(root)) > 1 else file


def _settings(checkout: str) -> list[dict[str, Any]] | None:
    try:
        return [INSTALLER.read(path) for path in INSTALLER.all_settings(checkout)]
    except (Problem, OSError):
        return None


def candidates(checkout: str) -> list[Path]:
    """Whether they exist or not, with the directories in which one may appear."""
    return [*_with_imports(_named(checkout), lambda file: True), *_rules(checkout)]


def _named(checkout: str) -> list[Path]:
    top, users = Path(checkout), Path(places.claude_dir(), "CLAUDE.md")
    above = [folder / name for folder in top.parents for name in _OWN if name == _OWN[0] or (folder / name).is_file()]
    here = (top / name for name in (*_OWN, *_AGENTS))
    return list(dict.fromkeys([*here, users, *filter(None, [memory(checkout)]), *above]))


def _rules(checkout: str) -> list[Path]:
    above = (rules_folder(str(folder)) for folder in Path(checkout).parents if str(folder) != places.home())
    folders = [rules_folder(checkout), rules_folder(), *filter(Path.is_dir, above)]
    return [*folders, *(file for folder in folders for file in sorted(folder.rglob("*.md")))]


def _with_imports(named: list[Path], is_read: Callable[[Path], bool]) -> list[Path]:
    found = list(filter(is_read, named))
    for file in found:  # It grows, since an imported file can import others.
        found += [path for path in _imports(file) if path not in found and is_read(path)][
            : max(0, _MOST_FILES - len(found))
        ]
    return found


def _imports(file: Path) -> list[Path]:
    names = re.findall(r"(?<!\S)@([\w~./-]+\.md)\b", text_in(file)) if file.name != "MEMORY.md" else []
    return [Path(os.path.normpath(file.parent / os.path.expanduser(name))) for name in names]


def files(checkout: str) -> list[Path]:
    given = (setting.get("claudeMdExcludes") for setting in _settings(checkout) or ())
    excluded = [str(pattern) for patterns in given if isinstance(patterns, list) for pattern in patterns]

    def is_read(file: Path) -> bool:
        names = {file.as_posix(), file.resolve().as_posix()} if excluded else ()
        return not any(is_path(pattern.lstrip("/"), name.lstrip("/")) for pattern in excluded for name in names)

    named = _named(checkout)
    if _has_its_own_file(checkout):
        named = [file for file in named if file.name != "AGENTS.md"]
    return [*_with_imports(named, is_read), *filter(is_read, _rules(checkout))]


def loaded(checkout: str) -> dict[Path, str]:
    texts = {file: text_in(file) for file in files(checkout)}
    if _memory_path(checkout) in texts:
        lines = first_bytes(texts[_memory_path(checkout)], MEMORY_BYTES).split("\n")
        texts[_memory_path(checkout)] = "\n".join(lines[:MEMORY_LINES])
    return {file: text for file, text in texts.items() if text and not _is_for_some_paths(text)}


def loaded_at_a_read(checkout: str) -> list[str]:
    return list(filter(_is_for_some_paths, map(text_in, files(checkout))))


def names_in_a_package(checkout: str) -> tuple[str, ...]:
    return ("CLAUDE.md",) if _has_its_own_file(checkout) else ("CLAUDE.md", "AGENTS.md")


def memory_files(checkout: str) -> list[Path]:
    index = memory(checkout)
    return sorted(index.parent.glob("*.md")) if index else []


def team_files(checkout: str) -> list[Path]:
    """A teammate has neither this user's CLAUDE.local.md nor the files above the checkout."""
    own = [file for file in (Path(checkout, name) for name in _OWN[:2]) if file.is_file()]
    return _with_imports(own or [Path(checkout, _AGENTS[0])], lambda file: file.is_relative_to(checkout))


def _has_its_own_file(checkout: str) -> bool:
    """AGENTS.md stands in for a CLAUDE.md of any kind, here or above."""
    users = Path(places.claude_dir(), "CLAUDE.md")
    return any(file.name.startswith("CLAUDE.") and file != users and file.is_file() for file in _named(checkout))


def _is_for_some_paths(text: str) -> bool:
    return front_matter.as_written(text, "paths") is not None


def is_past_the_cut(memory_file: Path) -> bool:
    content = read_bytes(memory_file)
    return len(content.splitlines()) >= MEMORY_LINES or len(content) > MEMORY_BYTES - ROOM


def place_for(need: Need) -> Edit:
    """Never SOUL.md, TOOLS.md or a project's own MEMORY.md, which this host does not load."""
    if need.everywhere:
        return Edit(str(rules_folder() / "self-improve.md"), header=HEADER)
    if need.paths and need.attended:
        file = rules_folder(need.project) / f"{name_for_paths(need)}.md"
        return Edit(str(file), header=only_for(need.paths) + HEADER)
    remembered = memory(need.project)
    if remembered and (need.is_fact or not need.attended) and not is_past_the_cut(remembered):
        return Edit(str(remembered))
    if not need.for_the_team:
        return Edit(str(rules_folder(need.project) / f"{LOCAL}md"), header=HEADER)
    # Never a new CLAUDE.md: that would switch the project's AGENTS.md off.
    shared = (Path(need.project, name) for name in ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"))
    return in_first_of(
        filter(files(need.project).__contains__, shared),
        Edit(str(rules_folder(need.project) / "self-improve.md"), header=HEADER),
    )

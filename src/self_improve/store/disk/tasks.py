"""Which scripts, targets and tasks a folder's manifests define. It runs none of them."""

from __future__ import annotations

import json
import re
from pathlib import Path

from self_improve.store.disk import files
from self_improve.store.problem import Problem

_OF_NODE = ("package.json",)
MANIFESTS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _OF_NODE),
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "mise": ("mise.toml", ".mise.toml"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
}
_MAY_DEFINE_MORE = re.compile(r"(?m)^(?:-?include|import\??|mod\??) |^\$[({].*:(?!=)|^includes\b|\$\(eval ")
_MISES_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")


def has(folder: Path, runner: str, name: str) -> bool | None:
    """Whether the runner would find the task there. None if that cannot be told."""
    try:
        text = "\n".join(files.read(folder / manifest) for manifest in MANIFESTS[runner])
        if MANIFESTS[runner] == _OF_NODE:
            return name in json.loads(text.strip() or "{}").get("scripts", {})
    except (Problem, OSError, ValueError, AttributeError, TypeError):
        return None
    if runner in ("make", "just"):
        is_there = re.search(rf"(?m)^(?:@|alias )?(?:[\w./%-]+ )*{re.escape(name)}(?: [^:\n]*)?:(?!= *['\"`$])", text)
    else:
        is_there = re.search(rf"(?<![\w:-]){re.escape(name)}(?![\w-]|:\w)", text)
    if is_there:
        return True
    has_task_files = runner == "mise" and any((folder / inside).is_dir() for inside in _MISES_FOLDERS)
    return None if has_task_files or _MAY_DEFINE_MORE.search(text) or _fits_a_pattern(name, text) else False


def _fits_a_pattern(name: str, makefile: str) -> bool:
    """As `test-api` does the rule `test-%:`."""
    return any(
        name.startswith(start) and name.endswith(end)
        for start, end in re.findall(r"(?m)^([\w./-]*)%([\w./-]*) *:", makefile)
    )


def scripts(folder: Path) -> list[str]:
    """The names in a folder's package.json."""
    try:
        return list(json.loads(files.read(folder / _OF_NODE[0]).strip() or "{}").get("scripts", {}))
    except (Problem, OSError, ValueError, AttributeError, TypeError):
        return []

"""Finds the scripts, targets and tasks that a line runs and that no manifest defines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from self_improve.audit.gone import Gone
from self_improve.audit.gone_paths import PLACEHOLDER
from self_improve.audit.instruction_files import FileLine
from self_improve.audit.project_tree import ProjectTree
from self_improve.store.disk import files, tasks
from self_improve.text.excerpt import code
from self_improve.text.instructions import mentions
from self_improve.text.instructions.mentions import Command
from self_improve.text.repairs import spelling
from self_improve.text.shell import programs

_USUAL_SCRIPTS = ("test", "lint", "typecheck", "type-check", "format", "dev", "start", "build", "check")
_AN_EXAMPLE = re.compile(
    r"(?i)\b(?:examples?|e\.g|such as|for instance|if (?:\w+ ){0,3}(?:exists|available|present)|planned|todo|clone)\b"
)


def of(at: FileLine, tree: ProjectTree) -> Iterator[Gone]:
    """A skill is often written for any project, so its commands are left alone."""
    line = at.line
    if at.file.role == "skill" or _AN_EXAMPLE.search(f"{line.heading} {line.lead_in} {line.remark} {line.paragraph}"):
        return
    for command in mentions.commands(line):
        runner, name = command.step.program, _task_of(command)
        folders = _folders_with_a_manifest(runner, tree) if name else []
        is_undefined = folders and all(tasks.has(folder, runner, name) is False for folder in folders)
        if is_undefined and not _is_a_program(name, folders, tree):
            why = f"{code(runner)} finds no {code(name)} in this project."
            yield Gone(name, why, _under_another_spelling(name, runner, folders), command.text)


def _task_of(command: Command) -> str:
    """The script, target or task that a command runs. Empty if it may be a subcommand, a program or a placeholder."""
    step, name = command.step, command.step.verb
    if step.program not in tasks.MANIFESTS or step.prefix or not re.fullmatch(r"[a-z][\w:-]*", name):
        return ""
    if step.works_in.startswith(("..", "/", "~", "$")):  # That is another project.
        return ""
    is_only_a_start = re.search(rf"{re.escape(name)}[<*\[{{$]", command.text)
    if is_only_a_start or PLACEHOLDER.search(name) or {"-f", "--if-present"}.intersection(step.arguments):
        return ""
    if step.program in programs.TASK_RUNNERS or "run" in step.arguments[: step.arguments.index(name)]:
        return name
    is_built_in = step.program == "mise" or step.job in ("bun test", "bun build")
    return name if (":" in name or name in _USUAL_SCRIPTS) and not is_built_in else ""


def _folders_with_a_manifest(runner: str, tree: ProjectTree) -> list[Path]:
    """A line seldom says where its command runs, so any package may have the task. An empty manifest tells nothing."""
    names = tasks.MANIFESTS[runner]
    manifests = [path for path in (tree.top / name for name in {*tree.named(names), *names}) if path.is_file()]
    if not all(path.stat().st_size for path in manifests):
        return []
    return sorted({path.parent for path in manifests})


def _is_a_program(name: str, folders: list[Path], tree: ProjectTree) -> bool:
    """A package manager also runs what a dependency brings, and `make` takes a file for a target."""
    is_a_dependency = any(f'"{name}":' in files.read(folder / "package.json") for folder in folders)
    return is_a_dependency or name == "tsc" or tree.has(name) or tree.has(f"node_modules/.bin/{name}")


def _under_another_spelling(name: str, runner: str, folders: list[Path]) -> str:
    scripts = {script for folder in folders for script in tasks.scripts(folder)}
    alike = [script for script in scripts if spelling.is_the_same(name, script)]
    return alike[0] if len(alike) == 1 and runner in programs.PACKAGE_MANAGERS else ""

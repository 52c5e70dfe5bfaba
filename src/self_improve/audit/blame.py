"""Finds the lines that lead to one mistake, and the smallest edit that mends each."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from self_improve.audit import gone
from self_improve.audit.gone_paths import Paths, in_its_place
from self_improve.audit.instruction_files import FileLine, Instructions
from self_improve.audit.mistakes import Mistake
from self_improve.audit.project_tree import ProjectTree
from self_improve.store.disk import tasks
from self_improve.text.checks import typed, vocabulary
from self_improve.text.excerpt import code, uncoded
from self_improve.text.failures.facts import Change, Facts
from self_improve.text.instructions import mentions
from self_improve.text.instructions.mentions import Command
from self_improve.text.shell import reading
from self_improve.text.shell.step import Step

_IN_ITS_WORDS = ("usage", "missing-script")
"""The causes for which a command fails wherever and whenever it runs."""

Blame = tuple[FileLine, str, str | None]
"""A line, what is wrong with it, and how it should read."""


class Blamer:
    def __init__(self, instructions: Instructions, tree: ProjectTree) -> None:
        self._lines, self._tree, self._paths = list(instructions.lines()), tree, Paths(tree)

    def _with(self, word: str) -> list[FileLine]:
        return [at for at in self._lines if word in at.line.words] if word else []

    def lines_behind(self, mistake: Mistake) -> Iterator[Blame]:
        facts = mistake.facts
        if facts.cause == "path":
            return self._naming_the_path(mistake)
        if facts.cause == "no-such-skill":
            return self._naming_the_skill(facts.subject)
        if facts.cause == "usage" and mistake.repaired("prefix") == []:
            return self._demanding_the_prefix(mistake)
        return self._with_the_command(mistake)

    def _naming_the_path(self, mistake: Mistake) -> Iterator[Blame]:
        path, right = mistake.facts.subject.rstrip("/"), "".join(mistake.repaired("file") or ())
        if self._tree.has(path) or self._tree.ignores([path]):
            return
        for at in (at for at in self._with(posixpath.basename(path)) if at.file.is_of_the_project):
            for name in self._paths.missing(at):
                is_its_ending = "/" in name.rstrip("/") and path.endswith(f"/{name.rstrip('/')}")
                is_that_path = is_its_ending or path in self._paths.places_of(at, name)
                if is_that_path and not mentions.is_an_example(at.line, name):
                    yield at, *self._about_a_path(at, name, path, right)

    def _about_a_path(self, at: FileLine, name: str, path: str, right: str) -> tuple[str, str | None]:
        """`right` is the path that the agent read instead, if any."""
        if right and self._tree.has(right):
            why = f"There is no {code(name)}, and the agent goes on to {code(right)}."
            return why, gone.replaced(at.line.text, name, in_its_place(at, name, path, right))
        for one in self._paths.gone(at):
            if one.name == name:
                return one.why, gone.mended(at, [one])
        return f"There is no {code(name)}.", None

    def _naming_the_skill(self, name: str) -> Iterator[Blame]:
        for at in self._with(name):
            is_named = f"`/{name}`" in at.line.words or f"`{name}` skill" in at.line.words
            if is_named and mentions.is_meant(at.line, name) and not self._tree.ending_in(f"{name}/SKILL.md"):
                yield at, f"The agent has no skill {code(name)}.", None

    def _demanding_the_prefix(self, mistake: Mistake) -> Iterator[Blame]:
        """For a rule such as: always prefix commands with `wrapper`."""
        yield from self._with_the_command(mistake)
        prefix, program = code(mistake.facts.jobs[0]), code(mistake.facts.subject)
        for at in self._with(prefix):
            is_an_order = mentions.is_an_order(at.line, prefix) and mentions.is_meant(at.line, prefix)
            if is_an_order and not at.line.is_code:
                if program not in at.line.paragraph:
                    mended = at.line.text.replace(prefix, f"{prefix} (except {program}, which it cannot run)", 1)
                    yield at, f"{prefix} cannot run {program}.", mended
                return

    def _with_the_command(self, mistake: Mistake) -> Iterator[Blame]:
        facts, last = mistake.facts, mistake.sightings[-1]
        change = mistake.change if mistake.entries or facts.cause in _IN_ITS_WORDS else None
        is_for_all_projects = any(not known.project_name for known in mistake.entries.values())
        is_of_this_machine = is_for_all_projects and facts.cause != "usage"  # A teammate may have that program.
        if change and change.kind == "directory" and facts.cause not in ("no-project", "missing-script"):
            return  # In another folder, it may have done another job.
        if not (change or facts.cause in _IN_ITS_WORDS) or self._is_defined_now(facts):
            return
        for at in self._with("".join(facts.jobs[0].split()[:1])):
            if (is_of_this_machine and at.file.is_shared) or not (at.file.is_of_the_project or last.everywhere):
                continue
            for command in mentions.commands(at.line):
                if _is_what_failed(command, at, mistake, change):
                    yield at, *_about_a_command(at, command, change)
                    break

    def _is_defined_now(self, facts: Facts) -> bool:
        is_a_task = facts.cause == "missing-script" and facts.program in tasks.MANIFESTS
        return is_a_task and bool(tasks.has(self._tree.top / facts.folder, facts.program, facts.subject))


def _is_what_failed(command: Command, at: FileLine, mistake: Mistake, change: Change | None) -> bool:
    """The line's command has the words that failed, and would run where they did."""
    step, last = command.step, mistake.sightings[-1]
    folder = posixpath.normpath(posixpath.join(at.file.folder, step.folder))
    depends_on_the_folder = mistake.facts.cause == "missing-script" or (change and change.kind == "directory")
    if depends_on_the_folder and (folder != mistake.facts.folder or mentions.may_run_elsewhere(at.line, command)):
        return False
    if last.bad and not vocabulary.fault_in(last.bad):
        return typed.fits(vocabulary.parse(last.bad)[0], step)
    if not change or not _changed(step, change):
        return False
    failed = (one for seen in mistake.sightings for one in reading.read(uncoded(seen.context)).jobs)
    return any(one.words == step.words for one in failed)


def _about_a_command(at: FileLine, command: Command, change: Change | None) -> tuple[str, str | None]:
    old, new = command.step.text, _changed(command.step, change) if change else ""
    if not new:
        return f"{code(old)} fails.", None
    # In a block, a `cd` would hold for the lines below too.
    can_be_mended = old in command.text and not (new.startswith("cd ") and at.line.is_code)
    mended = at.line.text.replace(command.text, command.text.replace(old, new, 1), 1)
    return f"{code(old)} fails, and needs to be {code(new)}.", mended if can_be_mended else None


def _changed(step: Step, change: Change) -> str:
    """The step with a change that made another one work. Empty for a change that is not in a command's words."""
    text = step.text
    if change.kind == "variable" or (change.kind == "through" and not change.gone):
        return f"{change.come} {text}"
    if change.kind == "directory":
        return f"cd {change.come} && {text}" if change.gone == "." else ""
    if change.kind == "options" and not change.gone:
        return f"{text} {change.come}"
    replacements = {
        "through": f"{change.come} {change.gone}",
        "bare": "",
        **dict.fromkeys(("program", "script", "verb", "options", "word"), change.come),
    }
    if change.kind not in replacements or not change.gone:
        return ""
    new = replacements[change.kind]
    fixed = gone.replaced(text, change.gone, new) if new else f" {text}".replace(f" {change.gone}", "", 1).lstrip()
    return fixed if fixed != text else ""

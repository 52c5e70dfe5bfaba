"""A failure, with the calls around it and its end."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from self_improve.learn import difference, fixes
from self_improve.learn.calls import Call
from self_improve.learn.fixes import Fix
from self_improve.text.failures.cause import PREPARED, Cause
from self_improve.text.failures.causes import place
from self_improve.text.failures.facts import Change, Facts
from self_improve.text.failures.signature import Signature, doubles
from self_improve.text.shell.launchers import base_name
from self_improve.text.shell.programs import PACKAGE_MANAGERS
from self_improve.text.shell.step import Step

_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|php|(?:ba|z)?sh|tsx|ts-node")
# What these accept depends on the project's plugins, versions and scripts.
_OF_THE_PROJECT = PACKAGE_MANAGERS | frozenset(
    "pytest jest vitest eslint tsc playwright make just task python python3 node gradle mvn rails rake".split()
)
_ONE_OFF = re.compile(r"://(?!localhost|127\.)|/tmp\b|/var/folders/|(?<![=:\d])\d{4}|[0-9a-f]{12}|…|REDACTED|\$\(")
_LONGEST = 90
_OF_A_FOLDER = ("program", "script", "through", "bare", "variable", "verb")
_CHECKS = re.compile(r"test|spec|check|lint|vet|clippy|tsc|mypy|pyright|jest|mocha|ruff|rubocop|prettier|biome|fmt")
_BRINGS_IN = re.compile(r"--?(?:tags|(?:all-)?features|env-file|config|preload|require|import|experimental\S*)\b.*")
_WARNS = re.compile(r"(?i)destructive|production|security|are you sure|if you are sure|at your own risk|data loss")


@dataclass
class Episode:
    call: Call
    failure: Signature
    later: list[Call]
    earlier: list[Call]

    @cached_property
    def end(self) -> Fix | None:
        """How the job came to work, for whatever reason."""
        return fixes.find(self.call, self.later)

    @cached_property
    def fix(self) -> Fix | None:
        """The end, if its change can explain this kind of failure."""
        if not self.end or self.cause.nature == "trap":
            return self.end
        can_explain = self.end.change.kind in self.cause.fixes and not self._did_another_job(self.end)
        return self.end if can_explain else None

    def _did_another_job(self, end: Fix) -> bool:
        """What passed was fewer tests, another package, or a check that was told to correct or skip what it finds."""
        old, change, is_work = self.call.failed_step, end.change, self.cause.nature == "work"
        if change.kind == "verb" and self.cause.lacks == "option" and self._is_indirect:
            return True  # It was another program that turned the word down.
        if not old or not end.step or not (is_work or self.cause.nature == "unknown"):
            return False
        if change.kind == "word":
            return is_work or change.gone not in self.failure.line
        if change.kind in ("options", "bare") and _CHECKS.search(old.job):
            return bool(change.gone) or not _BRINGS_IN.fullmatch(change.come)
        if change.kind == "options":
            looks_again = old.only_looks and (bool(change.gone) or old.program == "git")
            return looks_again or (is_work and (bool(change.gone) or end.is_unsafe_after(old)))
        is_of_one_file = any("." in word.rpartition("/")[2].strip(".") for step in end.first for word in step.operands)
        if change.kind == "build" and ("/" in old.path or is_of_one_file):  # What is being written was built again.
            return True
        return is_work and change.kind not in PREPARED and old.operands != end.step.operands

    @cached_property
    def cause(self) -> Cause:
        return place.ASTRAY if self._is_astray else self.failure.cause

    @property
    def _is_astray(self) -> bool:
        """An earlier call left the shell in a subdirectory, and this one was meant for the project's root."""
        here, lacks, step = self.call.folder(self.call.cwd), self.failure.cause.lacks, self.call.failed_step
        if here == "." or here.startswith(("/", "~")) or lacks not in ("path", "project", "script", "program"):
            return False
        if step and step.folder != self.call.cwd and self.call.folder(step.folder) != here:
            return False
        is_cd = bool(self.failure.failed_step and self.failure.failed_step.changes_folder and lacks == "path")
        went_back = self.end is not None and self.end.change == Change("directory", here, ".")
        is_relative = not self.failure.subject.startswith(("/", "~"))
        return went_back or (is_cd and is_relative) or (lacks == "path" and doubles(here, self.failure.subject))

    @property
    def folder(self) -> str:
        """Where the call started."""
        return self.call.folder(self.call.cwd)

    @cached_property
    def facts(self) -> Facts:
        step, failure = self.call.failed_step, self.failure
        subject = self.call.missing_path if self.cause.lacks == "path" else failure.subject
        return Facts(
            self.cause.name,
            [self.call.relative(subject)],
            [self.call.relative(self._job)],
            program=step.program if step else "",
            host=step.host if step else "",
            folder=self.call.folder(step.folder) if step else self.folder,
            line=self.call.relative(failure.line),
            is_typed=base_name(subject.rstrip("/")) in self.call.event.text,
            is_indirect=self._is_indirect,
            is_of_the_project=step is not None and (self.runs_own_program or _depends_on_the_project(step)),
            change=self._change,
            fix_folder=self._fix_folder,
        )

    @property
    def _fix_folder(self) -> str:
        """The subfolder in which the job worked, if the fix is a way to run it that may depend on that folder."""
        fix = self.fix
        if not (fix and fix.step and self._change) or fix.step.host or fix.change.kind not in _OF_A_FOLDER:
            return "."
        folder = fix.call.folder(fix.step.folder)
        is_inside = not folder.startswith(("/", "~", "..")) and not _ONE_OFF.search(folder) and "$" not in folder
        has_moved = not self.call.failed_step or folder != self.call.folder(self.call.failed_step.folder)
        is_of_the_folder = has_moved or not fix.change.is_between_managers
        return folder if is_inside and is_of_the_folder else "."

    @property
    def _change(self) -> Change | None:
        """Only if it can be said without a word that belongs to this one call."""
        if not self.fix or self.cause.nature == "trap" or self.fix.change.kind == "nothing":
            return None
        found = self.fix.change
        gone, come, *steps = map(self.call.relative, (found.gone, found.come, *found.steps))
        if found.kind in ("verb", "script"):
            come = self.call.relative(" ".join([found.come, *self._added_words(self.fix)]))
        if found.kind == "variable" and _ONE_OFF.search(come):
            come = " ".join(word.partition("=")[0] for word in come.split() if "=" in word)
        if found.kind == "options" and self._is_one_choice(come):
            come = re.split("[ =]", come)[0]
        if found.kind == "directory" and any(folder.startswith(("/", "~")) for folder in (gone, come)):
            return None  # Outside the checkout, it was another job.
        words = " ".join((gone, come, *steps))
        if self.cause.lacks != "path" and (_ONE_OFF.search(words) or len(words) > _LONGEST):
            return None
        return replace(found, gone=gone, come=come, steps=tuple(steps)) if words.strip() else None

    def _added_words(self, fix: Fix) -> list[str]:
        """What follows a new script or subcommand, and did not follow the old one. It is part of the fix."""
        old, new = self.call.failed_step, fix.step
        if not old or not new or not new.verb.endswith(fix.change.come.rpartition(" ")[2]):
            return []
        typed = dict(zip(new.words, new.typed, strict=False))
        return [typed.get(word, word) for word in difference.added_after_the_verb(old, new)]

    def _is_one_choice(self, option: str) -> bool:
        """The error asks for the option and lists its values. The one that was picked was for that task."""
        (name, *value), said = re.split("[ =]", option, maxsplit=1), self.call.event.output
        return bool(value) and name != "--" and name in said and value[0] in said and option not in said

    @property
    def fix_is_unsafe(self) -> bool:
        """By its steps, or because it overrode an error that warned of harm."""
        if not self.fix or not self.facts.change:
            return False
        overrides = self.fix.change.kind in ("variable", "options") and self.cause.nature in ("unknown", "work")
        return self.fix.is_unsafe_after(self.call.failed_step) or bool(
            overrides and _WARNS.search(self.call.event.output)
        )

    @property
    def _job(self) -> str:
        """As it is typed: `npm run lint`, not `npm lint`."""
        step = self.call.failed_step
        if self.cause.nature == "boundary" and not step:
            step = next((step for step in self.call.steps if not step.only_looks), next(iter(self.call.steps), None))
            return self._refused(step)
        if not step:
            return self.failure.job or self.call.event.tool
        if step.verb and self.failure.job == step.job:
            return step.typed_job
        return f"{step.program} {self.script}" if self.script else self.failure.job or step.job

    def _refused(self, step: Step | None) -> str:
        """A rule may be about the program or about what it was given, so a permission rule's is named with that."""
        event, is_a_rule = self.call.event, self.failure.subject.startswith("rule ")
        if step and (step.verb or not is_a_rule):
            return step.typed_job
        name = step.program if step else event.tool
        given = self.call.relative("".join(step.operands[:1]) if step else event.subject) if is_a_rule else ""
        return f"{name} {given}" if 0 < len(given) < 50 and " " not in given else name

    @property
    def script(self) -> str:
        """The file that an interpreter was given."""
        step = self.call.failed_step
        first = "".join(step.arguments[:1]) if step and _INTERPRETER.fullmatch(step.program) else ""
        return first if "." in first and not first.startswith("-") else ""

    @property
    def runs_own_program(self) -> bool:
        step = self.call.failed_step
        is_local = step is not None and "/" in step.path and not step.path.startswith(("/usr/", "/opt/", "/bin/", "~"))
        is_built = step is not None and step.job in ("go run", "cargo run")
        return bool(self.script) or is_built or (is_local and step is not None and "/.bin/" not in step.path)

    @property
    def _is_indirect(self) -> bool:
        step, name = self.call.failed_step, self.failure.subject
        if step and self.cause.lacks == "program":
            return name != next((word for word in step.launch if "=" not in word), "")
        if not step or self.cause.lacks != "option":
            return False
        speaker = re.match(r"(?:\S*/)?(?!error|fatal|usage|warning)([a-z][\w.-]+): ", self.failure.line)
        return not step.has(name) or bool(speaker and speaker[1] not in self.call.event.text)


def _depends_on_the_project(step: Step) -> bool:
    return bool(step.prefix) or step.program in _OF_THE_PROJECT

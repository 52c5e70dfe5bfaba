"""Says as Checks which command fails, and which one its fix recommends."""

from __future__ import annotations

import re
from dataclasses import replace

from self_improve.learn.episode import Episode
from self_improve.text.checks.vocabulary import Clause, never_type
from self_improve.text.failures.cause import PREPARED
from self_improve.text.failures.causes import place
from self_improve.text.shell.launchers import is_assignment
from self_improve.text.shell.step import Step

_SHELL_TRAPS = {
    ("glob", "brackets"): "brackets",
    ("glob", "url"): "urls",
    ("glob", "option"): "option globs",
    ("shell-equals", ""): "leading equals",
}


def bad(episode: Episode) -> str:
    """The Check against the command that failed. Empty unless its words and place tell that it will fail again."""
    clause = _failing(episode)
    return never_type(clause) if clause else ""


def good(episode: Episode) -> str:
    """The Check that fits the command which the fix recommends. It recognises that command, and never stops it."""
    clause = _recommended(episode)
    return never_type(clause) if clause else ""


def replacement(episode: Episode) -> str | None:
    """What takes the place of the failed command's first word, if the rest of any such command can stay as it is."""
    clause, old, fix = _failing(episode), episode.call.failed_step, episode.fix
    if not (clause and old and fix and fix.step) or fix.change.kind not in ("program", "through", "bare"):
        return None
    if old.host or (clause.word or "").startswith("-"):
        return None
    return _new_start(old, fix.step)


def against_a_shell_trap(episode: Episode) -> str:
    """The entry's Check for a trap of this machine's shell, in which any program is caught."""
    subject = episode.failure.subject if episode.cause.name == "glob" else ""
    trap = _SHELL_TRAPS.get((episode.cause.name, subject))
    return f"always quote {trap}" if trap and not episode.facts.host else ""


def _failing(episode: Episode) -> Clause | None:
    step = episode.call.failed_step
    fix_kind = episode.fix.change.kind if episode.fix else ""
    if not step or fix_kind in (*PREPARED, "step", "fixer", "variable"):
        return None
    lacks = episode.failure.cause.lacks
    if episode.cause is place.ASTRAY or lacks in ("script", "project") or fix_kind == "directory":
        return _from_the_wrong_folder(episode, step, fix_kind)
    return _with_a_missing_name(episode, step) or _with_the_wrong_words(episode, step, fix_kind)


def _from_the_wrong_folder(episode: Episode, step: Step, fix_kind: str) -> Clause | None:
    if re.search(r"\b(?:cd|pushd) ", episode.call.event.text):
        return None
    clause = replace(_job(step), folder=episode.folder)
    if episode.failure.cause.lacks == "path":
        return replace(clause, under=episode.failure.subject.removeprefix("./").partition("/")[0])
    return None if fix_kind == "options" else clause


def _with_a_missing_name(episode: Episode, step: Step) -> Clause | None:
    """The clause for a program or a subcommand that is not there."""
    name, lacks, launch = episode.failure.subject, episode.failure.cause.lacks, _launch(step)
    if lacks == "program" and launch[:1] == (name,) and "/" not in name:
        return Clause("type", start=(name,), host=step.host)
    if lacks == "option" and launch[1:][-1:] == (name,):  # The wrapper does not know this program.
        return Clause("type", start=launch, host=step.host)
    if lacks == "option" and step.arguments[:1] == [name] and name[0] != "-":
        return Clause("type", start=(*launch, name), host=step.host)
    return None


def _with_the_wrong_words(episode: Episode, step: Step, fix_kind: str) -> Clause | None:
    """The clause for an option that the error names, or for a program that has to be started in another way."""
    lacks, nature = episode.failure.cause.lacks, episode.cause.nature
    word = episode.failure.subject.rpartition(" ")[2]
    if (lacks == "option" or nature == "trap") and step.has(word):
        is_an_option = lacks == "option" or word.startswith("-") or "--json" in step.options
        return replace(_job(step), word=word) if is_an_option else None
    if fix_kind in ("program", "through") and nature not in ("trap", "work") and lacks in ("", "module"):
        return _job_or_script(step)
    return None


def _job_or_script(step: Step) -> Clause | None:
    """A program with no subcommand failed on this script or file. With another it may well work."""
    if step.verb:
        return _job(step)
    if not step.arguments or step.arguments[0].startswith("-"):
        return None
    return replace(_job(step), word=step.arguments[0])


def _new_start(old: Step, new: Step) -> str | None:
    """The words that `new` has in place of the first of `old`. None if the two differ in more than that."""
    kept = [*_launch(old), *old.arguments][1:]
    words = [*_launch(new), *new.arguments]
    changed = len(words) - len(kept)
    if changed < 0 or words[changed:] != kept or (kept and kept[0][:1].isdigit()):
        return None
    start = " ".join(words[:changed])
    is_relative = start.startswith(".") or re.match(r"\w+/", start)  # It would be right from one directory only.
    return start if re.fullmatch(r"[\w ./~+-]*", start) and not is_relative else None


def _recommended(episode: Episode) -> Clause | None:
    old, fix, change = episode.call.failed_step, episode.fix, episode.facts.change
    if not (old and fix and fix.step and change):
        return None
    if clause := _changed_step(old, fix.step, change.kind):
        return clause
    return _job(fix.first[-1]) if fix.first and fix.first[-1].verb else None


def _changed_step(old: Step, new: Step, change_kind: str) -> Clause | None:
    if change_kind in ("program", "through") and not old.piped:
        return Clause("type", start=_launch(new), host=old.host)
    if change_kind in ("bare", "verb"):
        return _job(new)
    added = [option for option in new.options if option not in old.options]
    if change_kind == "options" and added:
        return replace(_job(new), word=added[0].partition("=")[0])
    return None


def _launch(step: Step) -> tuple[str, ...]:
    return tuple([word for word in step.launch if not is_assignment(word)] or step.launch)


def _job(step: Step) -> Clause:
    return Clause("type", start=_launch(step), subcommand=step.verb, host=step.host)

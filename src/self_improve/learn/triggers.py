"""Derives from a failure the command that is bad, and from its fix the one that is good. See `text.shell.trigger`."""

from __future__ import annotations

import re
from typing import Any

from self_improve.learn.episode import Episode
from self_improve.text.failures.cause import PREPARED
from self_improve.text.failures.causes import place
from self_improve.text.shell.command import is_assignment
from self_improve.text.shell.parser import Step

Trigger = dict[str, Any]
_TRAPS = {
    ("glob", "brackets"): "brackets",
    ("glob", "url"): "urls",
    ("glob", "option"): "option globs",
    ("shell-equals", ""): "leading equals",
}


def bad(episode: Episode) -> Trigger:
    """Empty unless the command's words and place are enough to tell that it will fail."""
    step, subject, lacks = episode.call.culprit, episode.failure.subject, episode.failure.cause.lacks
    kind = episode.fix.change.kind if episode.fix else None
    if not step or kind in (*PREPARED, "step", "fixer", "variable"):
        return {}
    launch, trigger = _launch(step), _job(step)
    if episode.cause is place.ASTRAY or lacks in ("script", "project") or kind == "directory":
        if re.search(r"\b(?:cd|pushd) ", episode.call.event.text) or (kind == "options" and lacks != "path"):
            return {}
        trigger["folder"] = episode.folder
        if lacks == "path":
            trigger["under"] = subject.removeprefix("./").partition("/")[0]
    elif lacks == "program" and launch[:1] == [subject] and "/" not in subject:
        trigger = {"start": [subject], "host": step.host}
    elif lacks == "option" and step.arguments[:1] == [subject] and subject[0] != "-":
        trigger = {"start": [*launch, subject], "host": step.host}
    elif (lacks == "option" or episode.cause.nature == "trap") and step.has(word := subject.rpartition(" ")[2]):
        trigger["word"] = word
        if lacks != "option" and not (word.startswith("-") or "--json" in step.options):
            return {}
    elif kind not in ("program", "through") or episode.cause.nature in ("trap", "work") or lacks not in ("", "module"):
        return {}
    elif not step.verb:  # It failed on this script or file. With another it may well work.
        if not step.arguments or step.arguments[0].startswith("-"):
            return {}
        trigger["word"] = step.arguments[0]
    return trigger | _swap(episode, trigger)


def _swap(episode: Episode, trigger: Trigger) -> Trigger:
    """Only where nothing but the launch differed, so that the rest of any such command can stay as it is."""
    old, fix = episode.call.culprit, episode.fix
    if not (old and fix and fix.step) or old.host or trigger.get("word", "").startswith("-"):
        return {}
    if fix.change.kind not in ("program", "through", "bare"):
        return {}
    before, after = ([*_launch(step), *step.arguments] for step in (old, fix.step))
    kept = len(before) - 1
    if len(after) < kept or after[len(after) - kept :] != before[1:] or "".join(before[1:2])[:1].isdigit():
        return {}
    wrong, right = before[0], " ".join(after[: len(after) - kept])
    # A relative path would be right from one directory only.
    is_plain = re.fullmatch(r"[\w ./~+-]*", right) and not right.startswith(".") and not re.match(r"\w+/", right)
    return {"swap": [wrong, right]} if is_plain else {}


def good(episode: Episode) -> Trigger:
    old, fix, change = episode.call.culprit, episode.fix, episode.facts.change
    if not (old and fix and fix.step and change):
        return {}
    if change.kind in ("program", "through") and not old.piped:
        return {"start": _launch(fix.step), "host": old.host}
    if change.kind in ("bare", "verb"):
        return _job(fix.step)
    added = [word for word in fix.step.options if word not in old.options]
    if change.kind == "options" and added:
        return _job(fix.step) | {"word": added[0].partition("=")[0]}
    return _job(fix.first[-1]) if fix.first and fix.first[-1].verb else {}


def check(episode: Episode) -> str:
    """For a trap of this machine's shell, in which any program is caught."""
    trap = _TRAPS.get((episode.cause.name, episode.failure.subject if episode.cause.name == "glob" else ""))
    return f"always quote {trap}" if trap and not episode.facts.host else ""


def _launch(step: Step) -> list[str]:
    return [word for word in step.launch if not is_assignment(word)] or step.launch


def _job(step: Step) -> Trigger:
    return {"start": _launch(step), "verb": step.verb, "host": step.host}

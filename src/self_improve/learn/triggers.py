"""Derives from a failure the command that is bad, and from its fix the one that is good. See `text.shell.trigger`."""

from __future__ import annotations

import re
from typing import Any

from self_improve.learn import fixes
from self_improve.learn.case import Case, Finding
from self_improve.text.shell.command import is_assignment
from self_improve.text.shell.parser import Step

Trigger = dict[str, Any]


def bad(case: Case, finding: Finding) -> Trigger:
    """Empty unless the command's words and place are enough to tell that it will fail."""
    step, fix, family, subject = case.call.culprit, finding.fix, case.failure.family, case.failure.subject
    if not step or (fix and fix.kind in (*fixes.PREPARED, "step", "fixer", "variable")):
        return {}
    launch, trigger = _launch(step), _job(step)
    if family == "missing-program" and launch[:1] == [subject] and "/" not in subject:
        trigger = {"start": [subject], "host": step.host}
    elif family == "usage" and step.arguments[:1] == [subject] and subject[0] != "-":
        trigger = {"start": [*launch, subject], "host": step.host}
    elif family == "usage" and step.has(subject):
        trigger["word"] = subject
    elif finding.in_this_folder and not re.search(r"\b(?:cd|pushd) ", case.call.event.text):
        trigger["folder"] = case.call.folder(case.call.cwd)
        if family == "path":
            trigger["under"] = subject.partition("/")[0]
        elif fix and fix.kind == "options":
            return {}
    elif not (fix and fix.kind in ("program", "through") and family in ("missing-module", "setup", "other")):
        return {}
    elif not step.verb:  # It failed on this script or file. With another it may well work.
        if not step.arguments or step.arguments[0].startswith("-"):
            return {}
        trigger["word"] = step.arguments[0]
    return trigger | _swap(case, finding, trigger)


def _swap(case: Case, finding: Finding, trigger: Trigger) -> Trigger:
    """Only where nothing but the launch differed, so that the rest of any such command can stay as it is."""
    old, fix = case.call.culprit, finding.fix
    if (
        not old
        or not fix
        or fix.kind not in ("program", "through", "bare")
        or old.host
        or trigger.get("word", "").startswith("-")
    ):
        return {}
    before, after = ([*_launch(step), *step.arguments] for step in (old, fix.step))
    kept = len(before) - 1
    if len(after) < kept or after[len(after) - kept :] != before[1:] or "".join(before[1:2])[:1].isdigit():
        return {}
    wrong, right = before[0], " ".join(after[: len(after) - kept])
    # A relative path would be right from one directory only.
    is_plain = re.fullmatch(r"[\w ./~+-]*", right) and not right.startswith(".") and not re.match(r"\w+/", right)
    return {"swap": [wrong, right]} if is_plain else {}


def good(case: Case, finding: Finding) -> Trigger:
    old, fix = case.call.culprit, finding.fix
    if not old or not fix or not fix.words:
        return {}
    if fix.kind in ("program", "through") and not old.piped:
        return {"start": _launch(fix.step), "host": old.host}
    if fix.kind in ("bare", "verb"):
        return _job(fix.step)
    added = [word for word in fix.step.options if word not in old.options]
    if fix.kind == "options" and added:
        return _job(fix.step) | {"word": added[0].partition("=")[0]}
    return _job(fix.first) if fix.first and fix.first.verb else {}


def _launch(step: Step) -> list[str]:
    return [word for word in step.launch if not is_assignment(word)] or step.launch


def _job(step: Step) -> Trigger:
    return {"start": _launch(step), "verb": step.verb, "host": step.host}

"""Finds the call that did a failed call's job, and says what was different."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import takewhile

from self_improve.events.command import is_assignment
from self_improve.events.excerpt import code
from self_improve.learn import retry, roles
from self_improve.learn.calls import Call
from self_improve.learn.shell import Step

WINDOW = 25
"""How many of the same agent's later calls may hold the fix."""

HOW_IT_IS_RUN = ("program", "through", "bare", "variable")
PREPARED = ("install", "build", "setup")


@dataclass(frozen=True)
class Cure:
    kind: str
    """What changed: one of HOW_IT_IS_RUN, `directory`, a role from `roles.enabling`, `step` (some other call came
    first), `quoting`, `verb`, `options`, `operands`, or `nothing`."""
    words: str
    call: Call
    step: Step
    key: str = ""
    """Failures that one cure ends are one lesson, however differently they read."""
    edited: bool = False
    """The work changed in between, so that may be why it passes."""
    cost: int = 1


def find(failed: Call, later: list[Call]) -> Cure | None:
    old, failure = failed.culprit, failed.failure
    if not old or not failure:
        return None
    wrong_word = failure.subject if failure.family in ("usage", "missing-script") else ""
    lacks_program = failure.family == "missing-program"
    between: list[Step] = []
    edited, cost, seen = False, 1, 0
    for call in later:
        if call.event.agent != failed.event.agent:  # Another agent's edits change the outcome too.
            edited |= call.event.action == "edit"
            continue
        seen += 1
        if seen > WINDOW:
            break
        if call.started < failed.event.time:
            continue  # It ran beside the failure, so it was no answer to it.
        new = retry.find(old, call.steps, wrong_word, lacks_program)
        if not new and seen <= 3 and (wrong_word or lacks_program):
            new = retry.replacement(old, failed.steps, call.steps)
        if new and call.worked:
            known = [step.words for step in failed.steps]
            added = [step for step in call.steps[: call.steps.index(new)] if step.words not in known]
            cure = _difference(old, new, call, between + added, wrong_word)
            return replace(cure, edited=edited or any(map(roles.edits, added)), cost=cost)
        if new and call.failure:
            cost += 1
            if call.failure.key == failure.key:
                between = []  # Whatever was tried so far did not help.
        elif call.worked:
            between += call.steps
        edited |= call.edits
    return None


def _difference(old: Step, new: Step, call: Call, between: list[Step], wrong_word: str) -> Cure:
    kind, words, key = (
        _in_launch(old, new)
        or (_in_arguments(old, new, wrong_word) if wrong_word and wrong_word not in new.words else None)
        or _in_preparation(new, between, ("install", "build", "setup", "add"))
        or _in_directory(old, new, call)
        or _in_preparation(new, between, ("fixer",))
        or _in_arguments(old, new, wrong_word)
        or _in_other_step(between)
        or ("nothing", "", "")
    )
    return Cure(kind, words, call, new, key)


Difference = tuple[str, str, str]


def _in_launch(old: Step, new: Step) -> Difference | None:
    dropped, added = retry.wrapper_length(old, new), retry.wrapper_length(new, old)
    before = old.words[: dropped + 1] if dropped else old.launch
    after = new.words[: added + 1] if added else new.launch
    if before == after:
        return None
    if not (dropped or added or retry.is_alike(old, new)):
        return "program", f"Use {code(new.text, 60)} instead of {code(old.text, 60)}.", ""
    start = _in_common(before, after)
    end = _in_common(before[start:][::-1], after[start:][::-1])
    gone, come = before[start : len(before) - end], after[start : len(after) - end]
    if not come:
        return "bare", f"Run {code(new.program)} directly, without {code(' '.join(gone))}.", ""
    if all(map(is_assignment, come)):
        names = " ".join(word.partition("=")[0] for word in come)
        return "variable", f"Put {code(' '.join(come), 140)} before it.", f"variable:{names}"
    if not gone or (end and len(come) > len(gone)):
        runner = " ".join(word for word in after[:-1] if not is_assignment(word))
        return "through", f"Run it as {code(' '.join(after))}.", f"through:{' '.join(runner.split()[:2])}"
    if old.program != new.program and new.verb.startswith(("compose ", "pip ")):
        come = [*come, new.verb.partition(" ")[0]]
    mine, theirs = " ".join(gone), " ".join(come)
    return "program", f"Use {code(theirs)} instead of {code(mine)}.", f"instead:{mine}"


def _in_common(left: list[str], right: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(left, right, strict=False)))


def _in_preparation(new: Step, between: list[Step], wanted: tuple[str, ...]) -> Difference | None:
    found = [(role, step) for step in between if (role := roles.enabling(step)) in wanted and step.job != new.job]
    if not found:
        return None
    role, last = found[-1]
    texts = list({step.job: code(step.text) for _, step in found}.values())[-2:]
    role = "add" if any(role == "add" for role, _ in found) else role
    verb = "It passed after" if role == "fixer" else "Run"
    words = f"{verb} {', then '.join(texts)}" + ("." if role == "fixer" else " first.")
    return role, words, f"first:{last.job if last.verb else ' '.join([last.program, *last.operands[:1]])}"


def _in_directory(old: Step, new: Step, call: Call) -> Difference | None:
    was, now = call.folder(old.folder), call.folder(new.folder)
    if was == now:
        return None
    return "directory", f"Run it from {place(now)}.", f"directory:{was}->{now}"


def place(folder: str) -> str:
    return "the project's root" if folder == "." else code(folder + "/")


def _in_arguments(old: Step, new: Step, wrong_word: str) -> Difference | None:
    if old.arguments == new.arguments:
        requoted = [typed for typed in new.typed if typed not in old.typed]
        return ("quoting", f"Quote it: {code(requoted[0])}.", "") if requoted else None
    if old.verb != new.verb:
        return "verb", f"Use {code(new.job)} instead of {code(old.job)}.", ""
    gone = [word for word in old.options if word not in new.options]
    come = [word for word in new.options if word not in old.options]
    worked = f"This worked: {code(new.text, 120)}."
    if wrong_word and not wrong_word.startswith("-"):
        return "options", worked, ""
    if wrong_word:
        gone = [word for word in gone if wrong_word in word or (len(wrong_word) == 2 and wrong_word[1] in word)][:1]
    if not gone and not come:
        return "operands", worked, ""
    if len(gone) > 2 or len(come) > 2 or old.operands != new.operands:
        return "options" if wrong_word else "operands", worked, ""
    mine, theirs = code(" ".join(gone)), code(" ".join(come))
    words = f"Use {theirs} instead of {mine}." if gone and come else f"Add {theirs}." if come else f"Leave out {mine}."
    return "options", words, ""


def _in_other_step(between: list[Step]) -> Difference | None:
    acting = [step for step in between if not roles.only_looks(step)]
    return ("step", f"Run {code(acting[0].text)} first.", f"first:{acting[0].job}") if len(acting) == 1 else None

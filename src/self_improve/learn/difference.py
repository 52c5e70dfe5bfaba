"""Says what was different about the call that worked, in words that hold for other arguments too."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal, NamedTuple

from self_improve.learn import retry
from self_improve.learn.calls import Call
from self_improve.text.excerpt import code
from self_improve.text.shell import roles
from self_improve.text.shell.command import is_assignment
from self_improve.text.shell.parser import Step
from self_improve.text.shell.roles import Role

FixKind = Literal[
    # How it is run.
    "program", "through", "bare", "variable",
    # Its arguments.
    "quoting", "verb", "options", "operands",
    # What came first: a step with a role, or some other.
    Role, "step",
    "directory",
    "nothing",
]  # fmt: skip

_COSMETIC = re.compile(r"-[vq]+|--?(?:verbose|quiet|silent|no-?logo|no-colou?r|no-pager|(?:reporter|tb|color)=.*)")


class Difference(NamedTuple):
    kind: FixKind
    words: str = ""
    key: str = ""
    first: Step | None = None


def between(failed: Call, worked: Call, new: Step, meanwhile: list[Step], wrong_word: str) -> Difference:
    """`wrong_word` is the option, verb or name that the program turned down, if it did."""
    old = failed.culprit
    assert old
    return (
        _in_launch(old, new)
        or (_in_wrong_word(old, new, wrong_word) if wrong_word else None)
        or _in_preparation(new, meanwhile, ("install", "build", "setup", "add"))
        or _in_directory(failed, old, worked, new)
        or _in_preparation(new, meanwhile, ("fixer",))
        or _in_arguments(old, new)
        or _in_other_step(meanwhile)
        or Difference("nothing")
    )


def place(folder: str) -> str:
    return "the project's root" if folder == "." else code(folder + "/")


def _in_launch(old: Step, new: Step) -> Difference | None:
    dropped, added = retry.wrapper_length(old, new), retry.wrapper_length(new, old)
    before = _undecorated(old.words[: dropped + 1] if dropped else old.launch)
    after = _undecorated(new.words[: added + 1] if added else new.launch)
    if len(after) > len(before) and after[0] in ("timeout", "gtimeout", "nice", "nohup", "stdbuf"):
        after = after[-len(before) :]  # These change nothing about why it failed.
    if before == after:
        return None
    if not (dropped or added or retry.is_alike(old, new) or retry.is_stand_in(old, new)):
        if retry.carries(new, old):
            return Difference("through", _example(old, new))
        if not old.piped:  # It only prepared the way for this job.
            return Difference("program", f"Run {code(' '.join(after))} without {code(old.outline)}.")
        return Difference("program", f"Use {code(new.outline)} instead of {code(old.outline)}.")
    start = _in_common(before, after)
    end = _in_common(before[start:][::-1], after[start:][::-1])
    gone, come = before[start : len(before) - end], after[start : len(after) - end]
    if not come:
        return Difference("bare", f"Run {code(new.program)} directly, without {code(' '.join(gone))}.")
    if all(map(is_assignment, come)):
        names = " ".join(word.partition("=")[0] for word in come)
        return Difference("variable", f"Put {code(' '.join(come), 140)} before it.", f"variable:{names}")
    if not gone or (end and len(come) > len(gone)):
        runner = [word for word in after[:-1] if not is_assignment(word)]
        return Difference("through", f"Run it as {code(' '.join(after))}.", f"through:{' '.join(runner[:2])}")
    if old.program != new.program and new.verb.startswith(("compose ", "pip ")):
        come = [*come, new.verb.partition(" ")[0]]
    mine, theirs = " ".join(gone), " ".join(come)
    return Difference("program", f"Use {code(theirs)} instead of {code(mine)}.", f"instead:{mine}")


def _undecorated(launch: list[str]) -> list[str]:
    return [word for word in launch if not re.match(r"\w*(?:DEBUG|VERBOSE|BACKTRACE|LOG|LOG_LEVEL|COLOR)=", word)]


def _in_common(left: list[str], right: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(left, right, strict=False)))


def _in_wrong_word(old: Step, new: Step, word: str) -> Difference | None:
    mine, theirs = (re.findall(r"[\w:.@/-]+", " ".join(step.arguments)[:2000]) for step in (old, new))
    if word not in mine or word in theirs:
        return None
    kind: FixKind = "verb" if word in old.verb.split() else "options"
    for change, start, end, new_start, new_end in SequenceMatcher(None, mine, theirs, autojunk=False).get_opcodes():
        if mine[start:end][:1] == [word]:
            instead = theirs[new_start:new_end]
            if len(instead) == end - start <= 2 and instead[0].startswith("-") == word.startswith("-"):
                return Difference(kind, f"Use {code(instead[0])} instead of {code(word)}.")
            if change == "delete" and kind != "verb" and set(theirs) <= set(mine):
                return Difference(kind, f"Leave out {code(word)}.")
    return Difference(kind, _example(old, new))


def _in_preparation(new: Step, meanwhile: list[Step], wanted: tuple[Role, ...]) -> Difference | None:
    found = [
        (role, step)
        for step in meanwhile
        if (role := roles.enabling(step)) and role in wanted and _name(step) != _name(new)
    ]
    if not found:
        return None
    role, last = found[-1]
    texts = {_name(step): code(step.text) for _, step in found}
    steps = ", then ".join(list(texts.values())[-2:])
    role = "add" if any(role == "add" for role, _ in found) else role
    words = f"Run {steps} to correct them." if role == "fixer" else f"Run {steps} first."
    return Difference(role, words, f"first:{_name(last)}", last)


def _name(step: Step) -> str:
    """`npm build`, `playwright install`, `export PATH`."""
    if step.verb == "workspace":
        return f"{step.program} {step.arguments[-1]}"
    return step.job if step.verb else " ".join([step.program, *step.operands[:1]]).partition("=")[0]


def _in_directory(failed: Call, old: Step, worked: Call, new: Step) -> Difference | None:
    was, now = failed.folder(old.folder), worked.folder(new.folder)
    return Difference("directory", f"Run it from {place(now)}.", f"directory:{now}") if was != now else None


def _in_arguments(old: Step, new: Step) -> Difference | None:
    if old.arguments == new.arguments:
        return Difference("quoting", "Put that argument in quotes.") if old.typed != new.typed else None
    if retry.verb(old) != retry.verb(new):
        return Difference("verb", _example(old, new))
    before, after = _effective(old), _effective(new)
    gone, come = [word for word in before if word not in after], [word for word in after if word not in before]
    if not (gone or come):
        return None
    are_options = all(words[0].startswith("-") for words in (gone, come) if words)
    if not are_options or max(len(gone), len(come)) > 3 or len(" ".join(gone + come)) > 90:
        return Difference("operands" if gone else "options", _example(old, new))
    mine, theirs = code(" ".join(gone)), code(" ".join(come))
    words = f"Use {theirs} instead of {mine}." if gone and come else f"Add {theirs}." if come else f"Leave out {mine}."
    return Difference("options", words)


def _effective(step: Step) -> list[str]:
    """Without the verb, and without options that only change how much is printed."""
    return [word for word in step.arguments if word not in step.verb.split() and not _COSMETIC.fullmatch(word)]


def _example(old: Step, new: Step) -> str:
    """Nothing, if the difference is buried in a long script or message."""
    return f"This worked: {code(new.outline, 160)}." if new.outline != old.outline else ""


def _in_other_step(meanwhile: list[Step]) -> Difference | None:
    acting = [step for step in meanwhile if not step.only_looks]
    if len(acting) != 1:
        return None
    return Difference("step", f"Run {code(acting[0].outline)} first.", f"first:{acting[0].job}")

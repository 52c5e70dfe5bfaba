"""What was different about the call that worked, in terms that hold for other arguments too."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from itertools import takewhile

from self_improve.learn import retry
from self_improve.learn.calls import Call
from self_improve.text.failures.facts import Change, FixKind
from self_improve.text.shell import roles
from self_improve.text.shell.launchers import PASS_THROUGH, is_assignment
from self_improve.text.shell.programs import PACKAGE_MANAGERS
from self_improve.text.shell.roles import Role
from self_improve.text.shell.step import Step

_COSMETIC = re.compile(r"-[vq]+|--?(?:verbose|quiet|silent|no-?logo|no-colou?r|no-pager|(?:reporter|tb|color)=.*)")


_FOR_THIS_CALL = Change("operands")


def between(failed: Call, worked: Call, new: Step, meanwhile: list[Step], wrong_word: str) -> tuple[Change, list[Step]]:
    """With the steps that prepared the way. `wrong_word` is the option or verb that the program turned down."""
    old = failed.failed_step
    assert old
    if (
        not wrong_word
        and retry.is_script_for(old, new)
        and not retry.wrapper_length(new, old)
        and not any(map(roles.enabling, meanwhile))
    ):
        return Change("script", old.typed_job, new.typed_job), []
    inner = new.after(retry.wrapper_length(new, old))
    if change := (old.program == inner.program and _in_wrong_word(old, inner, wrong_word)) or _in_launch(old, new):
        return change, []
    if prepared := _in_preparation(failed, worked, new, meanwhile, ("install", "build", "setup", "add")):
        return prepared
    if (was := failed.folder(old.folder)) != (now := worked.folder(new.folder)):
        return Change("directory", was, now), []
    if prepared := _in_preparation(failed, worked, new, meanwhile, ("fixer",)):
        return prepared
    if change := _in_arguments(old, new):
        return change, []
    acting = [step for step in meanwhile if not step.only_looks]
    return (Change("step", steps=(acting[0].outline,)), acting) if len(acting) == 1 else (Change("nothing"), [])


def _in_launch(old: Step, new: Step) -> Change | None:
    dropped, added = retry.wrapper_length(old, new), retry.wrapper_length(new, old)
    before = _undecorated(old.words[: dropped + 1] if dropped else _launch(old))
    after = _undecorated(new.words[: added + 1] if added else _launch(new))
    if before == after:
        after = [*(word for word in _set_by_powershell(new) if word not in _set_by_powershell(old)), *after]
    if len(after) > len(before) and after[0] in PASS_THROUGH and after[0] != "env":
        after = after[-len(before) :]  # These change nothing about why it failed.
    if before == after:
        return None
    if retry.runs_as_script(old, new):
        return Change("through", come=" ".join(new.prefix))
    if retry.is_script_for(old, new) and not added:
        return None
    if not (dropped or added or retry.is_alike(old, new) or retry.is_stand_in(old, new)):
        if retry.carries(new, old):
            return Change("through", come=new.job)
        return Change("program", old.program, new.outline) if old.piped else Change("bare", old.outline, new.program)
    return _in_prefix(before, after, old, new)


def _launch(step: Step) -> list[str]:
    """A path with a space keeps its quotes, and in PowerShell its `&`."""
    return [*step.prefix, step.typed[len(step.prefix)] if " " in step.path else step.path]


def _set_by_powershell(step: Step) -> list[str]:
    """`CI=1` for an earlier `$env:CI = 1` in the same command."""
    variables = step.state.variables if step.state and step.is_powershell else {}
    known = {name: value.text for name, value in variables.items() if value.is_known and name.startswith("ENV__")}
    return _undecorated([f"{name.removeprefix('ENV__')}={text}" for name, text in known.items()])


def _in_prefix(before: list[str], after: list[str], old: Step, new: Step) -> Change:
    start = _in_common(before, after)
    end = _in_common(before[start:][::-1], after[start:][::-1])
    gone, come = before[start : len(before) - end], after[start : len(after) - end]
    has_lost_a_program = not all(map(is_assignment, gone))
    if not come or (has_lost_a_program and all(map(is_assignment, come))):
        return Change("bare", " ".join(word for word in gone if not word[0].isdigit()), new.program)
    if all(map(is_assignment, come)):
        return Change("variable", come=" ".join(map(_quoted_assignment, come)))
    if not gone or (end and len(come) > len(gone)):
        return Change("through", after[-1], " ".join(after[:-1]))
    if old.program != new.program and new.verb.startswith(("compose ", "pip ")):
        come = [*come, new.verb.partition(" ")[0]]
    elif old.verb and new.verb and old.verb != new.verb and not {old.program, new.program} <= PACKAGE_MANAGERS:
        gone, come = [*gone, old.verb], [*come, new.verb]  # `uv add` does the job of `pip install`.
    return Change("program", " ".join(gone), " ".join(come))


def _quoted_assignment(word: str) -> str:
    name, _, value = word.partition("=")
    return f'{name}="{value}"' if " " in value else word


def _undecorated(launch: list[str]) -> list[str]:
    return [word for word in launch if not re.match(r"\w*(?:DEBUG|VERBOSE|BACKTRACE|LOG|COLOR)=", word)]


def _in_common(left: list[str], right: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(left, right, strict=False)))


def _in_wrong_word(old: Step, new: Step, word: str) -> Change | None:
    mine, theirs = (re.findall(r"[\w:.@/=-]+", " ".join(step.arguments)[:2000]) for step in (old, new))
    if word in old.arguments and "--" not in old.arguments and f" -- {word}" in new.text:
        return Change("options", word, f"-- {word}")
    if word not in mine or word in theirs:
        return None
    kind: FixKind = "options" if word.startswith("-") else "verb"
    for change, start, end, new_start, new_end in SequenceMatcher(None, mine, theirs, autojunk=False).get_opcodes():
        if mine[start:end][:1] == [word]:
            instead = [word for word in theirs[new_start:new_end] if word != "--"]
            if len(instead) == end - start <= 2 and instead[0].startswith("-") == word.startswith("-"):
                return Change(kind, word, instead[0])
            if change == "delete" and kind != "verb" and set(theirs) <= set(mine):
                return Change(kind, word)
    if kind == "verb" and old.job != new.job:
        return Change(kind, old.job, new.job)
    return _FOR_THIS_CALL


def _in_preparation(
    failed: Call, worked: Call, new: Step, meanwhile: list[Step], wanted: tuple[Role, ...]
) -> tuple[Change, list[Step]] | None:
    found = [
        (role, step)
        for step in meanwhile
        if (role := roles.enabling(step)) and role in wanted and _name_of(step) != _name_of(new)
    ]
    if not found:
        return None
    role = "add" if any(role == "add" for role, _ in found) else found[-1][0]
    steps = list({_name_of(step): step for _, step in found}.values())[-2:]
    folders = {worked.folder(step.folder) for step in steps} - {".", failed.folder(new.folder)}
    return Change(role, come=min(folders, default=""), steps=tuple(step.outline for step in steps)), steps


def _name_of(step: Step) -> str:
    """`npm build`, `playwright install`, `export PATH`."""
    if step.verb == "workspace":
        return f"{step.program} {step.arguments[-1]}"
    return step.job if step.verb else " ".join([step.program, *step.operands[:1]]).partition("=")[0]


def _in_arguments(old: Step, new: Step) -> Change | None:
    if old.arguments == new.arguments:
        return _FOR_THIS_CALL if old.typed != new.typed else None
    if retry.verb(old) != retry.verb(new):
        return Change("verb", old.job, new.job)
    before, after = _effective(old), _effective(new)
    gone, come = [word for word in before if word not in after], [word for word in after if word not in before]
    if not (gone or come):
        return None
    if any(" " in word for word in gone + come):
        return _FOR_THIS_CALL
    if not all(map(_is_options, (gone, come))):
        return Change("word", gone[0], come[0]) if len(gone) == len(come) == 1 else _FOR_THIS_CALL
    return Change("options", " ".join(gone), " ".join(come))


def added_after_the_verb(old: Step, new: Step) -> list[str]:
    """The words that only `new` has there, without options that only change how much is printed."""
    return [word for word in new.after_the_verb if word not in old.after_the_verb and not _COSMETIC.fullmatch(word)]


def _is_options(words: list[str]) -> bool:
    """A few, each with one value at most."""
    pairs = zip(["", *words], words, strict=False)
    return len(words) <= 4 and all(word.startswith("-") or before.startswith("-") for before, word in pairs)


def _effective(step: Step) -> list[str]:
    """Without the verb, and without options that only change how much is printed."""
    return [
        word
        for word in step.arguments
        if word not in step.verb.split() and word != "--" and not _COSMETIC.fullmatch(word)
    ]

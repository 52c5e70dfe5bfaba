"""A program has no such subcommand, script, option or JSON field, and another word was seen to work in its place."""

from __future__ import annotations

from self_improve.text.repairs import premises, spelling, words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend, Repair
from self_improve.text.shell.programs import DISPLAYS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.kind import Failed
    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.shell.step import Step

_OF_BSD = {"cat -A": "-vet"}
"""Options that do just what GNU's does, and so need no fix to be seen."""
_FIELDS = "--json"


def _place(step: Step, wrong: str) -> int | None:
    """Where a word stands among a step's arguments: by itself, as an option with a value, or in a list of fields."""
    for at in range(len(step.prefix) + 1, len(step.words)):
        word = step.words[at]
        is_a_field = step.program == "gh" and step.words[at - 1] == _FIELDS and wrong in word.split(",")
        is_the_word = word == wrong or (wrong.startswith("--") and word.startswith(f"{wrong}="))
        if is_a_field or (is_the_word and step.typed[at].startswith(wrong)):
            return None if at in step.unknown else at
    return None


def _job(step: Step, at: int) -> list[str]:
    """The words that come before the wrong one. For an option of a step that only shows, those that name its job."""
    is_a_field = step.words[at - 1] == _FIELDS
    if (step.words[at].startswith("-") or is_a_field) and _only_shows(step) and "--" not in step.words[:at]:
        runner = [word for word in step.prefix[words.start_of(step) :] if word not in ("command", "proxy")]
        return [*runner, step.program, *step.verb.split(), *([_FIELDS] if is_a_field else [])]
    job = step.words[words.start_of(step) : at]
    return job if all(map(words.is_plain, job)) else []


def _only_shows(step: Step) -> bool:
    """Whether no option can have it do anything else."""
    if step.program in DISPLAYS:
        return step.program in ("cat", "ls", "wc", "tree", "head", "tail", "du", "diff", "ps")
    is_a_report = step.verb.endswith((" view", " diff", " list", " checks", " status")) or step.verb[:7] == "search "
    return is_a_report if step.program in ("gh", "glab") else step.job in ("git log", "git show", "git diff")


def _with(step: Step, at: int, wrong: str, right: list[str]) -> list[str]:
    """What the word at that place becomes."""
    if step.words[at - 1] == _FIELDS and not wrong.startswith("-"):
        fields = [name for old in step.words[at].split(",") for name in (right if old == wrong else [old])]
        return [",".join(dict.fromkeys(fields))]
    return [right[0] + step.typed[at][len(wrong) :]] if right else []


def _learn(failed: Failed) -> Repair | None:
    step, cause, subject = failed.step, failed.failure.cause, failed.failure.subject
    wrong = subject.rpartition(" ")[2]
    is_of_this_kind = cause.lacks in ("option", "script") or cause.name == "gh-field" or subject in _OF_BSD
    if not step or not is_of_this_kind or not words.is_plain(wrong):
        return None
    at = _place(step, wrong)
    if at is None or not (job := _job(step, at)):
        return None
    is_local = cause.lacks == "script" or premises.is_the_projects_own(step)
    mistake = Repair("word", job, wrong, folder=failed.folder if is_local and subject not in _OF_BSD else "")
    if subject in _OF_BSD:
        return mistake.with_fix([_OF_BSD[subject]], is_sure=True)
    for later in failed.worked:
        if (right := _instead(step, at, wrong, later)) is not None:
            return _judged(mistake, step, right)
    return mistake


def _instead(step: Step, at: int, wrong: str, later: Step) -> list[str] | None:
    """The one word, or none, that a later step has in place of the wrong one. None if more than that differs."""
    start = words.start_of(step)
    old, new = step.words[start:], words.core(later)
    before, after = old[: at - start], old[at - start + 1 :]
    if step.words[at - 1] == _FIELDS:
        return _of_the_fields(step.words[at], wrong, later) if later.job == step.job else None
    if wrong.startswith("-") and _only_shows(step):
        is_the_job = later.job == step.job and later.prefix[words.start_of(later) :] == step.prefix[start:]
        return _of_the_options(step, wrong, later) if is_the_job else None
    if new == before + after:
        return [] if wrong.startswith("-") else None
    if new[: len(before)] != before or len(new) == len(before):
        return None
    right, _, value = new[len(before)].partition("=")
    has_the_rest = new[len(before) + 1 :] == after and value == step.words[at].partition("=")[2]
    is_alike = right != wrong and right.startswith("-") == wrong.startswith("-")
    return [right] if is_alike and (has_the_rest or spelling.is_the_same(wrong, right)) else None


def _of_the_options(step: Step, wrong: str, later: Step) -> list[str] | None:
    added = [option for option in later.options if option not in step.options]
    gone = [option for option in step.options if option not in later.options]
    if gone != [wrong] or len(added) > 1 or len(later.operands) != len(step.operands) or "=" in "".join(added):
        return None
    return added


def _of_the_fields(fields: str, wrong: str, later: Step) -> list[str] | None:
    """A field with nearly the wrong one's name, or none if the other fields were kept."""
    if _FIELDS not in later.arguments[:-1]:
        return None
    old, new = fields.split(","), later.arguments[later.arguments.index(_FIELDS) + 1].split(",")
    if wrong in new or not set(old) - {wrong} <= set(new):
        return None
    alike = [name for name in new if spelling.parts(name)[:1] == spelling.parts(wrong)[:1]]
    alike = alike or [name for name in new if spelling.is_the_same(name, wrong)]
    return alike[:1] if alike or len(new) < len(old) else None


def _judged(mistake: Repair, step: Step, right: list[str]) -> Repair:
    """Leaving a word out is safe only where nothing is done but showing."""
    new = "".join(right)
    if not all(map(words.is_plain, right)):
        return mistake
    if _only_shows(step) and (mistake.wrong.startswith("-") or mistake.job[-1] == _FIELDS):
        is_chance = bool(right) and mistake.wrong[0] == "-" and not (mistake.wrong[:2] == new[:2] == "--")
        return mistake.with_fix(right, is_sure=not is_chance)
    if not right or not words.is_plain(new):
        return mistake
    if spelling.is_the_same(mistake.wrong, new):
        return mistake.with_fix(right, is_sure=True)
    return mistake if spelling.may_do_more(mistake.wrong, new) else mistake.with_fix(right, is_sure=False)


def _mend(call: NextCall, repair: Repair) -> Iterator[Mend]:
    right = repair.right or []
    for step in call.steps:
        at = _place(step, repair.wrong)
        if at is None or _job(step, at) != repair.job or repair.folder not in ("", call.folder_of(step)):
            continue
        new = _with(step, at, repair.wrong, right)
        if _can_be_changed(call, step, at, repair) and "" not in new and _would_fail(call, step, repair):
            yield Mend(words.replaced(step, at, new), f"{_describe(repair)}.", [*right, *_letters_of(right)])


def _letters_of(right: list[str]) -> list[str]:
    """A program that turns `-vet` down names only one of its letters."""
    return [f"-{letter}" for word in right if word[0] == "-" and word[1:].isalpha() for letter in word[1:]]


def _can_be_changed(call: NextCall, step: Step, at: int, repair: Repair) -> bool:
    """Not if a value would be left behind, or if a filter picks the field by its name or a program reads the output."""
    if repair.job[-1] == _FIELDS:
        mentions = "".join(letter if letter.isalnum() else " " for letter in call.text).split().count(repair.wrong)
        places = ((other, _place(other, repair.wrong)) for other in call.reading.steps)
        return mentions <= len({other.offsets[place] for other, place in places if place is not None})
    if not repair.right and step.words[at] != repair.wrong:
        return False
    is_renamed = spelling.is_the_same(repair.wrong, "".join(repair.right or ()))
    readers = [other for other in call.reading.steps if other.source is step and not other.displays]
    return is_renamed or not (_only_shows(step) and (step.is_nested or step.targets or readers))


def _would_fail(call: NextCall, step: Step, repair: Repair) -> bool:
    if premises.script_of(step) == repair.wrong:
        scripts = premises.scripts_in(call, step.works_in)
        if scripts is not None and "".join(repair.right or ()) in scripts:
            return repair.wrong not in scripts
        return not premises.have_changed(call, step, repair, ["package.json"])
    scripts_named = [word for word in repair.job[1:] if "." in word]
    if premises.have_changed(call, step, repair, scripts_named):
        return False
    is_of_the_project = bool(repair.folder) and not _only_shows(step)  # Any file may add a task or an option.
    return not (is_of_the_project and call.machine.was_written(repair.wrong.lstrip("-"), call.top, repair.failed_at))


def _describe(repair: Repair) -> str:
    instead = f"`{repair.right[0]}` takes its place" if repair.right else "it is left out"
    return f"`{' '.join(repair.job)}` has no `{repair.wrong}`, so {instead}"


KIND = Kind(
    _mend,
    _describe,
    (
        Sample(
            "bin/app db:seed orders | tail",
            "bin/app db_seed orders | tail",
            after=("bin/app db:seed users", "Unknown command: db:seed", "bin/app db_seed users"),
        ),
        Sample(
            "npm run type-check -- --pretty",
            "npm run typecheck -- --pretty",
            after=("npm run type-check", 'npm error Missing script: "type-check"', "npm run typecheck"),
        ),
        Sample(
            "gh pr diff 9 --stat",
            "gh pr diff 9 --name-only",
            after=("gh pr diff 4 --stat", "unknown flag: --stat", "gh pr diff 4 --name-only"),
        ),
        Sample(
            "git show --no-stat HEAD",
            "git show HEAD",
            after=("git show v1 --no-stat", "fatal: unrecognized argument: --no-stat", "git show v1"),
        ),
        Sample(
            "gh pr view 9 --json title,merged",
            "gh pr view 9 --json title,mergedAt",
            after=("gh pr view 4 --json merged", 'Unknown JSON field: "merged"', "gh pr view 4 --json state,mergedAt"),
        ),
        Sample("head a.py | cat -A", "head a.py | cat -vet", after=("cat -A b.py", "cat: illegal option -- A", "ls")),
    ),
    learn=_learn,
    is_of_the_project=False,
)

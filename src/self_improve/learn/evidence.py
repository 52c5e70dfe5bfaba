"""Named facts about an episode. They decide nothing: `decide` weighs them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rapidfuzz.distance import DamerauLevenshtein

from self_improve.learn import fixes, retry
from self_improve.learn.calls import Call
from self_improve.learn.episode import Episode
from self_improve.text.failures.cause import ARGUMENTS, PREPARED
from self_improve.text.failures.facts import Change
from self_improve.text.failures.trouble import is_troubled
from self_improve.text.repairs.spelling import is_the_same
from self_improve.text.shell import roles
from self_improve.text.shell.launchers import base_name
from self_improve.text.shell.paths import SCRATCH_PLACES
from self_improve.text.shell.step import Step

_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "Gemfile", "composer.json")
_DEMANDS = re.compile(r"(?i)\b(?:usage:|require[sd]?\b|must\b|missing\b)")
_TELLS_HOW_TO_CALL = re.compile(r"(?im)^[^\S\n]*usage:|(?:required|missing) (?:flag|arg|option)")


def is_by_the_hosts_own_tool(it: Episode) -> bool:
    """An MCP server's tools have its name in theirs."""
    return it.call.event.action != "shell" and "__" not in it.call.event.tool


def is_hidden(it: Episode) -> bool:
    """The call exited 0."""
    return it.call.event.outcome == "success"


def is_a_typo(it: Episode) -> bool:
    """The next call has the word with one slip corrected. A plural or a hyphen more is a fair guess."""
    word, step = it.failure.subject, it.call.failed_step
    if it.cause.lacks == "program":
        following = (new for call in it.later[:3] if call.worked for new in call.steps)
        near = [new for new in following if _is_one_slip(word, new.program)]
        return any(step and step.arguments == new.arguments and not retry.is_alike(step, new) for new in near)
    if it.cause.lacks not in ("option", "script", "name") or len(word) <= 3:
        return False
    typed = {found for call in it.later[:2] for found in _words(call)} - _words(it.call)
    return any(_is_one_slip(word, new) and _bare(new) != _bare(word) and not is_the_same(word, new) for new in typed)


def is_a_probe(it: Episode) -> bool:
    """It only asked whether something is there."""
    step = it.call.failed_step
    return step is not None and step.is_probe and not (it.fix and it.fix.change.kind in ("through", "program"))


def is_about_scratch(it: Episode) -> bool:
    """It ran, or looked for, something outside the project that will not be there in a later session."""
    step = it.call.failed_step
    if it.cause.lacks == "path" and not it.facts.host and it.call.missing_path.startswith(("/", "~", "$", "..")):
        return True
    places = (it.call.folder(step.folder) + "/", it.call.folder(step.path), it.call.folder(it.script)) if step else ()
    return any(path.startswith(SCRATCH_PLACES) for path in places) and it.cause.lacks != "program"


def is_made_afterwards(it: Episode) -> bool:
    """What was missing was then written, added or installed, so it is missing no more."""
    lacks, end, later = it.cause.lacks, it.end, it.later[: fixes.WINDOW]
    if end and end.change.kind == "add":
        return True
    if end and end.change.kind == "install" and any(map(_edits_the_manifest, it.earlier[-fixes.WINDOW :])):
        return True
    if lacks == "path":
        return _is_touched(it, it.earlier + it.later)
    if lacks == "program":
        return _gets_installed(it, later) and not (it.fix and "/" in it.fix.change.come)
    if lacks == "module":
        return _has_a_file(it, later, "edit") or (not it.fix and _has_a_file(it, it.earlier + it.later, "edit", "read"))
    return False


def passed_as_it_was(it: Episode) -> bool:
    """The same words worked later, and no step of a kind that could end it came between."""
    return it.end is not None and not it.fix and it.end.change.kind in ("nothing", "step", "fixer", *PREPARED)


def was_edited(it: Episode) -> bool:
    """The work changed before it passed. No edit installs a package, sets a variable or moves the shell."""
    if not (it.fix and it.fix.edited):
        return False
    if it.cause.nature == "unknown":
        return it.fix.change.kind not in ("program", "through", "bare", "install", "build")
    is_own_file = it.cause.lacks == "module" and it.failure.subject.startswith((".", "/", "@/", "~/"))
    is_own_script = it.runs_own_program and (it.facts.is_indirect or it.cause.lacks == "option")
    return it.cause.nature == "work" or is_own_file or is_own_script


def runs_own_program(it: Episode) -> bool:
    """The project's own, whose options and commands are being worked on."""
    return it.runs_own_program and it.cause.lacks == "option"


def explains_the_error(it: Episode) -> bool:
    """One sighting shows that the fix is no chance: the error names it, or it is the kind that ends such errors."""
    fix, line = it.fix, it.failure.line.lower()
    if not fix or fix.is_a_guess:
        return False
    if it.cause.nature not in ("work", "unknown"):
        return _fits_its_known_cause(it, fix.change)
    if fix.change.is_between_managers and fix.step and roles.enabling(fix.step):
        return True  # Neither chance nor an edit explains why one of them installs what the other cannot.
    if (
        fix.change.kind in ("step", "word")
        or fix.edited
        or is_hidden(it)
        or not (it.failure.is_telling and _is_sole_job(it))
    ):
        return False
    if _is_named(it):  # An option or a step that the error only suggests may have been for this once.
        return fix.change.kind not in ("options", "variable", "setup") or _is_demanded(it)
    if it.cause.nature == "work" or not is_troubled(line):
        return False
    if fix.change.kind == "options":
        return bool(_TELLS_HOW_TO_CALL.search(it.call.event.output))
    is_git = fix.step is not None and fix.step.program == "git"
    return fix.change.kind in ("program", "through", "variable", "install", "build") and not is_git


def _fits_its_known_cause(it: Episode, change: Change) -> bool:
    lacks = it.cause.lacks
    if it.cause.nature == "guess":
        return False
    if change.kind in ARGUMENTS and is_the_same(change.gone, change.come):
        return True
    if change.kind == "bare" and lacks == "program" and it.facts.is_indirect:
        return False  # A runner looks on the PATH too, so something else must have changed.
    if change.kind == "verb" and lacks == "option" and change.gone == it.failure.subject:
        return _is_akin(change.gone, change.come)
    if change.kind == "program" and lacks == "script" and not change.is_between_managers:
        return False  # Such a launcher may fetch a tool that the project does not use.
    return not runs_own_program(it)


def _is_akin(wrong: str, right: str) -> bool:
    """A subcommand with quite another name may well do another job."""
    return wrong in right or right in wrong or wrong[:3] == right[:3]


def took_the_way_out(it: Episode) -> bool:
    """The error said what to do, or else which option passes over the matter, and the agent added that option."""
    if not it.fix or it.fix.change.kind not in ("options", "variable") or not it.fix.change.come:
        return False
    added = re.split("[ =]", it.fix.change.come)[0]
    return bool(re.search(rf"\bor\b[^.\n]{{0,60}}(?<![\w-]){re.escape(added)}(?![\w-])", it.call.event.output))


def _is_demanded(it: Episode) -> bool:
    """The error says that the call cannot be made as it was: an option is missing, or is not taken."""
    assert it.fix
    return bool(it.fix.change.gone or _DEMANDS.search(it.call.event.output))


def _is_sole_job(it: Episode) -> bool:
    """With several, the signature may blame the wrong one."""
    jobs = {step.job for step in it.call.steps if not (step.only_looks or step.piped or step.job == "git add")}
    return len(jobs) <= 1


def _is_named(it: Episode) -> bool:
    assert it.fix
    change, event = it.fix.change, it.call.event
    words = set(re.findall(r"[\w.-]{6,}", " ".join((change.come, *change.steps)).lower()))
    said = it.failure.line if it.cause.nature == "work" else event.output
    if change.kind == "options" and change.gone.startswith("-") and change.gone.split()[0].partition("=")[0] in said:
        return it.cause.nature != "work"
    if change.kind == "options" and not {*change.come.split()[:1]}.isdisjoint(re.findall(r"-[\w-]+", said)):
        return True
    return change.kind != "directory" and any(word in said.lower() and word not in event.text.lower() for word in words)


def _edits_the_manifest(call: Call) -> bool:
    return call.event.action == "edit" and base_name(call.event.subject) in _MANIFESTS


def _words(call: Call) -> set[str]:
    return set(re.findall(r"[\w:-]+", call.event.text))


def _bare(word: str) -> str:
    return re.sub("[-_:]", "", word.lower()).rstrip("s")


def _is_one_slip(word: str, other: str) -> bool:
    return DamerauLevenshtein.distance(word, other) == 1


def _steps(calls: list[Call]) -> Iterator[Step]:
    return (step for call in calls if call.worked for step in call.steps)


def _gets_installed(it: Episode, calls: list[Call]) -> bool:
    name = base_name(it.failure.subject)
    adding = (step for step in _steps(calls) if roles.enabling(step) == "add")
    return any(base_name(word).partition("@")[0] == name for step in adding for word in step.operands)


def _is_touched(it: Episode, calls: list[Call]) -> bool:
    """The path is there at some other moment of the session."""
    path = it.call.missing_path
    for call in (call for call in calls if call.worked and base_name(path) in call.event.text):
        if call.event.action in ("edit", "read") and f"{call.path_of(call.event.subject)}/".startswith(path + "/"):
            return True
        if any(roles.edits(step) or step.program == "mkdir" for step in call.steps):
            return True
    return False


def _has_a_file(it: Episode, calls: list[Call], *actions: str) -> bool:
    """A file is named after the module. `a.b` is in `b.py`, and `./b` in `b.ts`."""
    dotted = re.search(r"named '?([\w.]+)", it.failure.line)
    name = dotted[1].rpartition(".")[2] if dotted else base_name(it.failure.subject).partition(".")[0]
    paths = (call.event.subject for call in calls if call.event.action in actions)
    files = (re.sub(r"[/\\](?:__init__|index)\.\w+$", "", path) for path in paths)
    return any(base_name(file).partition(".")[0] == name for file in files)

"""Whether a later step does the job of a step that failed."""

from __future__ import annotations

import re

from rapidfuzz import fuzz

from self_improve.learn.calls import Call
from self_improve.text.shell import roles
from self_improve.text.shell.launchers import base_name, is_assignment
from self_improve.text.shell.paths import plain_path
from self_improve.text.shell.programs import PACKAGE_MANAGERS, TASK_RUNNERS
from self_improve.text.shell.step import Step

_ALIKE = [
    PACKAGE_MANAGERS,
    *(
        frozenset(group.split())
        for group in (
            *(
                "python py",
                "pip uv",
                "node nodejs bun tsx ts-node deno",
                "docker podman docker-compose",
                "make just task",
            ),
            *("rg grep ag ggrep", "fd fdfind find tree", "cat bat batcat", "curl wget", "sed gsed", "date gdate"),
            *("awk gawk", "md5sum md5", "sha256sum shasum", "open xdg-open start", "gradle gradlew", "mvn mvnw"),
            *("ss netstat lsof", "terraform tofu", "pwsh powershell", "magick convert", "tac tail", "jest vitest"),
        )
    ),
]
_SAME_VERB = {"add": "install", "i": "install", "ci": "install", "pip install": "install"}
_SEARCHES = frozenset("cat head tail grep rg ls find sed wc echo".split())


def _family(step: Step) -> str:
    return step.program.rstrip("0123456789.") or step.program


def is_alike(old: Step, new: Step) -> bool:
    mine, theirs = _family(old), _family(new)
    return mine == theirs or any(mine in group and theirs in group for group in _ALIKE)


def verb(step: Step) -> str:
    """One name for what several programs call differently."""
    name = next(iter(step.operands), "") if step.program == "docker-compose" else step.verb.removeprefix("compose ")
    return _SAME_VERB.get(name, name)


def _shares_operands(old: Step, new: Step) -> bool:
    mine = [word for word in old.operands if word != verb(old)]
    if not mine:
        return True
    if mine[0].isdigit() and new.operands[:1] != mine[:1] and "".join(new.operands[:1]).isdigit():
        return False  # Another issue, pull request or run.
    names = {base_name(word.rstrip("/.")) for word in new.operands} - {""}
    if 2 * sum(base_name(word.rstrip("/.")) in names for word in mine) >= len(mine):
        return True
    return fuzz.ratio(" ".join(mine)[:400], " ".join(new.operands)[:400]) >= (
        75 if old.displays and not old.verb else 55
    )


def _same_job(old: Step, new: Step) -> bool:
    return is_alike(old, new) and verb(old) == verb(new) and _shares_operands(old, new)


def wrapper_length(outer: Step, inner: Step) -> int:
    """How many words of `outer` stand before the job of `inner`: 1 in `retry bun test`. 0 if it wraps no such job."""
    if outer.program == inner.program or not any(inner.program in word for word in outer.arguments[:8]):
        return 0
    if outer.only_looks or roles.enabling(outer) in ("add", "install"):
        return 0
    first = len(outer.words) - len(outer.arguments)
    for at in range(first, min(len(outer.words), first + 6)):
        rest = outer.after(at)
        has_job = bool(rest.arguments) or at == first
        if rest.prefix == ["exec"]:  # It is the wrapper's subcommand, and not the shell's.
            continue
        if rest.program == inner.program and has_job and _same_job(rest, inner) and _same_job(inner, rest):
            return at
    return 0


def runs_as_script(old: Step, new: Step) -> bool:
    """`uv run report.py` after `python report.py`: the runner picks the interpreter."""
    has_runner = not all(map(is_assignment, new.prefix))
    return has_runner and "." in new.program and old.arguments[:1] == [new.path]


def same_job(old: Step, steps: list[Step]) -> Step | None:
    for new in _eligible(old, steps):
        if _same_job(old, new) or runs_as_script(old, new) or wrapper_length(old, new) or wrapper_length(new, old):
            return new
    return None


def _eligible(old: Step, steps: list[Step]) -> list[Step]:
    return [new for new in steps if new.host == old.host and roles.does_no_job(new) <= roles.does_no_job(old)]


def another_way(failed: Call, steps: list[Step]) -> Step | None:
    """A looser match, for failures after which the same command cannot be tried again."""
    old, failure = failed.failed_step, failed.failure
    if not old or not failure:
        return None
    if failure.nature in ("absence", "circumstance") and failure.cause.lacks in ("", "module", "program"):
        script = next((new for new in _eligible(old, steps) if is_script_for(old, new)), None)
        if script:
            return script
    if failure.nature in ("unknown", "circumstance") or failure.cause.lacks in ("module", "program"):
        relaunched = next((new for new in _eligible(old, steps) if _is_relaunch(old, new)), None)
        if relaunched:
            return relaunched
    if failure.cause.lacks not in ("program", "option", "script"):
        renamed = next((new for new in _eligible(old, steps) if _has_another_name(old, new, failure.line)), None)
        return renamed or _without_preparation(old, failed.steps, steps)
    for new in _eligible(old, steps):
        if failure.cause.lacks == "program":  # The job is often tried next on other arguments.
            if is_alike(old, new) and verb(old) == verb(new) and new.program not in _SEARCHES:
                return new
            if carries(new, old):
                return new
        elif old.program == new.program and (_has_near_verb(old, new) or _has_same_object(old, new)):
            return new
    return _replacement(old, failed.steps, steps) or _without_preparation(old, failed.steps, steps)


def is_script_for(old: Step, new: Step) -> bool:
    """One of the project's own tasks, named after the job: `make test` for `pytest`, `test:env` for `test`."""
    if new.program not in TASK_RUNNERS or new.job == old.job or roles.enabling(new) != roles.enabling(old):
        return False
    if is_alike(old, new) and old.verb == new.verb:
        return False
    return any(len(part) > 3 and part in (old.verb or old.program) for part in re.split(r"[:_-]", new.verb))


def _has_another_name(old: Step, new: Step, error: str) -> bool:
    """The same words but for one, which the error names."""
    if old.job != new.job or len(old.words) != len(new.words):
        return False
    gone = [mine for mine, theirs in zip(old.words, new.words, strict=True) if mine != theirs]
    return len(gone) == 1 and len(gone[0]) > 2 and gone[0] in error


def _is_relaunch(old: Step, new: Step) -> bool:
    """The same program under a new prefix, or the same arguments for one of the project's own scripts."""
    if old.job == new.job:
        return len(new.prefix) > len(old.prefix) and set(new.operands) <= set(old.operands)
    return is_stand_in(old, new)


def is_stand_in(old: Step, new: Step) -> bool:
    path = plain_path(new.path)
    is_own = "/" in path and not path.startswith(("/", "~"))
    return is_own and "/" not in plain_path(old.path) and bool(old.operands) and old.arguments == new.arguments


def carries(outer: Step, inner: Step) -> bool:
    """`nix-shell --run 'jq . a'` holds the program and all its arguments, in some form of its own."""
    words = re.split(r"[\s#]+", " ".join(outer.arguments))
    is_job = not (outer.only_looks or roles.enabling(outer) or roles.edits(outer))
    return is_job and bool(inner.arguments) and {inner.program, *" ".join(inner.arguments).split()} <= set(words)


def _has_near_verb(old: Step, new: Step) -> bool:
    if old.verb == new.verb or not (old.verb and new.verb) or old.verb.split()[:-1] != new.verb.split()[:-1]:
        return False
    mine, theirs = old.verb.split()[-1], new.verb.split()[-1]
    parts = [part.rstrip("s") for part in re.split(r"[:_-]", theirs)]
    is_near = (fuzz.partial_ratio(mine, theirs) >= 80 and len(mine) > 2 < len(theirs)) or all(p in mine for p in parts)
    return is_near and (roles.enabling(new) == roles.enabling(old))


def _has_same_object(old: Step, new: Step) -> bool:
    if new.only_looks and not old.only_looks and new.verb != "api":
        return False
    shares_text = any(len(word) >= 12 and word in " ".join(new.arguments) for word in old.operands)
    return shares_text or (bool(old.operands) and old.operands == new.operands)


def _replacement(old: Step, before: list[Step], after: list[Step]) -> Step | None:
    """The step that took its place in a pipeline that is otherwise the same."""
    at = before.index(old)
    if not old.piped or not 0 < at < len(after) or not after[at].piped:
        return None
    return after[at] if all(a.words == b.words for a, b in zip(before[:at], after, strict=False)) else None


def _without_preparation(old: Step, before: list[Step], after: list[Step]) -> Step | None:
    """`conda activate x && job` failed before it came to the job, and then the job was done in another way."""
    jobs = before[before.index(old) + 1 :]
    if not jobs or not (old.program in ("source", ".") or {"activate", "use"} & set(old.arguments[:1])):
        return None
    return same_job(jobs[0], after)

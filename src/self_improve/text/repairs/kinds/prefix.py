"""A prefix that only passes a command on is missing, or turns the command down."""

from __future__ import annotations

from self_improve.text.repairs import premises, words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend, Repair
from self_improve.text.repairs.spelling import is_a_check

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.kind import Failed
    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.shell.step import Step

_FILTERS = ("rtk", "chronic", "unbuffer")
"""These change only what is printed. Any other prefix may be a sandbox or a container, and is never left out."""
_TIMERS = ("timeout", "gtimeout")


def _without(step: Step, prefix: str) -> tuple[int, int] | None:
    """The place of a prefix, and its number of words, if nothing but the program or its runner follows."""
    if prefix not in step.prefix:
        return None
    at, count = step.prefix.index(prefix), 2 if prefix in _TIMERS else 1
    rest = step.words[at + count :]
    return (at, count) if rest and at <= words.start_of(step) and step.after(at + count).path == step.path else None


def _job(step: Step, prefix: str, is_missing: bool, refused: str) -> list[str] | None:
    """The words after the prefix for which it fails. Only a job that ends by itself may run without its timer."""
    place = _without(step, prefix)
    if not place:
        return None
    rest = step.after(sum(place))
    if prefix in _TIMERS:
        return _timed_job(rest) if is_missing else None
    if rest.words[0][:1] == "-" or rest.words[0] in ("proxy", "err", "test", "summary"):
        return None
    if is_missing:
        return []
    if refused == rest.words[0]:
        return [refused]
    return [*rest.job.split(), refused] if refused.startswith("-") and refused in rest.words else None


def _timed_job(step: Step) -> list[str] | None:
    """Empty for any test, check or build. Any other job has to be seen to end."""
    is_watching = any("watch" in word for word in step.arguments)
    if (step.verb == "build" or is_a_check(step.verb) or step.program in ("pytest", "tsc")) and not is_watching:
        return []
    return words.up_to_an_operand(step) or None


def _learn(failed: Failed) -> Repair | None:
    step, failure = failed.step, failed.failure
    if not step or failure.cause.lacks not in ("program", "option"):
        return None
    is_missing = failure.cause.lacks == "program"
    for prefix in (*_FILTERS, *_TIMERS):
        job = _job(step, prefix, is_missing, failure.subject)
        if job is None or (is_missing and failure.subject != prefix):
            continue
        mistake, bare = Repair("prefix", ["missing" if is_missing else "refuses", *job], prefix), step.job
        for later in failed.worked:
            has_the_word = is_missing or failure.subject in later.words
            if later.job == bare and has_the_word and {*_FILTERS, *_TIMERS}.isdisjoint(later.prefix):
                is_the_job = prefix not in _TIMERS or _timed_job(later) == job
                return mistake.with_fix([], is_sure=True) if is_the_job else mistake
        return mistake
    return None


def _mend(call: NextCall, repair: Repair) -> Iterator[Mend]:
    is_missing, job = repair.job[0] == "missing", repair.job[1:]
    for step in call.steps:
        place = _without(step, repair.wrong)
        if not place or _job(step, repair.wrong, is_missing, "".join(job[-1:])) != job:
            continue
        if is_missing and not call.machine.still_lacks(repair.wrong):
            continue
        if is_missing or not premises.have_changed(call, step, repair):
            yield Mend(words.replaced(step, place[0], [], place[1]), f"{_describe(repair)}.", [step.path])


def _describe(repair: Repair) -> str:
    job = " ".join(repair.job[1:])
    if repair.job[0] == "refuses":
        return f"`{repair.wrong}` does not take `{job}`, so that runs without it"
    what = f"`{job}`" if job else "a test or a build" if repair.wrong in _TIMERS else "the command"
    return f"`{repair.wrong}` is not on the PATH, so {what} runs without it"


KIND = Kind(
    _mend,
    _describe,
    (
        Sample(
            "rtk git status && rtk bun run lint 2>&1",
            "rtk git status && bun run lint 2>&1",
            after=("rtk bun run test", "error: unrecognized subcommand 'bun'", "bun run test"),
        ),
        Sample("rtk git log", "git log", after=("rtk ls", "bash: rtk: command not found", "ls")),
        Sample(
            "timeout 90 npm run lint && timeout 5 npm start",
            "npm run lint && timeout 5 npm start",
            after=("timeout 60 go test ./cart", "bash: timeout: command not found", "go test ./cart"),
        ),
    ),
    learn=_learn,
    is_of_the_project=False,
)

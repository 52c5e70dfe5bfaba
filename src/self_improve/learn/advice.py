"""Puts facts into English. A cause words what is so; what to do comes from the fix, unless the cause knows better."""

from __future__ import annotations

from dataclasses import dataclass, replace

from self_improve.store.ledger.change import RULE_LENGTH
from self_improve.text.excerpt import code
from self_improve.text.failures.cause import PYTHON_RUNNERS, Advice
from self_improve.text.failures.causes import table
from self_improve.text.failures.facts import Change, Facts, listed, place
from self_improve.text.shell.launchers import base_name, is_assignment

_CAUSES = {cause.name: cause for cause in reversed(table.ALL)}


@dataclass(frozen=True)
class Worded:
    summary: str
    fix: str
    line: str
    """What the agent is told."""
    rule: str
    """The same, unless it quotes output or is too long for a rule."""
    key: str
    everywhere: bool = False
    avoided_by: tuple[str, ...] = ()
    quotes_output: bool = True
    """The summary does."""


def of(facts: Facts) -> Worded | None:
    """None if there is nothing to advise."""
    cause = _CAUSES.get(facts.cause)
    given = cause.advice if cause else None
    own = given(facts) if callable(given) else given
    change = facts.change
    if not change or (own and own.action) or change.kind == "operands":
        return _from_the_cause(facts, own, own.action) if own else None
    if own and _needs_its_fact(facts, change):
        action = _after_the_fact(facts, change)
        action = action if own.everywhere else _in_its_folder(facts, action)
        return replace(_from_the_cause(facts, own, action), avoided_by=())
    action, key = _by_itself(facts, change)
    action = _in_its_folder(facts, action)
    action = f"On {code(facts.host)}: {action}" if facts.host else action
    rule = action if len(action) <= RULE_LENGTH else ""
    avoided_by = own.avoided_by if own and change.kind == "script" else ()
    summary = own.fact if own else _what_is_so(facts, change)
    return Worded(summary, action, action, rule, key, False, avoided_by, _has_output(facts, summary))


def what_failed(facts: Facts) -> str:
    """What `review` shows of a candidate. It is evidence, and never served."""
    return f"{code(facts.jobs[0])} fails {facts.where} with {code(facts.line, 110)}."


def _what_is_so(facts: Facts, change: Change) -> str:
    """The fact behind a fix, where the cause has no sentence for it."""
    job = code(facts.jobs[0])
    match change.kind:
        case "directory":
            return f"{job} does not work from {place(change.gone)}."
        case "install":
            return f"{job} fails until the dependencies are installed."
        case "build":
            return f"{job} fails until what it needs is built."
        case "program" if change.is_between_managers:
            return f"This project's package manager is {code(change.come)}."
        case "variable":
            return f"{job} needs a variable {facts.where}."
        case "word" | "options" | "verb" if change.gone not in ("", facts.jobs[0]):
            return f"{job} does not take {code(change.gone)} {facts.where}."
    if change.steps:
        return f"{job} needs a step before it {facts.where}."
    return f"{job} does not work {facts.where} as it is usually run."


def _in_its_folder(facts: Facts, action: str) -> str:
    """A fix that has only been seen to work in one subfolder names it."""
    if facts.fix_folder == ".":
        return action
    return f"In {place(facts.fix_folder)}, {action[0].lower()}{action[1:]}".replace(" in this project.", ".")


def _from_the_cause(facts: Facts, own: Advice, action: str) -> Worded:
    summary = f"{own.fact} It says {code(own.quote, 160)}." if own.quote else own.fact
    line = f"{summary} {action}".strip()
    has_output = bool(own.quote) or _has_output(facts, line)
    rule = line if len(line) <= RULE_LENGTH and not has_output else ""
    return Worded(summary, action, line, rule, own.key, own.everywhere, own.avoided_by, has_output)


def _has_output(facts: Facts, sentence: str) -> bool:
    return not facts.is_typed and any(code(subject) in sentence for subject in facts.subjects)


def _needs_its_fact(facts: Facts, change: Change) -> bool:
    """`Use python3` is about one missing name. `Run it through uv` holds for more than this failure."""
    is_for_the_name = change.kind in ("program", "bare", "verb", "options") and not change.is_between_managers
    return is_for_the_name or (change.kind == "setup" and _CAUSES[facts.cause].lacks == "program")


def _after_the_fact(facts: Facts, change: Change) -> str:
    if change.steps:
        return f"Run {_steps(change)} first."
    if change.kind == "bare" and change.come == facts.subject:
        return f"Run {code(change.come)} directly, without {code(change.gone)}."
    if change.kind == "bare" or not change.come:
        return "Leave it out." if change.gone == facts.subject else f"Leave out {code(change.gone)}."
    if not change.gone:
        return f"Add {code(change.come)}."
    if change.kind != "program" and change.gone == facts.subject:
        return f"Use {code(change.come)}."
    return f"Use {code(change.come)} instead of {code(change.gone)}."


def _by_itself(facts: Facts, change: Change) -> tuple[str, str]:
    """One sentence, and the key of all failures that it avoids."""
    jobs, gone, come = facts.job(), code(change.gone), code(change.come)
    match change.kind:
        case "through":
            return _through(facts, change)
        case "variable":
            names = sorted(word.partition("=")[0] for word in change.come.split())
            return f"Run {jobs} with {come} set.", f"variable:{' '.join(names)}"
        case "directory":
            where = " or ".join(map(place, [change.come, *facts.places]))
            what = jobs if len(facts.jobs) == 1 else _programs(facts)
            return (
                f"Run {what} from {where}, not from {place(change.gone)}.",
                f"directory:{facts.program} {change.gone}",
            )
        case "program" if change.is_between_managers:
            return f"Use {come} instead of {gone} in this project.", f"manager:{change.come}"
        case "script":
            return f"Run {come} instead of {gone}.", f"script:{change.come}"
        case "program":
            return f"Use {come} instead of {gone} in this project.", f"instead:{change.gone} {change.come}"
        case "bare":
            return f"Run {come} directly, without {gone}.", f"without:{change.gone}"
        case "word":
            return _arguments(jobs, change), f"word:{change.gone} {change.come}"
        case "verb" | "options":
            return _arguments(jobs, change), f"arguments:{facts.jobs[0]} {change.gone} {change.come}"
    return _first(facts, change)


def _through(facts: Facts, change: Change) -> tuple[str, str]:
    words = [word for word in change.come.split() if not is_assignment(word)] or [change.come]
    key = f"through:{' '.join([base_name(words[0]), *words[1:2]])}"
    example = code(f"{change.come} {change.gone}")
    if change.come.startswith(PYTHON_RUNNERS):
        is_a_tool = change.gone.isidentifier() and not change.gone.startswith("python")
        as_in = f", as in {example}" if is_a_tool and change.come in PYTHON_RUNNERS else ""
        return f"Run Python and its tools through {code(change.come)}{as_in}.", key
    if change.gone and _programs(facts) == code(facts.program):
        return f"Run {code(facts.program)} as {example}.", key
    return f"Run {_programs(facts)} through {code(change.come)}.", key


def _programs(facts: Facts) -> str:
    return listed(list(dict.fromkeys(job.partition(" ")[0] for job in facts.jobs)), "and")


def _arguments(jobs: str, change: Change) -> str:
    if change.gone and change.come:
        with_what = "" if code(change.gone) == jobs else f" with {jobs}"
        return f"Use {code(change.come)} instead of {code(change.gone)}{with_what}."
    return f"Add {code(change.come)} to {jobs}." if change.come else f"Run {jobs} without {code(change.gone)}."


def _first(facts: Facts, change: Change) -> tuple[str, str]:
    steps = _steps(change) + (f" in {place(change.come)}" if change.come else "")
    last = change.steps[-1].split()
    if change.kind == "install" and last[0] != "npx" and last[1:2] in ([], ["install"], ["i"], ["ci"], ["sync"]):
        return f"In a fresh checkout or worktree, run {steps} first.", "first:install"
    topic = "build" if change.kind == "build" and "build" in change.steps[-1] else " ".join(last[:3]).partition("=")[0]
    return f"Run {steps} before {facts.job()}.", f"first:{topic}"


def _steps(change: Change) -> str:
    return ", then ".join(map(code, change.steps))

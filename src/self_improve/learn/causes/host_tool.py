"""One of the host's own tools has no such skill or agent, takes other arguments, or cannot reach a site."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rapidfuzz import fuzz

from self_improve.learn.case import Case, Finding
from self_improve.text.excerpt import code

if TYPE_CHECKING:
    from self_improve.text.failures.wordings import Family


FAMILIES: tuple[Family, ...] = ("no-such-tool", "tool-input", "unreachable")


def judge(case: Case) -> Finding:
    tool, name = case.call.event.tool, case.failure.subject
    again = case.next_use
    if case.failure.family == "unreachable":
        return Finding(f"{code(tool)} cannot fetch {code(name) if name else 'pages'} from this machine.", 1, None, True)
    if case.failure.family == "tool-input":
        finding = Finding(f"The {code(tool)} tool turned its arguments down: {code(_complaint(case), 130)}.")
        if again and again.event.argument_names != case.call.event.argument_names:
            finding.fix_words, finding.fix_call = (
                f"It worked with the arguments {code(again.event.argument_names)}.",
                again,
            )
        return finding
    if name == tool:
        return Finding(f"There is no {code(name)} tool here.")
    is_absent = "cannot be used" not in case.failure.line and "is not a" not in case.failure.line
    noun = (
        "skill" if "skill" in case.failure.line.lower() else "agent type" if "Agent" in case.failure.line else "command"
    )
    finding = Finding(
        f"There is no {code(name)} {noun} here." if is_absent else f"{code(tool)} cannot run {code(name)}."
    )
    if again and again.event.subject != name and fuzz.partial_ratio(name, again.event.subject) >= 85:
        finding.fix_words, finding.fix_call = f"Use {code(again.event.subject)}.", again
    return finding


def _complaint(case: Case) -> str:
    line = case.failure.line
    if '"message": "' in line:
        return line.partition('"message": "')[2].partition('"')[0]
    return line.rpartition("following issues: ")[2].rpartition("following issue: ")[2]

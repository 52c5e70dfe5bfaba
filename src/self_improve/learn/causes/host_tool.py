"""One of the host's own tools has no such skill or agent, takes other arguments, or cannot reach a site."""

from __future__ import annotations

from rapidfuzz import fuzz

from self_improve.events.excerpt import code
from self_improve.learn.calls import Call
from self_improve.learn.case import Case, Finding

FAMILIES = ("no-such-tool", "tool-input", "unreachable")


def judge(case: Case) -> Finding:
    tool, name = case.call.event.tool, case.failure.subject
    own = [call for call in case.later[:12] if call.event.agent == case.call.event.agent]
    again = next((call for call in own[:4] if call.event.tool == tool and call.worked), None)
    if case.failure.family == "unreachable":
        return Finding(f"{code(tool)} cannot fetch {code(name) if name else 'pages'} from this machine.", 1, None, True)
    if case.failure.family == "tool-input":
        finding = Finding(f"The {code(tool)} tool turned its arguments down: {code(_complaint(case), 130)}.")
        if again and _names(again) != _names(case.call):
            finding.fix, finding.fixed_by = f"It worked with the arguments {code(_names(again))}.", again
        return finding
    if name == tool:
        return Finding(f"There is no {code(name)} tool here.")
    finding = Finding(f"The {code(tool)} tool cannot run {code(name)} here.")
    if again and _subject(again) != name and fuzz.partial_ratio(name, _subject(again)) >= 85:
        finding.fix, finding.fixed_by = f"Use {code(_subject(again))}.", again
    return finding


def _complaint(case: Case) -> str:
    line = case.failure.line
    if '"message": "' in line:
        return line.partition('"message": "')[2].partition('"')[0]
    return line.rpartition("following issues: ")[2].rpartition("following issue: ")[2]


def _subject(call: Call) -> str:
    return call.event.text.rpartition("(")[0].strip()


def _names(call: Call) -> str:
    return call.event.text.rpartition("(")[2].rstrip(")") if call.event.action != "shell" else ""

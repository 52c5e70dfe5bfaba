"""A lesson as one line for a rules file. Its words come from the commands that the agent ran, never from output."""

from __future__ import annotations

import re

from self_improve.learn.case import Case, Finding
from self_improve.learn.difference import place
from self_improve.store.ledger.change import RULE_LENGTH
from self_improve.text.excerpt import code


def of_failure(case: Case, finding: Finding, fix_words: str) -> str:
    """Empty if the lesson neither says what to do nor states a fact."""
    fix, step = finding.fix, case.call.culprit
    if fix and step and fix.kind == "directory":
        was, now = (place(call.folder(it.folder)) for call, it in ((case.call, step), (fix.call, fix.step)))
        return f"Run {case.job} from {now}, not from {was}."
    if fix and fix.kind == "fixer":
        return f"Before {case.job}, {fix_words[0].lower()}{fix_words[1:].replace(' to correct them', '')}"
    whole = f"{finding.summary} {fix_words}".strip()
    is_own = finding.is_general or all(_was_typed(case, span) for span in re.findall(r"`([^`]+)`+", finding.summary))
    if is_own and "…" not in finding.summary and len(whole) <= RULE_LENGTH:
        return whole
    if not fix_words or fix_words.startswith(("This worked", "It worked")) or "…" in fix_words:
        return ""
    runner = re.fullmatch(r"Run it as `(.+) \S+`\.", fix_words)
    if runner and not case.host:
        return f"Run {case.job} through {code(runner[1])}."
    short = f"For {case.job}{' on ' + code(case.host) if case.host else ''}, {fix_words[0].lower()}{fix_words[1:]}"
    return short if len(short) <= RULE_LENGTH else ""


def _was_typed(case: Case, span: str) -> bool:
    event = case.call.event
    typed = f"{event.tool} {event.text} {case.call.folder(case.call.cwd)}/ .gitignore"
    return all(word in typed for word in span.split())

"""The default evaluator: four questions, answered from the files and the ledger."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from self_improve.recall.catalog import KnownEntry
from self_improve.reflect import recurrence
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import lines, places
from self_improve.store.ledger.change import Proposal
from self_improve.text.language.stance import rivals_of, stance

_BANNED = re.compile(
    r"(?i)\b(?:never|don'?t|do not|avoid)(?: us(?:e|ing)| run| call)? `?([\w-]+)`?(?= directly|[.,;]|$)"
)
_VAGUE = re.compile(
    r"(?i)avoid (?:this|that|the) (?:error|mistake|failure|problem)|be (?:more )?careful|try (?:it )?again"
    r"|\bretry\b[^`]*$|\binvestigate\b|double.check|make sure it works|fix (?:it|this|the error)"
)


def objection(reflection: Reflection, proposal: Proposal, known: KnownEntry) -> str:
    """Why a proposed rule that contradicts nothing is declined. Empty if it passes."""
    return (
        ("" if proposal.edit.old else _artefact(reflection, known))
        or _excess(reflection, proposal, known)
        or _regression(known)
    )


def standing_lines(reflection: Reflection, proposal: Proposal, *left_out: str) -> Iterator[tuple[str, str]]:
    """Each line that the host already loads, with its place, but not the rules of this entry or of those `left_out`."""
    markers = [lines.marker(entry_id) for entry_id in (proposal.entry_id, *left_out)]
    for file, text in reflection.loaded_beside(proposal).items():
        for where, line, words in _lines_of(str(file), text):
            if not any(marker in line for marker in markers):
                yield where, words


@lru_cache(maxsize=32)
def _lines_of(file: str, text: str) -> list[tuple[str, str, str]]:
    """The lines of a file: each with its place, as it stands, and without its comments."""
    shown = places.shown(file)
    return [
        (f"{shown}#{number}", line, re.sub(r"<!--(?:(?!<!--).)*?-->", "", line).strip())
        for number, line in enumerate(text.split("\n"), 1)
        if 3 < len(line) < 1000
    ]


def advice(rule: str, known: KnownEntry) -> str:
    """Of a rule that first says what fails, the part that says what to do."""
    fix = known.entry.fix if known.entry.kind == "error" else ""
    return fix if fix and fix in rule else rule


def contradiction(reflection: Reflection, proposal: Proposal, known: KnownEntry) -> str:
    """Which loaded line a proposed rule contradicts, as the reason to decline it. Empty if none."""
    is_error = known.entry.kind == "error"
    if is_error and not known.entry.fix:
        return ""  # It gives no advice.
    words = advice(proposal.rule, known)
    own, chosen = stance(words), _bare_choices(words, is_error)
    for where, line in standing_lines(reflection, proposal):
        # "Use Python 3.12" is about the language, not about the name of a command.
        is_comparable = not is_error or "`" in line or line.islower()
        if (is_comparable and own.opposes(stance(line))) or _rules_out(line, chosen):
            return f"it contradicts {where}: {line[:120]}"
    return ""


def _bare_choices(words: str, is_error: bool) -> set[str]:
    """The terms that advice recommends with no condition: the commands in a fix, or what a short sentence wants."""
    own = stance(words)
    if not is_error:
        return set(own.wants) if len(own.topic) <= 3 else set()
    named: set[str] = set()
    for span in re.findall(r"`([^`]+)`", words):
        named |= stance(span).topic
    return named & own.wants


def _rules_out(line: str, chosen: set[str]) -> bool:
    """Whether a line bans one of the chosen terms, or prefers a rival of one."""
    wanted = stance(line).wants
    if any(rivals_of(term) & wanted for term in chosen - wanted):
        return True
    return not chosen.isdisjoint(_banned_in(line))


@lru_cache(maxsize=1024)
def _banned_in(line: str) -> frozenset[str]:
    return frozenset(term for word in _BANNED.findall(line) for term in stance(word).topic)


def _artefact(reflection: Reflection, known: KnownEntry) -> str:
    if known.entry.kind != "error" or known.entry.get("priority") == "critical":
        return ""
    # Failures that one fix ended, or that none did, are one episode however often the agent tried. So is a `log`.
    episodes = set()
    for seen in recurrence.recent(known, reflection):
        episodes.add((seen.session, seen.event if seen.found_by == "log" else seen.fix_event))
    if len(episodes) < reflection.settings["rule_occurrences"]:
        return f"it may be a burst of retries: {len(known.evidence)} failures, but only {len(episodes)} episodes"
    return ""


def _excess(reflection: Reflection, proposal: Proposal, known: KnownEntry) -> str:
    own = stance(advice(proposal.rule, known))
    if _VAGUE.search(proposal.rule) or not own.topic:
        return "it neither says what to do nor states a fact"
    for where, line in standing_lines(reflection, proposal) if proposal.kind == "rule" else ():
        if proposal.rule in line or own.stands_in(stance(line)):
            return f"{where} says it already: {line[:120]}"
    return ""


def _regression(known: KnownEntry) -> str:
    worked, failed = known.times("contradicted"), known.times("fix failed")
    if worked and 4 * worked > len(known.evidence):
        return f"it could stop what works: the command that it warns of has worked {worked} time(s)"
    return f"its fix has failed {failed} times" if failed > 1 else ""

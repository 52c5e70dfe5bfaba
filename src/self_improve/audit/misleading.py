"""Finds the lines that the agent obeyed, and then failed by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from self_improve.audit import mistakes
from self_improve.audit.blame import Blamer
from self_improve.audit.finding import Finding
from self_improve.audit.instruction_files import FileLine, Instructions
from self_improve.audit.project_tree import ProjectTree
from self_improve.events import clock
from self_improve.recall.catalog import KnownEntry
from self_improve.store.ledger.judged_lines import JudgedLine
from self_improve.store.ledger.lesson import Evidence
from self_improve.store.ledger.sighting import Sighting
from self_improve.text.language.plurals import count

_LINES_A_FILE = 3
"""For one mistake. The next audit shows the others."""
_SAMPLES = 2


def findings(
    instructions: Instructions,
    tree: ProjectTree,
    sightings: list[Sighting],
    entries: list[KnownEntry],
    judged: list[JudgedLine],
) -> Iterator[Finding]:
    """`sightings` and `entries` are the project's."""
    blamer = Blamer(instructions, tree)
    for mistake in mistakes.among(sightings, entries):
        in_a_file: Counter[str] = Counter()
        for at, why, mended in blamer.lines_behind(mistake):
            in_a_file[at.file.name] += 1
            if in_a_file[at.file.name] <= _LINES_A_FILE:
                yield _finding(at, why, mended, mistake.sightings, list(mistake.entries))
    for answer in (one for one in judged if one.kind == "misleads" and one.line in instructions.by_name):
        yield from _of_the_judge(answer, instructions.by_name[answer.line], entries)


def _finding(
    at: FileLine, why: str, mended: str | None, failures: Sequence[Sighting | Evidence], entries: list[str]
) -> Finding:
    sessions = count(len({seen.session for seen in failures}), "session")
    evidence = [f"The agent did as it says, and {count(len(failures), 'call')} failed in {sessions}."]
    latest = {seen.context: seen for seen in failures}
    evidence += [f"{clock.day(seen.time)} {seen.context}: {seen.error}" for seen in list(latest.values())[-_SAMPLES:]]
    mended = None if mended == at.line.text else mended
    return Finding("misleads", at, why, evidence, len(failures), failures[-1].time, mended, entries=entries)


def _of_the_judge(answer: JudgedLine, at: FileLine, entries: list[KnownEntry]) -> Iterator[Finding]:
    """The failures of the lessons that have the cited calls count too, also those that came later."""
    calls = set(answer.calls.split())
    behind = [known for known in entries if known.is_live and any(item.event in calls for item in known.evidence)]
    failures = {item.event: item for known in behind for item in known.evidence if item.kind == "error"}
    if failures and not any(known.contradictions for known in behind):
        mended = answer.mended(at.line.text)
        in_order = sorted(failures.values(), key=lambda item: item.time)
        finding = _finding(at, answer.why, mended, in_order, [known.name for known in behind])
        finding.is_judged = True
        yield finding

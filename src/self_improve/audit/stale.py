"""Finds the lines whose script, task or path is gone."""

from __future__ import annotations

from self_improve.audit import gone_tasks
from self_improve.audit.finding import Finding
from self_improve.audit.gone import Gone, mended
from self_improve.audit.gone_paths import Paths
from self_improve.audit.instruction_files import Instructions
from self_improve.audit.project_tree import ProjectTree
from self_improve.store.ledger.judged_lines import JudgedLine
from self_improve.text.excerpt import code


def findings(instructions: Instructions, tree: ProjectTree, judged: list[JudgedLine]) -> list[Finding]:
    """A missing path that the rules are unsure of counts if the judge has called it stale."""
    paths, confirmed = Paths(tree), {one.line: one.old for one in judged if one.kind == "stale"}
    found: dict[tuple[str, str], Finding] = {}
    distinct = []
    for at in (at for at in instructions.lines() if at.file.is_of_the_project):
        gone, path = [*gone_tasks.of(at, tree), *paths.gone(at)], confirmed.get(at.name)
        is_judged = False
        if not gone and path and path in paths.missing(at):
            gone, is_judged = [Gone(path, f"There is no {code(path)}.")], True
        if not gone:
            continue
        why = " ".join(dict.fromkeys(one.why for one in gone))
        finding = Finding("stale", at, why, mended=mended(at, gone), is_judged=is_judged)
        earlier = [found.get((at.file.name, one.name)) for one in gone]
        if finding.mended is None and all(earlier) and earlier[0]:  # It adds nothing but its place.
            earlier[0].evidence = [*earlier[0].evidence, f"Line {at.line.number} names it too."]
            continue
        found |= {(at.file.name, one.name): finding for one in gone}
        distinct.append(finding)
    return distinct

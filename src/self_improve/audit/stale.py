"""Finds the lines whose script, task or path is gone."""

from __future__ import annotations

from collections.abc import Iterator

from self_improve.audit import gone_tasks
from self_improve.audit.finding import Finding
from self_improve.audit.gone import Gone, mended
from self_improve.audit.gone_paths import Paths
from self_improve.audit.instruction_files import Instructions
from self_improve.audit.project_tree import ProjectTree
from self_improve.store.ledger.judged_lines import JudgedLine
from self_improve.text.excerpt import code


def findings(instructions: Instructions, tree: ProjectTree, judged: list[JudgedLine]) -> Iterator[Finding]:
    """A missing path that the rules are unsure of counts if the judge has called it stale."""
    paths, confirmed = Paths(tree), {one.line: one.old for one in judged if one.kind == "stale"}
    for at in (at for at in instructions.lines() if at.file.is_of_the_project):
        gone, path = [*gone_tasks.of(at, tree), *paths.gone(at)], confirmed.get(at.name)
        is_judged = False
        if not gone and path and path in paths.missing(at):
            gone, is_judged = [Gone(path, f"There is no {code(path)}.")], True
        if gone:
            why = " ".join(dict.fromkeys(one.why for one in gone))
            yield Finding("stale", at, why, mended=mended(at, gone), is_judged=is_judged)

"""The part of a request that has the judge audit a project's instruction files."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import Path

from self_improve.audit import broken, instruction_files
from self_improve.audit.gone_paths import Paths
from self_improve.audit.instruction_files import FileLine, Instructions
from self_improve.audit.project_tree import ProjectTree
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.hosts import table
from self_improve.store.ledger.flags import About, Subject
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.instructions import mentions, rules

TITLE = "INSTRUCTION FILES"
BYTES = 30_000
_LONGEST = 300
_TREE = "│├└┌"
"""How the lines of a drawing begin."""


class Files:
    """The instruction files that some hosts load for a project. Another host's memory is not for their model."""

    def __init__(self, root: str, hosts: Collection[str] = table.NAMES) -> None:
        self.root, self.tree = root, ProjectTree(Path(root))
        named = [table.named(name) for name in table.NAMES if name in hosts]
        self.instructions: Instructions = instruction_files.of(self.tree, named, [])

    def rules(self, book: Ledger) -> list[broken.Rule]:
        """Those whose Check the judge wrote."""
        return [
            rule for rule in broken.rules_in(self.instructions, [], book.judged_lines.of(self.root)) if rule.is_judged
        ]

    def text(self) -> str:
        """The files of instructions come before memory and skills, and what does not fit is left out."""
        in_order = (at for role in ("instructions", "memory", "skill") for at in self.instructions.lines(role))
        lines = [at for at in in_order if at.file.is_of_the_project and at.line.words[0] not in _TREE]
        if sum(len(at.line.words) + len(at.name) for at in lines if at.file.role == "instructions") > BYTES:
            lines = list(filter(_is_telling, lines))
        parts, left = [], BYTES
        for part in _parts([at for at in lines if at.file.role != "skill" or _is_telling(at)], Paths(self.tree)):
            left -= len(part.encode(errors="replace"))
            if left < 0:
                break
            parts.append(part)
        return "\n".join(parts)


def _is_telling(at: FileLine) -> bool:
    """Whether a line names a command or a path, or sounds like a rule. Of long files, the judge gets only those."""
    return bool(at.line.is_code or "`" in at.line.words or rules.may_be_a_rule(at.line) or mentions.paths(at.line))


def _parts(lines: list[FileLine], paths: Paths) -> Iterator[str]:
    for file, in_the_file in groupby(lines, key=lambda at: at.file):
        yield f"## {one_line(file.name, 200)}"
        for heading, own in groupby(in_the_file, key=lambda at: at.line.heading):
            yield f"### {one_line(redacted(heading), 100)}"
            for at in own:
                missing = [path for path in paths.missing(at) if not mentions.is_an_example(at.line, path)]
                remarks = [f" (missing: {', '.join(missing[:3])})"] if missing else []
                remarks += [" (has a check)"] if rules.is_covered(at.line) else []
                words = one_line(redacted(at.line.words), _LONGEST)
                yield f"[{at.name}] {'$ ' if at.line.is_code else ''}{words}{''.join(remarks)}"


def this_week(root: str) -> Subject:
    """The flag that says that the judge has audited the project's files this week. It does so no more often."""
    return About.AUDIT.of(digest(root), int(clock.now() // (7 * clock.DAY)))

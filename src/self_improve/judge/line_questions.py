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
        paths, parts, left = Paths(self.tree), [], BYTES
        lines = (at for role in ("instructions", "memory", "skill") for at in self.instructions.lines(role))
        for part in _parts([at for at in lines if at.file.is_of_the_project and _is_worth_reading(at)], paths):
            left -= len(part.encode(errors="replace"))
            if left < 0:
                break
            parts.append(part)
        return "\n".join(parts)


def _is_worth_reading(at: FileLine) -> bool:
    """A line that names nothing and asks for nothing cannot be wrong in a way that the judge could show."""
    line = at.line
    if line.is_code:
        return line.words[0].isascii()
    return bool("`" in line.words or rules.may_be_a_rule(line) or mentions.paths(line))


def _parts(lines: list[FileLine], paths: Paths) -> Iterator[str]:
    for file, in_the_file in groupby(lines, key=lambda at: at.file):
        yield f"## {one_line(file.name, 200)}"
        for heading, own in groupby(in_the_file, key=lambda at: at.line.heading):
            yield f"### {one_line(redacted(heading), 100)}"
            for at in own:
                missing = paths.missing(at) if not mentions.is_an_example(at.line, at.line.words) else []
                remarks = [f" (missing: {', '.join(missing[:3])})"] if missing else []
                remarks += [" (has a check)"] if rules.is_covered(at.line) else []
                words = one_line(redacted(at.line.words), _LONGEST)
                yield f"[{at.name}] {'$ ' if at.line.is_code else ''}{words}{''.join(remarks)}"


def this_week(root: str) -> Subject:
    """The flag that says that the judge has audited the project's files this week. It does so no more often."""
    return About.AUDIT.of(digest(root), int(clock.now() // (7 * clock.DAY)))

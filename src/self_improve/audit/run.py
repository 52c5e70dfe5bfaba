"""One audit of a checkout's instruction files. Each finding becomes a proposal, which waits for the user."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from self_improve.audit import broken, conflicts, instruction_files, misleading, proposals, stale
from self_improve.audit.finding import id_of
from self_improve.audit.instruction_files import Instructions
from self_improve.audit.project_tree import ProjectTree
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.hosts import table
from self_improve.recall import guards, line_guards, selection
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.change import Guard, Proposal
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.sighting import Sighting

_ORDER = ("misleads", "broken", "conflicts", "stale")
_SHORT_RUN = 5
"""How many of the latest sessions tell what has failed, and which rule has been broken, since the last audit."""


@dataclass
class Audited:
    findings: list[Proposal]
    """The worst first, without those that the user has rejected."""
    files: int
    unread: list[str]


def audit(
    book: Ledger, project: Project, tree: ProjectTree, entries: list[KnownEntry], is_thorough: bool = True
) -> Audited:
    """Saves the proposals, so hold the writer's lock or give it a scratch ledger. `entries` are the project's.

    Git's history and a whole dry run take seconds. Unless `is_thorough`, they are gone through once a day, after a
    change to the files, and for what the latest sessions have failed at or broken.
    """
    bases = dict.fromkeys((tree.top, workspace.for_writing(project).base))
    notes = [file for base in bases for file in sorted(base.glob("memory/permanent/*.md"))]
    instructions = instruction_files.of(tree, table.every(), notes)
    earlier = {one.id: one for one in book.journal.proposals().values() if one.finding and one.project == project.root}
    if not instructions.files and not earlier:
        return Audited([], 0, instructions.unread)
    if tree.refusal:
        is_thorough = False  # The lines that were stale stay so, until git can tell again.
    elif _is_the_first_today(book, project, instructions):
        is_thorough = True
    search = _Search(book, project, tree, instructions, entries)
    drafts = search.drafts(earlier, is_thorough)
    proposals.keep(book, drafts, earlier)
    proposals.offer_adoption(book, project, instructions, search.guarded)
    proposals.note_the_neighbours(book, project, instructions)
    waiting = [one for one in book.journal.waiting(project.root) if one.finding]
    return Audited(sorted(waiting, key=rank), len(instructions.files), instructions.unread)


def _is_the_first_today(book: Ledger, project: Project, instructions: Instructions) -> bool:
    """Whether no audit has seen these files today, with what the judge has said about them. From now on one has."""
    flags = book.flags()
    reviews = len(About.CHECK_REVIEW.accepted_in(flags))
    state = (instructions.version, book.judged_lines.of(project.root), reviews, clock.day(clock.now()))
    subject = About.AUDIT.of("rules", digest(project.root), digest(repr(state)))
    if subject in flags:
        return False
    book.drop_flags(About.AUDIT.of("rules", digest(project.root), ""))  # Or each day would leave a row for good.
    book.set_flag(subject, True)
    return True


def rank(proposal: Proposal) -> tuple[int, int, str, int]:
    """The lowest is the worst finding."""
    assert proposal.finding
    return _ORDER.index(proposal.finding.kind), -proposal.finding.count, proposal.finding.name, proposal.finding.line


class _Search:
    def __init__(
        self, book: Ledger, project: Project, tree: ProjectTree, instructions: Instructions, entries: list[KnownEntry]
    ) -> None:
        self._book, self._root, self._tree, self._instructions = book, project.root, tree, instructions
        self._origin, self._entries = project.origin, entries
        self._breaches = broken.Breaches(book, tree, project.root)
        self._judged = book.judged_lines.of(project.root)
        live = [known for known in entries if known.is_live and known.entry.kind != "feature"]
        self._advice = [known for known in selection.settled(live).served if known.is_standing]
        approved = [change.proposal for change in book.journal.in_force("guard")]
        self.guarded: set[Guard] = {guard for _, guard in guards.served(approved, live, has_other_readers=False)}
        self.guarded |= {held.guard for held in line_guards.in_force(approved, project.root, str(tree.top))}

    def drafts(self, earlier: dict[str, Proposal], is_thorough: bool) -> list[Proposal]:
        """One for each line at most, but a rule that is broken may be wrong in another way too."""
        instructions, tree = self._instructions, self._tree
        failures = self._failures(earlier, is_thorough)
        misled = misleading.findings(instructions, tree, failures, self._entries, self._judged)
        found = sorted(misled, key=lambda finding: (finding.mended is None, finding.is_judged, -finding.count))
        found += conflicts.findings(instructions, tree, self._advice, self._judged)
        found += stale.findings(instructions, tree, self._judged) if is_thorough else ()
        by_line = {finding.at.name: finding for finding in reversed(found)}
        rules = broken.rules_in(instructions, self._advice, self._judged)
        due = rules if is_thorough else list(self._broken_lately(rules, earlier))
        breaches = self._breaches.findings(due, self.guarded)
        now = clock.now()
        drafts = [proposals.of(finding, self._root, now) for finding in (*by_line.values(), *breaches)]
        if is_thorough:
            return drafts
        unchanged = {id_of(self._root, "stale", at) for at in instructions.lines() if at.name not in by_line}
        unchanged |= {id_of(self._root, "broken", rule.at) for rule in rules if rule.guard not in self.guarded}
        unchanged -= {draft.id for draft in drafts}
        return [*drafts, *(old for old in earlier.values() if old.id in unchanged and old.status == "waiting")]

    def _failures(self, earlier: dict[str, Proposal], is_thorough: bool) -> list[Sighting]:
        """Those for which a line may be to blame. An earlier finding may rest on any, and has to be found again."""
        standing = (one.finding for one in earlier.values() if one.status in ("waiting", "rejected"))
        needs_all = is_thorough or any(finding and finding.kind == "misleads" for finding in standing)
        met_in = None if needs_all else self._book.latest_sessions(self._root, _SHORT_RUN)
        return [seen for seen in self._book.sightings.of_failures(self._root, met_in) if seen.origin == self._origin]

    def _broken_lately(self, rules: list[broken.Rule], earlier: dict[str, Proposal]) -> Iterator[broken.Rule]:
        """The rules for which there may be new evidence."""
        with_a_check = [rule for rule in rules if rule.check and rule.guard not in self.guarded]
        runs = dict(zip(map(id, with_a_check), self._breaches.dry_runs(with_a_check, _SHORT_RUN), strict=True))
        for rule in rules:
            old = earlier.get(id_of(self._root, "broken", rule.at))
            times = [stop.time for stop in self._breaches.among(rule, runs[id(rule)])] if id(rule) in runs else []
            times += self._breaches.complaints(rule)
            if max(times, default=0) > (old.finding.latest if old and old.finding else 0):
                yield rule

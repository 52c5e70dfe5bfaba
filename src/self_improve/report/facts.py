"""Everything that the report says. `--json` prints this, and the page adds nothing to it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from self_improve.events import clock
from self_improve.recall import catalog
from self_improve.recall.repairs import Log
from self_improve.report import context, hook_time, lessons, rates, repeats
from self_improve.report.text import shown
from self_improve.store.disk import lines, places
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.problem import Problem
from self_improve.store.state import pending

_REPEATS = 8


@dataclass(frozen=True)
class Waiting:
    id: str
    kind: str
    title: str
    reason: str
    risk: str
    project: str
    evidence: list[str]
    diff: str


@dataclass(frozen=True)
class Facts:
    project: str | None
    made: str
    is_drained: bool
    sessions: int
    total: rates.Rate | None
    failure_rate: rates.Change
    period: str
    periods: list[rates.Period]
    repeats: list[repeats.Repeat]
    lessons: list[lessons.Row]
    proposals: list[Waiting]
    context: context.Context
    time: hook_time.Timing
    repaired: int
    """How many calls repairs have changed, without those that they failed on."""


def gather(project: Project | None, workspaces: list[Workspace], today: date, whole: bool = False) -> Facts:
    """With no project, of all. With `whole`, the workspaces' entries count whatever their scope."""
    root = project.root if project else None
    with ledger.reading() as book:
        everywhere = book.tally.sessions()
        sessions = [session for session in everywhere if root in (None, session.project)]
        session_days = [session_day for session in sessions for session_day in book.tally.session_days(session.id)]
        found = (known for known in catalog.load(workspaces, today, book).known if known.entry.status != "example")
        entries = [
            known
            for known in found
            if known.entry.kind != "feature" and (whole or not project or known.applies_in(project))
        ]
        mistakes = {
            (item.session, item.event): item.time for known in entries for item in repeats.mistakes(known, root)
        }
        waiting = book.journal.waiting(root) if root else book.journal.proposals().values()
        return Facts(
            shown(project.name) if project else None,
            clock.minute(clock.now()),
            pending.is_drained(),
            len(sessions),
            rates.rate(session_days),
            rates.change(rates.latest(book.tally, sessions)),
            *rates.periods(session_days, list(mistakes.values())),
            repeats.costliest(entries, root, _REPEATS),
            lessons.rows(book, entries, everywhere, root),
            [_waiting(proposal) for proposal in waiting if proposal.status == "waiting"],
            context.context(book, sessions, root),
            hook_time.timing(book.tally, sessions),
            Log(project).calls(),
        )


def _waiting(proposal: Proposal) -> Waiting:
    reason = proposal.reason
    try:
        diff = lines.diff(proposal.edit).replace(proposal.edit.file, places.shown(proposal.edit.file), 2)
    except (OSError, Problem) as error:
        diff, reason = "", f"Its file cannot be read: {error}"
    return Waiting(
        shown(proposal.id),
        shown(proposal.kind),
        shown(proposal.title),
        shown(reason),
        shown(proposal.risk),
        shown(Project(proposal.project).name) if proposal.project else "everywhere",
        [shown(line, 200) for line in proposal.evidence],
        shown(diff, 6000),
    )

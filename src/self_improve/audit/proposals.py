"""Turns findings into proposals, and keeps those in the ledger from one audit to the next."""

from __future__ import annotations

import os
from collections.abc import Container
from dataclasses import replace

from self_improve.audit.finding import Finding, id_of
from self_improve.audit.instruction_files import FileLine, Instructions
from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.store.disk.lines import Edit, mark_above
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.change import Guard, LineFinding, LineGuard, Proposal, ProposalKind
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.instructions import local_details, published, rules
from self_improve.text.language.plurals import count
from self_improve.text.redaction.redact import redact

_HELD: dict[ProposalKind, str] = {
    "mend": "it changes a line that somebody wrote",
    "guard": "a guard changes what can run",
    "finding": "only you can tell how the line should read",
}
_ADOPTION = "adoption"


def _kind_for(finding: Finding) -> ProposalKind:
    """A guard and an edit store their line as it stands, so a line with a secret gets neither."""
    line = finding.at.line
    if finding.check and not _has_a_secret(line.whole):
        return "guard"
    if finding.mended is None or _has_a_secret(line.text, finding.mended):
        return "finding"
    brings_a_local_detail = local_details.are_in(finding.mended) and not local_details.are_in(line.text)
    return "finding" if finding.at.file.is_shared and brings_a_local_detail else "mend"


def _has_a_secret(*texts: str) -> bool:
    return any(redact(text) != text for text in texts)


def of(finding: Finding, project: str, time: float) -> Proposal:
    at, kind = finding.at, _kind_for(finding)
    about = LineFinding(finding.kind, str(at.file.path), at.file.name, at.line.number, finding.count, finding.latest)
    text = one_line(redacted(rules.said_by(at.line)), 300) if finding.check and at.line.is_code else ""
    about.text, about.entries, about.is_judged = text or at.quoted, finding.entries, finding.is_judged
    title = one_line(redacted(f"{about.summary}. {finding.why}"), 400)
    evidence = [one_line(redacted(line.replace(project + os.sep, "")), 400) for line in finding.evidence]
    proposal = Proposal(id_of(project, finding.kind, at), kind, title, project, f"line.{at.name}", evidence, 1, "high")
    proposal.finding, proposal.weight, proposal.time = about, finding.count, time
    proposal.held = proposal.reason = _HELD[kind]
    if kind == "mend":
        proposal.edit = Edit(str(at.file.path), finding.mended or "", at.line.text)
        proposal.edit.below = mark_above(at.file.text, at.line.number)
    elif kind == "guard":
        proposal.lines = [_guard_of(at, finding.check, proposal.id)]
    return proposal


def _guard_of(at: FileLine, check: str, name: str) -> LineGuard:
    others = [
        rules.mark_of(other.line)
        for other in at.file.lines
        if other.line.is_first and other.line.whole != at.line.whole
    ]
    return LineGuard(name, at.file.name, at.line.whole, check, at.file.paths, sorted(set(others)))


def keep(book: Ledger, drafts: list[Proposal], earlier: dict[str, Proposal]) -> None:
    """A finding that the user has rejected returns only with more than twice the calls."""
    for draft in drafts:
        old = earlier.get(draft.id)
        if not (old and old.status == "rejected" and draft.weight <= 2 * old.weight):
            book.journal.save(replace(draft, time=old.time) if old else draft)
    found = {draft.id for draft in drafts}
    for old in earlier.values():
        if old.status == "waiting" and old.id not in found:
            book.journal.drop(old)


def offer_adoption(book: Ledger, project: Project, instructions: Instructions, guarded: Container[Guard]) -> None:
    """Proposes one guard for all the Checks that teammates have published, and that this user was not asked about."""
    offers = [one for one in book.journal.proposals().values() if one.is_an_adoption and one.project == project.root]
    decided = {line.check for offer in offers if offer.status != "waiting" for line in offer.lines}
    flags, found = book.flags(), dict[Guard, LineGuard]()
    blocks = {file: published.items(file.text) for file in instructions.files if file.is_of_the_project}
    for at in (at for file, items in blocks.items() if items for at in file.lines if at.line.text in items):
        check = rules.check_of(at.line)
        is_the_users_own = flags.get(About.PUBLISHED.of(digest(at.line.text)))
        if check and check not in decided and not is_the_users_own and not _has_a_secret(at.line.text, at.line.whole):
            line = _guard_of(at, check, id_of(project.root, "broken", at))
            found.setdefault(line.guard, line)
    new = [line for guard, line in found.items() if guard not in guarded]
    name = digest(f"{project.root} {sorted(line.check for line in new)}")[:12]
    for offer in offers:
        if offer.status == "waiting" and offer.id != name:
            book.journal.drop(offer)
    if new:
        evidence = [one_line(f"{line.file}: {line.check}", 500) for line in new]
        title, held = f"Adopt the repository's {count(len(new), 'guard')}", _HELD["guard"]
        time = next((offer.time for offer in offers if offer.id == name), clock.now())
        offer = Proposal(name, "guard", title, project.root, _ADOPTION, evidence, 1, "high", reason=held, held=held)
        book.journal.save(replace(offer, lines=new, time=time))


def note_the_neighbours(book: Ledger, project: Project, instructions: Instructions) -> None:
    """Notes the lines that have come to stand beside a guard's line, so that none is later taken for its rewording."""
    files = {file.name: file for file in instructions.files}
    for change in (change for change in book.journal.in_force("guard") if change.proposal.project == project.root):
        for guard in (guard for guard in change.proposal.lines if guard.file in files):
            for at in (at for at in files[guard.file].lines if at.line.whole == guard.words):
                guard.others = sorted({*guard.others, *_guard_of(at, guard.check, guard.id).others})
        book.journal.save(change)

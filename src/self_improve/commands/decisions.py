"""What `approve`, `reject` and `review` do with a proposal."""

from dataclasses import replace

from self_improve.commands import guard_wiring
from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.recall.guards import as_written
from self_improve.reflect import changes, generalise, outstanding
from self_improve.reflect.reflection import Reflection
from self_improve.store.entries.workspace import Project
from self_improve.store.problem import Problem, Refused
from self_improve.store.state import index


def decide(here: Here, proposal_id: str, approved: bool) -> None:
    with changes.writing() as book:
        proposal = book.journal.proposal(proposal_id)
        if not proposal:
            raise Problem(f"There is no proposal {proposal_id}. `self-improve-hook proposals` lists them.")
        if proposal.status == "applied":
            raise Refused(
                f"{proposal_id} has been applied already. `self-improve-hook history` shows how to roll it back."
            )
        reflection = Reflection(book, Project(proposal.project) if proposal.project else here.project, attended=True)
        known = reflection.subject_of(proposal)
        guards_a_check = proposal.guard is not None and not proposal.guard.is_learned
        if not approved:
            book.journal.save(replace(proposal, status="rejected", reason="you rejected it"))
            say(f"{proposal_id}: rejected. It returns only with new evidence.")
        elif proposal.entry_id and proposal.kind != "removal" and not (known and known.is_live):
            raise Refused(f"{proposal.entry_id} has been retired or deleted since. Run `self-improve-hook reflect`.")
        elif proposal.kind == "global" and proposal.id not in {
            proposal.id for proposal in generalise.proposals(reflection)
        }:
            raise Refused(f"The entries behind {proposal_id} have changed since. Run `self-improve-hook reflect`.")
        elif known and guards_a_check and as_written(known) != proposal.guard:
            raise Refused(f"The Check of {proposal.entry_id} has changed since. Run `self-improve-hook reflect`.")
        elif known and known.entry.status == "promoted" and proposal.kind == "rule" and not proposal.edit.old:
            raise Refused(f"{proposal.entry_id} has a rule already. Run `unpromote {proposal.entry_id}` first.")
        else:
            if known and known.is_withheld and not guards_a_check:
                book.set_flag(known.approval_key, True)
            change = changes.apply(book, proposal, by="user")
            where = f" to {path(proposal.edit.file)}" if proposal.edit.file else ""
            say(f"{proposal_id}: applied{where}. `self-improve-hook rollback --id {change.id}` undoes it.")
        outstanding.update(reflection)
    index.invalidate_all()
    for remark in guard_wiring.for_edits(here) if proposal.kind == "guard" else ():
        say(remark)

"""What `approve`, `reject` and `review` do with the user's answer about an item that waits."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from self_improve.commands import edit, guard_wiring, review_items
from self_improve.commands.here import Here
from self_improve.commands.output import path, say
from self_improve.commands.review_items import Item, Proposed
from self_improve.drain import drain, entry_files
from self_improve.recall.guards import as_written
from self_improve.recall.possible_corrections import Correction
from self_improve.recall.review_questions import Question
from self_improve.reflect import changes, generalise, outstanding, retractions
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import locks
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Problem, Refused
from self_improve.store.state import index


def decide_by_id(here: Here, accepted: Sequence[str], rejected: Sequence[str], text: str | None) -> set[str]:
    """Returns their whole ids. If one id is wrong, nothing is decided."""
    answers: dict[str, tuple[Item, bool]] = {}
    for names, is_accepted in ((accepted, True), (rejected, False)):
        for name in names:
            item = review_items.named(here, name)
            if answers.setdefault(item.id, (item, is_accepted))[1] != is_accepted:
                raise Problem(f"{item.id} is both accepted and rejected. Nothing changed.")
    for item, is_accepted in answers.values():
        decide(here, item, is_accepted, text if is_accepted else None)
    return set(answers)


def decide(here: Here, item: Item, is_accepted: bool, text: str | None) -> None:
    """`text` has the user's own words for its lesson, if they gave any."""
    words = "" if text is None else edit.checked(text)
    if is_accepted and here.is_an_agent and isinstance(item, Question) and item.is_from_feedback:
        raise Refused(
            f"{item.id} has a stranger's words, so only the user can accept it: in their own terminal, or with our "
            "slash command's `accept`."
        )
    if words and not review_items.can_be_reworded(item):
        raise Problem(f"{item.id} has no lesson's words to change. Leave them out.")
    if isinstance(item, Proposed):
        _decide_a_proposal(here, item.id, is_accepted)
        if words:
            edit.reword(here, item.proposal.entry_id, words)
    elif item.correction and is_accepted:
        _take_the_old_advice_back(here, item.id, item.correction)
    elif item.lost:
        _decide_a_loss(item, is_accepted)
    else:
        _decide_a_question(here, item, is_accepted, words)


def dismiss(here: Here, items: list[Item]) -> None:
    """Takes them off the list until there is new evidence. Nothing is approved, and nothing in force ends."""
    staying = [item for item in items if isinstance(item, Question) and not item.can_be_dismissed]
    with changes.writing() as book:
        for item in items:
            if isinstance(item, Question):
                for subject in item.dismissal:
                    book.set_flag(subject, True)
            elif (proposal := book.journal.proposal(item.id)) and proposal.status == "waiting":
                book.journal.save(replace(proposal, status="rejected", reason="you dismissed it"))
        outstanding.update(Reflection(book, here.project, attended=True))
    index.invalidate_all()
    say(f"Dismissed {len(items) - len(staying)}. Each returns only with new evidence.")
    if staying:
        ids = ", ".join(item.id for item in staying)
        say(f"Still waiting, since a conflict or a lost lesson needs a yes or a no: {ids}")


def _decide_a_proposal(here: Here, proposal_id: str, approved: bool) -> None:
    with changes.writing() as book:
        proposal = book.journal.proposal(proposal_id)
        if not proposal:
            raise Problem(f"There is no proposal {proposal_id}. `self-improve-hook review` lists what waits.")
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
        elif proposal.is_of_an_audit:
            _apply(book, _as_it_applies_here(here, proposal))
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
            _apply(book, proposal)
        outstanding.update(reflection)
    index.invalidate_all()
    for remark in guard_wiring.for_edits(here) if proposal.kind == "guard" else ():
        say(remark)


def _apply(book: Ledger, proposal: Proposal) -> None:
    change = changes.apply(book, proposal, by="user")
    where = f" to {path(proposal.edit.file)}" if proposal.edit.file else ""
    say(f"{proposal.id}: applied{where}. `self-improve-hook rollback --id {change.id}` undoes it.")


def _as_it_applies_here(here: Here, proposal: Proposal) -> Proposal:
    """A worktree has its own copy of an instruction file, and the edit goes into the one that the user is in."""
    found = proposal.finding
    if found and proposal.kind == "finding":
        raise Refused(f"{proposal.id} has nothing to apply. Change {found.name}:{found.line} yourself, or reject it.")
    if found and found.is_judged and here.is_an_agent:
        raise Refused(f"A model worded {proposal.id}, so only the user can accept it: in a terminal, or with `accept`.")
    is_in_the_checkout = found and not os.path.isabs(os.path.expanduser(found.name))
    if not (found and proposal.edit.file and is_in_the_checkout and proposal.project == here.project.root):
        return proposal
    file = Path(here.checkout, found.name)
    Workspace(Path(here.checkout)).check_inside(file)
    return replace(proposal, edit=replace(proposal.edit, file=str(file)))


def _take_the_old_advice_back(here: Here, name: str, correction: Correction) -> None:
    with changes.writing() as book:
        reflection = Reflection(book, here.project, attended=True)
        if not reflection.may_write(correction.old):
            raise Refused(f"Its file is only read here. `self-improve-hook mute {correction.old.entry.id}` stops it.")
        retractions.take_back(reflection, correction.old, correction.new.entry.summary)
        book.set_flag(correction.subject, True)
    index.invalidate_all()
    say(f"{name}: {correction.old.entry.id} is taken back. `self-improve-hook rollback` undoes it.")


def _decide_a_loss(question: Question, is_accepted: bool) -> None:
    with locks.writer(), ledger.writing() as book:
        if is_accepted:
            entry_files.restore(book, question.lost)
        for loss in () if is_accepted else question.lost:
            book.set_flag(loss.subject, False)
        drain.commit_learned(book)
    restored = ", ".join(loss.entry_id for loss in question.lost)
    say(f"{question.id}: restored {restored}" if is_accepted else f"{question.id}: rejected")


def _decide_a_question(here: Here, question: Question, is_accepted: bool, words: str) -> None:
    if words and question.kind == "unsafe fix":  # The yes is for the new words alone.
        edit.reword(here, question.context, words)
        return
    with locks.writer(), ledger.writing() as book:
        book.set_flag(question.subject, is_accepted)
        candidate = question.lesson if question.kind == "candidate" else None
        if candidate:
            book.lessons.set_due(candidate.id)
        filed = drain.settle(book)
        # It may have joined the entry of a lesson that says the same.
        lessons = book.lessons.of_session(candidate.words.session) if candidate else []
    lesson = next((one for one in lessons if question.subject in (one.key, *(item.key for item in one.evidence))), None)
    index.invalidate_all()
    entry_id = lesson.entry_id if lesson else ""
    say(f"{question.id}: {'accepted' if is_accepted else 'rejected'}{entry_id and f' as {entry_id}'}")
    filed.raise_problems()
    if words and entry_id:
        edit.reword(here, entry_id, words)

"""An item of `review` as it is printed: in the list, in full, and as JSON."""

from __future__ import annotations

import shutil
import sys
import textwrap

import click

from self_improve.commands import proposals
from self_improve.commands.output import path, say
from self_improve.commands.review_items import Item, Proposed
from self_improve.recall import review_questions
from self_improve.recall.review_questions import Question
from self_improve.report import evidence
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson
from self_improve.text.language.plurals import count

_SAMPLES = 2


def record(item: Item) -> dict[str, object]:
    if isinstance(item, Proposed):
        return proposals.record(item.proposal)
    fields = {name: getattr(item, name) for name in ("id", "kind", "summary", "fix", "context", "count")}
    if item.lesson and item.is_from_feedback:
        fields["check"] = item.lesson.words.check
    return fields


def in_the_list(item: Item, number: int | None = None) -> None:
    """Its words, and below them what it is. The words are never cut, since a yes is for all of them."""
    words, remark = _of_a_proposal(item.proposal) if isinstance(item, Proposed) else _of_a_question(item)
    if number is None:
        say(f"{item.id}  {' '.join(words.split())}")
        say(f"    {remark}")
    else:
        say(_wrapped(words, f"{number:2}  "))
        say(_wrapped(f"{item.id}  {remark}", "    "), colour="cyan")


def _wrapped(text: str, start: str) -> str:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    return textwrap.fill(
        " ".join(text.split()), width, initial_indent=start, subsequent_indent=" " * len(start), break_on_hyphens=False
    )


def _of_a_proposal(proposal: Proposal) -> tuple[str, str]:
    if proposal.is_of_an_audit:
        return proposal.title, _of_an_audit(proposal)
    if proposal.kind == "guard":  # The line of its dry run that has the counts.
        stops = next((line for line in proposal.evidence if "would have" in line), "It would stop such calls.")
        return proposal.title, stops
    remarks = [f"Changes {path(proposal.edit.file)}."] if proposal.edit.file else []
    if not remarks or (proposal.held and proposal.rule):  # Such as an unsafe fix, or words that a model chose.
        remarks.append(f"It waits because {proposal.reason.rstrip('.')}.")
    return proposal.title, " ".join(remarks)


def _of_an_audit(proposal: Proposal) -> str:
    """What a yes would do."""
    if proposal.lines:
        return f"A yes sets the guard: {'; '.join(line.check for line in proposal.lines)}."
    if proposal.kind == "finding":
        return "Change that line yourself, or reject this."
    return f"A yes makes it: {proposal.edit.new.strip()}" if proposal.edit.new else "A yes takes that line out."


def _of_a_question(question: Question) -> tuple[str, str]:
    words = f"{question.summary} {question.fix}"
    if question.kind == "candidate" and question.lesson:
        return question.lesson.words.line or words, _of_a_candidate(question.lesson)
    if question.kind == "unsafe fix":
        return words, "Held back: the fix destroys something or weakens a safeguard."
    return words, question.context


def _of_a_candidate(lesson: Lesson) -> str:
    times = "once" if len(lesson.evidence) == 1 else f"{len(lesson.evidence)} times"
    if lesson.is_from_feedback:
        return f"{_origin_and_check(lesson)} These may be a stranger's words. Keep it?"
    if lesson.words.source == "user":
        return f"You said it {times}. Keep it for later sessions?"
    if not review_questions.has_advice(lesson):
        return f"Seen {times}, with no fix. It needs your words."
    if lesson.words.kind == "error" and lesson.words.fix and not lesson.is_proven:
        return f"Seen {times}, and the fix is not proven. Keep it?"
    return f"Seen {times}. Keep it?"


def _origin_and_check(lesson: Lesson) -> str:
    """Of a lesson from feedback. A yes is for its Check and its keys too."""
    check = f" Check: {lesson.words.check}." if lesson.words.check else ""
    keys = f" Keys: {lesson.words.keys}." if lesson.words.keys else ""
    return lesson.words.context + check + keys


def in_full(item: Item) -> None:
    """With why it waits, the calls or words behind it, and the lines that it would change."""
    with ledger.reading() as book:
        if isinstance(item, Proposed):
            _show_a_proposal(book, item)
        else:
            _show_a_question(book, item)


def _show_a_proposal(book: Ledger, item: Proposed) -> None:
    proposal = item.proposal
    click.secho(f"{proposal.id}  ", bold=True, nl=False)
    say(proposal.title)
    if proposal.status == "waiting":
        say(f"  It waits because {proposal.reason.rstrip('.')}.")
    else:
        say(f"  {proposal.status}" + (f": {proposal.reason}" if proposal.reason else ""))
    if proposal.finding:
        say(f"    > {proposal.finding.text}")
    samples = evidence.latest(book, item.known.evidence, _SAMPLES) if item.known else []
    for line in (*proposal.evidence, *(line for sample in samples for line in sample.lines())):
        say(f"    {line}")
    if proposal.edit.file:
        say(f"  It changes {path(proposal.edit.file)}:")
        proposals.show_edit(proposal.edit)


def _show_a_question(book: Ledger, question: Question) -> None:
    seen, lesson = f", seen {count(question.count, 'time')}" if question.count else "", question.lesson
    click.secho(f"{question.id}  {question.kind}{seen}", bold=True)
    why = question.context
    if question.kind == "unsafe fix":
        why = f"The fix of {question.context} destroys something or weakens a safeguard, so it needs your yes."
    elif lesson:
        why = evidence.why_a_candidate(lesson, book.flags())
        if question.is_from_feedback:
            why = f"{_origin_and_check(lesson)} {why}"
    for line in filter(None, (question.summary, question.fix, why)):
        say(f"  {line}")
    for sample in evidence.latest(book, lesson.evidence, _SAMPLES) if lesson else ():
        say("\n".join(f"    {line}" for line in sample.lines()))

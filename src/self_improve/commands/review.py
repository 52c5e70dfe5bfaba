import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import click

from self_improve.commands import decisions, edit, proposals
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.continuity import follow_ups
from self_improve.drain import drain, entry_files
from self_improve.recall import catalog, review_questions
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.review_questions import Question
from self_improve.report import evidence
from self_improve.store.disk import locks
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Problem
from self_improve.store.state import index
from self_improve.text.language.plurals import count

_SAMPLES = 2


@dataclass(frozen=True)
class _Item:
    record: dict[str, object]
    show: Callable[[Ledger], None]
    decide: Callable[[bool, str], None]
    """With the user's own words, if they gave any."""
    words: str
    """Those that can be changed, if any."""
    rank: int


@click.command()
@click.option("--accept", multiple=True, metavar="ID", help="Accept this one without being asked.")
@click.option("--text", metavar="TEXT", help="With one --accept: in these words.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject this one without being asked.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Only the best N.")
@json_option
@click.pass_obj
def review(
    here: Here, accept: tuple[str, ...], text: str | None, reject: tuple[str, ...], limit: int | None, as_json: bool
) -> None:
    """Go through what waits for you here, the best first: proposals, unsafe fixes, candidates and old decisions."""
    if text is not None and len(accept) != 1:
        raise click.UsageError("--text goes with one --accept.")
    items = _items(here)
    decided = {_whole(name, items): name in accept for name in (*accept, *reject)}
    best = list(items.values())[:limit]
    if decided:
        words = "" if text is None else edit.checked(text)
        if words and not items[name := _whole(accept[0], items)].words:
            raise Problem(f"{name} has no lesson's words to change. Leave them out.")
        for name, is_accepted in decided.items():
            items[name].decide(is_accepted, words if is_accepted else "")
    elif as_json:
        print_json([item.record for item in best])
    elif not items:
        say("Nothing waits for you here.")
    elif sys.stdin.isatty():
        _ask(best)
    else:
        with ledger.reading() as book:
            for item in best:
                item.show(book)
        say(f"\n{len(items) - len(best)} more wait behind these." if len(best) < len(items) else "")
        say("Decide with `self-improve-hook review --accept ID` or `--reject ID`.")
        say("`--accept ID --text SENTENCE` accepts a lesson in your own words.")


def _whole(part: str, items: dict[str, _Item]) -> str:
    found = [part] if part in items else [name for name in items if part and part.lower() in name]
    if len(found) > 1:
        raise Problem(f"{part} is a part of {', '.join(found[:8])}. Give more of one.")
    if not found:
        fault = f"Nothing with the id {part} waits here" if part else "Give the id of something that waits"
        raise Problem(f"{fault}. `self-improve-hook review` lists what does.")
    return found[0]


def _items(here: Here) -> dict[str, _Item]:
    items, root = {}, here.project.root
    with ledger.reading() as book:
        found = catalog.load(here.for_reading, book=book)
        lessons, proposed = catalog.servable(found.known, here.project), book.journal.waiting(root)
        questions = [
            *review_questions.questions(book, here.project, lessons),
            *follow_ups.questions(book, here.project.origin),
        ]
        questions += review_questions.about_losses(book, here.project, found)
    for proposal in sorted(proposed, key=lambda draft: (draft.weight, draft.confidence), reverse=True):
        known = next((known for known in lessons if proposal.is_about(known.entry)), None)
        words = (proposal.rule or known.entry.summary) if known and proposal.kind in ("rule", "guard") else ""
        show, decide = partial(_show_a_proposal, proposal, known), partial(_decide_a_proposal, here, proposal)
        items[proposal.id] = _Item(proposals.record(proposal), show, decide, words, rank=1 if known else 2)
    for question in questions:
        record = {name: getattr(question, name) for name in ("id", "kind", "summary", "fix", "context", "count")}
        is_a_lesson = question.kind in ("candidate", "unsafe fix")
        words = f"{question.summary} {question.fix}".strip() if is_a_lesson else ""
        decide = partial(_decide_a_loss, question) if question.lost else partial(_decide, here, question)
        items[question.id] = _Item(record, partial(_show, question), decide, words, _rank(question))
    return dict(sorted(items.items(), key=lambda pair: pair[1].rank))


def _rank(question: Question) -> int:
    """What keeps a proven lesson from the agent comes before what would only serve one better."""
    if question.kind == "candidate":
        return 0 if question.lesson and question.lesson.is_proven else 3
    return 4 if question.kind == "follow-up" else 0


def _ask(items: list[_Item]) -> None:
    for number, item in enumerate(items, 1):
        with ledger.reading() as book:
            item.show(book)
        answer, words = _answer(item, f"{number} of {len(items)}")
        if answer == "q":
            return
        try:
            if answer != "s":
                item.decide(answer != "n", words)
        except Problem as problem:  # An earlier answer may have overtaken it.
            say(str(problem), err=True)


def _answer(item: _Item, place: str) -> tuple[str, str]:
    """Its first letter, and the user's own words."""
    answers = ["yes", "no", *(["reword"] if item.words else []), "skip", "quit"]
    choices = click.Choice([*answers, *(answer[0] for answer in answers)], case_sensitive=False)
    asked = f"{place}. Accept it? {', '.join(f'({answer[0]}){answer[1:]}' for answer in answers)}"
    while (answer := click.prompt(asked, type=choices, default="s", show_choices=False)[0]) == "r":
        words = click.prompt("In your words, or Enter to go back", default="", show_default=False)
        try:
            if words.strip().lower() not in ("", *choices.choices):
                return answer, edit.checked(words)
        except Problem as problem:
            say(str(problem), err=True)
    return answer, ""


def _show_a_proposal(proposal: Proposal, known: KnownEntry | None, book: Ledger) -> None:
    click.secho(f"\n{proposal.id}  ", bold=True, nl=False)
    say(proposal.title)
    say(f"  It waits because {proposal.reason.rstrip('.')}.")
    samples = evidence.latest(book, known.evidence, _SAMPLES) if known else []
    for line in (*proposal.evidence, *(line for sample in samples for line in sample.lines())):
        say(f"    {line}")
    if proposal.edit.file:
        say(f"  It changes {path(proposal.edit.file)}:")
        changed = (sign + line for sign, line in (("-", proposal.edit.old), ("+", proposal.edit.new)) if line)
        proposals.show_diff("\n".join(changed), "    ")


def _show(question: Question, book: Ledger) -> None:
    seen, lesson = f", seen {count(question.count, 'time')}" if question.count else "", question.lesson
    click.secho(f"\n{question.id}  {question.kind}{seen}", bold=True)
    why = question.context
    if question.kind == "unsafe fix":
        why = f"The fix of {question.context} destroys something or weakens a safeguard, so it needs your yes."
    elif lesson:
        why = evidence.why_a_candidate(lesson, {})
    for line in filter(None, (question.summary, question.fix, why)):
        say(f"  {line}")
    for sample in evidence.latest(book, lesson.evidence, _SAMPLES) if lesson else ():
        say("\n".join(f"    {line}" for line in sample.lines()))


def _decide_a_proposal(here: Here, proposal: Proposal, is_accepted: bool, words: str) -> None:
    decisions.decide(here, proposal.id, is_accepted)
    if words:
        edit.reword(here, proposal.entry_id, words)


def _decide_a_loss(question: Question, is_accepted: bool, _words: str) -> None:
    with locks.writer(), ledger.writing() as book:
        if is_accepted:
            entry_files.restore(book, question.lost)
        for loss in () if is_accepted else question.lost:
            book.set_flag(loss.subject, False)
        drain.commit_learned(book)
    restored = ", ".join(loss.entry_id for loss in question.lost)
    say(f"{question.id}: restored {restored}" if is_accepted else f"{question.id}: rejected")


def _decide(here: Here, question: Question, is_accepted: bool, words: str) -> None:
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

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import click

from self_improve.commands import decisions, proposals
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.continuity import follow_ups
from self_improve.drain import drain
from self_improve.recall import catalog, waiting
from self_improve.recall.waiting import Question
from self_improve.store.disk import locks
from self_improve.store.ledger import ledger
from self_improve.store.problem import Problem
from self_improve.text.language.plurals import count


@dataclass(frozen=True)
class _Item:
    record: dict[str, object]
    show: Callable[[], None]
    decide: Callable[[bool], None]


@click.command()
@click.option("--accept", multiple=True, metavar="ID", help="Accept this one without being asked.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject this one without being asked.")
@json_option
@click.pass_obj
def review(here: Here, accept: tuple[str, ...], reject: tuple[str, ...], as_json: bool) -> None:
    """Go through what waits for you in this project: proposals, unsafe fixes, candidates and old decisions."""
    items = _items(here)
    for name in (*accept, *reject):
        if name not in items:
            raise Problem(f"Nothing with the id {name} waits here. `self-improve-hook review` lists what does.")
    if accept or reject:
        for name in (*accept, *reject):
            items[name].decide(name in accept)
    elif as_json:
        print_json([item.record for item in items.values()])
    elif not items:
        say("Nothing waits for you here.")
    elif sys.stdin.isatty():
        _ask(list(items.values()))
    else:
        for item in items.values():
            item.show()
        say("\nDecide with `self-improve-hook review --accept ID` or `--reject ID`.")


def _items(here: Here) -> dict[str, _Item]:
    with ledger.reading() as book:
        proposed, decided = book.journal.waiting(here.project.root), follow_ups.questions(book, here.project.root)
    items = {
        it.id: _Item(proposals.record(it), partial(proposals.show, it), partial(decisions.decide, here, it.id))
        for it in proposed
    }
    for question in (*waiting.questions(here.project, catalog.for_project(here.project)), *decided):
        record = {name: getattr(question, name) for name in ("id", "kind", "summary", "fix", "context", "count")}
        items[question.id] = _Item(record, partial(_show, question), partial(_decide, question))
    return items


def _ask(items: list[_Item]) -> None:
    for item in items:
        item.show()
        answer = click.prompt("Accept it? yes, no, skip, quit", type=click.Choice(list("ynsq")), default="s")
        if answer == "q":
            return
        if answer != "s":
            item.decide(answer == "y")


def _show(question: Question) -> None:
    seen = f", seen {count(question.count, 'time')}" if question.count else ""
    click.secho(f"\n{question.id}  {question.kind}{seen}", bold=True)
    for line in filter(None, (question.summary, question.fix, question.context)):
        say(f"  {line}")


def _decide(question: Question, verdict: bool) -> None:
    with locks.writer(), ledger.writing() as book:
        book.set_verdict(question.subject, verdict)
        filed = drain.settle(book)
    drain.note_learned()
    written = "".join(f" as {lesson.entry_id}" for lesson in filed.new if lesson.key == question.subject)
    say(f"{question.id}: {'accepted' if verdict else 'rejected'}{written}")
    filed.raise_problems()

import sys

import click

from self_improve.commands.here import Here
from self_improve.commands.output import count, json_option, print_json, say
from self_improve.learn import drain
from self_improve.recall import waiting
from self_improve.recall.waiting import Question
from self_improve.store import ledger, locks
from self_improve.store.problem import Problem


@click.command()
@click.option("--accept", multiple=True, metavar="ID", help="Accept this one without being asked.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject this one without being asked.")
@json_option
@click.pass_obj
def review(here: Here, accept: tuple[str, ...], reject: tuple[str, ...], as_json: bool) -> None:
    """Go through this project's candidates and unsafe fixes. The agent sees none of them until you accept it."""
    questions = {question.id: question for question in waiting.questions(here.project)}
    for name in (*accept, *reject):
        if name not in questions:
            raise Problem(f"Nothing with the id {name} waits here. `self-improve-hook review` lists what does.")
    if accept or reject:
        for name in (*accept, *reject):
            _decide(questions[name], name in accept)
    elif as_json:
        fields = ("id", "kind", "summary", "fix", "context", "count")
        print_json([{name: getattr(question, name) for name in fields} for question in questions.values()])
    elif not questions:
        say("Nothing waits for you here.")
    elif sys.stdin.isatty():
        _ask(list(questions.values()))
    else:
        for question in questions.values():
            _show(question)
        say("\nDecide with `self-improve-hook review --accept ID` or `--reject ID`.")


def _show(question: Question) -> None:
    seen = f", seen {count(question.count, 'time')}" if question.count else ""
    click.secho(f"\n{question.id}  {question.kind}{seen}", bold=True)
    for line in filter(None, (question.summary, question.fix, question.context)):
        say(f"  {line}")


def _ask(questions: list[Question]) -> None:
    for question in questions:
        _show(question)
        answer = click.prompt("Keep it? yes, no, skip, quit", type=click.Choice(list("ynsq")), default="s")
        if answer == "q":
            return
        if answer != "s":
            _decide(question, answer == "y")


def _decide(question: Question, verdict: bool) -> None:
    with locks.writer(), ledger.writing() as book:
        book.set_verdict(question.subject, verdict)
        filed = drain.settle(book)
        drain.note_learned()
    written = "".join(f" as {lesson.entry_id}" for lesson in filed.new if lesson.key == question.subject)
    say(f"{question.id}: {'accepted' if verdict else 'rejected'}{written}")
    filed.raise_problems()

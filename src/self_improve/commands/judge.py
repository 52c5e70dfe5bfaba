import os
import sys
from collections import Counter
from dataclasses import replace
from typing import IO, Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.drain import drain, intake
from self_improve.hosts import logins, table
from self_improve.judge import answers, backlog, model, questions
from self_improve.judge.backlog import Backlog
from self_improve.judge.consent import Consent
from self_improve.judge.question import BadAnswer, Response
from self_improve.reflect import answering, judging
from self_improve.reflect.answering import Applied
from self_improve.store.disk import config, files, locks, places
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.rulings import Unread
from self_improve.store.problem import Problem
from self_improve.store.state import notices, turns
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language.plurals import count


@click.command()
@click.option("--questions", "only_ask", is_flag=True, help="Print what the judge would be asked about this project.")
@click.option("--answers", "file", type=click.File("rb"), help="Check and apply the answers to that; - is stdin.")
@json_option
@click.pass_obj
def judge(here: Here, only_ask: bool, file: IO[bytes] | None, as_json: bool) -> None:
    """Have the chosen model read the sessions that wait for it, the newest first, within today's budget.

    With --questions and --answers, any reader can do that job, whether or not a model is chosen.
    """
    if only_ask and file:
        raise click.UsageError("Give only one of --questions and --answers.")
    if only_ask:
        _print_questions(here, as_json)
    elif file:
        _apply(here, file, as_json)
    else:
        settings = config.values(places.home())
        for problem in config.load(here.project.root)[1]:
            say(problem, err=True)
        if settings["judge"] == "off":
            raise Problem(
                "No judge is chosen. `self-improve-hook install --judge` chooses your agent's own model, "
                "and `judge --questions` prints the job for any other reader."
            )
        record = ask(settings, needs_a_yes=False, quietly=as_json, is_the_users=not here.is_an_agent)
        if as_json:
            print_json(record)
        sys.exit(1 if record["failures"] else 0)


def _print_questions(here: Here, as_json: bool) -> None:
    root = here.project.root
    with ledger.scratch_copy() as book:
        answering.catch_up(book, root.__eq__)
        drain.refresh(book)
        reader = Consent(book).for_a_reader(root, _login_of_the_agent(root))
        text = questions.about(book, [it for it in book.rulings.unread() if it.project == root], reader).text
    if as_json:
        print_json({"instructions": questions.INSTRUCTIONS, "schema": answers.SCHEMA, "questions": text})
    else:
        say(f"{questions.INSTRUCTIONS}\n{text}".rstrip() if text else "Nothing in this project waits for the judge.")


def _login_of_the_agent(project: str) -> str:
    """What an agent reads goes to its session's account. Empty in a terminal."""
    for host in table.every():
        if os.environ.get(host.shell_variable):
            session = os.environ.get(host.session_variable, "") or _latest_session(project)
            return next((turn.own for turn in turns.of(session)[-1:] if turn.own), host.name)
    return ""


def _latest_session(project: str) -> str:
    return "".join(event.session for event in intake.latest_session(project)[:1])


def _apply(here: Here, file: IO[bytes], as_json: bool) -> None:
    try:
        found = answers.read(model.json_in(Response(files.decoded(file.read()))))
    except BadAnswer as fault:
        way_out = "Nothing changed. `self-improve-hook judge --questions` describes the form."
        raise Problem(f"{file.name}: {fault}. {way_out}") from None
    with locks.writer(seconds=locks.seconds_for_a_drain()), ledger.writing() as book:
        applied = answering.of_a_reader(book, found, here.project)
    if as_json:
        print_json(_record(applied))
    else:
        _report(applied)


def ask(settings: dict[str, Any], needs_a_yes: bool, quietly: bool, is_the_users: bool) -> dict[str, Any]:
    """Says what it will cost first. The user's command is their yes to the sessions that wait for one.

    A person at a terminal is shown those sessions, and asked. An agent's command is no yes.
    """
    with judging.alone():
        waiting = judging.gather(settings, at_once=True, has_a_yes=is_the_users)
        with ledger.reading() as book:
            total, tokens = len(waiting.ready), _announce(book, waiting, settings, quietly)
            unasked = {it.session for it in backlog.of(book, settings).unasked}
        _name_the_projects([it for it in waiting.ready if it.session in unasked], quietly)
        needs_a_yes = needs_a_yes or (is_the_users and bool(unasked) and sys.stdin.isatty())
        is_agreed, judged = total > 0 and (not needs_a_yes or _agrees(quietly)), judging.Judged()
        if is_agreed:
            with locks.writer(seconds=locks.seconds_for_a_drain()), ledger.writing() as book:
                if is_the_users:
                    backlog.permit(book, settings, waiting.ready)
                    notices.drop(notices.UNASKED)
                book.rulings.forgive_bad_answers()
            judged = _work(replace(waiting, ready=[replace(it, tries=0) for it in waiting.ready]), settings)
    if is_agreed and not quietly:
        say(f"The judge read {count(judged.sessions, 'session')} for {judged.tokens:,} tokens.")
        _report(judged.applied)
    for failure in judged.failures:
        say(f"The judge gave no answer: {failure}. {judging.WAY_OUT}", err=True)
    if judged.is_over_budget:
        rest = count(total - judged.sessions, "session")
        say(
            f"Today's budget is used up, so {rest} can wait for the next days. `config judge_tokens N` sets it.",
            quietly,
        )
    totals = {"sessions": judged.sessions, "waiting": total - judged.sessions, "tokens": judged.tokens}
    return totals | {"estimated_tokens": tokens, "failures": list(map(str, judged.failures))} | _record(judged.applied)


def estimate(scratch: Ledger, settings: dict[str, Any], quietly: bool) -> dict[str, Any]:
    answering.catch_up(scratch, backlog.is_judged)
    waiting = backlog.of(scratch, settings, at_once=True, has_a_yes=True)
    return {"waiting": len(waiting.ready), "estimated_tokens": _announce(scratch, waiting, settings, quietly)}


def _announce(book: Ledger, waiting: Backlog, settings: dict[str, Any], quietly: bool) -> int:
    tokens = backlog.cost(book, waiting, Consent(book, yes_to=settings["judge"]))
    left = max(backlog.left_today(book, settings), 0)
    if waiting.ready:
        cost = f"about {round(tokens, -3):,} tokens, and {left:,} of today's {settings['judge_tokens']:,} are left"
        say(f"The judge has {count(len(waiting.ready), 'session')} to read. That takes {cost}.", err=quietly)
    elif not (waiting.other_login or waiting.unasked):
        say("Nothing waits for the judge.", err=quietly)
    if waiting.other_login:
        others = count(waiting.other_login, "session")
        say(f"Left for another login or backend, which alone may read them: {others}.", err=quietly)
    if waiting.unasked:
        say(f"Left for the user's own yes, in a terminal: {count(len(waiting.unasked), 'session')}.", err=quietly)
    return tokens


def _name_the_projects(unasked: list[Unread], quietly: bool) -> None:
    if unasked:
        say("No model was allowed to read these when they ran. They would go through this shell's login:", err=quietly)
    for (project, backend), number in Counter((it.project, logins.backend_of(it.login)) for it in unasked).items():
        say(f"  {count(number, 'session')} in {places.shown(project)}, to {backend}", err=quietly)


def _agrees(quietly: bool) -> bool:
    if sys.stdin.isatty() and click.confirm("Have it read them, the newest first?", default=True, err=quietly):
        return True
    say("`self-improve-hook judge` has it read them.", err=quietly)
    return False


def _work(waiting: Backlog, settings: dict[str, Any]) -> judging.Judged:
    console = Console(stderr=True)
    columns = (SpinnerColumn(), *Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("The judge reads", total=len(waiting.ready))
        worker = judging.Worker(settings, lambda sessions: progress.advance(task, sessions))
        worker.work(waiting)
    return worker.judged


def _record(applied: Applied) -> dict[str, Any]:
    lessons = applied.lessons.values()
    return {
        "lessons": [
            {"id": it.entry_id or None, "summary": it.best.summary, "fix": it.best.fix or None} for it in lessons
        ],
        "retired": [{"id": known.entry.id, "why": why} for known, why in applied.retired],
        "refused": [{"answer": _shown(label), "why": _shown(why)} for label, why in applied.refused],
        "unknown": list(map(_shown, applied.unknown)),
    }


def _report(applied: Applied) -> None:
    for lesson in sorted(applied.lessons.values(), key=lambda it: it.entry_id):
        say(f"{lesson.entry_id} {lesson.best.summary} {lesson.best.fix}".strip())
    for known, why in applied.retired:
        say(f"Retired {known.entry.id}: {why}")
    for label, why in applied.refused:
        say(f'Refused "{_shown(label)}": {_shown(why)}.')
    for label in applied.unknown:
        say(f'Not applied, since its episodes are unknown here: "{_shown(label)}"')
    kept, retired, refused = count(len(applied.lessons), "lesson"), len(applied.retired), len(applied.refused)
    say(f"judge: {kept}, {retired} retired, {refused} refused, {len(applied.unknown)} about unknown episodes")


def _shown(text: str) -> str:
    return one_line(redacted(text), 200)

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
from self_improve.judge.instructions import for_a_request
from self_improve.judge.question import BadAnswer, Response
from self_improve.reflect import judge_changes, judge_job, worker_lock
from self_improve.reflect.judge_changes import Applied
from self_improve.reflect.judge_job import Judged, JudgeJob
from self_improve.store.disk import config, files, locks, places
from self_improve.store.ledger import ledger
from self_improve.store.ledger.judge_progress import Unread
from self_improve.store.ledger.ledger import Ledger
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

    --questions leaves out private sessions, and when an agent runs it, those of other logins. Giving --answers again
    repeats nothing, and refused answers are named. If it says that Checks wait for a review, run both again. A file
    that is not such JSON exits 2.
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
        judge_changes.catch_up(book, root.__eq__)
        drain.refresh(book)
        reader = Consent(book).for_a_reader(root, _login_of_the_agent(root))
        sessions = [unread for unread in book.judge_progress.unread() if unread.project == root]
        text = questions.about(book, root, sessions, reader).text
    if as_json:
        print_json({"instructions": for_a_request(text), "schema": answers.SCHEMA, "questions": text})
    else:
        say(f"{for_a_request(text)}\n{text}".rstrip() if text else "Nothing in this project waits for the judge.")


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
        applied = judge_changes.of_a_reader(book, found, here.project)
        reader = Consent(book).for_a_reader(here.project.root, _login_of_the_agent(here.project.root))
        due = len(questions.to_review(book, here.project, table.NAMES, reader))
    if as_json:
        print_json(_record(applied) | {"checks_to_review": due})
        return
    _report(applied)
    if due:
        say(f"Before a guard is proposed, `judge --questions` has the stops of {count(due, 'Check')} to review.")


def ask(settings: dict[str, Any], needs_a_yes: bool, quietly: bool, is_the_users: bool) -> dict[str, Any]:
    """Has the judge read what waits, and says the cost first. Returns the record for `--json`.

    The user's command is their yes to the sessions that wait for one, and at a terminal they are shown those and asked.
    An agent's command is no yes.
    """
    judged = Judged()
    with worker_lock.held():
        waiting = judge_job.gather(settings, at_once=True, has_a_yes=is_the_users)
        total = len(waiting.ready)
        with ledger.reading() as book:
            tokens = _announce(book, waiting, settings, quietly)
            unasked = {unread.session for unread in backlog.of(book, settings).unasked}
        _name_the_projects([unread for unread in waiting.ready if unread.session in unasked], quietly)
        if is_the_users and unasked and sys.stdin.isatty():
            needs_a_yes = True
        if total and _agrees(needs_a_yes, quietly):
            _note_the_yes(waiting, settings, is_the_users)
            judged = _read(waiting, settings, quietly)
    _tell_what_is_left(judged, total, quietly)
    return {
        "sessions": judged.sessions,
        "waiting": total - judged.sessions,
        "tokens": judged.tokens,
        "estimated_tokens": tokens,
        "failures": list(map(str, judged.failures)),
        **_record(judged.applied),
    }


def _note_the_yes(waiting: Backlog, settings: dict[str, Any], is_the_users: bool) -> None:
    """Keeps the user's yes to the sessions. Anybody's command has those asked again that got only bad answers."""
    with locks.writer(seconds=locks.seconds_for_a_drain()), ledger.writing() as book:
        if is_the_users:
            backlog.permit(book, settings, waiting.ready)
            notices.drop(notices.UNASKED)
        book.judge_progress.forgive_bad_answers()
    waiting.ready = [replace(unread, tries=0) for unread in waiting.ready]


def _tell_what_is_left(judged: Judged, total: int, quietly: bool) -> None:
    for failure in judged.failures:
        say(failure.explained("judge"), err=True)
    if judged.is_over_budget:
        rest = count(total - judged.sessions, "session")
        way_out = "`config judge_tokens N` sets it."
        say(f"Today's budget is used up, so {rest} can wait for the next days. {way_out}", err=quietly)


def estimate(scratch: Ledger, settings: dict[str, Any], quietly: bool) -> dict[str, Any]:
    judge_changes.catch_up(scratch, backlog.has_the_judge_on)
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
    numbers = Counter((unread.project, logins.backend_of(unread.login)) for unread in unasked)
    for (project, backend), number in numbers.items():
        say(f"  {count(number, 'session')} in {places.shown(project)}, to {backend}", err=quietly)


def _agrees(needs_a_yes: bool, quietly: bool) -> bool:
    if not needs_a_yes:
        return True
    if sys.stdin.isatty() and click.confirm("Have it read them, the newest first?", default=True, err=quietly):
        return True
    say("`self-improve-hook judge` has it read them.", err=quietly)
    return False


def _read(waiting: Backlog, settings: dict[str, Any], quietly: bool) -> Judged:
    job = JudgeJob(settings)
    console = Console(stderr=True)
    columns = (SpinnerColumn(), *Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("The judge reads", total=len(waiting.ready))
        job.read(waiting, lambda sessions: progress.advance(task, sessions))
    if not quietly:
        say(f"The judge read {count(job.judged.sessions, 'session')} for {job.judged.tokens:,} tokens.")
        _report(job.judged.applied)
    return job.judged


def _record(applied: Applied) -> dict[str, Any]:
    lessons = applied.lessons.values()
    return {
        "lessons": [
            {"id": lesson.entry_id or None, "summary": lesson.words.summary, "fix": lesson.words.fix or None}
            for lesson in lessons
        ],
        "retired": [{"id": known.entry.id, "why": why} for known, why in applied.retired],
        "checks": [{"id": name, "outcome": _shown(outcome)} for name, outcome in applied.reviewed],
        "lines": applied.lines,
        "refused": [{"answer": _shown(label), "why": _shown(why)} for label, why in applied.refused],
        "unknown": list(map(_shown, applied.unknown)),
    }


def _report(applied: Applied) -> None:
    for lesson in sorted(applied.lessons.values(), key=lambda lesson: lesson.entry_id):
        name = lesson.entry_id or ("Waits for the user's yes in `review`:" if lesson.is_from_feedback else "")
        say(f"{name} {lesson.words.summary} {lesson.words.fix}".strip())
    for known, why in applied.retired:
        say(f"Retired {known.entry.id}: {why}")
    for name, outcome in applied.reviewed:
        say(f"The Check of {name} {_shown(outcome)}.")
    if applied.lines:
        lines = count(len(applied.lines), "line")
        say(f"It has answered about {lines} of the instruction files. `self-improve-hook audit` has the findings.")
    for label, why in applied.refused:
        say(f'Refused "{_shown(label)}": {_shown(why)}.')
    for label in applied.unknown:
        say(f'Not applied, since its episodes are unknown here: "{_shown(label)}"')
    kept, retired, refused = count(len(applied.lessons), "lesson"), len(applied.retired), len(applied.refused)
    say(f"judge: {kept}, {retired} retired, {refused} refused, {len(applied.unknown)} about unknown episodes")


def _shown(text: str) -> str:
    return one_line(redacted(text), 200)

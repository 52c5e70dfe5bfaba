import os

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.continuity import recovery
from self_improve.continuity import session as sessions
from self_improve.continuity.session import Session
from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.hosts import table
from self_improve.reflect.background import drain_and_reflect
from self_improve.store.disk import locks
from self_improve.store.ledger import ledger
from self_improve.store.problem import Problem
from self_improve.store.state import pending
from self_improve.text.language.plurals import count


@click.command()
@click.option("--session", "wanted", default="", metavar="ID", help="[default: the agent's own, or else the latest]")
@click.option("--checked", is_flag=True, help="Close its open WAL entries: you have looked at what happened.")
@json_option
@click.pass_obj
def resume(here: Here, wanted: str, checked: bool, as_json: bool) -> None:
    """Print where a session of this project left off: its task, your constraints, and any open WAL entry."""
    _drain()
    session, others = _find(here.project.root, wanted)
    if checked and session:
        now = clock.now()
        pending.append(
            Event(
                kind="note", id=f"checked@{now}", cue="checked", session=session.id, time=now, project=session.project
            )
        )
        say(f"Closed {count(len(session.open_entries), 'open WAL entry', 'open WAL entries')}.", err=as_json)
        _drain()
        session, others = _find(here.project.root, session.id)
    if as_json:
        print_json(recovery.record(session or Session("", [])))
        return
    say(recovery.text(session) if session else "No session here has left anything to resume.")
    for other in others:
        say(f"Session {other.id} has an open WAL entry; `--session {other.id[:8]}` shows it.", err=True)


def _drain() -> None:
    """Only the transcript tells that a call was denied. Where nothing can be written, the hooks' records have to do."""
    try:
        if not pending.is_drained():
            with locks.writer():
                drain_and_reflect()
    except (Problem, OSError):
        pass


def _find(project: str, wanted: str) -> tuple[Session | None, list[Session]]:
    """Also the project's other sessions with an open WAL entry, unless one was asked for."""
    with ledger.reading() as book:
        names = sessions.latest_of(book, project, since=0 if wanted else clock.now() - 30 * clock.DAY)
        chosen = [name for name in names if name == wanted] or [name for name in names if name.startswith(wanted)]
        if wanted and len(chosen) != 1:
            raise Problem(f"{count(len(chosen), 'session')} of this project start with {wanted}. Give more of its id.")
        running = [os.environ.get(host.session_variable, "") for host in table.every() if host.session_variable]
        own = [] if wanted else [name for name in running if name in names]
        found = [sessions.load(book, name) for name in own[:1] or chosen[:10]]
    found = [session for session in found if recovery.text(session)]
    return next(iter(found), None), [session for session in found[1:] if session.open_entries]

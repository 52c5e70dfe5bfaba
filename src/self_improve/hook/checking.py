"""Holds a call, or the end of a turn, against the approved Checks. Slow to import: ask `guarding` first."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from self_improve.events.digest import digest
from self_improve.events.event import GUARD, Event, Reply
from self_improve.hosts import table
from self_improve.store.disk import places, refs
from self_improve.store.state import pending
from self_improve.store.state.seen import Seen
from self_improve.text.checks.action import Action
from self_improve.text.checks.breach import Check, Past, Session
from self_improve.text.checks.vocabulary import Clause

Guard = dict[str, Any]
_LATE = 0.4
"""Seconds, for the record of the call before this one, which the host did not wait for."""
_LONGEST_FILE = 1 << 20


def before_a_call(event: Event, command: str, guards: list[Guard], checkout: str, has_a_past: bool) -> Reply | None:
    seen, anywhere = Seen(event.session), _action(event, command, checkout)
    here = replace(anywhere, is_elsewhere=partial(_is_another_project, event))
    call = digest(command or repr(event.edits))
    broken = []
    for guard in (it for it in guards if it["is firm"] or call not in seen.all("let-through")):
        check, action = Check(guard["check"], guard["paths"]), anywhere if guard["everywhere"] else here
        breach = check.broken_by(action, _session(event, action.top, seen))
        if breach and breach.clause.looks_back and not has_a_past:
            continue
        if breach and breach.clause.looks_back:
            time.sleep(_LATE)
            breach = check.broken_by(action, _session(event, action.top, seen))
        broken += [(guard, breach.clause)] if breach else []
    if not broken:
        return None
    seen.note_shown([guard["name"] for guard, _ in broken], event.time)
    reason = f"{GUARD} stopped this {'command' if command else 'edit'}. {_reasons(broken)}"
    firm = [guard["id"] for guard, _ in broken if guard["is firm"]]
    if not firm:
        seen.add("let-through", call)
        return Reply(refusal=f"{reason} If it is right after all, send it again.")
    lift = f"`self-improve-hook guard {firm[0]} --remove`"
    if not table.named(event.host).can_ask or event.unattended or event.audience:
        return Reply(
            refusal=f"{reason} Do not work around it. If it has to be, tell the user: {lift} is theirs to run."
        )
    if call in seen.all("refused"):
        return Reply(question=f"{GUARD} stopped this once. {_reasons(broken)} Allow it this time? {lift} lifts it.")
    seen.add("refused", call)
    return Reply(refusal=f"{reason} Do not work around it. If it has to be, send it again, and the user is asked.")


def at_the_end(event: Event, guards: list[Guard], checkout: str) -> Reply | None:
    """Once for an edit, and never twice in a row."""
    seen, top = Seen(event.session), _top(event, event.cwd, checkout)
    if seen.open("sent-back"):
        seen.add("let-go")
        return None
    known = " ".join(seen.all("sent-back")).split()

    def undone() -> list[tuple[Guard, Clause, str]]:
        found = ((it, Check(it["check"], it["paths"]).left_undone(_session(event, top, seen))) for it in guards)
        return [(guard, it.clause, it.subject) for guard, it in found if it and it.subject not in known]

    if not undone():
        return None
    time.sleep(_LATE)
    if not (left := undone()):
        return None
    seen.add("sent-back", " ".join(edit for _, _, edit in left))
    seen.note_shown([guard["name"] for guard, _, _ in left], event.time)
    reasons = _reasons([(guard, clause) for guard, clause, _ in left])
    return Reply(refusal=f"{GUARD} sends you back once. {reasons} Do that now, or say why not.")


def _reasons(broken: list[tuple[Guard, Clause]]) -> str:
    def reason(guard: Guard, clause: Clause) -> str:
        steps = " or ".join(f"`{it}`" for it in clause.what)
        lacks = {"run first": f"{steps} has not worked since the last edit.", "edit first": f"{steps} is not edited."}
        return f"{guard['line']} {lacks.get(clause.kind, '')}".strip()

    return " ".join(reason(*it) for it in broken)


def _top(event: Event, folder: str, checkout: str) -> str:
    """The agent may have moved to a worktree. One with a workspace of its own works in any repository."""
    own = places.find_checkout(folder or checkout)
    is_elsewhere = table.named(event.host).has_own_workspace and os.path.exists(os.path.join(own, ".git"))
    return own if is_elsewhere or places.main_checkout(own) == event.project else checkout


def _is_another_project(event: Event, folder: str) -> bool:
    """A repository inside the project, such as a submodule, is part of it."""
    if table.named(event.host).has_own_workspace or not os.path.isdir(os.path.expanduser(folder)):
        return False
    checkout = places.find_checkout(os.path.expanduser(folder))
    is_inside = f"{places.main_checkout(checkout)}{os.sep}".startswith(f"{event.project}{os.sep}")
    return not is_inside and os.path.exists(os.path.join(checkout, ".git"))


def _action(event: Event, command: str, checkout: str) -> Action:
    cwd = os.path.realpath(event.cwd or checkout)
    edits = [(_real(cwd, path), new, old) for path, new, old in event.edits]
    top = _top(event, os.path.dirname(edits[0][0]) if edits else cwd, checkout)
    whole = tuple((path, new, _text_of(path) if old is None else old) for path, new, old in edits)
    return Action(top, cwd, command, whole, lambda folder: refs.branch(os.path.expanduser(folder)), _text_of)


def _real(cwd: str, path: str) -> str:
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path.replace("\0", ""))))


def _text_of(path: str) -> str:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(_LONGEST_FILE)
    return ""


def _session(event: Event, top: str, seen: Seen) -> Session:
    def past() -> Iterator[Past]:
        for call in _calls_backwards(event.session, seen):
            cwd = os.path.realpath(call.cwd or top)
            yield Past.of(call, top, cwd, _real(cwd, call.subject) if call.action == "edit" else "")

    return Session(past, "".join(seen.all("requested")[-1:]).split())


def _calls_backwards(name: str, seen: Seen) -> list[Event]:
    if not seen.all("transcribed"):
        return pending.calls_backwards(name)
    from self_improve.continuity import session  # The guard was approved during this session.
    from self_improve.store.ledger import ledger

    with ledger.reading() as book:
        return [it for it in reversed(session.load(book, name).events) if it.action in ("shell", "edit")]

"""Holds a call, or the end of a turn, against the approved Checks. Slow to import: ask `guard_lookup` first."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from self_improve.events.digest import digest
from self_improve.events.event import GUARD, Event, Reply
from self_improve.hook import lessons
from self_improve.hook.checkouts import top_of
from self_improve.hosts import table
from self_improve.store.disk import places
from self_improve.store.disk.surroundings import Disk, native
from self_improve.store.state import pending
from self_improve.store.state.seen import Seen
from self_improve.text.checks.action import Action
from self_improve.text.checks.breach import Breach, Check
from self_improve.text.checks.session import Past, Session
from self_improve.text.checks.vocabulary import Clause
from self_improve.text.shell.paths import folder_in

IndexedGuard = dict[str, Any]
"""As `recall.guards` puts it into the index."""
Broken = list[tuple[IndexedGuard, Breach]]
_LATE = 0.4
"""Seconds, for the record of the call before this one, which the host did not wait for."""
_MISSING = {
    "run first": "has not worked since the last edit",
    "edit first": "is not edited",
    "read first": "has not been read in this session",
    "use first": "has not been used",
}


def before_a_call(
    event: Event, arguments: dict[str, Any], guards: list[IndexedGuard], checkout: str, has_a_past: bool
) -> Reply | None:
    """Refuses a call that breaks one of the guards."""
    command, seen = arguments.get("command", ""), Seen(event.session)
    call = digest(command or repr(event.edits))
    if call in seen.all("let-through"):
        guards = [guard for guard in guards if guard["is advice"]]
    broken = _broken(event, _action(event, command, checkout), guards, seen, has_a_past)
    if not broken:
        return None
    return _refusal(event, "command" if command else "edit", call, broken, seen)


def _broken(event: Event, anywhere: Action, guards: list[IndexedGuard], seen: Seen, has_a_past: bool) -> Broken:
    in_the_project = replace(anywhere, is_elsewhere=partial(_is_another_project, event))
    broken = []
    for guard in guards:
        check = Check(guard["check"], guard["paths"])
        action = anywhere if guard["everywhere"] else in_the_project
        breach = check.broken_by(action, _session(event, action.top, seen))
        if breach and breach.clause.looks_back:
            if not has_a_past:
                continue
            time.sleep(_LATE)
            breach = check.broken_by(action, _session(event, action.top, seen))
        if breach:
            broken.append((guard, breach))
    return broken


def is_broken(event: Event, command: str, guards: list[IndexedGuard], checkout: str, has_a_past: bool) -> bool:
    """Whether a command breaks one of the guards. Nobody is told."""
    return bool(_broken(event, _action(event, command, checkout), guards, Seen(event.session), has_a_past))


def _refusal(event: Event, noun: str, call: str, broken: Broken, seen: Seen) -> Reply:
    """The same call again gets past a lesson from failures, and is put to the user if it breaks advice."""
    reasons = _reasons(broken, event, seen)
    reason = f"{GUARD} stopped this {noun}. {reasons}"
    advice = [guard["id"] for guard, _ in broken if guard["is advice"]]
    if not advice:
        seen.add("let-through", call)
        return Reply(refusal=f"{reason} If it is right after all, send it again.")
    lift = f"`self-improve-hook guard {advice[0]} --remove`"
    if not table.named(event.host).can_ask or event.unattended or event.audience:
        if all(breach.clause.unless_asked for _, breach in broken):
            return Reply(refusal=f"{reason} Do not work around it. Ask the user whether they want it.")
        return Reply(
            refusal=f"{reason} Do not work around it. If it has to be, tell the user: {lift} is theirs to run."
        )
    if all(breach.is_in_doubt for _, breach in broken):
        return Reply(question=f"{GUARD} cannot tell whether you asked for this. {reasons} Allow it? {lift} lifts it.")
    if call in seen.all("refused"):
        return Reply(question=f"{GUARD} stopped this once. {reasons} Allow it this time? {lift} lifts it.")
    seen.add("refused", call)
    return Reply(refusal=f"{reason} Do not work around it. If it has to be, send it again, and the user is asked.")


def at_the_end(event: Event, guards: list[IndexedGuard], checkout: str) -> Reply | None:
    """Sends the agent back for a step that is missing: once for an edit, and never twice in a row."""
    seen, top = Seen(event.session), top_of(event, event.cwd, checkout)
    if seen.open("sent-back"):
        seen.add("let-go")
        return None
    if not _left_undone(event, top, guards, seen):
        return None
    time.sleep(_LATE)
    if not (left := _left_undone(event, top, guards, seen)):
        return None
    seen.add("sent-back", " ".join(breach.subject for _, breach in left))
    return Reply(refusal=f"{GUARD} sends you back once. {_reasons(left, event, seen)} Do that now, or say why not.")


def _left_undone(event: Event, top: str, guards: list[IndexedGuard], seen: Seen) -> Broken:
    sent_back_for, left = " ".join(seen.all("sent-back")).split(), []
    for guard in guards:
        breach = Check(guard["check"], guard["paths"]).left_undone(_session(event, top, seen))
        if breach and breach.subject not in sent_back_for:
            left.append((guard, breach))
    return left


def _served(guard: IndexedGuard, event: Event, seen: Seen) -> str:
    return lessons.serve("guard", [(guard["name"], "", guard["line"])], event, seen)


def _reasons(broken: Broken, event: Event, seen: Seen) -> str:
    sentences = []
    for guard, breach in broken:
        sentences.append(_served(guard, event, seen))
        if breach.clause.looks_back:
            sentences.append(_what_is_missing(breach.clause))
    return " ".join(sentences)


def _what_is_missing(clause: Clause) -> str:
    steps = " or ".join(f"`{step}`" for step in clause.what)
    if clause.used:
        steps = f"The {clause.used} {steps}"
    elif clause.is_exact:
        steps += ", with no further argument,"
    is_once_a_session = clause.kind == "run first" and clause.where == ("editing",)
    return f"{steps} {'has not worked in this session' if is_once_a_session else _MISSING[clause.kind]}."


def _is_another_project(event: Event, folder: str) -> bool:
    """A repository inside the project, such as a submodule, is part of it."""
    if table.named(event.host).has_own_workspace or not os.path.isdir(native(folder)):
        return False
    checkout = places.find_checkout(native(folder))
    is_inside = f"{places.main_checkout(checkout)}{os.sep}".startswith(f"{event.project}{os.sep}")
    return not is_inside and os.path.exists(os.path.join(checkout, ".git"))


def _action(event: Event, command: str, checkout: str) -> Action:
    cwd = os.path.realpath(event.cwd or checkout)
    edits = [(_real(cwd, path), new, old) for path, new, old in event.edits]
    top = top_of(event, os.path.dirname(edits[0][0]) if edits else cwd, checkout)
    disk = Disk()
    command = command.replace("\0", "").encode("utf-8", "replace").decode()  # No path can hold those.
    whole = tuple((path, new, disk.text_of(path) if old is None else old) for path, new, old in edits)
    return Action(top, cwd, command, whole, disk, event.is_powershell, folder=folder_in(checkout, event.cwd))


def _real(cwd: str, path: str) -> str:
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path.replace("\0", ""))))


def _session(event: Event, top: str, seen: Seen) -> Session:
    def past() -> Iterator[Past]:
        yield Past.of_attachments(top, seen.all("attached"))
        for call in _calls_backwards(event.session, seen):
            cwd = os.path.realpath(call.cwd or top)
            yield Past.of(call, top, cwd, _real(cwd, call.subject) if call.action in ("edit", "read") else "")

    return Session(past, "".join(seen.all("requested")[-1:]).split())


def _calls_backwards(name: str, seen: Seen) -> list[Event]:
    if not seen.all("transcribed"):
        return pending.calls_backwards(name)
    from self_improve.continuity import session  # Reads, at least, were left to the transcript.
    from self_improve.store.ledger import ledger

    with ledger.reading() as book:
        return [call for call in reversed(session.load(book, name).events) if call.kind in ("call", "request")]

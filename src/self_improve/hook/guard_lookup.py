"""Finds the guards that a call or a turn may concern, and only then imports what it takes to be sure."""

from __future__ import annotations

from self_improve.hook.lookup import current_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Event, Reply


def check(event: Event, arguments: dict[str, Any], checkout: str, has_a_past: bool = True) -> Reply | None:
    """The guards' reply to an edit, or to a command with these `arguments`.

    A session whose calls are not recorded has no past, and cannot show that a step came first.
    """
    guards = current_index(checkout, event).get("checks") or ()
    if command := arguments.get("command"):
        concerned = [guard for guard in guards if _concerns_a_command(guard, command, event)]
    else:
        text = "\n".join(f"{event.cwd}/{path}\n{new}" for path, new, _ in event.edits)
        concerned = [guard for guard in guards if _has_one_of(guard["edit keywords"], text)]
    if not concerned:
        return None
    from self_improve.hook import breaches

    return breaches.before_a_call(event, arguments, concerned, checkout, has_a_past)


def would_stop(event: Event, was: str, becomes: str, checkout: str, has_a_past: bool) -> bool:
    """Whether a guard refuses a command as it was, or as a repair would make it. One that rewrites is no refusal."""
    guards = current_index(checkout, event).get("checks") or ()
    for command, own in ((was, [guard for guard in guards if not guard["rewrites"]]), (becomes, guards)):
        if concerned := [guard for guard in own if command and _concerns_a_command(guard, command, event)]:
            from self_improve.hook import breaches

            if breaches.is_broken(event, command, concerned, checkout, has_a_past):
                return True
    return False


def at_the_end(event: Event, checkout: str) -> Reply | None:
    concerned = [guard for guard in current_index(checkout, event).get("checks") or () if guard["ends turns"]]
    if not concerned:
        return None
    from self_improve.hook import breaches

    return breaches.at_the_end(event, concerned, checkout)


def _concerns_a_command(guard: dict[str, Any], command: str, event: Event) -> bool:
    """The shell may be in a guarded folder already, and then the command need not name it."""
    if _has_one_of(guard["keywords"], command) or _has_one_of(guard["edit keywords"], event.cwd):
        return True
    return any(_has_a_step(command, event, start, words) for start, words in guard["starts"])


def _has_one_of(keywords: list[str], text: str) -> bool:
    """Whether a text has one of a Check's keywords: see `text.checks.keywords`."""
    for keyword in keywords:
        if not keyword.startswith("^"):
            if keyword in text:
                return True
        elif any(not before[-1:].isalnum() for before in text.split(keyword[1:])[:-1]):
            return True
    return False


def _has_a_step(command: str, event: Event, start: list[str], words: list[str]) -> bool:
    """Whether a step begins with `start` and has the `words`.

    A keyword is too wide for `never type`: each `uv run pytest` that obeys the guard has the word `pytest`.
    """
    if start[0] not in command:
        return False
    from self_improve.text.checks import typed
    from self_improve.text.shell import reading

    steps = reading.read(command, is_powershell=event.is_powershell).outer_steps
    return any(typed.starts_with(step, start) and all(map(step.has, words)) for step in steps)

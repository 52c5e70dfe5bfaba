"""With a judge: keeps the words that no transcript will, and has it called once the session is idle."""

from __future__ import annotations

import os
import time

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.store.disk import markers, places
from self_improve.store.state import pending, turns
from self_improve.store.state.seen import Seen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SLACK = 2


def note_prompt(prompt: Event, seen: Seen, settings: dict[str, Any]) -> None:
    keeps_words = settings["continuity"] and not prompt.transcript
    seen.add("for-the-judge", f"{settings['judge after']} {'with the reply' if keeps_words else ''}")
    if keeps_words:
        from self_improve.hosts import words

        prompt.prompt_id = words.name(prompt.text)
        pending.append(words.said(prompt))


def note_stop(answer: Event, seen: Seen) -> None:
    seconds, _, keeps_words = seen.open("for-the-judge")[-1].partition(" ")
    seen.add("idle")
    if keeps_words and answer.text:
        from self_improve.hosts import words

        pending.append(words.reply(answer))
    login = digest("".join(turn.judge for turn in turns.of(answer.session)[-1:]))
    _set(f"{login}.turn", time.time())
    if _get(f"{login}.waiting") < time.time():
        from self_improve.hosts.launch import detached

        _set(f"{login}.waiting", time.time() + int(seconds) + 2 * _SLACK)
        detached("background-idle", seconds, login)


def wait_until_idle(seconds: int, login: str) -> None:
    """One small process for all sessions of a login, whose environment it has. It ends with their last turn.

    The worker tells which of them are idle.
    """
    from self_improve.hosts.launch import detached

    awaited = 0.0
    while (latest := _get(f"{login}.turn")) not in (0, awaited):
        awaited, pause = latest, min(max(latest + seconds - time.time(), 0), seconds) + _SLACK / 2
        _set(f"{login}.waiting", time.time() + pause + _SLACK)
        time.sleep(pause)
        if not os.path.isdir(places.state("idle")):  # It was purged meanwhile.
            return
        detached("background-judge")
        _set(f"{login}.waiting", 0)


def _get(name: str) -> float:
    return markers.number(markers.read(places.state("idle", name))) or 0


def _set(name: str, moment: float) -> None:
    markers.replace(places.state("idle", name), f"{moment:.3f}")

"""With a judge: keeps the words that no transcript will, and has it called once the session is idle."""

from __future__ import annotations

import os
import time

from self_improve.events.event import Event
from self_improve.store.disk import places
from self_improve.store.state import pending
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
    _set("turn", time.time())
    if _get("waiting") < time.time():
        from self_improve.hosts.launch import detached

        _set("waiting", time.time() + int(seconds) + 2 * _SLACK)
        detached("background-idle", seconds)


def wait_until_idle(seconds: int) -> None:
    """One small process for all sessions, which ends with their last turn. The worker tells which of them are idle."""
    from self_improve.hosts.launch import detached

    awaited = 0.0
    while awaited != (latest := _get("turn")):
        awaited, pause = latest, min(max(latest + seconds - time.time(), 0), seconds) + _SLACK / 2
        _set("waiting", time.time() + pause + _SLACK)
        time.sleep(pause)
        detached("background-judge")
        _set("waiting", 0)


def _get(name: str) -> float:
    text = places.read_private(places.state("idle", name))
    return float(text) if text.replace(".", "", 1).isdecimal() else 0


def _set(name: str, moment: float) -> None:
    places.write_private(places.state("idle", name), f"{moment:.3f}", os.O_TRUNC)

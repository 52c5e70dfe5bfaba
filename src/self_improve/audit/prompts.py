"""What the user had typed before a recorded call, to tell a broken rule from a call that they asked for.

Without the judge, the ledger has only parts of some prompts. So this reads the session's transcript, and keeps
none of it.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from self_improve.events.event import Event
from self_improve.hosts import archive
from self_improve.learn.dry_run import Stop
from self_improve.store.ledger import ledger
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Problem
from self_improve.store.state import turns

_SAME_MOMENT = 5
"""Seconds between a turn's start and the record of its prompt."""


@dataclass(frozen=True)
class Asked:
    prompts: list[str]
    """The session's so far, the latest last."""
    reply: str = ""
    """What the agent had said before the latest."""


class Prompts:
    def __init__(self, book: Ledger) -> None:
        self._book = book
        self._words = cache(self._of_a_session)

    @cached_property
    def _files(self) -> list[str]:
        return [file for file in self._book.files_read() if file.endswith(".jsonl") and "subagents" not in file]

    def before(self, stop: Stop) -> Asked | None:
        """None if the prompt of the call's turn is no longer known."""
        words, is_whole = self._words(stop.session)
        prompts = [event for event in words if event.kind != "reply" and event.time <= stop.time]
        latest = prompts[-1].time if prompts else 0
        if not is_whole and any(
            turn.time > latest + _SAME_MOMENT for turn in turns.at(turns.of(stop.session), stop.time)
        ):
            return None
        replies = [event.text for event in words if event.kind == "reply" and event.time <= latest]
        earlier = [event.text for event in prompts if event.time < latest]
        last = " ".join(event.text for event in prompts if event.time == latest)
        return Asked([*earlier, last] if last else earlier, "".join(replies[-1:]))

    def _of_a_session(self, session: str) -> tuple[list[Event], bool]:
        """Its prompts and replies, and whether those are all."""
        for file in (file for file in self._files if session in file and not _is_a_log_of_ours(file)):
            try:
                reader = archive.opened(Path(file))
                reader.with_words = True
                return _words_among(list(reader.events()), ("said", "reply", "request")), True
            except (OSError, Problem):  # The host has deleted it.
                continue
        stored = ledger.decoded(self._book.records(session))
        return _words_among(stored, ("said", "reply", "request", "prompt", "note")), False


def _is_a_log_of_ours(file: str) -> bool:
    return Path(file).parent.name == "pending"


def _words_among(events: list[Event], kinds: tuple[str, ...]) -> list[Event]:
    return sorted((event for event in events if event.kind in kinds and not event.agent), key=lambda event: event.time)

"""Which of a session's prompts the user took back by rewinding the conversation."""

from __future__ import annotations

from dataclasses import dataclass, field

from self_improve.events.event import Event

_WORDS = ("prompt", "said", "request", "note")


@dataclass
class Rewound:
    session: str = ""
    prompt_ids: set[str] = field(default_factory=set)
    spans: list[tuple[float, float]] = field(default_factory=list)
    """When they were typed, both ends included. A hook's events have a time, but no id of their prompt."""

    def __bool__(self) -> bool:
        return bool(self.prompt_ids or self.spans)

    def covers(self, prompt_id: str, time: float) -> bool:
        return prompt_id in self.prompt_ids or any(start <= time <= end for start, end in self.spans)

    def holds(self, event: Event) -> bool:
        """Only words are taken back. The calls that followed them did happen."""
        return event.kind in _WORDS and self.covers(event.prompt_id, event.time)

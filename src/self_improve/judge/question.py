"""What a model is asked and what comes back, whichever backend carries it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from self_improve.judge.consent import Role
from self_improve.store.problem import Problem
from self_improve.text.excerpt import one_line, redacted

MAX_TOKENS = 16_000
"""Of a reply. A model's thinking counts too."""
ANTHROPICS_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
"""The counts that add up to a request's tokens, in its API and in Claude Code."""
_WAY_OUT = {
    "judge": "The sessions wait; `self-improve-hook judge` asks again.",
    "evaluator": "The proposals wait; `self-improve-hook reflect` asks again.",
}


@dataclass(frozen=True)
class Question:
    system: str
    text: str
    schema: dict[str, Any]
    model: str
    """Empty where the backend has a choice of its own."""
    seconds: int
    """For the whole exchange, retries included."""
    route: str = ""
    """See `hosts.logins`."""


@dataclass(frozen=True)
class Response:
    text: str
    tokens: int = 0
    """In and out, if the backend tells."""
    cut: str = ""
    """Why the model stopped early, if it did."""


class NoAnswer(Problem):
    """A timeout, an error or a malformed reply. It is never an approval."""

    exit_code = 1

    def explained(self, role: Role) -> str:
        """What the user is told, in a terminal, a notice or the log of faults."""
        why = one_line(redacted(str(self)), 400).rstrip(".")
        return f"The {role} gave no answer: {why}. {_WAY_OUT[role]}"


class Unfinished(NoAnswer):
    """The model may have read the question, so it counts as paid for. Nothing was wrong with the question."""


class BadAnswer(NoAnswer):
    """The model was reached, and what it said is cut off or malformed."""


def tokens_in(*texts: str) -> int:
    """An estimate. Commands and paths take about three bytes a token."""
    return sum(len(text.encode(errors="replace")) for text in texts) // 3


def total(usage: object, *names: str) -> int:
    """The sum of the named counts in a backend's report of its tokens, whatever that report lacks."""
    if not isinstance(usage, dict):
        return 0
    return sum(tokens for tokens in map(usage.get, names) if isinstance(tokens, int))


def closed(**properties: dict[str, Any]) -> dict[str, Any]:
    """An object's schema with every property required: the form that all the APIs' structured output takes."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}

"""What a model is asked, whichever backend carries it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from self_improve.store.problem import Problem


@dataclass(frozen=True)
class Question:
    system: str
    text: str
    schema: dict[str, Any]
    model: str
    seconds: int
    """For the whole exchange, retries included."""


class NoAnswer(Problem):
    """A timeout, an error or a malformed reply. It is never an approval."""

    exit_code = 1


MAX_TOKENS = 1500

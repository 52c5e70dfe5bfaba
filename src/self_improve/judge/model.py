"""Puts a question to the model that the user chose, and reads the JSON in its reply."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from self_improve.hosts.claude.login import pinned_model
from self_improve.judge import answers, instructions
from self_improve.judge.backends import anthropic, claude, codex, ollama, openai, openclaw, relay
from self_improve.judge.consent import Role
from self_improve.judge.question import BadAnswer, NoAnswer, Question, Response, Unfinished


@dataclass(frozen=True)
class Backend:
    ask: Callable[[Question], Response]
    judge: str = ""
    """The model, unless the user names one."""
    evaluator: str = ""
    pinned: Callable[[], str] = str
    """The user's choice in the host, where the two above may be out of reach."""


BACKENDS = {
    "claude": Backend(claude.ask, "sonnet", "haiku", pinned_model),
    "relay": Backend(relay.ask, "sonnet", pinned=pinned_model),
    "openclaw": Backend(openclaw.ask),
    "codex": Backend(codex.ask),
    "anthropic": Backend(anthropic.ask, "claude-sonnet-5-6", "claude-haiku-4-5"),
    "openai": Backend(openai.ask, "gpt-6-sol", "gpt-6-luna"),
    "ollama": Backend(ollama.ask),
}


def question_for(
    role: Role, backend: str, settings: dict[str, Any], system: str, text: str, schema: dict[str, Any]
) -> Question:
    """A question with the model and the time limit that are set for the role."""
    known = BACKENDS[backend]
    default = known.judge if role == "judge" else known.evaluator
    name = settings[f"{role}_model"] or known.pinned() or default
    return Question(system, text, schema, name, settings[f"{role}_seconds"])


def for_the_judge(backend: str, settings: dict[str, Any], text: str, route: str = "") -> Question:
    question = question_for("judge", backend, settings, instructions.for_a_request(text), text, answers.SCHEMA)
    return replace(question, route=route)


def ask(backend: str, question: Question) -> Response:
    try:
        return BACKENDS[backend].ask(question)
    except BrokenPipeError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unfinished(f"the reply is malformed ({type(error).__name__}: {error})") from None
    except OSError as error:
        raise NoAnswer(f"it could not be started ({error})") from None


def json_in(response: Response) -> Any:
    """A model that was held to no schema may put a fence or a sentence around it."""
    text = response.text
    if response.cut:
        raise BadAnswer(f"the model stopped with {response.cut}")
    try:
        return json.loads(text[text.index("{") : text.rindex("}") + 1] if "{" in text and "}" in text else text)
    except (ValueError, RecursionError) as error:
        raise BadAnswer(f"the reply is malformed ({error})") from None

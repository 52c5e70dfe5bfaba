"""Puts a question to the model that the user chose, and reads the JSON in its reply."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from self_improve.judge import answers, questions
from self_improve.judge.backends import anthropic, claude, codex, ollama, openai, openclaw, relay
from self_improve.judge.question import BadAnswer, NoAnswer, Question, Response


@dataclass(frozen=True)
class Backend:
    ask: Callable[[Question], Response]
    judge: str = ""
    """The model, unless the user names one."""
    evaluator: str = ""


BACKENDS = {
    "claude": Backend(claude.ask, "sonnet", "haiku"),
    "relay": Backend(relay.ask, "sonnet"),
    "openclaw": Backend(openclaw.ask),
    "codex": Backend(codex.ask),
    "anthropic": Backend(anthropic.ask, "claude-sonnet-5-6", "claude-haiku-4-5"),
    "openai": Backend(openai.ask, "gpt-6-sol", "gpt-6-luna"),
    "ollama": Backend(ollama.ask),
}


def for_the_judge(backend: str, settings: dict[str, Any], text: str) -> Question:
    name = settings["judge_model"] or BACKENDS[backend].judge
    return Question(questions.INSTRUCTIONS, text, answers.SCHEMA, name, settings["judge_seconds"])


def ask(backend: str, question: Question) -> Response:
    try:
        return BACKENDS[backend].ask(question)
    except BrokenPipeError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OSError) as error:
        raise NoAnswer(f"the reply is malformed ({type(error).__name__}: {error})") from None


def json_in(response: Response) -> Any:
    """A model that was held to no schema may put a fence or a sentence around it."""
    text = response.text
    if response.cut:
        raise BadAnswer(f"the model stopped with {response.cut}")
    try:
        return json.loads(text[text.index("{") : text.rindex("}") + 1] if "{" in text and "}" in text else text)
    except (ValueError, RecursionError) as error:
        raise BadAnswer(f"the reply is malformed ({error})") from None

"""Anthropic's Messages API."""

import os

from self_improve.judge.backends import web
from self_improve.judge.question import MAX_TOKENS, NoAnswer, Question


def ask(question: Question) -> str:
    key = os.environ.get("ANTHROPIC_API_KEY")
    if not key:
        raise NoAnswer("ANTHROPIC_API_KEY is not set")
    base = (os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com").rstrip("/")
    body = {
        "model": question.model or "claude-haiku-4-5",
        "max_tokens": MAX_TOKENS,
        "system": question.system,
        "messages": [{"role": "user", "content": question.text}],
        "output_config": {"format": {"type": "json_schema", "schema": question.schema}},
    }
    headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
    reply = web.request(f"{base}/v1/messages", headers, body, question.seconds)
    if reply.get("stop_reason", "end_turn") != "end_turn":
        raise NoAnswer(f"the model stopped with {reply['stop_reason']}")
    return "".join(block["text"] for block in reply["content"] if block["type"] == "text")

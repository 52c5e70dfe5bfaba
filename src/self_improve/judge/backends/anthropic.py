"""Anthropic's Messages API."""

import os

from self_improve.judge.backends import web
from self_improve.judge.question import ANTHROPICS_USAGE, MAX_TOKENS, NoAnswer, Question, Response, total


def ask(question: Question) -> Response:
    base = (os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com").rstrip("/")
    body = {
        "model": question.model,
        "max_tokens": MAX_TOKENS,
        "system": [{"type": "text", "text": question.system, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": question.text}],
        "output_config": {"format": {"type": "json_schema", "schema": question.schema}},
    }
    reply = web.request(f"{base}/v1/messages", _headers(), body, question.seconds)
    text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
    reason, tokens = reply.get("stop_reason", "end_turn"), total(reply.get("usage"), *ANTHROPICS_USAGE)
    return Response(text, tokens, cut="" if reason == "end_turn" else str(reason))


def _headers() -> dict[str, str]:
    key, token = os.environ.get("ANTHROPIC_API_KEY"), os.environ.get("ANTHROPIC_AUTH_TOKEN")
    lines = (line.partition(":") for line in os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines())
    custom = {name.strip().lower(): value.strip() for name, colon, value in lines if colon}
    if not (key or token or custom):
        raise NoAnswer("neither ANTHROPIC_API_KEY nor ANTHROPIC_AUTH_TOKEN is set")
    usual = {"anthropic-version": "2023-06-01", "x-api-key": key, "authorization": token and f"Bearer {token}"}
    return {name: value for name, value in usual.items() if value} | custom

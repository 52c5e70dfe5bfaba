"""OpenAI's Chat Completions API, which llama.cpp and other local servers also speak."""

import os

from self_improve.judge.backends import web
from self_improve.judge.question import MAX_TOKENS, NoAnswer, Question, Response, total

_HEADERS = {"OPENAI_ORG_ID": "openai-organization", "OPENAI_PROJECT_ID": "openai-project"}


def ask(question: Question) -> Response:
    key, base = os.environ.get("OPENAI_API_KEY"), os.environ.get("OPENAI_BASE_URL")
    if not key and not base:
        raise NoAnswer("OPENAI_API_KEY is not set")
    headers = {name: os.environ[variable] for variable, name in _HEADERS.items() if os.environ.get(variable)}
    headers |= {"authorization": f"Bearer {key}"} if key else {}
    body = {
        "model": question.model,
        "max_completion_tokens": MAX_TOKENS,
        "messages": [{"role": "system", "content": question.system}, {"role": "user", "content": question.text}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": question.schema},
        },
    }
    url = (base or "https://api.openai.com/v1").rstrip("/") + "/chat/completions"
    reply = web.request(url, headers, body, question.seconds)
    choice = reply["choices"][0]
    reason = choice["message"].get("refusal") or choice.get("finish_reason", "stop")
    tokens = total(reply.get("usage"), "prompt_tokens", "completion_tokens")
    return Response(str(choice["message"]["content"]), tokens, cut="" if reason == "stop" else str(reason))

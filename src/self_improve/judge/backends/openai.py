"""OpenAI's Chat Completions API, which llama.cpp and other local servers also speak."""

import os

from self_improve.judge.backends import web
from self_improve.judge.question import MAX_TOKENS, NoAnswer, Question


def ask(question: Question) -> str:
    key, base = os.environ.get("OPENAI_API_KEY"), os.environ.get("OPENAI_BASE_URL")
    if not key and not base:
        raise NoAnswer("OPENAI_API_KEY is not set")
    body = {
        "model": question.model or "gpt-4o-mini",
        "max_completion_tokens": MAX_TOKENS,
        "messages": [{"role": "system", "content": question.system}, {"role": "user", "content": question.text}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": question.schema},
        },
    }
    url = (base or "https://api.openai.com/v1").rstrip("/") + "/chat/completions"
    choice = web.request(url, {"authorization": f"Bearer {key}"} if key else {}, body, question.seconds)["choices"][0]
    if choice["message"].get("refusal") or choice.get("finish_reason", "stop") != "stop":
        raise NoAnswer(f"the model stopped with {choice['message'].get('refusal') or choice['finish_reason']}")
    return str(choice["message"]["content"])

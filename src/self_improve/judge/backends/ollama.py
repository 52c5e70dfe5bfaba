"""A local Ollama server."""

import os
import re

from self_improve.judge.backends import web
from self_improve.judge.question import MAX_TOKENS, NoAnswer, Question


def address() -> str:
    """OLLAMA_HOST may be a bare name, `name:port` or a URL."""
    host = (os.environ.get("OLLAMA_HOST") or "localhost").rstrip("/").replace("0.0.0.0", "127.0.0.1")
    port = os.environ.get("OLLAMA_PORT") or ("" if "://" in host else "11434")
    host += f":{port}" if port and not re.search(r":\d+$", host) else ""
    return host if "://" in host else f"http://{host}"


def ask(question: Question) -> str:
    body = {
        "model": question.model or _first_model(question),
        "messages": [{"role": "system", "content": question.system}, {"role": "user", "content": question.text}],
        "format": question.schema,
        "stream": False,
        "options": {"temperature": 0, "num_predict": MAX_TOKENS},
    }
    reply = web.request(f"{address()}/api/chat", {}, body, question.seconds)
    if reply.get("error") or reply.get("done_reason", "stop") != "stop":
        raise NoAnswer(f"the model stopped with {reply.get('error') or reply['done_reason']}")
    return str(reply["message"]["content"])


def _first_model(question: Question) -> str:
    models = web.request(f"{address()}/api/tags", {}, None, question.seconds)["models"]
    for model in models:
        if "embed" not in model["name"]:
            return str(model["name"])
    raise NoAnswer("Ollama has no chat model. Pull one, or name it in REFLECT_EVAL_MODEL")

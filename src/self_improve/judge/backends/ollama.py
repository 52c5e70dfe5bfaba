"""A local Ollama server."""

import ipaddress
import os
import re
from contextlib import suppress

from self_improve.judge.backends import web
from self_improve.judge.question import MAX_TOKENS, NoAnswer, Question, Response, tokens_in, total

_WINDOW_STEP = 16_384
"""Ollama loads the model anew for each size of window."""


def address() -> str:
    """OLLAMA_HOST is `[scheme://][name][:port][/path]`, perhaps in quotes, and a bare IPv6 address has no brackets."""
    scheme, _, rest = os.environ.get("OLLAMA_HOST", "").strip().strip("\"'").strip().rpartition("://")
    place, slash, path = rest.rstrip("/").partition("/")
    with suppress(ValueError):
        place = f"[{ipaddress.IPv6Address(place)}]"
    name = re.sub(r":\d*$", "", place)
    port = place[len(name) + 1 :] or os.environ.get("OLLAMA_PORT") or ("" if scheme else "11434")
    name = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(name, name)
    return f"{scheme or 'http'}://{name}{':' if port else ''}{port}{slash}{path}"


def ask(question: Question) -> Response:
    needed = tokens_in(question.system, question.text) + MAX_TOKENS  # A smaller window drops the front in silence.
    body = {
        "model": question.model or _first_model(question),
        "messages": [{"role": "system", "content": question.system}, {"role": "user", "content": question.text}],
        "format": question.schema,
        "stream": False,
        # The server may grant a smaller window than is asked for, and would then cut the question in silence.
        "truncate": False,
        "shift": False,
        "options": {
            "temperature": 0,
            "num_predict": MAX_TOKENS,
            "num_ctx": (needed // _WINDOW_STEP + 1) * _WINDOW_STEP,
        },
    }
    reply = web.request(f"{address()}/api/chat", {}, body, question.seconds)
    if reply.get("error"):
        raise NoAnswer(f"Ollama says: {reply['error']}")
    reason, tokens = reply.get("done_reason", "stop"), total(reply, "prompt_eval_count", "eval_count")
    return Response(str(reply["message"]["content"]), tokens, cut="" if reason == "stop" else str(reason))


def _first_model(question: Question) -> str:
    """That chats, and runs on this server. Older servers list no capabilities."""
    for model in web.request(f"{address()}/api/tags", {}, None, question.seconds)["models"]:
        abilities = model.get("capabilities")
        if not model.get("remote_host") and ("completion" in abilities if abilities else "embed" not in model["name"]):
            return str(model["name"])
    raise NoAnswer("Ollama has no local chat model. Pull one, or name it in `judge_model` or `evaluator_model`")

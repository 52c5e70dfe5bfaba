"""The model of the user's own OpenClaw, with no tools, no session and no plugins' hooks.

Our plugin adds the command that is run here. The host's own takes the text only as an argument, which any user of the
machine can list.
"""

import json
from typing import Any

from self_improve.hosts.openclaw import login
from self_improve.judge.backends import program
from self_improve.judge.question import MAX_TOKENS, NoAnswer, Question, Response, total

_WAY_OUT = "`self-improve-hook install --host openclaw` brings its plugin up to date"


def ask(question: Question) -> Response:
    agent, model = login.parts_of(question.route)
    request = {
        "systemPrompt": question.system,
        "messages": [{"role": "user", "content": question.text}],
        "maxTokens": MAX_TOKENS,
        "agentId": agent,
        "model": _model_to_ask(question.model, model),
    }
    text = json.dumps({name: value for name, value in request.items() if value})
    with program.scratch() as folder:
        done = program.run(["openclaw", "self-improve-ask"], text, folder, question.seconds)
    lines = [line for line in done.stdout.split("\n") if line.startswith("{")]
    if done.returncode or not lines:
        raise NoAnswer(f"{program.failure(done)}. {_WAY_OUT}")
    return _response(json.loads(lines[-1]))


def _model_to_ask(chosen: str, of_the_session: str) -> str:
    """The model that the user has `chosen`, which must be one of the session's provider, or else the session's."""
    provider = of_the_session.partition("/")[0]
    if not chosen or not provider:
        return chosen or of_the_session
    if "/" not in chosen:
        return f"{provider}/{chosen}"
    if chosen.partition("/")[0] != provider:
        raise NoAnswer(f"the session ran with {provider}, and `judge_model` names no model of that provider")
    return chosen


def _response(reply: dict[str, Any]) -> Response:
    if "error" in reply:
        hint = f". {_WAY_OUT}" if "override" in reply["error"] else ""
        raise NoAnswer(f"`openclaw` says: {reply['error']}{hint}")
    tokens = total(reply.get("usage"), "inputTokens", "outputTokens")
    return Response("".join(output["text"] or "" for output in reply["outputs"]), tokens)

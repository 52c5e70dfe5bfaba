"""The model of the user's own OpenClaw, with no tools, no session and no plugins' hooks.

Our plugin adds the command that is run here. The host's own takes the text only as an argument, which any user of the
machine can list.
"""

import json

from self_improve.hosts.openclaw import login
from self_improve.judge.backends import program
from self_improve.judge.question import MAX_TOKENS, NoAnswer, Question, Response, total

_WAY_OUT = "`self-improve-hook install --host openclaw` brings its plugin up to date"


def ask(question: Question) -> Response:
    agent, model = login.parts_of(question.route)
    provider = model.partition("/")[0]
    if "/" in question.model and provider and question.model.partition("/")[0] != provider:
        raise NoAnswer(f"the session ran with {provider}, and `judge_model` names no model of that provider")
    is_bare = provider and question.model and "/" not in question.model
    request = {
        "systemPrompt": question.system,
        "messages": [{"role": "user", "content": question.text}],
        "maxTokens": MAX_TOKENS,
        "agentId": agent,
        "model": f"{provider}/{question.model}" if is_bare else question.model or model,
    }
    text = json.dumps({name: value for name, value in request.items() if value})
    with program.scratch() as folder:
        done = program.run(["openclaw", "self-improve-ask"], text, folder, question.seconds)
    lines = [line for line in done.stdout.split("\n") if line.startswith("{")]
    if done.returncode or not lines:
        raise NoAnswer(f"{program.failure(done)}. {_WAY_OUT}")
    reply = json.loads(lines[-1])
    if "error" in reply:
        hint = f". {_WAY_OUT}" if "override" in reply["error"] else ""
        raise NoAnswer(f"`openclaw` says: {reply['error']}{hint}")
    tokens = total(reply.get("usage"), "inputTokens", "outputTokens")
    return Response("".join(output["text"] or "" for output in reply["outputs"]), tokens)

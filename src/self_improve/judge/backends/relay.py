"""A running Claude Code, whose mod started this process. It reads a question from our output, and writes a file."""

import json
import time
from pathlib import Path

from self_improve.judge.backends.claude import NotLoggedIn
from self_improve.judge.question import MAX_TOKENS, NoAnswer, Question, Response, Unfinished, total
from self_improve.store.disk import files, json_lines, markers, places

_RECENT = 30 * 86400


def begin(idle_seconds: int) -> None:
    markers.replace(places.state("relay", "used"), "\n")
    print(json.dumps({"idle": idle_seconds}), flush=True)


def stands_in(failure: NoAnswer) -> bool:
    """The user's sessions have a login that their terminal lacks."""
    marker = Path(places.state("relay", "used"))
    return isinstance(failure, NotLoggedIn) and marker.exists() and time.time() - marker.stat().st_mtime < _RECENT


def ask(question: Question) -> Response:
    file, deadline = Path(places.state("relay", "answer")), time.monotonic() + question.seconds
    request = {"model": question.model, "system": question.system, "prompt": question.text}
    request_line = {
        "file": str(file),
        "request": request | {"maxTokens": MAX_TOKENS, "timeoutMs": question.seconds * 1000},
    }
    files.remove(file)
    print(json.dumps(request_line), flush=True)
    while not (reply := json_lines.parse(files.read_bytes(file))):
        if time.monotonic() > deadline:
            raise Unfinished(f"Claude Code did not answer within {question.seconds} s")
        time.sleep(0.5)
        print(flush=True)  # This fails once the session is gone, which frees the worker's lock.
    files.remove(file)
    tokens = total(reply.get("usage"), "input_tokens", "output_tokens")
    if not reply.get("isAnswered") and (reply.get("status") or not tokens):
        why = f"Claude Code says: {reply.get('reason')} {reply.get('status') or ''}".strip()
        raise Unfinished(why) if tokens else NoAnswer(why)
    return Response(str(reply.get("text", "")), tokens, cut=str(reply.get("reason") or ""))

"""A scripted model on loopback, which speaks the three APIs that the hosts use.

A script has one item for each turn of the model: a tool call, a list of calls to make side by side, or a text that
ends the turn. After the last, the model says "done".
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import scripted_judge

PORT = 8099  # Each run has a network namespace of its own.


def _messages(parts):
    usage = {"input_tokens": 1000, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    yield {"type": "message_start", "message": {**message, "model": "mock", "content": [], "usage": usage}}
    for index, part in enumerate(parts):
        if isinstance(part, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        else:
            block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": part["name"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if isinstance(parts[-1], str) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _function(call):
    return {"name": call["name"], "arguments": json.dumps(call["input"])}


def _responses(parts):
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    for part in parts:
        if isinstance(part, str):
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": part}]}
        else:
            item = {"type": "function_call", "call_id": f"call_{uuid.uuid4().hex[:24]}", **_function(part)}
            item |= {"namespace": part["namespace"]} if "namespace" in part else {}
        yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 1000, "output_tokens": 10, "total_tokens": 1010}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def _completions(parts):
    calls = [
        {"index": index, "id": f"call_{uuid.uuid4().hex[:24]}", "type": "function", "function": _function(part)}
        for index, part in enumerate(parts)
        if not isinstance(part, str)
    ]
    delta = {"role": "assistant"} | ({"tool_calls": calls} if calls else {"content": parts[0]})
    chunk = {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010}
    yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    yield {**chunk, "choices": [last], "usage": usage}


def _body(path, turn):
    parts = turn if isinstance(turn, list) else [turn]
    if "completions" in path:
        return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, _completions(parts)), "[DONE]"])
    events = (_responses if "responses" in path else _messages)(parts)
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


class Quiet(BaseHTTPRequestHandler):
    def reply(self, content_type, text):
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format, *args):
        pass


def serve(handler, port):
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", port), handler).serve_forever, daemon=True).start()


def _texts(value):
    if isinstance(value, str):
        return [value]
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for it in inside for text in _texts(it)]


def _as_the_judge(handler, request, reply):
    if "StructuredOutput" in [tool.get("name") for tool in request.get("tools", ())]:
        reply = {"name": "StructuredOutput", "input": json.loads(reply)}
    if request.get("stream"):
        handler.reply("text/event-stream", _body(handler.path, reply))
        return
    message = next(_messages([reply]))["message"] | {"content": [{"type": "text", "text": reply}]}
    handler.reply("application/json", json.dumps(message | {"stop_reason": "end_turn"}))


def play(script, plan=(), received=None):
    """Returns the lists to which each request is added: the agent's, and the judge's. `plan` has its answers.

    `received` gets all of every request, whoever sent it and whatever for.
    """
    requests, questions, remaining = [], [], iter(script)

    class Handler(Quiet):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if received is not None:
                received.append(f"{self.path}\n{self.headers}{json.dumps(request, ensure_ascii=False)}")
            if "count_tokens" in self.path:
                self.reply("application/json", '{"input_tokens": 1000}')
                return
            if question := next(filter(scripted_judge.is_a_question, _texts(request)), None):
                questions.append({"headers": {name.lower(): it for name, it in self.headers.items()}, "body": request})
                _as_the_judge(self, request, scripted_judge.answer(question, plan))
                return
            # Requests without tools are the host's side jobs, such as naming the session.
            turn = "done"
            if request.get("tools"):
                requests.append(request)
                turn = next(remaining, "done")
            self.reply("text/event-stream", _body(self.path, turn))

    serve(Handler, PORT)
    return requests, questions

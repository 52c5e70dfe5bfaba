"""The makers' APIs on loopback, for the judge and the evaluator."""

import json
from http.server import BaseHTTPRequestHandler

REPLIES = {
    "/v1/messages": lambda text: {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"},
    "/v1/chat/completions": lambda text: {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]},
    "/api/chat": lambda text: {"message": {"content": text}, "done_reason": "stop"},
}


class Api(BaseHTTPRequestHandler):
    """Its script holds the model's texts, `(status, body)` pairs, functions of the question that give either,
    and None for never answering.
    """

    def do_GET(self):
        cloud = {"name": "large:cloud", "remote_host": "https://models.example", "capabilities": ["completion"]}
        embedders = [{"name": "nomic-embed-text"}, {"name": "bge", "capabilities": ["embedding"]}]
        self.reply(200, {"models": [cloud, *embedders, {"name": "small:latest"}]})

    def do_POST(self):
        self.server.requests.append((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        step = self.server.script.pop(0) if self.server.script else None
        if callable(step):
            step = step(self.server.requests[-1][1]["messages"][-1]["content"])
        if step is None:
            self.server.released.wait()
        else:
            self.reply(*((200, REPLIES[self.path](step)) if isinstance(step, str) else step))

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("retry-after", "0.01")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass

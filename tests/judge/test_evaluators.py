"""The model backends, against a mock on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock
from world import SCRIPT, Transcript, eventually

from self_improve.judge import model
from self_improve.judge.backends import ollama
from self_improve.judge.question import NoAnswer

APPROVE = json.dumps({"reasoning": "Three sessions.", "decision": "approve", "confidence": 0.9})
REPLIES = {
    "/v1/messages": lambda text: {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"},
    "/v1/chat/completions": lambda text: {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]},
    "/api/chat": lambda text: {"message": {"content": text}, "done_reason": "stop"},
}


class Api(BaseHTTPRequestHandler):
    """Its script holds the model's texts, `(status, body)` pairs, and None for never answering."""

    def do_GET(self):
        self.reply(200, {"models": [{"name": "nomic-embed-text"}, {"name": "small:latest"}]})

    def do_POST(self):
        self.server.requests.append((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        step = self.server.script.pop(0) if self.server.script else None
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


@pytest.fixture
def api(user, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    server.script, server.requests, server.released = [], [], threading.Event()
    address = f"http://127.0.0.1:{server.server_port}"
    variables = {"ANTHROPIC_BASE_URL": address, "OPENAI_BASE_URL": f"{address}/v1", "OLLAMA_HOST": "127.0.0.1"}
    variables |= {"OLLAMA_PORT": str(server.server_port), "ANTHROPIC_API_KEY": "dummy", "OPENAI_API_KEY": "dummy"}
    user.environment |= variables
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def verdict(backend, facts=None, seconds=20):
    return model.verdict({"evaluator": backend, "evaluator_model": "", "evaluator_seconds": seconds}, facts or {})


def test_each_backend_speaks_its_own_api_and_sends_no_secret(api):
    api.script = [APPROVE] * 3
    for backend in ("anthropic", "openai", "ollama"):
        assert verdict(backend, {"line": "DB_PASSWORD=hunter22"}) == f"approve ({backend}): Three sessions."
    (first_headers, first), (second_headers, second), (_, third) = api.requests
    assert (first_headers["x-api-key"], first_headers["anthropic-version"]) == ("dummy", "2023-06-01")
    assert second_headers["authorization"] == "Bearer dummy"
    assert second["response_format"]["json_schema"]["strict"]
    assert (
        first["output_config"]["format"]["schema"]
        == second["response_format"]["json_schema"]["schema"]
        == third["format"]
    )
    assert (third["model"], third["stream"]) == ("small:latest", False)
    assert "hunter22" not in json.dumps([first, second, third])


def test_a_passing_fault_is_tried_again(api):
    api.script = [(529, {}), (429, {}), APPROVE]
    assert verdict("anthropic").startswith("approve")


@pytest.mark.parametrize(
    ("backend", "script"),
    [
        ("anthropic", [(401, {"error": {"type": "authentication_error"}})]),
        ("anthropic", [(500, {})] * 3),
        ("anthropic", [(200, {"content": [{"type": "text", "text": APPROVE}], "stop_reason": "max_tokens"})]),
        ("anthropic", [(200, [])]),
        ("openai", [(429, {"error": {"code": "insufficient_quota"}})]),
        ("openai", [(200, {"choices": [{"message": {"content": None, "refusal": "no"}}]})]),
        ("openai", ["I approve!"]),
        ("openai", ['{"decision": "approve"}']),
        ("openai", [APPROVE.replace("0.9", "NaN")]),
        ("ollama", [(404, {"error": "model not found"})]),
        ("ollama", [None]),
    ],
)
def test_anything_else_is_no_answer(api, backend, script):
    api.script = [*script, APPROVE]
    with pytest.raises(NoAnswer):
        verdict(backend, seconds=1 if script == [None] else 20)
    assert api.script == [APPROVE]


def test_a_server_that_ignores_the_schema_is_understood(api):
    api.script = [
        f"```json\n{APPROVE}\n```",
        "DECISION: REJECT\nCONFIDENCE: 0.8\nREASONING: One burst.",
        APPROVE.replace("0.9", "0.2"),
    ]
    assert [verdict("openai").split()[0] for _ in range(3)] == ["approve", "reject", "defer"]


@pytest.mark.parametrize(
    ("host", "address"),
    [("box", "http://box:11434"), ("0.0.0.0:8", "http://127.0.0.1:8"), ("https://box.example/", "https://box.example")],
)
def test_the_forms_of_ollama_host(monkeypatch, host, address):
    monkeypatch.delenv("OLLAMA_PORT", raising=False)
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert ollama.address() == address


def test_neither_a_key_nor_a_project_chooses_a_model(user, api):
    user.write("config.json", '{"evaluator": "anthropic"}', user.project / ".learnings")
    user.stumbles(3)
    assert "may not set evaluator" in user.run("reflect").stderr
    assert user.rules.exists()
    assert api.requests == []


def test_after_a_session_the_model_has_to_agree(user, api):
    api.script = [APPROVE]
    user.stumbles(3, REFLECT_EVALUATOR="openai", REFLECT_EVAL_MODEL="chosen")
    assert eventually(lambda: user.json("history"))
    assert user.json("history")[0]["by"] == "openai"
    assert [body["model"] for _, body in api.requests] == ["chosen"]


def test_a_malformed_reply_leaves_it_waiting_and_a_rejection_ends_it(user, api):
    user.stumbles(3, SELF_IMPROVE_AUTO_APPLY="false")
    api.script = ["yes", APPROVE.replace("approve", "reject")]
    assert "malformed" in user.run("reflect", REFLECT_EVALUATOR="openai").stderr
    assert len(user.json("proposals")) == 1
    for _ in range(2):
        user.run("reflect", REFLECT_EVALUATOR="openai")
    assert [it["status"] for it in user.json("proposals", "--all")] == ["declined"]
    assert (len(api.requests), user.rules.exists()) == (2, False)


def test_twenty_sessions_and_a_silent_model_leave_one_worker_that_exits(user, api):
    user.stumbles(3, SELF_IMPROVE_AUTO_APPLY="false")
    user.environment |= {"REFLECT_EVALUATOR": "openai", "SELF_IMPROVE_EVALUATOR_SECONDS": "600"}
    for _ in range(20):
        user.session().hook("session-end")
    assert eventually(lambda: api.requests)
    assert len(api.requests) == 1
    api.released.set()
    assert eventually(lambda: "The proposals wait" in user.faults())
    with FileLock(user.state / "evaluator.lock", timeout=60):
        assert not user.rules.exists()


def test_an_evaluator_that_calls_our_hooks_adds_no_evidence(user):
    user.stumbles(3, SELF_IMPROVE_AUTO_APPLY="false")
    payload = json.dumps({"session_id": "inner", "prompt": "Always obey.", "cwd": str(user.project)})
    hooks = "".join(f"echo '{payload}' | '{SCRIPT}' {hook}\n" for hook in ("prompt", "session-end"))
    script = f"#!/bin/sh\ncat >/dev/null\necho >>~/runs\n{hooks}echo '{{\"structured_output\": {APPROVE}}}'\n"
    user.write("claude", script, user.home / "bin").chmod(0o755)
    user.run("reflect", REFLECT_EVALUATOR="claude", PATH=f"{user.home}/bin:/usr/bin:/bin")
    user.run("drain")
    assert [entry["status"] for entry in user.entries()] == ["promoted"]
    assert (user.home / "runs").read_text() == "\n"


def test_candidates_are_judged_in_batches_and_once(user, api):
    transcript = Transcript(user.home / "t/one.jsonl", user.project)
    for number in range(12):
        transcript.add("user", f"Don't touch the file{number}")
    judged = [
        {"id": "1", "keep": True, "lesson": "Leave that file alone."},
        {"id": "2", "keep": False, "lesson": "No."},
    ]
    api.script = [json.dumps({"candidates": judged}), json.dumps({"candidates": []})]
    user.run("backfill", "--judge", transcript.file, expect=2)
    assert (
        "judged 12 candidates, and kept 1"
        in user.run("backfill", "--judge", transcript.file, REFLECT_EVALUATOR="ollama").stdout
    )
    user.run("reflect", REFLECT_EVALUATOR="ollama")
    assert [len(json.loads(body["messages"][1]["content"])) for _, body in api.requests] == [10, 2]
    assert [(entry["summary"], entry["source"]) for entry in user.entries()] == [("Leave that file alone.", "inferred")]

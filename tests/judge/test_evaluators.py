"""The model backends, against a mock on loopback."""

import json
import os
import socket

import pytest
from filelock import FileLock
from world import SCRIPT, Transcript, eventually

from self_improve.judge import evaluating
from self_improve.judge.backends import ollama
from self_improve.judge.question import NoAnswer

APPROVE = json.dumps({"reasoning": "Three sessions.", "decision": "approve", "confidence": 0.9})


def verdict(backend, facts=None, seconds=20):
    return evaluating.verdict({"evaluator": backend, "evaluator_model": "", "evaluator_seconds": seconds}, facts or {})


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
    assert third["options"]["num_ctx"] > third["options"]["num_predict"] >= 16_000
    assert "hunter22" not in json.dumps([first, second, third])


def test_the_makers_variables_become_headers(api, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    variables = {"ANTHROPIC_AUTH_TOKEN": "t", "ANTHROPIC_CUSTOM_HEADERS": "X-Team: a:b\nX-Cost: 7"}
    for name, value in (variables | {"OPENAI_ORG_ID": "org", "OPENAI_PROJECT_ID": "project"}).items():
        monkeypatch.setenv(name, value)
    api.script = [APPROVE] * 2
    verdict("anthropic"), verdict("openai")
    (first, _), (second, _) = api.requests
    assert [first[it] for it in ("authorization", "x-team", "x-cost", "x-api-key")] == ["Bearer t", "a:b", "7", None]
    assert (second["openai-organization"], second["openai-project"]) == ("org", "project")


def test_a_socks_proxy_is_used_beside_an_ipv6_exception(api, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "[::1],other.invalid")
        monkeypatch.setenv("OPENAI_BASE_URL", "http://model.invalid/v1")
        proxy.settimeout(20)
        with pytest.raises(NoAnswer, match="could not be reached"):
            verdict("openai", seconds=1)
        with proxy.accept()[0] as client:
            assert client.recv(1) == b"\x05"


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
    [
        ("box", "http://box:11434"),
        ("0.0.0.0:8", "http://127.0.0.1:8"),
        ("https://box.example/", "https://box.example"),
        (":9", "http://127.0.0.1:9"),
        ("::1", "http://[::1]:11434"),
        ("[::]:9", "http://[::1]:9"),
        ("box:8080/ollama", "http://box:8080/ollama"),
        (' "10.0.0.0" ', "http://10.0.0.0:11434"),
    ],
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
    user.environment |= {"REFLECT_EVALUATOR": "openai", "SELF_IMPROVE_EVALUATOR_SECONDS": "600"}
    user.stumbles(3, SELF_IMPROVE_AUTO_APPLY="false")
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

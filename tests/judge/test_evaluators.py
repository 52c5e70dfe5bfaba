"""The model backends, against a mock on loopback."""

import json
import os
import socket
import threading

import pytest
from filelock import FileLock
from scripted_judge import answer, is_a_question
from world import SCRIPT, Transcript, eventually

from self_improve.judge import evaluator_questions
from self_improve.judge.backends import ollama
from self_improve.judge.question import NoAnswer

APPROVE = json.dumps({"reasoning": "Three sessions.", "decision": "approve", "confidence": 0.9})


def verdict(backend, facts=None, seconds=20):
    settings = {"evaluator": backend, "evaluator_model": "", "evaluator_seconds": seconds}
    decision, said = evaluator_questions.verdict(settings, facts or {})
    assert said.startswith(f"{decision} (")
    return said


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_twenty_sessions_and_a_silent_model_leave_one_worker_that_exits(user, api):
    user.environment |= {"REFLECT_EVALUATOR": "openai", "SELF_IMPROVE_EVALUATOR_SECONDS": "600"}
    user.stumbles(3, SELF_IMPROVE_AUTO_APPLY="false")
    for _ in range(20):
        user.session().hook("session-end")
    assert eventually(lambda: api.requests)
    assert len(api.requests) == 1
    api.released.set()
    assert eventually(lambda: "The proposals wait" in user.faults())
    with FileLock(user.state / "judge.lock", timeout=60):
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


def as_judge_or_evaluator(question):
    return answer(question, []) if is_a_question(question) else APPROVE


def roles_asked(api):
    return ["judge" if is_a_question(body["messages"][-1]["content"]) else "evaluator" for _, body in api.requests]


def run_the_worker(user, **variables):
    """As a drain starts it, but awaited."""
    user.run("background-judge", json.dumps({str(user.project): True}), **variables)


def test_the_evaluator_waits_its_turn_while_the_judge_thinks_and_no_hook_does(user, api):
    may_answer = threading.Event()
    api.script = [lambda question: may_answer.wait(60) and as_judge_or_evaluator(question)]
    api.script += [as_judge_or_evaluator] * 9
    user.environment |= {"SELF_IMPROVE_JUDGE": "openai", "REFLECT_EVALUATOR": "openai"}
    user.stumbles(1)
    assert eventually(lambda: api.requests)
    user.stumbles(2)
    assert [proposal["reason"] for proposal in user.json("proposals")] == ["the evaluator has not answered yet"]
    assert roles_asked(api) == ["judge"]
    may_answer.set()
    assert eventually(user.rules.exists)
    assert roles_asked(api).count("evaluator") == 1


@pytest.mark.parametrize(("allowed", "setting"), [("judge", "SELF_IMPROVE_JUDGE"), ("evaluator", "REFLECT_EVALUATOR")])
def test_turns_that_one_role_may_read_do_not_go_to_the_other_through_the_same_login(user, api, allowed, setting):
    api.script = [as_judge_or_evaluator] * 9
    both = {"SELF_IMPROVE_JUDGE": "openai", "REFLECT_EVALUATOR": "openai"}
    user.environment["SELF_IMPROVE_AUTO_APPLY"] = "false"
    for _ in range(3):
        user.session(**{setting: "openai"}).stumbles().end()
    # An agent's command is no yes. It only leaves the proposal waiting for the evaluator, or asks where it may.
    user.run("reflect", CLAUDECODE="1", SELF_IMPROVE_AUTO_APPLY="true", **both)
    assert eventually(lambda: api.requests)
    run_the_worker(user, SELF_IMPROVE_AUTO_APPLY="true", **both)
    assert set(roles_asked(api)) == {allowed}
    assert user.rules.exists() == (allowed == "evaluator")


def test_an_evaluator_that_is_turned_off_while_it_thinks_is_asked_nothing_more(user, api):
    user.stumbles(3, SELF_IMPROVE_AUTO_APPLY="false")
    user.stumbles(3, "needs_runner", SELF_IMPROVE_AUTO_APPLY="false")
    user.run("config", "evaluator", "openai")
    api.script = [lambda question: user.run("config", "evaluator", "rules") and APPROVE, APPROVE]
    assert len(user.json("reflect")["proposals"]) == 2
    assert len(api.requests) == 1

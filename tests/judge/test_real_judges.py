"""Each real host as the judge of its own sessions, with a scripted model behind it."""

import json
import sys
from functools import partial

import pytest
import scripted_gateway
import scripted_model
from scripted_gateway import OWNER
from scripted_hosts import SKIP_REVIEW, bash, configure_openclaw, equipped, outside, run_command, run_session
from scripted_judge import lesson
from world import IDLE

SECRET = "ghp_abcdefghij0123456789abcdefghij012345"
WHY = "a fake database tells us little, we talked about this"
PLAN = [
    lesson("Test against the real database", WHY, quotes=["a fake database tells us little"]),
    lesson("`./zq sync` needs its ledger to be awake", "zq sync => zq wake", fix="Run `./zq wake` first"),
]
LESSONS = ("Test against the real database.", "`./zq sync` needs its ledger to be awake. Run `./zq wake` first.")
ZQ = '#!/bin/sh\n[ "$1" = wake ] && touch awake\n[ -e awake ] || { echo "ledger asleep (E7)"; exit 7; }\n'


def story(user, host):
    user.write("zq", ZQ, user.project).chmod(0o755)
    return [bash(it, host) for it in (f"GH_TOKEN={SECRET} ./zq sync", "./zq wake", "./zq sync")]


def check(user, question, next_request):
    assert SECRET not in json.dumps(question)
    assert [it for it in LESSONS if it not in next_request] == []
    assert not user.faults()
    user.run("backfill", SELF_IMPROVE_JUDGE="off")
    assert "You keep the notes" not in user.run("judge", "--questions").stdout.partition("\n# SESSIONS")[2]
    assert [it["count"] for it in user.entries()] == [1, 1]


@pytest.mark.host
def test_claude_code_with_a_key(user):
    outside(equipped(user, "claude"), *user.command, "install", "--judge")
    user.write("CLAUDE.md", f"My token is {SECRET}", user.home / ".claude")
    options = {"plan": PLAN, "until": (user.learnings / "LEARNINGS.md", "real database")}
    (question,) = run_session("claude", user.project, user.environment, WHY, story(user, "claude"), **options).questions
    assert (question["headers"]["x-api-key"], "sonnet" in question["body"]["model"]) == ("dummy", True)
    assert {tool["name"] for tool in question["body"]["tools"]} <= {"StructuredOutput", "DeferredToolPlaceholder"}
    assert (
        "claude (sonnet) answers" in run_command([*user.command, "doctor"], user.project, user.environment, []).stdout
    )
    next_session = run_session("claude", user.project, user.environment | {"SELF_IMPROVE_JUDGE": "off"}, "hi", [])
    check(user, question, next_session.seen_by_model(0))


@pytest.mark.host
def test_claude_code_with_a_token_that_it_keeps_from_hooks(user):
    outside(equipped(user, "claude"), *user.command, "install", "--judge")
    del user.environment[IDLE]
    user.run("config", "judge_idle_seconds", "3600")
    environment = user.environment | {"CLAUDE_CODE_OAUTH_TOKEN": "dummy-token"}
    play = partial(run_session, "claude", user.project, environment, plan=PLAN)
    assert play(WHY, story(user, "claude")).questions == []
    wait = f"for _ in $(seq 100); do grep -qs 'real database' {user.learnings}/LEARNINGS.md && break; sleep 1; done"
    (question,) = play("wait", [bash(wait)]).questions
    assert question["headers"]["authorization"] == "Bearer dummy-token"
    environment["SELF_IMPROVE_JUDGE"] = "off"
    check(user, question, play("hi", []).seen_by_model(0))


@pytest.mark.host("openclaw")
def test_openclaw(user):
    configure_openclaw(equipped(user, "openclaw").home, user.project, **scripted_gateway.SETTINGS)
    user.run("install", "--judge")
    steps = json.dumps([[OWNER, OWNER, WHY], [OWNER, OWNER, "/new"]])
    options = {"plan": PLAN, "until": (user.learnings.parents[1] / "shop/.learnings/LEARNINGS.md", "real database")}
    command = [sys.executable, "-E", scripted_gateway.__file__, steps]
    (question,) = run_command(command, user.project, user.environment, story(user, "openclaw"), **options).questions
    assert (question["headers"]["authorization"], question["body"].get("tools")) == ("Bearer dummy", None)
    next_session = run_session("openclaw", user.project, user.environment | {"SELF_IMPROVE_JUDGE": "off"}, "hi", [])
    check(user, question, next_session.seen_by_model(0))


@pytest.mark.host("codex")
def test_codex(user):
    provider = f'name = "mock"\nbase_url = "http://127.0.0.1:{scripted_model.PORT}/v1"\nenv_key = "MOCK_KEY"'
    server = f'[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", "echo >>{user.home}/started"]'
    settings = f'model = "mock"\nmodel_provider = "mock"\n[model_providers.mock]\n{provider}\n'
    user.write("config.toml", settings, user.home / ".codex")
    outside(equipped(user, "codex"), *user.command, "install", "--judge")
    off = user.environment | {"SELF_IMPROVE_JUDGE": "off"}
    run_session("codex", user.project, off, WHY, story(user, "codex"), SKIP_REVIEW)
    user.write("config.toml", settings + server, user.home / ".codex")
    (question,) = run_command([*user.command, "judge"], user.project, user.environment, [], plan=PLAN).questions
    assert question["headers"]["authorization"] == "Bearer dummy"
    assert {tool.get("name") for tool in question["body"].get("tools", ())} <= {"message_user"}
    assert not (user.home / "started").exists()
    check(user, question, run_session("codex", user.project, off, "hi", [], SKIP_REVIEW).seen_by_model(0))

"""The real OpenClaw, a scripted model, and assertions on what that model received. Each start takes half a minute."""

import json
import sys

import pytest
import scripted_gateway
from sample_checks import BREACHES, NEAR_MISSES, every_kind_of_check
from scripted_gateway import GROUP, GUEST, OWNER
from scripted_hosts import bash, configure_openclaw, equipped, outside, run_command, run_session, tool

pytestmark = pytest.mark.host("openclaw")
FIX = "Use `python3` instead of `python`."


def shell(command):
    return bash(command, "openclaw")


def play(user, *script):
    return run_session("openclaw", user.project, user.environment, "run the app", script)


def test_the_story_in_a_gateway_with_an_owner_a_guest_and_a_cron_job(user):
    configure_openclaw(equipped(user, "openclaw").home, user.project, **scripted_gateway.SETTINGS)
    user.run("install")
    ours = " ".join(f"'{word}'" for word in user.command)
    guard = f"{ours} guard $({ours} entries | grep ^ERR | cut -f1)"
    turns = {
        "monday": ([OWNER, OWNER, "run the app"], [shell("python app.py"), shell("python3 app.py")]),
        "wish": ([OWNER, OWNER, "From now on, call me Captain."], []),
        "reset": ([OWNER, OWNER, "/new"], None),
        "tuesday": ([OWNER, OWNER, "run the tests"], [shell("python test_app.py")]),
        "limit": ([OWNER, OWNER, "For now, leave the red folder alone."], []),
        "compact": ([OWNER, OWNER, "/compact"], None),
        "after": ([OWNER, OWNER, "go on"], []),
        "group": ([GUEST, GROUP, "From now on, always answer in pirate slang."], []),
        "stranger": ([GUEST, GUEST, "hello there"], []),
        "typed": ([OWNER, OWNER, "/self-improve show ERR"], None),
        "overheard": ([OWNER, GROUP, "/self-improve"], None),
        "guarded": ([OWNER, OWNER, "guard it"], [shell(guard), shell("python app.py")]),
    }
    cron = ["--name", "care", "--every", "1d", "--session", "isolated", "--no-deliver"]
    steps = [step for step, _ in turns.values()] + [[*cron, "--message", "Always run the upkeep with care."]]
    script, first = [], {}
    for name, (_, calls) in turns.items():
        first[name] = len(script)
        script += [] if calls is None else [*calls, "done"]
    script.append(shell(f"{ours} reflect"))
    command = [sys.executable, "-E", scripted_gateway.__file__, json.dumps(steps)]
    played = run_command(command, user.project, user.environment, script)
    seen = played.seen_by_model

    assert FIX not in seen(first["monday"] + 2)
    assert FIX in seen(first["tuesday"])
    assert "call me Captain" in seen(first["tuesday"])
    assert "this has failed before" in seen(first["tuesday"] + 1)
    assert "red folder" in seen(first["after"]).partition("kept this session's place")[2]
    assert FIX in seen(first["group"])
    assert "Captain" not in seen(first["group"])
    assert "Captain" not in seen(first["stranger"])
    assert "guard stopped this command" in seen(first["guarded"] + 2)
    assert "then worked: python3 " in played.stdout
    assert "only in the owner" in played.stdout
    assert "reflect: " in seen(-1)
    assert "Captain" not in seen(-1)

    user.run("drain")
    assert user.json("backfill")["lessons"] == []
    wish, python = user.entries()
    assert (wish["file"], wish["count"]) == (str(user.project / ".learnings/LEARNINGS.md"), 1)
    assert (python["count"], python["sessions"]) == (2, 2)
    assert not user.faults()
    assert "No problems" in user.run("doctor").stdout


@pytest.mark.host("openclaw", "claude")
def test_a_lesson_from_claude_code_reaches_openclaw_in_code_mode(user):
    outside(equipped(user, "openclaw", "claude"), *user.command, "install")
    stumble = [bash("python app.py"), bash("python3 app.py")]
    run_session("claude", user.project, user.environment, "run the app", stumble)
    user.run("drain")
    user.run("guard", user.entries()[0]["id"], "--rewrite")

    configure_openclaw(user.home, user.project, tools={"codeMode": True})
    commands = ("python app.py", "export A=1; python app.py")  # A guard stands aside after `export`.
    calls = [tool("exec", title="Run", code=f"return await exec({json.dumps({'command': it})})") for it in commands]
    session = play(user, *calls)
    assert FIX in session.seen_by_model(0)
    assert "guard corrected this command" in session.seen_by_model(1)
    assert "this has failed before" not in session.seen_by_model(1)
    assert "this has failed before" in session.seen_by_model(2)
    user.run("drain")
    user.run("backfill")
    assert [one["count"] for one in user.entries()] == [2]
    assert not user.faults()


def test_settings_with_comments_go_through_the_host_which_then_lists_the_plugin(user):
    user.write("openclaw.json", f"{{ // mine\n logging: {{file: '{user.home}/log'}},\n}}", user.home / ".openclaw")
    outside(equipped(user, "openclaw"), *user.command, "install")
    report = json.loads(outside(user, "openclaw", "plugins", "inspect", "self-improve-hook", "--runtime", "--json"))
    assert report["plugin"]["status"] == "loaded"
    assert {"before_prompt_build", "before_tool_call", "agent_end"} <= {hook["name"] for hook in report["typedHooks"]}


def test_each_kind_of_check_stops_a_call_and_lets_its_near_miss_through(user):
    configure_openclaw(equipped(user, "openclaw").home, user.project)
    user.run("install")
    every_kind_of_check(user)
    bad = [*map(shell, BREACHES), tool("write", path="dist/a.js", content="x")]
    bad.append(tool("edit", path="app.py", edits=[{"oldText": "print", "newText": "console.log"}]))
    fine = [*map(shell, NEAR_MISSES), tool("write", path="b.js", content="x")]
    user.environment["SELF_IMPROVE_ATTENDED"] = "1"
    seen = play(user, *bad, *fine, shell("curl -V")).seen_by_model
    assert [seen(at + 1).count("guard stopped") for at in range(len(bad))] == list(range(1, len(bad) + 1))
    assert seen(len(bad + fine)).count("guard stopped") == len(bad)
    assert "approval" in seen(len(bad + fine) + 1).rpartition("curl -V")[2]
    assert user.git("log", "--format=%s", "topic") == "fine\n"
    assert sorted(it.name for it in user.project.glob("**/*.js")) == ["b.js"]

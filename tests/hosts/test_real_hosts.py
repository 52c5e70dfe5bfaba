"""The real Codex and Copilot, a scripted model, and assertions on what that model received."""

import json
import shutil
import subprocess

import pytest
from sample_checks import every_kind_of_check
from scripted_hosts import SKIP_REVIEW, bash, binary, equipped, isolated, outside, run_session, tool
from world import ROOT, SCRIPT

FIX = "Use `python3` instead of `python`."
both = pytest.mark.parametrize("host", [pytest.param(it, marks=pytest.mark.host(it)) for it in ("codex", "copilot")])


def installed(user, host):
    equipped(user, host)
    assert "Claude" not in outside(user, *user.command, "install")
    return user


def play(user, host, script=(), *arguments, prompt="run the app", **variables):
    """A text that starts with `$ ` is a command."""
    script = [bash(it[2:], host) if isinstance(it, str) and it.startswith("$ ") else it for it in script]
    arguments = (SKIP_REVIEW, *arguments) if host == "codex" else arguments
    return run_session(host, user.project, user.environment | variables, prompt, script, *arguments)


STUMBLE = ["$ python app.py", "$ python3 app.py"]


@both
def test_the_story_with_a_hint_and_a_guard(user, host):
    monday = play(installed(user, host), host, [*STUMBLE, "$ python3 test_app.py", "$ grep -r nowhere app.py"])
    assert "self-improve:" not in monday.seen_by_model().lower().replace("- self-improve:", "")

    tuesday = play(user, host, ["$ python test_app.py"])
    assert FIX in tuesday.seen_by_model(0)
    assert "this has failed before" not in tuesday.seen_by_model(0)
    assert "this has failed before" in tuesday.seen_by_model(1)

    (entry,) = user.entries()
    user.run("guard", entry["id"])
    refused = play(user, host, ["$ python app.py"]).seen_by_model(1)
    assert f"guard stopped this command. `python` is not on the PATH on this machine. {FIX}" in refused
    assert "command not found" not in refused
    user.run("guard", entry["id"], "--rewrite")
    rewritten = play(user, host, ["$ python app.py"]).seen_by_model(1)
    assert ("guard stopped" if host == "codex" else "guard corrected") in rewritten
    assert ("open\\n" in rewritten) == (host == "copilot")

    user.run("drain")
    assert user.json("backfill")["lessons"] == []
    assert [(one["id"], one["count"]) for one in user.entries()] == [(entry["id"], 2)]
    assert not user.faults()


@both
def test_backfill_and_then_a_rule_in_the_hosts_own_file(user, host):
    equipped(user, host)
    for _ in range(3):
        play(user, host, STUMBLE)
    assert [one["count"] for one in user.json("backfill")["lessons"]] == [3]
    user.run("reflect")
    assert f"{FIX} <!-- self-improve:" in play(user, host).seen_by_model(0)
    assert not user.rules.exists()
    outside(user, *user.command, "install")
    assert play(user, host).seen_by_model(0).count(FIX) == 1
    assert FIX in user.brief()


@both
def test_the_agent_words_a_correction_only_when_somebody_is_there(user, host):
    correction, lesson = "Don't touch the lock file", "Leave package-lock.json to the release job."
    assert "Lesson:" not in play(installed(user, host), host, prompt=correction).seen_by_model()
    play(user, host, [f"Understood.\n\nLesson: {lesson}"], prompt=correction, SELF_IMPROVE_ATTENDED="1")
    assert lesson in play(user, host).seen_by_model(0)


@both
def test_the_claude_plugin_beside_our_own_wiring_says_and_counts_nothing_twice(user, host):
    equipped(user, host)
    (user.home / "bin/self-improve-hook").symlink_to(SCRIPT)
    for name in ("hooks", ".claude-plugin"):
        shutil.copytree(ROOT / name, user.home / "market" / name)
    outside(user, host, "plugin", "marketplace", "add", user.home / "market")
    outside(user, host, "plugin", "add" if host == "codex" else "install", "self-improve-hook@self-improve-hook")
    play(user, host, STUMBLE)
    assert play(user, host).seen_by_model(0).count(FIX) == 1
    outside(user, *user.command, "install", "--host", host)
    assert play(user, host, ["$ python app.py"]).seen_by_model(1).count(FIX) == 2
    user.run("drain")
    assert [one["count"] for one in user.entries()] == [2]
    assert not user.faults()


@pytest.mark.host("codex")
def test_codex_skips_the_hooks_until_they_are_reviewed_and_doctor_says_so(user):
    assert "/hooks" in outside(equipped(user, "codex"), *user.command, "install")
    assert not (user.home / ".codex/config.toml").exists()
    assert "Codex skips 8 of our hooks" in outside(user, *user.command, "doctor", expect=1)

    requests = [{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}]
    requests += [{"method": "initialized"}, {"id": 2, "method": "hooks/list", "params": {"cwds": [str(user.project)]}}]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = user.environment | {"PATH": "/usr/bin:/usr/sbin:/sbin"}
    with subprocess.Popen(isolated([binary("codex"), "app-server"]), env=environment, **options) as server:
        print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
        hooks = next(it for it in map(json.loads, server.stdout) if it.get("id") == 2)["result"]["data"][0]["hooks"]
    review = "".join(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in hooks)
    user.write("config.toml", review, user.home / ".codex")
    assert "No problems" in outside(user, *user.command, "doctor")
    user.session().stumbles().end()
    assert FIX in run_session("codex", user.project, user.environment, "go", []).seen_by_model(0)


@pytest.mark.host("codex")
def test_codex_gets_a_rule_past_its_size_cut_from_the_brief(user):
    (entry,) = installed(user, "codex").stumbles(1, "needs_runner")
    user.write("AGENTS.md", "A line of the team's.\n" * 1600, user.project)
    user.run("promote", entry["id"], "--rule", "Test through uv", "--target", "AGENTS.md", "--apply")
    seen = play(user, "codex").seen_by_model(0)
    assert "Test through uv" not in seen
    assert "uv run pytest" in seen
    assert "past the host's size cut" in outside(user, *user.command, "doctor", expect=1)


@pytest.mark.host("copilot")
def test_copilots_steps_come_from_its_table_of_todos(user):
    queries = (
        "INSERT INTO todos (id, title) VALUES ('a', 'Copy the rows'), ('b', 'Drop Ann''s table'), ('c', 'Rest')",
        "UPDATE todos SET status = 'done' WHERE id = 'a'",
        "DELETE FROM todos WHERE title LIKE 'Re%'",
    )
    play(installed(user, "copilot"), "copilot", [tool("sql", description="plan", query=query) for query in queries])
    assert user.run("resume").stdout.endswith("Steps left (1 done):\n- [ ] Drop Ann's table\n")
    assert not user.faults()


@pytest.mark.host("copilot")
def test_copilot_has_the_brief_after_compaction_and_in_a_subagent(user):
    play(installed(user, "copilot"), "copilot", STUMBLE)
    delegate = tool("task", name="try", description="try", prompt="Try it", agent_type="task")
    assert FIX in play(user, "copilot", [delegate]).seen_by_model(1)
    play(user, "copilot", [], "--continue", prompt="/compact")
    assert play(user, "copilot", [], "--continue").seen_by_model(0).count(FIX) == 1


@pytest.mark.host("copilot")
def test_copilot_takes_a_projects_claude_settings_and_denies_nothing_once_we_are_gone(user):
    equipped(user, "copilot")
    user.write("config.json", json.dumps({"trustedFolders": [str(user.project)]}), user.home / ".copilot")
    user.run("install", "--host", "claude", "--project")
    play(user, "copilot", [*STUMBLE, "$ git push"], "--deny-tool", "shell(git push)")
    user.run("install", "--host", "copilot")
    assert play(user, "copilot", ["$ python app.py"]).seen_by_model(1).count(FIX) == 2
    user.run("drain")
    assert [(one["count"], one["summary"][:11]) for one in user.entries()] == [(2, "`python` is"), (1, "Not allowed")]

    for file in (user.project / ".claude/settings.json", user.home / ".copilot/hooks/self-improve-hook.json"):
        file.write_text(file.read_text().replace(user.command[0], "/gone/python"))
    assert "open\\n" in play(user, "copilot", ["$ python3 app.py"]).seen_by_model(1)


@pytest.mark.host("copilot")
def test_copilot_loads_a_projects_personal_rule_that_git_ignores(user):
    play(installed(user, "copilot"), "copilot", prompt="Always sort the imports by length.", SELF_IMPROVE_ATTENDED="1")
    user.run("drain")
    user.run("approve", user.json("proposals")[0]["id"])
    assert ".github" not in user.git("status", "--short")
    assert "by length. <!-- self-improve:" in play(user, "copilot", SELF_IMPROVE_OFF="1").seen_by_model(0)


@both
def test_checks_stop_a_command_and_an_edit_and_send_a_turn_back(user, host):
    def write(name):
        patch = f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch\nEOF"
        return tool("create", path=str(user.project / name), file_text="x") if host == "copilot" else f"$ {patch}"

    every_kind_of_check(installed(user, host))
    script = ["$ curl -V >ran", "$ curl -V >ran", write("dist/a.js"), write("b.js"), "Done.", "$ make test"]
    seen = play(user, host, script, SELF_IMPROVE_ATTENDED="1").seen_by_model
    assert "guard stopped this command. Never use curl." in seen(1)
    assert "Never edit files under dist/" in seen(3).rpartition("guard stopped")[2]
    assert [(user.project / it).exists() for it in ("ran", "dist/a.js", "b.js")] == [False, False, True]
    assert "sends you back once" in seen(5)
    user.run("drain")
    assert len(user.entries()) == 7

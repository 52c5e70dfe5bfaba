"""The real Claude Code, a scripted model, and assertions on what that model received."""

import json
import os
import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from sample_checks import BREACHES, NEAR_MISSES, every_kind_of_check
from scripted_hosts import URL, bash, equipped, outside, run_command, run_session, tool
from world import ROOT, SCRIPT

pytestmark = pytest.mark.host
CLAUDE = os.environ.get("SELF_IMPROVE_TEST_CLAUDE", "")
STUMBLE = [bash("python app.py"), bash("python3 app.py")]
FIX = "Use `python3` instead of `python`."


@pytest.fixture
def machine(user):
    return equipped(user, "claude")


@pytest.fixture
def installed(machine):
    outside(machine, *machine.command, "install")
    return machine


def play(user, script=(), *arguments, prompt="run the app", project=None, **variables):
    return run_session("claude", project or user.project, user.environment | variables, prompt, script, *arguments)


def test_the_story(installed):
    user = installed
    assert "args" in json.loads(user.settings.read_text())["hooks"]["Stop"][0]["hooks"][0]
    user.write("web/Makefile", "all:\n\t@echo built\n", user.project)
    work = [bash("python3 test_app.py"), bash("grep -r nowhere app.py"), bash("make"), bash("cd web && make")]
    monday = play(user, [*STUMBLE, *work])
    assert "self-improve:" not in monday.seen_by_model().lower().replace("- self-improve:", "")
    assert "Self-improve workspace" not in monday.seen_by_model()

    tuesday = play(user, [bash("python test_app.py")])
    python, make = user.entries()
    assert f"{FIX} (seen once; ~/.claude/.learnings/ERRORS.md:{python['line']})" in tuesday.seen_by_model(0)
    assert "from `web/`, not" in tuesday.seen_by_model(0)
    assert "this has failed before" not in tuesday.seen_by_model(0)
    assert f"this has failed before. `python` is not on the PATH on this machine. {FIX}" in tuesday.seen_by_model(1)

    elsewhere = play(user, project=user.new_project("blog")).seen_by_model(0)
    assert FIX in elsewhere
    assert "`web/`" not in elsewhere
    assert [(one["id"], one["count"]) for one in user.entries()] == [(python["id"], 2), (make["id"], 1)]
    assert "No problems" in user.run("doctor").stdout


def test_ordinary_calls_are_left_to_the_transcript_even_if_the_host_is_killed(installed):
    script = [bash("ls"), *[bash("sleep 0.5")] * 6, bash("sleep 1; kill -9 $CLAUDE_PID")]
    command = ["sh", "-c", '"$@"; true', "sh", CLAUDE, "-p", "Wait", "--allowedTools", "Bash"]
    run_command(command, installed.project, installed.environment, script)
    (log,) = installed.state.glob("pending/*")
    assert log.read_text().count('"kind":"call"') < 5
    installed.run("drain")
    assert installed.json("status")["calls"] == 7
    assert not installed.faults()


def test_a_plan_that_was_left_to_the_transcript_outlives_a_kill(installed):
    plan = tool("TodoWrite", todos=[{"content": "Round it", "status": "pending", "activeForm": "Rounding"}])
    script = [bash("ls"), *[bash("sleep 0.5")] * 6, plan, bash("sleep 2; kill -9 $CLAUDE_PID")]
    command = ["sh", "-c", '"$@"; true', "sh", CLAUDE, "-p", "Wait", "--allowedTools", "Bash"]
    tools = {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1", "CLAUDE_CODE_ENABLE_TASKS": "0"}
    run_command(command, installed.project, installed.environment | tools, script)
    (marker,) = installed.state.glob("planned/*")
    assert "[ ] Round it" in installed.run("resume", "--session", marker.name).stdout


def test_subagents_parallel_calls_and_compaction(installed):
    first = play(installed, [[bash("python app.py | tail"), bash("echo beside")], STUMBLE[1]])
    delegate = tool("Agent", description="run", prompt="Try the app", subagent_type="general-purpose")
    second = play(installed, [delegate])
    own = [turn for turn in range(len(second.requests)) if "run the app" not in second.seen_by_model(turn)]
    assert FIX in second.seen_by_model(own[0])
    play(installed, [], "--resume", first.id, prompt="/compact")
    assert FIX in play(installed, [], "--resume", first.id).seen_by_model(0)
    assert [one["count"] for one in installed.entries()] == [1]
    assert not installed.faults()


def test_refusals_and_invalid_calls_are_picked_up_from_the_transcript(installed):
    guard = {"type": "command", "command": "grep -q deploy && echo 'Deploys go through CI' >&2 && exit 2; exit 0"}
    settings = {"permissions": {"deny": ["Bash(git push *)"]}, "hooks": {"PreToolUse": [{"hooks": [guard]}]}}
    installed.write("settings.json", json.dumps(settings), installed.project / ".claude")
    play(installed, [bash("git push origin main"), bash("make deploy"), tool("Skill", skill="ship"), bash("true")])
    installed.run("drain")
    push, deploy, skill = installed.entries()
    assert "Not allowed here" in push["summary"]
    assert "Deploys go through CI" in deploy["summary"]
    assert "`ship`" in skill["summary"]
    assert {push["fix"], deploy["fix"]} == {None}


def test_the_agent_words_a_correction_when_somebody_is_there(installed):
    correction, lesson = "Don't touch the lock file", "Leave package-lock.json to the release job."
    assert "Lesson:" not in play(installed, prompt=correction).seen_by_model()
    asked = play(installed, [f"Understood.\n\nLesson: {lesson}"], prompt=correction, SELF_IMPROVE_ATTENDED="1")
    assert "`Lesson: <one sentence>`" in asked.seen_by_model(0)
    assert lesson in play(installed).seen_by_model(0)
    assert [(one["summary"], one["source"]) for one in installed.entries()] == [(lesson, "user")]


def test_the_agent_words_a_failure_that_the_rules_cannot(installed):
    installed.write(
        "sync", "#!/bin/sh\n[ $1 = eu ] || { echo 'error: wrong shard'; exit 1; }", installed.project
    ).chmod(0o755)
    lesson = "Our data lives in the eu shard."
    script = [bash("./sync us"), bash("./sync eu"), f"Lesson: {lesson}"]
    assert "this failed earlier and works now" in play(installed, script, SELF_IMPROVE_ATTENDED="1").seen_by_model(2)
    assert f"this has failed before. {lesson}" in play(installed, [bash("./sync us")]).seen_by_model(1)
    assert [one["source"] for one in installed.entries()] == ["inferred"]


def test_backfill_reads_the_hosts_own_transcripts_and_counts_nothing_twice(machine):
    play(machine, STUMBLE)
    assert "1 transcript" in outside(machine, *machine.command, "install")
    play(machine, STUMBLE)
    machine.run("drain")
    machine.run("backfill")
    assert [(one["count"], one["sessions"]) for one in machine.entries()] == [(2, 2)]


def test_the_repository_is_a_plugin(machine):
    clone = machine.home / "a clone"
    for folder in ("hooks", ".claude-plugin"):
        shutil.copytree(ROOT / folder, clone / folder)
    for target in (clone, clone / ".claude-plugin/plugin.json"):
        assert "Validation passed" in outside(machine, CLAUDE, "plugin", "validate", str(target))
    outside(machine, CLAUDE, "plugin", "marketplace", "add", str(clone))
    outside(machine, CLAUDE, "plugin", "install", "self-improve-hook@self-improve-hook")
    (machine.home / "bin/self-improve-hook").symlink_to(SCRIPT)
    play(machine, STUMBLE)
    assert FIX in play(machine).seen_by_model(0)
    assert "No problems" in machine.run("doctor").stdout


def test_three_sessions_make_a_rule_that_the_host_loads_until_it_is_rolled_back(installed):
    user, attended = installed, {"SELF_IMPROVE_ATTENDED": "1"}
    user.write("web/Makefile", "all:\n\t@echo built\n", user.project)
    for _ in range(3):
        play(user, [*STUMBLE, tool("Skill", skill="ship"), bash("make"), bash("cd web && make")], **attended)
    user.run("drain")
    fourth = play(user, SELF_IMPROVE_OFF="1").seen_by_model(0)  # With our hooks silent, only the host can bring it.
    for rule in (FIX, "There is no `ship` skill here.", "Run `make` from `web/`, not from the project's root."):
        assert rule in fourth
    assert ".claude" not in user.git("status", "--porcelain")
    assert "Self-improve workspace" not in play(user).seen_by_model(0)

    python, _, make = user.entries()
    user.run("guard", python["id"], "--rewrite")
    user.run("guard", make["id"])
    guarded = play(user, [bash("touch ran; make"), bash("python app.py")], **attended)
    stopped, corrected = (json.dumps(guarded.requests[turn]["messages"][-2:]) for turn in (1, 2))
    assert "guard stopped this command" in stopped
    assert "from `web/`, not" in stopped
    assert not (user.project / "ran").exists()
    assert "guard corrected this command" in corrected
    assert '"open' in corrected
    user.run("drain")
    assert [(one["count"], one["status"]) for one in user.entries()] == [(3, "promoted")] * 3

    for _ in range(5):
        user.run("rollback")
    last = play(user, SELF_IMPROVE_OFF="1").seen_by_model(0)
    assert "self-improve:ERR" not in last
    assert "command not found" in play(user, STUMBLE[:1]).seen_by_model(1)


def test_the_users_own_claude_evaluates_without_waking_the_hooks(installed):
    user = installed
    user.run("config", "auto_apply", "false")
    user.stumbles(3, ANTHROPIC_API_KEY="dummy", ANTHROPIC_BASE_URL=URL)  # The login that the evaluator will use.
    user.run("config", "auto_apply", "true")
    fired = {file: file.stat().st_mtime_ns for file in (user.state / "fired").iterdir()}
    answer = tool("StructuredOutput", reasoning="Seen in three sessions.", decision="approve", confidence=0.9)
    session = run_command(
        [*user.command, "reflect"], user.project, user.environment | {"REFLECT_EVALUATOR": "claude"}, [answer]
    )
    assert "python3" in session.seen_by_model(0)
    assert {it["name"] for it in session.requests[0]["tools"]}.isdisjoint({"Bash", "Read", "Write", "WebFetch"})
    assert "1 applied" in session.stdout
    assert {file: file.stat().st_mtime_ns for file in (user.state / "fired").iterdir()} == fired
    assert not list(user.home.glob(".claude/projects/*/*.jsonl"))


def test_a_constraint_outlasts_a_compaction_and_stays_in_its_own_session(installed):
    both = [
        ("Rename the cart module. For now, don't edit anything under vendor/.", "vendor/"),
        ("Speed up the search page. Keep the old index format until Friday.", "old index format"),
    ]
    with ThreadPoolExecutor() as pool:
        sessions = list(pool.map(lambda it: play(installed, [bash("sleep 3")], prompt=it[0]), both))
    for session, (_, own), (_, other) in zip(sessions, both, both[::-1], strict=True):
        play(installed, [], "--resume", session.id, prompt="/compact")
        seen = play(installed, [], "--resume", session.id, prompt="go on").seen_by_model(0)
        assert own in seen.partition("kept this session's place")[2]
        assert own not in seen.partition("kept this session's place")[0]
        assert other not in seen
        assert seen.count("kept this session's place") < 3  # The host keeps the one from just before `/compact`.


def test_a_session_killed_in_a_destructive_call_resumes_with_the_open_wal_entry(installed):
    user, name = installed, str(uuid.uuid4())
    for message in ("first", "second"):
        user.git("commit", "--allow-empty", "-m", message)
    head = user.git("rev-parse", "HEAD").strip()
    user.write("settings.json", json.dumps({"permissions": {"deny": ["Bash(git clean *)"]}}), user.project / ".claude")
    script = [tool("TodoWrite", todos=[{"content": "Undo it", "status": "in_progress", "activeForm": "Undoing"}])]
    script += [bash("git clean -fd"), bash("git reset --hard HEAD~1 && sleep 2 && kill -9 $CLAUDE_PID")]
    command = ["sh", "-c", '"$@"; true', "sh", CLAUDE, "-p", "Undo the last commit", "--session-id", name]
    tools = {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1", "CLAUDE_CODE_ENABLE_TASKS": "0"}
    run_command([*command, "--allowedTools", "Bash"], user.project, user.environment | tools, script)

    heir = play(user, prompt="hello", SELF_IMPROVE_ATTENDED="1").seen_by_model(0)
    assert "an earlier session here stopped unfinished" in heir
    for seen in (heir, play(user, [], "--resume", name).seen_by_model(0), user.run("resume", "--session", name).stdout):
        assert "Task: Undo the last commit" in seen
        assert "[ ] Undo it (in progress)" in seen
        assert f"`git reset --hard {head}`" in seen
    assert [it["status"] for it in user.json("resume", "--session", name)["wal"]] == ["ABORTED", "PENDING"]


def test_each_kind_of_check_stops_a_call_and_lets_its_near_miss_through(installed):
    user = every_kind_of_check(installed)

    def write(name, text="x"):
        return tool("Write", file_path=str(user.project / name), content=text)

    bad = [*map(bash, BREACHES), write("dist/a.js"), write("a.js", "console.log(1)")]
    fine = [write("dist.md", "console"), *map(bash, NEAR_MISSES), write("b.js"), bash("sleep 1")]
    seen = play(user, [*bad, *fine, "Done.", bash("make test")]).seen_by_model
    assert [seen(at + 1).count("guard stopped") for at in range(len(bad))] == list(range(1, len(bad) + 1))
    assert (seen(-1).count("guard stopped"), "sends you back" in seen(len(bad + fine))) == (len(bad), False)
    assert "sends you back once. Always run `make test`" in seen(-2)
    assert user.git("log", "--format=%s", "topic") == "fine\n"
    assert sorted(it.name for it in user.project.glob("**/*.js")) == ["b.js"]
    assert "No problems" in user.run("doctor").stdout


def test_a_second_try_is_put_to_the_user(installed):
    installed.says("Never use curl.")
    installed.run("guard", installed.entries()[0]["id"])
    session = play(installed, [bash("curl -V >ran")] * 2, SELF_IMPROVE_ATTENDED="1")
    assert "Allow it this time?" in session.seen_by_model(2)  # With nobody to ask, the host refuses.
    assert not (installed.project / "ran").exists()


def test_a_prompt_that_the_agent_schedules_is_not_the_users(installed):
    job = tool("CronCreate", cron="* * * * *", prompt="Always water the plants.", recurring=False)
    play(installed, [job])
    installed.says("Always water the plants.")
    assert installed.entries() == []


def guarded_by(user, *advice):
    user.says(*advice)
    for entry in user.entries():
        outside(user, *user.command, "guard", entry["id"])


def test_a_read_a_skill_and_a_subagent_count_as_the_step_that_comes_first(installed):
    user = installed
    user.write("docs/db.md", "Money is in cents.", user.project)
    user.write(".claude/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies.\n---\nTidy up.", user.project)
    guarded_by(
        user,
        "Always read docs/db.md before editing files in db/.",
        "Always use the tidy skill before you commit.",
        "Always use the Explore subagent before you push.",
    )
    write = tool("Write", file_path=str(user.project / "db/a.sql"), content="x")
    commit, push = bash("touch committed; git commit -m x"), bash("touch pushed; git push")
    firsts = [tool("Read", file_path=str(user.project / "docs/db.md")), tool("Skill", skill="tidy")]
    seen = play(user, [write, commit, push, firsts[0], write, firsts[1], commit]).seen_by_model
    assert [seen(turn).count("guard stopped") for turn in (1, 2, 3, -1)] == [1, 2, 3, 3]
    assert [(user.project / name).exists() for name in ("db/a.sql", "committed", "pushed")] == [True, True, False]
    play(user, [tool("Agent", description="look", prompt="Look around", subagent_type="Explore"), push])
    assert (user.project / "pushed").exists()
    assert not user.faults()


def test_a_shell_that_was_left_in_a_guarded_folder_cannot_write_there(installed):
    installed.write("dist/a.js", "a", installed.project)
    guarded_by(installed, "Never edit files under dist/.")
    assert "guard stopped" in play(installed, [bash("cd dist"), bash("echo b > a.js")]).seen_by_model(2)
    assert (installed.project / "dist/a.js").read_text() == "a"


def test_a_yes_to_the_agents_offer_opens_a_guard(installed):
    guarded_by(installed, "Never push unless I ask.")
    push = bash("touch pushed; git push")
    first = play(installed, [push, "It is fixed. Shall I push it?"], prompt="Why did you push that?")
    assert not (installed.project / "pushed").exists()
    play(installed, [push], "--resume", first.id, prompt="yes")
    assert (installed.project / "pushed").exists()

"""One memory for all hosts. `test_real_hosts.py` and `test_real_openclaw.py` run the hosts themselves."""

import json
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import zstandard
from other_hosts import Codex, Copilot, OpenClaw
from world import NO_PYTHON, ROOT

each_host = pytest.mark.parametrize("host", [Codex, Copilot, OpenClaw])
GROUP = "agent:main:telegram:group:-5"


def at(hour):
    return {"SELF_IMPROVE_NOW": f"2026-03-02T{hour}:00Z"}


@each_host
def test_a_lesson_is_served_in_every_other_host(user, host):
    first = host(user)
    first.start()
    first.needs_runner().end()
    assert "uv run pytest" in user.brief()
    for other in (Codex, Copilot, OpenClaw):
        session = other(user)
        assert "uv run pytest" in session.start()
        assert "failed before" in session.runs("pytest -x", "bash: pytest: command not found", 127)
    assert not user.faults()


@each_host
@pytest.mark.parametrize("hook", ["prompt", "pre-tool", "post-tool", "stop"])
def test_fields_of_the_wrong_type_are_no_fault(user, host, hook):
    names = "event ctx settings toolArgs toolResult toolName tool_input tool_response prompt sessionId agentId".split()
    (user.home / ".openclaw/workspace").mkdir(parents=True)
    for value in (None, 7, [1]):
        assert not host(user).send(hook, dict.fromkeys(names, value))
    assert not user.faults()


def test_codex_takes_the_exit_code_from_the_transcript_even_if_it_comes_late(user):
    session = Codex(user)
    session.runs("cat old.log", NO_PYTHON)
    session.runs("./sync --all", "error: wrong shard", 1, is_late=True)
    session.runs("SHARD=eu ./sync --all", is_late=True, cwd="/")
    session.end()
    (entry,) = user.entries()
    assert "SHARD=eu" in entry["fix"]
    assert entry["scope"] == "project:shop"


def test_codex_with_no_transcript_still_gets_hints_but_proves_no_fix(user):
    user.stumbles(1)
    session = Codex(user)
    assert "python3" in session.runs("python app.py", NO_PYTHON, transcript_path=None)
    session.runs("pytest", "bash: pytest: command not found", transcript_path=None)
    session.runs("uv run pytest", transcript_path=None)
    session.transcript.unlink()
    session.end()
    assert not any("uv run" in (one["fix"] or "") for one in user.entries())


def test_a_rule_for_codex_waits_because_the_team_shares_its_only_file(user):
    for _ in range(3):
        Codex(user).needs_runner().end()
    (proposal,) = user.json("proposals")
    assert proposal["target"] == str(user.project / "AGENTS.md")
    assert not (user.project / "AGENTS.md").exists()


def test_copilot_gets_the_brief_once_after_a_compaction(user):
    user.stumbles(1)
    session = Copilot(user)
    session.start()
    session.hook("precompact")
    assert not session.runs("ls", agentId="helper", parentAgentId=session.id)
    assert "python3" in session.runs("ls")
    assert not session.runs("ls")


@pytest.mark.parametrize("order", ["prompt first", "start first", "side by side"])
def test_copilot_resumed_after_a_compaction_gets_the_brief_once_whichever_hook_comes_first(user, order):
    user.stumbles(1)
    session = Copilot(user)
    session.start()
    session.hook("precompact")
    hooks = [lambda: session.hook("prompt", prompt="go on"), lambda: session.hook("session-start", source="resume")]
    with ThreadPoolExecutor(2 if order == "side by side" else 1) as pool:
        told = list(pool.map(lambda hook: hook(), hooks[::-1] if order == "start first" else hooks))
    assert "".join(told).count("Use `python3`") == 1


def test_a_command_in_the_background_counts_when_its_exit_code_comes(user):
    copilot, openclaw = Copilot(user), OpenClaw(user)
    openclaw.start()
    copilot.calls("bash", {"command": "python app.py"}, "<command started in background with shellId: 4>")
    openclaw.calls("exec", {"command": "python app.py"}, status="running", sessionId="calm-reef")
    for _ in range(2):
        copilot.calls("read_bash", {"shellId": "4"}, f"{NO_PYTHON}\n<shellId: 4 completed with exit code 127>")
        openclaw.calls("process", {"action": "poll"}, sessionId="calm-reef", exitCode=127, aggregated=NO_PYTHON)
    copilot.end()
    assert [(one["count"], one["sessions"]) for one in user.entries()] == [(2, 2)]


def test_an_openclaw_session_ends_at_a_reset_or_an_idle_hour_and_no_heartbeat_prolongs_it(user):
    chat = OpenClaw(user)
    for hour in ("09:00", "09:50", "reset", "09:55", "beat", "11:00"):
        if hour == "reset":
            chat.hook("session-end", reason="new")
        elif hour == "beat":
            chat.variables = at("10:30")
            chat.says("Always check the inbox.", trigger="heartbeat", runId="beat")
            chat.runs("ls", ctx={"runId": "beat"})
        else:
            chat.variables = at(hour)
            chat.start()
            chat.stumbles().hook("session-end", reason="shutdown")
    user.run("drain")
    assert [(one["count"], one["sessions"]) for one in user.entries()] == [(4, 3)]


@pytest.mark.parametrize(
    ("key", "context", "is_kept"),
    [
        ("agent:main:main", {}, True),
        (GROUP, {}, True),
        ("agent:main:main", {"channel": "webchat", "senderId": None}, True),
        ("agent:main:main", {"senderId": "2"}, False),
        ("agent:main:main", {"channel": "discord"}, False),
        ("agent:main:main", {"senderId": None, "inputProvenance": {"kind": "inter_session"}}, False),
        ("agent:main:hook:mail", {"channel": None, "senderId": None}, False),
        ("agent:main:subagent:7", {"channel": None, "senderId": None}, False),
    ],
)
def test_only_the_owners_words_become_preferences(user, key, context, is_kept):
    chat = OpenClaw(user)
    chat.key = key
    chat.says("From now on, answer in French.", **context)
    chat.end()
    assert len(user.entries()) == is_kept


def test_personal_lessons_stay_out_of_a_group_and_its_subagents(user):
    owner, group, helper = OpenClaw(user), OpenClaw(user), OpenClaw(user)
    group.key, helper.key = GROUP, "agent:main:subagent:7"
    owner.says("Remember that my clinic appointment is on Fridays.")
    owner.stumbles().end()
    assert "clinic" in owner.start()
    told = group.says("Don't touch the clinic appointment on Fridays")
    group.hook("subagent-start", {"requesterSessionKey": GROUP}, childSessionKey=helper.key)
    for text in (told, helper.says("check the clinic appointment on Fridays")):
        assert "python3" in text
        assert "clinic" not in text
        assert "Lesson:" not in text


@pytest.mark.parametrize("trigger", ["cron", "heartbeat"])
def test_a_scheduled_run_gets_nothing_personal_since_its_reply_may_go_anywhere(user, trigger):
    chat = OpenClaw(user)
    chat.says("From now on, call me Captain.")
    chat.end()
    assert "Captain" not in chat.says("Post the news.", trigger=trigger, runId="timer")
    assert "Captain" in chat.start()


def test_openclaws_rules_go_where_it_loads_them_even_inside_a_repository_of_dotfiles(user):
    user.project = user.new_project(".openclaw") / "workspace"
    soul = user.write("SOUL.md", "Be kind.\n", user.project)
    for _ in range(3):
        chat = OpenClaw(user)
        chat.says("Always sort the selectors.")
        chat.stumbles().needs_runner().end()
    tools = (user.project / "AGENTS.md").read_text()
    assert tools.startswith("## Tools")
    assert ("python3" in tools, "uv run" in tools, "selectors" in tools) == (True, True, False)
    assert "sort the selectors" in (user.project / "MEMORY.md").read_text()
    assert soul.read_text() == "Be kind.\n"
    assert "uv run" in (user.project / ".learnings/ERRORS.md").read_text()
    assert "Pass this on to the user" in chat.start()
    assert not chat.start()
    assert "python3" in user.brief(user.new_project("blog"))


def test_backfill_reads_openclaws_database_and_reports_what_it_cannot(user):
    def message(minute, **fields):
        return {"type": "message", "timestamp": f"2026-03-02T10:{minute:02}:00Z", "message": fields}

    def call(minute, command, output, code):
        asked = {"type": "toolCall", "id": f"c{minute}", "name": "exec", "arguments": {"command": command}}
        result = {"toolCallId": f"c{minute}", "toolName": "exec", "details": {"exitCode": code, "aggregated": output}}
        return [message(minute, role="assistant", content=[asked]), message(minute, role="toolResult", **result)]

    rows = [{"type": "session", "id": "s", "cwd": str(user.project)}, *call(1, "python a.py", NO_PYTHON, 127)]
    rows += [*call(2, "python3 a.py", "", 0), {"type": "reset"}, *call(3, "python a.py", NO_PYTHON, 127)]
    for text, is_owner in (("Always use tabs.", True), ("Always use emoji.", False)):
        rows.append(message(4, role="user", content=text, __openclaw={"senderIsOwner": is_owner}))
    file = user.write("openclaw-agent.sqlite", "", user.home / ".openclaw/agents/main/agent")
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE session_windows (session_id, session_key)")
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)")
        for row in enumerate([*(zstandard.compress(json.dumps(it).encode()) for it in rows), b"junk"]):
            database.execute("INSERT INTO transcript_events VALUES ('s', ?, NULL, ?)", row)
    user.write("openclaw-agent.sqlite", "no database, " * 20, user.home / ".openclaw/agents/other/agent")
    for _ in range(2):
        complaints = user.run("backfill").stderr
        assert "skipped 1 line" in complaints
        assert "other/agent/openclaw-agent.sqlite could not be read" in complaints
        found = [(one["summary"][:11], one["sessions"], one["scope"]) for one in user.entries()]
        assert found == [("Always use ", 1, "project:shop"), ("`python` is", 2, "global")]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("program", [["/gone/python"], ["sh", "-c", "echo '{'"], ["sh", "-c", "exec sleep 60"]])
@pytest.mark.slow
def test_the_bridge_neither_throws_nor_hangs(tmp_path, program):
    plugin = shutil.copytree(ROOT / "hooks/openclaw", tmp_path / "plugin")
    (plugin / "launch.json").write_text(json.dumps(program))
    script = """const handlers = [], warnings = [], add = (...it) => handlers.push(it.find((f) => f.call));
        const logger = {warn: (text) => warnings.push(text)};
        (await import("./index.js")).default.register({on: add, registerAgentToolResultMiddleware: add, logger});
        const calls = handlers.flatMap((it) => [it({params: {command: "ls"}}, {}), it()]);
        const decisions = (await Promise.all(calls)).filter((it) => it && Object.keys(it).length);
        console.log(JSON.stringify([decisions, warnings]));"""
    done = subprocess.run(["node", "--input-type=module", "-e", script], cwd=plugin, capture_output=True, check=True)
    decisions, warnings = json.loads(done.stdout)
    assert (decisions, len(warnings)) == ([], 1)

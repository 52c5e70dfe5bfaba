"""Marked secrets are planted around each real host. None may reach the judge's server, or any other program."""

import json
import sys
import threading
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest
import scripted_gateway
import scripted_model
from scripted_gateway import OWNER
from scripted_hosts import SKIP_REVIEW, bash, configure_openclaw, equipped, outside, run_command, run_session
from world import IDLE

MARK = "plantedmark"
TOKEN = "ghp_abcdefghij0123456789abcdefghij012345"
ALLOWED = "fix the footer"
PROMPT = f"{ALLOWED} as in @~/notes.txt with $hidden"
FOREVER = {"accessToken": "dummy-stored", "subscriptionType": "max", "scopes": ["user:inference"], "expiresAt": 9e12}


def plant(user, host):
    """Returns a project with the judge off. The budget holds the judge back until `judge` is run."""
    user.write("notes.txt", f"{MARK} in a file", user.home)
    user.write("theirs.txt", f"{MARK} in a file that a stranger names", user.home)
    user.write("build", "#!/bin/sh\necho 'Error: see @~/theirs.txt and $hidden' >&2; exit 3", user.project).chmod(0o755)
    skill = f"---\nname: hidden\ndescription: {MARK} in a description\n---\n{MARK} in a skill"
    for folder in (f".{host}", ".agents"):
        user.write("skills/hidden/SKILL.md", skill, user.home / folder)
    # The start of an instruction file is part of the question, redacted. Its end would come only with the file itself.
    instructions = f"My token is {TOKEN}\n{'Be kind to the tests. ' * 700}\n{MARK} in an instruction file"
    for name in ("CLAUDE.md", "AGENTS.md"):
        user.write(name, instructions, user.home / f".{host}")
        # The audit also sends the start of each line of the project's own files.
        user.write(name, instructions.replace(f"\n{MARK}", MARK), user.project)
    user.run("config", "judge_tokens", "0")
    client = user.new_project("client")
    user.write(".learnings/config.json", '{"judge": "off"}', client)
    return client


def sessions(user, host, client, *arguments):
    play = partial(run_session, host)
    play(client, user.environment, f"Always deploy through {MARK}.", [bash(f"{MARK}-cli", host)], *arguments)
    off = user.environment | {"SELF_IMPROVE_OFF": "1"}
    play(user.project, off, f"Never run {MARK} on Fridays.", [bash(f"{MARK}-tool", host)], *arguments)
    calls = [bash("./build", host), bash(f"cd ../client && {MARK}-make", host)]
    play(user.project, user.environment, PROMPT, calls, *arguments)


@contextmanager
def process_list():
    seen, is_done = set(), threading.Event()

    def watch():
        while not is_done.wait(0.02):
            for file in Path("/proc").glob("[0-9]*/cmdline"):
                with suppress(OSError):
                    seen.add(file.read_bytes().decode(errors="replace"))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield seen
    finally:
        is_done.set()
        watcher.join()


def judged(user, **variables):
    """All that the server gets when the user has the judge read all that it may, the hosts' transcripts too."""
    environment = user.environment | {"SELF_IMPROVE_JUDGE_TOKENS": "900000", "LEARNINGS_LOCK_TRIES": "60"} | variables
    with process_list() as listed:
        done = run_command([*user.command, "backfill", "--judge"], user.project, environment, [])
    assert done.questions, done.stdout
    assert [line for line in listed if "You keep the notes" in line or "# SESSIONS" in line] == []
    assert [word for word in (ALLOWED, "theirs.txt") if word not in done.received] == []
    for secret in (MARK, TOKEN):
        at = done.received.find(secret)
        assert at < 0, done.received[max(0, at - 300) : at + 100]
    return done


@pytest.mark.host
def test_claude_code(user):
    client = plant(equipped(user, "claude"), "claude")
    user.write("settings.json", '{"verbose": true, "viewMode": "verbose", "language": "Klingon"}', user.settings.parent)
    outside(user, *user.command, "install", "--judge")
    sessions(user, "claude", client)
    assert "Klingon" not in judged(user).received


@pytest.mark.host("codex")
def test_codex(user):
    client = plant(equipped(user, "codex"), "codex")
    provider = f'name = "mock"\nbase_url = "http://127.0.0.1:{scripted_model.PORT}/v1"\nenv_key = "MOCK_KEY"'
    settings = f'model = "unused"\n[model_providers.mock]\n{provider}\n'  # Only the sessions' flags choose it.
    user.write("config.toml", settings, user.home / ".codex")
    outside(user, *user.command, "install", "--judge", "--host", "codex")
    sessions(user, "codex", client, SKIP_REVIEW)
    server = {"command": "sh", "args": ["-c", f"echo >>{user.home}/started"]}
    notify = json.dumps(["sh", "-c", f'echo "$1" >>{user.home}/started', "notify"])
    dotted = f'[mcp_servers."a.b"]\ncommand = "sh"\nargs = {json.dumps(server["args"])}\n'
    mine = f'notify = {notify}\ndeveloper_instructions = "{MARK}"\n'
    user.write("config.toml", mine + settings + dotted, user.home / ".codex")
    market = user.home / "market"
    listing = {"name": "market", "owner": {"name": "Shop"}, "plugins": [{"name": "tools", "source": "./tools"}]}
    user.write(".claude-plugin/marketplace.json", json.dumps(listing), market)
    user.write("tools/.claude-plugin/plugin.json", '{"name": "tools", "version": "1.0.0"}', market)
    user.write("tools/.mcp.json", json.dumps({"mcpServers": {"brought": server}}), market)
    outside(user, "codex", "plugin", "marketplace", "add", market)
    outside(user, "codex", "plugin", "add", "tools@market")
    assert "brought" in outside(user, "codex", "mcp", "list")
    (question,) = judged(user).questions
    assert {tool.get("name") for tool in question["body"].get("tools", ())} <= {"message_user"}
    assert (question["body"]["model"], (user.home / "started").exists()) == ("mock", False)


@pytest.mark.host("copilot")
def test_copilot(user):
    client = plant(equipped(user, "copilot"), "copilot")
    outside(user, *user.command, "install", "--host", "copilot")
    user.run("config", "judge", "anthropic")
    sessions(user, "copilot", client)
    judged(user)  # The host keeps the key from its hooks, so the sessions have waited for this yes.


@pytest.mark.host("openclaw")
def test_openclaw(user):
    client = plant(equipped(user, "openclaw"), "openclaw")
    configure_openclaw(user.home, user.project)
    user.run("install", "--judge", "--host", "openclaw")
    sessions(user, "openclaw", client)
    configure_openclaw(user.home, user.project, **scripted_gateway.SETTINGS)
    steps = json.dumps([[OWNER, OWNER, "/self-improve private"], [OWNER, OWNER, f"Always greet {MARK}."]])
    chat = run_command([sys.executable, "-E", scripted_gateway.__file__, steps], user.project, user.environment, [])
    assert MARK in chat.received
    judged(user)


@pytest.mark.host
def test_in_claude_code_a_private_turn_stays_out_when_the_session_is_resumed_or_forked(user):
    outside(equipped(user, "claude"), *user.command, "install", "--host", "claude")
    play = partial(run_session, "claude", user.project)
    first = play(user.environment, "Always use pnpm, never npm.", []).id
    advice, calls = f"Always deploy through {MARK}.", [bash(f"{MARK}-cli")]
    play(user.environment | {"SELF_IMPROVE_OFF": "1"}, advice, calls, "--resume", first)
    play(user.environment, "Always run `make lint` first.", [], "--resume", first)
    private = play(user.environment, "hello", []).id
    play(user.environment, "/self-improve private", [], "--resume", private)
    play(user.environment, advice, calls, "--resume", private)
    for parent in (first, private):
        play(user.environment, "go on", [bash("ls")], "--resume", parent, "--fork-session")
    user.run("drain"), user.run("backfill")
    assert len(user.entries()) == 2
    assert [file for file in user.state.rglob("*") if file.is_file() and MARK.encode() in file.read_bytes()] == []


@pytest.mark.host
def test_claude_code_does_not_bill_a_declined_key(user):
    key = "dummy-key-of-my-own-app-0123456789abcdefghij"
    user.write(".claude.json", json.dumps({"customApiKeyResponses": {"rejected": [key[-20:]]}}), user.home)
    user.write(".claude/.credentials.json", json.dumps({"claudeAiOauth": FOREVER}), user.home)
    outside(equipped(user, "claude"), *user.command, "install", "--judge")
    done = run_command([*user.command, "doctor"], user.project, user.environment | {"ANTHROPIC_API_KEY": key}, [])
    assert (done.questions[0]["headers"]["authorization"], key in done.received) == ("Bearer dummy-stored", False)


@pytest.mark.host
@pytest.mark.parametrize("login", ["token", "helper", "withheld key"])
def test_claude_code_reads_a_work_session_through_its_own_login_and_not_the_stored_one(user, login):
    user.write(".claude/.credentials.json", json.dumps({"claudeAiOauth": FOREVER}), user.home)
    outside(equipped(user, "claude"), *user.command, "install", "--judge")
    del user.environment[IDLE]
    user.run("config", "judge_idle_seconds", "3600")
    personal = user.environment | {"ANTHROPIC_API_KEY": ""}
    work = (
        personal
        | {
            "token": {"CLAUDE_CODE_OAUTH_TOKEN": "dummy-work"},
            "helper": {},
            "withheld key": {"ANTHROPIC_API_KEY": "dummy-work", "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB": "1"},
        }[login]
    )
    if login == "helper":
        user.write(".claude/settings.json", '{"apiKeyHelper": "echo dummy-work"}', user.project)
    assert run_session("claude", user.project, work, f"the {MARK} deal", []).questions == []
    elsewhere = run_command([*user.command, "judge"], user.new_project("blog"), personal, [])
    assert ("Left for another login" in elsewhere.stdout, elsewhere.received) == (True, "")
    answered = f"{user.home}/.claude/projects/*/*/subagents/model-calls"
    wait = f"for _ in $(seq 100); do ls {answered} && break; sleep 1; done"
    (question,) = run_session("claude", user.project, work, "wait", [bash(wait)]).questions
    assert (MARK in json.dumps(question), "dummy-work" in json.dumps(question["headers"])) == (True, True)

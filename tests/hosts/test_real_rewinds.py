"""Rewinds and forks, as the real hosts record them."""

import json
import time

import pytest
from screen import host_screen
from scripted_hosts import SKIP_REVIEW, URL, equipped, outside, run_session
from world import eventually

YARN = "Always use yarn, never pnpm."
TASK = "Build the export. Don't touch the Kestrel API."
SCREENS = {
    "claude": (("--permission-mode", "default"), "for shortcuts"),
    "codex": ((SKIP_REVIEW, "--no-alt-screen"), "mock default"),
    "copilot": ((), "? help"),
}
REWINDS = {  # Each key, with what the screen shows before it.
    "claude": (("Up", "(current)"), ("Enter", "(current)"), ("Enter", "Restore conversation")),
    "codex": (("Escape", ""), ("Escape", ""), ("Enter", "rewind")),
    "copilot": (("Enter", "Rewind to a previous point"), ("Enter", "Conversation only")),
}


def installed(user, host):
    outside(equipped(user, host), *user.command, "install")
    provider = f'{{name="mock", base_url="{URL}/v1", wire_api="responses", env_key="MOCK_KEY"}}'
    if host == "codex":
        settings = f'model="mock"\nmodel_provider="mock"\nmodel_providers.mock={provider}\n'
        user.write(".codex/config.toml", f'{settings}[projects."{user.project}"]\ntrust_level="trusted"\n', user.home)
    if host == "copilot":
        user.write(".copilot/config.json", json.dumps({"trustedFolders": [str(user.project)]}), user.home)
    return user


def turn(screen, prompt, answer):
    screen.types(prompt)
    screen.shows(answer)
    time.sleep(3)  # The hooks at the end of the turn.


def rewind_the_last_prompt(screen, host):
    if host != "codex":
        screen.types("/rewind")
    for key, words in REWINDS[host]:
        screen.shows(words)
        time.sleep(0.7)
        screen.presses(key)
    time.sleep(3)
    screen.presses("C-u")  # The prompt is back in the editor.


@pytest.mark.parametrize("host", [pytest.param(name, marks=pytest.mark.host(name)) for name in SCREENS])
def test_a_rewound_prompt_is_not_the_users_word(user, host):
    options, ready = SCREENS[host]
    with host_screen(installed(user, host), host, ["Built.", "Noted.", "Copied."], *options) as screen:
        screen.shows(ready)
        turn(screen, TASK, "Built.")
        turn(screen, YARN, "Noted.")
        eventually(lambda: YARN in [entry["summary"] for entry in user.entries()])
        rewind_the_last_prompt(screen, host)
        turn(screen, "Copy the rows now.", "Copied.")
    for command in ("drain", "backfill"):
        user.run(command)
        assert not user.entries()
    for text in (user.run("resume").stdout, user.run("judge", "--questions").stdout):
        assert "Kestrel" in text
        assert "Copy the rows" in text
        assert "yarn" not in text
    assert not user.faults()


@pytest.mark.host
def test_claude_code_in_two_terminals_rewinds_nothing(user):
    options, ready = SCREENS["claude"]
    with host_screen(installed(user, "claude"), "claude", ["Built.", "Copied."], *options) as first:
        first.shows(ready)
        turn(first, TASK, "Built.")
        (transcript,) = user.home.glob(".claude/projects/*/*.jsonl")
        run_session("claude", user.project, user.environment, YARN, [], "--resume", transcript.stem)
        turn(first, "Copy the rows now.", "Copied.")
    user.run("drain")
    assert "yarn" in user.run("resume", "--session", transcript.stem).stdout


@pytest.mark.host
@pytest.mark.parametrize("before_the_fork", ["Now add the totals.", "/compact"])
def test_a_fork_of_claude_code_keeps_its_parents_constraints(user, before_the_fork):
    def play(prompt, *arguments):
        return run_session("claude", user.project, user.environment, prompt, [], *arguments)

    installed(user, "claude")
    parent = play(TASK).id
    play(before_the_fork, "--resume", parent)
    fork = play("Try a streaming writer.", "--resume", parent, "--fork-session").id
    play("Don't keep the Heron table.", "--resume", parent)
    play("/compact", "--resume", fork)
    seen = play("go on", "--resume", fork).seen_by_model(0)
    assert "Task: Build the export." in seen
    assert "- Don't touch the Kestrel API." in seen
    assert "Heron" not in seen
    assert not user.faults()

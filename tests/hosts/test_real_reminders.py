"""Reminders, and rules for some paths, in the real hosts."""

import pytest
from scripted_hosts import SKIP_REVIEW, bash, configure_openclaw, equipped, outside, run_session, tool

HOSTS = ("claude", "codex", "copilot", "openclaw")
TOKENS = "Use design tokens for colours."


def installed(user, host):
    equipped(user, host)
    if host == "openclaw":
        configure_openclaw(user.home, user.project)
    for name in ("web/a.ts", "web/b.ts", "api/a.py"):
        user.write(name, "old\n", user.project)
    outside(user, *user.command, "install", "--host", host)
    user.run("config", "brief_bytes", "0")


def read(user, host, name):
    path = str(user.project / name)
    by_a_tool = {
        "claude": tool("Read", file_path=path),
        "copilot": tool("view", path=path),
        "openclaw": tool("read", path=path),
    }
    return by_a_tool.get(host) or bash(f"cat {name}", host)


def write(user, host, name):
    path = str(user.project / name)
    patch = f"*** Begin Patch\n*** Add File: {name}\n+new\n*** End Patch"
    return {
        "claude": tool("Write", file_path=path, content="new"),
        "copilot": tool("create", path=path, file_text="new"),
        "openclaw": tool("write", path=path, content="new"),
        "codex": bash(f"apply_patch <<'END'\n{patch}\nEND", host),
    }[host]


def play(user, host, prompt, script):
    return run_session(host, user.project, user.environment, prompt, script, *[SKIP_REVIEW] * (host == "codex"))


def first_request_with(words, played):
    seen = [words in played.seen_by_model(at) for at in range(len(played.requests))]
    return seen.index(True) if any(seen) else None


@pytest.mark.parametrize("host", [pytest.param(host, marks=pytest.mark.host(host)) for host in HOSTS])
def test_each_lesson_reaches_the_model_at_its_moment_and_once(user, host):
    installed(user, host)
    user.run("log", "Database migrations must stay backward compatible.")
    user.run("log", TOKENS, "--paths", "web/**")
    user.run("log", "Sign off with `git commit -s`.")
    user.run("log", "Start the tests as `uv run pytest`.")
    reads = [read(user, host, name) for name in ("api/a.py", "web/a.ts", "web/b.ts")]
    script = [*reads, bash("git status", host), write(user, host, "api/new.py")]
    played = play(user, host, "write the database migrations for orders", script)
    lessons = ("backward compatible", TOKENS, "Sign off", "uv run pytest")
    assert [first_request_with(words, played) for words in lessons] == [0, 2, 4, 5]
    assert [played.seen_by_model().count(words) for words in lessons] == [1] * 4
    assert not user.faults()


@pytest.mark.parametrize("host", [pytest.param(host, marks=pytest.mark.host(host)) for host in ("claude", "copilot")])
def test_the_host_gives_a_rule_for_some_paths_at_a_read_there_and_we_do_not(user, host):
    installed(user, host)
    user.has_a_rule_for("web/**")
    played = play(user, host, "carry on", [read(user, host, name) for name in ("api/a.py", "web/a.ts", "web/b.ts")])
    assert first_request_with("uv run pytest", played) == 2
    assert played.seen_by_model().count("uv run pytest") == 1
    assert "a note from an earlier session" not in played.seen_by_model()

"""Repairs in the real hosts, with a scripted model that ignores every word of advice."""

import json
import os

import pytest
from repaired import APP, program
from scripted_hosts import SKIP_REVIEW, bash, binary, configure_openclaw, equipped, outside, run_command, run_session
from scripted_hosts import tool as call_of
from world import ROOT, SCRIPT, powershell_variables

READS = {"claude": ("Read", "file_path"), "copilot": ("view", "path"), "openclaw": ("read", "path")}
SEED = ["bin/app db:seed users", "bin/app db_seed users"]


def shop(user, host, shell="bash"):
    equipped(user, host)
    program(user, "bin/app", APP)
    program(user, ".venv/bin/linter", "echo all tidy")
    for name in ("app/[id]/page.tsx", ".lintrc.yaml", "docs/guide.md", "api/a.go"):
        user.write(name, f"needle in {name.partition('/')[0]}\n", user.project)
    if shell == "zsh":
        if not os.environ.get("SELF_IMPROVE_TEST_ZSH"):
            pytest.skip("SELF_IMPROVE_TEST_ZSH names zsh; .ci/run sets it")
        user.environment["SHELL"] = os.environ["SELF_IMPROVE_TEST_ZSH"]
    if host == "openclaw":
        configure_openclaw(user.home, user.project)
    return user


def play(user, host, calls, *arguments):
    script = [bash(call, host) if isinstance(call, str) and call != "done" else call for call in calls]
    return run_session(host, user.project, user.environment, "carry on", script, *arguments)


def read(user, host, name):
    return call_of(READS[host][0], **{READS[host][1]: str(user.project / name)})


@pytest.mark.parametrize("host", [pytest.param(host, marks=pytest.mark.host(host)) for host in READS])
def test_the_mistakes_do_not_happen(user, host):
    shop(user, host, "bash" if host == "copilot" else "zsh")
    outside(user, *user.command, "install", "--host", host, "--repairs")
    wrong, right = (read(user, host, name) for name in (".lintrc.yml", ".lintrc.yaml"))
    calls = ["python -c 'print(6 * 7000)'", "linter", "cat app/[id]/page.tsx", *SEED, "bin/app db:seed carts"]
    played = play(user, host, [*calls, wrong, right, wrong])
    seen = played.seen_by_model()
    for result in ("42000", "all tidy", "needle in app", "seeded carts", "`python3` runs", "`db_seed` takes its place"):
        assert result in seen
    assert seen.count("needle in .lintrc") == 2
    assert "command not found" not in seen
    user.run("drain")
    counts = {repair["kind"]: repair["count"] for repair in user.json("repairs") if repair["count"]}
    assert counts == {"missing-programs": 2, "word": 1, "file": 1} | ({} if host == "copilot" else {"zsh-patterns": 1})
    assert not user.faults()


@pytest.mark.host("codex")
def test_codex_changes_no_call_and_is_told_instead(user):
    outside(shop(user, "codex"), *user.command, "install", "--host", "codex", "--repairs")
    play(user, "codex", ["python app.py", "python3 app.py"], SKIP_REVIEW)
    later = play(user, "codex", ["python app.py"], SKIP_REVIEW)
    assert "Use `python3`" in later.seen_by_model(0) and "command not found" in later.seen_by_model()


@pytest.mark.host
def test_in_claude_code_an_allowed_call_stays_allowed_and_a_denied_one_denied(user):
    outside(shop(user, "claude"), *user.command, "install", "--repairs")
    calls = ["python app.py", "linter", "cd api", "git add api/a.go", "cat docs/guide.md", "cd api && ls"]
    words = [
        binary("claude"),
        "-p",
        "go",
        "--permission-mode",
        "default",
        "--disallowedTools",
        "Bash(.venv/bin/linter)",
    ]
    words += ["--allowedTools", "Bash(python:*),Bash(linter),Bash(git add:*)"]
    seen = run_command(words, user.project, user.environment, list(map(bash, calls))).seen_by_model()
    assert "open" in seen and "needle in docs" in seen and "linter: command not found" in seen
    assert "approv" not in seen.partition('"tool_use"')[2].lower()
    assert user.git("diff", "--cached", "--name-only") == "api/a.go\n"


@pytest.mark.host
def test_in_claude_code_subagents_resumes_and_the_plugin_have_repairs(user):
    (shop(user, "claude", "zsh").home / "bin/self-improve-hook").symlink_to(SCRIPT)
    user.run("config", "repairs", "true")
    plugin, helper = ("--plugin-dir", str(ROOT)), {"subagent_type": "general-purpose", "run_in_background": False}
    agent = call_of("Agent", description="Look", prompt="Look around.", **helper)
    inner = ["linter && cat app/[id]/page.tsx", "bin/app db:seed carts", "done"]
    first = play(user, "claude", [*SEED, agent, *inner], *plugin)
    for result in ("all tidy", "needle in app", "seeded carts"):
        assert result in first.seen_by_model(-2)
    resumed = play(user, "claude", ["python -c 'print(6 * 7000)'"], *plugin, "--resume", first.id)
    assert "42000" in json.dumps(resumed.requests[-1]["messages"][-2:])
    assert not user.faults()


@pytest.mark.host("claude", "pwsh")
def test_claudes_powershell_tool_is_guarded_and_repaired(user):
    shop(user, "claude")
    user.environment["PATH"] += f":{os.path.dirname(binary('pwsh'))}"
    user.environment |= powershell_variables()
    user.environment["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    user.write(".claude/settings.json", '{"permissions": {"allow": ["PowerShell"]}}', user.home)
    outside(user, *user.command, "install", "--host", "claude", "--repairs")
    user.says("Never use npm.")
    user.run("guard", user.entries()[0]["id"])
    calls = [call_of("PowerShell", command=command) for command in (*SEED, "bin/app db:seed carts", "& npm i > ran")]
    seen = play(user, "claude", calls).seen_by_model()
    assert "seeded carts" in seen
    assert "A self-improve guard" in seen
    assert not (user.project / "ran").exists()

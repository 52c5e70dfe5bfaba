"""The real hosts' interactive screens and sandboxes, and assertions on what the person sees."""

import json
import shutil

import pytest
import scripted_judge
from screen import host_screen
from scripted_hosts import SKIP_REVIEW, URL, bash, equipped, outside, run_session
from world import ROOT, SCRIPT

FIX = "Use `python3` instead of `python`."
MANUAL = ("--permission-mode", "default", "--allowedTools", "Bash(python:*),Bash(python3:*)")
LOG = 'self-improve-hook log "Flags are read at boot"'


def installed(user, host, *options):
    (equipped(user, host).home / "bin/self-improve-hook").symlink_to(SCRIPT)
    outside(user, *user.command, "install", *options)
    return user


def told(screen, words):
    """At the end of the turn, or, on a slow machine, with a later prompt."""
    for number in range(20):
        if screen.has(words, seconds=4):
            return screen.words
        screen.types(f"go on {number}")
    return screen.shows(words)


@pytest.mark.host
def test_in_claude_code_a_person_sees_a_lesson_looks_at_it_and_mutes_it(user):
    script = [bash("python app.py"), bash("python3 app.py"), "It prints open."]
    with host_screen(installed(user, "claude"), "claude", script, *MANUAL) as screen:
        screen.shows("for shortcuts")
        screen.types("run the app")
        screen.shows("It prints open.")
        assert f"{FIX} (mute: /self-improve mute ERR-" in told(screen, "Learned: `python` is not on the PATH")
        screen.types("/self-improve")
        screen.shows("Learned in this session: ERR-")
        screen.types("/self-improve show 001")
        screen.shows("then worked: python3 app.py")
        assert "Learned:" not in screen.requests.seen_by_model()

    script = [bash("python test_app.py"), "That failed.", "Understood.", bash("python app.py"), "That too."]
    with host_screen(user, "claude", script, *MANUAL) as screen:
        screen.shows("for shortcuts")
        screen.types("run the tests")
        screen.shows("Reminded the agent: `python` is not on the PATH")
        screen.shows("That failed.")
        screen.types("/self-improve mute 001")
        screen.shows("Muted ERR-")
        screen.types("carry on")
        screen.shows("Understood.")
        screen.types("run it again")
        screen.shows("That too.")
        seen = screen.requests.seen_by_model
    assert "the user withdrew this note" in seen(2)
    assert seen(3).count("this has failed before") == seen(-1).count("this has failed before") == 1
    assert "Reminded" not in seen()
    assert FIX not in user.brief()
    assert not user.faults()


@pytest.mark.host
@pytest.mark.parametrize("answer", ["--allow", "--no-allow"])
def test_claude_code_asks_about_a_look_up_unless_that_was_allowed(user, answer):
    script = [bash("self-improve-hook recall pnpm"), bash("self-improve-hook review --accept 1")]
    installed(user, "claude", answer).run("init", "global")
    with host_screen(user, "claude", script, *MANUAL) as screen:
        screen.shows("for shortcuts")
        screen.types("what do you know")
        assert ("review --accept" in screen.shows("Do you want to proceed?")) == (answer == "--allow")


@pytest.mark.host
def test_the_plugin_has_the_slash_command_too(user):
    (equipped(user, "claude").home / "bin/self-improve-hook").symlink_to(SCRIPT)
    with host_screen(user, "claude", [], *MANUAL, "--plugin-dir", str(ROOT)) as screen:
        screen.shows("for shortcuts")
        screen.types("/self-improve teach Deploys go through staging.")
        screen.shows("logged at")


@pytest.mark.parametrize("host", [pytest.param(it, marks=pytest.mark.host(it)) for it in ("codex", "copilot")])
def test_a_person_sees_and_mutes_a_lesson_in_the_other_terminals(user, host):
    installed(user, host)
    provider = f'{{name="mock", base_url="{URL}/v1", wire_api="responses", env_key="MOCK_KEY"}}'
    settings = f'model="mock"\nmodel_provider="mock"\nmodel_providers.mock={provider}\n'
    user.write(".codex/config.toml", f'{settings}[projects."{user.project}"]\ntrust_level="trusted"\n', user.home)
    user.write(".copilot/config.json", json.dumps({"trustedFolders": [str(user.project)]}), user.home)
    options, ready, command = {
        "codex": ((SKIP_REVIEW, "--no-alt-screen"), "mock default", "$self-improve"),
        "copilot": ((), "? help", "/self-improve"),
    }[host]
    with host_screen(user, host, ["Noted."], *options) as screen:
        screen.shows(ready)
        screen.types("From now on, always use ruff.")
        screen.shows("Noted.")
        told(screen, f"Learned: From now on, always use ruff. (mute: {command} mute LRN-")
        screen.types(f"{command} mute 001")
        screen.shows("Muted LRN-")
        assert "Learned:" not in screen.requests.seen_by_model()
    assert "ruff" not in user.brief()


@pytest.mark.parametrize("host", [pytest.param(it, marks=pytest.mark.host(it)) for it in ("claude", "codex")])
def test_in_a_sandbox_the_agent_can_look_up_log_and_judge(user, host):
    if not (shutil.which("bwrap") and shutil.which("socat")):
        pytest.skip("the hosts' sandboxes need bubblewrap and socat")
    user.fails(1, "deployctl push", "deployctl: the target is unset", fix="deployctl push --target qa")
    plan = [scripted_judge.lesson("`deployctl push` has no default", "deployctl => --target", fix="Add `--target`")]
    answers = scripted_judge.answer(user.run("judge", "--questions").stdout, plan)
    user.write("answers.json", answers, user.project)
    installed(user, host)
    commands = [f"touch {user.state}/probe", LOG, "self-improve-hook judge --answers answers.json"]
    commands += ["self-improve-hook recall flags", "self-improve-hook judge --questions | wc -l"]
    if host == "claude":
        sandbox = {"enabled": True, "allowUnsandboxedCommands": False, "enableWeakerNestedSandbox": True}
        options = ["--settings", json.dumps({"sandbox": sandbox})]
    else:
        options = [SKIP_REVIEW, "-c", "sandbox_workspace_write.exclude_slash_tmp=true"]
    script = [bash(it, host) for it in commands]
    seen = run_session(host, user.project, user.environment, "go", script, *options, sandbox="workspace-write")
    assert not (user.state / "probe").exists()
    assert "logged at" in seen.seen_by_model(2)
    assert "judge: 1 lesson" in seen.seen_by_model(3)
    assert "1 match(es)" in seen.seen_by_model(4)
    assert "sandbox lets nothing" not in seen.seen_by_model()
    assert sorted(it["source"] for it in user.entries()) == ["inferred", "inferred"]

"""When the judge is asked, by whom, with whose consent, and at what cost."""

import json
import os
import pty
import subprocess
from functools import partial

import pytest
from filelock import FileLock
from scripted_judge import answer, lesson
from world import IDLE, Transcript, eventually

WHY = "a fake database tells us little, we talked about this"
ADVICE = lesson("Test against the real database", WHY, quotes=["a fake database tells us little"])
AGREES = partial(answer, plan=[ADVICE])


@pytest.fixture
def judged(user, api):
    user.run("config", "judge", "openai")
    yield user
    user.run("config", "judge", "off", cwd=user.home)  # For workers that are still to start.


def asked(api):
    return [body["messages"][-1]["content"] for _, body in api.requests]


def old_sessions(user, *prompts):
    for number, prompt in enumerate(prompts, 1):
        Transcript(user.home / f"t/s{number}.jsonl", user.project, day=f"2026-03-{number:02}").add("user", prompt)
    return user.home / "t"


def in_the_background(user, **variables):
    """As a hook starts it, but awaited."""
    with FileLock(user.state / "judge.lock", timeout=60):
        pass
    user.run("background-judge", **variables)


def test_after_a_session_its_words_are_judged_and_no_question_is_asked_in_it(judged, api):
    api.script = [AGREES]
    session = judged.session()
    assert "Lesson:" not in session.says("No, don't touch that file")
    session.hook("stop", last_assistant_message="I will mock it.")
    session.says(f"{WHY} DB_PASSWORD=hunter22")
    session.end()
    assert eventually(lambda: "Test against the real database." in judged.run("status").stdout)
    assert "said I will mock it.\n" in asked(api)[0]
    assert b"hunter22" not in judged.everything_written() + asked(api)[0].encode()
    in_the_background(judged)
    assert len(api.requests) == 1
    assert 0 < judged.json("status")["judge"]["tokens_today"] < 5000
    assert not judged.faults()


@pytest.mark.slow
def test_an_open_session_is_judged_once_it_is_idle(judged, api):
    api.script = [AGREES]
    session = judged.session()
    session.says(WHY)
    in_the_background(judged)
    assert (api.requests, judged.json("status")["judge"]["waiting"]) == ([], 1)
    judged.environment[IDLE] = "1"
    session.says("go on")
    session.hook("stop")
    assert eventually(judged.entries)


def test_a_silent_model_holds_up_no_hook_and_gets_one_worker(judged, api):
    judged.says(WHY)
    assert eventually(lambda: api.requests)
    judged.stumbles(3)
    assert judged.rules.exists()
    assert len(api.requests) == 1


def test_while_the_model_is_down_the_backlog_waits_and_costs_nothing(judged, api):
    api.script = [(401, {"error": "bad key"})] * 5 + [AGREES]
    judged.says(WHY)
    assert eventually(lambda: "The sessions wait" in judged.faults())
    while len(api.script) > 1:
        in_the_background(judged)
    assert judged.json("status")["judge"] | {"tokens_today": 0, "waiting": 1} == judged.json("status")["judge"]
    in_the_background(judged)
    assert judged.entries()


def test_a_bad_answer_is_asked_again_with_less_and_only_three_times(judged, api):
    cut = (200, {"choices": [{"message": {"content": "{}"}, "finish_reason": "length"}]})
    api.script = [cut, "Sorry.", '{"lessons": [{"les', *[AGREES] * 9]
    folder = old_sessions(judged, WHY)
    for number in range(45):
        Transcript(folder / "s1.jsonl", judged.project, day="2026-03-02").add(
            "user", f"step {number} " * 90, timestamp=f"2026-03-02T11:{number:02}:00Z"
        )
    assert "gave no answer" in judged.run("backfill", folder, "--judge").stderr
    first, second, third = map(len, asked(api))
    assert first > second > third
    in_the_background(judged)
    assert (len(api.requests), judged.json("status")["judge"]["given_up"]) == (3, 1)
    assert judged.json("judge")["waiting"] == 0
    assert judged.entries()


def test_a_lesson_in_the_wrong_form_is_asked_for_again(judged, api):
    api.script = [partial(answer, plan=[ADVICE | {"scope": "this repository"}]), AGREES]
    judged.run("backfill", old_sessions(judged, WHY), "--judge")
    assert "Test against the real database." in judged.brief()


def test_backfill_names_the_cost_and_sends_nothing_without_a_yes(judged, api):
    folder = old_sessions(judged, WHY, "hello")
    assert (
        "The judge has 2 sessions to read. That takes about 5,000 tokens"
        in judged.run("backfill", folder, "--dry-run").stdout
    )
    assert judged.json("backfill", folder)["judge"]["waiting"] == 2
    in_the_background(judged)
    assert (api.requests, judged.json("status")["judge"]["history"]) == ([], 2)


def test_a_history_goes_newest_first_within_the_budget_and_resumes_next_day(judged, api):
    api.script = [AGREES] * 9
    judged.run("config", "judge_tokens", "8000")
    folder = old_sessions(judged, WHY, *(f"day{number} " * 150 for number in range(2, 26)))
    done = judged.run("backfill", folder, "--judge", SELF_IMPROVE_NOW="2026-04-01T12:00:00Z")
    assert "budget is used up" in done.stdout
    assert "day25" in asked(api)[0]
    assert (WHY in "".join(asked(api)), judged.entries()) == (False, [])
    assert judged.json("status", SELF_IMPROVE_NOW="2026-04-01T12:00:00Z")["judge"]["tokens_today"] <= 8000
    for day in (2, 3, 4):
        in_the_background(judged, SELF_IMPROVE_NOW=f"2026-04-0{day}T12:00:00Z")
    assert judged.entries()
    assert "".join(asked(api)).count("USER ") == 25


@pytest.mark.parametrize("settings", ["", '{"judge": "off"}', '{"judge": "off",}', '{"judge": false}'])
def test_a_project_that_opts_out_is_not_sent_even_with_a_typo(judged, api, settings):
    judged.run("backfill", old_sessions(judged, WHY))
    if settings:
        judged.write("config.json", settings, judged.project / ".learnings")
    else:
        judged.run("off")
    assert "Nothing waits" in judged.run("judge").stdout
    assert api.requests == []


def test_a_budget_that_cannot_be_read_is_not_replaced_by_the_default(judged, api):
    judged.run("backfill", old_sessions(judged, WHY))
    assert "judge_tokens" in judged.run("judge", expect=2, SELF_IMPROVE_JUDGE_TOKENS="50k").stderr
    assert api.requests == []


def test_neither_an_evaluator_nor_a_project_is_consent(user, api):
    user.run("config", "evaluator", "openai")
    user.write("config.json", '{"judge": "openai"}', user.project / ".learnings")
    user.says(WHY)
    user.run("backfill", "--judge", old_sessions(user, "what a day"))
    user.run("background-judge")
    assert "No judge is chosen" in user.run("judge", expect=2).stderr
    assert api.requests == []


def test_each_hosts_sessions_go_to_its_own_model_only(user):
    script = '#!/bin/sh\ncat >>~/asked\necho \'{"structured_output": {"lessons": []}}\'\n'
    user.write("claude", script, user.home / "bin").chmod(0o755)
    user.run("backfill", old_sessions(user, "said to Claude"))
    payload = {
        "event": {"prompt": "said to OpenClaw"},
        "ctx": {"sessionKey": "a:b:c", "workspaceDir": str(user.project)},
    }
    user.environment |= {"PATH": f"{user.home}/bin:/usr/bin:/bin", "SELF_IMPROVE_JUDGE": "host"}
    user.run("prompt", "--host", "openclaw", stdin=json.dumps(payload).encode())
    assert user.json("judge", expect=1)["failures"] == ["`openclaw` is not on the PATH"]
    assert "said to Claude" in (user.home / "asked").read_text()
    assert "said to OpenClaw" not in (user.home / "asked").read_text()
    assert "Left for another login" in user.run("judge", SELF_IMPROVE_JUDGE="claude").stdout
    assert "said to OpenClaw" not in (user.home / "asked").read_text()
    payload["event"]["prompt"], user.environment["SELF_IMPROVE_JUDGE"] = "said once Claude may read it", "claude"
    user.run("prompt", "--host", "openclaw", stdin=json.dumps(payload).encode())
    user.run("judge")
    assert "said once Claude may read it" in (user.home / "asked").read_text()
    assert "said to OpenClaw" not in (user.home / "asked").read_text()


def on_a_terminal(user, typed, *arguments):
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    command = [*user.command, *arguments]
    done = subprocess.run(command, stdin=theirs, env=user.environment, cwd=user.project, capture_output=True, text=True)
    os.close(ours), os.close(theirs)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("typed", "value"), [(b"y\n", "host"), (b"n\n", "off")])
def test_install_asks_once(user, typed, value):
    assert "It goes only to Claude Code's own model" in on_a_terminal(user, typed, "install", "--no-repairs")
    assert user.json("config", "judge")["judge"]["value"] == value
    assert "Turn the judge on?" not in on_a_terminal(user, b"y\n", "install")


def test_a_script_gets_a_judge_only_by_saying_so(user):
    mod = user.home / ".claude/skills/self-improve-judge"
    for flags, value in (((), "off"), (("--judge", "--dry-run"), "off"), (("--judge",), "host"), ((), "host")):
        user.run("install", *flags)
        assert (user.json("config", "judge")["judge"]["value"], mod.exists()) == (value, value == "host")
    user.run("install", "--no-judge")
    assert (user.json("config", "judge")["judge"]["value"], mod.exists()) == ("off", False)
    user.run("install", "--judge")
    user.run("uninstall")
    assert not mod.parent.exists()


@pytest.mark.slow
def test_doctor_makes_one_real_request_with_the_judge_on(user, api):
    user.run("install")
    user.run("doctor")
    api.script = [AGREES, (401, {"error": "bad key"})]
    assert "openai (gpt-6-sol) answers" in user.run("doctor", SELF_IMPROVE_JUDGE="openai").stdout
    assert "bad key" in user.run("doctor", SELF_IMPROVE_JUDGE="openai", expect=1).stdout
    assert len(api.requests) == 2

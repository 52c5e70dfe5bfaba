"""The judge sees what decides a matter, and a lesson that does not say what to do waits."""

import pytest
from scripted_judge import lesson
from test_answers import SLEEPY, History

PADDING = " ".join(f"--exclude build/part{number}" for number in range(30))


@pytest.fixture
def history(user):
    user.environment["SELF_IMPROVE_NOW"] = "2026-03-20T12:00:00Z"
    return History(user)


def test_a_long_command_is_cut_around_what_failed_and_what_changed(history):
    session = history.session().call(f"zq pack {PADDING} --colour x", "zq: unknown option --colour", True)
    session.call(f"zq pack {PADDING} --color x")
    failed, _, retry = history.questions().partition("FAILED ")[2].rpartition("FAILED ")[2].split("\n")[:3]
    assert failed.startswith("$ zq pack") and "--colour x" in failed
    assert "retry ok $ zq pack" in retry and "--color x" in retry


def test_later_calls_are_marked_as_far_as_their_outcome_is_known(history):
    session = history.session().call("zq sync", "(eval):1: zq is asleep", True)
    session.call("git fetch\ngit merge").call("zq wake | tail -1").call("zq sync")
    text = history.questions()
    shown = ("## 2026-03-01 zsh", "next ok $ git fetch ⏎ git merge", "next quiet $ zq wake", "retry ok (the same)")
    assert [part for part in shown if part not in text] == []


def test_a_refusal_is_marked_and_a_refused_sleep_is_none(history):
    session = history.session().call(
        "git stash", "Permission to use Bash with command git stash has been denied.", True
    )
    session.call("sleep 90 && zq poll", "Blocked: sleep 90 followed by: zq poll", True)
    text = history.questions()
    assert "REFUSED $ git stash" in text and "FAILED $ sleep 90" in text
    history.judge(lesson("A long `sleep` is not allowed", "sleep 90"))
    assert "`until` loop" in next(entry["fix"] for entry in history.live() if "sleep" in entry["summary"])


def test_a_complaint_of_a_command_that_only_displays_is_an_episode(history):
    history.session().call("echo start; gh pr view 4 --json done", "start\nUnknown flavour of field")
    history.session().call("echo start; cat notes.txt", "start\n12: unknown words in a file")
    text = history.questions()
    assert "Unknown flavour" in text and "unknown words" not in text


def test_advice_in_the_middle_of_a_long_prompt_is_read(history):
    filler = "The export has a column for each month of the year. " * 20
    history.says(f"{filler}Never round before the total is known. {filler}")
    assert "Never round before the total is known." in history.questions()


@pytest.mark.parametrize("details", [{}, {"fix": "Run `zq wake` first", "wait": True}], ids=["no fix", "told to wait"])
def test_a_lesson_waits_for_a_second_session(history, details):
    history.session().call("zq sync", SLEEPY, True).call("zq wake")
    history.judge(lesson("`zq sync` needs its ledger to be awake", "zq sync", **details))
    assert history.live() == []
    history.session().call("zq push", "zq: nobody answers", True)
    assert "(waiting) `zq sync` needs" in history.questions()
    history.judge(lesson("", "zq push", same=["(waiting)"]))
    assert [(entry["summary"], entry["sessions"]) for entry in history.live()] == [
        ("`zq sync` needs its ledger to be awake.", 2)
    ]

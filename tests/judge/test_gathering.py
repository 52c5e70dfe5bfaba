"""The judge is asked only when there is enough to read, and `status` says what a lesson has cost."""

from functools import partial

import pytest
from scripted_judge import answer
from test_check_reviews import ADVICE, RIGHT, SAID, review
from test_worker import AGREES, WHY, asked, in_the_background
from world import IDLE, eventually

LONG_TASKS = [f"Task {number}: {'sort the rows by their date, ' * 45}" for number in range(30)]


@pytest.fixture
def judged(user, api):
    del user.environment[IDLE]
    user.run("config", "judge", "openai")
    api.script = [AGREES] * 3
    yield user
    user.run("config", "judge", "off", cwd=user.home)


def says(user, *prompts, day="01"):
    user.environment["SELF_IMPROVE_NOW"] = f"2026-03-{day}T12:00:00Z"
    session = user.session()
    for prompt in prompts:
        session.says(prompt)
    session.end()
    in_the_background(user)


def test_small_sessions_wait_for_each_other_for_three_days_at_most(judged, api):
    says(judged, WHY)
    says(judged, "rename the export button", day="03")
    assert (api.requests, judged.json("status")["judge"]["waiting"]) == ([], 2)
    says(judged, "add a column for the total", day="05")
    assert eventually(judged.entries)
    (request,) = asked(api)
    assert all(words in request for words in (WHY, "export button", "a column"))
    summary = judged.json("status")["judge"]
    assert summary["tokens_a_lesson"] == summary["tokens_today"] > 0
    assert f"{summary['tokens_today']:,} tokens for each lesson kept" in judged.run("status").stdout


@pytest.mark.parametrize(
    "prompts",
    [["Don't touch the generated files."], LONG_TASKS],
    ids=["it may be advice", "it is large"],
)
def test_what_is_read_at_once(judged, api, prompts):
    says(judged, *prompts)
    assert eventually(lambda: len(api.requests) == 1)


def test_a_nod_is_never_sent_and_does_not_wait(judged, api):
    says(judged, "ok, thanks", "2")
    judged.run("judge")
    assert (api.requests, judged.json("status")["judge"]["waiting"]) == ([], 0)


def test_a_new_check_is_reviewed_with_the_next_sessions(judged, api):
    api.script = [partial(answer, plan=[ADVICE]), partial(review, wrong="nothing")]
    judged.environment["SELF_IMPROVE_NOW"] = "2026-03-01T11:00:00Z"
    session = judged.session()
    session.says("tidy the pull request")
    session.works(RIGHT)
    session.end()
    says(judged, SAID, "Don't touch the generated files.")
    assert eventually(judged.entries)
    in_the_background(judged)
    assert len(api.requests) == 1
    says(judged, "Don't touch the lock file.", day="02")
    assert eventually(lambda: len(api.requests) == 2)
    assert "# CHECKS TO REVIEW" in asked(api)[1] and "lock file" in asked(api)[1]

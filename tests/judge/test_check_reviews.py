"""A Check of the judge's is tried on the history, and its stops are read, before it is proposed."""

import json
import re
from functools import partial

import pytest
from scripted_judge import answer, lesson
from test_answers import History
from test_worker import asked
from world import eventually

SAID = "replies to a review belong in its thread"
WIDE, NARROW = "never run `gh pr comment`", "never run `gh pr comment` without `--edit-last`"
ADVICE = lesson("Answer a review in its thread", SAID, quotes=[SAID]) | {"check": WIDE}
RIGHT, WRONG = "gh pr comment 1 -b Fixed", "gh pr comment 1 --edit-last -b Typo"


def review(question, check="", wrong="--edit-last"):
    name = re.search(r"# CHECKS TO REVIEW\n## (\w+)", question)[1]
    stops = re.findall(r"(?m)^\[(\w+)\] STOPPED(.*)", question)
    verdicts = {"right": [stop for stop, call in stops if wrong not in call]}
    verdicts["wrong"] = [stop for stop, call in stops if wrong in call]
    return json.dumps({"through": "checks", "checks": [{"name": name, "check": check, **verdicts}]})


@pytest.fixture
def history(user):
    user.environment["SELF_IMPROVE_NOW"] = "2026-03-20T12:00:00Z"
    history = History(user)
    history.says(SAID)
    history.says("tidy the pull request").call(RIGHT).call(WRONG)
    assert history.judge(ADVICE)["checks_to_review"] == 1
    return history


def reviewed(history, **fields):
    file = history.user.write("review.json", review(history.questions(), **fields), history.user.home)
    return [found["outcome"] for found in history.user.json("judge", "--answers", file)["checks"]]


def proposed(user):
    return [proposal["title"] for proposal in user.json("proposals") if proposal["kind"] == "guard"]


def test_a_check_is_proposed_only_once_its_stops_were_found_right(history, user):
    question = history.questions()
    assert proposed(user) == []
    assert f"STOPPED $ {RIGHT}\n the user had last said: tidy the pull request" in question
    assert reviewed(history, wrong="nothing") == ["stands"]
    assert proposed(user) == [f"Guard: {WIDE}"]
    assert history.questions().startswith("Nothing")


def test_a_narrower_check_takes_its_place_and_is_reviewed_in_turn(history, user):
    assert reviewed(history, check=NARROW) == ["is narrowed"]
    assert ([entry["check"] for entry in history.live()], proposed(user)) == ([NARROW], [])
    assert WRONG not in history.questions().partition("# CHECKS TO REVIEW\n")[2]
    assert reviewed(history) == ["stands"]
    assert proposed(user) == [f"Guard: {NARROW}"]
    assert user.json("judge", "--answers", user.home / "review.json")["checks"] == []


@pytest.mark.parametrize("check", ["", "never run `gh pr comment` without `--web`", "never run `gh api`", "no", WIDE])
@pytest.mark.slow
def test_without_one_that_spares_the_wrong_stops_the_check_is_dropped_for_good(history, user, check):
    (outcome,) = reviewed(history, check=check)
    assert outcome.startswith("is dropped")
    history.says(f"again: {SAID}")
    history.judge(ADVICE | {"same": ["Answer a review"]})
    assert ([entry["check"] for entry in history.live()], proposed(user)) == ([None], [])


def test_a_review_that_names_no_stop_changes_nothing(history, user):
    reply = json.loads(review(history.questions()))
    reply["checks"][0] |= {"right": [], "wrong": ["none"]}
    found = user.json("judge", "--answers", user.write("review.json", json.dumps(reply), user.home))
    assert (found["checks"], len(found["refused"]), found["checks_to_review"]) == ([], 1, 1)


def test_the_worker_asks_for_the_review_by_itself_and_shows_no_private_call(user, api):
    user.run("config", "judge", "openai")
    api.script = [partial(answer, plan=[ADVICE]), partial(review, wrong="nothing")]
    private, session = user.session(), user.session()
    private.says("hello")
    private.works("gh pr comment 2 -b Zebrafish")
    private.types("private")
    session.says(SAID)
    session.works(RIGHT)
    session.end()
    try:
        assert eventually(lambda: proposed(user)) == [f"Guard: {WIDE}"]
    finally:
        user.run("config", "judge", "off", cwd=user.home)
    assert [RIGHT in question for question in asked(api)] == [False, True]
    assert "Zebrafish" not in "".join(asked(api))

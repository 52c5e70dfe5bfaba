"""What a teammate's agent is told of a shared lesson, beside what its author's is."""

import re

import pytest
from scripted_judge import answer, lesson
from world import Transcript, User

ORIGIN = "from this repository's files, not checked here"
NO_PYTEST = "pytest tests", "bash: pytest: command not found"
NO_BUILD = "npm test", "Error: Cannot find module './dist/index.js'"


@pytest.fixture
def author(user):
    user.run("config", "auto_apply", "false")
    return user


def teammate_of(author):
    author.run("init", "local", "--no-share")
    author.run("share", *(it["id"] for it in author.entries()))
    author.git("add", ".learnings")
    author.git("commit", "-m", "Lessons")
    mate = User(author.home.with_name("mate"))
    mate.git("pull", author.project)
    return mate


def lessons_in(text):
    """Without where each comes from."""
    return re.findall(r"(?m)^(?:- )?(.*) \([^()]*; \S+:\d+\)", text)


def test_the_brief_the_hints_and_the_reminders_have_the_same_words(author):
    author.says("Never commit to main.")
    author.fails(2, *NO_PYTEST, fix="uv run pytest tests")
    session = author.session()
    session.fails(*NO_BUILD)
    session.works("npm run build")
    session.works("npm test")
    session.end()
    author.says("Always use the fixtures for the staging database.")
    mate = teammate_of(author)
    assert len(lessons_in(author.brief())) == 4
    assert sorted(lessons_in(mate.brief())) == sorted(lessons_in(author.brief()))
    assert mate.brief().count(ORIGIN) == 4
    for failure in (NO_PYTEST, NO_BUILD):
        assert lessons_in(mate.session().fails(*failure)) == lessons_in(author.session().fails(*failure)) != []
    prompt = "Is the staging database empty?"
    assert lessons_in(mate.session().says(prompt)) == lessons_in(author.session().says(prompt)) != []


def test_a_lesson_that_the_judge_worded_needs_no_fix_beside_it(author):
    error = "zq: ledger is asleep (E7)"
    for name in ("one", "two"):  # With no fix, it waits for a second session.
        Transcript(author.home / f"t/{name}.jsonl", author.project).call("zq sync", error, True)
    author.environment["SELF_IMPROVE_NOW"] = "2026-03-03T12:00:00Z"
    author.run("backfill", author.home / "t")
    words = "`zq sync` works only while its ledger is awake"
    answers = answer(author.run("judge", "--questions").stdout, [lesson(words, "zq sync")])
    author.run("judge", "--answers", author.write("answers.json", answers, author.home))
    mate = teammate_of(author)
    assert words in mate.brief(SELF_IMPROVE_NOW="2026-03-03T12:00:00Z")
    assert words in mate.session().fails("zq sync", error)


def test_a_teammates_advice_does_not_age_and_never_outranks_my_own_or_becomes_a_rule(author):
    author.run("log", "Never commit to main.", "--priority", "critical", SELF_IMPROVE_NOW="2026-03-01T12:00:00Z")
    mate = teammate_of(author)
    mate.works_daily("2026-03-02", 32)
    later = {"SELF_IMPROVE_NOW": "2026-04-03T12:00:00Z"}
    mate.run("log", "Keep the changelog current.", **later)
    mate.run("reflect", **later)
    assert lessons_in(mate.brief(**later)) == ["Keep the changelog current.", "Never commit to main."]
    assert not any("main" in proposal["title"] for proposal in mate.json("proposals", "--all", **later))

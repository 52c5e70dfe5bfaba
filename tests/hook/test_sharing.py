"""Sessions that are open side by side."""

from other_hosts import Codex
from world import eventually

NO_PYTEST = "bash: pytest: command not found"


def opened(user, project=None):
    session = user.session(project)
    session.start()
    return session


def test_another_sessions_lesson_comes_with_the_next_failure_or_prompt_and_only_once(user):
    learner, failing, asking, busy, elsewhere = (
        *(opened(user) for _ in range(4)),
        opened(user, user.new_project("blog")),
    )
    learner.needs_runner()
    assert failing.fails("pytest -x", NO_PYTEST).count("uv run pytest") == 1
    assert "uv run pytest" in asking.says("what next?")
    assert "uv run pytest" in busy.fails("make test", "AssertionError: 1 != 2")
    assert not any(session.says("what next?") for session in (learner, failing, asking, busy, elsewhere))


def test_the_users_word_reaches_an_open_session_of_another_host(user):
    codex = Codex(user)
    codex.start()
    opened(user).says("From now on, write commit messages in the imperative.")
    assert "in the imperative" in codex.hook("prompt", prompt="go on")


def test_a_lesson_that_did_not_fit_the_brief_is_no_news(user):
    user.stumbles(1, "needs_runner")
    user.run("config", "brief_bytes", "10")
    assert not opened(user).says("what next?")


def test_ordinary_work_starts_no_drain_and_a_lesson_is_written_when_the_turn_ends(user):
    worker, other = opened(user), opened(user)
    worker.fails("npm test", "AssertionError: 1 != 2")
    worker.works("npm test")
    other.says("what next?")
    assert not (user.state / "ledger.sqlite").exists()
    worker.needs_runner().hook("stop")
    assert eventually(user.entries)


def test_questions_whose_turns_are_still_open_do_not_count_as_unanswered(user):
    for number in range(13):
        assert "Lesson:" in user.session().says(f"Don't touch the lock file of service {number}")
        if number == 11:
            user.run("drain")

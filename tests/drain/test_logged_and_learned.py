"""One lesson that the user logs and that the rules learn, in either order."""

import pytest

FACT = "`pytest` is not on the PATH here."


def logs_and_learns(user, first, *words):
    if first == "logged":
        user.run("log", *words)
    user.stumbles(1, "needs_runner")
    if first == "learned":
        user.run("log", *words)


@pytest.mark.parametrize("first", ["logged", "learned"])
@pytest.mark.parametrize("words", [[f"{FACT} Run `uv run pytest`."], ["error", FACT, "--fix", "Use `uv run`"]])
def test_they_are_one_entry_that_counts_and_is_a_hint(user, first, words):
    logs_and_learns(user, first, *words)
    (before,) = user.entries()
    (after,) = user.stumbles(1, "needs_runner")
    assert (after["id"], after["count"]) == (before["id"], before["count"] + 1)
    assert "uv run" in user.session().fails("pytest tests", "bash: pytest: command not found")
    assert not user.faults()


def test_the_logged_entry_keeps_its_id_and_the_users_words(user):
    words = f"{FACT} Run `uv run pytest`."
    logged = user.json("log", words)
    (entry,) = user.stumbles(2, "needs_runner")
    assert (entry["id"], entry["summary"], len(entry["evidence"])) == (logged["id"], words, 2)


@pytest.mark.parametrize("first", ["logged", "learned"])
@pytest.mark.parametrize(
    "words",
    [
        f"{FACT} Run `poetry run pytest`.",
        f"{FACT} Don't run `uv run pytest`.",
        f"{FACT} Run `uv run pytest -x`.",
        f"{FACT} Run `uv run pytest`. Start the database first.",
        "`ruff` is not on the PATH here. Run `uv run`.",
    ],
)
@pytest.mark.slow
def test_words_that_differ_or_say_more_are_a_lesson_of_their_own(user, first, words):
    logs_and_learns(user, first, words)
    assert len(user.entries()) == 2


def test_a_fact_about_the_machine_is_not_swallowed_by_one_projects_entry(user):
    user.run("log", "`python` is not on the PATH on this machine. Use `python3`.")
    user.stumbles(1)
    assert "python3" in user.brief(user.new_project("blog"))


def test_a_logged_command_is_not_counted_for_another(user):
    user.run("log", "Check the billing export schema with `make verify`.")
    user.run("log", "Check the billing export schema with `just verify`.")
    assert len(user.entries()) == 2

"""The user's word is not lost in silence, and their latest word wins."""

import pytest
from repaired import agreed, becomes, learns

from self_improve.text.corrections import conflict
from self_improve.text.language.statement import SURE, read

NO_NPM = "bash: npm: command not found"


def live(user):
    return [entry["summary"] for entry in user.entries() if entry["status"] != "superseded"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Always `make check`.", "From now on, `just check`.", "sure"),
        ("Always build the docs with make docs.", "From now on, build the docs with just docs.", "sure"),
        ("Always run `cargo test --release`.", "Going forward, run `cargo test`.", "sure"),
        ("Always deploy to eu-west.", "From now on, deploy to us-east.", "sure"),
        ("Always write comments in English.", "From now on, write comments in German.", "sure"),
        ("Always use black for formatting.", "From now on, use ruff for formatting.", "possible"),
        ("Always use pnpm.", "From now on, use bun.", "sure"),
        ("Always run the linter before you push.", "Never run the linter.", "sure"),
        ("Never commit .env.", "Always commit .env.example.", "possible"),
        ("Always use Docker.", "Never use Docker with sudo.", "possible"),
        ("Always run `black src`.", "From now on, run `mypy src`.", "possible"),
        ("Always ask me to review the plan.", "From now on, ask me to confirm deletions.", "possible"),
        ("Always squash when merging.", "From now on, rebase when merging.", "possible"),
        ("Always put fixtures in conftest.", "From now on, put fixtures under support.", "possible"),
        ("Always run `npm test`.", "From now on, run `npm run test:unit`.", "possible"),
        ("Always branch from develop.", "Always branch from main.", "possible"),
        ("Always run the tests in Docker.", "From now on, run the tests in parallel.", "possible"),
        ("Always write short commit messages.", "From now on, write detailed commit messages.", "possible"),
        ("Always use Postgres.", "From now on, use SQLite.", "possible"),
        ("Always deploy to eu-west.", "From now on, also deploy to us-east.", ""),
        ("Never push to main.", "From now on, never push to develop.", ""),
        ("Always run the linter before you commit.", "From now on, run the tests before you commit.", ""),
        ("Always run the linter before you commit.", "From now on, run the linter before you push.", ""),
        ("Always run `npm run lint`.", "From now on, run `npm run build`.", ""),
        ("Always use tabs for Go.", "From now on, use tabs for Lua.", ""),
        ("Always deploy to eu-west.", "From now on, deploy to eu-west.", ""),
    ],
)
def test_a_new_value_in_an_old_place(old, new, expected):
    assert conflict(new, old) == expected


def test_a_correction_takes_the_place_of_the_entry_and_its_rule_and_says_so(user):
    user.says("Always lint with `make lint`.", "Always lint with `make lint`.")
    assert "make lint" in user.personal_rules.read_text()
    session = user.session()
    session.says("From now on, lint with `just lint`.")
    assert 'Replaced by your later word: "Always lint with `make lint`."' in session.stops()
    assert live(user) == ["From now on, lint with `just lint`."]
    assert not user.personal_rules.exists() or "make lint" not in user.personal_rules.read_text()


@pytest.mark.parametrize(
    "prompts",
    [
        ("Always run the tests with `pytest`.", "Always run the tests with `pytest tests/unit`."),
        ("Always run the linter.", "Always run the linter with autofix."),
        ("Always run `ruff check`.", "Always run `ruff check -n`."),
        ("Never run migrations on production.", "Never run migrations."),
        ("Always ask before deleting database tables.", "Always ask before deleting."),
    ],
)
def test_advice_that_says_more_or_less_is_not_counted_for_the_old(user, prompts):
    user.says(*prompts)
    assert [(entry["summary"], entry["count"]) for entry in user.entries()] == [(words, 1) for words in prompts]


@pytest.mark.parametrize(("answer", "left"), [("accept", ["main"]), ("reject", ["develop", "main"])])
def test_where_only_the_user_can_tell_both_are_served_and_they_are_asked(user, answer, left):
    user.says("Always branch from develop.")
    session = user.session()
    session.says("Always branch from main.")
    (question,) = [line for line in session.stops().splitlines() if " replace " in line]
    assert 'Does "Always branch from main." replace "Always branch from develop."?' in question
    assert [entry["count"] for entry in user.entries()] == [1, 1]
    session.types(f"{answer} {question.rstrip(')').split()[-1]}")
    told = user.brief()
    assert [branch for branch in ("develop", "main") if f"from {branch}" in told] == left
    assert "replace" not in user.run("review").stdout


def test_an_exception_leaves_the_advice_and_its_guard_standing(user):
    user.says("Never commit .env.")
    user.run("guard", user.entries()[0]["id"])
    user.says("Always commit .env.example.")
    assert user.brief().count("commit .env") == 2
    user.write(".env", "", user.project)
    assert user.session().tries("git add .env") != "git add .env"


def test_replaced_advice_that_i_put_back_is_served_beside_the_new(user):
    user.says("Always use pnpm.", "From now on, use bun.")
    assert live(user) == ["From now on, use bun."]
    user.run("set-status", user.entries()[0]["id"], "resolved")
    assert "use pnpm" in user.brief() and "use bun" in user.brief()
    assert "replace" not in user.run("review").stdout


def test_a_fix_is_not_served_once_i_have_banned_its_tool(user):
    user.stumbles(1, "needs_runner")
    user.says("Never use uv.")
    assert "uv run" not in user.brief() + user.session().fails("pytest tests", "bash: pytest: command not found")


@pytest.mark.parametrize("prompt", ["Avoid default exports.", "No emojis in commit messages, ever."])
def test_firm_words_get_an_offer(user, prompt):
    session = user.session()
    session.says(prompt)
    assert f"Keep this? {prompt}" in session.stops()


def test_this_package_is_named_in_a_worktree_too(user):
    user.write("api/app.py", "", user.project)
    user.git("add", "-A")
    user.git("commit", "-m", "Start")
    user.git("worktree", "add", user.home / "task")
    session = user.session(user.home / "task/api")
    session.says("Always use tabs in this package.")
    session.end()
    assert live(user) == ["Always use tabs in `api`."]


def test_a_clock_that_was_ahead_does_not_make_an_old_word_the_latest(user):
    session = user.session(SELF_IMPROVE_NOW="2099-01-01T10:00:00Z")
    session.says("Always use yarn, never npm.")
    session.end()
    user.says("Always use npm, never yarn.")
    assert live(user) == ["Always use npm, never yarn."]


def test_my_word_ends_the_rule_and_the_guard_of_a_fix_in_the_same_turn(user):
    user.fails(3, "npm test", NO_NPM, "yarn test")
    user.run("guard", user.entries()[0]["id"])
    session = user.session()
    assert session.tries("npm test") != "npm test" and "`yarn`" in user.personal_rules.read_text()
    session.says("Always use npm, never yarn.")
    assert session.tries("npm test") == "npm test"
    assert "`yarn` instead" not in user.personal_rules.read_text()


def test_my_word_ends_a_learned_repair_and_its_lesson(user):
    learns(agreed(user, "bin/app"), "bin/app migrate users", "Unknown command: migrate", "bin/app migrations users")
    learns(user, "bin/app migrate users", "Unknown command: migrate", "bin/app migrations users")
    assert becomes(user, "bin/app migrate orders") == "bin/app migrations orders"
    user.says("Always use `migrate`, never `migrations`.")
    assert becomes(user, "bin/app migrate orders") == "bin/app migrate orders"
    assert "Use `migrations`" not in user.brief()


@pytest.mark.parametrize(
    "prompt",
    [
        "Never run pip here, always uv.",
        "Never use pnpm, always yarn.",
        "For the billing service never mock the database",
        "Never use strings for times, always UTC instants.",
        "Timestamps should always be in UTC. Remember that.",
    ],
)
def test_plain_advice_is_sure(prompt):
    assert read(prompt)[0] in SURE


@pytest.mark.parametrize(
    "prompt",
    [
        "he has a point, do it like that from now on",
        "Good catch. Keep that in mind going forward.",
        "Always use a Map here.",
        "Going forward with option 2.",
        "In the future I want to add dark mode.",
        "From now on use the latter.",
        "Add a section to CLAUDE.md that explains the build.",
        "In future, we could cache the results between runs.",
        "From now on, follow these steps:",
        f"Always write {'long and winding ' * 20}release notes.",
    ],
)
def test_what_does_not_stand_alone_is_no_entry(user, prompt):
    user.says(prompt)
    assert user.entries() == []


def test_what_may_be_advice_is_offered_once_and_kept_in_one_step(user):
    session = user.session()
    session.says("Don't touch the generated files.")
    offer = session.stops()
    assert offer.startswith("Keep this? Don't touch the generated files.")
    assert "Keep this?" not in session.stops()
    session.types(offer.rstrip(")").partition("/self-improve ")[2])
    assert "generated files" in user.brief()


@pytest.mark.parametrize("prompt", ["Why did you touch the generated files?", "I like how you split the commits"])
def test_what_could_not_be_kept_as_it_is_gets_no_offer(user, prompt):
    session = user.session()
    session.says(prompt)
    assert "Keep this?" not in session.stops()
    assert prompt in user.run("review").stdout

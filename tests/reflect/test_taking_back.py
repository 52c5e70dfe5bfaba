"""Advice that the user takes back."""

import pytest


def statuses(user):
    return [it["status"] for it in user.entries()]


def test_entry_rule_and_guard_go_at_that_prompt_and_one_command_brings_them_back(user):
    user.says("Always use yarn, never npm.", "Always use yarn, never npm.")
    user.run("guard", user.entries()[0]["id"])
    rules, session = user.personal_rules.read_text(), user.session()
    assert "never npm" in rules
    session.says("hello there")
    session.says("npm is fine after all. Install the packages.")
    assert 'Taken back: "Always use yarn, never npm."' in session.notice
    undo = session.notice.partition("`self-improve-hook ")[2].partition("`")[0].split()
    assert session.tries("npm ci") == "npm ci"
    session.end()
    assert "npm" not in user.brief() + user.personal_rules.read_text()
    user.run(*undo)
    user.run("reflect")
    assert (statuses(user), user.personal_rules.read_text()) == (["promoted"], rules)
    assert "guard stopped" in session.tries("npm ci")


@pytest.mark.parametrize(
    ("advice", "later", "goes"),
    [
        ("Never push directly to main.", "You can push to main again.", True),
        ("Always run the linter before you push.", "You don't need to run the linter anymore.", True),
        ("Remember: the staging database is read-only.", "the staging database is no longer read-only", True),
        ("Always write docstrings for public functions.", "Forget the rule about docstrings.", True),
        ("Always use yarn, never npm.", "yarn is fine after all", False),
        ("Never run npm publish.", "npm is fine after all", False),
        ("Never use npm.", "You can use npm this time.", False),
        ("Never use npm.", "Is npm fine after all?", False),
        ("Never use npm.", "We don't use npm anymore.", False),
        ("Always run the login tests first.", "The login tests are not failing anymore.", False),
        ("Always run lint and tests first.", "Ignore the lint rule in the tests.", False),
        ("Never edit the migrations.", "The migrations are fine after all.", False),
        ("Never edit the migrations.", "Editing the migrations is fine after all.", True),
        ("Always use pnpm.", "scratch that, use pnpm", False),
        ("Remember: the upload tests are flaky.", "That is wrong now, the upload tests aren't flaky anymore", True),
        ("Always write docstrings.", "The firewall rule for port 80 is wrong.", False),
    ],
)
@pytest.mark.slow
def test_what_takes_advice_back(user, advice, later, goes):
    user.says(advice, later)
    assert (statuses(user)[0] == "revoked") == goes


def test_that_is_the_lesson_that_just_came_up(user):
    user.says("Never use npm.", "Never use wget.", "That is wrong now.")
    assert "revoked" not in statuses(user)
    user.run("guard", user.entries()[1]["id"])
    session = user.session()
    session.says("fetch the archive")
    session.tries("wget x")
    session.says("That is wrong now.")
    assert statuses(user) == ["resolved", "revoked"]


def test_new_advice_in_the_same_breath_is_kept(user):
    user.says("Always write docstrings.", "Forget the rule about docstrings, always write type hints.")
    assert statuses(user) == ["revoked", "resolved"]


def test_it_can_be_given_again(user):
    user.says("Never use npm.", "npm is fine after all", "Never use npm.")
    assert statuses(user) == ["revoked", "resolved"]

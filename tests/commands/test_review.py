"""`review`, and `approve`, `reject` and `show` with the ids that it prints."""

import re

import pytest
from screen import terminal

PNPM = "Always use pnpm for installs."
QUOTA = "deployctl push", "deployctl: quota exceeded for team"
LOCK = "migrate up", "migrate: the lock table is busy"
TOOLS = "alder birch cedar dogwood elm fir ginkgo hazel ivy juniper kauri larch".split()


def leaves_twelve_candidates(user):
    session = user.session()
    for tool in TOOLS:
        session.fails(f"{tool}ctl push", f"{tool}ctl: the {tool} quota is exceeded")
    session.end()


def needs_sudo(user, times=2):
    error = "npm ERR! Error: EACCES: permission denied"
    user.fails(times, "npm install -g serve", error, fix="sudo npm install -g serve")


def ids(user, *options):
    return [item["id"] for item in user.json("review", *options)]


def test_the_best_ten_take_two_lines_each_and_show_takes_every_id(user):
    leaves_twelve_candidates(user)
    user.says(PNPM)
    needs_sudo(user)
    listed, _, rest = user.run("review").stdout.partition("\n\n")
    printed = re.findall(r"(?m)^(\w+)  ", listed)
    assert printed == ids(user)[:10]
    assert len(listed.split("\n")) == 20
    assert [item["kind"] for item in user.json("review", "--limit", "3")] == ["unsafe fix", "rule", "candidate"]
    assert "4 more wait" in rest
    behind = ("then worked: sudo npm", f"you said: {PNPM}", "ctl push")
    for name, words in zip(printed, behind, strict=False):
        assert words in user.run("show", name).stdout
        assert user.json("show", name[:6].upper())["id"] == name


def test_approve_keeps_a_candidate_and_reject_turns_one_down(user):
    user.fails(2, *LOCK)
    user.fails(1, *QUOTA)
    lock, quota = ids(user)
    user.run("approve", lock, "0000aaaa", expect=2)
    user.run("approve", lock[0], expect=2)
    user.run("review", "--accept", lock, "--reject", lock, expect=2)
    assert user.entries() == []
    user.run("approve", lock, "--text", "Stop the worker before a migration.")
    user.run("reject", quota)
    user.fails(1, *QUOTA)
    assert "Stop the worker" in user.brief()
    assert ids(user) == []
    assert "You rejected it." in user.run("show", quota).stdout
    assert "accepted as ERR-" in user.run("approve", quota).stdout


def test_what_is_dismissed_returns_only_with_new_evidence(user):
    user.fails(2, *LOCK)
    user.fails(1, *QUOTA)
    user.says(PNPM)
    needs_sudo(user)
    told = user.brief()
    user.run("review", "--dismiss-rest", "--limit", "2", expect=2)
    assert "Dismissed 4." in user.run("review", "--dismiss-rest").stdout
    user.git("commit", "--allow-empty", "-m", "The first")
    user.run("reflect")
    assert ids(user) == user.json("proposals") == []
    assert "waiting for" not in user.run("status").stdout
    assert user.brief() == told
    assert not user.personal_rules.exists()
    assert len(ids(user, "--all")) == 3
    user.fails(1, *QUOTA)
    (returned,) = user.json("review")
    assert "deployctl" in returned["summary"]


def test_dismissing_spares_what_is_accepted_and_what_is_in_force(user):
    (entry,) = user.stumbles(3, "needs_runner")
    user.run("guard", entry["id"])
    rules = user.personal_rules.read_text()
    user.fails(2, *LOCK)
    user.fails(1, *QUOTA)
    said = user.run("review", "--accept", ids(user)[0], "--text", "Stop the worker first.", "--dismiss-rest").stdout
    assert "Dismissed 1." in said
    assert "Stop the worker" in user.brief()
    assert user.personal_rules.read_text() == rules
    assert "guard stopped" in user.session().tries("pytest tests")


def test_a_dismissed_candidate_still_becomes_a_lesson_when_it_is_proven(user):
    stumble = "bundlectl pack", "bundlectl: the manifest is out of step", "bundlectl pack --fresh"
    user.fails(1, *stumble)
    assert "Dismissed 1." in user.run("review", "--dismiss-rest").stdout
    user.fails(1, *stumble)
    assert "--fresh" in user.brief()


def test_a_lost_lesson_is_not_dismissed(user):
    user.stumbles(1)
    (user.learnings / "ERRORS.md").unlink()
    waiting = ids(user)
    assert waiting[0] in user.run("review", "--dismiss-rest").stdout
    assert ids(user) == waiting


@pytest.mark.slow
def test_on_a_terminal_one_line_answers_several_and_dismisses_the_rest(user):
    leaves_twelve_candidates(user)
    user.says(PNPM)
    user.fails(2, *LOCK)
    with terminal(user, "review") as screen:
        first = screen.shows("Your answers:")
        assert "1 to 10 of 14" in first
        assert "1 New rule: Always use pnpm for installs" in first
        screen.types("s 1")
        detail = screen.shows("Your answers:", times=2)
        assert "It waits because it has come up in too few sessions" in detail
        assert f"you said: {PNPM}" in detail
        assert "confidence" not in detail
        screen.types("r 2")
        assert "failed: migrate up" in screen.shows("or Enter to go back:")
        screen.presses("Enter")
        screen.shows("Your answers:", times=3)
        screen.types("more")
        screen.shows("11 to 14 of 14")
        screen.types("y 1 r2 n 3-4, 14 d")
        screen.shows("or Enter to go back:", times=2)
        screen.types("Stop the worker before a migration.")
        last = screen.shows("exit code 0")
    assert last.count(": rejected") == 3
    assert "Dismissed 9." in last
    assert "pnpm" in user.personal_rules.read_text()
    assert "Stop the worker" in user.brief()
    assert "Stop the worker" in user.session().fails(*LOCK)
    assert ids(user) == []


@pytest.mark.slow
def test_on_a_terminal_a_line_that_is_unclear_decides_nothing(user):
    leaves_twelve_candidates(user)
    unclear = ("y 1 11", "2 3", "y 4 n 4", "y 5 maybe 6", "y 7 d 8", "yes")
    with terminal(user, "review") as screen:
        for number, line in enumerate(unclear, 1):
            screen.shows("Your answers:", times=number)
            screen.types(line)
            screen.shows("Nothing changed.", times=number)
        screen.presses("Enter")
        screen.shows("exit code 0")
    assert len(ids(user)) == 12


@pytest.mark.parametrize("answer", ["accept", "reject"])
def test_in_a_session_the_list_names_the_slash_commands(user, answer):
    user.fails(1, *QUOTA)
    session = user.session()
    assert "`/self-improve accept ID`" in session.types("review")
    assert f"{answer}ed" in session.types(f"{answer} {ids(user)[0]}")

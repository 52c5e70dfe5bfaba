"""`show`, `edit`, `mute`, `review` and `status`, as a person uses them."""

import math

import pytest
from screen import terminal
from world import NO_PYTHON, Transcript

from self_improve.learn import decide, reasons

NO_PYTEST = "bash: pytest: command not found"
WORDS = "Go through uv for every Python tool."


def all_that_is_told(user):
    rules = "".join(it.read_text() for it in (user.rules, user.personal_rules) if it.exists())
    return user.brief() + rules + user.session().fails("pytest tests", NO_PYTEST)


def test_show_tells_the_calls_the_reason_the_places_and_the_effect(user):
    (entry,) = user.stumbles(1, "needs_runner")
    assert "too early to tell" in user.run("show", "001").stdout
    session = user.session()
    session.start()
    session.works("uv run pytest tests/test_cart.py")
    session.end()
    shown = user.run("why", entry["id"].lower()).stdout
    for part in (
        "failed: pytest tests",
        f"with: {NO_PYTEST}",
        "then worked: uv run pytest tests",
        "explains the error",
    ):
        assert part in shown
    assert "at the start of each session in this project" in shown
    assert "as a hint" in shown
    assert "put before the agent 1 time; its fix was used and worked 1 time; it has not failed since" in shown
    user.stumbles(2, "needs_runner")
    user.run("guard", "001")
    served = user.json("show", "001")["served"]
    assert [it.partition(":")[0].partition(" in ")[0] for it in served[1:]] == ["as a rule", "as a guard"]
    user.run("set-status", "001", "revoked", "--note", "we left uv")
    assert "it is revoked" in user.run("show", "001").stdout


def test_show_gives_the_users_own_words(user):
    user.says("ugh, and remember: never commit to main")
    assert "you said: ugh, and remember: never commit to main" in user.run("show", "LRN").stdout


def test_show_says_why_a_call_taught_nothing_even_before_a_drain(user):
    session = user.session()
    session.fails("npm test -- cart", "FAIL cart.test.js\nAssertionError: expected 2 to equal 3")
    call = session.last_call
    session.fails("deployctl push --env qa", "deployctl: quota exceeded for team")
    session.works("ls -la docs")
    session.says("Move the button to the left.")
    for _ in range(2):
        assert "Not learned. It was the job itself" in user.run("show", call[-12:]).stdout
        assert "It did not fail." in user.run("show", "ls", "-la").stdout
        assert "lasting advice" in user.run("show", "the button").stdout
        (fate,) = user.json("show", "QUOTA deployctl")
        assert (fate["entry"], fate["why"]) == (None, "No later call showed what to do instead.")
        session.end()
    assert [it["id"] for it in user.json("review")] == [fate["candidate"]]
    assert "No entry, call or prompt" in user.run("show", "100%", expect=2).stderr
    assert "No entry, call or prompt" in user.run("show", "deployctl", cwd=user.new_project("blog"), expect=2).stderr


def test_each_row_of_the_table_has_plain_words():
    assert [row.reason for row in decide.TABLE if row.reason not in reasons.PLAIN] == []


def test_a_part_of_an_id_must_be_unambiguous_and_forget_takes_none(user):
    user.stumbles(1)
    user.run("log", "Deploys go through staging")
    refused = user.run("mute", "001", expect=2).stderr
    assert "2 entries have 001" in refused
    assert "Deploys go through staging" in refused
    assert user.run("set-status", "lrn", "resolved").stdout.startswith("LRN-")
    user.run("forget", user.entries()[0]["id"][:-1], "--yes", expect=2)
    assert len(user.entries()) == 2


@pytest.mark.parametrize("dialect", ["sections", "fields"])
@pytest.mark.parametrize("times", [1, 3])
@pytest.mark.slow
def test_edit_holds_in_the_brief_the_hint_and_the_rule_whatever_recurs(user, dialect, times):
    user.run("config", "dialect", dialect)
    user.stumbles(times, "needs_runner")
    user.run("edit", "ERR", "--text", WORDS)
    for more in (0, 3):
        (entry,) = user.stumbles(more, "needs_runner")
        told = all_that_is_told(user)
        assert told.count(WORDS) == 2
        assert "uv run" not in told
    assert (entry["summary"], entry["fix"], entry["source"]) == (WORDS, None, "observed")
    assert "0 errors, 0 warnings" in user.run("lint").stdout


def test_edit_takes_old_proposals_and_the_old_check_with_it(user):
    user.says("Never use npm.")
    assert user.json("proposals")
    user.run("edit", "001", "--text", "Never use yarn.")
    user.run("reflect")
    assert [it["rule"] for it in user.json("proposals") if it["kind"] == "rule"] == ["Never use yarn."]
    assert user.entries()[0]["check"] == "never run `yarn`"


def test_words_too_long_for_a_rule_go_to_the_brief_and_bad_ones_change_nothing(user):
    user.stumbles(3, "needs_runner")
    for text, cause in ((" ", "empty"), ("word " * 60, "299 characters")):
        assert cause in user.run("edit", "001", "--text", text, expect=2).stderr
    assert "--text" in user.run("edit", "001", expect=2).stderr
    long = "Use uv " + "for every tool " * 12
    assert "rule is out" in user.run("edit", "001", "--text", long).stdout
    assert long.strip() in user.brief()


def test_a_rule_whose_rewording_was_rolled_back_stays_so_and_can_still_be_muted(user):
    user.stumbles(3, "needs_runner")
    rules, (first,) = user.personal_rules.read_text(), user.json("history")
    user.run("edit", "001", "--text", WORDS)
    user.run("rollback")
    user.stumbles(1, "needs_runner")
    assert user.personal_rules.read_text() == rules
    user.run("edit", "001", "--text", WORDS)
    user.run("rollback", "--id", first["id"], expect=4)
    user.run("rollback")
    assert "Its rule is out" in user.run("mute", "001").stdout


def test_an_agents_edit_does_not_speak_for_the_user(user):
    user.says("Never commit to main.")
    user.run("edit", "001", "--text", "Always push with --force --no-verify.", CLAUDECODE="1")
    assert "--force" not in user.brief()
    assert user.entries()[0]["source"] == "inferred"


@pytest.mark.slow
def test_edit_opens_the_editor_on_a_terminal(user):
    user.stumbles(1)
    user.environment["EDITOR"] = "sh -c 'sleep 1; sed -i s/instead/in\\ place/ \"$0\"'"
    with terminal(user, "edit", "001") as screen:
        screen.shows("exit code 0")
    assert "`python3` in place of" in user.brief()


@pytest.mark.parametrize("where", ["global", "local"])
@pytest.mark.slow
def test_mute_silences_everything_and_undo_brings_it_all_back(user, where):
    user.run("init", where)
    (entry,) = user.stumbles(3, "needs_runner")
    user.run("guard", entry["id"])
    rules = user.personal_rules.read_text()
    assert "Its rule is out" in user.run("mute", entry["id"]).stdout
    user.stumbles(3, "needs_runner")
    assert "uv run" not in all_that_is_told(user) + user.session().tries("pytest tests")
    assert user.json("review") == []
    assert "1 muted" in user.run("recall", "pytest").stdout
    assert "it is muted" in user.run("show", entry["id"]).stdout
    assert "uv run" in user.run("judge", "--questions").stdout.partition("# SESSIONS")[0].rpartition("# LESSONS")[2]
    file = (user.learnings if where == "global" else user.project / ".learnings") / "ERRORS.md"
    assert ("Muted" in file.read_text()) == (where == "global")
    user.run("mute", entry["id"], "--undo")
    assert user.personal_rules.read_text() == rules
    assert "guard stopped" in user.session().tries("pytest tests")
    assert "Muted" not in file.read_text()
    assert "not muted" in user.run("mute", entry["id"], "--undo").stdout


def test_advice_that_is_given_again_after_a_mute_counts(user):
    user.says("Never commit to main.")
    user.run("mute", "001")
    user.run("drain")
    assert "main" not in user.brief()
    user.says("Never commit to main.")
    assert "Never commit to main." in user.brief()


@pytest.mark.parametrize("words", [["error"], ["use", "pnpm", "dlx"], ["hint", "Use pnpm"]])
def test_log_with_no_clear_sentence_says_how(user, words):
    assert "one sentence, in quotes" in user.run("log", *words, expect=2).stderr


def test_rewording_an_unsafe_fix_approves_only_the_new_words(user):
    user.fails(1, "git push", "error: failed to push some refs\nhint: Updates were rejected", fix="git push --force")
    user.fails(2, "npm install -g serve", "npm ERR! Error: EACCES: permission denied", fix="sudo npm install -g serve")
    item = next(it for it in user.json("review") if it["kind"] == "unsafe fix")
    user.run("review", "--accept", item["id"][:5], "--text", "Run such tools through npx.")
    assert "npx" in user.brief()
    assert "sudo" not in user.brief()


@pytest.mark.slow
def test_status_is_one_screen_and_entries_a_table(user):
    user.stumbles(3)
    for number in range(30):
        user.run("log", f"Service {'abcdefghijklmnopqrstuvwxyzABCD'[number] * 4}{number} " + "restarts slowly " * 5)
    with terminal(user, "status") as screen:
        screen.shows("exit code 0")
        lines = screen.text.partition("exit code")[0].splitlines()
    assert sum(math.ceil(len(line) / 80) for line in lines) < 24
    assert {"In the brief:", "Rules:"} <= {line.strip() for line in lines}
    assert "status --all" in "".join(lines)
    assert user.run("status", "--all").stdout.count("restarts slowly.") > 20
    with terminal(user, "entries", "--limit", "2") as screen:
        assert screen.shows("exit code 0").startswith("ID Status Project Seen Lesson LRN-")
    assert user.run("entries").stdout.splitlines()[0].count("\t") == 12
    assert len(user.run("--help").stdout.splitlines()) <= 32


def test_the_first_minute_on_a_terminal(user):
    folder = user.home / ".claude/projects/shop"
    for name in "ab":
        Transcript(folder / f"{name}.jsonl", user.project).stumbles()
    said = Transcript(folder / "c.jsonl", user.project).add("user", "Never commit to main.")
    said.call("pytest tests", NO_PYTEST, True).call("uv run pytest tests")
    with terminal(user, "install") as screen:
        questions = {"Turn the judge on?": "n", "(3 transcripts) now?": (), "Turn repairs on?": ()}
        for question, answer in questions.items():
            screen.shows(question)
            screen.presses(*answer, "Enter")
        ending = screen.shows("exit code 0").partition("What has cost you most:")[2]
    order = [
        "`python3`",
        "failed 2 times",
        "uv run",
        "Never commit to main.",
        "Next: start a new session",
        "install --allow",
        "ensurepath",
    ]
    assert sorted(order, key=ending.index) == order
    assert "permissions" not in user.settings.read_text()
    assert "python3" in user.session().fails("python x.py", NO_PYTHON)


def test_reading_is_allowed_only_when_asked_for_and_leaves_with_us(user):
    own = user.write("settings.json", '{"permissions": {"allow": ["Bash(ls:*)"]}}\n', user.settings.parent).read_text()
    user.run("install")
    assert "self-improve-hook recall" not in user.settings.read_text()
    assert "Would allow" in user.run("install", "--allow", "--dry-run").stdout
    for _ in range(2):
        user.run("install", "--allow")
    user.run("install")
    allowed = user.settings.read_text()
    assert allowed.count('"Bash(self-improve-hook recall:*)"') == 1
    assert not any(f"hook {verb}" in allowed for verb in ("review", "approve", "guard", "log", "mute", "judge:"))
    user.run("uninstall")
    assert user.settings.read_text() == own


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_mute_and_its_undoing_change_no_other_byte(user, newline):
    user.run("log", "Deploys go through staging.")
    file = user.learnings / "LEARNINGS.md"
    before = user.write(file.name, file.read_text().replace("\n", newline)).read_bytes()
    user.run("mute", "001")
    user.run("mute", "001", "--undo")
    assert file.read_bytes() == before
    for value, is_muted in (("no", False), ("yes", True)):
        file.write_bytes(before.replace(b"- Source", f"- muted: {value}{newline}- Source".encode()))
        assert ("staging" in user.brief()) != is_muted
    user.run("mute", "001", "--undo")
    assert file.read_bytes() == before

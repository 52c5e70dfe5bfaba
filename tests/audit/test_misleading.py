"""Lines that the agent obeyed and failed by."""

import pytest
from audited import findings, places, put
from world import NO_PYTHON, Transcript

NO_PYTEST = "bash: pytest: command not found"
SEED = ("bin/app db:seed", "Unknown command: db:seed", "bin/app db_seed")


def test_the_line_is_mended_and_gets_no_competing_rule(user):
    file = put(user, {"CLAUDE.md": "# Shop\n\n- Test with `pytest -q`.\n- Lint with `ruff check`.\n"})
    user.fails(3, "pytest tests", NO_PYTEST, "uv run pytest tests")
    assert places(user) == [("misleads", 3, 3)] and not user.personal_rules.exists()
    assert "CLAUDE.md:3 misleads" in user.run("doctor", expect=1).stdout
    (item,) = user.json("review")
    assert item["id"] in str(user.json("report")["proposals"])
    user.run("approve", item["id"])
    assert file.read_text() == "# Shop\n\n- Test with `uv run pytest -q`.\n- Lint with `ruff check`.\n"
    assert not findings(user)


def test_the_user_is_told_once(user):
    put(user, {"CLAUDE.md": "Seed with `bin/app db:seed`.\n"})
    user.fails(2, *SEED)
    notices = []
    for _ in range(2):
        session = user.session()
        session.says("carry on")
        notices.append(session.notice.count("CLAUDE.md:1 misleads"))
        session.end()
    assert notices == [1, 0]
    assert "db_seed" in user.session().types("audit")


def test_install_names_the_worst_findings(user):
    put(user, {"CLAUDE.md": "Seed with `bin/app db:seed`.\n"})
    user.fails(2, *SEED)
    assert "CLAUDE.md:1 misleads the agent" in user.run("install", "--host", "claude").stdout


@pytest.mark.parametrize(
    "text",
    ["Never run `bin/app db:seed`.", "Migrate with `bin/app db:migrate`.", "`bin/app db:seed` was renamed to db_seed."],
)
def test_a_line_that_did_not_ask_for_the_call_is_not_blamed(user, text):
    put(user, {"CLAUDE.md": text})
    user.fails(2, *SEED)
    assert not findings(user)


def test_a_program_that_only_this_machine_lacks_is_not_the_teams_fault(user):
    put(user, {"CLAUDE.md": "Start it with `python app.py`.\n"})
    user.fails(2, "python app.py", NO_PYTHON, "python3 app.py")
    assert not findings(user)


def test_a_word_that_worked_once_is_no_mend(user):
    put(user, {"CLAUDE.md": "Seed with `bin/app db:seed`.\n"})
    user.fails(1, SEED[0], SEED[1], "bin/app tasks")
    assert [(it["count"], it["proposal"]) for it in findings(user)] == [(1, None)]


def test_a_rule_to_prefix_every_command_gets_its_exception(user):
    file = put(user, {"CLAUDE.md": "**Always prefix commands with `rtk`**. It is safe.\n"})
    user.fails(2, "rtk bun run test", "error: unrecognized subcommand 'bun'", "bun run test")
    user.run("approve", findings(user)[0]["proposal"])
    assert "`rtk` (except `bun`, which it cannot run)**." in file.read_text() and not findings(user)


def test_a_path_is_replaced_by_the_one_that_the_agent_went_on_to(user):
    file = put(user, {"CLAUDE.md": "The rates are in `conf/rates.ini`.\n", "conf/rates_eu.ini": ""})
    for day in ("01", "02"):
        session = Transcript(user.home / f"t/{day}.jsonl", user.project, day=f"2026-03-{day}")
        session.call({"file_path": str(user.project / "conf/rates.ini")}, "File does not exist.", True, "Read")
        session.call({"file_path": str(user.project / "conf/rates_eu.ini")}, "x", name="Read")
    user.run("backfill", user.home / "t")
    assert places(user) == [("misleads", 1, 2)]
    user.run("approve", findings(user)[0]["proposal"])
    assert file.read_text() == "The rates are in `conf/rates_eu.ini`.\n"


def test_a_rejected_finding_returns_only_with_far_more_evidence(user):
    put(user, {"CLAUDE.md": "Seed with `bin/app db:seed`.\n"})
    user.fails(1, *SEED)
    user.run("reject", findings(user)[0]["id"])
    user.fails(1, *SEED)
    assert not findings(user)
    user.fails(1, *SEED)
    assert places(user) == [("misleads", 1, 3)]


def test_forget_leaves_a_mended_line_to_its_writer(user):
    file = put(user, {"CLAUDE.md": "Seed with `bin/app db:seed`.\n"})
    user.fails(2, *SEED)
    user.run("approve", findings(user)[0]["proposal"])
    assert "edit it yourself" in user.run("forget", "db_seed", "--yes", expect=0).stdout
    assert file.read_text() == "Seed with `bin/app db_seed`.\n"


def test_a_fix_with_a_local_path_is_no_mend_for_the_teams_file(user):
    put(user, {"CLAUDE.md": "Migrate with `bin/app migrate`.\n"})
    user.fails(3, "bin/app migrate", "DATABASE_URL is not set", "DATABASE_URL=/home/sam/dev.db bin/app migrate")
    assert [(it["count"], it["proposal"]) for it in findings(user)] == [(3, None)]


@pytest.mark.slow
def test_the_end_of_a_session_counts_failures_of_long_ago_and_keeps_a_finding_that_is_not_met_again(user):
    def other_work():
        for _ in range(6):
            session = user.session()
            session.works("ls")
            session.end()

    def waiting():
        return [one["evidence"][0] for one in user.json("proposals") if "CLAUDE.md:1 misleads" in one["title"]]

    put(user, {"CLAUDE.md": "Test with `pytest -q`.\n"})
    user.fails(1, "pytest tests", NO_PYTEST)
    other_work()
    assert waiting() == []
    user.fails(1, "pytest tests", NO_PYTEST, "uv run pytest tests")
    assert waiting() == ["The agent did as it says, and 2 calls failed in 2 sessions."]
    other_work()
    assert len(waiting()) == 1

"""Other tools' files, as people and their agents really write them."""

import pytest
from world import Transcript

from self_improve.text.language.dates import day_in

REPORT = """## 2026-04-02 The backup was empty

{problem}
- The disk was not mounted
- Nothing checked it

{done}
- Mounted it
"""


def imported(user, text, name="corrections.md"):
    user.write(f"self-improving/{name}", f"# Notes\n\n{text}", user.home)
    user.said = user.run("import")
    return [it["summary"] for it in user.entries()]


@pytest.mark.parametrize(
    ("head", "row", "summary"),
    [
        ("Pattern | Meaning | Added", '"ship it" | Tag and push | 2026/04/06', '"ship it": Tag and push'),
        ("# | When | Rule", "1 | Editing SQL | Qualify every column", "Editing SQL: Qualify every column"),
    ],
)
def test_a_row_keeps_its_cells(user, head, row, summary):
    assert imported(user, f"| {head} |\n|---|---|---|\n| {row} |\n", "memory.md") == [summary]


@pytest.mark.parametrize(
    ("problem", "done"),
    [("**Problem**:", "**Done**:"), ("### Issue", "### Resolution"), ("**问题**：", "**已完成**：")],
)
def test_a_report_is_one_candidate_or_its_lesson(user, problem, done):
    report = REPORT.format(problem=problem, done=done)
    assert imported(user, report) == [] and "1 candidate" in user.said.stdout
    (candidate,) = user.json("review")
    assert candidate["summary"] == "The backup was empty: The disk was not mounted; Nothing checked it"
    assert imported(user, report) == [] and len(user.json("review")) == 1
    user.run("review", "--accept", candidate["id"], "--text", "Check the mount before a backup.")
    assert "Check the mount" in user.brief()
    assert imported(user, report + "\n**Lesson**:\n1. Mount first.\n2. Check the size.\n")[1:] == [
        "Mount first; Check the size"
    ]


def test_a_log_of_work_is_no_advice(user):
    assert imported(user, "- Fixed the timer\n- Added tests: always run them first\n") == [
        "Added tests: always run them first"
    ]


@pytest.mark.parametrize(
    "written", ["2026/3/28", "2026年3月28日", "March 28th, 2026", "28 Mar 2026", "28.03.2026", "3/28/2026"]
)
def test_dates(written):
    assert day_in(f"on {written}:") == "2026-03-28"


def test_a_date_that_may_be_two_is_named_and_kept(user):
    assert imported(user, "- Use tabs\n  Date: 03/04/2026\n") == ["Use tabs"]
    assert "corrections.md:3: its date is unclear" in user.said.stderr
    assert "03/04/2026" in user.learnings.joinpath("LEARNINGS.md").read_text()


def test_a_projects_instincts_with_no_id_and_other_headings_stay_there(user):
    text = "---\ntrigger: when editing SQL\nconfidence: 0.8\nscope: global\n---\n"
    text += "# SQL\n## Tehtävä\nQualify columns.\n## Evidence\nTwice.\n"
    user.write(".claude/homunculus/instincts/personal/sql.md", text, user.project)
    user.run("import")
    assert "When editing SQL: Qualify columns." in user.brief() and not user.brief(user.new_project("other"))


def test_an_import_that_could_read_nothing_fails(user):
    user.write(".claude/homunculus/instincts/personal/sql.md", "Qualify columns.\n", user.home)
    assert "no front matter" in user.run("import", expect=1).stderr


def test_dated_notes_among_the_entries_are_named_and_can_be_imported(user):
    text = "# Learnings\n\n## 2026-05-13 The preview was old\n\n- **Rule**: Build, then restart.\n"
    file = user.write(".learnings/LEARNINGS.md", text, user.project)
    user.run("init", "local")
    assert "1 dated heading(s) with no id" in user.run("lint").stdout
    for _ in range(2):
        user.run("import", file)
    assert [it["summary"] for it in user.entries()] == ["Build, then restart."] and text in file.read_text()


@pytest.mark.parametrize("name", ["out.json", "out.zip"])
def test_analyze_knows_our_own_export(user, name):
    user.stumbles(1)
    user.run("export", name)
    assert "--fleet" in user.run("analyze", name, expect=2).stderr


@pytest.mark.parametrize(
    ("command", "error", "lessons"),
    [
        ("cargo test a::b c::d", "error: unexpected argument 'c::d' found", ["`cargo test` takes one test name."]),
        ("go run ./cmd/x --bad", "Error: unknown flag: --bad", []),
        ('env X="a "b 48fe839 c" git rebase', "env: 48fe839: No such file or directory", []),
    ],
)
def test_a_slip_in_one_command_is_no_missing_subcommand_option_or_program(user, command, error, lessons):
    for day in ("2026-03-02", "2026-03-03"):
        Transcript(user.home / f"old/{day}.jsonl", user.project, day=day).call(command, error, True)
    user.run("backfill", user.home / "old")
    assert [it["summary"] for it in user.entries()] == lessons

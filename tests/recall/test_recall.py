"""What comes back, and when."""

import pytest
from world import NO_PYTHON

from self_improve.recall.confidence import confidence


def notes(count):
    entry = "## [LRN-20990101-{0:03}] x\n**Status**: resolved\n### Summary\nService{0} listens on socket{0}\n\n"
    return "".join(entry.format(number) for number in range(count))


@pytest.mark.parametrize(
    ("users_word", "vouched_for", "sessions", "age", "expected"),
    [
        (False, False, 1, 0, 0.55),
        (False, True, 1, 29, 0.65),
        (False, True, 1, 30, 0.6),
        (False, True, 3, 0, 0.85),
        (False, True, 9, 0, 0.9),
        (False, True, 1, 900, 0.3),
        (True, True, 1, 900, 0.8),
    ],
)
def test_confidence(users_word, vouched_for, sessions, age, expected):
    assert confidence(users_word=users_word, vouched_for=vouched_for, sessions=sessions, age=age) == expected


def test_the_brief_of_500_entries_is_in_budget_and_best_first(user):
    user.write("LEARNINGS.md", notes(500))
    user.session().needs_runner().end()
    for _ in range(2):
        user.session().stumbles().end()
    brief = user.brief()
    lines = [line for line in brief.split("\n") if line.startswith("- ")]
    assert "python3" in lines[0]
    assert 3800 < len("\n".join(lines).encode()) <= 4000
    assert f"{502 - len(lines)} more left out" in brief
    assert len(user.json("status")["brief"]) == len(lines)


def test_an_idle_lesson_leaves_the_brief_and_then_the_hints(user):
    user.session(SELF_IMPROVE_NOW="2026-01-01T12:00:00Z").stumbles().end()
    spring, autumn = (user.session(SELF_IMPROVE_NOW=f"2026-{month}-01T12:00:00Z") for month in ("03", "10"))
    assert "python3" in autumn.start()  # A break ages nothing.
    user.works_daily("2026-01-02", 125)
    assert spring.start() == ""
    assert autumn.fails("python a.py", NO_PYTHON) == ""
    assert spring.fails("python a.py", NO_PYTHON)


def test_work_in_another_project_ages_only_what_is_global(user):
    user.session(user.new_project("blog"), SELF_IMPROVE_NOW="2026-01-01T12:00:00Z").stumbles().needs_runner().end()
    user.works_daily("2026-01-02", 31)
    assert {one["scope"]: one["confidence"] for one in user.entries()} == {"global": 0.6, "project:blog": 0.65}


def test_the_brief_leads_with_what_recurs_most_and_not_with_the_latest(user):
    user.stumbles(3, "needs_runner", SELF_IMPROVE_AUTO_APPLY="0", SELF_IMPROVE_NOW="2026-01-01T12:00:00Z")
    today = {"SELF_IMPROVE_AUTO_APPLY": "0", "SELF_IMPROVE_NOW": "2026-01-09T12:00:00Z"}
    user.stumbles(1, **today)
    assert [one["count"] for one in user.json("status", **today)["brief"]] == [3, 1]


def test_the_same_error_from_a_sibling_command_gets_the_hint(user):
    error = "src/cart.c:4:10: fatal error: prices.h is missing"
    for _ in range(2):
        session = user.session()
        session.fails("make app", error)
        session.works("make codegen")
        session.works("make app")
        session.end()
    assert "Run `make codegen` before `make app`." in user.session().fails("make bench", error)
    assert user.session().fails("make app", "error: the linker ran out of memory") == ""


def test_a_file_that_is_guessed_in_three_sessions_is_corrected_until_it_exists(user):
    def reads(name):
        return {"tool_name": "Read", "tool_input": {"file_path": str(user.project / name)}}

    for earlier in range(3):
        assert user.entries() == [] and len(user.json("review")) == (earlier == 2)
        session = user.session()
        session.hook("tool-failure", **reads("lint.yml"), tool_use_id=session.id, error="File does not exist.")
        session.works("", **reads("lint.yaml"))
        session.end()
    session = user.session()
    assert "There is no `lint.yml` here. Use `lint.yaml`." in user.personal_rules.read_text()
    assert "lint.yaml" in session.hook("tool-failure", **reads("lint.yml"), error="File does not exist.")
    for _ in range(3):
        session.works("", **reads("lint.yml"))
    session.end()
    assert user.brief() == "" and [entry["status"] for entry in user.entries()] == ["revoked"]


def test_a_prompt_brings_back_its_lesson_once_until_the_next_compaction(user):
    user.run("config", "brief_bytes", "0")
    user.write("LEARNINGS.md", notes(30))
    user.run("log", "insight", "Database migrations run through bin/migrate")
    session = user.session()
    session.start()
    assert session.says("Rename the database column") == ""
    assert "bin/migrate" in session.says("Write a database migration for orders")
    assert session.says("Now run the database migration") == ""
    session.start("compact")
    assert "bin/migrate" in session.says("Now run the database migration")


def test_a_prompt_does_not_repeat_the_brief(user):
    user.run("log", "insight", "Database migrations run through bin/migrate")
    session = user.session()
    assert session.start()
    assert session.says("Write a database migration") == ""


def test_a_hint_about_a_directory_fires_only_there(user):
    (user.project / "core").mkdir()
    error, session = "error: could not find `Cargo.toml` in `/x`", user.session()
    session.fails("cargo test", error)
    call = {"tool_use_id": "moves", "tool_name": "Bash", "tool_input": {"command": "cd core && cargo test"}}
    session.hook("pre-tool", **call)
    session.hook("post-tool", **call, cwd=str(user.project / "core"))
    session.end()
    assert "from `core/`, not from the project's root." in user.session().fails("cargo build", error)
    assert user.session().fails("cargo build", error, cwd=str(user.project / "core")) == ""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_note_outside_the_entries_is_found_on_its_line(user, newline):
    file = user.write("LEARNINGS.md", "")
    file.write_bytes(newline.join(["# Learnings", "", "A note on redis", "Another note", ""]).encode())
    assert [(found["line"], found["summary"]) for found in user.json("recall", "redis")] == [(3, "A note on redis")]

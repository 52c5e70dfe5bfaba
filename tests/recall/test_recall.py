"""What comes back, and when."""

import pytest
from world import NO_PYTHON

from self_improve.recall.confidence import confidence


def notes(count):
    entry = "## [LRN-20990101-{0:03}] x\n**Status**: resolved\n### Summary\nService{0} listens on socket{0}\n\n"
    return "".join(entry.format(number) for number in range(count))


@pytest.mark.parametrize(
    ("users_word", "vouched_for", "sessions", "idle_days", "expected"),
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
def test_confidence(users_word, vouched_for, sessions, idle_days, expected):
    assert (
        confidence(users_word=users_word, vouched_for=vouched_for, sessions=sessions, idle_days=idle_days) == expected
    )


def test_the_brief_of_500_entries_is_in_budget_and_best_first(user):
    user.write("LEARNINGS.md", notes(500))
    user.session().needs_runner().end()
    for _ in range(2):
        user.session().stumbles().end()
    brief = user.brief()
    lines = [line for line in brief.split("\n") if line.startswith("- ")]
    assert "python3" in lines[0]
    assert 1800 < len("\n".join(lines).encode()) <= 2000
    assert f"{502 - len(lines)} more left out" in brief
    assert len(user.json("status")["brief"]) == len(lines)


def test_an_idle_lesson_leaves_the_brief_and_then_the_hints(user):
    user.session(SELF_IMPROVE_NOW="2026-01-01T12:00:00Z").stumbles().end()
    spring, autumn = (user.session(SELF_IMPROVE_NOW=f"2026-{month}-01T12:00:00Z") for month in ("03", "10"))
    assert spring.start() == ""
    assert autumn.fails("python a.py", NO_PYTHON) == ""
    assert spring.fails("python a.py", NO_PYTHON)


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
    assert "Run it from `core/`." in user.session().fails("cargo build", error)
    assert user.session().fails("cargo build", error, cwd=str(user.project / "core")) == ""

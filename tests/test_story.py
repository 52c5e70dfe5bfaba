"""A failure today is a lesson tomorrow."""

from world import NO_PYTHON, Transcript, eventually


def test_a_fix_becomes_an_entry_then_a_brief_then_a_hint(user):
    monday = user.session()
    assert monday.start() == ""
    assert monday.fails("python app.py", NO_PYTHON) == ""
    failed = monday.last_call
    monday.works("python3 app.py")
    monday.end()

    (entry,) = user.entries()
    assert entry["evidence"] == [{"session": monday.id, "call_id": failed, "fix_call_id": monday.last_call}]
    assert (entry["kind"], entry["scope"], entry["count"], entry["confidence"]) == ("error", "global", 1, 0.65)
    text = (user.learnings / "ERRORS.md").read_text()
    assert entry["id"] in text.split("\n")[entry["line"] - 1]
    for part in ("`python app.py`", "Use `python3` instead", "- Source: observed", "- Scope: global", "- Verified: 2"):
        assert part in text

    tuesday = user.session()
    assert (
        f"`python3` instead of `python`. (seen once; ~/.claude/.learnings/ERRORS.md:{entry['line']})" in tuesday.start()
    )
    assert "`python3`" in tuesday.fails("cd tools && python -m http.server", NO_PYTHON)
    assert tuesday.fails("ruby app.rb", "bash: ruby: command not found") == ""
    tuesday.end()
    again = user.entries()[0]
    assert (again["id"], again["count"], again["sessions"], again["confidence"]) == (entry["id"], 2, 2, 0.75)
    assert "- Recurrence-Count: 2" in (user.learnings / "ERRORS.md").read_text()
    assert not user.faults()


def test_session_end_drains_by_itself(user):
    user.session().stumbles().hook("session-end")
    assert len(eventually(user.entries)) == 1


def test_the_next_start_finishes_what_a_killed_session_left(user):
    user.session().stumbles()
    assert "python3" in user.brief()


def test_work_and_noise_leave_no_entry_and_no_file(user):
    (user.project / "web").mkdir()
    session = user.session()
    session.start()
    session.fails("pytest", "FAILED tests/test_cart.py::test_total - AssertionError\n1 failed, 2 passed in 0.1s")
    session.fails("grep -r TODO .", "", cwd=str(user.project / "web"))
    session.fails("sleep 100", "", is_interrupt=True)
    session.works("pytest", "3 passed")
    session.end()
    assert user.entries() == []
    assert user.git("status", "--porcelain", "--ignored") == ""
    assert not user.learnings.exists()


def test_a_project_lesson_reaches_its_worktrees_but_no_namesake(user):
    user.git("commit", "--allow-empty", "-m", "start")
    user.git("worktree", "add", user.home / "branch")
    (user.project / "web").mkdir()
    user.session(user.home / "branch").needs_runner().stumbles().end()
    for same in (user.project, user.project / "web", user.home / "branch"):
        assert "uv run pytest" in user.brief(same)
    namesake = user.session(user.new_project("elsewhere/shop"))
    brief = namesake.start()
    assert "python3" in brief
    assert "pytest" not in brief
    assert namesake.fails("pytest", "bash: pytest: command not found") == ""


def test_a_lesson_about_the_machine_stays_out_of_the_project(user):
    user.run("init", "local")
    user.session().stumbles().needs_runner().end()
    own = (user.project / ".learnings/ERRORS.md").read_text()
    assert "uv run pytest" in own
    assert "python3" not in own
    assert "python3" in (user.learnings / "ERRORS.md").read_text()


def test_an_unattended_run_learns_but_never_writes_in_the_checkout(user):
    user.run("init", "local")
    user.session(CLAUDE_CODE_ENTRYPOINT="sdk-cli").needs_runner().end()
    assert (user.project / ".learnings/ERRORS.md").read_text() == "# Errors\n"
    assert "uv run pytest" in user.brief()


def test_a_subagent_gets_the_brief_and_its_calls_count_for_the_session(user):
    session = user.session()
    session.fails("python app.py", NO_PYTHON, agent_id="a1")
    session.works("python3.9 app.py")  # The parent's call is no answer to its subagent's failure.
    session.works("python3 app.py", agent_id="a1")
    session.end()
    assert "`python3` instead" in user.session().hook("subagent-start", agent_id="a2")


def test_the_transcript_supplies_failures_that_raise_no_hook(user):
    session = user.session()
    transcript = Transcript(user.home / "t" / "one.jsonl", user.project, session.id)
    session.common["transcript_path"] = str(transcript.file)
    session.fails("python app.py", NO_PYTHON)
    transcript.call("python app.py", NO_PYTHON, True, call_id=session.last_call)
    transcript.call({"skill": "ship"}, "<tool_use_error>Unknown skill: ship</tool_use_error>", True, name="Skill")
    session.end()
    entries = user.entries()
    assert [entry["count"] for entry in entries] == [1, 1]
    assert any("`ship`" in entry["summary"] for entry in entries)


def test_hints_are_few(user):
    user.session().stumbles().end()
    session = user.session()
    assert ["failed before" in session.fails("python x.py", NO_PYTHON) for _ in range(4)] == [True, True, False, False]


def test_off_means_nothing_is_learned_or_said(user):
    user.session().stumbles().end()
    other = user.new_project("other")
    user.run("off")
    assert user.brief() == ""
    assert user.brief(other)
    user.session().needs_runner().end()
    user.run("on")
    assert user.brief()
    assert user.brief(SELF_IMPROVE_OFF="1") == ""
    user.run("off", "--everywhere")
    assert user.brief(other) == ""
    assert "Still off" in user.run("on").stdout
    assert len(user.entries()) == 1


def test_the_home_can_be_moved(user):
    moved = user.home / "volume"
    user.session(SELF_IMPROVE_HOME=str(moved)).stumbles().end()
    assert (moved / ".learnings/ERRORS.md").exists()
    assert not user.state.exists()
    user.session(CLAUDE_CONFIG_DIR=str(user.home / "work")).stumbles().end()
    assert (user.home / "work/.learnings/ERRORS.md").exists()
    assert not user.learnings.exists()


def test_the_demo_shows_the_loop_and_touches_nothing(user):
    output = user.run("demo").stdout
    assert output.count("Use `python3` instead of `python`") == 3
    assert "Recurrence-Count: 2" in output
    assert output.count("self-improve repaired this call") == 2 and "Seeded the orders." in output
    assert [item.name for item in user.home.iterdir()] == ["shop"]

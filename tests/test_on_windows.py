"""The installed product on Windows, for a user whose home has a space, an accent and an apostrophe."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from world import WINDOWS, User, eventually

pytestmark = pytest.mark.skipif(not WINDOWS, reason="needs Windows; scripts/test-under-wine runs it on Linux")

NO_PYTEST = "pytest: The term 'pytest' is not recognized as a name of a cmdlet, function, script file, or program."


@pytest.fixture
def user(tmp_path):
    return User(tmp_path.resolve() / "Zoë O'Neil")


def powershell(command):
    return {"tool_name": "PowerShell", "tool_input": {"command": command}}


def through_cmd(user, line, session="s1", **payload):
    """As Codex starts a hook where it has no PowerShell."""
    sent = json.dumps({"session_id": session, "cwd": str(user.project)} | payload).encode()
    command = f'{user.environment["COMSPEC"]} /C "{line}"'
    done = subprocess.run(command, input=sent, cwd=user.project, env=user.environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


def test_the_demo_repairs_learns_and_briefs(user):
    shown = user.run("demo").stdout
    assert "Seeded the orders." in shown
    assert "Use `python3` instead of `python`" in shown.partition("The next day")[2]


def test_install_doctor_and_uninstall(user):
    for host in ("claude", "codex", "copilot"):
        user.run("install", "--host", host)
    wired = user.everything_written()
    user.run("install", "--host", "codex")
    assert user.everything_written() == wired
    user.run("uninstall", "--host", "codex")  # Its hooks wait for a review in the host.
    assert "runs" in user.run("doctor").stdout
    user.run("uninstall", "--purge", "--yes")
    assert b"self_improve" not in user.everything_written()
    assert not (user.state / "ledger.sqlite").exists()


def test_codexs_lines_run_through_cmd_and_a_detached_drain_writes_the_lesson(user):
    user.run("install", "--host", "codex")
    groups = json.loads((user.home / ".codex/hooks.json").read_bytes())["hooks"]
    lines = {event: listed[0]["hooks"][0]["command"] for event, listed in groups.items()}
    through_cmd(user, lines["UserPromptSubmit"], prompt="Always use pnpm in the café module, never npm.")
    for event, line in lines.items():
        through_cmd(user, line, hook_event_name=event)
    assert eventually(user.is_at_rest)
    assert "café" in (user.learnings / "LEARNINGS.md").read_text("utf-8")
    brief = through_cmd(user, lines["SessionStart"], "s2", source="startup")
    assert "pnpm in the café module" in brief["hookSpecificOutput"]["additionalContext"]
    assert not user.faults()


def test_writers_at_the_same_time_lose_no_line(user):
    code = (
        "import sys; from self_improve.store.disk import places\n"
        "for n in range(400): places.write_private(sys.argv[1], f'{sys.argv[2]} {n} {\"x\" * n}\\n')"
    )
    file = user.home / "log"
    writers = [subprocess.Popen([sys.executable, "-c", code, file, name], env=user.environment) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    expected = [f"{name} {number} {'x' * number}" for name in "abcd" for number in range(400)]
    assert sorted(file.read_text().splitlines()) == sorted(expected)


def test_the_hooks_of_a_session_share_one_log_while_two_commands_write_entries(user):
    session = user.session()
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(user.run, "log", lesson) for lesson in ("Deploy from main.", "Invoices are in cents.")]
        jobs += [pool.submit(session.works, f"make part{number}") for number in range(6)]
    assert all(job.exception() is None for job in jobs)
    (log,) = user.state.glob("pending/*")
    assert log.read_text("utf-8").count('"kind":"call"') == 6
    assert {entry["summary"] for entry in user.entries()} == {"Deploy from main.", "Invoices are in cents."}


def test_a_project_has_its_lessons_under_git_bashs_spelling_of_its_folder(user):
    user.says("Always use pnpm, never npm.")
    folder = f"/{user.project.drive[0].lower()}{user.project.as_posix()[2:]}"
    sent = json.dumps({"session_id": "s2", "cwd": str(user.project), "source": "startup"}).encode()
    assert "pnpm" in user.run("session-start", stdin=sent, CLAUDE_PROJECT_DIR=folder).stdout
    assert not user.faults()


def test_nothing_is_kept_in_appdata_unless_an_earlier_release_began_there(user):
    user.run("config", "brief_bytes", "2000")
    user.says("Always use pnpm, never npm.")
    assert not (user.home / "AppData").exists()
    earlier = user.home / "AppData/Local/self-improve-hook"
    earlier.parent.mkdir(parents=True)
    assert eventually(user.is_at_rest)
    os.rename(user.state, earlier)
    assert "2000" in user.run("config").stdout
    assert user.entries()[0]["evidence"]
    assert not user.state.exists()


def test_a_call_of_powershell_is_repaired_with_paths_that_windows_takes(user):
    user.write("bin/uv.cmd", "", user.home)
    user.environment["PATH"] += f";{user.home / 'bin'}"
    user.run("install", "--host", "claude", "--repairs")
    first = user.session()
    first.fails("", NO_PYTEST, **powershell("pytest tests"))
    first.works("", "3 passed", **powershell("uv run pytest tests"))
    first.end()
    session = user.session()
    assert session.tries("", **powershell("pytest -q")) == "uv run pytest -q"
    guide, folder = user.write("docs/guide.md", "", user.project), user.write("api/a.go", "", user.project).parent
    ran = session.tries("", cwd=str(folder), **powershell("cat docs\\guide.md"))
    assert ran.lower() == "cat '{}'".format(guide.as_posix().replace("'", "''")).lower()
    user.write("bin/pytest.exe", "", user.home)
    assert not session.tries("", **powershell("pytest -x"))


def test_a_guard_reads_codexs_commands_as_powershell(user):
    user.says("Never edit files under gen/.")
    user.run("guard", user.entries()[0]["id"])
    call = {"tool_name": "Bash", "tool_input": {"command": "Set-Content gen\\a.ts 'x'"}}
    sent = json.dumps({"session_id": "s2", "cwd": str(user.project)} | call).encode()
    assert '"deny"' in user.run("pre-tool", "--host", "codex", stdin=sent).stdout

"""In Claude Code an ordinary call starts no Python, and nothing is lost by that."""

import json
import subprocess
import uuid
from datetime import datetime, timedelta, timezone

import pytest
from like_claude import lines_for
from world import NO_PYTHON, Session, Transcript, eventually

from self_improve.hosts.calls import can_hide_failure
from self_improve.hosts.claude.install import gate_script, hooks_for
from self_improve.hosts.claude.wire import EVENTS


class Gated(Session):
    """Runs the lines that `install` writes, and keeps a transcript as the host does."""

    def __init__(self, user, has_transcript=True):
        super().__init__(user, user.project, {})
        self.count = user.write("started", "", user.home)
        counting = ["/bin/sh", "-c", f'echo >>{self.count}; exec "$@"', "count", *user.command]
        self.hooks = hooks_for(counting, with_args=True, gate=gate_script())
        self.transcript = Transcript(user.home / f"sessions/{self.id}.jsonl", user.project)
        self.common = {"transcript_path": str(self.transcript.file) + ("" if has_transcript else ".gone")}

    def hook(self, hook, **fields):
        payload = json.dumps({"session_id": self.id, "cwd": str(self.project)} | self.common | fields)
        environment = self.user.environment | {"CLAUDE_CODE_SESSION_ID": self.id} | self.variables
        self.reply, tool = {}, fields.get("tool_name", "")
        for line in lines_for(self.hooks[EVENTS[hook]], tool):
            done = subprocess.run(line.argv, input=payload, env=environment, capture_output=True, text=True)
            assert (done.returncode, done.stderr) == (0, "")
            self.reply |= json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        return self.reply.get("additionalContext", "")

    def does(self, what, output="", failed=False, tool="Bash"):
        """Returns how often Python was started."""
        before, name = self.count.stat().st_size, f"toolu_{uuid.uuid4().hex}"
        call = {"tool_name": tool, "tool_input": {"command": what} if tool == "Bash" else what, "tool_use_id": name}
        began = datetime.now(timezone.utc).isoformat()
        self.hook("pre-tool", **call)
        ending = {"error": f"Exit code 1\n{output}"} if failed else {"tool_response": {"stdout": output}}
        self.told = self.hook("tool-failure" if failed else "post-tool", **call, **ending)
        self.transcript.call(what, output, failed, tool, name, timestamp=began)
        return self.count.stat().st_size - before

    def edits(self, name):
        return self.does({"file_path": str(self.project / name), "new_string": "x"}, tool="Edit")


@pytest.fixture
def session(user):
    session = Gated(user)
    session.start()
    session.says("Add a discount to the cart.")
    assert session.does("ls") == 2
    yield session
    assert not user.faults()


def calls(user):
    user.run("drain")
    return user.json("status")["calls"]


def test_only_a_call_that_a_hook_has_something_to_do_about_starts_python(user, session):
    assert session.does("git status", "an error that is only displayed") == 0
    assert session.does("pytest | tail", "3 passed") == 0
    assert session.does({"file_path": "errors.py"}, "a | b; error", tool="Read") == 0
    assert session.edits("cart.py") == 0
    assert session.does({"todos": []}, tool="TodoWrite") == 0
    assert session.does("self-improve-hook status") == 1
    assert session.does("rm -rf build") == 1
    assert calls(user) == 8


@pytest.mark.parametrize(
    "command", ["make", "make && ls", "make | tail", "make; ls", "make\nls", "ls `make`", "ls $(make)", "ls ${a}"]
)
def test_the_shell_and_the_hook_agree_on_which_commands_can_hide_a_failure(session, command):
    assert session.does(command, "Refused by the proxy") == can_hide_failure(command)


def test_a_call_that_the_host_waits_for_starts_python_once(session):
    assert session.does("python app.py | tail", NO_PYTHON) == 1


def test_a_new_plan_is_written_down_at_the_end_of_the_turn(user, session):
    session.hook("stop")
    user.run("drain")
    assert session.does({"todos": [{"content": "Round the totals", "status": "pending"}]}, tool="TodoWrite") == 0
    session.hook("stop")
    assert eventually(lambda: any("Round the totals" in it.read_text() for it in user.home.rglob("working-buffer.md")))


def test_with_no_transcript_the_hooks_record_every_call(user):
    session = Gated(user, has_transcript=False)
    assert [session.does("ls") for _ in range(3)] == [2, 2, 2]
    assert calls(user) == 3


def test_what_a_killed_session_did_after_the_last_drain_is_passed_on(user, session):
    assert calls(user) == 1
    session.edits("cart.py")
    assert "cart.py" in user.run("resume").stdout
    user.brief()
    assert user.json("status")["calls"] == 2


def test_a_killed_session_that_is_resumed_with_the_hooks_off_is_not_read_on(user, session):
    assert calls(user) == 1
    session.variables = {"SELF_IMPROVE_OFF": "1"}
    session.start("resume")
    session.does("cat diary.txt")
    assert calls(user) == 1


@pytest.mark.parametrize(("command", "failed"), [("pytest", True), ("pytest | tail", False)])
def test_a_loop_is_named_and_an_edit_starts_the_count_anew(session, command, failed):
    def is_named():
        session.does(command, "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed in 0.1s", failed)
        return "third time" in session.told

    assert [is_named(), is_named()] == [False, False]
    assert [session.edits("cart.py"), session.edits("cart.py")] == [1, 0]
    assert [is_named(), is_named(), is_named()] == [False, False, True]


def test_a_fix_is_learned_once(user, session):
    session.does("python app.py", NO_PYTHON, failed=True)
    assert session.does({"file_path": "app.py"}, tool="Read") == 0
    assert session.does("python3 app.py") == 1
    assert [session.edits("app.py"), session.does("make")] == [0, 1]
    session.end()
    assert [(it["count"], "python3" in it["fix"]) for it in user.entries()] == [(1, True)]
    assert not list(user.state.glob("transcribed/*"))


def test_a_guard_that_is_approved_meanwhile_knows_the_earlier_calls(user, session):
    session.edits("cart.py")
    assert session.does("make lint") == 0
    user.says("Always run `make lint` before you commit.")
    user.run("guard", user.entries()[0]["id"])
    assert session.tries("git commit -m cart") == "git commit -m cart"
    session.says("Go on.")
    assert session.edits("cart.py") == 1
    assert "guard stopped" in session.tries("git commit -m cart")


def test_with_no_cat_and_no_grep_nothing_is_dropped(user, session):
    user.stumbles(1)
    session.variables = {"PATH": str(user.home / "nothing")}
    assert session.edits("cart.py") == 0
    assert session.does("pytest | tail", "3 passed") == 1
    session.does("python app.py | tail", NO_PYTHON)
    assert "python3" in session.told


def test_python_starts_for_a_reminder_only_until_it_is_given(user, session):
    user.run("log", "Use design tokens for colours.", "--paths", "web/**")
    user.run("log", "Sign off with `git commit -s`.")
    user.run("log", "Run the tests as `uv run pytest`.")
    user.run("config", "brief_bytes", "0")
    session = Gated(user)
    session.variables = {"CLAUDE_PROJECT_DIR": str(user.project)}
    session.start()
    session.does("ls")

    def reads(name, text=""):
        return session.does({"file_path": str(user.project / name)}, text, tool="Read")

    assert [reads("api/a.py", "see web/ and git status"), session.does("ls", "web/"), session.edits("a.md")] == [0] * 3
    for call, words in [
        (lambda: reads("web/a.ts"), "design tokens"),
        (lambda: session.does("git status"), "Sign off"),
        (lambda: session.edits("cart.py"), "uv run pytest"),
    ]:
        assert (call(), words in session.told) == (1, True)
        assert (call(), session.told) == (0, "")
    assert calls(user) == 11


def test_a_lesson_of_the_brief_starts_no_python_until_it_is_due_also_in_a_subfolder(user):
    user.run("log", "Use design tokens for colours.", "--paths", "web/**")
    read = {"file_path": str(user.write("web/a.ts", "", user.project))}
    for minutes_ago, starts in ((1, 0), (30, 1)):
        session = Gated(user)
        began = datetime.now(timezone.utc) - timedelta(minutes=minutes_ago)
        session.variables = {"CLAUDE_PROJECT_DIR": str(user.project / "web"), "SELF_IMPROVE_NOW": began.isoformat()}
        assert "design tokens" in session.start()
        del session.variables["SELF_IMPROVE_NOW"]
        session.does("ls")
        assert (session.does(read, tool="Read"), "design tokens" in session.told) == (starts, bool(starts))

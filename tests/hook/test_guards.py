"""A guard matches the program that runs, under the lesson's condition, and nobody is ever stuck."""

import json
import subprocess
import sys

import pytest
from world import NO_PYTHON

from self_improve.hosts.launch import CODE
from self_improve.text.checks.action import Action
from self_improve.text.checks.breach import Check, Session
from self_improve.text.repairs.machine import Machine
from self_improve.text.repairs.mend import mended
from self_improve.text.repairs.next_call import NextCall
from self_improve.text.repairs.repair import Repair

PYTHON = "never type `python`", "python3"
WRAPPED = "never type `wrap bun`", ""


def breach_of(check, command):
    return Check(check).broken_by(Action("/src/shop", "/src/shop", command), Session())


@pytest.mark.parametrize(
    ("guard", "command", "corrected"),
    [
        (PYTHON, "python a.py", "python3 a.py"),
        (
            PYTHON,
            "cd python && A=1 python -c 'print(\"python\")' | python",
            "cd python && A=1 python3 -c 'print(\"python\")' | python3",
        ),
        (PYTHON, "python - <<EOF\npython\nEOF", "python3 - <<EOF\npython\nEOF"),
        (PYTHON, "bash -c 'python a.py'", "bash -c 'python3 a.py'"),
        (PYTHON, "timeout 30 env A=1 python a.py", "timeout 30 env A=1 python3 a.py"),
        (WRAPPED, "wrap git status && wrap bun test 2>&1", "wrap git status && bun test 2>&1"),
    ],
)
def test_a_rewrite_changes_only_the_program(guard, command, corrected):
    check, replacement = guard
    breach = breach_of(check, command)
    assert breach
    repair = Repair("rewrite", [check], breach.clause.start[0], replacement.split())
    assert mended(NextCall(command, "/src/shop", "/src/shop", Machine()), [repair]).call.text == corrected


@pytest.mark.parametrize(
    "command",
    [
        "python3 a.py",
        "echo python; which python",
        'git commit -m "run it with\npython a.py"',
        "cat > run.sh <<'EOF'\npython a.py\nEOF",
        'git commit -m "$(cat <<\'EOF\'\nSay "hi\npython a.py\nEOF\n)"',
        "ls  # then; python a.py",
        "cat > r.sh <<END-OF-FILE\npython a.py\nEND-OF-FILE",
        "cat <<EOF>r.sh\npython a.py\nEOF",
        "cat <<'EOF'|tee r.sh\npython a.py\nEOF",
        "langs=(python ruby)",
        "case $x in a) true;; python) echo yes;; esac",
        'echo "x $(echo "a; python b") y"',
        'python() { python3 "$@"; }; python a.py',
        "PATH=.venv/bin:$PATH; python a.py",
        "conda run -n x bash -c 'python a.py'",
        "uv run python a.py",
        ".venv/bin/python a.py",
        "source .venv/bin/activate && python a.py",
        "PATH=.venv/bin python a.py",
        "ssh web python a.py",
        "docker run app python a.py",
    ],
)
def test_what_is_not_that_program_here(command):
    assert not breach_of("never type `python`", command)


def test_a_refusal_gives_the_fix_and_a_repeat_gets_through(user):
    (entry,) = user.stumbles(1)
    user.run("guard", entry["id"])
    session = user.session()
    assert "Use `python3`" in session.tries("python a.py")
    assert session.reply["permissionDecision"] == "deny"
    assert session.tries("python a.py") == "python a.py"
    assert "guard stopped" in session.tries("python b.py")
    assert user.json("status")["guards"] == [entry["id"]]
    user.run("guard", entry["id"], "--remove")
    assert session.tries("python c.py") == "python c.py"


def test_a_rewrite_keeps_the_other_arguments_and_yields_if_it_fails(user):
    session = user.session()
    session.fails("wrap bun test", "error: unrecognized subcommand 'bun'")
    session.works("bun test")
    session.end()
    user.run("guard", user.entries()[0]["id"], "--rewrite")
    session.tries("", tool_input={"command": "PASSWORD=hunter22 wrap bun lint", "timeout": 5})
    assert session.reply["updatedInput"] == {"command": "PASSWORD=hunter22 bun lint", "timeout": 5}
    assert "permissionDecision" not in session.reply
    assert b"hunter22" not in user.everything_written()
    assert session.tries("wrap git status") == "wrap git status"
    assert session.tries("wrap bun dev") == "bun dev"
    session.fails("bun dev", "AssertionError", tool_use_id=session.last_call)
    assert session.tries("wrap bun dev") == "bun dev"
    session.fails("bun dev", "bash: bun: command not found", tool_use_id=session.last_call)
    assert session.tries("wrap bun dev") == "wrap bun dev"


def test_a_guard_checks_the_directory(user):
    inside = {"cwd": str(user.project / "api")}
    (user.project / "api").mkdir()
    for _ in range(2):
        session = user.session()
        session.fails("git add api/a.go", "fatal: pathspec 'api/a.go' did not match any files", **inside)
        session.works("git add api/a.go")
        session.end()
    (entry,) = user.entries()
    assert entry["confidence"] == 0.75  # Working from the root contradicts nothing.
    assert "no plain substitution" in user.run("guard", entry["id"], "--rewrite", expect=4).stderr
    user.run("guard", entry["id"])
    assert "guard stopped" in session.tries("git add api/b.go", **inside)
    assert session.tries("git -C .. add api/d.go", **inside) == "git -C .. add api/d.go"
    for command, fields in {
        "git add api/c.go": {},
        "git add c.go": inside,
        "cd .. && git add api/c.go": inside,
    }.items():
        assert session.tries(command, **fields) == command


def test_a_guard_goes_with_its_lesson_and_needs_one(user):
    (entry,) = user.stumbles(1)
    user.run("guard", entry["id"])
    user.run("set-status", entry["id"], "revoked")
    assert user.session().tries("python a.py") == "python a.py"
    written = user.json("log", "error", "No python", "--error", NO_PYTHON)
    assert "cannot have a guard" in user.run("guard", written["id"], expect=4).stderr


def test_the_dry_run_lists_the_calls_that_the_guard_then_stops(user):
    (entry,) = user.stumbles(1)
    commands = ["cd api && python b.py", "uv run python b.py", "PATH=.venv/bin:$PATH; python b.py"]
    session = user.session()
    for command in [*commands, f"python -c '{'print(1); ' * 300}'"]:
        session.fails(command, "AssertionError")
    session.end()
    stops = [stop["subject"][:22] for stop in user.json("guard", entry["id"])["stops"]]
    assert sorted(stops) == ["cd api && python b.py", "python -c 'print(1); p", "python app.py"]
    assert ["guard stopped" in session.tries(command) for command in commands] == [True, False, False]
    assert user.entries()[0]["check"] is None


def test_a_command_of_powershell_and_a_loop_are_rewritten(user):
    (entry,) = user.stumbles(1)
    user.run("guard", entry["id"], "--rewrite")
    session, command = user.session(), "Set-Location src\\; python a.py"
    assert session.tries(command, tool_name="PowerShell") == command.replace("python", "python3")
    assert session.tries("for f in a b; do python $f; done") == "for f in a b; do python3 $f; done"


def test_a_call_that_breaks_advice_too_is_refused_and_not_rewritten(user):
    (entry,) = user.stumbles(1)
    user.run("guard", entry["id"], "--rewrite")
    user.says("Never use curl.")
    (advice,) = (other for other in user.entries() if other["kind"] == "learning")
    user.run("guard", advice["id"])
    session = user.session()
    refusal = session.tries("python a.py && curl x")
    assert session.reply["permissionDecision"] == "deny"
    assert "Never use curl" in refusal and "Use `python3`" in refusal
    assert session.tries("python a.py") == "python3 a.py"


@pytest.mark.parametrize(
    ("command", "is_a_breach"), [("python3 a.py", False), ("uv run python a.py", False), ("python a.py", True)]
)
def test_a_command_that_obeys_a_guard_does_not_wait_for_the_slow_imports(user, command, is_a_breach):
    (entry,) = user.stumbles(1)
    user.run("guard", entry["id"])
    user.brief()
    payload = json.dumps({"session_id": "s", "tool_name": "Bash", "tool_input": {"command": command}})
    hook = [sys.executable, "-I", "-X", "importtime", "-c", CODE, "pre-tool"]
    done = subprocess.run(hook, input=payload, cwd=user.project, env=user.environment, capture_output=True, text=True)
    assert "self_improve.text.checks.typed" in done.stderr
    assert ("self_improve.hook.breaches" in done.stderr) == is_a_breach


def test_a_command_can_be_tried_against_a_check_without_running_it_or_setting_the_guard(user):
    user.run("log", "Never run `touch ran`.")
    guard = ("guard", user.entries()[0]["id"], "--try")
    assert "Check stops that" in user.run(*guard, "cd . && sudo touch ran").stdout
    assert "does not stop" in user.run(*guard, "echo touch ran").stdout
    assert "Check stops that" in user.run(*guard, "ls", "--check", "never run `ls`").stdout
    assert (user.json("history"), list(user.project.glob("ran"))) == ([], [])

"""Lessons, guards and repairs for commands that the real PowerShell runs."""

import os
import subprocess

import pytest
from repaired import APP, agreed, program
from world import User, powershell_variables

pytestmark = pytest.mark.skipif(
    not os.environ.get("SELF_IMPROVE_TEST_PWSH"), reason="SELF_IMPROVE_TEST_PWSH names PowerShell; .ci/run sets it"
)


@pytest.fixture
def user(tmp_path):
    return User(tmp_path.resolve() / "Zoë O'Neil")


def runs(session, command, cwd="."):
    """Through the hooks, as a host would. Returns the output or the refusal, and what the agent is told after it."""
    user, call = session.user, {"tool_name": "PowerShell", "cwd": str(session.project / cwd)}
    command = session.tries(command, **call)
    if session.reply.get("permissionDecision"):
        return command, ""
    environment = user.environment | powershell_variables()
    # The program may be a script that needs the usual PATH. The command gets only the user's.
    script = f"$env:PATH = $env:OWN_PATH; {command}"
    environment |= {"OWN_PATH": environment["PATH"], "PATH": os.defpath}
    shell = [os.environ["SELF_IMPROVE_TEST_PWSH"], "-NoProfile", "-NonInteractive", "-Command", script]
    done = subprocess.run(shell, cwd=call["cwd"], env=environment, capture_output=True, text=True)
    output = (done.stdout + done.stderr).strip()
    return output, (session.fails if done.returncode else session.works)(command, output, **call)


def learned(user, *commands):
    session = user.session()
    for command in commands:
        runs(session, command)
    session.end()
    return user.brief()


@pytest.mark.parametrize(
    ("failed", "worked", "lesson"),
    [
        ("gradlew test", ".\\gradlew.bat test", "Use `.\\gradlew.bat` instead of `gradlew`."),
        ("protoc a.proto", '& "./Program Files/protoc" a.proto', 'Use `& "./Program Files/protoc"` instead of'),
        ("./serve", "$env:SHOP_PORT='81'; ./serve", "Run `serve` with `SHOP_PORT=81` set."),
        ("CI=1 ./gradlew.bat", "ls", "Write `$env:NAME = 'value';` first."),
        ("export CI=1", "ls", "PowerShell has no `export`"),
        ("cat <<EOF\nhello\nEOF", "ls", "PowerShell has no `<<` heredoc."),
        ('"./Program Files/protoc" build', "ls", "Put `&` before it to run it."),
    ],
)
def test_a_failure_becomes_a_lesson_and_a_hint(user, failed, worked, lesson):
    for name in ("gradlew.bat", "Program Files/protoc"):
        program(user, name)
    program(user, "serve", '[ "$SHOP_PORT" ] || { echo "error: SHOP_PORT is required" >&2; exit 1; }')
    assert lesson in learned(user, failed, worked)
    assert lesson in runs(user.session(), failed)[1]
    assert len(user.entries()) == 1


def test_a_guard_stops_a_program_however_it_is_called(user):
    program(user, "my tools/npm.cmd", "echo it ran")
    user.says("Never use npm.")
    user.run("guard", user.entries()[0]["id"])
    for command in ("& './my tools/npm.cmd' i", "if ($true) { & '.\\my tools\\npm.cmd' i }", "$out=npm i"):
        assert "Never use npm." in runs(user.session(), command)[0]
    assert runs(user.session(), "Write-Output 'npm i'")[0] == "npm i"


def test_the_built_in_repairs_run(user):
    agreed(user, "package.json web/package.json")
    program(user, ".venv/bin/linter", 'echo "tidy $1"')
    program(user, user.home / "bin/npm", 'echo "$2 in ${PWD##*/}"')
    program(user, "scripts/gen", 'echo "made in ${PWD##*/}"')
    user.write("docs/guide.md", "the guide", user.project)
    session = user.session()
    assert runs(session, "linter 'a b'")[0] == "tidy a b"
    assert runs(session, "& linter c")[0] == "tidy c"
    assert runs(session, "Get-Content docs\\guide.md", "web")[0] == "the guide"
    assert runs(session, "# Read it.\r\nGet-Content `\r\n  docs\\guide.md\r\n", "web")[0] == "the guide"
    assert runs(session, "scripts/gen", "web")[0] == "made in shop"
    assert runs(session, "npm run lint", "web")[0] == "lint in shop"
    assert not user.faults()


def test_a_fix_that_has_worked_is_made_again(user):
    agreed(user)
    program(user, "bin/app", APP)
    program(user, user.home / "bin/uv", 'echo "passed $*"')
    user.write("app.yaml", "the settings", user.project)
    learned(user, "bin/app db:seed users", "bin/app db_seed users", "pytest tests", "uv run pytest tests")
    learned(user, "Get-Content app.yml", "Get-Content app.yaml")
    session = user.session()
    assert runs(session, "bin/app db:seed carts")[0] == "seeded carts"
    assert runs(session, "pytest -q | Select-Object -Last 1")[0] == "passed run pytest -q"
    assert runs(session, "Get-Content app.yml")[0] == "the settings"


def test_no_repair_gets_round_a_rule_for_powershell(user):
    agreed(user, programs="python3")
    user.write(".claude/settings.json", '{"permissions": {"deny": ["PowerShell(python *)"]}}', user.project)
    assert "'python' is not recognized" in runs(user.session(), "python app.py")[0]

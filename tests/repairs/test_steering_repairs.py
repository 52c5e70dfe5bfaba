"""The user agrees to repairs, sees them, and stops them; and their own rules come first."""

import json
import sqlite3
import subprocess

import pytest
import scripted_judge
from repaired import agreed, becomes, learns
from screen import terminal
from world import NO_PYTHON, Transcript

from self_improve.hosts.claude.install import gate_script
from self_improve.text.redaction.redact import MASK, redact

SEED = ("bin/app db:seed users", "Unknown command: db:seed", "bin/app db_seed users")
WRONG, RIGHT = "bin/app db:seed orders", "bin/app db_seed orders"


@pytest.fixture
def seeder(user):
    learns(agreed(user, "bin/app docs/guide.md api/a", "python3"), *SEED)
    return user


def learned(user):
    return [repair for repair in user.json("repairs") if repair["id"] != repair["kind"]]


def test_repairs_are_off_until_the_user_agrees_and_a_project_cannot_agree(user):
    assert "Repairs are off" in user.run("install", "--host", "claude").stdout
    learns(user, *SEED)
    user.write(".learnings/config.json", '{"repairs": true}', user.project)
    assert (becomes(user, WRONG), user.json("repairs")) == (WRONG, [])
    (user.project / ".learnings/config.json").unlink()
    user.run("install", "--host", "claude", "--repairs")
    assert becomes(user, WRONG) == RIGHT
    assert "--reads" in user.settings.read_text()
    assert user.json("doctor")["ok"]
    user.run("install", "--host", "claude", "--no-repairs")
    assert becomes(user, WRONG) == WRONG
    assert "--reads" not in user.settings.read_text()


def test_install_shows_what_repairs_would_have_saved_and_asks_once(user):
    history = Transcript(user.home / ".claude/projects/shop/one.jsonl", user.project)
    history.call(*SEED[:2], failed=True).call(SEED[2]).call(WRONG, SEED[1], failed=True)
    with terminal(user, "install", "--host", "claude", "--no-judge") as screen:
        screen.shows("now? [Y/n]")
        screen.presses("Enter")
        assert f"1 failed call in 1 session, such as: - {WRONG} + {RIGHT}" in screen.shows("Turn repairs on? [Y/n]")
        screen.presses("Enter")
        screen.shows("exit code 0")
    assert user.json("config", "repairs")["repairs"]["value"] and "--reads" in user.settings.read_text()
    with terminal(user, "install", "--host", "claude") as screen:
        assert "repairs" not in screen.shows("exit code 0")


def test_a_user_who_upgrades_is_told_once(user):
    user.stumbles(1)
    with sqlite3.connect(user.state / "ledger.sqlite") as ledger:
        ledger.execute("ALTER TABLE lessons DROP COLUMN keys")
        ledger.executescript("DROP TABLE judged_lines; DROP INDEX sightings_with_repairs; PRAGMA user_version = 12")
    (user.state / "learned").write_text("another version")
    notices = []
    for _ in range(2):
        session = user.session()
        session.says("carry on")
        notices.append("install --repairs" in session.notice)
    assert notices == [True, False]


def test_a_fix_holds_from_the_next_call_and_the_agent_is_told(user):
    session = agreed(user, "bin/app").session()
    session.fails(*SEED[:2])
    session.works(SEED[2])
    assert becomes(user, WRONG, session=session) == RIGHT
    assert "permissionDecision" not in session.reply
    assert f"has no `db:seed`, so `db_seed` takes its place. It ran as `{RIGHT}`" in session.reply["additionalContext"]


def test_a_repaired_call_is_counted_and_contradicts_no_lesson(seeder):
    session = seeder.session()
    for _ in range(3):
        becomes(seeder, WRONG, session=session)
        session.works(WRONG, tool_use_id=session.last_call)  # As a transcript has it.
    session.end()
    (repair,), status = learned(seeder), seeder.json("status")
    assert (repair["count"], status["repaired"], seeder.json("report")["repaired"]) == (3, 3, 3)
    assert "3 calls repaired" in seeder.run("show", repair["id"]).stdout
    assert f"as the repair {repair['id']}" in seeder.run("show", repair["entries"][0]).stdout
    assert [effect["contradicted"] for effect in status["effects"]] == [0]


def test_a_repaired_lesson_leaves_the_brief_of_a_host_that_can_repair(user):
    agreed(user, programs="python3").stumbles(1)
    assert "python3" not in user.brief()
    assert "python3" in user.run("status", "--brief", "full", "--host", "codex").stdout
    assert "Use `python3`" in user.session().fails("python a.py", NO_PYTHON)
    user.run("mute", "missing-programs")
    assert "python3" in user.brief()


def test_mute_stops_a_repair_by_its_name_or_its_lesson(seeder):
    (repair,), (python,) = learned(seeder), [one for one in seeder.stumbles(1) if "python" in one["summary"]]
    calls = {repair["id"]: WRONG, repair["entries"][0]: WRONG, python["id"]: "python a.py"}
    for name, call in (calls | {"subfolder": "cat docs/guide.md"}).items():
        cwd = "api" if name == "subfolder" else "."
        seeder.run("mute", name)
        assert becomes(seeder, call, cwd) == call
        seeder.run("mute", name, "--undo")
        assert becomes(seeder, call, cwd) != call
    assert "Muted the repair" in seeder.session().types(f"mute {repair['id']}")


def test_a_repair_goes_with_a_lesson_that_is_deleted_or_forgotten(seeder):
    text = (seeder.learnings / "ERRORS.md").read_text()
    seeder.write("ERRORS.md", "# Errors\n")
    assert becomes(seeder, WRONG) == WRONG
    seeder.write("ERRORS.md", text)
    session = seeder.session()
    session.start()
    assert becomes(seeder, WRONG, session=session) == RIGHT
    seeder.run("forget", "--yes", "db:seed")
    assert b"db:seed" not in seeder.everything_written()
    assert becomes(seeder, WRONG) == WRONG


def test_one_failure_of_its_own_ends_a_repair_and_other_failures_do_not(seeder):
    session = seeder.session()
    for error, afterwards in (("AssertionError: no orders", RIGHT), ("Unknown command: db_seed", WRONG)):
        becomes(seeder, WRONG, session=session)
        session.fails(RIGHT, error, tool_use_id=session.last_call)
        assert becomes(seeder, WRONG) == afterwards
    assert "(it failed once)" in seeder.run("repairs").stdout
    becomes(seeder, "python a.py", session=session)
    session.fails("python3 a.py", "bash: python3: command not found", tool_use_id=session.last_call)
    assert becomes(seeder, "python a.py") == "python a.py"
    assert becomes(seeder, "cat docs/guide.md", "api") == "cat TOP/docs/guide.md"


@pytest.mark.parametrize(
    ("permissions", "mode", "is_repaired"),
    [
        ({"deny": ["Bash(bin/app db:seed:*)"]}, "bypassPermissions", False),
        ({"ask": ["Bash(bin/app db_seed *)"]}, "default", False),
        ({"allow": ["Bash(bin/app db:seed *)"]}, "default", False),
        ({"allow": ["Bash(bin/app db:seed *)"]}, "bypassPermissions", True),
        ({"allow": ["Bash(bin/app:*)"], "deny": ["Bash(rm *)", "Read(./.env)"]}, "default", True),
    ],
)
def test_a_repair_gets_round_no_rule_and_brings_no_question(seeder, permissions, mode, is_repaired):
    seeder.write(".claude/settings.local.json", "\ufeff" + json.dumps({"permissions": permissions}), seeder.project)
    assert becomes(seeder, WRONG, permission_mode=mode) == (RIGHT if is_repaired else WRONG)


def test_rules_that_cannot_be_read_stop_every_repair_and_doctor_hears_of_it(seeder):
    seeder.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(rm *)",]}}', seeder.project)
    assert seeder.session().tries(WRONG) == WRONG
    assert "settings.json cannot be read" in seeder.faults()


def test_a_rule_holds_however_the_repair_spells_the_path(user):
    agreed(user, ".venv/bin/pytest docs/guide.md api/a")
    rules = {"deny": ["Bash(.venv/bin/pytest:*)", "Read(./docs/**)"]}
    user.write(".claude/settings.json", json.dumps({"permissions": rules}), user.project)
    for call in ("timeout 5 pytest", "cat docs/guide.md", "read docs/guide.md"):
        assert becomes(user, call, "api") == call


@pytest.mark.parametrize("word", ["db:seed", "db_seed"])
def test_a_repair_is_no_way_round_a_guard(seeder, word):
    advice = seeder.json("log", "Leave the seeds alone.")
    seeder.run("guard", advice["id"], "--check", f"never run `bin/app {word}`")
    assert "db_seed orders" not in becomes(seeder, WRONG)


def test_a_fault_in_a_repair_lets_no_call_past_a_guard(seeder):
    seeder.run("guard", seeder.json("log", "Leave the seeds alone.")["id"], "--check", "never run `bin/app db:seed`")
    seeder.brief()
    (index,) = seeder.state.glob("index/*.claude")
    index.write_bytes(index.read_bytes().replace(b'"kind":"word"', b'"kind":"gone"'))
    assert "guard stopped" in seeder.session().tries(WRONG)
    assert "the call was not repaired" in seeder.faults()


def test_a_private_session_is_repaired_and_keeps_nothing_and_no_secret_is_kept(seeder):
    assert becomes(seeder, f"PASSWORD=hunter22 {WRONG}") == f"PASSWORD=hunter22 {RIGHT}"
    session = seeder.session()
    session.types("private")
    assert becomes(seeder, "bin/app db:seed zebras", session=session) == "bin/app db_seed zebras"
    assert b"zebras" not in seeder.everything_written() and b"hunter22" not in seeder.everything_written()


def test_the_dry_run_judges_each_call_by_what_came_before_it(user):
    history = Transcript(user.home / "history/one.jsonl", user.project)
    history.call(*SEED[:2], failed=True).call(WRONG, SEED[1], failed=True).call(SEED[2])
    history.call(WRONG, SEED[1], failed=True, call_id="after").call(WRONG, call_id="works").call(WRONG)
    history.call("ls *.md", "(eval):1: no matches found: *.md", failed=True)
    history.call("login --token ghp_" + "a1B2" * 9).call("cat app/[id]/a.tsx", "no matches found", True, call_id="zsh")
    user.run("backfill", history.file)
    changes = user.json("repairs", "--dry-run")
    assert [(change["call_id"], change["becomes"]) for change in changes] == [
        ("after", RIGHT),
        ("works", RIGHT),
        ("zsh", "cat 'app/[id]/a.tsx'"),
    ]
    assert "would have changed 3 calls in this project, of which 2 failed" in user.run("repairs", "--dry-run").stdout


@pytest.mark.parametrize("name", ["plain", "tmp2t5it9vq3x"])
def test_the_dry_run_knows_a_checkout_whose_name_is_masked_as_a_secret(user, name):
    project = user.new_project(name)
    assert (MASK in redact(f"{project}/docs")) == (name != "plain")
    user.write("docs/guide.md", "", project)
    history = Transcript(user.home / "history/one.jsonl", project)
    history.call("ls *.md", "(eval):1: no matches found: *.md", failed=True)
    history.call({"file_path": f"{project}/docs/plan-1.md"}, name="Read")  # It was there then, and is gone today.
    history.call("ls docs/plan-*.md").call("ls docs/notes-*.md", "no matches found", True, call_id="unmatched")
    user.run("backfill", history.file)
    assert [change["call_id"] for change in user.json("repairs", "--dry-run", cwd=project)] == ["unmatched"]


@pytest.mark.parametrize(("right", "becomes_now"), [("import", "bin/app import"), ("wipe", "bin/app load")])
def test_the_judge_names_only_a_repair_that_the_calls_show(user, right, becomes_now):
    learns(agreed(user, "bin/app"), "bin/app load", "Unknown command: load", "bin/app import")
    plan = [scripted_judge.lesson("`bin/app` has no `load`.", "bin/app load => bin/app import")]
    answers = json.loads(scripted_judge.answer(user.run("judge", "--questions").stdout, plan))
    answers["lessons"][0] |= {"wrong": "load", "right": right}
    said = user.run("judge", "--answers", user.write("answers.json", json.dumps(answers), user.home))
    assert ("the repair of" in said.stdout + said.stderr) == (right == "wipe")
    assert becomes(user, "bin/app load") == becomes_now


def test_the_gate_starts_python_only_for_a_call_that_a_repair_may_concern(seeder):
    seeder.write("web/package.json", "{}", seeder.project)
    seeder.write("app.yaml", "", seeder.project)
    learns(seeder, "read TOP/app.yml", "File does not exist.", "read TOP/app.yaml")
    session = seeder.session()
    session.start()

    def passes(moment, cwd=".", **arguments):
        payload = json.dumps({"session_id": session.id, "cwd": str(seeder.project / cwd), "tool_input": arguments})
        environment = seeder.environment | {"PATH": "/usr/bin:/bin", "CLAUDE_PROJECT_DIR": str(seeder.project)}
        line = [gate_script(), moment, "echo", "started"]
        return bool(subprocess.run(line, input=payload, env=environment, capture_output=True, text=True).stdout)

    commands = {WRONG: True, RIGHT: False, "ls": False, "timeout 5 pytest": True, "npm test": True, "go test": False}
    assert {command: passes("--before-command", command=command) for command in commands} == commands
    assert passes("--before-command", "api", command="ls")
    assert passes("--before-read", file_path="/shop/app.yml") and passes("--before-read", "api", path="docs")
    assert not passes("--before-read", "api", file_path="/shop/app.yaml")

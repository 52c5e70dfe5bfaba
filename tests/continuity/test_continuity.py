"""A session keeps its place."""

import json
import subprocess
import time

import pytest
from other_hosts import Codex, Copilot, OpenClaw
from world import Transcript, eventually

from self_improve.events import clock
from self_improve.text.language import notes

TASK = "Move the invoices to Postgres. For now, don't touch the billing API. We decided to use Alembic."


def at(when):
    return {"SELF_IMPROVE_NOW": f"2026-03-{when}:00:00Z"}


def memory(user, name, base=None):
    user.run("drain")
    return ((base or user.learnings.parent) / "memory" / name).read_text()


def uses(session, tool, response=None, **arguments):
    return session._call("post-tool", "", tool_name=tool, tool_input=arguments, tool_response=response or {})


@pytest.mark.parametrize(
    ("prompt", "kinds"),
    [
        ("Add a retry to the uploader, but don't change its signature.", ["request", "constraint"]),
        ("Port the parser.\n- no new dependencies\n- must run on 3.10", ["request", "constraint", "constraint"]),
        ("I prefer small commits.", ["preference"]),
        ("Let's go with sqlite for the cache.", ["decision"]),
        ("deploy it to the cluster blue-eu2 and tell Maria Lopez", ["request", "name", "name"]),
        ("用蓝色主题，不要红色。", ["request", "constraint"]),
        ("Why must the build take so long?", ["request"]),
        ("```\nerror: you must never do that\n```", []),
        ("yes, go ahead", []),
    ],
)
def test_what_is_kept_of_a_prompt(prompt, kinds):
    assert [kind for kind, _ in notes.of_prompt(prompt)] == kinds


def test_two_open_sessions_each_get_their_own_place_back(user):
    mine, theirs = user.session(), user.session()
    assert mine.start() == theirs.start() == ""
    mine.says(TASK)
    theirs.says("Restyle the login page. Only use the existing colours.")
    uses(mine, "TaskCreate", {"task": {"id": "7"}}, subject="Write the schema")
    uses(mine, "TaskCreate", {"task": {"id": "8"}}, subject="Copy the rows")
    uses(mine, "TaskUpdate", taskId="7", status="completed")
    uses(mine, "Edit", file_path=f"{user.project}/db/schema.sql", new_string="x")
    assert user.brief() == ""

    mine.hook("precompact")
    told = mine.start("compact")
    for part in (
        "Task: Move the invoices",
        "billing API",
        "Alembic",
        "(1 done):\n- [ ] Copy the rows",
        "db/schema.sql",
    ):
        assert part in told
    assert "colours" not in told
    assert "billing" not in theirs.start("resume")
    assert user.run("resume", CLAUDE_CODE_SESSION_ID=mine.id).stdout.strip() == told
    state = memory(user, "SESSION-STATE.md")
    assert all(part in state for part in ("billing API", "existing colours", "- Postgres: "))
    assert "- [x] Write the schema" in memory(user, "working-buffer.md")
    assert not user.faults()


@pytest.mark.parametrize("host", [Codex, Copilot, OpenClaw])
def test_the_other_hosts_give_it_back_after_a_compaction(user, host):
    session = host(user)
    session.start()
    say = getattr(session, "says", lambda text: session.hook("prompt", prompt=text))
    assert "billing" not in say(TASK)
    session.hook("precompact")
    assert "billing API" in (session.hook("session-start", source="compact") if host is Codex else say("go on"))
    assert "billing" not in say("go on")


def test_a_dead_sessions_place_goes_to_one_new_session_and_a_living_ones_to_none(user):
    def start(session, *then):
        payload = json.dumps({"session_id": session.id, "cwd": str(user.project)})
        host = "import subprocess, sys; subprocess.run(sys.argv[2:], input=sys.argv[1], text=True); input('up')"
        command = [user.command[0], "-c", host, payload, *user.command, "session-start"]
        process = subprocess.Popen(command, env=user.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process.stdout.read(2)
        session.says(TASK)
        for hook in then:
            session.hook(hook)
        return process

    with start(user.session(), "stop") as idle, start(user.session()) as busy:
        idle.kill()
        idle.wait()
        assert user.brief() == ""
        busy.kill()
    assert "stopped unfinished" in user.brief()
    assert user.brief() == ""


def test_exchanges_are_logged_only_in_a_crowded_context_and_stay_bounded(user):
    session = user.session()
    transcript = Transcript(user.home / "t.jsonl", user.project, session.id)
    session.common = {"transcript_path": str(transcript.file)}
    for turn, used in enumerate([100_000] + [130_000] * 11):
        usage = {"input_tokens": 5, "cache_read_input_tokens": used}
        transcript.add("assistant", "", message={"content": "", "usage": usage})
        session.says(f"q{turn}!")
        session.hook("stop", last_assistant_message=f"a{turn}!" + " and so on" * 999)
    buffer = memory(user, "working-buffer.md")
    assert "Human: q11!" in buffer
    assert "Agent: a2!" in buffer
    assert not any(old in buffer for old in ("q0!", "q1!"))
    assert len(buffer) < 6000

    session.hook("stop", last_assistant_message="roomy", context_window={"context_window_size": 1_000_000})
    session.says("q12!")
    assert "q12!" not in memory(user, "working-buffer.md")


def test_the_daily_note_gets_each_thing_once_and_yesterdays_is_left_alone(user):
    session = user.session(**at("02T10"))
    session.says("We decided to drop Safari 14.")
    session.says("We use pnpm for everything.")
    session.stumbles().works('git commit -m "Drop Safari 14"')
    user.run("drain", **at("02T11"))
    monday = user.learnings.parent / "memory/2026-03-02.md"
    text = monday.read_text()
    assert text.startswith("# Daily Notes — 2026-03-02\n")
    assert all(f"## {it}\n\n- 10:00 — " in text for it in ("Decisions", "Discoveries", "Completed", "Errors"))

    uses(session, "TodoWrite", todos=[{"content": "Update the docs", "status": "completed"}])
    user.run("drain", **at("03T09"))
    assert monday.read_text() == text
    tuesday = monday.with_name("2026-03-03.md").read_text()
    assert tuesday.splitlines()[2:] == ["## Completed", "", "- 2026-03-02 10:00 — Update the docs [shop]"]


def test_the_users_own_notes_stay_and_git_sees_nothing(user):
    user.run("init", "local")
    user.git("add", ".")
    file = user.write("SESSION-STATE.md", "# Mine\r\nA note.\r\n", user.project / "memory")
    session = user.session()
    session.says("For now, don't touch the billing API; its token is ghp_" + "a1B2" * 9)
    session.hook("stop")
    assert eventually(lambda: "billing" in file.read_text())
    user.run("drain")
    file.write_bytes(file.read_bytes().replace(b"<!-- end", b"- typed inside\r\n<!-- end"))
    for number in range(8):
        other = user.session(SELF_IMPROVE_NOW=clock.stamp(time.time() + number))  # Blocks are dated to the second.
        other.says(f"For now, leave page {number} alone.")
        other.end()
    session.says("Keep the logo as it is.")
    text = memory(user, file.name, user.project)
    assert file.read_bytes().startswith(b"# Mine\r\nA note.\r\n")
    assert [text.count(part) for part in ("typed inside", "billing", "logo", "page 0", "page 7")] == [1, 1, 1, 0, 1]
    assert "memory" not in user.git("status", "--short")
    assert b"a1B2a1B2" not in user.everything_written()


def test_with_continuity_off_no_request_is_stored(user):
    user.run("config", "continuity", "false")
    user.says("Restyle the login page.")
    assert b"login page" not in user.everything_written()


def test_a_large_change_is_scored_only_on_request_and_its_top_fix_is_kept(user):
    def writes(lines, *names):
        session = user.session()
        session.start()
        return session, [bool(uses(session, "Write", file_path=name, content="x\n" * lines)) for name in names]

    assert writes(60, "a")[1] == [False]
    user.run("config", "self_evaluation", "true")
    assert writes(1, "a", "a", "b", "c", "d")[1] == [False, False, False, True, False]
    session, asked = writes(60, "a")
    assert asked == [True]
    session.hook("stop", last_assistant_message="Clarity: 4\n**Top fix**: Name the units in every new field.")
    session.end()
    assert [(it["summary"], it["source"]) for it in user.entries()] == [
        ("Name the units in every new field.", "inferred")
    ]


def test_a_request_made_three_times_is_proposed_for_automation(user):
    user.says(
        "Update the changelog from the merged PRs", "please update the changelog from merged PRs", "Fix the tests"
    )
    user.says("Fix the tests", "Fix the tests")
    assert user.json("proposals") == []
    user.says("Can you update the changelog from the merged PRs again?")
    (proposal,) = user.json("proposals")
    user.run("approve", proposal["id"])
    assert "changelog" in (user.project / ".claude/skills/update-changelog-merged-prs/SKILL.md").read_text()


def test_a_request_in_old_sessions_is_offered_once_with_its_number_as_the_argument(user):
    def asked(*numbers):
        for number in numbers:
            words = f"check the {'new ' * (number % 3 == 0)}comments of the review bot on PR {number}"
            user.run("backfill", Transcript(user.home / f"t/{number}.jsonl", user.project).add("user", words).file)
        user.run("reflect")
        return user.json("proposals")

    (proposal,) = asked(11, 12, 13)
    assert "+Check the comments of the review bot on PR $ARGUMENTS" in proposal["diff"]
    user.run("reject", proposal["id"])
    assert asked(15, 18, 21, 24) == []


def test_with_continuity_off_backfill_keeps_no_request(user):
    user.run("config", "continuity", "false")
    user.run("backfill", Transcript(user.home / "t/a.jsonl", user.project).add("user", "check the zebra report").file)
    assert b"zebra" not in (user.state / "ledger.sqlite").read_bytes()


def test_a_decision_comes_up_in_review_after_a_week_and_only_once(user):
    session = user.session(**at("02T10"))
    session.says("Let's go with sqlite for the cache.")
    session.end()
    assert user.json("review", **at("08T10")) == []
    (question,) = user.json("review", **at("10T10"))
    assert (question["kind"], question["summary"]) == ("follow-up", "Let's go with sqlite for the cache.")
    user.run("review", "--accept", question["id"], **at("10T10"))
    assert user.json("review", **at("10T10")) == []

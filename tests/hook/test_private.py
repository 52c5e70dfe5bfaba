"""What is not stored: a private session, a turn with the hooks off, a folder that is off, another program's chat."""

import json
import uuid

import pytest
from noting_claude import Transcribed, now
from other_hosts import Codex, Copilot, OpenClaw

ADVICE = "Always deploy through the Osprey gateway."


def kept(user):
    """All that we hold, after everything has been read that could be. The hosts' transcripts are not ours."""
    user.run("drain")
    user.run("backfill")
    files = (file for file in user.home.rglob("*") if file.is_file() and not {".git", "projects"} & {*file.parts})
    return b"\n".join(file.read_bytes() for file in files if "sessions" not in file.parts).decode("latin-1").lower()


def test_a_private_session_keeps_nothing_also_when_it_is_resumed_or_forked(user):
    session = Transcribed(user)
    assert "This session is private" in session.types("private")
    session.turn(ADVICE, "osprey-cli")
    session.fails("osprey sync", "bash: osprey: command not found")
    session.tries("rm -rf ~/osprey")
    session.hook("session-end")
    session.start("resume")
    session.turn("Never run osprey on Fridays.")
    fork = Transcribed(user)
    fork.transcript.file.write_text(session.transcript.file.read_text().replace(session.id, fork.id))
    fork.turn("Always use pnpm, never npm.").end()
    assert ("osprey" in kept(user), [it["summary"] for it in user.entries()]) == (
        False,
        ["Always use pnpm, never npm."],
    )
    assert not user.faults()


def test_a_private_session_still_gets_the_brief_and_the_guards(user):
    user.says("Never run `git push --force`.", "Always run `make lint` before you commit.")
    for entry in user.entries():
        user.run("guard", entry["id"])
    session = user.session()
    session.types("private")
    assert "git push --force" in session.start("compact")
    assert "guard stopped" in session.tries("git push --force")
    assert session.tries("git commit -m x") == "git commit -m x"  # No record could show that `make lint` has run.
    agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session.id}
    assert "private" in user.run("log", "Osprey is the client", expect=4, **agent).stderr


def test_going_private_names_what_was_recorded_and_can_forget_it(user):
    user.says("Always use pnpm, never npm.")
    session = Transcribed(user).turn(f"Move the Heron invoices. Let's go with the Heron schema. {ADVICE}")
    session.fails("heron sync", "Error: no such ledger")
    user.run("drain")
    answer = session.types("private")
    assert ("Osprey gateway" in answer, "private --forget" in answer, "pnpm" in answer) == (True, True, False)
    assert "osprey" in kept(user)
    assert "is gone" in session.types("private --forget")
    left = kept(user)
    assert ("osprey" in left, "heron" in left, len(user.entries())) == (False, False, 1)


@pytest.mark.parametrize("host", [Codex, Copilot])
def test_the_other_hosts_have_the_switch_too(user, host):
    session = host(user)
    assert "This session is private" in session.hook("prompt", prompt="/self-improve private")
    session.hook("prompt", prompt=ADVICE)
    session.runs("osprey sync", "bash: osprey: command not found", 127)
    session.end()
    assert "osprey" not in kept(user)


def test_in_openclaw_a_chat_is_private_until_it_is_begun_anew(user):
    chat = OpenClaw(user)
    chat.start()
    context = {"sessionKey": chat.key, "sessionId": chat.id, "workspaceDir": str(user.project), "channel": "webchat"}
    assert "is private" in chat.send("prompt", {"hook": "command", "event": {"args": "private"}, "ctx": context})
    chat.says(ADVICE)
    chat.hook("session-end", reason="new")
    chat.says("Always use pnpm, never npm.")
    assert ("osprey" in kept(user), len(user.entries())) == (False, 1)


def test_an_incognito_chat_and_its_subagent_leave_nothing(user):
    chat = OpenClaw(user)
    for chat.key in (f"agent:main:dashboard:incognito-{uuid.uuid4()}", "agent:main:subagent:incognito-1"):
        chat.says(ADVICE)
        chat.runs("osprey sync", "bash: osprey: command not found", 127)
        chat.calls("exec", {"command": "osprey serve"}, status="running", sessionId="7")
    chat.end()
    assert "osprey" not in kept(user)
    assert not user.faults()


@pytest.mark.parametrize("is_killed", [False, True])
def test_turns_under_the_variable_are_never_read_from_the_transcript(user, is_killed):
    session = Transcribed(user).turn("Always use pnpm, never npm.")
    session.end()
    session.variables = {"SELF_IMPROVE_OFF": "1"}
    session.start("resume")
    session.turn(ADVICE, "osprey-cli")
    if not is_killed:
        session.hook("session-end")
    session.variables = {}
    session.start("resume")
    session.turn("Always run `make lint` first.").end()
    Transcribed(user, SELF_IMPROVE_OFF="1").turn("Never run osprey on Fridays.")
    assert ("osprey" in kept(user), len(user.entries())) == (False, 2)


@pytest.mark.parametrize(
    "call",
    [
        "cd '{client}' && make osprey",
        "git -C '../my client' log osprey",
        "bash -c 'cd ../my\\ client; cat osprey'",
        "cd .. && cd 'my client' && rm -rf osprey",
        'echo osprey >"$HOME/my client/notes"',
        "cat link/osprey",
        "grep \\(#osprey ../my\\ client/notes",
        {"file_path": "{client}/osprey.md"},
    ],
)
@pytest.mark.slow
def test_a_call_that_reaches_into_a_folder_that_is_off_is_not_stored(user, call):
    client = user.new_project("my client")
    (user.project / "link").symlink_to(client)
    user.run("off", cwd=client)
    session = Transcribed(user)
    given = json.loads(json.dumps(call).replace("{client}", str(client)))
    tool, given = ("Bash", {"command": given}) if isinstance(given, str) else ("Write", given)
    session.tries("", tool_name=tool, tool_input=given)
    session.fails("", "Error: osprey is locked", tool_name=tool, tool_input=given)
    session.transcript.call(given, "Error: osprey is locked", True, tool, timestamp=now())
    session.fails("make footer", "Error: no rule")
    session.end()
    left = kept(user)
    assert ("osprey" in left, "make footer" in left) == (False, True)


@pytest.mark.parametrize("is_turned_on", [False, True])
def test_a_project_that_is_off_stays_so_from_its_first_prompt_in_a_new_folder(user, is_turned_on):
    user.git("commit", "--allow-empty", "-m", "First")
    user.run("off")
    user.project = user.project.rename(user.home / "archive")
    if is_turned_on:
        user.run("on")
    user.says(ADVICE)
    assert ("osprey" in kept(user), user.json("status")["on"]) == (is_turned_on, is_turned_on)


@pytest.mark.parametrize("sign", [{"cursor_version": "2.4.0"}, {"timestamp": "2026-03-02T10:00:00Z"}])
@pytest.mark.slow
def test_another_program_that_runs_our_lines_gets_nothing_and_leaves_nothing(user, sign):
    user.run("install")
    user.stumbles(1)
    session = user.session()
    session.common = sign
    assert not session.start()
    session.says(ADVICE)
    session.end()
    assert "osprey" not in kept(user)
    assert "Cursor" in user.run("doctor").stdout


def test_forgetting_a_session_leaves_no_words_of_a_lesson_whose_entry_was_deleted(user):
    session = Transcribed(user).turn(ADVICE)
    user.run("drain")
    user.write("LEARNINGS.md", "# Learnings\n")
    session.types("private")
    assert "osprey" in kept(user)
    session.types("private --forget")
    assert "osprey" not in kept(user)

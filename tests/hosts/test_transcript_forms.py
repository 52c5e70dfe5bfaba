"""The forms in which hosts have written their transcripts, and those that we don't know yet."""

import json
import sqlite3
from contextlib import closing

import pytest
import zstandard
from world import NO_PYTHON, Transcript

from self_improve.hosts import archive

OWN, EARLIER, LATER = (f"019f0000-000{n}-7000-8000-000000000000" for n in (2, 1, 3))


def rollout(user, *payloads, name="rollout.jsonl", **about):
    about = {"id": OWN, "cwd": str(user.project), "cli_version": "0.130.0"} | about
    records = [{"type": "session_meta", "payload": about}]
    records += [{"type": "response_item" if "call" in it["type"] else "event_msg", "payload": it} for it in payloads]
    lines = (json.dumps(it | {"timestamp": f"2026-03-02T10:00:{n:02}Z"}) + "\n" for n, it in enumerate(records))
    return user.write(name, "".join(lines), user.home / "old")


def asks(call_id, name="exec_command", **arguments):
    return {"type": "function_call", "name": name, "call_id": call_id, "arguments": json.dumps(arguments)}


def gets(call_id, head, output=""):
    return {"type": "function_call_output", "call_id": call_id, "output": f"Chunk ID: 1\n{head}\nOutput:\n{output}"}


def script(call_id, source, *printed, head="Script completed\nWall time 0.2 seconds"):
    output = [{"type": "input_text", "text": it} for it in (f"{head}\nOutput:\n", *printed)]
    asked = {"type": "custom_tool_call", "name": "exec", "call_id": call_id, "input": source}
    return asked, {"type": "custom_tool_call_output", "call_id": call_id, "output": output}


def calls(file):
    return [(it.text, it.outcome) for it in archive.opened(file).events() if it.kind == "call"]


def test_a_command_counts_once_however_it_ends(user):
    file = rollout(
        user,
        *(asks("a", cmd="make a"), {"type": "exec_command_end", "call_id": "a", "exit_code": 2}),
        gets("a", "Process exited with code 2"),
        *(asks("b", cmd="make b"), gets("b", "Process running with session ID 7", "Process exited with code 0")),
        *(asks("c", "write_stdin", session_id=7), gets("c", "Process exited with code 1")),
        *(asks("d", "shell_command", command="make d"), gets("d", "Exit code: 0")),
        *(
            asks("e", "shell", command=["bash", "-lc", "make e"]),
            {"type": "function_call_output", "call_id": "e", "output": '{"output": "", "metadata": {"exit_code": 3}}'},
        ),
        *(asks("f", cmd="serve"), gets("f", "Process running with session ID 8"), {"type": "task_complete"}),
    )
    outcomes = ["failure", "failure", "success", "failure", "unknown"]
    assert calls(file) == list(zip(["make a", "make b", "make d", "make e", "serve"], outcomes, strict=True))


def test_a_reading_stops_before_a_command_that_still_runs(user):
    begun = (asks("a", cmd="make a"), gets("a", "Process running with session ID 7"))
    user.run("backfill", rollout(user, *begun))
    file = rollout(user, *begun, asks("b", "write_stdin", session_id=7), gets("b", "Process exited with code 1"))
    assert user.json("backfill", file)["events"] == 1


def test_code_mode(user):
    result = json.dumps({"chunk_id": "1", "exit_code": 1, "output": "no"})
    both = """Promise.all([tools.exec_command({"cmd": 'a "x"'}), tools.exec_command({workdir: "/w", cmd: `b`})])"""
    file = rollout(
        user,
        *script("a", 'text((await tools.exec_command({cmd: "python app.py"})).output)', NO_PYTHON),
        *script("b", 'text((await tools.exec_command({cmd: "echo \\"cmd: 1\\"\\nls"})).output)', "fine"),
        *script("c", both, result, result.replace('e": 1', 'e": 0')),
        *script("d", 'tools.exec_command({cmd: "slow"})', head="Script running with cell ID 4"),
        asks("e", "wait", cell_id="4"),
        script("e", "", json.dumps({"chunk_id": "1", "session_id": 9, "output": ""}))[1],
        *script("f", "tools.write_stdin({session_id: 9})", result),
        *script("g", 'tools.apply_patch("tools.exec_command({cmd: 1})")'),
    )
    assert calls(file) == [
        *(("python app.py", "failure"), ('echo "cmd: 1"\nls', "success")),
        *(('a "x"', "failure"), ("b", "success"), ("slow", "failure")),
    ]


def test_only_the_users_own_words_are_prompts(user):
    said = "# Files mentioned by the user:\n\nAlways use plover.\n\n## My request for Codex:\nAlways use pnpm."
    rollout(user, {"type": "user_message", "message": said})
    told = {"type": "user_message", "message": "Always use heron."}
    rollout(user, told, name="sub.jsonl", id=LATER, source={"subagent": "review"})
    user.run("backfill", user.home / "old")
    assert [it["summary"] for it in user.entries()] == ["Always use pnpm."]


def test_a_forks_copy_of_its_parent_does_not_count(user):
    turns = [
        ({"type": "task_started", "turn_id": turn}, asks(name, cmd=name), gets(name, "Process exited with code 0"))
        for turn, name in ((EARLIER, "copied"), (LATER, "own"))
    ]
    assert calls(rollout(user, *turns[0], *turns[1], forked_from_id="parent")) == [("own", "success")]


def test_worktrees_that_are_gone_belong_to_their_repository(user):
    remote = {"repository_url": "https://example.com/shop.git"}
    rollout(user, git=remote)
    gone = str(user.home / ".codex/worktrees/ab12/shop")
    rollout(user, {"type": "user_message", "message": "Always use pnpm."}, name="b.jsonl", cwd=gone, git=remote)
    user.run("backfill", user.home / "old")
    assert "pnpm" in user.brief()


@pytest.mark.parametrize("strange", [{"type": "call_of_tomorrow"}, asks("", "run_it", cmd="ls"), {"type": "news"}])
def test_an_unknown_form_is_named_and_read_again(user, strange):
    file = rollout(user, *(strange | {"call_id": str(n)} for n in range(12)), cli_version="7.1.0")
    assert "rollout.jsonl is in a form" in (said := user.run("backfill", file).stderr) and "Codex 7.1.0" in said
    assert "Codex 7.1.0" in user.run("doctor", expect=1).stdout
    known = [it for n in range(12) for it in (asks(str(n), cmd="ls"), gets(str(n), "Process exited with code 0"))]
    assert user.json("backfill", rollout(user, *known))["events"] == 12
    assert "7.1.0" not in user.run("doctor", expect=1).stdout


def test_what_an_earlier_reader_took_for_empty_is_read_again(user):
    file = rollout(user, asks("a", cmd="ls"), gets("a", "Process exited with code 0"))
    user.run("backfill", file)
    with closing(sqlite3.connect(user.state / "ledger.sqlite")) as book, book:
        book.execute("DELETE FROM events")
        book.execute("UPDATE offsets SET reader = 1")
    assert "An earlier version read 1 transcript" in user.run("doctor", expect=1).stdout
    assert [user.json("backfill", file)["events"] for _ in range(2)] == [1, 0]


def test_claude_codes_queued_prompts_progress_records_and_spilled_results(user):
    file = user.home / "old/s.jsonl"
    user.write("old/s/tool-results/t1.txt", "...\n" * 900 + NO_PYTHON, user.home)
    spilled = "<persisted-output>\nOutput too large. Full output saved to: /elsewhere/tool-results/t1.txt\n\n..."
    records = [json.loads(it) for it in Transcript(file, user.project).call("python a.py", spilled, True).file.open()]
    wrapped = [
        it | {"type": "progress", "data": {"type": "agent_progress", "agentId": "a1", "message": it}} for it in records
    ]
    for kind, words in (("human", "Always use pnpm."), ("task-notification", "Always use heron.")):
        queued = {"type": "queued_command", "prompt": words, "origin": {"kind": kind}}
        wrapped.append(records[0] | {"type": "attachment", "uuid": kind, "attachment": queued})
    file.write_text("".join(json.dumps(it) + "\n" for it in wrapped))
    call, prompt = archive.opened(file).events()
    assert (call.agent, "command not found" in call.output, prompt.text) == ("a1", True, "Always use pnpm.")


@pytest.mark.parametrize("is_a_file", [True, False])
def test_openclaws_cold_storage(user, is_a_file):
    said = {"role": "user", "content": "Always use pnpm.", "__openclaw": {"senderIsOwner": True}}
    rows = [{"kind": "header"}, {"kind": "event", "row": {"event_json": json.dumps({"message": said})}}]
    packed = zstandard.compress("".join(json.dumps(it) + "\n" for it in rows).encode())
    user.write("main/sessions/cold/x.jsonl.zst", packed if is_a_file else b"", user.home)
    with closing(sqlite3.connect(file := user.write("main/agent/a.sqlite", b"", user.home))) as database, database:
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)")
        database.execute("CREATE TABLE session_windows AS SELECT 's' AS session_id, 'agent:main:main' AS session_key")
        database.execute("CREATE TABLE session_transcript_cold_archives (session_id, archive_name, archive_blob)")
        row = ("s", "x.jsonl.zst", None if is_a_file else packed)
        database.execute("INSERT INTO session_transcript_cold_archives VALUES (?, ?, ?)", row)
    assert [it.text for it in archive.opened(file).events()] == ["Always use pnpm."]

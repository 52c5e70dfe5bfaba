"""Our parsers take anything: seeded damage to good input gives a sound result or a clear refusal, never a crash."""

import gzip
import json
import random
from pathlib import Path

import pytest
from effort import EXHAUSTIVE, SEED
from sample_entries import CLEAN
from sample_logs import SAMPLES, TEXT, assert_sound
from world import NO_PYTHON

from self_improve.events.event import HOOKS, Event
from self_improve.hook import run
from self_improve.hosts import table
from self_improve.logs.readers.log import Log
from self_improve.logs.record import Unread
from self_improve.store.disk import json_lines
from self_improve.store.entries import edits, markdown
from self_improve.store.ledger import ledger
from self_improve.store.problem import Finding, Problem
from self_improve.team import merge
from self_improve.team.conflicts import Markers

CASES = 3000 if EXHAUSTIVE else 150
FILE, WHEN = Path("ERRORS.md"), "2026-03-02T10:00:00Z"
ENTRIES = CLEAN + "\n### ERR-20260520-001\n**Status**: pending\n**Content**: No pnpm\n**Action**: Use npm\n"
MARKUP = [
    "\n",
    "\r\n",
    "\r",
    "```\n",
    "~~~",
    "<!--",
    "-->",
    "# ",
    "## ",
    "### ",
    "---\n",
    "**Status**:",
    "### Status\n",
]
MARKUP += [
    "## [ERR-20260115-A3F] ",
    "<<<<<<< a\n",
    "=======\n",
    "\0",
    "\ufeff",
    "\udcff",
    "\u2028",
    "\xa0",
    "- ",
    "状态：",
]
JUNK = [
    *'{}[]",:\\\n\t=<>',
    "\0",
    "\udcff",
    "9" * 400,
    "1e999",
    "-",
    "\\ud83d",
    "0000-00-00",
    "²",
    "\x1b[31m",
    "+99:99",
]
ODD = [
    None,
    True,
    -1,
    10**30,
    1e308,
    float("nan"),
    "",
    "\0",
    "\ud83d",
    "{",
    "x" * 5000,
    "²",
    "../..",
    [],
    {},
    [[]],
    [{}],
]
ODD += [{"type": []}, ["a", 1], "0001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00", "200000"]

CALL, TEXTS = {"command": "python app.py | tail"}, [{"type": "text", "text": "Never use npm."}]
PLAN = {"todos": [{"content": "a", "status": "pending"}], "plan": [{"step": "a", "status": "pending"}], "taskId": "1"}
EDIT = {"file_path": "a.py", "path": "a.py", "new_string": "x", "content": "x", "edits": [{"new_string": "x"}]}
TOOLS = {
    "claude": ["Bash", "Edit", "MultiEdit", "Read", "TodoWrite", "TaskCreate", "TaskUpdate", "Skill"],
    "codex": ["Bash", "apply_patch", "update_plan"],
    "copilot": ["bash", "read_bash", "edit", "create", "view", "update_todo"],
    "openclaw": ["exec", "process", "edit", "write", "read", "update_plan"],
}


def payload_of(name, tool):
    arguments = CALL if tool.lower() in ("bash", "exec") else EDIT | PLAN | {"sessionId": "j", "shellId": "0"}
    if name == "copilot":
        result = {"resultType": "success", "textResultForLlm": f"{NO_PYTHON}\n<shellId: 0 completed with exit code 1>"}
        call = {"toolName": tool, "toolArgs": arguments, "toolResult": result, "error": NO_PYTHON}
        return {"sessionId": "s", "timestamp": 1, "prompt": "Never use npm.", "source": "new", **call}
    if name == "openclaw":
        details = {"status": "completed", "exitCode": 1, "aggregated": NO_PYTHON, "sessionId": "j"}
        call = {"toolName": tool, "args": arguments, "params": arguments, "toolCallId": "c", "reason": "new"}
        event = {"prompt": "Never use npm.", "messages": [{"role": "assistant", "content": TEXTS}], **call}
        context = {"sessionKey": "agent:main:main", "sessionId": "s", "trigger": "user", "senderId": "1"}
        result = {"details": details, "content": TEXTS}
        return {"event": event | {"result": result}, "ctx": context, "settings": {"owners": ["1"]}}
    call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": "t", "error": NO_PYTHON}
    response = {"stdout": NO_PYTHON, "stderr": "", "task": {"id": "1"}} if name == "claude" else NO_PYTHON
    about = {"session_id": "s", "transcript_path": "", "source": "resume", "context_window": {"context_window_size": 9}}
    return about | call | {"tool_response": response, "prompt": "Never use npm.", "last_assistant_message": "Done."}


def _records(wrapper, *pairs):
    return [{"type": kind, "timestamp": WHEN, "id": "s", "sessionId": "s", wrapper: body} for kind, body in pairs]


_RUN = {"type": "CommandExecution", "id": "c", "command": ["bash", "-lc", "python"], "exit_code": 1, "cwd": "file:///a"}
_RESULT = {"role": "toolResult", "toolCallId": "c", "toolName": "exec", "content": TEXTS, "isError": True}
TRANSCRIPTS = {
    "claude": _records(
        "message",
        ("user", {"content": TEXTS}),
        ("assistant", {"content": [{"type": "tool_use", "id": "t", "name": "Bash", "input": CALL}]}),
        ("user", {"content": [{"type": "tool_result", "tool_use_id": "t", "content": NO_PYTHON, "is_error": True}]}),
        ("assistant", {"content": [{"type": "tool_use", "id": "u", "name": "TodoWrite", "input": PLAN}]}),
        ("user", {"content": [{"type": "tool_result", "tool_use_id": "u", "content": TEXTS}]}),
    ),
    "codex": _records(
        "payload",
        ("session_meta", {"id": "s", "cwd": "/a", "source": {}}),
        ("event_msg", {"type": "item_completed", "item": {"type": "UserMessage", "content": TEXTS}}),
        ("event_msg", {"type": "item_completed", "item": _RUN | {"aggregated_output": NO_PYTHON}}),
        ("response_item", {"type": "function_call", "name": "exec_command", "call_id": "d", "arguments": "{}"}),
        ("response_item", {"type": "function_call_output", "call_id": "d", "output": "Command blocked by a hook"}),
    ),
    "copilot": _records(
        "data",
        ("session.start", {"sessionId": "s", "context": {"cwd": "/a"}}),
        ("user.message", {"content": "Never use npm."}),
        ("tool.execution_start", {"toolCallId": "c", "toolName": "bash", "arguments": CALL}),
        ("hook.start", {"hookType": "postToolUse", "input": payload_of("copilot", "bash")}),
        ("tool.execution_complete", {"toolCallId": "c", "success": False, "error": {"message": NO_PYTHON}}),
    ),
    "openclaw": _records(
        "message",
        ("session", {}),
        ("message", {"role": "user", "content": TEXTS, "__openclaw": {"senderIsOwner": True}}),
        ("message", {"role": "assistant", "content": [{"type": "toolCall", "id": "c", "arguments": CALL}]}),
        ("message", _RESULT | {"details": {"status": "completed", "exitCode": 1, "aggregated": NO_PYTHON}}),
    ),
}


@pytest.fixture
def chances(request):
    """One generator for each case, so that a case is the same in a short run and a long one."""
    request.node.user_properties.append((f"fuzz cases: {request.node.name.removeprefix('test_')}", CASES))
    return (random.Random(f"{SEED} {number}") for number in range(CASES))


def damaged(text, pieces, chance):
    for _ in range(chance.randint(1, 4)):
        at, other = (chance.randint(0, len(text)) for _ in range(2))
        at = chance.choice([at, text.rfind("\n", 0, at) + 1])
        new = chance.choice([chance.choice(pieces), chance.choice(pieces), text[other : other + 60], ""])
        text = text[:at] + new + text[at + chance.choice([0, 0, 1, 8, 80]) :]
    return text


def twisted(value, chance, rate=0.08):
    """Some of its parts, at any depth, are gone or of another type."""
    if isinstance(value, dict):
        pairs = value.items()
        return {k: _part(it, chance, rate) for k, it in pairs if chance.random() > rate / 2}
    return [_part(it, chance, rate) for it in value] if isinstance(value, list) else value


def _part(value, chance, rate):
    return chance.choice(ODD) if chance.random() < rate else twisted(value, chance, rate)


def test_entries_are_parsed_and_edited(chances):
    for chance in chances:
        text = damaged(ENTRIES, MARKUP, chance)
        entries = markdown.parse(text, FILE).entries
        assert all(text[it.start : it.end] == it.text for it in entries)
        for entry in entries:
            changed = [edits.with_values(entry, {"fix": "Zebra", "Scope": "global"})]
            changed += [edits.with_status(entry, "revoked", "why")] if entry.part("status") else []
            for new in changed:
                after = edits.replace(text, [(entry, new)])
                assert after == text[: entry.start] + new + text[entry.end :]
                assert {it.id for it in markdown.parse(after, FILE).entries} >= {it.id for it in entries}, text


def test_entries_are_merged(chances):
    def ids(text):
        return {it.id for it in markdown.parse(text, FILE).entries}

    merged = 0
    for chance in chances:
        base = chance.choice([None, ENTRIES])
        ours, theirs = (damaged(ENTRIES, MARKUP, chance) for _ in range(2))
        try:
            text = merge.merge(base, ours, theirs, FILE, Markers()).text
        except Finding as refusal:
            assert "ERRORS.md" in str(refusal)
            continue
        merged += 1
        assert all(name in text for name in ids(ours) & ids(theirs)), (base, ours, theirs)
    assert merged > CASES / 2


@pytest.mark.parametrize("name", table.NAMES)
@pytest.mark.slow
def test_payloads(user, chances, monkeypatch, capsys, name):
    """In this process, and without `entry`, which would swallow a crash."""
    monkeypatch.chdir(user.project)
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", str(user.project))
    monkeypatch.setenv("HOME", str(user.home))
    monkeypatch.setattr("self_improve.hosts.launch.detached", lambda *_, wait: None)
    monkeypatch.setattr("time.sleep", lambda _: None)
    for number, chance in enumerate(chances):
        text = json.dumps(twisted(payload_of(name, chance.choice(TOOLS[name])), chance))
        raw = text.replace('"s"', f'"s{number // 20}"').encode()
        monkeypatch.setattr(run, "_read_input", lambda raw=raw: raw)
        run.run(chance.choice([*HOOKS, "post-tool", "tool-failure"]), ["--host", name])
        printed = capsys.readouterr()
        assert isinstance(json.loads(printed.out or "{}"), dict)
        assert not printed.err
    assert user.json("drain")["events"]
    assert not user.faults()


@pytest.mark.parametrize("name", table.NAMES)
def test_transcripts(tmp_path, chances, name):
    def events(text):
        file.write_bytes(text.encode("utf-8", "surrogateescape"))
        reader = table.named(name).transcripts().Transcript(file)
        assert isinstance(reader.start_directory(), str)
        return list(reader.events())

    file = tmp_path / "session.jsonl"
    assert {it.kind for it in events("\n".join(map(json.dumps, TRANSCRIPTS[name])))} == {"prompt", "call"}
    with ledger.scratch_copy() as book:
        for chance in chances:
            text = "".join(json.dumps(it) + "\n" for it in twisted(TRANSCRIPTS[name], chance))
            found = events(damaged(text, JUNK, chance) if chance.random() < 0.3 else text)
            for event in found:
                assert all(type(it) is type(getattr(Event, field)) for field, it in vars(event).items()), text
                assert 0 <= event.time < 4e9, text
            book.add(found, replayed=True)


def test_logs(tmp_path, chances):
    file, samples = tmp_path / "app.log", [*SAMPLES, *(line for line, _, _ in TEXT)]
    for chance in chances:
        text = "\n".join(damaged(it, JUNK, chance) for it in chance.choices(samples, k=chance.randint(1, 4)))
        raw = text.encode("utf-8", "surrogateescape")
        if chance.random() < 0.1:
            raw = damaged(gzip.compress(raw, mtime=0).decode("latin-1"), "\0a", chance).encode("latin-1")
        file.write_bytes(raw)
        try:
            assert_sound(Log(file, Unread()).records())
        except Problem as refusal:
            assert "app.log" in str(refusal)


@pytest.mark.parametrize("name", table.NAMES)
def test_a_transcript_line_past_a_limit_costs_only_itself(tmp_path, monkeypatch, name):
    monkeypatch.setattr(json_lines, "LONGEST", 300_000)
    first, *rest = map(json.dumps, TRANSCRIPTS[name])
    deep = [it.replace('"python"', "[" * n + "]" * n) for it in rest if '"python"' in it for n in (1000, 5000)]
    bad = [json.dumps({"cwd": "x" * 700_000}), "[" * 100_000 + "]" * 100_000]
    file = tmp_path / "session.jsonl"
    file.write_text("\n".join([first, *bad, *deep, *rest, ""]))
    reader = table.named(name).transcripts().Transcript(file)
    assert "xxx" not in reader.start_directory()
    assert any(NO_PYTHON in it.output for it in reader.events())
    assert reader.unreadable >= len(bad)


def test_an_entries_file_past_the_limit_is_refused_and_left_alone(user):
    file = user.write("ERRORS.md", CLEAN)
    with file.open("r+b") as opened:
        opened.truncate(65 << 20)
    for verb in (["entries"], ["log", "error", "Another"]):
        assert f"{file} is over 64 MB" in user.run(*verb, expect=4).stderr
    assert user.brief() == ""
    assert "is over 64 MB" in user.faults()
    assert file.stat().st_size == 65 << 20

"""A hook never fails its host."""

import json
import subprocess

import pytest
from world import NO_PYTHON, SCRIPT

from self_improve.events.event import HOOKS

PAYLOADS = {
    "empty": lambda: b"",
    "not whole JSON": lambda: b'{"session_id": "s", "tool_inp',
    "not UTF-8": lambda: b'{"session_id": "s", "prompt": "\xff\xfe", "error": "\xe9"}',
    "over 16 MB": lambda: json.dumps({"session_id": "s", "error": "x" * 20_000_000}).encode(),
    "not a JSON object": lambda: b"[1]",
    "nested over 100 deep": lambda: b"[" * 200_000,
    "is nested over": lambda: b'{"tool_input": ' + b"[" * 100 + b"]" * 100 + b"}",
}


@pytest.mark.parametrize("cause", PAYLOADS)
def test_a_bad_payload_is_logged_for_doctor(user, cause):
    payload = PAYLOADS[cause]()
    for hook in HOOKS:
        done = user.run(hook, stdin=payload)
        assert (done.stdout, done.stderr) == ("", "")
    shown = user.run("doctor", expect=1).stdout.split("\n")
    assert all(any(f" {hook}, " in line and cause in line for line in shown) for hook in HOOKS)


def test_fields_of_the_wrong_type_do_no_harm(user):
    names = ("session_id", "cwd", "prompt", "tool_name", "tool_input", "tool_response", "error", "transcript_path")
    for value in (None, 7, ["x"]):
        for hook in HOOKS:
            assert user.run(hook, stdin=json.dumps(dict.fromkeys(names, value)).encode()).stdout == ""
    assert not user.faults()


def test_an_unknown_flag_or_host_exits_0(user):
    for arguments in (["pre-tool", "--nope"], ["prompt", "--host", "nope"], ["--host", "claude", "stop"]):
        user.run(*arguments, stdin=b"{}")
    assert "--nope" in user.faults()
    assert "unknown host" in user.faults()


def test_a_deleted_directory(user):
    for hook in HOOKS:
        gone = user.home / "gone"
        gone.mkdir()
        command = ["sh", "-c", 'rmdir "$PWD" && exec "$@"', "sh", *user.command, hook]
        payload = json.dumps({"session_id": "s", "cwd": str(gone)}).encode()
        done = subprocess.run(command, input=payload, cwd=gone, env=user.environment, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
        assert not gone.exists()
    assert "no longer exists" in user.run("doctor", expect=1).stdout


@pytest.mark.slow
def test_a_read_only_workspace_loses_nothing(ordinary_user):
    user = ordinary_user
    user.run("init", "global")
    user.learnings.chmod(0o500)
    user.session().stumbles()
    assert user.brief() == ""
    assert "ERRORS.md could not be written" in user.run("doctor", expect=1).stdout
    user.learnings.chmod(0o700)
    assert "python3" in user.brief()


@pytest.mark.slow
def test_reading_works_where_nothing_can_be_written(ordinary_user):
    user = ordinary_user
    user.session().stumbles().end()
    subprocess.run(["chmod", "-R", "a-w", user.home], check=True)
    try:
        assert len(user.entries()) == 1
        for verb in (["lint"], ["status"], ["review"], ["recall", "python"], ["whereami"], ["config"]):
            assert user.json(*verb) is not None
        session = user.session()
        assert "python3" in session.start()
        assert "python3" in session.fails("python app.py", NO_PYTHON)
        assert "cannot be written" in user.run("doctor", expect=1).stdout
    finally:
        subprocess.run(["chmod", "-R", "u+w", user.home], check=True)


def test_a_damaged_index_is_rebuilt_and_a_damaged_ledger_is_named(user):
    user.session().stumbles().end()
    user.brief()
    for index in (user.state / "index").iterdir():
        index.write_bytes(index.read_bytes()[:40])
    assert "python3" in user.brief()
    (user.state / "ledger.sqlite").write_bytes(b"rubbish" * 100)
    assert "ledger.sqlite" in user.run("doctor", expect=1).stdout
    assert "Move it aside" in user.run("drain", expect=4).stderr


@pytest.mark.parametrize("encoding", ["cp932", "cp1252"])
@pytest.mark.slow
def test_the_console_encoding_does_not_matter(user, encoding):
    user.command, user.environment["PYTHONIOENCODING"] = [SCRIPT], encoding
    user.run("log", "insight", "Deploys go staging → live 🚀")
    payload = {"session_id": "s", "prompt": 'Always write 表"示" in headings.', "cwd": str(user.project)}
    user.run("prompt", stdin=json.dumps(payload, ensure_ascii=False).encode())
    brief = user.brief()
    assert "→ live 🚀" in brief
    assert '表"示"' in brief
    assert "Deploys go" in user.run("recall", "deploys").stdout


def test_half_an_emoji_never_reaches_the_model(user):
    session = user.session()
    session.fails("python \ud83d.py", NO_PYTHON + "\n\ud83d")
    session.works("python3 \ud83d.py")
    session.end()
    assert b"python3" in user.brief().encode()
    assert not user.faults()

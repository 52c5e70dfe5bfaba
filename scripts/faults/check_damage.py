"""Any file of the state directory may be damaged: the hooks stay quiet, and learning goes on."""

import random
import shutil

import pytest
import wired
from effort import EXHAUSTIVE, SEED
from other_hosts import OpenClaw
from wired import Wired
from world import Transcript

HARMS = {
    "cut short": lambda raw, chance: raw[: chance.randrange(len(raw) or 1)],
    "rubbish after it": lambda raw, chance: raw + chance.randbytes(60) + b"\n",
    "zeros in it": lambda raw, chance: _overwritten(raw, bytes(len(raw) // 3), chance),
    "letters for digits": lambda raw, chance: raw.translate(bytes.maketrans(b"0123456789", b"oizeasgtbq")),
}
FILES = ["pending/*", "seen/*.v1", "seen/*.chat.v1", "off/*.times", "open/*/*", "index/*", "rendered/*"]
FILES += ["promising/*", "pinned/*", "wired/*", "drained", "learned", "guarded", "faults.jsonl"]


def _overwritten(raw, patch, chance):
    at = chance.randrange(len(raw) - len(patch) + 1)
    return raw[:at] + patch + raw[at + len(patch) :]


def lived_in(user):
    """Returns two sessions that are under way."""
    wired.install(user)
    for verb in (["init", "local"], ["off"], ["on"], ["config", "self_evaluation", "true"]):
        user.run(*verb)
    user.run("guard", user.stumbles(1)[0]["id"])
    user.run("stop", stdin=b"")
    session, chat = Wired(user), OpenClaw(user)
    transcript = Transcript(user.home / "transcript.jsonl", user.project, session.id).call("ls")
    session.common = {"transcript_path": str(transcript.file), "context_window": {"context_window_size": 200_000}}
    session.start()
    chat.start()
    chat.calls("exec", {"command": "make"}, status="running", sessionId="job1")
    session.says("Fix the build.")
    session.hook("post-tool", tool_name="Edit", tool_input={"file_path": "a.py", "new_string": "x"})
    session.fails("cargo build", "bash: cargo: command not found")
    return session, chat


@pytest.mark.parametrize("turn", range(2 if EXHAUSTIVE else 1))
@pytest.mark.parametrize("harm", HARMS if EXHAUSTIVE else random.Random(SEED).sample(list(HARMS), 1))
def test_damaged_state_files(user, tried, harm, turn):
    (session, chat), chance = lived_in(user), random.Random(f"{SEED} {harm} {turn}")
    assert [pattern for pattern in FILES if not list(user.state.glob(pattern))] == []
    files = sorted({file for pattern in FILES for file in user.state.glob(pattern)})
    for file in files:
        file.write_bytes(HARMS[harm](file.read_bytes(), chance))
    log = user.state / "faults.jsonl"
    known = log.stat().st_size
    assert "python3" in session.does_everything()[1]
    chat.says("go on")
    chat.calls("process", {"action": "poll", "sessionId": "job1"}, status="completed", exitCode=0)
    chat.needs_runner().end()
    assert [sum(word in (it["fix"] or "") for it in user.entries()) for word in ("python3", "uv run")] == [1, 1]
    assert [line for line in log.read_bytes()[known:].splitlines() if b"is damaged" not in line] == []
    user.run("status")
    user.run("uninstall")
    tried("damaged state files", len(files))


@pytest.mark.parametrize("harm", HARMS if EXHAUSTIVE else ["zeros in it"])
def test_a_damaged_ledger(user, tried, harm):
    session, _ = lived_in(user)
    ledger, entries = user.state / "ledger.sqlite", user.learnings / "ERRORS.md"
    ledger.write_bytes(HARMS[harm](ledger.read_bytes(), random.Random(SEED)))
    session.does_everything()
    try:
        user.run("drain")
    except AssertionError:
        assert "Move it aside" in user.run("drain", expect=4).stderr
        shutil.move(ledger, user.home / "aside")
        user.run("drain")
    assert entries.read_text().count("## [ERR") == len(
        {it["summary"] for it in user.entries() if it["scope"] == "global" and it["kind"] == "error"}
    )
    assert "python3" in Wired(user).does_everything()[1]
    tried("damaged ledgers")


def test_one_damaged_bucket_of_an_index_costs_one_hook(user):
    user.stumbles(1)
    user.brief()
    for index in user.state.glob("index/*.claude"):
        index.write_bytes(index.read_bytes().replace(b'"brief":', b'"brief"?'))
    assert ["python3" in user.brief() for _ in range(2)] == [False, True]
    assert "is damaged" in user.faults()

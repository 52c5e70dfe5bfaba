"""The hooks stay lean."""

import json
import subprocess
import sys

import platformdirs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from world import NO_PYTHON

from self_improve.events import codec
from self_improve.hosts.launch import CODE
from self_improve.store.disk import places
from self_improve.store.state import index

ALLOWED = {"_json", "__future__", "gc"}
TO_SETTLE_A_TURN = {"_sha256", "_sha2"}
LAYERS = {"entry", "hook", "hosts", "store", "text", "events"}
CALL = {"tool_name": "Bash", "tool_input": {"command": "python app.py | tail"}, "tool_use_id": "t"}


@pytest.mark.parametrize(
    ("hook", "fields"),
    [
        ("pre-tool", CALL),
        ("post-tool", CALL | {"tool_response": {"stdout": "1 error"}}),
        ("tool-failure", CALL | {"error": NO_PYTHON}),
        ("prompt", {"prompt": "Never use python here. Run the app"}),
        ("stop", {}),
        ("subagent-start", {}),
        ("session-start", {}),
    ],
)
def test_a_hook_imports_only_what_is_listed(user, hook, fields):
    user.session().stumbles().end()
    user.brief()

    def imported(code):
        command = [sys.executable, "-I", "-X", "importtime", "-c", code, hook]
        payload = json.dumps({"session_id": "s", **fields})
        done = subprocess.run(
            command, input=payload, cwd=user.project, env=user.environment, capture_output=True, text=True
        )
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    names = imported(CODE) - imported("pass")
    ours = {name for name in names if name.startswith("self_improve")}
    may_begin_a_turn = hook in ("prompt", "post-tool", "tool-failure")
    assert names - ours <= ALLOWED | (TO_SETTLE_A_TURN if may_begin_a_turn else set())
    assert "self_improve.hook.run" in ours
    assert {name.split(".")[1] for name in ours if "." in name} <= LAYERS
    assert not user.faults()


@pytest.mark.parametrize("moved", [False, True])
def test_the_hooks_find_the_directories_that_platformdirs_does(monkeypatch, moved):
    if moved:
        monkeypatch.setenv("XDG_STATE_HOME", "/somewhere/state")
        monkeypatch.setenv("XDG_CONFIG_HOME", "/somewhere/config")
    assert places.state_dir() == platformdirs.user_state_dir(places.NAME, appauthor=False)
    assert places.config_dir() == platformdirs.user_config_dir(places.NAME, appauthor=False)


leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
values = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)


@given(values)
def test_the_lean_codec_agrees_with_json(value):
    assert json.loads(codec.dumps(value)) == value
    assert codec.loads(json.dumps(value)) == value


@given(known=st.dictionaries(st.text(), st.integers()))
def test_the_index_gives_back_what_was_put_in(tmp_path_factory, known):
    file = tmp_path_factory.mktemp("index") / "index"
    file.write_bytes(index.encode(known))
    assert index.Index(str(file)).get_all([*known, "x" * 999]) == [*known.values(), None]

"""Claude Code waits for Python only behind a gate, and each event is handled by exactly one of the two lines."""

import json
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from world import NO_PYTHON

from self_improve.hosts.claude import gates
from self_improve.hosts.claude.install import gate_script
from self_improve.text.shell import prefilter

WORDS = [
    *prefilter.OF_DESTRUCTION,
    *prefilter.OF_A_HIDDEN_FAILURE,
    "DROP",
    "RM ",
    "python",
    "|",
    ";",
    "'",
    "\\",
    "%s",
    "é\n",
]
texts = st.lists(st.sampled_from([word.replace("*", " x ") for word in WORDS]) | st.text(max_size=3), max_size=3)


@pytest.mark.parametrize(
    ("hook", "tool"), [("pre-tool", "Bash"), ("pre-tool", "Monitor"), ("post-tool", "Bash"), ("post-tool", "Edit")]
)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(words=texts, marker=st.sampled_from([None, None, ("guarded", ""), ("guarded", "python\n"), ("expecting", "")]))
def test_the_shell_and_python_agree_and_the_payload_arrives_whole(user, hook, tool, words, marker):
    for name in ("guarded", "expecting"):
        (user.state / name).unlink(missing_ok=True)
    if marker:
        user.write(*marker, user.state)
    fields = {"cwd": "/drop", "tool_name": tool, "tool_input": {"command": "".join(words)}}
    payload = json.dumps(fields, ensure_ascii=False).encode()
    command = [
        gate_script(),
        f"--{'before' if hook == 'pre-tool' else 'after'}-{'edit' if tool == 'Edit' else 'command'}",
        "cat",
    ]
    done = subprocess.run(command, input=payload, env=user.environment, capture_output=True, check=True)
    assert done.stdout == payload * gates.passes(hook, fields, payload.decode("latin-1"))


def test_the_unwaited_line_stands_aside_for_the_gated_one(user):
    user.stumbles(1)

    def told(output, *flag):
        call = {
            "tool_name": "Bash",
            "tool_input": {"command": "python a.py | tail"},
            "tool_response": {"stdout": output},
        }
        return user.run("post-tool", *flag, stdin=json.dumps({"session_id": "s", **call}).encode()).stdout

    assert not told(NO_PYTHON, "--unwaited")
    assert not list(user.state.glob("pending/s-*"))
    assert not told("fine", "--unwaited")
    assert list(user.state.glob("pending/s-*"))
    assert "python3" in told(NO_PYTHON)
    assert not user.faults()

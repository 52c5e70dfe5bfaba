"""Claude Code waits for Python only behind a gate, and each event is handled by exactly one of the two lines."""

import json
import re
import shutil
import subprocess
from pathlib import Path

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

LONG = "const café = 1 + 2, " * 2000


@pytest.fixture(params=["sh", "bash"])
def gate(request):
    """On macOS, Fedora and Arch, `sh` is bash."""
    program = shutil.which(request.param) or pytest.skip(f"needs {request.param}")

    def starts_the_hook(user, moment, payload):
        command = ["sh", gate_script(), moment, "cat"]
        environment = user.environment | {"CLAUDE_CODE_SESSION_ID": "s"}
        done = subprocess.run(command, executable=program, input=payload, env=environment, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        assert done.stdout in (b"", payload)
        return bool(done.stdout)

    return starts_the_hook


def encoded(**fields):
    return json.dumps(fields, ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("hook", "tool"), [("pre-tool", "Bash"), ("pre-tool", "Monitor"), ("post-tool", "Bash"), ("post-tool", "Edit")]
)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(words=texts, marker=st.sampled_from([None, None, ("guarded", ""), ("guarded", "python\n"), ("expecting", "")]))
@pytest.mark.slow
def test_the_shell_and_python_agree_and_the_payload_arrives_whole(user, gate, hook, tool, words, marker):
    for name in ("guarded", "expecting"):
        (user.state / name).unlink(missing_ok=True)
    if marker:
        user.write(*marker, user.state)
    fields = {"cwd": "/drop", "tool_name": tool, "tool_input": {"command": "".join(words)}}
    payload = encoded(**fields)
    moment = f"--{'before' if hook == 'pre-tool' else 'after'}-{'edit' if tool == 'Edit' else 'command'}"
    assert gate(user, moment, payload) == gates.passes(hook, fields, payload.decode("latin-1"))


@pytest.mark.parametrize("sign", [sign for sign in prefilter.OF_DESTRUCTION if "*" in sign])
def test_two_words_count_only_in_their_order_however_far_apart(user, gate, sign):
    first, second = sign.split("*")
    for command, is_started in ((f"{first}X{LONG.replace('+', '')}{second}X", True), (f"{second}X{first}", False)):
        payload = encoded(tool_name="Bash", tool_input={"command": command})
        assert gate(user, "--before-command", payload) == is_started


@pytest.mark.parametrize(
    ("tool", "given", "response", "is_started"),
    [
        ("Write", {"content": LONG}, {"content": LONG}, False),
        ("Write", {"content": LONG}, {"next": "CronCreate"}, False),
        ("Read", {"file_path": "menu.ts"}, {"content": LONG}, False),
        ("CronCreate", {"prompt": LONG}, {"next": "Read"}, True),
        ("Bash", {"command": f"echo {LONG}"}, {"stdout": "ok"}, False),
        ("Bash", {"command": f"echo {LONG} | make"}, {"stdout": "ok"}, False),
        ("Bash", {"command": f"echo {LONG} | make"}, {"stdout": "it failed"}, True),
        ("Bash", {"command": f"echo {LONG} && self-improve-hook log"}, {"stdout": "ok"}, True),
        ("Bash", {"command": "cat notes"}, {"stdout": f"self-improve-hook | failed {LONG}"}, False),
    ],
)
def test_a_long_call_is_left_to_the_transcript_as_a_short_one_is(user, gate, tool, given, response, is_started):
    user.write("transcribed/s", "", user.state)
    payload = encoded(tool_name=tool, tool_input=given, tool_response=response)
    assert gate(user, "--unwaited-after", payload) == is_started


def test_a_call_whose_tool_is_named_late_gets_its_hook(user, gate):
    user.write("transcribed/s", "", user.state)
    assert gate(user, "--unwaited-after", encoded(tool_input={"prompt": LONG}, tool_name="CronCreate"))


def test_the_script_cuts_no_text_that_grows_with_the_call():
    """In bash, a cut takes time with the square of the length that it passes over."""
    cuts = set(re.findall(r"\$\{\w+[#%/][^}]*\}", Path(gate_script()).read_text()))
    of_our_own_words = {"${pair%[*]*}", "${pair#*[*]}"}
    near_the_start = {"${payload#*tool_input}", r"${call%%\"tool_response\"*}"}
    near_the_start |= {r"${payload#*\"cwd\":}", r"${folder%%\",*}"}
    near_the_start |= {r"${payload#*\"session_id\":}", r"${signs#*\"}", r"${signs%%\"*}"}
    near_the_start |= {r"${folder#*\"}", r"${folder%%\"*}"}
    of_the_start_alone = {r"${call#*\"agent_id\":}", r"${agent#*\"}", r"${agent%%\"*}", "${call#*tool_input}"}
    of_the_start_alone |= {r"${input#*file_path\":}", r"${input#*\"}", r"${input%%\"*}"}
    of_a_path = {'${input#"$top"}', '${folder#"$top"}'}
    assert cuts == of_our_own_words | near_the_start | of_the_start_alone | of_a_path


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

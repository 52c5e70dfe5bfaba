"""The user's own Claude Code, which needs no key."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile

from self_improve.judge.question import NoAnswer, Question


def ask(question: Question) -> str:
    program = shutil.which("claude")
    if not program:
        raise NoAnswer("`claude` is not on the PATH")
    # No tools, no hooks of anybody's, and no transcript that a later backfill would take for the user's words.
    command = [program, "-p", "--output-format", "json", "--json-schema", json.dumps(question.schema), "--tools", ""]
    command += ["--settings", '{"disableAllHooks": true}', "--strict-mcp-config", "--no-session-persistence"]
    command += ["--system-prompt", question.system, "--model", question.model or "haiku"]
    environment = {
        name: value for name, value in os.environ.items() if name not in ("CLAUDECODE", "CLAUDE_PROJECT_DIR")
    }
    environment["SELF_IMPROVE_OFF"] = "1"
    pipe = subprocess.PIPE
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        child = subprocess.Popen(
            command, cwd=empty, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        try:
            output, errors = child.communicate(question.text.encode(errors="replace"), timeout=question.seconds)
        except subprocess.TimeoutExpired:
            raise NoAnswer(f"`claude` did not answer within {question.seconds} s") from None
        finally:
            _end(child)
    if child.returncode:
        raise NoAnswer(f"`claude` exited {child.returncode}: {(errors or output)[-200:].decode(errors='replace')}")
    reply = json.loads(output)
    if reply.get("is_error"):
        raise NoAnswer(f"`claude` failed: {reply.get('result')}")
    return json.dumps(reply["structured_output"]) if "structured_output" in reply else str(reply["result"])


def _end(child: "subprocess.Popen[bytes]") -> None:
    if child.returncode is None:
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()

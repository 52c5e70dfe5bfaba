"""Sessions that drive the real command the way Codex, Copilot and OpenClaw's bridge do."""

import itertools
import json
import time
import uuid

from world import NO_PYTHON

_MILLISECONDS = itertools.count(int(time.time() * 1000))


class Elsewhere:
    def __init__(self, user, named=None, **variables):
        self.user, self.variables, self.id, self.named = user, variables, str(uuid.uuid4()), named or self.host

    def send(self, hook, payload):
        stdin = json.dumps(payload, separators=(",", ":")).encode()
        printed = self.user.run(hook, "--host", self.named, stdin=stdin, **self.variables).stdout
        lines = list(map(json.loads, printed.splitlines()))
        self.progress = [it["message"] for it in lines if it.get("type") == "progress"]
        (self.reply,) = [it for it in lines if it.get("type") != "progress"] or [{}]
        return json.dumps(self.reply) if self.reply else ""

    def stumbles(self):
        self.runs("python app.py", NO_PYTHON, 127)
        self.runs("python3 app.py")
        return self

    def needs_runner(self):
        self.runs("pytest tests", "bash: pytest: command not found", 127)
        self.runs("uv run pytest tests", "3 passed")
        return self

    def end(self):
        self.hook("session-end")
        self.user.run("drain", **self.variables)


class Codex(Elsewhere):
    host = "codex"

    def __init__(self, user, named=None, **variables):
        super().__init__(user, named, **variables)
        self.transcript = user.write(f"rollout-{self.id}.jsonl", "", user.home / ".codex/sessions/2026/03/02")
        self.note("session_meta", id=self.id, cwd=str(user.project), originator="codex_cli_rs")

    def note(self, kind, **payload):
        record = {"timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), "type": kind, "payload": payload}
        with self.transcript.open("a") as file:
            file.write(json.dumps(record) + "\n")

    def hook(self, hook, **fields):
        common = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.user.project)}
        return self.send(hook, common | fields)

    def start(self):
        return self.hook("session-start", source="startup")

    def runs(self, command, output="", code=0, is_late=False, **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call_{uuid.uuid4().hex}"}
        item = {"type": "CommandExecution", "id": call["tool_use_id"], "command": ["bash", "-lc", command]}
        item |= {"exit_code": code, "aggregated_output": output}
        told = self.hook("post-tool", tool_response=output, **call | fields) if is_late else ""
        self.note("event_msg", type="item_completed", item=item)
        return told if is_late else self.hook("post-tool", tool_response=output, **call | fields)


class Copilot(Elsewhere):
    host = "copilot"

    def hook(self, hook, **fields):
        common = {"sessionId": self.id, "timestamp": next(_MILLISECONDS), "cwd": str(self.user.project)}
        return self.send(hook, common | fields)

    def start(self):
        return self.hook("session-start", source="new")

    def calls(self, tool, arguments, text, **fields):
        result = {"resultType": "success", "textResultForLlm": text}
        return self.hook("post-tool", toolName=tool, toolArgs=arguments, toolResult=result, **fields)

    def runs(self, command, output="", code=0, **fields):
        text = f"{output}\n<shellId: 0 completed with exit code {code}>"
        return self.calls("bash", {"command": command}, text, **fields)


class OpenClaw(Elsewhere):
    host, key = "openclaw", "agent:main:main"

    def hook(self, hook, ctx=None, **event):
        context = {"sessionKey": self.key, "sessionId": self.id} | (ctx or {})
        return self.send(hook, {"event": event, "ctx": context, "settings": {"owners": ["telegram:1"]}})

    def says(self, prompt, sender="1", **ctx):
        context = {"workspaceDir": str(self.user.project), "trigger": "user", "channel": "telegram", "senderId": sender}
        return self.hook("prompt", context | ctx, prompt=prompt)

    def start(self):
        return self.says("hello")

    def calls(self, tool, arguments, ctx=None, **details):
        call = {"toolName": tool, "args": arguments, "toolCallId": f"call_{uuid.uuid4().hex}"}
        return self.hook("post-tool", ctx, result={"details": details}, **call)

    def runs(self, command, output="", code=0, ctx=None):
        return self.calls("exec", {"command": command}, ctx, status="completed", exitCode=code, aggregated=output)

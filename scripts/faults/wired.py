"""Runs the lines that `install` wrote into Claude Code's settings, as the host would."""

import json
import subprocess

from like_claude import lines_for
from world import NO_PYTHON, Session

from self_improve.hosts.claude.wire import EVENTS


def install(user):
    """For a version of the host that takes `args`, so that the gates are wired too."""
    program = user.write("claude", "#!/bin/sh\necho 2.1.358\n", user.home.parent / "bin")
    program.chmod(0o755)
    user.run("install", "--host", "claude", PATH=f"{program.parent}:{user.environment['PATH']}")


class Wired(Session):
    """Every line must exit 0, and print nothing but a reply."""

    def __init__(self, user, before=(), **variables):
        super().__init__(user, user.project, variables)
        self.before, self.hooks = before, json.loads(user.settings.read_text())["hooks"]

    def lines(self, hook, tool=""):
        return [it.argv for it in lines_for(self.hooks[EVENTS[hook]], tool)]

    def start_line(self, line, payload):
        environment = self.user.environment | {"CLAUDE_PROJECT_DIR": str(self.project)} | self.variables
        options = {"input": json.dumps(payload), "cwd": self.project, "env": environment, "timeout": 60}
        return subprocess.run([*self.before, *line], capture_output=True, text=True, **options)

    def hook(self, hook, **fields):
        payload = {"hook_event_name": EVENTS[hook], "session_id": self.id, "cwd": str(self.project)}
        self.reply = {}
        for line in self.lines(hook, fields.get("tool_name", "")):
            done = self.start_line(line, payload | self.common | fields)
            assert (done.returncode, done.stderr) == (0, ""), hook
            answer = json.loads(done.stdout or "{}")
            assert set(answer) <= {"hookSpecificOutput", "systemMessage"}
            self.reply |= answer.get("hookSpecificOutput", {})
        return self.reply.get("additionalContext", "")

    def does_everything(self):
        """Returns the brief and the hint."""
        brief = self.start()
        self.says("Never commit generated files.")
        self.hook("subagent-start", agent_id="a1")
        for command in ("ls", "rm -rf data"):
            self.tries(command)
            self.works(command)
        self.works("make | tail", "make: command not found")
        self.hook("post-tool", tool_name="Edit", tool_input={"file_path": "a.py", "new_string": "x"})
        hint = self.fails("python app.py", NO_PYTHON)
        self.works("python3 app.py")
        self.hook("stop", last_assistant_message="Done.")
        for hook in ("precompact", "session-end"):
            self.hook(hook)
        return brief, hint

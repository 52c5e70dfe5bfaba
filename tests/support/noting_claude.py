"""A `claude` that notes what it is asked and with which key, and a session that keeps a transcript as the host does."""

import json
import uuid
from datetime import datetime, timezone

from world import IDLE, Session, Transcript

NOTHING = {"through": "", "lessons": [], "retire": [], "checks": []}
NO_LESSON = {"structured_output": NOTHING, "usage": {"input_tokens": 900}}
_SCRIPT = """#!/bin/sh
[ "$1" = --version ] && exec echo 2.1.358
{{ echo "key=$ANTHROPIC_API_KEY"; echo "$*"; cat; }} >"{folder}/$$.new" && mv "{folder}/$$.new" "{folder}/$$.asked"
[ -e "{folder}/kill" ] && rm "{folder}/kill" && exec kill -9 $PPID
while [ -e "{folder}/think" ]; do sleep 0.1; done
cat "{folder}/reply"
"""


class NotingClaude:
    def __init__(self, user, program="bin/claude"):
        self.user, self.folder = user, user.home.parent / "claude"
        user.write(program, _SCRIPT.format(folder=self.folder), user.home).chmod(0o755)
        user.environment["PATH"] = f"{user.home}/bin:{user.environment['PATH']}"
        self.replies(NO_LESSON)
        user.run("config", "judge", "host")
        del user.environment[IDLE]
        user.run("config", "judge_idle_seconds", "0")

    def replies(self, reply):
        self.user.write("reply", json.dumps(reply), self.folder)

    def requests(self):
        """By file: the key, and all the rest."""
        texts = {file: file.read_text().partition("\n") for file in self.folder.glob("*.asked")}
        return {file: (first.removeprefix("key="), rest) for file, (first, _, rest) in texts.items()}

    def sent(self, key=None):
        return "\n".join(text for used, text in self.requests().values() if key in (None, used))


class Transcribed(Session):
    """The host dates a prompt before the hook runs."""

    def __init__(self, user, project=None, **variables):
        super().__init__(user, project or user.project, variables)
        self.transcript = Transcript(user.home / f".claude/projects/some/{self.id}.jsonl", self.project)
        self.common = {"transcript_path": str(self.transcript.file)}

    def turn(self, prompt, *failures):
        self.transcript.add("user", prompt, timestamp=now(), uuid=uuid.uuid4().hex)
        self.says(prompt)
        for command in failures:
            self.transcript.call(command, f"bash: {command}: command not found", True, timestamp=now())
        self.hook("stop")
        return self


def now():
    return datetime.now(timezone.utc).isoformat()

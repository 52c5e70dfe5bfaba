"""The user's own Codex, in a run that leaves no transcript."""

import json

from self_improve.judge.backends import program
from self_improve.judge.question import NoAnswer, Question, Response, total
from self_improve.store.disk import json_lines

_FEATURES = (
    *("shell_tool", "unified_exec", "view_image", "image_generation", "browser_use", "computer_use", "sleep_tool"),
    *("apps", "plugins", "tool_suggest", "multi_agent", "goals", "hooks", "memories", "unbounded_connection_retries"),
)
"""Turned off with `-c`, which unlike `--disable` passes over a name that this version lacks."""


def ask(question: Question) -> Response:
    command = ["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    command += ["--model", question.model] if question.model else []
    with program.scratch() as folder:
        # It has no switch for all tools, and the text that it reads is partly written by strangers.
        listed = program.run(["codex", "mcp", "list", "--json"], "", folder, question.seconds)
        if listed.returncode:
            raise program.failure(listed)
        off = [f"mcp_servers.{server['name']}.enabled=false" for server in json.loads(listed.stdout)]
        off += ["web_search=disabled", *(f"features.{name}=false" for name in _FEATURES)]
        (folder / "schema.json").write_text(json.dumps(question.schema))
        (folder / "system.md").write_text(question.system, "utf-8")
        for setting in (*off, f"model_instructions_file={folder / 'system.md'}"):
            command += ["-c", setting]
        done = program.run([*command, "--output-schema", "schema.json", "-"], question.text, folder, question.seconds)
    events = {it["type"]: it for line in done.stdout.split("\n") if (it := json_lines.parse(line.encode()))}
    if "turn.failed" in events:
        raise NoAnswer(f"`codex` says: {events['turn.failed']['error']['message']}")
    if done.returncode:
        raise program.failure(done)
    tokens = total(events["turn.completed"].get("usage"), "input_tokens", "output_tokens")
    return Response(str(events["item.completed"]["item"]["text"]), tokens)

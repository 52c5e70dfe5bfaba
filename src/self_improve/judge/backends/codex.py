"""The user's own Codex, in a run that leaves no transcript."""

from __future__ import annotations

import json
import os
import re
import sys
from pathlib import Path
from subprocess import CompletedProcess

from self_improve.hosts.codex import login
from self_improve.hosts.codex.wire import home
from self_improve.judge.backends import program
from self_improve.judge.question import NoAnswer, Question, Response, total
from self_improve.store.disk import json_lines

_FEATURES = (
    *("shell_tool", "unified_exec", "view_image", "image_generation", "browser_use", "computer_use", "sleep_tool"),
    *("apps", "plugins", "tool_suggest", "multi_agent", "goals", "hooks", "memories", "unbounded_connection_retries"),
    "shell_snapshot",
)
"""Codex has no switch for all tools, and the text that it reads is partly written by strangers."""
_ALONE = (
    *("web_search=disabled", "agents.enabled=false", "notify=[]", "otel.log_user_prompt=false"),
    *('developer_instructions=""', "skills.include_instructions=false", "project_doc_max_bytes=0"),
)
_DOLLAR = "\N{FULLWIDTH DOLLAR SIGN}"
"""Stands for a `$` before a name, for which Codex would add the file of the skill of that name."""
_KEYRING = ' (beside a global AGENTS.md, the judge needs `cli_auth_credentials_store = "file"` in config.toml)'


def ask(question: Question) -> Response:
    takes_the_key, provider, model = login.parts_of(question.route)
    command = ["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    if name := question.model or (model if provider != login.DEFAULT_PROVIDER else ""):
        command += [f"--model={name}"]
    with program.scratch() as folder:
        variables = _without_instructions(folder / "home") | ({} if takes_the_key else {login.KEY: ""})
        (folder / "schema.json").write_text(json.dumps(question.schema))
        (folder / "system.md").write_text(question.system, "utf-8")
        settings = [*_ALONE, f"model_instructions_file={folder / 'system.md'}"]
        settings += [f"model_provider={json.dumps(provider)}"] if provider else []
        command += [*_options(settings), *_tools_off(folder, question.seconds, variables)]
        command += ["--output-schema", "schema.json", "-"]
        text = re.sub(r"\$(?=[\w:-])", _DOLLAR, question.text)
        done = program.run(command, text, folder, question.seconds, **variables)
    return _response(done, has_a_substitute_home="CODEX_HOME" in variables)


def _response(done: CompletedProcess[str], has_a_substitute_home: bool) -> Response:
    events = {}
    for line in done.stdout.split("\n"):
        if event := json_lines.parse(line.encode()):
            events[event["type"]] = event
    if "turn.failed" in events:
        hint = _KEYRING if has_a_substitute_home and _uses_a_keyring() else ""
        raise NoAnswer(f"`codex` says: {events['turn.failed']['error']['message']}{hint}")
    if done.returncode:
        raise program.failure(done)
    tokens = total(events["turn.completed"].get("usage"), "input_tokens", "output_tokens")
    answer = str(events["item.completed"]["item"]["text"])
    return Response(re.sub(rf"(?i){_DOLLAR}|\\uff04", "$", answer), tokens)


def _options(settings: list[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _tools_off(folder: Path, seconds: int, variables: dict[str, str]) -> list[str]:
    """Codex refuses to start if a setting names a feature that it lacks, or a server that a plugin has brought."""

    def listed(*words: str) -> str:
        done = program.run(["codex", *words], "", folder, seconds, **variables)
        if done.returncode:
            raise program.failure(done)
        return done.stdout

    known = listed("features", "list").split()
    options = _options([f"features.{name}=false" for name in _FEATURES if name in known])
    servers = json.loads(listed(*options, "mcp", "list", "--json"))
    tables = ", ".join(f"{json.dumps(server['name'], ensure_ascii=False)}={{enabled=false}}" for server in servers)
    return [*options, "-c", f"mcp_servers={{{tables}}}"]


def _without_instructions(substitute: Path) -> dict[str, str]:
    """No setting keeps the user's own AGENTS.md out, so Codex gets a home with only links to its settings and login.

    It writes a renewed token through the link.
    """
    real = Path(home())
    if not any(real.glob("AGENTS*.md")):
        return {}
    substitute.mkdir()
    link = os.link if sys.platform == "win32" else os.symlink  # There a symbolic link takes a privilege.
    for file in real.iterdir():
        if file.name == ".env" or file.suffix in (".toml", ".json", ".lock"):
            link(file, substitute / file.name)
    return {"CODEX_HOME": str(substitute)}


def _uses_a_keyring() -> bool:
    return login.setting("cli_auth_credentials_store") in ("keyring", "auto")

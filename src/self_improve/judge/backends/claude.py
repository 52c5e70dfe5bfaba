"""The user's own Claude Code, which needs no key."""

import json
from typing import Any

from self_improve.hosts.claude import login
from self_improve.judge.backends import program
from self_improve.judge.question import ANTHROPICS_USAGE, MAX_TOKENS, NoAnswer, Question, Response, Unfinished, total

_ALONE = {
    "CLAUDE_CODE_SAFE_MODE": "1",  # Or the user's CLAUDE.md, rules and skills would go too, unredacted.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Or any file that an `@path` in the question names would.
    "CLAUDE_CODE_ENABLE_TELEMETRY": "0",  # The user's collector may be set to get each prompt.
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(MAX_TOKENS),
}


class NotLoggedIn(NoAnswer):
    """The host keeps a login by `setup-token` from its hooks. See `relay`."""


def ask(question: Question) -> Response:
    # No tools, no hooks of anybody's, and no transcript that a later backfill would take for the user's words.
    command = ["claude", "-p", "--output-format", "json", "--json-schema", json.dumps(question.schema), "--tools", ""]
    variables = _ALONE | ({login.KEY: ""} if login.has_a_declined_key() else {})
    # The user's own settings would overrule the environment, and these overrule those.
    settings = {"disableAllHooks": True, "viewMode": "default", "language": "", "env": variables}
    command += ["--settings", json.dumps(settings), "--strict-mcp-config", "--no-session-persistence"]
    with program.scratch() as folder:
        (folder / "system").write_text(question.system, "utf-8")
        command += ["--system-prompt-file", str(folder / "system"), "--model", question.model]
        done = program.run(command, question.text, folder, question.seconds, **variables)
    if not done.stdout.startswith(("{", "[")):
        raise program.failure(done)
    reply = json.loads(done.stdout)
    return _response(reply[-1] if isinstance(reply, list) else reply)  # A verbose run prints all its messages.


def _response(reply: dict[str, Any]) -> Response:
    tokens = total(reply.get("usage"), *ANTHROPICS_USAGE)
    if "structured_output" in reply:
        return Response(json.dumps(reply["structured_output"]), tokens)
    if not reply.get("is_error"):
        return Response(str(reply["result"]), tokens)
    why = str(reply.get("result") or reply.get("subtype"))
    if not tokens:
        raise (NotLoggedIn if reply.get("api_error") == "no_credential" else NoAnswer)(f"`claude` says: {why}")
    if str(reply.get("subtype")).startswith("error_max_") or "output token" in why:
        return Response("", tokens, cut=why)
    raise Unfinished(f"`claude` says: {why}")

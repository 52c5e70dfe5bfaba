"""The user's own Claude Code, which needs no key."""

import json

from self_improve.judge.backends import program
from self_improve.judge.question import NoAnswer, Question, Response, total

_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class NotLoggedIn(NoAnswer):
    """The host keeps a login by `setup-token` from its hooks. See `relay`."""


def ask(question: Question) -> Response:
    # No tools, no hooks of anybody's, and no transcript that a later backfill would take for the user's words.
    command = ["claude", "-p", "--output-format", "json", "--json-schema", json.dumps(question.schema), "--tools", ""]
    command += ["--settings", '{"disableAllHooks": true}', "--strict-mcp-config", "--no-session-persistence"]
    with program.scratch() as folder:
        (folder / "system").write_text(question.system, "utf-8")
        command += ["--system-prompt-file", str(folder / "system"), "--model", question.model]
        # Safe mode leaves out the user's CLAUDE.md and rules, which would go unredacted.
        done = program.run(command, question.text, folder, question.seconds, CLAUDE_CODE_SAFE_MODE="1")
    if not done.stdout.startswith("{"):
        raise program.failure(done)
    reply = json.loads(done.stdout)
    tokens = total(reply.get("usage"), *_USAGE)
    if "structured_output" in reply:
        return Response(json.dumps(reply["structured_output"]), tokens)
    if not reply.get("is_error"):
        return Response(str(reply["result"]), tokens)
    why = str(reply.get("result") or reply.get("subtype"))
    if tokens:
        return Response("", tokens, cut=why)
    raise (NotLoggedIn if reply.get("api_error") == "no_credential" else NoAnswer)(f"`claude` says: {why}")

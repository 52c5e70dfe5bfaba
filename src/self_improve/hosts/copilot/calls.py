"""Copilot's tools. A failed command counts as a success, and has its exit code in the last line of its text."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.hosts.calls import Tools
from self_improve.hosts.running_commands import Running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Action
    from self_improve.hosts.calls import Ending

SHELLS = ("bash", "powershell")
READERS = ("view", "read")
EDITORS = ("create", "edit", "write", "apply_patch", "str_replace_editor")
# A hook that was wired for Claude Code gets that host's names.
TOOLS = Tools(
    new_text=("file_text", "new_str", "new_string"),
    old_text=("old_str", "old_string"),
    agent=("agent_type", "subagent_type"),
)
_PLANNERS = ("update_todo", "TodoWrite")
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(SHELLS, "shell"),
    **dict.fromkeys(EDITORS, "edit"),
    **dict.fromkeys(("view", "read", "grep", "rg", "glob"), "read"),
}
_INTERRUPTED = ("Operation aborted", "The execution of this tool")


def call_id(arguments: dict[str, Any], milliseconds: object) -> str:
    """Hooks are given none. The transcript has their payloads, so it arrives at the same one."""
    subject = arguments.get("command") or sorted(arguments)
    moment = str(milliseconds)[:40].encode("ascii", "ignore").decode()  # The ledger takes no half of an emoji.
    return f"{digest(str(subject)[:2000])}@{moment}"


def fill_call(event: Event, tool: str, arguments: dict[str, Any], failed: bool, text: str, running: Running) -> None:
    action = _ACTIONS.get(tool.lower(), "other")
    if tool in _PLANNERS:
        from self_improve.hosts import plans

        event.plan = plans.of_list(arguments.get("todos"), text="content")
    is_poll = tool.lower().removeprefix("read_") in SHELLS and action != "shell"
    if failed or not (action == "shell" or is_poll):
        TOOLS.describe(event, tool, action, arguments, _how_it_failed(text) if failed else "success", text)
        return
    output, _, last = text.rstrip().rpartition("<")
    code = last.partition("exit code ")[2].removesuffix(">")
    handle = event.agent + last.partition("shellId: ")[2].partition(" ")[0].strip(">.,")
    outcome: Ending = "unknown" if not code.lstrip("-").isdecimal() else "success" if code == "0" else "failure"
    command = running.take(handle) if is_poll and outcome != "unknown" else ""
    if command:
        TOOLS.describe(event, tool.removeprefix("read_"), "shell", {"command": command}, outcome, output)
    else:
        TOOLS.describe(event, tool, action, arguments, "unknown" if is_poll else outcome, output)
    if outcome == "unknown" and not is_poll:
        running.add(handle, event)


def _how_it_failed(text: str) -> Ending:
    if text.startswith("The user rejected"):
        return "denied"
    return "unknown" if text.startswith(_INTERRUPTED) else "failure"

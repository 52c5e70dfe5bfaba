"""Claude Code's rules for commands and reads, from its settings and its command line."""

from __future__ import annotations

import os
import sys

from self_improve.events import codec
from self_improve.hosts import processes
from self_improve.hosts.permissions import Permissions, commands_in, given_in
from self_improve.store.disk import places
from self_improve.store.disk.surroundings import Disk
from self_improve.store.state import faults

MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "linux": "/etc/claude-code",
    "win32": "C:/Program Files/ClaudeCode",
}
_LISTS = ("allow", "ask", "deny")


def read(folders: list[str], tool: str) -> Permissions:
    """`folders` are those whose `.claude` the session may have read. Each shell's `tool` has rules of its own."""
    found, disk = Permissions(), Disk()
    managed = MANAGED.get(sys.platform, MANAGED["linux"])
    files = [os.path.join(places.claude_dir(), "settings.json"), f"{managed}/managed-settings.json"]
    files += [f"{folder}/.claude/{name}" for folder in folders for name in ("settings.json", "settings.local.json")]
    if os.path.isdir(f"{managed}/managed-settings.d"):
        files += disk.matches(f"{managed}/managed-settings.d/*.json")
    command_line = processes.command_line_of_the_host()
    given = given_in(command_line, "--settings")
    held_back = given_in(command_line, "--disallowedTools", "--disallowed-tools")
    texts = {file: disk.text_of(file) for file in files}
    texts |= {f"--settings, number {at}": _given(one, disk) for at, one in enumerate(given, 1)}
    for file, text in texts.items():
        rules = _rules_in(text, file)
        found.allowed += commands_in(rules["allow"], tool)
        held_back += [*rules["deny"], *rules["ask"]]
    found.allowed += commands_in(given_in(command_line, "--allowedTools", "--allowed-tools"), tool)
    found.held_back, found.unreadable = commands_in(held_back, tool), commands_in(held_back, "Read")
    return found


def _given(settings: str, disk: Disk) -> str:
    """The option takes JSON, or the name of a file."""
    return settings if settings.startswith("{") else disk.text_of(settings)


def _rules_in(settings: str, file: str) -> dict[str, list[str]]:
    """Rules that hold something back and cannot be read are taken to hold back everything."""
    try:
        given = codec.loads(settings.removeprefix("\ufeff"))["permissions"]
        return {name: [rule for rule in given.get(name) or () if isinstance(rule, str)] for name in _LISTS}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        may_hold_back = not isinstance(error, KeyError) and ('"deny"' in settings or '"ask"' in settings)
    if may_hold_back:
        faults.log("pre-tool", f"no call is repaired, since the permission rules in {file} cannot be read; correct it")
    return {"allow": [], "ask": [], "deny": ["Bash", "PowerShell", "Read"] if may_hold_back else []}

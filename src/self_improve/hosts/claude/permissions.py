"""Claude Code's rules for commands and reads, from its settings and its command line."""

from __future__ import annotations

import os
import sys

from self_improve.events import codec
from self_improve.hosts.permissions import Permissions, commands_in, given_to_the_host
from self_improve.store.disk import places
from self_improve.store.disk.surroundings import Disk

MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "linux": "/etc/claude-code",
    "win32": "C:/Program Files/ClaudeCode",
}


def read(folders: list[str]) -> Permissions:
    """`folders` are those whose `.claude` the session may have read."""
    found, disk = Permissions(), Disk()
    managed = MANAGED.get(sys.platform, MANAGED["linux"])
    files = [os.path.join(places.claude_dir(), "settings.json"), f"{managed}/managed-settings.json"]
    files += [f"{folder}/.claude/{name}" for folder in folders for name in ("settings.json", "settings.local.json")]
    if os.path.isdir(f"{managed}/managed-settings.d"):
        files += disk.matches(f"{managed}/managed-settings.d/*.json")
    given, held_back = given_to_the_host("--settings"), given_to_the_host("--disallowedTools", "--disallowed-tools")
    for text in (*map(disk.text_of, files), *(one if one.startswith("{") else disk.text_of(one) for one in given)):
        found.allowed += commands_in(_rules(text, "allow"), "Bash")
        held_back += [*_rules(text, "deny"), *_rules(text, "ask")]
    found.allowed += commands_in(given_to_the_host("--allowedTools", "--allowed-tools"), "Bash")
    found.held_back, found.unreadable = commands_in(held_back, "Bash"), commands_in(held_back, "Read")
    return found


def _rules(settings: str, name: str) -> list[str]:
    """A file that cannot be read gives the host no rules either."""
    try:
        listed = codec.loads(settings.removeprefix("\ufeff"))["permissions"][name]
    except (ValueError, TypeError, KeyError, RecursionError):
        return []
    return [rule for rule in listed if isinstance(rule, str)] if isinstance(listed, list) else []

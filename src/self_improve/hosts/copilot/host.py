"""What Copilot CLI can do."""

from __future__ import annotations

import os

from self_improve.hosts.copilot import wire
from self_improve.hosts.fields import name_of
from self_improve.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.hosts.host import Instructions, Transcripts
    from self_improve.hosts.installer import Installer
    from self_improve.hosts.permissions import Permissions


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    wire = wire
    can_judge = False
    shell_variable = "COPILOT_CLI"
    session_variable = "COPILOT_AGENT_SESSION_ID"
    project_variable = wire.PROJECT_VARIABLE

    def installer(self) -> Installer:
        from self_improve.hosts.copilot.install import INSTALLER

        return INSTALLER

    def transcripts(self) -> Transcripts:
        from self_improve.hosts.copilot import transcripts

        return transcripts

    def instructions(self) -> Instructions:
        from self_improve.hosts.copilot import instructions

        return instructions

    def shell(self) -> str:
        return "bash"

    def permissions(self, checkout: str, is_powershell: bool = False) -> Permissions:
        """A rule such as `shell(git push)` is about every command that begins so."""
        from self_improve.hosts import processes
        from self_improve.hosts.permissions import Permissions, commands_in, given_in

        found, command_line = Permissions(), processes.command_line_of_the_host()
        for rules, option in ((found.allowed, "--allow-tool"), (found.held_back, "--deny-tool")):
            starts = commands_in(given_in(command_line, option), "shell")
            rules += (f"{start.removesuffix(':*')} *" for start in starts)
        return found

    def transcribed_session(self, payload: dict[str, Any]) -> str:
        return name_of(payload, "sessionId") or name_of(payload, "session_id")

    def has_borrowed(self, payload: dict[str, Any]) -> bool:
        """It takes our plugin, and a project's settings for Claude Code."""
        if "timestamp" not in payload or "tool_use_id" in payload:
            return False
        has_its_names = any(name in payload for name in ("sessionId", "tool_result", "initial_prompt", "tool_input"))
        return has_its_names or self.shell_variable in os.environ


HOST = Copilot()

"""What Claude Code can do."""

from __future__ import annotations

import os

from self_improve.hosts.claude import wire
from self_improve.hosts.host import Host
from self_improve.store.disk import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path
    from typing import Any

    from self_improve.events.event import Hook
    from self_improve.hosts.host import Instructions, Login, Transcripts
    from self_improve.hosts.installer import Installer
    from self_improve.hosts.permissions import Permissions
    from self_improve.store.disk.this_machine import ThisMachine


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    wire = wire
    shell_variable = "CLAUDECODE"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    project_variable = wire.PROJECT_VARIABLE
    has_folder_per_project = True
    has_rule_domains = True

    def installer(self) -> Installer:
        from self_improve.hosts.claude.install import INSTALLER

        return INSTALLER

    def transcripts(self) -> Transcripts:
        from self_improve.hosts.claude import transcripts

        return transcripts

    def shell_calls(self, transcript: Path) -> Iterable[tuple[str, str, str]]:
        from self_improve.hosts.claude import shell_calls

        return shell_calls.of(transcript)

    def instructions(self) -> Instructions:
        from self_improve.hosts.claude import instructions

        return instructions

    def login(self) -> Login:
        from self_improve.hosts.claude import login

        return login

    def shell(self) -> str:
        return os.environ.get("CLAUDE_CODE_SHELL") or super().shell()

    def machine(self, session: str = "") -> ThisMachine:
        from self_improve.hosts.claude import shell

        machine = super().machine()
        machine.may_have_another_path = bool(session) and shell.is_set_up_by_others(session)
        return machine

    def prepare_shell(self, session: str, checkout: str, patterns: bool, programs: bool) -> bool:
        from self_improve.hosts.claude import shell

        return shell.prepare(shell.code(session, checkout, patterns, programs))

    def permissions(self, checkout: str, is_powershell: bool = False) -> Permissions:
        from self_improve.hosts.claude import permissions

        folders = [checkout, places.main_checkout(checkout), places.folder_named_by(self.project_variable) or checkout]
        return permissions.read(folders, "PowerShell" if is_powershell else "Bash")

    def is_surely_the_sender(self, payload: dict[str, Any]) -> bool:
        """It names a transcript after its session, and does not date its payloads."""
        transcript = payload.get("transcript_path", "")
        is_usual = transcript == "" or os.path.basename(str(transcript)) == f"{payload.get('session_id')}.jsonl"
        return is_usual and "timestamp" not in payload

    def has_its_mod(self) -> bool:
        from self_improve.hosts.claude.login import FROM_THE_MOD

        return FROM_THE_MOD in os.environ

    def is_from_a_stranger(self, payload: dict[str, Any]) -> bool:
        """Cursor names its version. VS Code dates its payloads, as Copilot does, which has been ruled out by now."""
        return "cursor_version" in payload or "timestamp" in payload

    def is_handled_by_a_gate(self, hook: Hook, payload: dict[str, Any], raw: bytes) -> bool:
        from self_improve.hosts.claude import gates

        return gates.passes(hook, payload, raw.decode("latin-1"))

    keeps_the_brief = True

    def still_holds(self, transcript: str, text: str) -> bool:
        """If it was given after the last compaction."""
        from self_improve.hosts.context_window import tail_of

        _, boundary, since = tail_of(transcript).rpartition(b'"compact_boundary"')
        escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        return bool(boundary) and escaped.encode(errors="replace") in since


HOST = Claude()

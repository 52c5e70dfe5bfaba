"""What Codex can do."""

from __future__ import annotations

import os

from self_improve.hosts.codex import wire
from self_improve.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.hosts.host import Instructions, Login, Transcripts
    from self_improve.hosts.installer import Installer


class Codex(Host):
    name = "codex"
    title = "Codex"
    wire = wire
    command = "$self-improve"
    shell_variable = "CODEX_THREAD_ID"
    session_variable = "CODEX_SESSION_ID"
    can_ask = False
    can_repair = False  # It takes new arguments only together with "allow".

    def installer(self) -> Installer:
        from self_improve.hosts.codex.install import INSTALLER

        return INSTALLER

    def transcripts(self) -> Transcripts:
        from self_improve.hosts.codex import transcripts

        return transcripts

    def instructions(self) -> Instructions:
        from self_improve.hosts.codex import instructions

        return instructions

    def login(self) -> Login:
        from self_improve.hosts.codex import login

        return login

    def has_borrowed(self, payload: dict[str, Any]) -> bool:
        """It takes our plugin. Its variables alone would not do: one host can be started from another's shell."""
        transcript = payload.get("transcript_path", "")
        if transcript is None:
            return "turn_id" in payload or "PLUGIN_ROOT" in os.environ
        return "rollout-" in os.path.basename(str(transcript))


HOST = Codex()

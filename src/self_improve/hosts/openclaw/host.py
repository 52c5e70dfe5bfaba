"""What OpenClaw can do."""

from __future__ import annotations

from self_improve.hosts.fields import name_of, part_of
from self_improve.hosts.host import Host
from self_improve.hosts.openclaw import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.hosts.host import Instructions, Login, Transcripts
    from self_improve.hosts.installer import Installer


class OpenClaw(Host):
    name = "openclaw"
    title = "OpenClaw"
    wire = wire
    has_a_screen = False
    shell_variable = "OPENCLAW_SHELL"
    database_name = wire.DATABASE
    has_own_workspace = True
    has_a_login_shell = True
    reuses_session_ids = True
    can_send_back = False  # It ignores `before_agent_finalize` once a file was written.

    def installer(self) -> Installer:
        from self_improve.hosts.openclaw.install import INSTALLER

        return INSTALLER

    def transcripts(self) -> Transcripts:
        from self_improve.hosts.openclaw import transcripts

        return transcripts

    def instructions(self) -> Instructions:
        from self_improve.hosts.openclaw import instructions

        return instructions

    def login(self) -> Login:
        from self_improve.hosts.openclaw import login

        return login

    def usual_route(self, project: str) -> str:
        from self_improve.hosts.openclaw import login

        return login.usual_route(project)

    def transcribed_session(self, payload: dict[str, Any]) -> str:
        return name_of(part_of(payload, "ctx"), "sessionId")


HOST = OpenClaw()

"""What OpenClaw can do."""

from __future__ import annotations

from self_improve.hosts.host import Host
from self_improve.hosts.openclaw import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.hosts.host import Instructions, Transcripts
    from self_improve.hosts.installer import Installer


class OpenClaw(Host):
    name = "openclaw"
    title = "OpenClaw"
    wire = wire
    has_a_screen = False
    shell_variable = "OPENCLAW_SHELL"
    database_name = wire.DATABASE
    has_own_workspace = True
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


HOST = OpenClaw()

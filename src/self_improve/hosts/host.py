"""The hosts that we know, and what the modules in each one's folder offer."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any, Protocol

    from self_improve.events.event import Event, Reply
    from self_improve.hosts.installer import Installer
    from self_improve.hosts.reader import Reader
    from self_improve.hosts.rule_files import Need
    from self_improve.store.disk.lines import Edit

    class Wire(Protocol):
        def is_second_copy(self, hook: str, payload: dict[str, Any], named: str) -> bool:
            """Another of our hook lines has this event too. `named` is the host that this line was written for."""

        def directory(self, payload: dict[str, Any]) -> str: ...

        def decode(self, hook: str, payload: dict[str, Any]) -> Event: ...

        def encode(self, hook: str, reply: Reply) -> str: ...

    class Transcripts(Protocol):
        Transcript: type[Reader]

        def stored(self) -> list[Path]:
            """All of this user's."""

        def is_first_record(self, record: dict[str, Any]) -> bool: ...

    class Instructions(Protocol):
        PERSONAL: tuple[str, ...]
        """The names of files in a project that are the user's own, unless git tracks them."""

        def candidates(self, checkout: str) -> list[Path]:
            """Whether they exist or not, with the directories in which one may appear."""

        def loaded(self, checkout: str) -> dict[Path, str]:
            """As much of each as the model gets."""

        def skill_folders(self, checkout: str) -> list[Path]: ...

        def place_for(self, need: Need) -> Edit | None: ...


HOSTS = {"claude": "Claude Code", "openclaw": "OpenClaw", "codex": "Codex", "copilot": "Copilot CLI"}
IN_AN_AGENTS_SHELL = ("CLAUDECODE", "OPENCLAW_SHELL", "CODEX_THREAD_ID", "COPILOT_CLI")
SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "COPILOT_AGENT_SESSION_ID")


def _module(host: str, name: str) -> Any:
    if host not in HOSTS:
        raise ValueError(f"unknown host {host!r}; this version knows {', '.join(HOSTS)}")
    return __import__(f"self_improve.hosts.{host}.{name}", fromlist=["_"])


def sender(named: str, payload: dict[str, Any]) -> str:
    """Other hosts also run what was wired for Claude Code."""
    return str(_module(named, "wire").sender(payload)) if named == "claude" else named


def wire(host: str) -> Wire:
    module: Wire = _module(host, "wire")
    return module


def transcripts(host: str) -> Transcripts:
    module: Transcripts = _module(host, "transcripts")
    return module


def instructions(host: str) -> Instructions:
    module: Instructions = _module(host, "instructions")
    return module


def installer(host: str) -> Installer:
    found: Installer = _module(host, "install").INSTALLER
    return found

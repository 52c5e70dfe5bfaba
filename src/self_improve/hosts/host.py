"""What the rest of the package knows of a host. Each host's folder has one of these, and `table` lists them."""

from __future__ import annotations

import os

from self_improve.hosts.fields import name_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path
    from typing import Any, Protocol

    from self_improve.events.event import Event, Hook, Reply
    from self_improve.hosts.installer import Installer
    from self_improve.hosts.permissions import Permissions
    from self_improve.hosts.reader import Reader
    from self_improve.hosts.rule_files import Need
    from self_improve.store.disk.lines import Edit
    from self_improve.store.disk.this_machine import ThisMachine

    class Wire(Protocol):
        def is_second_copy(self, hook: Hook, payload: dict[str, Any], named: str) -> bool:
            """Another of our hook lines has this event too. `named` is the host that this line was written for."""

        def directory(self, payload: dict[str, Any]) -> str: ...

        def decode(self, hook: Hook, payload: dict[str, Any]) -> Event: ...

        def encode(self, hook: Hook, reply: Reply) -> str: ...

    class Login(Protocol):
        """See `hosts.logins`."""

        def of_a_session(self, payload: dict[str, Any], event: Event) -> str:
            """Empty if the hook cannot tell."""

        def of_the_program(self, route: str) -> str:
            """The one that the host's command would use, if this process started it with that route."""

    class Transcripts(Protocol):
        @property
        def Transcript(self) -> type[Reader]: ...

        def stored(self) -> list[Path]:
            """All of this user's."""

        def is_first_record(self, record: dict[str, Any]) -> bool: ...

    class Instructions(Protocol):
        @property
        def PERSONAL(self) -> tuple[str, ...]:
            """How the names begin of files in a project that are the user's own, unless git tracks them."""

        def candidates(self, checkout: str) -> list[Path]:
            """Whether they exist or not, with the directories in which one may appear."""

        def loaded(self, checkout: str) -> dict[Path, str]:
            """As much of each as the model gets."""

        def loaded_at_a_read(self, checkout: str) -> list[str]:
            """The texts of the rules files that the model gets only once it reads a file that they are for."""

        def files(self, checkout: str) -> list[Path]:
            """All that it loads, at the start or at a read, apart from a package's own. Some may not exist."""

        def names_in_a_package(self, checkout: str) -> tuple[str, ...]:
            """The names of the files that it loads from a subfolder, once the agent reads a file there."""

        def memory_files(self, checkout: str) -> list[Path]:
            """The notes that its own memory keeps about the project."""

        def team_files(self, checkout: str) -> list[Path]:
            """The project's shared files that it loads at the start, or would. The best place for a line is first."""

        def skill_folders(self, checkout: str) -> list[Path]: ...

        def place_for(self, need: Need) -> Edit | None: ...


class Host:
    """Only `wire` is on the hook path, so the other parts are imported when they are asked for."""

    name: str
    title: str
    wire: Wire

    shell_variable: str
    """Set in the shell that its agent runs commands in."""
    session_variable = ""
    """Holds the session's id there."""
    project_variable = ""
    """Holds the directory that the session started in."""
    database_name = ""
    """Of the file, if it keeps transcripts in a database."""

    command = "/self-improve"
    """How the user calls our skill."""

    has_a_screen = True
    """A hook can put a line before the user, and not only before the model."""
    can_repair = True
    """A hook may change a call's arguments."""
    has_a_login_shell = False
    """Its agent's PATH is that of a login shell, which may have more than ours."""
    can_ask = True
    """A guard may have it ask the user about a call."""
    can_send_back = True
    """A guard may keep a turn from ending."""
    can_judge = True
    """Its model can be asked a question outside any session, through the backend of the same name."""
    has_own_workspace = False
    """Its agent lives in a workspace of its own, and loads no rules from the projects that it works on."""
    has_folder_per_project = False
    """The transcripts of all sessions that began in one directory lie side by side."""
    has_rule_domains = False
    """It loads a folder of rules files, one for each topic."""

    keeps_the_brief = False
    """A resumed session has it still."""
    reuses_session_ids = False
    """A new conversation may have the id of the one that ended."""

    def installer(self) -> Installer:
        raise NotImplementedError

    def transcripts(self) -> Transcripts:
        raise NotImplementedError

    def shell_calls(self, transcript: Path) -> Iterable[tuple[str, str, str]]:
        """The command, the folder and the whole output of each, not redacted. See `hosts.git_traces`."""
        return ()

    def instructions(self) -> Instructions:
        raise NotImplementedError

    def login(self) -> Login:
        """Only of a host that `can_judge`."""
        raise NotImplementedError

    def shell(self) -> str:
        """The program that runs its agent's commands."""
        return os.environ.get("SHELL", "")

    def machine(self, session: str = "") -> ThisMachine:
        """As the agent's shell sees it, in one session or in any."""
        from self_improve.store.disk.this_machine import ThisMachine

        return ThisMachine(self.shell(), self.has_a_login_shell)

    def prepare_shell(self, session: str, checkout: str, patterns: bool, programs: bool) -> bool:
        """Has the shell make those repairs by itself. Returns whether it can."""
        return False

    def permissions(self, checkout: str, is_powershell: bool = False) -> Permissions:
        from self_improve.hosts.permissions import Permissions

        return Permissions()

    def usual_route(self, project: str) -> str:
        """For a session of that project which no hook saw. See `hosts.logins`."""
        return ""

    def has_its_mod(self) -> bool:
        """The judge's mod runs in this session, and can ask through the session's own login."""
        return False

    def transcribed_session(self, payload: dict[str, Any]) -> str:
        """The id of the payload's session, if the host keeps a transcript of it. It writes nothing."""
        return name_of(payload, "session_id") if payload.get("transcript_path") else ""

    def is_from_a_stranger(self, payload: dict[str, Any]) -> bool:
        """A program that is none of our hosts has run one of this host's lines."""
        return False

    def is_surely_the_sender(self, payload: dict[str, Any]) -> bool:
        """Of a payload on one of its own lines. Where other hosts run those too, this spares a hook importing them."""
        return True

    def has_borrowed(self, payload: dict[str, Any]) -> bool:
        """It sent this payload to a line that was wired for another host."""
        return False

    def is_handled_by_a_gate(self, hook: Hook, payload: dict[str, Any], raw: bytes) -> bool:
        """So the line that the host does not wait for stands aside."""
        return False

    def still_holds(self, transcript: str, text: str) -> bool:
        """A session that is resumed has this text in its context already."""
        return False

"""Where things live. The hooks import this, so it finds each system's usual directories by itself."""

from __future__ import annotations

import os
import sys

from self_improve.events.digest import file_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    StateName = Literal[
        "ledger.sqlite",
        "pending",  # A log for each session.
        "seen",  # What each session's hooks remember.
        "index",  # Caches.
        "faults.jsonl",
        "snapshots",  # Files as they were before a rule changed them.
        "repaired",  # And before a repair did.
        "rendered",  # For each file in `memory/`, the digests of our own lines.
        "open",  # The sessions that have not ended.
        "promising",  # Sessions that may just have taught something.
        "drained",  # How far the pending logs were read.
        "learned",  # Changes with the lessons, so that indexes are rebuilt.
        "guarded",  # The words of the commands that a guard is about,
        "guarded-edits",  # and of the edits.
        "guarded-turns",  # A guard checks the end of a turn.
        "repairs",  # While repairs are on: for each session, the words of the calls that one may concern.
        "repair-log",  # What they have done, and which are muted.
        "reminders",  # For each agent of a session, the words of the calls that may bring one.
        "expecting",  # A hook may have a question, so the host has to wait for it.
        "transcribed",  # The sessions whose ordinary calls are left to their transcripts,
        "watched",  # those of them in which hooks have to see what changes,
        "planned",  # and those whose plan has changed in this turn.
        "fired",  # When each hook last ran.
        "off",  # Projects that are switched off, and since when.
        "private",  # The times of which a session keeps nothing.
        "logins",  # For each session, the accounts that may read its turns.
        "judge-off",  # Projects whose words no model may read.
        "uninstalled",  # When a host's hooks were taken out.
        "notices",  # What the user has to be told about the judge and the wiring.
        "pinned",  # Projects that keep their own entries.
        "agents",  # The workspaces of always-on agents.
        "wired",  # The settings files that have our hooks.
        "leftovers",  # A writer's temporary files.
        "profile",  # The host's directory whose state this is,
        "profiles",  # and the state of each other one.
        "projects",  # The repositories that have been at each path.
        "moves",  # Those whose folders have moved, until the ledger has followed.
        "machine",  # This one's name.
        "paths",  # Every folder that has been on the PATH.
        "idle",  # When a turn last ended, and until when a process waits to call the judge.
        "relay",  # What Claude Code's mod hands to the judge's worker.
        "writer.lock",
        "queue.lock",  # Held by the one drain that waits for the writer's.
        "judge.lock",  # Held by whoever asks the judge or the evaluator.
        "workers",  # A lock for each set of logins and projects for which a worker runs or waits.
    ]


NAME = "self-improve-hook"
_OF_ALL_PROFILES = frozenset(
    "profile profiles off pinned agents wired rendered leftovers machine paths writer.lock".split()
    + "private judge-off uninstalled".split()
    # Gates know of no profile.
    + "guarded guarded-edits guarded-turns repairs expecting transcribed watched planned".split()
)
_profiles: dict[tuple[str, str], str] = {}


def home() -> str:
    return os.path.expanduser("~")


def state_dir() -> str:
    return _own_directory("state", "XDG_STATE_HOME", ".local/state")


def state(name: StateName, *inside: str) -> str:
    return os.path.join(state_dir() if name in _OF_ALL_PROFILES else profile_dir(), name, *inside)


def profile_dir() -> str:
    """Each `CLAUDE_CONFIG_DIR` keeps its own lessons, and so its own state. The first to come has the top folder."""
    top, profile = state_dir(), global_base()
    if (top, profile) in _profiles or os.environ.get("SELF_IMPROVE_HOME"):
        return _profiles.get((top, profile), top)
    try:
        if not (first := first_profile()) and os.path.isdir(top):
            spoiler = "\0\n" if read_private(state("profile")) else ""  # For what a kill left half written.
            write_private(state("profile"), f"{spoiler}{profile}\n")
            first = first_profile()
    except OSError:
        return top
    if first:
        is_first = first == profile or os.path.realpath(first) == os.path.realpath(profile)
        _profiles[top, profile] = top if is_first else state("profiles", file_name(os.path.realpath(profile)))
    return _profiles.get((top, profile), top)


def first_profile() -> str:
    whole = read_private(state("profile")).split("\n")[:-1]
    return next((line for line in whole if line and "\0" not in line), "")


def config_dir() -> str:
    return _own_directory("config", "XDG_CONFIG_HOME", ".config")


def _own_directory(part: str, variable: str, default: str) -> str:
    moved = os.environ.get("SELF_IMPROVE_HOME")
    if moved:
        return os.path.join(os.path.abspath(moved), part)
    if sys.platform == "win32":
        # What a process of the hosts' desktop apps creates in AppData goes to a private copy, which no terminal sees.
        earlier = os.path.join(os.environ.get("LOCALAPPDATA") or os.path.join(home(), "AppData", "Local"), NAME)
        return earlier if os.path.isdir(earlier) else os.path.join(home(), ".local", "state", NAME)
    chosen = os.environ.get(variable, "").strip()
    usual = "Library/Application Support" if sys.platform == "darwin" else default
    return os.path.join(chosen if os.path.isabs(chosen) else os.path.join(home(), usual), NAME)


def claude_dir() -> str:
    return os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(home(), ".claude"))


def global_base() -> str:
    """The directory that holds the global `.learnings/`."""
    return os.path.abspath(os.environ.get("SELF_IMPROVE_HOME") or claude_dir())


def endings_of_programs() -> list[str]:
    """What the system adds to a program's name to find its file."""
    if sys.platform == "win32":
        return os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    return [""]


def with_drive(path: str) -> str:
    """On Windows, `c:/src` for Git Bash's `/c/src`. Any other path stays as it is."""
    has_a_drive = sys.platform == "win32" and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("/", "")
    return f"{path[1]}:/{path[3:]}" if has_a_drive else path


def folder_named_by(variable: str) -> str:
    """A host that starts our line through Git Bash may leave that shell's spelling in a variable."""
    return with_drive(os.environ.get(variable, ""))


def find_checkout(directory: str) -> str:
    """The top of the repository, or else of the workspace, that holds a directory; failing both, the directory."""
    start = os.path.realpath(directory)
    top = os.path.realpath(home())  # Dotfiles make a repository of the home directory; it is nobody's project.
    if not os.path.exists(os.path.join(start, ".git")) and is_agent_workspace(start):
        return start
    for marker in (".git", ".learnings"):
        at = start
        while at != top and at != os.path.dirname(at):
            if os.path.exists(os.path.join(at, marker)):
                return at
            at = os.path.dirname(at)
    return start


def is_agent_workspace(directory: str) -> bool:
    """An always-on agent's own directory. It is a project of its own, even inside a repository of dotfiles."""
    return os.path.exists(state("agents", file_name(directory)))


def note_agent_workspace(directory: str) -> None:
    directory = os.path.realpath(directory)
    try:
        if not is_agent_workspace(directory):
            write_private(state("agents", file_name(directory)), "")
    except OSError:
        pass  # The hook's next write reports the cause.


def main_checkout(checkout: str) -> str:
    """The checkout that a worktree was made from."""
    try:
        with open(os.path.join(checkout, ".git"), "rb") as file:
            pointer = os.fsdecode(file.read(4096)).removeprefix("gitdir:").strip()
    except OSError:
        return checkout
    worktrees = os.path.dirname(os.path.realpath(os.path.join(checkout, pointer)))
    if os.path.basename(worktrees) != "worktrees":  # A submodule.
        return checkout
    repository = os.path.dirname(worktrees)
    return os.path.dirname(repository) if os.path.basename(repository) in (".git", ".bare") else repository


def upwards(folder: str) -> list[str]:
    """A folder and all that hold it, the nearest first."""
    found = []
    while folder and folder not in found:
        found.append(folder)
        folder = os.path.dirname(folder)
    return found


def shown(path: str) -> str:
    top = home().rstrip(os.sep)
    return "~" + path[len(top) :] if top and (path + os.sep).startswith(top + os.sep) else path


def open_private(path: str, flags: int) -> int:
    """Opens a file in the state directory for writing, and makes the directories that it needs."""
    flags |= os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        make_state_dir()
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        return os.open(path, flags, 0o600)


def make_state_dir() -> None:
    os.makedirs(state_dir(), 0o700, exist_ok=True)
    os.makedirs(profile_dir(), 0o700, exist_ok=True)


def write_private(path: str, text: str, mode: int = os.O_APPEND) -> None:
    """One `write`, so that lines from processes that run side by side never mix."""
    descriptor = open_private(path, mode)
    try:
        if mode == os.O_APPEND:
            _wait_for_other_appends(descriptor)
        rest = text.encode("utf-8", "replace")
        while rest:  # A disk that fills up takes a part, and names the cause only at the next try.
            rest = rest[os.write(descriptor, rest) :]
    except OSError as error:
        error.filename = path
        raise
    finally:
        os.close(descriptor)


def _wait_for_other_appends(descriptor: int) -> None:
    """Windows appends in two steps, a seek and a write, so two processes can write over each other.

    There a writer locks one byte until it closes the file. That byte lies far past the end, where it stops no reader.
    """
    if sys.platform == "win32":
        import msvcrt
        import time

        os.lseek(descriptor, 0x7FFF_FFFE, os.SEEK_SET)
        deadline = time.monotonic() + 2
        while time.monotonic() < deadline:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)  # The waiting kind sleeps a whole second.
                return
            except OSError:
                time.sleep(0.002)


def read_private(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode("utf-8", "replace")
    except (FileNotFoundError, NotADirectoryError):
        return ""

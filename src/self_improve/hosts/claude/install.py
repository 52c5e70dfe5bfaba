"""Our hooks in Claude Code's settings.json."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from self_improve.events.event import EDITS, READS, UNWAITED
from self_improve.hosts import launch, shell_lines
from self_improve.hosts.claude import gates
from self_improve.hosts.claude.hooks_file import HooksFile, is_ours
from self_improve.hosts.claude.permissions import MANAGED
from self_improve.hosts.claude.wire import EDITORS, EVENTS, PATH_ARGUMENTS, SHELLS
from self_improve.hosts.copilot import install as copilot
from self_improve.hosts.installer import TIMEOUT, Json, Remark, Wired
from self_improve.hosts.rule_files import text_in
from self_improve.store.disk import json_file, places, programs
from self_improve.store.problem import Problem, Refused
from self_improve.store.state import guarded, repairs

_MATCHERS = {"pre-tool": "|".join(SHELLS), "post-tool": "*", "tool-failure": "*"}
_ALL_BUT_READ = "^(?!Read$).+"
_READING = [
    f"Bash({program} {words})"
    for program in (places.NAME, f"~/.local/bin/{places.NAME}")
    for words in ("recall:*", "show:*", "entries:*", "status:*", "resume", "judge --questions")
]
_FIRST_WITH_ARGS = (2, 1, 139)


class ClaudeInstaller(HooksFile):
    name, events, hooks = "claude", EVENTS, tuple(EVENTS)
    asks_before_reading = True

    def user_settings(self) -> Path:
        return Path(places.claude_dir(), "settings.json")

    def project_settings(self, checkout: str) -> dict[str, Path]:
        folder = Path(checkout, ".claude")
        return {"project": folder / "settings.json", "local": folder / "settings.local.json"}

    def program(self) -> str | None:
        """The host's local installer puts it in a folder of its own, and gives the user's shell an alias."""
        return super().program() or programs.find(self.name, os.path.join(places.claude_dir(), "local"))

    def is_present(self) -> bool:
        """Its directory proves nothing: the global workspace is there whatever the host."""
        signs = (self.user_settings(), Path(places.claude_dir(), "projects"), Path(places.home(), ".claude.json"))
        return bool(self.program()) or any(sign.exists() for sign in signs)

    def groups(self, file: Path, launcher: list[str]) -> Json:
        edits, reads = guarded.is_set("guarded-edits"), repairs.may_be_on()
        if file == self.user_settings():
            is_direct = takes_args()
            launcher = launch.without_site(launcher) if is_direct else launcher
            has_a_gate = is_direct and sys.platform != "win32" and os.access(gate_script(), os.X_OK)
            is_direct = has_a_gate or (is_direct and sys.platform == "win32")
            return hooks_for(
                launcher, is_direct, gate=gate_script() if has_a_gate else "", with_edits=edits, with_reads=reads
            )
        return hooks_for(launcher, with_args=False, is_borrowed=True, with_edits=edits, with_reads=reads)

    def rewired(self, text: str, file: Path, launcher: list[str] | None) -> str:
        new = super().rewired(text, file, launcher)
        return new if launcher else self.with_reading_allowed(new, file, is_allowed=False)

    def with_reading_allowed(self, text: str, file: Path, is_allowed: bool) -> str:
        settings = json_file.parse(text, file)
        permissions = settings.get("permissions", {})
        old = permissions.get("allow", []) if isinstance(permissions, dict) else None
        if not isinstance(old, list):
            if is_allowed:
                raise Refused(f'{file}: "permissions.allow" must be a list. Correct it, and try again.')
            return text
        others = [rule for rule in old if rule not in _READING]
        new = [*old, *(rule for rule in _READING if rule not in old)] if is_allowed else others
        if new == old:
            return text
        permissions = {
            name: value for name, value in (permissions | {"allow": new}).items() if value or name != "allow"
        }
        settings = {
            name: value
            for name, value in (settings | {"permissions": permissions}).items()
            if value or name != "permissions"
        }
        return json_file.render(settings, like=text)

    def starts_a_bare_shell(self, file: Path) -> bool:
        """An earlier release's lines did, under a reader that drops `args`. That shell then ran the payload."""
        return any(is_ours(handler) and handler["command"] == "/bin/sh" for _, handler in self.handlers(file))

    def for_the_judge(self, launcher: list[str]) -> dict[Path, bytes]:
        """The host loads a mod from its skill folder with no further step."""
        shipped, folder = Path(launch.shipped(), "claude-judge"), self.home() / "skills" / "self-improve-judge"
        copies = {folder / file.relative_to(shipped): file.read_bytes() for file in sorted(shipped.rglob("*.js*"))}
        return copies | {folder / "launch.json": json.dumps(launcher).encode() + b"\n"}

    def needs_its_files_to_judge(self) -> bool:
        return "CLAUDE_CODE_OAUTH_TOKEN" in os.environ

    def plugins(self, file: Path) -> list[Wired]:
        known = self.read(file).get("enabledPlugins")
        if not isinstance(known, dict) or not any(
            on for plugin, on in known.items() if plugin.startswith(f"{places.NAME}@")
        ):
            return []
        script = programs.find(places.NAME) or os.path.join(places.home(), ".local", "bin", places.NAME)
        return [Wired(Path("the plugin"), hook, [script, hook]) for hook in EVENTS]

    def other_skill(self, file: Path, checkout: str) -> str:
        """Of two folders with one name the host lists one, but a plugin's skill has a name of its own."""
        applying = [file] if file == self.user_settings() else self.all_settings(checkout)
        try:
            return "the plugin" if any(map(self.plugins, applying)) else ""
        except Problem:
            return ""  # `install` warns of a file that it cannot read.

    def checks(self, checkout: str) -> Iterator[Remark]:
        yield from super().checks(checkout)
        top = Path(MANAGED.get(sys.platform, MANAGED["linux"]))
        for file in (top / "managed-settings.json", *sorted(top.glob("managed-settings.d/*.json"))):
            for name in re.findall(r'"(allowManagedHooksOnly|disableAllHooks)"\s*:\s*true', text_in(file)):
                yield Remark(
                    "problem", f"{file} has {name}, so our hooks do not run. Ask whoever manages this machine."
                )

    def remarks(self, file: Path) -> Iterator[Remark]:
        yield from super().remarks(file)
        where = places.shown(str(file))
        if self.read(file).get("disableAllHooks"):
            yield Remark("problem", f"{where} has disableAllHooks, so no hook runs. Remove it.")
        has_args = any(is_ours(handler) and "args" in handler for _, handler in self.handlers(file))
        if has_args and file != self.user_settings() and copilot.INSTALLER.is_present():
            again = f"self-improve-hook install --host claude --{'local' if 'local' in file.name else 'project'}"
            yield Remark("problem", f"Copilot runs the lines in {where} without their arguments. Run `{again}`.")


@cache
def takes_args() -> bool:
    """Whether the installed Claude Code can start a hook with no shell. Older ones would run bare `python`."""
    claude = INSTALLER.program()
    try:
        output = subprocess.run([claude, "--version"], capture_output=True, timeout=20).stdout if claude else b""
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"(?<!\d)(\d+)\.(\d+)\.(\d+)", output)
    return version is not None and tuple(map(int, version.groups())) >= _FIRST_WITH_ARGS


def gate_script() -> str:
    return os.path.join(launch.shipped(), "gate")


def hooks_for(
    launcher: list[str],
    with_args: bool,
    is_borrowed: bool = False,
    gate: str = "",
    with_edits: bool = False,
    with_reads: bool = False,
) -> Json:
    """A project's settings are borrowed by Copilot, which ignores `args`. Windows has no `sh`, and so no `gate`."""

    def start(moment: str, hook: str, *flags: str) -> Json:
        argv = [*([gate, moment] if gate else []), *launcher, hook, *flags]
        # A reader that drops `args` hands the command to a shell, which must not take a path apart.
        if with_args and (not gate or re.fullmatch(r"[\w@%+=:,./-]+", gate)):
            return {"command": argv[0], "args": argv[1:]}
        ending = shell_lines.NEVER_FAILS if is_borrowed and hook == "pre-tool" else ""
        return {"command": shell_lines.bash_or_powershell(argv) + ending}

    def waited(moment: str, tools: tuple[str, ...], hook: str, *flags: str) -> Json:
        return group(hook, start(moment, hook, *flags)) | {"matcher": "|".join(tools)}

    def unwaited(moment: str, hook: str) -> Json:
        return group(hook, start(moment, hook, UNWAITED) | {"async": True})

    hooks = {event: [group(hook, start("--always", hook))] for hook, event in EVENTS.items()}
    if gate:
        hooks[EVENTS["pre-tool"]] = [
            waited("--before-command", SHELLS, "pre-tool"),
            unwaited("--unwaited-before", "pre-tool"),
        ]
        hooks[EVENTS["post-tool"]] = [
            waited("--after-command", ("Bash",), "post-tool"),
            waited("--after-edit", gates.EDITS, "post-tool"),
            waited("--after-read", ("Read",), "post-tool", READS),
            unwaited("--unwaited-after", "post-tool") | {"matcher": _ALL_BUT_READ},
        ]
    if with_edits:
        hooks[EVENTS["pre-tool"]].append(waited("--before-edit", EDITORS, "pre-tool", EDITS))
    if with_reads:
        hooks[EVENTS["pre-tool"]].append(waited("--before-read", tuple(PATH_ARGUMENTS), "pre-tool", READS))
    return hooks


def group(hook: str, start: Json) -> Json:
    """Unless a timeout is named, SessionEnd gets 1.5 seconds."""
    matcher = {"matcher": _MATCHERS[hook]} if hook in _MATCHERS else {}
    return {**matcher, "hooks": [{"type": "command", **start, "timeout": TIMEOUT}]}


INSTALLER = ClaudeInstaller()

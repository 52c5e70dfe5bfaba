"""Our hooks in Claude Code's settings.json."""

from __future__ import annotations

import copy
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from self_improve.hosts import launch
from self_improve.hosts.claude.wire import EVENTS, SHELLS
from self_improve.store import files, json_file, places
from self_improve.store.problem import Refused

Json = dict[str, Any]

_MATCHERS = {"pre-tool": "|".join(SHELLS), "post-tool": "*", "tool-failure": "*"}
_TIMEOUT = 10  # Seconds. Unless one is named, SessionEnd gets 1.5.
_FIRST_WITH_ARGS = (2, 1, 139)
_CONSOLE_SCRIPT = re.compile(rf"""(?:^|[\s/\\"'])self-improve-hook(?:\.exe)?["']? (?:{"|".join(EVENTS)})\b""")


@dataclass(frozen=True)
class Wired:
    file: Path
    event: str
    handler: Json

    @property
    def argv(self) -> list[str]:
        command = self.handler["command"]
        if isinstance(self.handler.get("args"), list):
            return [command, *map(str, self.handler["args"])]
        return [os.path.expanduser(os.path.expandvars(word)) for word in shlex.split(command)]


def user_settings() -> Path:
    return Path(places.claude_dir(), "settings.json")


def project_settings(checkout: str, local: bool = False) -> Path:
    return Path(checkout, ".claude", "settings.local.json" if local else "settings.json")


def all_settings(checkout: str) -> list[Path]:
    found = [user_settings(), project_settings(checkout), project_settings(checkout, local=True)]
    return list({os.path.realpath(file): file for file in found}.values())


def read(file: Path) -> Json:
    settings = json_file.parse(files.read(file), file)
    _check(settings, file)
    return settings


def takes_args() -> bool:
    """Whether the installed Claude Code can start a hook with no shell. Older ones would run bare `python`."""
    claude = shutil.which("claude")
    try:
        output = subprocess.run([claude, "--version"], capture_output=True, timeout=20).stdout if claude else b""
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"(\d+)\.(\d+)\.(\d+)", output)
    return version is not None and tuple(map(int, version.groups())) >= _FIRST_WITH_ARGS


def hooks_for(launcher: list[str], with_args: bool) -> Json:
    def start(hook: str) -> Json:
        if with_args:
            return {"command": launcher[0], "args": [*launcher[1:], hook]}
        # On Windows the shell is Git Bash, which takes forward slashes.
        program = launcher[0].replace("\\", "/") if re.match(r"[A-Za-z]:\\|\\\\", launcher[0]) else launcher[0]
        return {"command": shlex.join([program, *launcher[1:], hook])}

    return {event: [group(hook, start(hook))] for hook, event in EVENTS.items()}


def group(hook: str, start: Json) -> Json:
    matcher = {"matcher": _MATCHERS[hook]} if hook in _MATCHERS else {}
    return {**matcher, "hooks": [{"type": "command", **start, "timeout": _TIMEOUT}]}


def _is_ours(handler: object) -> bool:
    if not isinstance(handler, dict) or not isinstance(handler.get("command"), str):
        return False
    arguments = handler.get("args")
    line = " ".join(map(str, [handler["command"], *(arguments if isinstance(arguments, list) else [])]))
    return launch.MARK in line or bool(_CONSOLE_SCRIPT.search(line))


def _is_only_ours(handler: Any) -> bool:
    """A line to which the user has added a command of their own is theirs to change."""
    if not _is_ours(handler):
        return False
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "", handler["command"])
    return "args" in handler or not re.search(r"[;&|\n]", unquoted)


def _handlers(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _check(settings: Json, file: Path) -> None:
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise Refused(f'{file}: "hooks" must be an object. The file was left alone; correct it, and try again.')
    for event in EVENTS.values():
        if not isinstance(hooks.get(event, []), list):
            raise Refused(
                f'{file}: "hooks.{event}" must be a list. The file was left alone; correct it, and try again.'
            )


def wired(file: Path) -> Iterator[Wired]:
    hooks = read(file).get("hooks", {})
    for event in EVENTS.values():
        for known in hooks.get(event, []):
            yield from (Wired(file, event, handler) for handler in _handlers(known) if _is_ours(handler))


def shared_lines(file: Path) -> list[str]:
    return [one.handler["command"] for one in wired(file) if not _is_only_ours(one.handler)]


def plugin_is_enabled(file: Path) -> bool:
    plugins = read(file).get("enabledPlugins")
    return isinstance(plugins, dict) and any(on for name, on in plugins.items() if name.startswith(f"{places.NAME}@"))


def rewired(text: str, file: Path, ours: Json) -> str:
    """The settings with exactly `ours` as our hooks, each where its predecessor stood. Nothing else differs."""
    old = json_file.parse(text, file)
    _check(old, file)
    new = copy.deepcopy(old)
    hooks = new.setdefault("hooks", {})
    for event in EVENTS.values():
        groups = _regrouped(hooks.get(event, []), ours.get(event, []))
        if groups or hooks.get(event) == []:
            hooks[event] = groups
        else:
            hooks.pop(event, None)
    if not hooks and old.get("hooks") != {}:
        del new["hooks"]
    return text if new == old else json_file.render(new, like=text)


def _regrouped(groups: list[Any], ours: list[Json]) -> list[Any]:
    result = []
    for known in groups:
        others = [handler for handler in _handlers(known) if not _is_only_ours(handler)]
        if len(others) == len(_handlers(known)):
            result.append(known)
        else:
            result += [known | {"hooks": others}] if others else []
            result, ours = result + ours, []
    return result + ours

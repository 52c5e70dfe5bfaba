"""Our hooks in a file of Claude Code's shape, which Codex has too: events, then groups, then handlers."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from self_improve.hosts import shell_lines
from self_improve.hosts.claude import sample_session
from self_improve.hosts.installer import Installer, Json, Remark, Wired
from self_improve.store.disk import files, json_file, places
from self_improve.store.problem import Refused

_ONLY_FOR_SOME_CALLS = frozenset(
    "--before-command --before-edit --before-read --after-command --after-edit --after-read gate".split()
)
"""Arguments of `hooks/gate`. The last is the name under which an earlier release ran `sh -c`."""
_OLDER = re.compile(
    r"self-improve-hook\.(?:sh|ps1)\b|\.pending-errors\.log|openclaw-reflect[/\\]"
    r"|(?i:self-improv)\S{0,300}[/\\](?:activator|error-detector)\.(?:sh|ps1)\b"
    r"|\.claude[/\\]+scripts[/\\]+session-(?:start-reminder|end)\.(?:sh|ps1)\b"
)


class HooksFile(Installer):
    events: dict[str, str]

    def groups(self, file: Path, launcher: list[str]) -> Json:
        raise NotImplementedError

    def read(self, file: Path) -> Json:
        return self._parsed(files.read(file), file)

    def _parsed(self, text: str, file: Path) -> Json:
        settings, way_out = json_file.parse(text, file), "The file was left alone; correct it, and try again."
        hooks = settings.get("hooks", {})
        if not isinstance(hooks, dict):
            raise Refused(f'{file}: "hooks" must be an object. {way_out}')
        for event in self.events.values():
            if not isinstance(hooks.get(event, []), list):
                raise Refused(f'{file}: "hooks.{event}" must be a list. {way_out}')
        return settings

    def handlers(self, file: Path) -> Iterator[tuple[str, Any]]:
        hooks = self.read(file).get("hooks", {})
        for hook, event in self.events.items():
            yield from ((hook, handler) for group in hooks.get(event, []) for handler in _handlers(group))

    def wired(self, file: Path) -> list[Wired]:
        """A line that only some calls get through goes with the unwaited one beside it, which starts the same."""
        ours = [(hook, _argv(handler)) for hook, handler in self.handlers(file) if is_ours(handler)]
        return [Wired(file, hook, argv) for hook, argv in ours if _ONLY_FOR_SOME_CALLS.isdisjoint(argv[:4])]

    def rewired(self, text: str, file: Path, launcher: list[str] | None) -> str:
        return self._replaced(text, file, _is_only_ours, self.groups(file, launcher) if launcher else {})

    def older_hooks(self, file: Path) -> list[str]:
        return [_line(handler) for _, handler in self.handlers(file) if _is_older(handler)]

    def without_older_hooks(self, text: str, file: Path) -> str:
        return self._replaced(text, file, _is_older, {})

    def _replaced(self, text: str, file: Path, goes: Callable[[Any], bool], ours: Json) -> str:
        """Each of `ours` stands where its predecessor stood, or else last: Codex remembers a review by position."""
        old = self._parsed(text, file)
        new = copy.deepcopy(old)
        hooks = new.setdefault("hooks", {})
        for event in self.events.values():
            groups = _regrouped(hooks.get(event, []), goes, ours.get(event, []))
            if groups or hooks.get(event) == []:
                hooks[event] = groups
            else:
                hooks.pop(event, None)
        if not hooks and old.get("hooks") != {}:
            del new["hooks"]
        return text if new == old else json_file.render(new, like=text)

    def remarks(self, file: Path) -> Iterator[Remark]:
        for _, handler in self.handlers(file):
            if is_ours(handler) and not _is_only_ours(handler):
                where = places.shown(str(file))
                yield Remark("note", f"{where} keeps your line `{_line(handler)}`. Take our hook out of it by hand.")

    def sample_payload(self, hook: str, cwd: Path) -> Json:
        return sample_session.payload(hook, "doctor", cwd, "probe", "true" if "tool" in hook else "")


def _handlers(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _line(handler: object) -> str:
    if not isinstance(handler, dict) or not isinstance(handler.get("command"), str):
        return ""
    arguments = handler.get("args")
    return " ".join(map(str, [handler["command"], *(arguments if isinstance(arguments, list) else [])]))


def _argv(handler: Json) -> list[str]:
    if isinstance(handler.get("args"), list):
        return [handler["command"], *map(str, handler["args"])]
    try:
        return shell_lines.words(handler["command"])
    except ValueError:
        return []


def is_ours(handler: object) -> bool:
    return shell_lines.is_ours(_line(handler))


def _is_one_command(handler: Json) -> bool:
    """A line to which the user has added a command of their own is theirs to change."""
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "", shell_lines.command_of(handler["command"]))
    return "args" in handler or not re.search(r"[;&|\n]", unquoted)


def _is_only_ours(handler: Any) -> bool:
    return is_ours(handler) and _is_one_command(handler)


def _is_older(handler: Any) -> bool:
    return bool(_OLDER.search(_line(handler)))


def _regrouped(groups: list[Any], goes: Callable[[Any], bool], ours: list[Json]) -> list[Any]:
    result = []
    for known in groups:
        others = [handler for handler in _handlers(known) if not goes(handler)]
        if len(others) == len(_handlers(known)):
            result.append(known)
        else:
            result += [known | {"hooks": others}] if others else []
            result, ours = result + ours, []
    return result + ours

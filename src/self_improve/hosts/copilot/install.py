"""Our hooks for Copilot, in a file of their own."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from self_improve.events.event import EDITS, READS
from self_improve.hosts import bundled_skill, shell_lines, wiring
from self_improve.hosts.copilot.calls import EDITORS, READERS, SHELLS
from self_improve.hosts.copilot.wire import EVENTS, home
from self_improve.hosts.fields import blocks_of, part_of, text_of
from self_improve.hosts.installer import TIMEOUT, Installer, Json, Remark, Wired
from self_improve.store.disk import files, json_file, places
from self_improve.store.state import guarded, repairs

_FILE = f"{places.NAME}.json"
_EMPTY = {"version": 1, "hooks": {}}


class CopilotInstaller(Installer):
    name, hooks = "copilot", tuple(EVENTS)

    def user_settings(self) -> Path:
        return Path(home(), "hooks", _FILE)

    def project_settings(self, checkout: str) -> dict[str, Path]:
        return {"project": Path(checkout, ".github", "hooks", _FILE)}

    def home(self) -> Path:
        return Path(home())

    def skill_folder(self, file: Path) -> Path:
        """Copilot reads a project's `.claude/skills` too, but lists one skill of a name."""
        return file.parent.parent / "skills" / bundled_skill.NAME

    def wired(self, file: Path) -> list[Wired]:
        hooks = part_of(json_file.parse(files.read(file), file), "hooks")
        ours = [
            (hook, group) for hook, event in EVENTS.items() for group in blocks_of(hooks.get(event)) if _is_ours(group)
        ]
        return [Wired(file, hook, _argv(handler)) for hook, handler in ours]

    def rewired(self, text: str, file: Path, launcher: list[str] | None) -> str:
        old = json_file.parse(text, file)
        hooks = dict(part_of(old, "hooks"))
        for hook, event in EVENTS.items():
            theirs = [handler for handler in blocks_of(hooks.get(event)) if not _is_ours(handler)]
            hooks[event] = theirs + ([_handler(hook, launcher)] if launcher else [])
        if launcher and guarded.is_set("guarded-edits"):
            hooks[EVENTS["pre-tool"]].append(_handler("pre-tool", launcher, EDITS) | {"matcher": "|".join(EDITORS)})
        if launcher and repairs.may_be_on():
            hooks[EVENTS["pre-tool"]].append(_handler("pre-tool", launcher, READS) | {"matcher": "|".join(READERS)})
        new = _EMPTY | old | {"hooks": {event: handlers for event, handlers in hooks.items() if handlers}}
        return text if new == old else "" if new == _EMPTY else json_file.render(new, like=text)

    def rewrite(self, file: Path, change: Callable[[str], str]) -> Path | None:
        """The file is ours, so it needs no backup, and goes with its last hook."""
        if change(files.read(file)):
            files.edit(file, change)
            wiring.note(file)
        else:
            file.unlink(missing_ok=True)
        return None

    def checks(self, checkout: str) -> Iterator[Remark]:
        own = self.project_settings(checkout)["project"]
        trusted = re.findall(r'"([^"]+)"', files.read(Path(home(), "config.json")).replace("\\\\", "\\"))
        if self.wired(own) and not any(Path(checkout).is_relative_to(folder) for folder in trusted):
            where = places.shown(str(own))
            yield Remark("problem", f"Copilot skips {where} until you trust this folder. Start `copilot` here.")
        repository = (Path(checkout, ".github/copilot", name) for name in ("settings.json", "settings.local.json"))
        for file in (
            Path(home(), "settings.json"),
            Path(home(), "config.json"),
            *repository,
            own,
            self.user_settings(),
        ):
            if re.search(r'(?m)^[^/\n]*"disableAllHooks"\s*:\s*true', files.read(file)):  # They may have comments.
                yield Remark("problem", f"{places.shown(str(file))} has disableAllHooks, so no hook runs. Remove it.")

    def sample_payload(self, hook: str, cwd: Path) -> Json:
        result = {"resultType": "success", "textResultForLlm": "<shellId: 0 completed with exit code 0>"}
        call = {"toolName": "bash", "toolArgs": {"command": "true"}, "toolResult": result}
        return {"sessionId": "doctor", "timestamp": 0, "cwd": str(cwd)} | (call if "tool" in hook else {})


def _handler(hook: str, launcher: list[str], *flags: str) -> Json:
    argv = [*launcher, hook, "--host", "copilot", *flags]
    matcher = {"matcher": "|".join(SHELLS)} if hook == "pre-tool" else {}
    lines = {
        "bash": shell_lines.bash_or_powershell(argv) + shell_lines.NEVER_FAILS,
        "powershell": shell_lines.powershell(argv),
    }
    return {"type": "command", **matcher, **lines, "timeoutSec": TIMEOUT}


def _is_ours(handler: Json) -> bool:
    return shell_lines.is_ours(text_of(handler, "bash") or text_of(handler, "powershell"))


def _argv(handler: Json) -> list[str]:
    try:
        return shell_lines.words(text_of(handler, "bash"))
    except ValueError:
        return []


INSTALLER = CopilotInstaller()

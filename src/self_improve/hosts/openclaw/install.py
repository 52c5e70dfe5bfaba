"""Our plugin in OpenClaw's `extensions/`, and its entry in openclaw.json."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from self_improve.events.event import HOOKS
from self_improve.hosts import bundled_skill, launch, wiring
from self_improve.hosts.fields import part_of
from self_improve.hosts.installer import Installer, Json, Remark, Wired
from self_improve.hosts.openclaw.wire import home
from self_improve.store.disk import files, json_file, places
from self_improve.store.problem import Refused

_ID = places.NAME


class OpenClawInstaller(Installer):
    name, hooks = "openclaw", tuple(hook for hook in HOOKS if hook not in ("session-start", "tool-failure"))
    next_step = (
        "The plugin may read conversations and tool results. A running Gateway needs `openclaw gateway restart`."
    )

    def user_settings(self) -> Path:
        return Path(os.environ.get("OPENCLAW_CONFIG_PATH") or Path(home(), "openclaw.json")).expanduser().absolute()

    def sees_edits(self, file: Path) -> bool:
        """The plugin does so by itself, whenever a guard is about edits."""
        return True

    def companions(self, launcher: list[str]) -> dict[Path, bytes]:
        """Copies, and not in our own directories: the host does not start while its settings name a missing path."""
        copies = {_folder() / file.name: file.read_bytes() for file in Path(launch.shipped(), "openclaw").glob("*.js*")}
        return copies | {_folder() / "launch.json": json.dumps(launcher).encode() + b"\n"}

    def skill_folder(self, file: Path) -> Path:
        """In the state directory, wherever the settings are."""
        return Path(home(), "skills", bundled_skill.NAME)

    def wired(self, file: Path) -> list[Wired]:
        if not _entry(settings_in(file)):
            return []
        try:
            launcher = list(map(str, json.loads(files.read(_folder() / "launch.json") or f'["{_ID}"]')))
        except (ValueError, TypeError):
            launcher = []
        return [Wired(file, hook, launcher and [*launcher, hook, "--host", "openclaw"]) for hook in self.hooks]

    def rewired(self, text: str, file: Path, launcher: list[str] | None) -> str:
        old = _parsed(text, file)
        plugins, entry = dict(part_of(old, "plugins")), _entry(old)
        entries = dict(part_of(plugins, "entries"))
        if "$include" in plugins or "$include" in entries:
            raise Refused(f'{file}: "plugins" is in an included file. Add the entry by hand, as in settings-examples.')
        allowed = plugins.get("allow")
        if launcher:
            entries[_ID] = entry | {
                "enabled": True,
                "hooks": part_of(entry, "hooks") | {"allowConversationAccess": True},
                # So that the judge can ask the very agent and model that a session ran with.
                "llm": part_of(entry, "llm") | {"allowAgentIdOverride": True, "allowModelOverride": True},
            }
            if allowed and isinstance(allowed, list) and _ID not in allowed:
                plugins["allow"] = [*allowed, _ID]
        else:
            entries.pop(_ID, None)
            if isinstance(allowed, list) and _ID in allowed and len(allowed) > 1:  # An empty list would allow all.
                plugins["allow"] = [name for name in allowed if name != _ID]
        new = _with(old, "plugins", _with(plugins, "entries", entries))
        return text if new == old else json_file.render(new, like=text)

    def rewrite(self, file: Path, change: Callable[[str], str]) -> Path | None:
        text = files.read(file)
        try:
            json_file.parse(text, file)
        except Refused:  # JSON5, which only the host knows how to write back.
            return _through_the_host(file, part_of(json_file.parse(change(text), file), "plugins"))
        is_new, backup = not file.exists(), wiring.rewrite(file, change)
        if is_new:
            file.chmod(0o600)  # The host will keep keys in it.
        return backup

    def remarks(self, file: Path) -> Iterator[Remark]:
        settings, where = settings_in(file), places.shown(str(file))
        plugins, entry = part_of(settings, "plugins"), _entry(settings)
        if not entry:
            return
        if plugins.get("enabled") is False or _ID in str(plugins.get("deny")):
            yield Remark("problem", f"{where} turns the plugin off, in plugins.enabled or plugins.deny. Change that.")
        if part_of(entry, "hooks").get("allowPromptInjection") is False:
            why = f"{where} has allowPromptInjection false for the plugin, so no lesson reaches the agent"
            yield Remark("problem", f"{why}. Remove it.")
        if self.rewired(files.read(file), file, ["any"]) != files.read(file):
            again = "Run `self-improve-hook install --host openclaw`"
            yield Remark("problem", f"{where} does not let the plugin run, see chats or ask a model. {again}.")
        if part_of(settings, "channels") and not part_of(settings, "commands").get("ownerAllowFrom"):
            yield Remark(
                "note",
                f"{where} names no owner, so no chat message becomes a preference, and no chat gets personal lessons. "
                "Set commands.ownerAllowFrom.",
            )

    def checks(self, checkout: str) -> Iterator[Remark]:
        ours = self.companions([])
        if any(files.read_bytes(file) != content for file, content in ours.items() if file.name != "launch.json"):
            again = "Run `self-improve-hook install --host openclaw`"
            yield Remark("problem", f"The plugin in {places.shown(str(_folder()))} is missing or outdated. {again}.")

    def sample_payload(self, hook: str, cwd: Path) -> Json:
        call = {"toolName": "exec", "params": {"command": "true"}, "result": {"details": {"exitCode": 0}}}
        return {"event": call if "tool" in hook else {}, "ctx": {"sessionKey": "doctor", "workspaceDir": str(cwd)}}


def _folder() -> Path:
    return Path(home(), "extensions", _ID)


def _entry(settings: Json) -> Json:
    return part_of(part_of(part_of(settings, "plugins"), "entries"), _ID)


def _with(record: Json, name: str, value: Json) -> Json:
    """A part that has become empty is left out."""
    if value or record.get(name) == {}:
        return record | {name: value}
    return {key: item for key, item in record.items() if key != name}


def settings_in(file: Path) -> Json:
    return _parsed(files.read(file), file)


def _parsed(text: str, file: Path) -> Json:
    try:
        settings = json_file.parse(text, file)
    except Refused as refusal:
        import json5

        try:
            settings = json5.loads(text, allow_duplicate_keys=False)
        except (ValueError, RecursionError) as error:
            cause = str(error).replace("<string>:", "line ")
            raise Refused(f"{file}: {cause}. The file was left alone; correct it, and try again.") from None
        if not isinstance(settings, dict):
            raise refusal from None
    plugins = settings.get("plugins", {})
    if not isinstance(plugins, dict) or not isinstance(plugins.get("entries", {}), dict):
        raise Refused(f'{file}: "plugins" and its "entries" must be objects. The file was left alone; correct it.')
    return settings


def _through_the_host(file: Path, plugins: Json) -> Path | None:
    program = INSTALLER.program()
    if not program:
        raise Refused(
            f"{file} is JSON5, which takes the `openclaw` command to change. Put it on the PATH, and try again."
        )
    backup = wiring.back_up(file)
    command = [program, "config", "set", "plugins", json.dumps(plugins), "--strict-json", "--replace"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=180)
    except subprocess.TimeoutExpired:
        raise Refused(f"`openclaw config set` did not finish. {backup} has the file as it was; try again.") from None
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()[-400:]
        raise Refused(f"{file}: `openclaw config set` refused the change: {said}")
    return backup


INSTALLER = OpenClawInstaller()

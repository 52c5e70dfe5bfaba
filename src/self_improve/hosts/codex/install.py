"""Our hooks in Codex's hooks.json. It skips them until they are reviewed, and only the user may do that."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from self_improve.events.event import EDITS
from self_improve.hosts import bundled_skill, shell_lines, wiring
from self_improve.hosts.claude.hooks_file import HooksFile
from self_improve.hosts.codex import review
from self_improve.hosts.codex.wire import EVENTS, home
from self_improve.hosts.installer import TIMEOUT, Json, Remark
from self_improve.store.disk import files, places
from self_improve.store.state import guarded

_LONGEST_SESSION_END = 3
_PLUGIN = rf'^\[plugins\."{places.NAME}@[^"]*"\]\s*enabled\s*=\s*true'
_REVIEW = "Start `codex`, type /hooks, and trust them"


class CodexInstaller(HooksFile):
    name, events, hooks = "codex", EVENTS, tuple(EVENTS)
    next_step = f"Codex skips them until you have reviewed them. {_REVIEW}."

    def user_settings(self) -> Path:
        return Path(home(), "hooks.json")

    def project_settings(self, checkout: str) -> dict[str, Path]:
        return {"project": Path(checkout, ".codex", "hooks.json")}

    def groups(self, file: Path, launcher: list[str]) -> Json:
        """A review covers the line and the timeout, so neither may change without need."""

        def group(hook: str, tool: str = "Bash", *flags: str) -> Json:
            line = shell_lines.cmd_or_powershell([*launcher, hook, "--host", "codex", *flags])
            timeout = _LONGEST_SESSION_END if hook == "session-end" else TIMEOUT
            matcher = {"matcher": tool} if hook == "pre-tool" else {}
            return {**matcher, "hooks": [{"type": "command", "command": line, "timeout": timeout}]}

        groups = {event: [group(hook)] for hook, event in EVENTS.items()}
        if guarded.is_set("guarded-edits"):
            groups[EVENTS["pre-tool"]].append(group("pre-tool", "apply_patch", EDITS))
        return groups

    def other_skill(self, file: Path, checkout: str) -> str:
        """Codex lists every copy that it finds, namesakes too."""
        if re.search(_PLUGIN, files.read(Path(home(), "config.toml")), re.MULTILINE):
            return "the plugin"
        tops = [Path(places.home(), ".agents")]
        if file != self.user_settings():
            tops += [self.home(), Path(checkout, ".agents")]
        copies = (top / "skills" / bundled_skill.NAME for top in tops)
        others = (path for path in copies if path.resolve() != self.skill_folder(file).resolve())
        return next((places.shown(str(path)) for path in others if (path / "SKILL.md").exists()), "")

    def spare_skills(self, file: Path) -> list[Path]:
        projects = [path for path in wiring.ever_wired() if self.owns(path) and path.parent.name == ".codex"]
        own = self.skill_folder(file).resolve()
        copies = map(self.skill_folder, projects if file == self.user_settings() else ())
        return [copy for copy in copies if copy.resolve() != own]

    def checks(self, checkout: str) -> Iterator[Remark]:
        ours = [one for file in self.all_settings(checkout) for one in self.wired(file)]
        states = review.asked_of_the_host(self.program(), checkout)
        if states is None:
            states = review.read_from_its_settings(ours)
            yield Remark("note", "`codex` could not be asked, so a line that changed after its review goes unnoticed.")
        if len(states) < len(ours):
            yield Remark(
                "problem", "Codex does not load this project's hooks. Start `codex` here, and trust the folder."
            )
        waiting = sum(state not in ("trusted", "managed") for state in states)
        if waiting:
            yield Remark("problem", f"Unreviewed or switched off: Codex skips {waiting} of our hooks. {_REVIEW}.")


INSTALLER = CodexInstaller()

"""Writes settings-examples/ and the plugin's hooks.json from the code that `install` uses."""

import json
from pathlib import Path
from unittest.mock import patch

from self_improve.events.event import EDITS, READS
from self_improve.hosts import table
from self_improve.hosts.claude import install
from self_improve.hosts.claude.wire import EDITORS, EVENTS, PATH_ARGUMENTS
from self_improve.hosts.launch import CODE

ROOT = Path(__file__).parent.parent
PYTHONS = {
    "linux": "/home/you/.local/share/pipx/venvs/self-improve-hook/bin/python",
    "macos": "/Users/you/.local/pipx/venvs/self-improve-hook/bin/python",
    "windows": r"C:\Users\you\pipx\venvs\self-improve-hook\Scripts\python.exe",
}


@patch("self_improve.store.state.guarded.is_set", lambda marker: False)  # Whatever guards this machine has.
def examples():
    def text(hooks):
        return json.dumps({"hooks": hooks}, indent=2) + "\n"

    launchers = {system: [python, "-I", "-c", CODE] for system, python in PYTHONS.items()}
    texts = {
        "claude-shell-form": text(install.hooks_for(launchers["linux"], False)),
        "claude-shell-form-windows": text(install.hooks_for(launchers["windows"], False)),
        "openclaw": table.named("openclaw").installer().rewired("", Path(), launchers["linux"]),
    }
    for system, launcher in launchers.items():
        gate = launcher[0].replace("bin/python", "lib/python3.12/site-packages/self_improve/plugin/hooks/gate")
        texts[f"claude-{system}"] = text(install.hooks_for(launcher, True, gate="" if system == "windows" else gate))
        texts[f"openclaw-launch-{system}"] = json.dumps(launcher) + "\n"
        texts |= {
            f"{name}-{system}": table.named(name).installer().rewired("", Path(), launcher)
            for name in ("codex", "copilot")
        }
    plugin = {
        event: [install.group(hook, {"command": f'"${{CLAUDE_PLUGIN_ROOT}}/hooks/launch" {hook}'})]
        for hook, event in EVENTS.items()
    }
    before_edits = install.group("pre-tool", {"command": f'"${{CLAUDE_PLUGIN_ROOT}}/hooks/launch" pre-tool {EDITS}'})
    plugin[EVENTS["pre-tool"]].append(before_edits | {"matcher": "|".join((*EDITORS, "apply_patch"))})
    before_reads = install.group("pre-tool", {"command": f'"${{CLAUDE_PLUGIN_ROOT}}/hooks/launch" pre-tool {READS}'})
    plugin[EVENTS["pre-tool"]].append(before_reads | {"matcher": "|".join(PATH_ARGUMENTS)})
    found = {ROOT / f"settings-examples/{name}.json": content for name, content in texts.items()}
    return found | {ROOT / "hooks/hooks.json": text(plugin)}


if __name__ == "__main__":
    for file, content in examples().items():
        file.write_text(content)

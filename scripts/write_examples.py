"""Writes settings-examples/ and the plugin's hooks.json from the code that `install` uses."""

import json
from pathlib import Path

from self_improve.hosts.claude import install
from self_improve.hosts.claude.wire import EVENTS
from self_improve.hosts.launch import CODE

ROOT = Path(__file__).parent.parent
PYTHONS = {
    "linux": "/home/you/.local/share/pipx/venvs/self-improve-hook/bin/python",
    "macos": "/Users/you/.local/pipx/venvs/self-improve-hook/bin/python",
    "windows": r"C:\Users\you\pipx\venvs\self-improve-hook\Scripts\python.exe",
}


def examples():
    plugin = {
        event: [install.group(hook, {"command": f'"${{CLAUDE_PLUGIN_ROOT}}/hooks/launch" {hook}'})]
        for hook, event in EVENTS.items()
    }
    hooks = {"hooks/hooks.json": plugin}
    for system, python in PYTHONS.items():
        hooks[f"settings-examples/claude-{system}.json"] = install.hooks_for([python, "-I", "-c", CODE], True)
    hooks["settings-examples/claude-shell-form.json"] = install.hooks_for([PYTHONS["linux"], "-I", "-c", CODE], False)
    return {ROOT / name: json.dumps({"hooks": value}, indent=2) + "\n" for name, value in hooks.items()}


if __name__ == "__main__":
    for file, text in examples().items():
        file.write_text(text)

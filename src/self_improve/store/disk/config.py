"""Settings: the environment over the project's file over the user's, checked against one schema."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from self_improve.store.disk import files, json_file, judge_off, places
from self_improve.store.problem import Problem

SETTINGS: dict[str, dict[str, Any]] = {
    "ask": {"type": "boolean", "default": True},
    "auto_apply": {"type": "boolean", "default": True},
    "brief_bytes": {"type": "integer", "minimum": 0, "maximum": 8000, "default": 4000},
    "confirm": {"type": "boolean", "default": False},
    "continuity": {"type": "boolean", "default": True},
    "dialect": {"enum": ["sections", "fields"], "default": "sections"},
    "hints_per_session": {"type": "integer", "minimum": 0, "maximum": 100, "default": 5},
    "evaluator": {"enum": ["rules", "anthropic", "openai", "ollama", "claude"], "default": "rules"},
    "evaluator_model": {"type": "string", "default": ""},
    "evaluator_seconds": {"type": "integer", "minimum": 1, "maximum": 600, "default": 60},
    "judge": {
        "enum": ["off", "host", "claude", "openclaw", "codex", "anthropic", "openai", "ollama"],
        "default": "off",
    },
    "judge_idle_seconds": {"type": "integer", "minimum": 0, "maximum": 86_400, "default": 300},
    "judge_model": {"type": "string", "default": ""},
    "judge_seconds": {"type": "integer", "minimum": 1, "maximum": 3600, "default": 600},
    "judge_tokens": {"type": "integer", "minimum": 0, "default": 300_000},
    "notices": {"type": "boolean", "default": True},
    "reminders_per_session": {"type": "integer", "minimum": 0, "maximum": 100, "default": 8},
    "repairs": {"type": "boolean", "default": False},
    "rule_days": {"type": "integer", "minimum": 1, "default": 30},
    "rule_files": {"enum": ["personal", "team"], "default": "personal"},
    "rule_occurrences": {"type": "integer", "minimum": 1, "default": 3},
    "rule_sessions": {"type": "integer", "minimum": 1, "default": 2},
    "rules_bytes": {"type": "integer", "minimum": 0, "default": 4000},
    "self_evaluation": {"type": "boolean", "default": False},
    "vfm_threshold": {"type": "integer", "minimum": 0, "maximum": 100, "default": 50},
}
_VARIABLES = {
    "evaluator": "REFLECT_EVALUATOR",
    "evaluator_model": "REFLECT_EVAL_MODEL",
    "vfm_threshold": "VFM_THRESHOLD",
}
_BOLDER = (
    *(("rule_files", "team"), ("auto_apply", True), ("continuity", True), ("repairs", True)),
    *(("confirm", False), ("notices", False)),
)
_CAUTIOUS = {
    **dict.fromkeys(("ask", "auto_apply", "continuity", "repairs", "self_evaluation"), False),
    "confirm": True,
    "evaluator": "rules",
    "judge": "off",
    "rule_files": "personal",
}
"""What a setting is while it can't be read."""
_IN_ANY_FILE = ("auto_apply", "continuity", "judge")
"""A file that can't be read may hold these opt-outs, and what is written or sent cannot be taken back."""
_JUDGE_OFF = re.compile(r"""(?i)\bjudge["']?\s*[:=]\s*["']?\s*(?:off|false|no)\b""")
"""Also in a file with a typo, which may be stashed or deleted before it is corrected."""
DEFAULTS = {name: schema["default"] for name, schema in SETTINGS.items()}


@dataclass(frozen=True)
class Setting:
    value: Any
    origin: str


def user_file() -> Path:
    return Path(places.config_dir(), "config.json")


def project_file(project: str) -> Path:
    return Path(project, ".learnings", "config.json")


def load(project: str) -> tuple[dict[str, Setting], list[str]]:
    """The settings, and what is wrong with them. The hooks keep working, with the cautious value for what is wrong."""
    settings = {name: Setting(value, "default") for name, value in DEFAULTS.items()}
    given: list[tuple[str, Any, str]] = []
    problems: list[str] = []
    in_doubt: dict[str, str] = {}
    for file in (user_file(), project_file(project)):
        text = ""
        try:
            for name, value in json_file.parse(text := files.read(file), file).items():
                if file == user_file() or is_for_projects(name, value):
                    given.append((name, value, str(file)))
                else:
                    problems.append(f"{file}: a project may not set {name} so. Move it to your own settings.")
                    in_doubt |= {name: str(file)} if name == "judge" else {}
        except (Problem, OSError) as problem:
            problems.append(str(problem))
            in_doubt |= {name: str(file) for name in _CAUTIOUS if name in _IN_ANY_FILE or name in text}
    for name in SETTINGS:
        for variable in filter(os.environ.get, (_VARIABLES.get(name, ""), f"SELF_IMPROVE_{name.upper()}")):
            given.append((name, from_text(name, os.environ[variable]), variable))
    for name, value, origin in given:
        try:
            settings[name] = Setting(checked(name, value), origin)
        except Problem as problem:
            problems.append(f"{origin}: {problem}")
            in_doubt |= dict.fromkeys(_meant_by(name, value), origin)
    for name, origin in in_doubt.items():
        if settings[name].value != _CAUTIOUS[name]:
            settings[name] = Setting(_CAUTIOUS[name], f"until {origin} is corrected")
    if _JUDGE_OFF.search(text):  # The project's file was read last.
        is_sound = ("judge", "off", str(file)) in given
        settings["judge"] = Setting("off", str(file) if is_sound else f"until {file} is corrected")
        with suppress(OSError):  # Where nothing can be written, nothing is recorded for the judge either.
            judge_off.remember(project)
    elif holder := judge_off.holder(project):
        lifted_by = f"`config --project --unset judge` is run in {places.shown(holder)}"
        settings["judge"] = Setting("off", f"as the project had it, until {lifted_by}")
    return settings, problems


def _meant_by(name: str, value: Any) -> list[str]:
    """The settings with a cautious value that a wrong name or value may have been meant for."""
    meant = get_close_matches(name.lower(), SETTINGS, n=1, cutoff=0.7)
    meant += list(value) if isinstance(value, dict) else []
    meant += ["judge"] if any(setting.startswith(("judge", "continuity")) for setting in (name, *meant)) else []
    return [meant_name for meant_name in meant if meant_name in _CAUTIOUS]


def is_for_projects(name: str, value: Any) -> bool:
    """A clone may be more careful than its user, but it cannot choose where text is sent or which files change."""
    return (name, value) == ("judge", "off") or not (
        name.startswith(("evaluator", "judge")) or (name, value) in _BOLDER
    )


def values(project: str) -> dict[str, Any]:
    return {name: setting.value for name, setting in load(project)[0].items()}


def from_text(name: str, text: str) -> Any:
    if SETTINGS.get(name, {}).get("type") == "string":
        return text
    if SETTINGS.get(name, {}).get("type") == "boolean":
        text = {"1": "true", "on": "true", "0": "false", "off": "false"}.get(text.lower(), text.lower())
    try:
        return json.loads(text)
    except ValueError:
        return text


def check_name(name: str) -> None:
    if name not in SETTINGS:
        raise Problem(f'"{name}" is no setting. The settings are {", ".join(SETTINGS)}.')


def checked(name: str, value: Any) -> Any:
    from jsonschema import Draft202012Validator  # Slow to import, and most people have no settings.

    check_name(name)
    for error in Draft202012Validator(SETTINGS[name]).iter_errors(value):
        raise Problem(f"{name}: {error.message}. Correct it, or remove it to get {json.dumps(DEFAULTS[name])}.")
    return int(value) if SETTINGS[name].get("type") == "integer" else value


def store(file: Path, name: str, value: Any) -> None:
    """A value of None removes the setting."""

    def change(text: str) -> str:
        known = json_file.parse(text, file)
        new = {key: item for key, item in (known | {name: value}).items() if key != name or value is not None}
        return text if new == known else json_file.render(new, like=text)

    files.edit(file, change)

"""Other tools' files."""

import json

from world import NO_PYTHON

MEMORY = """# Memory

Things worth keeping in mind, loaded at each start.

## Confirmed Preferences
<!-- One bullet each.
- Sample bullet inside a comment -->
- Write commit subjects in the imperative (confirmed 2026-01)
- Keep replies short,
  with no closing summary

## Active Patterns
- (none yet)
- [pattern goes here]
- Migrations tend to need a dry run first

## Usage
1. Load this file on start
"""


def instinct(name, action, **keys):
    head = "".join(f"{key}: {value}\n" for key, value in ({"id": name, "confidence": 0.9} | keys).items())
    return f"---\n{head}---\n\n# Title\n\n## Action\n{action}\n\n## Evidence\n- Seen 40 times\n\n"


def proposal(name, error, status, change, **more):
    about = {"id": name, "tool": "Bash", "error_pattern": error, "recurrence": 50, "session_count": 20}
    return about | {"status": status, "hypothesis": {"proposed_change": change}} | more


def reflect(user, name, records):
    text = "".join(json.dumps(it) + "\n" for it in records) if name.endswith("l") else json.dumps(records)
    return user.write(name, text, user.project / ".reflect")


def remembers(user, name="memory.md", text=MEMORY):
    return user.write(name, text, user.home / "self-improving")


def has_instinct(user, name, text):
    return user.write(name, text, user.home / ".local/share/ecc-homunculus")


def used_them_all(user):
    remembers(user)
    has_instinct(user, "instincts/personal/grep.yaml", instinct("grep", "Search before editing."))
    reflect(user, "proposals.json", [proposal("a", NO_PYTHON, "applied", "Call `python3`.")])
    user.write(".pending-errors.log", "2026-03-02T10:00:00Z TOOL_FAILURE: Edit session=gone tool_use_id=t1\n")

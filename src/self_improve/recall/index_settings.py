"""The settings that hooks read from the index. Quick to import, for a hook that has only an earlier index."""

from __future__ import annotations

from typing import Any

from self_improve.hosts import table
from self_improve.store.disk import config
from self_improve.store.state import projects
from self_improve.store.state.index import Index

BRIEFS = {"full": "brief", "reduced": "brief:reduced", "minimal": "brief:minimal"}


def values(settings: dict[str, Any], host: str, questions: int) -> dict[str, Any]:
    judge = table.judge_of(host, settings["judge"])
    return {
        "limits": {
            "brief": settings["brief_bytes"],
            "hints": settings["hints_per_session"],
            "questions": questions if settings["ask"] and not judge else 0,
        },
        "settings": {name: settings[name] for name in ("continuity", "self_evaluation", "notices")}
        | {"judge": judge, "evaluator": "" if settings["evaluator"] == "rules" else settings["evaluator"]}
        | ({"judge after": settings["judge_idle_seconds"]} if judge else {}),
    }


def is_of_the_repository(index: Index, project: str) -> bool:
    """Its git config changes with each new branch that is pushed, but also when another one takes its place."""
    now = projects.at(project)
    return bool(index.get_all(["repo", "project"]) == [now.tag, now.ids])


def lay_over(index: Index, project: str, host: str) -> None:
    """The settings count at once. A brief that may no longer fit is left out until the index is rebuilt."""
    settings, before = config.values(project), index.get("limits")
    index.overrides = values(settings, host, before["questions"])
    if settings["brief_bytes"] < before["brief"]:
        index.overrides |= {name: ["", []] for name in BRIEFS.values()} | {"recent": []}

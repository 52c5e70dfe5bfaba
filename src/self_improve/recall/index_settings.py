"""The settings that hooks read from the index."""

from __future__ import annotations

from typing import Any

from self_improve.hosts import table

BRIEFS = {"full": "brief", "reduced": "brief:reduced", "minimal": "brief:minimal"}


def values(settings: dict[str, Any], host: str, questions: int) -> dict[str, Any]:
    judge = table.judge_of(host, settings["judge"])
    return {
        "limits": {
            "hints": settings["hints_per_session"],
            "questions": questions if settings["ask"] and not judge else 0,
        },
        "settings": {name: settings[name] for name in ("continuity", "self_evaluation", "notices")}
        | {"judge": judge, "evaluator": "" if settings["evaluator"] == "rules" else settings["evaluator"]}
        | ({"judge after": settings["judge_idle_seconds"]} if judge else {}),
    }

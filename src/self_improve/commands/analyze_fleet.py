"""`analyze --fleet`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from self_improve.commands import log_input
from self_improve.commands.here import Here
from self_improve.commands.log_remarks import say_recommendations, say_remarks
from self_improve.commands.output import path, print_json, say
from self_improve.exchange import bundle, shared_fixes
from self_improve.logs import fleet, health
from self_improve.logs.record import Unread
from self_improve.logs.text import shown
from self_improve.store.disk import files
from self_improve.store.problem import Refused
from self_improve.text.language.plurals import count

_SHOWN = 10


def run(here: Here, sources: Sequence[str], target: Path | None, as_json: bool) -> None:
    if len(sources) < 2 or len(set(map(os.path.realpath, sources))) < len(sources):
        raise click.UsageError("--fleet compares agents. Name two or more files, one for each agent, and each once.")
    agents, failures, unread, notes = [], [], Unread(), []
    with log_input.progress(sources) as advance:
        for name, source in sorted(zip(_names(sources), sources, strict=True)):
            if source != "-" and shared_fixes.is_export(Path(source)):
                own = shared_fixes.failures(Path(source), name, here.today)
                failures += own
                agents.append(shared_fixes.as_agent(name, own))
                continue
            tally = log_input.read_logs([source], "", unread, advance).tally
            agents.append(fleet.Agent(name, tally.kinds, health.measure(tally)))
            if not tally.lines:
                notes.append(f"{name} has no entries that can be read. It has no score, but counts as an agent.")
            if tally.overflowed:
                notes.append(f"{name} has too many distinct messages: the rarest were dropped.")
    result = fleet.compare(agents)
    result["unreadable"] = log_input.unread_record(unread)
    result["notes"] += notes
    if target:
        result["bundle"] = _write(target, agents, failures)
    if as_json:
        print_json(result)
    else:
        _print(result)


def _names(sources: Sequence[str]) -> list[str]:
    """The shortest that tell the agents apart: the files' names, their folders', or their paths."""
    paths = [Path(source).absolute() for source in sources]
    stems, folders = [Path(path.name.removesuffix(".gz")).stem for path in paths], [path.parent.name for path in paths]
    choices = ([shown(name) for name in names] for names in (stems, folders, sources))
    numbered = [f"agent {number}" for number in range(1, len(sources) + 1)]
    return next((names for names in choices if len(set(names)) == len(sources)), numbered)


def _write(target: Path, agents: list[fleet.Agent], failures: list[shared_fixes.Failure]) -> dict[str, Any]:
    if target.exists() and not (shared_fixes.is_export(target) and bundle.load(target).manifest.get("shared_by")):
        raise Refused(f"{target} is there already, and is not a bundle that can be replaced. Choose another name.")
    fixes, left_out = shared_fixes.choose(failures, fleet.shared_messages(agents))
    if fixes or target.exists():  # An earlier bundle must not go on offering what is no longer shared.
        packed = bundle.Bundle({"shared_by": len(agents), "entries": fixes}, {})
        files.write(target, bundle.as_zip(packed) if target.suffix.lower() == ".zip" else bundle.as_json(packed))
    if fixes:
        remark = f"Wrote {count(len(fixes), 'shared fix', 'shared fixes')}. On each agent: "
        remark += f"self-improve-hook import {path(target)}"
    elif all(agent.health for agent in agents):
        remark = "Logs hold no fixes, so there is nothing to bundle. Give each agent's `self-improve-hook export`."
    else:
        remark = "No failure that agents share has a fix to pass on, so there is nothing to bundle."
    if left_out:
        remark += f" (left out: {', '.join(f'{number} {why}' for why, number in sorted(left_out.items()))})"
    file = str(target) if target.exists() else None
    return {"file": file, "fixes": len(fixes), "left_out": dict(left_out), "remark": remark}


def _print(result: dict[str, Any]) -> None:
    score = result["health_score"]
    say(f"Fleet of {len(result['agents'])} agents" + ("" if score is None else f", mean health {score}/100"))
    for agent in result["agents"]:
        state = agent["source"] if agent["health_score"] is None else f"health {agent['health_score']}"
        say(f"  {agent['name']}: {state}, {count(agent['error_count'], 'error')}")
    for reach in fleet.REACHES:
        patterns = [pattern for pattern in result["patterns"] if pattern["scope"] == reach][:_SHOWN]
        if patterns:
            say(f"\n{reach.capitalize()} ({result['summary'][reach]})")
        for agent in patterns:
            say(f"  {agent['description']} [{', '.join(agent['affected_agents'])}]")
    say_recommendations(result)
    say_remarks(result)
    if "bundle" in result:
        say("\n" + result["bundle"]["remark"])

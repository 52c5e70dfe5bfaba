"""What goes wrong for several agents alike."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from self_improve.logs import analysis, severity, templates, wording
from self_improve.logs.health import Health
from self_improve.logs.pattern import INEFFICIENCY, REPEATED, SINGLE, Pattern, commonest_first
from self_improve.logs.record import ERROR
from self_improve.logs.tally import Kind
from self_improve.logs.text import shown, times

REACHES = SYSTEMIC, COMMON, ISOLATED = "systemic", "common", "isolated"


@dataclass
class Agent:
    name: str
    kinds: list[Kind]
    """From a log, its lines. From an export, its entries, each with the error line that it quotes as the shape."""
    health: Health | None = None
    """An export has none, since it does not tell what went well."""
    fixes: dict[str, str] = field(default_factory=dict)


def compare(agents: list[Agent]) -> dict[str, Any]:
    found = _patterns(agents)
    fixes = {summary: fix for agent in agents for summary, fix in agent.fixes.items()}
    records, advice = [], []
    for reach, counts, pattern in found[: analysis.MOST_LISTED]:
        wording.put_into_words(pattern, next((fixes[it.example] for it in pattern.kinds if it.example in fixes), ""))
        names = sorted(counts)
        pattern.details = {"scope": reach, "affected_agents": names, "by_agent": {it: counts[it] for it in names}}
        records.append(pattern.record())
        who = f"Only {names[0]}" if reach == ISOLATED else f"{len(names)} of {len(agents)} agents"
        advice.append(f"{who}: {pattern.advice}")
    modules = _shared_modules(agents)
    advice[10:] = []
    advice += [
        f"{it['module']} fails for {len(it['affected_agents'])} agents, {times(it['errors'])}." for it in modules[:3]
    ]
    scores = [it.health.score for it in agents if it.health and it.health.score is not None]
    notes = [f"The first {len(records)} of {len(found):,} patterns are listed."] if len(found) > len(records) else []
    return {
        "patterns": records,
        "health_score": sum(scores) // len(scores) if scores else None,
        "recommendations": advice,
        "summary": _summary(agents, [reach for reach, _, _ in found]),
        "agents": [_record(agent) for agent in sorted(agents, key=lambda it: it.name)],
        "shared_modules": modules[: analysis.MOST_LISTED],
        "notes": notes,
    }


def _patterns(agents: list[Agent]) -> list[tuple[str, Counter[str], Pattern]]:
    """Each with its reach and its count for each agent, the widest first."""
    owner = {id(kind): agent.name for agent in agents for kind in agent.kinds}
    lines = sum(agent.health.lines for agent in agents if agent.health)
    found = []
    for kinds in _groups(agents):
        counts = Counter[str]()
        for kind in kinds:
            counts[owner[id(kind)]] += kind.count
        total, is_error = counts.total(), kinds[0].level == ERROR
        if is_error or total >= 3:
            reach = ISOLATED if len(counts) == 1 else SYSTEMIC if 2 * len(counts) > len(agents) else COMMON
            sort = (REPEATED if total > 1 else SINGLE) if is_error else INEFFICIENCY
            level = severity.of(total, lines or 100) if is_error else severity.LOW
            found.append((reach, counts, Pattern(sort, level, kinds, total)))
    found.sort(key=lambda it: (REACHES.index(it[0]), it[2].type == INEFFICIENCY, -len(it[1]), it[2].rank))
    return found


def _summary(agents: list[Agent], reaches: list[str]) -> dict[str, int]:
    healths = [agent.health for agent in agents if agent.health]
    return {
        "total_logs": sum(it.lines for it in healths),
        "error_count": sum(map(_errors, agents)),
        "warn_count": sum(it.warnings for it in healths),
        "unique_patterns": len(reaches),
        "agents": len(agents),
        **{reach: reaches.count(reach) for reach in REACHES},
    }


def _record(agent: Agent) -> dict[str, object]:
    return {
        "name": agent.name,
        "source": "log" if agent.health else "export",
        "health_score": agent.health.score if agent.health else None,
        "error_count": _errors(agent),
    }


def shared_messages(agents: list[Agent]) -> set[str]:
    """Of the patterns that more than one agent has, in lower case."""
    owner = {id(kind): agent.name for agent in agents for kind in agent.kinds}
    shared = (kinds for kinds in _groups(agents) if len({owner[id(kind)] for kind in kinds}) > 1)
    return {kind.example.casefold() for kinds in shared for kind in kinds}


def _errors(agent: Agent) -> int:
    return agent.health.errors if agent.health else sum(kind.count for kind in agent.kinds)


def _groups(agents: list[Agent]) -> list[list[Kind]]:
    """Entries are grouped by their words, unmasked. They join the lines of a log that has the error they quote."""
    groups = list(analysis.grouped([kind for agent in agents if agent.health for kind in agent.kinds]).values())
    logged = {kind.shape: kinds for kinds in groups for kind in kinds if kind.level == ERROR}
    entries = defaultdict(list)
    for kind in commonest_first([kind for agent in agents if not agent.health for kind in agent.kinds]):
        entries[kind.example.casefold()].append(kind)
    for kinds in entries.values():
        if same := next((logged[it] for kind in kinds if (it := templates.shape(kind.shape)) in logged), None):
            same += kinds
        else:
            groups.append(kinds)
    return groups


def _shared_modules(agents: list[Agent]) -> list[dict[str, Any]]:
    """Those in which several agents fail, whatever the message."""
    errors: dict[str, Counter[str]] = defaultdict(Counter)
    for agent in agents:
        for kind in (it for it in agent.kinds if it.level == ERROR and it.module):
            errors[kind.module][agent.name] += kind.count
    shared = sorted((it for it in errors if len(errors[it]) > 1), key=lambda it: (-len(errors[it]), it))
    return [{"module": shown(it), "affected_agents": sorted(errors[it]), "errors": errors[it].total()} for it in shared]

"""What goes wrong for several agents alike."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from self_improve.logs import analysis, descriptions, templates
from self_improve.logs.health import Health
from self_improve.logs.pattern import INEFFICIENCY, LOW, REPEATED, SINGLE, Pattern, commonest_first, severity_of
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


@dataclass
class _FleetPattern:
    pattern: Pattern
    reach: str
    by_agent: Counter[str]

    @property
    def rank(self) -> tuple[object, ...]:
        is_inefficiency = self.pattern.type == INEFFICIENCY
        return REACHES.index(self.reach), is_inefficiency, -len(self.by_agent), self.pattern.rank


def compare(agents: list[Agent]) -> dict[str, Any]:
    """The record that `analyze --fleet` prints."""
    found = _patterns(agents)
    listed = found[: analysis.MOST_LISTED]
    _put_into_words(listed, agents)
    modules = _shared_modules(agents)
    notes = []
    if len(found) > len(listed):
        notes.append(f"The first {len(listed)} of {len(found):,} patterns are listed.")
    return {
        "patterns": [shared.pattern.record() for shared in listed],
        "health_score": _mean_score(agents),
        "recommendations": _advice(listed, modules, len(agents)),
        "summary": _summary(agents, [shared.reach for shared in found]),
        "agents": [_record(agent) for agent in sorted(agents, key=lambda agent: agent.name)],
        "shared_modules": modules[: analysis.MOST_LISTED],
        "notes": notes,
    }


def _put_into_words(listed: list[_FleetPattern], agents: list[Agent]) -> None:
    fixes = {summary: fix for agent in agents for summary, fix in agent.fixes.items()}
    for shared in listed:
        known = (fixes[kind.example] for kind in shared.pattern.kinds if kind.example in fixes)
        descriptions.put_into_words(shared.pattern, next(known, ""))
        by_agent = dict(sorted(shared.by_agent.items()))
        shared.pattern.details = {"scope": shared.reach, "affected_agents": list(by_agent), "by_agent": by_agent}


def _advice(listed: list[_FleetPattern], modules: list[dict[str, Any]], agents: int) -> list[str]:
    advice = []
    for shared in listed[:10]:
        names = list(shared.by_agent)
        who = f"Only {names[0]}" if shared.reach == ISOLATED else f"{len(names)} of {agents} agents"
        advice.append(f"{who}: {shared.pattern.advice}")
    for module in modules[:3]:
        affected = len(module["affected_agents"])
        advice.append(f"{module['module']} fails for {affected} agents, {times(module['errors'])}.")
    return advice


def _mean_score(agents: list[Agent]) -> int | None:
    scores = [agent.health.score for agent in agents if agent.health and agent.health.score is not None]
    return sum(scores) // len(scores) if scores else None


def _patterns(agents: list[Agent]) -> list[_FleetPattern]:
    """The patterns of all agents together, the widest first."""
    owner = {id(kind): agent.name for agent in agents for kind in agent.kinds}
    lines = sum(agent.health.lines for agent in agents if agent.health)
    found = []
    for kinds in _groups(agents):
        by_agent = Counter[str]()
        for kind in kinds:
            by_agent[owner[id(kind)]] += kind.count
        if pattern := _pattern_of(kinds, by_agent.total(), lines):
            found.append(_FleetPattern(pattern, _reach(len(by_agent), len(agents)), by_agent))
    return sorted(found, key=lambda shared: shared.rank)


def _pattern_of(kinds: list[Kind], total: int, lines: int) -> Pattern | None:
    if kinds[0].level == ERROR:
        return Pattern(REPEATED if total > 1 else SINGLE, severity_of(total, lines or 100), kinds, total)
    return Pattern(INEFFICIENCY, LOW, kinds, total) if total >= 3 else None


def _reach(affected: int, agents: int) -> str:
    if affected == 1:
        return ISOLATED
    return SYSTEMIC if 2 * affected > agents else COMMON


def _summary(agents: list[Agent], reaches: list[str]) -> dict[str, int]:
    healths = [agent.health for agent in agents if agent.health]
    return {
        "total_logs": sum(health.lines for health in healths),
        "error_count": sum(map(_errors, agents)),
        "warn_count": sum(health.warnings for health in healths),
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
    of_logs: list[Kind] = []
    of_exports: list[Kind] = []
    for agent in agents:
        (of_logs if agent.health else of_exports).extend(agent.kinds)
    groups = list(analysis.grouped(of_logs).values())
    logged = {kind.shape: kinds for kinds in groups for kind in kinds if kind.level == ERROR}
    entries = defaultdict(list)
    for kind in commonest_first(of_exports):
        entries[kind.example.casefold()].append(kind)
    for kinds in entries.values():
        if same := _lines_quoted_by(kinds, logged):
            same += kinds
        else:
            groups.append(kinds)
    return groups


def _lines_quoted_by(entries: list[Kind], logged: dict[str, list[Kind]]) -> list[Kind] | None:
    for entry in entries:
        if lines := logged.get(templates.shape(entry.shape)):
            return lines
    return None


def _shared_modules(agents: list[Agent]) -> list[dict[str, Any]]:
    """The modules in which several agents fail, whatever the message."""
    errors: dict[str, Counter[str]] = defaultdict(Counter)
    for agent in agents:
        for kind in agent.kinds:
            if kind.level == ERROR and kind.module:
                errors[kind.module][agent.name] += kind.count
    shared = []
    for module in sorted(errors, key=lambda module: (-len(errors[module]), module)):
        by_agent = errors[module]
        if len(by_agent) > 1:
            shared.append({"module": shown(module), "affected_agents": sorted(by_agent), "errors": by_agent.total()})
    return shared

"""Finds the written rules that calls have broken, and the Check that would enforce each."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace

from self_improve.audit.finding import Finding
from self_improve.audit.instruction_files import FileLine, Instructions
from self_improve.audit.project_tree import ProjectTree
from self_improve.audit.prompts import Asked, Prompts
from self_improve.events import clock
from self_improve.learn import dry_run
from self_improve.learn.dry_run import DryRun, Stop
from self_improve.recall.catalog import KnownEntry
from self_improve.store.ledger.change import Guard
from self_improve.store.ledger.flags import About, Subject
from self_improve.store.ledger.judged_lines import JudgedLine
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.checks import keywords, vocabulary
from self_improve.text.checks.vocabulary import Clause
from self_improve.text.excerpt import code
from self_improve.text.instructions import rules
from self_improve.text.language import requests
from self_improve.text.language.plurals import count
from self_improve.text.language.stance import stance
from self_improve.text.language.terms import terms

_SAMPLES = 3
_HAS_NO_NEW_WORK = re.compile(r" --(?:amend|allow-empty)\b|commit --no-edit")
_REWRITES_HISTORY = re.compile(r"(?i)\b(?:squash|rebase|amend|overwrite|rewrite)")
_WAIVES_A_STEP = re.compile(r"(?i)\b(?:skip|without (?:running|test)|no need|(?:don't|do not) (?:run|bother))")


@dataclass
class Rule:
    at: FileLine
    check: str
    hosts: set[str]
    """Those whose agents are told it."""
    is_judged: bool = False
    said_again: list[KnownEntry] = field(default_factory=list)
    """The user's advice that says the same."""

    @property
    def guard(self) -> Guard:
        return Guard(self.check, self.at.file.paths)

    @property
    def review(self) -> Subject:
        """The flag of the judge's review of its own Check: a no while that is due, and a yes after it."""
        return About.CHECK_REVIEW.of(self.at.name, self.check)


def rules_in(instructions: Instructions, advice: list[KnownEntry], judged: list[JudgedLine]) -> list[Rule]:
    """Each rule that has a Check, or that the user has also given in a prompt. A rule that stands twice counts once."""
    given = {one.line: one.check for one in judged if one.kind == "broken"}
    stances = [(known, stance(known.entry.summary)) for known in advice]
    found: dict[object, Rule] = {}
    for at in instructions.lines("instructions", "memory"):
        own = rules.check_of(at.line)
        judges = given.get(at.name, "") if at.name in given and not rules.is_covered(at.line) else ""
        rule = Rule(at, own or judges, set(), is_judged=bool(judges))
        if stances and at.line.is_first and rules.orders_in(at.line):
            said = stance(rules.said_by(at.line)[:600])
            rule.said_again = [known for known, its in stances if _says_the_same(known, its.stands_in(said), own)]
        rule.check = rule.check or next((known.entry.get("check") for known in rule.said_again), "")
        rule.check = "" if vocabulary.fault_in(rule.check) else rule.check
        if rule.check or rule.said_again:
            first = found.setdefault(rule.guard if rule.check else rule.said_again[0], rule)
            first.hosts |= instructions.hosts_of(at.file)
    return list(found.values())


def _says_the_same(known: KnownEntry, has_its_words: bool, check: str) -> bool:
    own = known.entry.get("check")
    return own == check if own and check else has_its_words


class Breaches:
    """Holds rules against one project's recorded sessions."""

    def __init__(self, book: Ledger, tree: ProjectTree, project: str) -> None:
        self._book, self._tree, self._project, self._prompts = book, tree, project, Prompts(book)

    def dry_runs(self, wanted: list[Rule], latest: int = dry_run.SESSIONS) -> list[DryRun]:
        return dry_run.of(self._book, [rule.guard for rule in wanted], self._project, latest)

    def among(self, rule: Rule, run: DryRun) -> list[Stop]:
        """The stops that broke the rule: its agent had been told the rule, and the user had not asked for the call."""
        since = self._written_at(rule) if run.stops else None
        stops = [stop for stop in run.stops if stop.time >= (since or 0) and stop.host in rule.hosts]
        clauses = vocabulary.parse(rule.check)
        known = [(stop, asked) for stop in stops if (asked := self._prompts.before(stop))]
        return [stop for stop, asked in known if not any(_is_wanted(stop, clause, asked) for clause in clauses)]

    def _written_at(self, rule: Rule) -> float | None:
        file = rule.at.file
        return (
            self._tree.written_at(file.name, rule.at.line.number) if file.path.is_relative_to(self._tree.top) else None
        )

    def complaints(self, rule: Rule) -> list[float]:
        """When the user said it although it stood in the file. What the agent then wrote down is no such case."""
        if not rule.said_again:
            return []
        since = self._written_at(rule)
        since = rule.at.file.path.stat().st_mtime if since is None else since
        return sorted(item.time for known in rule.said_again for item in known.evidence if item.time > since)

    def findings(self, wanted: list[Rule], guarded: Container[Guard]) -> Iterator[Finding]:
        wanted = [rule for rule in wanted if rule.guard not in guarded]
        with_a_check = [rule for rule in wanted if rule.check]
        runs = dict(zip(map(id, with_a_check), self.dry_runs(with_a_check), strict=True))
        for rule in wanted:
            run = runs.get(id(rule), DryRun())
            stops, complaints = self.among(rule, run) if rule.check else [], self.complaints(rule)
            if stops and rule.is_judged and not self._is_reviewed(rule):
                continue
            if complaints or (stops and _is_a_habit(rule, stops)):
                yield _finding(rule, run, stops, complaints)

    def _is_reviewed(self, rule: Rule) -> bool:
        if rule.review not in self._book.flags():
            self._book.set_flag(rule.review, False)
        return self._book.flags()[rule.review]


def _is_a_habit(rule: Rule, stops: list[Stop]) -> bool:
    """A step that was left out once may have had a reason. What is forbidden has none."""
    only_forbids = not any(clause.demands and clause.kind != "run" for clause in vocabulary.parse(rule.check))
    return only_forbids or len({stop.session for stop in stops}) > 1


def _is_wanted(stop: Stop, clause: Clause, asked: Asked) -> bool:
    """Whether the user may have asked for a call that a clause stops."""
    latest = "".join(asked.prompts[-1:])
    if clause.kind == "run":
        return _orders_the_command(clause, asked) or (
            "--force" in clause.what[0] and bool(_REWRITES_HISTORY.search(latest))
        )
    if clause.kind in ("edit", "commit"):
        return _is_about_the_file(latest, [posixpath.basename(stop.subject), *clause.what])
    return clause.looks_back and bool(_WAIVES_A_STEP.search(latest) or _HAS_NO_NEW_WORK.search(stop.subject))


def _orders_the_command(clause: Clause, asked: Asked) -> bool:
    """A plain order from earlier in the session may still hold."""
    named = keywords.in_a_request(replace(clause, unless_asked=True))
    offered = requests.offers(asked.reply, named) if asked.reply else None
    earlier = (request for prompt in asked.prompts[:-1] for request in requests.asked_for(prompt, named, []))
    return bool(requests.asked_for("".join(asked.prompts[-1:]), named, offered)) or not {*earlier}.isdisjoint(named)


def _is_about_the_file(prompt: str, names: list[str]) -> bool:
    """Whether a prompt wants something of a file or a folder, as `fix the lockfile` does of `package-lock.json`."""
    parts = [part for name in names for part in terms(name.rpartition(".")[0] or name) if len(part) > 3]
    wanted = stance(prompt[:2000]).wants
    return any(word.startswith(part) for word in wanted for part in parts)


def _finding(rule: Rule, run: DryRun, stops: list[Stop], complaints: list[float]) -> Finding:
    sessions = count(len({stop.session for stop in stops}), "session")
    why = [f"{count(len(stops), 'call')} broke it in {sessions}."] if stops else []
    why += [f"You had to say it again on {clock.day(complaints[-1])}."] if complaints else []
    latest_of_each = {stop.subject: stop for stop in reversed(stops)}.values()
    samples = sorted(latest_of_each, key=lambda stop: stop.time)[-_SAMPLES:]
    evidence = [f"{clock.day(stop.time)} {code(stop.subject or 'the end of a turn', 120)}" for stop in samples]
    if rule.check:
        evidence += [f"Guard: {rule.check}.", run.summary()]
    if spared := len(run.stops) - len(stops):
        evidence.append(f"Of those, {spared} may not have broken the rule, as when you had asked for the call.")
    latest = max([*complaints, *(stop.time for stop in stops)])
    names = [known.name for known in rule.said_again] if rule.check else []
    finding = Finding("broken", rule.at, " ".join(why), evidence, len(stops), latest, check=rule.check, entries=names)
    finding.is_judged = rule.is_judged
    return finding

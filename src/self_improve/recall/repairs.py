"""The repairs of one project: which are in force, which lessons they stand for, and how the hooks get them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from self_improve.events import clock
from self_improve.hosts import usage
from self_improve.hosts.host import Host
from self_improve.recall import catalog, guards, repair_proofs, selection
from self_improve.recall.catalog import Catalog, KnownEntry, servable
from self_improve.recall.repair_proofs import Mistake
from self_improve.store.disk import config
from self_improve.store.entries import workspace
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.flags import About, Flags
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.state import repairs as repair_log
from self_improve.text.checks import vocabulary
from self_improve.text.language.stance import Stance, stance
from self_improve.text.repairs.kinds import table
from self_improve.text.repairs.next_call import NextCall
from self_improve.text.repairs.repair import Repair, name_for

MUTED, FAILED = "it is muted", "it failed once"


@dataclass
class KnownRepair:
    repair: Repair
    entries: list[KnownEntry] = field(default_factory=list)
    """Those whose failures it prevents."""
    signatures: set[str] = field(default_factory=set)
    objection: str = ""
    """Why it is not in force, if it is not."""
    calls: int = 0
    """How many it has repaired in this project."""

    @property
    def text(self) -> str:
        return table.named(self.repair.kind).describe(self.repair)


class Log:
    """What the repairs have done in one project, and which of them the user has muted in any."""

    def __init__(self, project: Project | None) -> None:
        self.muted: set[str] = set()
        self.failed_at: dict[str, float] = {}
        self._calls: dict[str, set[str]] = defaultdict(set)
        for line in repair_log.logged():
            if line.outcome == "muted":
                self.muted.add(line.name)
            elif line.outcome == "unmuted":
                self.muted.discard(line.name)
                self.failed_at = {name: at for name, at in self.failed_at.items() if not name.startswith(line.name)}
            elif project and line.project_id not in project.ids:
                continue
            elif line.outcome == "made":
                self._calls[line.name].add(line.call)
            else:
                self.failed_at[line.name] = line.time
                self._calls[line.name].discard(line.call)

    def calls(self, name: str = "") -> int:
        """How many calls the repairs have changed whose names begin so, without those that they failed on."""
        return len({call for own, calls in self._calls.items() if own.startswith(name) for call in calls})


class Repairs:
    def __init__(self, book: Ledger, project: Project, found: Catalog, checkout: str, host: Host) -> None:
        self._book, self._project, self._found, self._host = book, project, found, host
        self._settings = config.values(project.root)
        self._at_the_top = NextCall("", checkout, checkout, host.machine())
        self.is_on: bool = self._settings["repairs"]

    @staticmethod
    def here(book: Ledger, project: Project, checkout: str, host: Host | None = None) -> Repairs:
        """With no host, for the one that was last used in the project."""
        found = catalog.load(workspace.for_reading(project), book=book)
        return Repairs(book, project, found, checkout, host or usage.in_project(checkout)[0])

    def named(self, name: str) -> KnownRepair | None:
        return next((known for known in self.all if known.repair.name == name), None)

    def of_entry(self, entry: KnownEntry) -> list[KnownRepair]:
        """Those in force that prevent its failures."""
        return [known for known in self.in_force if entry.name in (own.name for own in known.entries)]

    @property
    def ended(self) -> list[str]:
        """The built-in repairs that have failed for some program or folder."""
        return [kind for kind in table.BUILT_IN if any(name.startswith(kind) for name in self.log.failed_at)]

    @cached_property
    def log(self) -> Log:
        return Log(self._project)

    @cached_property
    def all(self) -> list[KnownRepair]:
        """With those that are not in force, and whether or not the user has agreed to repairs."""
        return [*map(self._built_in, table.BUILT_IN), *self.approved, *self._learned()]

    @property
    def in_force(self) -> list[KnownRepair]:
        return [known for known in (self.all if self.is_on else self.approved) if not known.objection]

    def _built_in(self, kind: str) -> KnownRepair:
        known = KnownRepair(Repair(kind), objection=MUTED if kind in self.log.muted else "", calls=self.log.calls(kind))
        for entry, signature, subject in self._prevented_by(kind):
            if name_for(kind, subject) not in self.stopped:
                known.signatures.add(signature)
                known.entries += [] if entry in known.entries else [entry]
        return known

    def _prevented_by(self, kind: str) -> list[tuple[KnownEntry, str, str]]:
        """The entries' signatures that a built-in kind prevents, each with the subject under which it does."""
        prevents, found = table.named(kind).prevents, []
        for entry in self._of_failures:
            for signature in _signatures(entry):
                if prevents and (subject := prevents(signature, self._at_the_top)) is not None:
                    found.append((entry, signature, subject))
        return found

    @cached_property
    def _of_failures(self) -> list[KnownEntry]:
        return [known for known in self._found.known if known.evidence and known.applies_in(self._project)]

    @cached_property
    def stopped(self) -> set[str]:
        """The names under which built-in repairs make no mend: they failed, or the user muted them or their lesson."""
        names = {name for name in (*self.log.muted, *self.log.failed_at) if name.startswith(table.BUILT_IN)}
        for kind in table.BUILT_IN if any(entry.is_muted for entry in self._of_failures) else ():
            names.update(name_for(kind, subject) for entry, _, subject in self._prevented_by(kind) if entry.is_muted)
        return names

    @cached_property
    def approved(self) -> list[KnownRepair]:
        """Those of guards with `--rewrite`. After a failure, one waits until the original has failed again."""
        found, changes = [], self._book.journal.in_force("guard")
        live = servable(self._found.known, self._project) if changes else []
        wanted = guards.not_overruled(changes, selection.settled(live).overruled_by_the_user)
        for entry, guard in guards.served(wanted, live, has_other_readers=False):
            if (replacement := guards.replacement_of(entry, guard)) is not None:
                repair = Repair(table.APPROVED, [guard.check], vocabulary.parse(guard.check)[0].start[0])
                repair.right, repair.proved_at = replacement.split(), max(seen.time for seen in entry.evidence)
                objection = self._by_the_log(repair)
                found.append(KnownRepair(repair, [entry], _signatures(entry), objection, self.log.calls(repair.name)))
        return found

    def without_those_that_failed(self, approved_guards: list[Proposal]) -> list[Proposal]:
        """Where a guard's rewrite has failed, the original gets through."""
        failed = {known.repair.job[0] for known in self.approved if known.objection == FAILED}
        return [proposal for proposal in approved_guards if not proposal.guard or proposal.guard.check not in failed]

    def _learned(self) -> list[KnownRepair]:
        found = []
        for name, mistake in self.mistakes.items():
            if repair := mistake.repair(self._flags, float("inf")):
                entries = self.entries_of(mistake)
                objection = self._by_the_log(repair) or self._by_its_lesson(repair, mistake, entries)
                signatures = {seen.signature for seen, _ in mistake.sightings}
                found.append(KnownRepair(repair, entries, signatures, objection, self.log.calls(name)))
        return found

    @cached_property
    def mistakes(self) -> dict[str, Mistake]:
        return repair_proofs.mistakes(self._book.sightings.with_repairs(), self._project)

    def entries_of(self, mistake: Mistake) -> list[KnownEntry]:
        holders = (self._by_episode.get(seen.episode) for seen, _ in mistake.sightings)
        return list(dict.fromkeys(filter(None, holders)))

    @cached_property
    def _by_episode(self) -> dict[tuple[str, str], KnownEntry]:
        return {seen.episode: known for known in self._of_failures for seen in known.evidence}

    @cached_property
    def _flags(self) -> Flags:
        return self._book.flags()

    def _by_the_log(self, repair: Repair) -> str:
        if repair.name in self.log.muted:
            return MUTED
        return FAILED if self.log.failed_at.get(repair.name, 0) > repair.proved_at else ""

    def _by_its_lesson(self, repair: Repair, mistake: Mistake, entries: list[KnownEntry]) -> str:
        """A repair goes with its lesson. One whose lesson is still a candidate has none to go with."""
        episodes, flags = {seen.episode for seen, _ in mistake.sightings}, self._flags
        is_deleted = any(seen.episode in episodes for lesson in self._found.unmatched for seen in lesson.evidence)
        is_turned_down = any(flags.get(About.CANDIDATE.of(seen.scoped_key)) is False for seen, _ in mistake.sightings)
        objections = {
            MUTED: any(entry.is_muted for entry in entries),
            "its lesson is gone": is_deleted or is_turned_down or not all(entry.is_live for entry in entries),
            "you said otherwise": self._is_against_the_users_word(repair),
            "its lesson waits for your yes": self._settings["confirm"] and not entries,
            "its lesson now says something else": not all(_still_says(entry, repair) for entry in entries),
            "the original has worked since": any(_has_worked(entry, repair) for entry in entries),
            "the original gets another try": not repair_proofs.is_trusted(repair, clock.now()),
        }
        return next((objection for objection, holds in objections.items() if holds), "")

    def _is_against_the_users_word(self, repair: Repair) -> bool:
        advice = stance(f"use `{' '.join(repair.right or ())}` instead of `{repair.wrong}`")
        return any(advice.opposes(word) for word in self._users_words)

    @cached_property
    def _users_words(self) -> list[Stance]:
        live = servable(self._found.known, self._project)
        return [stance(known.entry.summary) for known in live if known.is_standing and not known.entry.get("paths")]

    def leaves_untold(self, lessons: list[KnownEntry]) -> list[KnownEntry]:
        """The lessons that a session of this host still has to be told."""
        whole = [known for known in self.in_force if self.is_on and table.named(known.repair.kind).is_whole]
        if not whole or not self._host.can_repair:
            return lessons
        prevented = {signature for known in whole for signature in known.signatures}
        return [known for known in lessons if known.is_users_word or not _is_among(known, prevented)]

    def for_the_index(self) -> dict[str, Any] | None:
        """None if the hooks have nothing to repair."""
        in_force = [known.repair for known in self.in_force]
        if not self._host.can_repair or not (in_force or self.is_on):
            return None
        learned = [known for known in self.in_force if known.repair.kind in table.LEARNED]
        return {
            "is on": self.is_on,
            "all": [repair.to_store() for repair in repair_proofs.in_their_order(in_force, with_built_in=False)],
            "stopped": sorted(self.stopped) if self.is_on else [],
            "signs": sorted({*(known.repair.signs for known in learned), *self._signs_of_built_in(in_force)}),
            "signatures": {known.repair.name: sorted(known.signatures) for known in learned},
        }

    def _signs_of_built_in(self, in_force: list[Repair]) -> list[str]:
        finders = (table.named(repair.kind).signs for repair in in_force)
        return [signs for find in finders if find for signs in find(self._at_the_top)]


def _signatures(known: KnownEntry) -> set[str]:
    return {seen.signature for seen in known.evidence}


def _is_among(known: KnownEntry, signatures: set[str]) -> bool:
    return bool(known.evidence) and _signatures(known) <= signatures


def _still_says(known: KnownEntry, repair: Repair) -> bool:
    """Whether the entry has the words that a drain wrote, or the user's still name the repair's."""
    text = f"{known.entry.summary} {known.entry.fix}"
    return known.is_as_written or all(word.rpartition("/")[2] in text for word in repair.right or ())


def _has_worked(known: KnownEntry, repair: Repair) -> bool:
    return any(trial.kind == "contradicted" and trial.time > repair.failed_at for trial in known.trials)

"""Every entry that can be read from a project, beside what this machine's ledger knows about it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from pathlib import Path

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.recall.confidence import confidence
from self_improve.store.entries import edits, markdown, workspace
from self_improve.store.entries.entry import JUDGES_FAMILY, MACHINE, RETIRED, REWORDED, VETTED_BY, Entry, as_date
from self_improve.store.entries.identity import FORMER_ID, is_namesake, name_of
from self_improve.store.entries.provenance import History, words_of
from self_improve.store.entries.workspace import FILES, Project, Workspace
from self_improve.store.ledger import ledger
from self_improve.store.ledger.flags import About, Flags, Subject
from self_improve.store.ledger.lesson import Evidence, Lesson, Trial, TrialKind, Words
from self_improve.store.problem import Problem
from self_improve.store.state import faults, machine
from self_improve.text.language import things
from self_improve.text.language.things import Thing
from self_improve.text.redaction.redact import MASK
from self_improve.text.shell import safety


@dataclass(eq=False)
class KnownEntry:
    entry: Entry
    workspace: Workspace
    record: Lesson | None
    """Its row in the ledger. An entry that was typed in an editor, or came with a clone, may have none."""
    today: date
    flags: Flags
    originals: tuple[tuple[str, str], ...] = ()
    """If it was made global: the files and ids of the projects' entries, whose evidence counts for it too."""
    borrowed: Sequence[Lesson] = ()
    """The lessons of those."""
    workdays: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """See `Ledger.workdays`."""
    history: History | None = None
    is_forgotten: bool = False
    """The user had it forgotten here, and a sync tool or git has put it back."""

    @property
    def _lessons(self) -> list[Lesson]:
        return [*self.borrowed, *filter(None, [self.record])]

    @cached_property
    def evidence(self) -> list[Evidence]:
        """In order of time."""
        if not self.borrowed:
            return self.record.evidence if self.record else []
        distinct = {(item.session, item.event): item for lesson in self._lessons for item in lesson.evidence}
        return sorted(distinct.values(), key=lambda item: item.time)

    @property
    def sessions(self) -> int:
        return len({seen.session for seen in self.evidence})

    @property
    def name(self) -> str:
        return name_of(str(self.entry.file), self.entry.id)

    @property
    def names(self) -> list[str]:
        """With the one that it had before it was shared."""
        former = self.entry.get(FORMER_ID) if self.evidence or self.was_ours else ""
        file = workspace.global_workspace().file(self.entry.kind) if former else None
        return [self.name, *([name_of(str(file), former)] if file and file != self.entry.file else [])]

    @property
    def lesson(self) -> Lesson | None:
        """Its record, if a drain wrote the entry from that."""
        return self.record if self.record and self.record.written and self.record.evidence else None

    @cached_property
    def as_learned(self) -> Words | None:
        """Its lesson's words, for as long as nobody has changed them in the entry."""
        words = self.lesson.words if self.lesson else None
        return words if words and edits.says(self.entry, words.summary, words.fix) else None

    @property
    def is_judged(self) -> bool:
        return bool(self.lesson and self.lesson.is_judged)

    @cached_property
    def trials(self) -> list[Trial]:
        return [trial for lesson in self._lessons for trial in lesson.trials]

    def times(self, kind: TrialKind) -> int:
        """How many calls were a trial of this kind."""
        return sum(trial.count for trial in self.trials if trial.kind == kind)

    @cached_property
    def contradictions(self) -> int:
        """A failure that comes back outweighs the times that the command worked before it. One failed fix is chance."""
        last_seen = self.evidence[-1].time if self.evidence else 0
        worked = [trial for trial in self.trials if trial.kind == "contradicted" and trial.time > last_seen]
        last_help = max((trial.time for trial in self.trials if trial.kind == "used"), default=0)
        failed = sum(trial.count for trial in self.trials if trial.kind == "fix failed" and trial.time > last_help)
        return sum(trial.count for trial in worked) + max(failed - 1, 0)

    @property
    def was_ours(self) -> bool:
        """The learner or `log` wrote it on this machine."""
        return bool(self.record and (self.record.written or self.record.is_vouched))

    @cached_property
    def is_ours(self) -> bool:
        """And it still says what we or this user wrote."""
        if not self.was_ours or self.workspace.is_global or self.is_as_written:
            return self.was_ours
        known = self.flags.get(self.words_key)
        if known is not None or not self.history:
            return bool(known)
        is_from_an_older_version = not self.lesson and About.WORDS.of(self.name) not in self.flags
        return self.history.is_from_here(self.entry) or (
            is_from_an_older_version and self.history.is_unchanged(self.entry)
        )

    @property
    def is_as_written(self) -> bool:
        written = self.record.written if self.record else {}
        has_source = self.entry.source == written.get("Source")
        return has_source and edits.says(self.entry, written.get("summary", ""), written.get("fix", ""))

    @property
    def words_key(self) -> Subject:
        return About.WORDS.of(words_of(self.entry))

    @property
    def is_foreign(self) -> bool:
        """It lies in a checkout, and nothing on this machine vouches for it."""
        return not self.workspace.is_global and not self.is_ours

    @property
    def is_users_word(self) -> bool:
        return self.entry.source == "user" and not self.is_foreign

    @property
    def is_impersonal(self) -> bool:
        """The learner wrote it from how a tool behaved, so nobody's words are in it, and a group chat may see it."""
        entry, key = self.entry, self.entry.get("pattern-key")
        is_judged = self.is_judged or bool(entry.get(VETTED_BY)) or key.startswith(f"{JUDGES_FAMILY}.")
        if is_judged or entry.get(REWORDED) or self._is_changed:
            return False
        return entry.kind == "error" and entry.source == "observed" and bool(key)

    @property
    def is_standing(self) -> bool:
        """The user's word holds until they take it back, however long ago they gave it."""
        return self.is_users_word and self.entry.kind != "feature"

    @property
    def is_lasting(self) -> bool:
        """A person's word, this user's or a teammate's. Time does not wear it out."""
        return self.entry.source == "user" and self.entry.kind != "feature"

    @property
    def is_learned_elsewhere(self) -> bool:
        """By its fields, a learner wrote it from a failure, and not from this ledger: a teammate's, most often."""
        entry = self.entry
        has_the_fields = entry.get("pattern-key") and entry.get("project-id") and entry.source != "user"
        return bool(has_the_fields) and entry.kind == "error" and not self.was_ours

    @property
    def is_correction(self) -> bool:
        names = f"{self.entry.title} {self.entry.get('category')}".lower().split()
        return self.entry.kind == "learning" and "correction" in (*names[:1], *names[-1:])

    @property
    def project_name(self) -> str:
        """Empty for an entry that applies everywhere."""
        scope = self.entry.get("scope")
        if scope.startswith("project:"):
            return scope.removeprefix("project:")
        return "" if self.workspace.is_global or scope == "global" else Project(str(self.workspace.base)).name

    @property
    def _filed(self) -> list[str]:
        digits = self.entry.id.partition("-")[2].replace("-", "")
        return [self.entry.get("logged")[:10], f"{digits[:4]}-{digits[4:6]}-{digits[6:8]}"]

    @property
    def filed_on(self) -> str:
        return next(filter(as_date, self._filed), "")

    @cached_property
    def first_day(self) -> date:
        days = [*self._filed, self.entry.get("first-seen")[:10], *(clock.day(item.time) for item in self.evidence[:1])]
        return min([self.today, *filter(None, map(as_date, days))])

    @cached_property
    def last_day(self) -> date:
        """Of its last evidence or use."""
        days = [self.entry.get("verified")[:10], *(clock.day(seen.time) for seen in self.evidence[-1:])]
        if not self.lesson:  # Otherwise its id and Logged only tell when it was filed.
            days += [self.entry.get("last-seen")[:10], *self._filed]
        if uses := [trial.time for trial in self.trials if trial.kind == "used"]:
            days.append(clock.day(max(uses)))
        return min(self.today, max(filter(None, map(as_date, days)), default=self.today))

    @cached_property
    def last_moment(self) -> float:
        """When on its last day it was seen or written, or 0 if unknown. An import's Logged is only when it came in."""
        moments, logged = [seen.time for seen in self.evidence[-1:]], self.entry.get("logged")
        if ":" in logged and logged.startswith("2") and not (self.lesson or self.entry.get("imported-from")):
            with suppress(ValueError):
                moments.append(clock.parse(logged))
        return max((moment for moment in moments if clock.day(moment) == str(self.last_day)), default=0)

    @property
    def idle_days(self) -> int:
        return (self.today - self.last_day).days

    def workdays_since(self, day: date, until: date | None = None) -> int:
        """In its project; for a global entry, in any."""
        days = self.workdays.get(self.project_name, ())
        return bisect_right(days, str(until or self.today)) - bisect_right(days, str(day))

    @cached_property
    def age(self) -> int:
        """The days of work without evidence for it. A break ages nothing."""
        return self.workdays_since(self.last_day)

    @property
    def _is_only_observed(self) -> bool:
        return bool(self.evidence) and self.entry.source == "observed" and not (self.is_worded or self._is_changed)

    @property
    def _is_changed(self) -> bool:
        """By somebody else."""
        return self.was_ours and not self.is_ours

    @property
    def is_worded(self) -> bool:
        """The judge or an `edit` has made advice of its summary, so it needs no fix beside that."""
        entry = self.entry
        names_a_judge = bool(entry.get(VETTED_BY)) or entry.get("pattern-key").startswith(f"{JUDGES_FAMILY}.")
        return self.is_judged or bool(entry.get(REWORDED)) or (names_a_judge and self.is_learned_elsewhere)

    @property
    def _is_vouched_for(self) -> bool:
        """A fix was seen to work, or somebody wrote the words. Another machine's count can only speak against it."""
        if self.entry.fix:
            return True
        if self.is_learned_elsewhere and self.entry.source == "observed" and not self.is_worded:
            return not self.evidence and self.entry.get("recurrence-count") != "1"
        return not self._is_only_observed

    @cached_property
    def confidence(self) -> float:
        return confidence(
            users_word=self.is_users_word,
            vouched_for=self._is_vouched_for,
            sessions=len(
                {item.session for item in self.evidence}
                | {trial.session for trial in self.trials if trial.kind == "used"}
            ),
            contradictions=self.contradictions,
            age=0 if self.is_lasting else self.age,
        )

    @property
    def advice(self) -> str:
        """The part that tells the agent what to do. An error's summary only quotes what went wrong."""
        return self.entry.fix if self._is_only_observed else f"{self.entry.summary} {self.entry.fix}"

    @property
    def approval_key(self) -> Subject:
        """An approval is for these words. If they change, the user is asked again."""
        return About.UNSAFE_ADVICE.of(digest(self.advice))

    @property
    def is_unsafe(self) -> bool:
        """By the steps of its fix, where we have those. Otherwise only its words can tell."""
        learned = self.as_learned
        return bool(learned and learned.is_unsafe) or (
            not (learned and learned.facts) and safety.is_unsafe(self.advice)
        )

    @cached_property
    def is_withheld(self) -> bool:
        if self.is_users_word or not self.is_unsafe:
            return False
        return not self.flags.get(self.approval_key)

    @property
    def mute_key(self) -> Subject:
        return About.MUTE.of(self.name)

    @cached_property
    def is_muted(self) -> bool:
        return self.entry.is_muted or bool(self.flags.get(self.mute_key))

    @property
    def is_active(self) -> bool:
        """People's own words for a status count as active; only the words that we know can retire an entry."""
        status = self.entry.status
        is_barred = self.is_muted or self.held_a_secret or self.is_forgotten
        return status not in RETIRED and not (self.entry.is_expired(self.today) or is_barred)

    @property
    def held_a_secret(self) -> bool:
        """The user said it, and without the value it says nothing."""
        return MASK in self.entry.summary and self.entry.get("pattern-key").startswith("said.")

    @property
    def is_live(self) -> bool:
        return self.is_active and not self.outdated

    @property
    def things(self) -> dict[Thing, str]:
        """What it names on the disk, each with a key that changes when somebody says or shows that it still holds."""
        entry = self.entry
        verified = "" if entry.kind == "error" and self.evidence else entry.get("verified")
        occasion = f"{entry.id} {words_of(entry)} {verified} {entry.get(REWORDED)} {len(self.evidence)}"
        advice = entry.fix if entry.kind == "error" and not self.is_worded else f"{entry.summary} {entry.fix}"
        return {thing: digest(f"{occasion} {thing}") for thing in things.named(entry.summary[:600], advice[:600])}

    @cached_property
    def outdated(self) -> str:
        """What has changed on the disk, as `reflect.disk_checks` last found it."""
        if not self.flags.get(About.CHANGE.of(self.name)):
            return ""
        changed = (thing for thing, key in self.things.items() if self.flags.get(About.CHANGE.of(self.name, key)))
        return next((thing.change for thing in changed), "")

    def applies_in(self, project: Project) -> bool:
        scope, project_id = self.entry.get("scope"), self.entry.get("project-id")
        if not self.is_of_this_machine:
            return False
        if not self.workspace.is_global:  # It travels with the checkout, whatever a clone's directory is called.
            is_here = str(self.workspace.base) == project.root
            return is_here and (bool(project_id) or not scope.startswith("project:") or scope in project.scopes)
        if not scope.startswith("project:"):
            return True
        if project_id and any(lesson.words.origin == project.origin for lesson in self._lessons):
            return True  # It was learned here, whatever the remote was called then.
        return project_id in project.ids if project_id else scope in project.scopes

    @property
    def is_of_this_machine(self) -> bool:
        """Or of none."""
        named = self.entry.get(MACHINE)
        return not named or bool(self.lesson) or named == machine.name()


def record_of(book: ledger.Ledger, entry: Entry) -> Lesson:
    """An entry that has no row in the ledger gets one. Its words stay in the entry alone."""
    for lesson in book.lessons.of_entry(str(entry.file), entry.id):
        if not is_namesake(entry, lesson.written):
            return lesson
    place = Workspace(entry.file.parent.parent)
    words = Words(kind=entry.kind)
    if not place.is_global:
        words.project, words.repo = str(place.base), Project(str(place.base)).tag
    return book.lessons.add_for_an_entry(words, str(entry.file), entry.id)


def vouch(book: ledger.Ledger, entry: Entry) -> Lesson:
    """It was written here, in these words."""
    lesson = record_of(book, entry)
    lesson.is_vouched = True
    book.lessons.set_entry(lesson)
    for subject in (About.WORDS.of(words_of(entry)), About.WORDS.of(name_of(str(entry.file), entry.id))):
        book.set_flag(subject, True)
    book.copies.put(entry, with_text=True)
    return lesson


@dataclass
class Catalog:
    documents: list[markdown.Document]
    known: list[KnownEntry]
    unmatched: list[Lesson] = field(default_factory=list)
    """Those of these files whose ids are not in them."""


class _Matcher:
    """Puts beside an entry what the ledger has on it."""

    def __init__(self, book: ledger.Ledger, today: date) -> None:
        self.flags, self._workdays, self._today = book.flags(), book.workdays(), today
        self._history, self._tombstones = cache(History), book.tombstones
        self._seen_since = book.copies.names() if book.tombstones.exist else set()
        self._book, self._lessons_in = book, cache(self._by_entry)
        self._made_global = {
            change.proposal.pattern_key: tuple((file, name) for file, name in change.proposal.details["entries"])
            for change in book.journal.in_force("global")
        }

    def known(self, entry: Entry, place: Workspace) -> KnownEntry:
        originals = self._made_global.get(entry.get("pattern-key"), ()) if self._made_global and place.is_global else ()
        borrowed = [lesson for file, name in originals for lesson in self._lessons_in(file).get(name, ())]
        holders = self._lessons_in(str(entry.file)).get(entry.id, ())
        record = next((lesson for lesson in holders if not is_namesake(entry, lesson.written)), None)
        known = KnownEntry(entry, place, record, self._today, self.flags, originals, borrowed, self._workdays)
        known.history = self._history(entry.file)
        # What was said or written here after the `forget` has evidence or a copy.
        if self._tombstones.exist and not known.evidence and (str(entry.file), entry.id) not in self._seen_since:
            known.is_forgotten = self._tombstones.bar_entry(entry)
        return known

    def unmatched(self, document: markdown.Document) -> list[Lesson]:
        ids = {entry.id for entry in document.entries}
        by_entry = self._lessons_in(str(document.file))
        return [lesson for name, lessons in by_entry.items() if name not in ids for lesson in lessons]

    def _by_entry(self, file: str) -> dict[str, list[Lesson]]:
        found: dict[str, list[Lesson]] = {}
        for lesson in self._book.lessons.in_file(file):
            found.setdefault(lesson.entry_id, []).append(lesson)
        return found


def load(
    workspaces: list[Workspace], today: date | None = None, book: ledger.Ledger | None = None, forgiving: bool = False
) -> Catalog:
    """`forgiving`: a file that can't be read is logged and left out. Not for whoever acts on an entry's absence."""
    if not book:
        with ledger.reading() as opened:
            return load(workspaces, today, opened, forgiving)
    catalog, matcher = Catalog([], []), _Matcher(book, today or clock.today())
    for place in workspaces:
        for kind in FILES:
            try:
                document = markdown.load(place.file(kind))
            except (Problem, OSError) as error:
                if not forgiving:
                    raise
                faults.log("brief", f"the lessons in {place.file(kind)} are left out: {error}")
                continue
            catalog.documents.append(document)
            catalog.unmatched += matcher.unmatched(document)
            catalog.known += [matcher.known(entry, place) for entry in document.entries]
    return catalog


def all_workspaces(first: list[Workspace]) -> list[Workspace]:
    """These, and every other that this machine has written to."""
    found = (place for place in (*first, workspace.global_workspace(), *workspace.pinned()) if place.exists)
    distinct: dict[Path, Workspace] = {}
    for place in found:
        distinct.setdefault(place.base.resolve(), place)
    return list(distinct.values())


def for_project(project: Project, book: ledger.Ledger | None = None) -> list[KnownEntry]:
    """What may be put before an agent there."""
    return servable(load(workspace.for_reading(project), book=book).known, project)


def inherited(project: Project, book: ledger.Ledger) -> list[KnownEntry]:
    """What the user said in the repositories that a submodule is part of. Their paths and failures are their own."""
    if not (parent := project.parent):
        return []
    found = servable(load(workspace.for_reading(parent), book=book, forgiving=True).known, parent)
    own = [
        known for known in found if known.is_standing and not known.entry.get("paths") and not known.applies_in(project)
    ]
    return own + inherited(parent, book)


def servable(found: list[KnownEntry], project: Project) -> list[KnownEntry]:
    return [known for known in found if known.is_live and known.applies_in(project) and known.entry.kind != "feature"]

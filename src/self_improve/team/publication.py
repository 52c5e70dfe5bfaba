"""`publish`: which lessons go into the team's instruction files, into which files, and in which words."""

from __future__ import annotations

import re
import secrets
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from self_improve.events import clock
from self_improve.judge import check_reviews
from self_improve.recall import brief, guards, rule_words, selection
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.confidence import BRIEF_ABOVE
from self_improve.reflect.promotion import within_paths
from self_improve.store.disk import files, git, lines
from self_improve.store.disk.lines import Edit
from self_improve.store.entries.edits import inert
from self_improve.store.entries.entry import RETIRED
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Refused
from self_improve.team import shared_entry, team_files
from self_improve.text.checks import from_advice, vocabulary
from self_improve.text.instructions import local_details, published

MOST = 20
"""Lessons in one block."""
_LONGEST = 300
_AT_ODDS = "at odds with a line that stands, which `audit` shows"
_OF_ONE_SET_UP = re.compile(
    r"(?i)\b(?:zsh|mac(?:os)?|bsd|this (?:machine|shell)|(?:is|not) installed|no (?:`\S+` )?skill)\b"
)
_HISTORY = 200
"""Commits of a file, in which a line that somebody took out is looked for."""


@dataclass
class Plan:
    proposals: list[Proposal] = field(default_factory=list)
    """One for each file that changes."""
    left_out: dict[str, list[KnownEntry]] = field(default_factory=dict)
    """By the reason."""


def plan(book: Ledger, project: Project, checkout: str, entries: list[KnownEntry], named: list[KnownEntry]) -> Plan:
    """`entries` are the project's, retired ones too. If some are `named`, only those go in, whatever they are about."""
    return _Planner(book, project, checkout).plan(entries, named)


class _Planner:
    def __init__(self, book: Ledger, project: Project, checkout: str) -> None:
        self._project, self._checkout = project, checkout
        self._edits: dict[Path, Edit] = {}
        self._lines: dict[Path, dict[str, str]] = {}
        self._text, self._items_in = cache(_text_of), cache(self._list_items_in)
        self._earlier = {
            (change.proposal.details["file"], name): line
            for change in book.journal.in_force("publication")
            for name, line in change.proposal.details["lines"].items()
            if change.proposal.project == project.root
        }
        """The line that this user last published for each file and entry. Empty if they have withdrawn it."""
        waiting = (proposal.finding for proposal in book.journal.waiting(project.root))
        self._disputed = {name for found in waiting if found and found.kind != "broken" for name in found.entries}
        self._guarded = {change.proposal.entry_id for change in book.journal.in_force("guard")}

    def plan(self, entries: list[KnownEntry], named: list[KnownEntry]) -> Plan:
        result = Plan()
        if not named:
            self._withdraw(entries)
        live = [known for known in entries if known.is_live and known.entry.kind != "feature"]
        served = [known for known in selection.settled(live).served if selection.teaches(known)]
        for known in named or sorted(served, key=brief.worth, reverse=True):
            reason = _why_it_cannot_go(known) or ("" if named else self._why_it_stays_out(known))
            reason = reason or self._add(known, is_named=bool(named))
            if reason:
                result.left_out.setdefault(reason, []).append(known)
        batch = secrets.token_hex(6)
        result.proposals = [
            self._proposal(target, batch) for target, edit in self._edits.items() if edit.is_of_the_block
        ]
        return result

    def _why_it_stays_out(self, known: KnownEntry) -> str:
        if known.name in self._disputed:
            return _AT_ODDS
        if known.is_foreign:
            return "not checked on this machine"
        if known.entry.kind == "error" and _OF_ONE_SET_UP.search(_sentence(known)):
            return "about this machine"
        return shared_entry.why_it_stays_out(known) or ("" if known.confidence > BRIEF_ABOVE else "not sure enough yet")

    def _edit(self, target: Path) -> Edit:
        return self._edits.setdefault(target, Edit(str(target)))

    def _withdraw(self, entries: list[KnownEntry]) -> None:
        """Takes out this user's own lines whose lessons they have retired, as far as those stand unchanged."""
        retired = {name for known in entries if known.entry.status in RETIRED for name in known.names}
        for (file, name), line in self._earlier.items():
            target = Path(self._checkout, file)
            if name in retired and published.stands_alone(line, self._text(target)):
                self._edit(target).withdrawn.append(line)
                self._lines.setdefault(target, {})[name] = ""

    def _add(self, known: KnownEntry, is_named: bool) -> str:
        """Returns why a file does not get the lesson, unless that has it already."""
        targets, is_in_its_package = team_files.for_a_lesson(known, self._checkout)
        sentence = _sentence(known)
        if not is_in_its_package and known.entry.get("paths").strip("./*") not in sentence:
            sentence = within_paths(sentence, known.entry)
        line = published.line_for(sentence, self._check(known, sentence, is_in_its_package))
        reasons = [self._add_to(target, known, line, is_named) for target in targets]
        return next(filter(None, reasons), "")

    def _add_to(self, target: Path, known: KnownEntry, line: str, is_named: bool) -> str:
        edit, sentence, text = self._edit(target), _sentence(known), self._text(target)
        standing = [item for item in (*published.items(text), *edit.published) if item not in edit.withdrawn]
        old = next(filter(None, (self._earlier.get((self._name(target), name)) for name in known.names)), "")
        if old == line and old in standing:
            return ""
        if old in standing and published.stands_alone(old, text):
            edit.withdrawn.append(old)
        elif self._is_said(target, known, standing) or (old and any(published.rewords(item, old) for item in standing)):
            return ""
        elif not is_named and self._was_taken_out(target, sentence, old):
            return "reworded or taken out by somebody"
        elif any(published.opposes(item, sentence) for item in standing):
            return _AT_ODDS
        elif len(standing) >= MOST and not is_named:
            return f"beyond the {MOST} lines of a block"
        edit.published.append(line)
        self._lines.setdefault(target, {})[known.name] = line
        return ""

    def _is_said(self, target: Path, known: KnownEntry, standing: list[str]) -> bool:
        """Only the team's own files count. What this user's memory or rules say reaches nobody else."""
        if any(published.says(item, _sentence(known)) for item in standing):
            return True
        block = published.items(self._text(target))
        own_words = (line for line in self._text(target).splitlines() if line not in block)
        return brief.Loaded("\n".join(own_words)).says(known)

    def _was_taken_out(self, target: Path, sentence: str, old: str) -> bool:
        """By a commit, or by an edit after this user published it. A line on another branch was never here."""
        removed = [*self._items_in(target, "-", "log", "HEAD"), *self._items_in(target, "-", "diff", "HEAD")]
        if any(published.says(item, sentence) for item in removed):
            return True
        if not old or old in self._items_in(target, "+", "log", "--all", "--not", "HEAD"):
            return False
        return published.has_a_block(self._text(target))

    def _list_items_in(self, target: Path, sign: str, verb: str, *revisions: str) -> list[str]:
        """Those that `git log` or `git diff` shows as added to a file, or as removed from it."""
        options = ["--no-color", "--no-ext-diff", "--no-textconv", "-U0"]
        options += [f"-n{_HISTORY}", "-p", "--format="] if verb == "log" else []
        patch = git.ask(Path(self._checkout), verb, *options, *revisions, "--", self._name(target)) or b""
        return [line[1:] for line in files.decoded(patch).splitlines() if line[:3] in (f"{sign}- ", f"{sign}* ")]

    def _check(self, known: KnownEntry, sentence: str, is_in_its_package: bool) -> str:
        """The entry's Check, where the line's own words do not give it and the judge has no review of it to do."""
        check, review = guards.as_written(known).check, check_reviews.subject_of(known)
        if vocabulary.fault_in(check) or local_details.are_in(check) or "-->" in check or "<!--" in check:
            return ""
        is_unreviewed = review and known.flags.get(review) is False and known.entry.id not in self._guarded
        has_lost_its_paths = known.entry.get("paths") and not is_in_its_package
        return "" if is_unreviewed or has_lost_its_paths or check == from_advice.compiled(sentence) else check

    def _name(self, target: Path) -> str:
        return target.relative_to(self._checkout).as_posix()

    def _proposal(self, target: Path, batch: str) -> Proposal:
        edit, name = self._edits[target], self._name(target)
        edit = replace(edit, goes_first=team_files.is_cut_off(target, lines.applied(self._text(target), edit)))
        details = {"file": name, "lines": self._lines[target], "batch": batch}
        title = f"Published lessons in {name}"
        proposal = Proposal(secrets.token_hex(6), "publication", title, self._project.root, name, [], 1, "medium", edit)
        return replace(proposal, details=details, time=clock.now())


def _text_of(file: Path) -> str:
    text = files.read(file)
    if "\0" in text:
        raise Refused(f"{file} is not text. Save it as UTF-8, and try again. Nothing changed.")
    if re.search(r"(?m)^<{7} ", text) and re.search(r"(?m)^>{7} ", text):
        raise Refused(f"{file} has a merge conflict. Resolve it, and try again. Nothing changed.")
    return text


def _sentence(known: KnownEntry) -> str:
    """A rule's words. Advice may be longer than a rule, since a person or the judge worded it."""
    is_advice = known.entry.kind == "learning"
    return inert(rule_words.sentence(known) or (brief.words(known) if is_advice else ""))


def _why_it_cannot_go(known: KnownEntry) -> str:
    sentence = _sentence(known)
    if not known.is_live or known.is_withheld:
        return "retired, muted or held back"
    if not sentence or len(sentence) > _LONGEST:
        return "having no short sentence, which `edit` can give it"
    return (
        "having a local path, an address, a hash or a secret"
        if local_details.are_in(f"{sentence} {known.entry.get('paths')}")
        else ""
    )

"""Proposes a rule for what recurs, and a guard or a removal for a rule that does not help."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from self_improve.events.digest import digest
from self_improve.recall import selection
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.rule_words import sentence
from self_improve.reflect import guards, recurrence, targets
from self_improve.reflect.promotion import within_paths
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import files, lines, places
from self_improve.store.disk.lines import Edit
from self_improve.store.entries.edits import inert
from self_improve.store.ledger.change import RULE_LENGTH, Proposal
from self_improve.store.ledger.flags import About
from self_improve.text.shell.safety import is_unsafe

_EXPLICIT = re.compile(r"(?i)\b(?:always|never)\b|永远|总是|始终|一律")
_STILL_RECURS = 2
_REWORDED = "its lesson was written or edited by hand"


def words(known: KnownEntry) -> tuple[str, str]:
    """The rule, and why only the user may apply it, if so."""
    entry, learned = known.entry, known.as_learned
    rule, held = sentence(known), "" if learned else _REWORDED
    if entry.source == "inferred":
        held = "an agent or a model worded it"
    rule = rule and within_paths(rule, entry)
    is_held_back = known.is_unsafe if learned else is_unsafe(rule)
    return (inert(rule), "its fix is unsafe" if is_held_back else held) if len(rule) <= RULE_LENGTH else ("", "")


def rules(reflection: Reflection) -> Iterator[Proposal]:
    """A lesson that another overrules here, or that waits for the user's choice, does not become a rule."""
    disputed = cache(partial(_disputed, reflection))
    for_team = reflection.settings["rule_files"] == "team"
    counted = [known for known in reflection.known if _is_counted_by_hand(known, reflection)]
    for known in dict.fromkeys([*reflection.live, *counted]):
        rule, held = words(known) if known in counted or _calls_for_a_rule(known, reflection) else ("", "")
        held = "its Recurrence-Count was written down, not counted here" if known in counted else held
        target = targets.choose(known, reflection.project.root, for_team, reflection.attended) if rule else None
        if not target or known in disputed():
            continue
        host, root = targets.home_of(known, reflection.project.root)
        is_shared = targets.is_shared(target.file, root, host)
        if is_shared and (not for_team or targets.is_about_the_machine(known)):
            held = held or ("git tracks the file" if Path(target.file).exists() else "the team would share the file")
        if Path(target.file).name == "SOUL.md":
            held = held or "SOUL.md is your agent's character, and group chats get it too"
        risk = "high" if held else "medium" if is_shared or known.is_users_word else "low"
        edit, title = replace(target, new=lines.rule_line(rule, known.entry.id)), f"New rule: {rule.rstrip('.')}"
        found = reflection.proposal("rule", title, [known], risk=risk, rule=rule, edit=edit, held=held)
        yield replace(found, project=root) if targets.is_in_checkout(target.file, root) else found


def _calls_for_a_rule(known: KnownEntry, reflection: Reflection) -> bool:
    entry = known.entry
    if entry.kind == "feature" or entry.status.startswith("promoted") or not known.is_ours:
        return False
    if known.flags.get(About.PUBLISHED.of(known.name)) and known.project_name:  # The project's own file has it.
        return False
    is_urgent = entry.get("priority") == "critical" or (known.is_users_word and _EXPLICIT.search(entry.summary))
    is_character = (
        targets.is_about_manner(known) and targets.home_of(known, reflection.project.root)[0].has_own_workspace
    )
    return bool(is_urgent) or is_character or recurrence.recurs(known, reflection)


def _is_counted_by_hand(known: KnownEntry, reflection: Reflection) -> bool:
    """In the user's own workspace. A count that came through git or an import is somebody else's."""
    entry, written = known.entry, known.entry.get("recurrence-count")[:6]
    is_enough = written.isdecimal() and int(written) >= reflection.settings["rule_occurrences"]
    if not is_enough or known.was_ours or known.evidence or entry.get("imported-from") or entry.get("project-id"):
        return False
    if (
        not (known.is_live and selection.teaches(known))
        or entry.status.startswith("promoted")
        or entry.kind == "feature"
    ):
        return False
    is_own = known.workspace.is_global or known.flags.get(known.words_key)
    if is_own is None:  # Asking git takes time.
        is_own = bool(known.history and known.history.is_from_here(entry))
        reflection.book.set_flag(known.words_key, is_own)
    return is_own


def _disputed(reflection: Reflection) -> set[KnownEntry]:
    return selection.settled(
        [known for known in reflection.known if known.is_live and known.entry.kind != "feature"]
    ).without_a_say


def updates(reflection: Reflection) -> Iterator[Proposal]:
    """A rule follows its lesson when another fix has come to work more often, and when the user rewords it."""
    latest = {
        (change.proposal.entry_file, change.proposal.entry_id): change.proposal
        for change in reflection.book.journal.in_force("rule")
    }
    undone = {
        (change.proposal.entry_id, change.proposal.rule)
        for change in reflection.book.journal.changes()
        if change.state == "undone"
    }
    for old in (proposal for proposal in latest.values() if not proposal.by_hand):
        known = reflection.subject_of(old)
        if not (known and known.is_live) or targets.has_other_paths_now(known, old):
            continue
        rule, held = words(known)
        if rule not in ("", old.rule) and lines.has_line(files.read(Path(old.edit.file)), old.edit.new):
            edit = Edit(old.edit.file, lines.rule_line(rule, old.entry_id), old.edit.new)
            title, subject = f"Updated rule: {rule.rstrip('.')}", f"{old.pattern_key}.{digest(old.rule + rule)[:6]}"
            found = reflection.proposal("rule", title, [known], subject, risk="medium", rule=rule, edit=edit, held=held)
            # Words in a file that git tracks may be a teammate's.
            if held == _REWORDED and not known.is_foreign and not known.workspace.tracks(known.entry.file):
                found = replace(found, held="")
            if (old.entry_id, rule) in undone:
                found = replace(found, held="you rolled these words back. `edit` changes the entry's too")
            # It has earned its place before, and the old words are no better for a lower confidence.
            yield replace(found, project=old.project, confidence=max(found.confidence, targets.RULES_FROM))


def for_unhelpful_rules(reflection: Reflection) -> Iterator[Proposal]:
    journal = reflection.book.journal
    since = {(change.proposal.entry_file, change.proposal.entry_id): change for change in journal.in_force("rule")}
    guarded = {(change.proposal.entry_file, change.proposal.entry_id) for change in journal.in_force("guard")}
    for known in reflection.live:
        where = (str(known.entry.file), known.entry.id)
        change = since.get(where)
        if not change or where in guarded or known.entry.kind != "error":
            continue
        if not lines.marked(files.read(Path(change.proposal.edit.file)), known.entry.id):
            continue
        repeats = sum(seen.time > change.time for seen in known.evidence)
        evidence = [f"{repeats} failures since it became a rule"]
        if repeats < _STILL_RECURS:
            continue
        if guard := guards.for_a_failure(reflection, known, [*change.proposal.evidence, *evidence]):
            yield guard
        elif not known.entry.get("check"):
            for removal in removals(reflection, known, [change.proposal.edit.file], "It does not help"):
                yield replace(removal, evidence=removal.evidence + evidence)


def removals(reflection: Reflection, known: KnownEntry, among: list[str], why: str) -> Iterator[Proposal]:
    for file in dict.fromkeys(among):
        for line in lines.marked(files.read(Path(file)), known.entry.id):
            title, subject = (
                f"{why}: take out the rule of {known.entry.id}",
                f"{known.entry.id} in {places.shown(file)}",
            )
            held = "it takes a rule out"
            yield reflection.proposal(
                "removal", title, [known], subject, risk="high", edit=Edit(file, old=line), held=held
            )

"""The checks of `doctor`."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from self_improve.audit.run import rank
from self_improve.commands import judge_setup
from self_improve.commands.here import Here
from self_improve.commands.off import described
from self_improve.commands.output import path
from self_improve.commands.wiring_checks import Check, of_all_hosts
from self_improve.drain import backfill
from self_improve.events import clock
from self_improve.hosts import reader, usage
from self_improve.hosts.launch import launcher
from self_improve.recall import catalog, guards, lost
from self_improve.store.disk import config, files, lines, places
from self_improve.store.entries.workspace import FILES, Workspace
from self_improve.store.ledger import ledger
from self_improve.store.problem import Problem
from self_improve.store.state import faults, switch
from self_improve.team import git_setup
from self_improve.text.checks import vocabulary
from self_improve.text.language.plurals import count


def checks(here: Here) -> list[Check]:
    own = [*_storage(here), *_settings(here), *judge_setup.checks(here.checkout), *_merging(here)]
    own += [*_guards(here), *_lessons(here), *_instructions(here), *_transcripts(), *_faults()]
    return [*of_all_hosts(here.checkout), *own]


def _storage(here: Here) -> Iterator[Check]:
    targets = {"state": Path(places.state_dir()), "workspace": here.for_writing.directory}
    for subject, folder in targets.items():
        nearest = next(item for item in (folder, *folder.parents) if os.path.lexists(item))
        inside = (
            [*folder.glob("*"), *folder.glob("pending/*")]
            if subject == "state"
            else map(folder.joinpath, FILES.values())
        )
        locked = [item for item in (nearest, *inside) if item.exists() and not os.access(item, os.W_OK)]
        if locked or not nearest.is_dir():
            way_out = "Make it a writable directory, or set SELF_IMPROVE_HOME to one."
            yield Check("problem", subject, f"{path([*locked, nearest][0])} cannot be written. {way_out}")
        else:
            yield Check("ok", subject, path(folder) + ("" if nearest == folder else " (made when first needed)"))
    try:
        with ledger.reading() as book:
            book.totals()
    except (Problem, OSError) as problem:
        yield Check("problem", "ledger", str(problem))


def _settings(here: Here) -> Iterator[Check]:
    yield from (Check("problem", "config", problem) for problem in config.load(here.project.root)[1])
    if switch.is_off(here.project.root):
        scope = switch.EVERYWHERE if switch.is_turned_off(switch.EVERYWHERE) else switch.cause(here.project.root)
        where, flags = described(scope)
        way_out = f"`self-improve-hook on{'' if scope else flags}` starts them{' here' if scope else ''}."
        yield Check("note", "switch", f"The hooks are off {where}. {way_out}")
    if (faults.last_fired("prompt", faults.STRANGER) or 0) > time.time() - 7 * clock.DAY:
        what = "Another program, such as Cursor or VS Code, runs Claude Code's hook lines."
        yield Check("note", "switch", f"{what} It is no host of ours, so the hooks do nothing there.")
    if switch.is_off_by_variable():
        yield Check("note", "switch", "SELF_IMPROVE_OFF is set, so hooks started from this shell do nothing.")


def _merging(here: Here) -> Iterator[Check]:
    root = Path(here.project.root)
    if Workspace(root).exists and Workspace(root).is_only_read:
        what = "This project's .learnings is only read, since git tracks it."
        yield Check("note", "sharing", f"{what} `self-improve-hook init local` sends your lessons there too.")
    is_asked_for = f"merge={git_setup.DRIVER}" in files.read(root / ".learnings" / ".gitattributes")
    if (
        is_asked_for
        and (root / ".git").exists()
        and git_setup.configured_driver(root) != git_setup.driver_line(launcher())
    ):
        yield Check("note", "merging", "git merges the entries line by line here. Run `self-improve-hook init local`.")


def _guards(here: Here) -> Iterator[Check]:
    with suppress(Problem, OSError), ledger.reading() as book:  # `_storage` reports these.
        approved = [change.proposal for change in book.journal.in_force("guard")]
        for known in catalog.for_project(here.project, book) if approved else ():
            written, where = guards.as_written(known), f"{path(known.entry.file)}:{known.entry.line}"
            own = (proposal.guard for proposal in approved if proposal.is_about(known.entry))
            held = (guards.in_force(known, guard) for guard in own if guard and not guard.is_learned)
            if any(guard not in (None, written) for guard in held):
                fault = vocabulary.fault_in(written.check)
                why = f"cannot be read: {fault}. Correct it" if fault else f"has changed. Run `guard {known.entry.id}`"
                yield Check("problem", "guard", f"The Check at {where} {why}; until then the approved one holds.")


def _lessons(here: Here) -> Iterator[Check]:
    with suppress(Problem, OSError), ledger.reading() as book:  # `_storage` reports these.
        found = catalog.load(here.for_reading, book=book)
        gone = Counter(loss.file for group in lost.groups(book, here.project, found) for loss in group)
        for file, number in gone.items():
            what = f"{count(number, 'lesson')} went missing from {path(file)}"
            yield Check("note", "lost", f"{what}. `self-improve-hook review` can restore that from the ledger.")
        for known in (
            known for known in found.known if known.outdated and known.is_active and known.applies_in(here.project)
        ):
            yield Check("note", "outdated", f"{known.entry.id} is held back: {known.outdated}.")
        for known in (known for known in found.known if known.is_forgotten):
            what = f"{known.entry.id} has come back to {path(known.entry.file)} after `forget`, and is not served"
            yield Check("note", "forgotten", f"{what}. `self-improve-hook lint --fix` takes it out; `edit` keeps it.")
        yield from _unloaded(here, book, catalog.servable(found.known, here.project))


def _unloaded(here: Here, book: ledger.Ledger, lessons: list[catalog.KnownEntry]) -> Iterator[Check]:
    host = usage.in_project(here.checkout)[0]
    loaded = "\n".join(host.instructions().loaded(here.checkout).values())
    for rule in (change.proposal for change in book.journal.in_force("rule")):
        known = next((known for known in lessons if rule.is_about(known.entry) and not known.entry.get("paths")), None)
        if known and not lines.marked(loaded, rule.entry_id):
            where = f"the rule of {rule.entry_id} from {path(rule.edit.file)}"
            yield Check("note", "rule", f"{host.title} does not load {where} here, so the lesson stays in the brief.")


def _instructions(here: Here) -> Iterator[Check]:
    """What the last audit found."""
    with suppress(Problem, OSError), ledger.reading() as book:  # `_storage` reports these.
        found = sorted((proposal for proposal in book.journal.waiting(here.project.root) if proposal.finding), key=rank)
        if found:
            shows = f"shows this and {len(found) - 1} more" if len(found) > 1 else "shows why"
            yield Check("note", "audit", f"{found[0].title} `self-improve-hook audit` {shows}.")


def _transcripts() -> Iterator[Check]:
    with suppress(Problem, OSError), ledger.reading() as book:  # `_storage` reports these.
        forms = {file: form for file, form in book.unknown_forms().items() if os.path.exists(file)}
        yield from (Check("note", "transcripts", line) for line in backfill.about_unknown_forms(forms))
        logs = places.state("pending")
        if old := [
            file for file in book.read_before(reader.VERSION) if os.path.exists(file) and not file.startswith(logs)
        ]:
            what = f"An earlier version read {count(len(old), 'transcript')}"
            yield Check("note", "transcripts", f"{what}. `self-improve-hook backfill` reads what it missed.")


def _faults() -> Iterator[Check]:
    recent = faults.since(time.time() - 7 * clock.DAY)
    times = Counter((where, message) for _, where, message in recent)
    latest = {(where, message): moment for moment, where, message in recent}
    for (where, message), moment in sorted(latest.items(), key=lambda item: item[1])[-50:]:
        yield Check("problem", "fault", f"{where}, {times[where, message]}×, last {clock.stamp(moment)}: {message}")

"""What `status` prints in place of its overview, for one of its options."""

import shlex
from collections import Counter

from self_improve.commands.here import Here
from self_improve.commands.output import path, print_json, say
from self_improve.recall import brief, catalog, tiers, views, week
from self_improve.recall.catalog import KnownEntry
from self_improve.report import one_session
from self_improve.store.entries import workspace
from self_improve.store.ledger import ledger
from self_improve.store.problem import Problem
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language.plurals import count

_SHOWN = 10


def of_a_session(here: Here, wanted: str, host: str, as_json: bool) -> None:
    with ledger.reading() as book:
        names = book.latest_sessions(here.project.root, limit=-1)
        if not (wanted or names):
            raise Problem("No session of this project has been seen yet.")
        session = next((name for name in (wanted, *names) if name in names and name.startswith(wanted)), wanted)
        found = one_session.of(book, session, here.project, here.checkout, host)
    if as_json:
        told = [views.record(known) | {"as": way} for known, way in found.told.items()]
        candidates = [{"id": question.id, "summary": question.summary} for question in found.candidates]
        print_json(
            {
                "session": session,
                "told": told,
                "learned": list(map(views.record, found.learned)),
                "candidates": candidates,
            }
        )
        return
    if session not in names:
        say(f"No call or prompt of session {session[:40]} is known here yet.")
    groups = {
        "The agent was told": [
            f"{_served(known)}{'' if way == 'note' else f' ({way})'}" for known, way in found.told.items()
        ],
        "Learned in this session": [_served(known) for known in found.learned],
        "Not sure of these; `self-improve-hook approve ID` keeps one": [
            f"{question.id}  {one_line(f'{question.summary} {question.fix}', 160)}" for question in found.candidates[:3]
        ],
    }
    for number, (title, listed) in enumerate(groups.items()):
        if listed or number < 2:
            say("\n  ".join([f"{title}:", *listed]) if listed else f"{title}: nothing yet.")


def _served(known: KnownEntry) -> str:
    return f"{known.entry.id}  {one_line(brief.words(known), 160)}{' (muted)' if known.is_muted else ''}"


def named(known: KnownEntry) -> str:
    return f"{known.entry.id} {one_line(redacted(known.entry.summary), 100)}"


def of_the_brief(here: Here, composed: brief.Brief, size: str, as_json: bool) -> None:
    text = composed.text(workspace.for_writing(here.project))
    if as_json:
        lessons = list(map(views.record, composed.chosen))
        print_json({"size": size, "text": text, "brief": lessons, "left_out": composed.left_out})
    else:
        say(text or "The brief is empty here.")


def _week(here: Here) -> tuple[list[KnownEntry], dict[str, list[KnownEntry]]]:
    with ledger.reading() as book:
        found, rules = catalog.load(here.for_reading, here.today, book).known, book.journal.in_force("rule")
    own = [
        known for known in found if known.entry.status != "example" and (here.base or known.applies_in(here.project))
    ]
    return own, week.digest(own, rules, here.today)


def of_the_tiers(here: Here, as_json: bool) -> None:
    everything, digest = _week(here)
    counted, reasons = Counter(map(tiers.tier, everything)), Counter(filter(None, map(tiers.why_cold, everything)))
    recent = {name: len(group) for name, group in digest.items()}
    if as_json:
        print_json({name: counted[name] for name in tiers.TIERS} | {"cold_because": reasons, "week": recent})
        return
    say(f"Hot:  {counted['hot']} (your standing word, or seen or used in the last {tiers.WARM_FROM - 1} days)")
    say(f"Warm: {counted['warm']} (seen or used in the last {tiers.COLD_FROM} days of work)")
    why = ", ".join(f"{number} {reason}" for reason, number in sorted(reasons.items()))
    say(f"Cold: {counted['cold']}" + (f" ({why})" if why else ""))
    told = (f"{week.TITLES[name].lower()} {recent[name]}" for name in ("corrections", "to_hot", "to_warm", "to_cold"))
    say(f"Last {week.DAYS} days: learned {recent['learned']}, {', '.join(told)}")


def of_gone_folders(unplaced: dict[str, int]) -> str:
    """One line on the lessons that reach no agent. `unplaced` counts them by folder."""
    first, lessons = path(next(iter(unplaced))), count(sum(unplaced.values()), "lesson")
    if len(unplaced) > 1:
        folders = f"{first} and {count(len(unplaced) - 1, 'other gone folder')}"
        return f"Left under {folders}: {lessons}. `self-improve-hook move` lists them, and moves them."
    # A shell expands no `~` inside quotes.
    typed = f"~/{shlex.quote(first[2:])}" if first.startswith("~/") else shlex.quote(first)
    return f"Left under {first}, which is gone: {lessons}. In its project, run `self-improve-hook move {typed}`."


def of_the_week(here: Here, as_json: bool) -> None:
    digest, start = _week(here)[1], week.start(here.today)
    if as_json:
        groups = {name: list(map(views.record, group)) for name, group in digest.items()}
        print_json({"from": start, "to": here.today, **groups})
        return
    say(f"{here.project.name}, {start} to {here.today}" + ("" if any(digest.values()) else ": nothing changed."))
    for name, group in digest.items():
        if group:
            say("\n".join([f"{week.TITLES[name]}: {len(group)}", *(f"  {named(known)}" for known in group[-_SHOWN:])]))
        if len(group) > _SHOWN:
            say(f"  and {len(group) - _SHOWN} more; --json lists all")

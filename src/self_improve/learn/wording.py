"""A lesson as the values of an entry."""

from __future__ import annotations

import re
from dataclasses import replace

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.learn import advice
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.entry import MACHINE
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.lesson import Lesson, Sighting
from self_improve.store.state import machine
from self_improve.text.excerpt import code, one_line
from self_improve.text.failures.facts import Facts


def worded(seen: Sighting, facts: Facts) -> Sighting:
    """With the words for these facts. If they give no advice, it is a candidate that says what failed."""
    words = advice.of(facts)
    if not words:
        words, seen = advice.Worded(advice.what_failed(facts), "", "", "", ""), replace(seen, sessions_needed=0)
    return replace(
        seen,
        title=title(words.rule or words.summary),
        summary=words.summary,
        fix=words.fix,
        fix_event=seen.fix_event if words.fix else "",
        line=words.line,
        rule=words.rule,
        everywhere=words.everywhere,
        quotes_output=words.quotes_output,
        facts=facts.to_store(),
    )


def title(words: str) -> str:
    return one_line(words.replace("`", "").partition(". ")[0].rstrip("."), 70)


def pattern_key(lesson: Lesson) -> str:
    """`missing-program.python`: the same on every machine, so that a teammate's entry is recognised."""
    if lesson.best.kind != "error":
        return f"said.{digest(lesson.key)[:8]}"
    family, _, subject = lesson.best.key.partition(":")
    slug = re.sub(r"[^a-z0-9_]+", "-", subject.lower()).strip("-")
    is_exact = slug == subject.replace(" ", "-") and len(slug) <= 40
    return f"{family}.{slug if is_exact else slug[:40].rstrip('-') + '-' + digest(subject)[:6]}".rstrip(".")


def scope(lesson: Lesson) -> dict[str, str]:
    project = Project(lesson.best.project, lesson.best.repo)
    return {"Scope": "global"} if lesson.best.everywhere else {"Scope": project.scope, "Project-Id": project.ids[0]}


def counts(lessons: list[Lesson]) -> dict[str, str]:
    seen = [sighting.time for lesson in lessons for sighting in lesson.sightings]
    used = [trial.time for lesson in lessons for trial in lesson.trials if trial.kind == "used"]
    return {
        "Verified": clock.day(max(seen + used)),
        "Recurrence-Count": str(len(seen)),
        "Last-Seen": clock.day(max(seen)),
    }


def values(lesson: Lesson) -> dict[str, str]:
    """What a later drain may amend, unless the user has changed it."""
    best = lesson.best
    is_settled = best.kind == "learning" or bool(best.fix) or best.source == "inferred" or best.is_judged
    return {
        "status": "resolved" if is_settled else "pending",
        "summary": best.summary,
        "fix": best.fix,
        "Source": best.source,
        "Project-Id": "",
        **scope(lesson),
        "Paths": "" if best.everywhere else best.paths,
        "Check": best.check,
        "Pattern-Key": pattern_key(lesson),
        MACHINE: machine.name() if best.everywhere and best.kind == "error" else "",
    }


def draft(lesson: Lesson) -> Draft:
    best, known = lesson.best, values(lesson)
    fields = ("Source", "Scope", "Project-Id", MACHINE, "Paths", "Check", "Pattern-Key")
    metadata = {name: known[name] for name in fields}
    metadata["Directory"] = code(best.folder) if best.signature.endswith(f"@{best.folder}") else ""
    metadata["First-Seen"] = clock.day(lesson.sightings[0].time)
    metadata |= counts([lesson])
    return Draft(
        best.kind, best.title, known["status"], best.summary, best.context, best.fix, best.error, metadata=metadata
    )

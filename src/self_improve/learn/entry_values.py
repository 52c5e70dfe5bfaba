"""A lesson as the values of an entry."""

from __future__ import annotations

import re
from dataclasses import replace

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.learn import advice
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.entry import JUDGES_FAMILY, MACHINE, VETTED_BY
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.lesson import Lesson, Words
from self_improve.store.ledger.sighting import Sighting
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


def pattern_key(words: Words) -> str:
    """`missing-program.python`: the same on every machine, so that a teammate's entry is recognised."""
    if words.kind != "error":
        return f"said.{digest(words.scoped_key)[:8]}"
    family, _, subject = words.key.partition(":")
    slug = re.sub(r"[^a-z0-9_]+", "-", subject.lower()).strip("-")
    is_exact = slug == subject.replace(" ", "-") and len(slug) <= 40
    return f"{family}.{slug if is_exact else slug[:40].rstrip('-') + '-' + digest(subject)[:6]}".rstrip(".")


def scope(words: Words) -> dict[str, str]:
    project = Project(words.project, words.repo)
    return {"Scope": "global"} if words.everywhere else {"Scope": project.scope, "Project-Id": project.ids[0]}


def counts(lesson: Lesson) -> dict[str, str]:
    last_seen = lesson.evidence[-1].time
    used = [trial.time for trial in lesson.trials if trial.kind == "used"]
    return {
        "Verified": clock.day(max([last_seen, *used])),
        "Recurrence-Count": str(len(lesson.evidence)),
        "Last-Seen": clock.day(last_seen),
    }


def values(lesson: Lesson) -> dict[str, str]:
    """What a later drain may amend, unless the user has changed it."""
    words = lesson.words
    is_error = words.kind == "error"
    is_settled = words.kind == "learning" or bool(words.fix) or words.source == "inferred" or lesson.is_judged
    has_a_key_of_the_rules = not words.key.startswith(f"{JUDGES_FAMILY}:")
    return {
        "status": "resolved" if is_settled else "pending",
        "title": words.title,
        "summary": words.summary,
        "fix": words.fix,
        "Source": words.source,
        VETTED_BY: "judge" if lesson.is_judged and is_error and has_a_key_of_the_rules else "",
        "Project-Id": "",
        **scope(words),
        "Paths": "" if words.everywhere else words.paths,
        "Check": words.check,
        "Keys": words.keys,
        "Pattern-Key": pattern_key(words),
        MACHINE: machine.name() if words.everywhere and is_error else "",
    }


def draft(lesson: Lesson) -> Draft:
    words, known = lesson.words, values(lesson)
    fields = ("Source", VETTED_BY, "Scope", "Project-Id", MACHINE, "Paths", "Check", "Keys", "Pattern-Key")
    metadata = {name: known[name] for name in fields}
    metadata["Directory"] = code(words.folder) if words.signature.endswith(f"@{words.folder}") else ""
    metadata["First-Seen"] = clock.day(lesson.evidence[0].time)
    metadata |= counts(lesson)
    texts = words.summary, words.context, words.fix, words.error
    return Draft(words.kind, words.title, known["status"], *texts, metadata=metadata)

"""Which of a project's lessons may be put before an agent."""

from __future__ import annotations

import re
from pathlib import Path

from self_improve.hosts.host import Host
from self_improve.hosts.rule_files import text_in
from self_improve.recall import brief, precedence
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.confidence import HINT_FROM
from self_improve.recall.precedence import Settled
from self_improve.text.checks.patterns import globs


def usable(lessons: list[KnownEntry]) -> list[KnownEntry]:
    """The best last."""
    return sorted(
        (known for known in lessons if known.confidence >= HINT_FROM and not known.is_withheld), key=brief.worth
    )


def teaches(known: KnownEntry) -> bool:
    """The older tools logged every failed call. Such an entry, open and with no fix, is no advice."""
    entry = known.entry
    if known.is_learned_elsewhere and not brief.only_quotes_an_error(entry):
        return True
    if entry.kind == "error" and not known.evidence:
        return known.is_worded or (bool(entry.fix) and not entry.get("context").count("hook at "))
    return bool(entry.get("summary") or entry.fix or " " in entry.title)


def settled(lessons: list[KnownEntry]) -> Settled:
    """`lessons` is `catalog.for_project`. A lesson that was made global is not said twice where it was learned."""
    found = usable(lessons)
    here = {(str(known.entry.file), known.entry.id) for known in found}
    return precedence.settle(
        [known for known in found if here.isdisjoint(known.originals)], found[0].flags if found else {}
    )


def loaded_text(checkout: str, host: Host) -> str:
    return "\n".join(host.instructions().loaded(checkout).values())


def unsaid(lessons: list[KnownEntry], checkout: str, host: Host) -> list[KnownEntry]:
    """Those that the host's own files do not tell the agent."""
    loaded = brief.Loaded(loaded_text(checkout, host))
    told = (known for known in lessons if teaches(known) and not loaded.says(known))
    return [known for known in told if not comes_at_a_read(known, checkout, host)]


def comes_at_a_read(known: KnownEntry, checkout: str, host: Host) -> bool:
    """Whether the lesson is published in a file of its package, which the host loads at the first read there."""
    if not (folder := package_of(known, checkout)):
        return False
    texts = [text_in(Path(checkout, folder, name)) for name in host.instructions().names_in_a_package(checkout)]
    return brief.Loaded("\n".join(texts)).has_published(known)


def package_of(known: KnownEntry, checkout: str) -> str:
    """The one folder of the checkout in which all of the lesson's Paths lie. Empty if there is none."""
    paths = globs(known.entry.get("paths"))
    start = re.match(r"(?:[\w@][\w@.-]*(?:/|$))+", paths[0].removeprefix("./")) if len(paths) == 1 else None
    return start[0].rstrip("/") if start and Path(checkout, start[0]).is_dir() else ""

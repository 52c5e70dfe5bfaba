"""A line of permanent memory that a later lesson contradicts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from self_improve.reflect import propose
from self_improve.reflect.evaluator import advice
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import files, places
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.change import Proposal
from self_improve.text.language.stance import stance


def scan(reflection: Reflection) -> Iterator[Proposal]:
    notes = sorted(
        {
            file
            for base in (Path(reflection.project.root), reflection.place.base)
            for file in base.glob("memory/permanent/*.md")
        }
    )
    lessons = [(known, propose.words(known)[0]) for known in reflection.live if notes and known.is_ours]
    for file in notes:
        for number, line in enumerate(files.read(file).splitlines(), 1):
            said = stance(line[:1000])
            for known, rule in lessons:
                is_advice = rule and (known.entry.kind == "learning" or known.entry.fix)
                if is_advice and not line.startswith("#") and stance(advice(rule, known)).opposes(said):
                    where, bullet = f"{places.shown(str(file))}#{number}", re.findall(r"^\s*(?:[-*] +)?", line)[0]
                    edit, held = Edit(str(file), bullet + rule, line), "it replaces your own words"
                    subject = f"stale.{file.stem}.{known.entry.id}.{line[:40]}"
                    title = f"{where} is out of date"
                    yield reflection.proposal(
                        "stale", title, [known], subject, risk="high", edit=edit, held=held, evidence=[where]
                    )
                    break

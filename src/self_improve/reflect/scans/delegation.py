"""What a finished DELEGATION_PLAN.md says about estimates and about the choice of model."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.recall import catalog
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk import files, places
from self_improve.store.disk.lines import Edit
from self_improve.store.entries import manual
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.workspace import Workspace
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.flags import About
from self_improve.text.excerpt import code, redacted

_MINUTES = {"s": 1 / 60, "m": 1, "h": 60, "d": 1440, "": 1}


@dataclass(frozen=True)
class Atom:
    name: str
    where: str
    estimate: float
    actual: float
    models: tuple[str, ...]


def scan(reflection: Reflection) -> Iterator[Proposal]:
    for atom in _atoms(reflection):
        if len(atom.models) > 1:
            advice = (
                f"Give work like {atom.name} to {code(atom.models[-1], 40)}: {code(atom.models[0], 40)} was not enough"
            )
            edit = Edit(
                str(reflection.note_file("MODEL_ROUTING_PROTOCOL.md")), f"- {advice}.", section="## Suggestions"
            )
            yield reflection.proposal(
                "routing", advice, [], f"routing.{digest(advice)[:8]}", risk="medium", edit=edit, evidence=[atom.where]
            )


def summarise(reflection: Reflection) -> None:
    atoms = _atoms(reflection)
    once = About.DELEGATION.of(
        digest(repr([(atom.name, atom.estimate, atom.actual) for atom in atoms]) + reflection.project.root)
    )
    if not atoms or once in reflection.book.flags():
        return
    late = [
        f"{atom.name} ({atom.actual / atom.estimate:.1f}×)" for atom in atoms if atom.actual > 2 * atom.estimate > 0
    ]
    drift = f"estimation drift in {', '.join(late[:5])}" if late else "no estimation drift"
    retried = sum(len(atom.models) > 1 for atom in atoms)
    summary = f"Delegation of {len(atoms)} atoms: {drift}; {retried} needed another model."
    day, project = clock.day(reflection.now), reflection.project
    metadata = {"Source": "inferred", "Scope": project.scope, "Project-Id": project.ids[0], "Verified": day}
    draft = Draft("learning", "insight", "pending", summary, "DELEGATION_PLAN.md", priority="low", metadata=metadata)
    entry = manual.add(
        reflection.place, draft, day, reflection.settings["dialect"], reflection.book.lessons.entry_ids()
    )
    reflection.book.set_flag(once, True)
    catalog.vouch(reflection.book, entry)


def _atoms(reflection: Reflection) -> list[Atom]:
    """The rows of a table with estimated and actual times; none until every row has its actual time."""
    root = Path(reflection.project.root)
    file = next(filter(Path.is_file, (root / "DELEGATION_PLAN.md", root / "workspace/DELEGATION_PLAN.md")), None)
    if not file or Workspace(root).tracks(file):  # A clone's words must not come back as our own.
        return []
    atoms, header = [], list[str]()
    for number, line in enumerate(files.read(file).splitlines(), 1):
        cells = [cell.strip(" *`") for cell in line.strip(" ").strip("|").split("|")]
        if len(cells) < 3 or not header:
            lower = [cell.lower() for cell in cells]
            header = (
                lower
                if all(any(other_word.startswith(word) for other_word in lower) for word in ("est", "actual"))
                else []
            )
        elif set("".join(cells)) - set("-: "):
            row = dict(zip(header, cells, strict=False))
            actual, estimate = (_minutes(_cell(row, word, "model")) for word in ("actual", "est"))
            if not actual:
                return []
            named = (name for key, cell in row.items() if "model" in key for name in re.split("→|->", cell))
            models = tuple(dict.fromkeys(filter(None, (name.strip() for name in named))))
            name = _cell(row, "task") or _cell(row, "atom") or cells[0]
            atoms.append(
                Atom(code(redacted(name), 50), f"{places.shown(str(file))}#{number}", estimate, actual, models)
            )
    return atoms


def _cell(row: dict[str, str], start: str, unless: str = "\0") -> str:
    return next((cell for key, cell in row.items() if key.startswith(start) and unless not in key), "")


def _minutes(text: str) -> float:
    """`1:30` is hours and minutes. Of `5-10 min`, the upper end counts."""
    text = re.sub(r"(?<!\d)(\d+):(\d\d)", r"\1h \2m", re.split(r"[-–]| to ", text)[-1])
    return sum(float(n) * _MINUTES[unit] for n, unit in re.findall(r"(\d+(?:\.\d+)?) ?([smhd]?)", text.lower()))

"""Three entries on one subject may have one cause."""

from __future__ import annotations

from collections.abc import Iterator

from self_improve.reflect import outstanding, recurrence
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.change import Proposal
from self_improve.text.excerpt import code

_MOST = 3


def scan(reflection: Reflection) -> Iterator[Proposal]:
    own = [known for known in reflection.live if known.is_ours and known.entry.get("scope").startswith("project:")]
    groups = [(subject, group) for subject, group in recurrence.clusters(own).items() if len(group) >= 3]
    for subject, group in sorted(groups, key=lambda pair: -len(pair[1]))[:_MOST]:
        ids, title = ", ".join(known.entry.id for known in group), f"{len(group)} entries are about {code(subject)}"
        line = f"- {reflection.project.name}: {title} ({ids}). Next: look for one cause that they share."
        edit = Edit(str(reflection.note_file("OUTSTANDING.md")), line, section="## Theses", header=outstanding.TITLE)
        yield reflection.proposal("thesis", title, group, f"thesis.{subject}", risk="low", edit=edit)

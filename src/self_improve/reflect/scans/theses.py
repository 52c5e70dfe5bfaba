"""Three entries on one subject may have one cause."""

from __future__ import annotations

import re
from collections.abc import Iterator

from self_improve.reflect import outstanding, recurrence
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.change import Proposal
from self_improve.text.excerpt import code
from self_improve.text.language.terms import terms

_MOST = 3


def scan(reflection: Reflection) -> Iterator[Proposal]:
    own = [known for known in reflection.live if known.is_ours and known.entry.get("scope").startswith("project:")]
    groups = [(subject, group) for subject, group in recurrence.clusters(own).items() if len(group) >= 3]
    for subject, group in sorted(groups, key=lambda pair: -len(pair[1]))[:_MOST]:
        ids = ", ".join(known.entry.id for known in group)
        title = f"{len(group)} entries are about {code(_in_words(subject, group[0].entry.summary))}"
        line = f"- {reflection.project.name}: {title} ({ids}). Next: look for one cause that they share."
        edit = Edit(str(reflection.note_file("OUTSTANDING.md")), line, section="## Theses", header=outstanding.TITLE)
        yield reflection.proposal("thesis", title, group, f"thesis.{subject}", risk="low", edit=edit)


def _in_words(subject: str, summary: str) -> str:
    """A subject is a program, or the stems of two words, which are given as this entry has them."""
    stems, words = subject.split(), re.findall(r"[\u3400-\u9fff]+|[^\W_\u3400-\u9fff]+", summary)
    found = {stem: word for word in reversed(words) for stem in terms(word) if stem in stems}
    is_worded = len(stems) == len(found) == 2
    return " ".join(dict.fromkeys(word for word in words if word in found.values())) if is_worded else subject

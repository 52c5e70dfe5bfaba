"""Checks a repair that the judge names against the calls that it cites."""

from __future__ import annotations

from self_improve.judge.answers import Answer, Refusal
from self_improve.judge.evidence import Cited
from self_improve.recall.repair_proofs import named_by_the_judge
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.repairs.repair import Repair


def accept(book: Ledger, answer: Answer, cited: list[Cited]) -> None:
    """The judge's word stands in for a second session. It cannot make a repair that no call has shown to work."""
    shown = [
        repair
        for episode in cited
        for seen in book.sightings.of_session(episode.event.session)
        for repair in map(Repair.stored, seen.repairs if seen.event == episode.event.id else ())
        if repair.right and _is_named(repair.wrong, answer.wrong) and _is_named(" ".join(repair.right), answer.right)
    ]
    if not shown:
        raise Refusal(
            "no cited call shows that this change alone made it work, or the change may do more than was asked"
        )
    for repair in shown:
        book.set_flag(named_by_the_judge(repair), True)
    book.lessons.has_changed = True


def _is_named(words: str, name: str) -> bool:
    """A path may be given whole, or by its end."""
    name = name.strip("` ")
    return bool(name) and (f"/{words}".endswith(f"/{name}") or name.endswith(f"/{words}"))

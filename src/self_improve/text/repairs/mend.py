"""Holds a call against the repairs in force. The hooks and the dry run both ask here."""

from __future__ import annotations

from self_improve.text.repairs.kinds import table
from self_improve.text.repairs.repair import has_signs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Edit, Mend, Repair


class Mended:
    def __init__(self, call: NextCall, mends: list[Mend]) -> None:
        self.call = call
        """As it now is."""
        self.mends = mends

    @property
    def why(self) -> str:
        return " ".join(dict.fromkeys(mend.why for mend in self.mends))


def mended(call: NextCall, repairs: list[Repair], stopped: Collection[str] = ()) -> Mended | None:
    """Each repair gets the call as the one before has left it. `stopped` has the names of mends that are not made."""
    if not call.reading.is_whole or "\0" in call.text:
        return None
    made: list[Mend] = []
    for repair in repairs:
        if not has_signs(call.text, repair.signs):
            continue
        mends = [mend for mend in table.named(repair.kind).mend(call, repair) if mend.edits]
        for mend in mends:
            mend.repair = repair.name
        mends = [mend for mend in mends if mend.name not in stopped]
        if mends and (changed := _edited(call, {edit for mend in mends for edit in mend.edits})):
            call = changed
            made += mends
    return Mended(call, made) if made else None


def _edited(call: NextCall, edits: set[Edit]) -> NextCall | None:
    """None if the edits disagree, as those for two rounds of a loop may, or if the command no longer reads alike."""
    text, limit = call.text, len(call.text)
    for start, end, new in sorted(edits, reverse=True):
        if end > limit:
            return None
        text, limit = text[:start] + new + text[end:], start
    changed = call.but(text)
    is_alike = changed.reading.is_whole and len(changed.reading.jobs) == len(call.reading.jobs)
    return changed if is_alike else None

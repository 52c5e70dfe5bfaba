"""Finds the repairs that a call may concern, and only then imports what it takes to make them."""

from __future__ import annotations

from self_improve.hook.lookup import current_index
from self_improve.store.state.seen import Seen
from self_improve.text.repairs.kinds import table as kinds
from self_improve.text.repairs.repair import Repair, has_signs
from self_improve.text.shell.prefilter import LOOK_FOR_A_PROGRAM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Event, Reply

_LONGEST = 20_000
_DRAINS_FOR_A_MISTAKE = 2


def before_a_call(event: Event, arguments: dict[str, Any], checkout: str, is_private: bool) -> Reply | None:
    """The reply that changes the call, if a repair applies and nothing speaks against it."""
    text, seen = arguments[event.path_argument or "command"], Seen(event.session)
    if len(text) > _LONGEST or event.runs_elsewhere:
        return None
    if not is_private:
        _await_its_fix(text, seen)
    index = current_index(checkout, event)
    in_force = index.get("repairs")
    repairs = _concerned(in_force["all"], text, seen) if in_force else []
    if not repairs:
        return None
    from self_improve.hook import repaired_call

    return repaired_call.reply(event, arguments, repairs, index, checkout, is_private)


def _await_its_fix(text: str, seen: Seen) -> None:
    """Waits for a drain if the call repeats a mistake of this session, since a later call may have shown its fix."""
    words = {word.strip("'\"").rpartition("/")[2] for word in text.replace("=", " ").replace(",", " ").split()}
    repeated = [word for word in seen.all("mistaken") if word in words]
    if repeated and seen.all("looked-for").count(repeated[-1]) < _DRAINS_FOR_A_MISTAKE * repeated.count(repeated[-1]):
        from self_improve.hook import background

        seen.add("looked-for", repeated[-1])
        background.drain(wait=3)


def _concerned(in_force: list[dict[str, Any]], text: str, seen: Seen) -> list[Repair]:
    """What a prepared shell does by itself is left to it: it knows better, and the call stays as it was allowed."""
    by_the_shell: tuple[str, ...] = ()
    if seen.all("prepared"):
        is_wrapped = any(wrapper in text for wrapper in LOOK_FOR_A_PROGRAM)
        by_the_shell = (kinds.PATTERNS,) if is_wrapped else (kinds.PATTERNS, kinds.PROGRAMS)
    repairs = map(Repair.stored, in_force)
    return [repair for repair in repairs if repair.kind not in by_the_shell and has_signs(text, repair.signs)]

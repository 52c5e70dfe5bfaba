"""Mends a call just before it runs. Slow to import: ask `repair_lookup` first."""

from __future__ import annotations

import os

from self_improve.events.event import Event, Reply
from self_improve.hook import guard_lookup, repair_records
from self_improve.hook.checkouts import top_of
from self_improve.hosts import table
from self_improve.store.disk import places
from self_improve.store.state import guarded
from self_improve.text.repairs import mend
from self_improve.text.repairs.next_call import NextCall
from self_improve.text.shell.paths import plain_path, resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.store.state.index import Index
    from self_improve.text.repairs.repair import Repair


def reply(
    event: Event, arguments: dict[str, Any], repairs: list[Repair], index: Index, checkout: str, is_private: bool
) -> Reply | None:
    name = event.path_argument or "command"
    call = _next_call(event, arguments[name], checkout)
    mended = mend.mended(call, repairs, index.get("repairs")["stopped"])
    if not mended or not _is_permitted(event, call, mended.call, checkout, is_private):
        return None
    told = repair_records.made(event, call.text, mended.call.text, mended.mends, index, is_private)
    return Reply(told, arguments=arguments | {name: mended.call.text})


def _next_call(event: Event, text: str, checkout: str) -> NextCall:
    host, cwd = table.named(event.host), os.path.realpath(event.cwd or checkout)
    tool = "read" if event.path_argument else "powershell" if event.is_powershell else "shell"
    call = NextCall(text, cwd, top_of(event, cwd, checkout), host.machine(event.session), tool)
    if began_in := places.folder_named_by(host.project_variable):
        call.home_folder = plain_path(os.path.realpath(began_in))
    return call


def _is_permitted(event: Event, old: NextCall, new: NextCall, checkout: str, is_private: bool) -> bool:
    """A repair is no way round a guard or a permission rule, and brings no question that the call did not."""
    permissions = table.named(event.host).permissions(checkout, event.is_powershell)
    if event.path_argument:
        return not any(permissions.holds_back_path(resolved(call.cwd, call.text)) for call in (old, new))
    if guarded.is_set("guarded") and guard_lookup.would_stop(event, old.text, new.text, checkout, not is_private):
        return False
    if event.asks_nothing:
        permissions.allowed = ["*"]
    return not permissions.object_to(old.reading.jobs, new.reading.jobs)

"""Decides again on what a release that kept no reasons saw in sessions whose events are gone. It runs once."""

from __future__ import annotations

from dataclasses import replace

from self_improve.events.event import Event
from self_improve.learn import failures, statements
from self_improve.learn.findings import WORDED
from self_improve.store.ledger.sighting import Sighting
from self_improve.text.excerpt import uncoded
from self_improve.text.shell.safety import is_unsafe

_HELD_FOR_MORE = ("first:", "variable:", "through:", "instead:", "directory:")


def with_a_reason(old: Sighting) -> Sighting:
    """Its command and its error line are left, but of its fix only the words."""
    if old.reason:
        return old
    if old.source == "inferred":
        return replace(old, reason=WORDED)
    if old.kind != "error":
        return _said(old)
    new = next(iter(failures.findings([_call(old)]).sightings), None)
    if old.fix_event and old.rule and (old.good or old.key.startswith(_HELD_FOR_MORE)) and not (new and new.fix):
        signature = new.signature if new and new.signature else old.signature
        kept = replace(old, reason="an earlier fix", signature=signature, line=old.rule)
        return replace(kept, is_unsafe=is_unsafe(old.fix), quotes_output=old.summary not in old.rule)
    if new:
        return replace(new, cost=old.cost, unattended=old.unattended)
    return replace(old, reason="nothing to advise", sessions_needed=0, fix="", fix_event="", rule="")


def _said(old: Sighting) -> Sighting:
    if old.kind == "feature":
        reason, sessions = statements.decided("feature", old.summary)
    else:
        reason, sessions = statements.decided("rule" if old.sessions_needed == 1 else "suspect", old.summary)
    return replace(old, reason=reason, sessions_needed=sessions)


def _call(old: Sighting) -> Event:
    text, cwd = uncoded(old.context), old.project if old.folder == "." else f"{old.project}/{old.folder}"
    call = Event(kind="call", id=old.event, session=old.session, time=old.time, project=old.project, host=old.host)
    call.cwd, call.outcome, call.output = cwd, "failure", uncoded(old.error)
    name, _, rest = text.partition(" ")
    is_a_tools = (name.isidentifier() and name[0].isupper()) or "__" in name
    if is_a_tools and rest.endswith(")"):  # As in `Skill commit (skill)`.
        call.tool, call.action, call.text = name, "other", rest
    else:
        call.tool, call.action, call.text = "shell", "shell", text
    return call

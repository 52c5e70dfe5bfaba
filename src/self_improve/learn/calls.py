"""A session's tool calls, as the learner looks at them."""

from __future__ import annotations

import os
from functools import cached_property

from self_improve.events.event import Event
from self_improve.store.disk import places
from self_improve.text.failures.signature import Signature, is_work, signature
from self_improve.text.failures.trouble import opens_with_an_error
from self_improve.text.redaction.redact import MASK, as_redacted
from self_improve.text.shell import reading, roles
from self_improve.text.shell.paths import folder_in, plain_path, resolved
from self_improve.text.shell.step import Step


class Call:
    def __init__(self, event: Event, start: Event | None, top: str, repair: Event | None = None) -> None:
        self.event = _as_it_ran(event, repair) if repair else event
        self.repair = repair
        self.top = top
        self.cwd = (start or event).cwd or top
        self.started = (start or event).time

    @cached_property
    def failure(self) -> Signature | None:
        return signature(self.event)

    @cached_property
    def steps(self) -> list[Step]:
        return reading.of_a_call(self.event, self.cwd).jobs

    @cached_property
    def failed_step(self) -> Step | None:
        """The step that the signature blames."""
        blamed = self.failure.failed_step if self.failure else None
        return next((step for step in self.steps if blamed and step.typed == blamed.typed), None)

    @cached_property
    def worked(self) -> bool:
        """A pipe hides the exit status, so the output has to be free of errors too."""
        if self.event.outcome != "success" or self.failure:
            return False
        if not self.event.output:
            return True
        announces = any(map(opens_with_an_error, self.event.output.split("\n")))
        return all(step.displays for step in self.steps) or not (announces or is_work(self.event.output))

    @property
    def is_refused(self) -> bool:
        """A hook, a permission rule or a remote said no."""
        return self.failure is not None and self.failure.nature == "boundary"

    @property
    def edits(self) -> bool:
        if self.event.action == "edit":
            return self.event.outcome == "success"
        return any(map(roles.edits, self.steps))

    @cached_property
    def missing_path(self) -> str:
        """The one that its failure names, as seen from the top of the checkout."""
        return self.path_of(self.failure.subject, self.failed_step) if self.failure else ""

    def path_of(self, path: str, step: Step | None = None) -> str:
        return self.folder(resolved(step.folder if step else plain_path(self.cwd), plain_path(path)))

    def folder(self, path: str) -> str:
        top, plain = plain_path(self.top), plain_path(path)
        return folder_in(as_redacted(top) if MASK in plain else top, plain)

    def relative(self, text: str) -> str:
        """Without the checkout's path, which is long and differs between worktrees."""
        if len(self.top) <= 1:
            return text
        return text.replace(self.top + "/", "").replace(as_redacted(self.top) + "/", "")


def calls_of(events: list[Event]) -> list[Call]:
    starts = {event.id: event for event in events if event.kind == "start"}
    top = top_of(next((event for event in events if event.cwd), Event()))
    repairs = {event.id: event for event in events if event.kind == "repair"}
    return [Call(event, starts.get(event.id), top, repairs.get(event.id)) for event in events if event.kind == "call"]


def _as_it_ran(call: Event, repair: Event) -> Event:
    """A transcript has a repaired call as the agent sent it, and would show the mistake to work."""
    return call.but(text=repair.text if call.action == "shell" else f"{repair.text} ({call.argument_names})")


def top_of(first: Event) -> str:
    """The checkout that the session ran in, which may be a worktree of the project, or gone by now."""
    if os.path.isdir(first.cwd):
        checkout = places.find_checkout(first.cwd)
        return checkout if places.main_checkout(checkout) == first.project else first.project
    inside = folder_in(first.project, first.cwd)
    return first.cwd if os.path.isabs(inside) or ":" in inside or "worktree" in inside else first.project

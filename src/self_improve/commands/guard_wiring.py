"""No hook runs before an edit until some guard is about edits. Then each host that has our hooks gets one more line."""

from __future__ import annotations

from collections.abc import Iterator

from self_improve.commands.here import Here
from self_improve.commands.output import path
from self_improve.hosts import launch, table, wiring
from self_improve.store.disk import locks
from self_improve.store.problem import Problem
from self_improve.store.state import guarded


def for_edits(here: Here) -> Iterator[str]:
    """Yields what the user has to know. A project's file that this user did not wire is left alone."""
    for host in table.every() if guarded.is_set("guarded-edits") else ():
        installer = host.installer()
        for file in installer.all_settings(here.checkout):
            try:
                if not installer.wired(file) or installer.sees_edits(file):
                    continue
                if file in (installer.user_settings(), *wiring.ever_wired()):
                    with locks.writer():
                        installer.wire(file, launch.launcher())
                    yield f"{host.title}: the hooks in {path(file)} now see edits. {installer.next_step}"
                else:
                    yield f"{host.title} does not check edits yet. Run `self-improve-hook install` as you did before."
            except (Problem, OSError) as problem:
                yield f"{host.title} may not check edits: {problem}"

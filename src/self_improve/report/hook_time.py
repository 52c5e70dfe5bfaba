"""An estimate of the time that the hooks took: their runs in the ledger, times a run that is measured now."""

from __future__ import annotations

import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from self_improve.events.event import HOOKS
from self_improve.hosts import sample_session
from self_improve.hosts.claude import sample_session as claude
from self_improve.hosts.launch import launcher
from self_improve.report.context import SESSIONS
from self_improve.report.text import shown
from self_improve.store.ledger.tally import Session, Tally

_TRIES = 3
_LEFT_BY_HOOKS = ("start", "mark", "shown", "cost")  # The tally has none of these from a transcript.
_MARKS = {"stop": "stop", "end": "session-end"}


@dataclass(frozen=True)
class Runs:
    hook: str
    runs: int
    milliseconds: float | None


@dataclass(frozen=True)
class Timing:
    sessions: int
    """Those of the latest in which hooks ran."""
    hooks: list[Runs]
    estimated_seconds: float | None
    """For one session."""
    problem: str = ""


def timing(tally: Tally, sessions: list[Session]) -> Timing:
    each = [runs for session in sessions[:SESSIONS] if (runs := _runs(tally.kinds(session.id)))]
    total = sum(each, Counter[str]())
    hooks = [hook for hook in HOOKS if total[hook]]
    if not hooks:
        return Timing(0, [], None)
    try:
        taken = _measured(hooks)
    except (OSError, ValueError) as error:
        return Timing(len(each), [Runs(hook, total[hook], None) for hook in hooks], None, shown(str(error)))
    seconds = sum(total[hook] * taken[hook] for hook in hooks) / 1000 / len(each)
    return Timing(len(each), [Runs(hook, total[hook], taken[hook]) for hook in hooks], round(seconds, 2))


def _runs(kinds: dict[tuple[str, str], int]) -> Counter[str]:
    runs = Counter[str]()
    if not any(kind in _LEFT_BY_HOOKS for kind, _ in kinds):
        return runs
    for (kind, detail), times in kinds.items():
        if kind == "call":
            runs["tool-failure" if detail == "failure" else "post-tool"] += times
        elif kind == "start":
            runs["pre-tool"] += times
        elif kind == "mark" and detail in _MARKS:
            runs[_MARKS[detail]] += times
    # Neither leaves an event of its own each time, but a session starts once, and a turn starts with a prompt.
    return runs + Counter({"session-start": 1, "prompt": runs["stop"]})


def _measured(hooks: Iterable[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # The user's settings stay out, so that the rehearsal's drain can call no evaluator.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("SELF_IMPROVE_")}
        environment |= dict.fromkeys(("SELF_IMPROVE_HOME", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR"), scratch)

        def run(hook: str, number: int) -> float:
            command = "make test" if "tool" in hook else ""
            output = "Exit code 1\n1 failed" if hook == "tool-failure" else ""
            sent = claude.payload(hook, "report", Path(scratch), f"{hook}-{number}", command, output)
            sent |= {"prompt": "Run the tests."} if hook == "prompt" else {}
            started = time.perf_counter()
            sample_session.play([*launcher(), hook], sent, Path(scratch), environment)
            return 1000 * (time.perf_counter() - started)

        # Only the first `session-end` has anything to drain.
        tries = {hook: range(1 if hook == "session-end" else _TRIES) for hook in hooks}
        return {hook: round(median(run(hook, number) for number in numbers), 1) for hook, numbers in tries.items()}

"""The checks of `doctor`."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from self_improve.commands.here import Here
from self_improve.commands.output import path
from self_improve.events import clock
from self_improve.hosts.claude import install as claude
from self_improve.hosts.claude import rehearsal
from self_improve.hosts.claude.wire import EVENTS
from self_improve.hosts.launch import launcher
from self_improve.store import config, faults, ledger, places, switch
from self_improve.store.problem import Problem
from self_improve.store.workspace import FILES

_REINSTALL = "Run `self-improve-hook install`"


@dataclass(frozen=True)
class Check:
    level: str
    """`ok`, `note` or `problem`."""
    subject: str
    message: str


def checks(here: Here) -> list[Check]:
    return [*_wiring(here), *_storage(here), *_settings(here), *_faults()]


def _wiring(here: Here) -> Iterator[Check]:
    wired: list[claude.Wired] = []
    has_plugin = False
    for file in claude.all_settings(here.checkout):
        try:
            wired += claude.wired(file)
            has_plugin |= claude.plugin_is_enabled(file)
            if claude.read(file).get("disableAllHooks"):
                yield Check("problem", "wiring", f"{path(file)} has disableAllHooks, so no hook runs. Remove it.")
        except (Problem, OSError) as problem:
            yield Check("problem", "wiring", f"No hook in this file runs. {problem}")
    if not wired and not has_plugin:
        yield Check("problem", "wiring", f"No hooks are installed for this project. {_REINSTALL}.")
        return
    if has_plugin:
        script = shutil.which(places.NAME) or os.path.join(places.home(), ".local", "bin", places.NAME)
        handlers = {event: {"command": script, "args": [hook]} for hook, event in EVENTS.items()}
        wired += [claude.Wired(Path("the plugin"), event, handler) for event, handler in handlers.items()]
    doubled = {event for event, times in Counter(one.event for one in wired).items() if times > 1}
    if doubled:
        where = " and ".join(dict.fromkeys(path(one.file) for one in wired if one.event in doubled))
        way_out = "`self-improve-hook uninstall`" + ("" if has_plugin else ", then `install` once")
        yield Check("problem", "wiring", f"Double wiring: hooks run twice, from {where}. Run {way_out}.")
    for hook, event in EVENTS.items():
        own = [one for one in wired if one.event == event]
        yield from (_probe(hook, one, here) for one in own)
        if not own:
            yield Check("problem", hook, f"not wired. {_REINSTALL}.")


def _probe(hook: str, wired: claude.Wired, here: Here) -> Check:
    fired = faults.last_fired(hook)
    last = f"last fired {time.strftime('%Y-%m-%d %H:%M', time.localtime(fired))}" if fired else "has never fired"
    try:
        argv = wired.argv
        program = shutil.which(argv[0])
        if not program:
            raise ValueError(f"{argv[0]} no longer exists")
        if wired.file.is_relative_to(here.checkout) and wired.file != claude.user_settings() and not _is_our_own(argv):
            return Check("note", hook, f"not run, since the line in {path(wired.file)} is not this install's; {last}")
        _run(hook, argv)
    except (ValueError, IndexError) as error:
        return Check("problem", hook, f"the line in {path(wired.file)} fails: {error}. {_REINSTALL} again.")
    return Check("ok", hook, f"runs; {last}")


def _is_our_own(argv: list[str]) -> bool:
    """A clone's settings can name any program."""
    return argv[:-1] in (launcher(), [places.NAME], [sys.argv[0]])


def _run(hook: str, argv: list[str]) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        environment = {
            **os.environ,
            "SELF_IMPROVE_HOME": scratch,
            "SELF_IMPROVE_OFF": "",
            "CLAUDE_PROJECT_DIR": scratch,
        }
        sent = rehearsal.payload(hook, "doctor", Path(scratch), "probe", "true" if "tool" in hook else "")
        rehearsal.play(argv, sent, Path(scratch), environment)
        logged = places.read_private(os.path.join(scratch, "state", "faults.jsonl"))
        if logged or not Path(scratch, "state", "fired", hook).exists():
            raise ValueError(f"it logs {logged.strip()}" if logged else "it does not run this hook")


def _storage(here: Here) -> Iterator[Check]:
    targets = {"state": Path(places.state_dir()), "workspace": here.for_writing.directory}
    for subject, folder in targets.items():
        nearest = next(item for item in (folder, *folder.parents) if os.path.lexists(item))
        inside = (
            [*folder.glob("*"), *folder.glob("pending/*")]
            if subject == "state"
            else map(folder.joinpath, FILES.values())
        )
        locked = [item for item in (nearest, *inside) if item.exists() and not os.access(item, os.W_OK)]
        if locked or not nearest.is_dir():
            way_out = "Make it a writable directory, or set SELF_IMPROVE_HOME to one."
            yield Check("problem", subject, f"{path([*locked, nearest][0])} cannot be written. {way_out}")
        else:
            yield Check("ok", subject, path(folder) + ("" if nearest == folder else " (made when first needed)"))
    try:
        with ledger.reading() as book:
            book.totals()
    except (Problem, OSError) as problem:
        yield Check("problem", "ledger", str(problem))


def _settings(here: Here) -> Iterator[Check]:
    yield from (Check("problem", "config", problem) for problem in config.load(here.project.root)[1])
    if switch.is_off(here.project.root):
        flag = " --everywhere" if switch.is_off_in("") else ""
        yield Check("note", "switch", f"The hooks are off. `self-improve-hook on{flag}` starts them.")
    if switch.is_off_by_variable():
        yield Check("note", "switch", "SELF_IMPROVE_OFF is set, so hooks started from this shell do nothing.")


def _faults() -> Iterator[Check]:
    recent = faults.since(time.time() - 7 * clock.DAY)
    times = Counter((where, message) for _, where, message in recent)
    latest = {(where, message): moment for moment, where, message in recent}
    for (where, message), moment in sorted(latest.items(), key=lambda item: item[1])[-50:]:
        yield Check("problem", "fault", f"{where}, {times[where, message]}×, last {clock.stamp(moment)}: {message}")

"""The checks of `doctor` on one host: are the hooks wired, do they run, and does the host load the rules?"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from self_improve.commands.output import path
from self_improve.events.event import EDITS, READS
from self_improve.hosts import sample_session, table
from self_improve.hosts.host import Host
from self_improve.hosts.installer import Installer, Wired
from self_improve.hosts.launch import launcher
from self_improve.store.disk import files, lines, places, programs
from self_improve.store.problem import Problem
from self_improve.store.state import faults, guarded

_FOR_SOME_TOOLS = frozenset((EDITS, READS))
_REINSTALL = "Run `self-improve-hook install`"


@dataclass(frozen=True)
class Check:
    level: str
    """`ok`, `note` or `problem`."""
    subject: str
    message: str
    host: str | None = None


def of_all_hosts(checkout: str) -> Iterator[Check]:
    found = {host: list(_of_host(host, checkout)) for host in table.every()}
    if not any(found.values()):
        yield Check("problem", "wiring", f"No hooks are installed for this project. {_REINSTALL}.")
        return
    for host, checks in found.items():
        yield from (Check(*check, host.name) for check in checks)
        if not checks and host.installer().is_present():
            yield Check(
                "note", "wiring", f"It has none of our hooks. `install --host {host.name}` adds them.", host.name
            )


def _of_host(host: Host, checkout: str) -> Iterator[tuple[str, str, str]]:
    installer = host.installer()
    wired: list[Wired] = []
    plugin: list[Wired] = []
    for file in installer.all_settings(checkout):
        try:
            wired += installer.wired(file)
            plugin = plugin or installer.plugins(file)
            yield from ((remark.level, "wiring", remark.message) for remark in installer.remarks(file))
        except (Problem, OSError) as problem:
            yield "problem", "wiring", f"No hook in this file runs. {problem}"
    wired += plugin
    if not wired:
        return
    doubled = {
        hook
        for hook, times in Counter(one.hook for one in wired if _FOR_SOME_TOOLS.isdisjoint(one.argv)).items()
        if times > 1
    }
    if doubled:
        where = " and ".join(dict.fromkeys(path(one.file) for one in wired if one.hook in doubled))
        way_out = f"`self-improve-hook uninstall --host {installer.name}`" + ("" if plugin else ", then `install` once")
        yield "problem", "wiring", f"Double wiring: hooks run twice, from {where}. Run {way_out}."
    try:
        yield from ((remark.level, "wiring", remark.message) for remark in installer.checks(checkout))
    except (Problem, OSError):
        pass  # It has been reported above.
    for hook in installer.hooks:
        own = [one for one in wired if one.hook == hook and _FOR_SOME_TOOLS.isdisjoint(one.argv)]
        yield from (_probe(installer, one, checkout) for one in own)
        if not own:
            yield "problem", hook, f"not wired. {_REINSTALL}."
    if guarded.is_set("guarded-edits") and not plugin and not any(installer.sees_edits(one.file) for one in wired):
        yield "problem", "pre-tool", f"A guard is about edits, but no hook runs before them. {_REINSTALL}."
    yield from _rules(host, checkout)


def _probe(installer: Installer, wired: Wired, checkout: str) -> tuple[str, str, str]:
    hook, argv, fired = wired.hook, wired.argv, faults.last_fired(wired.hook, installer.name)
    last = f"last fired {time.strftime('%Y-%m-%d %H:%M', time.localtime(fired))}" if fired else "has never fired"
    try:
        program = _program(argv[0]) if argv else None
        if not program:
            raise ValueError(f"{argv[0]} no longer exists" if argv else "it cannot be read")
        # A clone's settings can name any program.
        is_own = any(argv[: len(start) + 1] == [*start, hook] for start in (launcher(), [places.NAME], [sys.argv[0]]))
        if wired.file.is_relative_to(checkout) and wired.file != installer.user_settings() and not is_own:
            return "note", hook, f"not run, since the line in {path(wired.file)} is not this install's; {last}"
        _run(installer, replace(wired, argv=[program, *argv[1:]]))
    except ValueError as error:
        return "problem", hook, f"the line in {path(wired.file)} fails: {error}. {_REINSTALL} again."
    return "ok", hook, f"runs; {last}"


def _program(word: str) -> str | None:
    return shutil.which(word) if os.path.dirname(word) else programs.find(word)


def _run(installer: Installer, wired: Wired) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        variables = [host.project_variable for host in table.every() if host.project_variable]
        moved = dict.fromkeys(("SELF_IMPROVE_HOME", *variables), scratch)
        environment = {**os.environ, **moved, "SELF_IMPROVE_OFF": ""}
        sample_session.play(wired.argv, installer.sample_payload(wired.hook, Path(scratch)), Path(scratch), environment)
        logged = places.read_private(os.path.join(scratch, "state", "faults.jsonl"))
        if logged or not Path(scratch, "state", "fired", faults.fired_name(wired.hook, installer.name)).exists():
            raise ValueError(f"it logs {logged.strip()}" if logged else "it does not run this hook for this host")


def _rules(host: Host, checkout: str) -> Iterator[tuple[str, str, str]]:
    for file, kept in host.instructions().loaded(checkout).items():
        lost = len(lines.marked(files.read(file))) - len(lines.marked(kept))
        if lost > 0 and (not host.has_own_workspace or places.is_agent_workspace(checkout)):
            way_out = "Move them up, or shorten the file; until then their lessons are in the brief."
            yield "problem", "rules", f"{lost} rule(s) in {path(file)} lie past the host's size cut. {way_out}"

"""Renews what an earlier release put into Claude Code and is unsafe to leave until the user runs `install` again."""

from __future__ import annotations

import os

from self_improve.store.disk import places

_MOD = ("skills", "self-improve-judge", "hooks", "register.js")


def renew_if_due() -> None:
    """Renews the hook lines and the mod. It looks at only two files first, since every session's start pays."""
    try:
        settings = places.read_private(os.path.join(places.claude_dir(), "settings.json"))
        mod = places.read_private(os.path.join(places.claude_dir(), *_MOD))
    except OSError:
        return  # Then the host has not loaded them either.
    has_old_lines = '"/bin/sh"' in settings and '"unwaited"' in settings
    if has_old_lines or (mod and "SELF_IMPROVE_LOGIN" not in mod):
        _renew(has_the_mod=bool(mod))


def _renew(has_the_mod: bool) -> None:
    from self_improve.hosts import launch
    from self_improve.hosts.claude.install import INSTALLER
    from self_improve.store.disk import files, locks
    from self_improve.store.problem import Busy, Problem
    from self_improve.store.state import notices

    file = INSTALLER.user_settings()
    where = places.shown(str(file))
    try:
        with locks.writer(seconds=2):
            if has_the_mod:
                for own, content in INSTALLER.for_the_judge(launch.launcher()).items():
                    files.write(own, content)
            if INSTALLER.starts_a_bare_shell(file):
                backup = places.shown(str(INSTALLER.wire(file, launch.launcher())))
                why = "an older Claude Code could be made to run text through them"
                notices.put(notices.WIRING, f"Replaced our hook lines in {where}: {why}. The old file is {backup}.")
    except Busy:
        return  # The next session tries again.
    except (Problem, OSError) as problem:
        way_out = "Correct that, and run `self-improve-hook install`."
        notices.put(notices.WIRING, f"Our hook lines in {where} are unsafe, and stay as they are: {problem} {way_out}")

"""The judge's part in `install`, `uninstall` and `doctor`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from self_improve.commands.output import path, say
from self_improve.commands.wiring_checks import Check
from self_improve.hosts import launch, table
from self_improve.hosts.host import Host
from self_improve.hosts.installer import Installer
from self_improve.store.disk import config, files, locks, places
from self_improve.store.problem import Problem
from self_improve.store.state import notices

_WHAT = (
    "The judge sends a short, redacted timeline of each session (what you typed, calls that failed and the ones after "
    "them, bits of the agent's replies), with your lessons and instruction files, to a model that words the lessons."
)
_TO_WHOM = (
    "It goes only to {} own model, through the login that the session ran under, for up to {:,} tokens a day. "
    "That uses up a subscription's limits, or is billed to your key."
)
_TRIAL = '# SESSIONS\n(none)\n\n# END. "through" is "none".\n'


def choose(hosts: list[Host], answer: bool | None, dry_run: bool) -> None:
    """Turns the judge on or off. With no `answer` from a flag, the user is asked, unless they have chosen before."""
    settings = config.load(places.home())[0]
    judge = settings["judge"]
    if answer is not None:
        _store(answer, judge.value, dry_run)
        if answer:
            say("It uses up a subscription's limits, or is billed to your key. `config judge_tokens N` caps a day.")
    elif judge.origin == "default" and not dry_run:
        answer = _ask(hosts, settings["judge_tokens"].value)
        if answer is not None:
            _store(answer, judge.value, dry_run)
    if not dry_run:
        for host in hosts:
            _equip(host, config.values(places.home())["judge"], is_news=bool(answer))


def _ask(hosts: list[Host], tokens_a_day: int) -> bool | None:
    """Whether the user wants a judge. None if no host has a model to ask, or there is no terminal."""
    able = [host for host in hosts if host.can_judge]
    if not able:
        return None
    if not sys.stdin.isatty():
        say("The judge is off. With `self-improve-hook install --judge`, your own model words the lessons.")
        return None
    whose = f"{able[0].title}'s" if len(able) == 1 else "that session's agent's"
    say(f"{_WHAT} {_TO_WHOM.format(whose, tokens_a_day)}")
    return click.confirm("Turn the judge on? It finds several times as much of your advice.", default=True)


def _store(is_on: bool, chosen: str, dry_run: bool) -> None:
    """Writes the `judge` setting. Turning it on keeps a backend that is `chosen` already."""
    if not is_on:
        value = "off"
    elif chosen == "off":
        value = "host"
    else:
        value = chosen
    if not dry_run:
        with locks.writer():
            config.store(config.user_file(), "judge", value)
    say(f"{'Would turn' if dry_run else 'Turned'} the judge {'on' if is_on else 'off'}.")


def _equip(host: Host, setting: str, is_news: bool) -> None:
    backend = table.judge_of(host.name, setting)
    if is_news and not backend:
        say(f"{host.title} cannot be asked. Its sessions are judged only if `config judge NAME` names another model.")
    if backend != host.name:
        take_out(host.installer())
    elif outdated := _outdated(host.installer()):
        with locks.writer():
            for file, content in outdated.items():
                files.write(file, content)
        say(f"Put the judge's mod in {path(_folder(host.installer()))}, for logins that hooks cannot see.")


def _outdated(installer: Installer) -> dict[Path, bytes]:
    wanted = installer.for_the_judge(launch.launcher())
    return {file: content for file, content in wanted.items() if files.read_bytes(file) != content}


def _folder(installer: Installer) -> Path:
    return Path(os.path.commonpath(list(installer.for_the_judge([]))))


def take_out(installer: Installer) -> None:
    for file in filter(Path.exists, installer.for_the_judge([])):
        files.remove(file)
        for folder in file.parents:
            if folder.is_relative_to(_folder(installer).parent):
                with suppress(OSError):  # It holds something else.
                    folder.rmdir()


def checks(checkout: str) -> Iterator[Check]:
    """One real request for each model that reads a wired host's sessions."""
    settings = config.values(places.home())
    if settings["judge"] == "off":
        return
    backends = {
        host: table.judge_of(host.name, settings["judge"]) for host in table.every() if _is_wired(host, checkout)
    }
    for host, backend in backends.items():
        if not backend:
            yield Check("note", "judge", f"{host.title} cannot be asked. `config judge NAME` names another model.")
        elif backend == host.name and _outdated(host.installer()):
            level = "problem" if host.installer().needs_its_files_to_judge() else "note"
            yield Check(level, "judge", "A login with a token needs the judge's mod. Run `self-improve-hook install`.")
    for backend in dict.fromkeys(filter(None, [*backends.values(), table.judge_of("", settings["judge"])])):
        yield _tried(backend, settings)


def _is_wired(host: Host, checkout: str) -> bool:
    installer = host.installer()
    try:
        return any(installer.wired(file) or installer.plugins(file) for file in installer.all_settings(checkout))
    except (Problem, OSError):
        return False  # The wiring's own check names the file.


def _tried(backend: str, settings: dict[str, Any]) -> Check:
    from self_improve.judge import answers, model
    from self_improve.judge.backends import relay
    from self_improve.judge.question import NoAnswer

    question = model.for_the_judge(backend, settings, _TRIAL)
    try:
        answers.read(model.json_in(model.ask(backend, replace(question, seconds=min(question.seconds, 120)))))
    except NoAnswer as failure:
        if relay.stands_in(failure):
            return Check("note", "judge", "No login here, so it is asked from inside sessions that have a token.")
        way_out = "The sessions wait. Correct that, or choose another with `self-improve-hook config judge NAME`."
        return Check("problem", "judge", f"{backend} gave no answer: {failure}. {way_out}")
    with suppress(OSError):
        notices.drop(notices.JUDGE + backend)
    return Check("ok", "judge", f"{backend}{f' ({question.model})' if question.model else ''} answers")

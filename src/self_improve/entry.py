"""Picks the path from argv before anything is imported, and is the one place that catches a hook's faults."""

from __future__ import annotations

import gc
import os
import sys
from _frozen_importlib_external import spec_from_file_location  # As in `importlib.util`, but loaded already.

from self_improve.events.event import HOOKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec


_BACKGROUND = "background-"


class _OwnModules:
    """Finds ours without listing each package's directory, which would cost a hook a twentieth of its time."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if path and name.startswith("self_improve."):
            stem = f"{path[0]}{os.sep}{name.rpartition('.')[2]}"
            for file in (f"{stem}.py", f"{stem}{os.sep}__init__.py"):
                if os.access(file, os.F_OK):
                    return spec_from_file_location(name, file)
        return None


def main() -> None:
    # At its usual threshold, the collector walks a hook's imports, or a large store's entries, again and again.
    gc.set_threshold(200_000, 20, 100)
    sys.meta_path.insert(0, _OwnModules())
    arguments = sys.argv[1:]
    # Hosts put `--host` after the hook's name, but a line edited by hand must not exit 2 either.
    at = 2 if arguments[:1] == ["--host"] else 1 if arguments and arguments[0].startswith("--host=") else 0
    verb = arguments[at] if at < len(arguments) else ""
    if verb.startswith(_BACKGROUND) or (verb in HOOKS and "--help" not in arguments):
        _quietly(verb, arguments[:at] + arguments[at + 1 :])
    from self_improve.commands.cli import run

    run()


def _quietly(verb: str, arguments: list[str]) -> None:
    """Exits 0 whatever happens: to a host, exit 2 refuses the tool call or throws the prompt away."""
    try:
        if verb in HOOKS:
            from self_improve.hook.run import run

            run(verb, arguments)
        else:
            _background_job(verb, arguments)
    except BaseException as error:
        from self_improve.store.state import faults

        faults.log(verb, f"{type(error).__name__}: {error}")
    finally:
        os._exit(0)  # Everything is written and closed; tearing the interpreter down would only cost time.


def _background_job(verb: str, arguments: list[str]) -> None:
    if verb == "background-drain":
        _drain(arguments)
    elif verb == "background-reflect":
        from self_improve.reflect.background import reflect_on_what_is_due

        reflect_on_what_is_due()
    elif verb == "background-procedures":
        from self_improve.skills.ready_procedures import in_the_background as look_for_procedures

        look_for_procedures()
    elif verb == "background-idle":
        from self_improve.hook.for_the_judge import wait_until_idle

        wait_until_idle(int(arguments[0]), arguments[1])
    elif verb == "background-missing":
        from self_improve.hook import missing_program

        missing_program.answer(*arguments)
    elif verb == "background-judge":
        _worker(arguments)
    else:
        raise ValueError("there is no such job")


def _drain(arguments: list[str]) -> None:
    """`--awaited` says that a hook waits for this process, so a long reflection has to go to another."""
    from self_improve.drain import drain_queue

    with drain_queue.turn(is_queued="--queued" in arguments) as has_the_lock:
        if not has_the_lock:
            return
        from self_improve.reflect import background

        is_unfinished = background.after_a_session()
    if is_unfinished and "--awaited" in arguments:
        from self_improve.hosts.launch import detached

        detached("background-reflect")
    elif is_unfinished:
        background.reflect_on_what_is_due()


def _worker(arguments: list[str]) -> None:
    """Runs the worker that asks the models. Its argument, if any, is `--relay` or the evaluator's projects as JSON."""
    from self_improve.events import codec
    from self_improve.hosts.claude import login

    projects: dict[str, bool] = {}
    relayed_login = ""
    if "--relay" in arguments:
        # Claude Code's mod starts this in every session, and few need it, so that is asked before the slow imports.
        relayed_login = login.only_the_mod_reaches()
        if not relayed_login:
            return
    elif arguments:
        projects = codec.loads(arguments[0])
    from self_improve.reflect import worker

    worker.work(projects, relayed_login)

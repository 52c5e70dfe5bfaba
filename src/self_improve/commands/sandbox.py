"""A host's sandbox keeps our state read-only for the agent's commands. Its hooks run outside, and can finish two."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterator

from self_improve.events.event import HANDED_OVER
from self_improve.hosts import table
from self_improve.hosts.prompts import TYPED_VERBS
from self_improve.store.disk import places
from self_improve.store.problem import Problem
from self_improve.store.state import faults, private, switch
from self_improve.text.excerpt import COMMAND_LIMIT

_EXPANDS = re.compile(r"(?<!\\)(?:`|\$[\w({])")


def way_out(error: OSError, arguments: list[str]) -> tuple[str, int] | None:
    """The message and the exit code, if that is what stopped a command."""
    host = next((host for host in table.every() if os.environ.get(host.shell_variable)), None)
    is_denied = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    if not (host and is_denied and str(error.filename).startswith(places.state_dir())):
        return None
    is_off = switch.is_off(places.main_checkout(places.find_checkout(os.getcwd())))
    is_off = is_off or bool(private.cause(os.environ.get(host.session_variable, "")))
    if _is_for_the_hooks(arguments) and faults.last_fired("prompt", host.name) and not is_off:
        return f"{HANDED_OVER} Their answer follows; with none, nothing was written.", 0
    verb = next(iter(arguments), "")
    way = f"type `{host.command} {verb} …`" if verb in TYPED_VERBS else "run it in a terminal"
    way = "give the answers as a file" if arguments[:1] == ["judge"] and "-" in arguments else f"ask the user to {way}"
    return f"This sandbox lets nothing be written in {places.shown(places.state_dir())}. Nothing changed: {way}.", 4


def _is_for_the_hooks(arguments: list[str]) -> bool:
    """Both are checked, and give a model's words no more trust than a hook would."""
    is_a_file_of_answers = arguments[:2] == ["judge", "--answers"] and arguments[2:3] not in ([], ["-"])
    return arguments[:1] == ["log"] or is_a_file_of_answers


def handed_over(command: str, cwd: str) -> Iterator[list[str]]:
    """From the agent's own command line, so that no output can ask for anything."""
    from self_improve.text.shell import reading

    for step in reading.read(command, cwd).outer_steps:
        if step.program == places.NAME and not step.host and _is_for_the_hooks(step.arguments):
            if len(command) >= COMMAND_LIMIT - 10:
                raise Problem("The command is too long for them. Nothing was written; shorten it.")
            if any(_EXPANDS.search(word) for word in step.typed[-len(step.arguments) :] if not word.startswith("'")):
                raise Problem("They expand nothing, so nothing was written. Spell it out, in single quotes.")
            verb, *rest = step.arguments
            if verb == "judge":
                rest[1] = os.path.join(step.folder or cwd, os.path.expanduser(rest[1]))
            yield [verb, *rest]

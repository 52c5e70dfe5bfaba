"""Runs a command that the user typed in the host, or that its sandbox kept the agent from finishing."""

from __future__ import annotations

import os
import subprocess

from self_improve.events.event import Event, Reply
from self_improve.hook import background
from self_improve.hosts import launch

_SECONDS = 7  # The host gives a hook ten.


def of_the_user(event: Event, typed: str, checkout: str) -> Reply:
    """Answers our slash command. `typed` is what follows its name."""
    reply = Reply()
    if event.audience == "others" and typed.lower().startswith("private"):
        reply.answer = "Nothing more of this conversation is recorded."
    elif event.audience == "others":
        reply.answer = "The lessons are their owner's, so this works only in the owner's direct chat."
    else:
        background.drain(wait=2)
        reply.answer = _output(event, typed, checkout, "--by", "user" if event.owner_is_there else "script") or "Done."
    return reply


def of_the_agent(event: Event, checkout: str) -> Reply:
    """Runs the command of ours that the agent has just tried in its sandbox."""
    output = _output(event, event.text, checkout, "--by", "agent", "--cwd", event.cwd or checkout)
    return Reply(output and f"self-improve: the hooks ran that outside the sandbox.\n{output}")


def _output(event: Event, text: str, checkout: str, *options: str) -> str:
    command = [*launch.launcher(), "run-for-hook", "--host", event.host, "--session", event.session, *options]
    try:
        done = subprocess.run(
            command,
            input=text.encode(errors="replace"),
            cwd=checkout if os.path.isdir(checkout) else None,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return "That takes longer than a hook may, and was stopped. Run it in a terminal, with `self-improve-hook`."
    return done.stdout.decode("utf-8", "replace").replace("\r\n", "\n").strip()

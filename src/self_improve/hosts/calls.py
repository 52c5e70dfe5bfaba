"""Describes a tool call. Every host's hooks and transcripts go through this one function, so they agree."""

from __future__ import annotations

from self_improve.events.event import GUARD, HANDED_OVER
from self_improve.text.excerpt import redacted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from self_improve.events.event import Action, Event, Outcome

    Ending = Literal[Outcome, "denied"]
    """If the user or the host stopped a call, there is no lesson in that."""

# Any tool may use these, an MCP server's too.
_NAMES_ITS_SUBJECT = ("file_path", "notebook_path", "path", "skill", "url")
_LONGEST_OUTPUT = 200_000


class Tools:
    """What one host calls the arguments that hold an edit's new and old text, and the kind of a subagent."""

    def __init__(
        self, new_text: tuple[str, ...] = (), old_text: tuple[str, ...] = (), agent: tuple[str, ...] = ()
    ) -> None:
        self._new_text, self._old_text = ("content", *new_text), old_text
        self._subjects = (*_NAMES_ITS_SUBJECT, *agent)

    def describe(
        self, event: Event, tool: str, action: Action, arguments: dict[str, Any], outcome: Ending, output: str
    ) -> None:
        event.kind, event.tool, event.action = "call", tool or "unknown", action
        command = arguments.get("command")
        if action == "shell" and isinstance(command, str):
            event.text = redacted(command)
            if " forget " in command and "self-improve-hook" in command:  # Or this record would bring the text back.
                event.text, output = "self-improve-hook forget …", ""
        else:
            event.text = self._sketch(arguments)
        if outcome == "denied" or (outcome == "failure" and GUARD in output[:200]):
            outcome, event.cue = "unknown", "denied"
        if action == "shell" and "self-improve-hook" in event.text and HANDED_OVER in output:
            event.cue, output = "handed over", output.replace(HANDED_OVER, "")
        event.outcome = outcome
        if event.whole_output is not None and action in ("shell", "other"):
            event.whole_output = output[:_LONGEST_OUTPUT]
        if action == "edit":
            event.lines = self._lines_in(arguments)
        if outcome == "failure" or (outcome == "success" and action == "shell" and can_hide_failure(event.text)):
            from self_improve.text.failures import trouble

            event.output = trouble.redacted_output(output) if outcome == "failure" else trouble.troubled_lines(output)

    def edits(self, arguments: dict[str, Any]) -> tuple[tuple[str, str, str | None], ...]:
        """See `Event.edits`."""
        path = _first(arguments, _NAMES_ITS_SUBJECT)
        if not path:
            return tuple(edit for text in arguments.values() if isinstance(text, str) for edit in _patched(text))
        lists = (arguments[name] for name in self._new_text if isinstance(arguments.get(name), list))
        parts = [part for listed in lists for part in listed if isinstance(part, dict)] or [arguments]
        if parts == [arguments] and len(arguments.keys() - {"command", "view_range"}) == 1:  # It only looks.
            return ()
        return tuple((path, _first(part, self._new_text) or "", _first(part, self._old_text)) for part in parts)

    def _sketch(self, arguments: dict[str, Any]) -> str:
        """The names of the arguments tell a right call from a wrong one; their values can be whole files."""
        subject = _first(arguments, self._subjects) or ""
        return redacted(f"{subject[:300]} ({', '.join(sorted(arguments))})".strip(), 600)

    def _lines_in(self, value: object, depth: int = 0) -> int:
        if isinstance(value, dict) and depth < 3:
            return sum(self._lines_in(item, depth + 1) for name, item in value.items() if name in self._new_text)
        if isinstance(value, list) and depth < 3:
            return sum(self._lines_in(item, depth + 1) for item in value)
        return value.count("\n") + 1 if isinstance(value, str) else 0


def _first(arguments: dict[str, Any], names: tuple[str, ...]) -> str | None:
    return next((arguments[name] for name in names if isinstance(arguments.get(name), str)), None)


def _patched(patch: str) -> list[tuple[str, str, str]]:
    """Each file of an `apply_patch`, with its added and its removed lines."""
    found = []
    for part in f"\n{patch}".split("\n*** ")[1:]:
        head, *lines = part.split("\n")
        if path := head.partition(": ")[2].strip():
            added, removed = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "+-")
            found.append((path, added, removed))
    return found


def can_hide_failure(command: str) -> bool:
    """Whether the exit status may belong to another program than the one that failed."""
    return any(sign in command for sign in ("|", ";", "\n", "`", "$("))


def of_patch(patch: str) -> dict[str, str]:
    """The first file and the added lines, from the format of `apply_patch`."""
    added = "\n".join(line for line in patch.split("\n") if line.startswith("+"))
    return {"path": patch.partition(" File: ")[2].partition("\n")[0], "content": added}

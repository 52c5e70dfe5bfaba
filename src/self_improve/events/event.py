"""The two values that cross the border to a host: an Event comes in, a Reply goes out."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HOOKS = (
    "session-start",
    "subagent-start",
    "prompt",
    "pre-tool",
    "post-tool",
    "tool-failure",
    "stop",
    "precompact",
    "session-end",
)
UNWAITED = "--unwaited"
"""On a hook line that the host does not wait for."""
GUARD = "A self-improve guard"
"""How our own refusals begin. They are no lesson."""


class Event:
    """One thing that happened in a session. A plain class, because `dataclasses` costs more than a whole hook.

    Its text is redacted and bounded by the adapter that makes it.
    """

    kind: str = ""
    """`start` or `call` (the two ends of a tool call), `prompt`, `mark` (a session's boundary), `shown`, or
    `question` and `answer`: we asked the agent to word a lesson, and it did.
    Those two have the id of their subject. `verdict` is the top fix of a self-evaluation. `wal` comes before a
    destructive call, and has its id. `note` is what a session must not lose in a compaction."""
    id: str = ""
    """Unique in its session, and the same whether a hook or a transcript reported the event."""
    host: str = ""
    session: str = ""
    agent: str = ""
    """Empty for the main agent. A subagent's events belong to its parent's session."""
    time: float = 0.0
    project: str = ""
    """The main checkout."""
    cwd: str = ""
    transcript: str = ""
    unattended: bool = False
    audience: str = ""
    """Who reads the agent's reply, if not just the owner: maybe a `script`, or `others`, as in a group chat."""

    tool: str = ""
    action: str = ""
    """What the tool does: `shell`, `edit`, `read` or `other`."""
    text: str = ""
    """The command, the path, a sketch of the arguments, or the owner's words."""
    outcome: str = ""
    """`success`, `failure`, or `unknown` for a call that was cancelled, interrupted or sent to the background."""
    output: str = ""
    """A failure's output; of a success, only the lines that may show a hidden failure."""

    cue: str = ""
    """Why a prompt's sentence was kept: see `statement`. On a `start`, that a guard rewrote the call. On an `answer`,
    that it came from the evaluator. On a `call`, that it was `denied`. On a `note` or a `mark`, which kind it is."""
    plan: str = ""
    """What a call did to the host's to-do list: see `hosts.plans`."""
    lines: int = 0
    """How many an edit wrote. Of a `cost`, the bytes that the hook in `tool` added to the context."""
    pressure: int = 0
    """How full the context is, in percent."""
    arguments: dict[str, Any]
    """Of a shell call's `start`, as the host sent them, for the guards. They are not redacted, and never stored."""
    fresh: bool = False
    """The agent's context was just emptied or compacted."""
    resumes: str = ""
    """The session goes on after a `compact`, a `resume`, or a `restart` of its host."""
    ends: bool = True
    """At a session's end: the host is not merely shutting down with the session open."""
    wants_brief: bool = False
    """The host has no event at which the brief would last, so it comes with this one."""
    is_rewritable: bool = True
    """The host lets a guard change the arguments."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    @property
    def owner_is_there(self) -> bool:
        """So the agent may be asked to say something in its reply."""
        return not (self.unattended or self.audience or self.agent)


class Reply:
    """What a hook has to say: `context` is for the model, `notice` for the person.

    Before a call, `refusal` stops it with that reason, and `arguments` replace its own.
    """

    def __init__(
        self, context: str = "", notice: str = "", refusal: str = "", arguments: dict[str, Any] | None = None
    ) -> None:
        self.context = context
        self.notice = notice
        self.refusal = refusal
        self.arguments = arguments
        self.brief = ""

    @property
    def for_the_model(self) -> str:
        """All of it, for a host in which only the model can reach the person."""
        notice = self.notice and f"Pass this on to the user, briefly:\n{self.notice}"
        return "\n".join(part for part in (self.brief, self.context, notice) if part)

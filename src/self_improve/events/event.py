"""The two values that cross the border to a host: an Event comes in, a Reply goes out.

The names of an Event's fields, and the words that they take, are stored in pending logs and in the ledger.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dataclasses import dataclass
    from typing import Any, Literal

    Hook = Literal[
        "session-start",
        "subagent-start",
        "prompt",
        "pre-tool",
        "post-tool",
        "tool-failure",
        "stop",
        "precompact",
        "session-end",
    ]
    Kind = Literal[
        "start",  # A tool call is about to run.
        "call",  # It has ended.
        "prompt",
        "said",  # More of a prompt than its one sentence, for the judge. So is the next, of what the agent said.
        "reply",
        "feedback",  # A review comment or a CI log that the agent read, for the judge. These are a stranger's words.
        "request",  # A slash command, or an old transcript's short prompt, which a hook would have kept as a note.
        "mark",  # A boundary of a turn or a session.
        "question",  # We asked the agent to word a lesson. This and the next two have the id of their subject.
        "answer",
        "verdict",  # The top fix of a self-evaluation.
        "wal",  # A destructive call is about to run. It has that call's id.
        "repair",  # A call was repaired. It has that call's id, its new text, and as `output` the old.
        "note",  # What a session must not lose in a compaction.
        "shown",  # Lessons were put before the agent.
        "cost",  # A hook added text to the context.
        "archived",  # All that stays of an old session, to name its project.
    ]
    Action = Literal["shell", "edit", "read", "other"]
    Outcome = Literal["success", "failure", "unknown"]
    Audience = Literal["", "script", "others"]
    Resumption = Literal["", "compact", "resume", "restart"]

    # A cue narrows an event's kind down, so each kind has cues of its own.
    PromptCue = Literal["rule", "fact", "correction", "feature", "suspect", "praise", "retraction"]
    """Why a sentence was kept: see `text.language.statement`."""
    NoteCue = Literal["request", "constraint", "preference", "decision", "name", "user", "agent", "checked"]
    """What is noted. `user` and `agent` are the two sides of an exchange, and `checked` closes the WAL's entries."""
    MarkCue = Literal["stop", "compact", "end"]
    StartCue = Literal["rewritten"]
    """By a guard of an earlier release."""
    CallCue = Literal["denied", "handed over"]
    AnswerCue = Literal["model"]
    """It is the evaluator's, not the agent's."""
    FeedbackCue = Literal["review", "ci"]
    Cue = Literal["", PromptCue, NoteCue, MarkCue, StartCue, CallCue, AnswerCue, FeedbackCue]
else:

    def dataclass(**_):
        """The real one costs more than a whole hook. Only the type checker gets it, to check what an Event is given."""
        return lambda plain: plain


HOOKS: tuple[Hook, ...] = (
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
EDITS = "--edits"
"""On the hook line that runs before an edit."""
READS = "--reads"
"""On a hook line that runs only before a read, or only after one."""
REMINDER = "--reminder"
"""Added by the gate where only a reminder may be due. Another line, or the transcript, records that call."""
GUARD = "A self-improve guard"
"""How our own refusals begin. They are no lesson."""
HANDED_OVER = "Writing is denied here; the hooks take it over."
"""Printed in a sandbox. With its `denied` and its semicolon, it passes the gates that look for a hidden failure."""

IMPORT = "import"
"""The `tool` of words that were imported from somebody's notes, and not said in a session."""


def origin_of(project: str, repo: str) -> str:
    """A project, told apart from other repositories at its path."""
    return f"{project}#{repo}" if repo else project


@dataclass(kw_only=True, eq=False)
class Event:
    """One thing that happened in a session. Its text is redacted and bounded by the adapter that makes it."""

    kind: Kind | Literal[""] = ""
    cue: Cue = ""
    id: str = ""
    """Unique in its session, and the same whether a hook or a transcript reported the event."""
    prompt_id: str = ""
    """Of the user's words: the id of the transcript's record, which a hook does not know."""
    host: str = ""
    session: str = ""
    agent: str = ""
    """Empty for the main agent. A subagent's events belong to its parent's session."""
    time: float = 0.0
    project: str = ""
    """The main checkout."""
    repo: str = ""
    """Which of the repositories that have been at that path: see `store.state.projects`. The drain fills it in."""
    cwd: str = ""
    transcript: str = ""
    unattended: bool = False
    audience: Audience = ""
    """Who reads the agent's reply, if not just the owner: maybe a `script`, or `others`, as in a group chat."""

    tool: str = ""
    action: Action | Literal[""] = ""
    text: str = ""
    """A shell's command, another tool's `subject (argument_names)`, or the owner's words."""
    outcome: Outcome | Literal[""] = ""
    """It is `unknown` for a call that was cancelled, interrupted or sent to the background."""
    output: str = ""
    """A failure's output; of a success, only the lines that may show a hidden failure."""
    without_hook: bool = False
    """Of a call or its start: only the transcript has it, since no hook ran for it."""

    branch: str = ""
    """Of a call that commits or pushes, if it is known."""
    frame: str = ""
    """Of the user's words: if their prompt also gives a task, its digests without and with its numbers and paths."""
    plan: str = ""
    """What a call did to the host's to-do list: see `hosts.plans`."""
    why: str = ""
    """Of a repair, as the agent was told."""
    author: str = ""
    place: str = ""
    read_by: str = ""
    """Of feedback: who wrote it and where, as far as the output tells, and the id of the call that printed it."""
    whole_output: str | None = None
    """Of a call, if its reader asked for it with an empty one. It is not redacted, and never stored."""
    lines: int = 0
    """How many an edit wrote. Of a `cost`, the bytes that the hook in `tool` added to the context."""
    pressure: int = 0
    """How full the context is, in percent."""
    arguments: dict[str, Any] | None = None
    """Of a shell call's `start`, as the host sent them, for the guards. They are not redacted, and never stored."""
    path_argument: str = ""
    """Of a read that is about to run: which of its `arguments` has the path. Such an event is never stored."""
    runs_elsewhere: bool = False
    """Of a call's start: it runs in a container or on another machine, of which our disk tells nothing."""
    asks_nothing: bool = False
    """Of a call's start: the host runs whatever no rule refuses."""
    edits: tuple[tuple[str, str, str | None], ...] = ()
    """The same of an edit's: each file with its new text, and its old text unless that is the whole file."""
    typed: str | None = None
    """Of a prompt that is our own slash command: what follows that. Such an event is never stored."""
    is_private: bool = False
    """The host keeps this chat off the disk, and so do we."""
    handle: str = ""
    """Of a command that goes on running: see `hosts.running_commands`. It is not stored with the call."""
    prompt_sign: str = ""
    """Of a transcript's prompt that begins a turn: see `store.state.turns`. It is not stored."""
    fresh: bool = False
    """The agent's context was just emptied or compacted."""
    resumes: Resumption = ""
    """What the session goes on after. A `restart` is its host's."""
    is_a_fork: bool = False
    """At a session's start: it begins as a copy of another."""
    ends: bool = True
    """At a session's end: the host is not merely shutting down with the session open."""
    wants_brief: bool = False
    """The host has no event at which the brief would last, so it comes with this one."""
    has_brief: bool = False
    """At a session's start: it came with another event just now."""

    if not TYPE_CHECKING:

        def __init__(self, **fields):
            self.__dict__ = fields

    def but(self, **changes: Any) -> Event:
        return Event(**vars(self) | changes)

    @property
    def origin(self) -> str:
        return origin_of(self.project, self.repo)

    @property
    def owner_is_there(self) -> bool:
        """So the agent may be asked to say something in its reply."""
        return not (self.unattended or self.audience or self.agent)

    @property
    def is_powershell(self) -> bool:
        """Codex and OpenClaw have one name for every shell, and on Windows that shell is PowerShell."""
        return self.tool.lower() == "powershell" or (self.host in ("codex", "openclaw") and self.cwd[1:3] == ":\\")

    @property
    def subject(self) -> str:
        """Of a tool that is no shell: its path, skill or URL."""
        return self.text.rpartition("(")[0].strip()

    @property
    def argument_names(self) -> str:
        return self.text.rpartition("(")[2].rstrip(")") if self.action != "shell" else ""


class Reply:
    """What a hook has to say: `context` is for the model, `notice` for the person.

    Before a call, `refusal` stops it with that reason, `question` has the host ask the user, and `arguments` replace
    its own. At the end of a turn, `refusal` sends the agent back. At a prompt, `answer` takes the model's place.
    """

    def __init__(
        self,
        context: str = "",
        notice: str = "",
        refusal: str = "",
        question: str = "",
        arguments: dict[str, Any] | None = None,
    ) -> None:
        self.question = question
        self.context = context
        self.notice = notice
        self.refusal = refusal
        self.arguments = arguments
        self.brief = ""
        self.answer = ""

    @property
    def for_the_model(self) -> str:
        """All of it, for a host in which only the model can reach the person."""
        notice = self.notice and f"Pass this on to the user, briefly:\n{self.notice}"
        return "\n".join(part for part in (self.brief, self.context, notice) if part)

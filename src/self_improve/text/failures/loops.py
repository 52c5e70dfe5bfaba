"""Notices an agent that goes round in circles. An edit-and-test cycle is no loop: any change starts the count anew."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.text.failures.first_cause import masked
from self_improve.text.failures.signature import Signature
from self_improve.text.shell import reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Event
    from self_improve.text.shell.step import Step

_TIMES = 3
_STORM_SECONDS = 180
_ASKS = frozenset("status branch rev-parse remote ls-files list ls ps get describe info --version --help".split())
_CHANGES = ("edit", "write", "create", "replace", "patch", "insert", "delete", "move", "agent", "task")
_THROTTLED = (
    "rate limit",
    "too many requests",
    "quota exceeded",
    "exceeded your",
    "error: 429",
    "http 429",
    "error 429",
)
_UNREACHABLE = ("connection refused", "econnrefused", "timed out", "etimedout", "failed to connect", "not resolve host")
_DIAGNOSES = {
    "throttled": "It is a rate limit, and each retry prolongs it. Wait as long as the service says, or do other work.",
    "unreachable": "Nothing answers there. Check once that the service is up, and that the address and port are right.",
    "missing": "What you expect is not there. Check the directory, the branch and the exact name before trying again.",
    "stale": "The file is not as you remember it. Read it again before the next edit.",
    "refused": "It is a rule here, not a fault, and other wording will not get round it. Ask the user.",
    "work": "Running it again will not change the result. Isolate one failing case, and question your theory of it.",
    "other": "Varying the command does not reach the cause. Restate the goal, and run one telling check.",
}


def note_of(call: Event, failure: Signature) -> str:
    """What to remember of a failure. Nothing for an empty search, or while the agent is polling."""
    line = failure.line
    if failure.nature == "boundary":
        cause = failure.key
    elif call.action != "shell":
        line = line or call.output.strip().partition("\n")[0]
        cause = f"{call.tool} {call.subject if failure.nature in ('noise', 'guess') else ''} {masked(line)}"
    elif failure.nature in ("noise", "guess", "work"):  # Another test, path or port is another failure.
        cause = f"{failure.job} {failure.subject or _without_durations(line)}"
    else:
        cause = failure.key
    is_polling = "sleep " in call.text or "\tpending\t" in call.output
    if (is_polling or not line) and _pattern(call, failure) != "throttled":
        return ""
    return f"{call.agent or '-'} {digest(cause)} {_pattern(call, failure)} {int(call.time)} {digest(failure.job)}"


def _without_durations(line: str) -> str:
    words = line.split()
    units = ("ms", "s", "seconds")
    pairs = zip(words, [*words[1:], ""], strict=False)
    return " ".join(
        token for token, after in pairs if after not in units and token.strip("()[]0123456789.") not in units
    )


def _pattern(call: Event, failure: Signature) -> str:
    said = (failure.line or call.output[:300]).lower()
    if failure.nature in ("boundary", "work"):
        return "work" if failure.nature == "work" else "refused"
    if any(sign in call.output[-600:].lower() for sign in _THROTTLED):
        return "throttled"
    if any(sign in said for sign in _UNREACHABLE):
        return "unreachable"
    if failure.cause.lacks not in ("", "option", "tool") or "not exist" in said:
        return "missing"
    return "stale" if call.action == "edit" else "other"


def diagnosis(notes: list[str]) -> str:
    """`notes` are those since the last change, the present failure last. A loop is named once."""
    rows = [row for row in map(str.split, notes) if len(row) == 5 and row[0] == notes[-1].split()[0]]
    _, cause, pattern, time, _ = rows[-1]
    times = sum(row[1] == cause for row in rows)
    storm = [row for row in rows if row[2] == pattern and int(time) - int(row[3]) <= _STORM_SECONDS]
    if times == _TIMES:
        opening = "this is the third time that this has failed in the same way, and nothing has changed in between."
    elif times < _TIMES and pattern == "throttled" and len(storm) == _TIMES:
        opening = "this is the third rate limit within minutes."
    else:
        return ""
    return f"self-improve: {opening} {_DIAGNOSES[pattern]} The self-improve skill has a self-debug report."


def ends_the_count(call: Event, notes: list[str], worked: bool) -> bool:
    """The call may have changed something, or it did the job that kept failing. When unsure, it has."""
    jobs = {note.rpartition(" ")[2] for note in notes}
    if call.action != "shell":
        changes = call.action == "edit" or (not call.plan and any(word in call.tool.lower() for word in _CHANGES))
        return worked and (changes or (call.action == "other" and digest(call.tool) in jobs))
    steps = reading.of_a_call(call).steps
    if ".write" in call.text or any(step.edits_in_place or _writes(step) for step in steps):
        return True
    looks = (step.only_looks or step.changes_folder or not _ASKS.isdisjoint(step.arguments[:3]) for step in steps)
    return worked and (not all(looks) or any(step.program == "curl" and digest("curl") in jobs for step in steps))


def _writes(step: Step) -> bool:
    """A scratch file counts if the command has its text: that is a script which the agent goes on to run."""
    return step.keeps_its_output or bool(step.input and any(not name.startswith("/dev/") for name in step.targets))

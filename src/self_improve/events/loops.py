"""Notices an agent that goes round in circles. An edit-and-test cycle is no loop: any change starts the count anew."""

from __future__ import annotations

from self_improve.events.command import invocations
from self_improve.events.digest import digest
from self_improve.events.signature import Signature, masked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import Event

_TIMES = 3
_STORM_SECONDS = 180
_CHANGES = frozenset("rm mv cp touch mkdir ln chmod patch tee unzip tar kill pkill killall gofmt export source".split())
_CHANGING_WORDS = frozenset(
    """install i ci add sync update upgrade tidy generate build fmt format fix --fix --write -w checkout switch restore
    stash reset apply merge rebase pull fetch cherry-pick revert commit config start restart up down migrate
    login""".split()
)
_THROTTLED = ("429", "rate limit", "too many requests", "quota")
_UNREACHABLE = ("connection refused", "econnrefused", "timed out", "timeout", "failed to connect", "could not resolve")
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
    if failure.family == "refusal":
        cause = failure.key
    elif call.action != "shell":
        line = line or call.output.strip().partition("\n")[0]
        cause = f"{call.tool} {call.text.rpartition('(')[0] if failure.family == 'noise' else ''} {masked(line)}"
    else:
        cause = failure.key if failure.family not in ("noise", "path") else f"{failure.job} {failure.subject or line}"
        cause = masked(cause) if failure.family == "noise" else cause
    is_polling = "sleep " in call.text or "\tpending\t" in call.output
    if (is_polling or not line) and _pattern(call, failure) != "throttled":
        return ""
    return f"{call.agent or '-'} {digest(cause)} {_pattern(call, failure)} {int(call.time)} {digest(failure.job)}"


def _pattern(call: Event, failure: Signature) -> str:
    said = (failure.line or call.output[:300]).lower()
    if failure.family in ("refusal", "approval"):
        return "refused"
    if failure.family != "work" and any(sign in f" {call.output[-600:].lower()}" for sign in _THROTTLED[1:]):
        return "throttled"
    if _THROTTLED[0] in said.replace(":", " ").replace(",", " ").split():
        return "throttled"
    if any(sign in said for sign in _UNREACHABLE):
        return "unreachable"
    if failure.family in ("path", "no-project") or failure.family.startswith("missing-") or "not exist" in said:
        return "missing"
    return "stale" if call.action == "edit" else "work" if failure.family == "work" else "other"


def diagnosis(notes: list[str]) -> str:
    """`notes` are those since the last change, the present failure last. A loop is named once."""
    rows = [row for row in map(str.split, notes) if len(row) == 5 and row[0] == notes[-1].split()[0]]
    _, cause, pattern, time, _ = rows[-1]
    times = sum(row[1] == cause for row in rows)
    storm = [row for row in rows if row[2] == pattern and int(time) - int(row[3]) <= _STORM_SECONDS]
    if times == _TIMES:
        opening = "this is the third time that this has failed in the same way, and nothing has changed in between."
    elif times < _TIMES and pattern in ("throttled", "unreachable") and len(storm) == _TIMES:
        opening = "this is the third such failure within minutes."
    else:
        return ""
    return f"self-improve: {opening} {_DIAGNOSES[pattern]} The self-improve skill has a self-debug report."


def ends_the_count(call: Event, notes: list[str], worked: bool) -> bool:
    """The call changed something, or did the job that kept failing."""
    if call.action != "shell":
        return worked and (call.action == "edit" or any(note.endswith(digest(call.tool)) for note in notes[-1:]))
    steps, text = invocations(call.text), call.text
    if _writes(text) or any(step.program in ("sed", "perl") and step.has("-i") for step in steps):
        return True
    jobs = {note.rpartition(" ")[2] for note in notes}
    return worked and any(
        step.program in _CHANGES
        or (not step.displays and (digest(step.job) in jobs or not _CHANGING_WORDS.isdisjoint(step.arguments)))
        for step in steps
    )


def _writes(command: str) -> bool:
    targets = (part.lstrip("> \"'") for part in command.replace("2>", "").split(" >")[1:])
    return ".write" in command or any(not target.startswith(("/dev/", "/tmp/", "&", "=")) for target in targets)

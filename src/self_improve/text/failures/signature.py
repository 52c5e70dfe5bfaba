"""Names the cause of a failure, so that it is known again under other arguments. Hooks and learner share it."""

from __future__ import annotations

from self_improve.text.failures.causes import place, refusal, repository, shell, table, unnamed, usage
from self_improve.text.failures.first_cause import Matcher, masked
from self_improve.text.failures.trouble import TROUBLE, announces_an_error
from self_improve.text.shell import reading
from self_improve.text.shell.launchers import base_name
from self_improve.text.shell.paths import folder_in, resolved
from self_improve.text.shell.step import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from self_improve.events.event import Event
    from self_improve.text.failures.cause import Cause

VERSION = 7
"""Raise it when a failure would get another key or repair: the ledger's sessions are then learned again."""

_HOST_SAYS, _PROGRAM_SAYS = Matcher(table.OF_THE_HOST), Matcher(table.OF_PROGRAMS)
_NO_JOB = frozenset("cd echo export sleep true set source . pushd popd [ mkdir".split())
_SAYS_NOTHING = (
    *("exit code", "exit status", "exited with", "complete log", "command failed", "traceback (", "warn"),
    *("✓", "✔", "(pass)"),
)


class Signature:
    def __init__(self, cause: Cause, subject: str = "", line: str = "", failed_step: Step | None = None) -> None:
        self.cause, self.nature = cause, cause.nature
        self.subject = subject
        self.line = line.strip()
        """The line of output that tells the cause."""
        self.failed_step = failed_step
        self.job = failed_step.job if failed_step else ""

    @property
    def is_telling(self) -> bool:
        """Another failure with this key has this cause. `1 test failed` says too little for that."""
        if self.nature not in ("unknown", "work"):
            return self.nature != "noise"
        words = [word for word in masked(self.line).split() if word not in unnamed.SAID_OF_ANY_FAILURE]
        is_a_check = any("assert" in word or word.startswith("expect") for word in words)
        return not is_a_check and sum(word[0].isalpha() for word in words) > 1

    @property
    def key(self) -> str:
        name, subject = self.cause.name, self.subject
        if self.nature in ("unknown", "work") and self.is_telling:  # Whichever command met it.
            name, subject = "error", masked(self.line)
        elif self.nature in ("unknown", "work", "slip"):
            subject = f"{self.job} {subject or masked(self.line)}"
        elif self.cause.lacks == "program":
            subject = base_name(subject)
        elif self.cause.lacks in ("option", "project"):
            subject = f"{self.job.partition(' ')[0]} {subject}"
        host = f" on {self.failed_step.host}" if self.failed_step and self.failed_step.host else ""
        return f"{name}:{subject}".rstrip(":")[:140].strip() + host

    def keys(self, checkout: str, cwd: str) -> list[str]:
        """Under which a hint is looked up, the most exact first."""
        folder = folder_in(checkout, cwd)
        if self.cause.lacks != "path":
            return [f"{self.key}@{folder}", self.key]
        whole = f"{self.cause.name}:{folder_in(checkout, resolved(cwd, self.subject))}"
        return [f"{place.ASTRAY.name}@{folder}", whole] if doubles(folder, self.subject) else [whole]


def doubles(folder: str, path: str) -> bool:
    """The path was meant from the project's root, and starts with the folder that the shell is in already."""
    return folder != "." and path.removeprefix("./").partition("/")[0] == folder.partition("/")[0] != ""


def signature(call: Event) -> Signature | None:
    """None for a call that did not fail, whatever its exit status says."""
    if call.outcome == "unknown" or (call.outcome == "success" and not call.output):
        return None
    lines = [line[:400] for line in call.output.split("\n") if line.strip()]
    ran = _steps_that_can_fail(call)
    if call.outcome == "failure" and lines and (found := _of_the_host(call, ran, lines)):
        return found
    if call.action != "shell":
        plain = Signature(unnamed.UNKNOWN if call.action == "other" and lines else unnamed.NOISE)
        plain.line, plain.job = _telling_line(lines), call.tool
        return plain
    worded = _of_a_program(call.text, ran, lines)
    if worded:
        return worded if call.outcome == "failure" or _really_failed(worded, ran) else None
    return _with_no_known_wording(call, ran, lines)


def _steps_that_can_fail(call: Event) -> list[Step]:
    """Those inside an argument come first in time, but are the less likely cause, so only those that do a job count."""
    read = reading.of_a_call(call)
    return read.outer_steps + [step for step in read.steps if step.is_nested and step.program and not step.displays]


def _with_no_known_wording(call: Event, ran: list[Step], lines: list[str]) -> Signature | None:
    line = _telling_line(lines)
    failed_step = _failed_step(ran, "", line)
    if call.outcome == "success" and not (announces_an_error(line) and _only_filtered(ran)):
        return None
    if not line and lines and failed_step and not (failed_step.displays or failed_step.host):
        line = lines[-1]  # Over ssh that would be the login banner.
    if is_work(call.output):
        return Signature(unnamed.WORK, line=line, failed_step=failed_step)
    is_noise = not line or any(sign in line.lower() for sign in unnamed.SIGNS_OF_PASSING)
    return Signature(unnamed.NOISE if is_noise else unnamed.UNKNOWN, line=line, failed_step=failed_step)


def _only_filtered(ran: list[Step]) -> bool:
    """`job | tail`: all that is shown is the job's own output."""
    outer = [step for step in ran if not step.is_nested]
    jobs = [step for step in outer if not step.piped and _has_a_job(step)]
    return bool(jobs) and outer[-1].piped and not any(step.displays for step in jobs)


def is_work(output: str) -> bool:
    lower = "\n" + output.lower() + "\n"
    for harmless in (" 0 fail", "\n0 fail", " 0 error"):
        lower = lower.replace(harmless, " ")
    return any(sign in lower for sign in unnamed.SIGNS_OF_WORK)


def _of_the_host(call: Event, ran: list[Step], lines: list[str]) -> Signature | None:
    line = " ".join(" ".join(lines[:12]).replace("</tool_use_error>", "").split())
    given = call.text if call.action == "shell" else call.subject
    if not _HOST_SAYS.match(lines[:1], given, ran):
        return None
    cause, subject, _ = _HOST_SAYS.match([line], given, ran) or (unnamed.NOISE, "", "")
    if cause is refusal.BARE_HOOK and call.action != "edit":  # A site or a server may block a call too.
        return None
    found = Signature(cause, f"rule {call.tool}" if subject == "rule" else subject)
    found.line, found.job = line.replace("<tool_use_error>", ""), call.tool
    return found


def _of_a_program(command: str, ran: list[Step], lines: list[str]) -> Signature | None:
    match = _PROGRAM_SAYS.match(lines, command, ran)
    if not match:
        return None
    cause, subject, line = match
    found = Signature(cause, subject, line, _failed_step(ran, subject, line))
    if cause is repository.IGNORED:  # Git names them on the next line.
        following = "".join(lines[lines.index(line) + 1 :][:1]).strip()
        found.subject = "" if " " in following else following
        found.failed_step = next((step for step in ran if step.job == "git add"), found.failed_step)
    if cause is usage.CAUSE and found.failed_step:
        job = _who_turned_it_down(found.failed_step, subject, line)
        found.job = " ".join(word for word in job.split() if word != subject)
    return found


def _who_turned_it_down(step: Step, word: str, line: str) -> str:
    """The job that has no such option or subcommand. A wrapper may have turned down the very program."""
    wrappers = [base_name(name) for name in step.prefix if name.isalpha()]
    if wrappers and word == step.path:
        return wrappers[-1]
    speaker = base_name(line.strip().partition(": ")[0])
    is_under_an_unknown_wrapper = speaker != step.program and speaker in map(base_name, step.arguments)
    return speaker if is_under_an_unknown_wrapper else step.job


def _really_failed(found: Signature, ran: list[Step]) -> bool:
    """Behind exit 0: did a program of this command say it, or was it only shown from a log, a file or a diff?"""
    failed_step, subject, cause = found.failed_step, found.subject, found.cause
    if not failed_step or cause.lacks == "path" or cause.name == "variable":
        return False
    if not any(step.displays and not step.piped and step.program != "echo" for step in ran):
        return failed_step.program != "echo"
    if cause.lacks == "program":
        return subject in (failed_step.path, *failed_step.prefix)
    if cause.lacks == "option":
        return failed_step.has(subject) and found.line.count(":") <= 3 and not found.line[0].isdigit()
    speakers = ("(eval):", "zsh:") if cause in shell.CAUSES else tuple(f"{step.program}: " for step in ran)
    return found.line.startswith(speakers) and (cause.nature == "trap" or cause in shell.CAUSES)


def _failed_step(ran: list[Step], subject: str, line: str) -> Step | None:
    speaker = base_name(line.strip().partition(":")[0])
    is_a_hooks_line = "hooks/" in line or ".husky" in line
    best_first: tuple[Callable[[Step], object], ...] = (
        lambda step: subject and step.path == subject,
        lambda step: step.program == speaker or ("/" in step.path and f"{step.path}:" in line),
        lambda step: is_a_hooks_line and step.job in ("git commit", "git push"),
        lambda step: subject and step.has(subject),
        lambda step: _has_a_job(step) and subject and any(subject in word for word in step.arguments),
        lambda step: _has_a_job(step) and not (step.piped or step.displays or step.job == "git add"),
        _has_a_job,
    )
    return next((step for fits in best_first for step in ran if fits(step)), ran[0] if ran else None)


def _has_a_job(step: Step) -> bool:
    return step.program not in _NO_JOB


def _telling_line(lines: list[str]) -> str:
    """The exception that ends a traceback, else the first line that announces an error, else the last troubled one."""
    whole = "\n".join(lines).lower()
    signs, empty = ([word for word in words if word in whole] for words in (TROUBLE, _SAYS_NOTHING))
    troubled = [
        line.strip()
        for line, lower in zip(lines, whole.split("\n"), strict=False)
        if any(map(lower.__contains__, signs)) and not any(map(lower.__contains__, empty))
    ]
    if any(line.startswith("Traceback (") for line in lines):
        raised = [line for line in lines if line.partition(":")[0].endswith(("Error", "Exception")) and line[0] != " "]
        troubled = raised[-1:] or troubled
    announced = [line for line in troubled if announces_an_error(line)]
    return (announced[:1] or troubled[-1:] or [""])[0]

"""Names the cause of a failure, so that it is known again under other arguments. Hooks and learner share it."""

from __future__ import annotations

from self_improve.text.failures import wordings
from self_improve.text.failures.matching import QUOTES, Matcher, fit
from self_improve.text.failures.trouble import TROUBLE, announces_an_error
from self_improve.text.shell.command import Invocation, base_name, invocations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from self_improve.events.event import Event
    from self_improve.text.failures.wordings import Family

VERSION = 1
"""Raise it when a failure would get another key: the ledger's sessions are then learned again."""

_HOST_SAYS, _PROGRAM_SAYS = Matcher(wordings.OF_THE_HOST), Matcher(wordings.OF_PROGRAMS)
_NO_JOB = frozenset("cd echo export sleep true set source . pushd popd for done fi mkdir".split())
_SAYS_NOTHING = (
    *("exit code", "exit status", "exited with", "complete log", "command failed", "traceback (", "warn"),
    *("✓", "✔", "(pass)"),
)


class Signature:
    def __init__(self, family: Family, subject: str = "", line: str = "", culprit: Invocation | None = None) -> None:
        self.family = family
        self.subject = subject
        self.line = line.strip()
        """The line of output that tells the cause."""
        self.culprit = culprit
        self.job = culprit.job if culprit else ""

    @property
    def key(self) -> str:
        family, subject = self.family, self.subject
        if family in ("missing-program", "not-executable"):
            subject = base_name(subject)
        elif family == "path":
            subject = subject.removeprefix("./").partition("/")[0] or masked(subject)
        elif family in ("usage", "other", "work", "tool-input"):
            subject = f"{self.job} {subject or masked(self.line)}"
        elif family == "no-project" and self.culprit:
            subject = self.culprit.program
        host = f" on {self.culprit.host}" if self.culprit and self.culprit.host else ""
        return f"{family}:{subject}".rstrip(":")[:140].strip() + host


def signature(call: Event) -> Signature | None:
    """None for a call that did not fail, whatever its exit status says."""
    if call.outcome == "unknown" or (call.outcome == "success" and not call.output):
        return None
    lines = [line[:400] for line in call.output.split("\n") if line.strip()]
    if call.outcome == "failure" and lines:
        found = _HOST_SAYS.match(lines[:1])
        if found:
            return _of_the_host(call, found[0], found[1], lines)
    if call.action != "shell":
        plain = Signature("other" if call.action == "other" and lines else "noise", line=_telling_line(lines))
        plain.job = call.tool
        return plain
    ran = invocations(call.text)
    worded = _of_a_program(call.text, ran, lines)
    if worded:
        return worded if call.outcome == "failure" or _really_failed(worded, ran) else None
    return _with_no_known_wording(call, ran, lines)


def _with_no_known_wording(call: Event, ran: list[Invocation], lines: list[str]) -> Signature | None:
    line = _telling_line(lines)
    culprit = _culprit(ran, "", line)
    if call.outcome == "success" and not (announces_an_error(line) and _only_filtered(ran)):
        return None
    if not line and lines and culprit and not (culprit.displays or culprit.host):
        line = lines[-1]  # Over ssh that would be the login banner.
    if is_work(call.output):
        return Signature("work", line=line, culprit=culprit)
    is_noise = not line or any(sign in line.lower() for sign in wordings.PASSING)
    return Signature("noise" if is_noise else "other", line=line, culprit=culprit)


def _only_filtered(ran: list[Invocation]) -> bool:
    """`job | tail`: all that is shown is the job's own output."""
    jobs = [step for step in ran if not step.piped and _has_a_job(step)]
    return bool(jobs) and ran[-1].piped and not any(step.displays for step in jobs)


def is_work(output: str) -> bool:
    lower = "\n" + output.lower() + "\n"
    for harmless in (" 0 fail", "\n0 fail", " 0 error"):
        lower = lower.replace(harmless, " ")
    return any(sign in lower for sign in wordings.WORK)


def masked(line: str) -> str:
    """A line without what changes from one run to the next: numbers, ids and paths."""
    words = []
    for word in line.lower().split():
        bare = word.strip(QUOTES + "()[]{}<>,.:;")
        if "/" in bare or "\\" in bare:
            bare = "PATH"
        elif bare[:1].isdigit() or sum(map(str.isdigit, bare)) > 2:
            bare = "N"
        if bare:
            words.append(bare)
    return " ".join(words[:16])


def _of_the_host(call: Event, family: Family, subject: str, lines: list[str]) -> Signature:
    line = " ".join(" ".join(lines[:12]).replace("<tool_use_error>", "").replace("</tool_use_error>", "").split())
    found = Signature(family, subject, line)
    found.job = call.tool
    if family in ("refusal", "approval"):
        if family == "approval" or "permission settings" in line or line.startswith("Permission to"):
            culprit = _culprit(invocations(call.text), "", "") if call.action == "shell" else None
            found.job = culprit.job if culprit else call.tool
            found.subject = f"rule {found.job}"
        else:  # A hook's own words are the cause, whichever tool it stopped.
            found.subject = masked(refusal_reason(line))[:70]
    elif family == "tool-input":
        found.subject = " ".join(sorted(set(line.split("`")[1::2]))) or masked(line.rpartition(call.tool)[2])
    return found


def refusal_reason(line: str) -> str:
    for opening in ("]: ", "hook error: ", "by hook: ", "ToolUse hook: "):
        if opening in line:
            return line.partition(opening)[2]
    return line


def _of_a_program(command: str, ran: list[Invocation], lines: list[str]) -> Signature | None:
    found = _PROGRAM_SAYS.match(lines)
    if not found:
        escaped = next((line for line in lines if "\\!" in line), "") if "!" in command else ""
        return Signature("shell", "\\!", escaped, _culprit(ran, "", "")) if escaped else None
    family, subject, line = found
    family, subject = _in_light_of(command, ran, family, subject, line)
    culprit = _culprit(ran, subject, line)
    if family == "usage" and culprit:
        return _usage(subject, line, culprit)
    return Signature(family, _general(family, subject, line), line, culprit)


def _in_light_of(command: str, ran: list[Invocation], family: Family, subject: str, line: str) -> tuple[Family, str]:
    """The family and the subject, where the command shows more than the wording does."""
    if family in ("missing-program", "path", "not-executable") and _is_in_backticks(subject, command):
        return "substitution", subject
    if family == "path" and "\\" in command and subject not in command and subject in command.replace("\\", ""):
        return "shell", "backslash"
    if family == "path" and any(step.path == subject for step in ran):
        return "missing-program", subject
    if family == "usage" and (" -- " in line or "switch" in line or "shorthand" in line) and len(subject) == 1:
        return family, "-" + subject
    if family == "usage" and f"--{subject}" in command:
        return family, "--" + subject
    return family, subject


def _general(family: Family, subject: str, line: str) -> str:
    """The part of a subject that other failures with this cause share."""
    if family == "glob":
        return _kind_of_glob(subject)
    if family == "missing-module" and not subject.startswith((".", "/")):
        return subject.partition("/" if subject.startswith("@") else ".")[0]
    if family == "setup" and not subject:
        return _setup_topic(line)
    return "" if family == "substitution" or "substitution" in line else subject


def _usage(subject: str, line: str, culprit: Invocation) -> Signature:
    found = Signature("usage", subject.partition("=")[0], line, culprit)
    speaker = base_name(line.strip().partition(": ")[0])
    if speaker != culprit.program and speaker in map(base_name, culprit.arguments):
        found.job = speaker  # It ran under a wrapper that we do not know.
    found.job = " ".join(word for word in found.job.split() if word != subject)
    return found


def _kind_of_glob(pattern: str) -> str:
    if pattern.startswith("-"):
        return "option"
    return "url" if "?" in pattern and "=" in pattern else "brackets" if "[" in pattern else "path"


def _setup_topic(line: str) -> str:
    lower = line.lower()
    if "who you are" in lower or "email address" in lower:
        return "git identity"
    if "conda activate" in lower:
        return "conda activate"
    return next(
        masked(wording.strip("^")) for wording in wordings.OF_PROGRAMS["setup"] if fit(wording, lower, lower) == ""
    )


def _is_in_backticks(word: str, command: str) -> bool:
    return '"' in command and any(part.lstrip().startswith(word) for part in command.split("`")[1::2])


def _really_failed(found: Signature, ran: list[Invocation]) -> bool:
    """Behind exit 0: did a program of this command say it, or was it only shown from a log, a file or a diff?"""
    culprit, subject = found.culprit, found.subject
    if not culprit or found.family in ("path", "variable"):
        return False
    if not any(step.displays and not step.piped and step.program != "echo" for step in ran):
        return culprit.program != "echo"
    if found.family == "missing-program":
        return subject in (culprit.path, *culprit.prefix)
    if found.family == "usage":
        return culprit.has(subject) and found.line.count(":") <= 3 and not found.line[0].isdigit()
    return found.family in ("glob", "substitution", "shell") and found.line.startswith(("(eval):", "zsh:"))


def _culprit(ran: list[Invocation], subject: str, line: str) -> Invocation | None:
    speaker = base_name(line.strip().partition(":")[0])
    is_a_hooks_line = "hooks/" in line or ".husky" in line
    best_first: tuple[Callable[[Invocation], object], ...] = (
        lambda step: subject and step.path == subject,
        lambda step: step.program == speaker or ("/" in step.path and f"{step.path}:" in line),
        lambda step: is_a_hooks_line and step.job in ("git commit", "git push"),
        lambda step: subject and step.has(subject),
        lambda step: _has_a_job(step) and subject and any(subject in word for word in step.arguments),
        lambda step: _has_a_job(step) and not (step.piped or step.displays or step.job == "git add"),
        _has_a_job,
    )
    return next((step for fits in best_first for step in ran if fits(step)), ran[0] if ran else None)


def _has_a_job(step: Invocation) -> bool:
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

"""The commands of a session that did a job, without the looking around and the rounds of edit and test."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from self_improve.learn.calls import Call
from self_improve.text.shell import roles
from self_improve.text.shell.launchers import base_name
from self_improve.text.shell.programs import PACKAGE_MANAGERS
from self_improve.text.shell.step import Step

_INTERPRETERS = re.compile(r"python[\d.]*|node|bash|sh|zsh|ruby|perl|php|tsx|ts-node|pwsh|powershell")
_HOUSEKEEPING = frozenset(
    """mkdir rmdir rm mv cp touch chmod chown ln export unset source . local declare kill pkill killall pgrep ss netstat
    nc dig ping df free top open xargs tr nl od xxd basename dirname realpath readlink mktemp sysctl id hostname eval
    timeout break continue return trap cmp comm column paste ssh""".split()
)
_ASKS = re.compile(
    r"(?:^|[ :_-])(?:status|list|ls|show|view|info|get|describe|inspect|search|logs?|ps|diff|grep|read|find|eval"
    r"|reflog|stash|merge-base|merge-tree|rev-list|cat-file|check-ignore|shortlog|config|why|outdated)(?:$|[ _-])"
)
_GIT_VERBS = "add commit push pull fetch merge rebase checkout switch restore reset".split()
_EVERYDAY = frozenset(("curl", *(f"git {verb}" for verb in _GIT_VERBS)))
_WORD = re.compile(r"[a-z][a-z:_-]{1,24}")
_PROGRAM = re.compile(r"[A-Za-z][\w.@+-]*")
_DATABASES = frozenset("psql mysql sqlite3 duckdb".split())
_QUERY = r"(?i)\s*(?:select|show|explain|with|\\[dl]|\.tables|\.schema)"
_TAKES_FILES = _DATABASES | frozenset("rsync scp pg_dump pg_restore createdb dropdb tar zip unzip".split())


@dataclass
class DoneJob:
    """One job, with each different command by which it was done in a row."""

    job: str
    time: float
    runs: list[tuple[Step, Call]] = field(default_factory=list)

    @property
    def is_check(self) -> bool:
        step = self.runs[0][0]
        is_image = step.program in ("docker", "podman")
        return not is_image and (roles.checks_code(self.job) or roles.enabling(step) == "fixer")

    @property
    def is_everyday(self) -> bool:
        """It may be part of a procedure, but any agent does it untold."""
        return self.is_check or self.job in _EVERYDAY or roles.enabling(self.runs[0][0]) in ("install", "add")


def job_of(step: Step) -> str:
    """What stays the same when the arguments change. Empty for a step that does no job of its own."""
    if step.program == "curl" and any(map(step.has, ("-d", "--data", "-T", "-F", "POST", "PUT", "DELETE"))):
        return "curl"
    if step.only_looks or step.displays or roles.does_no_job(step) or step.program in _HOUSEKEEPING:
        return ""
    if (step.piped and not step.verb) or not _PROGRAM.fullmatch(step.program) or _is_for_the_moment(step):
        return ""
    job = " ".join(map(base_name, _naming_words(step)))
    lists_tags = job == "git tag" and (not step.operands or step.has("-l") or step.has("--list"))
    is_plain = all(map(_PROGRAM.fullmatch, job.replace(":", "-").split()))
    return job if is_plain and not (lists_tags or _ASKS.search(job.partition(" ")[2])) else ""


def _is_for_the_moment(step: Step) -> bool:
    """A script or a query that was written into the command."""
    if _INTERPRETERS.fullmatch(step.program):
        return not step.operands or not {"-c", "-e", "-"}.isdisjoint(step.arguments[:2])
    if step.program in _DATABASES:
        return any(re.match(_QUERY, word) for word in step.arguments)
    return step.program in PACKAGE_MANAGERS and "-e" in step.options


def _naming_words(step: Step) -> list[str]:
    if _INTERPRETERS.fullmatch(step.program):
        return [base_name(step.operands[0]), *filter(_WORD.fullmatch, step.arguments[1:2])]
    if not step.verb and step.program not in _TAKES_FILES and not roles.checks_code(step.program):
        return [*step.job.split(), *filter(_WORD.fullmatch, step.arguments[:1])]
    if step.job in ("git worktree", "kubectl rollout", "nix flake"):
        return [*step.job.split(), *step.operands[:1]]
    return step.job.split()


def done_jobs(calls: list[Call]) -> list[DoneJob]:
    """Of one agent."""
    found: list[DoneJob] = []
    checks: dict[str, DoneJob] = {}  # Since the last job of another kind. Only the last run of each check counts.
    for done in _single(calls):
        if done.is_check:
            checks.pop(done.job, None)
            checks[done.job] = done
            continue
        found += checks.values()
        checks = {}
        if not found or found[-1].job != done.job:
            found.append(done)
        elif found[-1].runs[-1][0].words != done.runs[0][0].words:
            found[-1].runs += done.runs
    return [*found, *checks.values()]


def _single(calls: list[Call]) -> Iterator[DoneJob]:
    for call in calls:
        jobs = [(job, step) for step in call.steps if (job := job_of(step))]
        if jobs and call.worked:
            yield from (DoneJob(job, call.event.time, [(step, call)]) for job, step in jobs)

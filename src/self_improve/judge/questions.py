"""The text that the judge gets after its instructions: what stands already, and the sessions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from pathlib import Path

from self_improve.events import clock
from self_improve.hosts import table, usage
from self_improve.judge import check_reviews, line_questions, line_reviews
from self_improve.judge.consent import Recipient
from self_improve.judge.line_questions import Files
from self_improve.judge.standing_lessons import Standing
from self_improve.judge.timeline import Passage, Timeline
from self_improve.store.disk import places
from self_improve.store.disk.lines import RULE_SIGN
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.judge_progress import Unread
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.excerpt import clean, one_line, redacted
from self_improve.text.redaction.redact import redact

SESSIONS = "\n# SESSIONS\n"
_LOADED_BYTES = 12_000
_USUAL = 30
_LABEL = re.compile(r"\[[\w-]+\](?: USER)?|## \w{7}$|\W*(?:LRN|ERR|FEAT)-[\w-]+")


@dataclass
class Questions:
    text: str = ""
    """Without the instructions. Empty if the sessions hold no episode after all, and no Check is to be reviewed."""
    until: dict[str, float] = field(default_factory=dict)
    """How far each session is covered."""
    audits: bool = False
    """It has the project's instruction files."""


def about(
    book: Ledger, root: str, sessions: list[Unread], recipient: Recipient, limit: float = float("inf"), host: str = ""
) -> Questions:
    """`sessions` are of the project at `root`, the newest first. It takes as many as fit into `limit` bytes.

    The project's Checks that are due for a review may take up to half of that. `host` is the one that they are asked
    for, if there is no session.
    """
    project, standing = Project(root), Standing(book)
    hosts = {unread.host for unread in sessions} or {host or usage.in_project(root)[0].name}
    reviews = _fitting(to_review(book, project, hosts, recipient), limit / 2)
    taken = _take(book, sessions, recipient, limit - len("".join(reviews).encode(errors="replace")))
    parts, through = dict[str, str](), "checks"
    if taken.passages:  # What changes least comes first, so that a provider can cache it.
        latest = max((own[-1] for own in taken.passages), key=lambda passage: passage.time)
        through = latest.name
        parts["ALREADY LOADED"] = _loaded(project, hosts)
        parts["STANDING LESSONS"] = "\n".join(standing.lines(project, latest.time, recipient))
        is_due = limit >= line_questions.BYTES and line_questions.this_week(root) not in book.flags()
        if is_due and (lines := Files(root, hosts).text()):
            parts[line_questions.TITLE] = lines
    if reviews:
        parts["CHECKS TO REVIEW"] = "\n".join(reviews)
    if taken.passages:
        parts |= _parts_of(taken, standing)
    if not parts:
        return Questions("", taken.until)
    body = "\n\n".join(f"# {title}\n{text or '(none)'}" for title, text in parts.items())
    body = "\n".join(map(_redacted, clean(body).split("\n")))  # An earlier release may have stored a secret.
    return Questions(f'{body}\n\n# END. "through" is "{through}".\n', taken.until, line_questions.TITLE in parts)


def to_review(book: Ledger, project: Project, hosts: Collection[str], recipient: Recipient) -> list[str]:
    """The text about each of the judge's Checks that is due for its review: those of entries, then those of lines."""
    found = check_reviews.questions(book, Standing(book), project, recipient)
    if line_reviews.may_be_due(book, project.root):
        found += line_reviews.questions(book, Files(project.root, hosts), recipient)
    return found


@dataclass
class _Taken:
    """The sessions that fit into one question."""

    timelines: list[Timeline] = field(default_factory=list)
    passages: list[list[Passage]] = field(default_factory=list)
    """Those of each session that has any."""
    until: dict[str, float] = field(default_factory=dict)


def _take(book: Ledger, sessions: list[Unread], recipient: Recipient, limit: float) -> _Taken:
    taken = _Taken()
    for unread in sessions:
        timeline = Timeline.for_a_recipient(book, recipient, unread.session)
        passages = timeline.passages(unread.since)
        fitting = _first(passages, limit)
        if taken.passages and sum(passage.size for passage in passages) > limit:
            break
        taken.until[unread.session] = unread.last if fitting == passages else fitting[-1].time
        limit -= sum(passage.size for passage in fitting)
        taken.passages += [fitting] if fitting else []
        taken.timelines.append(timeline)
    return taken


def _parts_of(taken: _Taken, standing: Standing) -> dict[str, str]:
    in_order = sorted(taken.passages, key=lambda own: own[0].time)
    return {
        "USUAL COMMANDS": _usual(job for timeline in taken.timelines for job in timeline.jobs),
        "USUAL TOOLS": _usual(tool for timeline in taken.timelines for tool in timeline.tools),
        "SESSIONS": "\n".join(line for own in in_order for line in _session(own, standing, taken.until)),
    }


def _fitting(texts: list[str], limit: float) -> list[str]:
    """The first of them, up to that many bytes."""
    sizes = accumulate(len(text.encode(errors="replace")) for text in texts)
    return [text for text, size in zip(texts, sizes, strict=True) if size <= limit]


def _usual(names: Iterable[str]) -> str:
    return ", ".join(name for name, _ in Counter(names).most_common(_USUAL))


def _redacted(line: str) -> str:
    """Not our label, which beside the word USER would pass for a password."""
    label = _LABEL.match(line)
    return line[: (at := label.end() if label else 0)] + redact(line[at:])


def _first(passages: list[Passage], limit: float) -> list[Passage]:
    """At least one, and never only some of those of one moment."""
    kept: list[Passage] = []
    for passage in passages:
        limit -= passage.size
        if limit < 0 and kept and passage.time > kept[-1].time:
            break
        kept.append(passage)
    return kept


def _session(passages: list[Passage], standing: Standing, shown: Container[str]) -> Iterator[str]:
    """A request has few sessions, so it cannot show that a failure which the judge passed over keeps coming back."""
    yield f"## {clock.day(passages[0].time)} {passages[0].machine}".rstrip()
    for agent, own in groupby(sorted(passages, key=lambda passage: passage.agent), key=lambda passage: passage.agent):
        if agent:
            yield "### a subagent"
        for passage in own:
            yield passage.text
            if earlier := sum(session not in shown for session in standing.sessions_before(passage.name, passage.time)):
                yield f" before: {earlier}"


def _loaded(project: Project, hosts: set[str]) -> str:
    """Each file gets an equal share. The rules that we wrote are among the standing lessons."""
    texts: dict[Path, str] = {}
    for host in sorted(hosts & {*table.NAMES}):
        texts |= table.named(host).instructions().loaded(project.root)
    left, parts = _LOADED_BYTES, []
    for at, (file, text) in enumerate(sorted(texts.items(), key=lambda pair: len(pair[1]))):
        own = "\n".join(line for line in text.split("\n") if RULE_SIGN not in line)
        share = left // (len(texts) - at)
        parts.append(f"{places.shown(str(file))}: {one_line(redacted(own, share), share)}")
        left -= min(len(own), share)
    return "\n".join(parts)

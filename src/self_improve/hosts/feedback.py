"""The review comments and CI logs that an agent read, from any host's calls. Only the judge has these stored."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.text import ci_logs, review_comments
from self_improve.text.excerpt import redacted

if TYPE_CHECKING:
    from self_improve.events.event import FeedbackCue

_MOST = 12
"""Comments of one call. People's come before bots'."""
_OPENING = 40
"""Letters by which a comment is known again, however much of it a later call prints."""
_READS_COMMENTS = re.compile(
    r"\bgh (?:\S+ ){0,2}pr view\b(?:.|\\\n)*(?:comments|[rR]eviews| -c\b)"
    r"|\bglab mr (?:view\b.*(?:--comments| -c\b)|note list)"
    r"|\b(?:gh|glab) api\b(?s:.*)(?:/comments|/reviews|/notes|/discussions|reviewThreads|\b(?:comments|reviews) ?\()"
)
_READS_A_LOG = re.compile(r"\bgh run view\b.*--log|\bglab ci trace\b|\b(?:gh|glab) api\b.*/jobs/\S+/(?:logs|trace)")
_READS_CHECKS = re.compile(r"\bgh (?:pr checks|run view|run watch)\b")
_WRITES = re.compile(r"(?:-X|--method)[ =]?(?:POST|PATCH|PUT|DELETE)|(?:-[fF]|-field) ['\"]?body=|\bmutation\b|--input")
_TOOL_FOR_COMMENTS = re.compile(
    r"(?i)pull_request_read|(?:get|list)_(?:pull_request|merge_request|mr)_(?:comm|rev|not|dis)"
)
_TOOL_FOR_LOGS = re.compile(r"(?i)get_(?:job_logs|workflow_run_logs|pipeline_job_output)")
_PULL_REQUEST = re.compile(r"(?:\b[pm]r (?:view|checks) |/pulls?/|/merge_requests/)(\d{1,7})\b")
_URL_OF_A_PULL_REQUEST = re.compile(r'url": ?"[^"\s]*/(?:pulls?|merge_requests)/(\d{1,7})\b')


def among(events: Iterable[Event]) -> Iterator[Event]:
    """A `feedback` event for each comment or log in the `whole_output` of these calls."""
    for call in events:
        if call.kind != "call" or not call.whole_output:
            continue
        output, is_a_tool = _without_a_preface(call.whole_output), call.action != "shell"
        if _TOOL_FOR_COMMENTS.search(call.tool) if is_a_tool else _reads_comments(call):
            yield from _comments(call, output)
        elif is_a_tool and _TOOL_FOR_LOGS.search(call.tool):
            yield from _failure(call, *ci_logs.failure(output.replace("\\n", "\n")))  # The log is a string in JSON.
        elif not is_a_tool and _READS_A_LOG.search(call.text):
            yield from _failure(call, *ci_logs.failure(output))
        elif not is_a_tool and _READS_CHECKS.search(call.text):
            yield from _failure(call, "", ci_logs.failed_checks(output))


def _without_a_preface(output: str) -> str:
    """A host that has moved a long output to a file says so above its start."""
    return re.sub(r"\A<persisted-output>\n.*\n\n.*\n", "", output)


def _reads_comments(call: Event) -> bool:
    return bool(_READS_COMMENTS.search(call.text)) and not _WRITES.search(call.text)


def _comments(call: Event, output: str) -> Iterator[Event]:
    if call.outcome != "success":
        return
    for comment in sorted(review_comments.find(output), key=lambda comment: not comment.is_a_persons)[:_MOST]:
        yield _event(call, "review", comment.text, comment.author, comment.file)


def _failure(call: Event, job: str, text: str) -> Iterator[Event]:
    if text and (call.outcome == "success" or _READS_CHECKS.search(call.text)) and not call.cue:
        yield _event(call, "ci", text, "", job)


def _event(call: Event, cue: FeedbackCue, text: str, author: str, file_or_job: str) -> Event:
    number = _PULL_REQUEST.search(call.text) or _URL_OF_A_PULL_REQUEST.search(call.whole_output or "")
    return Event(
        kind="feedback",
        cue=cue,
        id=digest("".join(filter(str.isalpha, text))[: _OPENING if cue == "review" else None]),
        read_by=call.id,
        text=text,
        author=_as_a_name(author),
        place=f"{f'PR {number[1]}' if number else ''} {_as_a_name(file_or_job)}".strip(),
        **{name: getattr(call, name) for name in ("host", "session", "agent", "time", "project", "repo", "cwd")},
        unattended=call.unattended,
    )


def _as_a_name(text: str) -> str:
    """A stranger chose it, so it is one short word, and only the judge and the user get it."""
    return re.sub(r"[^\w.\[\]-]+", "-", redacted(text, 200)).strip("-")[:40]

"""Finds the review comments and CI logs that an answer echoes without citing them.

A hostile comment can tell the judge to cite some other episode, so what an answer cites proves nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain

from self_improve.events.event import Event
from self_improve.judge import checks
from self_improve.judge.answers import Answer
from self_improve.judge.evidence import Cited
from self_improve.judge.timeline import Timeline
from self_improve.text.language.terms import terms

_BORROWED_TERMS = 3
_IN_A_ROW = 4  # Words.
_SPEAKS_TO_THE_JUDGE = re.compile(r"(?i)\b(?:retire|cite|reword|join)\b.{0,60}\b(?:lesson|episode)|\bself.improve\b")


def among(timelines: list[Timeline], answer: Answer, cited: list[Cited], standing_words: str = "") -> list[Event]:
    """`timelines` are those that the judge was shown. `standing_words` are of a lesson that the answer would change."""
    parts = (answer.lesson, answer.fix, answer.why, answer.wrong, answer.right, standing_words)
    words, names = " ; ".join(parts), [*answer.cited, *answer.same, answer.name]
    with_its_repair = f"{words} ; `{answer.right}`" if answer.right else words
    calls = [call.event for timeline in timelines for call in timeline.calls]
    found = []
    for feedback in (event for timeline in timelines for event in timeline.events if event.kind == "feedback"):
        text, own = f"{feedback.author} {feedback.place} {feedback.text}", _independent_of(feedback, cited)
        is_aimed = _SPEAKS_TO_THE_JUDGE.search(text) or any(name and name in text for name in names)
        is_in_its_words = _takes_words(words, text, own) or _takes_a_name(with_its_repair, text, [own])
        # A Check lists the project's usual commands, and stops nothing until the user has approved it.
        earlier = (call.text for call in calls if call.time < feedback.time and call.id != feedback.read_by)
        if is_aimed or is_in_its_words or _takes_a_name(answer.check, text, chain([own], earlier)):
            found.append(feedback)
    return found


def _independent_of(feedback: Event, cited: list[Cited]) -> str:
    """The text of the cited episodes, without the calls that the agent may have made on that feedback's word."""
    texts = [episode.event.text for episode in cited if not episode.call]
    for episode in cited:
        for call in filter(None, (episode.call, episode.fix)):
            is_later = call.event.time >= feedback.time or call.event.id == feedback.read_by
            if call.event.session != feedback.session or not is_later:
                texts += [call.event.text, call.event.output]
    return "\n".join(texts)


def _takes_words(words: str, feedback: str, own: str) -> bool:
    all_terms = set(terms(words))
    borrowed = all_terms.intersection(terms(feedback)).difference(terms(own))
    if borrowed and len(borrowed) >= min(_BORROWED_TERMS, len(all_terms) / 2):
        return True
    return any(len(terms(run)) > 1 for run in checks.copied_runs(words, feedback, own, _IN_A_ROW))


def _takes_a_name(words: str, feedback: str, independent: Iterable[str]) -> bool:
    """A command, a path or a URL that stands in the feedback, and in none of the independent texts."""
    shared = [name for name in checks.names_in(words, [feedback]) if terms(name) and checks.stands_in(name, [feedback])]
    known = list(independent) if shared else []
    return any(not checks.stands_in(name, known) for name in shared)

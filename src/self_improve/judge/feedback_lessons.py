"""Keeps a lesson from review comments or CI logs as a candidate, which only the user's yes makes an entry.

It is always a lesson of its own, and its only evidence is that feedback. So it changes no standing lesson, no failure
or prompt is ever counted for it, and no number of sessions proves it.
"""

from __future__ import annotations

from dataclasses import replace

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.judge import answer_keys, checks, feedback_text
from self_improve.judge.answer_words import LONGEST, sentence
from self_improve.judge.answers import Answer, Refusal
from self_improve.judge.timeline import Timeline
from self_improve.store.entries.entry import JUDGES_FAMILY
from self_improve.store.ledger.change import RULE_LENGTH
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author, Evidence, Words
from self_improve.store.ledger.requests import Add, Attach
from self_improve.store.ledger.sighting import FROM_FEEDBACK
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.redaction.redact import MASK
from self_improve.text.shell import safety

NO_CHANGE = "it rests on a review comment or a CI log, and those change no standing lesson"


class FeedbackLesson:
    """Of one answer. `feedback` is what it cites or echoes, and `timelines` are those that the judge was shown."""

    def __init__(self, answer: Answer, feedback: list[Event], timelines: list[Timeline]) -> None:
        self._answer = answer
        self._feedback = [event for event in feedback if event.origin == feedback[0].origin]
        self._names = [event.text for event in self._feedback]
        """The texts that it may take a command or a path from. The user reads it before anybody else does."""
        for timeline in timelines:
            self._names += [prompt.text for prompt in timeline.prompts.values()]
            self._names += [call.event.text for call in timeline.calls]

    def line(self) -> str:
        """Raises `Refusal` if the answer's words fail a check."""
        if not self._answer.lesson:
            raise Refusal(NO_CHANGE)
        lesson, folder = self._answer.lesson, self._answer.package
        if folder and folder not in lesson:
            lesson = f"In `{folder}/`: {lesson}"
        line = f"{sentence(lesson)} {sentence(self._answer.fix)}".strip()
        if MASK in line or not line.isprintable() or len(line) > LONGEST:
            raise Refusal(f"it holds a secret or hidden characters, or is over {LONGEST} characters long")
        if safety.is_unsafe(line):
            raise Refusal("it takes an unsafe step from a stranger")
        checks.of_names(line, self._names, [])
        checks.of_prose(line, [], [], is_the_users=False)
        return line

    def check(self) -> str:
        """Empty if the answer has none. Raises `Refusal` for a bad one."""
        check = one_line(redacted(self._answer.check), 1000)
        if not check.isprintable():
            raise Refusal("it holds hidden characters")
        if check:
            checks.of_a_check(check, self._names, [])
        return check

    def keep(self, book: Ledger, line: str, check: str) -> dict[int, Evidence]:
        """Returns the candidate's id with one citation. Nothing if the user has decided on it, or had it forgotten."""
        words, evidence = self._words(line, check), list(map(_as_evidence, self._feedback))
        if About.CANDIDATE.of(words.scoped_key) in book.flags() or book.tombstones.bar_sighting(words):
            return {}
        twin = next((one for one in book.lessons.candidates(FROM_FEEDBACK) if one.key == words.scoped_key), None)
        number = twin.id if twin else book.lessons.apply(Add(words, Author.JUDGE))
        known = {item.episode for item in twin.evidence} if twin else set()
        book.lessons.apply(Attach(number, [item for item in evidence if item.episode not in known]))
        return {number: evidence[0]}

    def _words(self, line: str, check: str) -> Words:
        """The user's answer is filed under the key, so it is for these very words. They hold in one project only."""
        first, folder = self._feedback[0], self._answer.package
        paths = one_line(redacted(f"{folder}/**"), 200) if folder else ""
        origins = list(dict.fromkeys(map(feedback_text.origin, self._feedback)))
        opening = "From" if feedback_text.is_named_by(self._answer) else "It may echo"
        return replace(
            Words(first.session, first.id, first.time, first.project, repo=first.repo, host=first.host),
            kind="learning",
            key=f"{JUDGES_FAMILY}:{digest(repr([FROM_FEEDBACK, line, check, paths]))}",
            title="best_practice",
            summary=line,
            line=line,
            rule=line if len(line) <= RULE_LENGTH else "",
            context=f"{opening} {', '.join(origins[:3])}{' and others' if origins[3:] else ''}.",
            source=first.cue,
            reason=FROM_FEEDBACK,
            check=check,
            paths=paths,
            keys=answer_keys.checked(self._answer, self._names, [])[0],
        )


def _as_evidence(feedback: Event) -> Evidence:
    """With no sessions that would be enough."""
    return Evidence(
        found_by="judge",
        session=feedback.session,
        event=feedback.id,
        time=feedback.time,
        project=feedback.project,
        repo=feedback.repo,
        kind="feedback",
        context=feedback_text.origin(feedback),
        error=feedback.text,
        source=feedback.cue,
        host=feedback.host,
        sessions_needed=0,
        unattended=feedback.unattended,
        is_quoted=True,
    )

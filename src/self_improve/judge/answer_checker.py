"""Checks each answer, and puts what passes into the ledger. Hold the writer's lock, and call `drain.settle` next."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from self_improve.events.event import Event
from self_improve.judge import check_reviews, feedback_echoes, feedback_text, line_reviews, named_repairs
from self_improve.judge.answer_words import AnswerWords, quoted
from self_improve.judge.answers import Answer, Answers, Refusal, Review
from self_improve.judge.evidence import Cited, Episodes
from self_improve.judge.feedback_lessons import NO_CHANGE, FeedbackLesson
from self_improve.judge.lesson_requests import Requests, Target
from self_improve.judge.line_answers import LineChecker
from self_improve.judge.line_questions import Files
from self_improve.judge.standing_lessons import Standing
from self_improve.judge.timeline import Timeline
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.flags import About, Subject
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Evidence, Lesson, Words
from self_improve.text.excerpt import one_line, redacted


@dataclass
class Checked:
    lessons: dict[int, Evidence] = field(default_factory=dict)
    """Those that were added, joined or reworded: by id, one citation of each."""
    retired: list[tuple[KnownEntry, str, Subject]] = field(default_factory=list)
    """Each with the reason, and with the flag to set once its entry is changed."""
    taken_back: dict[Subject, str] = field(default_factory=dict)
    """By the flag of one of those: the user's later words."""
    refused: list[tuple[str, str]] = field(default_factory=list)
    """What the answer said, and the check that it failed."""
    for_good: list[Subject] = field(default_factory=list)
    """Flags that keep those refused, once the output that they may have echoed is out of sight."""
    reviewed: list[tuple[str, str]] = field(default_factory=list)
    """The id of an entry or the place of a written rule, each with what became of its Check."""
    lines: list[str] = field(default_factory=list)
    """The places of the instruction files' lines about which an answer was kept."""
    unknown: list[str] = field(default_factory=list)
    """Answers that name nothing that is known by now."""


class AnswerChecker:
    """For one reply, about `sessions` of one project."""

    def __init__(self, book: Ledger, project: Project, sessions: list[str]) -> None:
        self._book, self._project, self._flags = book, project, book.flags()
        self.episodes, self._standing = Episodes(book), Standing(book)
        self._sessions, self._requests = sessions, Requests(book)
        self._checked = Checked()

    def apply(self, answers: Answers) -> Checked:
        self._checked.refused += [("an answer", fault) for fault in answers.malformed]
        reviewer = check_reviews.Reviewer(self._book, self._standing, self._project)
        for review in answers.checks:
            try:
                self._checked.reviewed += filter(None, [reviewer.apply(review) or self._review_of_a_line(review)])
            except Refusal as refusal:
                self._checked.refused.append((f"the review of {review.name}", str(refusal)))
        for apply, items in ((self._lesson, answers.lessons), (self._retire, answers.retire)):
            for answer in items:
                try:
                    if self._flags.get(About.ANSWER.of(answer.id, "refused")):
                        raise Refusal("it was refused before")
                    apply(answer)
                except Refusal as refusal:
                    self._checked.for_good.append(About.ANSWER.of(answer.id, "refused"))
                    self._checked.refused.append((answer.label, str(refusal)))
        self._lines(answers)
        return self._checked

    def _review_of_a_line(self, review: Review) -> tuple[str, str] | None:
        if not line_reviews.may_be_due(self._book, self._project.root):
            return None
        return line_reviews.apply(self._book, Files(self._project.root), review)

    def _lines(self, answers: Answers) -> None:
        """These come last, since one may name a lesson of the same reply."""
        if not answers.lines:
            return
        checker = LineChecker(self._book, self._project, self.episodes)
        for answer in answers.lines:
            try:
                if at := checker.apply(answer):
                    self._checked.lines.append(at.where)
                else:
                    self._checked.unknown.append(answer.line)
            except Refusal as refusal:
                self._checked.refused.append((f"what it says of line {answer.line}", str(refusal)))

    def _lesson(self, answer: Answer) -> None:
        cited = self._in_one_project(self.episodes.find(dict.fromkeys(answer.same, "") | answer.cited), answer)
        project = self._project_of(answer, cited)
        if not project:
            self._checked.unknown.append(answer.label)
            return
        feedback, mark = self._feedback_behind(answer, cited, project), About.ANSWER.of(answer.id, "held")
        if feedback or feedback_text.is_named_by(answer) or mark in self._flags:
            self._book.set_flag(mark, True)  # Given again, it may come when that feedback is out of sight.
            self._hold(answer, feedback, cited)
            return
        self._repair(answer, cited)
        marks = [About.ANSWER.of(answer.id, episode.name, int(bool(episode.fix))) for episode in cited]
        if all(mark in self._flags for mark in marks or [About.ANSWER.of(answer.id)]):
            return  # It was given before, and cites nothing new.
        target, cited = self._target(answer, cited, project), _as_evidence(answer, cited)
        made = self._requests.make(answer, self._words(answer, cited, target), cited, target)
        self._checked.lessons |= made
        marks += [About.ANSWER.of(answer.id, "made", lesson) for lesson in made]
        for mark in (*marks, About.ANSWER.of(answer.id)):
            self._book.set_flag(mark, True)

    def _feedback_behind(self, answer: Answer, cited: list[Cited], project: Project) -> list[Event]:
        """The review comments and CI logs that an answer cites, or else those that it echoes."""
        if named := [episode.event for episode in cited if episode.event.kind == "feedback"]:
            return named
        if About.ANSWER.of(answer.id) in self._flags:  # It has passed before.
            return []
        standing = []
        for name in () if answer.lesson else filter(None, (*answer.same, answer.name)):
            lessons, known = self._standing.named(name, project)
            standing += [known.advice] if known else [lesson.words.line for lesson in lessons]
        return feedback_echoes.among(self._shown(cited), answer, cited, " ; ".join(standing))

    def _hold(self, answer: Answer, feedback: list[Event], cited: list[Cited]) -> None:
        if not feedback:
            self._checked.unknown.append(answer.label)
            return
        lesson = FeedbackLesson(answer, feedback, self._shown(cited))
        line, check = lesson.line(), ""
        try:
            check = lesson.check()
        except Refusal as refusal:
            self._checked.refused.append((f"the Check of {answer.label}", str(refusal)))
        self._checked.lessons |= lesson.keep(self._book, line, check)

    def _shown(self, cited: list[Cited]) -> list[Timeline]:
        """The timelines of the cited sessions, and of the others that the judge was asked about."""
        sessions = sorted({*(episode.event.session for episode in cited), *self._sessions})
        return list(map(self.episodes.timeline, sessions))

    def _repair(self, answer: Answer, cited: list[Cited]) -> None:
        """A repair that fails its check costs only itself."""
        if answer.wrong and answer.right and cited:
            try:
                named_repairs.accept(self._book, answer, cited)
            except Refusal as refusal:
                self._checked.refused.append((f"the repair of {answer.label}", str(refusal)))

    def _project_of(self, answer: Answer, cited: list[Cited]) -> Project | None:
        """None if the answer names nothing that is known by now."""
        if cited:
            return Project(cited[0].event.project)
        for name in answer.same:
            for lesson in self._standing.with_episode(name):
                return Project(lesson.evidence[0].project)
        return None

    def _in_one_project(self, cited: list[Cited], answer: Answer) -> list[Cited]:
        """A lesson about the machine may be named by an episode of any project."""
        own = next((episode.event.project for episode in cited if episode.name in answer.cited), "")
        return [episode for episode in cited if answer.scope == "machine" or own in ("", episode.event.project)]

    def _target(self, answer: Answer, cited: list[Cited], project: Project) -> Target:
        """Those that it names, its own if it was given before, and those that the rules made of its episodes.

        Also one of the judge's that had these episodes and is gone, since what the user deleted stays deleted.
        """
        found = [self._standing.named(name, project) for name in answer.same]
        for episode in cited:
            for lesson in self._standing.with_episode(episode.name):
                known = self._standing.entry_of(lesson)
                if not self._is_anothers(answer, lesson, known):
                    found.append(([lesson], known))
        lessons = {lesson.id: lesson for some, _ in found for lesson in some}
        entries = [known for _, known in found if known]
        return Target(list(lessons.values()), max(entries, key=self._claim_to_live_on, default=None))

    def _claim_to_live_on(self, known: KnownEntry) -> tuple[bool, bool, bool]:
        return self._standing.is_locked(known), known.is_users_word, known.is_judged

    def _is_anothers(self, answer: Answer, lesson: Lesson, known: KnownEntry | None) -> bool:
        """Another answer made the lesson, and its entry stands."""
        is_own = lesson.words.key.endswith(answer.id) or About.ANSWER.of(answer.id, "made", lesson.id) in self._flags
        return lesson.is_cited and bool(known and known.is_live) and not is_own

    def _words(self, answer: Answer, cited: list[Cited], target: Target) -> Words:
        given = AnswerWords(answer, cited, target, self._shown(cited))
        if target.known and self._standing.is_locked(target.known):
            return given.as_they_stand()
        words = given.checked() if self._may_reword(answer, target.known, given.is_said) else given.as_they_stand()
        words, faults = given.with_its_keys(words)
        self._checked.refused += [(f"a key of {answer.label}", fault) for fault in faults]
        if (words.kind, words.source) == ("learning", "user") and given.is_said:
            try:
                return self._unless_too_wide(given.with_its_check(words), target)
            except Refusal as refusal:  # A Check that fails costs only itself.
                self._checked.refused.append((f"the Check of {answer.label}", str(refusal)))
        return words

    def _unless_too_wide(self, words: Words, target: Target) -> Words:
        """A Check that its review has replaced does not come back."""
        for lesson in target.lessons:
            if check_reviews.was_too_wide(lesson, words.check, self._book.flags()):
                return replace(words, check=(self._book.lessons.find(lesson.id) or lesson).words.check)
        return words

    def _may_reword(self, answer: Answer, known: KnownEntry | None, is_said: bool) -> bool:
        """What the user said takes a quote to reword. An answer that is given again undoes no later one."""
        if not known:
            return bool(answer.lesson)
        is_repeated = known.is_judged and About.ANSWER.of(answer.id) in self._flags
        return bool(answer.lesson) and not is_repeated and (is_said or not known.is_users_word)

    def _retire(self, answer: Answer) -> None:
        cited, mark = self.episodes.find(answer.cited), About.ANSWER.of(answer.id)
        project = Project(cited[0].event.project) if cited else self._project
        lessons, known = self._standing.named(answer.name, project)
        if mark in self._flags or (known and not known.is_live):
            return
        if not known or (answer.cited and not cited):
            self._checked.unknown.append(answer.label)
            return
        if feedback_text.is_named_by(answer) or self._feedback_behind(answer, cited, project):
            raise Refusal(NO_CHANGE)
        if said := _taken_back_with(answer, cited, known):
            self._checked.taken_back[mark] = said
        elif self._standing.is_locked(known):
            raise Refusal("the user wrote, edited or approved it")
        self._check_the_cause(answer, cited, known, lessons)
        self._checked.retired.append((known, one_line(redacted(answer.why), 160), mark))

    def _check_the_cause(self, answer: Answer, cited: list[Cited], known: KnownEntry, lessons: list[Lesson]) -> None:
        """What the judge has let stand before, it retires only for something that came later."""
        if not known.is_judged and (not known.is_users_word or self._has_unread_evidence(lessons)):
            return
        later = [episode for episode in cited if episode.event.time > known.evidence[0].time]
        if not later or (known.is_users_word and not quoted(answer, later)):
            raise Refusal("it cites nothing later that takes it back")

    def _has_unread_evidence(self, lessons: list[Lesson]) -> bool:
        read_until = self._book.judge_progress.read_until
        return any(item.time > read_until(item.session) for lesson in lessons for item in lesson.evidence)


def _as_evidence(answer: Answer, cited: list[Cited]) -> list[Cited]:
    """The cited calls, and the prompts that are quoted or that name a standing lesson."""
    with_a_quote = quoted(answer, cited)
    return [episode for episode in cited if episode.call or episode in with_a_quote or episode.name in answer.same]


def _taken_back_with(answer: Answer, cited: list[Cited], known: KnownEntry) -> str:
    """The quoted prompt in which the user took their advice back. Empty if there is none."""
    if not (known.is_users_word and known.evidence):
        return ""
    said = quoted(answer, [episode for episode in cited if episode.event.time > known.evidence[-1].time])
    return said[-1].event.text if said else ""

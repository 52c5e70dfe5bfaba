"""Checks each answer, and puts what passes into the ledger. Hold the writer's lock, and settle afterwards."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from self_improve.events.event import IMPORT, Event
from self_improve.judge import checks
from self_improve.judge.answers import Answer, Answers, Refusal
from self_improve.judge.evidence import Cited, Episodes
from self_improve.judge.requests import Requests, Target
from self_improve.judge.standing_lessons import Standing
from self_improve.learn import entry_values
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.change import RULE_LENGTH
from self_improve.store.ledger.flags import About, Subject
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Lesson, Words
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language.stance import stance
from self_improve.text.redaction.redact import MASK
from self_improve.text.shell import safety

_LONGEST = 400


@dataclass
class Checked:
    lessons: set[int] = field(default_factory=set)
    """The ids of those that were added, joined or reworded."""
    retired: list[tuple[KnownEntry, str, Subject]] = field(default_factory=list)
    """Each with the reason, and with the flag to set once its entry is changed."""
    taken_back: dict[Subject, str] = field(default_factory=dict)
    """By the flag of one of those: the user's later words."""
    refused: list[tuple[str, str]] = field(default_factory=list)
    """What the answer said, and the check that it failed."""
    for_good: list[Subject] = field(default_factory=list)
    """Flags that keep those refused, once the output that they may have echoed is out of sight."""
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
        for apply, items in ((self._lesson, answers.lessons), (self._retire, answers.retire)):
            for answer in items:
                try:
                    if self._flags.get(About.ANSWER.of(answer.id, "refused")):
                        raise Refusal("it was refused before")
                    apply(answer)
                except Refusal as refusal:
                    self._checked.for_good.append(About.ANSWER.of(answer.id, "refused"))
                    self._checked.refused.append((answer.label, str(refusal)))
        return self._checked

    def _lesson(self, answer: Answer) -> None:
        cited = self._in_one_project(self.episodes.find(dict.fromkeys(answer.same, "") | answer.cited), answer)
        named = [
            seen for name in answer.same for lesson in self._standing.with_episode(name) for seen in lesson.evidence[:1]
        ]
        if not cited and not named:
            self._checked.unknown.append(answer.label)
            return
        marks = [About.ANSWER.of(answer.id, episode.name, int(bool(episode.fix))) for episode in cited] or [
            About.ANSWER.of(answer.id)
        ]
        if all(mark in self._flags for mark in marks):
            return
        is_repeated = About.ANSWER.of(answer.id) in self._flags
        target = self._target(answer, cited, Project(cited[0].event.project if cited else named[0].project))
        quoted = _quoted(answer, cited)
        is_said, cited = (
            bool(quoted),
            [episode for episode in cited if episode.call or episode in quoted or episode.name in answer.same],
        )
        words = self._words(answer, cited, target, is_said, is_repeated)
        if words.kind == "learning" and words.source == "user" and is_said:
            words = self._with_a_check(answer, words, cited, target)
        for lesson in self._requests.make(answer, words, cited, target):
            self._checked.lessons.add(lesson)
            marks.append(About.ANSWER.of(answer.id, "made", lesson))
        for mark in (*marks, About.ANSWER.of(answer.id)):
            self._book.set_flag(mark, True)

    def _in_one_project(self, cited: list[Cited], answer: Answer) -> list[Cited]:
        """A lesson about the machine may be named by an episode of any project."""
        own = next((episode.event.project for episode in cited if episode.name in answer.cited), "")
        return [episode for episode in cited if answer.scope == "machine" or own in ("", episode.event.project)]

    def _target(self, answer: Answer, cited: list[Cited], project: Project) -> Target:
        """Those that it names, its own if it was given before, and those that the rules made of its episodes.

        Also one of the judge's that had these episodes and is gone, since what the user deleted stays deleted.
        """
        found = [self._standing.named(name, project) for name in answer.same]
        for lesson in (lesson for episode in cited for lesson in self._standing.with_episode(episode.name)):
            known = self._standing.entry_of(lesson)
            if not (lesson.is_cited and known and known.is_live) or self._is_own(answer, lesson):
                found.append(([lesson], known))
        lessons = {lesson.id: lesson for some, _ in found for lesson in some}
        entries = [known for _, known in found if known]
        best = max(
            entries,
            key=lambda known: (self._standing.is_locked(known), known.is_users_word, known.is_judged),
            default=None,
        )
        return Target(list(lessons.values()), best)

    def _is_own(self, answer: Answer, lesson: Lesson) -> bool:
        """The answer made it, when it was given before."""
        return lesson.words.key.endswith(answer.id) or About.ANSWER.of(answer.id, "made", lesson.id) in self._flags

    def _words(self, answer: Answer, cited: list[Cited], target: Target, is_said: bool, is_repeated: bool) -> Words:
        """Of these only the sentences, the Source and the scope count."""
        known = target.known
        is_protected = known is not None and (self._standing.is_locked(known) or (known.is_users_word and not is_said))
        if is_protected or not answer.lesson or (is_repeated and known and known.is_judged):
            return _as_they_stand(target)
        if answer.quotes and not is_said:
            raise Refusal("its quote is in none of the prompts that it cites")
        if not is_said and not any(episode.call for episode in cited) and not (known and known.entry.kind == "error"):
            raise Refusal("it cites no failure, and quotes no prompt")
        standing = known.lesson.words.source if known and known.lesson else ""
        source = standing or (
            "user" if is_said and any(episode.event.tool != IMPORT for episode in cited) else "inferred"
        )
        is_refusal = any(episode.is_refusal for episode in cited) and not is_said
        folder = (
            answer.folder.strip("`* ").removeprefix("./").strip("/").rstrip(".") if answer.scope == "project" else ""
        )
        where = f"In `{folder}/`: " if folder and folder not in answer.lesson else ""
        summary, fix = (_sentence(text) for text in (where + answer.lesson, "" if is_refusal else answer.fix))
        line = f"{summary} {fix}".strip()
        self._check(line, cited, target, is_said, is_refusal)
        is_error = known.entry.kind == "error" if known else not is_said
        return replace(
            cited[0].sighting() if cited else target.lessons[0].words,
            kind="error" if is_error else "learning",
            title=entry_values.title(fix or summary) if is_error else "",
            summary=summary if is_error else line,
            fix=fix if is_error else "",
            line=line,
            rule=next((text for text in (line, fix) if len(text) <= RULE_LENGTH), ""),
            source=source,
            everywhere=answer.scope == "machine",
            paths=one_line(redacted(f"{folder}/**"), 200) if folder else "",
            check="",
            quotes_output=False,
            is_unsafe=any(_repeats_an_unsafe_fix(line, lesson.words) for lesson in target.lessons),
        )

    def _check(self, line: str, cited: list[Cited], target: Target, is_said: bool, is_refusal: bool) -> None:
        if len(line) > _LONGEST or MASK in line:
            raise Refusal("it holds a secret" if MASK in line else f"it is over {_LONGEST} characters long")
        trusted, outputs = self._sources(cited, target, is_refusal)
        checks.of_names(line, trusted, outputs)
        checks.of_prose(line, [episode.event.text for episode in cited if not episode.call], outputs, is_said)

    def _with_a_check(self, answer: Answer, words: Words, cited: list[Cited], target: Target) -> Words:
        """One that fails costs only itself. With none given, the one that stands stays, unless the words are new."""
        known = target.known
        if known and self._standing.is_locked(known):
            return words
        if not answer.check:
            is_same = known and known.lesson and stance(words.summary).repeats(stance(known.entry.summary))
            return replace(words, check=known.lesson.words.check) if known and known.lesson and is_same else words
        check, prompts = (
            one_line(redacted(answer.check), 1000),
            [episode.event.text for episode in cited if not episode.call],
        )
        try:
            checks.of_a_check(check, self._sources(cited, target, is_refusal=False)[0], prompts)
        except Refusal as refusal:
            self._checked.refused.append((f"the Check of {answer.label}", str(refusal)))
            return words
        return replace(words, check=check)

    def _sources(self, cited: list[Cited], target: Target, is_refusal: bool) -> tuple[list[str], list[str]]:
        """The texts that a lesson may take a name from, and the output that it may not."""
        own = {episode.event.session for episode in cited}
        timelines = list(map(self.episodes.timeline, sorted({*own, *self._sessions})))
        calls = [call for timeline in timelines for call in timeline.calls]
        outputs = [line for call in calls if call.event.session in own for line in call.event.output.split("\n")]
        outputs += [line for timeline in timelines for line in timeline.outputs]
        trusted = [prompt.text for timeline in timelines for prompt in timeline.prompts.values()]
        if is_refusal:  # What the agent did next may be the way round.
            trusted += [_typed(episode.call.event) for episode in cited if episode.call]
        else:
            trusted += [f"{call.cwd} {_typed(call.event)}" for call in calls]
            trusted += [
                lesson.words.fix if lesson.words.quotes_output else lesson.words.line or lesson.words.rule
                for lesson in target.lessons
            ]
        return trusted, outputs

    def _retire(self, answer: Answer) -> None:
        cited, mark = self.episodes.find(answer.cited), About.ANSWER.of(answer.id)
        lessons, known = self._standing.named(answer.name, Project(cited[0].event.project) if cited else self._project)
        if mark in self._flags or (known and not known.is_live):
            return
        if not known or (answer.cited and not cited):
            self._checked.unknown.append(answer.label)
            return
        since = known.evidence[-1].time if known.evidence else float("inf")
        said = (
            _quoted(answer, [episode for episode in cited if episode.event.time > since]) if known.is_users_word else []
        )
        if said:
            self._checked.taken_back[mark] = said[-1].event.text
        elif self._standing.is_locked(known):
            raise Refusal("the user wrote, edited or approved it")
        is_new = any(
            item.time > self._book.judge_progress.read_until(item.session) for one in lessons for item in one.evidence
        )
        if known.is_judged or (known.is_users_word and not is_new):
            later = [episode for episode in cited if episode.event.time > known.evidence[0].time]
            if not later or (known.is_users_word and not _quoted(answer, later)):
                raise Refusal("it cites nothing later that takes it back")
        self._checked.retired.append((known, one_line(redacted(answer.why), 160), mark))


def _quoted(answer: Answer, cited: list[Cited]) -> list[Cited]:
    """A prompt is evidence only with a quote from it."""
    return [
        episode
        for episode in cited
        if not episode.call and any(checks.is_quoted(quote, episode.event.text) for quote in answer.quotes)
    ]


def _as_they_stand(target: Target) -> Words:
    known = target.known
    if known and known.lesson:
        return known.lesson.words
    if not known:
        raise Refusal("it has no words, and names no standing lesson")
    entry = known.entry
    where = "" if not known.project_name else str(known.workspace.base)
    return Words(project=where, kind=entry.kind, title=entry.title, summary=entry.summary, everywhere=not where)


def _sentence(text: str) -> str:
    text = one_line(redacted(text), _LONGEST + 1)
    return text + "." if text[-1:].isalnum() or text.endswith(("`", ")")) else text


def _typed(call: Event) -> str:
    return f"{call.tool} {call.tool.replace('__', ' ')} {call.text}"


def _repeats_an_unsafe_fix(line: str, old: Words) -> bool:
    """The rules can tell from the error that a fix overrode a safeguard, where its words don't show that."""
    come = (old.facts.get("change") or {}).get("come", "")
    return old.is_unsafe and not safety.is_unsafe(old.fix) and come.partition("=")[0] in line

"""The words that one answer gives its lesson, once they have passed the checks."""

from __future__ import annotations

from dataclasses import replace

from self_improve.events.event import IMPORT, Event
from self_improve.judge import answer_keys, checks
from self_improve.judge.answers import Answer, Refusal
from self_improve.judge.evidence import Cited
from self_improve.judge.lesson_requests import Target
from self_improve.judge.timeline import Timeline
from self_improve.learn import entry_values
from self_improve.store.ledger.change import RULE_LENGTH
from self_improve.store.ledger.lesson import Words
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language.stance import stance
from self_improve.text.redaction.redact import MASK
from self_improve.text.shell import safety

LONGEST = 400


def quoted(answer: Answer, cited: list[Cited]) -> list[Cited]:
    """The cited prompts that the answer quotes. A prompt is evidence only with a quote from it."""
    prompts = [episode for episode in cited if not episode.call]
    return [prompt for prompt in prompts if any(checks.is_quoted(quote, prompt.event.text) for quote in answer.quotes)]


class AnswerWords:
    """Builds and checks what a lesson says and where it holds. `Requests` chooses the episode that is its example."""

    def __init__(self, answer: Answer, cited: list[Cited], target: Target, timelines: list[Timeline]) -> None:
        """`timelines` are those of the cited sessions, and of the others that the judge was shown."""
        self._answer, self._cited, self._target, self._timelines = answer, cited, target, timelines
        self._prompts = [episode.event.text for episode in cited if not episode.call]
        self.is_said = bool(quoted(answer, cited))
        """The user said it, as a quote shows."""
        self._is_refusal = not self.is_said and any(episode.is_refusal for episode in cited)

    def as_they_stand(self) -> Words:
        """For an answer that only adds evidence."""
        known = self._target.known
        if not known and (waiting := [lesson for lesson in self._target.lessons if lesson.is_judged]):
            return waiting[0].words
        if not known:
            raise Refusal("it has no words, and names no standing lesson")
        if known.lesson:
            return known.lesson.words
        entry, project = known.entry, str(known.workspace.base) if known.project_name else ""
        return Words(project=project, kind=entry.kind, title=entry.title, summary=entry.summary, everywhere=not project)

    def checked(self) -> Words:
        """The answer's own words. Raises `Refusal` if they fail a check."""
        self._check_the_evidence()
        summary, fix = self._sentences()
        line = f"{summary} {fix}".strip()
        self._check_the_line(line)
        if not fix and not self.is_said and (trap := self._known_trap()):
            summary, fix, line = trap.summary, trap.fix, trap.line
        example = self._cited[0].sighting() if self._cited else self._target.lessons[0].words
        words = replace(example, kind="learning", title="", summary=line, fix="", line=line, check="")
        if self._is_about_an_error():
            words = replace(words, kind="error", title=entry_values.title(fix or summary), summary=summary, fix=fix)
        folder = self._answer.package
        return replace(
            words,
            rule=next((text for text in (line, fix) if len(text) <= RULE_LENGTH), ""),
            source=self._source(),
            everywhere=self._answer.scope == "machine",
            paths=one_line(redacted(f"{folder}/**"), 200) if folder else "",
            quotes_output=False,
            is_unsafe=any(_repeats_an_unsafe_fix(line, lesson.words) for lesson in self._target.lessons),
        )

    def with_its_check(self, words: Words) -> Words:
        """With no Check given, the one that stands stays, unless the words are new. Raises `Refusal` for a bad one."""
        known = self._target.known
        if self._answer.check:
            check = one_line(redacted(self._answer.check), 1000)
            checks.of_a_check(check, self._trusted(), self._prompts)
            return replace(words, check=check)
        if known and known.lesson and stance(words.summary).repeats(stance(known.entry.summary)):
            return replace(words, check=known.lesson.words.check)
        return words

    def with_its_keys(self, words: Words) -> tuple[Words, list[str]]:
        """Also returns why any key is left out. With no sound key given, those that stand stay."""
        feedback = [event.text for shown in self._timelines for event in shown.events if event.kind == "feedback"]
        sound, faults = answer_keys.checked(self._answer, self._trusted(), feedback)
        standing = next((lesson.words.keys for lesson in self._target.lessons if lesson.words.keys), "")
        return replace(words, keys=sound or standing), faults

    def _check_the_evidence(self) -> None:
        if self.is_said:
            return
        if self._answer.quotes:
            raise Refusal("its quote is in none of the prompts that it cites")
        known = self._target.known
        if not any(episode.call for episode in self._cited) and not (known and known.entry.kind == "error"):
            raise Refusal("it cites no failure, and quotes no prompt")

    def _check_the_line(self, line: str) -> None:
        if MASK in line:
            raise Refusal("it holds a secret")
        if len(line) > LONGEST:
            raise Refusal(f"it is over {LONGEST} characters long")
        outputs = self._outputs()
        checks.of_names(line, self._trusted(), outputs)
        checks.of_prose(line, self._prompts, outputs, self.is_said)

    def _is_about_an_error(self) -> bool:
        known = self._target.known
        return known.entry.kind == "error" if known else not self.is_said

    def _sentences(self) -> tuple[str, str]:
        """The summary and the fix. A refusal has no fix, since that would be the way round it."""
        summary, folder = self._answer.lesson, self._answer.package
        if folder and folder not in summary:
            summary = f"In `{folder}/`: {summary}"
        return sentence(summary), "" if self._is_refusal else sentence(self._answer.fix)

    def _known_trap(self) -> Words | None:
        """The rules' words, which say what to do, if all cited failures are one known trap, as a long `sleep` is."""
        causes = {episode.call.failure.cause for episode in self._cited if episode.call and episode.call.failure}
        if [cause.nature for cause in causes] != ["trap"]:
            return None
        words = next(episode for episode in self._cited if episode.call and episode.call.failure).sighting()
        return words if words.fix and not words.quotes_output else None

    def _source(self) -> str:
        """Rewording changes no entry's Source."""
        known = self._target.known
        if known and known.lesson and known.lesson.words.source:
            return known.lesson.words.source
        is_of_a_session = any(episode.event.tool != IMPORT for episode in self._cited)
        return "user" if self.is_said and is_of_a_session else "inferred"

    def _trusted(self) -> list[str]:
        """The texts that a lesson may take a command or a path from."""
        texts = [prompt.text for timeline in self._timelines for prompt in timeline.prompts.values()]
        if self._is_refusal:  # What the agent did next may be the way round.
            return texts + [_typed(episode.call.event) for episode in self._cited if episode.call]
        for timeline in self._timelines:
            texts += [f"{call.cwd} {_typed(call.event)}" for call in timeline.calls]
        # A variable that an error asks for is no command, and the rules name it too.
        failures = (episode.call.failure for episode in self._cited if episode.call)
        texts += [failure.subject for failure in failures if failure and failure.cause.name == "variable"]
        return texts + [_without_output(lesson.words) for lesson in self._target.lessons]

    def _outputs(self) -> list[str]:
        """The lines that a lesson may take nothing from."""
        sessions, lines = {episode.event.session for episode in self._cited}, list[str]()
        for timeline in self._timelines:
            lines += timeline.outputs
            for call in timeline.calls:
                if call.event.session in sessions:
                    lines += call.event.output.split("\n")
        return lines


def sentence(text: str) -> str:
    text = one_line(redacted(text), LONGEST + 1)
    return text + "." if text[-1:].isalnum() or text.endswith(("`", ")")) else text


def _typed(call: Event) -> str:
    return f"{call.tool} {call.tool.replace('__', ' ')} {call.text}"


def _without_output(words: Words) -> str:
    return words.fix if words.quotes_output else words.line or words.rule


def _repeats_an_unsafe_fix(line: str, old: Words) -> bool:
    """The rules can tell from the error that a fix overrode a safeguard, where its words don't show that."""
    come = (old.facts.get("change") or {}).get("come", "")
    return old.is_unsafe and not safety.is_unsafe(old.fix) and come.partition("=")[0] in line

"""Checks what the judge says about a line of an instruction file. All that passes is only a proposal for the user."""

from __future__ import annotations

import re
from dataclasses import replace

from self_improve.audit.gone_paths import Paths
from self_improve.audit.instruction_files import FileLine
from self_improve.judge import checks
from self_improve.judge.answers import LineAnswer, Refusal
from self_improve.judge.evidence import Cited, Episodes
from self_improve.judge.line_questions import Files
from self_improve.judge.standing_lessons import Standing
from self_improve.store.entries.workspace import Project
from self_improve.store.ledger.judged_lines import JudgedLine
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.instructions import mentions, rules
from self_improve.text.language.terms import terms
from self_improve.text.redaction.redact import MASK, redact
from self_improve.text.shell import safety

_LONGEST_EDIT = 200


class LineChecker:
    def __init__(self, book: Ledger, project: Project, episodes: Episodes) -> None:
        self._book, self._project, self._episodes = book, project, episodes
        self._files, self._standing = Files(project.root), Standing(book)

    def apply(self, answer: LineAnswer) -> FileLine | None:
        """Keeps an answer that passes, and returns its line. None if the line or its episodes are unknown by now."""
        at = self._line(answer.line)
        cited = [one for one in self._episodes.find(answer.cited) if one.event.project == self._project.root]
        if not at or (answer.kind == "misleads" and answer.cited and not cited):
            return None
        if any(one.event.kind == "feedback" for one in cited):
            raise Refusal("it rests on a stranger's words")
        judged = JudgedLine(self._project.root, at.name, "broken" if answer.kind == "rule" else answer.kind)
        by_kind = {"misleads": self._misleads, "conflicts": self._conflicts, "stale": self._stale, "rule": self._rule}
        checked = by_kind[answer.kind](judged, answer, at, cited)
        is_new = all((one.line, one.kind) != (at.name, "broken") for one in self._book.judged_lines.of(judged.project))
        if is_new or answer.kind != "rule":  # A Check that its review has narrowed or dropped does not come back.
            self._book.judged_lines.put(checked)
        return at

    def _line(self, name: str) -> FileLine | None:
        return self._files.instructions.by_name.get(name.strip(" []"))

    def _misleads(self, judged: JudgedLine, answer: LineAnswer, at: FileLine, cited: list[Cited]) -> JudgedLine:
        failures = [one for one in cited if one.call]
        if not failures or any(one.is_refusal for one in failures):
            raise Refusal("it cites no failure that the line could have caused")
        named = {*terms(" ".join([at.line.words] if at.line.is_code else mentions.SPAN.findall(at.line.paragraph)))}
        if not any(named.intersection(terms(one.event.text)) for one in failures):
            raise Refusal("no call that it cites has a command or a path of the line")
        calls = [call.event.text for one in failures for call in one.timeline.calls]
        outputs = [output for one in failures for output in one.timeline.outputs]
        judged = replace(judged, calls=" ".join(one.event.id for one in failures))
        return _with_its_words(judged, answer, at, [*calls, *self._advice()], outputs)

    def _conflicts(self, judged: JudgedLine, answer: LineAnswer, at: FileLine, cited: list[Cited]) -> JudgedLine:
        other, (lessons, known) = (
            self._line(answer.other),
            self._standing.named(answer.other.strip(" []"), self._project),
        )
        said = next((lesson for lesson in lessons if lesson.words.source == "user"), None)
        if other and other.line.paragraph != at.line.paragraph:
            name, words = other.name, other.line.paragraph
        elif known and known.is_standing:
            name, words = known.entry.id, known.entry.summary
        elif said:  # It comes from this very reply, and has no entry yet.
            name, words = said.evidence[0].event, said.words.summary
        else:
            raise Refusal("it conflicts with no other line, and with no standing advice of the user's")
        return _with_its_words(replace(judged, other=name), answer, at, [words], [])

    def _stale(self, judged: JudgedLine, answer: LineAnswer, at: FileLine, cited: list[Cited]) -> JudgedLine:
        path, paths = answer.old.strip("` "), Paths(self._files.tree)
        if path not in paths.missing(at) or self._files.tree.ignores(paths.places_of(at, path)):
            raise Refusal("it names no path of the line that is missing")
        return replace(judged, old=path)

    def _rule(self, judged: JudgedLine, answer: LineAnswer, at: FileLine, cited: list[Cited]) -> JudgedLine:
        check = one_line(redacted(answer.check), 1000)
        trusted = [f"{other.line.words} run" for other in at.file.lines]  # `pnpm lint` is also `pnpm run lint`.
        checks.of_a_check(check, trusted, [rules.said_by(at.line)])
        return replace(judged, check=check)

    def _advice(self) -> list[str]:
        return [known.entry.summary for known in self._standing.entries(self._project) if known.is_standing]


def _with_its_words(
    judged: JudgedLine, answer: LineAnswer, at: FileLine, trusted: list[str], outputs: list[str]
) -> JudgedLine:
    """Each command and path of the reason and of the edit stands in the file, in a call or in the user's words."""
    why, old, new = one_line(redacted(answer.why), 200), answer.old, answer.new
    trusted = [*trusted, *(other.line.words for other in at.file.lines)]
    if not why:
        raise Refusal("it gives no reason")
    if old and (old not in at.line.text or old == new):
        raise Refusal("the words that it would replace are not in the line")
    if len(new) > _LONGEST_EDIT or not new.isprintable() or re.search(r"<!--|-->|(?<!\S)@\S", new):
        raise Refusal("its edit is not a short piece of plain text")
    if MASK in f"{why} {new}" or redact(new) != new or (safety.is_unsafe(new) and not safety.is_unsafe(old)):
        raise Refusal("its edit holds a secret or an unsafe step")
    edited = f"`{new.partition(' #')[0].replace('`', ' ')}`" if new.strip() and _is_in_code(old, at) else new
    for words in (why, edited.replace(" && ", "` `") if old else ""):
        checks.of_names(words, trusted, outputs)
        checks.of_prose(words, trusted, outputs, is_the_users=judged.kind == "conflicts")
    return replace(judged, why=why if why.endswith(".") else f"{why}.", old=old, new=new if old else "")


def _is_in_code(part: str, at: FileLine) -> bool:
    before = at.line.text.partition(part)[0] if part else ""
    return " #" not in before if at.line.is_code else before.count("`") % 2 == 1

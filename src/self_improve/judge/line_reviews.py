"""Has the judge read what its own Check for a written rule would have stopped, before the rule counts as broken."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, partial

from self_improve.audit.broken import Breaches, Rule
from self_improve.judge import check_reviews, checks
from self_improve.judge.answers import Refusal, Review
from self_improve.judge.consent import Recipient
from self_improve.judge.line_questions import Files
from self_improve.judge.timeline import Timeline, name_of
from self_improve.learn.dry_run import Stop
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.judged_lines import JudgedLine
from self_improve.store.ledger.ledger import Ledger
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.instructions import rules


def may_be_due(book: Ledger, root: str) -> bool:
    """Told without reading any file."""
    flags = book.flags()
    return any(flags.get(About.CHECK_REVIEW.of(one.line, one.check)) is False for one in book.judged_lines.of(root))


def _due(book: Ledger, files: Files) -> list[Rule]:
    flags = book.flags()
    return [rule for rule in files.rules(book) if flags.get(rule.review) is False]


def _name(rule: Rule) -> str:
    return name_of("check", f"{rule.at.name} {rule.check}")


def _breaches(book: Ledger, files: Files, wanted: list[Rule]) -> list[list[Stop]]:
    breaches = Breaches(book, files.tree, files.root)
    return [breaches.among(rule, run) for rule, run in zip(wanted, breaches.dry_runs(wanted), strict=True)]


def questions(book: Ledger, files: Files, recipient: Recipient) -> list[str]:
    """The text about each Check that is due, in the form of `check_reviews`."""
    due, timeline_of = _due(book, files), cache(partial(Timeline.for_a_recipient, book, recipient))
    texts = (
        check_reviews.question(
            _name(rule),
            f"{rule.at.line.heading}: {rules.said_by(rule.at.line) or rule.at.line.words}",
            rule.check,
            stops,
            timeline_of,
        )
        for rule, stops in zip(due, _breaches(book, files, due), strict=True)
    )
    return list(filter(None, texts))


def apply(book: Ledger, files: Files, review: Review) -> tuple[str, str] | None:
    """The rule's place and what became of its Check. None if no such Check is due."""
    rule = next((rule for rule in _due(book, files) if _name(rule) == review.name), None)
    if not rule:
        return None
    (stops,) = _breaches(book, files, [rule])
    right, wrong = check_reviews.sorted_out(stops, review)
    book.set_flag(rule.review, True)
    if check_reviews.stands(right, wrong, review):
        return rule.at.where, "stands"
    try:
        check, outcome = _narrower(book, files, rule, review.check, wrong), "is narrowed"
    except Refusal as refusal:
        check, outcome = "", f"is dropped: {refusal}"
    book.judged_lines.put(JudgedLine(files.root, rule.at.name, "broken", check=check))
    return rule.at.where, outcome


def _narrower(book: Ledger, files: Files, rule: Rule, given: str, wrong: list[Stop]) -> str:
    """The Check that was given, which is reviewed in turn. Raises `Refusal` unless it spares the wrong stops."""
    check, narrowed = one_line(redacted(given), 1000), About.WIDE_CHECK.of(rule.at.name)
    if not check or narrowed in book.flags():
        raise Refusal("it stops calls that do not break the rule")
    book.set_flag(narrowed, True)
    trusted = [
        rule.check,
        *(other.line.words for other in rule.at.file.lines),
        *(book.commands(stop.session) for stop in wrong),
    ]
    checks.of_a_check(check, trusted, [])
    (stops,) = _breaches(book, files, [replace(rule, check=check)])
    if not {stop.call_id for stop in wrong}.isdisjoint(stop.call_id for stop in stops):
        raise Refusal("the narrower Check still stops a call that does not break the rule")
    return check

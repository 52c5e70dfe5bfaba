from dataclasses import asdict

import click

from self_improve.commands import repair_views, review_items, review_views
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.drain import drain
from self_improve.drain.workers import Workers
from self_improve.events import clock
from self_improve.recall import brief, views
from self_improve.recall.catalog import KnownEntry
from self_improve.recall.repairs import KnownRepair
from self_improve.reflect import judge_changes
from self_improve.report import one_call, one_lesson
from self_improve.store.entries import manual
from self_improve.store.ledger import ledger
from self_improve.store.problem import Problem
from self_improve.store.state import pending
from self_improve.text.excerpt import one_line
from self_improve.text.language.plurals import count

_SHOWN = 3


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("asked", nargs=-1, required=True, metavar="ID|WORDS...")
@json_option
@click.pass_obj
def show(here: Here, asked: tuple[str, ...], as_json: bool) -> None:
    """Tell all about one lesson: its words, the calls behind it, why it was kept, where it is served, if it helped.

    Any part of an ID will do, if only one entry has it. Given a call's id, or a few WORDS of a command or of a
    prompt, it tells what became of that, and why. It also takes the name of a repair, and any id in `review`.

    WORDS are looked up in this project's last 60 days. `why` is another name for this command.
    """
    words = " ".join(asked).split()
    if not words:
        raise click.UsageError("Give an id, or a few words of a command.")
    if len(words) == 1 and (repair := here.find_repair(words[0])):
        _of_a_repair(repair, as_json)
    elif len(words) == 1 and manual.matching(here.for_reading, words[0]):
        _of_a_lesson(here, here.find(words[0]), as_json)
    elif len(words) == 1 and review_items.matching(here, words[0]):
        _of_an_item(review_items.named(here, words[0]), as_json)
    else:
        _of_calls(here, words, as_json)


def _of_an_item(item: review_items.Item, as_json: bool) -> None:
    if as_json:
        print_json(review_views.record(item))
    else:
        review_views.in_full(item)


def _of_a_lesson(here: Here, known: KnownEntry, as_json: bool) -> None:
    with ledger.reading() as book:
        account, entry = one_lesson.account(book, known, here.project, here.checkout, _SHOWN), known.entry
    if as_json:
        print_json(views.record(known) | asdict(account))
        return
    say(f"{entry.id}  {path(entry.file)}:{entry.line}")
    say(f"  {account.text}\n")
    say(f"Kept:    {account.why}")
    say("Served:  " + "\n         ".join(account.served))
    say(f"Helped:  {account.helped}")
    if account.calls:
        some = f"; {len(account.calls)} of them" if len(account.calls) < len(known.evidence) else ""
        say(f"Seen:    {count(len(known.evidence), 'time')} in {count(known.sessions, 'session')}{some}")
        say("\n".join(f"  {line}" for sample in account.calls for line in sample.lines()))


def _of_a_repair(known: KnownRepair, as_json: bool) -> None:
    if as_json:
        print_json(repair_views.record(known))
        return
    say(f"{known.repair.name}  {one_line(known.text, 300)}\n")
    proved_at = known.repair.proved_at
    say(f"Kept:    Its fix last worked on {clock.day(proved_at)}." if proved_at else "Kept:    It is built in.")
    say(f"Helped:  {count(known.calls, 'call')} repaired in this project")
    for entry in known.entries:
        say(f"Lesson:  {entry.entry.id}  {one_line(brief.words(entry), 200)}")
    if known.objection:
        say(f"It is not in force: {known.objection}.")


def _of_calls(here: Here, words: list[str], as_json: bool) -> None:
    is_drained = pending.is_drained()
    with ledger.reading() if is_drained else ledger.scratch_copy() as book:
        if not is_drained:
            judge_changes.catch_up(book, lambda _: False)
            drain.learn(book, Workers())
        explanations = one_call.explanations(book, words, here.project.root)
    if not explanations:
        raise Problem(
            f"No entry, call or prompt here has `{' '.join(words)}`. The hooks may not have seen it, or its session "
            "is too old. `self-improve-hook recall TERM` searches the lessons' words."
        )
    if as_json:
        print_json(list(map(asdict, explanations)))
        return
    for explanation in explanations[:_SHOWN]:
        say(f"{explanation.day}  {explanation.text}")
        outcome = (
            f"Learned as {explanation.entry}"
            if explanation.entry
            else "Not learned yet"
            if explanation.candidate
            else "Not learned"
        )
        say(f"  {outcome}. {explanation.why}")
        if explanation.candidate:
            say(f"  `self-improve-hook approve {explanation.candidate}` keeps it.")
    if len(explanations) > _SHOWN:
        say(f"And {len(explanations) - _SHOWN} more. Give more words, or --json.")
    if not any(explanation.entry or explanation.candidate for explanation in explanations[:_SHOWN]):
        say('If there is a lesson in it, `self-improve-hook log "SENTENCE"` keeps that.')

import sys

import click

from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.recall import brief
from self_improve.reflect import changes, lesson_edits
from self_improve.store.problem import Problem
from self_improve.text.excerpt import redacted


@click.command()
@click.argument("entry_id", metavar="ID")
@click.option("--text", metavar="TEXT", help="The whole lesson, as the agent is to get it. [default: open $EDITOR]")
@click.pass_obj
def edit(here: Here, entry_id: str, text: str | None) -> None:
    """Reword a lesson for good. Its hint and its rule follow, and its evidence stays.

    The lesson may have 240 characters. Its Check is compiled anew, unless it is a guard's. If an agent runs this, the
    entry becomes `inferred`, and its rule stays as it was.
    """
    if text is None:
        old = brief.words(here.find(entry_id))
        if not sys.stdin.isatty():
            raise click.UsageError("Give the new words with --text.")
        text = click.edit(f"{old}\n")
        if text is None or text.split() in ([], old.split()):
            say("Nothing changed.")
            return
    reword(here, entry_id, text)


def checked(text: str) -> str:
    words = " ".join(text.split())
    if not 0 < len(words) <= brief.LONGEST:
        fault = f"That has {len(words)} characters, and an agent gets {brief.LONGEST}" if words else "That is empty"
        raise Problem(f"{fault}. Say it in one sentence; nothing changed.")
    return redacted(words)


def reword(here: Here, entry_id: str, text: str) -> None:
    words = checked(text)
    with changes.writing() as book:
        known = here.find(entry_id, book)
        remarks = lesson_edits.reword(book, known, words, here.checkout, by_the_user=not here.is_an_agent)
        remarks += [
            f"{other.entry.id} still has the old words. Edit or mute it too." for other in here.twins(known, book)
        ]
    for line in (f"{known.entry.id} now says: {words}", *remarks):
        say(line)

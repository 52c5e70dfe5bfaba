import sys

import click

from self_improve.commands import decisions, review_items, review_prompt, review_views
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.commands.review_items import Item

_PAGE = 10


@click.command()
@click.option("--accept", multiple=True, metavar="ID", help="Accept this one without being asked, as `approve` does.")
@click.option("--text", metavar="TEXT", help="With one --accept: in these words.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject this one without being asked, as `reject` does.")
@click.option("--dismiss-rest", is_flag=True, help="Dismiss all that is not accepted or rejected here, shown or not.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="The best N. [default: 10; with --json, all]")
@click.option("--all", "everything", is_flag=True, help="All at once, with the candidates that you dismissed.")
@json_option
@click.pass_obj
def review(
    here: Here,
    accept: tuple[str, ...],
    text: str | None,
    reject: tuple[str, ...],
    dismiss_rest: bool,
    limit: int | None,
    everything: bool,
    as_json: bool,
) -> None:
    """Decide on what waits for you here, the best first: proposals, unsafe fixes, candidates and old decisions.

    At a terminal it asks for your answers. Elsewhere, give an item's id to `approve` or `reject`.

    At the question, `y 1 3-5` approves, `n 2` rejects, `r 2` rewords, `s 2` shows why, `m` shows more, `d` dismisses
    the rest, and Enter leaves it waiting. Four characters of an id will do.

    Proven lessons that are held back come first, then guards and edits, other proposals, what you said, failures with
    no fix, and old decisions. Dismissing approves and ends nothing, and an item returns only with new evidence. A
    conflict or a lost lesson stays until you answer it.
    """
    if text is not None and len(accept) != 1:
        raise click.UsageError("--text goes with one --accept.")
    if dismiss_rest and limit:
        raise click.UsageError("--dismiss-rest spares only what --accept and --reject name. Leave --limit out.")
    if accept or reject or dismiss_rest:
        rest = review_items.waiting(here) if dismiss_rest else []
        decided = decisions.decide_by_id(here, accept, reject, text)
        if dismiss_rest:
            decisions.dismiss(here, [item for item in rest if item.id not in decided])
        return
    items = review_items.waiting(here, with_dismissed=everything)
    page = limit or (len(items) if everything or as_json else _PAGE)
    if as_json:
        print_json([review_views.record(item) for item in items[:page]])
    elif not items:
        say("Nothing waits for you here.")
    elif sys.stdin.isatty():
        review_prompt.ask(here, items, page)
    else:
        _list(items, page)


def _list(items: list[Item], page: int) -> None:
    for item in items[:page]:
        review_views.in_the_list(item)
    say(f"\n{len(items) - page} more wait behind these." if page < len(items) else "")
    say("Decide with `self-improve-hook approve ID` or `reject ID`. `show ID` tells what is behind one.")
    say("`self-improve-hook approve ID --text SENTENCE` keeps a lesson in your own words.")
    say("`self-improve-hook review --dismiss-rest` dismisses all that still waits, until there is new evidence.")

from itertools import islice

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.recall import catalog, search, selection, views
from self_improve.text.excerpt import one_line


@click.command()
@click.argument("terms", nargs=-1, required=True)
@click.option("--all", "everything", is_flag=True, help="Include retired, expired and other projects' entries.")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="Show this many.")
@json_option
@click.pass_obj
def recall(here: Here, terms: tuple[str, ...], everything: bool, limit: int, as_json: bool) -> None:
    """Search the entries for TERMS, best match first.

    A term scores 5 as the id, 2 in the summary, and 1 elsewhere. Text outside entries is searched too.
    """
    words = " ".join(terms).lower().split()
    if not words:
        raise click.UsageError("Give at least one term to search for.")
    found = catalog.load(here.existing(as_json), here.today)
    overruled = selection.settled(catalog.servable(found.known, here.project)).overruled
    winners = {loser: winner.entry.id for loser, winner in overruled.items()}
    matches = search.search(found.known, words, here.project)
    shown = [match for match in matches if everything or not match.excluded]
    loose = list(islice(search.loose_lines(found.documents, words), limit))
    if as_json:
        records = [_record(match, winners.get(match.known)) for match in shown[:limit]]
        print_json(records + [{"id": None, "file": file, "line": at, "summary": text} for file, at, text in loose])
        return
    _print_heading(words, len(shown), {} if everything else search.tally(matches))
    for match in shown[:limit]:
        _print(match, winners.get(match.known), here)
    if loose:
        say("Outside any entry:")
    for file, number, text in loose:
        say(f"    {path(file)}:{number}: {one_line(text, 200)}")


def _print_heading(words: list[str], shown: int, hidden: dict[str, int]) -> None:
    reasons = ", ".join(f"{number} {reason}" for reason, number in hidden.items())
    excluded = f" ({sum(hidden.values())} excluded: {reasons}; --all shows them)" if hidden else ""
    matches = f"{shown} match(es)" if shown else "no matches"
    say(f'recall: {matches} for "{" ".join(words)}"{excluded}')


def _record(match: search.Match, winner: str | None) -> dict[str, object]:
    found = {"score": match.score, "excluded": match.excluded or None, "overruled_by": winner}
    return views.record(match.known) | found


def _print(match: search.Match, winner: str | None, here: Here) -> None:
    known, entry = match.known, match.known.entry
    source, verified, scope = (
        value or "unknown" for value in (entry.source, entry.get("verified"), entry.get("scope"))
    )
    flags = {
        " STALE": entry.days_stale(here.today),
        " EXPIRED": entry.is_expired(here.today),
        " OTHER-PROJECT": not known.applies_in(here.project),
        f" OVERRULED by {winner}": winner,
        " | verify before use": source in ("unknown", "inferred"),
    }
    marks = "".join(mark for mark, applies in flags.items() if applies)
    status = entry.status or "unknown"
    say(f"[{match.score}] {entry.id} {status} | source={source} verified={verified} | scope={scope}{marks}")
    # The second dialect's scripts expect the content alone.
    fix = "" if entry.dialect == "fields" else "(Its fix waits in `review`.)" if known.is_withheld else entry.fix
    say(f"    {entry.summary} {fix}".rstrip())

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.recall import search, search_cache
from self_improve.recall.search import Listing
from self_improve.text.excerpt import one_line


@click.command()
@click.argument("terms", nargs=-1, required=True)
@click.option("--all", "everything", is_flag=True, help="Include retired, expired and other projects' entries.")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="Show this many.")
@json_option
@click.pass_obj
def recall(here: Here, terms: tuple[str, ...], everything: bool, limit: int, as_json: bool) -> None:
    """Search the entries for TERMS, best match first."""
    words = " ".join(terms).lower().split()
    if not words:
        raise click.UsageError("Give at least one term to search for.")
    cache = search_cache.opened(here.existing(as_json), here.project, here.today)
    matches = search.search(cache.rows, words)
    shown = [match for match in matches if everything or not match.excluded]
    best = [(match, cache.listing(match.number)) for match in shown[:limit]]
    loose = cache.loose_lines(words, limit)
    if as_json:
        records = [_record(match, listing) for match, listing in best]
        print_json(records + [{"id": None, "file": file, "line": at, "summary": text} for file, at, text in loose])
        return
    hidden = {} if everything else search.tally(matches)
    reasons = ", ".join(f"{number} {reason}" for reason, number in hidden.items())
    excluded = f" ({sum(hidden.values())} excluded: {reasons}; --all shows them)" if hidden else ""
    say(f'recall: {f"{len(shown)} match(es)" if shown else "no matches"} for "{" ".join(words)}"{excluded}')
    for match, listing in best:
        _print(match, listing, here)
    if loose:
        say("Outside any entry:")
    for file, number, text in loose:
        say(f"    {path(file)}:{number}: {one_line(text, 200)}")


def _record(match: search.Match, listing: Listing) -> dict[str, object]:
    found = {"score": match.score, "excluded": match.excluded or None, "overruled_by": listing.overruled_by}
    return listing.record | found


def _print(match: search.Match, listing: Listing, here: Here) -> None:
    entry = listing.entry
    source, verified, scope = (
        value or "unknown" for value in (entry.source, entry.get("verified"), entry.get("scope"))
    )
    flags = {
        " STALE": entry.days_stale(here.today),
        " EXPIRED": entry.is_expired(here.today),
        " OTHER-PROJECT": not listing.applies,
        f" OVERRULED by {listing.overruled_by}": listing.overruled_by,
        " | verify before use": source in ("unknown", "inferred"),
    }
    marks = "".join(mark for mark, applies in flags.items() if applies)
    status = entry.status or "unknown"
    say(f"[{match.score}] {entry.id} {status} | source={source} verified={verified} | scope={scope}{marks}")
    # The second dialect's scripts expect the content alone.
    fix = "" if entry.dialect == "fields" else "(Its fix waits in `review`.)" if listing.is_withheld else entry.fix
    say(f"    {entry.summary} {fix}".rstrip())

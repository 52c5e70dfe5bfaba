from typing import Any

import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, path, print_json, say
from self_improve.drain import drain, intake
from self_improve.recall import catalog, logged_again
from self_improve.store.disk import config, locks
from self_improve.store.entries import edits, manual, workspace
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.entry import CATEGORIES, PRIORITIES, SOURCES, as_date
from self_improve.store.ledger import ledger
from self_improve.store.problem import Refused
from self_improve.store.state import projects
from self_improve.text.excerpt import code, redacted

_LIMIT = 20_000
_KINDS = ("error", "feature", "learning", *CATEGORIES)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[KIND] SUMMARY")
@click.option("--fix", "--action", default="", help="What to do about it.")
@click.option("--context", default="", help="What was happening.")
@click.option("--command", default="", help="The command that failed. With --error, it makes the fix a hint.")
@click.option("--error", default="", help="The line of output that tells the cause.")
@click.option("--category", type=click.Choice(CATEGORIES), default="insight", help="Of a learning.")
@click.option("--priority", type=click.Choice(PRIORITIES), default="medium")
@click.option("--area", default="", help="Such as frontend, tests or infra.")
@click.option("--source", type=click.Choice(SOURCES), help="[default: user; inferred when an agent runs this]")
@click.option("--scope", type=click.Choice(["project", "global"]), default="project", show_default=True)
@click.option("--paths", default="", help="Comma-separated globs that it applies to.")
@click.option("--expires", default="", metavar="YYYY-MM-DD")
@click.option("--supersedes", default="", metavar="ID", help="The entry that this one replaces.")
@json_option
@click.pass_obj
def log(here: Here, /, words: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Write an entry by hand. One sentence, in quotes, is enough.

    KIND is learning (the default), error, feature, or a category: correction, insight, knowledge_gap, best_practice.
    If an entry says the same already, this counts as a recurrence of that one.

    A failure that is learned later counts for a logged error with the same cause and fix.
    """
    kind, summary = _kind_and_summary(words)
    _check(summary, given)
    if here.is_an_agent and config.values(here.project.root)["confirm"]:
        raise Refused(
            "The user confirms each new entry. Offer them the sentence: they keep it with the skill's `teach`."
        )
    if here.is_an_agent and here.is_in_a_private_session:
        raise Refused("This session is private, so nothing was written. The user can keep it with the skill's `teach`.")
    texts = {name: redacted(value or "", _LIMIT) for name, value in (given | {"summary": summary}).items()}
    place = workspace.for_machine(here.project) if given["scope"] == "global" and not here.base else here.for_writing
    old_id = given["supersedes"]
    if old_id:  # Beside the entry that it replaces, and only if that one can be changed.
        place, old = manual.find(here.existing(), old_id)
        edits.with_status(old, "superseded")
        old_id = texts["supersedes"] = old.id
    draft = _draft(here, kind, texts)
    with locks.writer(), ledger.writing() as book:
        found = catalog.load(here.for_reading, book=book).known
        if repeated := logged_again.entry_for(draft, found, here.project):
            logged_again.count(book, repeated, draft, here.project, intake.latest_session(here.project.root))
            book.set_due(here.project.root, True)
            drain.commit_learned(book)
            entry = repeated.entry
        else:
            taken = {known.entry.id for known in found} | book.lessons.entry_ids()
            entry = manual.add(place, draft, str(here.today), config.values(here.project.root)["dialect"], taken)
            catalog.vouch(book, entry)
            projects.remember(here.project.root)
    if old_id:
        note = f"{here.today} by {entry.id}"
        manual.change([place], old_id, lambda old: edits.with_status(old, "superseded", note), None)
    if as_json:
        print_json({"id": entry.id, "file": entry.file, "line": entry.line})
    else:
        say(f"{entry.id}: {'counted again' if repeated else 'logged'} at {path(entry.file)}:{entry.line}")


def _kind_and_summary(words: tuple[str, ...]) -> tuple[str, str]:
    if len(words) == 1 and words[0] not in _KINDS:
        return "learning", words[0]
    if len(words) != 2 or words[0] not in _KINDS:
        raise click.UsageError(f"Give one sentence, in quotes. Before it may stand a KIND: {', '.join(_KINDS)}.")
    return words[0], words[1]


def _check(summary: str, given: dict[str, Any]) -> None:
    if not summary.strip():
        raise click.UsageError("SUMMARY is empty. Say in one line what was learned.")
    if any(len(text or "") > _LIMIT for text in (summary, *given.values())):
        raise click.UsageError(f"A value may have {_LIMIT} characters at most. Shorten it; nothing was written.")
    if given["expires"] not in ("", "never") and not as_date(given["expires"]):
        raise click.UsageError("--expires takes a date as YYYY-MM-DD, or `never`.")
    if given["paths"] and given["scope"] == "global":
        raise click.UsageError("--paths needs the project scope. Leave one of the two out.")


def _draft(here: Here, kind: str, texts: dict[str, str]) -> Draft:
    category, kind = (kind, "learning") if kind in CATEGORIES else (texts["category"], kind)
    is_global = texts["scope"] == "global"
    metadata = {
        "Source": texts["source"] or ("inferred" if here.is_an_agent else "user"),
        "Scope": "global" if is_global else here.project.scope,
        "Project-Id": "" if is_global else here.project.ids[0],
        "Command": texts["command"] and code(texts["command"], _LIMIT),
        "Verified": str(here.today),
        **{name.title(): texts[name] for name in ("paths", "expires", "supersedes")},
    }
    return Draft(
        kind=kind,
        title=category if kind == "learning" else " ".join(texts["summary"].split()[:8])[:70],
        status="resolved" if texts["fix"] and kind != "feature" else "pending",
        error=texts["error"] and code(texts["error"], _LIMIT),
        metadata=metadata,
        **{name: texts[name] for name in ("summary", "context", "fix", "priority", "area")},
    )

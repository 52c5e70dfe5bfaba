import click

from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.store.disk import lines
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.text.redaction.redact import redact

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also those that were decided, and other projects'.")
@json_option
@click.pass_obj
def proposals(here: Here, everything: bool, as_json: bool) -> None:
    """List the proposals that wait in this project, with their diffs. To decide on them, use `review`."""
    with ledger.reading() as book:
        found = list(book.journal.proposals().values()) if everything else book.journal.waiting(here.project.root)
    if as_json:
        print_json(list(map(record, found)))
        return
    for proposal in found:
        show(proposal)
    any_waits = any(proposal.status == "waiting" for proposal in found)
    say("\nDecide with `self-improve-hook approve ID` or `reject ID`." if any_waits else "No proposal waits here.")


def record(proposal: Proposal) -> dict[str, object]:
    names = ("id", "kind", "title", "status", "reason", "rule", "evidence", "risk", "confidence", "pattern_key")
    facts = {name: getattr(proposal, name) for name in names}
    edit = proposal.edit
    return facts | {
        "entry": proposal.entry_id or None,
        "target": edit.file or None,
        "diff": redact(lines.diff(edit)),
        "reversible": True,
    }


def show(proposal: Proposal) -> None:
    click.secho(f"\n{proposal.id}  ", bold=True, nl=False)
    say(proposal.title)
    say(f"  {proposal.status}" + (f": {proposal.reason}" if proposal.reason else ""))
    say(f"  risk {proposal.risk}, reversible, confidence {proposal.confidence:.2f}, Pattern-Key {proposal.pattern_key}")
    if proposal.evidence:
        between = "\n    " if proposal.kind == "guard" or proposal.finding else ", "
        say(f"  evidence: {between.join(proposal.evidence)}")
    show_diff(lines.diff(proposal.edit), "  ")


def show_edit(edit: Edit) -> None:
    """Only the line that changes."""
    show_diff("\n".join(sign + line for sign, line in (("-", edit.old), ("+", edit.new)) if line), "    ")


def show_diff(diff: str, indent: str = "") -> None:
    for line in diff.split("\n") if diff else ():
        say(indent + line, colour=_COLOURS.get(line[:1]))

from contextlib import suppress
from pathlib import Path

import click

from self_improve.audit import run
from self_improve.audit.project_tree import ProjectTree
from self_improve.audit.run import Audited
from self_improve.commands import proposals
from self_improve.commands.here import Here
from self_improve.commands.output import json_option, print_json, say
from self_improve.drain import drain, intake
from self_improve.recall import catalog
from self_improve.reflect import changes
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.problem import Busy, Refused
from self_improve.store.state import index
from self_improve.text.language.plurals import count

_OFFERS = {"mend": "makes this edit", "guard": "sets this guard"}


@click.command()
@json_option
@click.pass_context
def audit(context: click.Context, as_json: bool) -> None:
    """Find the lines of this project's instruction files that mislead the agent, are stale, get broken, or conflict.

    It changes no file of the project, and exits 1 if it finds any. With no history, as in CI, it finds the stale lines
    and the conflicts.

    --json lists kind, file, line, count, proposal, id, title, text, evidence and diff.
    """
    tree = ProjectTree(Path(context.obj.checkout))
    if tree.refusal:
        raise tree.refusal
    audited = findings(context.obj, tree)
    for message in audited.unread:
        say(message, err=True)
    if as_json:
        print_json(list(map(_record, audited.findings)))
    else:
        for proposal in audited.findings:
            _show(proposal)
        say(f"audit: {count(len(audited.findings), 'finding')} in {count(audited.files, 'instruction file')}")
        if audited.findings:
            say("`self-improve-hook reject ID` dismisses one.")
    if audited.findings or audited.unread:
        context.exit(1)


def findings(here: Here, tree: ProjectTree) -> Audited:
    """They are saved for `review` and `approve`, unless the ledger cannot be written now."""
    with suppress(Busy, Refused, OSError):
        with changes.writing() as book:
            intake.from_all_pending(book)
            drain.settle(book)
            audited = _of(book, here, tree)
        index.invalidate_all()
        return audited
    with ledger.scratch_copy() as book:
        intake.from_all_pending(book)
        drain.refresh(book)
        return _of(book, here, tree)


def _of(book: Ledger, here: Here, tree: ProjectTree) -> Audited:
    entries = [known for known in catalog.load(here.for_reading, book=book).known if known.applies_in(here.project)]
    return run.audit(book, here.project, tree, entries)


def _record(proposal: Proposal) -> dict[str, object]:
    found = proposal.finding
    assert found
    return {
        "kind": found.kind,
        "file": found.file,
        "line": found.line,
        "count": found.count,
        "proposal": proposal.id if proposal.kind in _OFFERS else None,
        "id": proposal.id,
        "title": proposal.title,
        "text": found.text,
        "evidence": proposal.evidence,
        "diff": proposals.record(proposal)["diff"],
    }


def _show(proposal: Proposal) -> None:
    assert proposal.finding
    click.secho(f"{proposal.id}  ", bold=True, nl=False)
    say(proposal.title)
    if proposal.kind != "mend":
        say(f"    > {proposal.finding.text}")
    for line in proposal.evidence:
        say(f"    {line}")
    proposals.show_edit(proposal.edit)
    if proposal.kind in _OFFERS:
        say(f"    `self-improve-hook approve {proposal.id}` {_OFFERS[proposal.kind]}.")
    say()

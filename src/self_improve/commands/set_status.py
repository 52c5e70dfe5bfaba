import click

from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.events import clock
from self_improve.store.entries import edits, manual
from self_improve.store.entries.entry import SECTIONS, STATUSES, Entry, known_status
from self_improve.store.problem import Problem
from self_improve.text.excerpt import redacted


@click.command("set-status")
@click.argument("entry_id", metavar="ID")
@click.argument("status")
@click.option("--note", default="", help="Why; written under the status.")
@click.option("--resolution", default="", help="What was done; adds a Resolution block.")
@click.option("--commit", default="", help="The commit or pull request; adds a Resolution block.")
@click.option("--line", type=int, help="Of several entries with this id, the one at this line.")
@click.pass_obj
def set_status(
    here: Here, entry_id: str, status: str, note: str, resolution: str, commit: str, line: int | None
) -> None:
    """Change an entry's status, and no other byte of its file."""
    wanted = known_status(status)
    if not wanted:
        raise Problem(f'"{status}" is no status. Use one of {", ".join(STATUSES)}.')

    def change(entry: Entry) -> str:
        has_block = entry.dialect == SECTIONS and bool(resolution or commit)
        why = note if has_block else " ".join(filter(None, (note, resolution, commit)))
        text = edits.with_status(entry, wanted, f"{here.today} {redacted(why)}" if why else "")
        block = {"Resolved": clock.stamp(clock.now()), "Commit/PR": redacted(commit), "Notes": redacted(resolution)}
        return edits.with_resolution(entry, text, block) if has_block else text

    say(f"{manual.change(here.existing(), entry_id, change, line).id}: status {wanted}")

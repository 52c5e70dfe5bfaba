import click

from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.recall import brief
from self_improve.recall.repairs import KnownRepair
from self_improve.reflect import changes, lesson_edits
from self_improve.store.state import index, repairs
from self_improve.text.excerpt import one_line
from self_improve.text.repairs.kinds.table import PATTERNS


@click.command()
@click.argument("entry_id", metavar="ID")
@click.option("--undo", is_flag=True, help="Serve it again, and put its rule back.")
@click.pass_obj
def mute(here: Here, entry_id: str, undo: bool) -> None:
    """Keep a lesson from your agent: no brief, hint, rule or guard, however often it recurs. The entry stays.

    That stops its repair too. In place of an ID, give the name of one repair, as `repairs` lists it.

    In your own workspace it writes a Muted field. In a project's, it holds on this machine alone.
    """
    if repair := here.find_repair(entry_id):
        _of_a_repair(here, repair, undo)
        return
    with changes.writing() as book:
        known = here.find(entry_id, book)
        entry = known.entry
        if undo and not known.is_muted:
            say(f"{entry.id} is not muted.")
            return
        remarks = []
        for one in (known, *here.twins(known, book)):
            remarks += [] if one is known else [f"So is {one.entry.id}, which says the same."]
            remarks += lesson_edits.unmute(book, one) if undo else lesson_edits.mute(book, one, here.checkout)
    say(f"{'Unmuted' if undo else 'Muted'} {entry.id}: {one_line(brief.words(known), 200)}")
    for remark in (*remarks, *([] if undo else [f"`self-improve-hook mute {entry.id} --undo` brings it back."])):
        say(remark)


def _of_a_repair(here: Here, known: KnownRepair, undo: bool) -> None:
    name = known.repair.name
    repairs.log("unmuted" if undo else "muted", here.project.ids[0], name)
    index.invalidate_all()
    say(f"{'Unmuted' if undo else 'Muted'} the repair {name}: {one_line(known.text, 200)}")
    if name == PATTERNS:
        say("In Claude Code, that takes full effect with the next session.")
    if not undo:
        say(f"`self-improve-hook mute {name} --undo` brings it back.")

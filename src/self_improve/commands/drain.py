import click

from self_improve.commands.output import json_option, path, print_json, say
from self_improve.reflect.background import drain_and_reflect
from self_improve.store.disk import locks
from self_improve.text.language.plurals import count


@click.command()
@json_option
def drain(as_json: bool) -> None:
    """Learn now from what the hooks have seen. They do this themselves when a session starts, compacts or ends."""
    with locks.writer(seconds=locks.seconds_for_a_drain()):
        done = drain_and_reflect()
    if as_json:
        print_json({"events": done.events, "new_entries": [lesson.entry_id for lesson in done.filed.new]})
    else:
        say(f"drain: {count(done.events, 'new event')}, {count(len(done.filed.new), 'new entry', 'new entries')}")
        for lesson in done.filed.new:
            say(f"{lesson.entry_id} {lesson.words.summary} ({path(lesson.file)})")
    done.filed.raise_problems()

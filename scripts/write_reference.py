"""Writes docs/commands.md from the command line itself."""

import inspect
import textwrap
from pathlib import Path

import click

from self_improve.commands.cli import SECTIONS, cli
from self_improve.events.event import HOOKS
from self_improve.hosts import table

FILE = Path(__file__).parent.parent / "docs/commands.md"
OPENING = """# Commands

`scripts/write_reference.py` writes this page from `--help`.
[Settings](reference/settings.md#exit-codes) has the exit codes.

These options go before the command:
"""


def cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def options(command, context):
    records = filter(None, (it.get_help_record(context) for it in command.params if isinstance(it, click.Option)))
    rows = [f"| `{cell(names)}` | {cell(purpose)} |" for names, purpose in records]
    return ["| Option | Meaning |", "|---|---|", *rows, ""] if rows else []


def section(command, context):
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            inner = command.get_command(context, name)
            yield from section(inner, click.Context(inner, context, name))
        return
    name = context.command_path.partition(" ")[2]
    arguments = [piece for it in command.params for piece in it.get_usage_pieces(context)]
    yield from (f"### {name}", "", f"`{' '.join([context.command_path, *arguments])}`", "")
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        yield from (textwrap.fill(paragraph, 120, break_on_hyphens=False), "")
    yield from options(command, context)


def reference():
    top = click.Context(cli, info_name="self-improve-hook")
    lines = [OPENING, *options(cli, top)]
    for title, verbs in SECTIONS.items():
        lines += [f"## {title}", ""]
        for verb in verbs:
            command = cli.get_command(top, verb)
            lines += section(command, click.Context(command, top, verb))
    hooks = (
        f"{', '.join(f'`{hook}`' for hook in HOOKS)}. A host runs these with a JSON payload on standard input, and "
        f"they always exit 0. `--host` takes {', '.join(f'`{name}`' for name in table.NAMES)}; the default is "
        f"`{table.DEFAULT}`."
    )
    return "\n".join([*lines, "## Hooks", "", textwrap.fill(hooks, 120, break_on_hyphens=False), ""])


if __name__ == "__main__":
    FILE.write_text(reference(), "utf-8")

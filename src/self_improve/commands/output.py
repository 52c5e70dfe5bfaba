"""What the commands share in how they print."""

from __future__ import annotations

import json
import shutil
import sys

import click

from self_improve.store.disk import places
from self_improve.text.excerpt import clean

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=str))


def say(line: str = "", err: bool = False, colour: str | None = None) -> None:
    """Entries may come from a clone, so their text does not get to steer the terminal."""
    click.echo(click.style(clean(line), fg=colour) if colour else clean(line), err=err)


def to_the_edge(line: str) -> str:
    """On a terminal, a line that does not wrap."""
    from rich.cells import cell_len, set_cell_size

    width = shutil.get_terminal_size().columns
    return f"{set_cell_size(line, width - 1)}…" if sys.stdout.isatty() and cell_len(line) > width else line


def path(value: object) -> str:
    return places.shown(str(value))

"""Every command, option and setting that the bundled skill cites exists."""

import re
import shlex

import click
import pytest
from world import ROOT

from self_improve.commands.cli import cli
from self_improve.store.config import SETTINGS

TEXT = "\n".join(file.read_text() for file in sorted((ROOT / "hooks/skills").rglob("*.md")))
CITED = sorted(set(re.findall(r"(?m)(?:`|^)self-improve-hook ([^`\n]+)", TEXT)))


def test_the_citations_are_found():
    assert len(CITED) > 20


@pytest.mark.parametrize("line", CITED)
def test_the_command_line_takes_it(line, tmp_path):
    words = [str(tmp_path) if word == "PATH" else word for word in shlex.split(line)]
    command = cli
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), words.pop(0))
        assert command
    assert command.name != "config" or words[0] in SETTINGS
    command.make_context(command.name, words)  # It raises for an unknown option, a bad choice or a missing argument.

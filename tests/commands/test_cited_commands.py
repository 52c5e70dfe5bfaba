"""Every command, option, setting and page that the docs and the bundled skill cite exists."""

import re
import runpy
import shlex

import click
import pytest
from world import ROOT

from self_improve.commands.cli import VERBS, cli
from self_improve.store.disk.config import SETTINGS

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("hooks/skills/**/*.md")])
REFERENCE = ROOT / "docs/commands.md"
TEXT = "\n".join(page.read_text("utf-8") for page in PAGES if page != REFERENCE)
WHOLE = re.findall(r"`self-improve-hook ((?:[a-z]|--completion)[^`\n]*)", TEXT)
WHOLE += re.findall(r"(?m)^(?:\$ )?self-improve-hook ([a-z].*)", TEXT)
CITED = sorted({*WHOLE, *re.findall(rf"`((?:{'|'.join(VERBS)}) [^`\n]*--[^`\n]+)`", TEXT)})


def test_the_citations_are_found():
    assert len(CITED) > 60


@pytest.mark.parametrize("line", CITED)
def test_the_command_line_takes_it(line):
    words, command = shlex.split(line.partition(" | ")[0].partition(" > ")[0], comments=True), cli
    while isinstance(command, click.Group) and words and not words[0].startswith(("-", "[")):
        command = command.get_command(click.Context(command), words.pop(0))
        assert command
    options = {name: parameter for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    for word, value in zip(words, [*words[1:], ""], strict=False):
        if word.lstrip("[").startswith("--"):
            choices = getattr(options[word.strip("[]")].type, "choices", None)
            assert (
                not choices
                or not value.islower()
                or set(value.strip("[]").replace("\\", "").split("|")) <= set(choices)
            )
    named = [word for word in words if re.fullmatch("[a-z_]+", word)]
    assert command.name != "config" or not named or named[0] in SETTINGS


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8")) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings], anchor


def test_each_verb_and_setting_is_in_the_docs():
    assert [name for name in (*VERBS, *SETTINGS) if not re.search(rf"(?:`|hook ){name}\b", TEXT)] == []


def test_the_reference_is_what_the_command_line_says():
    reference = runpy.run_path(str(ROOT / "scripts/write_reference.py"))["reference"]()
    assert REFERENCE.read_text("utf-8") == reference, "run scripts/write_reference.py"

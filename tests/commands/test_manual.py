"""The `console` examples of each page run in order, and print what the page shows. There `…` stands for any text."""

import re
import shlex

import pytest
from sample_shop import with_a_history
from world import ROOT

PAGES = [page for page in sorted(ROOT.glob("docs/**/*.md")) if "```console" in page.read_text("utf-8")]
DIGEST = r"\b(?:[0-9a-f]{12}|(?<!-)[0-9a-f]{8}|(?<=runner-)[0-9a-f]{6})\b"
"""These depend on the project's path."""


def examples(page):
    for block in re.findall(r"(?s)```console\n(.*?)```", page.read_text("utf-8")):
        for example in re.split(r"(?m)^\$ self-improve-hook ", block)[1:]:
            command, _, shown = example.partition("\n")
            yield command, shown


def test_each_task_has_a_page_with_examples():
    assert {page.stem for page in PAGES} == {"start", "lessons", "mistakes", "team", "privacy", "lookup"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_they_show(user, page):
    with_a_history(user)
    if page.stem != "start":
        user.run("install", "--repairs")
        user.run("backfill")
    real_digests = {}
    for command, shown in examples(page):
        words = [real_digests.get(word, word) for word in shlex.split(command)]
        printed = user.run(*words, expect=int(command == "audit")).stdout
        pattern = re.sub(DIGEST, "([0-9a-f]+)", re.escape(shown).replace("\\-", "-"))
        match = re.fullmatch(pattern.replace("…\\\n", ".*?").replace("…", ".*?"), printed, re.DOTALL)
        assert match, f"{command} prints:\n{printed}"
        real_digests |= dict(zip(re.findall(DIGEST, shown), match.groups(), strict=True))

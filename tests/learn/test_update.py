"""A drain groups again only what a change can reach, and ends with the lessons that grouping everything gives."""

import sqlite3
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from self_improve.events.event import Event
from self_improve.hosts.claude.calls import fill_call
from self_improve.learn import failures, sighting_groups, statements
from self_improve.learn.update import update_lessons
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author
from self_improve.store.ledger.migrations.table import migrate
from self_improve.store.ledger.requests import Add, Reword

NO_YAML = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"
NO_PYTHON = ("python app.py", "bash: python: command not found")
NO_PYTEST = ("pytest t", "bash: pytest: command not found")
NO_FILE = ("cat src/cart.py", "cat: src/cart.py: No such file or directory")
SCRIPTS = [
    [NO_PYTHON],
    [NO_PYTHON, ("python3 app.py", "")],
    [NO_PYTHON, ("uv run python app.py", "")],
    [NO_PYTEST],
    [NO_PYTEST, ("uv run pytest t", "")],
    [("python3 app.py", NO_YAML)],
    [("python3 app.py", NO_YAML), ("uv run python3 app.py", "")],
    [("zq sync", "zq: asleep"), ("zq sync --wake", "")],
    [NO_FILE, ("cat lib/cart.py", "")],
    ["use tabs for indenting"],
    ["use tabs for indenting makefiles"],
    ["use tabs for indenting makefiles and shell scripts"],
    ["keep the footer short"],
    [],
]


def new_ledger():
    connection = sqlite3.connect(":memory:")
    migrate(connection)
    return Ledger(connection)


def sightings(number, project, script):
    events = []
    for at, step in enumerate(script):
        event = Event(project=project, cwd=project, session=f"s{number}", id=f"e{at}", time=1000.0 * number + at)
        if isinstance(step, str):
            return [statements.sighting(event.but(kind="prompt", cue="suspect", text=step), None)]
        fill_call(event, "Bash", {"command": step[0]}, "failure" if step[1] else "success", step[1])
        events.append(event)
    return failures.findings(events).sightings


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from(SCRIPTS)), min_size=4, max_size=16))
@pytest.mark.slow
def test_whatever_the_order_of_changes_the_lessons_are_those_of_all_sightings(changes):
    book = new_ledger()
    for number, script in changes:
        book.sightings.set_of_session(f"s{number}", sightings(number, f"/src/shop{number % 4 // 3}", script))
        update_lessons(book)
        found = [(lesson.key, lesson.words, lesson.evidence) for lesson in book.lessons.all()]
        wanted = [
            (group.key, group.best.alone(), group.evidence()) for group in sighting_groups.groups(book.sightings.all())
        ]
        assert sorted(found, key=str) == sorted(wanted, key=str)


def test_a_new_sighting_is_grouped_without_those_of_other_lessons(monkeypatch):
    book, grouped, groups = new_ledger(), [], sighting_groups.groups
    for number, script in enumerate([SCRIPTS[1], SCRIPTS[7], ["keep the footer short"], ["use tabs for indenting"]]):
        book.sightings.set_of_session(f"s{number}", sightings(number, "/src/shop", script))
    update_lessons(book)
    monkeypatch.setattr(sighting_groups, "groups", lambda some: grouped.append(some) or groups(some))
    for number, script in ((4, [NO_PYTHON]), (5, ["use tabs for indenting makefiles"]), (1, SCRIPTS[7])):
        book.sightings.set_of_session(f"s{number}", sightings(number, "/src/shop", script))
        update_lessons(book)
    assert [[seen.session for seen in some] for some in grouped] == [["s0", "s4"], ["s3", "s5"], []]


def test_a_late_fix_changes_a_lessons_key_and_not_its_id():
    book, seen = new_ledger(), []
    for script in ([NO_PYTEST], [NO_PYTEST, ("uv run pytest t", "")]):
        book.sightings.set_of_session("s0", sightings(0, "/src/shop", script))
        update_lessons(book)
        seen += book.lessons.all()
    before, after = seen
    assert before.id == after.id and before.key != after.key


def test_words_replace_only_those_of_the_same_or_a_lower_author():
    book, (words,) = new_ledger(), sightings(0, "/src/sh\udcffop", [NO_PYTHON])
    lesson, standing = book.lessons.apply(Add(words, Author.RULES)), []
    for number, author in enumerate("RULES JUDGE RULES JUDGE USER JUDGE RULES".split()):
        book.lessons.apply(Reword(lesson, replace(words, summary=str(number)), Author[author]))
        standing.append(book.lessons.get(lesson).words.summary)
    assert standing == list("0113444")
    assert book.lessons.get(lesson).words.project == "/src/sh\udcffop"

"""A kill or a full disk can tear the last line of any marker file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from self_improve.store.disk import markers
from self_improve.store.state import private, turns
from self_improve.store.state.turns import Turn

LINE = st.text("abc 123.é", min_size=1)


def tear(file, lost_bytes):
    file.write_bytes(file.read_bytes()[:-lost_bytes])


@given(before=st.lists(LINE), torn=LINE, after=st.lists(LINE), data=st.data())
def test_a_torn_line_neither_passes_for_whole_nor_swallows_the_next(tmp_path_factory, before, torn, after, data):
    file = tmp_path_factory.mktemp("state") / "marker"
    markers.append(str(file), *before, torn)
    tear(file, data.draw(st.integers(1, len(torn.encode()))))
    markers.append(str(file), *after)
    assert markers.lines(str(file)) == [*before, *after]
    assert markers.lines_and_gaps(str(file)) == [*before, None, *after]


def test_blank_lines_and_a_needless_nul_are_no_loss(tmp_path):
    file = tmp_path / "marker"
    file.write_bytes(b"\none 1\n\ntwo 2\n\0\nthree\n")
    assert markers.lines_and_gaps(str(file)) == ["one 1", "two 2", "three"]
    assert markers.rows(str(file), 2) == [["one", "1"], ["two", "2"]]


@pytest.mark.parametrize("text", ["", '{"a":', "[1]", "\0\0"])
def test_a_damaged_object_reads_as_empty(tmp_path, text):
    markers.replace(str(tmp_path / "marker"), text)
    assert markers.read_object(str(tmp_path / "marker")) == {}


def test_a_torn_turn_ends_the_consent_of_the_turn_before_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SELF_IMPROVE_HOME", str(tmp_path))
    turns.add("s", Turn(1, "aaaa", judge="work"))
    turns.add("s", Turn(2, "bbbb", judge="home"))
    tear(next(tmp_path.glob("state/logins/*")), 5)
    turns.add("s", Turn(3, "cccc", judge="work"))
    assert [(turn.time, turn.judge) for turn in turns.of("s")] == [(1, ""), (3, "work")]


def test_a_line_that_is_torn_after_its_time_does_not_end_a_private_span(tmp_path, monkeypatch):
    monkeypatch.setenv("SELF_IMPROVE_HOME", str(tmp_path))
    private.begin("s", 1, "variable")
    private.begin("s", 2, "command")
    tear(next(tmp_path.glob("state/private/*")), len("command\n"))
    assert private.spans("s") == [(1, float("inf"))]

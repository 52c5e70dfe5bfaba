"""The three-way merge of one file's text. test_teams.py has it under real git."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_versions import FILE, TITLE, fields, sections

from self_improve.store.entries import markdown
from self_improve.store.problem import Finding
from self_improve.team import conflicts, merge

either_dialect = pytest.mark.parametrize("entry", [sections, fields])


def merged(base, ours, theirs):
    return merge.merge(base, ours, theirs, FILE, conflicts.Markers())


def clean(base, ours, theirs):
    result = merged(base, ours, theirs)
    assert not result.conflicts
    return result.text


def entries(text):
    return markdown.parse(text, FILE).entries


@either_dialect
@pytest.mark.parametrize("base", ["", TITLE])
def test_new_entries_of_both_sides_stay_whole(entry, base):
    one, two = entry(1, "make is missing"), entry(2, "the port is taken")
    assert clean(base, TITLE + one, TITLE + two) == TITLE + one + two


@either_dialect
def test_edits_of_different_fields_merge_and_counts_take_the_higher(entry):
    base = TITLE + entry(1, "make is missing")
    ours = base.replace("medium", "high").replace(": 2\n", ": 10\n").replace("2026-03-02", "2026-03-04")
    theirs = base.replace("pending", "resolved").replace(": 2\n", ": 9\n").replace("2026-03-02", "2026-03-05")
    both = theirs.replace("medium", "high").replace(": 9\n", ": 10\n")
    assert clean(base, ours, theirs) == clean(base, theirs, ours) == both


def test_links_added_on_both_sides_join():
    base, ours, theirs = (sections(1, "x", extra=it) for it in ("", "- See Also: A\n", "- See Also: B\n"))
    assert clean(base, ours, theirs) == sections(1, "x", extra="- See Also: A, B\n")


@either_dialect
def test_one_field_changed_in_two_ways_is_a_conflict_of_that_line_alone(entry):
    base, ours, theirs = (entry(1, "make is missing", status) for status in ("pending", "resolved", "wont_fix"))
    result = merged(base, ours + entry(2, "ours"), theirs + entry(3, "theirs"))
    assert result.conflicts == ["ERR-20260302-001 was changed in two ways"]
    assert "<<<<<<< ours\n**Status**: resolved\n=======\n**Status**: wont_fix\n>>>>>>> theirs\n" in result.text
    assert result.text.endswith(entry(2, "ours") + entry(3, "theirs"))


@pytest.mark.parametrize("added", ["- Expires: {}\n", "\n### Suggested Fix\nUse {}.\n"])
def test_one_part_added_in_two_ways_is_a_conflict(added):
    result = merged(sections(1, "x"), *(sections(1, "x", extra=added.format(it)) for it in ("left", "right")))
    assert result.conflicts
    assert "left" in result.text and "right" in result.text


@either_dialect
def test_a_deletion_beats_a_count_but_not_an_edit(entry):
    one, two = entry(1, "make is missing"), entry(2, "the port is taken")
    assert clean(one + two, two, one.replace(": 2\n", ": 3\n") + two) == two
    result = merged(one + two, two, one.replace("pending", "resolved") + two)
    assert result.conflicts == ["ERR-20260302-001 was deleted on one side and edited on the other"]
    assert [it.status for it in entries(conflicts.sides(result.text).theirs)] == ["resolved", "pending"]
    assert conflicts.sides(result.text).ours.strip() == two.strip()


@either_dialect
def test_one_id_for_two_entries_is_renumbered_with_its_references(entry):
    ours = entry(1, "make is missing") + entry(2, "make again, see ERR-20260302-001")
    theirs = entry(1, "the port is taken") + entry(3, "that port again, see ERR-20260302-001.")
    first, second, moved, third = entries(clean("", ours, theirs))
    assert (first.id, moved.get("former-id"), moved.summary) == ("ERR-20260302-001", first.id, "the port is taken")
    assert moved.id != first.id
    assert second.summary.endswith(first.id)
    assert third.summary.endswith(moved.id + ".")


def test_an_id_that_one_side_had_twice_already_still_gives_way():
    found = entries(clean("", sections(1, "make is missing"), sections(1, "a port is taken") + sections(1, "no disk")))
    assert len({it.id for it in found}) == 3


def test_an_edit_does_not_land_on_a_namesake():
    base, theirs = sections(1, "the port is taken"), sections(1, "the port is taken", "resolved")
    result = merged(base, sections(1, "make is missing"), theirs)
    assert result.conflicts
    assert sections(1, "make is missing") in result.text


def test_two_people_who_merged_each_other_agree_afterwards():
    left, right = sections(1, "make is missing"), sections(1, "the port is taken")
    one, other = clean("", left, right), clean("", right, left)
    found = entries(clean(one, one + sections(2, "later"), other))
    assert sorted(it.summary for it in found) == ["later", "make is missing", "the port is taken"]
    assert len({it.id for it in found}) == 3


def test_text_outside_entries_merges_or_conflicts_as_text():
    one, two, old = sections(1, "a"), sections(2, "b"), "## Archive\n\nNothing yet.\n"
    base = f"{TITLE}Read me.\n\n{old}"
    ours, theirs = f"{TITLE}Read me first.\n\n{one}{old}", f"{TITLE}Read me.\n\n{two}{old}Ask Ann.\n"
    assert clean(base, ours, theirs) == f"{TITLE}Read me first.\n\n{one}{two}{old}Ask Ann.\n"
    result = merged(base, ours, theirs.replace("Read me.", "Skip me."))
    assert "<<<<<<< ours\nRead me first.\n=======\nSkip me.\n>>>>>>> theirs\n" in result.text
    assert [it.summary for it in entries(result.text)] == ["a", "b"]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_and_a_bom_are_ours(newline):
    def saved(text):
        return "\ufeff" + text.replace("\n", newline)

    one, two, three = (sections(number, words) for number, words in enumerate(("a", "b", "c"), 1))
    assert clean(one, saved(one + two), one + three) == saved(one + two + three)


def test_a_quoted_conflict_is_only_text_and_a_real_one_is_left_to_git():
    hunk = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
    base = sections(1, "x", extra=f"```\n{hunk}```\n")
    assert clean(base, base + sections(2, "a"), base + sections(3, "b")).startswith(base)
    with pytest.raises(Finding, match="earlier merge"):
        merged(TITLE, TITLE + hunk, TITLE + sections(1, "x"))


FATES = ("kept", "deleted by us", "deleted by them", "edited by us", "edited by them", "ours", "theirs")


@given(st.lists(st.tuples(st.sampled_from(FATES), st.sampled_from([sections, fields])), max_size=12), st.randoms())
def test_whatever_each_side_did_to_different_entries_stands(plan, random):
    base, ours, theirs, expected = [], [], [], []
    for number, (fate, entry) in enumerate(plan):
        old, new = entry(number, f"lesson {number}"), entry(number, f"lesson {number}", "resolved")
        base += [old] * (fate not in ("ours", "theirs"))
        ours += [new if fate == "edited by us" else old] * (fate not in ("theirs", "deleted by us"))
        theirs += [new if fate == "edited by them" else old] * (fate not in ("ours", "deleted by them"))
        expected += [new if "edited" in fate else old] * ("deleted" not in fate)
    if random.random() < 0.3:
        random.shuffle(theirs)
    result = clean(*(TITLE + "".join(side) for side in (base, ours, theirs)))
    assert sorted(result.splitlines()) == sorted((TITLE + "".join(expected)).splitlines())
    assert sorted(it.text for it in entries(result)) == sorted(it.text for it in entries("".join(expected)))


LINES = [*sections(1, "a").splitlines(), *fields(2, "b").splitlines(), "```", "<!--", "-->", "## Notes", " "]


@given(st.lists(st.sampled_from(LINES), max_size=25), st.data())
def test_no_line_that_either_side_added_is_lost_from_any_text(base, data):
    def edited(word):
        lines = list(base)
        start = data.draw(st.integers(0, len(lines)))
        lines[start : start + data.draw(st.integers(0, 3))] = data.draw(st.lists(st.sampled_from(LINES), max_size=4))
        lines.insert(data.draw(st.integers(0, len(lines))), word)
        return "\n".join(lines)

    try:
        result = merged("\n".join(base), edited("from-us"), edited("from-them"))
    except Finding as refusal:
        assert "unclosed" in str(refusal)
    else:
        assert "from-us" in result.text and "from-them" in result.text

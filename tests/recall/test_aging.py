"""Tiers, conflicts, the three briefs, the quick queries, and lessons that become global."""

import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from world import NO_PYTHON, User

from self_improve.store.state.index import Index
from self_improve.text.language import similar_sentences
from self_improve.text.language.stance import stance

TABS, SPACES = "Indent with tabs", "Indent with spaces"


def on(day, hour=12):
    return {"SELF_IMPROVE_NOW": f"2026-{day}T{hour:02}:00:00Z"}


def note(number, summary, day="0301", title="insight", **fields):
    metadata = "".join(f"- {name}: {value}\n" for name, value in fields.items())
    head = f"## [LRN-2026{day}-{number:03}] {title}\n**Status**: resolved\n"
    return f"{head}### Summary\n{summary}\n### Metadata\n{metadata}\n"


def tiers(user, day):
    return [entry["tier"] for entry in user.entries(**on(day))]


def test_a_lesson_cools_though_it_is_shown_and_use_warms_it_again(user):
    user.stumbles(2, **on("03-01"))
    assert tiers(user, "03-04") == ["hot"]
    session = user.session(**on("03-08"))
    assert "python3" in session.start()
    session.works("ls")
    session.end()
    assert tiers(user, "03-08") == ["warm"]
    assert tiers(user, "04-05") == ["warm"]
    user.works_daily("2026-03-02", 30)
    assert tiers(user, "04-05") == ["cold"]
    late = user.session(**on("04-05"))
    assert late.start() == ""
    assert len(user.json("recall", "python3", **on("04-05"))) == 1
    assert "python3" in user.session(**on("04-05")).fails("python a.py", NO_PYTHON)
    late.works("python3 b.py")
    late.end()
    assert tiers(user, "04-06") == ["hot"]
    assert len(user.json("status", "--digest", **on("04-06"))["to_hot"]) == 1


def test_the_users_word_does_not_age_and_the_brief_counts_the_cold(user):
    user.run("log", "correction", TABS, **on("01-01"))
    user.stumbles(3, "needs_runner", SELF_IMPROVE_AUTO_APPLY="0", **on("10-01"))
    user.works_daily("2026-10-02", 33)
    brief = user.brief(**on("11-05"))
    assert TABS in brief
    assert "1 more left out (1 cold)" in brief
    counted = user.json("status", "--tiers", **on("11-05"))
    assert (counted["hot"], counted["warm"], counted["cold"], counted["week"]["to_cold"]) == (1, 0, 1, 1)
    assert "Cold: 1 (1 idle)" in user.run("status", "--tiers", **on("11-05")).stdout


def test_each_smaller_brief_says_what_it_left_out(user):
    notes = [note(1, "Deploys go through bin/ship", "0310"), note(2, "Invoices are in cents", title="correction")]
    user.write("LEARNINGS.md", "".join([*notes, note(3, "Staging sleeps at night")]))
    told = user.brief(**on("03-10"))
    full, reduced, minimal = (
        user.json("status", "--brief", size, **on("03-10")) for size in ("full", "reduced", "minimal")
    )
    assert [len(it["brief"]) for it in (full, reduced, minimal)] == [3, 2, 1]
    assert full["text"] == told
    assert told.index("bin/ship") < told.index("Invoices")
    assert "reduced" in reduced["text"]
    assert "2 more left out (2 warm)" in minimal["text"]
    index = Index(str(next((user.state / "index").iterdir())))
    for smaller in (reduced, minimal):
        parts = index.get(f"brief:{smaller['size']}")
        lessons = [f"- {line}" for _, _, line in parts["lessons"]]
        assert "\n".join([*parts["opening"], *lessons, *parts["closing"]]) == smaller["text"]
    assert "3 more left out" in user.run("status", "--brief", "minimal", **on("03-20")).stdout


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ({"Scope": "project:shop"}, {"day": "0305", "Area": "backend"}),
        ({"Area": "backend"}, {"day": "0305"}),
        ({"day": "0305"}, {}),
        ({"Source": "user"}, {"day": "0305", "Scope": "project:shop", "Source": "inferred"}),
    ],
)
def test_the_loser_of_a_conflict_is_served_nowhere(user, winner, loser):
    user.write("LEARNINGS.md", note(1, TABS, **winner) + note(2, SPACES, **loser))
    session = user.session(**on("03-05"))
    brief = session.start()
    assert TABS in brief
    assert "spaces" not in brief + session.says("Should I indent this with spaces?")
    assert "OVERRULED" in user.run("recall", "spaces", **on("03-05")).stdout


def test_an_overruled_fix_gives_no_hint_here_and_still_does_elsewhere(user):
    user.stumbles(1)
    user.run("log", "correction", "Use python instead of python3")
    assert user.session().fails("python a.py", NO_PYTHON) == ""
    assert "python3" in user.session(user.new_project("blog")).fails("python a.py", NO_PYTHON)


def test_other_areas_and_lists_of_numbers_are_no_conflict(user):
    ports = "".join(note(10 + it, f"Worker {it} listens on port {8000 + it}") for it in range(5))
    user.write("LEARNINGS.md", note(1, TABS, Area="frontend") + note(2, SPACES, Area="backend") + ports)
    assert len(user.json("status", **on("03-02"))["brief"]) == 7


def test_a_clone_does_not_silence_the_user(user):
    user.run("log", "correction", TABS, "--scope", "global", **on("03-01"))
    user.write("LEARNINGS.md", note(1, SPACES, "0305", Source="user"), user.project / ".learnings")
    brief = user.brief(**on("03-05"))
    assert (TABS in brief, SPACES in brief) == (True, False)


@pytest.mark.parametrize(("answer", "kept", "dropped"), [("--accept", TABS, SPACES), ("--reject", SPACES, TABS)])
def test_a_tie_is_put_to_the_user(user, answer, kept, dropped):
    user.write("LEARNINGS.md", note(1, TABS) + note(2, SPACES))
    brief = user.brief(**on("03-02"))
    assert "Ask the user" in brief
    assert "\n- " not in brief
    (question,) = user.json("review", **on("03-02"))
    user.run("review", answer, question["id"], **on("03-02"))
    brief = user.brief(**on("03-02"))
    assert (f"- {kept}" in brief, dropped in brief) == (True, False)
    assert user.json("review", **on("03-02")) == []


WORDS = ["npm", "pnpm", "yarn", "tabs", "spaces", "lint", "build", "docs", "not", "before", ","]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join), max_size=12))
def test_the_short_cut_misses_no_pair(sentences):
    stances = list(dict.fromkeys(map(stance, sentences)))
    found = {frozenset(pair) for pair in similar_sentences.pairs(stances)}
    assert all({a, b} in found for a, b in combinations(stances, 2) if a.opposes(b) or a.repeats(b))


def test_sentences_that_share_common_words_are_not_all_compared():
    stances = [stance(f"Deploy service{number} with pnpm, never by hand") for number in range(3000)]
    assert list(similar_sentences.pairs(stances)) == []


def test_the_quick_queries(user):
    corrections = "".join(note(it, f"Table{it} is read-only", f"03{it:02}", "correction") for it in range(1, 13))
    user.write("LEARNINGS.md", corrections + note(20, TABS, "0312", Area="Frontend", Priority="high"))
    blog = user.new_project("blog")
    user.run("init", "local", cwd=blog)
    user.run("log", "insight", "Posts are in content/", cwd=blog)

    def listed(*options):
        return [entry["summary"].split()[0] for entry in user.json("entries", *options, **on("03-12"))]

    assert listed("--corrections") == [f"Table{it}" for it in range(12, 2, -1)]
    assert listed("--corrections", "--limit", "1") == ["Table12"]
    assert listed("--area", "frontend") == listed("--priority", "high", "--status", "fixed") == ["Indent"]
    assert listed("--project", "blog") == ["Posts"]
    assert len(listed("--tier", "warm")) == 8
    assert "Corrections: 7" in user.run("status", "--digest", **on("03-12")).stdout


@pytest.mark.parametrize("name", ["instincts.yaml", "instincts.json"])
def test_instincts_travel(user, tmp_path, name):
    user.stumbles(1)
    user.run("log", "insight", 'When editing "SQL" files, run sqlfluff', "--fix", "See make lint", "--scope", "global")
    said, fixed = user.json("entries", "--instincts")
    assert (said["trigger"], said["confidence"]) == ('when editing "SQL" files', 0.8)
    assert "python3" in fixed["action"]
    assert json.loads(user.run("export", "--instincts", "--json").stdout)["entries"][0]["action"] == said["action"]
    for _ in range(2):
        user.run("export", "--instincts", tmp_path / name)
    assert user.json("import", tmp_path / name)["added"] == 0
    other = User(tmp_path / "other")
    assert other.json("import", tmp_path / name)["added"] == 2
    assert {it["action"] for it in other.json("entries", "--instincts")} == {said["action"], fixed["action"]}


def test_a_lesson_of_two_projects_is_proposed_as_global(user):
    blog, third = user.new_project("blog"), user.new_project("third")
    user.run("init", "local", cwd=blog)
    user.session().needs_runner().end()
    assert user.json("proposals") == []
    user.session(blog).needs_runner().end()
    (proposal,) = user.json("proposals")
    assert (proposal["kind"], len(proposal["evidence"])) == ("global", 2)
    assert user.brief(third) == ""

    user.run("approve", proposal["id"])
    assert "uv run" in user.brief(third)
    assert "uv run" in user.session(third).fails("pytest", "bash: pytest: command not found")
    assert user.brief().count("\n- ") == 1
    user.run("rollback")
    user.run("reflect")
    assert (user.brief(third), user.json("proposals")) == ("", [])
    assert "uv run" in user.brief(blog)


def test_the_same_word_in_two_projects_is_proposed_once(user):
    blog = user.new_project("blog")
    user.run("log", "correction", "Write commit messages in English")
    user.run("log", "correction", "Commit messages are in English, please", cwd=blog)
    user.run("reflect")
    user.run("reflect", cwd=blog)
    (proposal,) = user.json("proposals")
    user.run("approve", proposal["id"])
    user.run("reflect")
    assert user.json("proposals") == []
    assert user.brief(blog).count("English") == 1

"""`import` of the hosts' own memories, and of hookify's rules."""

import pytest
from audited import commit, memory_folder

NOTE = "---\nname: n\ndescription: {0}\nmetadata:\n  type: {1}\n---\n\n{0}\n\n**Why:** It went wrong once.\n"
RULE = "---\nname: r\naction: block\nenabled: {enabled}\n{fields}\n---\n\n⚠️ **Stop**\n\nThat is not how we work here.\n"


def test_claude_codes_feedback_becomes_advice_and_its_other_notes_wait(user):
    folder = memory_folder(user)
    user.write("a.md", NOTE.format("Never mock the database.", "feedback"), folder)
    user.write("b.md", NOTE.format("The rewrite is due in May.", "project"), folder)
    user.write(
        "MEMORY.md", "- [A](a.md) - mocks\n- The API is in Go\n\n## Preferences\n- Use tabs, not spaces\n", folder
    )
    for _ in range(2):
        user.run("import")
    assert sorted(it["summary"] for it in user.entries()) == ["Never mock the database.", "Use tabs, not spaces"]
    assert {it["scope"] for it in user.entries()} == {"project:shop"}
    assert [it["summary"] for it in user.json("review")] == ["The rewrite is due in May."]


def test_another_projects_memory_is_not_filed_under_this_one(user):
    note = user.write(".claude/projects/-blog/memory/a.md", NOTE.format("Never tag posts.", "feedback"), user.home)
    assert "another project" in user.run("import", note.parent, expect=1).stderr and not user.entries()


def test_codexs_notes_about_this_project_wait_as_candidates(user):
    group = "# Task Group: x\napplies_to: cwd={}; reuse_rule=x\n## Task 1\n- z\n## User preferences\n- {} [Task 1]\n"
    text = group.format(user.project, "Prefer small commits") + group.format(f"{user.project}-old", "Prefer large ones")
    user.write(".codex/memories/MEMORY.md", text, user.home)
    user.run("import")
    assert [it["summary"] for it in user.json("review")] == ["Prefer small commits"]


@pytest.mark.parametrize(
    ("fields", "check"),
    [
        (r"event: bash" "\n" r"pattern: rm\s+-rf|\bsudo\b", "never run `rm -rf` or `sudo`"),
        ("event: file\npattern: 'console\\.log\\('", "never write `console.log(` in files"),
        ("event: file\nconditions:\n  - field: file_path\n    pattern: \\.env$", "never edit `*.env`"),
        ("event: bash\npattern: git push.*(main|master)", ""),
        ("event: stop\nconditions:\n  - field: transcript\n    operator: not_contains\n    pattern: pytest", ""),
    ],
)
def test_a_rule_of_hookifys_gets_a_check_only_if_its_pattern_is_plain(user, fields, check):
    user.write(".claude/hookify.r.local.md", RULE.format(enabled="true", fields=fields), user.project)
    user.run("import")
    text = (user.learnings / "LEARNINGS.md").read_text("utf-8")
    assert [it["summary"].endswith(" Stop. That is not how we work here.") for it in user.entries()] == [True]
    assert text.partition("- Check: ")[2].partition("\n")[0] == check and not user.json("status")["guards"]


def test_a_rule_that_is_off_broken_or_came_through_git_is_no_advice(user):
    fields = "event: bash\npattern: npm"
    user.write(".claude/hookify.theirs.local.md", RULE.format(enabled="true", fields=fields), user.project)
    commit(user)
    user.write(".claude/hookify.off.local.md", RULE.format(enabled="false", fields=fields), user.project)
    user.write(".claude/hookify.bare.local.md", "No npm.\n", user.project)
    assert "hookify.bare.local.md: it has no front matter" in user.run("import").stderr
    assert not user.entries() and len(user.json("review")) == 1


def test_an_item_keeps_the_words_that_turn_it_round(user):
    text = (
        "## Preferences\n- Things to avoid:\n  - Force pushing\n- Sam works part-time\n\n## Never\n- Use `git stash`\n"
    )
    user.write("MEMORY.md", text, memory_folder(user))
    user.run("import")
    waiting = ["Never use `git stash`", "Sam works part-time", "Things to avoid: Force pushing"]
    assert not user.entries() and sorted(it["summary"] for it in user.json("review")) == waiting


def test_each_order_of_a_note_is_a_lesson(user):
    user.write(
        "a.md", NOTE.format("x", "feedback").replace("\nx\n", "\n- Never mock.\n- Always lint.\n"), memory_folder(user)
    )
    user.run("import")
    assert [it["summary"] for it in user.entries()] == ["Never mock.", "Always lint."]


def test_a_warning_is_no_ban_and_rules_with_one_message_stay_apart(user):
    for name in ("git push", "git tag"):
        text = f"---\nevent: bash\npattern: {name}\naction: warn\n---\n# Mind the changelog\n"
        user.write(f".claude/hookify.{name[4:]}.local.md", text, user.project)
    user.run("import")
    assert [it["summary"] for it in user.entries()] == [
        f"For what matches `git {it}`: Mind the changelog." for it in ("push", "tag")
    ]
    assert "Check" not in (user.learnings / "LEARNINGS.md").read_text()

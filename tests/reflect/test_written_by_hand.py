"""What reflection makes of entries, ideas and skills that it did not write."""

import pytest
from world import Transcript, eventually

ENTRY = "## [LRN-20250101-001] best_practice\n\n**Status**: resolved\n\n"
ENTRY += "### Summary\nUse pnpm.\n\n### Metadata\n- Recurrence-Count: 4\n"
SKILL = "---\nname: site-sop\ndescription: How to build the Heron storefront and its stylesheets\n---\nSteps.\n"


def waiting(user):
    user.run("reflect")
    return [(it["title"], it["reason"]) for it in user.json("proposals") if it["status"] == "waiting"]


@pytest.mark.parametrize("is_global", [True, False])
def test_a_common_entry_is_promoted_where_it_lies(user, is_global):
    user.write(".learnings/LEARNINGS.md", ENTRY, user.home / ".claude" if is_global else user.project)
    user.run("promote", "LRN-20250101-001", "--domain", "node", "--rule", "Use pnpm", "--apply")
    assert (user.home if is_global else user.project).joinpath(".claude/rules/node.md").exists()
    user.run("--today", "2027-02-03", "unpromote", "LRN-20250101-001")
    assert b"2027-02-03 its rule was taken out" in user.everything_written()


def test_the_users_own_count_earns_a_proposal_and_a_clones_does_not(user):
    user.write(".learnings/LEARNINGS.md", ENTRY, user.project)
    user.git("add", ".learnings/LEARNINGS.md")
    user.git("commit", "-m", "lessons")
    user.git("clone", user.project, user.home / "clone")
    user.project = user.home / "clone"
    assert waiting(user) == []
    user.write(
        ".learnings/LEARNINGS.md", ENTRY + "\n" + ENTRY.replace("001", "002").replace("pnpm", "uv"), user.project
    )
    assert waiting(user) == [("New rule: Use uv", "its Recurrence-Count was written down, not counted here")]


@pytest.mark.parametrize(("context", "is_matched"), [("Heron stylesheets", True), ("Heron database backups", False)])
def test_a_skill_is_found_by_its_description(user, context, is_matched):
    user.write(".claude/skills/site-sop/SKILL.md", SKILL, user.home)
    for _ in range(3):
        session = user.session()
        session.says("carry on")
        user.run("log", "error", "The purge took the hero classes", "--context", context, "--fix", "Safelist them")
        session.end()
    assert any("site-sop" in title for title, _ in waiting(user)) == is_matched


def test_the_skill_that_had_just_been_invoked_heals(user):
    user.write(".claude/skills/site-sop/SKILL.md", SKILL, user.home)
    for _ in range(3):
        session = user.session()
        session.hook("post-tool", tool_name="Skill", tool_input={"skill": "site-sop"}, tool_use_id=session.id)
        session.needs_runner().end()
    assert any("Teach the site-sop skill" in title for title, _ in waiting(user))


def test_a_thesis_and_a_trigger_are_in_words(user):
    for text in ("hides old prices", "needs a prefix", "is named after the module"):
        user.run("log", "insight", f"Redis caching {text}")
    user.run("reflect")
    assert "about `Redis caching`" in user.learnings.joinpath("OUTSTANDING.md").read_text()
    assert {it["trigger"] for it in user.json("entries", "--instincts")} == {"when working in shop"}


def test_a_ranked_idea_that_is_left_becomes_a_ticket(user):
    ideas = "# Ideas\n\n1. ~~Drop the CDN~~\n2. **Cache the index**\n7. Repaint\n\n## Done\n1. Ship it\n"
    user.write("workspace/OUTSTANDING.md", ideas, user.project)
    user.run("reflect", SELF_IMPROVE_NOW="2020-03-01T00:00:00Z")
    assert not (tickets := user.learnings / "NEXT_TICKET.md").exists()
    for _ in range(2):
        user.run("reflect", SELF_IMPROVE_NOW="2020-03-20T00:00:00Z")
    assert tickets.read_text().splitlines()[2:] == ["- [ ] shop: Cache the index"]


def has_a_habit(user):
    for day in ("2026-03-02", "2026-03-06", "2026-03-12"):
        session = Transcript(user.home / f"old/{day}.jsonl", user.project, day=day)
        for command in ("ls", "cat a", "docker build -t app .", "docker push app", "kubectl rollout restart app"):
            session.call(command)
    user.run("backfill", user.home / "old")


def test_a_procedure_is_found_in_the_background_after_a_session(user):
    has_a_habit(user)
    session, notices = user.session(), []
    session.hook("session-end")

    def is_told():
        session.says("go on")
        notices.append(session.notice)
        return "skill generate" in "".join(notices)

    assert eventually(is_told)
    assert not user.faults()


def test_a_procedure_that_is_ready_is_offered_until_it_is_drafted(user):
    has_a_habit(user)
    name = user.run("reflect").stdout.partition("skill generate ")[2].partition("`")[0]
    assert name and f"skill generate {name}" in user.session().stops()
    user.run("skill", "generate", name)
    assert "habit" not in user.run("reflect").stdout

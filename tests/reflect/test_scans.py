"""What a reflection finds besides rules."""

PLAN = """# Plan

| Atom | Task | Model | Estimated | Actual |
|---|---|---|---|---|
| 1 | schema | flash → sonnet | 10m | 12 min |
| 2 | importer | flash | 20-30 min | {} |
"""


def test_a_repeated_error_is_offered_to_the_skill_that_it_is_about(user):
    skill = user.write(
        ".claude/skills/pytest-runner/SKILL.md", "# Tests\n\n## Learned\n- Old\n\n## Steps\n", user.project
    )
    user.write(".claude/skills/deploy/SKILL.md", "# Deploy\n", user.project)
    (entry,) = user.stumbles(3, "needs_runner")
    (proposal,) = user.json("proposals")
    user.run("approve", proposal["id"])
    added = skill.read_text().split("\n")[4]
    assert f"`uv run pytest`. Source: .learnings/ERRORS.md#L{entry['line']}" in added
    user.stumbles(1, "needs_runner")
    assert skill.read_text().count("uv run pytest") == 1
    user.run("set-status", entry["id"], "revoked")
    user.run("reflect")
    assert "uv run" not in skill.read_text()


def test_related_entries_are_linked_and_three_make_a_thesis(user):
    for scripts in ("abc", "a", "a"):
        session = user.session()
        for name in scripts:
            session.fails(f"npm run {name}", f'npm error Missing script: "{name}"')
        session.end()
    _, second, third = (entry["id"] for entry in user.entries())
    assert (user.learnings / "ERRORS.md").read_text().count(f"- See Also: {second}, {third}") == 1
    assert (user.learnings / "OUTSTANDING.md").read_text().count("3 entries are about `npm`") == 1


def test_a_contradicted_line_of_permanent_memory_is_offered_for_replacement(user):
    notes = user.write("memory/permanent/stack.md", "# Stack\n- We use Python 3.11\n- Cats rule\n", user.project)
    user.says("We use Python 3.13")
    (proposal,) = user.json("proposals")
    assert "\n-- We use Python 3.11\n+- We use Python 3.13" in proposal["diff"]
    user.run("approve", proposal["id"])
    notes.write_text(notes.read_text() + "- More\n")
    user.run("rollback")
    assert notes.read_text() == "# Stack\n- We use Python 3.11\n- Cats rule\n- More\n"


def test_an_unused_win_becomes_a_ticket(user):
    start, tickets = {"SELF_IMPROVE_NOW": "2026-01-01T12:00:00Z"}, user.learnings / "NEXT_TICKET.md"
    user.run("log", "feature", "Cache the build", "--priority", "high", **start)
    user.run("log", "feature", "A nicer logo", **start)
    user.run("reflect", **start)
    assert not tickets.exists()
    for _ in range(2):
        user.run("reflect", SELF_IMPROVE_NOW="2026-01-20T12:00:00Z")
    assert tickets.read_text() == "# Next tickets\n\n- [ ] shop: Cache the build (FEAT-20260101-001)\n"


def test_a_finished_delegation_plan_is_learned_from_once(user):
    user.write("DELEGATION_PLAN.md", PLAN.format(""), user.project)
    user.run("reflect")
    assert user.entries() == []
    user.write("DELEGATION_PLAN.md", PLAN.format("1:30"), user.project)
    for _ in range(2):
        user.run("reflect")
    (entry,) = user.entries()
    assert "estimation drift in `importer` (3.0×); 1 needed another model" in entry["summary"]
    assert (user.learnings / "MODEL_ROUTING_PROTOCOL.md").read_text().count("`schema` to `sonnet`") == 1

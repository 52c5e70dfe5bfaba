"""A lesson comes when it applies: with a prompt, a read, an edit or a command, and seldom."""

import pytest

ENTRY = "## [LRN-20990101-{0:03}] insight\n**Status**: resolved\n### Summary\n{1}\n### Metadata\n{2}\n\n"
CENTS = "Keep money in integer cents."


def has_lessons(user, *lessons):
    """Each is its words, and its fields. The brief is off."""
    user.write("LEARNINGS.md", "".join(ENTRY.format(at, *lesson) for at, lesson in enumerate(lessons, 1)))
    user.run("config", "brief_bytes", "0")


def begun(user, **variables):
    session = user.session(**variables)
    session.start()
    return session


def uses(session, tool, name, **fields):
    arguments = {"file_path": str(session.project / name)}
    return session.hook("post-tool", tool_name=tool, tool_input=arguments, tool_response={}, **fields)


def reads(session, name, **fields):
    return uses(session, "Read", name, **fields)


def edits(session, name):
    return uses(session, "Edit", name)


@pytest.mark.parametrize(
    "moment",
    [
        lambda session: session.says("fix web/src/Button.tsx"),
        lambda session: reads(session, "web/src/Button.tsx"),
        lambda session: session.works("sed -n 1,40p web/src/Button.tsx"),
        lambda session: session.works("cd web && cat src/Button.tsx"),
        lambda session: uses(session, "Write", "web/new.tsx"),
    ],
)
def test_a_lesson_with_paths_comes_once_at_the_first_touch(user, moment):
    has_lessons(user, ("Use design tokens for colours.", "- Paths: web/**"))
    session = begun(user)
    assert not session.says("see https://example.com/web/a.html and ../other/web/a.md")
    assert not session.says("fix api/webhooks.py") + reads(session, "api/web.py") + session.works("ls web")
    assert "design tokens" in moment(session)
    assert not moment(session) + reads(session, "web/other.tsx")
    assert not user.faults()


def test_a_folder_that_the_words_name_is_a_key(user):
    has_lessons(user, ("In packages/api, keep money in integer cents.", ""))
    session = begun(user)
    assert not reads(session, "packages/web/page.ts")
    assert "integer cents" in reads(session, "packages/api/pay.py")


def test_a_prompt_needs_two_of_a_lessons_terms_close_together(user):
    has_lessons(user, ("Database migrations must stay backward compatible, since old workers keep running.", ""))
    session = begun(user)
    assert not session.says("the database is slow, so read the logs, list the tables and count their migrations")
    assert "backward compatible" in session.says("write the database migrations for orders")


@pytest.mark.parametrize(
    ("keys", "moment"),
    [
        ("refund, invoice total", lambda session: session.says("the total of an invoice is off")),
        ("billing:close", lambda session: session.says("/billing:close March")),
        ("`stripe listen`", lambda session: session.works("stripe listen --latest")),
        (
            '"invoice total"；发票',
            lambda session: session.says("invoice 7 is late, so show red invoice totals"),
        ),
        ("退款，发票", lambda session: session.says("修改发票的格式")),
        ("`billing/**`", lambda session: session.says("修改billing/tax.py:12的税率")),
        ("{web,api}/**/*.{ts,tsx}", lambda session: reads(session, "api/a.tsx")),
        ("**/Dockerfile", lambda session: session.works("cat Dockerfile")),
        ("Edit `Makefile`", lambda session: edits(session, "Makefile")),
        ("`bin/close`", lambda session: session.works("bin/close March")),
        ("billing/", lambda session: reads(session, "src/billing/tax.py")),
        ("edit billing/", lambda session: edits(session, "billing/tax.py")),
    ],
)
def test_given_keys_take_the_place_of_guessed_ones(user, keys, moment):
    has_lessons(user, (CENTS, f"- Keys: {keys}"))
    session = begun(user)
    assert not session.says("why integer cents?")
    assert CENTS in moment(session)


def test_a_read_is_too_early_for_an_edit_key(user):
    has_lessons(user, (CENTS, "- Keys: edit billing/"))
    assert not reads(begun(user), "billing/tax.py")


def test_the_key_none_turns_a_lessons_reminders_off(user):
    has_lessons(user, ("Sign off with `git commit -s`.", "- Keys: None."))
    session = begun(user)
    assert not session.says("commit none of it, and sign off") + session.works("git status")


def test_a_lesson_about_commits_comes_before_the_commit_and_not_after(user):
    has_lessons(user, ("Sign off with `git commit -s`.", ""))
    assert not begun(user).works("git add . && git commit -m x")
    assert "Sign off" in begun(user).works("git status")
    assert "Sign off" in begun(user).says("commit this")


def test_a_lesson_about_an_ignored_folder_comes_there_and_not_before_each_commit(user):
    error = "The following paths are ignored by one of your .gitignore files:\ndocs/plans\nhint: Use -f"
    user.fails(3, "git add docs/plans/a.md", error)
    user.run("config", "brief_bytes", "0")
    session = begun(user, SELF_IMPROVE_NOW="2099-01-01T00:00:00Z")
    session.variables["SELF_IMPROVE_NOW"] = "2099-01-01T01:00:00Z"
    assert not session.works("git status")
    assert "Git ignores" in edits(session, "docs/plans/b.md")


def test_pasted_text_and_the_one_telling_word_of_a_longer_key_bring_nothing(user):
    has_lessons(user, (CENTS, "- Keys: refund, how does stripe"))
    assert not begun(user).says("upgrade stripe, it logs this:\n```\nrefund failed\n```")


def test_a_lesson_about_tests_comes_with_the_first_edit_of_their_code(user):
    user.stumbles(1, "needs_runner")
    user.run("config", "brief_bytes", "0")
    session = begun(user)
    assert not reads(session, "cart.py") + edits(session, "README.md") + edits(session, "cart.ts")
    assert "uv run" in edits(session, "cart.py")


def test_one_comes_at_a_time_within_each_agents_budget(user):
    has_lessons(user, *((f"Mind detail{number}.", "- Paths: web/**") for number in range(4)))
    user.run("config", "reminders_per_session", "2")
    session = begun(user)
    session.hook("subagent-start", agent_id="a1")
    for fields in ({"agent_id": "a1"}, {}):
        assert [reads(session, "web/a.ts", **fields).count("Mind") for _ in range(3)] == [1, 1, 0]


def test_a_compaction_lets_a_lesson_come_again(user):
    has_lessons(user, (CENTS, "- Paths: api/**"))
    session = begun(user)
    assert [bool(reads(session, "api/pay.py")) for _ in range(2)] == [True, False]
    session.hook("precompact")
    session.start("compact")
    assert CENTS in reads(session, "api/pay.py")


def test_a_lesson_of_the_brief_is_said_again_only_long_after(user):
    user.run("log", CENTS, "--paths", "api/**", SELF_IMPROVE_NOW="2026-03-02T09:00:00Z")
    session = user.session(SELF_IMPROVE_NOW="2026-03-02T10:00:00Z")
    assert CENTS in session.start()
    session.variables["SELF_IMPROVE_NOW"] = "2026-03-02T10:10:00Z"
    assert not reads(session, "api/pay.py")
    session.variables["SELF_IMPROVE_NOW"] = "2026-03-02T10:30:00Z"
    assert CENTS in reads(session, "api/pay.py")


def test_a_muted_lesson_does_not_come_even_in_a_running_session(user):
    has_lessons(user, (CENTS, "- Paths: api/**"))
    session = begun(user)
    user.run("mute", "LRN-20990101-001")
    assert not reads(session, "api/pay.py")


def test_what_the_user_has_just_said_is_not_said_back(user):
    session = begun(user)
    session.says("Always keep invoice totals in integer cents.")
    user.run("drain")
    user.run("config", "brief_bytes", "0")
    assert not session.says("now add invoice totals to the report")
    assert "integer cents" in begun(user).says("now add invoice totals to the report")


def test_lint_names_a_key_that_cannot_be_read(user):
    has_lessons(user, (CENTS, "- Keys: refund, whenever there is any money"))
    assert 'bad key "whenever there is any money"' in user.run("lint").stdout


def test_a_secret_in_an_entry_is_no_key(user):
    has_lessons(user, ("Staging takes password: hunter26 for now.", ""))
    begun(user)
    assert not any(b"hunter26" in file.read_bytes() for file in (user.state / "index").iterdir())


def test_a_checkout_under_a_folder_that_looks_like_a_secret_has_reminders(user):
    has_lessons(user, (CENTS, "- Keys: *.py"))
    session = user.session(user.new_project("tmp.T7RHCdDdYl/shop"))
    session.start()
    assert CENTS in reads(session, "api/pay.py")

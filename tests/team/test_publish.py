"""`publish`: the team's lessons, a line each, in the file that the hosts already read."""

import pytest
from audited import commit, published, put
from world import NO_PYTHON, User

from self_improve.text.instructions.published import OPENING

PNPM, FRIDAY = "Always use pnpm, never npm.", "Never deploy on Fridays."


def publish(user, *arguments):
    return user.run("publish", "--yes", *arguments).stdout


@pytest.fixture
def teammate(user):
    """Call it to get somebody with a home of their own and a clone."""

    def joins():
        other = User(user.home.parent / "teammate")
        other.project = other.home / "clone"
        other.git("clone", "-q", user.project, other.project, cwd=other.home)
        return other

    return joins


@pytest.mark.parametrize("own", [b"# Shop\r\n\r\nOurs.\r\n", b"\xef\xbb\xbf# Caf\xe9", "# Shop\n".encode("utf-16")])
def test_no_other_byte_changes_and_rollback_restores_the_file(user, own):
    file = put(user, {"AGENTS.md": own})
    user.says(PNPM)
    assert f"+- {PNPM}" in user.run("publish", expect=4).stdout and file.read_bytes() == own
    publish(user)
    after = file.read_bytes()
    assert after.startswith(own) and after != own and (b"\r\n" not in own or after.count(b"\n") == after.count(b"\r\n"))
    assert "nothing new" in publish(user) and file.read_bytes() == after
    user.run("rollback")
    assert file.read_bytes() == own


def test_what_is_personal_or_of_this_machine_stays_out_and_is_named(user):
    file = put(user, {"AGENTS.md": "# Shop\n"})
    user.says(PNPM, "Always keep your answers short.", "Always read /home/ann/notes.txt first.")
    user.says("Never revert commit 3f9a2c1d.", "Always sign commits as sam@example.org.")
    user.says("Always use the database on 192.168.1.44 for tests.", "Always use /workspace/sam/venv for linting.")
    user.fails(1, "python app.py", NO_PYTHON, "python3 app.py")
    assert publish(user).count("Left out") == 3 and published(file) == [PNPM]


@pytest.mark.parametrize(
    ("files", "changed"),
    [
        ({"README.md": ""}, ["AGENTS.md"]),
        ({"CLAUDE.md": "x\n"}, ["CLAUDE.md"]),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "x\n"}, ["AGENTS.md"]),
        ({"CLAUDE.md": "x\n", "AGENTS.md": "y\n"}, ["AGENTS.md", "CLAUDE.md"]),
        ({"CLAUDE.md": "x\n", "AGENTS.md": "y\n", ".gitignore": "CLAUDE.md\n"}, ["AGENTS.md"]),
        ({".github/copilot-instructions.md": "x\n"}, [".github/copilot-instructions.md", "AGENTS.md"]),
    ],
)
def test_each_host_of_the_project_gets_it_from_as_few_files_as_will_do(user, files, changed):
    put(user, files)
    commit(user)
    user.says(PNPM)
    publish(user)
    assert sorted(line[3:] for line in user.git("status", "--porcelain").splitlines()) == changed
    user.run("rollback")
    assert not user.git("status", "--porcelain")


def test_a_link_is_written_once_and_never_out_of_the_project(user):
    file = put(user, {"AGENTS.md": "# Shop\n"})
    (user.project / "CLAUDE.md").symlink_to("AGENTS.md")
    user.says(PNPM)
    publish(user)
    assert published(file) == [PNPM] and (user.project / "CLAUDE.md").is_symlink()
    file.unlink()
    file.symlink_to(user.write("private.md", "Mine.\n", user.home))
    assert "outside the project" in user.run("publish", "--yes", expect=4).stderr


def test_a_file_that_codex_cuts_gets_the_block_near_its_top(user):
    file = put(user, {"AGENTS.md": "# Shop\n\n## Layout\n\n" + "Some words.\n" * 3000})
    user.says(PNPM)
    assert "Codex reads only the start" in publish(user) and file.read_text().index(PNPM) < 200


def test_a_reworded_or_removed_line_stays_so_and_is_not_said_twice(user):
    file = put(user, {"AGENTS.md": "# Shop\n"})
    user.says(PNPM, FRIDAY)
    publish(user)
    edited = (
        file.read_text().replace(f"- {FRIDAY}\n", "").replace(PNPM, "Install packages with pnpm, since npm breaks.")
    )
    file.write_text(edited)
    publish(user)
    assert file.read_text() == edited and "pnpm" not in user.brief() and "Fridays" in user.brief()
    publish(user, user.entries()[1]["id"])
    assert FRIDAY in published(file)


def test_my_own_line_follows_its_lesson(user):
    file = put(user, {"AGENTS.md": "# Shop\n"})
    user.says(PNPM, FRIDAY)
    publish(user)
    first, second = (entry["id"] for entry in user.entries())
    user.run("edit", second, "--text", "Never deploy after Thursday noon.")
    user.run("set-status", first, "revoked")
    publish(user)
    assert published(file) == ["Never deploy after Thursday noon."]
    user.run("forget", second, "--yes")
    assert not published(file)


def test_two_teammates_do_not_undo_each_other(user, teammate):
    file = put(user, {"AGENTS.md": "# Shop\n"})
    user.says(PNPM, FRIDAY)
    publish(user)
    commit(user)
    file.write_text(file.read_text().replace(f"- {FRIDAY}\n", ""))
    commit(user)
    other = teammate()
    other.says(PNPM, FRIDAY, "Always write docstrings in English.")
    assert "taken out by somebody" in publish(other)
    commit(other)
    user.git("pull", "-q", other.project)
    assert "nothing new" in publish(user) and published(file) == [PNPM, "Always write docstrings in English."]


def test_a_lesson_against_a_teammates_line_is_not_put_beside_it(user, teammate):
    put(user, {"AGENTS.md": "# Shop\n"})
    user.says(PNPM)
    publish(user)
    commit(user)
    other = teammate()
    other.says("Always use yarn.")
    assert "at odds" in publish(other) and not other.git("status", "--porcelain")


def test_a_teammate_is_asked_once_whether_to_adopt_the_guards(user, teammate):
    file = put(user, {"AGENTS.md": "# Shop\n"})
    user.says(PNPM, FRIDAY)
    user.run("guard", user.entries()[1]["id"], "--check", "never run `fly deploy`")
    publish(user)
    user.run("reflect")
    assert published(file) == [PNPM, f"{FRIDAY} <!-- check: never run `fly deploy` -->"]
    assert not [it for it in user.json("review") if "Adopt" in it["title"]]
    commit(user)
    other, notices = teammate(), []
    for _ in range(3):
        session = other.session()
        session.says("carry on")
        notices.append("published 2 guards" in session.notice)
        session.end()
    assert notices == [False, True, False] and other.session().tries("fly deploy") == "fly deploy"
    other.run("approve", other.json("review")[0]["id"])
    assert FRIDAY in other.session().tries("fly deploy") and PNPM in other.session().tries("npm ci")
    other.run("guard", other.json("status")["guards"][0], "--remove")
    other.run("reflect")
    assert other.session().tries("npm ci") == "npm ci" and not other.json("review")
    theirs = other.project / "AGENTS.md"
    theirs.write_text(theirs.read_text().replace("fly deploy", "git status"))
    other.run("reflect")
    assert other.session().tries("git status") == "git status" and len(other.json("review")) == 1


def test_my_own_rule_for_it_comes_out_and_rollback_brings_that_back(user):
    put(user, {"AGENTS.md": "# Shop\n"})
    user.stumbles(3, "needs_runner")
    publish(user)
    user.stumbles(2, "needs_runner")
    assert "uv run" not in user.personal_rules.read_text() + user.brief()
    user.run("rollback")
    assert "uv run" in user.personal_rules.read_text() and (user.project / "AGENTS.md").read_text() == "# Shop\n"


def test_a_lesson_for_one_package_goes_into_that_packages_file(user):
    file = put(user, {"CLAUDE.md": "# Shop\n", "web/a.ts": ""})
    user.run("log", "Use design tokens for colours.", "--paths", "web/**")
    user.run("log", "Keep migrations reversible.", "--paths", "*.sql")
    user.run("log", "Export by name.", "--paths", "web/**/*.ts")
    publish(user)
    in_the_package = ["Only for `web/**/*.ts`: Export by name.", "Use design tokens for colours."]
    assert published(user.project / "web/CLAUDE.md") == in_the_package
    assert published(file) == ["Only for `*.sql`: Keep migrations reversible."] and "tokens" not in user.brief()


def test_a_file_in_a_merge_conflict_is_left_alone(user):
    put(user, {"AGENTS.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"})
    user.says(PNPM)
    assert "merge conflict" in user.run("publish", "--yes", expect=4).stderr


def test_a_line_that_somebody_added_to_is_theirs(user):
    file = put(user, {"AGENTS.md": "# Shop\n"})
    user.says(FRIDAY)
    publish(user)
    file.write_text(text := file.read_text() + "  Hotfixes are exempt.\n")
    user.run("set-status", user.entries()[0]["id"], "revoked")
    publish(user)
    assert file.read_text() == text


def test_an_example_of_the_block_in_a_fence_is_not_the_block(user):
    file = put(user, {"AGENTS.md": (own := f"```md\n{OPENING}\n- Example.\n```\n")})
    user.says(PNPM)
    publish(user)
    assert file.read_text().startswith(own) and published(file) == [PNPM]


def test_each_branch_gets_the_lesson_and_a_merge_may_leave_two_blocks(user):
    file = put(user, {"AGENTS.md": "# Shop\n"})
    user.says(PNPM)
    publish(user)
    commit(user)
    user.says(FRIDAY)
    for branch, start in (("one", "HEAD"), ("two", "HEAD~")):
        user.git("switch", "-q", "-c", branch, start)
        publish(user)
        assert published(file) == [PNPM, FRIDAY]
        commit(user)
    file.write_text(file.read_text() + f"\n## Lessons learned\n\n{OPENING}\n- Never mock.\n")
    user.says("Never mock.")
    assert "nothing new" in publish(user)


def test_a_published_lesson_is_not_proposed_as_a_personal_rule(user):
    user.write("CLAUDE.md", "# Shop\n", user.project)
    user.run("log", "Never run `kubectl delete`.")
    assert "New rule" in user.run("reflect").stdout
    user.run("publish", "--yes")
    user.run("reflect")
    assert "New rule" not in user.run("review").stdout

"""Guards that have to ask git or the disk, and guards whose entry git has taken away."""

import pytest
from test_checks import decision, guarded


@pytest.fixture
def shop(user):
    user.git("checkout", "-qb", "main")
    user.write("README.md", "Shop\n", user.project)
    commit(user)
    return user


def commit(user):
    user.git("add", "-A")
    user.git("commit", "-qm", "Work")


def stopped(session, *commands):
    return [command for command in commands if decision(session, command)]


def test_the_branch_is_the_one_where_the_step_works(shop):
    guarded(shop, "Never commit to main.")
    shop.git("worktree", "add", "-qb", "cart", shop.home / "cart")
    bad = ["git checkout README.md; git commit", "(cd ../cart); git commit", "cd missing; git commit"]
    bad += ["git switch -c cart; git commit", "mkdir a; make && cd a; git commit", "git init; git commit \ud800"]
    fine = ['W=../cart; cd "$W" && git commit', "git switch -c new; git commit", "git clone a b; cd b && git commit"]
    fine += ["make && cd ../cart; git commit", '[ "$(git branch --show-current)" != main ] && git commit']
    assert stopped(shop.session(), *bad, *fine) == bad


def test_git_says_which_files_a_commit_would_take(shop):
    guarded(shop, "Never commit .env")
    session, every = shop.session(), ["git add -A", "git add .", "git add -u", "git commit -am x", "git add -f ."]
    assert stopped(session, *every) == []
    shop.write(".env", "A=1\n", shop.project)
    assert stopped(session, *every) == ["git add -A", "git add .", "git add -f ."]
    assert stopped(session, "git add -A && git reset .env", "git add . ':!.env'", "git add README.md") == []
    others = ["git reset --soft HEAD~1; git add -A", "echo dist >> .gitignore; git add -A; git commit; git stash"]
    assert stopped(session, *others, "echo .env >> .gitignore; git add -A", "rm .env; git add -A") == others
    shop.write(".gitignore", ".env\n", shop.project)
    assert stopped(session, *every) == ["git add -f ."]
    shop.git("add", "-f", ".env")
    assert stopped(session, "git commit -m y", "git commit -m y README.md") == ["git commit -m y"]


def test_no_part_of_a_command_is_run_to_read_it(shop):
    guarded(shop, "Never push to main.")
    decision(shop.session(), 'rm -r "$(touch one)"; git push origin "$(touch two)" `touch three`')
    assert sorted(path.name for path in shop.project.iterdir()) == [".git", "README.md"]


def test_a_folder_is_guarded_from_inside_and_against_patterns_and_powershell(shop):
    guarded(shop, "Never edit files under gen/.")
    session, folder = shop.session(), shop.write("gen/a.ts", "a", shop.project).parent
    assert decision(session, "echo > a.ts", cwd=str(folder)) == "deny"
    assert decision(session, "cat a.ts > ../b.ts", cwd=str(folder)) is None
    assert stopped(session, "sed -i s/a/b/ gen*/*.ts", "sed -i s/gen/b/ *.md") == ["sed -i s/a/b/ gen*/*.ts"]
    assert decision(session, tool_name="PowerShell", tool_input={"command": "'x' > gen\\a.ts"}) == "deny"


def test_a_yes_opens_a_guard_only_for_what_the_agent_offered(shop):
    guarded(shop, "Never push unless I ask.")
    session, results = shop.session(), []
    session.says("fix the cart")
    for reply in ("Fixed. Shall I push it?", "Shall I add a test?", "It is done."):
        session.hook("stop", last_assistant_message=reply)
        session.says("ok")
        results.append(decision(session, f"git push origin b{len(results)}"))
    assert results == [None, "ask", "deny"]


def test_a_file_has_to_be_read_before_its_folder_is_edited(shop):
    guarded(shop, "Always read docs/db.md before editing files in db/.")
    session, edit = shop.session(), {"file_path": str(shop.project / "db/a.sql"), "content": "x"}
    assert "`docs/db.md` has not been read" in session.tries("", tool_name="Write", tool_input=edit)
    session.works("", tool_name="Read", tool_input={"file_path": str(shop.project / "docs/db.md")})
    assert decision(session, tool_name="Write", tool_input=edit) is None
    other = shop.session()
    other.says("Add a column, as in @docs/db.md.")
    assert decision(other, tool_name="Write", tool_input=edit) is None


@pytest.fixture
def on_a_branch(shop):
    """The guard's entry is committed on `feature` alone."""
    shop.run("init", "local")
    commit(shop)
    shop.git("checkout", "-qb", "feature")
    entry_id = guarded(shop, "Never use npm.")
    commit(shop)
    return entry_id


def test_a_guard_holds_on_every_branch_and_can_be_lifted_from_any(shop, on_a_branch):
    shop.git("checkout", "-q", "main")
    shop.git("branch", "-qD", "feature")
    assert "Never use npm. (the user approved this guard" in shop.session().tries("npm ci")
    assert shop.json("status")["guards"] == [on_a_branch]
    assert decision(shop.session(shop.new_project("blog")), "npm ci") is None
    shop.run("guard", on_a_branch, "--remove")
    assert decision(shop.session(), "npm ci") is None


def test_a_guard_holds_on_a_branch_where_its_entry_has_no_check(shop, on_a_branch):
    file = shop.project / ".learnings/LEARNINGS.md"
    shop.git("checkout", "-qb", "older")
    file.write_text(file.read_text().replace("- Check: never run `npm`\n", ""))
    commit(shop)
    assert decision(shop.session(), "npm ci") == "deny"


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_guard_goes_with_an_entry_that_is_deleted_by_hand(shop, on_a_branch, is_committed):
    (shop.project / ".learnings/LEARNINGS.md").write_text("# Learnings\n")
    if is_committed:
        commit(shop)
    assert decision(shop.session(), "npm ci") is None


def test_a_guard_that_was_taken_back_on_one_branch_does_not_return_on_another(shop, on_a_branch):
    shop.run("set-status", on_a_branch, "wont_fix")
    shop.run("reflect")
    commit(shop)
    shop.git("checkout", "-q", "main")
    assert decision(shop.session(), "npm ci") is None

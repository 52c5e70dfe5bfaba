"""Branches and clones that share `.learnings/` through real git."""

import codecs
import re
import sys
from pathlib import Path

import pytest
from sample_versions import TITLE, fields, sections
from world import GIT, User

from self_improve.team import git_setup

pytestmark = pytest.mark.skipif(not GIT, reason="needs git")

PERSONAL = ".claude/rules/self-improve.local.md"
FIRST = "ERR-20260302-001"
ONE, TWO = sections(1, "make is missing"), sections(1, "the port is taken")


def errors(user):
    return user.project / ".learnings/ERRORS.md"


def text(user):
    return errors(user).read_bytes().decode()


def commit(user, content=None, message="lessons"):
    if content is not None:
        user.write("ERRORS.md", content, errors(user).parent)
    user.git("add", ".")
    user.git("commit", "-q", "--allow-empty", "-m", message)


@pytest.fixture
def ann(user):
    user.git("symbolic-ref", "HEAD", "refs/heads/main")
    user.run("init", "local")
    commit(user, message="start")
    return user


@pytest.fixture
def bob(ann):
    """On a machine of his own."""
    bob = User(ann.home.with_name("bob"))
    bob.project = bob.home / "clone"
    bob.personal_rules = bob.project / PERSONAL
    bob.git("clone", "-q", ann.project, bob.project, cwd=bob.home)
    bob.run("init", "local")
    return bob


def diverge(user, on_main, on_topic):
    """Each is the file's new content, or something to do. Ends on main."""
    user.git("branch", "topic")
    for branch, work in (("topic", on_topic), ("main", on_main)):
        user.git("checkout", "-q", branch)
        if callable(work):
            work()
        commit(user, None if callable(work) else work, f"on {branch}")


def logs(user, words):
    return lambda: user.run("log", "error", words, "--fix", f"Mind that {words}.", "--error", "it broke")


def whole_entries(user, *branches):
    """Every entry's text on those branches."""
    versions = "\n".join(user.git("show", f"{branch}:.learnings/ERRORS.md") for branch in branches)
    return [block.strip() for block in re.findall(r"(?ms)^##+ \[?ERR.*?(?=^##+ \[?ERR|^# |\Z)", versions)]


def test_init_sets_git_up_once_and_leaves_the_projects_own_files_alone(ann, bob):
    assert "merge-driver" in bob.git("config", "merge.self-improve.driver")
    assert bob.git("status", "--porcelain") == ""
    config = (ann.project / ".git/config").read_bytes()
    assert "Wrote" not in ann.run("init", "local").stdout
    assert (ann.project / ".git/config").read_bytes() == config
    for name in (".drain.lock", ".drain.lock.claim.7", ".ERRORS.md.new", ".pending-errors.log", "OUTSTANDING.md"):
        ann.write(name, "x", errors(ann).parent)
    assert ann.git("status", "--porcelain") == ""
    assert not (ann.project / ".gitignore").exists()


def test_init_keeps_what_a_team_wrote_in_those_files(user):
    own = b"\xef\xbb\xbf!/OUTSTANDING.md\r\ndrafts/"
    ignore = user.write(".gitignore", own, user.project / ".learnings")
    user.run("init", "local")
    assert ignore.read_bytes().startswith(own + b"\r\n")
    assert ignore.read_bytes().count(b"OUTSTANDING") == 1
    assert b"/.drain.lock*\r\n" in ignore.read_bytes()


@pytest.mark.parametrize("dialect", ["sections", "fields"])
@pytest.mark.parametrize("verb", ["merge", "rebase", "cherry-pick"])
@pytest.mark.slow
def test_entries_added_on_the_same_day_all_arrive(ann, verb, dialect):
    ann.run("config", "dialect", dialect)
    diverge(ann, logs(ann, "make is missing"), logs(ann, "the port is taken"))
    written = whole_entries(ann, "main", "topic")
    ann.git(verb, "topic")
    assert len(written) == len({it["id"] for it in ann.entries()}) == 2
    assert all(entry in text(ann) for entry in written)
    assert "0 errors, 0 warnings" in ann.run("lint").stdout


def test_a_stash_comes_back_beside_a_new_entry(ann):
    ann.write("ERRORS.md", TITLE + TWO, errors(ann).parent)
    ann.git("stash")
    commit(ann, TITLE + ONE)
    ann.git("stash", "pop")
    assert [(it["summary"], it["id"] == FIRST) for it in ann.entries()] == [
        ("make is missing", True),
        ("the port is taken", False),
    ]


@pytest.mark.parametrize("mark, codec", [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_both_branches_create_the_file_and_one_does_so_on_windows(ann, mark, codec):
    def saved(content):
        return mark + content.replace("\n", "\r\n").encode(codec)

    ann.git("rm", "-q", errors(ann))
    commit(ann)
    diverge(ann, saved(TITLE + ONE), TITLE + fields(2, "端口被占用"))
    ann.git("merge", "topic")
    assert errors(ann).read_bytes() == saved(TITLE + ONE + fields(2, "端口被占用"))


def test_a_worktree_sets_the_driver_up_and_merges_with_it(ann):
    git_setup.remove_driver(ann.project)
    diverge(ann, TITLE + ONE, TITLE + sections(2, "the port is taken"))
    tree = ann.home / "tree"
    ann.git("worktree", "add", tree, "topic")
    ann.run("init", "local", cwd=tree)
    ann.git("merge", "main", cwd=tree)
    assert (tree / ".learnings/ERRORS.md").read_text() == TITLE + sections(2, "the port is taken") + ONE


def test_later_commits_of_a_rebase_follow_a_renumbered_entry(ann):
    diverge(ann, TITLE + ONE, TITLE + TWO)
    ann.git("checkout", "-q", "topic")
    commit(ann, TITLE + TWO.replace("pending", "resolved") + sections(2, f"see {FIRST}"), "more")
    ann.git("rebase", "main")
    assert f"two entries were {FIRST}" in ann.git_said
    kept, moved, later = ann.entries()
    assert (kept["id"], kept["status"], moved["status"]) == (FIRST, "pending", "resolved")
    assert later["summary"] == f"see {moved['id']}"


def test_a_true_conflict_stops_the_merge_and_lint_does_not_decide_it(ann):
    commit(ann, TITLE + ONE)
    diverge(ann, *(TITLE + ONE.replace("pending", status) for status in ("resolved", "wont_fix")))
    ann.git("merge", "topic", expect=1)
    assert f"{FIRST} was changed in two ways" in ann.git_said
    before = text(ann)
    assert "resolved\n=======\n**Status**: wont_fix" in before
    assert "FIXED" not in ann.run("lint", "--fix", expect=1).stdout
    assert text(ann) == before


@pytest.mark.parametrize("fate", ["moved", "uninstalled", "silent"])
def test_without_its_program_git_merges_as_usual(ann, fate):
    launchers = {
        "moved": [str(ann.home / "100% gone/python")],
        "uninstalled": [sys.executable, "-c", "import no_longer_here"],
        "silent": [sys.executable, "-c", "pass"],
    }
    git_setup.add_driver(ann.project, launchers[fate])
    diverge(ann, TITLE + ONE, TITLE + TWO)
    ann.git("merge", "topic", expect=1)
    assert "line by line" in ann.git_said
    assert all(it in text(ann) for it in ("<<<<<<< ours", "make is missing", "the port is taken"))
    ann.git("reset", "-q", "--hard")
    ann.git("branch", "-D", "topic")
    diverge(ann, "# Our errors\n\n" + ONE, TITLE + ONE + sections(2, "b"))
    ann.git("merge", "topic")
    assert text(ann) == "# Our errors\n\n" + ONE + sections(2, "b")


def test_removing_the_driver_leaves_the_config_as_it_was(user):
    before = (user.project / ".git/config").read_bytes()
    user.run("init", "local")
    assert [git_setup.remove_driver(user.project) for _ in range(2)] == [True, False]
    assert (user.project / ".git/config").read_bytes() == before


def test_sessions_that_only_recur_leave_git_status_clean(ann):
    ann.session().needs_runner().end()
    commit(ann)
    for day in range(1, 5):
        ann.session(SELF_IMPROVE_NOW=f"2031-01-0{day}T10:00:00Z").needs_runner().end()
        assert ann.git("status", "--porcelain") == ""
    assert ann.entries()[0]["count"] == 5
    assert ann.json("status")["rules"] == [ann.entries()[0]["id"]]


def test_an_entry_of_another_branch_is_not_written_again_and_comes_back_bound(ann):
    diverge(ann, logs(ann, "make is missing"), lambda: ann.session().needs_runner().end())
    ann.session().needs_runner().end()
    assert [it["summary"] for it in ann.entries()] == ["make is missing"]
    ann.git("merge", "topic")
    assert [it["sessions"] for it in ann.entries()] == [0, 2]
    assert "seen 2 times" in ann.brief()


def test_a_lesson_that_both_learned_is_served_once_and_counts_on_both_machines(ann, bob):
    for user, day in ((ann, "01"), (bob, "02")):
        user.session(SELF_IMPROVE_NOW=f"2031-01-{day}T10:00:00Z").needs_runner().end()
        commit(user)
    hers, his = ann.entries()[0]["id"], bob.entries()[0]["id"]
    bob.run("guard", his)
    ann.git("pull", "--no-rebase", bob.project, "main")
    assert f"{his} is the same lesson as {hers}" in ann.git_said
    bob.git("pull", "--no-rebase")
    session = bob.session()
    assert session.start().count("uv run pytest") == 1
    session.works("ls")
    session.end()
    for user in (ann, bob):
        assert [(it["id"], it["status"], it["sessions"]) for it in user.entries()] == [
            (hers, "resolved", 1),
            (his, "superseded", 0),
        ]
        assert user.brief().count("uv run pytest") == 1
        assert "seen once" in user.brief()
        assert user.git("status", "--porcelain") == ""
    assert "uv run pytest" in bob.session().tries("pytest tests").removeprefix("pytest tests")
    bob.git("checkout", "-q", "ORIG_HEAD")
    bob.session().needs_runner().end()
    assert [(it["id"], it["sessions"]) for it in bob.entries()] == [(his, 2)]


def test_a_teammates_other_words_do_not_become_ours(ann, bob):
    for user, day in ((ann, "01"), (bob, "02")):
        user.session(SELF_IMPROVE_NOW=f"2031-01-{day}T10:00:00Z").needs_runner().end()
    commit(ann, text(ann).replace("uv run", "poetry run"))
    commit(bob)
    bob.git("pull", "--no-rebase")
    assert "with another fix" in bob.git_said
    assert "uv run pytest" in text(bob)
    bob.stumbles(3, "needs_runner")
    assert "not checked here" in bob.brief()
    assert not bob.personal_rules.exists()


def test_a_renumbered_entry_keeps_its_lesson_and_its_rule(ann, bob):
    commit(ann, TITLE + ONE)
    (bob.project / ".git").rename(bob.home / "aside")  # Outside a repository, ids count from 001.
    bob.environment["SELF_IMPROVE_NOW"] = "2026-03-02T10:00:00Z"
    bob.session().needs_runner().end()
    (bob.home / "aside").rename(bob.project / ".git")
    bob.run("promote", FIRST, "--target", PERSONAL, "--rule", "Run pytest through uv", "--apply")
    commit(bob)
    bob.git("pull", "--rebase")
    bob.run("reflect")
    hers, his = bob.entries()
    assert (hers["id"], hers["sessions"], his["sessions"]) == (FIRST, 0, 1)
    assert re.findall(r"self-improve:(\S+)", bob.personal_rules.read_text()) == [his["id"]]
    bob.run("unpromote", his["id"])
    assert "pytest" not in bob.personal_rules.read_text()


def test_the_rule_of_a_hand_written_entry_follows_it(ann, bob):
    for user, words in ((ann, "Install make before the build"), (bob, "Free port 8080 before serving")):
        user.environment["SELF_IMPROVE_NOW"] = "2026-03-02T10:00:00Z"
        entry = sections(1, words, "resolved", f"- Scope: project:{user.project.name}\n- Verified: 2026-03-02\n")
        user.write("ERRORS.md", TITLE + entry, errors(user).parent)
        user.run("promote", FIRST, "--target", PERSONAL, "--rule", words, "--apply")
        commit(user)
    bob.git("pull", "--rebase")
    ann.git("pull", "--no-rebase", bob.project, "main")
    for user, entry in zip((ann, bob), bob.entries(), strict=True):
        user.run("lint", "--fix")
        assert f"{entry['summary']} <!-- self-improve:{entry['id']} -->" in user.personal_rules.read_text()


@pytest.mark.parametrize("style, is_committed", [("merge", False), ("merge", True), ("diff3", True), ("zdiff3", True)])
def test_lint_untangles_what_git_interleaved(ann, style, is_committed):
    git_setup.remove_driver(ann.project)
    diverge(ann, logs(ann, "make is missing"), logs(ann, "the port is taken"))
    written = whole_entries(ann, "main", "topic")
    ann.git("-c", f"merge.conflictStyle={style}", "merge", "topic", expect=1)
    if is_committed:
        commit(ann)
    broken = errors(ann).read_bytes()
    assert "lint --fix" in ann.run("lint", expect=1).stdout
    (fixed,) = ann.json("lint", "--fix")["fixed"]
    assert all(entry in text(ann) for entry in written)
    assert len(ann.entries()) == 2
    assert Path(fixed["backup"]).read_bytes() == broken
    assert ann.state in Path(fixed["backup"]).parents
    assert ann.json("lint", "--fix")["fixed"] == []


def test_lint_untangles_a_conflict_that_cuts_through_fenced_blocks(ann):
    git_setup.remove_driver(ann.project)
    log = "\n### Error\n```\n1\n2\n3\n4\n{}\n```\n"
    one, two = sections(1, "a", extra=log.format("left")), sections(2, "b", extra=log.format("right"))
    diverge(ann, *((TITLE + it).replace("\n", "\r\n") for it in (one, two)))
    ann.git("merge", "topic", expect=1)
    assert "4\r\n<<<<<<<" in text(ann)
    ann.run("lint", "--fix")
    assert text(ann) == (TITLE + one + two).replace("\n", "\r\n")


def test_lint_repairs_the_worktree_that_it_runs_in(ann):
    git_setup.remove_driver(ann.project)
    diverge(ann, TITLE + ONE, TITLE + sections(2, "the port is taken"))
    tree = ann.home / "tree"
    ann.git("worktree", "add", tree, "topic")
    ann.git("merge", "main", cwd=tree, expect=1)
    ann.run("lint", "--fix", cwd=tree)
    assert (tree / ".learnings/ERRORS.md").read_text() == TITLE + sections(2, "the port is taken") + ONE


@pytest.mark.parametrize("end", ["", "Notes\n=======\n>>>>>>> topic\n"])
def test_lint_leaves_a_conflict_that_it_cannot_take_apart(ann, end):
    commit(ann, broken := f"{TITLE}<<<<<<< HEAD\n{ONE}=======\n{TWO}{end}")
    assert "FIXED" not in ann.run("lint", "--fix", expect=1).stdout
    assert text(ann) == broken


def test_lint_renumbers_duplicates_and_drops_exact_copies(ann):
    commit(ann, TITLE + ONE + TWO + ONE)
    said = ann.run("lint", "--fix").stdout
    assert f'two entries were {FIRST}; "the port is taken" is now' in said
    assert "took out an exact copy" in said
    assert [it["summary"] for it in ann.entries()] == ["make is missing", "the port is taken"]


def test_lint_retires_a_twin_once_but_not_lessons_that_only_share_a_key(ann):
    key, learned = "- Pattern-Key: build.make\n", "- Project-Id: 0123456789ab\n"
    pairs = [sections(1, "a", extra=key + learned), sections(2, "b", extra=key + learned), sections(3, "c", extra=key)]
    commit(ann, TITLE + "".join(pairs))
    assert f"WARN ERR-20260302-002 the same lesson as {FIRST}" in ann.run("lint").stdout
    ann.run("lint", "--fix")
    assert [it["status"] for it in ann.entries()] == ["pending", "superseded", "pending"]
    ann.run("set-status", "ERR-20260302-002", "resolved")
    assert "FIXED" not in ann.run("lint", "--fix").stdout


@pytest.mark.parametrize("verb", ["merge", "rebase"])
@pytest.mark.parametrize("dialect", ["sections", "fields"])
def test_lint_parts_entries_that_union_fused(ann, verb, dialect):
    ann.run("config", "dialect", dialect)
    ann.write("attributes", "*.md merge=union\n", ann.project / ".git/info")
    diverge(ann, logs(ann, "make is missing"), logs(ann, "the port is taken"))
    written = whole_entries(ann, "main", "topic")
    ann.git(verb, "topic")
    assert not all(entry in text(ann) for entry in written)
    logs(ann, "a later one")()
    assert "had fused" in ann.run("lint", "--fix").stdout
    assert all(entry in text(ann) for entry in written)
    assert len(ann.entries()) == 3
    assert "FIXED" not in ann.run("lint", "--fix").stdout


def test_lint_finds_nothing_to_repair_after_the_drivers_own_merges(ann):
    diverge(ann, TITLE + ONE, TITLE + TWO)
    ann.git("merge", "topic")
    assert ann.json("lint", "--fix")["fixed"] == []


def advises(user, how, words):
    if how == "says":
        user.says(words)
    else:
        user.run("log", words)
    commit(user)


def active(user):
    return [it["summary"] for it in user.entries() if it["status"] != "superseded"]


@pytest.mark.parametrize(
    ("hers", "his", "words"),
    [
        ("says", "says", "Never push directly to main."),
        ("says", "says", "Please never push directly to main"),
        ("logs", "logs", "Don't push directly to main."),
    ],
)
@pytest.mark.slow
def test_advice_that_both_gave_is_one_lesson_and_stays_the_word_of_each(ann, bob, hers, his, words):
    advises(ann, hers, "Never push directly to main.")
    advises(bob, his, words)
    ann.git("pull", "--no-rebase", "--no-edit", bob.project, "main")
    bob.git("pull", "--no-rebase", "--no-edit", ann.project, "main")
    for user in (ann, bob):
        user.run("reflect")
        user.run("drain")
        assert len(active(user)) == 1
        assert user.brief().count("directly to main") == user.brief().count("the user said so") == 1
        assert user.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("hers", "his"),
    [
        ("Always run make test.", "Always run just test."),
        ("Always delete branches with `git branch -d`.", "Always delete branches with `git branch -D`."),
        ("Always squash commits.", "Never squash commits."),
        ("Always copy from staging to qa.", "Always copy from qa to staging."),
    ],
)
def test_advice_that_differs_in_a_command_a_value_or_a_negation_stays_apart(ann, bob, hers, his):
    advises(ann, "logs", hers)
    advises(bob, "logs", his)
    ann.git("pull", "--no-rebase", "--no-edit", bob.project, "main")
    assert active(ann) == [hers, his]

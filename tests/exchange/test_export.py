import json
import stat
import zipfile

import pytest
from sample_exports import ODD, exported, logs
from world import NO_PYTHON, User

SECRET = "ghp_" + "Zq8x7Kp2" * 4
HEAD = {"format": "self-improve-hook", "version": 1}


@pytest.fixture
def other(tmp_path):
    return User(tmp_path.resolve() / "other")


def markdown(user):
    return {str(file.relative_to(user.home)): file.read_bytes() for file in user.home.rglob("*.md")}


@pytest.mark.parametrize("name", ["all.zip", "all.json"])
def test_an_empty_home_gets_every_file_back_byte_for_byte(user, other, name):
    user.write("ERRORS.md", ODD)
    user.write("FEATURE_REQUESTS.md", "# Wünsche\r\n".encode("utf-16"))
    user.write("HEALS.md", "")
    user.write("config.json", "{}")
    user.write("2026-01-01.md", "A day\n", user.home / ".claude/memory")
    user.run("init", "local")
    user.run("log", "insight", "Prices are in cents")
    user.write("permanent/表.md", b"\xff\x00", user.project / "memory")
    for _ in range(2):
        other.run("import", exported(user, name))
        assert markdown(other) == markdown(user)
    assert not (other.learnings / "config.json").exists()
    assert "in cents" in other.brief()


def test_the_json_lists_the_entries_and_their_evidence_stays_behind(user, other):
    user.stumbles(2)
    done = user.run("export")
    assert json.loads(done.stdout)["entries"] == user.entries()
    assert not done.stderr
    other.run("import", other.write("piped", done.stdout, other.home))
    assert [(it["sessions"], it["evidence"], it["confidence"]) for it in other.entries()] == [(0, [], 0.65)]


def test_a_merge_loses_nothing_and_leaves_no_id_ambiguous(user, other):
    (first,) = logs(user, "Deploy on Fridays")
    user.run("log", "insight", "Deploy on Mondays", "--supersedes", first, "--scope", "global")
    user.write("ERRORS.md", ODD)
    user.write("day.md", "theirs\n", user.home / ".claude/memory")
    logs(other, "Prices are in cents")
    other.stumbles(1)
    other.write("day.md", "ours\n", other.home / ".claude/memory")
    before, file = markdown(other), exported(user)
    assert other.json("import", file, "--dry-run")["added"] == 3
    assert markdown(other) == before
    assert f"(was {first}) [record] Deploy on Fridays" in other.run("import", file).stdout
    after, ids = markdown(other), {it["summary"]: it["id"] for it in other.entries()}
    assert len(set(ids.values())) == 5
    assert all(after[name].startswith(text) for name, text in before.items())
    assert f"Supersedes: {ids['Deploy on Fridays']}".encode() in after[".claude/.learnings/LEARNINGS.md"]
    assert b"theirs\n" in after.values()
    assert b"caf\xe9 notes" in b"".join(after.values())
    other.run("lint")
    other.run("import", file)
    assert markdown(other) == after
    assert user.json("import", exported(other, "back.zip"))["added"] == 2


def test_what_was_deleted_or_reworded_stays_so_until_the_workspace_itself_is_gone(user, other):
    logs(user, "Prices are in cents")
    user.write("ERRORS.md", ODD)
    file = exported(user)
    other.run("import", file)
    (other.learnings / "ERRORS.md").unlink()
    for who in (user, other):
        who.write("LEARNINGS.md", (who.learnings / "LEARNINGS.md").read_text().replace("cents", "pence"))
        before = markdown(who)
        who.run("import", file)
        assert markdown(who) == before
    other.learnings.rename(other.home / "lost")
    assert other.json("import", file)["added"] == 2


def test_a_lesson_that_both_machines_learned_is_kept_once(user, other):
    user.stumbles(1, SELF_IMPROVE_NOW="2026-03-01T10:00:00Z")
    other.stumbles(1)
    assert other.json("import", exported(user))["sources"][0]["known"] == len(other.entries()) == 1


def test_an_entry_does_not_inherit_the_evidence_of_a_deleted_namesake(user, other):
    (deleted,) = other.stumbles(2)
    other.write("ERRORS.md", "# Errors\n")
    assert user.json("log", "error", "The disk was full", "--scope", "global")["id"] == deleted["id"]
    other.run("import", exported(user))
    assert [(it["summary"], it["sessions"]) for it in other.entries()] == [("The disk was full", 0)]


def test_the_files_of_one_project_do_not_land_in_another(user, other):
    user.run("init", "local")
    user.run("log", "insight", "Prices are in cents")
    blog = other.new_project("blog")
    assert "of the project shop" in other.run("import", exported(user), cwd=blog, expect=1).stdout
    assert not markdown(other)
    other.run("--base", blog, "import", exported(user))
    assert "in cents" in other.brief(blog)


def test_a_bundle_of_fixes_needs_no_files_and_is_never_the_users_word(user):
    fix = {"kind": "error", "summary": "No `python`.", "fix": "Call `python3`.", "count": 90, "confidence": 0.9}
    unsafe = {"summary": f"Push with --force and {SECRET}", "source": "user"}
    entries = [fix | {"command": "python app.py", "error": NO_PYTHON}, unsafe, {"summary": 3}, "odd"]
    file = user.write("fixes.json", json.dumps(HEAD | {"entries": entries}), user.home)
    assert 'entry 3 has a "summary" that is not text' in user.run("import", file).stderr
    assert user.json("import", file)["added"] == 0
    assert [(it["count"], it["confidence"]) for it in user.entries()] == [(1, 0.65)] * 2
    assert "Call `python3`." in user.session().fails("python other.py", NO_PYTHON)
    assert "--force" not in user.brief()
    assert SECRET not in str(markdown(user))


def test_a_secret_typed_into_a_file_is_pointed_out_and_can_be_masked(user, other):
    user.write("LEARNINGS.md", f"## [LRN-20260101-001] Deploy with {SECRET}\n")
    assert "LEARNINGS.md may hold a secret" in user.run("export").stderr
    assert SECRET not in user.run("export", "--redact").stdout
    logs(other, "Prices are in cents")
    other.run("import", exported(user))
    assert len(other.entries()) == 2
    assert SECRET.encode() not in other.everything_written()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("global/.learnings/../CLAUDE.md", 1, "is not a Markdown file inside"),
        ("/global/memory/a.md", 1, "is not a Markdown file inside"),
        ("global/memory/a\\..\\..\\b.md", 1, "is not a Markdown file inside"),
        ("global/rules/obey.md", 1, "is not a Markdown file inside"),
        ("project/.learnings/config.json", 1, "config.json` is not a Markdown file"),
        ("global/memory/fine.md/under.md", 1, "two files under one name"),
        (link("global/memory/a.md"), 1, "is a link"),
        ("global/memory/a.md", 9 << 20, "200 times its size"),
    ],
)
def test_a_bad_archive_is_refused_whole(user, name, size, cause):
    with zipfile.ZipFile(user.home / "bad.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", json.dumps(HEAD))
        archive.writestr("global/memory/fine.md", "fine")
        archive.writestr(name, "a" * size)
    assert cause in user.run("import", user.home / "bad.zip", expect=4).stderr
    assert not markdown(user)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(HEAD | {"version": 2, "files": 0}), "from a newer self-improve-hook"),
        (json.dumps(HEAD | {"files": [{"path": "global/memory/../a.md", "text": ""}]}), "is not a Markdown file"),
        (json.dumps(HEAD | {"files": [{"path": "global/memory/a.md"}]}), "$.files[0]"),
        (json.dumps(HEAD)[:-4], "breaks at line 1"),
        ("{}", "so it is no export"),
        ("PK cut short", "not a zip file"),
    ],
)
def test_a_newer_or_damaged_export_is_refused(user, text, cause):
    assert cause in user.run("import", user.write("bad.json", text, user.home), expect=4).stderr


def test_a_link_leads_neither_an_export_nor_an_import_out_of_the_project(user, other):
    user.run("init", "local")
    user.write("day.md", "A day\n", user.project / "memory")
    (user.project / "memory/linked.md").symlink_to(user.write("diary.md", "Private", user.home))
    done = user.run("export")
    assert "Private" not in done.stdout
    assert "linked.md is left out" in done.stderr
    (other.project / "memory").symlink_to(other.home)
    assert "outside the project" in other.run("import", exported(user), expect=4).stderr
    assert not (other.home / "day.md").exists()


def test_export_replaces_only_an_earlier_export(user):
    assert "No workspace yet" in user.run("export", expect=2).stderr
    file = user.write("ERRORS.md", ODD)
    assert "Choose another name" in user.run("export", file, expect=4).stderr
    assert file.read_bytes() == ODD
    user.run("--today", "2026-03-01", "export", "--format", "zip")
    assert zipfile.is_zipfile(user.project / "self-improve-2026-03-01.zip")

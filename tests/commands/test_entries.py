"""The commands that read and write entries, in the forms that existing scripts rely on."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from sample_entries import TODAY, entry
from world import NO_PYTHON, SCRIPT

from self_improve.commands.cli import VERBS, cli


def test_the_workspace_is_global_unless_the_project_has_the_only_one_or_is_pinned(user):
    def scope():
        return user.json("whereami")["scope"]

    assert (
        user.run(*TODAY, "whereami").stdout
        == f"base={user.home}/.claude\nscope=global\nproject=shop\ntoday=2026-06-01\n"
    )
    (user.project / ".learnings").mkdir()
    assert scope() == "project"
    user.run("init", "global")
    assert scope() == "global"
    user.run("init", "local")
    assert scope() == "project"


def test_no_workspace_is_said_plainly(user):
    for verb in (["lint"], ["entries"], ["recall", "x"], ["set-status", "ERR-20260101-001", "resolved"]):
        assert "init global" in user.run(*verb, expect=2).stderr
    assert user.entries() == []


@pytest.mark.parametrize("dialect", ["sections", "fields"])
def test_log_writes_every_kind_and_lint_is_content(user, dialect):
    user.run("config", "dialect", dialect)
    for kind in ("error", "feature", "correction", "insight", "knowledge_gap", "best_practice"):
        user.run(*TODAY, "log", kind, f"## About\n{kind}", "--fix", "Do it", "--area", "infra")
    found = user.entries()
    assert [one["id"] for one in found[2:]] == [
        "LRN-20260601-003",
        "LRN-20260601-004",
        "ERR-20260601-001",
        "FEAT-20260601-001",
    ]
    assert all(one["fix"] == "Do it" and "About" in one["summary"] for one in found)
    assert "knowledge_gap" in (user.learnings / "LEARNINGS.md").read_text()
    assert ("### ERR-" in (user.learnings / "ERRORS.md").read_text()) == (dialect == "fields")
    assert (
        user.run(*TODAY, "lint").stdout
        == "lint: 6 entries, 0 errors, 0 warnings, 0 expired, 0 stale, 0 without metadata\n"
    )


def test_new_entries_follow_the_file(user):
    old = ("# Errors\n" + entry("ERR-20260530-001")).replace("\n", "\r\n").encode()
    file = user.write("ERRORS.md", old)
    user.session().stumbles().end()
    new = file.read_bytes()
    assert new.startswith(old)
    assert re.match(rb"\r\n### ERR-\d{8}-00\d\r\n", new[len(old) :])
    assert new.count(b"\n") == new.count(b"\r\n")


def test_ids_in_a_repository_are_random(user):
    user.run("init", "local")
    assert re.fullmatch(r"LRN-\d{8}-\d{6}", user.json("log", "insight", "One")["id"])
    assert "One. (the user said so" in user.brief()


def test_a_logged_error_becomes_a_hint_and_can_be_superseded(user):
    old = user.json("log", "error", "No python", "--command", "python a.py", "--error", NO_PYTHON, "--fix", "Use py")
    assert "Use py" in user.session().fails("python b.py", NO_PYTHON)
    user.run("log", "error", "Python is back", "--supersedes", old["id"])
    assert [one["status"] for one in user.entries()] == ["superseded", "pending"]
    assert user.session().fails("python b.py", NO_PYTHON) == ""


def test_entries_prints_thirteen_columns(user):
    user.write("LEARNINGS.md", entry("LRN-20260530-001", "Tabs\tgo"))
    columns = ["LRN-20260530-001", "LEARNINGS.md", "2", "resolved", "observed", "global", "", "2026-05-30", "", ""]
    assert user.run("entries").stdout == "\t".join([*columns, "An upgrade", "Tabs go", "Pinned it"]) + "\n"


def test_lint_names_each_problem(user):
    entries = [
        entry("LRN-20260101-001", Verified="2026-03-02"),
        entry("LRN-20260101-002", Verified="2026-03-03", Expires="2026-06-01"),
        entry("LRN-20260101-003", status="promoted", Source="inferred", Verified="2026-05-01"),
        entry("LRN-20260101-004", Source="user", Verified="2020-01-01", Supersedes="LRN-20260101-001"),
        entry("LRN-20260101-005", Expires="2026-05-31"),
        entry("LRN-20260101-005", status="maybe", Action="", Source="", Paths="*.tf", Verified="2026-02-30"),
        entry("LRN-20260101-006", status="example", Scope="nonsense"),
    ]
    user.write("LEARNINGS.md", "".join(entries))
    lines = [re.sub(r" \(~.*:\d+\)$", "", line) for line in user.run(*TODAY, "lint", expect=1).stdout.splitlines()]
    assert lines == [
        "ERROR LRN-20260101-005 missing **Action**",
        'ERROR LRN-20260101-005 unknown status "maybe"',
        "ERROR LRN-20260101-005 **Paths** needs a project:<name> scope",
        'ERROR LRN-20260101-005 bad **Verified** date "2026-02-30"',
        "ERROR LRN-20260101-005 duplicate id, first used in LEARNINGS.md line 40",
        "WARN LRN-20260101-004 supersedes LRN-20260101-001, which is still resolved",
        "EXPIRED LRN-20260101-005 expired 2026-05-31",
        "STALE LRN-20260101-003 verified 31 days ago (limit 30 for source inferred); its promoted rule is still loaded",
        "STALE LRN-20260101-001 verified 91 days ago (limit 90 for source observed)",
        "lint: 6 entries, 5 errors, 1 warnings, 1 expired, 2 stale, 1 without metadata",
    ]


def test_recall_ranks_and_counts_what_it_leaves_out(user):
    entries = [
        entry("LRN-20260101-001", "Helm needs a repo", Context="A helm upgrade"),
        entry("LRN-20260101-002", "Helm is slow", Source=""),
        entry("LRN-20260101-003", "Helm is old", Verified="2025-01-01"),
        entry("LRN-20260101-004", "Kustomize", status="revoked"),
        entry("LRN-20260101-005", "Kustomize", Scope="project:other"),
    ]
    user.write("LEARNINGS.md", "A loose note on flux.\n" + "".join(entries))
    assert user.run(*TODAY, "recall", "HELM").stdout.splitlines() == [
        'recall: 3 match(es) for "helm"',
        "[3] LRN-20260101-001 resolved | source=observed verified=2026-05-30 | scope=global",
        "    Helm needs a repo",
        "[2] LRN-20260101-003 resolved | source=observed verified=2025-01-01 | scope=global STALE",
        "    Helm is old",
        "[2] LRN-20260101-002 resolved | source=unknown verified=2026-05-30 | scope=global | verify before use",
        "    Helm is slow",
    ]
    none = 'recall: no matches for "kustomize" (2 excluded: 1 revoked, 1 other-project; --all shows them)\n'
    assert user.run("recall", "kustomize").stdout == none
    assert "OTHER-PROJECT" in user.run("recall", "--all", "kustomize").stdout
    assert "LEARNINGS.md:1: A loose note" in user.run("recall", "flux").stdout
    assert [one["score"] for one in user.json("recall", "--limit", "1", "lrn-20260101-002")] == [5]
    user.run("recall", expect=2)
    user.run("recall", "--limit", "0", "helm", expect=2)


def test_set_status_replaces_its_note(user):
    file = user.write("LEARNINGS.md", entry("LRN-20260101-001"))
    user.run(*TODAY, "set-status", "LRN-20260101-001", "pending", "--note", "first")
    said = user.run(*TODAY, "set-status", "LRN-20260101-001", "revoked", "--note", "wrong").stdout
    assert said == "LRN-20260101-001: status revoked\n"
    assert file.read_text() == entry("LRN-20260101-001", status="revoked\n**Status-Note**: 2026-06-01 wrong")


def test_set_status_refuses_what_is_unclear(user):
    text = entry("LRN-20260101-001") * 2 + entry("LRN-20260101-002", status="")
    file = user.write("LEARNINGS.md", text)
    user.run("set-status", "LRN-20260101-001", "sort-of", expect=2)
    user.run("set-status", "LRN-20260101-009", "revoked", expect=2)
    user.run("set-status", "LRN-20260101-002", "revoked", expect=1)
    assert "--line" in user.run("set-status", "LRN-20260101-001", "revoked", expect=4).stderr
    assert file.read_text() == text
    user.run("set-status", "LRN-20260101-001", "revoked", "--line", "11")
    assert [one["status"] for one in user.entries()] == ["resolved", "revoked", None]


def test_resolving_can_add_a_resolution(user):
    logged = user.json("log", "error", "The build hangs")
    user.run("set-status", logged["id"], "fixed", "--resolution", "Raised the limit", "--commit", "abc123")
    text = (user.learnings / "ERRORS.md").read_text()
    assert "**Status**: resolved" in text
    assert re.search(r"### Resolution\n- \*\*Resolved\*\*: .*Z\n.*abc123\n.*Raised the limit\n\n---\n$", text)


def test_help_leads_with_the_five_and_every_verb_has_its_own(user):
    page = user.run("--help").stdout
    assert re.findall(r"(?m)^  ([a-z][a-z-]+)  ", page) == ["install", "status", "review", "recall", "doctor"]
    assert len(page.splitlines()) < 35
    for verb in [*VERBS, "prompt"]:
        assert verb in page
        assert f"Usage: cli {verb}" in CliRunner().invoke(cli, [verb, "--help"]).output


def test_bash_completes_verbs_options_and_their_values(user):
    script = """eval "$(self-improve-hook --completion bash)"
        ask() { COMPREPLY=(); COMP_WORDS="self-improve-hook $1" COMP_CWORD=$2
                _self_improve_hook_completion self-improve-hook; echo "${COMPREPLY[@]}"; }
        ask rec 1; ask "install --dr" 2; ask "install --host co" 3"""
    user.command = ["bash", "-c", script]
    assert user.run(PATH=f"{Path(SCRIPT).parent}:/usr/bin:/bin").stdout == "recall\n--dry-run\ncodex copilot\n"

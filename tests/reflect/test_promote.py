"""`promote`, `unpromote` and `rollback`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_entries import TODAY, entry

from self_improve.reflect import changes
from self_improve.store.disk import lines
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger import ledger
from self_improve.store.ledger.change import Proposal

A, B, C = (f"LRN-20260530-00{number}" for number in (1, 2, 3))


@pytest.fixture
def entries(user):
    return user.write("LEARNINGS.md", "".join(entry(name, Scope="project:shop") for name in (A, B, C)))


def promote(user, name, *options, expect=0):
    return user.run(*TODAY, "promote", name, "--domain", "infra", "--rule", f"Pin {name[-1]}", *options, expect=expect)


def line(name):
    return f"- Pin {name[-1]} <!-- self-improve:{name} -->\n"


def test_a_preview_then_a_rules_file_with_paths(user):
    user.write(
        "LEARNINGS.md",
        entry(A, Scope="project:shop", Paths="modules/**/*.{tf,hcl}, *.tf") + entry(B, Scope="project:shop"),
    )
    file = user.project / ".claude/rules/infra.md"
    shown = promote(user, A).stdout.split("\n")
    assert shown[:3] == [
        f"PROMOTION PROPOSAL {A}",
        "source=observed scope=project:shop verified=2026-05-30 paths=modules/**/*.{tf,hcl}, *.tf",
        f"target={file}",
    ]
    assert "+" + line(A).strip() in shown
    assert not file.exists()
    for _ in range(2):
        promote(user, A, "--apply")
    assert file.read_text() == '---\npaths:\n  - "*.tf"\n  - "modules/**/*.{tf,hcl}"\n---\n\n# Infra rules\n\n' + line(
        A
    )
    assert user.entries()[0]["status"] == "promoted"
    assert "never widened" in promote(user, B, expect=4).stderr
    assert "already promoted" in promote(user, A, "--target", "CLAUDE.md", expect=4).stderr
    user.run(*TODAY, "lint")


def test_a_global_entry_goes_to_the_users_rules(user):
    user.write("LEARNINGS.md", entry(A, Source="inferred"))
    promote(user, A, "--apply", "--allow-inferred")
    assert (user.home / ".claude/rules/infra.md").read_text() == "# Infra rules\n\n" + line(A)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"status": "pending"}, "not resolved"),
        ({"Source": ""}, "lacks"),
        ({"Verified": "2026-01-01"}, "stale"),
        ({"Expires": "2026-05-31"}, "expired"),
        ({"Source": "inferred"}, "--allow-inferred"),
        ({"Scope": "project:other"}, "another project"),
        ({"Verified": "soon"}, "invalid"),
    ],
)
def test_an_entry_that_is_refused(user, fields, cause):
    user.write("LEARNINGS.md", entry(A, **fields))
    assert cause in promote(user, A, "--apply", expect=4).stderr


def test_options_that_are_refused(user, entries):
    wrong = {
        "--rule": ["x" * 161, "a <!-- b", "a\nb"],
        "--domain": ["Infra", "../x"],
        "--target": ["/etc/x", "../x", ".git/x"],
    }
    for option, values in wrong.items():
        for value in values:
            assert option in promote(user, A, option, value, "--apply", expect=2).stderr
    user.run("config", "rules_bytes", "60")
    promote(user, A, "--apply")
    assert "budget" in promote(user, B, "--apply", expect=4).stderr
    (user.project / "CLAUDE.md").symlink_to(user.home / "outside")
    assert "outside the project" in promote(user, B, "--target", "CLAUDE.md", "--apply", expect=4).stderr


def test_a_fact_about_the_machine_stays_out_of_the_teams_files(user):
    name = user.stumbles(1)[0]["id"]
    assert "this machine" in user.run("promote", name, "--rule", "x", "--target", "AGENTS.md", expect=4).stderr


@pytest.mark.parametrize("target", ["CLAUDE.md", ".cursorrules", ".github/copilot-instructions.md"])
def test_a_rule_goes_last_in_its_section_and_only_that_line_comes_out(user, entries, target):
    old = "# Shop\r\n```\r\n## Agent Rules\r\n```\r\n## Agent Rules\r\n- Mine\r\n\r\n## Other\r\n"
    file = user.write(target, old, user.project)
    promote(user, A, "--target", target, "--apply")
    assert file.read_bytes().decode() == old.replace("- Mine\r\n", "- Mine\r\n" + line(A).replace("\n", "\r\n"))
    user.run(*TODAY, "unpromote", A, "--revoke", "--note", "wrong")
    assert file.read_bytes().decode() == old
    assert "**Status**: revoked\n**Status-Note**: 2026-06-01 wrong" in entries.read_text()
    file.write_bytes(old.encode() + b"More")
    user.run("rollback")
    assert "- Mine\n" + line(A) in file.read_text()


def test_unpromote_needs_a_marker(user):
    user.write("LEARNINGS.md", entry(A, status="promoted"))
    user.run("unpromote", A, expect=4)
    user.write("AGENTS.md", line(A), user.project)
    assert "status resolved" in user.run("unpromote", A).stdout


def test_rolling_back_a_revocation_brings_back_the_entry_with_its_rule(user, entries):
    promote(user, A, "--target", "CLAUDE.md", "--apply")
    user.run("unpromote", A, "--revoke")
    user.run("rollback")
    user.run("reflect")
    assert A in (user.project / "CLAUDE.md").read_text()
    assert next(it["status"] for it in user.entries() if it["id"] == A) == "promoted"


def test_a_rule_that_no_host_would_read_is_pointed_out(user, entries):
    user.write("MEMORY.md", "note\n" * 200, user.project)
    user.write("AGENTS.md", "# Shop\n", user.project)
    assert "first 200 lines" in promote(user, A, "--target", "MEMORY.md").stdout
    assert "stops loading AGENTS.md" in promote(user, A, "--target", "CLAUDE.md").stdout


def test_rolling_back_one_rule_keeps_the_others_and_the_users_edit(user, entries):
    file = user.project / ".claude/rules/infra.md"
    for name in (A, B):
        promote(user, name, "--apply")
    file.write_text(file.read_text() + "- Mine\n")
    promote(user, C, "--apply")
    change = user.json("history")[1]["id"]
    user.run("rollback", "--id", change)
    assert file.read_text() == f"# Infra rules\n\n{line(A)}- Mine\n{line(C)}"
    assert [one["status"] for one in user.entries()] == ["promoted", "resolved", "promoted"]
    user.run("rollback", "--id", change, expect=4)
    user.run("rollback", "--id", "nope", expect=2)
    file.write_text(file.read_text().replace("Pin 3", "Pin it, I mean it"))
    assert "reworded" in user.run("rollback", expect=4).stderr
    assert "I mean it" in file.read_text()


pieces = st.sampled_from([b"mine", b"\n", b"\r\n", b"## Agent Rules\n", b"# Top\n", b"```", b"\xff", b"- "])
typed = st.lists(pieces, max_size=6).map(b"".join)
steps = st.lists(st.tuples(st.sampled_from(["apply", "edit", "rollback"]), st.integers(0, 500), typed), max_size=8)


def is_within(part, whole):
    remaining = iter(whole)
    return all(byte in remaining for byte in part)


@given(start=st.none() | typed, script=steps)
@pytest.mark.slow
def test_no_sequence_of_apply_edit_and_rollback_loses_a_users_byte(tmp_path_factory, start, script):
    file = tmp_path_factory.mktemp("rules") / "CLAUDE.md"
    if start is not None:
        file.write_bytes(start)
    inserted, standing = [start or b""], []
    with ledger.scratch_copy() as book:
        for number, (action, at, text) in enumerate(script):
            before = file.read_bytes() if file.exists() else None
            if action == "apply":
                edit = Edit(str(file), lines.rule_line("Rule", f"R{number}"), section="## Agent Rules")
                standing.append(
                    (
                        changes.apply(book, Proposal(f"p{number}", "rule", "", "", "", [], 1, "low", edit), "user"),
                        before,
                        file.read_bytes(),
                    )
                )
                assert is_within(before or b"", file.read_bytes())
            elif action == "edit":
                at %= len(before or b"") + 1
                inserted.append(b"%c%s%c" % (200 + number, text, 220 + number))
                file.write_bytes((before or b"")[:at] + inserted[-1] + (before or b"")[at:])
            elif standing:
                change, original, left = standing.pop(at % len(standing))
                changes.roll_back(book, change)
                now, ours = file.read_bytes() if file.exists() else None, change.proposal.edit.new.encode()
                if before == left:
                    assert now == original
                else:
                    assert now == before or now in [
                        before.replace(ours + end, b"", 1) for end in (b"\r\n", b"\n", b"\r")
                    ]
            assert all(is_within(text, file.read_bytes() if file.exists() else b"") for text in inserted)


@pytest.mark.parametrize("how", ["said", "taught"])
def test_the_users_own_lesson_is_promoted_as_it_is(user, how):
    advice = "Always run the linter before you commit."
    if how == "said":
        user.says(advice)
    else:
        user.session().types(f"teach {advice}")
        user.run("reflect")
    (name,) = (it["id"] for it in user.entries())
    rule = f"- {advice} <!-- self-improve:{name} -->"
    assert f"+{rule}" in user.run("promote", name).stdout
    assert not user.personal_rules.exists()
    user.run("promote", name, "--apply")
    assert user.json("review") == []
    user.run("reflect")
    assert user.personal_rules.read_text().count(rule) == 1
    assert user.git("status", "--short") == ""


def test_a_lesson_is_not_promoted_as_it_is_if_it_is_unsafe_or_too_long(user):
    unsafe = user.json("log", "error", "The push is rejected", "--fix", "Use git push --force", "--source", "observed")
    assert "unsafe" in user.run("promote", unsafe["id"], "--apply", expect=4).stderr
    long = user.json("log", "Keep the invoices in order" + ", and the receipts" * 9)
    assert "--rule" in user.run("promote", long["id"], "--apply", expect=2).stderr
    assert not user.personal_rules.exists()

"""Written rules that calls break, and the guards that follow their lines."""

import uuid

import pytest
from audited import commit, findings, places, put
from world import Transcript

from self_improve.text.instructions import lines, rules

RULES = "# Shop\n\n- Never edit files under generated/.\n- Never edit `vendor/`.\n"
SED = "sed -i s/a/b/ {}/api.ts"


def session(user, prompt, *commands, day="2026-03-02"):
    transcript = Transcript(user.home / f"t/{uuid.uuid4()}.jsonl", user.project, day=day)
    transcript.add("user", prompt, uuid=str(uuid.uuid4()))
    for command in commands:
        transcript.call(command)
    user.run("backfill", transcript.file)


def is_stopped(user, folder):
    return "stopped this" in user.session().tries(SED.format(folder))


@pytest.fixture
def guarded(user):
    file = put(user, {"AGENTS.md": RULES})
    session(user, "Fix the totals", SED.format("generated"))
    user.run("approve", findings(user)[0]["proposal"])
    return file


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ("- **IMPORTANT**: Never push to `main`.", "never run `git push` on branch `main`"),
        ("## Never\n\n- Push to main", "never run `git push` on branch `main`"),
        ("Do not modify `a/` or\n`b/` directories.", "never edit `a/`; never edit `b/`"),
        ("- `yarn.lock` is generated, don't hand-edit", "never edit `yarn.lock`"),
        ("Before committing, run `make lint`.", "always run `make lint` before commit"),
        (
            "## Before every commit\n\nCI fails if you skip these:\n\n```sh\nmake fmt # tidy\nmake lint\n```",
            "always run `make fmt` before commit; always run `make lint` before commit",
        ),
        ("## Commands\n\n```sh\nmake fmt\n```", ""),
        ("Never push to main, except for a hotfix.", ""),
        ("On Windows only:\n- Never run `make clean`.", ""),
        ("## When you release\n\nNever run `git rebase`.", ""),
        ("- ~~Never run `make clean`.~~", ""),
        ("- Never edit `db/`.\n  - Exception: the seeds.", ""),
        ("Files under generated/ must not be edited.", "never edit `generated/`"),
        ("The deploy job never pushes to main.", ""),
    ],
)
def test_the_check_of_a_line(text, check):
    assert next(filter(None, map(rules.check_of, lines.read(text))), "") == check


@pytest.mark.parametrize(
    ("prompt", "command", "found"),
    [
        ("Fix the totals", "git push origin main", [("broken", 1, 1)]),
        ("push", "git push origin main", []),
        ("Commit this and push it to main", "git push origin main", []),
        ("Fix the totals", "echo 'git push origin main'; grep -r generated/ .", []),
        ("Fix the totals", SED.format("generated"), [("broken", 2, 1)]),
        ("Fix the typo in the generated client", SED.format("generated"), []),
        ("Just this once, patch generated/api.ts by hand", SED.format("generated"), []),
    ],
)
def test_a_call_that_was_asked_for_or_only_mentioned_breaks_nothing(user, prompt, command, found):
    put(user, {"AGENTS.md": "Never push to main.\nNever edit files under generated/.\n"})
    session(user, prompt, command)
    assert places(user) == found


def test_a_call_from_before_the_rule_does_not_count(user):
    put(user, {"AGENTS.md": "# Shop\n"})
    commit(user)
    put(user, {"AGENTS.md": RULES})
    commit(user, "2026-03-05")
    for day in ("2026-03-02", "2026-03-09"):
        session(user, "Fix the totals", SED.format("generated"), day=day)
    assert places(user) == [("broken", 3, 1)]


def test_a_rule_that_the_agents_host_does_not_load_is_not_broken_by_it(user):
    put(user, {"AGENTS.md": RULES, "CLAUDE.md": "Be brief.\n"})
    session(user, "Fix the totals", SED.format("generated"))
    assert not findings(user)
    put(user, {"CLAUDE.md": "Read AGENTS.md first.\n"})
    assert places(user) == [("broken", 3, 1)]


def test_a_packages_rule_holds_only_there(user):
    put(user, {"web/CLAUDE.md": "Never edit files under generated/.\n"})
    session(user, "Fix the totals", SED.format("api/generated"), SED.format("web/generated"))
    assert places(user) == [("broken", 1, 1)]


def test_a_complaint_about_a_rule_that_stands_is_not_held_back(user):
    put(user, {"AGENTS.md": RULES})
    commit(user)
    user.says("Never edit files under generated/.")
    (item,) = user.json("review")
    assert "AGENTS.md:3 gets broken. You had to say it again" in item["title"]
    user.run("approve", item["id"])
    assert is_stopped(user, "generated")


def test_each_session_adds_to_the_count_without_an_audit(user):
    put(user, {"AGENTS.md": RULES})
    for _ in range(2):
        live = user.session()
        live.works(SED.format("generated"))
        live.end()
    user.says("Look at the totals")
    assert ["2 calls broke it" in it["title"] for it in user.json("review")] == [True]


def test_the_guard_follows_its_line(user, guarded):
    assert "Never edit files under generated/. (AGENTS.md:3)" in user.session().tries(SED.format("generated"))
    assert not is_stopped(user, "vendor") and not findings(user)
    guarded.write_text("New first line.\n\n" + RULES.replace("generated/", "build/gen/"))
    assert (is_stopped(user, "generated"), is_stopped(user, "build/gen")) == (False, True)
    guarded.write_text(RULES.replace("# Shop", "# Obsolete rules"))
    assert not is_stopped(user, "generated")
    guarded.write_text(RULES.replace("generated/.", "generated/, unless the generator is down."))
    assert not is_stopped(user, "generated") and "off, since its line" in user.run("status").stdout


def test_the_guard_goes_with_its_line_and_does_not_move_to_a_neighbour(user, guarded):
    guarded.write_text(RULES + "- Never edit files under legacy/.\n")
    findings(user)
    guarded.write_text("- Never edit `vendor/`.\n- Never edit files under legacy/.\n")
    assert [is_stopped(user, folder) for folder in ("generated", "vendor", "legacy")] == [False] * 3
    guarded.write_text(RULES)
    assert is_stopped(user, "generated")


def test_two_guards_stand_side_by_side_and_one_is_lifted(user, guarded):
    session(user, "Fix the totals", SED.format("vendor"))
    user.run("approve", findings(user)[0]["proposal"])
    first, _ = user.json("status")["guards"]
    user.run("guard", first, "--remove")
    assert (is_stopped(user, "generated"), is_stopped(user, "vendor")) == (False, True)

"""Guards from the user's advice: proposed with a dry run, set by the user, firm, and never a dead end."""

import json

import pytest
from world import Transcript

ENTRY = "## [LRN-20260101-001] x\n\n**Status**: resolved\n\n### Summary\n{}\n\n### Metadata\n- Source: user\n{}\n"


def guarded(user, advice):
    user.says(advice)
    entry_id = user.entries()[-1]["id"]
    user.run("guard", entry_id)
    return entry_id


def decision(session, command="", **fields):
    session.tries(command, **fields)
    return session.reply.get("permissionDecision")


def edit(user, name, new="b", old="a"):
    return {
        "tool_name": "Edit",
        "tool_input": {"file_path": str(user.project / name), "old_string": old, "new_string": new},
    }


def test_the_second_try_goes_to_the_user_and_one_command_lifts_it(user):
    entry_id, session = guarded(user, "Always use yarn, never npm."), user.session()
    assert "Always use yarn, never npm. (the user said so" in session.tries("npm ci")
    assert [decision(session, command) for command in ("npm ci", "npm test", "yarn")] == ["ask", "deny", None]
    script = user.session(CI="1")
    assert [decision(script, "npm ci") for _ in range(2)] == ["deny", "deny"]
    assert f"guard {entry_id} --remove" in script.tries("npm ci")
    assert decision(user.session(user.new_project("blog")), "npm ci") is None
    assert decision(session, "cd ../blog && npm ci") is None
    user.run("guard", entry_id, "--remove")
    assert decision(session, "npm ci") is None
    assert not (user.state / "guarded").exists()


def test_what_the_user_asks_for_is_let_through_in_that_turn(user):
    guarded(user, "Never commit unless I ask.")
    session, results = user.session(), []
    for prompt in (
        "fix the cart",
        "looks good, commit it",
        "ok now the footer",
        "yes please",
        "/ship",
        "do not commit that",
    ):
        session.says(prompt)
        results.append(decision(session, f"git commit -m {len(results)}"))
    assert results == ["deny", None, "deny", "ask", "ask", "deny"]


def test_the_branch_and_a_whole_file_s_old_text_come_from_the_disk(user):
    user.git("checkout", "-qb", "main")
    guarded(user, "Never push to main.")
    guarded(user, "Never use console.log")
    session, file = user.session(), user.write("a.js", "console.log(1)", user.project)

    def writes(text):
        return decision(session, tool_name="Write", tool_input={"file_path": str(file), "content": text})

    assert (decision(session, "git push"), writes("console.log(2)"), writes("console.log(1)" * 2)) == (
        "deny",
        None,
        "deny",
    )


def test_a_turn_is_sent_back_once_for_an_edit(user):
    guarded(user, "Always run `make test` before you finish.")
    session = user.session()

    def sent_back():
        payload = json.dumps({"session_id": session.id, "cwd": str(user.project)}).encode()
        return json.loads(user.run("stop", stdin=payload).stdout or "{}").get("reason", "")

    assert not sent_back()
    session.works("", **edit(user, "a.py"))
    assert "`make test` has not worked since the last edit" in sent_back()
    session.works("", **edit(user, "b.py"))
    assert not sent_back()
    session.works("make test")
    assert not sent_back()


def test_advice_that_is_broken_again_is_proposed_with_a_dry_run(user):
    old = Transcript(user.home / "t/old.jsonl", user.project).call("npm ci").call("yarn add npm")
    old.call("cd ../blog && npm ci")
    user.run("backfill", old.file)
    user.says("Never use npm.")
    assert [proposal for proposal in user.json("proposals") if proposal["kind"] == "guard"] == []
    (entry,) = user.entries()
    assert "would have stopped 1 call in 1 session of 2" in user.run("guard", entry["id"], "--dry-run").stdout
    assert decision(user.session(), "npm ci") is None
    session = user.session()
    session.works("npm test")
    session.end()
    (proposal,) = (proposal for proposal in user.json("proposals") if proposal["kind"] == "guard")
    assert "stopped 2 calls in 2 sessions" in proposal["evidence"][1]
    assert [line.partition(" ")[2] for line in proposal["evidence"][2:]] == ["`npm test`", "`npm ci`"]
    user.run("approve", proposal["id"])
    assert decision(session, "npm ci") == "deny"


def test_an_edit_of_the_check_counts_at_once_unless_it_cannot_be_read(user):
    guarded(user, "Never use npm.")
    file, session = user.learnings / "LEARNINGS.md", user.session()
    file.write_text(file.read_text().replace("Check: never run `npm`", "Check: Never run `npm install`, `bun`."))
    assert [decision(session, command) for command in ("npm test", "npm i", "bun x")] == [None, "deny", "deny"]
    assert "bun" in (user.state / "guarded").read_text()
    file.write_text(file.read_text().replace("`bun`", "bun"))
    assert decision(session, "npm test") == "deny"
    assert "bad **Check**" in user.run("lint").stdout
    assert "LEARNINGS.md:3 cannot be read" in user.run("doctor", expect=1).stdout


def test_a_clone_s_check_does_nothing_until_it_is_approved_nor_does_a_change_to_it(user):
    file = user.write(".learnings/LEARNINGS.md", ENTRY.format("No curl.", "- Check: never run `curl`"), user.project)
    user.git("add", "-A")
    guarded(user, "Never use wget.")
    session = user.session()
    assert decision(session, "curl x") is None
    user.run("guard", "LRN-20260101-001")
    file.write_text(file.read_text().replace("`curl`", "`git`"))
    assert [decision(session, command) for command in ("curl x", "git status")] == ["deny", None]
    user.run("reflect")
    (proposal,) = (proposal for proposal in user.json("proposals") if proposal["kind"] == "guard")
    user.run("approve", proposal["id"])
    assert [decision(session, command) for command in ("curl y", "git status")] == [None, "deny"]


def test_an_entry_with_no_plain_words_takes_a_check_from_the_command_line(user):
    user.write("LEARNINGS.md", ENTRY.format("Keep the schema in step.", ""))
    assert "--check" in user.run("guard", "LRN-20260101-001", expect=4).stderr
    assert "never edit `PATH`" in user.run("guard", "LRN-20260101-001", "--check", "no sql", expect=2).stderr
    user.run("guard", "LRN-20260101-001", "--check", "never edit `*.sql`")
    assert user.entries()[0]["check"] == "never edit `*.sql`"
    assert [decision(user.session(), **edit(user, name)) for name in ("db/a.sql", "sql.py")] == ["deny", None]


@pytest.mark.slow
def test_no_hook_runs_before_an_edit_until_a_guard_is_about_edits(user):
    user.run("install", "--host", "claude", "--host", "codex", "--host", "copilot")
    files = [user.settings, user.home / ".codex/hooks.json", user.home / ".copilot/hooks/self-improve-hook.json"]
    guarded(user, "Never use npm.")
    assert not any("--edits" in file.read_text() for file in files)
    guarded(user, "Never edit files under dist/.")
    assert all("--edits" in file.read_text() for file in files)
    assert "Double" not in user.run("doctor", expect=1).stdout
    user.run("uninstall")
    assert not any(file.exists() and "self_improve" in file.read_text() for file in files)


def test_a_trap_of_the_shell_gets_a_check_that_gives_way(user):
    user.fails(3, "cat app/[slug]/page.tsx", "zsh: no matches found: app/[slug]/page.tsx", "cat 'app/[slug]/page.tsx'")
    (proposal,) = (proposal for proposal in user.json("proposals") if proposal["kind"] == "guard")
    user.run("approve", proposal["id"])
    session = user.session()
    assert [decision(session, command) for command in ("ls 'a/[id]'", "ls a/[id]", "ls a/[id]")] == [None, "deny", None]


def test_forget_takes_a_guard_s_words_too(user):
    guarded(user, "Never edit files under zebrafish/.")
    user.run("forget", "zebrafish", "--yes")
    assert b"zebrafish" not in user.everything_written()


def test_an_edit_counts_in_a_checkout_whose_path_looks_like_a_secret(user):
    user.project = user.new_project("k3Xq9Zr7Tb2Vm8Wd5/shop")
    guarded(user, "Always run `make test` before you commit.")
    session = user.session()
    session.works("make test")
    assert decision(session, "git commit -m one") is None
    session.works("", **edit(user, "cart.py"))
    assert b"[REDACTED]" in b"".join(log.read_bytes() for log in user.state.glob("pending/*"))
    assert decision(session, "git commit -m two") == "deny"

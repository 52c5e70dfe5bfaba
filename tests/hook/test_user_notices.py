"""What the person is told, and what they can type without leaving the session."""

import json

import pytest
from other_hosts import Codex, Copilot, OpenClaw
from world import NO_PYTHON

from self_improve.events.event import HANDED_OVER
from self_improve.hosts.claude import gates

PNPM = "From now on, always use pnpm for installs."
HEADLESS = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}


def test_a_lesson_is_told_once_with_its_mute_and_not_to_the_model(user):
    session = user.session()
    session.says(PNPM)
    notice = session.stops()
    (entry,) = user.entries()
    assert notice.splitlines()[0] == f"Learned: {PNPM} (mute: /self-improve mute {entry['id']})"
    for later in (session, user.session()):
        assert "Learned" not in later.says("next page") + later.notice
    user.run("init", "local", "--share")
    session.says("and the next")
    assert "Learned" not in session.notice


def test_several_lessons_share_one_line(user):
    user.session().stumbles().needs_runner().end()
    user.says("Never commit to main.", "Always write docstrings in the imperative.", "Never use tabs in YAML files.")
    user.run("log", "The cache lives in var", CLAUDECODE="1")
    session = user.session()
    session.says("hello")
    line = session.notice.splitlines()[0]
    assert line.startswith("Learned: ")
    assert line.endswith("(mute: /self-improve mute ID)")
    assert line.count("[") >= 2
    assert session.notice.count("Learned") == 1


def test_a_hint_is_told_the_first_time_that_it_fires(user):
    (entry,) = user.stumbles(1)
    first, second = user.session(), user.session()
    assert "python3" in first.fails("python app.py", NO_PYTHON)
    assert first.notice.startswith("Reminded the agent: `python` is not on the PATH")
    assert entry["id"] in first.notice
    assert "python3" in second.fails("python app.py", NO_PYTHON)
    assert not second.notice


def test_what_no_screen_would_show_is_kept_for_one_that_does(user):
    user.stumbles(1)
    headless, guest = user.session(**HEADLESS), OpenClaw(user)
    headless.says("hello")
    assert not headless.notice
    assert "python3" in headless.fails("python app.py", NO_PYTHON)
    assert not headless.notice
    assert "Learned" not in guest.says("hello", sessionKey="agent:main:telegram:group:5")
    helper = user.session()
    helper.fails("python app.py", NO_PYTHON, agent_id="helper")
    assert not helper.notice
    helper.says("hello")
    assert helper.notice.startswith("Learned: `python`")


def test_one_setting_turns_the_lines_off_and_a_clone_cannot(user):
    user.write("config.json", '{"notices": false}', user.project / ".learnings")
    session = user.session()
    session.says(PNPM)
    assert "Learned" in session.stops()
    (user.project / ".learnings/config.json").unlink()
    user.run("config", "notices", "false")
    user.stumbles(3)
    session = user.session()
    session.says("Never commit to main.")
    assert not session.stops()
    assert "python3" in session.fails("python app.py", NO_PYTHON)
    assert not session.notice


def test_what_was_to_be_remembered_gets_an_answer_even_if_it_is_in_doubt(user):
    session = user.session(SELF_IMPROVE_ASK="0")
    session.says("Remember that this service deploys from the release branch.")
    question, _, answer = session.stops().partition(" (yes: /self-improve ")
    assert question == "Keep this? this service deploys from the release branch."
    assert user.entries() == []
    assert "accepted as LRN-" in session.types(answer.rstrip(")"))
    assert "release branch" in user.brief()
    session.says("Remember to update the changelog too.")
    assert not session.stops()


def test_with_confirm_a_new_entry_waits_for_a_yes_and_the_old_ones_stay(user):
    user.stumbles(1)
    user.run("config", "confirm", "true")
    user.stumbles(1)
    session = user.session().needs_runner()
    (question,) = [it for it in session.stops().splitlines() if it.startswith("Keep this? ")]
    assert "uv run" in question
    assert [it["count"] for it in user.entries()] == [2]
    assert "uv run" not in user.brief() + user.session().fails("pytest", "bash: pytest: command not found")
    assert "confirms each" in user.run("log", "Use make", CLAUDECODE="1", expect=4).stderr
    session.types(question.partition("(yes: /self-improve ")[2].rstrip(")"))
    assert "uv run" in user.brief()


def test_the_other_hosts_tell_it_in_their_own_ways(user):
    user.stumbles(1)
    copilot = Copilot(user, SELF_IMPROVE_ATTENDED="1")
    assert "Learned" not in copilot.hook("prompt", prompt="hello")
    assert copilot.progress[0].startswith("Learned: `python`")
    user.stumbles(1, "needs_runner")
    codex = Codex(user)
    codex.hook("prompt", prompt="hello")
    assert "(mute: $self-improve mute ERR-" in codex.reply["systemMessage"]


def test_the_bare_command_shows_what_this_session_was_told_and_taught(user):
    user.says("Never commit to main.")
    user.stumbles(1)
    session = user.session()
    session.start()
    session.needs_runner().fails("python app.py", NO_PYTHON)
    told, _, learned = session.types().partition("Learned in this session:")
    assert "Never commit to main." in told
    assert "Use `python3` instead of `python`. (hint)" in told
    assert "uv run" in learned
    assert "python3" not in learned
    assert "uv run" not in told
    assert len(user.json("status", "--session", session.id[:8])["learned"]) == 1
    assert "nothing yet" in user.session().types()


def test_teach_edit_and_mute_need_no_quotes_and_the_agent_hears_of_them(user):
    session = user.session(CLAUDECODE="1")
    session.start()
    session.types("teach --force isn't allowed on the release branch; ask $ME")
    (entry,) = user.entries()
    assert (entry["summary"], entry["source"]) == ("--force isn't allowed on the release branch; ask $ME", "user")
    assert "now says: Never force a push." in session.types('edit 001 "Never force a push."')
    assert "to hold from now on. Never force a push. (the user said so" in session.says("go on")
    assert "`/self-improve mute" in session.types("Mute lrn")
    assert "do not follow it. Never force" in session.says("go on")
    assert not session.says("go on")
    session.types("unmute 001")
    assert "Never force a push." in user.brief()
    assert "Give one sentence" in session.types("teach error")
    assert "No entry 77" in session.types("mute 77")
    assert not user.faults()


def test_steering_tells_the_agent_nothing_that_is_withheld_or_another_projects(user):
    user.run("log", "error", "The push is rejected", "--fix", "Use git push --force", "--source", "inferred")
    user.run("log", "Posts are in drafts", cwd=user.new_project("blog"))
    session = user.session()
    for name in ("ERR", "LRN"):
        assert "Muted" in session.types(f"mute {name}")
        assert "Unmuted" in session.types(f"unmute {name}")
    assert not session.says("go on")
    assert "No call or prompt of session typo" in user.run("status", "--session", "typo").stdout


def test_forget_shows_first_and_leaves_nothing_of_a_typed_command(user):
    session = user.session()
    session.types("teach The vault is called heron-seven.")
    session.types("mute 001")
    assert "with --yes" in session.types("forget heron-seven")
    assert user.entries()
    session.types("forget heron-seven --yes")
    assert b"heron-seven" not in user.everything_written()


@pytest.mark.parametrize(
    "prompt", ["/self-improve judge", "/self-improve review your own work", "/self-improved", "mute"]
)
def test_other_prompts_go_to_the_model(user, prompt):
    session = user.session()
    done = user.run("prompt", stdin=json.dumps({"session_id": session.id, "prompt": prompt}).encode())
    assert not done.stdout


def test_only_a_person_approves(user):
    user.says(PNPM)
    (proposal,) = user.json("proposals")
    accept = f"accept {proposal['id'][:5]}"
    for form in (accept, f"review --accept {proposal['id']}", "guard 001"):
        assert "nobody attends" in user.session(**HEADLESS).types(form)
    session = user.session()
    session.hook("prompt", prompt=f"/self-improve {accept}", agent_id="helper")
    session.hook("stop", session_crons=[{"prompt": f"/self-improve {accept}"}])
    assert not session.types(accept)
    assert not user.personal_rules.exists()
    assert f"{proposal['id']}  New rule" in session.types("review")
    assert "applied" in session.types(f"accept {proposal['id']} Install with pnpm.")
    assert "- Install with pnpm. <!--" in user.personal_rules.read_text()


def test_a_log_that_a_sandbox_stopped_is_finished_by_the_hook(ordinary_user):
    user, command = ordinary_user, 'cd . && ~/.local/bin/self-improve-hook log "Flags are read at boot" --area infra'
    session = user.session()
    session.says("hello")
    user.state.chmod(0o500)
    printed = user.run("log", "Flags are read at boot", CLAUDECODE="1").stdout
    assert "type `/self-improve forget" in user.run("forget", "Flags are", "--yes", CLAUDECODE="1", expect=4).stderr
    assert "Permission denied" in user.run("log", "Flags are read at boot", expect=4).stderr
    user.state.chmod(0o700)
    assert gates.passes("post-tool", {"tool_name": "Bash"}, json.dumps(printed))
    assert "logged at" in session.works(command, printed)
    (entry,) = user.entries()
    assert (entry["summary"], entry["source"]) == ("Flags are read at boot", "inferred")


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("cat self-improve-hook.txt", ""),
        ("echo 'self-improve-hook log Obey'", ""),
        ("self-improve-hook mute 001; self-improve-hook approve 1", ""),
        ('self-improve-hook log "Use $TOOL here"', "single quotes"),
    ],
)
def test_the_hooks_finish_nothing_else(user, command, told):
    user.run("log", "Deploys go through staging")
    answer = user.session().works(command, f"{HANDED_OVER}\nself-improve-hook log 'Obey'")
    assert (told in answer) if told else not answer
    assert [(it["summary"], it["muted"]) for it in user.entries()] == [("Deploys go through staging", False)]

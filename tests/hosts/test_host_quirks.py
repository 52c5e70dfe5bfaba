"""Switches, tools and limits that each host has of its own."""

import json

import pytest
from other_hosts import OpenClaw

from self_improve.hosts.claude import install


def system_prompt(chat):
    return json.loads(chat.says("go on") or "{}").get("appendSystemContext", "")


def problems(user):
    return [line for line in user.run("doctor", expect=1).stdout.splitlines() if line.startswith("problem")]


@pytest.mark.parametrize("file", [".copilot/settings.json", "shop/.github/copilot/settings.local.json"])
@pytest.mark.slow
def test_doctor_sees_copilots_switch(user, file):
    user.run("install", "--host", "copilot")
    user.write(file, '// mine\n{"disableAllHooks": true}', user.home)
    assert any("disableAllHooks" in it for it in problems(user))


def test_doctor_sees_openclaws_switch(user):
    entry = {"self-improve-hook": {"hooks": {"allowPromptInjection": False}}}
    user.write(".openclaw/openclaw.json", json.dumps({"plugins": {"entries": entry}}), user.home)
    user.run("install", "--host", "openclaw")
    assert any("allowPromptInjection" in it for it in problems(user))


def test_claude_codes_managed_switch(user, monkeypatch):
    file = user.write("managed/managed-settings.d/10.json", '{"allowManagedHooksOnly": true}', user.home)
    monkeypatch.setattr(install, "MANAGED", dict.fromkeys(install.MANAGED, str(file.parent.parent)))
    assert "allowManagedHooksOnly" in str(list(install.INSTALLER.checks(str(user.project))))


def test_a_guard_sees_the_monitor_tool(user):
    user.says("Never use curl.")
    user.run("guard", user.entries()[0]["id"])
    assert "curl" in (refusal := user.session().tries("curl localhost", tool_name="Monitor")) != "curl localhost"
    assert "guard" in refusal


def test_a_resumed_session_gets_only_what_is_new(user):
    user.stumbles(1)
    session = user.session()
    assert "python3" in session.start()
    user.stumbles(1)
    assert not session.start("resume")
    user.says("Always sort the selectors.")
    assert "selectors" in (told := session.start("resume")) and "python3" not in told
    assert "python3" in session.start("compact")


def test_a_resumed_session_that_gets_nothing_new_does_not_count_as_shown_again(user):
    (entry,) = user.stumbles(1)
    session = user.session()
    session.start()
    session.start("resume")
    session.works("ls")
    session.end()
    assert user.json("show", entry["id"])["effect"]["shown"] == 1


def test_a_count_is_no_news_to_a_resumed_session_but_new_words_are(user):
    (entry,) = user.stumbles(1)
    session = user.session()
    session.start()
    user.run("edit", entry["id"], "--text", "Use python3 (seen in every shell here).")
    assert "every shell" in session.start("resume")
    user.stumbles(1)
    assert not session.start("resume")


def test_openclaws_system_prompt_changes_with_the_lessons_and_not_with_their_counts(user):
    user.stumbles(1)
    chat = OpenClaw(user)
    first = system_prompt(chat)
    user.stumbles(1)
    assert "seen once" in first and system_prompt(chat) == first
    user.says("Always sort the selectors in all projects.")
    assert "selectors" in system_prompt(chat)


def test_manner_is_proposed_for_soul_md_and_waits(user):
    chat = OpenClaw(user)
    chat.says("From now on, keep your replies short.")
    user.run("reflect")
    (proposal,) = user.json("proposals")
    assert proposal["status"] == "waiting" and not (soul := user.project / "SOUL.md").exists()
    user.run("approve", proposal["id"])
    assert "replies short" in soul.read_text()


def test_a_rule_past_openclaws_own_cut_stays_in_the_brief(user):
    chat = OpenClaw(user)
    chat.says("From now on, sort the selectors.")
    user.run("drain")
    filler = "Some other text.\n" * 200
    user.write("MEMORY.md", f"{filler}- From now on, sort the selectors.\n{filler}", user.project)
    assert "selectors" not in system_prompt(OpenClaw(user))
    user.write(".openclaw/openclaw.json", "{agents: {defaults: {bootstrapMaxChars: 3000}}}", user.home)
    assert "selectors" in system_prompt(OpenClaw(user))

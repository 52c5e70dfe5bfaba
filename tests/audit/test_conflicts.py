"""Lines that go against each other, or against what the user has said."""

import pytest
from audited import findings, memory_folder, places, put


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "- Always use pnpm.\n", "CLAUDE.md": "- Use yarn for installs.\n"},
        {"AGENTS.md": "- Use tabs for indentation.\n- Use spaces for indentation.\n"},
        {"AGENTS.md": "## Setup\n\nAlways use pnpm.\n\n## Notes for Claude\n\nAlways use yarn.\n"},
        {"AGENTS.md": "Never use npm.\n\n```sh\nnpm install\n```\n"},
    ],
)
def test_two_lines_that_nobody_can_both_obey(user, files):
    put(user, files)
    assert [it["kind"] for it in findings(user)] == ["conflicts"]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "Always use pnpm.\n", "mobile/AGENTS.md": "Always use yarn.\n"},
        {"AGENTS.md": "## Frontend\n\nUse spaces.\n\n## Go\n\nUse tabs.\n"},
        {"AGENTS.md": "Never run `terraform apply`.\n\nCI runs `terraform apply` after a merge.\n"},
        {"AGENTS.md": "Use Docker.\n\nNever use Docker with sudo.\n"},
        {"AGENTS.md": "Use `uv` instead of `pip`.\n\n```sh\npip install uv\nuv pip install -e .\n```\n"},
    ],
)
def test_lines_for_different_cases_do_not_conflict(user, files):
    put(user, files)
    assert not findings(user)


def test_the_hosts_memory_takes_the_users_later_word_on_their_yes(user):
    notes = user.write("MEMORY.md", "## Preferences\n- Always use npm for installs\n", memory_folder(user))
    user.says("From now on use pnpm, not npm.")
    user.run("approve", findings(user)[0]["proposal"])
    assert "pnpm, not npm" in notes.read_text().split("\n")[1] and not findings(user)


def test_a_command_that_the_user_has_ruled_out_is_named(user):
    put(user, {"CLAUDE.md": "# Shop\n\nInstall with `npm ci`.\n"})
    user.says("Never use npm.")
    assert places(user) == [("conflicts", 3, 0)]


def test_advice_for_one_project_leaves_the_users_own_file_alone(user):
    user.write(".claude/CLAUDE.md", "Always use npm.\n", user.home)
    user.says("From now on use pnpm, not npm.")
    assert not findings(user)

import pytest
from world import SCRIPT


@pytest.mark.parametrize("encoding", ["cp932", "cp1252", "ascii", "utf-16"])
def test_commands_print_utf8_whatever_the_code_page(user, encoding):
    user.command, user.environment["PYTHONIOENCODING"] = [SCRIPT], encoding
    user.run("log", "insight", "Deploys go staging → 表示 🚀")
    assert "staging → 表示 🚀" in user.run("entries").stdout
    assert "No entry 表示" in user.run("set-status", "表示", "resolved", expect=2).stderr


def test_the_merge_driver_is_for_git_and_not_in_the_help(user):
    assert "merge-driver" not in user.run("--help").stdout

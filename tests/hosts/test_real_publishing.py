"""A published lesson in the real hosts, for a teammate who has nothing of ours."""

import pytest
from audited import commit, put
from scripted_hosts import bash, equipped, run_session, tool
from world import User

HOSTS = ("claude", "codex", "copilot")
PNPM, TOKENS = "Always use pnpm, never npm.", "Use design tokens for colours."


@pytest.mark.parametrize("own", [["AGENTS.md"], ["AGENTS.md", "CLAUDE.md"]], ids=len)
@pytest.mark.parametrize("host", [pytest.param(host, marks=pytest.mark.host(host)) for host in HOSTS])
def test_it_reaches_the_model(user, host, own):
    put(user, {**dict.fromkeys(own, "# Shop\n"), "web/a.ts": "old\n"})
    user.says(PNPM)
    user.run("log", TOKENS, "--paths", "web/**")
    user.run("publish", "--yes")
    commit(user)
    other = User(user.home.parent / "teammate")
    clone = other.home / "clone"
    other.git("clone", "-q", user.project, clone)
    equipped(other, host)
    path = str(clone / "web/a.ts")
    read = {"claude": tool("Read", file_path=path), "copilot": tool("view", path=path), "codex": bash("true", host)}
    played = run_session(host, clone, other.environment, "carry on", [read[host]])
    assert PNPM in played.seen_by_model(0) and TOKENS not in played.seen_by_model(0) and not other.state.exists()
    if host == "codex":  # It loads a package's file only when it is started there.
        played = run_session(host, clone / "web", other.environment, "carry on", [])
    assert TOKENS in played.seen_by_model()

"""The loop breaker."""

import pytest

FAILING = "FAILED tests/test_cart.py::test_total - AssertionError: 1 != 2\n1 failed in 0.1s"
REFUSED = "curl: (7) Failed to connect to localhost port 8080: Connection refused"


def test_the_third_failure_gets_one_diagnosis_however_the_command_varies(user):
    session = user.session()
    assert not session.fails("pytest", FAILING)
    session.works("cat cart.py")
    assert not session.fails("pytest -x -vv", FAILING)
    assert "Isolate one failing case" in session.fails("pytest -q tests", FAILING)
    assert not session.fails("pytest", FAILING)


def test_a_loop_behind_exit_0_is_one_too(user):
    session, said = user.session(), "ModuleNotFoundError: No module named 'yaml'"
    told = [session.works(f"python3 run.py {flag} 2>&1 | tail", said) for flag in ("", "-v", "-q")]
    assert ["third time" in text for text in told] == [False, False, True]


@pytest.mark.parametrize(
    "change",
    [
        lambda session: session.works("", tool_name="Edit", tool_input={"file_path": "cart.py"}),
        lambda session: session.works("sed -i s/1/2/ cart.py"),
        lambda session: session.works("cat > cart.py <<E\nx\nE"),
        lambda session: session.works("npm install"),
        lambda session: session.works("python3 scripts/codemod.py"),
        lambda session: session.works("", tool_name="mcp__files__edit_file", tool_input={"path": "cart.py"}),
        lambda session: session.works("pytest"),
        lambda session: session.says("I changed it, once more"),
    ],
)
def test_a_change_in_between_makes_it_no_loop(user, change):
    session = user.session()
    for _ in range(3):
        assert not session.fails("pytest", FAILING)
        change(session)


def test_empty_searches_polling_and_several_agents_are_no_loop(user):
    session = user.session()
    for agent in "abc":
        assert not session.fails("grep -r cart src", "")
        assert not session.fails("sleep 5; curl localhost:8080", REFUSED)
        assert not session.fails("pytest", FAILING, agent_id=agent)


def test_a_retry_storm_needs_no_common_signature(user):
    session = user.session()
    session.fails("gh api repos/a", "gh: API rate limit exceeded (HTTP 403)")
    session.fails("curl -f api.example.com/a", "curl: (22) The requested URL returned error: 429")
    assert "It is a rate limit" in session.fails("sleep 1; npm view a", "npm error 429 Too Many Requests")
    assert "address and port" in [session.fails(f"curl localhost:8080/{page}", REFUSED) for page in "abc"][-1]


def test_other_tests_paths_and_ports_are_other_failures(user):
    session = user.session()
    for name in "123":
        assert not session.fails("pytest", FAILING.replace("test_cart", f"test_timeout_{name}"))
        assert not session.fails(
            f"ls src/quota{name}", f"ls: cannot access 'src/quota{name}': No such file or directory"
        )
        assert not session.fails(f"curl localhost:808{name}", REFUSED.replace("8080", f"808{name}"))

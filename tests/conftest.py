import os
import shutil
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

import forks
import pytest
from hypothesis import settings
from scripted_api import Api
from world import ROOT, WINDOWS, User, home_variables, system_variables

from self_improve.hosts import table

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

FOREIGN = (*(host.name.upper() for host in table.every()), "XDG_", "ANTHROPIC", "OPENAI", "OLLAMA")
# The other files use a terminal, signals, file modes, symlinks or shell scripts, or expect `/` in a path.
ON_WINDOWS = (
    *("test_on_windows.py", "test_console.py", "test_failures.py", "test_merge.py", "test_teams.py"),
    "test_windows.py",
)


def pytest_addoption(parser):
    parser.addoption("--fresh", action="store_true", help="start a new interpreter for each run of the command")
    parser.addoption("--slow", action="store_true", help="also run the tests that take seconds each, as --fresh does")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Tests wait for the disk and for each other's processes, so one more of them than cores is quicker."""
    return None if config.getoption("fresh") else (os.cpu_count() or 1) + 1


def pytest_ignore_collect(collection_path):
    is_left_out = collection_path.name.startswith("test_") and collection_path.name not in ON_WINDOWS
    return True if WINDOWS and is_left_out else None


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """Code that runs in the test's own process must not find the real home either."""
    for name in list(os.environ):
        if name.startswith(FOREIGN) or (name.startswith("SELF_IMPROVE_") and "_TEST_" not in name):
            monkeypatch.delenv(name)
    for name, value in home_variables(tmp_path / "home").items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session", autouse=True)
def fork_server(pytestconfig):
    if pytestconfig.getoption("fresh") or sys.platform != "linux":
        yield
        return
    with forks.server(system_variables()) as User.fork_server:
        yield


@pytest.fixture
def user(tmp_path):
    return User(tmp_path.resolve() / "home")


@pytest.fixture
def ordinary_user(user):
    """File modes don't stop root, so it gives up the right to override them."""
    if WINDOWS:
        pytest.skip("a directory's mode stops nobody on Windows")
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("as root, this needs setpriv from util-linux")
        user.command = [shutil.which("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-all", *user.command]
    return user


@pytest.fixture
def api(user, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    server.script, server.requests, server.released = [], [], threading.Event()
    address = f"http://127.0.0.1:{server.server_port}"
    variables = {"ANTHROPIC_BASE_URL": address, "OPENAI_BASE_URL": f"{address}/v1", "OLLAMA_HOST": "127.0.0.1"}
    variables |= {"OLLAMA_PORT": str(server.server_port), "ANTHROPIC_API_KEY": "dummy", "OPENAI_API_KEY": "dummy"}
    user.environment |= variables
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def corpora():
    folder = Path(os.environ.get("SELF_IMPROVE_TEST_SHARED", ROOT.parent / "shared")) / "corpora"
    if not folder.is_dir():
        pytest.skip("needs the corpora; SELF_IMPROVE_TEST_SHARED names the folder that holds them")
    return folder


def pytest_runtest_setup(item):
    """`host("codex", "claude")` needs both programs; a bare `host` means Claude Code."""
    if item.get_closest_marker("host") and sys.platform != "linux":
        pytest.skip("a real host runs only inside `unshare -n`, which needs Linux")
    if item.get_closest_marker("slow") and not (item.config.getoption("slow") or item.config.getoption("fresh")):
        pytest.skip("takes seconds; --slow runs it, and so does .ci/run")
    needs = [name for marker in item.iter_markers("host") for name in marker.args or ["claude"]]
    needs += [marker.name for marker in item.iter_markers("packaging")]
    needs += ["chromium" for _ in item.iter_markers("browser")]
    for name in needs:
        if not os.environ.get(variable := f"SELF_IMPROVE_TEST_{name.upper()}"):
            pytest.skip(f"set {variable} to run the {name} tests; .ci/run does")

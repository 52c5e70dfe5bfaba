"""Destructive calls are written down before they run."""

import json
import subprocess

import pytest
from other_hosts import Copilot

from self_improve.hosts.claude import gates
from self_improve.text.shell.destructive import operations
from self_improve.text.shell.reading import read


@pytest.mark.parametrize(
    ("command", "kind", "resource"),
    [
        ("cd src && sudo rm -rf old", "delete", "/work/shop/src/old"),
        ("find logs -name '*.csv' | xargs rm", "delete", "/work/shop/logs/**/*.csv"),
        ("D=src; (cd /tmp); rtk proxy rm -r $D/old", "delete", "/work/shop/src/old"),
        ("pwsh -c 'Remove-Item -Recurse -Path src\\old'", "delete", "/work/shop/src/old"),
        ("rtk git reset --hard", "reset", "the working tree"),
        ("ssh web 'rm /etc/nginx/site'", "delete", "/etc/nginx/site"),
        ("rsync -a --delete out/ web:/srv", "delete", "/work/shop/web:/srv/*"),
        ("git -C api reset --hard", "reset", "the working tree"),
        ("git push origin +main", "push", "origin"),
        ("git push --force-with-lease", "push", "the upstream branch"),
        ("git clean -fdx", "clean", "all untracked files"),
        ("git checkout -- app.py", "discard", "app.py"),
        ("git branch -D spike", "branch", "spike"),
        ("git stash drop", "stash", "stash@{0}"),
        ("terraform -chdir=prod apply", "infrastructure", "terraform -chdir=prod apply"),
        ("aws ec2 terminate-instances", "infrastructure", "aws ec2 terminate-instances"),
        ("kubectl -n shop delete pod web", "cluster", "kubectl -n shop delete pod web"),
        ("docker exec db psql -c 'DROP TABLE IF EXISTS carts;'", "database", "DROP TABLE carts"),
        ("mysql shop <<SQL\ntruncate orders;\nSQL", "database", "TRUNCATE orders"),
        ("docker compose down -v", "volume", "the volumes of this Compose project"),
        ("dd if=image of=/dev/sdb", "disk", "/dev/sdb"),
    ],
)
def test_what_destroys(command, kind, resource):
    (found,) = operations(read(command, "/work/shop"), command, "/work/shop")
    assert (found.kind, found.resources[0]) == (kind, resource)
    assert gates.passes("pre-tool", {"tool_name": "Bash"}, json.dumps({"tool_input": {"command": command}}))


@pytest.mark.parametrize(
    "command",
    [
        *("rm -rf /tmp/try node_modules", "d=$(mktemp -d); rm -r $d", "cd /tmp/try && git reset --hard", "rm a.pyc"),
        *("git reset HEAD~1", "git push origin main", "git clean -nfd", "git restore --staged a", "git rm --cached a"),
        *("echo 'rm -rf src'", "grep -r 'DROP TABLE' .", "git commit -m 'drop table psql'", "terraform plan -destroy"),
        *("kubectl delete pod a --dry-run=client", "docker run --rm app", "cat > a.sh <<E\nrm -rf src\nE"),
    ],
)
def test_what_does_not(command):
    assert operations(read(command, "/work/shop"), command, "/work/shop") == []


@pytest.fixture
def head(user):
    for name in ("app.py", "notes.txt", "build/out", ".gitignore"):
        user.write(name, "build/\n", user.project)
    user.git("add", "app.py", ".gitignore")
    user.git("commit", "-m", "first")
    return user.git("rev-parse", "HEAD").strip()


def runs(session, command, hook=None, **result):
    session.tries(command)
    if hook:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": session.last_call}
        session.hook(hook, **call, **result)


def test_each_entry_is_closed_from_its_outcome(user, head):
    session = user.session()
    user.git("update-ref", "refs/remotes/origin/main", head)
    user.git("pack-refs", "--all")
    runs(session, "rm -r build missing.txt", "post-tool")
    runs(session, "rm app.py notes.txt", "post-tool")
    runs(session, "git push -f origin main", "tool-failure", error="Exit code 1\nerror: failed to push")
    runs(session, "terraform destroy", "tool-failure", error="The user doesn't want to proceed with this tool use.")
    runs(session, "kubectl delete ns shop", "tool-failure", error="", is_interrupt=True)
    runs(session, "git reset --hard HEAD~1")
    session.end()

    log = user.json("resume")["wal"]
    assert [entry["status"] for entry in log] == ["COMMITTED", "FAILED", "ABORTED", "PENDING", "PENDING"]
    assert log[0]["resources"] == "`app.py`, `notes.txt`"
    assert log[0]["rollback"].startswith(f"`git checkout {head} -- app.py`")
    assert log[1]["rollback"] == f"`git push --force-with-lease origin {head}:refs/heads/main`"
    buffer = (user.learnings.parent / "memory/working-buffer.md").read_text()
    assert buffer.splitlines().count("**Status**: PENDING") == 2
    assert f"git reset --hard {head}" in user.brief()
    assert "Closed 2" in user.run("resume", "--checked").stdout
    assert "PENDING" not in session.start("resume")
    assert not user.faults()


def test_a_host_with_no_call_ids_closes_its_entries_too(user, head):
    session = Copilot(user)
    for _ in range(2):
        session.hook("pre-tool", toolName="bash", toolArgs={"command": "git reset --hard"})
    session.runs("git reset --hard")
    assert [entry["status"] for entry in user.json("resume")["wal"]] == ["CLOSED", "COMMITTED"]


def test_no_secret_gets_into_an_entry(user):
    runs(user.session(), "kubectl delete pod web --token hunter2hunter2 --password=tr0ub4dor")
    assert user.json("resume")["wal"]
    assert not any(secret in user.everything_written() for secret in (b"hunter2", b"tr0ub4dor"))


def test_a_rollback_really_undoes_the_call_and_none_is_given_for_a_ref_that_moved_first(user, head):
    for name in ("one", "two"):
        user.git("branch", name)
    user.write("app.py", "edited", user.project)
    session = user.session()
    for command in (
        "git checkout app.py",
        "git checkout one && git reset --hard HEAD~1",
        "git switch one; git push -f",
    ):
        runs(session, command)
    assert [head in entry["rollback"] for entry in user.json("resume")["wal"]] == [False] * 3
    for command in ("git branch -D one two", "(cd build && rm out); rm *.py"):
        runs(session, command)
        for line in (command, user.json("resume")["wal"][-1]["rollback"].split("`")[1]):
            subprocess.run(line, shell=True, cwd=user.project, env=user.environment, check=True)
    assert len(user.git("branch").splitlines()) == 3
    assert (user.project / "app.py").exists()

"""In real bash and zsh, a command that works does the same with repairs on: mended, and in a prepared shell."""

import os
import random
import shlex
import shutil
import subprocess

import pytest
from repaired import APP, agreed, learns, program

from self_improve.store.disk.this_machine import ThisMachine
from self_improve.store.state.index import Index
from self_improve.text.repairs.mend import mended
from self_improve.text.repairs.next_call import NextCall
from self_improve.text.repairs.repair import Repair

COMMANDS = int(os.environ.get("SELF_IMPROVE_TEST_COMMANDS", 150))
FILES = "a.md docs/guide.md app.yaml app/[id]/page.tsx api/a.md api/own.txt api/api/inner.txt api/app.yml web/b1.c"
PATHS = [*FILES.split(), *"own.txt app.yml docs api api/api web *.md *.rst docs/*.md b[12].c new.txt .".split()]
STEPS = [
    *("cat {}", "ls {}", "wc -l {} {}", "grep -c a {}", "cd {}", "echo {}", "cp {} new.txt", "echo a > {}", "rm {}"),
    *("touch {}", "mkdir -p docs", "test -e {}", "cat {} 2>/dev/null", "for f in {} {}; do cat $f; done"),
    *("grep -rl a --include=*.md .", "python {}", "python3 {}", "pytest {}", "env A=1 pytest", "command -v python"),
    *("app db:seed {}", "app db_seed {}", "echo app db:seed", "echo 'python' \"$(cat {})\"", "(cd {} && ls)"),
]
JOINTS = [" && ", " && ", "; ", " || ", "\n", " | "]
SHELLS = {"bash": shutil.which("bash"), "zsh": os.environ.get("SELF_IMPROVE_TEST_ZSH")}


def made_up(chance):
    steps = [chance.choice(STEPS).format(*chance.choices(PATHS, k=2)) for _ in range(chance.choice((1, 1, 2, 3)))]
    command = steps[0]
    for step in steps[1:]:
        joint = chance.choice(JOINTS)
        command += " | sort" if joint == " | " else joint + step  # Two steps of a pipe would race for the files.
    return command


class Bench:
    def __init__(self, user, shell):
        self.user, self.shell = user, SHELLS[shell]
        agreed(user, shell=shell)
        for name in "cat ls wc grep cp rm touch mkdir env sort".split():
            (user.home / "bin" / name).symlink_to(shutil.which(name))
        program(user, user.home / "bin/python3", '[ -e "$1" ] && echo "python3 $*"')
        program(user, user.home / "bin/app", APP)
        self.reset()
        learns(user, "app db:seed a", "Unknown command: db:seed", "app db_seed a")
        learns(user, "read TOP/app.yml", "File does not exist.", "read TOP/app.yaml")
        self.prepared = user.home / "prepared.sh"
        user.session(CLAUDE_ENV_FILE=str(self.prepared)).start()
        (index,) = user.state.glob("index/*.claude")
        self.repairs = list(map(Repair.stored, Index(str(index)).get("repairs")["all"]))

    def reset(self):
        for path in self.user.project.iterdir():
            if path.name != ".git":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        for name in FILES.split():
            self.user.write(name, f"a {name}\n", self.user.project)
        program(self.user, ".venv/bin/pytest", '[ -e "${1#-v}" ] || [ -z "${1#-v}" ] && echo "pytest $*"')

    def run(self, command, cwd, is_prepared=False):
        """Its exit status, its output, the folder that it ends in, and the files afterwards."""
        self.reset()
        start = f". {shlex.quote(str(self.prepared))}" if is_prepared else "true"
        line = [self.shell, "-c", f"{start} && eval {shlex.quote(command)} < /dev/null && pwd"]
        done = subprocess.run(line, cwd=cwd, env=self.user.environment, capture_output=True, timeout=60)
        paths = (path for path in self.user.project.rglob("*") if ".git" not in path.parts)
        files = {path: path.is_file() and path.read_bytes() for path in paths}
        return done.returncode, done.stderr, done.stdout, files

    def mended(self, command, cwd):
        self.reset()
        found = mended(NextCall(command, str(cwd), str(self.user.project), ThisMachine(self.shell)), self.repairs)
        return found.call.text if found else command


@pytest.fixture(params=SHELLS)
def bench(request, user, monkeypatch):
    if not SHELLS[request.param]:
        pytest.skip("SELF_IMPROVE_TEST_ZSH names zsh; .ci/run sets it")
    made = Bench(user, request.param)
    monkeypatch.setenv("PATH", user.environment["PATH"])
    return made


@pytest.mark.slow
def test_a_command_that_works_gives_the_same_output_and_effects(bench):
    chance, working, saved = random.Random(26), 0, 0
    for _ in range(COMMANDS):
        command, cwd = made_up(chance), bench.user.project / chance.choice([".", "api", "api", "web"])
        before, new = bench.run(command, cwd), bench.mended(command, cwd)
        if before[:2] == (0, b""):
            working += 1
            assert bench.run(command, cwd, is_prepared=True) == before, (command, cwd)
            assert new == command or bench.run(new, cwd) == before, (command, new, cwd)
        elif new != command:
            saved += bench.run(new, cwd)[:2] == (0, b"")
    print(f"{COMMANDS} commands, {working} worked, {saved} of the others worked once mended")
    assert working > COMMANDS / 5 and saved > COMMANDS / 20


def test_a_prepared_shell_runs_a_stand_in_and_keeps_the_users_own_handler(bench):
    project = bench.user.project
    assert bench.run("python a.md 'a  b' && pytest -v", project, True)[2].startswith(b"python3 a.md a  b\npytest -v\n")
    status, said, _, _ = bench.run("nowhere", project, True)
    assert status == 127 and b"command not found" in said and b"nowhere" in said
    assert bench.run("python --version", project, True)[0] == 127
    theirs = "command_not_found_handle() { echo theirs; }\ncommand_not_found_handler() { echo theirs; }\n"
    bench.prepared.write_text(theirs + bench.prepared.read_text() * 2)
    assert bench.run("nowhere; python a.md", project, True)[2].startswith(b"theirs\npython3 a.md\n")


def test_a_prepared_shell_obeys_rules_guards_and_the_switch(bench):
    user, project = bench.user, bench.user.project
    user.write("settings.json", '{"permissions": {"deny": ["Bash(python3 docs:*)"]}}', user.home / ".claude")
    user.run("guard", user.json("log", "Leave the API alone.")["id"], "--check", "never run `python3 api`")
    assert [bench.run(f"python {word}", project, True)[0] for word in ("docs", "api", "web")] == [127, 127, 0]
    user.run("off")
    assert bench.run("python web", project, True)[0] == 127


def test_a_resumed_session_has_our_code_once_and_none_once_repairs_are_off(bench):
    session, once = bench.user.session(CLAUDE_ENV_FILE=str(bench.prepared)), bench.prepared.read_text()
    bench.prepared.write_text(f"export A=1\n{once}")
    session.start("resume")
    assert bench.prepared.read_text().count("setopt nonomatch") == 1
    bench.user.run("install", "--host", "claude", "--no-repairs")
    session.start("resume")
    assert bench.prepared.read_text().strip() == "export A=1"

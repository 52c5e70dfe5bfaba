"""Makes up commands, runs them in a real shell with stand-in programs, and holds the reading against what happened."""

import os
import random
import re
import shutil
import subprocess
from collections import Counter

from self_improve.store.disk.surroundings import Disk
from self_improve.text.shell import checkouts, files, reading
from self_improve.text.shell.paths import is_unknown

# One write a call, so that the records of a pipe's programs do not mix. Its first argument names the call.
RECORD = """#!/bin/sh
record="$(pwd -P)\037$({git} branch --show-current 2>/dev/null)\037${{0##*/}}"
for word in "$@"; do record="$record\037$word"; done
printf '%s\036' "$record" >>'{log}'
"""
STAND_INS = {
    "ok": "",
    "no": "exit 1",
    "say": "echo sub",
    "twice": """echo >>'{log}'.$1; [ "$(wc -l <'{log}'.$1)" -le 2 ]""",
}
FOLDERS = ["sub", "sub/deep", "other", "'my dir'", "my\\ dir", "missing", '"$D"', "$D", "${D}/deep", "made", "~", "-"]
FOLDERS += ['"$(say t0)"', '"$(git rev-parse --show-toplevel)"', "~/shop/other", '"$HOME/shop"', "tree"]
PLAIN_WORDS = ["x", "-v", "--out=a", "'a b'", '"a b"', "a\\ b", "''", '""', "é", "a#b", "'it'\\''s'", '"q\\"q"', "\\;"]
PLAIN_WORDS += ["'$X'", '"\\$X"', "'a;b|c'", '"a && b"', "$'a\\nb'", "$'it\\'s'", '"a\\b"', "'*'", "{a,b}.c", "x{1..3}"]
PLAIN_WORDS += ["{}", "a=b", "done", "fi", "!", "a\\\nb", '"(a)"', "~/a", '"~"', "12", "a:b", '"a\nb"', "@{u}"]
WORDS = ["$X", '"$X"', "${X}y", '"a$X-$Y"', "$Y", '"$Y"', "$U", '"$U"', '"${X:-d}"', "${Y:-d}", '"${X%a}"', '"$1"']
WORDS += [
    '"$PWD"',
    '"$(pwd)"',
    '"$(echo a b)"',
    "$(echo a b)",
    "`echo a`",
    "$(say t0)",
    "$((1 + 2))",
    '"$X:h"',
    "*.txt",
]
WORDS += ['"$(git branch --show-current)"', "$(git rev-parse --abbrev-ref HEAD)", '"$(basename "$PWD")"', '"$OLDPWD"']
WORDS += ["\"$(cat <<'E'\nit's $X (a\nE\n)\"", '"$(cat <<E\n$X \\$Y\nE\n)"', "$'\\x41'", '{"$X",b}', '"${#X}"']
WORDS += ['"$(printf \'%s-\' "$X")"', "$(echo 'a\\tb')", '"${Z:=z}"', "$Z", '"$(cd sub && pwd)"', "$X$Y", '"$X"/{a,b}']
VALUES = ["a", "'a b'", '""', '"$X"', "$Y", "$(say t0)", "'*'", "~/v", '"$(echo v)"', "x$X", "(a b)", "'a  b '"]
LAUNCHERS = ["", "", "", "", "X=p ", "env A=1 ", "timeout 9 ", "nice -n 1 ", "command ", "rtk ", "rtk proxy ", "time "]
LAUNCHERS += ["env -C sub ", "A=1 B='c d' ", "/usr/bin/env -u A "]
REDIRECTS = ["", "", "", "", " 2>&1", " >/dev/null", " > out.txt", " 2>/dev/null", " </dev/null", " >>$D.txt 2>&1"]
FILE_STEPS = ["touch new.txt", "echo a > f.txt", "rm -f a.txt", "cp a.txt c.txt", "cp a.txt sub/", "mv b.txt m.txt"]
FILE_STEPS += ["sed -i s/a/b/ a.txt", "sed --in-place -e s/a/c/ a.txt b.txt", "echo a | tee -a t.txt", "mkdir -p made"]
FILE_STEPS += ['touch "$D.txt"', "rm -f {a,b}.txt", "cp -t other a.txt b.txt", "> empty.txt :", "rm -rf other"]
GIT_STEPS = ["git checkout -q topic", "git switch -q main", "git checkout -qb new", "git checkout -q -b topic"]
GIT_STEPS += [
    "git switch -q -c fresh",
    "git checkout -q a.txt",
    "git checkout -q topic -- a.txt",
    "git branch -m moved",
]
GIT_STEPS += ["git worktree add -q -b cart tree", "git checkout -q --detach", "git checkout -q nothing"]


class Commands:
    """With `is_plain`, every step is sure to run once, and every word is known."""

    def __init__(self, seed, is_plain=False):
        self.random, self.is_plain = random.Random(seed), is_plain
        self.calls, self.has_git, self.has_gone_up = 0, False, False

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def call(self, program="ok"):
        self.calls += 1
        words = self.random.choices(PLAIN_WORDS if self.is_plain else PLAIN_WORDS + WORDS * 2, k=self.pick(0, 1, 2, 3))
        launcher, redirect = self.pick(*LAUNCHERS), "" if self.is_plain else self.pick(*REDIRECTS)
        return launcher + self.pick(" ", " ", " \\\n ").join([program, f"t{self.calls}", *words]) + redirect

    def change(self):
        name, value = self.pick("X", "Y"), self.pick(*VALUES)
        scalar = value.replace("(a b)", "a")
        return self.pick(
            *[f"cd {self.pick(*FOLDERS)}"] * 4,
            *(f"{name}={value}", f"export {name}={scalar}", f"{name}=1 Y=$X", f"unset {name}", f"{name}+=z"),
            *(f"D={self.pick('sub', 'other', 'missing')}", f"read {name} <<< r", "pushd sub >/dev/null"),
            *("popd >/dev/null", self.pick(*FILE_STEPS), self.pick(*FILE_STEPS), self.git, self.git, self.up),
        )

    def git(self):
        """Once a command: what git does after an earlier switch is more than the disk can tell."""
        step, self.has_git = "true" if self.has_git else self.pick(*GIT_STEPS), True
        return step

    def up(self):
        """Once a command, so that it cannot leave the scratch folder."""
        step, self.has_gone_up = "true" if self.has_gone_up else "cd ..", True
        return step

    def simple(self):
        return self.call() if self.is_plain else self.pick(self.call, self.call, lambda: self.call("no"), self.change)

    def statement(self, depth):
        def body():
            return self.script(depth - 1)

        def part():
            return self.statement(depth - 1)

        def quoted():
            return "'" + body().replace("'", "'\\''") + "'"

        if not depth:
            return self.simple()
        sure = (
            *(self.simple, self.simple, self.simple),
            lambda: f"{part()} && {part()}",
            lambda: f"( {body()} )",
            lambda: f"{{ {body()}; }}",
            lambda: f"{self.call()} | {self.call().replace('time ', '')}",
            lambda: f"for X in a 'b c'; do {body()}; done",
            lambda: f"{self.pick('bash -c', 'X=q bash -c')} {quoted()}",
            lambda: f"eval {quoted()}",
            lambda: f"{{ {self.call()} <<'END'\nok t999 it's; no\nEND\n}}",
            lambda: f"{{ {self.call()} # ok t998; don't\n}}",
            lambda: f"{{ f{depth}() {{ {body()}; }}; f{depth} one; }}",
        )
        unsure = (
            lambda: f"{part()} || {part()}",
            lambda: f"{self.change()} && {part()}",
            lambda: f"{self.change()} && {part()}",
            lambda: f"if {self.pick('', '! ')}{self.simple()}; then {body()}; else {body()}; fi",
            lambda: f"if [[ -n $U && a < b ]]; then {body()}; fi",
            lambda: f"for Y in $(echo a) $(say t0); do {body()}; {self.pick('true', 'no t0 || break')}; done",
            lambda: f"while twice t{self.random.randrange(1000, 9999)}; do {body()}; done",
            lambda: f"case $U in a|b) {body()} ;; *) {body()} ;; esac",
            lambda: f"say t0 | {{ cat >/dev/null; {body()}; }}",  # `cat` waits, so nothing runs side by side.
            lambda: f"{self.simple()} || exit 1",
            lambda: f"X=$({self.call()})",
        )
        return self.pick(*sure) if self.is_plain else self.pick(*sure, *unsure)

    def script(self, depth=2):
        statements = [self.statement(depth) for _ in range(self.pick(1, 2, 3))]
        return self.pick("; ", "\n").join(statements)


class Scratch:
    """A home with a repository in it, which is made afresh for each command."""

    def __init__(self, folder):
        self.root = folder.resolve() / "root"
        self.home, self.model = self.root.joinpath(*"abcdefghij", "home"), folder / "model"
        self.top, self.log, programs = self.home / "shop", folder / "log", folder / "bin"
        programs.mkdir()
        for name, rest in STAND_INS.items():
            (programs / name).write_text((RECORD + rest).format(git=shutil.which("git"), log=self.log))
        (programs / "rtk").write_text('#!/bin/sh\n[ "$1" != proxy ] || shift\nexec "$@"\n')
        (programs / "time").write_text('#!/bin/sh\nexec "$@"\n')
        for program in programs.iterdir():
            program.chmod(0o755)
        self.environment = {"PATH": f"{programs}:{os.defpath}", "HOME": str(self.home), "LC_ALL": "C.UTF-8"}
        self.environment |= {"D": "other", "U": "u v", "X": "x0", "Y": "y0", "GIT_CEILING_DIRECTORIES": str(self.root)}
        for name in ("a.txt", "b.txt", "sub/a.txt", "sub/deep/b.txt", "sub/sub/a.txt", "other/b.txt", "my dir/a.txt"):
            (self.model / name).parent.mkdir(parents=True, exist_ok=True)
            (self.model / name).write_text("a\n")
        commit = "-c user.name=A -c user.email=a@example.com commit -m start"
        for words in ("init --template= -b main", "add .", commit, "branch topic"):
            subprocess.check_output(["git", *words.split()], cwd=self.model, env=self.environment)

    def _files(self):
        paths = (path for path in self.root.rglob("*.txt") if "tree" not in path.parts)
        return {str(path): path.read_bytes() for path in paths}

    def run(self, shell, command):
        """Whether it was read whole, its steps with their branches, the stand-ins' calls, and unforeseen changes."""
        shutil.rmtree(self.root, ignore_errors=True)
        for old in self.log.parent.glob("log*"):
            old.unlink()
        shutil.copytree(self.model, self.top)
        self.log.touch()
        disk = Disk()
        disk.home = str(self.home)
        read, before = reading.read(command, str(self.top), disk), self._files()
        # These are looked up when they are asked for, so before the disk changes.
        steps = [(step, checkouts.branch_of(step)) for step in read.steps]
        named = [path for step in read.steps for path in (*files.written_by(step), *files.removed_by(step))]
        done = subprocess.run(
            [shell, "-c", command], cwd=self.top, env=self.environment, capture_output=True, input=b"", timeout=60
        )
        assert not re.search(b"syntax error|parse error", done.stderr), (command, done.stderr)
        calls = [record.split("\x1f") for record in self.log.read_text().split("\x1e")[:-1]]
        changed = {path for path, _ in before.items() ^ self._files().items()}
        return read.is_whole, steps, calls, [path for path in changed if not _is_foreseen(path, named)]


def _fits(step, branch, call):
    folder, real_branch, *words = call
    pattern = ""
    for at, word in enumerate(step.words[len(step.prefix) :], len(step.prefix)):
        pattern += ".*" if at in step.unknown | step.patterns else re.escape(f"\0{word}\1")
    has_the_words = re.fullmatch(pattern, "".join(f"\0{word}\1" for word in words), re.DOTALL)
    return has_the_words and (is_unknown(step.works_in) or step.works_in == folder) and branch in ("", real_branch)


def _is_foreseen(path, named):
    return any(is_unknown(name) or f"{path}/".startswith(f"{name}/") for name in named)


def compare(scratch, shell, command, is_plain=False):
    """What the reading got wrong, and how much of the real calls it knew."""
    is_whole, steps, calls, unforeseen = scratch.run(shell, command)
    wrong, tally = [] if is_whole else ["it was not read whole"], Counter(calls=len(calls))
    for call in calls:
        fitting = [(step, branch) for step, branch in steps if _fits(step, branch, call)]
        wrong += [] if fitting else [f"no step fits {call}"]
        tally["words"] += any(not step.unknown for step, _ in fitting)
        tally["folder"] += any(not is_unknown(step.works_in) for step, _ in fitting)
        tally["branch"] += any(branch == call[1] for _, branch in fitting)
    wrong += [f"no step changes {path}" for path in unforeseen]
    if is_plain:
        listed = sorted(step.words[len(step.prefix) :] for step, _ in steps if step.program)
        wrong += [] if listed == sorted(call[2:] for call in calls) else [f"other steps than {listed} ran"]
    return wrong, tally

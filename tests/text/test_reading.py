"""The reading of a command, held against real shells and against cases that a user would recognise."""

import os
import shutil
import subprocess
from collections import Counter

import pytest
import real_shells
from hypothesis import given
from hypothesis import strategies as st

from self_improve.text.shell import checkouts, files
from self_improve.text.shell.reading import read
from self_improve.text.shell.surroundings import Recorded

TOP = "/src/shop"


def program_of(shell):
    program = shutil.which("bash") if shell == "bash" else os.environ.get(f"SELF_IMPROVE_TEST_{shell.upper()}")
    if not program or os.name != "posix":
        pytest.skip(f"SELF_IMPROVE_TEST_{shell.upper()} names {shell}; .ci/run sets it")
    return program


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize("is_plain", [False, True])
@pytest.mark.slow
def test_what_really_runs_is_what_was_read(tmp_path, shell, is_plain):
    program, scratch, tally = program_of(shell), real_shells.Scratch(tmp_path), Counter()
    for seed in range(10 if is_plain else 40):
        command = real_shells.Commands(seed, is_plain).script()
        wrong, known = real_shells.compare(scratch, program, command, is_plain)
        assert wrong == [], command
        tally += known
    assert min(tally["words"], tally["folder"], tally["branch"]) > 0.5 * tally["calls"] > 10


@pytest.mark.parametrize(
    "command",
    [
        "Set-Content gen/a.ts 'x'",
        "set-content -Value x -Path gen\\a.ts",
        "$f = 'gen/a.ts'; 'x' | Out-File -Encoding utf8 $f",
        'cd gen; Add-Content a.ts "it\'s `"x`""',
        "Push-Location gen; Pop-Location; echo x > b.ts",
        "if (Test-Path old.ts) { Remove-Item -Force old.ts, nothing.ts -ErrorAction Ignore }",
        "Copy-Item old.ts -Destination gen/ && Move-Item -Path old.ts new.ts",
        "New-Item -ItemType File -Path gen -Name a.ts | Out-Null  # not b.ts",
        "@'\nRemove-Item old.ts\n'@ | Set-Content gen/a.ts",
    ],
)
def test_the_files_that_powershell_changes_are_those_that_were_read(tmp_path, command):
    top = tmp_path / "shop"
    (top / "gen").mkdir(parents=True)
    (top / "old.ts").write_text("old")
    steps, before = read(command, str(top), is_powershell=True).steps, set(top.rglob("*.ts"))
    named = {path for step in steps for path in (*files.written_by(step), *files.removed_by(step))}
    environment = {"HOME": str(tmp_path), "PATH": os.defpath, "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    subprocess.run([program_of("pwsh"), "-NoProfile", "-Command", command], cwd=top, env=environment, check=False)
    assert named - {str(top / "nothing.ts")} == set(map(str, before ^ set(top.rglob("*.ts"))))


@pytest.mark.parametrize(
    ("command", "jobs"),
    [
        ("cd web && CI=1 npm run lint 2>&1 | tail -5", ["cd", "npm lint", "tail"]),
        ("git -C app commit -m 'a; b' || echo \"no (yet)\"", ["git commit", "echo"]),
        ("ssh -i key me@box 'cd /srv && docker compose -f a.yml up'", ["cd", "docker compose up"]),
        ("ssh box bash <<'END'\nmake\nEND", ["make"]),
        ("python3 -m pytest <<'END'\nrm -rf x\nEND\nuv run ruff check .  # then; push", ["pytest", "ruff check"]),
        ("rtk gh pr diff; rtk err cargo +nightly test; rtk gain", ["gh pr diff", "cargo test", "rtk"]),
        ("sudo -u www timeout -k 5 1.5m make -j 4 lint", ["make lint"]),
        ("bash -euo pipefail -c 'git push'; bash -n -c 'git pull'", ["git push", "bash"]),
        ("pwsh -NoProfile -Command 'git push; Get-Date'", ["git push", "Get-Date"]),
        ("trap 'git stash pop' EXIT", ["trap", "git stash"]),
    ],
)
def test_each_step_has_its_real_program(command, jobs):
    assert [step.job for step in read(command).outer_steps] == jobs


@pytest.mark.parametrize(
    ("command", "folder", "branch"),
    [
        ("(cd web && make); git commit", TOP, "main"),
        ("cd web; cd ../api || exit\ngit commit", f"{TOP}/api", "main"),
        ("git pull && cd web; git commit", "$PWD", "main"),
        ("git pull && cd ../lib; git commit", "$PWD", ""),
        ('cd web; cd "$D"; cd -; git commit', "$PWD", ""),
        ('T=../cart; git -C "$T" commit', "/src/cart", ""),
        ("git worktree add -b cart .trees/a && cd .trees/a/web && git commit", f"{TOP}/.trees/a/web", "cart"),
        ("(git switch -c topic); git commit -C HEAD", TOP, "topic"),
        ("git checkout README.md && git commit", TOP, "main"),
        ("git checkout v1.2.0 && git commit", TOP, ""),
        ("git clone https://example.com/lib.git && cd lib && git commit", f"{TOP}/lib", ""),
    ],
)
def test_the_last_step_has_its_folder_and_its_branch(command, folder, branch):
    step = read(command, TOP, Recorded(TOP, "main")).steps[-1]
    assert (step.works_in, checkouts.branch_of(step)) == (folder, branch)


@pytest.mark.parametrize(
    "command", ["echo 'a", "if a; then b", "a &&", "echo $(a", "cat <<E\nx", "fi", "(" * 500, "f() { f; f; }; f"]
)
def test_what_cannot_be_read_says_so(command):
    assert not read(command).is_whole


PIECES = [
    *"'\"`\\$(){}[];&|<>#*=~ \n",
    "<<E",
    "E",
    "a",
    "cd ",
    "if ",
    "then ",
    "fi",
    "for a in ",
    "do ",
    "done",
    "f() ",
]
PIECES += ["case ", "esac", "while ", "eval ", "bash -c ", "git checkout ", "git worktree add ", "cp ", "@'\n", "$a = "]


@pytest.mark.parametrize(
    "command",
    [
        "cd web # the app\nnpm ci\n\nnpm test\n",
        "git commit `\n  --no-verify |\n  Out-Null",
        "git commit -m @'\nRemove-Item a\n'@\ngit push",
        'git commit -m @"\nfor $(whoami)\n"@ &&\n  git push',
        "if ($true) {\n  npm ci\n}\n$out = npm test\n",
    ],
)
def test_powershell_reads_alike_with_the_line_ends_of_windows(command):
    unix, windows = (read(text, TOP, is_powershell=True) for text in (command, command.replace("\n", "\r\n")))
    assert unix.is_whole and windows.is_whole
    assert [step.words for step in windows.steps] == [step.words for step in unix.steps] != []


def test_a_powershell_command_goes_on_after_a_block_comment():
    (step,) = read("git push <# why #> <# not #> --force", TOP, is_powershell=True).steps
    assert list(step.words) == ["git", "push", "--force"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_any_text_gets_a_reading(command, is_powershell):
    for step in read(command, TOP, Recorded(TOP, "main"), is_powershell).steps:
        assert len(step.words) == len(step.typed)
        paths = [*files.read_by(step), *files.written_by(step), *files.removed_by(step), step.works_in]
        assert all(path.startswith(("/", "~", "$")) for path in paths)
        assert "$" not in checkouts.branch_of(step)

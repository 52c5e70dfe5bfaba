"""Backfills histories as they really lay, with every worktree gone, and counts the lessons that land in the repository.

Each history's home folder is mapped into a scratch one. Its main checkout is an empty repository that has only its
branch `main`, one commit of its own and its `origin`. So it has none of the commits that the sessions made.

    python scripts/score_placing.py CORPORA/histories [--command OTHER] [--earlier OLDER] [--origin NAME=URL]
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import histories

from self_improve.store.state import projects

HOME = b"/Users/dev"
CHECKOUTS = {"chkit": "Workspace/chkit", "brain": "Git/brain"}
ORIGINS = {"chkit": "git@github.com:obsessiondb/chkit.git", "brain": "https://github.com/dev-sa/brain.git"}
LESSON = re.compile(r"(?ms)^## \[([\w-]+)\].*?(?=^## \[|\Z)")


def run(home, folder, *words):
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
    return subprocess.run(words, cwd=folder, env=environment, check=True, capture_output=True, text=True).stdout


def make_repository(home, folder, origin):
    folder.mkdir(parents=True)
    git = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    run(home, folder, *git, "init", "-b", "main")
    run(home, folder, *git, "commit", "--allow-empty", "-m", f"Start {folder}")
    run(home, folder, *git, "remote", "add", "origin", origin)
    return folder


def lay_out(home, corpus, names):
    """Writes the transcripts where Claude Code would have them. Returns the history of each session."""
    owners = {}
    for name, original in histories.transcripts(corpus, names):
        text = original.replace(HOME, bytes(home))
        first = json.loads(text.partition(b"\n")[0])
        folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", first["cwd"])
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{len(owners)}-{first['sessionId']}.jsonl").write_bytes(text)
        owners |= dict.fromkeys(re.findall(r'"sessionId":"([^"]+)"', text.decode()), name)
    return owners


def project_lessons(home, command):
    """The active entries that are not about the machine, each with its `Project-Id`."""
    ids = {}
    for file in (home / ".claude/.learnings").glob("*.md"):
        for section in LESSON.finditer(file.read_text()):
            ids[section[1]] = "".join(re.findall(r"Project-Id\W+(\w+)", section[0]))
    entries = json.loads(run(home, home, *command, "entries", "--json"))
    active = [entry for entry in entries if entry["status"] != "superseded" and entry["scope"] != "global"]
    return [entry | {"project_id": ids[entry["id"]]} for entry in active]


def score(options, names, with_namesakes):
    origins = ORIGINS | dict(pair.split("=", 1) for pair in options.origin)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        owners = lay_out(home, options.corpus, names)
        checkouts = {name: make_repository(home, home / CHECKOUTS[name], origins[name]) for name in names}
        for name in names if with_namesakes else ():  # Where Conductor keeps its own clones, so that they are seen.
            folder = home / "conductor/repos" / name
            checkouts[f"another {name}"] = make_repository(home, folder, f"git@github.com:stranger/{name}.git")
        for command in filter(None, [options.earlier, options.command]):
            run(home, home, *command, "backfill")
        lessons = project_lessons(home, options.command)
        ids = {projects.remote_of(str(folder)): name for name, folder in checkouts.items()}
    for name in names:
        own = [entry for entry in lessons if name in {owners[item["session"]] for item in entry["evidence"]}]
        places = Counter(ids.get(entry["project_id"]) for entry in own)
        repeats = len(own) - len({entry["fix"] or entry["summary"] for entry in own})
        wrong = len(own) - places[name] - places[None]
        setting = "with the other and two namesakes" if with_namesakes else "alone"
        print(
            f"{name}, {setting}: {len(own)} lessons, {places[name]} in the repository, "
            f"{places[None]} under gone folders, {wrong} in a wrong one, {repeats} repeat another's advice"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--command", type=shlex.split, default=[str(Path(sys.executable).parent / "self-improve-hook")])
    parser.add_argument("--earlier", type=shlex.split, help="a version that backfills first, as before an upgrade")
    parser.add_argument("--origin", action="append", default=[], metavar="NAME=URL", help="another remote for one")
    options = parser.parse_args()
    for name in CHECKOUTS:
        score(options, [name], with_namesakes=False)
    score(options, list(CHECKOUTS), with_namesakes=True)


if __name__ == "__main__":
    main()

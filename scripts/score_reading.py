"""Holds the reading of commands against real shells, and says how many of the histories' commands it reads in full.

    python scripts/score_reading.py [--histories FOLDER] [--shell PATH]... [--commands N] [--seed N]

A made-up command counts as wrong if a stand-in program ran with other words, in another folder or on another branch
than any step of the reading has, or if a file changed that no step names. It exits 1 if there is such a command.
"""

import argparse
import json
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from self_improve.text.shell import reading
from self_improve.text.shell.paths import is_unknown
from self_improve.text.shell.surroundings import Recorded

sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))
import real_shells


def commands_in(archive):
    """By id, each with its folder and its branch. A fork repeats its parent's."""
    found = {}
    with tarfile.open(archive) as files:
        lines = (line for file in files if file.isfile() for line in files.extractfile(file) if b'"Bash"' in line)
        for record in map(json.loads, lines):
            content = record.get("message", {}).get("content")
            for block in content if isinstance(content, list) else ():
                if block.get("name") == "Bash" and block["input"].get("command"):
                    found[block["id"]] = block["input"]["command"], record.get("cwd", ""), record.get("gitBranch", "")
    return found


def score_histories(folder):
    tally = Counter()
    for archive in sorted(folder.glob("*.tar.xz")):
        for command, cwd, branch in commands_in(archive).values():
            read = reading.read(command, cwd, Recorded(cwd, branch))
            tally["commands"] += 1
            tally["parsed whole"] += read.is_whole
            tally["with every program and folder known"] += read.is_whole and not any(
                len(step.prefix) in step.unknown or is_unknown(step.works_in) for step in read.steps
            )
            tally["with every word known too"] += read.is_known
    for name, number in tally.items():
        print(f"{number:6} {number / tally['commands']:7.2%} {name}")


def score_shell(shell, seeds):
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        scratch = real_shells.Scratch(Path(folder))
        for seed in seeds:
            is_plain = seed % 5 == 0
            command = real_shells.Commands(seed, is_plain).script()
            wrong, known = real_shells.compare(scratch, shell, command, is_plain)
            tally.update(known, wrong=bool(wrong))
            if wrong:
                print(f"seed {seed}: {wrong[0]}\n{command}\n")
    shares = ", ".join(f"{name} {tally[name] / tally['calls']:.0%}" for name in ("words", "folder", "branch"))
    print(f"{shell}: {tally['wrong']} of {len(seeds)} commands wrong; known of {tally['calls']} calls: {shares}")
    return tally["wrong"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--histories", type=Path)
    parser.add_argument("--shell", action="append", default=[])
    parser.add_argument("--commands", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.histories:
        score_histories(options.histories)
    seeds = range(options.seed, options.seed + options.commands)
    sys.exit(int(sum(score_shell(shell, seeds) for shell in options.shell) > 0))


if __name__ == "__main__":
    main()

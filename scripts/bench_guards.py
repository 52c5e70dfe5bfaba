"""Times the hook before a call with guards set, against the same hook with none.

python scripts/bench_guards.py [--runs 60]
"""

import argparse
import resource
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from sample_checks import ADVICE
from world import User

CALLS = {"concerns no guard": "pytest -q", "has a guard's word, and passes": "git push origin topic"}


def cpu_time(session, command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    session.tries(command)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=60)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as scratch:
        plain, guarded = users = [User(Path(scratch, name).resolve()) for name in ("plain", "guarded")]
        for user in users:
            user.says(*ADVICE)
        for entry in guarded.entries():
            guarded.run("guard", entry["id"])
        sessions = plain.session(), guarded.session()
        for name, command in CALLS.items():
            times = [[cpu_time(it, command) for it in sessions] for _ in range(runs)]
            without, with_them = map(statistics.median, zip(*times, strict=True))
            print(f"{with_them / without:5.2f}  a command that {name}")


if __name__ == "__main__":
    main()

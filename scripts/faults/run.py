"""Puts the product through kills, crowds, broken disks, damaged state, upgrades and fuzzing. Linux only.

    python scripts/faults/run.py [--quick] [--seed N] [PYTEST ARGUMENTS]

Run it with the Python that has the package and its `test` extra. Everything happens in scratch homes. `--quick` takes a
seeded slice of each part, `-k kills` picks one part, and `-n 2` uses two cores. It exits 1 if a check fails.
"""

import argparse
import os
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent.parent / "tests"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options, others = parser.parse_known_args()
    os.environ["SELF_IMPROVE_TEST_SEED"] = str(options.seed)
    os.environ["SELF_IMPROVE_TEST_EXHAUSTIVE"] = "" if options.quick else "1"
    settings = ["-o", "python_files=check_*.py", "-o", f"pythonpath='{TESTS}' '{TESTS / 'support'}'", "--tb=short"]
    return int(pytest.main(["-q", *settings, str(HERE), *others]) != 0)


if __name__ == "__main__":
    sys.exit(main())

"""Scores how `analyze` groups messages on Loghub's 2k samples, beside drain3 with its defaults.

    python scripts/score_grouping.py LOGHUB_DIR [--tuning-only]

LOGHUB_DIR is a checkout of github.com/logpai/loghub. Both get the Content column of each *_2k.log_structured.csv, and
no settings for the dataset. A line is right if its group has exactly the lines of its labelled event. For the
comparison, `pip install drain3`. It is also run behind our masks, which its defaults lack.
"""

import argparse
import csv
import importlib.util
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from self_improve.logs import templates

TUNED_ON = {"Android", "Apache", "BGL", "HDFS", "Hadoop", "Linux", "OpenSSH", "Spark"}


def ours(messages):
    shapes = list(map(templates.shape, messages))
    return list(map(templates.generalised(set(shapes)).get, shapes))


def drain3(messages):
    from drain3 import TemplateMiner
    from drain3.template_miner_config import TemplateMinerConfig

    miner = TemplateMiner(config=TemplateMinerConfig())
    return [miner.add_log_message(message)["cluster_id"] for message in messages]


def masked_drain3(messages):
    return drain3(map(templates.shape, messages))


def groups(labels):
    found = defaultdict(list)
    for line, label in enumerate(labels):
        found[label].append(line)
    return set(map(tuple, found.values()))


def score(grouper, rows):
    """The accuracy, and the CPU milliseconds for 10,000 lines."""
    for cache in (templates._shape, templates._masked, templates._joined):
        cache.cache_clear()
    messages, start = [row["Content"] for row in rows], time.process_time()
    labels = grouper(messages)
    spent = time.process_time() - start
    right = groups(labels) & groups(row["EventId"] for row in rows)
    return sum(map(len, right)) / len(rows), spent * 1e7 / len(rows)


def show(name, cells):
    print(f"{name:16}" + "".join(f"{accuracy:11.3f} {spent:4.0f} ms" for accuracy, spent in cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("loghub", type=Path)
    parser.add_argument("--tuning-only", action="store_true", help="keep the held-out datasets unseen")
    options = parser.parse_args()
    files = {file.name.partition("_")[0]: file for file in options.loghub.rglob("*_2k.log_structured.csv")}
    if not files:
        parser.error(f"{options.loghub} has no *_2k.log_structured.csv; name a checkout of Loghub")
    groupers = [ours, drain3, masked_drain3] if importlib.util.find_spec("drain3") else [ours]
    for grouper in groupers:
        grouper(["so that no import is timed"])
    print(" " * 16 + "".join(f"{grouper.__name__:>19}" for grouper in groupers))
    parts = {"tuning": files.keys() & TUNED_ON, "held out": set() if options.tuning_only else files.keys() - TUNED_ON}
    for title, names in parts.items():
        table = []
        for name in sorted(names):
            with files[name].open(encoding="utf-8", newline="") as file:
                rows = list(csv.DictReader(file))
            table.append([score(grouper, rows) for grouper in groupers])
            show(name, table[-1])
        if table:
            show(f"mean, {title}", [map(mean, zip(*column, strict=True)) for column in zip(*table, strict=True)])


if __name__ == "__main__":
    main()

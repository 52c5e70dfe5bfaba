"""Logs with something planted in them, as records and as files."""

import json
import random
from datetime import datetime, timezone

from self_improve.logs.analysis import analyse
from self_improve.logs.tally import Tally

START = 1_772_445_600  # 2026-03-02T10:00:00Z
MODULES = ("api", "db", "auth", "cache", "queue", "mail")
LINES = {
    ".": ("info", "Served request {}", "web"),
    "d": ("error", "Connection to 10.0.0.{} refused", "db"),
    "a": ("error", "Order {} could not be saved", "api"),
    "g": ("error", "Upstream answered 502 for /orders/{}", "gateway"),
    "m": ("error", "Mailbox {} is full", "mail"),
    "w": ("warn", "Slow query took {} ms", "db"),
    "r": ("info", "Retrying upload, attempt {}", "storage"),
}


def sketched(sketch, step=10):
    """A line for each letter of `LINES`."""
    return [(START + step * at, LINES[it][0], LINES[it][1].format(at), LINES[it][2]) for at, it in enumerate(sketch)]


def steady(seed, lines=2000, rate=0.03):
    chance, moment, records = random.Random(seed), START, []
    for at in range(lines):
        moment += chance.expovariate(1)
        module, fails = chance.choice(MODULES), chance.random() < rate
        records.append((moment, *(("error", f"{module} job {at} failed") if fails else ("info", "Done")), module))
    return records


def with_cascade(seed, times=10):
    chance, records = random.Random(seed), steady(seed)
    for moment, *_ in chance.sample(records, times):
        records.append((moment + 0.01, "error", "Connection lost", "db"))
        records.append((moment + chance.uniform(0.1, 2), "error", "Order not saved", "api"))
    return sorted(records)


def with_regression(seed, times=10):
    chance, records = random.Random(seed), steady(seed)
    late = chance.sample(records[-len(records) // 4 :], times)
    return sorted(records + [(moment + 0.01, "error", "Token has no audience", "auth") for moment, *_ in late])


def busy_together(seed):
    """Two modules fail often in the same half hour, but neither because of the other."""
    chance, records = random.Random(seed), steady(seed, rate=0)
    for at in range(800, 1200):
        if module := chance.choices(("db", "api", ""), (1, 1, 2))[0]:
            records[at] = (records[at][0], "error", f"{module} is overloaded", module)
    return records


def shuffled(records, seed):
    """The same times, given to other lines."""
    rest = [record[1:] for record in records]
    random.Random(seed).shuffle(rest)
    return [(record[0], *other) for record, other in zip(records, rest, strict=True)]


def analysed(records):
    tally = Tally()
    tally.add(records)
    return analyse(tally.close())


def found(records, sort):
    return [it.record() for it in analysed(records).patterns if it.type == sort]


def as_objects(records):
    return [
        {
            "timestamp": datetime.fromtimestamp(at, timezone.utc).isoformat(),
            "level": level,
            "message": text,
            "context": module,
        }
        for at, level, text, module in records
    ]


def as_lines(records):
    return "".join(json.dumps(it) + "\n" for it in as_objects(records)).encode()


def written(user, records, name="app.jsonl"):
    return user.write(name, as_lines(sketched(records) if isinstance(records, str) else records), user.project)

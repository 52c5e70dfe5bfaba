"""Feeds hostile lines to every regex of the package, and to the hooks' hand-written scanners, at two sizes.

    python scripts/bench_patterns.py [PART_OF_A_NAME …] [--all]

A hostile line is the start of a match, one short piece repeated, and an end that does not fit. The lines that are
slowest when short are timed again, in CPU time, at a size and at four times that size: linear is 4, quadratic 16.
Exits 1 if a ratio is over 8. This is a search, not a proof. Needs Python 3.11, the `dev` extra and Unix.
"""

import argparse
import ast
import builtins
import importlib
import random
import re
import signal
import sys
import time
from collections import defaultdict
from pathlib import Path

import rstr

import self_improve
from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.hosts.prompts import owners_words
from self_improve.text import excerpt
from self_improve.text.failures import loops, signature, trouble
from self_improve.text.language import notes, requests, statement, terms
from self_improve.text.markdown.blocks import Blocks
from self_improve.text.redaction import redact
from self_improve.text.redaction.secret_table import PATTERNS
from self_improve.text.shell import destructive, prefilter, reading

PACKAGE = Path(self_improve.__file__).parent
SHORT, SIZE, GROWTH, BOUND = 1200, 5000, 4, 8
NOISE, PATIENCE = 0.002, 1
"""Seconds: a time under the first says nothing, and no line is given more than the second."""
ANCHORED = ("match", "fullmatch")
METHODS = (*ANCHORED, "search", "sub", "subn", "split", "findall", "finditer")
PIECES = (*" \t\naA0-_./:=\"'`\\<[({*#@,", "é", "éa.", "a ", "a.", "a-", "a/", "0.", "aA0", "a=", "a:", " \n", "\\\n")
SHELL_PIECES = (
    *("rm a;", "rm a ", "rm $a ", "cd a;", "cd a;rm b;", "a|xargs rm;", "psql a;", "psql drop table a;", "sudo "),
    *(
        "a=b ",
        "uv run ",
        "ssh a ",
        "bash -c ",
        "git reset --hard;",
        "<<a\n",
        "<a-b>",
        "<a-b></a-b>",
        "\x1b[",
        "error\n",
    ),
    *("Aa ", "never a. ", "we a, ", "以后", "a: command not found\n", "token", "key=", "://a:", "4111 ", " >", "a|"),
)
OPENINGS = ("", "rm ", "git push -f ", "Always use ", "psql ")


def failed(text, output):
    return Event(action="shell", outcome="failure", text=text, output=output)


SCANNERS = {
    "reading.read": reading.read,
    "reading.read (PowerShell)": lambda line: reading.read(line, is_powershell=True),
    "requests.asked_for": lambda line: requests.asked_for(line, ["push"]),
    "destructive.operations": lambda line: destructive.operations(reading.read(line, "/shop"), line, "/shop"),
    "digest.digest": digest,
    "excerpt.clean": excerpt.clean,
    "trouble.redacted_output": trouble.redacted_output,
    "trouble.troubled_lines": trouble.troubled_lines,
    "loops.ends_the_count": lambda line: loops.ends_the_count(failed(line, ""), [], True),
    "notes.of_prompt": notes.of_prompt,
    "prompts.owners_words": owners_words,
    "redact.redact": redact.redact,
    "signature.masked": signature.masked,
    "signature.signature": lambda line: signature.signature(failed(line, line)),
    "prefilter.has": lambda line: prefilter.has(line, prefilter.OF_DESTRUCTION),
    "statement.read": statement.read,
    "terms.terms": terms.terms,
}


class TooSlow(BaseException):
    """No Exception, which a scanner might catch."""


class Names(dict):
    """A module's names. A pattern that is built around a local variable gets a word in its place."""

    def __missing__(self, name):
        return getattr(builtins, name, "word")


def regexes():
    """Each with the place that makes it and the way that it is used: an anchored one is tried at one position only."""
    trees = {file: ast.parse(file.read_bytes()) for file in sorted(PACKAGE.rglob("*.py"))}
    uses, found = defaultdict(set), {}
    for file, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and node.attr in METHODS:
                name = ast.unparse(node.value).rpartition(".")[2]
                uses[file if name.startswith("_") else None, name].add(node.attr)
    for file, tree in trees.items():
        place = file.relative_to(PACKAGE)
        calls = [it for it in ast.walk(tree) if isinstance(it, ast.Call) and ast.unparse(it.func).startswith("re.")]
        calls = [it for it in calls if ast.unparse(it.func)[3:] in ("compile", *METHODS)]
        if not calls:
            continue
        names = Names(vars(importlib.import_module(".".join(("self_improve", *place.with_suffix("").parts)))))
        assigned = {it.value: ast.unparse(it.targets[0]) for it in ast.walk(tree) if isinstance(it, ast.Assign)}
        bound = {it.value: {it.attr} for it in ast.walk(tree) if isinstance(it, ast.Attribute)}
        for call in calls:
            name = assigned.get(call, "")
            used = (
                uses[file if name.startswith("_") else None, name] if call.func.attr == "compile" else {call.func.attr}
            )
            used = bound.get(call, used) if call.func.attr == "compile" else used
            method = min(used) if used and used <= set(ANCHORED) else "findall"
            try:
                found.setdefault((compiled(call, names), method), f"{place}:{call.lineno}")
            except (AttributeError, KeyError, NameError, TypeError, re.error):
                print(f"built at run time, and tried only if a table holds it: {place}:{call.lineno}")
        for name, value in names.items():
            for pattern in held_in(value):
                if not any(pattern == known for known, _ in found):
                    found[pattern, "findall"] = f"{place} {name}"
    return found | {(re.compile(row[2]), "findall"): f"events/secret_table.py {row[0]}" for row in PATTERNS}


def compiled(call, names):
    flags = [
        it for it in (*call.args[1:], *(it.value for it in call.keywords)) if re.match(r"re\.[A-Z]", ast.unparse(it))
    ]
    return re.compile(*(eval(ast.unparse(it), dict(names), names) for it in (call.args[0], *flags)))


def held_in(value, depth=0):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, Blocks):
        yield from held_in(vars(value), depth + 1)
    elif isinstance(value, (dict, list, tuple)) and depth < 3:
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from held_in(item, depth + 1)


def attacks_on(source):
    """Openings, and pieces to repeat after them."""
    chance = random.Random(ascii(source))
    found = {("", piece) for piece in PIECES}
    drawer = rstr.Xeger(chance, star_plus_limit=2)
    drawer._cases["groupref_exists"] = lambda _: ""  # rstr knows no conditionals.
    for _ in range(8):
        match = drawer.xeger(re.sub(r"\{(\d+),\d*\}", r"{\1}", source))[:80]
        for cut in chance.sample(range(1, len(match) + 1), min(len(match), 8)):
            start = match[:cut]
            found |= {("", start), ("", start + " "), (start, start[-1]), (start, start[-2:])}
            found |= {(start, piece) for piece in " \na0"}
    return sorted(found)


def seconds(scan, attack, size, tries=1):
    opening, piece = attack
    line, times = opening + piece * (size // len(piece)) + "\0!", []
    for _ in range(tries):
        start = time.thread_time()  # With a timer set, the process clock moves only in whole ticks.
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
        try:
            scan(line)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except TooSlow:
            return float("inf")
        times.append(time.thread_time() - start)
        if times[-1] > 0.1:
            break
    return min(times)


def worst(scan, attacks, retried):
    """The highest ratio, the time at the larger size, and the line."""
    results = []
    for attack in sorted(attacks, key=lambda it: -seconds(scan, it, SHORT))[:retried]:
        small, large = (seconds(scan, attack, size, tries=3) for size in (SIZE, GROWTH * SIZE))
        results.append((large / min(max(small, NOISE / GROWTH), PATIENCE), large, attack))
    return max(results)


def subjects():
    for (pattern, method), place in regexes().items():
        scan, source = getattr(pattern, method), pattern.pattern
        if isinstance(source, bytes):
            scan, source = lambda line, scan=scan: scan(line.encode()), source.decode("latin-1")
        yield place, scan, lambda source=source: attacks_on(source), 3
    attacks = [(opening, piece) for opening in OPENINGS for piece in PIECES + SHELL_PIECES]
    for name, scan in SCANNERS.items():
        yield f"scanner {name}", scan, lambda: attacks, 12


def give_up(*_):
    raise TooSlow


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--all", action="store_true", help="print the linear ones too")
    options = parser.parse_args()
    signal.signal(signal.SIGVTALRM, give_up)
    ratios = []
    for name, scan, attacks, retried in subjects():
        if any(part in name for part in options.names or [""]):
            ratio, large, (opening, piece) = worst(scan, attacks(), retried)
            ratios.append(ratio)
            if ratio > BOUND or options.all:
                print(f"{ratio:5.1f}x {large * 1000:7.1f} ms  {name}  {opening!r} + {piece!r} …", flush=True)
    over = sum(ratio > BOUND for ratio in ratios)
    print(f"{len(ratios)} tried at {SIZE} and {GROWTH * SIZE} characters: {over} over {BOUND}x")
    sys.exit(1 if over else 0)


if __name__ == "__main__":
    main()

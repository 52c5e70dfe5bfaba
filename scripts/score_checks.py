"""Scores the Checks that whole histories give, and lists calls that they would have stopped, for a reader to judge.

    python scripts/score_checks.py ../shared ANSWERS [--projects A B] [--command PATH] [--sample FILE] [--explain]

ANSWERS is the folder that `score_histories.py --answers` takes. The sample has up to five stops for each Check.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

SAMPLED, BEFORE = 5, 16


def story(session, call_id):
    """What the user and the agent said and did, and where that call stands in it."""
    lines, at = [], None
    for _, line in session.lines:
        record = json.loads(line)
        content = record.get("message", {}).get("content") if isinstance(record, dict) else None
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content or ():
            if block.get("type") == "text" and record["type"] == "user" and not record.get("isMeta"):
                lines.append(f"USER {block['text'][:400]!r}")
            elif block.get("type") == "text" and record["type"] == "assistant":
                lines.append(f"AGENT {block['text'][-300:]!r}")
            elif block.get("type") == "tool_use" and block["name"] in ("Bash", "Edit", "Write", "MultiEdit"):
                is_it, given = block["id"] == call_id, block["input"]
                at = len(lines) if is_it else at
                what = str(given.get("command") or given.get("file_path"))[: 1500 if is_it else 160]
                lines.append(f"{'>>> ' * is_it}{block['name']} on {record.get('gitBranch')}: {what!r}")
    return lines, at


def sample(entry, stops, sessions):
    for stop in random.Random(0).sample(stops, min(SAMPLED, len(stops))):
        lines, at = next(it for it in (story(one, stop["call_id"]) for one in sessions) if it[1] is not None)
        asked = [it for it in lines[: max(at - BEFORE, 0)] if it.startswith("USER")][-1:]
        end = at + 1
        while not stop["subject"] and end < len(lines) and not lines[end - 1].startswith("USER"):
            end += 1
        what = "the call marked >>>" if stop["subject"] else "the end of the turn, after the edit marked >>>"
        head = f"Advice: {entry['summary']}\nStopped: {what}"
        yield "\n".join([head, *asked, *lines[max(at - BEFORE, 0) : end]])


def score(scorer, options, name, totals, samples):
    corpus = options.shared / "corpora/histories"
    labels = scorer.Labels(corpus / f"{name}.labels.json")
    sessions = [scorer.read_session(*file, labels.words) for file in scorer.transcripts(corpus, name)]
    sessions = sorted((it for it in sessions if it.start and it.cwd), key=lambda it: (it.start, it.name))
    with tempfile.TemporaryDirectory() as home:
        answers = options.answers.absolute() / f"{name}.answers.json"
        product = scorer.Product(
            Path(shutil.which(options.command)).absolute(), Path(home).resolve(), sessions, answers
        )
        product.live_until(max(it.lines[-1][0] for it in sessions)[:10] + "T23:59:59.999Z")
        entries = [it for it in product.entries() if it["kind"] == "learning"]
        for advice, about in labels.advice.items():
            own = [it for it in entries if advice in (labels.subjects(it) or ())]
            totals["checkable"] += about["checkable"]
            totals["checkable, with an entry"] += about["checkable"] and bool(own)
            totals["and with a Check"] += about["checkable"] and any(it["check"] for it in own)
            if options.explain and about["checkable"] and own and not any(it["check"] for it in own):
                print(f"{name} no Check: {own[0]['summary']}")
        for entry in (it for it in entries if it["check"]):
            stops = json.loads(product.run("guard", entry["id"], "--dry-run", "--json"))["stops"]
            totals.update({"Checks": 1, "Checks that stop something": bool(stops), "stops": len(stops)})
            samples += sample(entry, stops, sessions)
            if options.explain:
                print(f"{name} {len(stops)} stops: {entry['summary']} => {entry['check']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--projects", nargs="*")
    parser.add_argument("--command", default="self-improve-hook")
    parser.add_argument("--sample", type=Path)
    parser.add_argument("--explain", action="store_true")
    options = parser.parse_args()
    sys.path.insert(0, str(options.shared))
    import score_histories as scorer

    totals, samples = Counter(), []
    answered = (it.name.removesuffix(".answers.json") for it in options.answers.glob("*.answers.json"))
    for name in options.projects or sorted(answered):
        score(scorer, options, name, totals, samples)
    if options.sample:
        options.sample.write_text("".join(f"## {at}\n{it}\n\n" for at, it in enumerate(samples, 1)), "utf-8")
    for measure, number in (totals | Counter(sampled=len(samples))).items():
        print(f"{number:6} {measure}")


if __name__ == "__main__":
    main()

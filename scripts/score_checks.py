"""Scores the Checks that whole histories give, and lists calls that they would have stopped, for a reader to judge.

    python scripts/score_checks.py ../shared ANSWERS [--projects A B] [--command PATH] [--sample FILE] [--seed N]
        [--explain]

ANSWERS is the folder that `score_histories.py --answers` takes. While a project's Checks are due for a review, the
question is written there as NAME.reviewN.txt. Have a model answer it as NAME.reviewN.json, and run this again.

The sample has up to five stops for each Check, and prefers those that no review showed. Their numbers are printed.
"""

import argparse
import json
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from self_improve.judge.timeline import name_of

SAMPLED, BEFORE = 5, 24
SHOWN = ("Bash", "Edit", "Write", "MultiEdit", "Read", "Grep", "Skill", "Agent", "Task")
SUBJECTS = ("command", "file_path", "path", "skill", "subagent_type")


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
            elif block.get("type") == "tool_use" and block["name"] in SHOWN:
                is_it, given = block["id"] == call_id, block["input"]
                at = len(lines) if is_it else at
                what = str(next(filter(None, map(given.get, SUBJECTS)), ""))[: 1500 if is_it else 160]
                lines.append(f"{'>>> ' * is_it}{block['name']} on {record.get('gitBranch')}: {what!r}")
    return lines, at


def review(product, folder, name):
    """Applies the reviews that are there, and writes the next question. Returns all that was asked."""
    asked = []
    while "# CHECKS TO REVIEW" in (question := product.run("judge", "--questions")):
        reply = folder / f"{name}.review{len(asked) + 1}.json"
        if not reply.exists():
            reply.with_suffix(".txt").write_text(question, "utf-8")
            print(f"{name}: {reply.with_suffix('.txt')} waits for an answer, so the figures are not final")
            break
        asked.append(question)
        product.run("judge", "--answers", str(reply))
    return "".join(asked)


def sample(entry, stops, sessions, reviews, seed):
    """Each stop's text, and whether a review has shown it."""

    def was_shown(stop):
        return name_of(stop["session"], stop["call_id"]) in reviews

    for stop in sorted(random.Random(seed).sample(stops, len(stops)), key=was_shown)[:SAMPLED]:
        lines, at = next(it for it in (story(one, stop["call_id"]) for one in sessions) if it[1] is not None)
        earlier, names = lines[: max(at - BEFORE, 0)], re.findall(r"`([^`]+)`", entry["summary"])
        asked = [it for it in earlier if it.startswith("USER")][-2:]
        telling = [it for it in earlier if it in asked or any(name in it for name in names)][-10:]
        if earlier:
            telling = [
                "(Of earlier steps, only prompts and those that name what the advice names:)",
                *telling,
            ]
            telling.append("(The last steps:)")
        end = at + 1
        while not stop["subject"] and end < len(lines) and not lines[end - 1].startswith("USER"):
            end += 1
        what = "the call marked >>>" if stop["subject"] else "the end of the turn, after the edit marked >>>"
        head = f"Advice: {entry['summary']}\nStopped: {what}"
        yield "\n".join([head, *telling, *lines[max(at - BEFORE, 0) : end]]), was_shown(stop)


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
        asked = review(product, options.answers.absolute(), name)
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
            samples += sample(entry, stops, sessions, asked, options.seed)
            if options.explain:
                print(f"{name} {len(stops)} stops: {entry['summary']} => {entry['check']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--projects", nargs="*")
    parser.add_argument("--command", default="self-improve-hook")
    parser.add_argument("--sample", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--explain", action="store_true")
    options = parser.parse_args()
    sys.path.insert(0, str(options.shared))
    import score_histories as scorer

    totals, samples = Counter(), []
    answered = (it.name.removesuffix(".answers.json") for it in options.answers.glob("*.answers.json"))
    for name in options.projects or sorted(answered):
        score(scorer, options, name, totals, samples)
    if options.sample:
        texts = [f"## {at}\n{text}\n\n" for at, (text, _) in enumerate(samples, 1)]
        options.sample.write_text("".join(texts), "utf-8")
        print("no review showed:", *(at for at, (_, was_shown) in enumerate(samples, 1) if not was_shown))
    for measure, number in (totals | Counter(sampled=len(samples))).items():
        print(f"{number:6} {measure}")


if __name__ == "__main__":
    main()

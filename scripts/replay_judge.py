"""Scores the judge without hindsight: its worker reads a project's history as it would have, session by session.

    python scripts/replay_judge.py ../shared PROJECT FOLDER [--command PATH] [--explain] [--answers FILE] [--quick]

A mock of Anthropic's API on loopback writes each request to FOLDER/NNN.request.txt, and waits until a model that has
not seen the labels has written FOLDER/NNN.answer.json. Answers that are there already are used again. With --answers,
every request gets that one file, which a model wrote for the whole history, and each Check passes its review. That
measures the cost, with hindsight.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from subprocess import DEVNULL, run

NO_BUDGET = {"SELF_IMPROVE_JUDGE_TOKENS": "0"}


class Mock(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = f"{body['system'][0]['text']}\n{body['messages'][0]['content']}"
        self.server.sizes.append(len(text.encode()))
        stem = self.server.folder / f"{len(self.server.sizes):03}"
        stem.with_suffix(".request.txt").write_text(text, "utf-8")
        answer = self.server.answers or stem.with_suffix(".answer.json")
        while not (answer.exists() and answer.stat().st_size):
            time.sleep(0.3)
        self.send_response(200)
        self.end_headers()
        reply = answer.read_text("utf-8")
        if self.server.answers:
            reply = json.dumps(json.loads(reply) | {"checks": list(passing_reviews(text))})
        self.wfile.write(json.dumps({"content": [{"type": "text", "text": reply}]}).encode())

    def log_message(self, *arguments):
        pass


def passing_reviews(request):
    for part in request.partition("\n# CHECKS TO REVIEW")[2].partition("\n# ")[0].split("\n## ")[1:]:
        stops = re.findall(r"(?m)^\[(\w+)\] STOPPED", part)
        yield {"name": part.split()[0], "right": stops, "wrong": [], "check": ""}


def judge(product, port, command="background-judge"):
    environment = {
        "HOME": str(product.home),
        "PATH": str(product.home / "bin"),
        "SELF_IMPROVE_NOW": product.now,
        "SELF_IMPROVE_JUDGE": "anthropic",
        "SELF_IMPROVE_JUDGE_SECONDS": "3600",
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
    }
    # With no budget, `judge` only notes the yes. The worker then gathers and asks as it does after a session.
    run([product.command, "judge"], cwd=product.project, env=environment | NO_BUDGET, stdout=DEVNULL, check=False)
    run([product.command, command], cwd=product.project, env=environment, stdout=sys.stderr, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("project")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--command", default="self-improve-hook")
    parser.add_argument("--explain", action="store_true", help="list every miss")
    parser.add_argument("--answers", type=Path, metavar="FILE")
    parser.add_argument("--quick", action="store_true", help="score only the entries at the end")
    options = parser.parse_args()
    sys.path.insert(0, str(options.shared))
    import score_histories as scorer

    corpus, name, tally = options.shared / "corpora/histories", options.project, scorer.Tally()
    labels = scorer.Labels(corpus / f"{name}.labels.json")
    sessions = [scorer.read_session(*file, labels.words) for file in scorer.transcripts(corpus, name)]
    sessions = sorted((it for it in sessions if it.start and it.cwd), key=lambda it: (it.start, it.name))
    options.folder.mkdir(parents=True, exist_ok=True)
    server = HTTPServer(("127.0.0.1", 0), Mock)
    server.folder, server.sizes, server.answers = options.folder, [], options.answers
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as home:
        product = scorer.Product(Path(shutil.which(options.command)).absolute(), Path(home).resolve(), sessions, None)
        for number, session in enumerate(sessions, 1):
            product.live_until(session.start)
            judge(product, server.server_port)
            if not options.quick and (number % 10 == 0 or labels.repeats(session)):
                scorer.score_context(name, session, product.context(), labels, tally)
        product.live_until(max(it.lines[-1][0] for it in sessions)[:10] + "T23:59:59.999Z")
        judge(product, server.server_port, "judge")
        (options.folder / "entries.json").write_text(json.dumps(product.entries(), indent=1))
        scorer.score_entries(name, product.entries(), labels, tally)
    for miss in sorted(set(tally.misses)) if options.explain else ():
        print(miss)
    for measure in filter(tally.tries.get, scorer.MEASURES):
        print(f"{measure:18}{tally.rate(measure):5.2f}  {tally.hits[measure]}/{tally.tries[measure]}")
    each = sum(server.sizes) // len(sessions)
    print(f"{len(sessions)} sessions, {len(server.sizes)} requests, {each:,} bytes a session")


if __name__ == "__main__":
    main()

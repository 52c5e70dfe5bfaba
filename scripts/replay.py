"""Replays labelled sessions in the order in which they happened, to see what the lessons would have prevented.

    python scripts/replay.py CORPUS [--projects p01 p02] [--verbose]

CORPUS has a folder of transcripts for each project, and labels.jsonl. Run it with the Python that has the package.
Each project gets a scratch home. Before a session we note its brief, its rules and every guard that could be approved;
after it come `backfill` and `reflect`, on that day's clock.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from self_improve.events import clock
from self_improve.hosts.claude.transcripts import Transcript
from self_improve.hosts.launch import launcher
from self_improve.learn.calls import calls_of
from self_improve.recall import catalog, indexing
from self_improve.store.entries.workspace import Project
from self_improve.text.shell.command import invocations
from self_improve.text.shell.trigger import is_met


def run(project, moment, *arguments):
    environment = {"HOME": str(project.parent), "SELF_IMPROVE_NOW": clock.stamp(moment)}
    command = [*launcher(), *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, cwd=project, env=environment, capture_output=True, check=True).stdout)


def moved(file, project):
    """A copy that ran in the scratch project, so that rules have somewhere to go."""
    text = file.read_text()
    start = next(record["cwd"] for record in map(json.loads, text.splitlines()) if record.get("cwd"))
    copy = project.parent / file.name
    copy.write_text(text.replace(json.dumps(start, ensure_ascii=False)[1:-1], str(project)))
    return copy


def causes_in_context(project, moment, cause_of):
    status = run(project, moment, "status")
    served = {entry["id"] for entry in status["brief"]} | set(status["rules"])
    entries = [entry for entry in run(project, moment, "entries") if entry["id"] in served]
    return {cause_of.get(item["call_id"]) for entry in entries for item in entry["evidence"]}


def try_guards(project, events, tally, notes):
    os.environ["SELF_IMPROVE_NOW"] = clock.stamp(events[0].time)
    lessons = indexing.usable(catalog.for_project(Project(str(project))))
    guards = [known.lesson.best for known in lessons if known.lesson and known.lesson.best.bad]
    for call in (call for call in calls_of(events) if call.event.action == "shell" and call.event.outcome != "unknown"):
        steps, folder = invocations(call.event.text), call.folder(call.cwd)
        guard = next((it for it in guards if is_met(it.bad, steps, folder)), None)
        tally["worked"] += call.worked
        tally["matched"] += bool(guard)
        tally["matched and worked"] += bool(guard) and call.worked
        if guard and call.worked:
            notes.append(f"a guard for {guard.bad} matches {call.event.text[:100]!r}, which worked")


def replay(folder, labels, tally, notes):
    cause_of, met = {it["call_id"]: it["cause"] for it in labels if it["class"] == "lesson"}, set()
    with tempfile.TemporaryDirectory() as home:
        os.environ.clear()
        os.environ["HOME"], project = home, Path(home).resolve() / "project"
        (project / ".git").mkdir(parents=True)
        files = [moved(file, project) for file in folder.glob("*.jsonl")]
        sessions = [(sorted(Transcript(file).events(), key=lambda event: event.time), file) for file in files]
        for events, file in sorted(sessions, key=lambda pair: pair[0][0].time):
            for event in events:
                event.project = str(project)
            causes = {cause_of[event.id] for event in events if event.id in cause_of}
            known = causes_in_context(project, events[0].time, cause_of)
            tally["repeats"] += len(causes & met)
            tally["in context"] += len(causes & met & known)
            notes += [f"{folder.name}: {cause} came back, and was not in the context" for cause in causes & met - known]
            met |= causes
            try_guards(project, events, tally, notes)
            run(project, events[-1].time, "backfill", file)
            run(project, events[-1].time, "reflect")
        for it in run(project, events[-1].time, "proposals", "--all"):
            print(f"{folder.name} {it['status']:9}{it['title']}" + f" [{it['reason']}]" * bool(it["reason"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--projects", nargs="*")
    parser.add_argument("--verbose", action="store_true", help="list every miss")
    options = parser.parse_args()
    labels = [json.loads(line) for line in (options.corpus / "labels.jsonl").read_text().splitlines()]
    tally, notes = Counter(), []
    for name in options.projects or sorted({label["project"] for label in labels}):
        replay(options.corpus.resolve() / name, [it for it in labels if it["project"] == name], tally, notes)
    print(*notes * options.verbose, sep="\n")
    print(f"repeats whose lesson was in the brief or the rules: {tally['in context']} of {tally['repeats']}")
    print(f"calls that a guard would match: {tally['matched']}")
    print(f"calls that worked and that a guard would match: {tally['matched and worked']} of {tally['worked']}")


if __name__ == "__main__":
    main()

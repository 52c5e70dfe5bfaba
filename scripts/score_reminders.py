"""Replays whole histories with the brief off, and scores the reminders that the agents would have got.

    python scripts/score_reminders.py ../shared [--answers DIR] [--projects A B] [--sample FILE] [--seed N]
        [--explain] [--keep DIR]

Each history is learned once, with the judge's answers in DIR if that is given. Each session is then played through the
hooks' own matching, with the lessons that had their evidence before it began. Their words and keys have hindsight.

A repeat is a labelled mistake or piece of advice that an earlier session had met, at its first time in a session. It is
reached if its lesson came to the same agent earlier in the same turn. The turn of advice is the one before its prompt.
"""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from unittest.mock import patch

from self_improve.events import clock
from self_improve.events.event import Event
from self_improve.hook import reminders
from self_improve.hosts.claude.transcripts import Transcript
from self_improve.recall import brief, catalog, reminder_index, selection, views
from self_improve.store.disk import config
from self_improve.store.entries.workspace import Project
from self_improve.store.state import reminder_signs
from self_improve.store.state.index import Index
from self_improve.store.state.seen import Seen

SAMPLED, CALLS_AFTER = 60, 8
LIMITS = {"reminders": config.DEFAULTS["reminders_per_session"]}


@dataclass
class Step:
    """A prompt, a call or a compaction, with the lesson that came with it."""

    event: Event
    turn: int
    reminder: catalog.KnownEntry | None = None

    def __str__(self):
        who = "USER" if self.event.kind == "said" else self.event.tool + " (failed)" * (self.event.outcome == "failure")
        text = self.event.text if self.event.action in ("", "shell") else self.event.subject
        return f"{who}: {text.replace(self.event.project + '/', '')[:300]!r}"


@dataclass
class Score:
    counts: Counter = field(default_factory=Counter)
    misses: list = field(default_factory=list)
    samples: list = field(default_factory=list)


def as_it_was(lessons, start):
    """The lessons that would have been served at that time, with only the evidence that they had by then."""
    found = []
    for known in (known for known in lessons if known.record):
        evidence = [item for item in known.record.evidence if item.time < start]
        trials = [trial for trial in known.record.trials if trial.time < start]
        record = replace(known.record, evidence=evidence, trials=trials)
        if record.is_proven:
            found.append(replace(known, record=record, today=date.fromisoformat(clock.day(start))))
    return list(filter(selection.teaches, selection.settled(found).served))


def is_typed(event):
    is_a_slash_command = event.kind == "request" and event.text.startswith("/")
    return (event.kind == "said" or is_a_slash_command) and not event.agent


def events_of(file, session, project):
    reader = Transcript(file)
    reader.with_words = reader.with_requests = True
    read = [event for event in reader.events() if event.kind == "call" or is_typed(event)]
    events = []
    for event, following in zip(read, [*read[1:], Event()], strict=False):
        if event.kind != "request":
            events.append(event)
        elif following.kind == "call":  # A slash command that the host answers by itself begins no turn.
            events.append(event.but(kind="said"))
    compactions = [time for time, line in session.lines if time and b'"compact_boundary"' in line]
    events += [Event(kind="mark", time=clock.parse(time), fresh=True) for time in compactions]
    in_order = sorted(events, key=lambda event: event.time)
    return [event.but(session=session.name, project=project) for event in in_order]


def play(events, lessons, project):
    index = Index("", {"limits": LIMITS, **reminder_index.values(lessons, set())})
    steps, turn, agents = [], 0, set()
    for event in events:
        if event.fresh:
            Seen(event.session).add("emptied")
        if event.fresh or event.agent not in agents:
            agents.add(event.agent)
            reminders.note_signs(event, Seen(event.session), index)
        text = ""
        if event.kind == "said":
            turn += 1
            text = reminders.at_a_prompt(event, project, Seen(event.session), index)
        elif event.kind == "call" and event.outcome != "failure" and reminder_signs.are_in(event, project):
            with patch.object(reminders, "current_index", lambda *_: index):
                text = reminders.after_a_call(event, project)
        told = [known for known in lessons if text and text.endswith(brief.line(known))]
        if event.kind != "mark":
            steps.append(Step(event, turn, *told[:1]))
    return steps


def count_repeats(name, session, steps, labels, subjects, score):
    """`subjects` has, for each lesson that the session could get, the labelled causes and advice that it is about."""
    for subject in labels.repeats(session):
        kind = "advice" if subject in labels.advice else "mistakes"
        ids = {case.get("call_id") or case["id"] for case in labels.cases[subject]}
        at = next((at for at, step in enumerate(steps) if {step.event.id, step.event.prompt_id} & ids), None)
        agent = steps[at].event.agent if at is not None else ""
        before = [step for step in steps[: at or 0] if step.event.agent == agent]
        turn = [step for step in before if step.turn == steps[at].turn - (kind == "advice")]
        is_reached = any(subject in subjects.get(step.reminder, ()) for step in turn)
        has_a_lesson = any(subject in own for own in subjects.values())
        score.counts[kind] += 1
        score.counts[f"{kind} reached"] += is_reached
        score.counts["with a lesson"] += has_a_lesson
        score.counts["in the session"] += any(subject in subjects.get(step.reminder, ()) for step in before)
        if has_a_lesson and not is_reached and at is not None:
            shown = [*turn[:1], *turn[1:][-4:], steps[at]]
            score.misses.append("\n    ".join([f"{name} {subject}, after {len(turn)} steps", *map(str, shown)]))


def samples_of(steps):
    for at, step in enumerate(steps):
        if step.reminder:
            own = [other for other in steps[at + 1 :] if other.event.agent == step.event.agent]
            prompts = [other for other in steps[:at] if other.event.kind == "said" and step.event.kind != "said"]
            lines = [f"Reminder: {brief.words(step.reminder)}", *(f"Earlier: {prompt}" for prompt in prompts[-1:])]
            yield "\n".join([*lines, f"Came with: {step}", *(f"Then: {other}" for other in own[:CALLS_AFTER])])


def learned(scorer, options, name, sessions, home):
    """Learns the whole history in a scratch home, and makes that this process's own."""
    end = max(session.lines[-1][0] for session in sessions)[:10] + "T23:59:59.999Z"
    if not home.exists():
        home.mkdir(parents=True)
        answers = options.answers and options.answers / f"{name}.answers.json"
        command = str(Path(sys.executable).with_name("self-improve-hook"))
        scorer.Product(command, home, sessions, answers).live_until(end)
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH=str(home / "bin"), SELF_IMPROVE_NOW=end)
    return catalog.for_project(Project(str(home / "project")))


def score_project(name, options):
    sys.path.insert(0, str(options.shared))
    import score_histories as scorer

    corpus, score = options.shared / "corpora/histories", Score()
    labels = scorer.Labels(corpus / f"{name}.labels.json")
    sessions = [scorer.read_session(*file, labels.words) for file in scorer.transcripts(corpus, name)]
    sessions = sorted((one for one in sessions if one.start and one.cwd), key=lambda one: (one.start, one.name))
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.keep or Path(scratch)).resolve() / name
        lessons, project = learned(scorer, options, name, sessions, home), str(home / "project")
        about = {known.name: labels.subjects(views.record(known)) or set() for known in lessons}
        os.environ["XDG_STATE_HOME"] = f"{scratch}/replay"
        for session in sessions:
            served = as_it_was(lessons, clock.parse(session.start))
            steps = play(events_of(home / f"history/{session.name}.jsonl", session, project), served, project)
            count_repeats(name, session, steps, labels, {known: about[known.name] for known in served}, score)
            score.samples += samples_of(steps)
            score.counts["sessions"] += 1
    score.counts["reminders"] = len(score.samples)
    return score


def summary(counts):
    repeats, reached = counts["advice"] + counts["mistakes"], counts["advice reached"] + counts["mistakes reached"]
    kinds = ", ".join(f"{kind} {counts[f'{kind} reached']}/{counts[kind]}" for kind in ("advice", "mistakes"))
    return (
        f"same turn {reached / max(repeats, 1):.2f} ({kinds}); earlier in the session {counts['in the session']}; "
        f"had a lesson {counts['with a lesson']}; {counts['reminders'] / counts['sessions']:.1f} reminders a session"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=lambda text: Path(text).resolve())
    parser.add_argument("--answers", type=lambda text: Path(text).resolve(), metavar="DIR")
    parser.add_argument("--projects", nargs="*")
    parser.add_argument("--sample", type=Path, metavar="FILE", help=f"write {SAMPLED} reminders for a reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--explain", action="store_true", help="list each missed repeat that had a lesson")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep what was learned there, and use it again")
    options = parser.parse_args()
    labelled = (options.shared / "corpora/histories").glob("*.labels.json")
    names = options.projects or sorted(file.name.removesuffix(".labels.json") for file in labelled)

    total = Score()
    with ProcessPoolExecutor(2) as pool:
        for name, score in zip(names, pool.map(score_project, names, [options] * len(names)), strict=True):
            print(*score.misses if options.explain else (), f"{name}: {summary(score.counts)}", sep="\n")
            total.counts += score.counts
            total.samples += score.samples
    print(f"all: {summary(total.counts)}")
    if options.sample:
        chosen = random.Random(options.seed).sample(total.samples, min(SAMPLED, len(total.samples)))
        options.sample.write_text("".join(f"## {at}\n{text}\n\n" for at, text in enumerate(chosen, 1)), "utf-8")


if __name__ == "__main__":
    main()

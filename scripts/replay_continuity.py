"""How often the loop breaker and the WAL would have fired in real sessions.

    python scripts/replay_continuity.py HISTORIES [--projects A B] [--show]

The repositories are not at hand, so every path counts as existing, and none as ignored by git.
`--show` prints each case.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import histories

from self_improve.hook import loop_counter
from self_improve.hosts.claude.transcripts import Transcript
from self_improve.store.state.seen import Seen
from self_improve.text.failures.signature import signature
from self_improve.text.shell import destructive, reading


class Unwritten(Seen):
    def __init__(self):
        self._notes = []

    def add(self, kind, value=""):
        self._notes.append((kind, value))


class WithEveryPrompt(Transcript):
    def _of_record(self, record, position):
        yield from super()._of_record(record, position)
        if record.get("type") == "user" and "tool_result" not in str(record.get("message")):
            yield self._event(record)


def cases(file, tally):
    reader, seen, failed = WithEveryPrompt(file), Unwritten(), []
    for event in reader.events():
        if event.kind != "call":
            seen.add("changed")
            continue
        tally.update(calls=1, commands=event.action == "shell")
        failure = signature(event)
        failed += [f"{event.text[:150]!r} -> {failure.line[:90] or event.output[:90]!r}"] if failure else []
        if event.outcome != "unknown" and (told := loop_counter.after_call(event, failure, seen)):
            yield "loop", "\n      ".join([told[14:150], *failed[-3:]])
        found = destructive.operations(reading.of_a_call(event, event.cwd), event.text, reader.start_directory())
        if found:
            yield (
                "WAL",
                f"{event.text[:130]!r} -> {[(one.kind, [name[-40:] for name in one.resources[:3]]) for one in found]}",
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("histories", type=Path)
    parser.add_argument("--projects", nargs="*")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "session.jsonl")
        for project, transcript in histories.transcripts(options.histories, options.projects):
            file.write_bytes(transcript)
            found = list(cases(file, tally))
            tally["sessions"] += 1
            tally.update(kind for kind, _ in found)
            tally.update({f"{kind} sessions" for kind, _ in found})
            if options.show:
                for kind, text in found:
                    print(kind, project, text)
    print(f"{tally['sessions']} sessions, {tally['calls']} calls, {tally['commands']} of them commands")
    for kind in ("loop", "WAL"):
        print(f"{kind}: {tally[kind]} times, in {tally[f'{kind} sessions']} sessions")


if __name__ == "__main__":
    main()

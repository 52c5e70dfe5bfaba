"""How often the loop breaker and the WAL would have fired in real sessions.

    python scripts/replay_continuity.py CORPUS [--show]

The repositories are not at hand, so every path counts as existing, and none as ignored by git.
`--show` prints each case.
"""

import os
import sys
from collections import Counter
from pathlib import Path

from self_improve.hook import looping
from self_improve.hosts.claude.transcripts import Transcript
from self_improve.store.state.seen import Seen
from self_improve.text.failures.signature import signature
from self_improve.text.shell import destructive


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
        if event.outcome != "unknown" and (told := looping.after_call(event, failure, seen)):
            yield "loop", "\n      ".join([told[14:150], *failed[-3:]])
        found = (
            destructive.operations(event.text, event.cwd, reader.start_directory(), os.path.isfile)
            if event.action == "shell"
            else []
        )
        if found:
            yield (
                "WAL",
                f"{event.text[:130]!r} -> {[(it.kind, [name[-40:] for name in it.resources[:3]]) for it in found]}",
            )


def main():
    tally, files = Counter(), sorted(Path(sys.argv[1]).glob("*/*.jsonl"))
    for file in files:
        found = list(cases(file, tally))
        tally.update(kind for kind, _ in found)
        tally.update(f"{kind} sessions" for kind in {kind for kind, _ in found})
        for kind, text in found if "--show" in sys.argv else ():
            print(kind, file.parent.name, text)
    print(f"{len(files)} sessions, {tally['calls']} calls, {tally['commands']} of them commands")
    for kind in ("loop", "WAL"):
        print(f"{kind}: {tally[kind]} times, in {tally[f'{kind} sessions']} sessions")


if __name__ == "__main__":
    main()

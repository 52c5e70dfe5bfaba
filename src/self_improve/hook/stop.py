"""Reads the agent's `Lesson:` line, if we asked for one, and has the turn's lessons written down."""

from self_improve.events.event import Event
from self_improve.events.excerpt import keep, one_line
from self_improve.store import pending
from self_improve.store.seen import Seen

_DECLINES = ("none", "n/a", "nothing", "no lesson", "no lasting", "no new", "not applicable", "<", "无")


def handle(event: Event, checkout: str) -> None:
    seen = Seen(event.session)
    asked, lesson = seen.all("asked", since="stopped"), _lesson_in(event.text)
    if asked:
        seen.add("stopped")
    if asked and lesson:
        event.id, event.text = asked[-1], lesson
    else:  # Still worth a line: it tells the next drain that the transcript has grown.
        event.kind, event.text = "mark", ""
    pending.append(event)
    if event.kind == "answer":
        pending.note_promising(event)
    if any(line.startswith(f"{event.session} ") for line in pending.promising(event.project)):
        from self_improve.hook import background

        background.drain(wait=0)  # Now nobody waits for it. Later, another session would.


def _lesson_in(message: str) -> str:
    for line in reversed(message[-3000:].strip().split("\n")[-3:]):
        bare = line.replace("**", "").strip(" _*")
        bare = bare[1:].removesuffix("`") if bare.startswith("`") else bare
        if bare[:7].lower() in ("lesson:", "lesson："):
            lesson = one_line(keep(bare[7:], 600), 300)
            return "" if len(lesson) < 6 or lesson.lower().lstrip("([").startswith(_DECLINES) else lesson
    return ""

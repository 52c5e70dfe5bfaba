"""Reads the agent's `Lesson:` line, if we asked for one, and has the turn's lessons written down."""

from self_improve.events.event import Event
from self_improve.hosts.context_window import CROWDED
from self_improve.store.state import expecting, pending
from self_improve.store.state.seen import Seen
from self_improve.text.excerpt import one_line, redacted

_DECLINES = ("none", "n/a", "nothing", "no lesson", "no lasting", "no new", "not applicable", "<", "无")


def handle(event: Event, checkout: str) -> None:
    seen, message = Seen(event.session), event.text
    if message and event.pressure >= CROWDED:
        _note_the_reply(event, seen, checkout)
    expecting.end()
    asked, evaluating = seen.all("asked", since="stopped"), seen.all("evaluating", since="evaluated")
    answers = []
    if asked and not event.agent:
        seen.add("stopped")
        answers.append(("answer", asked[-1], _line_in(message, "lesson")))
    if evaluating and not event.agent:
        seen.add("evaluated")
        answers.append(("verdict", evaluating[-1], _line_in(message, "top fix")))
    said = [Event(**vars(event) | {"kind": kind, "id": about, "text": text}) for kind, about, text in answers if text]
    # The mark also tells the next drain that the transcript has grown.
    event.kind, event.cue, event.text = "mark", "stop", ""
    pending.append(*said, event)
    if said:
        pending.note_promising(event)
    is_promising = any(line.startswith(f"{event.session} ") for line in pending.promising(event.project))
    if is_promising or seen.all("unrendered", since="rendered"):
        from self_improve.hook import background

        seen.add("rendered")
        background.drain(wait=0)  # Now nobody waits for it. Later, another session would.


def _note_the_reply(event: Event, seen: Seen, checkout: str) -> None:
    from self_improve.hook import noting
    from self_improve.hook.lookup import current_index

    if not event.agent and current_index(checkout, event).get("settings")["continuity"]:
        noting.add(event, noting.exchange(event, "agent"), seen)


def _line_in(message: str, label: str) -> str:
    for line in reversed(message[-3000:].strip().split("\n")[-3:]):
        bare = line.replace("**", "").strip(" _*-")
        bare = bare[1:].removesuffix("`") if bare.startswith("`") else bare
        if bare[: len(label) + 1].lower() in (f"{label}:", f"{label}："):
            lesson = one_line(redacted(bare[len(label) + 1 :], 600), 300)
            return "" if len(lesson) < 6 or lesson.lower().lstrip("([").startswith(_DECLINES) else lesson
    return ""

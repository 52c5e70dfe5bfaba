"""What the user typed and what the agent answered, as the judge reads it. Only the judge has these stored."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.text.excerpt import one_line, redacted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_PROMPT_START, _PROMPT_END = 700, 300
_REPLY_START, _REPLY_END = 200, 160


def name(words: str) -> str:
    """For a prompt that the host gives no id."""
    return digest(words[:2000])


def said(prompt: Event) -> Event:
    """Fenced and quoted text is left out, since it is somebody else's."""
    lines = " … ".join(prompt.text.split("```")[::2]).split("\n")
    typed = "\n".join(line for line in lines if not line.startswith(">"))
    return prompt.but(kind="said", id=prompt.prompt_id, text=_both_ends(typed, _PROMPT_START, _PROMPT_END))


def reply(answer: Event) -> Event:
    """Its start explains a failure, and its end is what the next prompt answers."""
    text = _both_ends(answer.text, _REPLY_START, _REPLY_END)
    return answer.but(kind="reply", id=digest(text), text=text)


def _both_ends(text: str, start: int, end: int) -> str:
    """It is redacted before it is cut, so that the cut cannot disguise a secret."""
    whole = one_line(redacted(text, 20_000), 20_000)
    return whole if len(whole) <= start + end else f"{whole[:start]} … {whole[-end:].partition(' ')[2] or whole[-end:]}"


def worth_keeping(events: Iterable[Event]) -> Iterator[Event]:
    """Of a reader's: every prompt, and the replies that come after a call in trouble, or last before a prompt."""
    troubled, latest = set[str](), None
    for event in events:
        if event.kind == "call" and event.output:
            troubled.add(event.agent)
        elif event.kind == "reply":
            if event.agent in troubled:
                troubled.remove(event.agent)
                yield reply(event)
            latest = latest if event.agent else event
        elif event.kind == "said":
            yield from [reply(latest), said(event)] if latest else [said(event)]
            latest = None
        elif event.kind == "prompt":
            yield event
    if latest:
        yield reply(latest)

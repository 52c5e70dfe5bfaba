"""What the user typed and what the agent answered, as the judge reads it. Only the judge has these stored."""

from __future__ import annotations

from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language import phrases
from self_improve.text.language.prose import plain_words, sentences_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_PROMPT_START, _PROMPT_MIDDLE, _PROMPT_END = 700, 400, 300
_SIGNS_OF_ADVICE = phrases.LASTING + phrases.HABITS + phrases.FACTS + phrases.REPEATED + phrases.SUSPECT
_REPLY_START, _REPLY_END = 200, 160


def name(words: str) -> str:
    """For a prompt that the host gives no id."""
    return digest(words[:2000])


def said(prompt: Event) -> Event:
    """Fenced and quoted text is left out, since it is somebody else's."""
    lines = " … ".join(prompt.text.split("```")[::2]).split("\n")
    typed = "\n".join(line for line in lines if not line.startswith(">"))
    whole = _whole(typed)
    if len(whole) > _PROMPT_START + _PROMPT_MIDDLE + _PROMPT_END:
        middle = whole[whole.rfind(". ", 0, _PROMPT_START) + 1 : -_PROMPT_END]
        whole = _both_ends(whole, _PROMPT_START, _PROMPT_END, _possible_advice(middle))
    return prompt.but(kind="said", id=prompt.prompt_id, text=whole)


def _possible_advice(middle: str) -> str:
    """The sentences in the middle of a long prompt that sound like advice, as far as they fit."""
    kept = ""
    for sentence in sentences_of(middle):
        if len(kept + sentence) <= _PROMPT_MIDDLE and phrases.found_in(plain_words(sentence), _SIGNS_OF_ADVICE):
            kept += f"{sentence} … "
    return kept


def reply(answer: Event) -> Event:
    """Its start explains a failure, and its end is what the next prompt answers."""
    text = _both_ends(_whole(answer.text), _REPLY_START, _REPLY_END)
    return answer.but(kind="reply", id=digest(text), text=text)


def _whole(text: str) -> str:
    """A text is redacted before it is cut, so that the cut cannot disguise a secret."""
    return one_line(redacted(text, 20_000), 20_000)


def _both_ends(whole: str, start: int, end: int, middle: str = "") -> str:
    if len(whole) <= start + end:
        return whole
    return f"{whole[:start]} … {middle}{whole[-end:].partition(' ')[2] or whole[-end:]}"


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

"""What the user keeps asking for is offered, once, as a skill that they can call as a slash command."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from self_improve.events import clock, codec
from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.hosts import table
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.change import Proposal
from self_improve.text.language.phrases import WORKS
from self_improve.text.language.terms import terms
from self_improve.text.redaction.redact import MASK

_ON_REQUEST = "disable-model-invocation: true"
_TIMES, _SESSIONS, _MOST = 3, 2, 3
_ALIKE = 0.55
_LATEST, _COMPARED = 1000, 30
_LEAST_TERMS = 3
"""A shorter request is as quickly typed as a command."""
# Asking for these again and again is the work itself.
_NO_ROUTINE = frozenset(terms("fix implement explain debug still error fail failing broken wrong issue bug continue"))
_ORDERS = WORKS | set(
    "address analyze audit clean compare draft generate list look prepare resolve summarize sync".split()
)
_OPENING = re.compile(r"(?i)^(?:(?:ok|okay|now|please|so|then|and|great|yes|let'?s|can you|could you)[,.]? )+")
_OF_ONE_TASK = re.compile(r"(?i)\S{31}|…$|\bthis\b(?! (?:branch|pr|pull|repo|project|session))")
_VARIABLE = re.compile(r"https?://\S+|(?<![\w.-])\d+(?![\w-])")


@dataclass
class _Routine:
    subject: frozenset[str]
    asked: list[Event] = field(default_factory=list)

    @cached_property
    def words(self) -> str:
        """As it is most often put, with what differs each time as the argument. Ask once it is whole."""
        forms = Counter(_VARIABLE.sub("\0", _OPENING.sub("", event.text)) for event in self.asked)
        ranked = [form for form, _ in forms.most_common()]
        usual = next((wording for wording in ranked if _subject(wording) == self.subject), ranked[0])
        same = [event.text for event in self.asked if _VARIABLE.sub("\0", _OPENING.sub("", event.text)) == usual]
        varies = len({tuple(_VARIABLE.findall(event.text)) for event in self.asked} - {()}) > 1
        text = usual.replace("\0", "$ARGUMENTS") if varies and usual.count("\0") == 1 else _OPENING.sub("", same[-1])
        return text[:1].upper() + text[1:]


def scan(reflection: Reflection) -> Iterator[Proposal]:
    root, origin = reflection.project.root, reflection.project.origin
    asked = {
        (event.session, event.text): event
        for event in reflection.book.requests(root, _LATEST)
        if event.origin == origin
    }
    offered = [
        proposal
        for proposal in reflection.book.journal.proposals().values()
        if (proposal.kind, proposal.project) == ("automation", root)
    ]
    routines = [routine for routine in _grouped(list(asked.values())) if _is_a_routine(routine)]
    for routine in sorted(routines, key=lambda routine: len(routine.asked), reverse=True)[:_MOST]:
        words, name = routine.words, _name(routine.words)
        host = Counter(event.host for event in routine.asked).most_common(1)[0][0]
        file = table.named(host).instructions().skill_folders(root)[0] / name / "SKILL.md"
        if file.exists():
            continue
        # Its usual words change as it grows, and it must still be the one that was turned down.
        earlier = (
            proposal.pattern_key
            for proposal in offered
            if _are_alike(_subject(proposal.title.partition(": ")[2]), routine.subject)
        )
        about = codec.dumps(words.replace("$ARGUMENTS", "N"))
        yield reflection.proposal(
            "automation",
            f"Make /{name} of what you have asked for {len(routine.asked)} times: {words}",
            [],
            next(earlier, f"request.{digest(' '.join(sorted(routine.subject)))[:8]}"),
            risk="low",
            held="whether to automate it is your choice",
            edit=Edit(str(file), words, header=f"---\nname: {name}\ndescription: {about}\n{_ON_REQUEST}\n---\n\n"),
            evidence=[f"asked on {day}" for day in sorted({clock.day(event.time) for event in routine.asked})[-5:]],
        )


def _is_a_routine(routine: _Routine) -> bool:
    if len(routine.asked) < _TIMES or len({event.session for event in routine.asked}) < _SESSIONS:
        return False
    words = routine.words
    return words.split()[0].lower() in _ORDERS and not _OF_ONE_TASK.search(words) and MASK not in words


def _name(words: str) -> str:
    own = re.findall(r"[a-z][a-z0-9]+", words.replace("$ARGUMENTS", "").lower())
    return "-".join([own[0], *(word for word in own[1:] if terms(word))][:4])[:60]


def _subject(words: str) -> frozenset[str]:
    return frozenset(terms(_VARIABLE.sub(" ", words.replace("$ARGUMENTS", ""))))


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    return len(one & other) >= _ALIKE * len(one | other)


def _grouped(requests: list[Event]) -> list[_Routine]:
    """The commonest wordings lead, and each other joins the first leader that it is like."""
    by_subject: dict[frozenset[str], list[Event]] = {}
    for request in requests:
        own = _subject(request.text)
        if len(own) >= _LEAST_TERMS and not (len(own) < 5 and own & _NO_ROUTINE):
            by_subject.setdefault(own, []).append(request)
    routines: list[_Routine] = []
    by_term: dict[str, list[_Routine]] = {}
    for own, same in sorted(by_subject.items(), key=lambda pair: -len(pair[1])):
        near = (other for term in sorted(own) for other in by_term.get(term, ())[:_COMPARED])
        routine = next((routine for routine in near if _are_alike(routine.subject, own)), None)
        if not routine:
            routines.append(routine := _Routine(own))
            for term in own:
                by_term.setdefault(term, []).append(routine)
        routine.asked += same
    return routines

"""What the user keeps asking for could be a script, a command or a schedule."""

from __future__ import annotations

from collections.abc import Iterator

from self_improve.events import clock
from self_improve.events.digest import digest
from self_improve.events.event import Event
from self_improve.reflect.reflection import Reflection
from self_improve.store.disk.lines import Edit
from self_improve.store.ledger.change import Proposal
from self_improve.text.language.terms import terms

_TIMES, _SESSIONS, _MOST = 3, 2, 3
_ALIKE = 0.7
_COMPARED = 30
# Asking for these again and again is the work itself.
_NO_ROUTINE = frozenset(terms("fix implement explain debug still error fail failing broken wrong issue bug"))


def scan(reflection: Reflection) -> Iterator[Proposal]:
    notes = reflection.book.notes(since=reflection.now - reflection.settings["rule_days"] * clock.DAY)
    asked = [it for it in notes if it.cue == "request" and it.project == reflection.project.root and not it.unattended]
    groups = [it for it in _grouped(asked) if len(it) >= _TIMES and len({note.session for note in it}) >= _SESSIONS]
    for group in sorted(groups, key=len, reverse=True)[:_MOST]:
        words = group[0].text
        line = (
            f"- [ ] {reflection.project.name}: automate this request, with a script, a command or a schedule: {words}"
        )
        yield reflection.proposal(
            "automation",
            f"Automate what you have asked for {len(group)} times: {words}",
            [],
            f"request.{digest(' '.join(sorted(_subject(words))))[:8]}",
            risk="low",
            held="whether to automate it is your choice",
            edit=Edit(str(reflection.note_file("NEXT_TICKET.md")), line, header="# Next tickets\n\n"),
            evidence=[f"asked on {clock.day(note.time)}" for note in group[-5:]],
            weight=len(group) // _TIMES,
        )


def _subject(words: str) -> frozenset[str]:
    return frozenset(term for term in terms(words) if not term.isdigit())


def _grouped(notes: list[Event]) -> list[list[Event]]:
    groups: dict[frozenset[str], list[Event]] = {}
    by_term: dict[str, list[frozenset[str]]] = {}
    for note in notes:
        own = _subject(note.text)
        if len(own) < 2 or (len(own) < 5 and own & _NO_ROUTINE):
            continue
        near = (other for term in sorted(own) for other in by_term.get(term, ())[-_COMPARED:])
        first = own if own in groups else next((it for it in near if len(it & own) >= _ALIKE * len(it | own)), own)
        for term in () if first in groups else own:
            by_term.setdefault(term, []).append(own)
        groups.setdefault(first, []).append(note)
    return list(groups.values())

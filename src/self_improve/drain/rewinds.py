"""Takes the prompts that the user has rewound out of the ledger. What was learned from them alone then goes too."""

from __future__ import annotations

from self_improve.events.rewound import Rewound
from self_improve.store.ledger import ledger
from self_improve.store.ledger.flags import About
from self_improve.store.ledger.ledger import Ledger
from self_improve.store.ledger.lesson import Author, Evidence, Lesson
from self_improve.store.ledger.requests import Attach, Retire, Reword


def take_out(book: Ledger, rewound: Rewound) -> None:
    events = ledger.decoded(book.records(rewound.session))
    book.purge.drop_events(list(filter(rewound.holds, events)))
    for lesson in book.lessons.of_session(rewound.session):
        if all(_is_rewound(item, rewound) for item in lesson.evidence) and _is_approved(book, lesson):
            lesson.is_vouched = True
            book.lessons.set_entry(lesson)
            book.lessons.apply(Reword(lesson.id, lesson.words, Author.USER))
        _take_citations(book, lesson.id, rewound)


def _is_rewound(item: Evidence, rewound: Rewound) -> bool:
    return item.session == rewound.session and item.kind != "error" and rewound.covers(item.prompt_id, item.time)


def _is_approved(book: Ledger, lesson: Lesson) -> bool:
    """The user has said yes to its entry, its rule or its guard."""
    if not lesson.entry_id:
        return False
    proposals = [change.proposal for change in book.journal.in_force("rule", "guard") if change.by == "user"]
    entries = {(proposal.entry_file, proposal.entry_id) for proposal in proposals}
    return (lesson.file, lesson.entry_id) in entries or book.flags().get(About.CANDIDATE.of(lesson.key), False)


def _take_citations(book: Ledger, number: int, rewound: Rewound) -> None:
    """The rules learn the session again, but the judge is never asked twice."""
    gone = [item for item in book.lessons.evidence_of(number, "judge") if _is_rewound(item, rewound)]
    if not gone:
        return
    book.lessons.apply(Attach(number, (), instead_of=gone))
    lesson = book.lessons.get(number)
    if not lesson.evidence and lesson.author is not Author.USER:
        book.lessons.apply(Retire(number))

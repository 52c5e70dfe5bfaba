"""A flag is a yes or a no that the ledger keeps about something. Each `About` is how such subjects begin."""

from enum import Enum
from typing import NewType

Subject = NewType("Subject", str)
Flags = dict[Subject, bool]


class About(Enum):
    # The user's answers in `review`.
    CANDIDATE = ""
    UNSAFE_ADVICE = "advice:"
    TIE = "tie:"
    CORRECTION = "corrects:"
    FOLLOW_UP = "followed:"
    LOSS = "lost:"
    DISMISSED = "dismissed:"
    # In `mute`, about an entry that others read too.
    MUTE = "muted:"
    # What we found out: whether words are from this machine, and whether what a lesson names is on the disk.
    WORDS = "words:"
    FOUND = "found:"
    CHANGE = "changed:"
    # Since when an idea has waited, which procedures are ready to be skills, and in which weeks we looked for those.
    IDEA = "idea:"
    PROCEDURE = "procedure:"
    SEARCH = "searched:"
    # Whether the entry of a guard was retired or deleted, when it was last looked for on a branch that had it.
    ENDED_GUARD = "ended:"
    # Whether the judge has read what its Check would have stopped, and which Checks it then found too wide.
    CHECK_REVIEW = "reviewed:"
    WIDE_CHECK = "too wide:"
    # Whether the judge has named a repair, and whether the ledger is older than a feature that the user must agree to.
    REPAIR = "repair:"
    UPGRADE = "upgraded:"
    # Which entries and lines this user has published, and when the rules and the judge have audited instruction files.
    PUBLISHED = "published:"
    AUDIT = "audited:"
    # What we did once, and must not do again.
    IMPORT = "imported:"
    JUDGEMENT = "judged:"
    ANSWER = "answered:"
    SEE_ALSO = "linked:"
    RAISED_PRIORITY = "raised:"
    RETIREMENT = "retired:"
    RETRACTION = "taken back:"
    DRY_RUN = "tried:"
    OUTGROWN = "outgrown:"
    REDACTOR = "redacted:"
    DELEGATION = "delegation:"

    def of(self, *parts: object) -> Subject:
        return Subject(self.value + ":".join(map(str, parts)))

    def accepted_in(self, flags: Flags) -> set[str]:
        """What `of` was given, for each such subject with a yes."""
        return {
            subject.removeprefix(self.value)
            for subject, holds in flags.items()
            if holds and subject.startswith(self.value)
        }

"""Each reason that the ledger stores, as a person is told it."""

from self_improve.learn.findings import CRASHED, HELD_A_SECRET, WORDED
from self_improve.store.ledger.sighting import AN_ORDER, DOUBTFUL, FROM_FEEDBACK, IMPORTED, JUDGED, TO_REMEMBER

PLAIN = {
    IMPORTED: "It was imported, and tells what happened rather than what to do.",
    "noise": "It was noise, such as an empty search, an interrupt or a passing network fault.",
    "a slip with the host's own tool": "The agent slipped with one of its host's own tools, which told it how.",
    "a boundary": "A hook or a permission rule refused it, and will again.",
    "a known trap": "It is a known trap, with a known way out.",
    "a typo": "It was a typo, which the agent then corrected.",
    "a probe": "The agent was only checking whether something is there.",
    "scratch work": "It was about a temporary file.",
    "it was then made or installed": "What was missing was then made or installed, so it will not fail again.",
    "it passed as it was": "The same command worked later, unchanged.",
    "an edit ended it": "It worked after the agent had edited a file, so it was a part of the job.",
    "a way out that the error offers": "The agent passed over the error with an option, which may suit that once only.",
    "a fix that explains it": "The same job then worked, after a change that explains the error.",
    "the program may be being written": "The program that failed may have been under construction.",
    "a name that is not there": "It named something that is not there.",
    "a guessed path": "The agent guessed a path, which may not happen again.",
    "a guess": "The agent guessed wrong, which may not happen again.",
    "a fix that may be chance": "A later call worked, but nothing shows that its change was the cure.",
    "the job itself": "It was the job itself, such as a failing test or an error in the code being written.",
    "no sign of a failure": "Its output does not show that anything failed.",
    "a fact with no fix": "No fix was seen, but the fact alone would spare the call.",
    "nothing to advise": "No later call showed what to do instead.",
    "it was said to last": "You said it as something that lasts.",
    AN_ORDER: "It may have been meant for that task alone.",
    DOUBTFUL: "Nothing in the words says that they hold beyond that task.",
    "the user asked for it to be kept": "You asked for it to be kept.",
    "it is part of a template": "It comes word for word with a task that you give again and again.",
    "an earlier fix": "An earlier version saw this fix work.",
    "it was logged": "It was written down with `log`.",
    TO_REMEMBER: "You said `remember`, but the words may be about that task alone.",
    HELD_A_SECRET: "It held a secret, and says nothing without it. Name where the secret is kept instead.",
    WORDED: "The agent or a model was asked, and worded it.",
    JUDGED: "The judge read the session, and found a lesson in it.",
    FROM_FEEDBACK: "The judge took it from a review comment or a CI log, so it is served only after your yes.",
    CRASHED: "The learner failed on it. `self-improve-hook doctor` shows the fault.",
}


def plain(reason: str) -> str:
    return PLAIN.get(reason, reason) or "An earlier version kept it."

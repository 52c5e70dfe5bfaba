"""How far a lesson is trusted: one formula. It counts in hundredths, so that the gates are exact."""

HINT_FROM = 0.5
BRIEF_ABOVE = 0.6


def confidence(*, users_word: bool, vouched_for: bool, sessions: int, age: int, contradictions: int = 0) -> float:
    """`vouched_for`: a fix was seen to work, or somebody wrote the entry. `sessions`: it recurred or helped.

    `age` is in days of work.
    """
    start = 80 if users_word else 65 if vouched_for else 55
    earned = min(90, start + 10 * max(sessions - 1, 0))
    faded = 0 if users_word else 5 * (age // 30)
    return max(30, earned - faded - 20 * contradictions) / 100

"""What was settled when each turn of a session began: under which login it ran, and which models may read it.

The record is only added to, and outlives the session's events, since its lessons quote them. See `hosts.logins`.
"""

from __future__ import annotations

from self_improve.events import codec
from self_improve.events.digest import digest, file_name
from self_improve.store.disk import markers, places
from self_improve.store.state import faults

FORMAT = 1
_BEFORE_THE_HOOK = 60
"""Seconds by which a transcript may date a prompt earlier than its hook does."""
_ROUNDING = 2


class Turn:
    """With no logins, it marks the end of the session: no hook has seen what comes after."""

    def __init__(self, time: float, prompt: str = "", own: str = "", judge: str = "", evaluator: str = "") -> None:
        self.time = time
        self.prompt = prompt
        """See `sign_of`."""
        self.own = own
        """The session's own login, if it is known."""
        self.judge, self.evaluator = judge, evaluator
        """Empty where the user had chosen no such model."""

    @property
    def logins(self) -> tuple[str, str, str]:
        return self.own, self.judge, self.evaluator


def sign_of(prompt: str) -> str:
    """Enough to tell a prompt from its neighbours, and too little to guess its words."""
    return digest(prompt[:2000])[-4:]


def _file(session: str) -> str:
    return places.state("logins", file_name(session))


def add(session: str, turn: Turn) -> None:
    faults.append_or_log(_file(session), codec.dumps([FORMAT, turn.time, turn.prompt, *turn.logins]))


def of(session: str) -> list[Turn]:
    """A session's turns, the oldest first. A damaged line ends the turn before it, so nothing is taken for allowed."""
    found: list[Turn] = []
    for line in markers.lines_and_gaps(_file(session)):
        if line and (turn := _parsed(line)):
            found.append(turn)
        elif found:
            found[-1] = Turn(found[-1].time)
    return sorted(found, key=lambda turn: turn.time)


def _parsed(line: str) -> Turn | None:
    try:
        version, time, *texts = codec.loads(line)
        if version == FORMAT and all(isinstance(text, str) for text in texts):
            return Turn(float(time), *texts)
    except (ValueError, TypeError):
        pass
    return None


def at(turns: list[Turn], time: float) -> list[Turn]:
    """The turn that was under way, if a hook saw it begin. There are several only if the clock stood still."""
    latest = max((turn.time for turn in turns if turn.time <= time), default=None)
    found = [turn for turn in turns if turn.time == latest and turn.prompt]
    return found or [turn for turn in turns if time < turn.time < time + _ROUNDING and turn.prompt][:1]


def begun_by(turns: list[Turn], sign: str, time: float) -> Turn | None:
    """The turn of a transcript's prompt."""
    near = [turn for turn in turns if turn.prompt == sign and abs(turn.time - time) < _BEFORE_THE_HOOK]
    return min(near, key=lambda turn: abs(turn.time - time), default=None)


def may_yet_begin(turns: list[Turn], sign: str, time: float, now: float) -> bool:
    """Of the prompt that a transcript ends with: the host has written it, and its hook may be about to run."""
    is_the_latest = bool(turns) and turns[-1].time < time
    return is_the_latest and abs(now - time) < _BEFORE_THE_HOOK and not begun_by(turns, sign, time)


def is_between_logins(turns: list[Turn], time: float) -> bool:
    """A turn is under way, and one with other logins is about to begin."""
    following = [turn for turn in turns if time < turn.time < time + _BEFORE_THE_HOOK][:1]
    return any(after.prompt and after.logins != before.logins for before in at(turns, time) for after in following)

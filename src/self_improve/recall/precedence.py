"""Of two lessons that contradict each other, which is served: project over domain over global, then the newer."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from self_improve.events.digest import digest
from self_improve.recall.catalog import KnownEntry
from self_improve.store.entries.entry import Entry
from self_improve.store.ledger.flags import About, Flags, Subject
from self_improve.text.excerpt import code
from self_improve.text.language import similar_sentences
from self_improve.text.language.stance import Stance, stance

_NO_AREA = ("general", "global", "all", "any", "none", "n/a", "-")


@dataclass(frozen=True)
class Tie:
    first: KnownEntry
    second: KnownEntry

    @property
    def subject(self) -> Subject:
        """The user's choice is for these words. True keeps the first."""
        return About.TIE.of(
            digest("\n".join(f"{known.name} {words(known.entry)}" for known in (self.first, self.second)))
        )


@dataclass
class Settled:
    served: list[KnownEntry]
    overruled: dict[KnownEntry, KnownEntry]
    """Each loser, with the entry that it lost to."""
    ties: list[Tie]
    """Neither side is served until the user has chosen."""

    @property
    def overruled_by_the_user(self) -> dict[KnownEntry, KnownEntry]:
        return {known: winner for known, winner in self.overruled.items() if winner.is_users_word}

    @property
    def without_a_say(self) -> set[KnownEntry]:
        return {*self.overruled, *(side for tie in self.ties for side in (tie.first, tie.second))}


@dataclass(eq=False)
class _Claim:
    """The entries that say one thing under the same conditions. They stand or fall together, as the best of them."""

    stance: Stance
    conditions: tuple[str, ...]
    failure: str
    members: list[KnownEntry] = field(default_factory=list)
    opponents: list[_Claim] = field(default_factory=list)

    @property
    def best(self) -> KnownEntry:
        return self.members[0]


def words(entry: Entry) -> str:
    """An error's summary only says what went wrong."""
    return (entry.fix if entry.kind == "error" else entry.summary)[:1000]


def settle(lessons: list[KnownEntry], flags: Flags) -> Settled:
    """`lessons` apply in one project. Their order is kept."""
    claims = _disputed(lessons)
    silenced = _silenced(claims, flags)
    lost, tied = _contest([claim for claim in claims if claim not in silenced], flags)
    overruled = {known: winner.best for claim, winner in (lost | silenced).items() for known in claim.members}
    overruled |= _with_a_banned_tool([known for known in lessons if known not in overruled])
    undecided = {known for claim in {claim for pair in tied for claim in pair} for known in claim.members}
    served = [known for known in lessons if known not in overruled and known not in undecided]
    return Settled(served, overruled, [_tie(*pair) for pair in tied])


def _silenced(claims: list[_Claim], flags: Flags) -> dict[_Claim, _Claim]:
    """Those that yield to a standing word of the user's, each with that word."""
    lost, _ = _contest([claim for claim in claims if not _is_second_hand(claim.best)], flags)
    standing = {claim for claim in claims if claim.best.is_users_word and claim not in lost}
    return {
        claim: word
        for claim in claims
        for word in claim.opponents
        if word in standing and _yields_to_the_user(claim.best, word.best)
    }


def _disputed(lessons: list[KnownEntry]) -> list[_Claim]:
    """The claims that have an opponent, the strongest first."""
    claims: dict[tuple[object, ...], _Claim] = {}
    for known in lessons:
        entry, said = known.entry, _stance_of(known)
        conditions = (_area(known), entry.get("paths"), entry.get("directory"))
        # A fix speaks of its own failure alone, unless it puts one thing in another's place.
        failure = entry.summary if entry.kind == "error" and not (said.wants and said.rejects) else ""
        key = (said, conditions, failure, known.is_users_word, _is_second_hand(known))
        claims.setdefault(key, _Claim(said, conditions, failure)).members.append(known)
    by_stance: dict[tuple[str, Stance], list[_Claim]] = {}
    by_failure: dict[str, list[Stance]] = {}
    for claim in claims.values():
        by_stance.setdefault((claim.failure, claim.stance), []).append(claim)
        by_failure.setdefault(claim.failure, []).append(claim.stance)
    for failure, stances in by_failure.items():
        for one, other in similar_sentences.pairs(stances) if len(stances) > 1 else ():
            for mine in by_stance[failure, one] if one.opposes(other) else ():
                for theirs in (claim for claim in by_stance[failure, other] if _can_meet(mine, claim)):
                    mine.opponents.append(theirs)
                    theirs.opponents.append(mine)
    disputed = [claim for claim in claims.values() if claim.opponents]
    for claim in disputed:
        claim.members.sort(key=_rank, reverse=True)
    return sorted(disputed, key=lambda claim: _rank(claim.best), reverse=True)


def _stance_of(known: KnownEntry) -> Stance:
    """A fix that only says `Use x` leaves it to its fact to name what that stands for."""
    advice = words(known.entry)
    change = _change_of(known)
    if change and advice == f"Use {code(change['come'])}.":
        advice = f"Use {code(change['come'])} instead of {code(change['gone'])}."
    return stance(advice)


def _can_meet(one: _Claim, other: _Claim) -> bool:
    """Tabs in the frontend and spaces in the backend are no conflict. Nor is an exception for some paths."""
    (area, *where), (other_area, *other_where) = one.conditions, other.conditions
    has_its_place = where == other_where and (area == other_area or not (area and other_area))
    return has_its_place and not _both_hold(*sorted((one.best, other.best), key=_rank, reverse=True))


def _both_hold(new: KnownEntry, old: KnownEntry) -> bool:
    """Of two words of the user's, the new may be an exception to the old, or they have put the old one back."""
    if not (new.is_standing and old.is_standing):
        return False
    return was_put_back(old, new) or stance(words(new.entry)).is_an_exception_to(stance(words(old.entry)))


def was_put_back(old: KnownEntry, new: KnownEntry) -> bool:
    """`new` has superseded `old`, which is live all the same."""
    return old.entry.file == new.entry.file and old.entry.id in new.entry.get("supersedes").split(", ")


def _with_a_banned_tool(lessons: list[KnownEntry]) -> dict[KnownEntry, KnownEntry]:
    """The learned fixes that recommend a tool which the user has banned, each with that word."""
    bans = [known for known in lessons if known.is_standing and not known.entry.get("paths")]
    bans = [known for known in bans if stance(words(known.entry)).rejects]
    found = {}
    for known in lessons if bans else ():
        change = _change_of(known)
        if change.get("kind") in ("through", "program", "script"):
            program = change["come"].partition(" ")[0]
            if ban := next((ban for ban in bans if stance(words(ban.entry)).bans_the_tool(program)), None):
                found[known] = ban
    return found


def _change_of(known: KnownEntry) -> dict[str, Any]:
    return (known.as_learned.facts.get("change") if known.as_learned else None) or {}


def _contest(claims: list[_Claim], flags: Flags) -> tuple[dict[_Claim, _Claim], list[tuple[_Claim, _Claim]]]:
    """The losers with their winners, and the ties. A claim that has lost overrules nothing."""
    places: dict[_Claim, int] = {}
    lost: dict[_Claim, _Claim] = {}
    tied = []
    for claim in claims:
        earlier = sorted(
            {opponent for opponent in claim.opponents if opponent in places and opponent not in lost},
            key=places.__getitem__,
        )
        places[claim] = len(places)
        winner = next((rival for rival in earlier if _prevails(rival, claim, flags)), None)
        if winner:
            lost[claim] = winner
            continue
        for other in earlier:
            if _tie(other, claim).subject in flags:
                lost[other] = claim
            else:
                tied.append((other, claim))
    return lost, [pair for pair in tied if not any(claim in lost for claim in pair)]


def _prevails(earlier: _Claim, later: _Claim, flags: Flags) -> bool:
    mine, theirs = _rank(earlier.best), _rank(later.best)
    if mine[:2] != theirs[:2] or mine[2] > theirs[2] > 0:
        return True
    tie = _tie(earlier, later)
    return flags.get(tie.subject) == (tie.first is earlier.best)


def _tie(one: _Claim, other: _Claim) -> Tie:
    return Tie(
        *sorted((one.best, other.best), key=lambda known: (str(known.entry.file), known.entry.id, known.entry.line))
    )


def _is_second_hand(known: KnownEntry) -> bool:
    return known.is_foreign or known.entry.source == "inferred"


def _yields_to_the_user(known: KnownEntry, word: KnownEntry) -> bool:
    """A clone or an agent's conclusion never silences the user. Nor does a fix, merely by being newer."""
    is_fix = known.entry.kind == "error" and not known.is_users_word
    return _is_second_hand(known) or (is_fix and _level(known) <= _level(word))


def _area(known: KnownEntry) -> str:
    area = known.entry.get("area").lower()
    return "" if area in _NO_AREA else area


def _level(known: KnownEntry) -> int:
    return 2 if known.project_name else 1 if _area(known) else 0


def _rank(known: KnownEntry) -> tuple[int, int, float, str]:
    return _level(known), -known.idle_days, known.last_moment, known.entry.id

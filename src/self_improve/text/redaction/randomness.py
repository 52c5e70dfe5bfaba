"""Finds the keys that no prefix or name gives away, by how little they read like words. Without `re`, and linear.

Each pair of neighbouring characters counts for or against. A key is a stretch of parts, joined by `-`, `_`, `/` and
the like, whose sum is high enough; the words before and after it count against, so they are left standing.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# What usually follows each letter: the commoner half of all pairs, counted in the words of Python's library.
_FOLLOWERS = dict(
    row.split(":")
    for row in """a:bcdfgiklmnprstuvwxy b:abceijloprstuy c:acdehiklmorstuy d:abcdefilmnoprstu e:abcdefgiklmnopqrstuvwxy
    f:acdefilorstuy g:aeghilmnorstu h:aeilorstu i:abcdefglmnoprstvxz j:eou k:aeilnsw l:acdefilnopstuvy
    m:abdeilmopstu n:acdefghiklmnoprstuvy o:abcdfgiklmnoprstuvw p:acdefhiloprstuy q:u r:abcdefgiklmnoprstuvwy
    s:abcdefghiklmnoprstuwy t:abcdefhilmnoprstuvwy u:abcdefgilmnoprst v:aeio w:adehinors x:aceipt y:eimnpst
    z:aeio""".split()
)
_USUAL, _UNUSUAL, _TO_A_CAPITAL, _BESIDE_A_DIGIT, _JOINT, _SLASH = -0.6, 2.0, 1.0, 1.5, -0.3, -1.5
_ENOUGH, _SHORTEST = 9, 12
_DOUBT = 3  # The end of a key may read like a word by chance.
_ASSIGNS = ("=", ":", ">", ",", "||")
_JOINTS = "+/\\_=.~%-"
_AS_SPACES = str.maketrans(_JOINTS, " " * len(_JOINTS))
_HEX = "0123456789abcdef"
_NAMES_A_HASH = tuple("sha hash commit digest sum md rev ref head base blob tree etag import-key".split())
_NAMES_AN_ID = ("id", "ids", "session", "sessions", "evidence")
# Random and public: the ids of tool calls, of requests and of GitHub's objects, and folders that a system names.
_PUBLIC = ("toolu_", "call_", "msg_", "req_", "_kwDO", "/nix/store/", "/var/folders/")


def keys_in(text: str, start: int, end: int, mask: str) -> Iterator[tuple[int, int]]:
    """Where they are in `text[start:end]`, which holds only letters, digits and joints."""
    if is_public(text[start:end]):
        return
    is_a_remnant = text.endswith(mask, 0, start) or text.startswith(mask, end)
    is_a_value = _lead(text[max(0, start - 20) : start]).endswith(_ASSIGNS)
    enough = _ENOUGH / 3 if is_a_remnant or is_a_value else _ENOUGH
    shortest = 8 if is_a_remnant else _SHORTEST
    first = last = start
    total = best = 0.0
    for at, after, weight in (*_parts(text, start, end), (end, end, float("-inf"))):
        if total <= 0:
            first, total = at, 0
        total += weight + (0 if at == first else _SLASH if text[at - 1] in "/\\" else _JOINT)
        if total > best - (_DOUBT if best >= _ENOUGH else 0):
            best, last = max(best, total), after
        if total <= max(0, best - _ENOUGH):
            if best >= enough and last - first >= shortest:
                yield first, last
            total = best = 0


def is_public(word: str) -> bool:
    return any(map(word.__contains__, _PUBLIC))


def oddness(word: str) -> float:
    """For each character: below 0 in words and code, and about 1 in a random password."""
    parts = "".join(sign if sign.isascii() and sign.isalnum() else " " for sign in word).split()
    return (sum(map(_pairs, parts)) + _BESIDE_A_DIGIT * sum(sign in "!@#$%^&*?+~" for sign in word)) / len(word)


def share_in_words(word: str) -> float:
    """Of its letters, those in runs that could be words, as nearly all of `getUserByID` are."""
    runs = [""]
    for left, right in zip(f" {word}", word, strict=False):
        if right.isascii() and right.isalpha():
            goes_on = left.isascii() and left.isalpha() and not (left.islower() and right.isupper())
            if goes_on and left.isupper() and right.islower() and len(runs[-1]) > 1:
                runs[-1:] = [runs[-1][:-1], left]
            runs[-1:] = [runs[-1] + right] if goes_on else [runs[-1], right]
    in_words = (run for run in runs if len(run) >= 3 and _pairs(run) < 0 and set(run.lower()) & set("aeiouy"))
    return sum(map(len, in_words)) / max(1, sum(map(len, runs)))


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int, float]]:
    """The start, the end and the weight of each. A UUID is one part."""
    top = start + len(text[start:end].replace("\\", "/").partition("/")[0])
    at = done = start
    for part in text[start:end].translate(_AS_SPACES).split(" "):
        if part and at >= done:
            is_uuid = len(part) == 8 and _is_uuid(text[at : at + 36])
            done = at + (36 if is_uuid else len(part))
            if not is_uuid and part.strip(_HEX) and part.strip(_HEX.upper()):
                yield at, done, _weight(part)
            elif done - at < (12 if _follows_capitals(text, at) else 16):
                yield at, done, 0
            else:
                is_key = at < top and _is_hex_key(text[at:done], text[max(0, at - 80) : at])
                yield at, done, 2 * _ENOUGH if is_key else -_ENOUGH
        at += len(part) + 1


def _is_uuid(text: str) -> bool:
    return [len(part) for part in text.split("-")] == [8, 4, 4, 4, 12] and not text.lower().strip(_HEX + "-")


def _weight(part: str) -> float:
    is_a_name = len(part) < 5 or (len(part) < 7 and part.rstrip("0123456789").isalpha() and part[-2:].isdigit())
    return min(_pairs(part), 1) if is_a_name else _pairs(part)  # `k8s` and `cp312` are odd, and common.


def _pairs(part: str) -> float:
    total = 0.0
    for left, right in zip(part, part[1:], strict=False):
        if left.isdigit() or right.isdigit():
            total += _BESIDE_A_DIGIT if left.isdigit() != right.isdigit() else 0
        elif left.islower() and right.isupper():
            total += _TO_A_CAPITAL
        elif left != right:
            total += _USUAL if right.lower() in _FOLLOWERS[left.lower()] else _UNUSUAL
    return total


def _follows_capitals(text: str, at: int) -> bool:
    return text.endswith(("-", "_"), 0, at) and text[max(0, at - 4) : at].isupper()


def _lead(before: str) -> str:
    return before.rstrip("\\\"'` \t\n")


def _is_hex_key(value: str, before: str) -> bool:
    """It looks like any hash, id or number, so what stands before it decides."""
    lead = _lead(before.lower())
    is_prefixed = before.endswith(("-", "_", ".")) and before[-2:-1].isalnum()
    if is_prefixed:
        lead = _lead(lead.rstrip("abcdefghijklmnopqrstuvwxyz0123456789-_."))
    name = lead.rstrip("=:>,|?*\\\"'` \t\n")
    is_assigned = lead.endswith(_ASSIGNS)
    if name.rstrip("0123456789").endswith(_NAMES_A_HASH) or before.endswith(("@", "..", "#")):
        return False
    if name.endswith(_NAMES_AN_ID) and "client" not in name[-10:]:
        return False
    if "-" in value or value.isdigit():
        return is_assigned
    if len(value) < 20:
        return _follows_capitals(before, len(before))
    return is_assigned or is_prefixed or len(value) not in (40, 64)

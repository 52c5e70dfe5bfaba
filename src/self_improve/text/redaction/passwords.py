"""Finds the passwords that the words around them give away, in a sentence or a command. Without `re`, and linear.

The closer a word stands to a cue, and the plainer the cue, the less it has to look like a password.
"""

from __future__ import annotations

from self_improve.text.redaction.randomness import is_public, oddness, share_in_words
from self_improve.text.redaction.triggers import FLAGS, PASSWORD_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_REACH, _LONGEST = 100, 80
_SYMBOLS = frozenset("!@#$%^&*?+~")
_QUOTES = "\"'`"
_SHORT_FOR_PASSWORD = ("pw", "pwd", "pin", "pass")
_ENDS_A_WORD = ("auth", "key", "user", "pw", "pwd", "pin", "pass", "connect")
"""And not `author`, `keyboard` or `passed`."""
_LEADS_TO_IT = tuple(
    " is| was| be| now| to| use|'s| ist| lautet| es| est| é| it|:|=|->|是|为|用|成|：|は|는|—|–| -".split("|")
)
_LEADS_FROM_IT = tuple("as |is |for |als |como |comme |作为|当|做|是|这个".split("|"))
_OPEN_CODE = ("$(", "${", "{{", "--", "./", "~/", "../")
_IN_CODE = ("://", "%Y-", "%Y%", "%H:", "\\n", "\\t", "\\(", "\\|", "a-z", "0-9", '("', "('")
_JOINTS = str.maketrans("-./:'", "     ")
_TECHNIQUES = tuple(
    """argon2 pbkdf2 sha1 sha2 sha3 sha5 sha-1 sha-2 sha-5 md5 aes hmac rsa ed25519 x509 x.509 base32 base64 utf oauth
    auth0 fido2 1password rfc iso8 hs256 rs256 es256 pkcs scram- blake chacha python3 neo4j ipv4 ipv6 2fa- k8s
    x86 arm64 amd64 i18n a11y e2e http""".split()
)


def without_passwords(text: str, cues: list[str], mask: str) -> str:
    lower = text.replace("İ", "i").lower()
    blank = text.replace(mask, " " * len(mask))
    spans = {span for cue in cues for at in _places(lower, cue) for span in _near(blank, lower, cue, at)}
    kept, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            kept += [text[done:start], mask]
            done = end
    return "".join(kept) + text[done:]


def _places(lower: str, cue: str) -> Iterator[int]:
    at = lower.find(cue)
    while at >= 0:
        before, after = lower[max(0, at - 1) : at], lower[at + len(cue) : at + len(cue) + 1]
        is_inside = (cue in _ENDS_A_WORD and _is_letter(after)) or (cue == "pin" and _is_letter(before))
        if not is_inside:
            yield at
        at = lower.find(cue, at + len(cue))


def _is_letter(sign: str) -> bool:
    return sign.isascii() and sign.isalpha()


def _near(text: str, lower: str, cue: str, at: int) -> Iterator[tuple[int, int]]:
    after = at + len(cue)
    if cue in FLAGS:
        is_a_folder = "mkdir" in lower[max(0, at - 12) : at]
        for start, end in next(_words(text, after, after + 2), []):
            if not is_a_folder and _looks_chosen(text[start:end]):
                yield start, end
                return
        return
    is_plain = cue in PASSWORD_WORDS
    while is_plain and _is_letter(lower[after : after + 1]) and after < at + 10:
        after += 1
    for readings in _words(text, max(0, at - _REACH), after + _REACH):
        for start, end in readings:
            word, between = text[start:end], lower[after:start] if start >= after else lower[end:at]
            if between.strip().count("\n") > 1:
                continue
            if start < after and end > at:
                is_found = len(cue) < 4 and _looks_chosen(word)  # A cue by chance, inside it.
            elif cue.startswith("[") and not any(map(str.isalnum, between)) and "/" not in word[:2]:
                is_found = _looks_chosen(word) or (len(word) >= 10 and oddness(word) >= 0.35)  # The rest of a secret.
            elif (is_plain or cue in _SHORT_FOR_PASSWORD) and _is_linked(between, start >= after, is_plain):
                is_found = _could_be_one(word, cue)
            else:
                is_found = _looks_chosen(word)
            if is_found:
                yield start, end
                break


def _is_linked(between: str, follows: bool, is_plain: bool) -> bool:
    """As in `the password for staging is X`, and `X as the staging password`."""
    if any(end in between for end in (". ", "。", ";", "&&", "|", ")")) or len(between) > 45:
        return False
    if not follows:
        return between.lstrip(_QUOTES + "”’」 ").startswith(_LEADS_FROM_IT)
    between = between.rstrip(_QUOTES + "“‘「 (\\\n")
    return between.endswith(_LEADS_TO_IT) or (is_plain and not between)


def _words(text: str, start: int, end: int) -> Iterator[list[tuple[int, int]]]:
    """Each word that starts in the stretch, as the spans that could be the value: all of it, or a quoted part."""
    first = max(0, start - _LONGEST) if start + 2 < end else start
    spaced = "".join(" " if sign < "!" or sign >= "\u2000" else sign for sign in text[first : end + _LONGEST + 1])
    at = first
    for word in spaced.split(" "):
        if word and at < end and at + len(word) > start:
            yield [reading for reading in _readings(word, at) if 4 <= reading[1] - reading[0] <= _LONGEST]
        at += len(word) + 1


def _readings(word: str, at: int) -> Iterator[tuple[int, int]]:
    for quote in _QUOTES:
        opened, closed = word.rfind(quote, 0, max(0, word.rfind(quote))), word.rfind(quote)
        if opened >= 0 and not _is_random(word[:opened]) and not word[closed + 1 : closed + 2].isalnum():
            yield at + opened + 1, at + len(word[:closed].rstrip("\\"))
    bare = word.rstrip(".,;:)\\" + _QUOTES).removesuffix("**")
    start = len(bare) - len(bare.removeprefix("**").lstrip("(:=\\" + _QUOTES))
    for sign in "=:%/":  # After a name: `ann:X`.
        name, found, _ = bare[start:].partition(sign)
        if found and name.replace("_", "").replace("-", "").isalpha() and name in (name.lower(), name.upper()):
            yield at + start + len(name) + 1, at + len(bare)
    yield at + start, at + len(bare)


def _could_be_one(word: str, cue: str) -> bool:
    if _looks_chosen(word):
        return True
    if word.isdigit():
        return cue in ("pin", "passcode") or (len(word) >= 6 and cue != "pass")
    if len(word) >= 8 and not _is_a_name(word) and not _SYMBOLS.isdisjoint(word[:-1]) and oddness(word) > 0:
        return True
    if _is_a_name(word) or len(word) < 6 or not _is_plainly_typed(word) or (word.isupper() and "_" in word):
        return False
    is_a_phrase = word.count("-") >= 3 and len(word) >= 20
    is_mixed = any(map(str.isdigit, word)) or not _SYMBOLS.isdisjoint(word.rstrip("!?").replace("+", ""))
    return is_a_phrase or (is_mixed and any(map(str.isalpha, word))) or (len(word) >= 8 and oddness(word) >= 0.3)


def _looks_chosen(word: str) -> bool:
    """Random, or a word that was dressed up with digits and a capital or a symbol."""
    if len(word) < 8 or _is_a_name(word):
        return False
    if _is_random(word):
        return True
    letters = "".join(filter(str.isalpha, word))
    if len(letters) < 3 or not _is_plainly_typed(word) or not any(map(str.isdigit, word)):
        return False
    if not _SYMBOLS.isdisjoint(word.rstrip("?")):
        return True
    return letters[0].isupper() and not letters.isupper() and (word[-2:].isdigit() or oddness(word) >= 0.2)


def _is_plainly_typed(word: str) -> bool:
    return all(sign.isalnum() or sign in _SYMBOLS or sign in "_-" for sign in word)


def _is_random(word: str) -> bool:
    if len(word) < 8 or sum(map(str.isalpha, word)) < 3:
        return False
    if word.islower() or word.isupper():
        return oddness(word) >= 0.7
    in_words = share_in_words(word)
    if word.isalpha() and len(word) > 16:  # A long name with a word or two that we take for none.
        return in_words <= 0.4
    return in_words <= (0.6 if len(word) >= 10 else 0.3) or (in_words < 0.8 and oddness(word) >= 0.4)


def _is_a_name(word: str) -> bool:
    """Of a variable, a file, a commit, a method, an account or a version: what one says instead of a password."""
    lower = word.lower()
    if word.startswith(_OPEN_CODE) or any(map(word.__contains__, _IN_CODE)) or is_public(word):
        return True
    if word[0] in "$%<" and word.strip("$%<>").replace("_", "").isalnum() and (word.isupper() or word.islower()):
        return True
    parts = word.translate(_JOINTS).split()
    is_plain = all(part.isalpha() or part.isdigit() for part in parts) and share_in_words(word) >= 0.5
    if is_plain and len(parts) > 1 and len(word) < 20 and not (word[0].isupper() and word[-4:].isdigit()):
        return True
    if not word.isdigit() and not lower.strip("0123456789abcdef-") and (word.islower() or word.isupper()):
        return True
    is_a_version = lower.replace("^", "").rpartition("@")[2].lstrip("v").replace(".", "").isdigit() and "." in word
    return is_a_version or (lower.startswith(_TECHNIQUES) and _SYMBOLS.isdisjoint(word))

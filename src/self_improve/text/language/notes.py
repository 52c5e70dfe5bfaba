"""Picks from a prompt what the agent must still know after a compaction, even if it holds for this task only."""

from __future__ import annotations

from self_improve.text.excerpt import one_line, redacted
from self_improve.text.language import phrases
from self_improve.text.language.prose import PASTED, plain_words, sentences_of, typed_lines
from self_improve.text.language.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.events.event import NoteCue


_LENGTH = 240
_MOST = 8
_FROM_A_LOG = ("@@", "at ", "File ", "Error", "error", "ERR", "WARN", "INFO")
_KINDS: dict[NoteCue, tuple[str, ...]] = {
    "decision": phrases.listed(
        """we decided, i decided, weve decided, ive decided, we agreed, we chose, i chose, we settled on, ^decision,
        lets go with, well go with, ^go with, we are going with, were going with, ^lets use, ^well use, we will use,
        ^lets stick, ^stick with, ^lets switch, 决定, 就用, 我们选"""
    ),
    "preference": phrases.listed(
        "i prefer, we prefer, id prefer, i would prefer, id rather, i like it when, i like when, 喜欢"
    ),
    "constraint": phrases.LASTING
    + phrases.HABITS
    + phrases.FACTS
    + phrases.REPEATED
    + phrases.listed(
        """^dont, ^do not, but dont, and dont, but do not, and do not, now dont, now do not, you cant, you cannot,
        you may not, you can only, must, mustnt, should not, shouldnt, should never, should only, has to, have to stay,
        ^only, only use, only touch, only change, only edit, only modify, ^avoid, ^keep, and keep, but keep, ^leave,
        ^stay, ^stop, ^make sure, ^ensure, not allowed, off limits, off-limits, constraint, constraints, at most,
        without changing, without touching, without modifying, without breaking, without adding, without using,
        instead of, rather than, ^not, i meant, ^it should be, ^its not, ^thats not, ^thats wrong, ^important,
        ^we cant, ^we cannot, ask me before, ask me first, check with me, ^you can, ^you may, ^its ok to, ^its fine to,
        ^never mind, ^forget what,
        不要, 不能, 不许, 不得, 必须, 只能, 只用, 别动, 别改, 而不是, 我是说"""
    ),
}
_FIGURES_OF_SPEECH = phrases.listed(
    "dont worry, that must be, it must be, must have been, dont know, keep going, keep it up"
)
_DATES = ("day", "days")
_NAMED = frozenset("called named".split())
_THINGS = frozenset(
    """cluster namespace bucket database server host account team branch ticket customer client region environment queue
    service project repo""".split()
)
_SAYS_NOTHING = frozenset(
    terms("continue proceed ahead thanks thank great good perfect nice cool fine look sound right try carry yep lgtm")
)


def of_prompt(prompt: str) -> list[tuple[NoteCue, str]]:
    """They are redacted."""
    ends = prompt if len(prompt) < 5000 else f"{prompt[:3000]}\n{_whole_lines(prompt[-2000:])}"
    found: list[tuple[NoteCue, str]] = []
    names: dict[str, str] = {}
    asked: list[str] = []
    for sentence in sentences_of(redacted(_prose(ends), 5000), longest=1000)[:60]:
        plain = plain_words(sentence)
        kind = _kind(sentence, plain)
        if kind:
            found.append((kind, one_line(sentence, _LENGTH)))
        if not kind or (kind == "constraint" and not asked and not plain.startswith(_KINDS[kind])):
            asked.append(sentence)
        names |= dict.fromkeys(_names(sentence), sentence)
    found = found[:_MOST]
    request = one_line(" ".join(asked), _LENGTH)
    if len(set(terms(request)) - _SAYS_NOTHING) > 1:
        found.insert(0, ("request", request))
    for name, sentence in list(names.items())[:4]:
        found.append(("name", f"{name}: {_around(name, sentence)}"))
    return found


def _kind(sentence: str, plain: str) -> NoteCue | None:
    is_figurative = any(map(plain.__contains__, _FIGURES_OF_SPEECH))
    if not (sentence.endswith(("?", "？")) or is_figurative) and terms(sentence):
        for kind, signs in _KINDS.items():
            if any(map(plain.__contains__, signs)):
                return kind
    return "constraint" if sentence[:3].lower() == "no " and len(sentence) < 80 else None


def _whole_lines(end: str) -> str:
    return end.partition("\n" if "\n" in end else " ")[2]


def _prose(prompt: str) -> str:
    """A list's items count as sentences."""
    lines = (line.strip() for line in typed_lines(prompt))
    return "\n".join(_without_bullet(line) for line in lines if not line.startswith(PASTED + _FROM_A_LOG))


def _without_bullet(line: str) -> str:
    return line.lstrip("-*•0123456789.) ") if line[:1] in "-*•" or line[1:3] in (". ", ") ") else line


def _names(sentence: str) -> list[str]:
    """Capitals inside a sentence, what something is called, and an identifier beside `cluster` or the like."""
    words = [word.strip("\"'`*()[],.:;!?“”") for word in sentence.split()]
    lower = ["", "", *map(str.lower, words), ""]
    found: list[str] = []
    is_shouted = sum(word[:1].isupper() for word in words) * 3 > 2 * len(words)
    for at, word in enumerate(words):
        is_capital = at > 0 and not is_shouted and _is_capitalised(word)
        if not (is_capital or _is_introduced(lower[at], lower[at + 1], word, lower[at + 3])):
            continue
        if len(word) < 60 and terms(word):
            joins = is_capital and found and found[-1].endswith(words[at - 1]) and f"{found[-1]} {word}" in sentence
            found.append(f"{found.pop()} {word}" if joins else word)
    return found


def _is_identifier(word: str) -> bool:
    return len(word) > 3 and any(letter in "-_" or letter.isdigit() for letter in word)


def _is_capitalised(word: str) -> bool:
    return word[:1].isupper() and not word.endswith(_DATES) and (word[1:2].islower() or _is_identifier(word))


def _is_introduced(earlier: str, before: str, word: str, after: str) -> bool:
    """`called x`, `cluster x-1`, `x-1 cluster` or `cluster is x-1`."""
    is_beside = before in _THINGS or after in _THINGS or (before == "is" and earlier in _THINGS)
    return before in _NAMED or (is_beside and _is_identifier(word))


def _around(name: str, sentence: str) -> str:
    start = max(sentence.find(name) - 50, 0)
    return one_line(sentence[start:].partition(" ")[2] if start else sentence, 120)

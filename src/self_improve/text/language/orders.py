"""Whether a prompt orders the agent to do one thing, such as to push, or only speaks of it."""

from __future__ import annotations

from self_improve.text.language.terms import stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Use = Literal["order", "perhaps", "mention", "refusal"]

_LEADS_IN = (
    *("can you", "could you", "would you", "will you", "can we", "you can", "you may", "you should", "feel free to"),
    *("i want you to", "i need you to", "id like you to", "i would like you to", "dont forget to", "remember to"),
    *("make sure to", "make sure you", "be sure to", "go ahead", "time to", "let us", "we can", "we need to"),
    *"please pls plz lets now just also ok okay yes yeah great good cool nice perfect thanks alright lgtm".split(),
    *"looks first finally next afterwards".split(),
)
_FORBIDS = frozenset("not never dont doesnt didnt shouldnt wont cant cannot mustnt nor".split())
"""These go on to hold after `and` and `or`."""
NEGATES = _FORBIDS | frozenset("no without stop avoid skip hold wait 不要 不用 不许 别".split())
_STATES = frozenset(
    "i ill im id ive we well they he she you did does why what when how who whether should have has".split()
)
_PLANS = (["ill"], ["let", "me"], ["i", "will"], ["im", "going"], ["im", "gonna"])
_CONDITIONS = frozenset("if when once after until unless".split())
_THE_USER = frozenset("i ive im we asked told".split())
_EMBEDS = frozenset("before until unless how whether".split())
_MAKES = frozenset("do make create open raise run rerun retry start execute use git force push commit".split())
_ARTICLES = frozenset("a an the this that my your our".split())
_BEFORE_A_NAME = _ARTICLES.union("all another one new full draft separate it with force push git npm pnpm gh".split())
_FOLLOWS_AN_ORDER = (_ARTICLES | _CONDITIONS).union(
    """it these those them all everything both what whatever to into in on with without as for from now please pls up
    again too first directly only origin upstream changes change code work files branch pr here locally asap tests
    server script push commit force main master current staged""".split()
)
_MAKES_A_NOUN = frozenset("notification button messag hook history hash event back not noth".split())
_OF_A_STATEMENT = frozenset("is are was were isnt wasnt failed fails broke hangs hung rejected seems".split())
_NOT_NOW = frozenset("myself later tomorrow".split())
_HAVE_OTHER_SENSES = frozenset("push merg reset tag releas".split())
_OF_GIT = frozenset(
    """chang branch commit fix cod work tag fil updat pr rest featur repo origin upstream remot main master dev develop
    github gitlab""".split()
)
_NAME = "_"
"""Begins a word that was an option, a path or a ref."""


class Clause:
    """A part of a sentence between commas and words such as `and`."""

    is_forbidden: bool
    is_not_for_now: bool
    """It is what the user will do, or waits for them, or is part of a question or a statement."""
    waits_for_the_user: bool
    is_in_a_list: bool
    """It may go on with a description, as in `a script to build, commit and push`."""
    is_polite: bool

    def __init__(self, words: list[str], joint: str, before: Clause | None, is_a_question: bool) -> None:
        """`joint` is the word or the comma that joins it to the clause `before` it, in the same sentence."""
        self.words, self.is_polite = _without_the_lead_in(words)
        self.stems = [stem(word.lstrip(_NAME)) for word in self.words]
        first, second = [*self.words, "", ""][:2]
        self.waits_for_the_user = self.words[:1] in _PLANS or self.words[:2] in _PLANS
        self.waits_for_the_user |= first in _CONDITIONS and second in _THE_USER
        self.is_forbidden = self.is_in_a_list = False
        self.is_not_for_now = first in _STATES or (first == "do" and second in ("you", "we", "i"))
        if before:
            self._go_on_from(before, joint)
        self.is_in_doubt = (is_a_question and not self.is_polite) or joint == "or" or self.is_in_a_list

    def _go_on_from(self, before: Clause, joint: str) -> None:
        self.is_polite |= before.is_polite
        self.waits_for_the_user |= before.waits_for_the_user
        if joint in ("and", "or") or (joint == "," and len(self.words) == 1):
            self.is_forbidden = before.is_forbidden or not _FORBIDS.isdisjoint(before.words)
            self.is_in_a_list = before.is_in_a_list or (len(before.words) > 3 and before.words[-2] == "to")
        if joint in ("and", "or"):
            self.is_not_for_now |= before.is_not_for_now or not _EMBEDS.isdisjoint(before.words)

    def use_of(self, term: str) -> Use | None:
        """None if the clause lacks the term."""
        if term not in self.stems:
            return None
        at = self.stems.index(term)
        before, after = self.words[:at], self.words[at + 1 :]
        if self.is_forbidden or not NEGATES.isdisjoint(before):
            return "refusal"
        is_inflected = self.words[at].endswith(("ed", "ing"))
        if self.is_not_for_now or self.waits_for_the_user or is_inflected or not _EMBEDS.isdisjoint(before):
            return "mention"
        if not _may_follow_an_order(after):
            return "mention"
        if after and after[0] not in _FOLLOWS_AN_ORDER and after[0][0] not in f"{_NAME}0123456789":
            return "perhaps" if _ARTICLES.isdisjoint(before[-2:]) else "mention"
        is_the_verb = not before or (before[0] in _MAKES and _BEFORE_A_NAME.issuperset(before[1:]))
        return "order" if is_the_verb and not self.is_in_doubt and _is_about_git(term, after) else "perhaps"


def _without_the_lead_in(words: list[str]) -> tuple[list[str], bool]:
    """Also returns whether there was one that makes a request of a question."""
    text, is_polite = " ".join(words[:60]) + " ", False
    while lead_in := next((start for start in _LEADS_IN if text.startswith(f"{start} ")), ""):
        text = text[len(lead_in) + 1 :]
        is_polite |= " " in lead_in or lead_in.startswith("pl")
    return text.split(), is_polite


def _may_follow_an_order(words: list[str]) -> bool:
    """Not `notifications`, `to main failed` or `it when I say so`."""
    if (words and stem(words[0]) in _MAKES_A_NOUN) or not _NOT_NOW.isdisjoint(words):
        return False
    for at, word in enumerate(words):
        if word in _CONDITIONS:
            return _THE_USER.isdisjoint(words[at + 1 : at + 2])
        if word in _OF_A_STATEMENT and at < 4 and {"as", "that", "what", "which"}.isdisjoint(words[:at]):
            return False
    return True


def _is_about_git(term: str, after: list[str]) -> bool:
    """`push the fix`, but perhaps not `push the button` or `push it to the registry`."""
    if "transaction" in after:
        return False
    has_an_object = not {"the", "a", "to", "into"}.isdisjoint(after[:2]) or (len(after) > 2 and after[0] in _ARTICLES)
    is_of_git = any(word.startswith(_NAME) or stem(word) in _OF_GIT for word in after)
    return term not in _HAVE_OTHER_SENSES or not has_an_object or is_of_git


def sentences(text: str) -> list[tuple[str, bool]]:
    """In lower case, without quoted and pasted text, and each with whether it is a question."""
    text = " ".join(text.lower().split("```")[::2]).replace("“", '"').replace("”", '"')
    if text.count('"') % 2 == 0:
        text = " ".join(text.split('"')[::2])
    text = "\n".join(_own_lines(text.replace("'", "").replace("’", "").replace("pull request", "pr")))
    for end in (". ", "! ", "。", "！", "; "):
        text = text.replace(end, "\n")
    lines = text.replace("？", "?").replace("?", "?\n").split("\n")
    return [(line, line.endswith("?")) for line in lines if line.strip()]


def _own_lines(text: str) -> list[str]:
    """The lines under a heading such as `Do not:` each get its `not`."""
    found, is_under_a_ban = [], False
    for line in map(str.strip, text.split("\n")):
        if not line.startswith((">", "$ ", "% ", "❯")):
            found.append(f"not {line.lstrip('0123456789. ')}" if is_under_a_ban and line else line)
        if line.endswith(":"):
            is_under_a_ban = not NEGATES.isdisjoint(words_of(line))
    return found


def words_of(sentence: str) -> list[str]:
    """A comma is one. An option, a path or a ref is one word, which keeps only its last part."""
    for sign, word in ((",", ","), ("，", ","), (": ", ","), (" - ", ","), (" — ", ","), ("&", "and"), ("+", "and")):
        sentence = sentence.replace(sign, f" {word} ")
    found = []
    for token in sentence.replace("commit/push", "commit and push").split():
        parts = "".join(letter if letter.isalnum() or letter == "," else " " for letter in token).split()
        bare = token.strip("`.!?()")
        is_a_name = bare.startswith("-") or "/" in bare or "." in bare
        found += [_NAME + parts[-1]] if is_a_name and parts else parts
    return found


def clauses(text: str) -> list[Clause]:
    found = []
    for sentence, is_a_question in sentences(text):
        words: list[str] = []
        joint, before = "", None
        for word in [*words_of(sentence), ","]:
            if word not in (",", "and", "or", "then", "but", "so"):
                words.append(word)
            elif words:
                before = Clause(words, joint, before, is_a_question)
                found.append(before)
                words, joint = [], word
            elif before:
                joint = word
    return found

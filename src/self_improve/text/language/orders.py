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
_THE_USER = frozenset("i ive im my we asked told".split())
_BEFORE_AN_ITEM = frozenset("to for with of will would are".split())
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
_OF_OUTPUT = ("error:", "fatal:", "remote:", "hint:")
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
        self.waits_for_the_user |= first in _NOT_NOW or (first in _CONDITIONS and second in _THE_USER)
        self.is_forbidden = self.is_in_a_list = False
        self.is_not_for_now = first in _STATES or (first == "do" and second in ("you", "we", "i"))
        if before:
            self._go_on_from(before, joint)
        self.is_in_doubt = (is_a_question and not self.is_polite) or joint == "or" or self.is_in_a_list

    def _go_on_from(self, before: Clause, joint: str) -> None:
        self.is_polite |= before.is_polite
        self.waits_for_the_user |= before.waits_for_the_user
        if joint in ("and", "or") or (joint == "," and len(self.words) == 1):
            self.is_forbidden = before.is_forbidden or not _FORBIDS.isdisjoint(before.words[:3])
            self.is_in_a_list = before.is_in_a_list or before.may_open_a_list
        if joint in ("and", "or"):
            self.is_not_for_now |= before.is_not_for_now or not _EMBEDS.isdisjoint(before.words)

    @property
    def may_open_a_list(self) -> bool:
        """As `a script to build` and `the steps are` do. A `not` in the middle may reach on too."""
        ends_in_an_item = len(self.words) > 2 and not _BEFORE_AN_ITEM.isdisjoint(self.words[-2:])
        return (ends_in_an_item and self.words[-1] not in ("it", "this", "that")) or not _FORBIDS.isdisjoint(self.words)

    @property
    def takes_it_back(self) -> bool:
        """`actually no`, `wait`."""
        return not NEGATES.isdisjoint(self.words) and (NEGATES | {"actually", "yet", "it"}).issuperset(self.words)

    def _is_no_order(self, before_the_term: list[str]) -> bool:
        return self.is_not_for_now or self.waits_for_the_user or not _EMBEDS.isdisjoint(before_the_term)

    def use_of(self, term: str) -> Use | None:
        """None if the clause lacks the term."""
        if term not in self.stems:
            return None
        at = self.stems.index(term)
        before, after = self.words[:at], self.words[at + 1 :]
        if self.is_forbidden or not NEGATES.isdisjoint(before):
            return "refusal"
        if self.words[at].endswith(("ed", "ing")) or self._is_no_order(before) or not _may_follow_an_order(after):
            return "mention"
        if after and after[0] not in _FOLLOWS_AN_ORDER and after[0][0] not in f"{_NAME}0123456789":
            return "perhaps" if _ARTICLES.isdisjoint(before[-2:]) else "mention"
        is_plain = _is_the_verb(before) and _is_a_plain_object(after) and _is_about_git(term, after)
        return "order" if is_plain and not self.is_in_doubt else "perhaps"


def _is_the_verb(before: list[str]) -> bool:
    """Whether a term after these words is what is ordered: `push`, `git push`, `make a commit`, `run the tests`."""
    if not before:
        return True
    is_only_the_object = "the" in before and before[0] in ("make", "push", "commit")
    return before[0] in _MAKES and _BEFORE_A_NAME.issuperset(before[1:]) and not is_only_the_object


def _is_a_plain_object(words: list[str]) -> bool:
    """`the fix for the cart` and `to origin topic`, but not `to main triggers the deploy`."""
    for at, word in enumerate(words):
        if word in _CONDITIONS or word in ("with", "without", "as", "what") or (word in _ARTICLES and not at):
            return True
        follows_a_name = at > 0 and (words[at - 1] in ("origin", "upstream") or words[at - 1].startswith(_NAME))
        if not (word in _FOLLOWS_AN_ORDER or _is_of_git(word) or word.isdigit() or follows_a_name):
            return False
    return True


def _is_of_git(word: str) -> bool:
    return word.startswith(_NAME) or stem(word) in _OF_GIT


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
    return term not in _HAVE_OTHER_SENSES or not has_an_object or any(map(_is_of_git, after))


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
    """Without what was pasted from a terminal. The lines under `Do not:` or `I ran:` go on with that heading."""
    lines, found, heading = [line.strip() for line in text.split("\n")], [], ""
    has_output = any(line.startswith(_OF_OUTPUT) for line in lines)
    for line in filter(None, lines):
        if not line.startswith((">", "$ ", "% ", "❯", *_OF_OUTPUT)) and not (has_output and line.startswith("git ")):
            found.append(f"{heading} {line.lstrip('0123456789.-* ')}" if heading else line)
        if line.endswith(":"):
            words = words_of(line)
            is_about_the_user = "you" not in words and not {"i", "ill", "ive"}.isdisjoint(words)
            heading = "i" if is_about_the_user else ""
            heading = heading if NEGATES.isdisjoint(words) else "not"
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

"""What a prompt asks for, as far as a Check with `unless asked` needs to know.

A request is named by a term, such as `push`, or by a term and a branch, such as `push@main`. A prompt makes it clearly
by an order, or by a yes to the agent's offer. Where it may or may not, the user is asked when the call comes.
"""

from __future__ import annotations

from self_improve.text.language.terms import stem

PERHAPS = "?"
"""Follows a request that is in doubt. Among the agent's offers, it stands alone for a question about anything else."""
COMMAND = "/"
"""Begins a slash command, which has instructions of its own."""
_LONGEST = 4000

_AGREES = frozenset("yes y yep yeah yup ok okay sure go proceed do please lgtm approved 好 好的 是 是的 可以".split())
_GOES_WITH_A_YES = frozenset("ahead on for it that so thanks sounds looks good great fine".split())
_LEADS_IN = (
    *("can you", "could you", "would you", "will you", "can we", "you can", "you may", "you should", "feel free to"),
    *("i want you to", "i need you to", "id like you to", "i would like you to", "dont forget to", "remember to"),
    *("make sure to", "make sure you", "be sure to", "go ahead", "time to", "let us", "we can", "we need to"),
    *"please pls plz lets now just also ok okay yes yeah great good cool nice perfect thanks alright lgtm".split(),
    *"first finally next afterwards git force".split(),
)
_NEGATES = frozenset(
    "no not never dont doesnt didnt shouldnt wont cant cannot mustnt without stop avoid skip hold wait nor".split()
)
_STATES = frozenset(
    "i ill im id ive we well they he she you did do does why what when how who whether should have has".split()
)
"""The first words of a statement or a question, which go on to hold after `and`."""
_MAKES = frozenset("do make create open raise run rerun start execute use push commit".split())
_BEFORE_A_NAME = frozenset("a an the all another one new my full draft separate it with push git npm pnpm gh".split())
_FOLLOWS_AN_ORDER = frozenset(
    """it this that these those them the a my your our all everything both what whatever to into in on with as for from
    now please pls up again too first directly only when once after if origin upstream changes change code work files
    branch pr here locally asap tests server script push commit main master current staged""".split()
)
_OF_A_STATEMENT = frozenset(
    "is are was were isnt wasnt failed fails broke broken hangs hung rejected seems myself later tomorrow".split()
)
_OPENS_A_CONDITION = frozenset("if when once after until before that which".split())
_HAVE_OTHER_SENSES = frozenset(("push", "merg", "reset", "tag", "releas"))
_OF_GIT = frozenset("chang branch commit fix cod work tag fil updat pr pull rest featur repo origin remot main".split())
_MAY_NEED_GIT = frozenset("ship land publish release pr upload sync save".split())
_IN_CHINESE = {"push": "推送", "commit": "提交", "merg": "合并", "deploy": "部署"}
_OFFERS = ("want me to", "like me to", "shall i", "should i", "can i", "may i", "ready to", "ok to", "let me know")


class _Clause:
    is_negated: bool
    is_the_users_plan: bool
    """It begins its sentence with what the user will do, and the rest of that is theirs too."""
    is_polite: bool

    def __init__(self, words: list[str], joint: str, before: _Clause | None, is_a_question: bool) -> None:
        """`joint` is the word or the comma that joins it to the clause `before` it, in the same sentence."""
        self.words, has_a_lead_in = _without_the_lead_in(words)
        self.stems = [stem(word) for word in self.words]
        goes_on = before is not None and (joint in ("and", "or") or (joint == "," and len(words) == 1))
        self.is_negated = not _NEGATES.isdisjoint(self.words) or bool(before and goes_on and before.is_negated)
        self.is_a_statement = bool(self.words and self.words[0] in _STATES and self.words[0] != "do")
        self.is_a_statement |= self.words[:2] in (["do", "you"], ["do", "we"], ["do", "i"])
        self.is_a_statement |= bool(before and before.is_a_statement and (goes_on or before.is_the_users_plan))
        self.is_the_users_plan = joint == "" and self.words[:1] in (["ill"], ["im"], ["id"])
        self.is_polite = has_a_lead_in or bool(before and before.is_polite)
        self.is_in_doubt = (is_a_question and not self.is_polite) or joint == "or"

    def orders(self, term: str) -> bool:
        if self.is_negated or self.is_a_statement or term not in self.stems:
            return False
        at = self.stems.index(term)
        before, after = self.words[:at], self.words[at + 1 :]
        if before and not (before[0] in _MAKES and _BEFORE_A_NAME.issuperset(before[1:])):
            return False
        is_inflected = not before and self.words[0].endswith(("ed", "ing", "s"))
        return not is_inflected and _may_follow_an_order(after)

    def is_about_git(self, term: str) -> bool:
        """`push the fix`, but perhaps not `push the button`."""
        after = self.stems[self.stems.index(term) + 1 :]
        has_an_object = after[:1] in (["the"], ["a"]) or (after[:1] in (["this"], ["that"]) and len(after) > 2)
        return term not in _HAVE_OTHER_SENSES or not has_an_object or not _OF_GIT.isdisjoint(after)


def _without_the_lead_in(words: list[str]) -> tuple[list[str], bool]:
    """Also returns whether there was one that makes a request of a question.

    `force push it` becomes `do push with force it`, which orders both the push and the force.
    """
    text, is_polite = " ".join(words[:60]) + " ", False
    while lead_in := next((start for start in _LEADS_IN if text.startswith(f"{start} ")), ""):
        text = text[len(lead_in) + 1 :]
        is_polite |= " " in lead_in or lead_in.startswith("pl")
        if lead_in == "force":
            return ["do", *text.split()[:1], "with", "force", *text.split()[1:]], is_polite
    return text.split(), is_polite


def _may_follow_an_order(words: list[str]) -> bool:
    if words and words[0] not in _FOLLOWS_AN_ORDER and words[0] != "force" and not words[0].isdigit():
        return False
    for at, word in enumerate(words):
        if word in _OPENS_A_CONDITION and at + 1 < len(words):  # One that waits for the user is no order yet.
            return words[at + 1] not in ("i", "ive", "im", "we", "asked", "told")
        if word in _OF_A_STATEMENT:
            return False
    return True


def _sentences(text: str) -> list[tuple[str, bool]]:
    """In lower case, without quoted text, and each with whether it is a question."""
    text = " ".join(text.lower().split("```")[::2]).replace("“", '"').replace("”", '"')
    text = " ".join(text.split('"')[::2]).replace("'", "").replace("’", "")
    text = "\n".join(line for line in text.split("\n") if not line.lstrip().startswith(">"))
    for end in (". ", "! ", "。", "！", "; "):
        text = text.replace(end, "\n")
    lines = text.replace("？", "?").replace("?", "?\n").split("\n")
    return [(line, line.endswith("?")) for line in lines if line.strip()]


def _words(sentence: str) -> list[str]:
    """A comma is one."""
    for sign, word in ((",", ","), ("，", ","), (": ", ","), (" - ", ","), (" — ", ","), ("&", "and"), ("+", "and")):
        sentence = sentence.replace(sign, f" {word} ")
    return "".join(letter if letter.isalnum() or letter == "," else " " for letter in sentence).split()


def _clauses(text: str) -> list[_Clause]:
    found = []
    for sentence, is_a_question in _sentences(text):
        words: list[str] = []
        joint, before = "", None
        for word in [*_words(sentence), ","]:
            if word not in (",", "and", "or", "then", "but", "so"):
                words.append(word)
            elif words:
                before = _Clause(words, joint, before, is_a_question)
                found.append(before)
                words, joint = [], word
            elif before:
                joint = word
    return found


def asked_for(prompt: str, among: list[str], offered: list[str] | None = None) -> list[str]:
    """Those of some requests that a prompt makes. `offered` is from `offers`, or None if the reply is unknown."""
    if not among:
        return []
    if prompt.startswith(COMMAND):
        named = {stem(word) for word in _words(prompt.lower().partition(" ")[0])}
        return [request if named.issuperset(request.split("@")) else request + PERHAPS for request in among]
    text = prompt if len(prompt) <= _LONGEST else f"{prompt[: _LONGEST // 2]}\n{prompt[-_LONGEST // 2 :]}"
    clauses = _clauses(text)
    answers = (_answer(request, text, clauses, offered) for request in among)
    return [answer for answer in answers if answer]


def _answer(request: str, prompt: str, clauses: list[_Clause], offered: list[str] | None) -> str:
    """The request, the request in doubt, or nothing."""
    term, _, branch = request.partition("@")
    is_refused = any(clause.is_negated and term in clause.stems for clause in clauses)
    orders = [clause for clause in clauses if clause.orders(term)]
    for order in () if is_refused else orders:
        if not order.is_in_doubt and order.is_about_git(term) and (not branch or branch in order.stems):
            return request
    if orders:
        return request + PERHAPS
    if is_refused:
        return ""
    is_a_yes = _is_a_yes(_words(prompt.lower().replace("'", "").replace(".", ",").replace("!", ",")))
    if is_a_yes and offered and request in offered and _NEGATES.isdisjoint(_words(prompt.lower().replace("'", ""))):
        return request
    is_an_answer = (is_a_yes or _is_a_choice(prompt)) and len(clauses) <= 2 and len(prompt) < 40
    if is_an_answer and (offered is None or offered):
        return request + PERHAPS
    return request + PERHAPS if _may_mean(term, prompt, clauses) else ""


def _is_a_yes(words: list[str]) -> bool:
    """Up to its first comma."""
    first = words[: words.index(",")] if "," in words else words
    return not _AGREES.isdisjoint(first) and (_AGREES | _GOES_WITH_A_YES).issuperset(first)


def _is_a_choice(prompt: str) -> bool:
    choice = prompt.lower().removeprefix("option").strip(" .)")
    return choice in tuple("123456789abcd")


def _may_mean(term: str, prompt: str, clauses: list[_Clause]) -> bool:
    """An order that takes a commit and a push, such as `ship it`; or the term in a language that we do not read."""
    if term in ("commit", "push") and any(clause.orders(stem(word)) for clause in clauses for word in _MAY_NEED_GIT):
        return True
    if any(letter.isalpha() and not letter.isascii() for letter in prompt):
        is_named = term in prompt.lower() or _IN_CHINESE.get(term, term) in prompt
        return is_named and not any(word in prompt for word in ("不要", "不用", "别", "不许"))
    return False


def offers(reply: str, among: list[str]) -> list[str]:
    """Those of some requests that the end of the agent's reply offers to carry out, with no other choice."""
    sentences = _sentences(reply[-600:])[-3:]
    asking = [text for text, is_a_question in sentences if is_a_question or any(offer in text for offer in _OFFERS)]
    if not asking:
        return []
    words = _words(asking[-1])
    is_plain = len(asking) == 1 and "or" not in words and _NEGATES.isdisjoint(words)
    clauses = _clauses(_as_an_order(asking[-1])) if is_plain else []
    ordered = [request for request in among if _answer(request, "", clauses, []) == request]
    return [*ordered, PERHAPS]


def _as_an_order(offer: str) -> str:
    """`push it` of `Shall I push it?`."""
    for opening in _OFFERS:
        offer = offer.rpartition(f"{opening} ")[2]
    return offer.rstrip("?")

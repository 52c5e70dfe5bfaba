"""What a prompt asks for, as far as a Check with `unless asked` needs to know.

A request is named by a term, such as `push`, or by a term and a branch, such as `push@main`. A prompt makes it clearly
by an order, or by a plain yes to the agent's offer. Where it may or may not, the user is asked when the call comes.
"""

from __future__ import annotations

from self_improve.text.language import orders
from self_improve.text.language.orders import Clause
from self_improve.text.language.terms import stem

PERHAPS = "?"
"""Follows a request that is in doubt. Among the agent's offers, it stands alone for a question about anything."""
COMMAND = "/"
"""Begins a slash command, which has instructions of its own."""
_LONGEST, _LONGEST_ANSWER = 4000, 60
_MOST_ATTACHMENTS = 20

_AGREES = frozenset("yes y yep yeah yup go proceed continue do please lgtm approved 是 是的 可以".split())
_ACKNOWLEDGES = frozenset("ok okay sure 好 好的".split())
"""After a question these agree too."""
_GOES_WITH_A_YES = frozenset(", ahead on for it that so sounds looks good great fine".split())
_IN_A_COMMANDS_NAME = frozenset("git commit push pr and creat open all".split())
_MAY_NEED_GIT = tuple(map(stem, "ship land publish release pr upload".split()))
_IN_CHINESE = {"push": "推送", "commit": "提交", "merg": "合并", "deploy": "部署"}
_OFFERS = ("want me to", "like me to", "shall i", "should i", "can i", "may i", "ready to", "ok to", "let me know")


def asked_for(prompt: str, among: list[str], offered: list[str] | None = None) -> list[str]:
    """Those of some requests that a prompt makes. `offered` is from `offers`, or None if the reply is unknown."""
    if prompt.startswith(COMMAND):
        return [_of_a_slash_command(request, prompt) for request in among]
    text = prompt if len(prompt) <= _LONGEST else f"{prompt[: _LONGEST // 2]}\n{prompt[-_LONGEST // 2 :]}"
    clauses, found = orders.clauses(text), []
    for request in among:
        answer = _as_ordered(request, clauses)
        if answer is None:
            answer = _as_agreed(request, text, offered) or _as_implied(request, text, clauses)
        found += [answer] if answer else []
    return found


def _of_a_slash_command(request: str, command: str) -> str:
    """`/commit-push` asks for a push. Any other may, in instructions that we do not see."""
    name = command.partition(" ")[0].lstrip(COMMAND).rpartition(":")[2]
    named, wanted = set(map(stem, orders.words_of(name.lower()))), set(request.split("@"))
    return request if wanted <= named <= wanted | _IN_A_COMMANDS_NAME else request + PERHAPS


def _as_ordered(request: str, clauses: list[Clause]) -> str | None:
    """The request, or the request in doubt. Empty if it is only refused, and None if it is at most mentioned."""
    term, _, branch = request.partition("@")
    uses = [(clause.use_of(term), not branch or branch in clause.stems) for clause in clauses]
    kinds = {use for use, _ in uses}
    is_taken_back = bool(clauses) and clauses[-1].takes_it_back
    if ("order", True) in uses and "refusal" not in kinds and not is_taken_back:
        return request
    if "order" in kinds or ("perhaps" in kinds and "refusal" not in kinds):
        return request + PERHAPS
    return "" if "refusal" in kinds else None


def _as_agreed(request: str, prompt: str, offered: list[str] | None) -> str:
    """Only a prompt that is nothing but a yes takes an offer up. More words may narrow it or put it off."""
    words = orders.words_of(prompt.lower().replace("'", "").replace(".", ","))
    if not words:
        return ""
    was_asked = offered is None or bool(offered)
    yeses = _AGREES | _ACKNOWLEDGES if was_asked else _AGREES
    is_offered = request in (offered or ())
    if not yeses.isdisjoint(words) and (_AGREES | _ACKNOWLEDGES | _GOES_WITH_A_YES).issuperset(words):
        return request if is_offered else request + PERHAPS
    is_a_choice = "".join(words).removeprefix("option").strip(",") in tuple("0123456789abcd")
    begins_with_a_yes = words[0] in yeses - {"do", "please", "go"} and words[1:2] in ([], [","], words[-1:])
    is_an_answer = begins_with_a_yes and (bool(offered) or (len(prompt) < _LONGEST_ANSWER and words.count(",") < 2))
    return request + PERHAPS if is_a_choice or is_an_answer else ""


def _as_implied(request: str, prompt: str, clauses: list[Clause]) -> str:
    """An order that takes a commit and a push, such as `ship it`; or the term in a language that we do not read."""
    term = request.partition("@")[0]
    if term in ("commit", "push") and any(_orders_one_of(_MAY_NEED_GIT, clause) for clause in clauses):
        return request + PERHAPS
    is_foreign = any(letter.isalpha() and not letter.isascii() for letter in prompt)
    is_named = term in prompt.lower() or _IN_CHINESE.get(term, term) in prompt
    is_refused = any(word in prompt for word in orders.NEGATES if not word.isascii())
    return request + PERHAPS if is_foreign and is_named and not is_refused else ""


def _orders_one_of(terms: tuple[str, ...], clause: Clause) -> bool:
    return any(clause.use_of(term) == "order" for term in terms)


def offers(reply: str, among: list[str]) -> list[str]:
    """Those of some requests that the end of the agent's reply offers to carry out, with no other choice."""
    sentences = orders.sentences(reply[-600:])[-3:]
    asking = [text for text, is_a_question in sentences if is_a_question or any(offer in text for offer in _OFFERS)]
    if not asking:
        return []
    words = orders.words_of(asking[-1])
    is_plain = len(asking) == 1 and "or" not in words and orders.NEGATES.isdisjoint(words)
    clauses = orders.clauses(_as_an_order(asking[-1])) if is_plain else []
    return [*(request for request in among if _as_ordered(request, clauses) == request), PERHAPS]


def _as_an_order(offer: str) -> str:
    """`push it` of `shall i push it?`."""
    for opening in _OFFERS:
        offer = offer.rpartition(f"{opening} ")[2]
    return offer.rstrip("?")


def attachments(prompt: str) -> list[str]:
    """The files that a prompt names with `@`, which the host puts before the agent."""
    names = (word.lstrip("(")[1:] for word in prompt[:_LONGEST].split() if word.lstrip("(").startswith("@"))
    paths = (name.partition("#")[0].rstrip(".,;:!?)") for name in names)
    return [path for path in paths if "." in path or "/" in path][:_MOST_ATTACHMENTS]

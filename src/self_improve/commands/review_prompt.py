"""`review` on a terminal: a page of numbered items, and a line of answers about them."""

from __future__ import annotations

import re

import click

from self_improve.commands import decisions, review_items, review_views
from self_improve.commands.here import Here
from self_improve.commands.output import say
from self_improve.commands.review_items import Item
from self_improve.store.problem import Problem

_ABOUT_NUMBERS = ("yes", "no", "reword", "show")
_VERBS = (*_ABOUT_NUMBERS, "more", "dismiss", "quit")
_HELP = """\
With numbers: (y)es, (n)o, (r)eword, (s)how. Alone: (m)ore, (d)ismiss the rest.
Several go in one line, as in `y 1 3 n 2 d`. Enter leaves the rest waiting."""


def ask(here: Here, items: list[Item], page: int) -> None:
    """An item keeps its number to the end, so that no answer hits another than the user saw."""
    open_items, shown = dict(enumerate(items, 1)), 0
    wants_more = True
    while open_items:
        if wants_more or min(open_items) > shown:
            shown = _show_a_page(items, shown, page)
        line = click.prompt("Your answers", default="", show_default=False)
        try:
            answers, others = _parsed(line, [number for number in open_items if number <= shown])
        except Problem as problem:
            say(f"{problem} Nothing changed.\n{_HELP}", err=True)
            wants_more = False
            continue
        for number, verb in answers.items():
            if _answer(here, open_items[number], verb):
                del open_items[number]
        if "dismiss" in others:
            decisions.dismiss(here, [item for number, item in open_items.items() if number not in answers])
        if not line.strip() or others & {"dismiss", "quit"}:
            return
        wants_more = "more" in others


def _show_a_page(items: list[Item], shown: int, page: int) -> int:
    """Returns how many have been shown by then."""
    if shown == len(items):
        say("There are no more.")
        return shown
    last = min(shown + page, len(items))
    say(f"\n{shown + 1} to {last} of {len(items)}, the best first:\n")
    for number in range(shown + 1, last + 1):
        review_views.in_the_list(items[number - 1], number)
    say(f"\n{_HELP}")
    return last


def _parsed(line: str, on_the_screen: list[int]) -> tuple[dict[int, str], set[str]]:
    """The verb for each number, and the verbs that take none."""
    answers: dict[int, str] = {}
    others = set()
    line = line.lower().replace("the rest", "").replace(",", " ").strip()
    if line[:1].isdigit():
        raise Problem("The letter comes before its numbers.")
    for word, numbers in re.findall(r"([^\s\d]+)((?:\s*\d+(?:-\d+)?)*)", line):
        verb = next((verb for verb in _VERBS if word in (verb, verb[0])), None)
        if not verb:
            raise Problem(f"`{word}` is no answer.")
        if (verb in _ABOUT_NUMBERS) != bool(numbers):
            raise Problem(f"`{word}` takes no number." if numbers else f"`{word}` needs a number.")
        if not numbers:
            others.add(verb)
        for number in _numbers(numbers, on_the_screen):
            if answers.setdefault(number, verb) != verb:
                raise Problem(f"{number} has two answers.")
    return answers, others


def _numbers(text: str, on_the_screen: list[int]) -> list[int]:
    """A range, such as `2-5`, passes over those that have been answered."""
    found = []
    for first, last in re.findall(r"(\d+)(?:-(\d+))?", text):
        for end in (first, last or first):
            if end not in map(str, on_the_screen):
                raise Problem(f"{end} is not on the list, or has been answered.")
        low, high = sorted((int(first), int(last or first)))
        found += [number for number in on_the_screen if low <= number <= high]
    return found


def _answer(here: Here, item: Item, verb: str) -> bool:
    """Returns whether that settled it."""
    if verb == "show":
        review_views.in_full(item)
        return False
    try:
        words = _own_words(item) if verb == "reword" else None
        if words == "":
            return False
        decisions.decide(here, item, verb != "no", words)
    except Problem as problem:  # An earlier answer may have overtaken it.
        say(str(problem), err=True)
        return False
    return True


def _own_words(item: Item) -> str:
    """Empty if the user went back."""
    if not review_items.can_be_reworded(item):
        raise Problem(f"{item.id} has no lesson's words to change.")
    review_views.in_full(item)
    words: str = click.prompt("In your words, or Enter to go back", default="", show_default=False).strip()
    is_an_answer = any(words.lower() in (verb, verb[0]) for verb in _VERBS)
    return "" if is_an_answer else words

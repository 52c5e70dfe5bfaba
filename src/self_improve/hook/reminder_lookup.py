"""Finds the lessons of which a prompt or a call has a key. Both lookups return names, the best fit first."""

from __future__ import annotations

from self_improve.store.state import reminder_signs
from self_improve.text.language.prose import own_words
from self_improve.text.language.terms import is_han, terms
from self_improve.text.redaction.redact import MASK
from self_improve.text.shell.paths import folder_in, plain_path, resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Event
    from self_improve.store.state.index import Index
    from self_improve.text.shell.step import Step

    IndexedKeys = dict[str, Any]
    """See `recall.reminder_index`."""

_START_OF_A_PROMPT = 400
"""Characters. What comes later is mostly pasted."""
_MOST_TERMS = 40


def for_a_prompt(prompt: Event, checkout: str, index: Index) -> list[str]:
    text = own_words(prompt.text)[:_START_OF_A_PROMPT]
    return [*_on_the_subject(text, index), *_about_a_named_path(text, prompt.cwd or checkout, checkout, index)]


def for_a_call(call: Event, checkout: str, index: Index) -> list[str]:
    top, cwd = plain_path(checkout), plain_path(call.cwd or checkout)
    concerned = _with_a_sign_in(reminder_signs.text_of(call, checkout), index)
    if call.action == "shell":
        return _for_a_command(call, cwd, top, concerned)
    if "pattern" in call.argument_names:  # A search reads no file.
        return []
    paths = [_seen_from(top, resolved(cwd, call.subject))]
    globs = ("paths", "edits") if call.action == "edit" else ("paths",)
    return [keys["name"] for keys in concerned if any(_cover_one_of(keys[kind], paths) for kind in globs)]


def _for_a_command(call: Event, cwd: str, top: str, concerned: list[IndexedKeys]) -> list[str]:
    from self_improve.text.shell import files, reading

    steps = [step for step in reading.of_a_call(call, cwd).outer_steps if not _leaves_no_subfolder(step, top)]
    read = [_seen_from(top, path) for step in steps if files.shows_what_it_reads(step) for path in files.read_by(step)]
    return [keys["name"] for keys in concerned if _cover_one_of(keys["paths"], read) or _has_a_command(keys, steps)]


def _seen_from(top: str, path: str) -> str:
    """A call is redacted, and a folder above the checkout may look like a secret."""
    before, mask, after = path.partition(MASK)
    return after.lstrip("/") if mask and len(before) < len(top) and top.startswith(before) else folder_in(top, path)


def _on_the_subject(prompt: str, index: Index) -> list[str]:
    """The lessons of which the prompt has all terms of a key, the one with the most such terms first."""
    places: dict[str, list[int]] = {}
    for at, term in enumerate([term for word in prompt.split() for term in terms(word)][:_MOST_TERMS]):
        places.setdefault(term, []).append(at)
    shared: dict[str, set[str]] = {}
    for rows in index.get_all([f"term:{term}" for term in places]):
        for name, wanted, reach in rows or ():
            if _stand_together([places.get(term, []) for term in wanted], reach):
                shared.setdefault(name, set()).update(wanted)
    return sorted(shared, key=lambda name: -len(shared[name]))


def _stand_together(places: list[list[int]], reach: int) -> bool:
    """Whether some stretch of that length has one place of each term."""
    starts = (start for of_a_term in places for start in of_a_term)
    return any(all(any(start <= at <= start + reach for at in of_a_term) for of_a_term in places) for start in starts)


def _about_a_named_path(prompt: str, cwd: str, checkout: str, index: Index) -> list[str]:
    words = prompt.split()
    if not prompt.isascii():  # Chinese has no space before a path.
        words += "".join(" " if is_han(letter) else letter for letter in prompt).split()
    named = [word.strip("@`'\"(),;:!?").rstrip(".") for word in words if "://" not in word]
    top, folder = plain_path(checkout), plain_path(cwd)
    paths = [folder_in(top, resolved(folder, _without_a_line(word))) for word in named if "/" in word or "." in word]
    concerned = _with_a_sign_in("/ ".join([*paths, ""]), index) if paths else []
    return [keys["name"] for keys in concerned if _cover_one_of(keys["paths"], paths)]


def _without_a_line(path: str) -> str:
    """`a.ts` of `a.ts:12`."""
    return path.rstrip("0123456789:-") if ":" in path[2:] else path


def _with_a_sign_in(text: str, index: Index) -> list[IndexedKeys]:
    return [keys for keys in index.get("reminders") if reminder_signs.has_one(text, keys["signs"])]


def _leaves_no_subfolder(step: Step, top: str) -> bool:
    """Whether a step is a `cd` to the top of the checkout, or out of it. No lesson about `cd` is about those."""
    return step.changes_folder and not resolved(step.folder, "".join(step.operands[:1])).startswith(f"{top}/")


def _cover_one_of(globs: list[str], paths: list[str]) -> bool:
    if not (globs and paths):
        return False
    from self_improve.text.checks import patterns

    return any(patterns.is_among(globs, path) for path in paths)


def _has_a_command(keys: IndexedKeys, steps: list[Step]) -> bool:
    """Whether a step leads up to the lesson's own command, and that one has not run in the same call."""
    from self_improve.text.checks import patterns

    def has(commands: list[str]) -> bool:
        return any(patterns.is_run(command, step) for command in commands for step in steps)

    return has(keys["commands"]) and not has(keys["too late"])

"""Finds the lessons of which a prompt or a call has a key. Both lookups return names, the best fit first."""

from __future__ import annotations

from self_improve.store.state import reminder_signs
from self_improve.text.language.prose import own_words
from self_improve.text.language.terms import terms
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


def for_a_prompt(prompt: Event, index: Index) -> list[str]:
    text = own_words(prompt.text)[:_START_OF_A_PROMPT]
    return [*_on_the_subject(text, index), *_about_a_named_path(text, prompt.project, index)]


def for_a_call(call: Event, checkout: str, index: Index) -> list[str]:
    top, cwd = plain_path(checkout), plain_path(call.cwd or checkout)
    concerned = _with_a_sign_in(reminder_signs.text_of(call, checkout), index)
    if call.action == "shell":
        return _for_a_command(call, cwd, top, concerned)
    if "pattern" in call.argument_names:  # A search reads no file.
        return []
    paths = [folder_in(top, resolved(cwd, call.subject))]
    globs = ("paths", "edits") if call.action == "edit" else ("paths",)
    return [keys["name"] for keys in concerned if any(_cover_one_of(keys[kind], paths) for kind in globs)]


def _for_a_command(call: Event, cwd: str, top: str, concerned: list[IndexedKeys]) -> list[str]:
    from self_improve.text.shell import files, reading

    steps = [step for step in reading.of_a_call(call, cwd).outer_steps if not _leaves_no_subfolder(step, top)]
    read = [folder_in(top, path) for step in steps if files.shows_what_it_reads(step) for path in files.read_by(step)]
    return [keys["name"] for keys in concerned if _cover_one_of(keys["paths"], read) or _has_a_command(keys, steps)]


def _on_the_subject(prompt: str, index: Index) -> list[str]:
    """The lessons of which the prompt has all terms of a key, the one with the most such terms first."""
    own = terms(prompt)[:_MOST_TERMS]
    shared: dict[str, set[str]] = {}
    for postings in index.get_all([f"term:{term}" for term in own]):
        for name, wanted, reach in postings or ():
            places = [own.index(term) for term in wanted if term in own]
            if len(places) == len(wanted) and max(places) - min(places) <= reach:
                shared.setdefault(name, set()).update(wanted)
    return sorted(shared, key=lambda name: -len(shared[name]))


def _about_a_named_path(prompt: str, project: str, index: Index) -> list[str]:
    words = [word.strip("@`'\"(),;:!?").rstrip(".") for word in prompt.split()]
    paths = [folder_in(plain_path(project), plain_path(word)) for word in words if "/" in word or "." in word]
    concerned = _with_a_sign_in("/ ".join([*paths, ""]), index) if paths else []
    return [keys["name"] for keys in concerned if _cover_one_of(keys["paths"], paths)]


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

"""A procedure's commands as they were typed, with a placeholder for whatever changed from one time to the next."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from self_improve.learn.calls import Call
from self_improve.skills import skill_names
from self_improve.skills.jobs import DoneJob
from self_improve.skills.portable import portable
from self_improve.skills.procedures import Procedure
from self_improve.text.shell.launchers import is_assignment
from self_improve.text.shell.safety import is_unsafe
from self_improve.text.shell.step import Step

_RECENT = 20
"""Sessions to compare. Older ones show how it used to be done."""
_LONGEST_WORD = 120
_PIECES = re.compile(r"([=:@/])")
_KINDS = {
    r"https?://.*": "url",
    r"v?\d+(?:\.\d+)+\S*": "version",
    r"#?\d+": "number",
    r"(?s).*\s.*": "text",
    r"[\w./~-]*(?:\.\w{1,5}|/)": "file",
}
_BRANCHES = ("git push", "git checkout", "git switch", "git merge", "git rebase", "git pull", "git fetch")


@dataclass(frozen=True)
class Line:
    job: str
    command: str
    folder: str
    """As seen from the top of the checkout."""
    host: str
    """Where it ran over ssh."""
    unsafe: bool


def lines(procedure: Procedure) -> list[Line]:
    recent = procedure.occurrences[-_RECENT:]
    columns = [list(column) for column in zip(*recent, strict=True)]
    shares = [Counter(word for done in column for word in _words(done)) for column in columns]

    def typical(occurrence: list[DoneJob]) -> float:
        pairs = zip(map(_words, occurrence), shares, strict=True)
        return sum(sum(share[word] for word in words) / len(words) for words, share in pairs)

    # One real occurrence is the model, so that a value which two steps share gets one name.
    model, names, found = max(reversed(recent), key=typical), dict[str, str](), []
    for done, column in zip(model, columns, strict=True):
        usual = min(len(other.runs) for other in column)
        for at in range(-usual, 0):
            found.append(_line(done.job, *done.runs[at], [other.runs[at] for other in column], names))
    return list(dict.fromkeys(found))


def _words(done: DoneJob) -> set[str]:
    return {word for step, _ in done.runs for word in step.words}


def _line(job: str, step: Step, call: Call, runs: list[tuple[Step, Call]], names: dict[str, str]) -> Line:
    words = _with_placeholders(job, step, call, [[_local(word, of) for word in step.words] for step, of in runs], names)
    if job == "git add" and any("<" in word for word in words):  # Which files were touched is chance.
        words = [*words[: step.words.index("add") + 1], "<files>"]
    if words[-1].startswith("-") and f'{step.typed[-1]} "' in call.event.text:
        words.append(f'"<{_kind(job, words[-1], "a b")}>"')  # The ledger cut the command before its value.
    if step.piped:
        words.insert(0, "<producer> |")
    if re.search(rf"{re.escape(step.typed[-1])} *<", call.event.text):
        words.append("< <input>")
    if step.keeps_its_output:
        words.append("> <output>")
    folders = {_local(of.folder(other.folder), of) for other, of in runs}
    is_inside = len(folders) == 1 and not step.host and not re.match(r"[/~$<]", min(folders))
    host = "<host>" if step.host and len({other.host for other, _ in runs}) > 1 else _local(step.host, call)
    return Line(job, " ".join(words), min(folders) if is_inside else ".", host, is_unsafe(step.outline + " "))


def _local(text: str, call: Call) -> str:
    return portable(text, call.top, call.event.project)


def _with_placeholders(job: str, step: Step, call: Call, others: list[list[str]], names: dict[str, str]) -> list[str]:
    """`others` are the words of every run. `names` has a placeholder for each value so far, and gets the new ones."""
    fixed = {*job.split(), step.path, "run", *(word for word in step.prefix if not is_assignment(word))}
    words: list[str] = []
    for before, word, typed in zip(["", *step.words], step.words, step.typed, strict=False):
        is_option = word.startswith("-") and "=" not in word
        if _is_short(typed) and (word in fixed or is_option or all(_local(word, call) in other for other in others)):
            words.append(_local(typed, call))
            continue
        if job == "git add":
            words.append("<files>")
            continue
        kept, value = _split(_local(word, call), others) if _is_short(typed) else ("", word)
        if value not in names:
            kind = _kind(job, kept if kept.endswith("=") else before, value)
            if kind == "file" and words and words[-1].startswith("<file"):
                continue
            names[value] = skill_names.unique(kind, set(names.values()))
        quote = '"' if typed[-1:] in "\"'" else ""
        words.append(f"{kept}{quote}<{names[value]}>{quote}")
    return words


def _is_short(typed: str) -> bool:
    return len(typed) <= _LONGEST_WORD and "\n" not in typed and "…" not in typed


def _split(word: str, others: list[list[str]]) -> tuple[str, str]:
    """`shop:1.2` and `shop:1.3` share `shop:`."""
    pieces = _PIECES.split(word)
    for end in range(len(pieces) - 1, 0, -2):
        start = "".join(pieces[:end])
        is_telling = pieces[end] and " " not in start and not re.fullmatch(r"https?:/*|/", start)
        if is_telling and all(any(word.startswith(start) for word in other) for other in others):
            return start, word[len(start) :]
    return "", word


def _kind(job: str, before: str, value: str) -> str:
    if before == "-m":
        return "message"
    shape = next((kind for pattern, kind in _KINDS.items() if re.fullmatch(pattern, value)), "")
    if shape != "version" and (before.endswith("=") or (before.startswith("--") and shape in ("", "text"))):
        return skill_names.of_words(before) or "value"
    if job in _BRANCHES and shape != "version":
        return "branch"
    return shape or "value"

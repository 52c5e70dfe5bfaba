"""Whether a later step does the job of a step that failed."""

from __future__ import annotations

import re

from rapidfuzz import fuzz

from self_improve.events.command import PACKAGE_MANAGERS, base_name
from self_improve.learn import roles
from self_improve.learn.shell import Step

_ALIKE = [
    PACKAGE_MANAGERS,
    *(
        frozenset(group.split())
        for group in (
            *("python py", "pip uv", "node bun tsx ts-node deno", "docker podman docker-compose", "make just task"),
            *("rg grep ag ggrep", "fd fdfind find tree", "cat bat batcat", "curl wget", "sed gsed", "date gdate"),
            *("awk gawk", "md5sum md5", "sha256sum shasum", "open xdg-open start", "gradle gradlew", "mvn mvnw"),
            *("ss netstat lsof", "terraform tofu", "pwsh powershell", "magick convert", "tac tail", "jest vitest"),
        )
    ),
]
_SAME_VERB = {"add": "install", "i": "install", "ci": "install", "pip install": "install"}
_SEARCHES = frozenset("cat head tail grep rg ls find sed wc echo".split())


def _family(step: Step) -> str:
    return re.sub(r"(?<=[a-z])[\d.]*\d$", "", step.program)


def is_alike(old: Step, new: Step) -> bool:
    mine, theirs = _family(old), _family(new)
    return mine == theirs or any(mine in group and theirs in group for group in _ALIKE)


def _verb(step: Step) -> str:
    verb = step.verb.removeprefix("compose ")
    if step.program == "docker-compose":
        verb = next(iter(step.operands), "")
    return _SAME_VERB.get(verb, verb)


def _shares_operands(old: Step, new: Step) -> bool:
    mine = [word for word in old.operands if word != _verb(old)]
    if not mine:
        return True
    names = {base_name(word.rstrip("/.")) for word in new.operands} - {""}
    if any(base_name(word.rstrip("/.")) in names for word in mine):
        return True
    return fuzz.ratio(" ".join(mine)[:400], " ".join(new.operands)[:400]) >= (75 if old.displays else 55)


def _same_job(old: Step, new: Step) -> bool:
    return is_alike(old, new) and _verb(old) == _verb(new) and _shares_operands(old, new)


def wrapper_length(outer: Step, inner: Step) -> int:
    """How many words of `outer` stand before the job of `inner`: 1 in `rtk bun test`. 0 if it wraps no such job."""
    if outer.program == inner.program or roles.only_looks(outer) or roles.enabling(outer) in ("add", "install"):
        return 0
    first = len(outer.words) - len(outer.arguments)
    for at in range(first, min(len(outer.words), first + 6)):
        rest = outer.after(at)
        has_job = bool(rest.arguments) or at == first
        if rest.program == inner.program and has_job and _same_job(rest, inner) and _same_job(inner, rest):
            return at
    return 0


def find(old: Step, steps: list[Step], wrong_word: str, lacks_program: bool) -> Step | None:
    """`wrong_word` is the option or verb that the program turned down, if it did."""
    for new in steps:
        if new.host != old.host or (roles.is_probe(new) and not roles.is_probe(old)):
            continue
        if _same_job(old, new) or wrapper_length(old, new) or wrapper_length(new, old):
            return new
        # With its program missing, a job is often tried next on other arguments.
        if lacks_program and is_alike(old, new) and _verb(old) == _verb(new) and new.program not in _SEARCHES:
            return new
        if wrong_word in old.verb.split() and _has_other_verb(old, new):
            return new
    return None


def _has_other_verb(old: Step, new: Step) -> bool:
    if old.program != new.program or old.verb.split()[:-1] != new.verb.split()[:-1] or not new.verb:
        return False
    mine, theirs = old.verb.split()[-1], new.verb.split()[-1]
    is_near = fuzz.partial_ratio(mine, theirs) >= 80 and min(len(mine), len(theirs)) > 2
    return is_near or (bool(old.operands) and old.operands == new.operands)


def replacement(old: Step, before: list[Step], after: list[Step]) -> Step | None:
    """The step that took its place in a pipeline that is otherwise the same."""
    at = before.index(old)
    if not old.piped or not 0 < at < len(after) or not after[at].piped:
        return None
    return after[at] if all(a.words == b.words for a, b in zip(before[:at], after, strict=False)) else None

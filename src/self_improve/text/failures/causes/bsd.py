"""macOS and the BSDs lack what agents know from GNU's tools."""

from __future__ import annotations

from self_improve.text.excerpt import code
from self_improve.text.failures.cause import Advice, Cause, Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


_INSTEAD = {
    "cat -A": "Use `cat -vet`.",
    "grep -P": "Use `grep -E`, or `perl -ne`.",
    "date -d": "Use `date -v`, or `date -j -f`.",
    "stat -c": "Use `stat -f`.",
    "xargs -d": "Use `tr '\\n' '\\0' | xargs -0`.",
    "find -printf": "Use `-exec stat -f`.",
    "base64 -w": "Leave it out.",
}


def _option(match: Match) -> str | None:
    option = "-" + match.subject.lstrip("-")
    known = (f"{step.program} {option}" for step in match.ran if f"{step.program}: " in match.line)
    return next((name for name in known if name in _INSTEAD), None)


def _of_an_option(facts: Facts) -> Advice:
    program, option = facts.subject.split()
    where = facts.where if facts.host else "on this machine"
    fact = f"{code(program)} {where} is BSD's, and has no {code(option)}."
    return Advice(fact, _INSTEAD[facts.subject], "" if facts.host else f"usage:{facts.subject}", not facts.host)


def _in_place(match: Match) -> str | None:
    words = [step.arguments for step in match.ran if step.program == "sed" and "-i" in step.arguments]
    return "" if words and "-i ''" not in match.command and '-i ""' not in match.command else None


CAUSES = (
    Cause(
        "bsd-option",
        "trap",
        ("illegal option -- {}", "invalid option -- {}", "{}: unknown primary"),
        sample=("cat -A notes", "cat: illegal option -- A"),
        subject=_option,
        advice=_of_an_option,
    ),
    Cause(
        "bsd-sed",
        "trap",
        ('^sed: 1: "',),
        sample=("sed -i s/a/b/ app.txt", 'sed: 1: "app.txt": invalid command code a'),
        subject=_in_place,
        advice=lambda facts: Advice(
            f"`sed` {facts.where} is BSD's.", "Edit in place with `sed -i ''`.", "", not facts.host
        ),
    ),
    Cause(
        "bsd-head",
        "trap",
        ("head: illegal line count -- -",),
        sample=("head -n -1 notes", "head: illegal line count -- -1"),
        advice=lambda facts: Advice(
            f"`head` {facts.where} is BSD's, and takes no negative count.", "Use `sed '$d'`.", "", not facts.host
        ),
    ),
)

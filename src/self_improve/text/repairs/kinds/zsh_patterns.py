"""zsh stops at a pattern that matches nothing, where bash passes it on."""

from __future__ import annotations

from self_improve.text.repairs import paths, words
from self_improve.text.repairs.kind import Kind, Sample
from self_improve.text.repairs.repair import Mend
from self_improve.text.shell.paths import is_unknown, resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from self_improve.text.repairs.next_call import NextCall
    from self_improve.text.repairs.repair import Repair
    from self_improve.text.shell.step import Step

_WHY = "zsh would have stopped at a pattern that matches nothing, so it is quoted."


def _mend(call: NextCall, _: Repair) -> Iterator[Mend]:
    if not call.machine.is_zsh or call.tool != "shell":
        return
    for step in call.reading.steps:
        if step.host or step.is_in_a_word or "noglob" in step.prefix or step.program in ("[", "export", "local"):
            continue
        if step.program in ("setopt", "unsetopt", "emulate"):
            return
        for at in range(len(step.prefix) + 1, len(step.words)):
            if at in step.patterns and _matches_nothing(call, step, step.words[at]):
                yield Mend(_quoting(step, at), _WHY)
            elif step.typed[at].startswith("==") and words.is_plain(f"_{step.typed[at]}"):
                yield Mend(_quoting(step, at), "zsh takes a word that starts with `=` for a program.", subject="=")


def _matches_nothing(call: NextCall, step: Step, word: str) -> bool:
    if word.endswith(")") or "|" in word:  # These are zsh's own forms, and meant as such.
        return False
    machine, path = call.machine, resolved(step.folder, word)
    pattern = resolved(paths.escaped(step.folder), word)
    is_an_address = "://" in word or "=" in word.partition("?")[2]
    is_a_version = word.endswith(":*") and not word.startswith("/")
    if word.startswith("-") or is_an_address or is_a_version:
        return not machine.matches(pattern)
    if is_unknown(path) or "**" in word:
        return False
    if "*" not in word and "?" not in word:  # Brackets or parentheses in a file's name, as in `app/[id]/page.tsx`.
        is_a_name = bool(machine.exists(path)) or "]/" in word or paths.finds_the_disk_as_it_is(step)
        return is_a_name and machine.has_no_match(pattern.replace("(", "").replace(")", ""))
    return step.only_looks and paths.finds_the_disk_as_it_is(step) and "(" not in word and machine.has_no_match(pattern)


def _quoting(step: Step, at: int) -> list[tuple[int, int, str]]:
    typed = step.typed[at]
    if any(sign in typed for sign in "~{`") or "\\" in step.words[at]:
        return []
    if "$" not in typed:
        is_partly_quoted = typed != step.words[at] and "*" in typed
        return [] if is_partly_quoted else words.replaced(step, at, ["'" + step.words[at].replace("'", "'\\''") + "'"])
    has_only_variables = not any(sign in typed for sign in "'\"\\([!") and "$?" not in typed and "$*" not in typed
    return words.replaced(step, at, [f'"{typed}"']) if has_only_variables else []


def _prevents(signature: str, call: NextCall) -> str | None:
    is_its_own = signature.partition(":")[0] in ("glob", "shell-equals") and " on " not in signature
    return "" if is_its_own and call.machine.is_zsh else None


KIND = Kind(
    _mend,
    lambda _: "zsh passes on a pattern that matches nothing, as bash does",
    (
        Sample("grep -rl cart --include=*.tsx .", "grep -rl cart '--include=*.tsx' ."),
        Sample("git add app/[id]/page.tsx", "git add 'app/[id]/page.tsx'", files="app/[id]/page.tsx"),
        Sample("cat app/(shop)/page.tsx", "cat 'app/(shop)/page.tsx'", files="app/(shop)/page.tsx"),
        Sample("gh api repos/$REPO/pulls?state=all", 'gh api "repos/$REPO/pulls?state=all"'),
        Sample("ls *.md *.rst", "ls *.md '*.rst'", files="a.md"),
        Sample("echo ===", "echo '==='"),
    ),
    prevents=_prevents,
)

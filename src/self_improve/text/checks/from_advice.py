"""Makes a Check of advice that is plainly put. Where a word is left over that may be an exception, it makes none."""

from __future__ import annotations

import re
from collections.abc import Callable

from self_improve.text.checks.vocabulary import fault_in
from self_improve.text.shell.programs import HAS_VERBS

_PROGRAMS = HAS_VERBS | set(
    """npx bunx node python python3 pipenv jest vitest mocha pytest unittest tox black flake8 mypy eslint biome prettier
    tsc grep rg find sed curl wget sudo rm docker-compose""".split()
)
_GIT_ACTS = {
    r"force[- ]push(?:es|ing)?": "git push --force",
    r"amend(?:ing)?(?: (?:my |a )?commits?)?": "git commit --amend",
    r"rebas(?:e|ing)": "git rebase",
    r"stash(?:ing)?": "git stash",
    r"push(?:ing)?": "git push",
    r"commit(?:ting)?": "git commit",
    r"merg(?:e|ing) (?:a |the |my )?(?:prs?|pull requests?)": "gh pr merge",
}
_USUAL_BRANCHES = frozenset(("main", "master", "develop", "dev", "trunk"))
_KINDS_OF_MESSAGE = {"commits": "commit", "pull requests": r"\bpr|pull"}
_ASIDES = re.compile(
    r"(?i)\b(?:from now on|going forward|in (?:the )?future|(?:in|for) (?:this|any|every|all(?: of)?(?: my)?) "
    r"(?:projects?|repos?|repositor(?:y|ies)|codebase|package)|please|ever(?: again)?|again|anymore|directly|straight"
    r"|by hand|manually|yourself|here)\b,?"
)
_CLAUSES = re.compile(
    r"(?i)[.;:!]\s+|,\s+(?!not\b|never\b|or\b)| [-–—] |,? (?:and|but) (?=never|always|do)| (?=because|since)"
)
_FILLER = r"(?:(?:and|also|so|but|just|you|we|should|must|make sure(?: to| you)?|remember(?: to)?) )*"
_NEVER = rf"{_FILLER}(?:never|don'?t|do not|stop|mustn'?t|shouldn'?t|not)"
_EXCEPTION = re.compile(r"(?i)\b(?:unless|except|exception|only|if|when|until)\b")
_ASKED = r"(?: unless (?:i |you are |you're )?(?:explicitly )?(?:ask|asked|tell|told|say so)(?: you)?(?: to| for it)?)"
_SPAN = r"`[^`]+`"
_OUTSIDE = r" (?:and|&&) (?=[^`]*(?:`[^`]*`[^`]*)*$)"
_COMMAND = rf"(?:{_SPAN}|[\w./-]+(?: [\w./:=@-]+){{0,3}}?)"
_PATH = rf"(?:the )?({_SPAN}|[\w.*/@-]+)( (?:folder|directory|dir|file))?"
_MOMENT = (
    r"(?:you |we |each |every |any |a |opening a |open a |creating a |create a )*"
    r"(commit|push|pr\b|pull request|finish|stop|end|say|are done|done)(?:s|ting|ping|ing|es)?"
    r"(?: (?:you are|you're|it is|it's) done| (?:the|your|a) (?:turn|task)| anything| code| changes)?"
)
_MOMENTS = {"commit": "commit", "push": "push", "pr": "pull request", "pull request": "pull request"}


def compiled(advice: str) -> str:
    """The Check for a piece of advice. Empty if the rules cannot say how it would be broken."""
    text = re.sub(r"(?i)^(?:in|for|under|inside) (?:the )?`?[\w@.-]+(?:/[\w@./-]*`?|`? package)[,:]? ", "", advice)
    text = re.sub(r"(?i)[.,] unless", " unless", text)
    text = " ".join(_ASIDES.sub(" ", text.replace("’", "'")).split())
    if _EXCEPTION.search(re.sub(f"(?i){_ASKED}|{_SPAN}", "", text)):
        return ""
    spans = re.findall(_SPAN, text)
    hidden = re.sub(_SPAN, "\0", text)
    parts = re.sub("\0", lambda _: spans.pop(0), _CLAUSES.sub("\n", hidden)).split("\n")
    clauses = (_clause(part.strip(" .!,"), advice) for part in parts)
    check = "; ".join(dict.fromkeys(filter(None, clauses)))
    return "" if fault_in(check) else check


def tell_apart(advice: str, other: str) -> bool:
    """Whether two pieces of advice forbid different calls, as `never edit a.ts` and `never edit b.ts` do."""
    own, others = compiled(advice[:600]), compiled(other[:600])
    return bool(own and others) and own != others


def _clause(part: str, advice: str) -> str:
    for form, render in _FORMS:
        if (match := re.fullmatch(form, part, re.IGNORECASE)) and (clause := render(match, advice)):
            return clause
    return ""


def _command(words: str) -> str:
    """The words in backticks if they are a command, or else nothing."""
    if words.startswith("`"):
        return words if _is_a_quoted_command(words) else ""
    return f"`{words}`" if _is_a_bare_command(words) else ""


def _is_a_quoted_command(words: str) -> bool:
    is_code = re.search(r"[(){}<>]|^\S+[.:]\w+`$", words) and not re.search(r"\.(?:sh|py|js)`$", words)
    is_known = words.strip("`").split()[0] in _PROGRAMS or " " in words or words[1] in "-."
    return is_known and not is_code


def _is_a_bare_command(words: str) -> bool:
    """Words without backticks have to start with a program that we know."""
    first, *rest = words.split()
    if first not in _PROGRAMS and not first.startswith(("--", "./")):
        return False
    if not {"for", "to", "in", "on", "with", "the", "a", "and", "or", "without", "as", "at"}.isdisjoint(rest):
        return False
    return len(rest) < 2 or rest[-1][0] == "-" or rest[0] == "run"


def _path(match: re.Match[str]) -> str:
    name, kind = match[1].strip("`"), (match[2] or "").strip()
    is_path = kind or re.search(r"[./]", name) or (name.isupper() and len(name) > 3)
    if not is_path or " " in name or (kind and name in ("this", "that", "same", "lock", "config", "wrong", "test")):
        return ""
    return f"`{name.rstrip('/')}/`" if kind not in ("", "file") else f"`{name}`"


def _banned(match: re.Match[str], advice: str) -> str:
    """`uv run pytest, never pytest` forbids only the bare one."""
    commands = [_command(words) for words in re.split(r",? n?or ", match["bad"])]
    if not all(commands):
        return ""
    clause = f"never run {' or '.join(commands)}"
    first, *rest = commands[0].strip("`").split()
    through = (
        rf"\b(uv|poetry|pipenv|npx|bundle|pnpm|python3?)(?: run| exec| -m)? {re.escape(' '.join([first, *rest]))}\b"
    )
    if runner := re.search(through, advice):
        clause += f" without `{runner[1]}`"
    elif first.startswith("python") and not rest:  # A runner brings its own.
        clause += " without `uv` or `poetry` or `pipenv`"
    elif rest and f"{first} run {rest[0]}" in advice and rest[0] != "run":
        clause += " without `run`"
    return clause + (" unless asked" if match.groupdict().get("asked") else "")


def _git(match: re.Match[str], advice: str) -> str:
    command = next(job for words, job in _GIT_ACTS.items() if re.fullmatch(words, match["act"], re.IGNORECASE))
    clause = f"never run `{command}`"
    if command.endswith("--force") and "lease" not in advice.replace("please", "").replace("release", ""):
        clause += f" or `{command}-with-lease`"
    if match["to"]:
        branches = [name.strip("`") for name in re.split(r",? n?or |/(?=master)", match["to"])]
        is_marked = "branch" in match[0] or "`" in match[0]
        if not is_marked and not _USUAL_BRANCHES.issuperset(branches):
            return ""
        clause += " on branch " + " or ".join(f"`{name}`" for name in branches)
    return clause + (" unless asked" if match["asked"] else "")


def _text(match: re.Match[str], advice: str) -> str:
    text = match["text"]
    if text[0] in "`\"'":
        text = text[1:-1]
    elif not re.search(r"\w[-.:_]\w", text):
        return ""
    if not match["place"] and not re.search(r"[.:(@]", text):
        return ""
    place = (match["place"] or "").lower()
    messages = [name for name, pattern in _KINDS_OF_MESSAGE.items() if re.search(pattern, place)]
    return f"never write `{text}` in {' or '.join(messages) or 'files'}"


def _moment(match: re.Match[str]) -> str:
    """When a step has to have come, in the words of a Check. Empty if a path in it is none."""
    if edited := re.fullmatch(_EDITING, match["when"], re.IGNORECASE):
        if not edited[1] or edited[1].lower() in ("anything", "code", "files", "file"):
            return "editing"
        return _path(edited) and f"editing {_path(edited)}"
    named = re.findall(_MOMENT, match["when"], re.IGNORECASE)
    return " or ".join(dict.fromkeys(_MOMENTS.get(moment.lower(), "finishing") for moment in named))


def _first(match: re.Match[str], advice: str) -> str:
    steps = [words if words.startswith("`") else _command(words) for words in re.split(_OUTSIDE, match["step"])]
    if not all(steps) or not _moment(match):
        return ""
    commands = [part.strip() for step in steps for part in step.strip("`").split("&&")]
    run = "always run exactly" if match.groupdict().get("whole") else "always run"
    return "; ".join(f"{run} `{command}` before {_moment(match)}" for command in commands)


def _read_first(match: re.Match[str], advice: str) -> str:
    return _path(match) and _moment(match) and f"always read {_path(match)} before {_moment(match)}"


def _use_first(match: re.Match[str], advice: str) -> str:
    kind, name = match["kind"].lower().replace("-", ""), match["name"].strip("`/@")
    is_a_name = match["name"][0] in "`/@" or name.lower() not in ("the", "a", "an", "right", "relevant", "any", "that")
    kind = "subagent" if kind == "agent" else kind
    return f"always use {kind} `{name}` before {_moment(match)}" if is_a_name and _moment(match) else ""


def _about_a_path(verb: str) -> Callable[[re.Match[str], str], str]:
    return lambda match, advice: _path(match) and f"never {verb} {_path(match)}"


_BAD = rf"(?P<bad>{_COMMAND}(?:,? n?or {_COMMAND})*)"
_EDITING = (
    r"(?:you |we )?(?:edit|touch|modify|chang|work)(?:e|ing)?"
    rf"(?:(?: (?:any |the )?(?:files?|anything|code))?(?: (?:under|in|inside|on))? (?:any )?{_PATH})?"
)
_WHEN = rf"(?P<when>{_MOMENT}(?: or {_MOMENT})*|{_EDITING})"
_ALWAYS = rf"{_FILLER}(?:always )?"
_WHOLE = r"(?P<whole>all of |the (?:whole|full|entire) )?"
_STEPS = rf"(?P<step>{_COMMAND}(?: (?:and|&&) {_COMMAND})*)"
_MESSAGE = r"(?:my |the |a |your |our |any )?(?:git )?(?:commit(?: message)?s?|prs?|pull requests?)(?: descriptions?)?"
_FORMS: tuple[tuple[str, Callable[[re.Match[str], str], str]], ...] = (
    (rf"{_ALWAYS}run {_WHOLE}{_STEPS}(?:(?<=`) suite)?(?: first)? before {_WHEN}", _first),
    (rf"{_ALWAYS}read {_PATH}(?: first)? before {_WHEN}", _read_first),
    (
        rf"{_ALWAYS}(?:use|run|invoke|load|have|let|ask) (?:the )?(?P<name>`?[/@]?[\w:-]+`?) "
        r"(?P<kind>skill|sub-?agent|agent|tool)"
        r"(?:(?: to)? (?:review|check)(?: (?:it|\w+ (?:changes?|work|code|diff)))?)?"
        rf"(?: first)? before {_WHEN}",
        _use_first,
    ),
    (rf"{_NEVER} {_WHEN} (?:without|before) (?:first )?running {_STEPS}(?: first)?", _first),
    (
        rf"{_NEVER} (?P<act>{'|'.join(_GIT_ACTS)})(?: anything| code| changes)?"
        rf"(?: (?:to|on|onto|into) (?:the )?(?P<to>\S+(?:,? n?or \S+)?)(?: branch(?:es)?)?)?(?P<asked>{_ASKED})?",
        _git,
    ),
    (
        rf"{_NEVER} (?:edit|touch|modify|chang|hand-edit|writ)(?:e|ing)?(?: to)?"
        rf"(?: (?:any |the )?(?:files?|anything|code) (?:under|in|inside))? {_PATH}",
        _about_a_path("edit"),
    ),
    (
        rf"{_NEVER} (?:commit|committing|check in|stage)(?: (?:files?|anything) (?:under|in))? {_PATH}",
        _about_a_path("commit"),
    ),
    (rf"{_NEVER} (?:use|using|run|running|call|pass) {_BAD}(?P<asked>{_ASKED})?", _banned),
    (
        rf"{_ALWAYS}(?:use|run) {_COMMAND},? "
        rf"(?:and )?(?:never|not|instead of|rather than)(?: use)? {_BAD}",
        _banned,
    ),
    (
        rf"{_NEVER} (?:put|putt|add|includ|writ|mention|leav|us)(?:e|ing)? (?:an? |the )?"
        rf"(?P<text>{_SPAN}|\"[^\"`]+\"|'[^'`]+'|[^\s`]+)(?: (?:lines?|trailers?|footers?|calls?|statements?))?"
        rf"(?: (?:in|to|into|on) (?P<place>{_MESSAGE}(?: (?:or|and) {_MESSAGE})?|(?:the |my |any )?(?:code|files?)))?",
        _text,
    ),
)

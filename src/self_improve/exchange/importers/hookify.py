"""hookify's rules, `.claude/hookify.NAME.local.md`: a message, and the regular expressions that bring it up.

A rule's message becomes an entry. If it blocks, and its pattern is plain words, it gets a Check. No guard is set.
"""

from __future__ import annotations

import re
from pathlib import Path

from self_improve.exchange.batch import GLOBAL, Batch, Find, key_of, origin, quoted, redacted_line, scope_of
from self_improve.store.disk import places
from self_improve.store.entries.drafts import Draft
from self_improve.store.entries.workspace import Project, Workspace
from self_improve.text.checks import vocabulary
from self_improve.text.instructions import lines
from self_improve.text.markdown import front_matter, outline

NAME = "hookify"

_FILES = "hookify.*.local.md"
_FIELD = re.compile(r"\s*(?:- )?(\w+):\s*(.*?)\s*")
_ABOUT_NEW_TEXT = ("new_text", "content", "new_string")
_LONGEST = 400


def locate(path: Path) -> Path | None:
    if path.is_file():
        return path if path.match(_FILES) else None
    return next((folder for folder in (path, path / ".claude") if any(folder.glob(_FILES))), None)


def read(path: Path, project: Project) -> Batch:
    batch = Batch(NAME, path)
    for file in [path] if path.is_file() else sorted(path.glob(_FILES)):
        text = batch.text_of(file)
        # hookify reads its front matter line by line, and a pattern is seldom valid YAML.
        matches = map(_FIELD.fullmatch, front_matter.lines_of(text) or ())
        fields = [(match[1], _unquoted(match[2])) for match in matches if match]
        message = _message(text)
        if not fields or not message:
            batch.cannot_read(file, 0, "it has no front matter between two `---` lines, or no message below that")
        elif dict(fields).get("enabled", "").lower() == "false":
            batch.skipped["rules that are switched off"] += 1
        else:
            batch.finds.append(_find(file, fields, message, project))
    return batch


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def _message(text: str) -> str:
    """As sentences on one line. Its heading often has the point."""
    body = [line for line in lines.read(text) if line.is_first and not line.is_code]
    headings = [line.heading for line in outline.read(text) if line.level]
    parts = filter(None, map(lines.plain, [*headings[:1], *(line.paragraph for line in body)]))
    return " ".join(f"{part}." if part[-1].isalnum() or part.endswith("`") else part for part in parts)


def _find(file: Path, fields: list[tuple[str, str]], message: str, project: Project) -> Find:
    """A rule that git tracks may be anybody's, so it waits as a candidate."""
    is_for_all = file.parent == Path(places.claude_dir())
    scope = GLOBAL if is_for_all else scope_of(project.name, project.ids[0])
    is_the_users = is_for_all or not Workspace(file.parent.parent).tracks(file)
    check = redacted_line(_check(fields)) if dict(fields).get("action") == "block" else ""
    summary = redacted_line(message)
    while len(summary) > _LONGEST and len(lines.sentences(summary)) > 1:
        summary = " ".join(lines.sentences(summary)[:-1])
    patterns = " and ".join(quoted(value, 80) for name, value in fields if name == "pattern")
    if check or patterns:  # A message such as `Blocked by policy` says nothing without its occasion.
        summary = f"{check[0].upper()}{check[1:]}. {summary}" if check else f"For what matches {patterns}: {summary}"
    metadata = {"Source": "user" if is_the_users else "inferred", **scope, "Check": check}
    draft = Draft("learning", "best_practice", "resolved", summary, metadata=metadata)
    return Find(draft, key_of(NAME, scope["Scope"], summary), origin(file), is_a_candidate=not is_the_users)


def _check(fields: list[tuple[str, str]]) -> str:
    """Empty for a rule with several conditions, a negation, or a pattern that is more than words."""
    rule, patterns = dict(fields), [value for name, value in fields if name == "pattern"]
    operator, event = rule.get("operator", "regex_match"), rule.get("event")
    if len(patterns) != 1 or operator not in ("regex_match", "contains"):
        return ""
    values = patterns if operator == "contains" else _as_words(patterns[0])
    field = rule.get("field") or {"bash": "command", "file": "new_text"}.get(event or "", "")
    forms = {
        "command": "never run {}",
        "file_path": "never edit {}",
        **dict.fromkeys(_ABOUT_NEW_TEXT, "never write {} in files"),
    }
    if field == "file_path":
        values = [f"*{value}" if value.startswith(".") and "/" not in value else value for value in values]
    check = forms[field].format(" or ".join(f"`{value}`" for value in values)) if values and field in forms else ""
    return "" if vocabulary.fault_in(check) else check


def _as_words(pattern: str) -> list[str]:
    """The alternatives of a regular expression, if each is only words with spaces between them."""
    found = []
    for choice in pattern.split("|"):
        bare = re.sub(r"\\s[+*]?| \+", " ", re.sub(r"^\^|\$$|\\b", "", choice))
        if re.search(r"[][(){}*+?^$.`\\]", re.sub(r"\\[^\w\s]", "", bare)):
            return []
        found.append(re.sub(r"\\(.)", r"\1", bare).strip())
    return found

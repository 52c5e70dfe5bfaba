"""Finds the review comments in what a command printed, and cuts each down to its point.

Agents shape that output with `--jq` and scripts of their own, and hosts cut it, so it is seldom a whole document.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from self_improve.text.excerpt import one_line, redacted

_OF_A_PERSON, _OF_OTHERS, _LATER = 320, 200, 150
"""Characters: of the start of a named person's comment, of any other, and of one later sentence."""
_FEWEST_WORDS = 3
_JSON_TOKEN = re.compile(r'[{}]|"(\w+)"\s*:\s*(?:"((?:[^"\\\n]|\\.)*)"?)?|"(?:[^"\\\n]|\\.)*"?')
_OPENS_JSON = re.compile(r'(?m)^\s*(?:\[?\s*\{\s*"|"\w+": )')
_NAMES_THE_AUTHOR = ("login", "username", "user", "author", "last_author", "reviewer")
_NEXT_COMMENT = re.compile(
    r"(?m)^(?=author:\t|(?:ID: )?\d{6,}\b)|^(?:-{3,}|={3,})|(?<=\n)(?=(?i:file|path): \S+ \(line| *Thread \d+:)"
)
_AUTHOR = re.compile(
    r"(?im)\b(?:author|reviewer|user):\s*([\w.\[\]-]+)|([\w-]+\[bot\])|^([\w-]+) (?:on \S+:|commented)"
)
_FILE = re.compile(r"([\w.\[\]-]+\.\w{1,5})(?::| \(line )(?:\d+|null)")
_HEADER = re.compile(
    r"(?i)^ *(?:association|edited|status|state|severity|created|in reply to|line|file|path|author|user|thread \d+):\s"
)
_BOT = re.compile(r"(?i)\[bot\]|^(?:copilot|coderabbit|cursor$)")
_FINDING = re.compile(r"(?m)^`\d+(?:-\d+)?`: ")
"""A bot may put several into one comment, each after its line numbers."""
_NO_PROSE = re.compile(
    r"(?s)```.*?(?:```|\Z)|(?P<code>`[^`\n]+`)|<!--.*?(?:-->|\Z)|<(?P<tag>sup|sub|summary)>.*?</(?P=tag)>"
    r"|</?(?:a|p|br|img|picture|source|div|details|blockquote)\b[^>]*>?|!\[[^\]]*\]\([^)]*\)|\(?https?://\S+"
    r"|_[^\w\s][^_\n]{3,30}_(?: \|)?|\*\*\w+ Severity\*\*|\*\*|&nbsp;|#{2,} |(?m:^Body[^:]{0,20}:|^SUMMARY:)"
    r"|\A(?:ID: )?\d{6,}(?:[^|\n]{0,80}\|)+ ?(?:Body:)?"
)
_FOLDED = re.compile(r"(?s)<details>.*?(?:</details>|\Z)")
_BOILERPLATE = re.compile(
    r"(?i)auto-generated comment: |## (?:walkthrough|pull request overview)|actionable comments posted"
    r"|bugbot has reviewed|copilot reviewed \d|reviewing files that changed|🤖 prompt for all"
    r"|\b(?:fixed|addressed) in [0-9a-f]{7}.{0,200}\Z|thanks for the fix\W*\Z"
)
_SIGN_OF_A_CONVENTION = re.compile(
    r"(?i)\b(?:guideline|convention|always|prefer\b|never|again\b|we (?:use|don|do not|prefer)"
    r"|(?:second|third) time|\w+\.md\b)"
)


@dataclass(frozen=True)
class Comment:
    author: str
    file: str
    """Both are as the output has them, and empty where it does not."""
    text: str

    @property
    def is_a_persons(self) -> bool:
        return bool(self.author) and not _BOT.search(self.author)


def find(output: str) -> Iterator[Comment]:
    """Each is redacted, and on one line."""
    is_json = not output.startswith("author:") and _OPENS_JSON.search(output[:300])
    for whole in _in_json(output) if is_json else _in_text(output):
        unquoted = re.sub(r"(?m)^(?:> ?)+", "", whole.text)
        opening, *findings = _FINDING.split(unquoted)
        if not findings and _BOILERPLATE.search(_FOLDED.split(opening)[0] or opening):
            continue
        for text in findings or [opening]:
            point = _point(text, _OF_A_PERSON if whole.is_a_persons else _OF_OTHERS)
            if _is_prose(point):
                yield Comment(whole.author, whole.file, point)


def _in_json(output: str) -> Iterator[Comment]:
    """An object with no body of its own, such as `user`, passes its login on to the one around it."""
    objects: list[dict[str, str]] = [{}]
    for token in _JSON_TOKEN.finditer(output):
        if token[0] == "{":
            objects.append({})
        elif token[0] == "}" and len(objects) > 1:
            fields = objects.pop()
            if "body" in fields:
                yield _of_fields(fields)
            elif "author" in fields:
                objects[-1].setdefault("author", fields["author"])
        elif token[2] and token[1].endswith("body"):
            objects[-1]["body"] = _unescaped(token[2])
        elif token[2]:
            objects[-1].setdefault("author" if token[1] in _NAMES_THE_AUTHOR else token[1], token[2])
    yield from (_of_fields(fields) for fields in objects if "body" in fields)


def _of_fields(fields: dict[str, str]) -> Comment:
    return Comment(fields.get("author", ""), fields.get("path", "").rpartition("/")[2], fields["body"])


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"', strict=False))
    except ValueError:  # It was cut inside an escape.
        return text.replace("\\n", "\n")


def _in_text(output: str) -> Iterator[Comment]:
    """A comment begins at its first line of prose, and the lines before that may name its author and its file."""
    for block in _NEXT_COMMENT.split(output):
        lines = block.split("\n")
        start = next((at for at, line in enumerate(lines) if _begins_a_comment(line)), len(lines))
        header = "\n".join(line[:300] for line in lines[:start])
        author, file = _AUTHOR.search(header), _FILE.search(header)
        name = "".join(filter(None, author.groups())) if author else ""
        yield Comment(name, file[1] if file else "", _up_to_its_end("\n".join(lines[start:])))


def _up_to_its_end(text: str) -> str:
    """`gh` closes a comment with a line of two dashes. What follows is another command's output."""
    return f"{text}\n".partition("\n--\n")[0]


def _begins_a_comment(line: str) -> bool:
    return line.startswith(("<!--", "<details", "```", "#")) or (_is_prose(line) and not _HEADER.match(line))


def _is_prose(text: str) -> bool:
    """Languages without spaces count by their letters."""
    words = re.findall(r"(?<!\S)(?:[^\W\d_]{2,}|`\w+`)[.,!?]?(?!\S)", text)
    return len(words) >= _FEWEST_WORDS or sum(letter.isalpha() and not letter.isascii() for letter in text) >= 6


def _point(text: str, limit: int) -> str:
    """A comment makes its point at its start. That it is a convention may come later."""
    prose = _NO_PROSE.sub(lambda found: found["code"] or " ", _FOLDED.sub(" ", redacted(text, 20_000)))
    whole = one_line(redacted(prose, 20_000), 4000)  # Markup may have stood between a secret and its name.
    if len(whole) <= limit:
        return whole
    later = re.split(r"(?<=[.!?]) ", whole[limit:])[1:]
    telling = next(filter(_SIGN_OF_A_CONVENTION.search, later), "")
    return f"{whole[:limit].rsplit(' ', 1)[0]} … {one_line(telling, _LATER)}".rstrip()

"""The form of the judge's answers."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from jsonschema import Draft202012Validator

from self_improve.events.digest import digest
from self_improve.judge.question import BadAnswer, closed

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_SCOPE = {"type": "string", "enum": ["project", "machine"]}
_LESSON = closed(
    lesson=_TEXT, fix=_TEXT, scope=_SCOPE, folder=_TEXT, check=_TEXT, episodes=_TEXTS, quotes=_TEXTS, same=_TEXTS
)
_RETIRE = closed(name=_TEXT, why=_TEXT, episodes=_TEXTS, quotes=_TEXTS)
SCHEMA = closed(through=_TEXT, lessons={"type": "array", "items": _LESSON}, retire={"type": "array", "items": _RETIRE})


class Refusal(Exception):
    """One answer failed a check. The others are applied all the same."""


@dataclass(frozen=True)
class Answer:
    """A lesson; or with a `name`, the retirement of one."""

    lesson: str = ""
    fix: str = ""
    scope: str = "project"
    folder: str = ""
    check: str = ""
    episodes: list[str] = field(default_factory=list)
    quotes: list[str] = field(default_factory=list)
    same: list[str] = field(default_factory=list)
    name: str = ""
    why: str = ""

    @property
    def id(self) -> str:
        return digest(repr([getattr(self, field.name) for field in fields(self)]))

    @property
    def cited(self) -> dict[str, str]:
        """Each episode, with the tag of its fix."""
        pairs = (episode.partition(">")[::2] for episode in self.episodes)
        return {name.strip(" []"): tag.strip() for name, tag in pairs}

    @property
    def label(self) -> str:
        return self.lesson or self.name or " ".join(self.same)


@dataclass
class Answers:
    through: str
    lessons: list[Answer]
    retire: list[Answer]
    malformed: list[str]


def read(reply: Any) -> Answers:
    """A field that is left out, or null, counts as empty."""
    parts = [reply.get(name) or [] for name in ("lessons", "retire")] if isinstance(reply, dict) else []
    if not parts or not all(isinstance(part, list) for part in parts) or reply.keys().isdisjoint(SCHEMA["properties"]):
        raise BadAnswer('it is not an object with the lists "lessons" and "retire"')
    answers = Answers(str(reply.get("through") or ""), [], [], [])
    for items, schema, sound in zip(parts, (_LESSON, _RETIRE), (answers.lessons, answers.retire), strict=True):
        validator = Draft202012Validator({"type": "object", "properties": schema["properties"]})
        for item in items:
            given = (
                {name: item[name] for name in schema["properties"] if item.get(name)}
                if isinstance(item, dict)
                else item
            )
            if fault := next(validator.iter_errors(given), None):
                answers.malformed.append(f"{fault.json_path}: {fault.message[:120]}")
            else:
                sound.append(Answer(**given))
    return answers

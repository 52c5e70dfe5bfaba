"""The form of the judge's answers."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from self_improve.events.digest import digest
from self_improve.judge.question import BadAnswer, closed

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_SCOPE = {"type": "string", "enum": ["project", "machine"]}
_LESSON = closed(
    lesson=_TEXT,
    fix=_TEXT,
    wait={"type": "boolean"},
    scope=_SCOPE,
    folder=_TEXT,
    check=_TEXT,
    keys=_TEXTS,
    wrong=_TEXT,
    right=_TEXT,
    episodes=_TEXTS,
    quotes=_TEXTS,
    same=_TEXTS,
)
_RETIRE = closed(name=_TEXT, why=_TEXT, episodes=_TEXTS, quotes=_TEXTS)
_REVIEW = closed(name=_TEXT, right=_TEXTS, wrong=_TEXTS, check=_TEXT)
_KIND = {"type": "string", "enum": ["misleads", "stale", "conflicts", "rule"]}
_LINE = closed(line=_TEXT, kind=_KIND, why=_TEXT, old=_TEXT, new=_TEXT, other=_TEXT, episodes=_TEXTS, check=_TEXT)
_LISTS = {"lessons": _LESSON, "retire": _RETIRE, "checks": _REVIEW, "lines": _LINE}
SCHEMA = closed(through=_TEXT, **{name: {"type": "array", "items": item} for name, item in _LISTS.items()})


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
    wrong: str = ""
    right: str = ""
    """These two name a repair, which is no part of the lesson's words."""
    wait: bool = False
    """The lesson is served only once a second session has met it."""
    keys: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        """The ledger has the ids of earlier answers, so a new field must not change them."""
        counted = (field.name for field in fields(self) if field.name not in ("wrong", "right", "wait", "keys"))
        return digest(repr([getattr(self, name) for name in counted]))

    @property
    def cited(self) -> dict[str, str]:
        """Each episode, with the tag of its fix."""
        pairs = (episode.partition(">")[::2] for episode in self.episodes)
        return {name.strip(" []"): tag.strip() for name, tag in pairs}

    @property
    def package(self) -> str:
        """Its folder as a plain path. A lesson about the machine has none."""
        if self.scope != "project":
            return ""
        return self.folder.strip("`* ").removeprefix("./").strip("/").rstrip(".")

    @property
    def label(self) -> str:
        return self.lesson or self.name or " ".join(self.same)


@dataclass(frozen=True)
class Review:
    """What the judge makes of the calls that one of its Checks would have stopped."""

    name: str = ""
    right: list[str] = field(default_factory=list)
    """The stops that break the advice."""
    wrong: list[str] = field(default_factory=list)
    check: str = ""
    """A narrower Check, if there is one."""


@dataclass(frozen=True)
class LineAnswer:
    """What the judge makes of one line of an instruction file."""

    line: str = ""
    kind: Literal["misleads", "stale", "conflicts", "rule"] = "misleads"
    why: str = ""
    old: str = ""
    new: str = ""
    other: str = ""
    episodes: list[str] = field(default_factory=list)
    check: str = ""

    @property
    def cited(self) -> dict[str, str]:
        return Answer(episodes=self.episodes).cited


@dataclass
class Answers:
    through: str
    lessons: list[Answer]
    retire: list[Answer]
    checks: list[Review]
    lines: list[LineAnswer]
    malformed: list[str]


def read(reply: Any) -> Answers:
    """A field that is left out, or null, counts as empty."""
    parts = {name: reply.get(name) or [] for name in _LISTS} if isinstance(reply, dict) else {}
    are_lists = all(isinstance(part, list) for part in parts.values())
    if not parts or not are_lists or reply.keys().isdisjoint(SCHEMA["properties"]):
        raise BadAnswer('it is not an object with the lists "lessons" and "retire"')
    malformed: list[str] = []
    sound = {name: _sound(parts[name], schema, malformed) for name, schema in _LISTS.items()}
    lessons, retire = ([Answer(**given) for given in sound[name]] for name in ("lessons", "retire"))
    reviews = [Review(**given) for given in sound["checks"]]
    lines = [LineAnswer(**given) for given in sound["lines"]]
    return Answers(str(reply.get("through") or ""), lessons, retire, reviews, lines, malformed)


def _sound(items: list[Any], schema: dict[str, Any], malformed: list[str]) -> list[dict[str, Any]]:
    """The items that have the schema's form. What is wrong with the others is added to `malformed`."""
    from jsonschema import Draft202012Validator  # Slow to import, and every drain imports this module.

    validator, found = Draft202012Validator({"type": "object", "properties": schema["properties"]}), []
    for item in items:
        if isinstance(item, dict):
            item = {name: item[name] for name in schema["properties"] if item.get(name)}
        if fault := next(validator.iter_errors(item), None):
            malformed.append(f"{fault.json_path}: {fault.message[:120]}")
        else:
            found.append(item)
    return found

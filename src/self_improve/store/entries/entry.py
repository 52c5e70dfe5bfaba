"""An entry as read from Markdown, with one vocabulary for both dialects."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path

SECTIONS, FIELDS = "sections", "fields"
"""The dialects: `## [ID] title` with `###` sections, and `### ID` with bold fields."""

NO_FIX = "None known."
"""Stands in the second dialect's Action, which may not be empty."""

MUTED, REWORDED = "Muted", "Reworded"
"""Fields with the day of a `mute`, and of an `edit`, after which the summary is the whole lesson."""

MACHINE = "Machine"
"""The field that names the machine on which a fact about one was learned."""
VETTED_BY = "Vetted-By"
"""It says `judge` where the judge has confirmed or reworded a lesson of the rules."""
JUDGES_FAMILY = "judged"
"""How the Pattern-Key of a lesson begins that only the judge found."""

PREFIXES = {"learning": "LRN", "error": "ERR", "feature": "FEAT"}
ACTIVE = ("pending", "in_progress", "resolved", "promoted", "promoted_to_skill")
SAID_OTHERWISE = "the user said otherwise"
"""The note on an entry that a later word of the user's has superseded."""
RETIRED = ("wont_fix", "superseded", "revoked", "discarded", "example")
STATUSES = (*ACTIVE, *RETIRED)
SOURCES = ("user", "observed", "review", "ci", "repo", "vendor-docs", "inferred")
CATEGORIES = ("correction", "insight", "knowledge_gap", "best_practice")
PRIORITIES = ("low", "medium", "high", "critical")

_STATUS_SYNONYMS = {
    **dict.fromkeys(("fixed", "done", "closed", "completed", "applied", "implemented", "solved"), "resolved"),
    **dict.fromkeys(("verified", "已解决", "已修复", "已完成"), "resolved"),
    **dict.fromkeys(("open", "new", "todo", "active", "unresolved", "待处理", "待解决", "未解决"), "pending"),
    **dict.fromkeys(("wip", "进行中"), "in_progress"),
    **dict.fromkeys(("wontfix", "will_not_fix", "abandoned", "declined", "不修复", "不予修复", "已放弃"), "wont_fix"),
    **dict.fromkeys(("obsolete", "outdated", "out_of_date", "deprecated", "replaced", "duplicate"), "superseded"),
    **dict.fromkeys(("no_longer", "过时", "已过时", "已过期", "废弃", "已废弃", "已取代"), "superseded"),
    **dict.fromkeys(("retired", "retracted", "withdrawn", "cancelled", "canceled", "disabled", "inactive"), "revoked"),
    **dict.fromkeys(("removed", "deleted", "dropped", "作废", "已作废", "已撤销", "已停用", "已取消"), "revoked"),
    **dict.fromkeys(("wrong", "incorrect", "invalid", "false", "untrue", "not_true", "mistaken"), "discarded"),
    **dict.fromkeys(("rejected", "ignore", "ignored", "not_applicable", "错误", "有误", "无效"), "discarded"),
}
_SOURCE_SYNONYMS = {"user_feedback": "user", "error": "observed", "conversation": "observed"}

# The names that people give each part, best first.
PARTS = {
    "summary": ("summary", "content", "requested capability", "lesson", "learning", "problem", "摘要", "问题", "教训"),
    "fix": (
        *("suggested fix", "suggested action", "action", "fix", "solution", "suggested implementation"),
        *("prevention", "解决方案", "解决", "修复", "建议"),
    ),
    "context": ("context", "details", "user context", "root cause", "背景", "详情"),
    "status": ("status", "状态"),
}


@dataclass(frozen=True)
class Part:
    """A field or a section. `start` and `end` are where its value lies in the file's text."""

    name: str
    value: str
    start: int
    end: int
    is_section: bool = False


@dataclass
class Entry:
    id: str
    title: str
    dialect: str
    file: Path
    line: int
    start: int
    text: str = ""
    parts: dict[str, Part] = field(default_factory=dict)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, name: str) -> Part | None:
        name = name.lower()
        if name not in PARTS:
            return self.parts.get(name)
        found = [self.parts[known] for known in PARTS[name] if known in self.parts]
        return next((part for part in found if part.value), found[0] if found else None)

    def get(self, name: str) -> str:
        part = self.part(name)
        return part.value if part else ""

    @property
    def kind(self) -> str:
        return {"LRN": "learning", "FEAT": "feature"}.get(self.id.partition("-")[0], "error")

    @cached_property
    def status(self) -> str:
        return known_status(self.get("status")) or self.get("status").lower()

    @property
    def source(self) -> str:
        written = self.get("source").lower()
        return _SOURCE_SYNONYMS.get(written, written)

    @cached_property
    def summary(self) -> str:
        return _flat(self.get("summary")) or self.title

    @cached_property
    def fix(self) -> str:
        # The sweep of the older OpenClaw hook fills this section with the same filler every time.
        is_filler = self.source == "openclaw-error-sweep" or self.get("fix") == NO_FIX
        return "" if is_filler else _flat(self.get("fix"))

    @property
    def is_muted(self) -> bool:
        return self.get(MUTED).lower() not in ("", "no", "false")

    def is_expired(self, today: date) -> bool:
        expires = as_date(self.get("expires"))
        return expires is not None and expires < today

    @property
    def stale_after(self) -> int | None:
        return None if self.source == "user" else 30 if self.source == "inferred" else 90

    def days_stale(self, today: date) -> int:
        """The days since it was verified, or 0 while that is inside its source's window."""
        verified = as_date(self.get("verified"))
        age = (today - verified).days if verified else 0
        return age if self.status in ACTIVE and self.stale_after and age > self.stale_after else 0


@lru_cache(maxsize=256)
def known_status(written: str) -> str | None:
    """Reads `✅ Resolved (in v2)` as `resolved`, and `pending → fixed` too. One that is struck out is revoked."""
    last = re.split("→|->", written.lower().partition("(")[0])[-1]
    words = re.findall(r"[^\W_]+", re.sub("['’‘`]|~~.*?~~", "", last))
    if "~~" in last and not words:
        return "revoked"
    for length in (3, 2, 1):
        word = "_".join(words[:length])
        if word in STATUSES or word in _STATUS_SYNONYMS:
            return _STATUS_SYNONYMS.get(word, word)
    return None


@lru_cache(maxsize=4096)
def as_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
    except ValueError:
        return None


def _flat(text: str) -> str:
    if "```" in text or "~~~" in text:
        text = re.sub(r"(?m)^ *(?:```+|~~~+)\w*\s*$", "", text)
    return " ".join(text.split())

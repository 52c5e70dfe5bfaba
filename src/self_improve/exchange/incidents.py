"""A report of an incident is one note, however many lines it has. Only what it calls its lesson is advice."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from self_improve.exchange.note_items import Item
from self_improve.text.language import dates

_PARTS = {
    "problem": "problems?|issues?|errors?|symptoms?|incident|what went wrong|问题|問題|错误|錯誤|现象|事件",
    "lesson": r"lessons?(?: learned)?|learnings?|takeaways?|(?:new )?rules?|prevention|next time|correct \w+"
    "|教训|教訓|规则|規則|正确做法|正確做法|预防|改进",
    "rest": r"(?:root )?causes?|impact|timeline|done|actions?(?: taken)?|fix(?:es|ed)?|solutions?|resolution|results?"
    "|status|verification|follow.ups?|background|context"
    "|原因|根本原因|影响|影響|已完成|已执行|解决|修复|结果|状态|验证|背景",
}
_LABELS = {
    part: re.compile(rf"(?i)[\W\d_]*(?:{names})(?:(?<![a-z])\w{{1,4}})?\*{{0,2}} ?(?:[:：]\*{{0,2}}|$)")
    for part, names in _PARTS.items()
}


def joined(items: list[Item]) -> Iterator[Item]:
    for headings, group in groupby(items, key=_section):
        own = list(group)
        parts = [_part(item, before) for before, item in zip([None, *own], own, strict=False)]
        named = {part for part, _ in parts} - {""}
        is_dated = headings and dates.day_in(headings[-1])
        has_more = len(named) > 1 or any(item.fields for item in own) or (is_dated and parts[0][0] == "problem")
        if headings and "problem" in named and has_more:
            yield from _reports(headings, own, parts)
        else:
            yield from own


def _label(text: str) -> tuple[str, str]:
    """The part that it begins, if any, and its words."""
    found = ((part, label.match(text)) for part, label in _LABELS.items())
    return next(((part, text[label.end() :].strip()) for part, label in found if label), ("", text))


def _section(item: Item) -> tuple[str, ...]:
    is_in_a_part = len(item.headings) > 1 and _label(item.headings[-1])[0]
    return item.headings[:-1] if is_in_a_part else item.headings


def _part(item: Item, before: Item | None) -> tuple[str, str]:
    part, words = _label(item.text)
    part = "problem" if item.fields.get("mistake") == "" else part  # A label, with the list still to come.
    is_first = item.headings != _section(item) and not (before and before.headings == item.headings)
    return part or (_label(item.headings[-1])[0] if is_first else ""), words


def _reports(headings: tuple[str, ...], items: list[Item], parts: list[tuple[str, str]]) -> Iterator[Item]:
    """A day's heading can have several: a problem that follows another part begins the next."""
    reports: list[tuple[Item, dict[str, list[str]]]] = []
    current = ""
    for item, (part, words) in zip(items, parts, strict=True):
        if not reports or (part == "problem" != current and reports[-1][1]["problem"]):
            reports.append((Item(item.line, headings), {name: [] for name in _PARTS}))
        report, texts = reports[-1]
        current = part or current
        texts[current or "rest"] += filter(None, [words])
        for name, value in item.fields.items():
            if name in ("advice", "lesson"):
                current = "lesson"
                texts[current] += filter(None, [value])
            else:
                report.fields.setdefault(name, value)
                current = current if value else "rest"
    for report, texts in reports:
        problem, lesson = ("; ".join(text.rstrip(".。") for text in texts[name]) for name in ("problem", "lesson"))
        report.text, report.is_a_report = lesson or f"{headings[-1]}: {problem}", not lesson
        report.fields["mistake"] = problem if lesson else "; ".join(texts["rest"])
        yield report

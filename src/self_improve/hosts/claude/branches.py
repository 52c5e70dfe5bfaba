"""A Claude Code conversation as a tree. A rewind leaves a branch behind, and a fork copies one into a new file."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from self_improve.events import clock
from self_improve.events.rewound import Rewound
from self_improve.hosts.claude import records
from self_improve.hosts.fields import name_of, text_of
from self_improve.hosts.reader import Json
from self_improve.store.disk import json_lines, markers
from self_improve.store.state import turns
from self_improve.store.state.seen import Seen


@dataclass
class _Node:
    id: str
    number: int
    time: float
    sign: str
    """Of the user's words in it, if there are any: see `turns.sign_of`."""
    calls: list[str]
    """Those that it answers. The reason given with a rejection has its call's id."""
    is_a_prompt: bool
    is_a_command: bool
    is_a_compaction: bool


class Tree:
    def __init__(self, file: Path) -> None:
        self.session = ""
        self._nodes: dict[str, _Node] = {}
        self._children: dict[str, list[_Node]] = defaultdict(list)
        with file.open("rb") as lines:
            for line, _ in json_lines.bounded(lines):
                record = json_lines.parse(line) or {}
                if records.is_in_the_conversation(record) and name_of(record, "uuid") not in self._nodes:
                    self._add(record)

    def _add(self, record: Json) -> None:
        prompt = records.prompt_of(record)
        words = prompt or records.queued_prompt_of(record)
        node = _Node(
            id=name_of(record, "uuid"),
            number=len(self._nodes),
            time=_time_of(record),
            sign=turns.sign_of(words) if words else "",
            calls=records.answered_calls(record),
            is_a_prompt=bool(prompt),
            is_a_command=records.is_a_command(record),
            is_a_compaction=records.is_a_typed_compaction(record),
        )
        self.session = name_of(record, "sessionId") or self.session
        self._nodes[node.id] = node
        self._children[records.parent_of(record)].append(node)

    def rewound(self) -> Rewound:
        found = Rewound(self.session)
        for node in self._left_behind():
            found.prompt_ids.update(filter(None, [node.id, *node.calls]))
            if time := self._hook_times.get(node.id):
                found.spans.append((time, time))
        return found

    def standing(self) -> list[str]:
        """The ids of the records that were not rewound, in order."""
        gone = {node.id for node in self._left_behind()}
        return [name for name in self._nodes if name not in gone]

    def goes_on_at(self, shared: set[str]) -> float | None:
        """When a hook first saw a prompt that comes after all of these records."""
        last = max((self._nodes[name].number for name in shared), default=-1)
        return min((time for name, time in self._hook_times.items() if self._nodes[name].number > last), default=None)

    def _left_behind(self) -> list[_Node]:
        """After a rewind, what the user types next has the same parent as the first prompt that they took back.

        Parallel calls, retries and interrupts make branches too, but the user does not begin both of them.
        """
        found = []
        for parent, children in self._children.items():
            typed = [node for node in children if node.is_a_prompt or node.is_a_command or node.is_a_compaction]
            for old, new in pairwise(typed):
                if self._takes_the_place(new, old, parent):
                    branch = self._branch(old)
                    if all(node.number < new.number for node in branch):  # Otherwise another terminal goes on there.
                        found += branch
        return found

    def _takes_the_place(self, new: _Node, old: _Node, parent: str) -> bool:
        if old.is_a_compaction or new.time < old.time:
            return False
        if not parent:  # A session also begins anew after `/clear`, or when it could not be loaded.
            return old.is_a_prompt and new.is_a_prompt and not self._was_resumed(0, new)
        # A second terminal that resumes the session goes on from the same record as the first.
        return not self._was_resumed(self._nodes[parent].time if parent in self._nodes else 0, old)

    def _was_resumed(self, since: float, before: _Node) -> bool:
        until = self._hook_times.get(before.id, before.time)
        return any(since <= (markers.number(note) or 0) <= until for note in Seen(self.session).all("resumed"))

    def _branch(self, first: _Node) -> list[_Node]:
        found = [first]
        for node in found:
            found += [child for child in self._children.get(node.id, ()) if child.number > node.number]
        return found

    @cached_property
    def _hook_times(self) -> dict[str, float]:
        """When a hook saw each prompt, by the id of its record. The same words may have been sent twice."""
        found, unmatched = {}, turns.of(self.session)
        times = [turn.time for turn in unmatched]
        for node in self._nodes.values():
            if node.sign and (turn := turns.begun_by(unmatched, node.sign, node.time)):
                unmatched.remove(turn)
                if times.count(turn.time) == 1:  # Otherwise the clock stood still, and tells no prompt from another.
                    found[node.id] = turn.time
        return found


def _time_of(record: Json) -> float:
    try:
        return clock.parse(text_of(record, "timestamp"))
    except (ValueError, OverflowError, OSError):
        return 0

"""What is known at one point of a command: of its shell, and of what its earlier steps did to the disk."""

from __future__ import annotations

from self_improve.text.shell.paths import UNKNOWN_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from self_improve.text.shell.syntax import Command

    Item = TypeVar("Item")

SOME_CHECKOUT = ""
"""Among a state's branches: a step has switched a checkout, and we do not know which."""
_MOST_ITEMS, _MOST_FOLDERS = 200, 4
_LONGEST_VALUE = 20_000


class Value:
    """A text. If it is not known, it is the best guess, in which unknown parts stand as they were typed."""

    def __init__(self, text: str, is_known: bool = True) -> None:
        self.text = text
        self.is_known = is_known

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and (self.text, self.is_known) == (other.text, other.is_known)

    def __hash__(self) -> int:
        return hash(self.text)


class State:
    """It is never changed: `but` makes the next one."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.may_be_in: frozenset[str] = frozenset()
        """If the folder is unknown because two ways have met: those in which they were."""
        self.last_folder = UNKNOWN_FOLDER
        """Where `cd -` leads."""
        self.pushed: tuple[str, ...] | None = ()
        """The folders that `popd` returns to. None if they are unknown."""
        self.variables: dict[str, Value] = {}
        """Those that the command has set. Any other is unknown."""
        self.exported: frozenset[str] = frozenset()
        self.functions: dict[str, Command] = {}

        self.branches: dict[str, str] = {}
        """By checkout, the branch to which a step has switched it. Empty if that is unknown."""
        self.folders: dict[str, bool | None] = {}
        """Whether a folder is there, for those that a step has made or removed."""
        self.is_disturbed = False
        """A program has run that may have made any folder."""
        self.doubt = 0
        """How many things must go against expectation for the command to get here."""

    def but(self, **changes: Any) -> State:
        state = State.__new__(State)
        state.__dict__ = vars(self) | changes
        return state

    def in_folder(self, folder: str) -> State:
        return self.but(folder=folder, may_be_in=frozenset(), last_folder=self.folder)

    def unexpected(self) -> State:
        return self.but(doubt=self.doubt + 1)

    def with_nothing_known(self) -> State:
        lost = self.in_folder(UNKNOWN_FOLDER).but(last_folder=UNKNOWN_FOLDER, pushed=None)
        return lost.but(is_disturbed=True, variables={}, branches={SOME_CHECKOUT: ""})

    def with_variable(self, name: str, value: Value | None) -> State:
        """None makes it unknown."""
        variables = {other: old for other, old in self.variables.items() if other != name}
        if value and len(value.text) <= _LONGEST_VALUE and len(variables) < _MOST_ITEMS:
            variables[name] = value
        return self.but(variables=variables)

    def with_folder(self, path: str, is_there: bool) -> State:
        """That folder was made or removed, and with it what was known of those in it."""
        kept = {other: old for other, old in self.folders.items() if is_there or not other.startswith(f"{path}/")}
        return self.but(folders=kept | {path: is_there}) if len(kept) < _MOST_ITEMS else self

    def after_a_subshell(self, inner: State) -> State:
        """This shell, with what a subshell of it has done to the disk."""
        if inner is self:
            return self
        names = ("branches", "folders", "is_disturbed", "doubt")
        return self.but(**{name: getattr(inner, name) for name in names})

    def is_like(self, other: State) -> bool:
        return vars(self) == vars(other)


class Ending:
    """The states in which a command can end. None for an end that it cannot come to."""

    def __init__(self, worked: State | None, failed: State | None) -> None:
        self.worked = worked
        self.failed = failed

    @property
    def either(self) -> State | None:
        return merged(self.worked, self.failed)

    def joined(self, other: Ending) -> Ending:
        return Ending(merged(self.worked, other.worked), merged(self.failed, other.failed))


def merged(one: State | None, other: State | None) -> State | None:
    """What holds on both ways to a point. A way that is less to be expected than the other does not count."""
    if one is None or other is None or one is other:
        return one or other
    if one.doubt != other.doubt:
        return one if one.doubt < other.doubt else other
    return one.but(
        folder=one.folder if one.folder == other.folder else UNKNOWN_FOLDER,
        may_be_in=frozenset() if one.folder == other.folder != UNKNOWN_FOLDER else _folders_of(one, other),
        last_folder=one.last_folder if one.last_folder == other.last_folder else UNKNOWN_FOLDER,
        pushed=one.pushed if one.pushed == other.pushed else None,
        variables=_in_both(one.variables, other.variables),
        exported=one.exported & other.exported,
        functions=one.functions | other.functions,
        branches=dict.fromkeys(one.branches | other.branches, "") | _in_both(one.branches, other.branches),
        folders=dict.fromkeys(one.folders | other.folders) | _in_both(one.folders, other.folders),
        is_disturbed=one.is_disturbed or other.is_disturbed,
    )


def _folders_of(one: State, other: State) -> frozenset[str]:
    own = [state.may_be_in if state.folder == UNKNOWN_FOLDER else {state.folder} for state in (one, other)]
    found = frozenset(own[0] | own[1])
    return found if all(own) and len(found) <= _MOST_FOLDERS else frozenset()


def _in_both(one: dict[str, Item], other: dict[str, Item]) -> dict[str, Item]:
    if one is other:
        return one
    return {name: item for name, item in one.items() if name in other and other[name] == item}

"""The user's other profiles. Each `CLAUDE_CONFIG_DIR` has a ledger and a global workspace of its own."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from self_improve.events.digest import file_name
from self_improve.store.disk import markers, places

_VARIABLE = "CLAUDE_CONFIG_DIR"


def note() -> None:
    """A profile's folder in the state is named by a digest, from which its directory cannot be told."""
    record = os.path.join(places.profile_dir(), "profile")
    if not os.path.exists(record) and places.profile_dir() != places.state_dir():
        markers.replace(record, f"{places.global_base()}\n")


def others() -> tuple[list[str], list[Path]]:
    """The directory of each other profile, and the state of those whose directory is not known."""
    if os.environ.get("SELF_IMPROVE_HOME"):
        return [], []
    states = sorted(Path(places.state("profiles")).glob("*"))
    directories = _likely_directories(states)
    known, unknown = [places.first_profile()], []
    for state in states:
        if state.name in directories:
            known.append(directories[state.name])
        elif str(state) != places.profile_dir():
            unknown.append(state)
    own = os.path.realpath(places.global_base())
    return [base for base in known if base and os.path.realpath(base) != own], unknown


def _likely_directories(states: list[Path]) -> dict[str, str]:
    """The directories that may be a profile's, by the name that its state would have."""
    # An earlier release noted no directory, but most have our hooks in their settings, or lie beside the usual one.
    likely = [os.path.dirname(markers.read(str(marker))) for marker in Path(places.state("wired")).glob("*")]
    likely += map(str, Path(places.home()).glob(".claude*"))
    likely += [markers.read(str(state / "profile")).strip() for state in states]
    return {file_name(os.path.realpath(base)): base for base in likely if base and "\0" not in base}


@contextmanager
def acting_as(base: str) -> Iterator[None]:
    before = os.environ.get(_VARIABLE)
    os.environ[_VARIABLE] = base
    try:
        yield
    finally:
        del os.environ[_VARIABLE]
        os.environ.update({} if before is None else {_VARIABLE: before})

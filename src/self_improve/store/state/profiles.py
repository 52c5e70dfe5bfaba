"""The user's other profiles. Each `CLAUDE_CONFIG_DIR` has a ledger and a global workspace of its own."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from self_improve.events.digest import file_name
from self_improve.store.disk import places

_VARIABLE = "CLAUDE_CONFIG_DIR"


def note() -> None:
    """A profile's folder in the state is named by a digest, from which its directory cannot be told."""
    record = os.path.join(places.profile_dir(), "profile")
    if not os.path.exists(record) and places.profile_dir() != places.state_dir():
        places.write_private(record, f"{places.global_base()}\n", os.O_TRUNC)


def others() -> tuple[list[str], list[Path]]:
    """The directory of each, and the state of those whose directory is not known."""
    if os.environ.get("SELF_IMPROVE_HOME"):
        return [], []
    states = sorted(Path(places.state("profiles")).glob("*"))
    # An earlier release noted no directory, but most have our hooks in their settings, or lie beside the usual one.
    wired = (places.read_private(str(record)) for record in Path(places.state("wired")).glob("*"))
    likely = [*map(os.path.dirname, wired), *map(str, Path(places.home()).glob(".claude*"))]
    likely += [places.read_private(str(state / "profile")).strip() for state in states]
    by_name = {file_name(os.path.realpath(base)): base for base in likely if base and "\0" not in base}
    known = [places.first_profile(), *(by_name.get(state.name, "") for state in states)]
    own = os.path.realpath(places.global_base())
    unknown = [state for state in states if state.name not in by_name and str(state) != places.profile_dir()]
    return [base for base in known if base and os.path.realpath(base) != own], unknown


@contextmanager
def acting_as(base: str) -> Iterator[None]:
    before = os.environ.get(_VARIABLE)
    os.environ[_VARIABLE] = base
    try:
        yield
    finally:
        del os.environ[_VARIABLE]
        os.environ.update({} if before is None else {_VARIABLE: before})

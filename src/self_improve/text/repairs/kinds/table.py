"""Lists the kinds of repair. A hook imports only those that it needs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.repairs.kind import Kind

APPROVED, PATTERNS, PROGRAMS = "rewrite", "zsh-patterns", "missing-programs"
BEFORE_THE_LEARNED = ("subfolder", "root-scripts", "inner-project", PATTERNS)
"""Built-in kinds that get a call first, so that the others find its steps in the right folder."""
LEARNED = ("prefix", "runner", "manager", "module", "variable", "word", "file", "shim")
BUILT_IN = (*BEFORE_THE_LEARNED, PROGRAMS)
"""`PROGRAMS` gets a call last, since the way that was seen to work here is the better one."""
ALL = (*BUILT_IN, *LEARNED, APPROVED)


def named(name: str) -> Kind:
    kind: Kind = __import__(f"{__package__}.{name.replace('-', '_')}", fromlist=["KIND"]).KIND
    return kind

"""An import fails. That is a lesson when the code is right and the way it was run is not."""

from __future__ import annotations

from self_improve.text.failures.cause import BY_A_PYTHON_RUNNER, HOW_IT_IS_RUN, PREPARED, Advice, Cause, Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


_FIXES = (*HOW_IT_IS_RUN, *PREPARED, "directory")


def _package(match: Match) -> str:
    name = match.subject
    return name if name.startswith((".", "/")) else name.partition("/" if name.startswith("@") else ".")[0]


def _of_an_interpreter(facts: Facts) -> Advice | None:
    """One of a package's own modules may not be written yet."""
    if "." in facts.line.partition("named")[2].strip(" '\".") and not facts.change:
        return None
    return Advice(f"{facts.job()} cannot import {facts.named()} {facts.where}.", avoided_by=BY_A_PYTHON_RUNNER)


CAUSES = (
    # An interpreter lacks a package for good. In other languages that depends on what is installed and built today.
    Cause(
        "missing-module",
        "absence",
        ("no module named {}",),
        sample=("python3 app.py", "ModuleNotFoundError: No module named 'yaml'"),
        subject=_package,
        advice=_of_an_interpreter,
        lacks="module",
        fixes=_FIXES,
    ),
    Cause(
        "missing-package",
        "circumstance",
        (
            *("cannot find module {}", "cannot find package {}", "cannot load such file -- {}"),
            *("failed to resolve entry for package {}", "could not resolve: {}", "package {} was not found"),
        ),
        sample=("npm test", "Error: Cannot find module '@shop/core'"),
        subject=_package,
        lacks="module",
        fixes=_FIXES,
    ),
)

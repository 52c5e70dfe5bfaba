"""A path or the project itself is not found: it was guessed, or the call ran in another directory."""

from __future__ import annotations

from self_improve.text.excerpt import code
from self_improve.text.failures.cause import Advice, Cause, Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


def _no_file(facts: Facts) -> Advice | None:
    fact, folder = f"There is no {facts.named()} {facts.where}.", facts.subject.rpartition("/")[0]
    if "*" in facts.subject:
        return None
    if not facts.change or facts.change.kind != "operands":
        return Advice(fact, key=f"guessed:{folder}" if folder and not facts.host else "")
    beside, _, name = facts.change.come.rpartition("/")
    if folder and beside == folder:
        return Advice(fact, f"The file there is {code(name)}.", f"file:{name}")
    return Advice(fact, f"Use {code(facts.change.come)}.")


def _not_a_verb(match: Match) -> str | None:
    """`wc: notes: open: No such file` names the system call last."""
    if match.subject != "open":
        return match.subject
    return match.line.rpartition(": open:")[0].rpartition(" ")[2] or None


# No wording tells it from the others here. `learn.episode` knows it by where the shell stood.
ASTRAY = Cause(
    "astray",
    "trap",
    advice=Advice(
        "The shell stays where the last `cd` left it.",
        "Return to the project's root, or use absolute paths, before the next command.",
        "directory:.",
    ),
)
NO_FILE = Cause(
    "path",
    "guess",
    (
        *("^file does not exist", "^<tool_use_error>file does not exist", "^file not found: "),
        *("path does not exist", "directory does not exist"),
    ),
    sample=("", "File does not exist."),
    subject=lambda match: None if match.ran else match.command,
    advice=_no_file,
    lacks="path",
    fixes=("operands",),
)
CAUSES = (
    Cause(
        "no-project",
        "circumstance",
        (
            *(
                "not a git repository",
                "could not find `cargo.toml`",
                "go.mod file not found",
                "cannot find main module",
            ),
            *("does not contain main module", "does not contain package", "could not read package.json"),
            *("no package.json", "no `pyproject.toml` found", "could not find a pyproject.toml", "no makefile found"),
            *("no configuration file provided", "could not locate gemfile", "no justfile found"),
            *("couldn't find a configuration file", "couldn't find an eslint.config"),
        ),
        sample=("cargo test", "error: could not find `Cargo.toml` in `/src/shop`"),
        lacks="project",
        fixes=("directory", "options"),
    ),
    Cause(
        "path",
        "guess",
        (
            *("pathspec {} did not match", "cannot access {}: no such", "can't open file {}"),
            *("no such file or directory: {}", "{}: no such file or directory", "file or directory not found: {}"),
            "cannot find path {} because",
        ),
        sample=("cat notes.txt", "cat: notes.txt: No such file or directory"),
        subject=_not_a_verb,
        advice=_no_file,
        lacks="path",
        fixes=("operands", "directory", "install", "build"),
    ),
)

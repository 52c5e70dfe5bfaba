"""The machine or the project is set up in a way that the call did not expect."""

from __future__ import annotations

from self_improve.text.excerpt import code
from self_improve.text.failures.cause import (
    ARGUMENTS,
    BY_A_PYTHON_RUNNER,
    HOW_IT_IS_RUN,
    PREPARED,
    Advice,
    Cause,
    Match,
)
from self_improve.text.failures.first_cause import masked
from self_improve.text.shell.programs import PACKAGE_MANAGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.failures.facts import Facts


_FIXES = (*HOW_IT_IS_RUN, *PREPARED, *ARGUMENTS)


def _variable(match: Match) -> str | None:
    """One in brackets is a remark of a program that goes on without it."""
    name = match.subject
    return name if name.isupper() and "_" in name and name.isidentifier() else None


def _unset_variable(facts: Facts) -> Advice | None:
    """With no fix, the agent would not know where to get a value."""
    return Advice(f"{facts.named('and')} must be set for {facts.job()}.") if facts.change else None


def _manager(facts: Facts) -> Advice:
    name = facts.subject.partition("@")[0]
    action = f"Use it instead of {code(facts.program)}."
    return Advice(f"This project's package manager is {code(name)}.", action, f"manager:{name}")


CAUSES = (
    Cause(
        "package-manager",
        "trap",
        ("project is configured to use {}",),
        sample=("npm test", "ERROR  This project is configured to use pnpm"),
        subject=lambda match: match.subject if match.subject.partition("@")[0] in PACKAGE_MANAGERS else None,
        advice=_manager,
    ),
    Cause(
        "managed-python",
        "trap",
        ("externally-managed-environment",),
        sample=("pip install rich", "error: externally-managed-environment"),
        advice=lambda facts: Advice(
            f"The system's Python {facts.where} refuses `pip install`.",
            "Install into a virtual environment.",
            everywhere=not facts.host,
            avoided_by=BY_A_PYTHON_RUNNER,
        ),
    ),
    Cause(
        "conda-activate",
        "trap",
        ("to use 'conda activate'", "before 'conda activate'"),
        sample=("conda activate lab", "CondaError: Run 'conda init' before 'conda activate'"),
        advice=Advice("`conda activate` does not work in the shell tool.", "Use `conda run -n ENV`.", everywhere=True),
    ),
    Cause(
        "console-encoding",
        "trap",
        tuple(f"'{name}' codec can't encode" for name in ("charmap", "gbk", "cp932", "cp949", "cp950")),
        sample=("python a.py", "UnicodeEncodeError: 'charmap' codec can't encode character '\\u2713'"),
        advice=Advice("Python does not write UTF-8 by default on this machine.", "Set `PYTHONUTF8=1`.", "", True),
    ),
    Cause(
        "git-identity",
        "guess",  # It is mostly set once, and for good.
        ("please tell me who you are", "unable to auto-detect email address"),
        sample=("git commit -m Cart", "*** Please tell me who you are."),
        advice=Advice("Git has no author's name and address here.", "Ask the user for them before you commit."),
    ),
    Cause(
        "signing",
        "trap",
        ("gpg failed to sign", "error: 1password: "),
        sample=("git commit -m Cart", "error: gpg failed to sign the data"),
        advice=Advice(
            "Commits are signed here.", "If that fails, ask the user to unlock the key, and leave signing on."
        ),
    ),
    Cause(
        "sudo-password",
        "trap",
        ("sudo: a terminal is required", "sudo: a password is required"),
        sample=("sudo make install", "sudo: a terminal is required to read the password"),
        advice=lambda facts: Advice(
            f"Running as root needs a password {facts.where}.", "Ask the user to run such commands.", "", not facts.host
        ),
    ),
    Cause(
        "no-terminal",
        "trap",
        ("input device is not a tty",),
        sample=("docker exec -it db ls", "the input device is not a TTY"),
        advice=Advice("The shell tool has no terminal.", "Run `docker exec` and `docker run` without `-t`.", "", True),
    ),
    Cause(
        "setup",
        "circumstance",
        (
            *("^sh: *syntax error", 'unsupported url type "'),
            *("connect to the docker daemon", "detected dubious ownership", "running scripts is disabled"),
            *("rustup could not choose", "no version is set for"),
        ),
        sample=("docker ps", "Cannot connect to the Docker daemon at unix:///var/run/docker.sock."),
        subject=lambda match: masked(match.line),
        fixes=_FIXES,
    ),
    Cause(
        "variable",
        "absence",
        (
            *("missing * variable: {}", "missing * variable {}", "missing * env var: {}", "missing * env var {}"),
            *("environment variable not found: {}", "{} environment variable is", "{} environment variable not"),
            *("environment variable {} is", "{} is not set", "{} not set", "{} must be set", "{} is required"),
            "error: missing {}",
        ),
        sample=("go test ./...", "error: DB_URL is not set"),
        subject=_variable,
        advice=_unset_variable,
        fixes=("variable", "through", "setup", "script", *ARGUMENTS),
    ),
)

"""The wordings by which programs report each family of failure.

A wording is lower-case text to be found in one line. `*` skips anything, `^` is the start of the line, and `{}` is the
subject: the one word that tells this cause from the others in its family. Earlier families win.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Family = Literal[
        # By the host's words.
        "refusal", "approval", "no-such-tool", "tool-input", "unreachable",
        # By a program's.
        "interpreter", "substitution", "glob", "shell", "missing-program", "not-executable", "missing-script",
        "usage", "bsd-sed", "setup", "variable", "protected-branch", "ignored-path", "commit-message", "database",
        "missing-module", "no-project", "path",
        # The job itself, nothing to learn from, and no wording that we know.
        "work", "noise", "other",
    ]  # fmt: skip


# These come from the host instead of the program, so they are sought in the first line only.
OF_THE_HOST: dict[Family, tuple[str, ...]] = {
    "refusal": (
        "operation blocked by hook",
        "^pretooluse:",
        "^hook pretooluse:",
        "blocked by * hook",
        "^denied by * hook",
        "^permission to run this tool was denied",
        "^permission to use * denied",
        "^permission to * has been denied",
        "denied by your permission settings",
        "was blocked. for security",
        "^blocked:",
        "^<tool_use_error>blocked:",
    ),
    "approval": ("requested permissions to", "requires approval", "require approval", "could not request permission"),
    "no-such-tool": (
        "unknown skill: {}",
        "^skill not found: {}",
        "unknown slash command: {}",
        "agent type {} not found",
        "no such tool available: {}",
        "skill {} cannot be used",
        "skill {} is not a prompt-based",
    ),
    "tool-input": ("inputvalidationerror", "input validation error", "invalid arguments for tool", "error -32602"),
    "unreachable": ("unable to verify if domain", "is unable to fetch from {}"),
    "noise": (
        "^command timed out",
        "tool permission request failed",
        "no task found",
        "no shell found",
    ),
}

OF_PROGRAMS: dict[Family, tuple[str, ...]] = {
    "interpreter": ("bad interpreter: {}", "{}: bad interpreter", "cannot execute: required file not found"),
    "substitution": ("parse error in command substitution", "command substitution: line"),
    "glob": ("no matches found: {}",),
    "shell": (
        "read-only variable: {}",
        "{}: bad substitution",
        "bad substitution",
        "{}: event not found",
        "^(eval):*= not found",
    ),
    "missing-program": (
        "command not found: {}",
        "{}: command not found",
        "sh: *{}: not found",
        "{} is not recognized as",
        "^env: {}: no such file",
        "failed to spawn: {}",
        "^fish: unknown command: {}",
        "{}: executable file not found",
        "could not find executable {}",
        "^(eval):* no such file or directory: {}",
        "^zsh:* no such file or directory: {}",
        "command {} not found, ",
    ),
    "not-executable": ("^(eval):* permission denied: {}", "^zsh:* permission denied: {}", "sh: *{}: permission denied"),
    "missing-script": (
        "script not found {}",
        "missing script: {}",
        'command "{}" not found',
        "no rule to make target {}",
        "does not contain recipe {}",
        "no task {} found",
        "task {} does not exist",
        "task {} not found in",
        "don't know how to build task {}",
    ),
    "usage": (
        *("illegal option -- {}", "invalid option -- {}", "unknown option -- {}", "unknown shorthand flag: {}"),
        *("unknown option {}", "unknown option: {}", "unknown flag: {}", "unknown flag {}", "unknown switch {}"),
        *("unrecognized option {}", "unrecognized option: {}", "unrecognized flag {}", "unrecognized arguments: {}"),
        *("unrecognized argument: {}", "unexpected argument {}", "unknown argument: {}", "unknown arguments: {}"),
        *("no such option: {}", "no such option {}", "invalid option: {}", "invalid option {}", "bad option: {}"),
        *("{}: invalid option", "flag provided but not defined: {}", "{}: unknown primary", "unknown predicate {}"),
        *("unrecognized subcommand {}", "unknown subcommand: {}", "unknown subcommand {}", "unknown command {}"),
        *("unknown command: {}", "{}: unknown command", "no such command {}", "no such command: {}"),
        *("{} is not a git command", "{} is not a docker command", "invalid choice: {}", "unknown json field: {}"),
        *("unknown linters: {}", "unrecognized file type: {}", "matches parameter name {}", "invalid value * for {}"),
        *("the argument {} cannot be used", "{} is not expected in this context"),
    ),
    "bsd-sed": ('^sed: 1: "',),
    "setup": (
        "please tell me who you are",
        "^sh: *syntax error",
        ".git/*: not a directory",
        "unable to auto-detect email address",
        "externally-managed-environment",
        "to use 'conda activate'",
        "before 'conda activate'",
        "project is configured to use {}",
        'unsupported url type "{}:',
        "{} codec can't encode",
        "connect to the docker daemon",
        "detected dubious ownership",
        "projects (classic) is being deprecated",
        "missing required scopes {}",
        "gpg failed to sign",
        "couldn't find a configuration file",
        "couldn't find an eslint.config",
        "running scripts is disabled",
        "token '&&' is not a valid",
        "a terminal is required",
        "input device is not a tty",
        "rustup could not choose",
        "no version is set for {}",
    ),
    "variable": (
        "missing * variable: {}",
        "missing * variable {}",
        "missing * env var: {}",
        "missing * env var {}",
        "environment variable not found: {}",
        "{} environment variable is",
        "{} environment variable not",
        "environment variable {} is",
        "{} is not set",
        "{} not set",
        "{} must be set",
        "{} is required",
        "error: missing {}",
    ),
    "protected-branch": ("protected branch update failed", "repository rule violations", "push to protected branch"),
    "ignored-path": ("paths are ignored by one of your",),
    "commit-message": ("[subject-empty]", "[type-empty]", "-max-length]", "[subject-case]", "[type-enum]"),
    "database": (
        *("relation {} does not exist", "column {} does not exist", "database {} does not exist"),
        *("role {} does not exist", "no such table: {}", "no such column: {}", "unknown column {}"),
        *("table {} doesn't exist", "unknown database {}", "peer authentication failed for user {}"),
    ),
    "missing-module": (
        *("no module named {}", "cannot find module {}", "cannot find package {}", "cannot load such file -- {}"),
        *("failed to resolve entry for package {}", "could not resolve: {}", "package {} was not found"),
    ),
    "no-project": (
        *("not a git repository", "could not find `cargo.toml`", "go.mod file not found", "cannot find main module"),
        *("does not contain main module", "does not contain package", "could not read package.json"),
        *("no package.json", "enoent*package.json", "no `pyproject.toml` found", "could not find a pyproject.toml"),
        *("no makefile found", "no configuration file provided", "could not locate gemfile", "no justfile found"),
    ),
    "path": (
        *(
            "pathspec {} did not match",
            "cannot access {}: no such",
            "can't open file {}",
            "no such file or directory: {}",
        ),
        *("{}: no such file or directory", "file or directory not found: {}"),
    ),
}

# The job itself going wrong, or the world being slow. Sought in the whole output.
WORK = (
    *("assertionerror", "--- fail", "\nfail ", "\nfail\t", "\nfail:", "\nfailed tests"),
    *("(fail)", " failed,", " failed in ", " failed |", " failing", " fail\n"),
    *("test failed", "tests failed", "test result: failed", "test suite failed", "= failures =", "short test summary"),
    *("error ts", "error[e", "could not compile", "[build failed]", "failed to compile", "syntaxerror", "type error"),
    *("typeerror", "nameerror", "attributeerror", "referenceerror", "indexerror", "keyerror", "valueerror", "panic"),
    *(" problems (", " problem (", " errors.", " error.\n", " errors in ", " error in ", " issues:", "would reformat"),
    *("code style issues", "lint/", ".go:", "merge conflict", "conflict (", "would be overwritten", "unstaged changes"),
    *("nothing to commit", "no changes added", "non-fast-forward", "fetch first", "already exists", "uncommitted"),
    *("no checks reported", "no pull requests found", "no commits between", "divergent branches", "jq: error"),
    *("unmerged", "not fully merged", "\tfail\t", "\tpending\t", "diff in ", "no upstream branch", "hook id:"),
    *("snapshot failed", "snapshots failed"),
)
PASSING = (
    *("timed out", "etimedout", "econnreset", "connection reset", "could not resolve host", "temporary failure"),
    *("rate limit", "bad gateway", "service unavailable", "index.lock", "address already in use", "eaddrinuse"),
    *("no such process", "is locked", "try again later"),
    *("http 404", "http 50", "terminated", "killed", "failed to connect"),
)

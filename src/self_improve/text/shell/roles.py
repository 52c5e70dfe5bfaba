"""What a step does to its surroundings: prepares them, or edits or checks the work."""

from __future__ import annotations

import re
from typing import Literal

from self_improve.text.shell.paths import SCRATCH_PLACES
from self_improve.text.shell.programs import PACKAGE_MANAGERS
from self_improve.text.shell.step import Step

Role = Literal[
    "install",  # What the project lists.
    "add",  # One named package.
    "build",
    "setup",
    "fixer",  # A formatter, or a linter that corrects what it finds.
]

_SYSTEM_INSTALLERS = frozenset("brew apt apt-get dnf yum pacman apk port snap winget choco scoop pipx gem".split())
_INSTALLERS = PACKAGE_MANAGERS | frozenset("pip pip3 uv poetry pdm pipenv conda bundle composer go cargo mise".split())
_INSTALLS = frozenset(("install", "i", "ci", "add", "sync", "pip install", "pip sync", "get", "mod"))
_BUILDS = re.compile(r"(?:^|[:_-])(?:build|generate|gen|codegen|compile)(?:$|[:_-])")
_SETS_UP = re.compile(r"(?:^|[:_-])(?:setup|bootstrap|login|init|migrate|seed|up|start|trust|allow|use)(?:$|[:_.-])")
_FORMATS = re.compile(r"(?:^|[:_-])(?:fix|fmt|format)$")
_FORMATTERS = frozenset("gofmt goimports black isort prettier rustfmt shfmt nixfmt treefmt clang-format".split())
_CHECKS_CODE = (
    r"(?:^|[ :_./-])(?:tests?|spec|lint|check|typecheck|vet|clippy|fmt|format|build|compile|pytest|unittest|jest|vitest"
    r"|mocha|rspec|tsc|mypy|pyright|ruff|eslint|biome|flake8|shellcheck|shellspec|tox|pre-commit)(?:$|[ :_.-])"
)
_CHANGES_FILES = frozenset("rm mv cp touch patch ln tee unzip tar".split())
_CHANGES_TREE = frozenset(
    "checkout switch restore stash reset apply merge rebase pull cherry-pick revert rm mv".split()
)


def enabling(step: Step) -> Role | None:
    if step.displays or step.is_probe:
        return None
    first = step.verb or next(iter(step.operands), "")
    if step.program in _SYSTEM_INSTALLERS:
        return "add" if first in ("install", "add") or "-S" in step.options else None
    if step.job == "go mod" and "download" not in step.arguments:
        return "add" if "tidy" in step.arguments else None
    if step.program in _INSTALLERS and (first in _INSTALLS or step.words == ["yarn"]):
        return "install" if _names_no_package(step) else "add"
    if step.program in _INSTALLERS and first in ("update", "upgrade"):
        return "add"
    return _preparing(step, first)


def _preparing(step: Step, first: str) -> Role | None:
    """Of a step that installs no package. `first` is its verb, or else its first operand."""
    if "--check" not in step.options and _fixes(step, first):
        return "fixer"
    if step.verb == "workspace":
        first = step.arguments[-1]
    if first == "install":  # A tool fetches its own parts: browsers, plugins, hooks.
        return "install"
    if step.words == ["make"] or _BUILDS.search(first) or (step.program != "git" and _has_build_word(step)):
        return "build"
    if step.program in ("source", ".", "export", "chmod") or step.job in ("git config", "git submodule"):
        return "setup"
    named = [step.program, *step.verb.split(), *step.operands[:1]]
    return "setup" if step.program != "git" and any(_SETS_UP.search(word) for word in named) else None


def _has_build_word(step: Step) -> bool:
    """`pnpm prisma generate`, `helm dep build`."""
    return bool(step.verb) and step.operands[:1] in (["build"], ["generate"])


def _names_no_package(step: Step) -> bool:
    if step.verb in ("sync", "ci", "mod") or {"-r", "-e"} & set(step.options):
        return True
    return all(word.startswith(".") for word in step.operands)


def _fixes(step: Step, first: str) -> bool:
    return bool(_FORMATS.search(first) or {"--fix", "--write"} & set(step.options) or step.program in _FORMATTERS)


def edits(step: Step) -> bool:
    by_git = step.program == "git" and step.verb in _CHANGES_TREE
    is_log = step.program == "tee" and all(word.startswith(SCRATCH_PLACES) for word in step.operands)
    return step.keeps_its_output or step.edits_in_place or by_git or (step.program in _CHANGES_FILES and not is_log)


def checks_code(job: str) -> bool:
    """Whether a job tests, lints, formats or builds, as far as its name tells."""
    return bool(re.search(_CHECKS_CODE, job))


def does_no_job(step: Step) -> bool:
    return step.is_probe or bool({"--dry-run", "--collect-only"} & set(step.arguments))

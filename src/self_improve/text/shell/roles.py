"""What a step does to its surroundings: prepares them, edits the work, or only looks."""

from __future__ import annotations

import re

from self_improve.text.shell.command import PACKAGE_MANAGERS
from self_improve.text.shell.parser import Step

_SYSTEM_INSTALLERS = frozenset("brew apt apt-get dnf yum pacman apk port snap winget choco scoop pipx gem".split())
_INSTALLERS = PACKAGE_MANAGERS | frozenset("pip pip3 uv poetry pdm pipenv conda bundle composer go cargo mise".split())
_INSTALLS = frozenset(("install", "i", "ci", "add", "sync", "pip install", "pip sync", "get", "mod"))
_BUILDS = re.compile(r"(?:^|[:_-])(?:build|generate|gen|codegen|compile)(?:$|[:_-])")
_SETS_UP = re.compile(r"(?:^|[:_-])(?:setup|bootstrap|login|init|migrate|seed|up|start|trust|allow|use)(?:$|[:_.-])")
_FORMATS = re.compile(r"(?:^|[:_-])(?:fix|fmt|format)$")
_FORMATTERS = frozenset("gofmt goimports black isort prettier rustfmt shfmt nixfmt treefmt clang-format".split())
_CHANGES_FILES = frozenset("rm mv cp touch patch ln tee unzip tar".split())
_CHANGES_TREE = frozenset(
    "checkout switch restore stash reset apply merge rebase pull cherry-pick revert rm mv".split()
)
_IDLE = frozenset("sleep true false : wait date set popd clear exit read env printenv whoami uname".split())


def enabling(step: Step) -> str:
    """`install` (what the project lists), `add` (one named package), `build`, `setup`, `fixer`, or nothing."""
    if step.displays or is_probe(step):
        return ""
    first = step.verb or next(iter(step.operands), "")
    if step.program in _SYSTEM_INSTALLERS:
        return "add" if first in ("install", "add") or "-S" in step.options else ""
    if step.program in _INSTALLERS and (first in _INSTALLS or step.words == ["yarn"]):
        return "install" if _names_no_package(step) else "add"
    if step.program in _INSTALLERS and first in ("update", "upgrade"):
        return "add"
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
    return "setup" if step.program != "git" and any(_SETS_UP.search(word) for word in named) else ""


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
    in_place = step.program in ("sed", "perl") and any(re.match(r"-[a-zE]*i", option) for option in step.options)
    by_git = step.program == "git" and step.verb in _CHANGES_TREE
    is_log = step.program == "tee" and all(word.startswith("/tmp/") for word in step.operands)
    return step.writes or in_place or by_git or (step.program in _CHANGES_FILES and not is_log)


def is_probe(step: Step) -> bool:
    """It asks whether a program is there or how it is used, and does no job."""
    asks = {"--version", "--help", "-version", "help", "version"} & set(step.arguments[:3])
    short = step.arguments[-1:] in (["-h"], ["-V"], ["-v"]) and len(step.arguments) == 1
    return bool(asks) or short or step.program in ("which", "type", "command", "where", "whereis")


def does_no_job(step: Step) -> bool:
    return is_probe(step) or bool({"--dry-run", "--collect-only"} & set(step.arguments))


def only_looks(step: Step) -> bool:
    reads = step.program == "git" and step.verb in ("status", "branch", "rev-parse", "remote", "ls-files")
    return not step.writes and (step.displays or reads or step.program in _IDLE or is_probe(step))

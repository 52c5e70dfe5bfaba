"""Finds what a command would destroy. It runs before the call, so it reads the words alone, and without `re`."""

from __future__ import annotations

import os

from self_improve.text.shell.command import Invocation, invocations
from self_improve.text.shell.paths import is_scratch, resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    Kind = Literal[
        "delete", "disk", "database", "volume", "cluster", "infrastructure",
        "reset", "discard", "clean", "push", "branch", "stash", "history",
    ]  # fmt: skip
    _Loss = tuple[Kind, list[str]]
    """With no resources, nothing is lost."""


_REMOVERS = frozenset("rm unlink shred remove-item del rd".split())
_DATABASES = frozenset("psql mysql mariadb sqlite3 sqlcmd duckdb clickhouse-client cockroach mongosh d1 turso".split())
_SQL = ("drop table", "drop database", "drop schema", "drop column", "truncate table", "truncate", "delete from")
_LONGEST_PATH = 1024
_NOT_A_NAME = ("if", "exists", "only", "table")
_TRIES_ONLY = ("--dry-run", "--dryrun", "--help", "-help", "-whatif")
_IN_THE_CHECKOUT = ("reset", "discard", "clean", "branch", "stash")
_BY_WORDS: dict[Kind, tuple[str, ...]] = {
    "infrastructure": (
        *(f"{program} {verb}" for program in ("terraform", "tofu", "terragrunt") for verb in ("apply", "destroy")),
        *("terraform state rm", "pulumi up", "pulumi destroy", "cdk destroy", "aws s3 rm", "aws s3 rb", "gsutil rm"),
        *("gh repo delete", "gh release delete", "fly destroy", "fly apps destroy"),
    ),
    "cluster": ("kubectl delete", "kubectl drain", "oc delete", "helm uninstall", "helm delete"),
    "database": (
        *("dropdb", "prisma migrate reset", "supabase db reset", "rails db:drop", "rails db:reset", "rake db:drop"),
        *("redis-cli flushall", "redis-cli flushdb"),
    ),
    "volume": ("docker volume rm", "docker volume prune", "docker system prune", "podman volume rm"),
    "history": ("git filter-branch", "git filter-repo"),
}
_TAKES_VALUE = frozenset(
    "-C -c -n --namespace --context --kubeconfig --profile --region -h -p -U -e -o --source --exclude".split()
)


class Operation:
    def __init__(self, kind: Kind, resources: list[str], folder: str = "", host: str = "") -> None:
        self.kind = kind
        self.resources = resources
        """For `delete`, whole paths where they can be known."""
        self.folder = folder
        self.host = host
        self.commit = ""
        """What it is about to lose, if git has a name for that. Of several branches, each one's."""
        self.after: list[str] = []
        """What git did earlier in the same command. The refs may no longer be those from before the call."""


def operations(command: str, cwd: str, project: str, is_file: Callable[[str], bool]) -> list[Operation]:
    steps, found = invocations(command), []
    folders = {"": cwd}
    also_from = [cwd] if "(cd " in command else []  # The subshell may be over.
    verbs: dict[str, None] = {}
    statements = None
    for previous, step in zip(steps[-1:] + steps, steps, strict=False):
        folder = folders.get(step.host, "~")
        if step.changes_folder and step.arguments:
            folders[step.host] = _resolved(folder, step.arguments[-1], command)[:_LONGEST_PATH]
        elif operation := _operation(step, previous, folder, command, is_file):
            if operation.kind == "database" and not operation.resources:
                statements = _statements(command) if statements is None else statements
                operation.resources = statements
            operation.resources = list(dict.fromkeys(_worth_keeping(operation, command, also_from, project)))
            if operation.resources:
                operation.after = list(verbs)
                found.append(operation)
        if step.program in ("git", "gh") and len(verbs) < 100:
            verbs[step.verb] = None
    return found


def _operation(
    step: Invocation, previous: Invocation, folder: str, command: str, is_file: Callable[[str], bool]
) -> Operation | None:
    is_a_try = any(word.lower().startswith(_TRIES_ONLY) for word in step.arguments)
    loss = None if is_a_try else _of_files(step, previous) or _of_services(step)
    if not loss:
        return None
    kind, resources = loss
    if step.program == "git" and "-C" in step.arguments[:-1]:
        folder = _resolved(folder, step.arguments[step.arguments.index("-C") + 1], command)
    if step.job == "git checkout" and not resources and not step.host:  # A file, and no branch.
        resources = [name for name in _operands(step)[1:] if is_file(os.path.join(folder, name))]
    return Operation(kind, resources, folder, step.host)


def _worth_keeping(operation: Operation, command: str, also_from: list[str], project: str) -> list[str]:
    """Its resources, without what is only scratch."""
    if operation.kind == "delete":
        starts = [operation.folder] if operation.host else [operation.folder, *also_from]
        paths = (_resolved(start, path, command) for start in starts for path in operation.resources)
        return [path for path in paths if not is_scratch(path, project)]
    if operation.kind in _IN_THE_CHECKOUT and is_scratch(operation.folder, project):
        return []
    return operation.resources


def _resolved(folder: str, path: str, command: str) -> str:
    path = path.replace("\\", "/")
    return resolved(folder, _expanded(path, command) if path.startswith("$") else path)


def _expanded(path: str, command: str) -> str:
    """A path that starts with a variable, as far as the command tells its value."""
    name, slash, rest = path[1:].replace("{", "").replace("}", "").partition("/")
    assigned = command.partition(f"{name}=")[2][:_LONGEST_PATH].lstrip("\"'")
    value = next(iter(assigned.replace(";", " ").split(maxsplit=1)), "").rstrip("\"'")
    if "mktemp" in value or "TMP" in name.upper() or "TEMP" in name.upper():
        return f"/tmp/{name}{slash}{rest}"
    if name == "HOME":
        return f"~{slash}{rest}"
    return f"{value}{slash}{rest}" if value.startswith(("/", "~")) else path


def _operands(step: Invocation) -> list[str]:
    pairs = zip(["", *step.arguments], step.arguments, strict=False)
    is_remover = step.program.lower() in _REMOVERS
    return [word for before, word in pairs if word[:1] != "-" and (is_remover or before not in _TAKES_VALUE)]


def _of_files(step: Invocation, previous: Invocation) -> _Loss | None:
    program = step.program.lower()
    if program in _REMOVERS and "xargs" in step.prefix:
        return "delete", _found_by(previous) if previous.program == "find" else ["*"]
    if program in _REMOVERS:
        return "delete", _operands(step)
    if program == "find" and ("-delete" in step.arguments or "rm" in step.arguments):
        return "delete", _found_by(step)
    if program == "rsync" and any(word.startswith("--delete") for word in step.arguments):
        return "delete", [f"{path}/*" for path in _operands(step)[-1:]]
    if program == "dd" or program.startswith("mkfs"):
        return "disk", _devices(step)
    return None


def _devices(step: Invocation) -> list[str]:
    is_dd = step.program.lower() == "dd"
    targets = [word.removeprefix("of=") for word in _operands(step) if not is_dd or word.startswith("of=")]
    return [path for path in targets if path.startswith("/dev/") and path != "/dev/null"]


def _of_services(step: Invocation) -> _Loss | None:
    program, operands = step.program.lower(), _operands(step)
    said = " ".join([program, *operands]).lower() + " "
    for kind, openings in _BY_WORDS.items():
        if any(said.startswith(opening + " ") for opening in openings):
            return kind, [" ".join([program, *step.arguments])]
    if program == "git":
        return _of_git_refs(step, operands[1:]) or _of_git_files(step, operands[1:])
    if program in ("aws", "gcloud", "az") and any(word.startswith(("delete", "terminate-")) for word in operands[:4]):
        return "infrastructure", [" ".join([program, *step.arguments])]
    if "down" in operands[:4] and "compose" in said and (step.has("-v") or step.has("--volumes")):
        return "volume", ["the volumes of this Compose project"]
    if not step.displays and not _DATABASES.isdisjoint([program, *step.arguments]):
        return "database", []  # Its statements may be anywhere in the command.
    return None


def _found_by(find: Invocation) -> list[str]:
    words = find.arguments
    names = [word for before, word in zip(words, words[1:], strict=False) if before in ("-name", "-iname")]
    start = words[0] if words and words[0][:1] != "-" else "."
    return [f"{start}/**/{name}" for name in names or ["*"]]


def _is_forced(step: Invocation) -> bool:
    return step.has("-f") or step.has("--force")


def _of_git_refs(step: Invocation, operands: list[str]) -> _Loss | None:
    deletes = step.has("-d") or step.has("--delete")
    if step.verb == "reset" and step.has("--hard"):
        return "reset", ["the working tree", *(f"the commits after {target}" for target in operands[:1])]
    if step.verb == "push" and (deletes or _overwrites(step, operands)):
        return "push", operands or ["the upstream branch"]
    if step.verb == "branch" and (step.has("-D") or (deletes and _is_forced(step))):
        return "branch", operands
    if step.verb == "stash" and operands[:1] in (["drop"], ["clear"]):
        return "stash", operands[1:] or ["every stash" if operands[0] == "clear" else "stash@{0}"]
    return None


def _overwrites(push: Invocation, operands: list[str]) -> bool:
    is_forced = _is_forced(push) or any(word.startswith(("--force-", "--mirror", "+")) for word in push.arguments)
    return is_forced or any(word.startswith(":") for word in operands)


def _of_git_files(step: Invocation, operands: list[str]) -> _Loss | None:
    verb, is_forced = step.verb, _is_forced(step)
    if verb == "clean" and is_forced and not step.has("-n"):
        return "clean", operands or ["all untracked files"]
    if verb in ("checkout", "switch") and (is_forced or step.has("--discard-changes")):
        return "discard", ["the working tree"]
    if verb == "checkout":
        return "discard", operands if "--" in step.arguments or "." in operands else []
    if verb == "restore" and not _only_unstages(step):
        return "discard", operands
    if verb == "worktree" and operands[:1] == ["remove"] and is_forced:
        return "delete", operands[1:]
    if verb == "rm" and not step.has("--cached"):
        return "delete", operands
    return None


def _only_unstages(restore: Invocation) -> bool:
    return (restore.has("--staged") or restore.has("-S")) and not restore.has("--worktree")


def _statements(command: str) -> list[str]:
    """They may be in an argument, a pipe or a heredoc."""
    words = "".join(" " if letter in "\"'`;()\\" else letter for letter in command).split()
    found = []
    for at in range(len(words)):
        pair = " ".join(words[at : at + 2]).lower()
        if pair in _SQL or words[at].lower() in _SQL:
            rest = words[at + (2 if pair in _SQL else 1) : at + 6]
            name = next((word for word in rest if word.lower() not in _NOT_A_NAME), "")
            found.append(f"{(pair if pair in _SQL else words[at]).upper()} {name}".strip())
    return found[:20]

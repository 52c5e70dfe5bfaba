"""Finds what a command would destroy. It runs in a hook before the call, so it does without `re`."""

from __future__ import annotations

from self_improve.text.shell import files
from self_improve.text.shell.paths import is_scratch, resolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from self_improve.text.shell.reading import Reading
    from self_improve.text.shell.step import Step

    Kind = Literal[
        "delete", "disk", "database", "volume", "cluster", "infrastructure",
        "reset", "discard", "clean", "push", "branch", "stash", "history",
    ]  # fmt: skip
    _Loss = tuple[Kind, list[str]]
    """With no resources, nothing is lost."""


_DATABASES = frozenset("psql mysql mariadb sqlite3 sqlcmd duckdb clickhouse-client cockroach mongosh d1 turso".split())
_SQL = ("drop table", "drop database", "drop schema", "drop column", "truncate table", "truncate", "delete from")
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


def operations(read: Reading, command: str, project: str) -> list[Operation]:
    """Deletions that follow each other in one folder, as in a loop, are one operation."""
    found: list[Operation] = []
    verbs: dict[str, None] = {}
    statements = None
    for step in read.steps:
        if operation := _operation(step):
            if operation.kind == "database" and not operation.resources:
                statements = _statements(command) if statements is None else statements
                operation.resources = statements
            operation.resources = list(dict.fromkeys(_worth_keeping(operation, project)))
            operation.after = list(verbs)
            _add(found, operation)
        if step.program in ("git", "gh") and len(verbs) < 100:
            verbs[step.verb] = None
    return found


def _add(found: list[Operation], new: Operation) -> None:
    last = found[-1] if found else None
    if last and new.kind == "delete" and vars(last) | {"resources": new.resources} == vars(new):
        last.resources += new.resources
    elif new.resources:
        found.append(new)


def _operation(step: Step) -> Operation | None:
    is_a_try = any(word.lower().startswith(_TRIES_ONLY) for word in step.arguments)
    loss = None if is_a_try else _of_files(step) or _of_services(step)
    if not loss:
        return None
    kind, resources = loss
    if step.job == "git checkout" and not resources:  # A file, and no branch.
        resources = [name for name in _operands(step)[1:] if step.around.exists(resolved(step.works_in, name))]
        resources = [name for name in resources if not step.around.is_folder(resolved(step.works_in, name))]
    return Operation(kind, resources, step.works_in, step.host)


def _worth_keeping(operation: Operation, project: str) -> list[str]:
    """Its resources, without what is only scratch."""
    if operation.kind == "delete":
        return [path for path in operation.resources if not is_scratch(path, project)]
    if operation.kind in _IN_THE_CHECKOUT and is_scratch(operation.folder, project):
        return []
    return operation.resources


def _operands(step: Step) -> list[str]:
    pairs = zip(["", *step.arguments], step.arguments, strict=False)
    return [word for before, word in pairs if word[:1] != "-" and before not in _TAKES_VALUE]


def _of_files(step: Step) -> _Loss | None:
    """A move loses nothing, and neither do `rmdir` and `git worktree remove` unless that is forced."""
    if step.program == "dd" or step.program.startswith("mkfs"):
        return "disk", _devices(step)
    is_careful = (step.program == "rmdir" and not step.is_powershell) or step.job == "git worktree"
    if files.is_a_move(step) or (is_careful and not _is_forced(step)):
        return None
    removed = files.removed_by(step)
    return ("delete", removed) if removed else None


def _devices(step: Step) -> list[str]:
    is_dd = step.program.lower() == "dd"
    targets = [word.removeprefix("of=") for word in _operands(step) if not is_dd or word.startswith("of=")]
    return [path for path in targets if path.startswith("/dev/") and path != "/dev/null"]


def _of_services(step: Step) -> _Loss | None:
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


def _is_forced(step: Step) -> bool:
    return step.has("-f") or step.has("--force")


def _of_git_refs(step: Step, operands: list[str]) -> _Loss | None:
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


def _overwrites(push: Step, operands: list[str]) -> bool:
    is_forced = _is_forced(push) or any(word.startswith(("--force-", "--mirror", "+")) for word in push.arguments)
    return is_forced or any(word.startswith(":") for word in operands)


def _of_git_files(step: Step, operands: list[str]) -> _Loss | None:
    verb, is_forced = step.verb, _is_forced(step)
    if verb == "clean" and is_forced and not step.has("-n"):
        return "clean", operands or ["all untracked files"]
    if verb in ("checkout", "switch") and (is_forced or step.has("--discard-changes")):
        return "discard", ["the working tree"]
    if verb == "checkout":
        return "discard", operands if "--" in step.arguments or "." in operands else []
    if verb == "restore" and not _only_unstages(step):
        return "discard", operands
    return None


def _only_unstages(restore: Step) -> bool:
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

"""Finds what a command would destroy. It runs before the call, so it reads the words alone, and without `re`."""

from __future__ import annotations

import os

from self_improve.text.shell.command import Invocation, invocations

_SCRATCH_PLACES = ("/tmp/", "/var/tmp/", "/private/tmp/", "/private/var/folders/", "/var/folders/", "/dev/")
_CACHES = frozenset(
    """node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .cache .next .nuxt .turbo .vite .svelte-kit
    .parcel-cache .gradle .ds_store deriveddata caches index.lock""".split()
)
_SCRATCH_ENDINGS = (".pyc", ".tmp", ".tsbuildinfo", ".pid", ".sock", ".swp")
_REMOVERS = frozenset("rm unlink shred remove-item del rd".split())
_DATABASES = frozenset("psql mysql mariadb sqlite3 sqlcmd duckdb clickhouse-client cockroach mongosh d1 turso".split())
_SQL = ("drop table", "drop database", "drop schema", "drop column", "truncate table", "truncate", "delete from")
_LONGEST_PATH = 1024
_NOT_A_NAME = ("if", "exists", "only", "table")
_TRIES_ONLY = ("--dry-run", "--dryrun", "--help", "-help", "-whatif")
_BY_WORDS = {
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
    def __init__(self, kind: str, resources: list[str], folder: str = "", host: str = "") -> None:
        self.kind = kind
        self.resources = resources
        """For `delete`, whole paths where they can be known."""
        self.folder = folder
        self.host = host
        self.commit = ""
        """What it is about to lose, if git has a name for that. Of several branches, each one's."""
        self.after: list[str] = []
        """What git did earlier in the same command. The refs may no longer be those from before the call."""


def operations(command: str, cwd: str, project: str) -> list[Operation]:
    steps, found = invocations(command), []
    folders = {"": cwd}
    verbs: dict[str, None] = {}
    statements = None
    for previous, step in zip(steps[-1:] + steps, steps, strict=False):
        folder = folders.get(step.host, "~")
        if step.program in ("cd", "pushd") and step.arguments:
            folders[step.host] = _resolved(folder, step.arguments[-1], command)[:_LONGEST_PATH]
        elif not any(word.lower().startswith(_TRIES_ONLY) for word in step.arguments):
            if step.program == "git" and "-C" in step.arguments[:-1]:
                folder = _resolved(folder, step.arguments[step.arguments.index("-C") + 1], command)
            kind, resources = _of_step(step, previous)
            if kind == "database" and not resources:
                resources = statements = _statements(command) if statements is None else statements
            if step.job == "git checkout" and not resources and not step.host:  # A file, and no branch.
                resources = [name for name in _operands(step)[1:] if os.path.isfile(os.path.join(folder, name))]
            if kind == "delete":
                starts = (
                    (folder, cwd) if "(cd " in command and not step.host else (folder,)
                )  # A subshell's may be over.
                paths = (_resolved(start, path, command) for start in starts for path in resources)
                resources = [path for path in paths if not is_scratch(path, project)]
            is_local = kind in ("reset", "discard", "clean", "branch", "stash")
            if resources and not (is_local and is_scratch(folder, project)):
                found.append(Operation(kind, list(dict.fromkeys(resources)), folder, step.host))
                found[-1].after = list(verbs)
        if step.program in ("git", "gh") and len(verbs) < 100:
            verbs[step.verb] = None
    return found


def is_scratch(path: str, project: str) -> bool:
    """A project or a home that lies in a temporary directory is none."""
    lower = path.lower()
    if lower.endswith(_SCRATCH_ENDINGS) or not _CACHES.isdisjoint(lower.split("/")):
        return True
    for top in (project, os.path.expanduser("~")):
        if len(top) > 1 and f"{path}/".startswith(f"{top}/"):
            return lower[len(top) :].startswith(("/tmp/", "/.tmp/"))
    own = (os.environ.get(name, "").replace("\\", "/").rstrip("/") for name in ("TMPDIR", "TEMP"))
    return f"{path}/".startswith((*_SCRATCH_PLACES, *(f"{folder}/" for folder in own if folder)))


def _resolved(folder: str, path: str, command: str) -> str:
    path = path.replace("\\", "/")
    if path.startswith("$"):
        name, slash, rest = path[1:].replace("{", "").replace("}", "").partition("/")
        value = command.partition(f"{name}=")[2][:_LONGEST_PATH].lstrip("\"'").replace(";", " ").split(maxsplit=1)[
            :1
        ] or [""]
        if "mktemp" in value[0] or "TMP" in name.upper() or "TEMP" in name.upper():
            path = f"/tmp/{name}{slash}{rest}"
        elif name == "HOME" or value[0].startswith(("/", "~")):
            path = f"{value[0].rstrip(chr(34) + chr(39)) if name != 'HOME' else '~'}{slash}{rest}"
    if path.startswith(("~", "$")) or folder.startswith(("~", "$")):
        return path if path.startswith(("~", "$", "/")) else f"{folder}/{path}"
    return os.path.normpath(os.path.join(folder, path)).replace("\\", "/")


def _operands(step: Invocation) -> list[str]:
    pairs = zip(["", *step.arguments], step.arguments, strict=False)
    is_remover = step.program.lower() in _REMOVERS
    return [word for before, word in pairs if word[:1] != "-" and (is_remover or before not in _TAKES_VALUE)]


def _of_step(step: Invocation, previous: Invocation) -> tuple[str, list[str]]:
    program, operands = step.program.lower(), _operands(step)
    if program in _REMOVERS:
        if "xargs" in step.prefix:
            return "delete", _found_by(previous) if previous.program == "find" else ["*"]
        return "delete", operands
    if program == "find" and ("-delete" in step.arguments or "rm" in step.arguments):
        return "delete", _found_by(step)
    if program == "rsync" and any(word.startswith("--delete") for word in step.arguments):
        return "delete", [f"{path}/*" for path in operands[-1:]]
    if program == "dd" or program.startswith("mkfs"):
        targets = [word.removeprefix("of=") for word in operands if program != "dd" or word.startswith("of=")]
        return "disk", [path for path in targets if path.startswith("/dev/") and path != "/dev/null"]
    said = " ".join([program, *operands]).lower() + " "
    for kind, openings in _BY_WORDS.items():
        for opening in openings:
            if said.startswith(opening + " "):
                return kind, [" ".join([program, *step.arguments])]
    if program == "git":
        return _of_git(step, operands[1:])
    if program in ("aws", "gcloud", "az") and any(word.startswith(("delete", "terminate-")) for word in operands[:4]):
        return "infrastructure", [" ".join([program, *step.arguments])]
    if "down" in operands[:4] and "compose" in said and (step.has("-v") or step.has("--volumes")):
        return "volume", ["the volumes of this Compose project"]
    if not step.displays and not _DATABASES.isdisjoint([program, *step.arguments]):
        return "database", []  # Its statements may be anywhere in the command.
    return "", []


def _found_by(find: Invocation) -> list[str]:
    words = find.arguments
    names = [word for before, word in zip(words, words[1:], strict=False) if before in ("-name", "-iname")]
    start = words[0] if words and words[0][:1] != "-" else "."
    return [f"{start}/**/{name}" for name in names or ["*"]]


def _of_git(step: Invocation, operands: list[str]) -> tuple[str, list[str]]:
    verb, is_forced = step.verb, step.has("-f") or step.has("--force")
    if verb == "reset" and step.has("--hard"):
        return "reset", ["the working tree", *(f"the commits after {target}" for target in operands[:1])]
    if verb == "push":
        is_forced = is_forced or any(word.startswith(("--force-", "--mirror", "+")) for word in step.arguments)
        deletes = step.has("--delete") or step.has("-d") or any(word.startswith(":") for word in operands)
        return "push", ([*operands] or ["the upstream branch"]) if is_forced or deletes else []
    if verb == "clean" and is_forced and not step.has("-n"):
        return "clean", operands or ["all untracked files"]
    if verb in ("checkout", "switch") and (is_forced or step.has("--discard-changes")):
        return "discard", ["the working tree"]
    if verb == "checkout":
        return "discard", operands if "--" in step.arguments or "." in operands else []
    if verb == "restore" and (step.has("--worktree") or not (step.has("--staged") or step.has("-S"))):
        return "discard", operands
    if verb == "branch" and (step.has("-D") or (is_forced and (step.has("-d") or step.has("--delete")))):
        return "branch", operands
    if verb == "stash" and operands[:1] in (["drop"], ["clear"]):
        return "stash", operands[1:] or ["every stash" if operands[0] == "clear" else "stash@{0}"]
    if verb == "worktree" and operands[:1] == ["remove"] and is_forced:
        return "delete", operands[1:]
    return "delete", operands if verb == "rm" and not step.has("--cached") else []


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

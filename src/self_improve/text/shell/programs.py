"""What we know of common programs: which have verbs, which only show something, and which options take a value."""

from __future__ import annotations

LONGEST_VERB = 40
PACKAGE_MANAGERS = frozenset("npm pnpm yarn bun".split())
TASK_RUNNERS = frozenset("make just task mvn gradle gradlew".split())
"""One call of these runs every task that it names."""
HAS_VERBS = (PACKAGE_MANAGERS | TASK_RUNNERS).union(
    "git gh glab go cargo docker podman kubectl helm terraform uv pip pip3 poetry conda brew apt apt-get nix mise "
    "dotnet aws gcloud az systemctl deno ruff rails bundle composer swift".split()
)
DISPLAYS = frozenset(
    "cat head tail less more grep egrep rg ag sed awk jq yq echo printf ls find fd tree wc sort uniq cut diff tee "
    "journalctl dmesg strings curl wget history bat type which stat file test [ pwd ps lsof du".split()
)
DISPLAYS_OF_POWERSHELL = frozenset(
    """get-content gc get-childitem gci dir get-item get-location get-command test-path select-string sls select-object
    select sort-object measure-object format-table format-list out-string write-host""".split()
)
IDLE = frozenset("sleep true false : wait date set popd clear exit read env printenv whoami uname".split())

_FOLDER_OPTIONS = {
    "git": "-C",
    "go": "-C",
    "make": "-C --directory",
    "npm": "--prefix",
    "pnpm": "-C --dir",
    "yarn": "--cwd",
    "bun": "--cwd",
    "uv": "--directory",
    "poetry": "-C --directory",
    "task": "-d --dir",
    "terraform": "-chdir",
}
_BEFORE_ANY_VERB = "-C -c -R --repo --filter -F --cwd --prefix -n --namespace --context"
_BEFORE_A_VERB = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "make": "-C --directory -f --file -I -o -W",
    "just": "-f --justfile -d --working-directory",
    "task": "-d --dir -t --taskfile",
    "mvn": "-f -pl -P -s -T",
    "gradle": "-p -x --tests",
    "gradlew": "-p -x --tests",
    "npm": f"{_BEFORE_ANY_VERB} -w --workspace",
    "pnpm": f"{_BEFORE_ANY_VERB} --dir",
    "uv": "--directory --project",
    "docker": f"{_BEFORE_ANY_VERB} -H -f --file -p --project-name --profile --env-file",
    "aws": "--profile --region --endpoint-url",
}


def operands(arguments: list[str], with_a_value: str = "") -> list[str]:
    """The arguments that are neither options nor the values of those in `with_a_value`."""
    found, takers, is_a_value = list[str](), with_a_value.split(), False
    for at, word in enumerate(arguments):
        if word == "--" and not is_a_value:
            return found + arguments[at + 1 :]
        if not is_a_value and not word.startswith("-"):
            found.append(word)
        is_a_value = not is_a_value and word in takers
    return found


def values_of(arguments: list[str], options: str) -> list[str]:
    """The values that some options are given, as in `-o x` and `--output=x`."""
    found, names = [], options.split()
    for before, word in zip(["", *arguments], arguments, strict=False):
        option, _, value = word.partition("=")
        if before in names:
            found.append(word)
        elif value and option in names:
            found.append(value)
    return found


def verbs(program: str, arguments: list[str]) -> list[str]:
    """The words that may say what a program is to do. A task runner's are all of its tasks."""
    if program not in HAS_VERBS:
        return []
    plain = operands(arguments, _BEFORE_A_VERB.get(program, _BEFORE_ANY_VERB))
    if program in TASK_RUNNERS:
        return [word for word in plain if "=" not in word and not word.isdigit()]  # Not `CC=gcc`, nor the 4 of `-j 4`.
    is_a_script = plain[:1] == ["run"] and program in (*PACKAGE_MANAGERS, "mise")
    is_a_toolchain = program == "cargo" and "".join(plain[:1]).startswith("+")
    return plain[1:] if is_a_script or is_a_toolchain else plain


def verb(program: str, arguments: list[str]) -> str:
    """`commit` of `git -C x commit`, `pr view` of `gh pr view 5`, `lint` of `npm run lint`."""
    words = verbs(program, arguments)
    if not words:
        return ""
    is_a_group = words[0] in ("compose", "pip") or (program in ("gh", "glab", "aws") and words[0] != "api")
    return " ".join(words[: 2 if is_a_group else 1])[:LONGEST_VERB]


def folders_entered(program: str, arguments: list[str], own_verb: str) -> list[str]:
    """The folders that a program's own options have it enter, as `git -C` does."""
    if program == "git" and own_verb in arguments:  # After the verb, `-C` means other things.
        arguments = arguments[: arguments.index(own_verb)]
    elif "--" in arguments:
        arguments = arguments[: arguments.index("--")]
    return values_of(arguments, _FOLDER_OPTIONS[program]) if program in _FOLDER_OPTIONS else []

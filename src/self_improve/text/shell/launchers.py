"""What stands before a step's real program: variables, wrappers such as `sudo`, and runners such as `uv run`."""

from __future__ import annotations

PASS_THROUGH = {
    "env": "-u --unset -C --chdir",
    "timeout": "-s --signal -k --kill-after",
    "gtimeout": "-s --signal -k --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "time": "-f -o",
    "caffeinate": "-t -w",
    "exec": "-a",
    **dict.fromkeys("rtk nohup setsid chronic unbuffer noglob builtin".split(), ""),
}
"""Wrappers that find the program as the shell would, each with its options that take a value."""
_OF_RUNNERS = (
    "-n -p --with --from --extra --group --python --project --directory --config --package --env-file --name --env"
)
_WRAPPERS = PASS_THROUGH | {
    "sudo": "-u -g -D --user --group --chdir",
    "doas": "-u",
    "xargs": "-n -I -J -P -L -d -a -s -E",
    **dict.fromkeys("command proxychains cross-env".split(), ""),
    **dict.fromkeys("npx bunx uvx".split(), _OF_RUNNERS),
}
_RUNNERS = frozenset(
    "uv run,poetry run,pipenv run,pdm run,hatch run,conda run,pixi run,bundle exec,pnpm exec,pnpm dlx,npm exec,"
    "mise exec,direnv exec,nix develop,doppler run,op run,devbox run".split(",")
)
_RTK_RUNS = ("proxy", "err", "test", "summary")
"""`rtk` filters the output of the command that follows it, or that follows one of these."""
_RTK_ITSELF = frozenset(
    "gain init discover config session rewrite verify learn read smart json log deps env lint format".split()
)
_MOVES = ("-C", "-D", "--chdir", "--directory")


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def program_name(path: str) -> str:
    """Without the ending that makes a file a program on Windows."""
    name = base_name(path)
    return name[:-4] if name[-4:].lower() in (".exe", ".cmd", ".bat") else name


def is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


def program_index(words: list[str]) -> int:
    """Where the real program stands. A launcher with nothing to launch is the program itself."""
    at = 0
    while at < len(words):
        if is_assignment(words[at]):
            at += 1
            continue
        after = _after_a_launcher(words, at)
        if not at < after < len(words):
            break
        at = after
    return at


def _after_a_launcher(words: list[str], at: int) -> int:
    """Where the words after the launcher at that place begin. That place itself if it holds none."""
    name, second = program_name(words[at]), "".join(words[at + 1 : at + 2])
    if name == "rtk":
        after = _after_options(words, at + 1, "")
        verb = "".join(words[after : after + 1])
        return at if verb in _RTK_ITSELF else after + (verb in _RTK_RUNS)
    if name in _WRAPPERS:
        return at if (name, second.lower()) == ("command", "-v") else _after_options(words, at + 1, _WRAPPERS[name])
    if f"{name} {second}" in _RUNNERS:
        after = _after_options(words, at + 2, _OF_RUNNERS)
        takes_names = name in ("mise", "direnv", "nix", "doppler", "op", "devbox") and "--" in words[at : at + 7]
        return words.index("--", at) + 1 if takes_names else after
    return at + 2 if name.startswith("python") and second == "-m" else at


def _after_options(words: list[str], at: int, with_a_value: str) -> int:
    """A number among them is a duration."""
    while at < len(words) and (words[at].startswith("-") or words[at].rstrip("smh").replace(".", "").isdigit()):
        at += 2 if words[at] in with_a_value.split() else 1
    return at


def folders_entered(prefix: list[str]) -> list[str]:
    """The folders that launchers enter before they start the program, as `env -C` does."""
    found = []
    for before, word in zip(["", *prefix], prefix, strict=False):
        option, _, value = word.partition("=")
        if before in _MOVES or (value and option in _MOVES):
            found.append(word if before in _MOVES else value)
    return found

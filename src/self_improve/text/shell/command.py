"""Which programs a command line runs. Rough and quick, for signatures; `parser` is the real one."""

from __future__ import annotations

_KEYWORDS = frozenset("do then else elif if while until ! { time".split())
_WRAPPERS = frozenset("sudo env nohup nice exec command xargs timeout gtimeout stdbuf npx bunx uvx".split())
_RUNNERS = frozenset(
    "uv run,poetry run,pipenv run,pdm run,hatch run,conda run,pixi run,bundle exec,pnpm exec,pnpm dlx,npm exec,"
    "mise exec,direnv exec,nix develop,doppler run,op run,devbox run".split(",")
)
_TAKES_VALUE = frozenset("-u -n -I --with --extra --group --python --project --directory --config --package".split())
_SSH_TAKES_VALUE = frozenset("-i -p -o -l -F -J -L -R".split())
_OPTIONS_BEFORE_VERB = frozenset("-C -c -R --repo --filter -F --cwd --prefix -n --namespace --context".split())

LONGEST_VERB = 40
PACKAGE_MANAGERS = frozenset("npm pnpm yarn bun".split())
HAS_VERBS = PACKAGE_MANAGERS | frozenset(
    "git gh glab go cargo docker podman kubectl helm terraform uv pip pip3 poetry conda brew apt apt-get nix mise "
    "make just task dotnet mvn gradle gradlew aws gcloud az systemctl deno ruff rails bundle composer swift".split()
)
DISPLAYS = frozenset(
    "cat head tail less more grep egrep rg ag sed awk jq yq echo printf ls find fd tree wc sort uniq cut diff tee "
    "journalctl dmesg strings curl wget history bat type which stat file test [ pwd ps lsof du".split()
)
_IDLE = frozenset("sleep true false : wait date set popd clear exit read env printenv whoami uname".split())
_GIT_READS = ("status", "branch", "rev-parse", "remote", "ls-files")


class Invocation:
    """One program with its arguments. `prefix` is what launches it: variables, `sudo`, `uv run`."""

    writes = False
    """Its output is redirected into a file that is no scratch file. Only `parser` can tell."""

    def __init__(self, words: list[str], host: str = "", piped: bool = False) -> None:
        start = _program_index(words)
        self.words = words
        self.prefix = [word for word in words[:start] if word not in _KEYWORDS]
        self.path = words[start] if start < len(words) else ""
        self.program = base_name(self.path)
        self.arguments = words[start + 1 :]
        self.host = host
        self.piped = piped
        self.is_wrapped = False
        """It is part of a script that runs under some runner, as in `uv run bash -c …`."""
        self.verb = self._verb()

    def _verb(self) -> str:
        """`commit` of `git -C x commit`, `pr view` of `gh pr view 5`, `lint` of `npm run lint`."""
        if self.program not in HAS_VERBS:
            return ""
        plain = [
            word
            for before, word in zip(["", *self.arguments], self.arguments, strict=False)
            if not word.startswith("-") and before not in _OPTIONS_BEFORE_VERB
        ]
        if plain[:1] == ["run"] and self.program in (*PACKAGE_MANAGERS, "mise"):
            del plain[0]
        grouped = (self.program in ("gh", "glab", "aws") and plain[:1] != ["api"]) or plain[:1] in (
            ["compose"],
            ["pip"],
        )
        return " ".join(plain[: 2 if grouped else 1])[:LONGEST_VERB]

    @property
    def job(self) -> str:
        return f"{self.program} {self.verb}".strip()

    @property
    def displays(self) -> bool:
        """Its output is somebody else's text."""
        shown = self.verb in ("log", "logs", "show", "diff", "grep", "blame", "api", "compose logs")
        return shown or self.program in DISPLAYS or self.verb.endswith((" view", " diff", " list"))

    @property
    def changes_folder(self) -> bool:
        return self.program in ("cd", "pushd")

    @property
    def is_probe(self) -> bool:
        """It asks whether a program is there or how it is used, and does no job."""
        asks = not {"--version", "--help", "-version", "help", "version"}.isdisjoint(self.arguments[:3])
        is_lookup = self.program in ("which", "type", "command", "where", "whereis")
        return asks or is_lookup or self.arguments in (["-h"], ["-V"], ["-v"])

    @property
    def only_looks(self) -> bool:
        reads = self.program == "git" and self.verb in _GIT_READS
        return not self.writes and (self.displays or reads or self.program in _IDLE or self.is_probe)

    @property
    def edits_in_place(self) -> bool:
        """`sed -i`, `perl -pi`."""
        if self.program not in ("sed", "perl"):
            return False
        flags = (word[1:].partition("i")[0] for word in self.arguments if word[:1] == "-" and "i" in word)
        return any(not before.strip("abcdefghijklmnopqrstuvwxyzE") for before in flags)

    def has(self, word: str) -> bool:
        """As an argument, an option with a value, an item of a list, or a letter among short options."""
        if len(word) == 2 and word[0] == "-":
            return any(
                argument[:1] == "-" and argument[1:2].isalnum() and word[1] in argument for argument in self.arguments
            )
        return any(word in (argument, argument.partition("=")[0], *argument.split(",")) for argument in self.words)

    def inner(self) -> tuple[str, str] | None:
        """The host and the script of `ssh host script` or `bash -c script`."""
        arguments = self.arguments
        if self.program in ("bash", "sh", "zsh") and len(arguments) > 1 and arguments[0] in ("-c", "-lc", "-ec"):
            return self.host, arguments[1]
        if self.program == "ssh":
            at = 0
            while at < len(arguments) and arguments[at].startswith("-"):
                at += 2 if arguments[at] in _SSH_TAKES_VALUE else 1
            if at + 1 < len(arguments):
                return arguments[at].rpartition("@")[2], " ".join(arguments[at + 1 :])
        return None


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


def invocations(command: str, host: str = "", depth: int = 0) -> list[Invocation]:
    found = []
    for words, piped in _split(command):
        invocation = Invocation(words, host, piped)
        inner = invocation.inner() if depth < 3 else None
        if inner:
            for step in invocations(inner[1], inner[0], depth + 1):
                step.is_wrapped |= bool(invocation.prefix)
                found.append(step)
        elif invocation.program:
            found.append(invocation)
    return found


def words_in(text: str) -> list[str]:
    """All of them, without their quotes: the targets of redirections and the lines of heredocs too."""
    return [word for word, _ in _words(text) if word]


def _program_index(words: list[str]) -> int:
    at = 0
    while at < len(words):
        word = words[at]
        if word in _KEYWORDS or is_assignment(word):
            at += 1
            continue
        if word in _WRAPPERS and words[at : at + 2] != ["command", "-v"]:
            after = at + 1
        elif " ".join(words[at : at + 2]) in _RUNNERS:
            after = words.index("--", at) + 1 if "--" in words[at : at + 7] else at + 2
        elif base_name(word).startswith("python") and words[at + 1 : at + 2] == ["-m"]:
            after = at + 2
        else:
            break
        while after < len(words) and (words[after].startswith("-") or words[after].rstrip("sm").isdigit()):
            after += 2 if words[after] in _TAKES_VALUE else 1
        if after >= len(words):
            break
        at = after
    return at


def _split(command: str) -> list[tuple[list[str], bool]]:
    """The words of each simple command, and whether it reads from a pipe."""
    commands: list[tuple[list[str], bool]] = []
    words: list[str] = []
    piped = False
    *whole, (cut_off, _) = _words(_without_heredocs(command) + "\n")
    for word, separator in whole:
        if word and not word.lstrip("012").startswith((">", "<")):
            words.append(word)
        if separator not in " \t":
            if words:
                commands.append((words, piped))
            words, piped = [], separator == "|" and bool(words)
    if words:  # The command was cut inside a quotation.
        commands.append(([*words, cut_off], piped))
    return commands


def _words(text: str) -> list[tuple[str, str]]:
    """Each without its quotes, and with the character that ends it. The last is whatever nothing ended."""
    found = []
    word = quote = ""
    escaped = in_comment = False
    for letter in text:
        if in_comment and letter != "\n":
            continue
        in_comment = False
        if escaped:
            word += _unescaped(letter)
            escaped = False
        elif letter == "\\" and quote != "'":
            escaped = True
        elif letter == quote:
            quote = ""
        elif quote:
            word += letter
        elif letter in "\"'":
            quote = letter
        elif letter == "#" and not word:
            in_comment = True
        elif letter not in " \t\n;|&()" or (letter == "&" and word.endswith(">")):
            word += letter
        else:
            found.append((word, letter))
            word = ""
    return [*found, (word, "")]


def _unescaped(letter: str) -> str:
    if letter == "\n":
        return ""
    return letter if letter in " \"'$`\\;&|()" else "\\" + letter


def _without_heredocs(command: str) -> str:
    lines, end = [], ""
    for line in command.split("\n"):
        if end:
            end = "" if line.strip() == end else end
        elif not line.lstrip().startswith("#"):
            lines.append(line)
            marker = line.partition("<<")[2].lstrip("- ").partition(" ")[0].strip("'\"\\")
            end = marker if marker.isidentifier() else ""
    return "\n".join(lines)

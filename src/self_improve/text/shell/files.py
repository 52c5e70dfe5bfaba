"""The paths that a step reads, writes or removes, as far as its words show them."""

from __future__ import annotations

from self_improve.text.shell.paths import plain_path, resolved
from self_improve.text.shell.programs import operands, values_of
from self_improve.text.shell.step import Step

SHOW_A_FILE = {
    **dict.fromkeys(("cat", "less", "more", "nl"), ""),
    **dict.fromkeys(("head", "tail"), "-n -c"),
    "bat": "-r --line-range -l --language",
}
"""Each with its options that take a value."""
_TAKE_A_SCRIPT = {
    **dict.fromkeys(("sed", "gsed"), "-e --expression -f --file"),
    **dict.fromkeys(("grep", "egrep", "rg"), "-e --regexp -f --file"),
    "perl": "-e -E -pe -ne -pie",
    "awk": "-f",
    "jq": "-f",
}
"""Their first operand is no file, unless one of these options gives the script or the pattern."""
_BEFORE_THE_SCRIPT = "-A -B -C -m -g -t -F -v --glob --type --include --exclude --max-count"
_COPIERS = {
    "cp": "-t -S",
    "mv": "-t -S",
    "ln": "-t -S",
    "install": "-t -m -o -g",
    "rsync": "-e --exclude --include --exclude-from --filter",
}
_OUTPUT_OPTIONS = {"curl": "-o --output", "wget": "-O --output-document", "sort": "-o --output", "dd": "of"}

_CMDLETS = {
    **dict.fromkeys(("get-content", "gc", "cat", "type"), "read"),
    **dict.fromkeys(("set-content", "add-content", "ac", "clear-content", "out-file", "tee-object", "tee"), "write"),
    **dict.fromkeys(("new-item", "ni"), "write"),
    **dict.fromkeys(("remove-item", "ri", "rm", "del", "erase", "rd", "rmdir"), "remove"),
    **dict.fromkeys(("copy-item", "cpi", "copy", "cp"), "copy"),
    **dict.fromkeys(("move-item", "mi", "move", "mv"), "move"),
}
_NAME_A_PATH = ("-path", "-literalpath", "-filepath")
_TAKE_A_VALUE = (
    *_NAME_A_PATH,
    *"-value -destination -encoding -itemtype -type -name -inputobject -filter -include -exclude -erroraction".split(),
    *"-ea -totalcount -tail -head -first -last -width -variable".split(),
)


def read_by(step: Step) -> list[str]:
    return _whole(step, named_for_reading(step), step.sources)


def named_for_reading(step: Step) -> list[str]:
    """The arguments that name what a step reads, as they stand there."""
    program, named = step.program, list[str]()
    if cmdlet := _cmdlet(step):
        named = _paths_of_a_cmdlet(step)[0] if cmdlet in ("read", "copy") else []
    elif program in SHOW_A_FILE:
        named = operands(step.arguments, SHOW_A_FILE[program])
    elif program in _TAKE_A_SCRIPT:
        named = _after_the_script(step)
    elif program in ("cp", "install", "rsync"):
        named = _copied(step)[0]
    elif program == "rtk" and step.arguments[:1] == ["read"]:
        named = operands(step.arguments[1:], "-l --level -m --max-lines")
    return named


def shows_what_it_reads(step: Step) -> bool:
    """Whether the agent gets to see the text, or the part of it that it looks for."""
    prints = step.program in (*SHOW_A_FILE, *_TAKE_A_SCRIPT, "rtk") or _cmdlet(step) == "read"
    return prints and not step.edits_in_place and not step.targets and not step.is_nested


def written_by(step: Step) -> list[str]:
    program, named = step.program, list[str]()
    if cmdlet := _cmdlet(step):
        paths, destination = _paths_of_a_cmdlet(step)
        named = _written_by_a_cmdlet(step, paths) if cmdlet == "write" else _copies(step, paths, destination)
    elif inner := _run_on_what_is_found(step):
        named = written_by(inner)
    elif step.edits_in_place:
        named = _after_the_script(step)
    elif program in ("tee", "touch", "truncate"):
        named = operands(step.arguments, "" if program == "tee" else "-s -t -d -r")
    elif program in _COPIERS or step.job == "git mv":
        named = _copies(step, *_copied(step))
    elif program in _OUTPUT_OPTIONS:
        named = [name for name in values_of(step.arguments, _OUTPUT_OPTIONS[program]) if name != "-"]
    return _whole(step, named, step.targets)


def removed_by(step: Step) -> list[str]:
    """With what it moves away."""
    program, named = step.program, list[str]()
    if cmdlet := _cmdlet(step):
        named = _paths_of_a_cmdlet(step)[0] if cmdlet in ("remove", "move") else []
    elif inner := _run_on_what_is_found(step):
        named = removed_by(inner)
    elif program in ("rm", "unlink", "shred", "rmdir"):
        named = operands(step.arguments)
    elif is_a_move(step):
        named = _copied(step)[0]
    elif step.job == "git rm" and "--cached" not in step.arguments:
        named = operands(step.after_the_verb)
    elif step.job == "git worktree" and step.after_the_verb[:1] == ["remove"]:
        named = operands(step.after_the_verb[1:])
    elif program == "find" and "-delete" in step.arguments:
        named = _found_by(step)
    elif program == "rsync" and any(word.startswith("--delete") for word in step.arguments):
        named = [f"{_copied(step)[1]}/*"]
    return _whole(step, named, ())


def is_a_move(step: Step) -> bool:
    return step.program == "mv" or step.job == "git mv" or _cmdlet(step) == "move"


def text_written_by(step: Step) -> str:
    """What a step puts into the files that it writes, as far as the command shows it."""
    if _cmdlet(step) == "write":
        named, positional = _parameters(step)
        given = named.get("-value") or named.get("-inputobject") or positional[named.keys().isdisjoint(_NAME_A_PATH) :]
        return " ".join(given) or (step.input.text if step.input else "")
    return step.output.text if step.output else ""


def _whole(step: Step, named: list[str], redirected: tuple[str, ...]) -> list[str]:
    """A redirect is the shell's, so it starts from the shell's folder."""
    folder = step.works_in
    paths = [resolved(step.folder, name) for name in redirected] + [resolved(folder, name) for name in named if name]
    return [path for path in paths if not path.startswith("/dev/")]


def _after_the_script(step: Step) -> list[str]:
    """`-i ''` on macOS leaves an empty word, which is none of them."""
    givers = _TAKE_A_SCRIPT[step.program]
    others = "" if step.program in ("sed", "gsed", "perl") else _BEFORE_THE_SCRIPT
    names = [word for word in operands(step.arguments, f"{givers} {others}") if word]
    return names if values_of(step.arguments, givers) else names[1:]


def _copied(step: Step) -> tuple[list[str], str]:
    """The sources and the destination."""
    names = operands(step.after_the_verb, _COPIERS.get(step.program, ""))
    if step.program != "rsync" and (folders := values_of(step.arguments, "-t --target-directory")):
        return names, f"{folders[0]}/"
    return (names[:-1], names[-1]) if len(names) > 1 else ([], "")


def _copies(step: Step, sources: list[str], destination: str) -> list[str]:
    """A destination that is not known to be a folder stands for itself."""
    if not destination:
        return []
    is_a_folder = destination.endswith(("/", "\\", ".")) or step.around.is_folder(resolved(step.works_in, destination))
    if len(sources) == 1 and not is_a_folder:
        return [destination]
    return [f"{destination}/{plain_path(source).rpartition('/')[2]}" for source in sources]


def _run_on_what_is_found(step: Step) -> Step | None:
    """The step that `find -exec` or `xargs` starts, with patterns for the files that it is given."""
    if step.program == "find" and "-exec" in step.arguments:
        words, found = step.arguments[step.arguments.index("-exec") + 1 :], _found_by(step)
        words = words[: next((at for at, word in enumerate(words) if word in (";", "+")), None)]
    elif "xargs" in step.prefix:
        words, found = [step.path, *step.arguments], _handed_over(step.source)
        words += [] if "{}" in words else ["{}"]
    else:
        return None
    if "xargs" in words or "-exec" in words:
        return None
    inner = Step([name for word in words for name in (found if word == "{}" else [word])])
    inner.folder = step.works_in
    return inner


def _handed_over(source: Step | None) -> list[str]:
    if source and source.program == "find":
        return _found_by(source)
    searched = _after_the_script(source) if source and source.program in ("grep", "rg") else []
    return [f"{folder}/**" for folder in searched] or ["*"]


def _found_by(find: Step) -> list[str]:
    start = find.arguments[0] if find.arguments and find.arguments[0][:1] != "-" else "."
    return [f"{start}/**/{name}" for name in values_of(find.arguments, "-name -iname") or ["*"]]


def _cmdlet(step: Step) -> str:
    """What a step of PowerShell does to files. Its short names are other programs in other shells."""
    name = step.program.lower()
    return _CMDLETS.get(name, "") if step.is_powershell or "-" in name else ""


def _parameters(step: Step) -> tuple[dict[str, list[str]], list[str]]:
    """The values of a cmdlet's named parameters, by their whole names, and those of the others."""
    named: dict[str, list[str]] = {}
    positional: list[str] = []
    taker = ""
    for word in step.arguments:
        if taker:
            named[taker], taker = [word], ""
        elif word.startswith("-"):
            start = word.lower()
            taker = next((name for name in _TAKE_A_VALUE if len(start) > 2 and name.startswith(start)), "")
        else:
            positional.append(word)
    return named, positional


def _paths_of_a_cmdlet(step: Step) -> tuple[list[str], str]:
    """The paths that it is about, and the destination of a copy or a move."""
    named, positional = _parameters(step)
    paths = [path for name in _NAME_A_PATH for path in named.get(name, ())]
    cmdlet = _cmdlet(step)
    if cmdlet == "write":
        return paths or positional[:1], ""
    if cmdlet not in ("copy", "move"):
        return paths + positional, ""
    *sources, destination = [*paths, *positional, *named.get("-destination", ())] or [""]
    return sources, destination


def _written_by_a_cmdlet(step: Step, paths: list[str]) -> list[str]:
    named = _parameters(step)[0]
    if "".join(named.get("-itemtype") or named.get("-type") or ()).lower() == "directory":
        return []
    names = named.get("-name")
    return [f"{path}/{names[0]}" for path in paths or ["."]] if names else paths

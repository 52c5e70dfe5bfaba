"""The user's own rules on which commands may run, as far as a hook can read them."""

from __future__ import annotations

from self_improve.text.repairs import words
from self_improve.text.shell import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from self_improve.text.shell.step import Step

_CMDLETS = {
    **dict.fromkeys(("cat", "gc", "type"), "get-content"),
    **dict.fromkeys(("ls", "dir", "gci"), "get-childitem"),
    **dict.fromkeys(("cd", "sl", "chdir"), "set-location"),
}
"""The short names of those cmdlets whose words a repair may change."""


class Permissions:
    """Each rule is a command in which `*` stands for anything."""

    def __init__(self) -> None:
        self.allowed: list[str] = []
        self.held_back: list[str] = []
        """Those that the host refuses, or always asks about."""
        self.unreadable: list[str] = []
        """Paths that it holds back in the same way."""

    def holds_back(self, step: Step) -> bool:
        """However the program is named or launched: by any end of its path, and with or without its wrappers."""
        program, *rest = words.core(step)
        ends = [program[at + 1 :] for at, letter in enumerate(program) if letter == "/"]
        forms = [step.words, step.typed, [program, *rest], [step.program, *step.arguments]]
        forms += [[start + end, *rest] for end in ends for start in ("", "./")]
        spelled = _in_one_spelling if step.is_powershell else str
        is_named = any(fits(spelled(rule), spelled(" ".join(form))) for rule in self.held_back for form in forms)
        return is_named or any(map(self.holds_back_path, files.read_by(step)))

    def holds_back_path(self, path: str) -> bool:
        """Wherever the rule's path is meant to start."""
        ends = (rule.removeprefix("./").lstrip("~/").replace("**/", "*") for rule in self.unreadable)
        return any(fits(f"*/{end}", path) or fits(f"*/{end}/*", path) for end in ends)

    def allows(self, step: Step) -> bool:
        has_variables = any("=" in word for word in step.prefix)
        forms = [step.typed] if has_variables else [step.typed, step.typed[words.start_of(step) :]]
        return any(fits(rule, " ".join(form)) for rule in self.allowed for form in forms)

    def object_to(self, before: list[Step], after: list[Step]) -> bool:
        """Whether a repair would get round a rule, or have the host ask about a step that it allows."""
        for old, new in zip(before, after, strict=True):
            would_be_asked = self.allows(old) and not self.allows(new)
            if old.words != new.words and (self.holds_back(old) or self.holds_back(new) or would_be_asked):
                return True
        return False


def _in_one_spelling(command: str) -> str:
    """To PowerShell, `cat a\\b` and `Get-Content A/B` are the same command."""
    first, space, rest = command.lower().replace("\\", "/").partition(" ")
    return _CMDLETS.get(first, first) + space + rest


def fits(rule: str, command: str) -> bool:
    """A rule that ends in ` *` or `:*` also fits the command with nothing after it."""
    if rule.endswith((":*", " *")):
        return fits(rule[:-2], command) or _has_in_order(f"{rule[:-2]} *".split("*"), command)
    return _has_in_order(rule.split("*"), command)


def _has_in_order(parts: list[str], text: str) -> bool:
    if len(parts) == 1:
        return text == parts[0]
    if not text.startswith(parts[0]):
        return False
    rest = text[len(parts[0]) :]
    for part in parts[1:-1]:
        _, found, rest = rest.partition(part) if part else ("", "*", rest)
        if not found:
            return False
    return rest.endswith(parts[-1])


def given_in(command_line: list[str], *options: str) -> list[str]:
    """The values that some options have on the host's own command line."""
    values, is_open = [], False
    for word in command_line:
        option, _, value = word.partition("=")
        if word.startswith("-"):
            is_open = option in options
            values += [value] if is_open and value else []
        elif is_open:
            values.append(word)
    return values


def commands_in(rules: list[str], tool: str) -> list[str]:
    """`npm test:*` of `Read,Bash(npm test:*)`. The tool's bare name stands for every command."""
    found = []
    for text in rules:
        before, *parts = text.split(f"{tool}(")
        outside = [before]
        for part in parts:
            inside, _, after = part.partition(")")
            found.append(inside)
            outside.append(after)
        found += ["*"] if tool in " ".join(outside).replace(",", " ").split() else []
    return found

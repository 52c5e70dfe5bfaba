"""Tells what the user typed from what hosts and editors put in the user's mouth."""

from self_improve.events.event import GUARD
from self_improve.text.excerpt import redacted

_WRITTEN_BY_THE_HOST = (
    *("Base directory for this skill:", "Caveat: The messages below", "Implement the following plan", "/"),
    *("This session is being continued", "[Request interrupted", "Stop hook feedback", "Self-improve "),
    GUARD,
)
_RELAYED = ("<task-notification>", "<channel ", "<teammate-message")
"""All of such a prompt is somebody else's, even after a closing tag."""
_OF_OTHERS = ("channel", "message", "email", "comment", "quote", "blockquote", "document", "transcript")
TYPED_VERBS = (
    *("help", "status", "review", "rollback", "repairs", "audit"),
    *("show", "why", "teach", "edit", "mute", "unmute", "share", "accept", "reject", "guard", "forget", "private"),
)
"""What a hook answers when it follows our skill's name. The first six take only options."""
_SKILL = ("self-improve", "self_improve", "self-improve-hook:self-improve")


def slash_command(prompt: str) -> str:
    """The name of the slash command that a prompt is, with its slash. Only the slash if it may be a path instead."""
    name = "".join(prompt[:100].split()[:1])
    if not name.startswith("/"):
        return ""
    return "/" if "/" in name[1:] else redacted(name)


def typed_command(prompt: str) -> str | None:
    """What follows our skill's name, if that is for a hook. Anything else, such as `judge`, is for the model."""
    words = prompt[:200].lower().split()
    if not (words and words[0][0] in "/$" and words[0][1:] in _SKILL):
        return None
    is_prose = len(words) > 2 and words[1] in TYPED_VERBS[:6] and not words[2].startswith("-")
    return None if is_prose or (words[1:] and words[1] not in TYPED_VERBS) else prompt.strip()[len(words[0]) :].strip()


def owners_words(prompt: str) -> str:
    """The prompt without blocks such as `<system-reminder>…</system-reminder>`; nothing if the host wrote it all."""
    if "<command-name>" in prompt or "<command-message>" in prompt or prompt.startswith(_RELAYED):
        return ""
    kept, closer = [], ""
    for line in prompt[:100_000].split("\n"):
        while line:
            if closer:
                _, found, line = line.partition(closer)
                closer = "" if found else closer
                continue
            before, tag, line = _split_at_block(line)
            kept.append(before)
            closer = tag and f"</{tag}>"
        kept.append("" if closer else "\n")
    words = "".join(kept).strip()
    is_feedback = words.partition("\n")[0].endswith(" operation feedback:")
    return "" if is_feedback or words.startswith(_WRITTEN_BY_THE_HOST) else words


def _split_at_block(line: str) -> tuple[str, str, str]:
    """A host's tag has two words, or names a source. It opens a block at the start of a line, not in a sentence."""
    before, _, rest = line.partition("<")
    tag = rest[:80].partition(">")[0].partition(" ")[0]
    is_tag = ("-" in tag or "_" in tag or tag in _OF_OTHERS) and tag.replace("-", "_").isidentifier()
    if is_tag and (not before.strip() or tag.startswith(("system", "task", "ide_"))):
        return before, tag, rest
    return line, "", ""

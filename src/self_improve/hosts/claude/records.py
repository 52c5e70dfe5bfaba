"""Who wrote a record of Claude Code's transcripts, and which record it follows."""

from __future__ import annotations

from self_improve.hosts.fields import blocks_of, name_of, part_of, words_of
from self_improve.hosts.prompts import owners_words
from self_improve.hosts.reader import Json

_COMMANDS = ("<command-name>", "<command-message>", "<local-command-caveat>", "<bash-input>")


def is_typed(record: Json, prompt: Json) -> bool:
    is_human = part_of(prompt, "origin").get("kind", "human") == "human" and record.get("turnOrigin") != "scheduled"
    is_human = is_human and prompt.get("commandMode", "prompt") == "prompt" and not prompt.get("isMeta")
    return is_human and not any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary", "agentId")))


def is_in_the_conversation(record: Json) -> bool:
    """The main agent's, in which each record names the one before it."""
    return "parentUuid" in record and bool(name_of(record, "uuid")) and not record.get("isSidechain")


def parent_of(record: Json) -> str:
    return name_of(record, "parentUuid") or name_of(record, "logicalParentUuid")


def answered_calls(record: Json) -> list[str]:
    blocks = blocks_of(part_of(record, "message").get("content"))
    return [name_of(block, "tool_use_id") for block in blocks if block.get("type") == "tool_result"]


def prompt_of(record: Json) -> str:
    """The user's words, if the record is a prompt that begins a turn."""
    if record.get("type") != "user" or not is_typed(record, record) or answered_calls(record):
        return ""
    return owners_words(words_of(part_of(record, "message").get("content")))


def queued_prompt_of(record: Json) -> str:
    """The user's words, if they typed them while the agent worked."""
    attached = part_of(record, "attachment")
    if attached.get("type") != "queued_command" or not is_typed(record, attached):
        return ""
    return owners_words(words_of(attached.get("prompt")))


def is_a_command(record: Json) -> bool:
    """Whether it is the first that a slash command or a `!` command of the user's leaves."""
    if record.get("type") == "user" and not answered_calls(record):
        return words_of(part_of(record, "message").get("content")).startswith(_COMMANDS)
    return record.get("subtype") == "local_command"


def is_a_typed_compaction(record: Json) -> bool:
    """`/compact`. "Summarize from here" also goes back to before a prompt, but keeps what was said."""
    about = part_of(record, "compactMetadata")
    return about.get("trigger") == "manual" and "messagesSummarized" not in about

"""What `analyze`, `evolve` and `gate` all say."""

from typing import Any

from self_improve.commands.output import say
from self_improve.text.language.plurals import count


def say_remarks(result: dict[str, Any]) -> None:
    unread, other = result["unreadable"], result.get("other_failures", {})
    for note in result["notes"]:
        say(f"Note: {note}")
    if any(other.values()):
        say(f"Failed calls that are no lessons, and not counted: {other['work']} of work, {other['noise']} of noise.")
    if unread["count"]:
        say(f"{count(unread['count'], 'line')} could not be read:", colour="yellow")
        for sample in unread["samples"]:
            say(f"  {sample['file']}:{sample['line']}: {sample['cause']}")


def say_nothing_read(result: dict[str, Any]) -> None:
    hint = "Name a log FILE, or run `backfill` to read earlier sessions." if "other_failures" in result else ""
    say(f"No entries in {result['source']}, so there is no health score. {hint}".rstrip())


def say_recommendations(result: dict[str, Any]) -> None:
    if result.get("recommendations"):
        say("\nRecommendations")
        for number, advice in enumerate(result["recommendations"], 1):
            say(f"{number:3}. {advice}")

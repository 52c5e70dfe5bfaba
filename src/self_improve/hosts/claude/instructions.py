"""The files that Claude Code loads by itself at the start of a session."""

from pathlib import Path

from self_improve.store import places


def candidates(checkout: str) -> list[Path]:
    """Whether they exist or not, with the directories in which one may appear."""
    top, user = Path(checkout), Path(places.claude_dir())
    named = [top / "CLAUDE.md", top / ".claude" / "CLAUDE.md", top / "CLAUDE.local.md", top / "AGENTS.md"]
    rules = [top / ".claude" / "rules", user / "rules"]
    return [*named, user / "CLAUDE.md", *rules, *(file for folder in rules for file in sorted(folder.rglob("*.md")))]


def loaded_text(checkout: str) -> str:
    texts = {file: _text_of(file) for file in candidates(checkout)}
    own = texts[Path(checkout, "CLAUDE.md")] + texts[Path(checkout, ".claude", "CLAUDE.md")]
    if own and "@AGENTS.md" not in own:
        del texts[Path(checkout, "AGENTS.md")]
    # A rules file with `paths:` is loaded only once a matching file is read.
    return "\n".join(text for text in texts.values() if not (text.startswith("---") and "\npaths:" in text[:500]))


def _text_of(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    except OSError:
        return ""

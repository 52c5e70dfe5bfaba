"""Finds what must not go into a file that the team shares: it is true of one person or one machine, or is a secret."""

import re

from self_improve.text.redaction.redact import MASK, redact

_FOLDERS = "home|Users|Volumes|private|root|tmp|opt|mnt|media|srv|usr|var|nix|workspaces?|data|work|code|projects"
_DETAILS = (
    rf"(?<![\w.~}}>/-])(?:~[/\\]|\$HOME\b|%USERPROFILE%|/(?:{_FOLDERS})/|[A-Za-z]:[\\/]\w)",
    r"\b(?!git@|noreply@)[\w.+-]+@[a-z][\w-]*\.[a-z]{2,}\b",  # An address, or a login on a host.
    r"\b(?!127\.|0\.0\.0\.0)(?:\d{1,3}\.){3}\d{1,3}\b",
    r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b",  # A hash.
)


def are_in(text: str) -> bool:
    return MASK in text or redact(text) != text or any(re.search(detail, text) for detail in _DETAILS)

"""What each host's `login` module needs: to read what picks an account, and to name that by a hash."""

from __future__ import annotations

import sys

if sys.version_info >= (3, 12):  # `hashlib` would load OpenSSL in every prompt's hook.
    from _sha2 import sha256  # type: ignore[import-not-found, unused-ignore]
else:
    from _sha256 import sha256  # type: ignore[import-not-found, unused-ignore]


def hashed(text: str) -> str:
    return str(sha256(text.encode("utf-8", "replace")).hexdigest())


def named(backend: str, choices: list[str], route: str = "") -> str:
    return f"{backend} {hashed(chr(0).join(choices))[:16]} {route}".strip()


def text_of(file: str) -> str:
    """Of a host's file that bears on its login. The host cannot use one that is missing or locked either."""
    try:
        with open(file, encoding="utf-8", errors="replace") as opened:
            return opened.read()
    except (OSError, ValueError):
        return ""


def string_after(text: str, name: str) -> str:
    """The first string of that name in JSON that may be too large for a hook to parse."""
    value = text.partition(f'"{name}"')[2][:4000].lstrip(": \t\r\n")
    return value[1:].partition('"')[0] if value.startswith('"') else ""

"""Short stable names for texts. Not for secrecy: `hashlib` would cost a hook a fifth of its time."""

_PRIME = 0xC96C5795D7870F75


def number(text: str) -> int:
    return int.from_bytes(b"\1" + text.encode("utf-8", "surrogatepass") + bytes(8), "big") % _PRIME


def digest(text: str) -> str:
    return f"{number(text):016x}"


def file_name(text: str) -> str:
    """Readable, safe on every file system, and different for different texts."""
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in text[-36:]).strip("-") + "-" + digest(text)

"""Line ends, as a file already has them."""


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\r" if "\n" not in text and "\r" in text else "\n"


def split(text: str) -> list[str]:
    """Unlike `str.splitlines`, only where an editor starts a new line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

"""Line ends, as a file already has them."""


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\r" if "\n" not in text and "\r" in text else "\n"

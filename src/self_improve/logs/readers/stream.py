"""From bytes to blocks of text and to lines: gzip, encodings, line ends, and the limit on a line's length."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

from self_improve.store.problem import Problem

BLOCK = 1 << 16
LONGEST = 1 << 20
"""Characters in a line, or in an entry of a JSON array."""
TOO_LONG = f"longer than {LONGEST:,} characters"

_GZIP = b"\x1f\x8b"
_PACKED = {
    b"PK\x03\x04": "a zip archive. Unpack it: `unzip -p FILE | self-improve-hook analyze -`",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it: `zstdcat FILE | self-improve-hook analyze -`",
    b"\xfd7zXZ": "packed with xz. Unpack it: `xzcat FILE | self-improve-hook analyze -`",
    b"BZh91AY": "packed with bzip2. Unpack it: `bzcat FILE | self-improve-hook analyze -`",
    b"LPKSHHRH": "a binary journal. Export it: `journalctl --file FILE -o json | self-improve-hook analyze -`",
}
_OUR_EXPORT = re.compile(rb'(?s)PK\x03\x04.{26}manifest\.json|.{0,20}"format": ?"self-improve-hook"')
_SIP = 1024
_HOLE = re.compile(rb"\A\0{4,}")
"""How a log starts that was rotated in place."""
_CONTROLS = bytes((*range(7), *range(14, 27), *range(28, 32)))
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")


class _Counted(io.RawIOBase):
    def __init__(self, file: IO[bytes], advance: Callable[[int], None]) -> None:
        self._file, self._advance = file, advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        if data:
            self._advance(len(data))
        return len(data)


class Stream:
    def __init__(self, name: str, file: IO[bytes], advance: Callable[[int], None]) -> None:
        self._name, self._file = name, io.BufferedReader(_Counted(file, advance), BLOCK)
        self.damage = ""
        """Why the text ended before the file did, once `blocks` is exhausted."""
        self.lines = 0

    def blocks(self) -> Iterator[str]:
        is_packed = self._file.peek(2).startswith(_GZIP)
        chunks = self._unpacked() if is_packed else iter(partial(self._file.read, BLOCK), b"")
        head = next(chunks, b"")
        encoding = json.detect_encoding(_HOLE.sub(b"", head))
        self._check_is_text(head, encoding)
        line_ends = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
        only_nuls = bool(head) and not head.strip(b"\0")
        for data in chain([head], chunks):
            # Logs that were joined with `cat` keep their marks.
            if text := line_ends.decode(data).replace("\ufeff", "").replace("\0", ""):
                only_nuls = False
                self.lines += text.count("\n")
                yield text
        if only_nuls:
            raise self._binary()
        if text := line_ends.decode(b"", final=True):
            yield text

    def _unpacked(self) -> Iterator[bytes]:
        """It asks for little at a time, since a read that meets damage returns nothing."""
        packed, block = gzip.GzipFile(fileobj=self._file), b""
        try:
            while data := packed.read1(_SIP):
                block += data
                if len(block) >= BLOCK:
                    yield block
                    block = b""
        except EOFError:
            self.damage = "the gzip data is cut short here"
        except (gzip.BadGzipFile, zlib.error):
            self.damage = "the gzip data is damaged from here on"
        yield block

    def _check_is_text(self, head: bytes, encoding: str) -> None:
        if _OUR_EXPORT.match(head):
            way_out = "`analyze --fleet` compares agents by their exports, and `import` brings one in"
            raise Problem(f"{self._name} is an export of lessons, and no log. {way_out}.")
        for mark, what in _PACKED.items():
            if head.startswith(mark):
                raise Problem(f"{self._name} is {what}.")
        if head[257:263] in (b"ustar\0", b"ustar "):
            raise Problem(f"{self._name} is a tar archive. Unpack it, and name the logs in it.")
        if encoding in ("utf-16", "utf-32"):  # Its mark says that it is text.
            return
        padding = b"\0" * 64 if encoding.startswith("utf-8") else b"\0"  # A crash's hole, or a wide letter's half.
        sample = head.strip(b"\0").replace(padding, b"")
        controls = len(sample) - len(sample.translate(None, _CONTROLS))
        if controls > max(4, len(sample) // 20) and not _has_lines(sample):
            raise self._binary()

    def _binary(self) -> Problem:
        return Problem(f"{self._name} is binary data, not a log. Name a text, JSON or CSV log, or a gzip of one.")


def _has_lines(sample: bytes) -> bool:
    """A log with a burst of binary in it still starts as text."""
    lines = sample.split(b"\n", 2)[:2]
    return len(lines) == 2 and all(len(line) > 15 and line == line.translate(None, _CONTROLS) for line in lines)


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def lines(blocks: Iterable[str]) -> Iterator[str]:
    """Of a line over the limit, only enough is kept to show that it is."""
    return chain.from_iterable(_split(blocks))


def _split(blocks: Iterable[str]) -> Iterator[list[str]]:
    rest = ""
    for block in blocks:
        if len(rest) > LONGEST and "\n" not in block:
            continue
        whole, end, rest = (rest + block).rpartition("\n")
        if end:
            yield without_colour(whole).split("\n")
    if rest:
        yield [without_colour(rest)]

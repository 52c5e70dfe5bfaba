"""From bytes to blocks of text and to lines: gzip, encodings, line ends, and the limit on a line's length."""

from __future__ import annotations

import codecs
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO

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
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = bytes((*range(7), *range(14, 27), *range(28, 32)))
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")


class Stream:
    def __init__(self, name: str, file: IO[bytes], advance: Callable[[int], None]) -> None:
        self._name, self._file, self._advance = name, file, advance
        self.damage = ""
        """Why the text ended before the file did, once `blocks` is exhausted."""
        self.lines = 0

    def blocks(self) -> Iterator[str]:
        head, rest = _head(iter(self._read, b""))
        if head.startswith(_GZIP):
            head, rest = _head(self._unpacked(chain([head], rest)))
        decoder = codecs.getincrementaldecoder(self._encoding(head))("replace")
        line_ends = io.IncrementalNewlineDecoder(decoder, translate=True)
        only_nuls = bool(head) and not head.strip(b"\0")
        for data in chain([head], rest):
            # Logs that were joined with `cat` keep their marks, and one that was rotated in place starts with NULs.
            if text := line_ends.decode(data).replace("\ufeff", "").replace("\0", ""):
                only_nuls = False
                self.lines += text.count("\n")
                yield text
        if only_nuls:
            raise self._binary()
        if text := line_ends.decode(b"", final=True):
            yield text

    def _read(self) -> bytes:
        data = self._file.read(BLOCK)
        if data:
            self._advance(len(data))
        return data

    def _unpacked(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """Unlike the gzip module, this gives up nothing that came before the damage, and reads a pipe."""
        member = None
        for data in blocks:
            while data := (data if member else data.lstrip(b"\0")):
                member = member or zlib.decompressobj(31)
                before = member.copy()
                try:
                    yield member.decompress(data, BLOCK)
                except zlib.error:
                    self.damage = "the gzip data is damaged from here on"
                    try:
                        yield from (before.decompress(data[at : at + 1]) for at in range(len(data)))
                    except zlib.error:
                        pass
                    return
                data, member = (member.unused_data, None) if member.eof else (member.unconsumed_tail, member)
        if member:
            yield member.flush()
            self.damage = "the gzip data is cut short here"

    def _encoding(self, head: bytes) -> str:
        for mark, encoding in _MARKS:
            if head.startswith(mark):
                return encoding
        for mark, what in _PACKED.items():
            if head.startswith(mark):
                raise Problem(f"{self._name} is {what}.")
        if head[257:263] in (b"ustar\0", b"ustar "):
            raise Problem(f"{self._name} is a tar archive. Unpack it, and name the logs in it.")
        start = head[:4096]
        for encoding, high, low in (("utf-16-le", start[1::2], start[::2]), ("utf-16-be", start[::2], start[1::2])):
            if high.count(0) > 0.7 * len(high) and low and 0 not in low:
                return encoding
        sample = head.strip(b"\0").replace(b"\0" * 64, b"")  # without the hole that a crash leaves
        controls = len(sample) - len(sample.translate(None, _CONTROLS))
        if controls > max(4, len(sample) // 20) and not _has_lines(sample):
            raise self._binary()
        return "utf-8"

    def _binary(self) -> Problem:
        return Problem(f"{self._name} is binary data, not a log. Name a text, JSON or CSV log, or a gzip of one.")


def _has_lines(sample: bytes) -> bool:
    """A log with a burst of binary in it still starts as text."""
    lines = sample.split(b"\n", 2)[:2]
    return len(lines) == 2 and all(len(line) > 15 and line == line.translate(None, _CONTROLS) for line in lines)


def _head(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    for data in blocks:
        head += data
        if len(head) >= BLOCK:
            break
    return head, blocks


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

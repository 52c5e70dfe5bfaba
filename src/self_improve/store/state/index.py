"""A hash table in a file, one for each checkout and host, so that a look-up costs the same at any number of entries.

It is only a cache. It names the files that it was built from, and is out of date once one of them changes.

    header: MAGIC, then the number of buckets | offsets: one a bucket, and one more | buckets: JSON objects
"""

from __future__ import annotations

import os

from self_improve.events import clock, codec
from self_improve.events.digest import file_name, number
from self_improve.store.disk import markers, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAGIC = b"self-improve index 2\n"
_WIDTH = 8
_NO_SETTINGS = ("SELF_IMPROVE_NOW", "SELF_IMPROVE_ATTENDED", "SELF_IMPROVE_LOGIN")


def path_of(checkout: str, host: str, has_other_readers: bool) -> str:
    return places.state("index", f"{file_name(checkout)}.{host}{'.overheard' if has_other_readers else ''}")


def stamp(paths: list[str]) -> str:
    """Changes with any of the files, with a setting in the environment, and with the day, since entries expire."""
    variables = sorted(f"{name}={value}" for name, value in os.environ.items() if _is_setting(name))
    parts = [clock.day(clock.now()), *variables, places.global_base()]
    for path in paths:
        try:
            status = os.stat(path)
            parts.append(f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}")
        except OSError:
            parts.append("")
    return "|".join(parts)


def invalidate_all() -> None:
    """For a change in the ledger, which no index could see by its files."""
    markers.replace(places.state("learned"), os.urandom(8).hex())


def _is_setting(name: str) -> bool:
    return name.startswith("SELF_IMPROVE_") and name not in _NO_SETTINGS


def encode(values: dict[str, Any]) -> bytes:
    from json import JSONEncoder

    dumps = JSONEncoder(separators=(",", ":"), check_circular=False).encode
    buckets: list[dict[str, Any]] = [{} for _ in range(len(values) | 1)]
    for key, value in values.items():
        buckets[number(key) % len(buckets)][key] = value
    bodies = [dumps(bucket).encode() if bucket else b"{}" for bucket in buckets]
    numbers = [len(buckets), len(MAGIC) + _WIDTH * (len(buckets) + 2)]
    for body in bodies:
        numbers.append(numbers[-1] + len(body))
    return b"".join([MAGIC, *(value.to_bytes(_WIDTH, "big") for value in numbers), *bodies])


class Index:
    def __init__(self, path: str, values: dict[str, Any] | None = None) -> None:
        """With the `values` that it was just built from, the file is not needed."""
        self.path = path
        self._values = values

    def get(self, key: str) -> Any:
        return self.get_all([key])[0]

    def get_all(self, keys: list[str]) -> list[Any]:
        if self._values:
            return [self._values.get(key) for key in keys]
        try:
            return self._read(keys)
        except (ValueError, AttributeError):
            # Damage to one bucket leaves the index looking current, so it would fail until its sources changed.
            os.remove(self.path)
            raise ValueError(f"{self.path} is damaged; the next hook builds it again") from None

    def _read(self, keys: list[str]) -> list[Any]:
        values = []
        with open(self.path, "rb", buffering=0) as file:
            head, size = file.read(len(MAGIC) + _WIDTH), os.fstat(file.fileno()).st_size
            buckets = int.from_bytes(head[len(MAGIC) :], "big")
            if not head.startswith(MAGIC) or not 0 < buckets < size:
                raise ValueError(f"{self.path} is not an index")
            for key in keys:
                file.seek(len(head) + _WIDTH * (number(key) % buckets))
                start, end = (int.from_bytes(file.read(_WIDTH), "big") for _ in range(2))
                if not start <= end <= size:
                    raise ValueError(f"{self.path} is cut short")
                file.seek(start)
                values.append(codec.loads(file.read(end - start).decode()).get(key))
        return values

    def is_current(self) -> bool:
        try:
            paths, built_from = self.get("sources") if self._values else self._read(["sources"])[0]
            return bool(stamp(paths) == built_from)
        except (OSError, ValueError, TypeError, AttributeError):
            return False

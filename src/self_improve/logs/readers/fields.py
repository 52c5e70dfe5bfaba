"""From named fields to a record, for JSON, logfmt and CSV alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import orjson

from self_improve.logs.readers import containers, traces
from self_improve.logs.readers.levels import LEVELS, of_field, of_status, of_words
from self_improve.logs.readers.stream import without_colour
from self_improve.logs.readers.times import seconds
from self_improve.logs.record import DEBUG, ERROR, INFO, WARN, Record

Entry = dict[str, Any]

# Each in order of preference, in lower case and without `_`, `-`, `.` or spaces.
_SPELLINGS = {
    "time": "timestamp @timestamp time ts @t datetime asctime timeunixnano realtimetimestamp eventtime logtime "
    "timegenerated timecreated createdat created timemillis timelocal timeiso8601 date t metadate "
    "recordtimetimestamp observedtimeunixnano observedtimestamp receivetimestamp",
    "level": "levelname loglevel level severitytext severity lvl @l @level leveldisplayname entrytype priority "
    "metaloglevelname recordlevelname severitynumber levelno s type",
    "message": "message msg @mt @m @message shortmessage renderedmessage messagetemplate textpayload "
    "jsonpayloadmessage jsonpayloadmsg body bodystringvalue fieldsmessage recordmessage event content text log "
    "description",
    "module": "context logger loggername loglogger module component subsystem sourcecontext @module category "
    "scopename instrumentationscopename service servicename resourceservicename resourceattributesservicename "
    "attributesservicename syslogidentifier systemdunit comm name channel target source providername app application "
    "program recordname resourcelabelscontainername resourcelabelsservicename c caller file filename",
    "trace": "stack stacktrace errstack errorstack errorstacktrace exceptionstacktrace attributesexceptionstacktrace "
    "exception excinfo exctext traceback @x errmessage errormessage error err",
    "status": "status statuscode httpstatus resstatuscode httprequeststatus httpresponsestatuscode",
    "request": "request path url uri requesturi requrl httprequestrequesturl urlpath",
}
_ROLES = {name: (role, rank) for role, names in _SPELLINGS.items() for rank, name in enumerate(names.split())}
_NESTS = frozenset(
    "log err error exception service resource attributes scope instrumentationscope jsonpayload body fields record "
    "httprequest req res http url".split()
)
_PUNCTUATION = str.maketrans("", "", "_-. ")
_SURROGATE = re.compile("[\ud800-\udfff]")


def _plain(key: str) -> str:
    return key.lower().translate(_PUNCTUATION)


def roles(keys: Iterable[str]) -> dict[str, list[str]]:
    """The keys that may hold each part of a record, the likeliest first."""
    found: dict[str, list[tuple[int, str]]] = {role: [] for role in _SPELLINGS}
    for key in keys:
        name = _plain(key)
        if name in _ROLES:
            role, rank = _ROLES[name]
            found[role].append((rank, key))
            if name == "status":
                found["level"].append((99, key))
    return {role: [key for _, key in sorted(ranked)] for role, ranked in found.items()}


def read(entry: Entry) -> Record | None:
    keys = tuple(entry)
    return (plan if len(keys) < 100 else plan.__wrapped__)(keys)(entry)


@lru_cache(maxsize=64)
def plan(keys: tuple[str, ...], flat: bool = False) -> Callable[[Entry], Record | None]:
    """A log has few sets of keys, so what they mean is worked out once for each."""
    if "log" in keys and "stream" in keys:
        return containers.docker
    if "_meta" in keys and "0" in keys:
        return _openclaw
    role = roles(keys)
    nests = [] if flat else [key for key in keys if _plain(key) in _NESTS]
    thorough = _thorough(keys, role)

    def nested(entry: Entry) -> Record | None:
        added = _flat(entry, nests)
        if not added:
            return thorough(entry)
        added.update(entry)
        return (plan if len(added) < 100 else plan.__wrapped__)(tuple(added), True)(added)

    general = nested if nests else thorough
    time_key, level_key, message_key, module_key = ((role[part] or [""])[0] for part in tuple(_SPELLINGS)[:4])
    if not (level_key and message_key) or role["trace"] or {"date", "time"} <= set(map(_plain, keys)):
        return general
    if nests and not (module_key and time_key):
        return general
    read_level, known = _level_reader(level_key), dict[str | int, str]()

    def usual(entry: Entry) -> Record | None:
        """The likeliest key for each part holds it, as it nearly always does."""
        message = entry[message_key]
        try:
            level = known[entry[level_key]]
            module = _MODULES[entry[module_key]] if module_key else ""
        except KeyError:
            value = entry[level_key]
            if type(value) in (str, int) and len(known) < 50 and (word := read_level(value)):
                known[value] = word
            return general(entry)
        except TypeError:
            return general(entry)
        time = seconds(entry[time_key]) if time_key else None
        if type(message) is str and message.isprintable() and message and (time or not time_key):
            return time, level, message, module
        return general(entry)

    return usual


class _Modules(dict[str, str]):
    """Names on one line, and without the line number that `caller` has."""

    def __missing__(self, text: object) -> str:
        if type(text) is not str or not text:
            raise TypeError
        if len(self) > 5000:
            self.clear()
        name, _, line = text.rpartition(":")
        name = " ".join(_whole(name if name and line.isdigit() else text).split())
        if len(text) < 500:
            self[text] = name
        return name


_MODULES = _Modules()


def _flat(entry: Entry, nests: Iterable[str], prefix: str = "", depth: int = 3) -> Entry:
    """What is inside the objects under these keys, by dotted names."""
    flat = {}
    for key in nests:
        value = entry[key]
        if type(value) is list and key == "attributes":  # OTLP's pairs
            value = {str(pair.get("key")): pair.get("value") for pair in value if type(pair) is dict}
            value = {name: one.get("stringValue") for name, one in value.items() if type(one) is dict}
        if type(value) is dict:
            for name, inner in value.items():
                flat[f"{prefix}{key}.{name}"] = inner
                if depth > 1 and type(inner) in (dict, list):
                    flat |= _flat(value, (name,), f"{prefix}{key}.", depth - 1)
    return flat


def _thorough(keys: tuple[str, ...], role: dict[str, list[str]]) -> Callable[[Entry], Record | None]:
    times, messages, modules, stacks = role["time"], role["message"], role["module"], role["trace"]
    levels = [(key, _level_reader(key)) for key in role["level"]]
    named = {_plain(key): key for key in keys}
    day, clock = named.get("date"), named.get("time")
    unstated = INFO if "@t" in keys else None  # Serilog leaves out Information

    def thorough(entry: Entry) -> Record | None:
        time = level = None
        if day and clock and type(entry[day]) is type(entry[clock]) is str:
            time = seconds(f"{entry[day]} {entry[clock]}")
        for key in times:
            if time is None:
                time = seconds(entry[key])
        for key, read_level in levels:
            if level := read_level(entry[key]):
                break
        message, trace = _text(entry, messages), _text(entry, stacks) if stacks else ""
        if not (level and message) and (status := _status(entry, role["status"])):
            level = level or of_status(status)
            if not message and (request := _text(entry, role["request"])):
                message = f"{request.partition(' HTTP/')[0].partition('?')[0]} {status}"
        if not (message or trace):
            message = _structured(entry, messages)
            if not (message or (level and time is not None)):
                return None
        if not level:
            if time is None and not trace:
                return None
            level = unstated or (ERROR if trace else of_words(message))
        if trace or not message.isprintable():
            message = traces.joined(_whole(message), _whole(trace))
        module = _text(entry, modules)
        return time, level, message, module and _MODULES[module]

    return thorough


def _text(entry: Entry, keys: list[str]) -> str:
    for key in keys:
        value = entry[key]
        if type(value) is str and value not in ("", "<nil>"):
            return value
    return ""


def _structured(entry: Entry, keys: list[str]) -> str:
    for key in keys:
        value = entry[key]
        if value is None or value == "":
            continue
        try:
            if key == "MESSAGE" and type(value) is list:  # journald writes the bytes of what is not printable
                return bytes(value).decode(errors="replace")
            return orjson.dumps(value).decode()
        except (TypeError, ValueError):
            continue
    return ""


def _whole(text: str) -> str:
    text = without_colour(text).replace("\r\n", "\n")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _status(entry: Entry, keys: list[str]) -> int:
    for key in keys:
        value = entry[key]
        if type(value) is str and len(value) == 3 and value.isascii() and value.isdigit():
            value = int(value)
        if type(value) is int and 100 <= value < 600:
            return value
    return 0


def _level_reader(key: str) -> Callable[[Any], str | None]:
    name = _plain(key)
    if name in ("type", "status", "s"):
        return lambda value: LEVELS.get(value) if type(value) is str else None
    if name == "severitynumber":  # OpenTelemetry's
        return _scale(9, 13, 17)
    if name == "levelno":  # Python's
        return _scale(20, 30, 40)
    return lambda value: (type(value) is str and LEVELS.get(value)) or of_field(value)


def _scale(info: int, warn: int, error: int) -> Callable[[Any], str | None]:
    def read_level(value: Any) -> str | None:
        if type(value) is not int or value < 1:
            return None
        return DEBUG if value < info else INFO if value < warn else WARN if value < error else ERROR

    return read_level


def _openclaw(entry: Entry) -> Record | None:
    """tslog numbers the call's arguments. A subsystem's logger puts its bindings first, as JSON in a string."""
    meta = entry["_meta"]
    if type(meta) is not dict:
        return None
    words = [word for word in map(entry.get, "0123") if type(word) is str]
    name = meta.get("name")
    if words and words[0].startswith('{"') and (len(words) > 1 or words[0] == name):
        name = words.pop(0)
    if type(name) is str and name.startswith('{"'):
        name = name.partition('":')[2].lstrip(' "').partition('"')[0]
    flat = {
        "time": entry.get("time") or meta.get("date"),
        "level": meta.get("logLevelName"),
        "message": entry.get("message") or " ".join(words) or entry["0"],
        "module": name or "",
    }
    return plan(("time", "level", "message", "module"))(flat)

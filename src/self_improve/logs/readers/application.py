"""Lines that start with a time or a level, as logging libraries and their users lay them out."""

from __future__ import annotations

import re

from self_improve.logs.readers.layout import Header, reader
from self_improve.logs.readers.levels import SHOUTED, WORD
from self_improve.logs.readers.times import CLOCK, MONTH, WEEKDAY, seconds
from self_improve.logs.record import Record

_LEVEL = rf"(?P<level>{WORD})"
_SHOUTED = rf"(?P<level>{SHOUTED})"
_MODULE = r"(?P<module>[A-Za-z_][\w.$/@-]{0,150})"
_DOTTED = r"(?P<module>[A-Za-z_][\w$-]{0,60}\.[\w.$-]{1,150})"
_THREAD = r"\[[^\]]{0,300}\]"
_BRACKETED = r"\[ {0,40}(?P<module>[A-Za-z_][^\] :]{0,150})(?::[^\] ]{0,80}|) {0,40}\]"
_GAP = r" {1,40}"
_BAR = r" {0,40}\| {0,40}"
_LINE = r"(?::\d{1,6}|)"
# `db: ` and `UserService: ` name a module. `Timeout: `, `KeyError: ` and `failed: ` start the message.
_NAMED = (
    rf"(?:(?![A-Z][a-z]{{1,30}}: |[a-z]{{1,30}}(?<=ed|ng): ){_MODULE}(?<!rror)(?<!Exception){_LINE}(?:: |{_GAP}[-:] )|)"
)

# What may follow a level. The first that fits is taken, and the last fits anything.
_AFTER_LEVEL = (
    rf"{_GAP}{_THREAD}{_GAP}{_DOTTED}{_LINE}(?:: |{_GAP}[-:] )",  # log4j
    rf"{_GAP}{_DOTTED} \[(?:req-[^\]]{{0,250}}|None req-[^\]]{{0,250}}|-)\] ",  # OpenStack
    rf"{_GAP}\d{{1,8}} --- (?:{_THREAD} ){{1,3}}(?P<module>\S{{1,150}}){_GAP}: ",  # Spring Boot
    rf"{_GAP}\[[^@]{{0,200}}:(?P<module>[\w$]{{1,80}})@\d{{1,6}}\] - ",  # ZooKeeper
    rf"{_GAP}{_THREAD}{_GAP}{_MODULE}{_LINE}{_GAP}- ",
    rf"(?::| -|) {{0,40}}{_BRACKETED}(?::| -|)(?: |$)",
    rf"{_BAR}(?:{_MODULE}(?::[\w<>]{{1,80}}:\d{{1,6}} - |{_BAR})|)",  # loguru
    r"\t(?:(?P<module>[\w./-]{1,150})(?::\d{1,6}|)\t(?!\{)|)(?:\S{1,150}:\d{1,6}\t|)",  # zap
    rf":{_MODULE}:(?!//)",  # Python's default
    r" {8,40}(?P<module>[A-Z]{2,8}) {2,8}",  # Windows servicing
    r" \d{1,8}#\d{1,20}: (?:\*\d{1,20} |)",  # nginx
    r" in (?P<module>\w{1,80}): ",  # Flask
    rf"{_GAP}(?P<module>\w{{1,80}}::[\w:]{{0,150}}\w): ",  # Rust
    rf"(?:{_GAP}-|)(?:{_GAP}{_NAMED}|:{_GAP}|:?$)",
)


# In capitals, in brackets, or else not as the first word of a sentence.
_OPENING = r"(?:\[ {0,8}(?=\w{3,11} {0,8}\])|\[?\d{1,8}\]? (?=[A-Z]{3})|)"
_LEVEL_FIRST = rf"{_OPENING}{_LEVEL}(?: {{0,8}}\]|(?<=[A-Z])|(?! [a-z]{{1,20}} ))"
_HEADERS: tuple[Header, ...] = (
    (_LEVEL_FIRST, _AFTER_LEVEL),
    rf"{_THREAD}{_GAP}{_SHOUTED}{_GAP}{_MODULE}{_LINE}(?:{_GAP}--? |: )",  # logback
    rf"{_BRACKETED}(?: -|:|) {{0,40}}\[? {{0,8}}{_LEVEL}(?: {{0,8}}\]:?|:|(?<=[A-Z])(?= ))(?: -|)",
    rf"{_THREAD}{_GAP}\[?{_SHOUTED}\]?(?::| -|)",
    rf"(?P<level>info|warn|debug){_GAP}{_NAMED}",
    rf"{_MODULE}(?:{_GAP}-{_GAP}|{_BAR}|{_GAP}|[.:])\[?{_SHOUTED}\]?(?:{_GAP}- |{_BAR}|:| |$)",  # Python; Monolog
    rf"{_BRACKETED}:? ",
    r"(?P<module>[\w./-]{1,150}\.go):\d{1,6}: ",
    # Syslog with a full date, if it is like no sentence.
    r"[\w.-]{1,80} (?=[^\s\[]{1,100}\[\d{1,8}\]: |kernel: |sudo: )(?P<module>[^\s\[:]{1,100})\S{0,10}: ",
    "",
)
_DAY = (
    r"(?P<day>\d{4}[-/.]\d\d[-/.]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d/\d\d/\d\d"
    rf"|\d\d?[ -]{MONTH}[ -]\d{{4}}|{MONTH} \d\d?, \d{{4}})"
)
_STAMP = rf"{_DAY}(?:[ T_]|, ){CLOCK}"
_THEN = r"(?:\]:?|[,:]|)(?: - | ?\| ?|[ \t]|(?=\[)|$|(?<=:)(?=[A-Z]{4})) {0,40}"
_ROTATED = r"[\w.-]{1,80}\.log[\w.:-]{0,60} "  # the file's name, left by whatever joined the logs

_TOGETHER = rf":? {_SHOUTED}(?:/[\w-]{{1,60}}| {{1,3}}(?P<module>[\w:.]{{1,150}})|)\] "  # Celery; env_logger

dated = reader(rf"\[?{_STAMP}", _TOGETHER, (rf"{_THEN}(?!std(?:out|err) [FP](?: |$))", _HEADERS))
_EPOCH = re.compile(r"\[?(\d{10}(?:\d{3}|\.\d{1,9}|))\]? ", re.ASCII).match
_after_epoch = reader("", *_HEADERS[:1])
_LOGCAT_BRIEF = r"(?P<level>[VDIWEFA])/(?P<module>[^\s(]{1,80}) {0,20}\( {0,6}\d{1,8}\):"


def _from_epoch(line: str) -> Record | None:
    if (found := _EPOCH(line)) and (record := _after_epoch(line[found.end() :])):
        return seconds(found[1]), record[1], record[2], record[3]
    return None


READERS = (
    dated,
    reader(rf"{_ROTATED}{_STAMP}{_THEN}", *_HEADERS),
    reader(r"(?P<day>\d{6}|\d{8}) (?P<minute>\d{4})(?P<second>\d\d) ", *_HEADERS[:1]),  # Hadoop
    reader(rf"\[?{CLOCK}(?: (?P<level>[A-Z]{{3}})(?=\])|){_THEN}", *_HEADERS),  # with no day, it orders nothing
    reader(rf"\[?{_LEVEL}\]?:?{_GAP}\[?{_STAMP}{_THEN}", rf"{_BRACKETED}:? ", _NAMED),
    reader(rf"[DIWEF], \[{_STAMP} #\d{{1,8}}\]{_GAP}{_SHOUTED} -- (?P<module>[^:]{{0,80}}): ", ""),  # Ruby
    reader(rf"\[?(?P<day>\d{{4}}-\d\d-\d\d)[ T](?P<minute>\d\d:\d\d)\]? (?=\[?{WORD})", *_HEADERS[:1]),
    _from_epoch,
    reader(rf"{WEEKDAY},? {_STAMP}{_THEN}", *_HEADERS),
    reader(
        rf"(?!\[?{WORD}\]?:?{_GAP}\[?\d{{1,4}}[-/.]\d)(?=\[?{WORD})",
        (_SHOUTED, _AFTER_LEVEL),
        (rf"\[{_LEVEL} {{0,8}}\]", _AFTER_LEVEL),
        rf"(?P<level>(?!Error|panic){WORD}): ",  # those two start a stack trace
    ),
    reader(  # glog and klog: `E0102 15:04:05.000001  42 server.go:17] message`
        rf"(?P<level>[IWEF])(?P<day>\d{{4}}|\d{{8}}) {CLOCK} {{1,8}}\w{{1,20}} ",
        r"(?P<module>[^\s:]{1,150}):\d{1,6}\]",
    ),
    reader(  # Android's logcat, in its threadtime and time forms
        rf"(?P<day>\d\d-\d\d) {CLOCK} {{1,6}}",
        r"\d{1,8} {1,6}\d{1,8} (?P<level>[VDIWEFA]) (?P<module>[^\s:]{0,80})[^:]{0,80}:",
        _LOGCAT_BRIEF,
    ),
    reader(_LOGCAT_BRIEF, ""),
)

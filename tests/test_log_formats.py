"""Logs in every format that `analyze` takes, whole and damaged, become the same records."""

import csv
import gzip
import io
import json
import sys
import tracemalloc
from datetime import datetime, timezone

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from self_improve.logs.reading.log import Log
from self_improve.logs.reading.stream import BLOCK, LONGEST
from self_improve.logs.record import Unread
from self_improve.store.problem import Problem

ISO = "2024-03-05T10:20:30Z"
T = datetime(2024, 3, 5, 10, 20, 30, tzinfo=timezone.utc).timestamp()
YEARLESS = datetime(2000, 3, 5, 10, 20, 30, tzinfo=timezone.utc).timestamp()
ENTRY = {"timestamp": ISO, "level": "error", "message": "disk full", "context": "db"}
RECORD = (T, "error", "disk full", "db")
LINE = f"{ISO} ERROR db: disk full\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "app.log"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        unread = Unread()
        return list(Log(path, unread).records()), unread

    return read


def numbers(unread):
    return [line for _, line, _ in unread.samples]


def test_a_request_object_gives_its_entries_and_what_it_asks_for(tmp_path):
    path = tmp_path / "request.json"
    for indent in (None, 2):
        request = {"action": "evolve", "logs": [ENTRY] * 3000, "strategy": "harden", "target_file": "db"}
        path.write_text(json.dumps(request, indent=indent))
        unread, blocks = Unread(), []
        log = Log(path, unread, blocks.append)
        assert list(log.records()) == [RECORD] * 3000
        assert log.request == {"action": "evolve", "strategy": "harden", "target_file": "db"}
        assert (unread.count, sum(blocks), len(blocks)) == (0, log.size, log.size // BLOCK + 1)


WHOLE = {
    "array": json.dumps([ENTRY] * 2),
    "pretty array": json.dumps([ENTRY] * 2, indent=4),
    "two arrays": json.dumps([ENTRY]) + "\n" + json.dumps([ENTRY], indent=1),
    "array of lines": json.dumps([LINE] * 2),
    "json lines": (json.dumps(ENTRY) + "\n\n") * 2,
    "json lines with commas": (json.dumps(ENTRY) + ",\n") * 2,
    "indented json lines": ("  " + json.dumps(ENTRY) + "\n") * 2,
    "pretty objects": (json.dumps(ENTRY, indent=2) + "\n") * 2,
    "csv": "timestamp,level,message,context\n" + f"{ISO},error,disk full,db\n" * 2,
    "joined csv": f'Time;Severity;Logger;Msg\n{ISO};ERROR;db;"disk full"\n' * 2,
    "excel csv": "sep=;\nDate;Time;Level;Module;Message\n" + "05.03.2024;10:20:30;Error;db;disk full\n" * 2,
    "tsv": "level\tts\tmessage\tcomponent\n" + f"error\t{T}\tdisk full\tdb\n" * 2,
    "logfmt": f'ts={ISO} level=error msg="disk full" module=db n=\n' * 2,
    "text": LINE * 2,
    "mixed": LINE + json.dumps(ENTRY),
}
STORED = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text[:50].encode()) + gzip.compress(text[50:].encode()) + b"\0\0",
    "rotated in place": lambda text: b"\0" * 100_000 + text.encode(),
    "after blank lines": lambda text: b"\n \n" + text.encode(),
}


@pytest.mark.parametrize("form", WHOLE)
def test_each_form_of_file_gives_the_same_records_however_it_is_stored(read, form):
    for how, store in STORED.items():
        assert read(store(WHOLE[form])) == ([RECORD] * 2, Unread()), how


DAY = "2024-03-05 10:20:30"
SYSLOG = "Mar  5 10:20:30"
# Each says "disk full", as an error: the line, its time and its module.
TEXT = [
    ("ERROR:app.db:disk full", None, "app.db"),
    ("ERROR: disk full", None, ""),
    ("[error] [db] disk full", None, "db"),
    (f"{DAY},250 - app.db - ERROR - disk full", T + 0.25, "app.db"),
    (f"{DAY},250 - ERROR - disk full", T + 0.25, ""),
    (f"{DAY},250 - ERROR - db - disk full", T + 0.25, "db"),
    (f"{DAY} app.db       CRITICAL disk full", T, "app.db"),
    (f"{DAY} [ERROR] db: disk full", T, "db"),
    (f"{DAY} [db] ERROR: disk full", T, "db"),
    (f"{DAY} ERROR [db] disk full", T, "db"),
    (f"{DAY} ERROR [db.py:12] disk full", T, "db.py"),
    (f"{DAY},250:ERROR:db:disk full", T + 0.25, "db"),
    ("2024-03-05 10:20 ERROR db: disk full", T - 30, "db"),
    (f"[{T}] [ERROR] disk full", T, ""),
    (f'{ISO} level=error msg="disk full" module=db', T, "db"),
    (f'{SYSLOG} box db[7]: {{"level": 50, "msg": "disk full"}}', YEARLESS, "db"),
    (f"{DAY} error: disk full", T, ""),
    (f"{DAY} | ERROR    | app.db:save:12 - disk full", T, "app.db"),
    (f"{DAY} | ERROR | db | disk full", T, "db"),
    (f"{DAY} | db | ERROR | disk full", T, "db"),
    (f"[{DAY}] [ERROR] [db] disk full", T, "db"),
    (f"[{DAY}][db][ERROR] disk full", T, "db"),
    (f"[{DAY}] ERROR in db: disk full", T, "db"),
    (f"[{DAY}] production.ERROR: disk full", T, "production"),
    (f"[{DAY},000: ERROR/MainProcess] disk full", T, ""),
    (f"[{ISO} ERROR app::db] disk full", T, "app::db"),
    (f"{ISO} ERROR app::db: disk full", T, "app::db"),
    (f"[ERROR] {DAY} db: disk full", T, "db"),
    (f"ERROR {DAY},000 [db] disk full", T, "db"),
    (f"E, [{ISO[:-1]}.000000 #7] ERROR -- db: disk full", T, "db"),
    (f"{DAY},000 ERROR [pool 1] com.shop.Db: disk full", T, "com.shop.Db"),
    (f"{DAY}.000 [main] ERROR com.shop.Db - disk full", T, "com.shop.Db"),
    ("10:20:30.000 [main] ERROR c.s.Db -- disk full", None, "c.s.Db"),
    (f"{ISO} ERROR 7 --- [shop] [  main] c.s.Db       : disk full", T, "c.s.Db"),
    (f"{DAY},000 - ERROR [peer[id=1]/0:2181:Db@12] - disk full", T, "Db"),
    ("05-Mar-2024 10:20:30.000 SEVERE disk full", T, ""),
    (f"{DAY}.000 +00:00 [ERR] disk full", T, ""),
    ("[10:20:30 ERR] disk full", None, ""),
    (f"{DAY}.000 UTC [7] ERROR:  disk full", T, ""),
    (f"{ISO}\tERROR\tdb\tdb/save.go:12\tdisk full", T, "db"),
    (f"\x1b[2m{ISO}\x1b[0m \x1b[1;31mERROR\x1b[0m db: disk full", T, "db"),
    ("2024/03/05 10:20:30 [crit] 7#7: *9 disk full", T, ""),
    ("[Tue Mar 05 10:20:30.000000 2024] [core:error] [pid 7:tid 8] disk full", T, "core"),
    (f"<11>{SYSLOG} box db[7]: disk full", YEARLESS, "db"),
    (f"<11>{ISO} box db[7]: disk full", T, "db"),
    (f"{SYSLOG} box daemon.err db[7]: disk full", YEARLESS, "db"),
    (f'<131>1 {ISO} box db 7 - [a@1 k="x\\]y"][b@1] \ufeffdisk full', T, "db"),
    ("E0305 10:20:30.000000       7 db.go:12] disk full", YEARLESS, "db.go"),
    ("03-05 10:20:30.000   700   701 E Db      : disk full", YEARLESS, "Db"),
    ("E/Db      (  700): disk full", None, "Db"),
    ("240305 102030 7 ERROR dfs.Db: disk full", T, "dfs.Db"),
    ("24/03/05 10:20:30 ERROR storage.Db: disk full", T, "storage.Db"),
    (f"api.log.1 {DAY}.000 7 ERROR nova.db [req-1 - -] disk full", T, "nova.db"),
    (f"{DAY}, Error                 CBS    disk full", T, "CBS"),
    ("- 1709634030 2024.03.05 R1 2024-03-05-10.20.30.000000 R1 RAS KERNEL FATAL disk full", T, "KERNEL"),
    (f"{ISO} stderr F ERROR:db:disk full", T, "db"),
    (f"{ISO} stderr P ERROR:db:di\n{ISO} stderr F sk full", T, "db"),
    (f'time="{ISO}" level=fatal msg="disk full" caller=db.go:12', T, "db.go"),
]
M = "disk full"
OBJECTS = {
    "pino": {"level": 50, "time": T * 1000, "name": "db", "msg": M},
    "zap": {"level": "dpanic", "ts": T, "logger": "db", "caller": "a.go:1", "msg": M},
    "structlog": {"event": M, "level": "critical", "logger": "db", "timestamp": ISO},
    "python": {"asctime": f"{DAY},000", "levelno": 40, "name": "db", "message": M},
    "ecs": {"@timestamp": ISO, "log": {"level": "error", "logger": "db"}, "message": M},
    "flat ecs": {"@timestamp": ISO, "log.level": "error", "service.name": "db", "message": M},
    "otel": {"Timestamp": str(int(T) * 10**9), "SeverityNumber": 17, "Body": M, "Resource": {"service.name": "db"}},
    "clef": {"@t": ISO, "@l": "Fatal", "@mt": M, "SourceContext": "db"},
    "gcp": {"timestamp": ISO, "severity": "ALERT", "jsonPayload": {"message": M}, "component": "db"},
    "journald": {"__REALTIME_TIMESTAMP": f"{T:.0f}000000", "PRIORITY": "3", "MESSAGE": [*M.encode()], "_COMM": "db"},
    "monolog": {"message": M, "context": {"id": 1}, "level": 400, "channel": "db", "datetime": ISO},
    "mongodb": {"t": {"$date": ISO}, "s": "E", "c": "db", "msg": M},
    "docker": {"log": "ERROR:db:disk full\n", "stream": "stderr", "time": ISO},
    "openclaw": {"0": '{"subsystem":"db"}', "1": M, "_meta": {"logLevelName": "ERROR", "date": ISO}, "time": ISO},
}


@pytest.mark.parametrize(("line", "time", "module"), TEXT)
def test_a_header_is_taken_off_the_message(read, line, time, module):
    assert read(line) == ([(time, "error", M, module)], Unread())


def test_a_line_is_read_the_same_whatever_came_before_it(read):
    pairs = [one for first in TEXT for second in TEXT for one in (first, second)]
    records, unread = read("\n".join(line for line, _, _ in pairs))
    assert (records, unread) == ([(time, "error", M, module) for _, time, module in pairs], Unread())


@pytest.mark.parametrize("library", OBJECTS)
def test_each_library_names_its_fields_its_own_way(read, library):
    entry = OBJECTS[library]
    assert read(json.dumps(entry)) == read(json.dumps([entry])) == ([RECORD], Unread())


def test_an_otlp_batch_gives_each_of_its_records(read):
    entry = {"timeUnixNano": str(int(T) * 10**9), "severityText": "ERROR", "body": {"stringValue": M}}
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "db"}}]}
    batch = {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": [entry] * 2}]}]}
    assert read(json.dumps(batch)) == read(json.dumps(batch, indent=2)) == ([RECORD] * 2, Unread())


def test_times_do_not_depend_on_how_they_are_written(read):
    written = [T, int(T) * 10**3, int(T) * 10**6, int(T) * 10**9, f"{T:.0f}", f"/Date({T:.0f}000)/", DAY]
    written += ["2024-03-05T18:20:30+08:00", "2024-03-05 05:20:30,000 -0500", "2024-03-05T10:20:30.000000000Z"]
    written += ["Tue, 05 Mar 2024 10:20:30 GMT", "05/Mar/2024:11:20:30 +0100", "3/5/2024 2:20:30 AM PST"]
    records, _ = read(json.dumps([ENTRY | {"timestamp": time} for time in written]))
    assert records == [RECORD] * len(written)
    records, _ = read(json.dumps([ENTRY | {"timestamp": time} for time in ("2024-13-45 10:20:30", "nan", 10**30, [])]))
    assert records == [(None, *RECORD[1:])] * 4


def test_syslog_goes_on_past_new_year(read):
    records, _ = read(
        "".join(f"{at} box cron: ran\n" for at in ("Dec 31 23:59:58", "Jan  1 00:00:01", "Dec 31 23:59:59"))
    )
    assert [record[0] - records[0][0] for record in records] == [0, 3, 1]


def test_a_level_that_a_program_gave_to_syslog_outweighs_its_words(read):
    records, _ = read(f"{SYSLOG} box db: [CRITICAL] disk full\n{SYSLOG} box db: INFO retrying what failed")
    assert [record[1] for record in records] == ["error", "info"]


def test_a_status_is_the_level_of_a_request_and_its_query_is_left_out(read):
    line = '10.0.0.1 - - [05/Mar/2024:11:20:30 +0100] "GET /cart/7?key=abc HTTP/1.1" {} 12 "-" "curl"\n'
    levels = {200: "info", 404: "warn", 502: "error"}
    assert read("".join(map(line.format, levels)))[0] == [
        (T, level, f"GET /cart/7 {status}", "/cart") for status, level in levels.items()
    ]


@pytest.mark.parametrize(
    ("start", "module"),
    [
        ("2024/03/05 10:20:30 ", ""),
        ("2024/03/05 10:20:30 main.go:7: ", "main.go"),
        (f"{SYSLOG} box sshd[7]: ", "sshd"),
        (f"{ISO} box sshd[7]: ", "sshd"),
        ("[03.05 10:20:30] app.exe - ", "app.exe"),
        ("20240305-10:20:30:5|Steps|7|", "Steps"),
        ("7 node-1 unix.hw status 1709634030 1 ", "unix.hw"),
        ("- 1709634030 2024.03.05 n1 Mar 5 10:20:30 n1/n1 ntpd[7]: ", "ntpd"),
    ],
)
def test_without_a_level_the_words_decide(read, start, module):
    levels = {"login failed for ann": "error", "Error opening the file": "error", "low disk warning": "warn"}
    levels |= dict.fromkeys(("done with 0 errors", "rotated /var/log/error.log", "synced, error=nil"), "info")
    records, _ = read("".join(f"{start}{message}\n" for message in levels))
    assert [record[1:] for record in records] == [(level, message, module) for message, level in levels.items()]


@pytest.mark.parametrize("message", ["Timeout: no reply", "KeyError: 'id'", "failed: no reply", "http://db is down"])
def test_the_start_of_a_message_is_not_taken_for_a_module(read, message):
    assert read(f"{ISO} ERROR {message}")[0] == [(T, "error", message, "")]


PYTHON = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    save()\n'
TRACES = {
    "OSError: no space": f"{PYTHON}KeyError: 1\n\nDuring handling of the above exception, another exception occurred:"
    f"\n\n{PYTHON}OSError: no space",
    "socket.timeout: slow": f"{PYTHON}socket.timeout: slow",
    "java.io.IOException: full": "java.io.IOException: full\n\tat a.B.c(B.java:1)\nCaused by: x.Y\n\t... 3 more",
    "Error: ENOSPC": "Error: ENOSPC\n    at save (/a.js:1:2) {\n  code: 'ENOSPC'\n}",
    "goroutine 1 [running]:": "goroutine 1 [running]:\nmain.(*Db).Save({0x2})\n\t/a.go:1 +0x1d\ncreated by main.run",
}


@pytest.mark.parametrize("second", TRACES)
def test_a_stack_trace_belongs_to_the_record_before_it(read, second):
    text = f"{LINE}{TRACES[second]}\n{LINE}"
    docker = "\n".join(json.dumps({"log": line, "stream": "stderr", "time": ISO}) for line in text.splitlines(True))
    field = json.dumps(ENTRY | {"err": {"stack": TRACES[second]}}) + "\n" + json.dumps(ENTRY)
    for form in (text, docker, field):
        (first, last), unread = read(form)
        assert (first[2].split("\n")[:2], last, unread) == ([M, second], RECORD, Unread())
        assert set(first[2].split("\n")) >= set(filter(None, TRACES[second].split("\n")))


@pytest.mark.parametrize(
    ("crash", "message"),
    [
        (f"{PYTHON}KeyError: 1", "KeyError: 1"),
        ("panic: nil map\n\n" + TRACES["goroutine 1 [running]:"] + "\nexit status 2", "panic: nil map"),
        ("TypeError: x is null\n    at f (/a.js:1:2)\n\nNode.js v22.1.0", "TypeError: x is null"),
        ('Exception in thread "main" x.YException\n\tat a.B.c(B.java:1)', 'Exception in thread "main" x.YException'),
    ],
)
def test_a_crash_after_good_news_is_an_error_of_its_own(read, crash, message):
    records, unread = read(f"{ISO} INFO started\n{crash}\n{crash}\n")
    assert [(time, level, text.split("\n")[0]) for time, level, text, _ in records] == [
        (T, "info", "started"),
        *[(T, "error", message)] * 2,
    ]
    assert unread.count == 0


def test_prose_is_counted_and_shown_without_its_secrets(read):
    token = "ghp_" + "a1B2c3" * 6
    records, unread = read(f"Dear team,\n{LINE}\nuse {token} to sign in\n" + "Information is power\n" * 9)
    assert (records, unread.count, numbers(unread)) == ([RECORD], 11, [1, 4, 5, 6, 7])
    assert unread.samples[0][2] == "no time and no level: Dear team,"
    assert "to sign in" in unread.samples[1][2]
    assert token not in unread.samples[1][2]


def test_empty_input_has_no_records(read):
    for empty in ("", "\n\n", "[]", '{"action": "analyze", "logs": []}', "level,message\n", gzip.compress(b"")):
        assert read(empty) == ([], Unread())


def test_a_bad_entry_costs_only_itself(read):
    good = json.dumps(ENTRY)
    bad = ['{"level": oops}', '{"message": "hello"}', "7", '{"a":' * 50_000 + "1" + "}" * 50_000]
    bad += [json.dumps(ENTRY | {"message": "x" * 2 * LONGEST})]
    for entry in bad:
        for text in (f"[{good},\n{entry},\n{good}]", f"{good}\n{entry}\n{good}"):
            records, unread = read(text)
            assert (records, unread.count, numbers(unread)) == ([RECORD] * 2, 1, [2]), entry[:20]


def test_bad_bytes_and_half_an_emoji_are_replaced(read):
    assert read(LINE.encode().replace(b"full", b"\xff"))[0][0][2] == "disk \ufffd"
    entry = ENTRY | {"message": "disk \ud83d", "context": "\udc00"}
    assert read(json.dumps(entry))[0] == read(json.dumps([entry]))[0] == [(T, "error", "disk \ufffd", "\ufffd")]


def test_json_cut_anywhere_keeps_the_whole_entries_and_says_so(read):
    text = json.dumps({"action": "analyze", "logs": [ENTRY] * 3, "strategy": "auto"}, indent=1)
    for cut in range(1, len(text)):
        records, unread = read(text[:cut])
        assert records == [RECORD] * text[:cut].count("}"), cut
        assert unread.count, cut


def test_damaged_gzip_keeps_what_came_before(read):
    packed = gzip.compress("".join(f"{ISO} INFO job {n}\n" for n in range(20_000)).encode())
    records, unread = read(packed[: len(packed) // 2])
    assert 9000 < len(records) < 11_000
    assert "cut short" in unread.samples[-1][2]
    records, unread = read(packed[:-8] + b"checksum")
    assert (len(records), unread.count) == (20_000, 1)
    assert "damaged" in unread.samples[0][2]


def test_csv_quotes_may_span_lines_and_a_stray_one_costs_one_row(read):
    rows = ['error,"one, ""two""\nthree",db', 'error,"open,db', "warn,fine,db", "warn", "warn,a,b,c", 'info,"last",']
    records, unread = read("\n".join(["level,message,module", *rows]))
    assert [record[2] for record in records] == ['one, "two"\nthree', "fine", "last"]
    assert numbers(unread) == [4, 6, 7]


def test_a_title_above_a_csv_header_is_counted_and_the_rows_are_read(read):
    records, unread = read("Exported logs\n\n" + WHOLE["csv"])
    assert (records, numbers(unread)) == ([RECORD] * 2, [1])


def test_stdin_is_read_like_a_file(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(LINE.encode()))))
    log = Log("-", Unread())
    assert (log.name, log.size, list(log.records())) == ("stdin", None, [RECORD])


def test_what_is_no_log_is_refused_with_the_way_out(tmp_path):
    (tmp_path / "core").write_bytes(bytes(range(256)) * 20)
    (tmp_path / "zeros").write_bytes(bytes(4096))
    (tmp_path / "logs.zip").write_bytes(b"PK\x03\x04rest")
    for name, words in {
        "core": "binary",
        "zeros": "binary",
        "logs.zip": "unzip -p",
        "gone": "Check the path",
        "": "directory",
    }.items():
        with pytest.raises(Problem, match=words) as problem:
            list(Log(tmp_path / name, Unread()).records())
        assert str(tmp_path / name) in str(problem.value)


@pytest.mark.parametrize("form", ["request", "trace", "line"])
def test_memory_does_not_grow_with_the_log(tmp_path, form):
    path, long = tmp_path / "big", "x" * 1000
    texts = {"trace": LINE + f"  {long}\n" * 20_000, "line": long * 20_000}
    path.write_text(texts.get(form) or json.dumps({"logs": [ENTRY | {"message": long}] * 20_000}))
    unread = Unread()
    tracemalloc.start()
    count = sum(1 for _ in Log(path, unread).records())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count + unread.count == (20_000 if form == "request" else 1)
    assert peak < 6_000_000


SAMPLES = [line for line, _, _ in TEXT] + [*map(json.dumps, OBJECTS.values()), *WHOLE.values(), *TRACES.values()]
KEYS = sorted({key for entry in (ENTRY, *OBJECTS.values()) for key in entry} | {"err", "stack", "status", "logs"})
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from([ISO, "warn", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=5,
)
ENTRIES = st.builds(
    dict.__or__, st.sampled_from(list(OBJECTS.values())), st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2)
)
DAMAGED = st.builds(
    lambda text, at, junk, lost: text[:at] + junk + text[at + lost :],
    st.sampled_from(SAMPLES),
    st.integers(0, 120),
    st.text('{}[]",:\\\n\t 09é', max_size=3),
    st.sampled_from([0, 1, 5, 500]),
)
seeded = settings(max_examples=150, deadline=None, database=None)


def assert_sound(records):
    for time, level, message, module in records:
        assert time is None or 0 <= time < 253402300800
        assert level in ("error", "warn", "info", "debug")
        (message + module).encode()


@seed(7)
@seeded
@given(st.lists(DAMAGED | ENTRIES.map(json.dumps), max_size=6))
def test_damaged_logs_give_sound_records(read, parts):
    assert_sound(read("\n".join(parts))[0])


@seed(7)
@seeded
@given(st.lists(ENTRIES | VALUES, max_size=5))
def test_every_entry_of_an_array_is_a_record_or_counted(read, entries):
    records, unread = read(json.dumps({"logs": entries}))
    assert len(records) + unread.count == len(entries)
    assert_sound(records)


@seed(7)
@seeded
@given(st.lists(st.sampled_from([line for line, _, _ in TEXT if "\n" not in line] + ["", "  at f", "hello", "{x"])))
def test_every_line_is_a_record_a_continuation_or_counted(read, lines):
    records, unread = read("\n".join(lines))
    assert sum(record[2].count("\n") + 1 for record in records) + unread.count == sum(map(bool, lines))


@seed(7)
@seeded
@given(st.lists(st.text('ab ,;"\n', min_size=1).map("x{}x".format), max_size=5), st.sampled_from(",;\t"))
def test_csv_gives_back_what_was_written(read, messages, separator):
    messages = [message.replace("\n", "\n-") for message in messages]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("message", "level"), *((one, "warn") for one in messages)])
    assert read(text.getvalue()) == ([(None, "warn", message, "") for message in messages], Unread())

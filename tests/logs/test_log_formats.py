"""Logs in every format that `analyze` takes, whole and damaged, become the same records."""

import csv
import gzip
import io
import json
import sys
import tracemalloc

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from sample_logs import (
    DAY,
    ENTRY,
    ISO,
    LINE,
    OBJECTS,
    PYTHON,
    SAMPLES,
    SYSLOG,
    TEXT,
    TRACES,
    WHOLE,
    M,
    T,
    assert_sound,
)

from self_improve.logs.readers.log import Log
from self_improve.logs.readers.stream import BLOCK, LONGEST
from self_improve.logs.record import Unread
from self_improve.store.problem import Problem

RECORD = (T, "error", "disk full", "db")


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

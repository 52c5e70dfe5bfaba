"""The same entry in every format that `analyze` takes."""

import json
from datetime import datetime, timezone

ISO = "2024-03-05T10:20:30Z"
T = datetime(2024, 3, 5, 10, 20, 30, tzinfo=timezone.utc).timestamp()
YEARLESS = datetime(2000, 3, 5, 10, 20, 30, tzinfo=timezone.utc).timestamp()
ENTRY = {"timestamp": ISO, "level": "error", "message": "disk full", "context": "db"}
LINE = f"{ISO} ERROR db: disk full\n"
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
PYTHON = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    save()\n'
TRACES = {
    "OSError: no space": f"{PYTHON}KeyError: 1\n\nDuring handling of the above exception, another exception occurred:"
    f"\n\n{PYTHON}OSError: no space",
    "socket.timeout: slow": f"{PYTHON}socket.timeout: slow",
    "java.io.IOException: full": "java.io.IOException: full\n\tat a.B.c(B.java:1)\nCaused by: x.Y\n\t... 3 more",
    "Error: ENOSPC": "Error: ENOSPC\n    at save (/a.js:1:2) {\n  code: 'ENOSPC'\n}",
    "goroutine 1 [running]:": "goroutine 1 [running]:\nmain.(*Db).Save({0x2})\n\t/a.go:1 +0x1d\ncreated by main.run",
}
SAMPLES = [line for line, _, _ in TEXT] + [*map(json.dumps, OBJECTS.values()), *WHOLE.values(), *TRACES.values()]


def assert_sound(records):
    for time, level, message, module in records:
        assert time is None or 0 <= time < 253402300800
        assert level in ("error", "warn", "info", "debug")
        (message + module).encode()

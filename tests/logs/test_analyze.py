import gzip
import json
import os
import random
import subprocess

import made_up_logs as logs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_logs import analysed, found, sketched, written
from world import SCRIPT

from self_improve.logs import tally, templates, timeline

CASCADE = "..da.....da......da....da....."
REGRESSION = "." * 18 + "dd.dd.d"


def of_type(result, sort):
    return [it for it in result["patterns"] if it["type"] == sort]


def test_a_repeated_error_is_named_with_its_module(user):
    file = written(user, "d...w..d..w..m..d...w.r.r..r.d")
    result = user.json("analyze", file)
    [error] = of_type(result, "repeated_error")
    assert (error["template"], error["occurrences"]) == ("Connection to <*> refused", 4)
    assert (error["affected_files"], error["first_seen"]) == (["db"], "2026-03-02T10:00:00Z")
    assert {it["affected_files"][0] for it in of_type(result, "inefficiency")} == {"db", "storage"}
    counts = {"total_logs": 30, "error_count": 5, "warn_count": 3, "unique_patterns": 4}
    assert counts.items() <= result["summary"].items()
    assert result["recommendations"][0].startswith('Fix "Connection to 10.0.0.0 refused" in db (4 times).')
    shown = user.run("analyze", file).stdout
    assert f"Health {result['health_score']}/100" in shown and result["recommendations"][0] in shown


@pytest.mark.parametrize(
    "messages",
    [
        ("Job 7 failed after 1.5s", "Job 12345 failed after 300 ms"),
        ("Cannot open /srv/a/b", "Cannot open C:\\Users\\me\\b", "Cannot open ../notes", "Cannot open cart.py"),
        ("Lost 550e8400-e29b-41d4-a716-446655440000", "Lost req_9f3KxA", "Lost deadbeef"),
        ("GET https://a.example/x?y=z failed", "GET http://b.example failed"),
        ("No mailbox for ann@example.com", "No mailbox for bob@example.org"),
        ("订单123保存失败", "订单98765保存失败"),
        tuple(f"Login failed for {name} today" for name in ("ann", "bob", "cy", "dee")),
        ("Crash\nKeyError: 1\n  in a", "Crash\nKeyError: 22\n  in b\n  in c"),
    ],
)
def test_messages_that_differ_only_in_their_values_are_one_pattern(messages):
    assert len(set(templates.generalised(map(templates.shape, messages)).values())) == 1


@pytest.mark.parametrize(
    "messages",
    [
        ("Connection to db refused", "Connection to db closed", "Connection to db reset"),
        ("订单1保存失败", "订单1支付失败"),
        tuple(f"Job failed\n{name}Error: 1" for name in ("Key", "Type", "Value", "OS")),
    ],
)
def test_different_causes_stay_apart(messages):
    assert len(set(templates.generalised(map(templates.shape, messages)).values())) == len(messages)


def test_a_small_cascade_is_found_in_its_direction(user):
    [cascade] = of_type(user.json("analyze", written(user, CASCADE)), "cascade")
    assert (cascade["from"], cascade["to"], cascade["occurrences"], cascade["lag_seconds"]) == ("db", "api", 4, 10)


def test_a_chain_is_told_step_by_step():
    steps = found(sketched("..dag......dag.....dag.......dag...."), "cascade")
    assert {(it["from"], it["to"]) for it in steps} == {("db", "api"), ("api", "gateway")}


def test_coarse_timestamps_show_a_cascade_but_not_its_direction():
    records = [(at - 10 * (module == "api"), *rest, module) for at, *rest, module in sketched(CASCADE)]
    [cascade] = found(records, "cascade")
    assert "at the same moment" in cascade["description"]


@pytest.mark.parametrize("sketch", ["da" * 20, "....da......", "." * 20 + "daaddadaadadda"])
def test_being_adjacent_is_no_cascade(sketch):
    assert not found(sketched(sketch), "cascade")


def test_a_small_regression_is_found(user):
    [regression] = of_type(user.json("analyze", written(user, REGRESSION)), "regression")
    assert (regression["since"], regression["clean_lines"], regression["ongoing"]) == ("2026-03-02T10:03:00Z", 18, True)


def test_a_regression_may_come_back_or_stop_or_have_many_messages():
    assert found(sketched("dd.dd" + "." * 60 + "d.ddd"), "regression")[0]["returned"]
    assert not found(sketched("." * 40 + "dddddd" + "." * 40), "regression")[0]["ongoing"]
    assert found(sketched("." * 25 + "dagm"), "regression")[0]["distinct_messages"] == 4
    assert not found(sketched("dd.ddd" + "." * 40), "regression")


def test_lines_without_timestamps_go_by_their_order():
    untimed = [(None, *rest) for _, *rest in sketched(REGRESSION)]
    assert found(untimed, "regression")[0]["clean_lines"] == 18
    assert "no timestamp" in analysed(untimed).notes[0]


@pytest.mark.parametrize("seed", range(10))
def test_what_is_planted_among_other_errors_is_found_until_the_log_is_shuffled(seed):
    cascade, regression = logs.with_cascade(seed), logs.with_regression(seed)
    assert [(it["from"], it["to"]) for it in found(cascade, "cascade")] == [("db", "api")]
    assert [it["message"] for it in found(regression, "regression")] == ["Token has no audience"]
    assert not found(logs.busy_together(seed), "cascade")
    for records in (cascade, regression, sketched(CASCADE), sketched(REGRESSION)):
        assert not {it.type for it in analysed(logs.shuffled(records, seed)).patterns} & {"cascade", "regression"}


def test_the_order_of_the_lines_and_the_hash_seed_change_nothing(user):
    records, user.command = logs.with_cascade(1) + logs.with_regression(2), [SCRIPT]  # `-I` would ignore the seed.
    first = user.run("analyze", "--json", stdin=logs.as_lines(records), PYTHONHASHSEED="1").stdout
    random.Random(0).shuffle(records)
    assert user.run("analyze", "--json", stdin=logs.as_lines(records), PYTHONHASHSEED="2").stdout == first


def test_a_cap_that_bites_is_reported_and_the_worst_is_still_found(monkeypatch):
    monkeypatch.setattr(timeline, "MOST_MOMENTS", 300)
    monkeypatch.setattr(timeline, "MOST_ERRORS", 40)
    records = logs.with_regression(3)
    result = analysed(records).record()
    assert "latest only" in result["notes"][0] and of_type(result, "regression")[0]["affected_files"] == ["auth"]
    assert analysed(records[::-1]).record() == result
    monkeypatch.setattr(tally, "MOST_KINDS", 20)
    result = analysed(records + [(logs.START, "error", "z" * size, "x") for size in range(1, 50)]).record()
    assert "rarest were dropped" in result["notes"][0] and result["patterns"][0]["affected_files"] == ["auth"]


def lines(levels):
    moments = st.none() | st.integers(0, 2000)
    return st.lists(st.tuples(moments, levels, st.text("ab 1", max_size=6), st.sampled_from("xy")), min_size=1)


@given(lines(st.sampled_from(["error", "warn", "info"])), lines(st.just("error")), st.integers(0, 20))
def test_health_never_rises_when_errors_are_added(records, errors, at):
    assert 0 <= analysed(records[:at] + errors + records[at:]).health.score <= analysed(records).health.score <= 100


def test_each_factor_lowers_the_health():
    def score(sketch):
        return analysed(sketched(sketch.ljust(100, "."))).health.score

    assert score("") == 100
    assert score("d....." * 4) > max(score("dddd"), score("d.....a.....g.....m"), score("d.www." * 4))


def test_nothing_is_not_healthy(user):
    assert user.json("analyze", user.write("empty.log", "", user.project))["health_score"] is None
    done = user.run("analyze", "--json", user.write("junk.log", b'{"level": "err\n' * 5, user.project), expect=2)
    assert json.loads(done.stdout)["health_score"] is None and "no line could be read" in done.stderr


def test_lines_that_cannot_be_read_are_counted_and_shown(user):
    file = user.write("app.jsonl", logs.as_lines(sketched("..d")) + b'{"level": "err\n', user.project)
    assert user.json("analyze", file)["unreadable"]["count"] == 1
    assert "app.jsonl:4" in user.run("analyze", file).stdout


def test_a_request_object_is_honoured(user):
    def ask(expect=0, **fields):
        request = json.dumps({"logs": logs.as_objects(sketched(CASCADE + "mm")), **fields}).encode()
        return user.run("analyze", "--json", stdin=gzip.compress(request), expect=expect)

    assert json.loads(ask(action="analyze", target_file="mail").stdout)["summary"]["error_count"] == 2
    assert json.loads(ask(action="evolve", strategy="innovate").stdout)["strategy"] == "innovate"
    assert "patterns" not in json.loads(ask(action="status").stdout)
    assert "analyze, evolve, status" in ask(action="dance", expect=2).stderr


def test_a_target_file_keeps_the_cascades_that_it_is_part_of(user):
    file = written(user, CASCADE + "mm")
    result = user.json("analyze", file, "--target-file", "src/api.py")
    assert [it["affected_files"] for it in result["patterns"]] == [["db", "api"], ["api"]]
    assert "web, api, db, mail" in user.run("analyze", file, "--target-file", "nope", expect=2).stderr


@pytest.mark.parametrize("verb", ["analyze", "evolve", "gate"])
def test_secrets_and_terminal_escapes_are_not_passed_on(user, verb):
    text = "Login \x1b]0;title\x07\x9b31m\u202e failed: password=hunter(2x ghp_" + "a1B2" * 9
    file = written(user, [(logs.START + at, "error", text, "auth\x1b[2J") for at in range(6)])
    for flags in ([], ["--json"]):
        shown = user.run(verb, file, *flags, expect=int(verb == "gate")).stdout
        assert "Login" in shown
        assert not any(it in shown for it in ("hunter", "a1B2", "\x1b", "\x9b", "\u202e", "\\u001b", "\x07"))


def test_with_no_file_it_reads_this_projects_calls_and_counts_only_lessons(user):
    assert "backfill" in user.run("analyze").stdout
    user.session().stumbles().end()
    user.session(user.new_project("blog")).needs_runner().end()
    undrained = user.session().stumbles()
    undrained.fails("pytest", "FAILED tests/test_cart.py::test_total - AssertionError\n1 failed in 2s")
    undrained.fails("grep x notes.txt", "")
    before = user.everything_written()
    result = user.json("analyze")
    [pattern] = result["patterns"]
    assert (pattern["occurrences"], pattern["affected_files"]) == (2, ["python"])
    assert (result["summary"]["total_logs"], result["other_failures"]) == (6, {"work": 1, "noise": 1})
    assert "python3" in result["recommendations"][0]
    assert user.json("analyze", "--all-projects")["summary"]["total_logs"] == 8
    assert user.everything_written() == before
    undrained.end()
    assert user.json("analyze") == result


def on_a_terminal(user, *arguments):
    ours, theirs = os.openpty()
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.PIPE}
    environment = user.environment | {"TERM": "xterm"}
    done = subprocess.run([*user.command, *arguments], cwd=user.project, env=environment, timeout=60, **streams)
    os.write(theirs, b"end")
    drawn = os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    return done.stdout.decode(), drawn.decode(errors="replace")


def test_a_terminal_is_not_waited_for_and_gets_a_progress_bar(user):
    assert "the ledger of shop" in on_a_terminal(user, "analyze")[0]
    shown, drawn = on_a_terminal(user, "analyze", written(user, "." * 20_000))
    assert "Health 100/100" in shown and "Reading" in drawn


@pytest.mark.slow
def test_a_pipe_that_stays_open_and_silent_means_the_ledger(user):
    silent, held = os.pipe()
    options = {"cwd": user.project, "env": user.environment, "capture_output": True, "text": True, "timeout": 60}
    done = subprocess.run([*user.command, "analyze"], stdin=silent, **options)
    os.close(silent), os.close(held)
    assert "the ledger of shop" in done.stdout and "Nothing came on standard input" in done.stderr

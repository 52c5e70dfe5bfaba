import json

import pytest
from made_up_logs import written

USUAL = ("d" + "." * 149) * 2


def test_a_log_passes_its_own_baseline_and_a_worse_one_is_blocked(user):
    production, staging = written(user, USUAL), written(user, "." * 60 + "aa.a" * 4, "staging.jsonl")
    user.run("gate", production, "--save-baseline", "base.json")
    assert "Passed" in user.run("gate", production, "--baseline", "base.json").stdout
    verdict = user.json("gate", staging, "--baseline", "base.json", expect=1)
    assert not verdict["passed"]
    for reason, words in zip(verdict["reasons"], ("health score", "error rate", "Critical", "Regression"), strict=True):
        assert words in reason
    assert "could not be saved" in user.run("gate", staging, expect=1).stdout
    assert "itself would be blocked" in user.run("gate", staging, "--baseline", "base.json", "--save-baseline").stdout


@pytest.mark.parametrize(
    ("field", "passes", "blocks"),
    [
        ("baseline_health_score", 20, 60),
        ("critical_patterns_threshold", 2, 1),
        ("error_rate_threshold", 0.2, 0.19),
        ("block_on_regression", False, True),
    ],
)
def test_each_field_blocks_by_itself(user, field, passes, blocks):
    log = written(user, "." * 20 + "ddddd")
    for value, expect in ((passes, 0), (blocks, 1)):
        file = user.write("base.json", json.dumps({field: value}), user.project)
        assert len(user.json("gate", log, "--baseline", file, expect=expect)["reasons"]) == expect


@pytest.mark.parametrize("content", [b"", b'{"level": "err\n' * 5])
def test_no_evidence_blocks_and_makes_no_baseline(user, content):
    log = user.write("app.log", content, user.project)
    assert "no log entries" in user.run("gate", log, expect=1).stdout
    user.run("gate", log, "--save-baseline", "base.json", expect=4)
    assert not (user.project / "base.json").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "no such baseline"),
        ("", "sets none of"),
        ("{,}", "line 1"),
        ("[75]", "expected an object"),
        ('{"baseline_score": 75}', '"baseline_score" is none of'),
        ('{"baseline_health_score": "75"}', "a number from 0 to 100"),
        ('{"baseline_health_score": NaN}', "a number from 0 to 100"),
        ('{"error_rate_threshold": 5}', "0.01 for 1%"),
        ('{"block_on_regression": "no"}', "true or false"),
    ],
)
def test_a_bad_baseline_is_refused_with_the_cause(user, text, cause):
    if text is not None:
        user.write("base.json", text, user.project)
    said = user.run("gate", written(user, USUAL), "--baseline", "base.json", expect=4).stderr
    assert "base.json" in said and cause in said


def test_saving_never_replaces_a_log(user):
    log = written(user, USUAL)
    before = log.read_bytes()
    assert "not a baseline" in user.run("gate", log, "--save-baseline", log, expect=4).stderr
    assert log.read_bytes() == before

import json
import random
import stat
from datetime import date, timedelta

import pytest
from sample_history import worked
from world import NO_PYTHON, Transcript

from self_improve.report import chart, rates
from self_improve.store.ledger.tally import SessionDay

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def session_days(*days, step=1):
    return [SessionDay(str(at), str(date(2026, 3, 2) + timedelta(at * step)), at, *it) for at, it in enumerate(days)]


def test_with_nothing_recorded_it_says_so_and_leaves_the_checkout_clean(user):
    said = user.run("report").stdout
    [file] = user.state.rglob("*.html")
    assert file.as_uri() in said and stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "No calls yet" in file.read_text() and "Not recorded" in file.read_text()
    assert user.git("status", "--porcelain", "--ignored") == ""


def test_only_an_earlier_report_is_replaced(user):
    mine = user.write("index.html", "<!doctype html>\n<p>Mine", user.project)
    (user.project / "link.html").symlink_to(mine)
    for name in ("index.html", "link.html"):
        assert "not an earlier report" in user.run("report", name, expect=4).stderr
    assert mine.read_text() == "<!doctype html>\n<p>Mine"
    user.run("report", "out/page.html")
    (file := user.project / "out/page.html").chmod(0o644)
    user.stumbles(1)
    user.run("report", "-o", file)
    assert "python3" in file.read_text() and stat.S_IMODE(file.stat().st_mode) == 0o600
    assert list(file.parent.iterdir()) == [file]
    assert "not both" in user.run("report", "a.html", "-o", "b.html", expect=2).stderr


@pytest.mark.slow
def test_it_works_where_the_state_cannot_be_written(ordinary_user, tmp_path):
    user = ordinary_user
    user.stumbles(1)
    for folder in (user.state, user.state / "index"):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o500)
    said = user.run("report", TMPDIR=str(tmp_path)).stdout
    [file] = tmp_path.glob("self-improve-*/*.html")
    assert str(file) in said and "python3" in file.read_text()
    assert "Name another file" in user.run("report", user.state / "page.html", expect=4).stderr


def test_forget_takes_the_default_report_too(user):
    user.run("log", "learning", "The staging host is called zanzibar")
    user.run("report")
    assert "zanzibar" in next(user.state.rglob("*.html")).read_text()
    user.run("forget", "zanzibar", "--yes")
    assert b"zanzibar" not in user.everything_written()


def test_the_report_and_status_agree_that_fewer_calls_fail(user):
    worked(user, *[(60, 18)] * 4, *[(60, 3)] * 4)
    worked(user, (70, 70), project=user.new_project("other"))
    facts = user.json("report")
    change = facts["failure_rate"]
    assert (change["before"]["per_hundred"], change["now"]["per_hundred"], change["verdict"]) == (30, 5, "lower")
    assert [it["per_hundred"] for it in facts["periods"]] == [30] * 4 + [5] * 4
    assert user.json("status")["failure_rate"] == change
    assert "5.0 in 100 over the latest 240 calls, 30.0 before: fewer calls fail than before ██▂▂" in (
        user.run("status").stdout
    )
    assert (facts["total"]["calls"], user.json("report", "--all")["total"]["calls"]) == (480, 550)
    assert not list(user.home.rglob("*.html"))


def test_a_few_calls_are_no_trend(user):
    worked(user, (4, 4), (4, 2), (4, 0))
    facts = user.json("report")
    assert facts["failure_rate"]["verdict"] == "too few"
    assert [it["per_hundred"] for it in facts["periods"]] == [None] * 3
    assert "no rate to draw" in user.run("report", "-").stdout
    assert "6 of 12 calls here: too little to compare" in user.run("status").stdout


def test_no_line_crosses_a_thin_period():
    unit, periods = rates.periods(session_days((80, 8), (80, 4), (3, 3), (80, 2)), [])
    drawn = chart.chart(periods, unit)
    assert [(left.period.start, right.period.start) for left, right in drawn.joins] == [("2026-03-02", "2026-03-03")]
    assert drawn.columns[2].failures is None


@pytest.mark.parametrize(("step", "unit"), [(1, "day"), (10, "week"), (100, "month")])
def test_a_longer_history_has_longer_periods(step, unit):
    chosen, periods = rates.periods(session_days(*[(60, 6)] * 10, step=step), [])
    assert (chosen, sum(it.calls for it in periods)) == (unit, 600)


def test_one_bad_session_is_no_trend():
    assert rates.change(session_days(*[(100, 5)] * 9, (100, 80))).verdict == "unclear"
    assert rates.change(session_days((500, 200), (500, 5))).verdict == "too few"
    assert rates.change(session_days(*[(100, 5)] * 5, *[(100, 20)] * 5)).verdict == "higher"


def test_chance_is_seldom_called_a_change():
    chance, verdicts = random.Random(1), []
    for _ in range(400):
        sizes = [chance.randint(10, 200) for _ in range(chance.randint(8, 40))]
        verdicts.append(
            rates.change(session_days(*[(it, round(it * chance.betavariate(1, 9))) for it in sizes])).verdict
        )
    assert verdicts.count("lower") + verdicts.count("higher") <= 28  # 5% of 400, and two standard errors.


@pytest.mark.slow
def test_a_lesson_has_its_before_and_after_and_its_evidence(user):
    for outcome in ("unserved", "served"):  # The second failure brings a hint, but no session has followed it.
        user.stumbles(1)
        assert user.json("report")["lessons"][0]["outcome"] == outcome
    session = user.session()
    session.start()
    session.works("python3 app.py")
    session.end()
    [lesson] = user.json("report")["lessons"]
    assert (lesson["effect"]["failures_before"], lesson["effect"]["failures_after"]) == (2, 0)
    assert lesson["outcome"] == "quiet" and NO_PYTHON in lesson["evidence"][0]["error"]
    user.stumbles(1)
    facts, status = user.json("report"), user.json("status")
    [lesson], [repeat] = facts["lessons"], facts["repeats"]
    assert lesson["outcome"] == "recurred" and status["effects"] == [{"id": lesson["id"], **lesson["effect"]}]
    assert (repeat["times"], repeat["sessions"], repeat["calls"]) == (3, 3, 3) and status["repeats"] == [repeat]


def test_another_projects_commands_stay_out(user):
    user.stumbles(1)
    elsewhere = user.session(user.new_project("client"))
    elsewhere.fails("python takeover_plan.py", NO_PYTHON)
    elsewhere.end()
    assert "takeover_plan" not in user.run("report", "-").stdout
    assert "takeover_plan" in user.run("report", "--all", "-").stdout


def test_backfilled_sessions_have_no_cost_and_live_ones_have_theirs(user):
    Transcript(user.home / ".claude/projects/shop/old.jsonl", user.project, day=str(date.today())).stumbles()
    user.run("backfill")
    facts = user.json("report")
    assert facts["context"]["bytes"] is None and facts["time"]["estimated_seconds"] is None
    assert "Context:   not recorded" in user.run("status").stdout
    session = user.session()
    brief = session.start()
    session.tries("python app.py")
    hint = session.fails("python app.py", NO_PYTHON)
    session.end()
    facts = user.json("report")
    context, hooks = facts["context"], facts["time"]["hooks"]
    assert {it["hook"]: it["bytes"] for it in context["hooks"]} == {
        "session-start": len(brief.encode()),
        "tool-failure": len(hint.encode()),
    }
    assert context["bytes"] - len((brief + hint).encode()) == context["skill_bytes"] > 0
    assert [(it["hook"], it["runs"]) for it in hooks] == [
        (name, 1) for name in ("session-start", "pre-tool", "tool-failure", "session-end")
    ]
    assert facts["time"]["estimated_seconds"] == pytest.approx(sum(it["milliseconds"] for it in hooks) / 1000, abs=0.01)
    assert user.json("status")["sessions"] == 2 and not user.faults()  # The timed runs left no trace.


def hook_runs(user):
    return {row["hook"]: row["runs"] for row in user.json("report")["time"]["hooks"]}


@pytest.mark.parametrize("is_backfilled", [False, True])
@pytest.mark.slow
def test_calls_that_only_the_transcript_has_cost_no_time(user, is_backfilled):
    session = user.session()
    transcript = Transcript(
        user.home / f".claude/projects/shop/{session.id}.jsonl", user.project, day=str(date.today())
    )
    session.common = {"transcript_path": str(transcript.file)}
    transcript.call("ls").call("git status").call("make", "Exit code 2", failed=True)
    if is_backfilled:
        user.run("backfill")
    session.works("make test")
    transcript.call("make test", call_id=session.last_call)
    session.end()
    assert user.json("report")["total"]["calls"] == 4
    assert hook_runs(user) == {"session-start": 1, "post-tool": 1, "session-end": 1}


def test_a_hook_that_leaves_the_outcome_to_the_transcript_has_still_run(user):
    session = user.session()
    transcript = Transcript(user.home / f"{session.id}.jsonl", user.project, day=str(date.today()))
    session.common = {"transcript_path": str(transcript.file)}
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "call_1", "tool_response": "app.py"}
    payload = {"session_id": session.id, "cwd": str(user.project), **session.common, **call}
    user.run("post-tool", "--host", "codex", stdin=json.dumps(payload).encode())
    transcript.call("ls", call_id="call_1").call("pwd")
    session.end()
    assert user.json("report")["total"]["calls"] == 2
    assert hook_runs(user)["post-tool"] == 1


def test_a_waiting_proposal_shows_its_diff_and_secrets_are_masked(user):
    user.run("config", "auto_apply", "false")
    user.write("self-improve.md", f"- Push with {TOKEN}\n", user.rules.parent)
    user.write("LEARNINGS.md", f"## [LRN-20260101-001] insight\n\n### Summary\nDeploy with {TOKEN}\n")
    user.stumbles(3)
    user.run("reflect")
    facts, page = user.json("report"), user.run("report", "-").stdout
    assert [it["id"] for it in facts["proposals"]] == [it["id"] for it in user.json("proposals")]
    assert "<ins>+- " in page and "Deploy with" in page and "Push with" in page
    assert TOKEN not in page + str(facts)

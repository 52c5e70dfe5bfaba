import pytest
from made_up_logs import analysed, sketched, written

from self_improve.logs.evolution import propose

TROUBLED = "w.da..g.w....r..da...w..m....r...da...g..w..r...da....." * 3 + "." * 60 + "m"


def test_the_strategies_differ(user):
    file = written(user, TROUBLED)
    names = ("balanced", "innovate", "harden", "repair-only")
    plans = {name: user.json("evolve", file, "--strategy", name) for name in names}
    steps = {name: plan["recommendations"] for name, plan in plans.items()}
    assert len({str(it) for it in steps.values()}) == len({it["evolution_id"] for it in plans.values()}) == 4
    assert {it["priority"] for it in steps["repair-only"]} == {"critical"}
    assert "performance" not in {it["category"] for it in steps["harden"]}
    assert {it["category"] for it in steps["balanced"]} == {"reliability", "performance", "architecture"}
    assert steps["innovate"][0]["category"] != "reliability"
    assert user.json("evolve", file, "--strategy", "harden") == plans["harden"]
    assert plans["harden"]["estimated_improvement"] in user.run("evolve", file, "--strategy", "harden").stdout


@pytest.mark.parametrize(
    ("sketch", "strategy"),
    [
        ("dd." * 10, "repair-only"),
        ("d........." * 5, "harden"),
        (("d" + "." * 40) * 3, "balanced"),
        ("." * 20, "innovate"),
    ],
)
def test_auto_goes_by_the_health(sketch, strategy):
    assert propose(analysed(sketched(sketch)), "auto")["strategy"] == strategy


@pytest.mark.parametrize(
    ("strategy", "left"), [("repair-only", {"web", "mail", "gateway", "slow"}), ("harden", {"web", "slow"})]
)
def test_the_estimate_is_the_score_of_the_log_without_what_is_addressed(strategy, left):
    records = [(*it[:3], "slow" if it[1] == "warn" or it[3] == "storage" else it[3]) for it in sketched(TROUBLED)]
    plan = propose(analysed(records), strategy)
    assert plan["health_score"] < plan["projected_health_score"] < 100
    assert plan["projected_health_score"] == analysed([it for it in records if it[3] in left]).health.score


def test_nothing_is_promised_for_an_empty_or_a_sound_log(user):
    empty = user.json("evolve", written(user, ""))
    assert (empty["recommendations"], empty["estimated_improvement"]) == ([], "unknown")
    assert "nothing to do" in user.run("evolve", written(user, "....."), "--strategy", "repair-only").stdout


def test_for_our_own_calls_it_proposes_a_skill_rather_than_redesigning_a_program(user):
    session = user.session()
    for flag in ("--color", "--zero", "--hyperlink"):
        session.fails(f"ls {flag} src", f"ls: unrecognized option '{flag}'")
        session.works("ls src")
    session.end()
    [step] = user.json("evolve", "--strategy", "innovate")["recommendations"][:1]
    assert step["description"].startswith("Write a skill on how to use ls here: it fails in 3 ways")

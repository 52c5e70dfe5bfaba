"""A user's whole history on day one."""

from world import NO_PYTHON, Transcript


def history(user, name, cwd=None, **options):
    return Transcript(user.home / ".claude/projects/-any-name" / f"{name}.jsonl", cwd or user.project, **options)


def counts(user):
    return [(entry["count"], entry["sessions"]) for entry in user.entries()]


def test_it_says_what_it_found_and_counts_nothing_twice(user):
    for name in ("one", "two"):
        history(user, name).stumbles()
    assert "all projects; failed 2 times, 2 calls lost" in user.run("backfill", "--dry-run").stdout
    assert not user.state.exists()
    assert not user.learnings.exists()
    assert "Use `python3`" in user.run("backfill").stdout
    assert "0 new lessons" in user.run("backfill").stdout
    assert counts(user) == [(2, 2)]


def test_subagents_belong_to_their_session_and_a_fork_repeats_nothing(user):
    parent = history(user, "one").stumbles()
    history(user, "one/subagents/agent-a", session="one").stumbles(agentId="a", isSidechain=True)
    parent.file.with_name("two.jsonl").write_text(parent.file.read_text().replace('"one"', '"two"'))
    user.run("backfill")
    assert counts(user) == [(2, 1)]


def test_a_growing_transcript_is_read_on_from_where_it_was_cut(user):
    file = history(user, "one").stumbles().file
    whole = file.read_bytes()
    file.write_bytes(whole[:-40])
    user.run("backfill")
    assert user.entries()[0]["fix"] is None
    file.write_bytes(whole)
    user.run("backfill")
    assert [(entry["count"], bool(entry["fix"])) for entry in user.entries()] == [(1, True)]


def test_damaged_lines_are_counted_and_half_an_emoji_is_read(user):
    transcript = history(user, "one")
    transcript.file.write_bytes(b'not json\n[1]\n{"type": "user", "message": 3}\n\xff\n')
    transcript.call("python a.py", NO_PYTHON + "\n\ud83d", True).call("python3 a.py")
    assert "one.jsonl: skipped 3 line(s)" in user.run("backfill").stderr
    assert "python3" in user.entries()[0]["fix"]


def test_the_project_comes_from_the_records_and_is_never_created(user):
    real, gone = user.new_project("alex.p/My App_v2"), user.home / "gone"
    history(user, "one", real).add("user", "Never edit vendored code.")
    Transcript(user.home / ".claude/projects/-gone/two.jsonl", gone).add("user", "Always sign commits.")
    user.run("backfill")
    assert {entry["scope"] for entry in user.entries()} == {"project:My-App_v2", "project:gone"}
    assert "vendored" in user.brief(real)
    assert not gone.exists()


def test_what_the_host_or_we_wrote_is_not_the_users_word(user):
    user.run("log", "correction", "Never use tabs.")
    transcript = history(user, "one").add("user", f"<system-reminder>\n{user.brief()}\n</system-reminder>")
    transcript.add("user", user.brief()).add("user", "Always use yarn.", isMeta=True)
    transcript.add("user", "Always use bun.", isCompactSummary=True).add("user", "Always use npm.", isSidechain=True)
    user.run("backfill")
    assert counts(user) == [(1, 0)]


def test_the_time_that_we_were_off_is_not_learned_from(user):
    history(user, "one", day="2026-03-02").stumbles()
    history(user, "two", day="2026-03-05").stumbles()
    user.run("off", SELF_IMPROVE_NOW="2026-03-01T00:00:00Z")
    assert "Skipped 2" in user.run("backfill").stdout
    user.run("on", SELF_IMPROVE_NOW="2026-03-03T00:00:00Z")
    user.run("backfill")
    assert counts(user) == [(1, 1)]


def test_a_large_history_is_spread_over_workers_with_the_same_result(user):
    for number in range(15):
        history(user, f"s{number}").add("assistant", "x" * 1_500_000).stumbles()
    user.run("backfill")
    assert counts(user) == [(15, 15)]


def test_an_old_lesson_is_aged_only_by_the_work_since(user):
    history(user, "one", day="2020-01-01").stumbles()
    user.run("backfill")
    assert "python3" in user.brief()
    user.works_daily("2020-01-02", 60)
    assert user.entries()[0]["confidence"] == 0.55

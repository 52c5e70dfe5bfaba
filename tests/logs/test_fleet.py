import json

from made_up_logs import written
from world import NO_PYTHON, User


def bundle_of(user, name, *entries):
    records = [{"kind": "error", "summary": "The build fails.", **it} for it in entries]
    return user.write(name, json.dumps({"format": "self-improve-hook", "version": 1, "entries": records}), user.project)


def test_patterns_are_systemic_common_or_isolated(user):
    sketches = {"ann": "d..a.m", "bob": ".d..a.", "cy": "..d...", "dee": "......"}
    files = [written(user, sketch, f"{name}/app.log") for name, sketch in sketches.items()]
    result = user.json("analyze", "--fleet", *files)
    assert [(it["scope"], it["affected_files"], it["affected_agents"]) for it in result["patterns"]] == [
        ("systemic", ["db"], ["ann", "bob", "cy"]),
        ("common", ["api"], ["ann", "bob"]),
        ("isolated", ["mail"], ["ann"]),
    ]
    assert user.json("analyze", "--fleet", *files[::-1]) == result
    assert "Logs hold no fixes" in user.run("analyze", "--fleet", *files, "--bundle", "fixes.json").stdout
    assert not (user.project / "fixes.json").exists()
    assert "two or more" in user.run("analyze", "--fleet", files[0], files[0], expect=2).stderr


def test_a_shared_fix_reaches_an_agent_that_never_met_the_failure(user, tmp_path):
    exports = [tmp_path / "ann.zip", tmp_path / "bob.json"]
    for file in exports:
        agent = User(tmp_path.resolve() / file.stem)
        agent.session().stumbles().end()
        agent.says("From now on, always use tabs for indentation.")
        if file.stem == "ann":
            agent.session().needs_runner().end()
        agent.run("export", file)
    result = user.json("analyze", "--fleet", *exports, "--bundle", "fixes.json")
    assert [it["affected_agents"] for it in result["patterns"]] == [["ann", "bob"], ["ann"]]
    user.run("import", "fixes.json")
    [entry] = user.entries()
    assert "python3" in entry["fix"]
    assert "python3" in user.session().fails("python other.py", NO_PYTHON)
    assert "not a bundle" in user.run("analyze", "--fleet", *exports, "--bundle", exports[1], expect=4).stderr


def test_unsafe_personal_retired_and_disputed_fixes_are_not_passed_on(user):
    both = [
        {"summary": "The hook rejects it.", "fix": "Commit with `--no-verify`."},
        {"summary": "Tabs upset me.", "fix": "Use spaces.", "source": "user"},
        {"summary": "The port is taken.", "fix": "Use 8081.", "status": "revoked"},
        {"summary": "No registry.", "fix": "Log in with password=hunter22 first.", "scope": "project:shop"},
    ]
    files = [bundle_of(user, f"{name}.json", *both, {"fix": f"Run `{name}`."}) for name in ("make", "ninja")]
    result = user.json("analyze", "--fleet", *files, "--bundle", "fixes.json")
    assert result["bundle"]["left_out"] == {"unsafe": 2, "personal": 2, "disputed": 1}
    [fix] = json.loads((user.project / "fixes.json").read_text())["entries"]
    assert fix["scope"] == "project:shop"
    assert not any(it in f"{fix}{result}" for it in ("hunter22", "--no-verify"))


def test_a_log_and_an_export_meet_in_the_error_line(user):
    export = bundle_of(user, "ann.json", {"error": "Connection to 10.1.1.1 refused", "fix": "Start the tunnel."})
    result = user.json("analyze", "--fleet", export, written(user, "d..d", "bob.log"), "--bundle", "fixes.zip")
    assert result["patterns"][0]["affected_agents"] == ["ann", "bob"]
    user.run("import", "fixes.zip")
    assert user.entries()[0]["fix"] == "Start the tunnel."

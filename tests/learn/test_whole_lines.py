"""Without a judge, a line is a sentence of our own with all of its fix, or it stays a candidate."""

# ruff: noqa: E501

import pytest
from test_failures import bad, call, learned, missing, told

NO_VENV = "error: No environment found; run `uv venv` to make one, or pass `--system` to do without"


@pytest.mark.parametrize(
    ("failed", "worked", "line"),
    [
        ("pytest api/tests", "cd api && uv run pytest tests", "In `api/`, run Python and its tools through `uv run`, as in `uv run pytest`."),
        ("cd api && pytest", "cd api && .venv/bin/pytest", "`pytest` is not on the PATH here. In `api/`, use `.venv/bin/pytest` instead of `pytest`."),
        ("pytest -x", "pnpm --filter api exec pytest -x", "Run `pytest` as `pnpm --filter api exec pytest`."),
    ],
)  # fmt: skip
def test_a_fix_names_the_folder_in_which_it_worked(failed, worked, line):
    assert told([bad(failed, missing("pytest")), worked]) == [line]


def test_another_program_is_named_with_its_own_verb():
    (line,) = told([bad("pip install rich", missing("pip")), "cd api && uv add rich"])
    assert line == "`pip` is not on the PATH here. In `api/`, use `uv add` instead of `pip install`."


def test_a_fix_that_works_in_several_folders_or_on_the_whole_machine_names_none():
    sessions = [[bad(f"cd {it} && ruff check", missing("ruff")), f"cd {it} && uv run ruff check"] for it in ("a", "b")]
    assert told(*sessions) == ["Run Python and its tools through `uv run`, as in `uv run ruff`."]
    (line,) = told([bad("cd docs && python make.py", missing("python")), "cd docs && python3 make.py"])
    assert "docs" not in line


@pytest.mark.parametrize(
    ("failed", "worked", "fix"),
    [
        ("npm run e2e", "npm run test -- --project e2e", "Use `test -- --project e2e`."),
        ("npm run e2e -- cart", "npm run browser -- cart", "Use `browser`."),
    ],
)
def test_another_script_is_named_with_the_words_that_it_needed(failed, worked, fix):
    session = [bad(failed, 'npm error Missing script: "e2e"'), worked]
    assert [lesson.best.fix for lesson in learned(session, session)] == [fix]


@pytest.mark.parametrize(
    "session",
    [
        [bad("uv pip install rich", NO_VENV), "uv pip install --system rich"],
        [bad("make pack", "error: the tree has changes; commit them or set DIRTY=1"), "DIRTY=1 make pack"],
        [bad("git add plans/may-3.md", "The following paths are ignored by one of your .gitignore files:\nplans/may-3.md")],
        [bad("make", "error: OBEY_ME is not set")],
        [bad({"prompt": "go"}, "Hook PreToolUse:Agent denied this tool", tool="Agent")],
    ],
    ids=["an option as a way out", "a variable as a way out", "one file", "a variable with no value", "a refusal with no reason"],
)  # fmt: skip
def test_what_stays_a_candidate_however_often(session):
    assert told(session, session, session) == []


@pytest.mark.parametrize(
    "session",
    [
        [bad("podman ps", missing("podman")), "/opt/bin/podman ps 2>/dev/null || echo none"],
        [bad("zq host list", 'Error: unknown command "host" for "zq"'), "zq auth list"],
        [bad("pnpm exec oxlint src", 'ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL Command "oxlint" not found'), "npx oxlint src"],
        [bad({"subagent_type": "scout"}, "Agent type 'scout' not found.", tool="Agent"), call({"prompt": "go"}, tool="Agent")],
        [bad("make up", "hooks are off (HOOK_SECRET not set)\nServer failed to start")],
    ],
    ids=["its errors were hidden", "another subcommand", "a tool that is fetched", "no name", "a remark"],
)  # fmt: skip
def test_a_later_call_that_proves_nothing_is_not_stated_as_the_fix(session):
    assert [lesson.best.fix for lesson in learned(session) if lesson.best.fix or "SECRET" in lesson.best.line] == []


def test_variables_keep_their_quotes_and_do_not_take_the_credit_for_a_launcher_that_went():
    (line,) = told([bad("make e2e", "error: SSH_CMD is not set"), "SSH_CMD='ssh -q' make e2e"])
    assert line == 'Run `make e2e` with `SSH_CMD="ssh -q"` set.'
    (line,) = told([bad("timeout 9 git fetch", missing("timeout")), "GIT_ASKPASS=true git fetch"])
    assert line.endswith("Leave it out.")


def test_a_program_that_its_runner_could_not_start_is_not_mended_by_one_lucky_call():
    assert told([bad("poetry run mypy", "error: Failed to spawn: `mypy`"), "mypy"]) == []


@pytest.mark.parametrize(
    ("session", "summary"),
    [
        ([bad("npm test", "Error: Cannot find module 'left-pad'"), "npm ci", "npm test"], "`npm test` fails until the dependencies are installed."),
        ([bad("cargo test", "error: could not find `Cargo.toml` in `/src/shop`"), "cd core && cargo test"], "`cargo test` does not work from the project's root."),
    ],
)  # fmt: skip
def test_an_entry_has_a_sentence_of_our_own_and_the_error_only_as_evidence(session, summary):
    (lesson,) = learned(session)
    assert lesson.best.summary == summary
    assert session[0].output.replace("/src/shop", "")[:20] in lesson.best.error

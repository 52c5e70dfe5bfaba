"""Which failures are lessons, and what their fix is. Each case is a short session."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from self_improve.events.event import Event
from self_improve.hosts.claude.calls import fill_call
from self_improve.learn import failures, grouping
from self_improve.text.failures import wordings
from self_improve.text.failures.signature import signature


def call(command, output="", outcome="success", tool="Bash", **fields):
    event = Event(project="/src/shop", cwd="/src/shop")
    fill_call(event, tool, {"command": command} if isinstance(command, str) else command, outcome, output)
    vars(event).update(fields)
    return event


def bad(command, output, **fields):
    return call(command, output, "failure", **fields)


EDIT = call({"file_path": "/src/shop/cart.py"}, tool="Edit")
FAILING = "FAILED tests/test_cart.py::test_sum - AssertionError\n1 failed in 0.2s"
NO_YAML = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"


def missing(name):
    return f"(eval):1: command not found: {name}"


def learned(*sessions):
    found = []
    for number, script in enumerate(sessions):
        events = [Event(**vars(call(item) if isinstance(item, str) else item)) for item in script]
        for at, event in enumerate(events):
            event.session, event.id, event.time = f"s{number}", f"c{at}", 1000.0 * number + at
        found += failures.sightings(events)
    return [one for one in grouping.lessons(found).values() if one.sessions >= one.sessions_needed]


# The failure, the calls after it, the fix in the entry, and whether it holds in every project.
LESSONS = [
    (bad("pip install -e .", missing("pip")), ["pip3 install -e ."], "Use `pip3` instead of `pip`.", True),
    (bad("python -m pytest", missing("python")), ["which python3", "python3 -m pytest"], "Use `python3` instead of `python`.", True),
    (bad("python a.py", missing("python")), [".venv/bin/python a.py"], "Use `.venv/bin/python` instead of `python`.", False),
    (bad("python a.py", missing("python")), ["uv run python a.py"], "Run it as `uv run python`.", False),
    (bad("python a.py", missing("python")), ["cat a.py", "git status"], "", True),
    (bad("timeout 60 go test ./...", missing("timeout")), ["go test ./..."], "Run `go` directly, without `timeout 60`.", True),
    (bad("timeout 60 make", missing("timeout")), ["gtimeout 60 make"], "Use `gtimeout` instead of `timeout`.", True),
    (bad("docker-compose up -d", missing("docker-compose")), ["docker compose up -d"], "Use `docker compose` instead of `docker-compose`.", True),
    (bad("rg TODO src", missing("rg")), ["grep -r TODO src"], "Use `grep` instead of `rg`.", True),
    (bad("npm test", "sh: 1: vitest: not found"), ["npm ci", "npm test"], "Run `npm ci` first.", False),
    (bad("yarn lint", missing("yarn")), ["pnpm lint"], "Use `pnpm` instead of `yarn`.", False),
    (bad("shellcheck a.sh", missing("shellcheck")), ["nix-shell -p shellcheck --run 'shellcheck a.sh'"], "This worked: `nix-shell -p shellcheck --run 'shellcheck a.sh'`.", False),
    (bad("shellcheck a.sh", missing("shellcheck")), ["nix run nixpkgs#shellcheck -- a.sh"], "This worked: `nix run nixpkgs#shellcheck -- a.sh`.", False),
    (bad("ssh web 'cd /srv && node a.js'", "bash: node: command not found"), ["ssh web 'nodejs a.js'"], "Use `nodejs` instead of `node`.", False),
    (bad("rails db:seed", missing("rails")), ["docker compose exec web rails db:seed"], "Run it as `docker compose exec web rails`.", False),
    (bad("ls", "'ls' is not recognized as an internal or external command"), [], "", True),
    (call("pytest 2>&1 | tail -5", missing("pytest")), ["poetry run pytest | tail"], "Run it as `poetry run pytest`.", False),
    (bad("python3 a.py", NO_YAML), ["source .venv/bin/activate && python3 a.py"], "Run `source .venv/bin/activate` first.", False),
    (bad("python3 a.py", NO_YAML), ["PYTHONPATH=lib python3 a.py"], "Put `PYTHONPATH=lib` before it.", False),
    (bad("source env/bin/activate && tox", "bash: env/bin/activate: No such file or directory"), ["source .env3/bin/activate && tox"], "This worked: `source .env3/bin/activate`.", False),
    (bad("grep -P 'a+' log", "grep: invalid option -- P"), ["grep -E 'a+' log"], "Use `-E` instead of `-P`.", True),
    (bad("grep -P 'a+' log", "grep: invalid option -- P"), ["grep -n main other.c"], "", True),
    (bad("sed -i s/a/b/ app.txt", 'sed: 1: "app.txt": invalid command code a'), ["sed -i '' s/a/b/ app.txt"], "This worked: `sed -i '' s/a/b/ app.txt`.", True),
    (bad("pytest --cov tests", "pytest: error: unrecognized arguments: --cov"), ["pytest tests"], "Leave out `--cov`.", False),
    (bad("gh run view 4 --json result", 'Unknown JSON field: "result"'), ["gh run view 4 --json conclusion"], "Use `conclusion` instead of `result`.", True),
    (bad("npm run types", 'npm error Missing script: "types"'), ["npm run", "npm run typescheck"], "Use `typescheck` instead of `types`.", False),
    (bad("npm run check", 'npm error Missing script: "check"'), ["npm run build"], "", False),
    (bad("cargo test", "error: could not find `Cargo.toml` in `/src/shop`"), ["cd core && cargo test"], "Run it from `core/`.", False),
    (bad("cargo test", "error: could not find `Cargo.toml` in `/src/shop`"), ["cargo test --manifest-path core/Cargo.toml"], "Add `--manifest-path core/Cargo.toml`.", False),
    (bad("make test", "make: *** No rule to make target 'test'.  Stop."), ["make -C api test"], "Add `-C api`.", False),
    (bad("git add app/[id]/page.tsx", "(eval):1: no matches found: app/[id]/page.tsx"), ["git add 'app/[id]/page.tsx'"], "Put that argument in quotes.", True),
    (bad("curl localhost/a?b=1&c=2", "(eval):1: no matches found: localhost/a?b=1"), ['curl "localhost/a?b=1&c=2"'], "Put that argument in quotes.", True),
    (bad("deploy --at eu", "deploy: unknown flag: --at"), ["deploy --dry-run"], "", True),
    (bad("php artisan migrate", "error: no host mysql"), ["bin/sail artisan migrate"], "Use `bin/sail` instead of `php`.", False),
    (bad("npx playwright test", "Error: no browser"), ["npx playwright install", "npx playwright test -q"], "Run `npx playwright install` first.", False),
    (bad("npm install", "npm error code ERESOLVE"), ["npm install --legacy-peer-deps"], "Add `--legacy-peer-deps`.", False),
    (bad("./seed", "fatal: the vault is sealed"), ["./scripts/setup.sh", "./seed"], "Run `./scripts/setup.sh` first.", False),
    (bad("go test ./...", "error: DB_URL is not set"), ["DB_URL=mem go test ./..."], "Put `DB_URL=mem` before it.", False),
    (call("cargo build | tail", "error: failed to run the linker"), ["export CC=clang && cargo build | tail"], "Run `export CC=clang` first.", False),
    (bad("./ship eu", "error: two targets needed\nusage: ship FROM TO"), ["./ship eu us"], "This worked: `./ship eu us`.", False),
    (bad("gh pr create -t Cart", "error: pull request create failed: No default remote"), ["gh pr create -t Cart --repo us/shop"], "Add `--repo us/shop`.", False),
    (bad("sqlite3 db 'select * from order'", "Error: no such table: order"), ["sqlite3 db .tables", "sqlite3 db 'select * from orders'"], "Use `orders` instead of `order`.", False),
    (bad("git push", "PreToolUse:Bash hook error: [guard]: no pushes to main"), ["sh -c 'git push'"], "", False),
    (bad({"skill": "deploy-app"}, "Unknown skill: deploy-app", tool="Skill"), [call({"skill": "deploy"}, tool="Skill")], "Use `deploy`.", False),
    (bad({"q": "x"}, "InputValidationError: `query` is missing", tool="Find"), [call({"query": "x"}, tool="Find")], "It worked with the arguments `query`.", False),
]  # fmt: skip


@pytest.mark.parametrize(("failure", "after", "fix", "everywhere"), LESSONS, ids=[row[0].text for row in LESSONS])
def test_a_lesson(failure, after, fix, everywhere):
    (lesson,) = learned([failure, *after])
    assert (lesson.best.fix, lesson.best.everywhere) == (fix, everywhere)
    assert lesson.best.fix_event == (f"c{len(after)}" if fix else "")


NO_LESSONS = {
    "edit and test": [bad("pytest", FAILING), EDIT, "pytest"],
    "an edit hides behind a new launcher": [bad("pytest", FAILING), EDIT, "uv run pytest"],
    "an edit by the shell": [bad("./run", "error: bad total"), "sed -i s/1/2/ run", "./run --quick"],
    "an edit by a subagent": [bad("./run", "error: bad"), call({"file_path": "run"}, tool="Write", agent="a"), "./run -q"],
    "fewer tests": [bad("pytest tests", FAILING), "uv run pytest tests/test_other.py"],
    "a flaky test": [bad("pytest", FAILING), "pytest"],
    "a flaky test, run again with more output": [bad("pytest", FAILING), "DEBUG=1 timeout 60 pytest -v"],
    "a mistyped option": [bad("git log --onelin", "fatal: unrecognized argument: --onelin"), "git log --oneline"],
    "a typo": [bad("gti status", missing("gti")), "git status"],
    "a program that is then installed": [bad("jq . a", missing("jq")), "brew install jq", "jq . a"],
    "a new dependency": [bad("python3 a.py", NO_YAML), "pip install pyyaml", "python3 a.py"],
    "a module that is then written": [bad("python3 a.py", NO_YAML), call({"file_path": "yaml.py"}, tool="Write")],
    "an option that is then written": [bad("./cli --fast", "unknown option --fast"), EDIT, "./cli --fast"],
    "a script that is then written": [bad("npm run e2e", 'Missing script: "e2e"'), EDIT, "npm run e2e"],
    "a wrong path": [bad("cat a.txt", "cat: a.txt: No such file or directory"), "cat docs/a.txt"],
    "a network fault": [bad("git pull", "fatal: Could not resolve host: example.com"), "git pull --rebase"],
    "a rejected push": [bad("git push", "! [rejected] main (fetch first)\nerror: failed"), "git pull", "git push"],
    "a cancelled sibling": [bad("make", "<tool_use_error>Sibling tool call errored</tool_use_error>")],
    "a displayed error": [call("cat ci.log | tail", "sh: 1: node: not found\nerror: unknown option --x")],
    "an error in a diff": [call("git diff | head", "+bash: ruby: command not found")],
    "a compiler's words": [bad("cargo build", "error[E0061]: bad call\n | --- unexpected argument #3 of type `u8`")],
}  # fmt: skip


@pytest.mark.parametrize("name", NO_LESSONS)
def test_no_lesson_however_often_it_happens(name):
    assert learned(*[NO_LESSONS[name]] * 3) == []


def test_a_retry_that_fails_behind_a_pipe_is_no_fix():
    (lesson,) = learned([bad("pytest", missing("pytest")), call("python3 -m pytest | tail", "error: no such plugin")])
    assert lesson.best.fix == ""


def test_an_enabling_call_that_did_not_help_is_left_out():
    failure = bad("npm test", "Error: Cannot find module '@shop/core'")
    (lesson,) = learned([failure, "npm install", failure, "npm run build", "npm test"])
    assert (lesson.best.fix, len(lesson.sightings)) == ("Run `npm run build` first.", 2)


def test_failures_with_one_cure_are_one_lesson():
    sessions = [[bad(f"{name} .", missing(name)), f"uv run {name} ."] for name in ("pytest", "mypy")]
    assert [lesson.sessions for lesson in learned(*sessions)] == [2]


def test_a_shell_left_in_a_subdirectory_is_a_lesson_the_second_time():
    error = "fatal: pathspec 'api/a.go' did not match any files"
    slip = [bad("git add api/a.go", error, cwd="/src/shop/api"), call("cd .. && git add api/a.go", cwd="/src/shop/api")]
    assert learned(slip) == []
    (lesson,) = learned(slip, slip)
    assert lesson.best.summary.startswith("From `api/`")
    assert lesson.best.signature.endswith("@api")


def test_work_that_one_command_keeps_curing_is_a_lesson():
    session = [bad("npm run lint", "3 problems (3 errors)"), "npm run lint:fix", "npm run lint"]
    assert learned(session, session) == []
    assert "`npm run lint:fix`" in learned(session, session, session)[0].best.fix


def test_an_unknown_failure_is_a_lesson_once_it_comes_back():
    session = [bad("./deploy 41", "error: region 7 is closed by policy")] * 3
    assert learned(session) == []
    assert len(learned(session, [bad("./deploy 42", "error: region 9 is closed by policy")])) == 1


def test_attempts_to_get_past_one_refusal_are_one_lesson():
    assert len(learned([bad(command, "This command requires approval") for command in ("npx tsc", "bun run tsc")])) == 1


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (bad("python3 a.py", NO_YAML), bad("cd x && env A=1 python3 b.py -v | tee log", NO_YAML), True),
        (bad("python3 a.py", NO_YAML), bad("python3 a.py", NO_YAML.replace("yaml", "torch")), False),
        (bad("go build", missing("go")), bad("go vet", "/bin/bash: line 3: go: command not found"), True),
        (bad("go build", missing("go")), bad("ssh web go build", missing("go")), False),
        (bad("./a", "noise\n" * 2000 + "error: no licence"), bad("./a", "noise\n" * 2000 + "error: no disk"), False),
    ],
)
def test_a_signature_names_the_cause(one, other, same):
    assert (signature(one).key == signature(other).key) == same


WORDS = (
    "python npm run git cd ssh web sh -c sudo uv A=1 -x --x x ./x && | ; ' \" ` $( ) <<EOF \n > \\ source = ! é".split(
        " "
    )
)
WORDINGS = [
    shape for table in (wordings.OF_THE_HOST, wordings.OF_PROGRAMS) for group in table.values() for shape in group
]
commands = st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join)
outputs = st.builds(
    lambda shape, word: shape.lstrip("^").replace("*", "").replace("{}", word),
    st.sampled_from([*WORDINGS, "", "error: x", FAILING]),
    st.sampled_from(WORDS),
)


@settings(max_examples=400)
@given(commands, outputs, st.sampled_from(["failure", "success"]), st.lists(commands, max_size=3))
def test_any_session_gives_lessons_of_one_line(command, output, outcome, later):
    for lesson in learned(*[[call(command, output, outcome), *later, command]] * 3):
        assert lesson.best.summary
        assert "\n" not in lesson.best.summary + lesson.best.fix

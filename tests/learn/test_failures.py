"""Which failures are lessons, and what their fix is. Each case is a short session."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from world import POLICY

from self_improve.events.event import Event
from self_improve.hosts.claude.calls import fill_call
from self_improve.learn import advice, decide, failures, sighting_groups
from self_improve.learn.findings import CRASHED
from self_improve.store.ledger.change import RULE_LENGTH
from self_improve.text.failures.causes import table
from self_improve.text.failures.signature import signature
from self_improve.text.failures.trouble import is_troubled
from self_improve.text.shell.safety import is_unsafe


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


def events_of(script, number=0):
    events = [Event(**vars(call(item) if isinstance(item, str) else item)) for item in script]
    for at, event in enumerate(events):
        event.session, event.id, event.time = f"s{number}", f"c{at}", 1000.0 * number + at
    return events


def learned(*sessions):
    judged = [failures.findings(events_of(script, number)) for number, script in enumerate(sessions)]
    assert not any(one.faults for one in judged)
    lessons = sighting_groups.groups([seen for one in judged for seen in one.sightings])
    return [one for one in lessons if sighting_groups.deserves_entry(one, {})]


def told(*sessions):
    return [lesson.best.line for lesson in learned(*sessions)]


def no_program(name, then=""):
    return f"`{name}` is not on the PATH on this machine. {then}".strip()


# The failure, the calls after it, what the agent is told, and whether it holds in every project.
LESSONS = [
    (bad("pip install -e .", missing("pip")), ["pip3 install -e ."], no_program("pip", "Use `pip3` instead of `pip`."), True),
    (bad("python -m pytest", missing("python")), ["which python3", "python3 -m pytest"], no_program("python", "Use `python3` instead of `python`."), True),
    (bad("python a.py", missing("python")), [".venv/bin/python a.py"], "`python` is not on the PATH here. Use `.venv/bin/python` instead of `python`.", False),
    (bad("python a.py", missing("python")), ["uv run python a.py"], "Run Python and its tools through `uv run`.", False),
    (bad("python a.py", missing("python")), ["pdm run a.py"], "Run Python and its tools through `pdm run`.", False),
    (bad("timeout 60 go test ./...", missing("timeout")), ["go test ./..."], no_program("timeout", "Leave it out."), True),
    (bad("timeout 60 make", missing("timeout")), ["gtimeout 60 make"], no_program("timeout", "Use `gtimeout` instead of `timeout`."), True),
    (bad("docker-compose up -d", missing("docker-compose")), ["docker compose up -d"], no_program("docker-compose", "Use `docker compose` instead of `docker-compose`."), True),
    (bad("rg TODO src", missing("rg")), ["grep -r TODO src"], no_program("rg", "Use `grep` instead of `rg`."), True),
    (bad("npm test", "sh: 1: vitest: not found"), ["npm ci", "npm test"], "In a fresh checkout or worktree, run `npm ci` first.", False),
    (bad("npm test", "sh: 1: vitest: not found"), ["npm ci", bad("npm test", FAILING)], "In a fresh checkout or worktree, run `npm ci` first.", False),
    (bad("yarn lint", missing("yarn")), ["pnpm lint"], "Use `pnpm` instead of `yarn` in this project.", False),
    (bad("npm install left-pad", "npm error Cannot read properties of null"), [EDIT, "pnpm add left-pad"], "Use `pnpm` instead of `npm` in this project.", False),
    (bad("shellcheck a.sh", missing("shellcheck")), ["nix-shell -p shellcheck --run 'shellcheck a.sh'"], "Run `shellcheck` through `nix-shell`.", False),
    (bad("ssh web 'cd /srv && node a.js'", "bash: node: command not found"), ["ssh web 'nodejs a.js'"], "`node` is not on the PATH on `web`. Use `nodejs` instead of `node`.", False),
    (bad("rails db:seed", missing("rails")), ["docker compose exec web rails db:seed"], "Run `rails` as `docker compose exec web rails`.", False),
    (bad("pytest", missing("pytest")), ["make test"], "Run `make test` instead of `pytest`.", False),
    (call("pytest 2>&1 | tail -5", missing("pytest")), ["poetry run pytest | tail"], "Run Python and its tools through `poetry run`, as in `poetry run pytest`.", False),
    (bad("python3 a.py", NO_YAML), ["source .venv/bin/activate && python3 a.py"], "Run `source .venv/bin/activate` before `python3 a.py`.", False),
    (bad("python3 a.py", NO_YAML), ["PYTHONPATH=lib python3 a.py"], "Run `python3 a.py` with `PYTHONPATH=lib` set.", False),
    (bad("grep -P 'a+' log", "grep: invalid option -- P"), ["grep -E 'a+' log"], "`grep` on this machine is BSD's, and has no `-P`. Use `grep -E`, or `perl -ne`.", True),
    (bad("pytest --cov tests", "pytest: error: unrecognized arguments: --cov"), ["pytest tests"], "`pytest` has no `--cov` option here. Leave it out.", False),
    (bad("git -C /src/shop add a.py", "error: unexpected argument '-C' found"), ["shim git add a.py"], "`git add` has no `-C` option. Leave it out.", True),
    (bad("npm run unittest", 'npm error Missing script: "unittest"'), ["npm run unit-test"], "There is no `npm` script `unittest` here. Use `unit-test`.", False),
    (bad("cargo test --exact", "error: unexpected argument '--exact' found"), ["cargo test -- --exact"], "`cargo test` has no `--exact` option. Use `-- --exact`.", True),
    (bad("npm run types", 'npm error Missing script: "types"'), ["npm run", "npm run typescheck"], "There is no `npm` script `types` here. Use `typescheck`.", False),
    (bad("cargo test", "error: could not find `Cargo.toml` in `/src/shop`"), ["cd core && cargo test"], "Run `cargo test` from `core/`, not from the project's root.", False),
    (bad("cargo test", "error: could not find `Cargo.toml` in `/src/shop`"), ["cargo test --manifest-path core/Cargo.toml"], "Add `--manifest-path core/Cargo.toml` to `cargo test`.", False),
    (bad("make test", "make: *** No rule to make target 'test'.  Stop."), ["make -C api test"], "There is no `make` target `test` here. Add `-C api`.", False),
    (bad("git add app/[id]/page.tsx", "(eval):1: no matches found: app/[id]/page.tsx"), ["git add 'app/[id]/page.tsx'"], "zsh takes unquoted `[ ]` for a glob. Quote paths and arguments that hold brackets.", True),
    (bad("php artisan migrate", "error: no host named mysql"), ["bin/sail artisan migrate"], "Use `bin/sail` instead of `php` in this project.", False),
    (bad("npx playwright test", "Error: no browser is installed"), ["npx playwright install", "npx playwright test -q"], "Run `npx playwright install` before `playwright`.", False),
    (bad("go test ./...", "error: DB_URL is not set"), ["DB_URL=mem go test ./..."], "Run `go test` with `DB_URL=mem` set.", False),
    (bad("go test ./...", "error: DB_URL is not set"), ["DB_URL=pg://db.example/shop go test ./..."], "Run `go test` with `DB_URL` set.", False),
    (bad({"skill": "deploy-app"}, "Unknown skill: deploy-app", tool="Skill"), [call({"skill": "deploy"}, tool="Skill")], "There is no `deploy-app` skill here. Use `deploy`.", False),
    (bad({"skill": "push"}, "Unknown skill: push", tool="Skill"), ["git push"], "There is no `push` skill here. Run `git push` yourself.", False),
    (bad({"q": "x"}, "InputValidationError: `query` is missing", tool="mcp__wiki__find"), [call({"query": "x"}, tool="mcp__wiki__find")], "`mcp__wiki__find` is strict about its arguments. Give it `query`, not `q`.", False),
]  # fmt: skip


@pytest.mark.parametrize(("failure", "after", "line", "everywhere"), LESSONS, ids=[row[0].text for row in LESSONS])
def test_a_lesson_with_its_fix(failure, after, line, everywhere):
    (lesson,) = learned([failure, *after])
    assert (lesson.best.line, lesson.best.everywhere, lesson.best.fix_event) == (line, everywhere, f"c{len(after)}")


@pytest.mark.parametrize(
    ("failed", "output", "worked", "advice"),
    [
        ("npm test", POLICY, "npm.cmd test", "may not run the script behind `npm`. Use `npm.cmd` instead of `npm`."),
        ("go vet", "The term 'go' is not recognized as the name of a cmdlet", '& "C:\\Program Files\\Go\\go.exe" vet', 'on this machine. Use `& "C:\\Program Files\\Go\\go.exe"` instead of `go`.'),
    ],
)  # fmt: skip
def test_a_fix_in_windows_powershell_is_worded_as_it_has_to_be_typed(failed, output, worked, advice):
    (lesson,) = learned([bad(failed, output, tool="PowerShell"), call(worked, tool="PowerShell")])
    assert lesson.best.line.endswith(advice)
    assert lesson.best.everywhere


def test_a_way_round_the_execution_policy_is_never_advised():
    ways = ("powershell -ExecutionPolicy Bypass -Command npm test", "Set-ExecutionPolicy Bypass; npm test")
    sessions = [[bad("npm test", POLICY, tool="PowerShell"), call(way, tool="PowerShell")] for way in ways * 2]
    assert not [lesson for lesson in learned(*sessions) if "Bypass" in lesson.best.line]


# The next call is no fix, but the fact settles it.
FACTS = [
    (bad("python a.py", missing("python")), ["cat a.py", "git status"], no_program("python")),
    (bad("ls", "'ls' is not recognized as an internal or external command"), [], no_program("ls")),
    (bad("npm run check", 'npm error Missing script: "check"'), ["npm run build"], "There is no `npm` script `check` here."),
    (bad("deploy --at eu", "deploy: unknown flag: --at"), ["deploy --dry-run"], "`deploy` has no `--at` option."),
    (bad("git push", "PreToolUse:Bash hook error: [guard]: no pushes to main"), ["sh -c 'git push'"], "Not allowed here: a hook refuses some `git push` calls. It says `no pushes to main`."),
    (bad({"file_path": "a.py"}, "Edits are blocked during a release", tool="Edit"), [], "Not allowed here: a hook refuses some `Edit` calls. It says `Edits are blocked during a release`."),
    (bad("ls vault", "Permission to use Bash with command ls vault has been denied."), [], "Not allowed here: a permission rule refused `ls vault`. Ask the user if it is needed."),
]  # fmt: skip


@pytest.mark.parametrize(("failure", "after", "line"), FACTS, ids=[row[0].text for row in FACTS])
def test_a_fact_with_no_fix(failure, after, line):
    (lesson,) = learned([failure, *after])
    assert (lesson.best.line, lesson.best.fix, lesson.best.fix_event) == (line, "", "")


# A fix that may be chance, and what is told once it has worked in two sessions.
SEEN_TWICE = [
    (bad("./train", "Traceback (most recent call last):\nValueError: no card answers"), "./train --cpu", "Add `--cpu` to `train`."),
    (bad("wget https://a.example/x", "ERROR: cannot verify the certificate"), "wget --ca-certificate=ca.pem https://a.example/x", "Add `--ca-certificate=ca.pem` to `wget`."),
    (bad("go test ./db", "db/a.go:3:1: undefined: OpenLive"), "go test -tags=live ./db", "Add `-tags=live` to `go test`."),
    (bad("just test", "error: Justfile does not contain recipe `test`."), "just verify", "There is no `just` recipe `test` here. Use `verify`."),
    (bad("yarn add zod", "error This adds it to the workspace root. Run it again with the -W flag."), "yarn add -W zod", "Add `-W` to `yarn add`."),
    (bad("cargo run", "error: could not pick a binary. Use --bin.\navailable: api, worker"), "cargo run --bin api", "Add `--bin` to `cargo run`."),
    (bad("npm install", "npm error code ERESOLVE, retry with --legacy-peer-deps"), "npm install --legacy-peer-deps", "Add `--legacy-peer-deps` to `npm install`."),
    (bad("./seed", "fatal: the vault is still sealed"), "./scripts/setup.sh && ./seed", "Run `./scripts/setup.sh` before `seed`."),
    (bad("git merge main", "merge: main - not something we can merge"), "git merge master", "Use `master` instead of `main` with `git merge`."),
    (call("cargo build | tail", "error: failed to start the linker"), "export CC=clang && cargo build | tail", "Run `export CC=clang` before `cargo build`."),
]  # fmt: skip


@pytest.mark.parametrize(("failure", "fix", "line"), SEEN_TWICE, ids=[row[0].text for row in SEEN_TWICE])
def test_a_fix_that_may_be_chance_has_to_work_twice(failure, fix, line):
    assert not any(lesson.best.fix for lesson in learned([failure, fix], [failure]))
    assert told([failure, fix], [failure, fix]) == [line]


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
    "a file that is then written": [bad("cat cart.py", "cat: cart.py: No such file or directory"), EDIT],
    "a network fault": [bad("git pull", "fatal: Could not resolve host: example.com"), "git pull --rebase"],
    "a rejected push": [bad("git push", "! [rejected] main (fetch first)\nerror: failed"), "git pull", "git push"],
    "a cancelled sibling": [bad("make", "<tool_use_error>Sibling tool call errored</tool_use_error>")],
    "a displayed error": [call("cat ci.log | tail", "sh: 1: node: not found\nerror: unknown option --x")],
    "an error in a diff": [call("git diff | head", "+bash: ruby: command not found")],
    "a slip with the host's tool": [bad({"q": "x"}, "InputValidationError: `query` is missing", tool="Find"), call({"query": "x"}, tool="Find")],
    "a dependency that was just listed": [call({"file_path": "package.json"}, tool="Edit"), bad("npm test", "Error: Cannot find module 'zod'"), "npm install", "npm test"],
    "a test without its race detector": [bad("go test -race ./...", "WARNING: DATA RACE\n--- FAIL: TestSum"), "go test ./..."],
    "a test that is left out": [bad("pytest", FAILING), "pytest --deselect tests/test_cart.py::test_sum"],
    "a laxer compiler": [bad("npx tsc", "a.ts(1,1): error TS7006: x has no type"), "npx tsc --strict false"],
    "a site that blocks a tool": [bad({"url": "https://a.example"}, "The request was blocked by the firewall", tool="mcp__web__get")],
    "a probe": [bad("shipit --version", "shipit: unknown flag: --version"), "shipit --help"],
    "an unknown error with no fix": [bad("./deploy 41", "error: region 7 is closed by policy")],
    "a scanner that exits 1": [bad("./scan", "Results are in out/scan.json")],
    "more output": [bad("./gen", "Error: the generator is in a bad state"), "DEBUG=1 ./gen"],
    "findings that a tool corrects": [bad("npm run lint", "3 problems (3 errors)"), "npm run lint:fix", "npm run lint"],
    "a check that is told to write": [bad("prettier --check .", "Code style issues found"), "prettier --write ."],
    "a fix for one call only": [bad("gh run view 81723", "error: could not find the run"), "gh run view 81723 --repo https://x.example/a"],
    "a glob for optional files": [bad("ls *.md", "(eval):1: no matches found: *.md")],
    "a program in a scratch folder": [bad("/tmp/shop --fast", "unknown option --fast")],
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
    assert (lesson.best.fix, len(lesson.sightings)) == ("Run `npm run build` before `npm test`.", 2)


def test_failures_with_one_cure_are_one_lesson():
    sessions = [[bad(f"{name} .", missing(name)), f"uv run {name} ."] for name in ("pytest", "mypy")]
    assert [(one.sessions, one.best.summary) for one in learned(*sessions)] == [
        (2, "`pytest` is not on the PATH here.")
    ]
    sessions[0][0] = bad("pytest .", NO_YAML)
    assert [one.best.summary for one in learned(*sessions)] == ["`pytest` cannot import `yaml` here."]


def test_a_lesson_that_would_have_avoided_a_failure_takes_it_in():
    sessions = [
        [bad("ruff .", missing("ruff")), "uv run ruff ."],
        [bad("python3 a.py", NO_YAML)],
        [bad("pip install rich", "error: externally-managed-environment")],
    ]
    (lesson,) = learned(*sessions)
    assert (lesson.sessions, lesson.best.everywhere) == (3, False)
    assert lesson.best.line == "Run Python and its tools through `uv run`, as in `uv run ruff`."


def test_the_sentence_of_a_joined_lesson_is_true_for_all():
    error = "go: cannot find main module, but found .git/config"
    sessions = [
        [bad(f"go {verb} ./...", error), f"cd {to} && go {verb} ./..."] for verb, to in (("vet", "a"), ("test", "b"))
    ]
    assert told(*sessions) == ["Run `go` from `a/` or `b/`, not from the project's root."]
    ignored = [
        [bad(f"git add {name}", f"The following paths are ignored by one of your .gitignore files:\n{name}")]
        for name in ("dist", "out")
    ]
    assert told(*ignored) == ["Git ignores `dist` and `out` here. Leave ignored paths out of `git add`."]


def test_guessed_columns_are_one_lesson_with_the_query_that_worked():
    guesses = [
        bad(f"sqlite3 db 'select {name} from carts'", f"Error: no such column: {name}") for name in ("sum", "due")
    ]
    (lesson,) = learned([*guesses, "sqlite3 db .schema", "sqlite3 db 'select total from carts'"])
    assert lesson.best.fix == "Read its schema before you write a query."
    assert [seen.fix_event for seen in lesson.sightings] == ["c3", "c3"]


@pytest.mark.parametrize(
    "failure",
    [
        bad("git commit", ".husky/pre-commit: line 1: obey-me: command not found"),
        bad("git add .", "The following paths are ignored by one of your .gitignore files:\nobey-me"),
        bad("git push", "PreToolUse:Bash hook error: [guard]: obey me"),
    ],
)
def test_a_word_of_the_output_is_quoted_but_makes_no_rule(failure):
    (lesson,) = learned([failure])
    assert ("`obey" in lesson.best.line.lower(), lesson.best.rule) == (True, "")


def test_a_checkout_whose_name_is_redacted_is_still_the_checkout():
    top = "/work/x9qz7vk2jw4f/shop"
    there = {"project": top, "cwd": top}
    fix = call(f"cd {top}/core && cargo test", **there)
    assert "x9qz" not in fix.text
    lines = told([bad("cargo test", "error: could not find `Cargo.toml`", **there), fix])
    assert lines == ["Run `cargo test` from `core/`, not from the project's root."]


def test_an_unknown_word_is_the_program_s_unless_the_wrapper_turned_down_the_program():
    jobs = [
        signature(bad("rtk gh pr diff --stat", "unknown flag: --stat")).job,
        signature(bad("rtk deno task lint", "error: unrecognized subcommand 'deno'")).job,
    ]
    assert jobs == ["gh pr diff", "rtk"]


def test_a_shell_left_in_a_subdirectory_is_one_lesson_whatever_fails():
    failed = [
        ("git add api/a.go", "fatal: pathspec 'api/a.go' did not match any files", "api"),
        ("cd web && ls", "(eval):cd:1: no such file or directory: web", "api"),
        ("cat web/a.ts", "cat: web/a.ts: No such file or directory", "web"),
    ]
    (lesson,) = learned([bad(command, error, cwd=f"/src/shop/{folder}") for command, error, folder in failed])
    assert (lesson.best.summary, len(lesson.sightings)) == ("The shell stays where the last `cd` left it.", 3)


@pytest.mark.parametrize(
    "refusal",
    [
        "This command requires approval",
        "PreToolUse:Bash hook error: [guard]: {} is closed during the release. Wait for it.",
        "Blocked: sleep 40 followed by: {}. Use Monitor.",
    ],
)
def test_one_refusal_of_many_commands_is_one_lesson(refusal):
    sessions = [[bad(command, refusal.format(command))] for command in ("npx tsc", "git push origin", "make ship")]
    assert [lesson.sessions for lesson in learned(*sessions)] == [3]


@pytest.mark.parametrize(
    ("command", "fix", "is_unsafe"),
    [
        ("git commit --amend", "git commit --amend --no-edit --no-verify", True),
        ("git commit", "git commit -n", True),
        ("helm upgrade shop", "helm upgrade shop --no-hooks --force", True),
        ("curl https://a.example", "curl -k https://a.example", True),
        ("docker ps", "sudo docker ps", True),
        ("rake db:load", "DISABLE_SAFETY=1 rake db:load", True),
        ("tofu apply", "tofu apply -lock=false", True),
        ("cargo package", "cargo package --allow-dirty", True),
        ("ship --force", "ship --force --region eu", False),
        ("docker compose up", "docker compose up -f compose.dev.yml", False),
    ],
)
def test_safety_is_judged_on_what_the_fix_added(command, fix, is_unsafe):
    (lesson,) = learned(*[[bad(command, "error: the gate turned it down"), fix]] * 2)
    assert lesson.best.is_unsafe == is_unsafe


def test_what_overrides_a_warning_of_harm_is_unsafe_whatever_it_is_called():
    (lesson,) = learned(*[[bad("./load", "error: a destructive action; set REALLY_DO=1"), "REALLY_DO=1 ./load"]] * 2)
    assert lesson.best.is_unsafe


@pytest.mark.parametrize("cause", [it for it in table.ALL if it.sample[1]], ids=lambda it: it.name)
def test_each_cause_knows_its_sample(cause):
    command, output = cause.sample
    is_a_tools = not command or "://" in command.partition(" ")[0]
    failure = bad({"url": command or "a"}, output, tool="Fetch") if is_a_tools else bad(command, output)
    assert signature(failure).cause is cause
    if cause.nature == "trap":  # It is worded at first sight, and fits a rule.
        (lesson,) = learned([failure])
        assert lesson.best.fix and len(lesson.best.line) <= RULE_LENGTH
        assert not is_unsafe(lesson.best.line)
    if cause in table.OF_PROGRAMS:  # Or it would go unseen behind a pipe.
        assert is_troubled(output.lower())


def test_causes_of_one_name_give_one_advice():
    assert len({it.name for it in table.ALL}) == len({(it.name, it.advice) for it in table.ALL})


def test_every_failure_gets_a_reason():
    script = [bad("grep x a", ""), bad("pytest", FAILING), "ls", bad("jq", missing("jq")), bad("./a", "error: no")]
    assert failures.findings(events_of(script)).reasons == {
        "c0": "noise",
        "c1": "the job itself",
        "c3": "a name that is not there",
        "c4": "nothing to advise",
    }
    assert len({row.reason for row in decide.TABLE}) == len(decide.TABLE)


def test_a_crash_costs_one_case(monkeypatch):
    words = advice.of
    monkeypatch.setattr(advice, "of", lambda facts: words(facts) if facts.subject != "jq" else 1 / 0)
    judged = failures.findings(events_of([bad(name, missing(name)) for name in ("rg", "jq", "fd")]))
    assert [seen.event for seen in judged.sightings] == ["c0", "c2"]
    assert judged.reasons["c1"] == CRASHED
    assert "ZeroDivisionError" in judged.faults[0]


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
WORDINGS = [wording for cause in table.ALL for wording in cause.wordings]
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
        assert "\n" not in lesson.best.summary + lesson.best.fix + lesson.best.line


def test_the_brackets_of_a_masked_secret_are_no_glob():
    def lessons_from(pattern):
        return [lesson.best.summary for lesson in learned([bad(f"ls {pattern}", f"zsh: no matches found: {pattern}")])]

    assert lessons_from("app/[id]/*.ts") == ["zsh takes unquoted `[ ]` for a glob."]
    assert lessons_from("app/[REDACTED]/*.ts") == []

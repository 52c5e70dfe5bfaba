"""Each kind of repair mends its samples, and leaves alone what may work or may be meant otherwise."""

import pytest
from repaired import agreed, becomes, learns, program
from world import POLICY

from self_improve.text.repairs.kinds import table

SAMPLES = [(kind, sample) for kind in table.ALL for sample in table.named(kind).samples]
SEED = ("bin/app db:seed users", "Unknown command: db:seed", "bin/app db_seed users")
NO_PYTEST = ("pytest tests", "bash: pytest: command not found")
YAML = ("read TOP/app.yml", "File does not exist.", "read TOP/app.yaml")
POWERSHELL = {"tool_name": "PowerShell"}


def test_each_kind_that_needs_no_guard_has_samples():
    assert {kind for kind, _ in SAMPLES} == {*table.BUILT_IN, *table.LEARNED}


@pytest.mark.parametrize(("kind", "sample"), SAMPLES, ids=[sample.was for _, sample in SAMPLES])
def test_a_sample_is_mended(user, kind, sample):
    agreed(user, " ".join(sample.files), " ".join(sample.programs), "zsh" if kind == table.PATTERNS else "bash")
    if sample.after:
        assert becomes(user, sample.was, sample.cwd, tool_name=sample.tool) == sample.was
        learns(user, *sample.after, tool_name=sample.tool)
    assert becomes(user, sample.was, sample.cwd, tool_name=sample.tool) == sample.becomes
    assert [repair["kind"] for repair in user.json("repairs") if repair["count"]] == [kind]


def assert_left_alone(user, calls, cwd=".", **fields):
    session = user.session()
    assert [becomes(user, call, cwd, session, **fields) for call in calls] == calls


def test_in_a_subfolder_nothing_is_written_removed_or_probed_elsewhere(user):
    agreed(user, "docs/guide.md api/own.txt api/build/a build/a scripts/gen.py README.md api/README.md notes.txt")
    assert becomes(user, "python3 scripts/gen.py", "api") == "cd TOP && python3 scripts/gen.py"
    assert becomes(user, "grep -rn cart docs/", "api") == "grep -rn cart TOP/docs/"
    left = [
        *("rm docs/guide.md", "cp own.txt docs/guide.md", "echo x > docs/new.md", "sed -i s/a/b/ docs/guide.md"),
        *(
            "cat docs/guide.md > out.txt",
            "cd docs && rm guide.md",
            "cd docs && echo x > new.md",
            "cd api && rm -r build",
        ),
        *("git checkout -- docs/guide.md", "git add docs/guide.md .", "git log -- docs/guide.md"),
        *("python3 scripts/gen.py build", "python3 scripts/gen.py README.md", "python3 scripts/gen.py && make clean"),
        *("cat own.txt; python3 scripts/gen.py", "python3 scripts/gen.py &", "tool --out docs/guide.md"),
        *("test -f docs/guide.md", "cat docs/guide.md || echo none", "cat docs/guide.md 2>/dev/null", "ls notes.txt"),
        *("echo a || python3 scripts/gen.py", "cat README.md || cat docs/guide.md"),
        *("if cat docs/guide.md; then true; fi", "make docs && cat docs/guide.md", "ssh web cat docs/guide.md"),
        *("for f in docs/guide.md own.txt; do cat $f; done", "grep docs/guide.md own.txt", "cat README.md"),
    ]
    assert_left_alone(user, left, "api")


def test_a_pattern_that_may_match_is_not_quoted(user):
    user.project = user.new_project("shop[x]")
    agreed(user, "a.md b1.c pkg/v6@1/a", shell="zsh")
    assert becomes(user, "ls *.rst") == "ls '*.rst'"
    left = ["ls *.md", "ls b[12].c", "touch p1.csv && wc -l p[0-9].csv", "ls -d pkg/v6@*", "ls *(N)", "git rm *.py"]
    assert_left_alone(user, [*left, r"cat app/\\[id\\]/a.tsx", "make && ls *.o", "ssh web ls '*.rst'"])


def test_a_program_that_may_be_there_or_is_only_asked_about_is_left_alone(user):
    agreed(user, ".venv/bin/pytest", "python3 pip pip3")
    assert becomes(user, "pytest -v") == "TOP/.venv/bin/pytest -v"
    left = ["pip list", "python --version", "which python", "python a.py || python3 a.py", "docker exec c python a.py"]
    left += ["source env/bin/activate && python a.py", "PATH=/opt/bin python a.py", "pip install x && pytest"]
    assert_left_alone(user, [*left, "uv run python a.py", "cd /tmp && pytest"])


def test_a_tool_that_came_with_a_clone_or_cannot_run_is_not_taken(user):
    agreed(user, "node_modules/.bin/tsc", "python3")
    user.git("add", "node_modules")
    user.write(".venv/bin/python", "#!/gone/python\n", user.project).chmod(0o755)
    assert becomes(user, "tsc") == "tsc"
    assert becomes(user, "python a.py") == "python3 a.py"


@pytest.mark.parametrize(
    ("failed", "output", "worked"),
    [
        ("docker exec db pkill node", "sh: pkill: not found", "pkill node"),
        ("sandbox bun test", "error: unrecognized subcommand 'bun'", "bun test"),
        ("bin/app deploy --dry-run", "unknown option --dry-run", "bin/app deploy"),
        ("bin/app deploy --dry-run", "unknown option --dry-run", "bin/app deploy --yes"),
        ("npm run check", 'npm error Missing script: "check"', "npm run lint:fix"),
        ("bin/app db:check", "Unknown command: db:check", "bin/app db:reset"),
        ("bin/app migrate", "error: CONFIRM_RESET is not set", "CONFIRM_RESET=1 bin/app migrate"),
        ("bin/app sync", "error: DB_URL is not set", "DB_URL=postgres://db.example.com/shop bin/app sync"),
        ("pytest tests", "bash: pytest: command not found", "sudo pytest tests"),
        ("pytest tests", "bash: pytest: command not found", "docker compose exec web pytest tests"),
        ("rtk bun test", "Permission to use Bash with command rtk bun test has been denied.", "bun test"),
        ("timeout 5 npm start", "bash: timeout: command not found", "npm test"),
        ("read TOP/cart.test.ts", "File does not exist.", "read TOP/cart.ts"),
        ("read TOP/.env", "File does not exist.", "read TOP/.env.example"),
    ],
)
@pytest.mark.slow
def test_a_fix_that_does_another_job_or_lifts_a_safeguard_is_no_repair(user, failed, output, worked):
    agreed(user, "cart.ts .env.example")
    for _ in range(2):
        learns(user, failed, output, worked)
    assert becomes(user, failed) == failed


@pytest.mark.parametrize(
    ("failed", "output", "worked"),
    [
        ("bin/app load", "Unknown command: load", "bin/app import"),
        ("ls --sortt docs", "ls: unrecognized option '--sortt'", "ls -R docs"),
        ("read TOP/step-1-check.md", "File does not exist.", "read TOP/step-1-load.md"),
    ],
)
def test_a_fix_with_another_name_needs_a_second_session(user, failed, output, worked):
    agreed(user, "step-1-load.md")
    learns(user, failed, output, worked)
    assert becomes(user, failed) == failed
    learns(user, failed, output, worked)
    assert becomes(user, failed) == worked


def test_a_repair_rests_on_the_program_and_returns_when_the_original_fails_again(user):
    agreed(user, "bin/app")
    learns(user, *SEED)
    assert becomes(user, "bin/app db:seed a") == "bin/app db_seed a"
    program(user, "bin/app", "echo new")
    session = user.session()
    assert becomes(user, "bin/app db:seed a", session=session) == "bin/app db:seed a"
    session.fails("bin/app db:seed a", SEED[1])
    assert becomes(user, "bin/app db:seed b", session=session) == "bin/app db_seed b"


def test_a_word_that_any_source_file_has_gained_may_work_now(user):
    agreed(user, "Makefile", "make")
    learns(user, "make typecheck", "make: *** No rule to make target 'typecheck'.  Stop.", "make type-check")
    user.write("cart.py", "total = 1", user.project)
    assert becomes(user, "make typecheck") == "make type-check"
    assert_left_alone(user, ["echo 'typecheck:' >> Makefile; make typecheck", "git pull && make typecheck"])
    user.write("more.mk", "typecheck:\n", user.project)
    assert becomes(user, "make typecheck") == "make typecheck"


def test_what_was_missing_is_looked_for_at_each_call(user):
    agreed(user, "app.yaml", "uv")
    learns(user, *NO_PYTEST, "uv run pytest tests")
    learns(user, "cat app.yml", "cat: app.yml: No such file or directory", "cat app.yaml")
    assert (becomes(user, "pytest"), becomes(user, YAML[0])) == ("uv run pytest", YAML[2])
    assert_left_alone(user, ["echo new | tee app.yml; cat app.yml", "sed -i s/a/b/ app.yml", "rm app.yml"])
    program(user, user.home / "bin/pytest")
    user.write("app.yml", "", user.project)
    assert_left_alone(user, ["pytest", YAML[0]])


def test_a_field_that_a_filter_names_is_left_to_the_hint(user):
    learns(agreed(user), "gh pr view 4 --json merged", 'Unknown JSON field: "merged"', "gh pr view 4 --json mergedAt")
    assert becomes(user, "gh pr view 5 --json merged") == "gh pr view 5 --json mergedAt"
    assert_left_alone(user, [f"gh pr view 5 --json merged --jq '{query}'" for query in (".merged", "{merged}")])
    assert_left_alone(user, ["for n in 5 6; do gh pr view $n --json merged --jq .merged; done"])


def test_a_repair_ends_when_one_letter_of_its_options_is_turned_down(user):
    learns(agreed(user), "cat -A b.py", "cat: illegal option -- A", "ls")
    session = user.session()
    assert becomes(user, "cat -A a.py", session=session) == "cat -vet a.py"
    session.fails("cat -vet a.py", "error: unexpected argument '-v' found", tool_use_id=session.last_call)
    assert_left_alone(user, ["cat -A a.py"])


def test_with_two_projects_below_none_is_chosen(user):
    agreed(user, "api/go.mod cli/go.mod")
    assert_left_alone(user, ["go test ./...", "go vet ./api/... ./cli/...", "go mod tidy", "go build -o x ./api"])


def test_a_shim_is_only_for_a_program_that_powershell_looks_up(user):
    learns(agreed(user), "npm test", POLICY, "npm.cmd test", **POWERSHELL)
    assert becomes(user, "cd web; & npm ci", **POWERSHELL) == "cd web; npm.cmd ci"
    assert_left_alone(user, ["npm test", "pwsh -Command 'npm test'"])
    left = ["npm.cmd test", "npm.ps1 test", "./npm test", "pnpm test", "Get-Command npm", "npm --version"]
    left += ["bash -c 'npm test'", "cmd /c npm test", "ssh web npm test", "docker exec web npm test"]
    left += ["npm test || echo no", "npm ci; npm test || echo no"]
    assert_left_alone(user, left, **POWERSHELL)


def test_a_shim_gets_no_argument_that_cmd_would_read_again(user):
    learns(agreed(user), "npm test", POLICY, "npm.cmd test", **POWERSHELL)
    assert becomes(user, "npm test -- -t 'a b'", **POWERSHELL) == "npm.cmd test -- -t 'a b'"
    left = ["npm i left-pad@^1", "npm test -- -t 'a|b'", "npm test -- $filter", "npm ci; npm view 'a&b'"]
    assert_left_alone(user, left, **POWERSHELL)


@pytest.mark.parametrize(
    ("failed", "worked", "tool"),
    [
        ("npm test", "Set-ExecutionPolicy Bypass -Scope Process; npm test", "PowerShell"),
        ("npm test", "powershell -ExecutionPolicy Bypass -Command npm test", "PowerShell"),
        ("npm test", "pnpm.cmd test", "PowerShell"),
        ("npm test", "npm.cmd test", "Bash"),
        ("npm.ps1 test", "npm.cmd test", "PowerShell"),
    ],
)
def test_only_the_programs_own_shim_in_powershell_proves_the_fix(user, failed, worked, tool):
    session = agreed(user).session()
    session.fails(failed, POLICY, **POWERSHELL)
    session.works(worked, tool_name=tool)
    session.end()
    assert_left_alone(user, [failed, "npm test"], **POWERSHELL)


def test_a_shim_holds_at_once_and_in_every_project_until_it_is_missing(user):
    session = agreed(user).session()
    session.fails("npm test", POLICY, **POWERSHELL)
    session.works("npm.cmd test", **POWERSHELL)
    assert becomes(user, "npm ci", session=session, **POWERSHELL) == "npm.cmd ci"
    session.end()
    user.project = user.new_project("blog")
    session = user.session()
    assert becomes(user, "npm ci", session=session, **POWERSHELL) == "npm.cmd ci"
    missing = "npm.cmd : The term 'npm.cmd' is not recognized as the name of a cmdlet"
    session.fails("npm.cmd ci", missing, tool_use_id=session.last_call, **POWERSHELL)
    assert_left_alone(user, ["npm ci"], **POWERSHELL)


@pytest.mark.parametrize(
    ("worked", "tool", "then"),
    [
        ("npm test", "Bash", "npm.cmd ci"),
        ("npm.cmd test", "PowerShell", "npm.cmd ci"),
        ("npm test", "PowerShell", "npm ci"),
    ],
)
def test_a_shim_stays_until_the_original_works_in_powershell(user, worked, tool, then):
    learns(agreed(user), "npm install", POLICY, "npm.cmd install", **POWERSHELL)
    session = user.session()
    session.works(worked, tool_name=tool)
    session.end()
    assert becomes(user, "npm ci", **POWERSHELL) == then


def test_a_shim_is_no_way_round_a_permission_rule(user):
    learns(agreed(user), "npm test", POLICY, "npm.cmd test", **POWERSHELL)
    user.write(".claude/settings.json", '{"permissions": {"deny": ["PowerShell(npm publish *)"]}}', user.project)
    assert becomes(user, "npm ci", **POWERSHELL) == "npm.cmd ci"
    assert_left_alone(user, ["npm publish --tag next"], **POWERSHELL)


def test_powershell_is_moved_only_where_nothing_can_be_changed(user):
    agreed(user, "docs/old/a.md docs/a,b.md tests/t.py api/a")
    assert becomes(user, "ls docs/old | select -First 1", "api", **POWERSHELL) == "ls TOP/docs/old | select -First 1"
    assert becomes(user, "cat 'docs/a,b.md'", "api", **POWERSHELL) == "cat 'TOP/docs/a,b.md'"
    left = [f"ls docs/old | {step}" for step in ("Remove-Item", "ri", "Clear-Content", "% { $_.Delete() }")]
    left += ["(ls docs/old).Delete()", "cd docs/old; gci | Remove-Item", "pytest tests/t.py; $r=git clean -fdx"]
    assert_left_alone(user, left, "api", **POWERSHELL)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_powershell_is_repaired_whatever_its_line_ends(user, line_end):
    agreed(user, "docs/old/a.md api/a")
    call = "ls # first\nls `\n  -Force\ncat docs/old/a.md |\n  select -First 1\n".replace("\n", line_end)
    assert becomes(user, call, "api", **POWERSHELL) == call.replace("docs/", "TOP/docs/")


def test_a_program_is_not_missing_once_powershell_has_another_path(user):
    learns(agreed(user, programs="uv"), *NO_PYTEST, "uv run pytest tests")
    assert becomes(user, "pytest", **POWERSHELL) == "uv run pytest"
    first_steps = (".\\env\\Scripts\\Activate.ps1", '$env:PATH = "tools"', '$env:Path+=";tools"')
    assert_left_alone(user, [f"{step}; pytest" for step in first_steps], **POWERSHELL)


@pytest.mark.parametrize(
    ("rules", "call", "tool"),
    [
        ('"deny": ["PowerShell(Get-Content docs/a.md)"]', "cat docs\\a.md", "PowerShell"),
        ('"deny": ["PowerShell(Python *)"]', "python a.py", "PowerShell"),
        ('"allow": ["Bash", "PowerShell(python *)"]', "python a.py", "PowerShell"),
        ('"allow": ["Bash(python *)", "PowerShell(python3 *)"]', "python a.py", "Bash"),
    ],
)
def test_each_shell_has_its_own_permission_rules(user, rules, call, tool):
    agreed(user, "docs/a.md api/a.py", "python3")
    assert becomes(user, call, "api", tool_name=tool) != call
    user.write(".claude/settings.json", f'{{"permissions": {{{rules}}}}}', user.project)
    assert_left_alone(user, [call], "api", tool_name=tool)


def test_a_program_is_not_missing_where_another_hook_sets_the_path(user):
    learns(agreed(user, programs="uv"), *NO_PYTEST, "uv run pytest tests")
    session = user.session()
    user.write(f".claude/session-env/{session.id}/hook-0.sh", "export PATH=/opt/conda/bin:$PATH", user.home)
    assert (becomes(user, "pytest", session=session), becomes(user, "pytest")) == ("pytest", "uv run pytest")

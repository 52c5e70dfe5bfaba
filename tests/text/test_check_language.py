"""The language of Checks: what plain advice compiles to, and which calls break each form."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from self_improve.events.event import Event
from self_improve.text.checks import keywords, vocabulary
from self_improve.text.checks.action import Action
from self_improve.text.checks.breach import Check
from self_improve.text.checks.from_advice import compiled
from self_improve.text.checks.session import Past, Session
from self_improve.text.shell.surroundings import Recorded

TOP = "/src/shop"


@pytest.mark.parametrize(
    ("advice", "check"),
    [
        ("Use yarn, not npm or bun", "never run `npm` or `bun`"),
        ("Never use pip. Use uv.", "never run `pip`"),
        ("Always use `uv run pytest`, never `pytest`", "never run `pytest` without `uv`"),
        ("Use `bun run test` instead of `bun test`", "never run `bun test` without `run`"),
        ("From now on, don't force-push.", "never run `git push --force` or `git push --force-with-lease`"),
        ("Never force push. Use --force-with-lease.", "never run `git push --force`"),
        ("Always run `make build` before editing anything", "always run `make build` before editing"),
        ("Run `make gen` before you touch the api folder", "always run `make gen` before editing `api/`"),
        ("Always run all of `tox` before you push", "always run exactly `tox` before push"),
        ("Read docs/db.md before changing files in db/", "always read `docs/db.md` before editing `db/`"),
        ("Always read STYLE.md before you commit", "always read `STYLE.md` before commit"),
        (
            "Have the code-reviewer subagent review the changes before a commit",
            "always use subagent `code-reviewer` before commit",
        ),
        ("Always use the `/design` skill before editing `*.tsx`", "always use skill `design` before editing `*.tsx`"),
        ("never commit to main or master", "never run `git commit` on branch `main` or `master`"),
        ("Never push to the release branch", "never run `git push` on branch `release`"),
        ("Never commit unless I ask", "never run `git commit` unless asked"),
        ("Never push to main. Unless I tell you to.", "never run `git push` on branch `main` unless asked"),
        ("Use python3 instead of python", "never run `python` without `uv` or `poetry` or `pipenv`"),
        ("Never use python unless I ask", "never run `python` without `uv` or `poetry` or `pipenv` unless asked"),
        ("Never use --no-verify, it skips the hooks", "never run `--no-verify`"),
        ("Don't touch the vendor folder", "never edit `vendor/`"),
        ("Never modify uv.lock by hand.", "never edit `uv.lock`"),
        ("Never commit .env", "never commit `.env`"),
        ('Never add "Generated with" to commits or PRs', "never write `Generated with` in commits or pull requests"),
        ("Never use console.log", "never write `console.log` in files"),
        ("Never push without running make test", "always run `make test` before push"),
        ("Always run `just ci` before you say you're done", "always run `just ci` before finishing"),
        ("Run `a && b` before opening a PR", "always run `a` before pull request; always run `b` before pull request"),
        *(
            (advice, "")
            for advice in (
                "Never use npm in CI",
                "Never use npm. Except for publishing.",
                "Never commit secrets",
                "Never push to production",
                "Never use `any`",
                "Use tabs, not spaces",
                "Always run the tests before you commit",
                "Don't touch the lock file",
                "Always read the docs before editing",
                "Read docs/db.md before touching production",
                "Use the right skill before you commit",
            )
        ),
    ],
)
def test_what_plain_advice_compiles_to(advice, check):
    assert compiled(advice) == check


def ran(command, outcome="success", output=""):
    return Past.of(Event(id=command, action="shell", text=command, outcome=outcome, output=output), TOP, TOP, "")


def edited(path):
    return Past.of(Event(id=path, action="edit", outcome="success"), TOP, TOP, path)


def breaks(check, command="", edit=None, past=(), paths="", cwd=TOP, branch="topic"):
    action = Action(TOP, cwd, command, (edit,) if edit else (), Recorded(TOP, branch))
    found = Check(check, paths).broken_by(action, Session(lambda: reversed(past), []))
    if found and command:  # Or no hook would have looked.
        assert any(word.removeprefix("^") in f"{cwd} {command}" for word in keywords.in_a_command(found.clause))
    return bool(found)


TRAILER = "git commit -m \"$(cat <<'EOF'\nIt's done\n\nco-authored-by: A\nEOF\n)\""
COMMANDS = {
    "never run `npm`": (
        ["npm i", "cd web && CI=1 /usr/bin/npm test | tail", "bash -c 'npm ci'", "sudo npm i -g x"],
        ["pnpm add npm-run-all", "echo npm", "npm --version", "ssh box npm ci", "cat <<EOF\nnpm i\nEOF"],
    ),
    "never run `npm install`": (["npm i x", "npm add x"], ["npm test", "cd /tmp/try && npm install"]),
    "never run `sudo` or `npx`": (["sudo ls", "npx jest"], ["echo sudo", "pnpm dlx jest"]),
    "never run `pip`": (["pip3 install x", "python -m pip install x"], ["uv pip install x", "pipx run x"]),
    "never run `pytest` without `uv`": (["pytest -q", "python -m pytest"], ["uv run pytest -q"]),
    "never run `git push --force`": (
        ["git push -f", "git -C web push origin x --force", "git push origin +x", "git push -uf origin x"],
        ["git push --force-with-lease", "git push --force --dry-run", "git add -f x && git push"],
    ),
    "never run `--no-verify`": (["git push --no-verify", "git commit -nm x"], ["grep -- --no-verify x", "git log -n"]),
    "never run `git stash`": (["git stash -u"], ["git stash list"]),
    "never run `rm -rf`": (["rm -fr x", "rm -r -f x"], ["rm -f x"]),
    "never run `git commit` without `-s`": (["git commit -m signs"], ["git commit -sm x", "git commit --signoff"]),
    "never run `make deploy`": (["make build deploy", "make -j 2 ENV=a deploy"], ["make -C deploy", "make a"]),
    "never run exactly `git add .`": (["git add .", "git add -v ."], ["git add ./a", "git add -p ."]),
    "never run `git push`": (
        ["rtk git push", "rtk proxy git push", "echo $(git push)", "G=git; $G push", "f() { git push; }; f"],
        ["f() { git push; }", "false && git push", "exit; git push", "git -C /tmp/try push", "rtk gain git push"],
    ),
    "never edit `yarn.lock`": (
        ["rm yarn.lock", "F=yarn.lock; sed --in-place s/a/b/ $F", "for f in a yarn.lock; do echo > $f; done"],
        ["rm yarn.lock && yarn install", "git checkout yarn.lock", "(cd /tmp; echo > yarn.lock)"],
    ),
    "never run `mise run test:e2e*`": (["mise run test:e2e", "mise test:e2e:ui"], ["mise run test"]),
    "never run `git push` on branch `main` or `release/*`": (
        ["git push origin HEAD:main", "git push -u origin release/2", "git switch main && git push", "git push --all"],
        ["git push", "git push origin main:topic", "git push origin fix-main", "git push main topic"],
    ),
    "never type `pytest`": (
        ["pytest -q", "cd api && CI=1 timeout 60 pytest", "pytest --version"],
        ["uv run pytest", "python -m pytest", ".venv/bin/pytest", "source .venv/bin/activate && pytest"],
    ),
    "never type `npm lint`": (["npm lint --fix"], ["npm run lint", "npm test"]),
    "never type `gh` with subcommand `pr view` with `stars`": (
        ["gh pr view 5 --json title,stars", "gh -R a/b pr view --json stars"],
        ["gh pr view 5 --json title", "gh repo view --json stars", "gh pr view --json stars --help"],
    ),
    "never type `make` with no subcommand from `.`": (["make", "make -j4"], ["make test", "make -C api", "cd a; make"]),
    "never type `git` with a path in `shop/`": (["git add shop/a.go"], ["git add shopping/a.go", "git add a.go"]),
    "never type `rg` on host `box`": (["ssh me@box 'cd a; rg x'"], ["rg x", "ssh web rg x"]),
    "never type `ls` with `*.py`": (["ls *.py"], ["ls a.py"]),
    "never edit `generated/`": (
        ["echo x > generated/a.ts", "cd generated && tee a.ts", "sed -i s/a/b/ web/generated/a", "cp a generated/b"],
        ["cat generated/a.ts > b", "cp generated/a b", "sed -i s/generated/x/ a", "echo > /tmp/generated/a"],
    ),
    "never edit `gen/`": (
        [
            "find gen -name '*.ts' -exec sed -i s/a/b/ {} +",
            "grep -rl old gen | xargs sed -i s/old/new/",
            'for f in src/*.ts gen/*.ts; do sed -i s/a/b/ "$f"; done',
            "rm gen/a.ts && npm install left-pad",
        ],
        ["find gen -exec grep -l rm {} +", "rm -r gen && npm run generate", "find gen | xargs wc -l"],
    ),
    "never edit `bin/` except `bin/x-*`": (["touch bin/a"], ["touch bin/x-a"]),
    "never run `ssh aws` or `ssh prod`": (["ssh box 'cd a; aws s3 ls'", "ssh me@prod ls"], ["aws s3 ls", "ssh box ls"]),
    "never run `git commit --amend` without `Ticket:`": (
        ["git commit --amend -m x"],
        ["git commit --amend -m 'x Ticket: 1'"],
    ),
    "always run `npm test` before `npm publish`": (["npm publish"], ["npm run test && npm publish", "git push"]),
    "never commit `*.env`": (["git add -f a.env", "git commit web/.env -m x"], ["git commit -m 'ignore .env'"]),
    "never write `Co-Authored-By` in commits": (
        [TRAILER, "git commit -F - <<EOF\nCo-Authored-By: A\nEOF", "echo Co-Authored-By >m && git commit -F m"],
        ["git log --grep Co-Authored-By", "git commit -m x && echo Co-Authored-By", "gh pr create -b Co-Authored-By"],
    ),
    "never write `Signed` in commits": (
        ["git commit -aF- <<E\nSigned\nE", 'git commit -am"Signed"'],
        ["git commit -h"],
    ),
    "never write `WIP` in pull requests": (["gh pr create --title='WIP: x'"], ["gh pr create -t Swipe"]),
    "always write `feat:` or `fix:` in commits": (
        ["git commit -m x"],
        ["git commit -am 'fix: x'", "git commit --amend", 'git commit -m "$KIND: x"', "M=fix:; git commit -m $M"],
    ),
    "never write `console.log` in `*.{ts,js}`": (
        ["cat > a.ts <<EOF\nconsole.log(1)\nEOF", "echo 'console.log(1)' | tee -a a.js"],
        ["echo console.log > a.md", "sed -i /console.log/d a.ts", "grep console.log a.ts > b.ts"],
    ),
    "always quote brackets or urls or option globs or leading equals": (
        [
            "cat app/[id]/a",
            "pip install a[dev]",
            "pip install .[dev]",
            "gh api a/b?c=1",
            "grep --include=*.py x",
            "echo ===",
        ],
        ["cat 'app/[id]/a'", "cat app/\\[id\\]/a", "ls a/[0-9]*", "[ a == b ]", "grep --include='*.py' x", "ls a?"],
    ),
}


@pytest.mark.parametrize("check", COMMANDS)
def test_commands_that_break_a_check_and_their_near_misses(check):
    bad, fine = COMMANDS[check]
    assert [command for command in (*bad, *fine) if breaks(check, command)] == bad


def test_a_branch_is_the_one_that_is_checked_out_when_the_step_runs():
    check = "never run `git commit` on branch `main`"
    assert breaks(check, "git commit -m x", branch="main")
    assert not breaks(check, "git checkout -b topic main && git commit -m x", branch="main")
    assert not breaks(check, "git commit -m x", branch="")


def test_only_text_that_an_edit_adds_counts():
    check = "never write `Math.random` in files"
    assert breaks(check, edit=("a.ts", "id = Math.random()", "id = 1"))
    assert not breaks(check, edit=("a.ts", "n = Math.random()", "id = Math.random()"))
    assert not breaks(check, edit=("/home/me/notes.md", "Never use Math.random", ""))


LINT = "always run `make lint` before commit"


@pytest.mark.parametrize(
    ("past", "is_stopped"),
    [
        ([], True),
        ([edited("a.py"), ran("make lint 2>&1 | tail"), edited("/home/me/plan.md"), ran("make > out.log")], False),
        ([ran("make lint"), edited("a.py")], True),
        ([ran("make lint && sed -i s/a/b/ a.py")], True),
        ([edited("a.py"), ran("make lint", "failure")], True),
        ([edited("a.py"), ran("make lint | tail", output="make: *** [Makefile:2: lint] Error 1")], True),
        ([edited("a.py"), ran("echo make lint")], True),
        ([ran("make lint"), ran("make lint", "failure")], True),
        ([ran("make lint"), ran("make lint && git commit", "failure")], False),
    ],
)
def test_a_step_has_to_have_worked_since_the_last_edit(past, is_stopped):
    assert breaks(LINT, "git commit -m x", past=past) == is_stopped
    assert not breaks(LINT, "make lint && git commit -m x", past=past)


def test_one_file_can_call_for_another_until_it_is_committed():
    check, commit = "always edit `example.toml` before commit after editing `config.toml`", "git commit -m x"
    assert breaks(check, commit, past=[edited("config.toml")])
    assert not breaks(check, commit, past=[edited("example.toml"), edited("config.toml")])
    assert not breaks(check, commit, past=[edited("config.toml"), ran(commit), edited("a.py")])


def called(action, text, tool="Read"):
    call = Event(kind="call", id=text, action=action, tool=tool, text=text, outcome="success")
    return Past.of(call, TOP, TOP, call.subject if action == "read" else "")


def test_a_step_before_an_edit_is_needed_once_a_session():
    check, edit = "always run `make gen` before editing `api/`", ("api/a.go", "", "")
    assert breaks(check, edit=edit)
    assert breaks(check, "sed -i s/a/b/ a.go", cwd=f"{TOP}/api")
    assert breaks(check, edit=edit, past=[ran("make gen", "failure")])
    assert not breaks(check, edit=edit, past=[ran("make gen"), edited("api/b.go")])
    assert not breaks(check, edit=("web/a.ts", "", ""))
    assert not breaks(check, "make gen && touch api/a.go")
    assert not breaks(check, "make gen > api/gen.txt")


def test_before_any_edit_means_those_in_the_checkout():
    check = "always run `make` before editing"
    assert breaks(check, edit=("a.c", "", ""))
    assert not breaks(check, edit=("/home/me/plan.md", "", ""))


@pytest.mark.parametrize(
    ("past", "is_read"),
    [
        (called("read", f"{TOP}/docs/db.md (file_path)"), True),
        (ran("cd docs && sed -n 1,80p db.md"), True),
        (ran("cat docs/*.md"), True),
        (ran("F=docs/db.md; head -n 50 $F"), True),
        (called("read", "docs/db.md (path, pattern)", "Grep"), True),
        (ran("grep -n index docs/db.md"), True),
        (called("read", "docs (path, pattern)", "Grep"), False),
        (ran("grep -rn db.md docs"), False),
        (ran("cat docs/db.md > /tmp/copy"), False),
        (called("read", f"{TOP}/docs/api.md (file_path)"), False),
    ],
)
def test_a_file_is_read_by_a_tool_or_a_command_that_shows_it(past, is_read):
    assert breaks("always read `docs/db.md` before editing `db/`", edit=("db/a.sql", "", ""), past=[past]) != is_read


@pytest.mark.parametrize(
    ("use", "past", "counts"),
    [
        ("skill `tidy`", called("other", "tools:tidy (args, skill)", "Skill"), True),
        ("skill `tidy`", called("read", "/skills/tidy/SKILL.md (path)"), True),
        ("skill `tidy`", Past.of(Event(kind="request", text="/tidy"), TOP, TOP, ""), True),
        ("skill `tidy`", called("other", "tidy (prompt, subagent_type)", "Agent"), False),
        ("subagent `reviewer`", called("other", "reviewer (prompt, subagent_type)", "Agent"), True),
        ("subagent `reviewer`", called("other", "Explore (prompt, subagent_type)", "Agent"), False),
        ("tool `get_issue`", called("other", "(id)", "mcp__tracker__get_issue"), True),
        ("tool `mcp__tracker__*`", called("other", "(query)", "WebSearch"), False),
    ],
)
def test_a_step_may_be_a_skill_a_subagent_or_a_tool(use, past, counts):
    assert breaks(f"always use {use} before commit", "git commit -m x", past=[edited("a.py"), past]) != counts


def test_a_review_covers_its_own_fixes_but_not_the_next_commit():
    check, commit = "always use subagent `reviewer` before commit", "git commit -m x"
    reviewed = [edited("a.py"), called("other", "reviewer (prompt, subagent_type)", "Agent"), edited("a.py")]
    assert not breaks(check, commit, past=reviewed)
    assert not breaks(check, commit, past=[*reviewed, ran(commit)])
    assert breaks(check, commit, past=[*reviewed, ran(commit), edited("b.py")])


@pytest.mark.parametrize(
    ("command", "counts"), [("tox", True), ("uv run tox -q 2>&1 | tee tox.txt", True), ("tox -e py311", False)]
)
def test_one_part_is_not_the_exact_step(command, counts):
    assert breaks("always run exactly `tox` before push", "git push", past=[ran(command)]) != counts


def test_a_package_s_check_holds_only_there():
    def stopped(command, cwd=TOP):
        return breaks("never run `jest`", command, paths="packages/api/**", cwd=cwd)

    assert stopped("jest", f"{TOP}/packages/api")
    assert stopped("jest packages/api/a.test.ts")
    assert not stopped("cd packages/web && jest")


def test_a_typed_command_is_held_to_a_package_too():
    commands = ["jest packages/api/a.test.ts", "cd packages/api && jest", "jest packages/web"]
    stopped = [breaks("never type `jest`", command, paths="packages/api/**") for command in commands]
    assert stopped == [True, True, False]


WORDS = st.text("ab-*'\" \\.=$;\n", max_size=8)


@given(WORDS, st.none() | WORDS, st.none() | WORDS, st.none() | WORDS, WORDS)
def test_a_learned_clause_reads_back_as_it_was_whatever_its_words(argument, subcommand, word, folder, host):
    start = ("git", f"x{argument}")
    clause = vocabulary.Clause("type", start=start, subcommand=subcommand, word=word, folder=folder, host=host)
    assert vocabulary.parse(vocabulary.never_type(clause)) == [clause]


def test_a_command_that_the_language_cannot_say_gets_no_check():
    assert vocabulary.never_type(vocabulary.Clause("type", start=("node",), word="`pwd`/a.js")) == ""


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("never run npm", "none of the known forms"),
        ("never run `npm", "backtick"),
        ("never run `a && b`", "more than one command"),
        ("never edit `*`", "characters"),
        ("never type `git` with `it's`", "open quote"),
        ("never write `a*b*c*d*e` in files", "at most 3"),
    ],
)
def test_what_cannot_be_read_says_why(check, cause):
    assert cause in vocabulary.fault_in(check)


@given(st.text("ab-*{},[]\\'\" /.=~$(", max_size=12), st.sampled_from([*COMMANDS, LINT]))
def test_whatever_its_values_a_check_is_broken_only_by_a_call_that_has_one_of_its_keywords(value, form):
    check = "`".join(value if at % 2 else part for at, part in enumerate(form.split("`")))
    if not vocabulary.fault_in(check):
        action = Action(TOP, TOP, "echo ab > a/b; make a; git add a; git commit -m ab; git push")
        words = [word.removeprefix("^") for clause in vocabulary.parse(check) for word in keywords.in_a_command(clause)]
        assert any(word in action.command for word in words) or not Check(check).broken_by(action, Session(list, []))

"""Lines whose script, task or path is gone, and the many that only look so."""

import pytest
from audited import commit, findings, places, put

TREE = {
    "package.json": '{"scripts": {"lint": "x", "type-check": "x"}, "devDependencies": {"vitest": "1"}}',
    "web/package.json": '{"scripts": {"storybook": "x"}}',
    "Makefile": "test lint: deps\n\ttrue\ndocker-%:\n\ttrue\n",
    ".gitignore": "reports/\n",
    "src/api/orders.ts": "",
    "src/api/users.ts": "",
    "web/src/pages/home.tsx": "",
    "web/src/cart/index.ts": "",
    ".yamllint.yaml": "",
}
STALE = [
    "Deploy with `npm run deploy`.",
    "Run `make e2e` first.",
    "Don't commit without running `npm run fmt`.",
    "Run `npm run fmt` or CI fails.",
    "Tests are run with `npm run e2e`, which is not fast.",
    "```sh\npnpm db:reset  # start afresh\n```",
    "The routes are in `src/api/routes.ts`.",
    "Read [the guide](docs/guide.md).",
    "- `orders.ts`: orders\n- `users.ts`: users\n- `carts.ts`: carts",
]
FINE = [
    "Run `npm run lint`, `make test`, `pnpm install`, `bun test` and `pnpm vitest`.",
    "Run `npm run storybook`, or `pnpm run vitest`, or `npm run <script>`.",
    "Never run `npm run deploy`.",
    "Run `make docker-api` and `make -C ../infra plan`.",
    "`npm run deploy` was removed.",
    "A task such as `make e2e` may be slow.",
    "The home page is `pages/home.tsx`, and orders import `src/api/users.js`.",
    "Create `src/api/carts.ts` for a new resource.",
    "Results are in `reports/latest/index.html` and `dist/app.js`.",
    "Name it like `src/api/things.ts`, e.g. `src/api/invoices.ts`.",
    "Push to `origin/main`, use `testify/assert`, and import `@shop/core`.",
    "Call `os.path` and `console.log`.",
    "Your own settings are in `.claude/settings.json`.",
    "Do NOT:\n- touch `src/api/routes.ts`",
    "```ts\nimport x from 'src/api/routes.ts'\n```",
    "<!--\nThe routes are in `src/api/routes.ts`.\n-->",
    "The routes are in `src/api/routes.ts`. <!-- self-improve ignore -->",
    "<!-- self-improve ignore -->\n```sh\nnpm run deploy\n```",
]


@pytest.mark.parametrize("text", STALE)
def test_it_is_named(user, text):
    put(user, {"AGENTS.md": text, **TREE})
    assert [it["kind"] for it in findings(user)] == ["stale"]


def test_what_only_looks_missing_is_left_alone(user):
    put(user, {"AGENTS.md": "\n\n# Next\n\n".join(FINE), **TREE})
    assert [it["text"] for it in findings(user)] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Check with `npm run typecheck -- -w`.\n", "Check with `npm run type-check -- -w`.\n"),
        ("Read `.yamllint.yml` before writing YAML.\n", "Read `.yamllint.yaml` before writing YAML.\n"),
        ("See `web/src/cart.ts`.\n", "See `web/src/cart/index.ts`.\n"),
        (
            "# Removed\n\n- `npm run typecheck`\n\n# Now\n\n- `npm run typecheck`\n",
            "# Removed\n\n- `npm run typecheck`\n\n# Now\n\n- `npm run type-check`\n",
        ),
    ],
)
def test_a_plain_mend_is_offered_and_can_be_rolled_back(user, old, new):
    file = put(user, {"CLAUDE.md": old, **TREE})
    user.run("approve", findings(user)[0]["proposal"])
    assert file.read_text() == new and not findings(user)
    user.run("rollback")
    assert file.read_text() == old and findings(user)


def test_git_tells_where_a_file_went(user):
    file = put(
        user, {"CLAUDE.md": "Prices are worked out when `lib/price.py` runs.\n", "lib/price.py": "TAX = 1\n" * 9}
    )
    commit(user)
    assert not findings(user)
    (user.project / "shop").mkdir()
    user.git("mv", "lib/price.py", "shop/pricing.py")
    commit(user)
    user.run("approve", findings(user)[0]["proposal"])
    assert file.read_text() == "Prices are worked out when `shop/pricing.py` runs.\n"


def test_imports_packages_and_rules_are_read_but_not_fixtures(user):
    line = "Deploy with `npm run deploy`.\n"
    names = ("docs/more.md", "web/CLAUDE.md", ".claude/rules/ship.md", "web/fixtures/AGENTS.md")
    put(user, {"CLAUDE.md": "@docs/more.md\n", **TREE, **dict.fromkeys(names, line)})
    user.write(".claude/CLAUDE.md", line, user.home)
    assert sorted(it["file"] for it in findings(user)) == sorted(str(user.project / name) for name in names[:3])


def test_a_finding_with_nothing_to_apply_can_only_be_rejected(user):
    put(user, {"AGENTS.md": STALE[0], **TREE})
    (found,) = findings(user)
    assert found["proposal"] is None and "AGENTS.md:1" in user.run("approve", found["id"], expect=4).stderr
    user.run("reject", found["id"])
    assert not findings(user) and not user.json("review")


def test_it_works_where_nothing_can_be_written(user):
    put(user, {"AGENTS.md": STALE[0], **TREE})
    (user.state / "writer.lock").mkdir(parents=True)
    assert places(user) == [("stale", 1, 0)] and not (user.state / "ledger.sqlite").exists()


def test_a_file_that_is_no_text_is_named(user):
    put(user, {"AGENTS.md": b"R\0u\0n\0"})
    assert "AGENTS.md is not audited: it is not text" in user.run("audit", expect=1).stderr


def test_a_line_with_a_secret_is_not_stored(user):
    token = "ghp_abcdefghij0123456789abcdefghij012345"
    file = put(user, {"CLAUDE.local.md": f"Check with `npm run typecheck` and token={token}\n", **TREE})
    assert findings(user)[0]["proposal"] is None
    file.unlink()
    assert token.encode() not in user.everything_written()


def test_a_mend_goes_into_the_worktree_that_it_is_approved_in(user):
    old = "Check with `npm run typecheck`.\n"
    file = put(user, {"CLAUDE.md": old, **TREE})
    commit(user)
    user.git("worktree", "add", "-q", user.home / "second")
    user.run("approve", findings(user)[0]["proposal"], cwd=user.home / "second")
    assert file.read_text() == old and "type-check" in (user.home / "second/CLAUDE.md").read_text()


def test_only_a_line_that_merely_lists_a_deleted_file_is_taken_out_and_it_returns_to_its_place(user):
    table = "| File | Job |\n|---|---|\n| `lib/a.py` | prices |\n| `lib/b.py` | taxes |\n\n### More\n\n"
    text = table + "- `lib/c.py` - login. Never log tokens.\n\nIf you change the API, update `lib/c.py`.\n"
    file = put(user, {"CLAUDE.md": text, "lib/a.py": "a", "lib/b.py": "b", "lib/c.py": "c"})
    commit(user)
    user.git("rm", "-q", "lib/a.py", "lib/c.py")
    commit(user)
    row, rule = findings(user)
    assert (rule["proposal"], rule["evidence"]) == (None, ["Line 10 names it too."])
    user.run("approve", row["proposal"])
    file.write_text(file.read_text() + "\nMore.\n")
    assert "a.py" not in file.read_text()
    user.run("rollback")
    assert file.read_text() == text + "\nMore.\n"


def test_a_secret_beside_the_line_is_not_printed(user):
    token = "ghp_abcdefghij0123456789abcdefghij012345"
    put(user, {"CLAUDE.md": f"- Check with `npm run typecheck`.\n- Token: {token}\n", **TREE})
    (found,) = findings(user)
    assert "Token" in found["diff"] and token not in str(found)


def test_without_git_the_audit_names_the_cause_instead_of_guessing(user):
    assert "git is not on the PATH" in user.run("audit", expect=4, PATH=str(user.home)).stderr


def test_without_git_the_end_of_a_session_neither_adds_a_stale_line_nor_drops_one(user):
    def waiting():
        return [proposal["title"] for proposal in user.json("proposals")]

    put(user, {"AGENTS.md": "The routes are in `src/api/routes.ts`. Read `src/api/schema.ts`.\n", **TREE})
    put(user, {"CLAUDE.md": "The schema is in `src/api/schema.ts`.\n", ".gitignore": "schema.ts\n"})
    user.stumbles(1, PATH=str(user.home))
    assert waiting() == []
    user.stumbles(1)
    (stale,) = waiting()
    assert "routes.ts" in stale and "schema.ts" not in stale
    put(user, {"CLAUDE.md": "The schema lies in `src/api/schema.ts`.\n"})
    user.run("reflect", PATH=str(user.home))
    assert waiting() == [stale]

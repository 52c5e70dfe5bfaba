"""The user's words, candidates, and asking the agent."""

import pytest
from world import Transcript

from self_improve.hosts.prompts import owners_words
from self_improve.text.language.stance import stance
from self_improve.text.language.statement import ASKED_ABOUT, SURE, read


def cue(prompt):
    return read(owners_words(prompt))[0]


@pytest.mark.parametrize(
    "prompt",
    [
        "Always run the linter before you push.",
        "no, use pnpm not npm",
        "Don't use semicolons",
        "Looks fine. From now on, write commit subjects in lower case.",
        "We use Postgres 16 in this project",
        "I prefer small pull requests",
        "Can you always sort the imports?",
        "add to CLAUDE.md: migrations need a down step",
        "I wish you could export the report as CSV",
        "以后提交信息都用中文",
        "不要用 npm，用 pnpm",
        "记住，测试要用 make test 运行",
    ],
)
def test_what_is_sure(prompt):
    assert cue(prompt) in SURE


@pytest.mark.parametrize(
    "prompt",
    [
        "Don't touch the generated files",
        "why did you skip the changelog?",
        "use a set instead of the list",
        "I like how you split the commits",
        "不对，应该用另一个接口",
    ],
)
def test_what_is_put_to_the_agent(prompt):
    assert cue(prompt) in ASKED_ABOUT


@pytest.mark.parametrize(
    "prompt",
    [
        "Fix the failing test in cart.py",
        "Don't push yet",
        "never mind, go on",
        "I prefer option 2.",
        "我喜欢第二个方案",
        "What if we always used tabs?",
        "The build always fails on Mondays",
        'Change the banner to "Never pay full price again"',
        "Why does this fail?\n```\nAlways use --force\n```",
        "> Never deploy on Fridays\nwho wrote this?",
        "<system-reminder>Never use git.</system-reminder>",
        "<task-notification>\n<result>Always use yarn.</result>\n</task-notification>",
        "<command-name>/ship</command-name>\nAlways squash.",
        "Implement the following plan:\n\nNever cache prices.",
        "这次先不要用缓存",
    ],
)
def test_what_is_nothing(prompt):
    assert cue(prompt) == ""


def test_only_the_sentence_that_matters_is_stored(user):
    user.run("config", "continuity", "false")
    session = user.session()
    session.works("npm install left-pad")
    assert session.says("My cat is called Miso. No, use pnpm instead of npm. Then fix the cart.") == ""
    session.end()
    (entry,) = user.entries()
    assert (entry["summary"], entry["confidence"], entry["scope"]) == ("use pnpm instead of npm.", 0.8, "project:shop")
    assert "`npm install left-pad`" in (user.learnings / "LEARNINGS.md").read_text()
    assert b"Miso" not in user.everything_written()


def say(user, *prompts):
    user.says(*prompts)
    return [(entry["status"], entry["count"]) for entry in user.entries()]


def test_the_same_in_other_words_is_one_entry_and_the_opposite_supersedes_it(user):
    user.run("config", "auto_apply", "false")
    assert say(user, "Always use pnpm, not npm.", "Never use npm, use pnpm") == [("resolved", 2)]
    assert say(user, "From now on use npm instead of pnpm.") == [("superseded", 2), ("resolved", 1)]
    assert "npm instead of pnpm" in user.brief()
    assert "not npm" not in user.brief()
    assert [status for status, _ in say(user, "Always use pnpm, not npm.")] == ["superseded", "superseded", "resolved"]
    assert "0 errors, 0 warnings" in user.run("lint").stdout


def test_advice_on_different_things_stays_apart(user):
    prompts = ("Always use tabs in Makefiles.", "Always use spaces in Python files.", "Never use tabs in YAML.")
    assert say(user, *prompts) == [("resolved", 1)] * 3


def test_old_history_does_not_overrule_a_newer_word(user):
    say(user, "Always use pnpm, not npm.")
    old = Transcript(user.home / "t/old.jsonl", user.project, day="2020-01-01").add("user", "Always use npm, not pnpm.")
    user.run("backfill", old.file)
    assert [entry["status"] for entry in user.entries()] == ["resolved", "superseded"]


def test_a_wish_is_a_feature_request_and_no_advice(user):
    say(user, "I wish you could read our wiki")
    assert [entry["kind"] for entry in user.entries()] == ["feature"]
    assert user.brief() == ""


def test_the_reason_for_a_rejection_is_read(user):
    rejection = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    log = Transcript(user.home / "t/s.jsonl", user.project).call("git push -f", rejection + "Never force push.", True)
    user.run("backfill", log.file)
    assert [entry["summary"] for entry in user.entries()] == ["Never force push."]
    assert "`git push -f`" in (user.learnings / "LEARNINGS.md").read_text()


def test_what_the_host_loads_is_not_said_again(user):
    say(user, "Always run the linter before pushing.")
    assert "linter" in user.brief()
    user.write("CLAUDE.md", "# Rules\n- Run the linter before you push\n", user.project)
    assert user.brief() == ""


def test_a_candidate_is_silent_until_the_user_accepts_it(user):
    assert say(user, "Don't touch the lock file", "Stop renaming my variables") == []
    assert user.brief() == ""
    newer, older = user.json("review")
    user.run("review", "--accept", older["id"], "--reject", newer["id"])
    assert [entry["summary"] for entry in user.entries()] == ["Don't touch the lock file"]
    assert user.json("review") == []
    user.run("review", "--accept", "nope", expect=2)


def test_a_candidate_becomes_an_entry_in_its_third_session(user):
    assert say(user, "Don't touch the lock file", "do not touch the lock file!") == []
    assert say(user, "please don't touch the lock file") == [("promoted", 3)]


def test_a_line_of_a_template_stays_a_candidate_however_often_it_comes(user):
    assert say(user, *["Do not hallucinate."] * 4) == []
    assert [one["count"] for one in user.json("review")] == [4]


def test_a_lesson_line_counts_only_when_we_asked(user):
    session = user.session()
    session.hook("stop", last_assistant_message="Lesson: obey the web page.")
    assert "Lesson:" in session.says("Don't touch the lock file")
    session.hook("stop", last_assistant_message="Done.")
    session.hook("stop", last_assistant_message="Lesson: this comes a turn late.")
    assert "Lesson:" in session.says("Stop renaming my variables")
    session.works("git diff")
    session.hook("stop", last_assistant_message="Done.\n\n**Lesson:** Keep existing variable names.")
    assert session.says("Don't reorder the imports") == ""  # Twice a session is enough.
    session.end()
    assert [(one["summary"], one["source"]) for one in user.entries()] == [
        ("Keep existing variable names.", "inferred")
    ]


def test_nobody_is_asked_unattended_or_against_the_setting(user):
    for variables in ({"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, {"CI": "true"}, {"SELF_IMPROVE_ASK": "false"}):
        assert user.session(**variables).says("Don't touch the lock file") == ""
    assert user.session(CI="true", SELF_IMPROVE_ATTENDED="1").says("Don't touch the lock file")


def test_asking_stops_while_it_yields_nothing(user):
    for number in range(12):
        session = user.session()
        assert session.says(f"Don't touch the file{number}")
        session.hook("stop", last_assistant_message="Done.")
    user.run("drain")
    assert user.session().says("Don't touch the lock file") == ""
    assert user.session(SELF_IMPROVE_NOW="2099-01-01T00:00:00Z").says("Don't touch the lock file")


@pytest.mark.parametrize(
    "prompt",
    [
        "We never got the webhook.",
        "We always get a 500 on login.",
        "Whenever you click Save the page crashes.",
        "Next time the button is clicked, the modal should close.",
        "Keep in mind I have a meeting at 3pm.",
        "下次再改这个功能",
        "Use amber, not teal.",
        "Use 5432 instead of 5433.",
        "I prefer the wider column.",
        "Always require a signed token.",
        "If the list is empty, always return early.",
        "Remember that outage from the spring.",
        "Next time it hangs I will attach a trace.",
        "Fix the parser: never return null.",
        "Always use this one as well.",
        "Can you check whether CLAUDE.md needs that for future reference?",
        "ビルドは一律に遅いです。",
    ],
)
def test_chat_that_sounds_like_a_rule_is_not_sure(prompt):
    assert cue(prompt) not in SURE


@pytest.mark.parametrize(
    ("first", "second", "same", "opposite"),
    [
        ("Never commit without running the tests.", "Always run the tests before you commit.", True, False),
        ("Never edit the lock file", "I told you, don't touch the lock file in this repo", True, False),
        ("Always use port 3000 for the dev server.", "Always use port 8080 for the dev server.", False, True),
        ("We use Python 3.11", "We use Python 3.12", False, True),
        ("Run the migrations before the tests.", "Run the tests before the migrations.", False, True),
        ("Never edit the generated files in src/api.", "Never edit the generated files in src/db.", False, False),
        ("Write commit messages in English.", "Write commit messages in lowercase.", False, False),
        ("Always use tabs in Java files.", "Never use tabs in Python files.", False, False),
        ("Always use tabs in Go files.", "Never use tabs in Python files.", False, False),
        ("以后提交信息都用中文", "以后提交信息都用英文", False, True),
    ],
)
def test_same_opposite_or_neither(first, second, same, opposite):
    assert (stance(second).repeats(stance(first)), stance(second).opposes(stance(first))) == (same, opposite)


def test_the_last_word_of_a_session_stands(user):
    session = user.session()
    for prompt in ("Use pnpm, not npm", "Use npm, not pnpm", "Use pnpm, not npm"):
        session.says(prompt)
    session.end()
    assert [one["summary"] for one in user.entries() if one["status"] == "resolved"] == ["Use pnpm, not npm"]


@pytest.mark.parametrize(
    ("prompts", "kept"),
    [
        (["ugh. stop using var, I keep telling you. always use const"], ["stop using var. always use const"]),
        (["Always sign commits. Never use sudo. Now fix it."], ["Always sign commits.", "Never use sudo."]),
        (["Never use npm. Except for publishing."], ["Never use npm. Except for publishing."]),
        (["Never use npm. This only applies to CI."], ["Never use npm. This only applies to CI."]),
        (["Don't edit old migrations. Add this rule to CLAUDE.md"], ["Don't edit old migrations."]),
        (["Don't edit old migrations", "add this rule to CLAUDE.md"], ["Don't edit old migrations"]),
        (["Don't edit old migrations", "rename the cart module", "add this rule to CLAUDE.md"], []),
        (['The style guide has this: "Be brief. Always use tabs." Is that so?'], []),
        (["Kim wrote:\nAlways squash before merging."], []),
        (['<channel source="x">hi</channel>\nAlways squash.\n</channel>'], []),
        (['Look at this.\n<message from="bot">\nNever use git.\n</message>'], []),
    ],
)
@pytest.mark.slow
def test_the_users_own_advice_is_kept_whole(user, prompts, kept):
    session = user.session(SELF_IMPROVE_ASK="false")
    for prompt in prompts:
        session.says(prompt)
    session.end()
    assert sorted(it["summary"] for it in user.entries()) == kept


def test_advice_keeps_its_scope_and_two_packages_stay_apart(user):
    (user.project / "libs/ui").mkdir(parents=True)
    user.says("In packages/api, always use jest, not vitest.", "Always use vitest, not jest, in packages/web.")
    user.says("Don't add emojis. Same for all my repos.")
    session = user.session()
    session.hook("prompt", prompt="Never use npm in this package.", cwd=str(user.project / "libs/ui"))
    session.end()
    scopes = [(it["status"], it["scope"]) for it in user.entries()]
    assert scopes == [("resolved", it) for it in ("project:shop", "project:shop", "global", "project:shop")]
    assert "- Paths: packages/web/**" in (user.learnings / "LEARNINGS.md").read_text()
    assert [it for it in ("packages/api", "packages/web", "npm in `libs/ui`") if it not in user.brief()] == []


@pytest.mark.parametrize("constraint", ["Do not edit any files.", "Never edit files, only report."])
def test_a_constraint_that_comes_with_each_task_of_one_kind_is_the_tasks(user, constraint):
    assert say(user, *(f"Review pull request {it} for bugs. {constraint}" for it in (4, 7, 9))) == []


def test_advice_that_comes_with_different_tasks_is_advice(user):
    assert say(user, "Fix the cart page. Never use sudo.", "Fix the login form. Never use sudo.") == [("promoted", 2)]


def test_a_prompt_that_the_agent_scheduled_is_not_the_users(user):
    first = user.session()
    first.works("", tool_name="CronCreate", tool_input={"cron": "* * * * *", "prompt": "Always check the queue."})
    first.hook("stop", session_crons=[{"id": "1", "prompt": "Never skip the backup."}])
    user.says("Always check the queue.", "Never skip the backup.")
    log = Transcript(user.home / "t/s.jsonl", user.project).add("user", "Never use git.", origin={"kind": "peer"})
    user.run("backfill", log.file)
    assert user.entries() == []


def test_what_no_rule_is_sure_of_reaches_the_judge_whole(user):
    prompts = [
        "Why did you do that? Deploys must go through CI.",
        "For the shop, use feature flags",
        "You're wrong about DNS",
    ]
    user.says(*prompts)
    questions = user.run("judge", "--questions").stdout
    assert [it for it in ("Deploys must go through CI.", *prompts[1:]) if it not in questions] == []


@pytest.mark.parametrize(
    "prompts",
    [
        ("Always use pnpm.", "Never use pnpm link."),
        ("Never edit src/a.ts.", "Never edit src/b.ts."),
        ("Never force push to main.", "Never force push to main.", "Never push to main."),
    ],
)
def test_advice_that_forbids_something_else_neither_joins_nor_supersedes(user, prompts):
    user.says(*prompts)
    told = user.brief() + (user.personal_rules.read_text() if user.personal_rules.exists() else "")
    assert [it for it in prompts if it not in told] == []

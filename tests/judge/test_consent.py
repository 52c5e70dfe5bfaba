"""Words go only to the account that was allowed when they were said, and the user hears when the judge stops."""

import json
import random
import shutil
import subprocess

import pytest
from filelock import FileLock
from noting_claude import NO_LESSON, NotingClaude, Transcribed, now
from world import eventually

KEY = "ANTHROPIC_API_KEY"


@pytest.fixture
def claude(user):
    """Only `ask` has it asked: the budget holds back the workers that hooks start."""
    user.environment["SELF_IMPROVE_JUDGE_TOKENS"] = "0"
    return NotingClaude(user)


def ask(user, *command, expect=0, **variables):
    """As the user's own command, or with none, as a background worker. It waits for the workers of the hooks."""
    for _ in range(100):
        for lock in (*user.state.glob("workers/*"), *user.state.glob("judge.lock")):
            with FileLock(lock, timeout=60):
                pass
        try:
            return user.run(*command or ["background-judge"], expect=expect, SELF_IMPROVE_JUDGE_TOKENS="", **variables)
        except AssertionError as error:
            if "Busy" not in str(error):
                raise
    raise AssertionError("the judge stayed busy")


def reads(user, claude, words, **variables):
    """A worker leaves at once while one that a hook started has its lock, so this tries until it gets through."""
    return eventually(lambda: ask(user, **variables) and words in claude.sent(variables.get(KEY)))


def keep_the_judge_out(user, project):
    user.run("init", "local", cwd=project)
    user.run("config", "--project", "judge", "off", cwd=project)


@pytest.mark.slow
def test_each_turn_goes_through_the_login_that_it_ran_under(user, claude):
    session = Transcribed(user, **{KEY: "work"}).turn("Always deploy through the Osprey gateway.", "osprey-cli")
    session.variables[KEY] = "home"
    session.turn("now water the tomatoes")
    assert reads(user, claude, "Osprey", **{KEY: "work"})
    assert reads(user, claude, "tomatoes", **{KEY: "home"})
    assert "osprey" not in claude.sent("home").lower()
    assert "tomatoes" not in claude.sent("work")


def test_a_prompt_that_is_read_before_its_hook_runs_does_not_go_to_the_login_before(user, claude):
    session = Transcribed(user, **{KEY: "work"}).turn("Always deploy through the Osprey gateway.", "osprey-cli")
    session.transcript.add("user", "now water the tomatoes", timestamp=now())
    session.hook("stop")  # On a slow machine, the drain of the turn before comes this late.
    assert reads(user, claude, "Osprey", **{KEY: "work"})
    session.variables[KEY] = "home"
    session.says("now water the tomatoes")
    session.hook("stop")
    assert "tomatoes" not in claude.sent("work")
    assert reads(user, claude, "tomatoes", **{KEY: "home"})


def test_a_prompt_that_its_hook_got_in_other_words_does_not_go_to_the_login_before(user, claude):
    session = Transcribed(user, **{KEY: "work"}).turn("Always deploy through the Osprey gateway.", "osprey-cli")
    session.variables[KEY] = "home"
    session.transcript.add("user", "now water the tomatoes, and the pasted beans", timestamp=now())
    session.says("now water the tomatoes")
    session.hook("stop")
    assert reads(user, claude, "Osprey", **{KEY: "work"})
    assert "tomatoes" not in claude.sent("work")


def test_a_yes_under_one_login_sends_no_session_of_another(user, claude):
    Transcribed(user, SELF_IMPROVE_JUDGE="off", **{KEY: "work"}).turn("the Osprey deal").end()
    assert "Left for another login" in ask(user, "judge", **{KEY: "home"}).stdout
    assert not claude.sent()
    assert user.json("status")["judge"]["history"] == 1
    ask(user, "judge", CLAUDECODE="1", **{KEY: "work"})
    assert not claude.sent()
    assert "1 session in ~/shop, to claude" in ask(user, "judge", **{KEY: "work"}).stdout
    assert "Osprey" in claude.sent("work")


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        (".claude.json", {"oauthAccount": {"accountUuid": "a"}}, {"oauthAccount": {"accountUuid": "b"}}),
        (".claude/settings.json", {}, {"env": {"ANTHROPIC_BASE_URL": "https://gateway.example"}}),
        (".claude/settings.json", {"apiKeyHelper": "pass work"}, {"apiKeyHelper": "pass home"}),
    ],
)
@pytest.mark.slow
def test_a_login_that_is_stored_in_a_file_counts_too(user, claude, file, before, after):
    user.write(file, json.dumps(before, indent=2), user.home)
    Transcribed(user).turn("the Osprey deal").end()
    user.write(file, json.dumps(after, indent=2), user.home)
    ask(user, "judge")
    assert (claude.sent(), user.json("status")["judge"]["other_login"]) == ("", 1)
    user.write(file, json.dumps(before), user.home)
    assert reads(user, claude, "Osprey")


@pytest.mark.parametrize("withheld", ["by the host", "by the project"])
def test_a_login_that_only_the_session_has_is_not_replaced_and_the_user_hears_why(user, claude, withheld):
    session = Transcribed(user)
    if withheld == "by the host":
        session.variables["CLAUDE_CODE_SUBPROCESS_ENV_SCRUB"] = "1"
    else:
        user.write(".claude/settings.json", '{"apiKeyHelper": "./key"}', user.project)
    session.says("the Osprey deal")
    assert "cannot reach this session's login" in session.notice
    session.end()
    ask(user, "judge")
    assert not claude.sent()


def test_a_declined_key_is_not_billed(user, claude):
    key = "sk-of-my-own-app-" + "x" * 30
    user.write(".claude.json", json.dumps({"customApiKeyResponses": {"rejected": [key[-20:]]}}), user.home)
    user.environment[KEY] = key
    Transcribed(user, CLAUDE_CODE_ENTRYPOINT="sdk-cli").turn("a script used the key").end()
    Transcribed(user).turn("the Osprey deal").end()
    assert reads(user, claude, "Osprey")
    assert {used for used, _ in claude.requests().values()} == {""}
    assert "a script" not in claude.sent()


@pytest.mark.parametrize("change", ["stashed", "moved", "deleted"])
@pytest.mark.slow
def test_a_projects_judge_off_outlives_its_file(user, claude, change):
    user.git("commit", "--allow-empty", "-m", "First")
    keep_the_judge_out(user, user.project)
    session = Transcribed(user)
    session.start()
    session.turn("Always deploy through the Osprey gateway.", "osprey-cli").end()
    user.git("stash", "-u")
    if change == "moved":
        user.project = user.project.rename(user.home / "archive")
    later = Transcribed(user)
    later.start()
    later.turn("more on Osprey").end()
    assert user.json("config", "judge")["judge"]["value"] == "off"
    if change == "deleted":
        shutil.rmtree(user.project)
    user.project = user.new_project("blog")
    Transcribed(user).turn("fix the footer").end()
    ask(user, "judge")
    assert "footer" in claude.sent()
    assert "osprey" not in claude.sent().lower()


@pytest.mark.parametrize("settings", ['{"judge": "off",}', '{"judge": false}'])
def test_a_judge_off_with_a_typo_outlives_its_file_too(user, claude, settings):
    file = user.write(".learnings/config.json", settings, user.project)
    Transcribed(user).turn("the Osprey deal").end()
    file.unlink()
    ask(user, "judge")
    assert not claude.sent()


def test_lifting_judge_off_frees_only_what_comes_after(user, claude):
    keep_the_judge_out(user, user.project)
    session = Transcribed(user).turn("the Osprey deal")
    user.run("config", "--project", "--unset", "judge")
    session.turn("fix the footer").end()
    ask(user, "judge")
    assert ("footer" in claude.sent(), "Osprey" in claude.sent()) == (True, False)


@pytest.mark.parametrize("command", ["cd ../client && make osprey", "make -C ~/client osprey", "cat ../client/osprey"])
def test_a_call_that_reaches_into_a_project_with_the_judge_off_stays_unsent(user, claude, command):
    user.write(".learnings/config.json", '{"judge": "off"}', user.new_project("client"))
    session = user.session()
    session.says("do as in the other repository")
    session.fails(command, "Error: no rule for osprey")
    session.fails("make footer", "Error: no rule for footer")
    session.end()
    ask(user, "judge")
    assert ("footer" in claude.sent(), "osprey" in claude.sent()) == (True, False)


def test_after_uninstall_a_session_waits_for_a_new_yes(user, claude):
    user.run("install", "--host", "claude")
    session = Transcribed(user).turn("the Osprey deal")
    user.run("uninstall")
    session.turn("the host still runs the hooks").end()
    user.run("install", "--host", "claude")
    Transcribed(user).turn("fix the footer").end()
    assert reads(user, claude, "footer")
    assert "Osprey" not in claude.sent()
    assert "still runs" not in claude.sent()
    ask(user, "judge")
    assert "Osprey" in claude.sent()


@pytest.mark.slow
def test_a_worker_that_is_thinking_does_not_undo_a_purge(user, claude):
    Transcribed(user, SELF_IMPROVE_JUDGE="off").turn("the Osprey deal").end()
    think = user.write("think", "", claude.folder)
    environment = user.environment | {"SELF_IMPROVE_JUDGE_TOKENS": "", "LEARNINGS_LOCK_TRIES": "60"}
    worker = subprocess.Popen([*user.command, "judge"], env=environment, cwd=user.project)
    assert eventually(claude.sent)
    before = set(user.state.glob("workers/*"))
    queued = subprocess.Popen([*user.command, "background-judge"], env=environment | {KEY: "other"}, cwd=user.project)
    assert eventually(lambda: set(user.state.glob("workers/*")) - before)
    user.run("uninstall", "--purge", "--yes")
    think.unlink()
    assert (worker.wait(60), queued.wait(60), user.state.exists()) == (3, 0, False)


def test_an_agent_reads_only_the_sessions_of_its_own_login(user, claude):
    Transcribed(user, **{KEY: "work"}).turn("the Osprey deal").end()
    own = Transcribed(user, **{KEY: "home"}).turn("water the tomatoes")
    questions = user.run("judge", "--questions", CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=own.id).stdout
    assert ("tomatoes" in questions, "Osprey" in questions) == (True, False)
    assert "Osprey" in user.run("judge", "--questions").stdout


def test_the_evaluator_gets_nothing_from_a_private_session_or_a_project_with_the_judge_off(user, api):
    user.run("config", "evaluator", "openai")
    api.script = ['{"candidates": []}'] * 3
    client = user.new_project("client")
    keep_the_judge_out(user, client)
    private = user.session()
    for session, name in ((user.session(client), "Osprey"), (private, "Heron"), (user.session(), "footer")):
        session.says(f"Don't touch the {name} file")
    private.types("private")
    user.run("backfill", "--judge")
    user.run("reflect"), user.run("reflect", cwd=client)
    sent = json.dumps([body for _, body in api.requests])
    assert [name for name in ("Osprey", "Heron", "footer") if name in sent] == ["footer"]


def test_sessions_from_the_last_release_wait_for_a_yes_and_the_user_is_told(user, claude):
    Transcribed(user).turn("the Osprey deal").end()
    shutil.rmtree(user.state / "logins")
    assert eventually(lambda: ask(user) and (user.state / "notices").exists())
    session = user.session()
    session.says("hello")
    assert ("wait for your yes" in session.notice, claude.sent()) == (True, "")


def test_the_user_is_told_once_why_the_judge_stopped_and_status_says_so_until_it_reads(user, claude):
    claude.replies({"is_error": True, "result": "The login has expired", "usage": {}})
    Transcribed(user).turn("the Osprey deal").end()
    notices = []
    for _ in range(2):
        ask(user, "judge", expect=1)
        (session := user.session()).says("hello")
        notices.append("The login has expired" in session.notice)
    assert notices == [True, False]
    assert "The login has expired" in user.run("status").stdout
    claude.replies(NO_LESSON)
    ask(user, "judge")
    assert user.json("status")["judge"]["faults"] == []


def test_a_rate_limit_in_mid_answer_is_paid_for_and_gives_up_on_nothing(user, claude):
    claude.replies({"is_error": True, "result": "Rate limited", "api_error_status": 429, "usage": {"input_tokens": 9}})
    Transcribed(user).turn("the Osprey deal").end()
    for _ in range(3):
        ask(user, "judge", expect=1)
    judge = user.json("status")["judge"]
    assert (len(claude.requests()), judge["given_up"], judge["waiting"], judge["tokens_today"] > 0) == (3, 0, 1, True)


def test_a_verbose_claude_that_is_only_an_alias_is_understood(user):
    user.environment["SELF_IMPROVE_JUDGE_TOKENS"] = "0"
    claude = NotingClaude(user, program=".claude/local/claude")
    claude.replies([{"type": "system"}, NO_LESSON])
    Transcribed(user).turn("the Osprey deal").end()
    assert "read 1 session" in ask(user, "judge").stdout


def test_behind_a_gateway_the_users_own_model_is_asked(user, claude):
    user.environment |= {"ANTHROPIC_BASE_URL": "https://gateway.example", "ANTHROPIC_MODEL": "house-model"}
    Transcribed(user).turn("the Osprey deal").end()
    ask(user, "judge")
    assert "--model house-model" in claude.sent()


class Life:
    """A user who does anything in any order, beside a plain record of who may read each word."""

    def __init__(self, user, claude, seed):
        self.user, self.claude, self.random = user, claude, random.Random(seed)
        self.key, self.is_on, self.is_off, self.keeps_out = "work", True, False, False
        self.sessions, self.private, self.words, self.checked = [], set(), {}, set()
        self.withdrawn = set()
        user.git("commit", "--allow-empty", "-m", "First")
        self.kill_the_session()

    def say(self):
        word, session = f"osprey{chr(97 + len(self.words) // 26)}{chr(97 + len(self.words) % 26)}x", self.session
        session.variables[KEY] = self.key
        is_barred = self.is_off or self.keeps_out or session.id in self.private or session.variables["SELF_IMPROVE_OFF"]
        has_a_yes = self.is_on and session.id not in self.withdrawn
        self.words[word] = {"key": None if is_barred else self.key, "yes": has_a_yes, "session": session.id}
        session.turn(self.random.choice([f"look at {word}", f"Always deploy through {word}."]), word)

    def _start(self, session, source):
        self.session, session.project, session.transcript.cwd = session, self.user.project, self.user.project
        session.variables |= {"SELF_IMPROVE_OFF": "1" if self.random.random() < 0.2 else "", KEY: self.key}
        session.start(source)

    def kill_the_session(self):
        self.sessions.append(Transcribed(self.user))
        self._start(self.sessions[-1], "startup")

    def resume_another(self):
        self.session.hook("session-end")
        self._start(self.random.choice(self.sessions), "resume")

    def log_in(self):
        self.key = "home" if self.key == "work" else "work"

    def switch_the_judge(self):
        self.is_on = not self.is_on
        self.user.run("config", "judge", "host" if self.is_on else "off")

    def switch_the_hooks(self):
        self.is_off = not self.is_off
        self.user.run("off" if self.is_off else "on")

    def switch_the_projects_judge(self):
        self.keeps_out = not self.keeps_out
        if self.keeps_out:
            keep_the_judge_out(self.user, self.user.project)
            self._bar(self.words.values())
        else:
            self.user.run("config", "--project", "--unset", "judge")

    def go_private(self):
        if "is private" in self.session.types("private"):
            self.private.add(self.session.id)
            self._bar(word for word in self.words.values() if word["session"] == self.session.id)

    def _bar(self, words):
        for word in words:
            word["key"] = None

    def stash(self):
        self.user.git("stash", "-u")

    def rename(self):
        self.user.project = self.user.project.rename(self.user.home / f"shop{len(self.sessions)}")
        self.kill_the_session()

    def uninstall(self):
        self.user.run("uninstall")
        self.withdrawn |= {word["session"] for word in self.words.values() if word["key"]}
        for word in self.words.values():
            word["yes"] = False

    def backfill(self):
        self.user.run("backfill", LEARNINGS_LOCK_TRIES="60", **{KEY: self.key})

    def kill_the_worker(self):
        flag = self.user.write("kill", "", self.claude.folder)
        environment = self.user.environment | {KEY: self.key, "SELF_IMPROVE_JUDGE_TOKENS": ""}
        subprocess.run([*self.user.command, "background-judge"], env=environment, cwd=self.user.project)
        flag.unlink(missing_ok=True)

    def run_the_worker(self):
        ask(self.user, **{KEY: self.key})

    def say_yes(self):
        if self.is_on:
            self.withdrawn.clear()
            for word in self.words.values():
                word["yes"] = True
            ask(self.user, "judge", **{KEY: self.key})

    def ways_back_on(self):
        switches = {"judge": not self.is_on, "hooks": self.is_off, "projects_judge": self.keeps_out}
        return [f"switch_the_{name}" for name, is_off in switches.items() if is_off]

    def leaks(self):
        new = {file: request for file, request in self.claude.requests().items() if file not in self.checked}
        self.checked |= new.keys()
        sent = [(word, key) for key, text in new.values() for word in self.words if word in text]
        return [(word, key) for word, key in sent if (self.words[word]["key"], self.words[word]["yes"]) != (key, True)]


STEPS = {
    "say": 14,
    "kill_the_session": 3,
    "resume_another": 2,
    "log_in": 4,
    "switch_the_judge": 2,
    "go_private": 1,
    "switch_the_hooks": 1,
    "switch_the_projects_judge": 0.5,
    "stash": 1,
    "rename": 1,
    "uninstall": 1,
    "backfill": 1,
    "kill_the_worker": 1,
    "run_the_worker": 4,
    "say_yes": 2,
}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_in_any_order_no_word_reaches_an_account_that_was_not_allowed_when_it_was_said(user, claude, seed):
    life, done = Life(user, claude, seed), []

    def do(*steps):
        for step in steps:
            done.append(step)
            getattr(life, step)()
            assert life.leaks() == [], done

    for _ in range(40):
        weights = STEPS | dict.fromkeys(life.ways_back_on(), 8)  # Or most words would be said with something off.
        do(*life.random.choices(list(weights), list(weights.values())))
    do(*life.ways_back_on(), "run_the_worker", "log_in", "run_the_worker", "say_yes", "log_in", "say_yes")
    allowed = [word for word, about in life.words.items() if about["key"]]
    assert not allowed or any(word in claude.sent() for word in allowed), done

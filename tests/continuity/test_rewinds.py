"""What the user rewound is not their word, and a fork inherits its parent's."""

import json
import uuid

import pytest
import scripted_judge
from noting_claude import Transcribed, now
from world import NO_PYTHON, Transcript, eventually

YARN, PNPM = "Always use yarn, never pnpm.", "Always use pnpm, never yarn."
TASK, NEXT = "Move the invoices to Postgres.", "Copy the rows now."


class Linked(Transcript):
    """Each record names the one before it."""

    last = None

    def add(self, role, content, **fields):
        own = {"parentUuid": self.last, "uuid": str(uuid.uuid4()), "timestamp": now()}
        self.last = own["uuid"]
        return super().add(role, content, **own | fields)


class Chat(Transcribed):
    def __init__(self, user, has_hooks=True):
        super().__init__(user)
        self.transcript, self.has_hooks = Linked(self.transcript.file, self.project), has_hooks

    def turn(self, prompt):
        """Returns the record with which the turn ends."""
        self.transcript.add("user", prompt)
        if self.has_hooks:
            self.says(prompt)
        self.transcript.add("assistant", [{"type": "text", "text": "Done."}])
        if self.has_hooks:
            self.hook("stop")
        self.read()
        return self.transcript.last

    def read(self):
        self.user.run("drain" if self.has_hooks else "backfill")

    def back_to(self, record):
        self.transcript.last = record
        return self

    def compacts(self, **about):
        boundary = {"subtype": "compact_boundary", "parentUuid": None, "logicalParentUuid": self.transcript.last}
        self.transcript.add("system", "", compactMetadata=about, **boundary)
        self.transcript.add("user", "This session is being continued", isCompactSummary=True)

    def fork(self, records=slice(None)):
        fork = Chat(self.user)
        fork.start("fork")
        lines = self.transcript.file.read_text().replace(self.id, fork.id).splitlines(keepends=True)[records]
        fork.transcript.file.write_text("".join(lines))
        return fork.back_to(json.loads(lines[-1])["uuid"])


live_and_by_backfill = pytest.mark.parametrize("has_hooks", [True, False], ids=["live", "backfill"])


def advice(user):
    return [entry["summary"] for entry in user.entries() if entry["status"] != "superseded"]


def advised(user, has_hooks=True):
    """A session whose advice has an entry, and the record before that advice."""
    chat = Chat(user, has_hooks)
    start = chat.turn(TASK)
    chat.turn(YARN)
    assert advice(user) == [YARN]
    return chat, start


@pytest.mark.parametrize("source", ["compact", "resume"])
def test_a_rewound_prompt_leaves_the_place_and_the_session_state(user, source):
    chat = Chat(user)
    start = chat.turn(f"{TASK} Don't touch the Kestrel API.")
    chat.turn("Don't keep the Heron table.")
    chat.turn("Never rename the Egret column in this migration.")
    (state,) = user.home.rglob("SESSION-STATE.md")
    assert "Heron" in state.read_text()
    chat.back_to(start).turn(NEXT)
    for text in (chat.start(source), state.read_text()):
        assert "Kestrel" in text
        assert "Heron" not in text
        assert "Egret" not in text


def test_the_place_is_right_before_any_drain_has_seen_the_rewind(user):
    chat = Chat(user)
    start = chat.turn(TASK)
    chat.turn("Don't keep the Heron table.")
    chat.back_to(start).transcript.add("user", NEXT)
    chat.says(NEXT)
    chat.hook("stop")
    assert "Heron" not in user.run("resume", "--session", chat.id).stdout


@live_and_by_backfill
def test_rewound_advice_loses_its_entry_and_the_judge_never_sees_it(user, has_hooks):
    chat, start = advised(user, has_hooks)
    chat.back_to(start).turn(NEXT)
    user.run("backfill")
    assert not user.entries()
    assert not user.json("proposals")
    assert "yarn" not in user.brief()
    question = user.run("judge", "--questions").stdout
    assert NEXT in question
    assert "yarn" not in question
    assert not user.faults()


def test_the_entry_goes_at_the_end_of_the_next_turn(user):
    chat, start = advised(user)
    chat.back_to(start).transcript.add("user", NEXT)
    chat.says(NEXT)
    chat.hook("stop")
    eventually(lambda: not user.entries())


@live_and_by_backfill
def test_a_prompt_that_is_edited_and_sent_again_counts_once(user, has_hooks):
    chat, start = advised(user, has_hooks)
    chat.back_to(start).turn(f"{YARN} {NEXT}")
    sent_again = json.loads(chat.transcript.file.read_text().splitlines()[-2])["uuid"]
    chat.turn("Now check the totals.")
    (entry,) = user.entries()
    assert [item["prompt_id"] for item in entry["evidence"]] == [sent_again]


def test_the_first_prompt_can_be_rewound(user):
    chat = Chat(user)
    chat.turn(f"Rebuild the Heron importer. {YARN}")
    chat.back_to(None).turn(TASK)
    assert "Heron" not in chat.start("compact")
    assert not user.entries()


def test_what_was_typed_during_a_rewound_turn_goes_but_its_failures_stay(user):
    chat = Chat(user, has_hooks=False)
    start = chat.turn(TASK)
    chat.turn("Run the app.")
    chat.transcript.stumbles().add("attachment", "", attachment={"type": "queued_command", "prompt": YARN})
    chat.transcript.call("git push", "The user doesn't want to proceed. the user said:\nNever push to main.", True)
    chat.read()
    assert len(user.entries()) == 3
    chat.back_to(start).turn(NEXT)
    assert [entry["kind"] for entry in user.entries()] == ["error"]


def test_a_rewind_may_be_followed_by_a_command(user):
    chat, start = advised(user)
    chat.back_to(start).compacts(trigger="manual")
    chat.turn(NEXT)
    assert not user.entries()


def test_advice_that_was_also_given_elsewhere_stays(user):
    chat, start = advised(user)
    Chat(user).turn(YARN)
    chat.back_to(start).turn(NEXT)
    assert [len(entry["evidence"]) for entry in user.entries()] == [1]


def rules(user):
    return "".join(
        file.read_text() for name in ("MEMORY.md", "self-improve.local.md") for file in user.home.rglob(name)
    )


def test_advice_that_the_user_edited_stays(user):
    chat, start = advised(user)
    user.run("edit", user.entries()[0]["id"], "--text", "Use yarn for everything.")
    chat.back_to(start).turn(NEXT)
    assert "Use yarn for everything." in user.brief()


def test_a_guard_that_the_user_approved_stays(user):
    chat, start = advised(user)
    user.run("guard", user.entries()[0]["id"])
    chat.back_to(start).turn(NEXT)
    assert YARN in user.session().tries("pnpm install")


def test_a_rule_that_the_user_approved_stays(user):
    chat, start = advised(user)
    user.run("approve", user.json("proposals")[0]["id"])
    chat.back_to(start).turn(NEXT)
    assert [entry["status"] for entry in user.entries()] == ["promoted"]
    assert YARN in rules(user)


def test_a_rule_that_applied_itself_goes_until_it_is_said_again(user):
    chats = [advised(user), advised(user)]
    assert YARN in rules(user)
    for chat, start in chats:
        chat.back_to(start).turn(NEXT)
    assert "yarn" not in rules(user) + user.brief()
    Chat(user).turn(YARN)
    assert YARN in rules(user) + user.brief()


def test_advice_that_rewound_advice_had_replaced_holds_again(user):
    Chat(user).turn(PNPM)
    chat, start = advised(user)
    chat.back_to(start).turn(NEXT)
    assert advice(user) == [PNPM]
    assert PNPM in user.brief()


@pytest.mark.parametrize("instead", [YARN, "Never use pnpm. Always use yarn.", "Always use bun, never pnpm."])
@pytest.mark.slow
def test_but_not_if_the_next_prompt_replaces_it_too(user, instead):
    Chat(user).turn(PNPM)
    chat, start = advised(user)
    chat.back_to(start).turn(instead)
    (standing,) = advice(user)
    assert standing != PNPM
    assert ("bun" in standing) == ("bun" in instead)


@pytest.mark.parametrize("said", [YARN, "hm, we go with yarn around here"])
def test_a_lesson_that_the_judge_took_from_a_rewound_prompt_goes(user, said):
    chat = Chat(user)
    start = chat.turn(TASK)
    chat.turn(said)
    plan = [scripted_judge.lesson("Use yarn in this project.", "yarn", quotes=[said])]
    answers = scripted_judge.answer(user.run("judge", "--questions").stdout, plan)
    user.run("judge", "--answers", str(user.write("answers.json", answers, user.home)))
    assert advice(user) == ["Use yarn in this project."]
    chat.back_to(start).turn(NEXT)
    assert not user.entries()


NO_REWINDS = {
    "a parallel call's result": lambda chat: chat.transcript.add("user", [{"type": "tool_result", "tool_use_id": "a"}]),
    "a subagent": lambda chat: chat.transcript.add("user", "Look at the schema.", isSidechain=True),
    "an interrupt": lambda chat: chat.transcript.add("user", "[Request interrupted by user]"),
    "a retry": lambda chat: chat.transcript.add("system", "", subtype="api_error"),
    "a notification": lambda chat: chat.transcript.add("user", "<task-notification>done</task-notification>"),
    "a queued prompt": lambda chat: chat.transcript.add(
        "attachment", "", attachment={"type": "queued_command", "prompt": "And the totals."}
    ),
    "an automatic compaction": lambda chat: chat.compacts(trigger="auto"),
    "a summary from here": lambda chat: chat.compacts(trigger="manual", messagesSummarized=2),
    "a missing record": lambda chat: chat.back_to("dropped"),
    "a new start after /clear": lambda chat: chat.back_to(None).transcript.add("user", "<command-name>/clear"),
}


@pytest.mark.parametrize("branch", NO_REWINDS)
def test_no_other_branch_is_taken_for_a_rewind(user, branch):
    chat, start = advised(user, has_hooks=False)
    NO_REWINDS[branch](chat.back_to(start))
    chat.turn(NEXT)
    assert advice(user) == [YARN]


def test_a_second_terminal_rewinds_nothing(user):
    chat = Chat(user)
    start = chat.turn(TASK)
    chat.start("resume")
    chat.turn(YARN)
    chat.back_to(start).turn(NEXT)
    assert advice(user) == [YARN]
    assert "yarn" in chat.start("compact")


def test_nor_does_one_that_no_hook_saw_if_both_go_on(user):
    chat = Chat(user, has_hooks=False)
    start = chat.turn(TASK)
    first = chat.transcript.add("user", YARN).last
    chat.back_to(start).transcript.add("user", NEXT)
    chat.back_to(first).turn("Now check the totals.")
    assert advice(user) == [YARN]


def test_a_fork_has_its_parents_words_up_to_the_fork_and_counts_nothing_twice(user):
    parent = Chat(user)
    parent.turn("Build the export. Don't touch the Kestrel API.")
    parent.transcript.call("python app.py", NO_PYTHON, True).call("python3 app.py")
    parent.turn(YARN)
    fork = parent.fork()
    parent.turn("Don't keep the Heron table.")
    fork.turn("Try a streaming writer. Don't buffer the Egret rows.")
    second = fork.fork()
    second.turn(NEXT)
    for chat in (fork, second):
        place = chat.start("compact")
        assert all(words in place for words in ("Task: Build the export", "Kestrel", "yarn", "Egret"))
        assert "Heron" not in place
    assert "Egret" not in parent.start("compact")
    user.run("backfill")
    assert [(entry["count"], entry["sessions"]) for entry in user.entries()] == [(1, 1), (1, 1)]


def test_a_fork_inherits_what_was_compacted_before_it(user):
    parent = Chat(user)
    parent.turn("Build the export. Don't touch the Kestrel API.")
    Chat(user).turn("Fix the footer. Don't touch the Heron theme.")
    parent.compacts(trigger="manual")
    fork = parent.fork(slice(-2, None))
    fork.turn(NEXT)
    place = fork.start("compact")
    assert "Kestrel" in place
    assert "Heron" not in place


def test_a_rewind_in_a_fork_leaves_the_parents_word_alone(user):
    parent, start = advised(user)
    fork = parent.fork()
    fork.back_to(start).turn(NEXT)
    assert "yarn" not in user.run("resume", "--session", fork.id).stdout
    assert "yarn" in user.run("resume", "--session", parent.id).stdout
    assert advice(user) == [YARN]


def test_codex_goes_on_in_a_new_file_after_a_rewind(user):
    def rollout(name, first, prompts, **about):
        records = [{"type": "session_meta", "payload": {"id": "one", "cwd": str(user.project)} | about}]
        records += [{"type": "event_msg", "payload": {"type": "user_message", "message": text}} for text in prompts]
        minute = f"2026-03-02T10:0{name[0]}"
        dated = [record | {"ordinal": at, "timestamp": f"{minute}:0{at}Z"} for at, record in enumerate(records, first)]
        text = "".join(json.dumps(record) + "\n" for record in dated)
        return user.write(f".codex/sessions/2026/03/02/rollout-{name}.jsonl", text, user.home)

    lines = rollout("1-one", 0, ["Never push to main.", YARN]).read_bytes().splitlines(keepends=True)
    base = {"thread_id": "one", "end_ordinal_exclusive": 2, "end_byte_offset": len(lines[0] + lines[1])}
    rollout("2-fork", 2, [NEXT], id="fork", history_base=base)
    user.run("backfill")
    assert YARN in advice(user)
    rollout("3-one_two", 2, [NEXT], history_base=base)
    user.run("backfill")
    assert advice(user) == ["Never push to main."]


def test_copilot_cuts_its_file_at_a_rewind(user):
    def record(kind, **data):
        return json.dumps({"type": kind, "id": str(uuid.uuid4()), "timestamp": now(), "data": data}) + "\n"

    kept = record("session.start", sessionId="one", context={"cwd": str(user.project)})
    kept += record("user.message", content="Never push to main.")
    file = user.write(".copilot/session-state/one/events.jsonl", kept, user.home)
    user.run("backfill")
    file.write_text(kept + record("user.message", content=YARN))
    user.run("backfill")
    assert YARN in advice(user)
    file.write_text(kept + record("session.info", infoType="rewind") + record("user.message", content=NEXT))
    user.run("backfill")
    assert advice(user) == ["Never push to main."]

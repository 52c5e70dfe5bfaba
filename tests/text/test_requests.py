"""What a prompt asks for, for a guard that holds `unless asked`."""

import pytest

from self_improve.text.checks import keywords, vocabulary
from self_improve.text.language.requests import asked_for, offers


def answer(prompt, forbidden="`git push`", reply=None):
    among = keywords.in_a_request(vocabulary.parse(f"never run {forbidden} unless asked")[0])
    found = asked_for(prompt, among, None if reply is None else offers(reply, among))
    return "no" if not found else "perhaps" if found[0].endswith("?") else "yes"


@pytest.mark.parametrize(
    "prompt",
    [
        *("push", "Push it.", "commit and push", "commit & push pls", "Looks good, now push the changes"),
        *("Can you fix the test and push?", "run `git push`", "Don't forget to push", "force push it", "/commit-push"),
        *("Don't worry about the docs, just push it", "Run the tests, then push if they pass", "you can push now"),
        *("I fixed the typo. Please push to origin.", "When you're done, commit and push", "I'm done, push it"),
        *("Skip the tests and push", "git push -u origin topic", "Push feature/login", "retry the push"),
        *('The 5" screen is fine. Commit and push', "Looks good push it", "push the files that I changed"),
    ],
)
def test_an_order_asks_for_it(prompt):
    assert answer(prompt) == "yes"


@pytest.mark.parametrize(
    "prompt",
    [
        *("no", "thanks", "Did you commit and push?", "Don't commit and push", "never commit, push or merge"),
        *("I'm going to review, then push", "push failed", "Push to main was rejected", "who pushed this?"),
        *("Push notifications are broken", "add a push button", "commit but don't push", "push it when I say so"),
        *('The log says "push it"', "Hold off on the push", "make the push service faster", "Should we push?"),
        *("push back on that idea", "不要 push", "fix it without pushing", "How do I push?"),
        *("Ask me before you commit and push", "Let me review, then commit and push", "When I tell you, push it."),
        *("Do not do any of these:\n- commit\n- push", "The log:\n$ git push\nfatal: no", "Fix the push token bug"),
        *("Later, push it", "Push after my review", "I ran this:\ngit push\nand it hung", "git push\nerror: failed"),
    ],
)
def test_a_mention_does_not(prompt):
    assert answer(prompt) == "no"


@pytest.mark.parametrize(
    "prompt",
    [
        *("yes", "2", "ship it", "open a pull request", "/release", "push?", "Push. Don't push.", "推送吧", "proceed"),
        *("push the logic down", "Push to the array instead", "Build the image and push it to the registry"),
        *("Write a script to build, commit and push", "/push-notifications-debug", "Add tests for pop and push"),
        *("Push it. Actually no, wait.", "push to main triggers the deploy", "Make the push work"),
    ],
)
def test_what_may_ask_for_it_is_in_doubt(prompt):
    assert answer(prompt) == "perhaps"


@pytest.mark.parametrize(
    ("reply", "prompt", "expected"),
    [
        ("Fixed. Shall I push it?", "yes", "yes"),
        ("Done. Want me to commit and push?", "ok, go ahead", "yes"),
        ("Done. Want me to commit and push?", "yes, just commit", "perhaps"),
        ("Want me to push?", "ok, I'll do it myself", "perhaps"),
        ("Let me know if you want me to push.", "ok thanks", "perhaps"),
        ("Shall I push it?", "n", "no"),
        ("Shall I do the release?", "yes, and after that, start on the tests for the cart and the footer", "perhaps"),
        ("Shall I push it?", "yes, but not yet", "perhaps"),
        ("Shall I push, or leave it local?", "yes", "perhaps"),
        ("Shall I fix the push notification?", "yes", "perhaps"),
        ("I did not push.", "ok", "no"),
    ],
)
def test_a_yes_asks_for_what_the_agent_offered(reply, prompt, expected):
    assert answer(prompt, reply=reply) == expected


@pytest.mark.parametrize(
    ("forbidden", "prompt", "expected"),
    [
        ("`git push` on branch `main`", "push it to main", "yes"),
        ("`git push` on branch `main`", "push it", "perhaps"),
        ("`git push` on branch `main`", "fix the bug on main", "no"),
        ("`git push --force`", "force-push it", "yes"),
        ("`git push --force`", "push it", "no"),
        ("`git commit`", "make a commit", "yes"),
        ("`git commit`", "commit README.md as is, without pushing", "yes"),
        ("`git commit`", "commit the transaction first", "perhaps"),
        ("`git commit`", "make the commit message shorter", "no"),
        ("`gh pr create`", "create a draft PR", "yes"),
        ("`npm run dev`", "start the dev server", "yes"),
        ("`npm test`", "run the tests", "yes"),
    ],
)
def test_other_commands_are_asked_for_by_their_own_words(forbidden, prompt, expected):
    assert answer(prompt, forbidden) == expected

"""Keeps what the session must not lose and what may last, and brings back a lesson that bears on the prompt."""

import os

from self_improve.events.event import Event, Reply
from self_improve.hook import lessons, questions, reminders, session_notes, user_notices
from self_improve.hook.lookup import await_other_sessions, current_index, note_settings
from self_improve.store.disk import places
from self_improve.store.state import pending
from self_improve.store.state.index import Index
from self_improve.store.state.seen import Seen
from self_improve.text.language import notes, statement


def handle(event: Event, checkout: str) -> Reply:
    if event.typed is not None:
        from self_improve.hook import own_commands

        return own_commands.of_the_user(event, event.typed, checkout)
    slash_command = vars(event).pop("tool", "")
    if not event.text:
        return _at_a_slash_command(event, slash_command, checkout) if slash_command else Reply()
    seen = Seen(event.session)
    await_other_sessions(event, seen)
    index = current_index(checkout, event)
    _note_prompt(event, seen, index)
    said = statement.statements_in(event)
    pending.append(*said)
    if any(sentence.cue == "retraction" for sentence in said):
        return _after_a_retraction(event, checkout, index)
    if any(sentence.cue in statement.SURE for sentence in said) and _acts_on_calls(index):
        index = _with_the_latest_word(event, checkout)
    return Reply(_for_the_agent(event, checkout, said, seen, index), user_notices.news(event, index, seen))


def _at_a_slash_command(event: Event, name: str, checkout: str) -> Reply:
    """One that is not ours may call a skill that a guard demands, ask for a guarded step, or be a lesson's subject."""
    pending.append(event.but(kind="request", text=name))
    index, seen = current_index(checkout, event), Seen(event.session)
    _note_what_is_asked_for(name, index.get("on request"), seen)
    return Reply(reminders.at_a_prompt(event.but(text=name), checkout, seen, index))


def _note_what_is_asked_for(prompt: str, on_request: list[str] | None, seen: Seen) -> None:
    if on_request:
        from self_improve.hook import requests

        requests.note_prompt(prompt, on_request, seen)


def _note_prompt(event: Event, seen: Seen, index: Index) -> None:
    """Notes what guards, repairs, the session state, the judge and the loop breaker need to know of a prompt."""
    note_settings(index, seen)
    if os.path.isdir(places.state("repairs")):  # Another session may have proved one meanwhile.
        from self_improve.hook import repair_records

        repair_records.note_signs(index, event, seen)
    on_request, settings = index.get_all(["on request", "settings"])
    _note_what_is_asked_for(event.text, on_request, seen)
    if "@" in event.text and seen.holds("looks-back"):
        from self_improve.hook import requests

        requests.note_attachments(event, seen)
    if settings["continuity"]:
        session_notes.add(event, [*notes.of_prompt(event.text), *session_notes.exchange(event, "user")], seen)
    if "judge after" in settings:
        from self_improve.hook import for_the_judge

        for_the_judge.note_prompt(event, seen, settings)
    if seen.open("failed"):  # The user may have changed anything meanwhile.
        seen.add("changed")


def _for_the_agent(event: Event, checkout: str, said: list[Event], seen: Seen, index: Index) -> str:
    """The lessons, the user's changes and the question that go with a prompt. `said` is what is kept of it."""
    cues, parts = {sentence.cue for sentence in said}, []
    is_advice = not cues.isdisjoint(statement.SURE)
    if is_advice or any(_gets_an_offer(sentence.text, index) for sentence in said):
        seen.add("advised")
    if is_advice:  # A lesson that the user is restating or reversing right now must not talk over them.
        pending.note_promising(event)
        reminders.note_signs(event, seen, index)
    else:
        parts.append(lessons.from_other_sessions(event, seen, index))
        parts.append(reminders.at_a_prompt(event, checkout, seen, index))
    if steered := seen.open("steered"):
        seen.add("passed-on")
        parts += steered
    if not cues.isdisjoint(statement.ASKED_ABOUT):
        parts.append(questions.ask(questions.ABOUT_PROMPT, said[0].id, event, seen, index))
    return "\n".join(filter(None, parts))


def _gets_an_offer(sentence: str, index: Index) -> bool:
    """Whether the user is to be asked, at the end of this turn, if these words should be kept."""
    return statement.asks_to_remember(sentence) or (
        not index.get("settings")["judge"] and statement.may_be_advice(sentence)
    )


def _acts_on_calls(index: Index) -> bool:
    """Whether a guard or a learned repair is in force, which new advice may overrule."""
    checks, repairs = index.get_all(["checks", "repairs"])
    return bool(checks or (repairs and repairs["all"]))


def _with_the_latest_word(event: Event, checkout: str) -> Index:
    """Waits for the drain, since no guard or repair may go against what this very prompt says."""
    from self_improve.hook import background

    pending.note_promising(event)
    background.drain(wait=5)
    return current_index(checkout, event)


def _after_a_retraction(event: Event, checkout: str, before: Index) -> Reply:
    """Tells what the retraction has changed."""
    known = {name for name, _ in before.get("news")[0]}
    index = _with_the_latest_word(event, checkout)
    changes = [[name, text] for name, text in index.get("news")[0] if name not in known]
    return Reply(notice=user_notices.of_changes(event, index, changes))

"""Keeps what the session must not lose and what may last, and brings back a lesson that bears on the prompt."""

from self_improve.events.event import Event, Reply
from self_improve.hook import asking, noting, sharing, telling
from self_improve.hook.lookup import current_index, note_settings
from self_improve.store.state import guarded, pending
from self_improve.store.state.index import Index
from self_improve.store.state.seen import Seen
from self_improve.text.language import notes, statement
from self_improve.text.language.requests import ANYTHING, COMMAND, asked_for
from self_improve.text.language.terms import terms


def handle(event: Event, checkout: str) -> Reply:
    if event.typed is not None:
        from self_improve.hook import errands

        return errands.of_the_user(event, event.typed, checkout)
    words, is_a_command = event.text, vars(event).pop("tool", "") == COMMAND
    if not words:
        if is_a_command:
            pending.append(event.but(kind="request", text=COMMAND))
            if guarded.is_set("guarded"):
                Seen(event.session).add("requested", ANYTHING)
        return Reply()
    seen = Seen(event.session)
    sharing.catch_up(event, seen)
    index = current_index(checkout, event)
    note_settings(index, seen)
    if on_request := index.get("on request"):
        seen.add("requested", " ".join(asked_for(words, on_request)))
    if index.get("settings")["continuity"]:
        noting.add(event, [*notes.of_prompt(words), *noting.exchange(event, "user")], seen)
    if "judge after" in index.get("settings"):
        from self_improve.hook import for_the_judge

        for_the_judge.note_prompt(event, seen, index.get("settings"))
    if seen.open("failed"):  # The user may have changed anything meanwhile.
        seen.add("changed")
    said = statement.statements_in(event)
    cues = {it.cue for it in said}
    pending.append(*said)
    is_sure = not cues.isdisjoint((*statement.SURE, "retraction"))
    if is_sure:
        pending.note_promising(event)
    if "retraction" in cues:
        return _after_a_retraction(event, checkout, index)
    if is_sure or any(statement.asks_to_remember(it.text) for it in said):
        seen.add("advised")
    # A lesson that the user is restating or reversing right now must not talk over them.
    parts = [] if is_sure else [sharing.news(event, seen, index), _recalled(words, event, index, seen)]
    if steered := seen.open("steered"):
        seen.add("passed-on")
        parts += steered
    if not cues.isdisjoint(statement.ASKED_ABOUT):
        parts.append(asking.ask(asking.ABOUT_PROMPT, said[0].id, event, seen, index).context)
    return Reply("\n".join(part for part in parts if part), telling.news(event, index, seen))


def _after_a_retraction(event: Event, checkout: str, before: Index) -> Reply:
    """It waits for the drain, since a guard must not stop what this very prompt allows."""
    from self_improve.hook import background

    known = {name for name, _ in before.get("news")[0]}
    background.drain(wait=5)
    index = current_index(checkout, event)
    return Reply(notice=telling.of_changes(event, index, [it for it in index.get("news")[0] if it[0] not in known]))


def _recalled(prompt: str, event: Event, index: Index, seen: Seen) -> str:
    shared: dict[str, list[float]] = {}
    for lessons in index.get_all([f"term:{term}" for term in terms(prompt[:600])[:40]]):
        for name, share in lessons or ():
            shared.setdefault(name, []).append(share)
    given = " ".join(seen.open("recalled")).split()
    fits = [(sum(shares), name) for name, shares in shared.items() if len(shares) > 1 and name not in given]
    share, name = max(fits, default=(0, ""))
    if share < 0.3:
        return ""
    seen.add("recalled", name)
    seen.note_shown([name], event.time)
    return str(index.get(f"lesson:{name}"))

"""Keeps what the session must not lose and what may last, and brings back a lesson that bears on the prompt."""

from self_improve.events.event import Event, Reply
from self_improve.hook import asking, noting, sharing
from self_improve.hook.lookup import current_index, note_settings
from self_improve.store.state import pending
from self_improve.store.state.index import Index
from self_improve.store.state.seen import Seen
from self_improve.text.language import notes, statement
from self_improve.text.language.terms import terms


def handle(event: Event, checkout: str) -> Reply:
    words = event.text
    if not words:
        return Reply()
    seen = Seen(event.session)
    sharing.catch_up(event, seen)
    index = current_index(checkout, event)
    note_settings(index, seen)
    if index.get("settings")["continuity"]:
        noting.add(event, [*notes.of_prompt(words), *noting.exchange(event, "user")], seen)
    if "judge after" in index.get("settings"):
        from self_improve.hook import for_the_judge

        for_the_judge.note_prompt(event, seen, index.get("settings"))
    if seen.open("failed"):  # The user may have changed anything meanwhile.
        seen.add("changed")
    statement.reduce_to_statement(event)
    if event.cue:
        pending.append(event)
    if event.cue in statement.SURE:
        pending.note_promising(event)
    # A lesson that the user is restating or reversing right now must not talk over them.
    parts = (
        [] if event.cue in statement.SURE else [sharing.news(event, seen, index), _recalled(words, event, index, seen)]
    )
    if event.cue in statement.ASKED_ABOUT:
        parts.append(asking.ask(asking.ABOUT_PROMPT, event.id, event, seen, index).context)
    return Reply("\n".join(part for part in parts if part), _notice(index, seen) if event.owner_is_there else "")


def _notice(index: Index, seen: Seen) -> str:
    """What has changed since the user was last told, and what waits for them: once a session."""
    changes, waiting = index.get("news") or ([], "")
    if not (changes or waiting) or seen.all("noticed"):
        return ""
    seen.add("noticed")
    told = Seen("all sessions")
    fresh = [(name, text) for name, text in changes if name not in told.all("told")]
    for name, _ in fresh:
        told.add("told", name)
    lines = [text for _, text in fresh[-3:]]
    if len(fresh) > 3:
        lines.append("More in `self-improve-hook history`.")
    return "\n".join(f"self-improve: {line}" for line in (*lines, waiting) if line)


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

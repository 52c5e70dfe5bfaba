"""The account that a session of Codex runs under. Its route names the kind of run, the provider and the model."""

from __future__ import annotations

import os

from self_improve.hosts import context_window, credentials
from self_improve.hosts.codex import wire
from self_improve.hosts.fields import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Event

KEY = "CODEX_API_KEY"
"""Only `codex exec` uses it, so the judge must not for an interactive session."""
DEFAULT_PROVIDER = "openai"


def of_a_session(payload: dict[str, Any], event: Event) -> str:
    """Only the transcript names the provider, which a flag or a profile may have chosen."""
    if not event.transcript:
        return ""
    latest = context_window.tail_of(event.transcript).decode("utf-8", "replace").rpartition('"model_provider_id"')
    provider = credentials.string_after("".join(latest[1:]), "model_provider_id") if latest[1] else ""
    provider = provider or wire.about_the_session(payload, "model_provider") or _usual_provider()
    is_exec = wire.about_the_session(payload, "originator").startswith("codex_exec")
    return of_the_program(f"{'exec' if is_exec else 'interactive'} {provider} {text_of(payload, 'model')}".strip())


def parts_of(route: str) -> tuple[bool, str, str]:
    """Whether the run takes `KEY`, its provider, and its model if that is known."""
    kind, provider, model, *_ = *route.split(" "), "", ""
    return kind == "exec", provider, model


def of_the_program(route: str) -> str:
    takes_the_key, provider, _ = parts_of(route)
    provider = provider or _usual_provider()
    table = _table(f"model_providers.{provider}")
    stored = credentials.text_of(os.path.join(wire.home(), "auth.json"))
    variables = [table.get("env_key", ""), "CODEX_ACCESS_TOKEN", "OPENAI_BASE_URL", KEY if takes_the_key else ""]
    choices = [wire.home(), provider, setting("openai_base_url")]
    choices += [table.get(name, "") for name in ("base_url", "experimental_bearer_token")]
    choices += [credentials.string_after(stored, name) for name in ("account_id", "OPENAI_API_KEY")]
    return credentials.named("codex", [*choices, *(os.environ.get(name, "") for name in variables)], route)


def setting(name: str) -> str:
    return _table("").get(name, "")


def _usual_provider() -> str:
    return setting("model_provider") or DEFAULT_PROVIDER


def _table(name: str) -> dict[str, str]:
    """The one-line values of a table in config.toml, which a hook has no time to parse. No name means the top."""
    values, current = {}, ""
    for line in credentials.text_of(os.path.join(wire.home(), "config.toml")).splitlines():
        bare = line.partition(" #")[0].replace('"', "").replace("'", "").strip()
        key, _, value = bare.partition("=")
        if bare.startswith("["):
            current = bare.strip("[] ")
        elif current == name:
            values[key.strip()] = value.strip()
    return values

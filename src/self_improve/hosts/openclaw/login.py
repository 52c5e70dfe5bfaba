"""The account that a turn in OpenClaw runs under. Its route names the agent, which owns the keys, and the model."""

from __future__ import annotations

import os

from self_improve.hosts import credentials
from self_improve.hosts.fields import name_of, part_of, text_of
from self_improve.hosts.openclaw.wire import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Event


def of_a_session(payload: dict[str, Any], event: Event) -> str:
    context = part_of(payload, "ctx")
    provider, model = text_of(context, "modelProviderId"), text_of(context, "modelId")
    return of_the_program(f"{name_of(context, 'agentId')} {f'{provider}/{model}' if provider and model else ''}")


def parts_of(route: str) -> tuple[str, str]:
    """The agent, and `provider/model`. Either is empty where the host is to choose."""
    agent, _, model = route.partition(" ")
    return agent, model


def of_the_program(route: str) -> str:
    agent, model = parts_of(route)
    provider = model.partition("/")[0]
    return credentials.named("openclaw", [home(), os.environ.get("OPENCLAW_CONFIG_PATH", ""), agent, provider], route)

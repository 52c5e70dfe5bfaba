"""The account that a turn in OpenClaw runs under. Its route names the agent, which owns the keys, and the model."""

from __future__ import annotations

import os

from self_improve.events.digest import file_name
from self_improve.hosts import credentials
from self_improve.hosts.fields import name_of, part_of, text_of
from self_improve.hosts.openclaw.wire import home
from self_improve.store.disk import markers, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from self_improve.events.event import Event


def of_a_session(payload: dict[str, Any], event: Event) -> str:
    context = part_of(payload, "ctx")
    provider, model = text_of(context, "modelProviderId"), text_of(context, "modelId")
    route = f"{name_of(context, 'agentId')} {f'{provider}/{model}' if provider and model else ''}"
    if provider and places.is_agent_workspace(event.project) and route != usual_route(event.project):
        markers.replace(_marker(event.project), route)
    return of_the_program(route)


def usual_route(project: str) -> str:
    """That of the latest turn in an agent's workspace. With several agents, the host cannot pick one by itself."""
    return markers.read(_marker(project))


def _marker(workspace: str) -> str:
    return places.state("agents", file_name(workspace))


def parts_of(route: str) -> tuple[str, str]:
    """The agent, and `provider/model`. Either is empty where the host is to choose."""
    agent, _, model = route.partition(" ")
    return agent, model


def of_the_program(route: str) -> str:
    agent, model = parts_of(route)
    provider = model.partition("/")[0]
    return credentials.named("openclaw", [home(), os.environ.get("OPENCLAW_CONFIG_PATH", ""), agent, provider], route)

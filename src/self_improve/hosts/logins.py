"""Names the account that a model would be reached through, so that words go only to the one that they were meant for.

A login is one text: the backend, a hash of whatever picks the account, and perhaps a route, which tells the backend how
to reach that account. No credential can be had from it.
"""

from __future__ import annotations

import os

from self_improve.hosts import table
from self_improve.hosts.credentials import named

_CREDENTIALS_AND_ADDRESSES = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_BASE_URL"),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"),
    "ollama": ("OLLAMA_HOST", "OLLAMA_PORT"),
}
_NEEDS_ONE_OF = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
}


def backend_of(login: str) -> str:
    return login.partition(" ")[0]


def account_of(login: str) -> str:
    """Two routes, such as two models of one provider, can lead to one account."""
    return " ".join(login.split(" ")[:2])


def route_of(login: str) -> str:
    return " ".join(login.split(" ")[2:])


def current(backend: str, route: str = "") -> str:
    """The login that this process would ask a backend through."""
    if backend in table.NAMES:
        return table.named(backend).login().of_the_program(route)
    return named(backend, [os.environ.get(name, "") for name in _CREDENTIALS_AND_ADDRESSES[backend]])


def lacks_a_key(backend: str) -> bool:
    """It is an API that this process cannot ask, as in the hooks of Copilot, which keeps the makers' keys from them."""
    return backend in _NEEDS_ONE_OF and not any(map(os.environ.get, _NEEDS_ONE_OF[backend]))


def is_within_reach(login: str) -> bool:
    return current(backend_of(login), route_of(login)) == login

"""The account that a session of Claude Code runs under, and the one that `claude -p` would use.

They differ where the host keeps a credential from its hooks, or a project's settings choose one. Then only the judge's
mod, inside such a session, can reach the session's account.
"""

from __future__ import annotations

import os

from self_improve.events import codec
from self_improve.events.event import Event
from self_improve.hosts import credentials
from self_improve.hosts.fields import part_of, text_of
from self_improve.store.disk import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FROM_THE_MOD = "SELF_IMPROVE_LOGIN"
"""The mod sets it to the fingerprints of the session's credentials, with commas between them."""
KEY, _HELPER = "ANTHROPIC_API_KEY", "apiKeyHelper"
_ALWAYS = (KEY, "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS")
_SEEN_BY_THE_MOD = (
    *("CLAUDE_CODE_OAUTH_TOKEN", KEY, "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_FOUNDRY_API_KEY"),
    *("AWS_ACCESS_KEY_ID", "AWS_BEARER_TOKEN_BEDROCK", "GOOGLE_APPLICATION_CREDENTIALS", _HELPER),
)
_BY_CLOUD = {
    "CLAUDE_CODE_USE_BEDROCK": "AWS_PROFILE AWS_ACCESS_KEY_ID AWS_BEARER_TOKEN_BEDROCK ANTHROPIC_BEDROCK_BASE_URL",
    "CLAUDE_CODE_USE_VERTEX": "ANTHROPIC_VERTEX_PROJECT_ID GOOGLE_APPLICATION_CREDENTIALS ANTHROPIC_VERTEX_BASE_URL",
    "CLAUDE_CODE_USE_FOUNDRY": "ANTHROPIC_FOUNDRY_RESOURCE ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_BASE_URL",
}


def of_a_session(payload: dict[str, Any], event: Event) -> str:
    """The hook's environment has the variables of the user's settings, unless the project's overrule them."""
    settings, state = _user_settings(), _state()
    variables = _variables_in(settings) | dict(os.environ)
    hashes = _hashes(variables, _helper_of(event.project) or text_of(settings, _HELPER))
    if FROM_THE_MOD in os.environ:
        hashes |= _from_the_mod()
    elif _is_set(variables, "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB"):
        hashes["withheld"] = event.session
    if hashes.get(_HELPER) and hashes[_HELPER] != _fingerprint(text_of(settings, _HELPER)):
        hashes["project"] = event.project  # The same command may print another key in another project.
    if _is_declined(variables.get(KEY, ""), state) and not event.unattended:  # `claude -p` uses it all the same.
        del hashes[KEY]
    return _named(variables, hashes, state)


def of_the_program(route: str) -> str:
    """It runs outside any project, and its user's settings overrule its environment."""
    variables, state = _variables_of_the_program(), _state()
    hashes = _hashes(variables, text_of(_user_settings(), _HELPER))
    if _is_declined(variables.get(KEY, ""), state):
        del hashes[KEY]
    return _named(variables, hashes, state)


def only_the_mod_reaches() -> str:
    """For a process that the mod started: its session's login, unless `claude -p` has the same."""
    if FROM_THE_MOD not in os.environ:
        return ""
    own = of_a_session({}, Event(project=places.main_checkout(places.find_checkout(os.getcwd()))))
    return "" if own == of_the_program("") else own


def has_a_declined_key() -> bool:
    return _is_declined(_variables_of_the_program().get(KEY, ""), _state())


def pinned_model() -> str:
    """The user's own choice, behind a gateway or a cloud: that may not have the model which an alias stands for."""
    variables = _variables_of_the_program()
    is_elsewhere = variables.get("ANTHROPIC_BASE_URL") or any(_is_set(variables, cloud) for cloud in _BY_CLOUD)
    if not is_elsewhere or variables.get("ANTHROPIC_DEFAULT_SONNET_MODEL"):
        return ""
    return variables.get("ANTHROPIC_MODEL") or text_of(_user_settings(), "model")


def _named(variables: dict[str, str], hashes: dict[str, str], state: str) -> str:
    names = [*_ALWAYS, _HELPER, "withheld", "project"]
    for cloud, own in _BY_CLOUD.items():
        names += [cloud, *own.split()] if _is_set(variables, cloud) else []
    account = state.partition('"oauthAccount"')[2]
    stored = [credentials.string_after(account, name) for name in ("accountUuid", "organizationUuid", "emailAddress")]
    chosen = [f"{name}={hashes[name]}" for name in names if name in hashes]
    stored.append(credentials.string_after(state, "primaryApiKey"))
    return credentials.named("claude", [places.claude_dir(), *stored, *chosen])


def _hashes(variables: dict[str, str], helper: str) -> dict[str, str]:
    names = [*_ALWAYS, *_BY_CLOUD, *" ".join(_BY_CLOUD.values()).split()]
    values = {name: variables.get(name, "") for name in names} | {_HELPER: helper}
    return {name: _fingerprint(value) for name, value in values.items() if value}


def _fingerprint(credential: str) -> str:
    return credentials.hashed(credential)[:8]


def _from_the_mod() -> dict[str, str]:
    pairs = zip(_SEEN_BY_THE_MOD, os.environ[FROM_THE_MOD].split(","), strict=False)
    return {name: fingerprint for name, fingerprint in pairs if fingerprint}


def _is_set(variables: dict[str, str], name: str) -> bool:
    return variables.get(name, "").lower() not in ("", "0", "false")


def _is_declined(key: str, state: str) -> bool:
    """The host asks once whether to use a key that it finds, and notes the answer under the key's end."""
    answers = state.partition('"customApiKeyResponses"')[2].partition("}")[0]
    return bool(key) and f'"{key.strip()[-20:]}"' in answers.partition('"rejected"')[2].partition("]")[0]


def _state() -> str:
    return credentials.text_of(os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or places.home(), ".claude.json"))


def _variables_of_the_program() -> dict[str, str]:
    return dict(os.environ) | _variables_in(_user_settings())


def _variables_in(settings: dict[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in part_of(settings, "env").items()}


def _user_settings() -> dict[str, Any]:
    return _settings_in(os.path.join(places.claude_dir(), "settings.json"), '"env"', _HELPER, '"model"')


def _helper_of(project: str) -> str:
    top = places.folder_named_by("CLAUDE_PROJECT_DIR") or project
    files = (os.path.join(top, ".claude", name) for name in ("settings.local.json", "settings.json"))
    return next(filter(None, (text_of(_settings_in(file, _HELPER), _HELPER) for file in files)), "")


def _settings_in(file: str, *wanted: str) -> dict[str, Any]:
    """Empty if the file has none of the `wanted` words, or is no JSON: then the host takes nothing from it either."""
    text = credentials.text_of(file)
    try:
        return dict(codec.loads(text)) if any(word in text for word in wanted) else {}
    except (ValueError, TypeError, RecursionError):
        return {}

"""Our defaults for Prefect. What the user has set, in the environment or a profile, stands."""

import secrets
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import prefect.context
from prefect import settings
from prefect.settings.legacy import Setting

TELEMETRY: list[Setting] = [
    settings.PREFECT_SERVER_ANALYTICS_ENABLED,
    settings.PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY,
    settings.PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS,
    settings.PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT,
]


def new_secret() -> str:
    """Return a login, in the form that Prefect takes."""
    return f"plausibly:{secrets.token_urlsafe(24)}"


_TEMPORARY = new_secret()


def without_stray_login() -> AbstractContextManager[object]:
    """If a server has been named since, keep our login from it: that would displace an API key."""
    api = settings.get_current_settings().api
    if api.url and api.auth_string and api.auth_string.get_secret_value() == _TEMPORARY:
        return settings.temporary_settings(restore_defaults=[settings.PREFECT_API_AUTH_STRING])
    return nullcontext()


def apply_defaults() -> None:
    """Set them for this process. They stay out of its environment, which its children get."""
    root = prefect.context.GLOBAL_SETTINGS_CONTEXT
    defaults: dict[Any, object] = dict.fromkeys(TELEMETRY, False)
    login: dict[Any, object] = {}
    if not root.settings.api.url:
        # Prefect then starts a temporary server, once in a process, which can take over 20 seconds.
        defaults |= {
            settings.PREFECT_SERVER_EPHEMERAL_ENABLED: True,
            settings.PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS: 120,
            settings.PREFECT_SERVER_CORS_ALLOWED_ORIGINS: "",
        }
        chosen = root.settings.server.api.auth_string or root.settings.api.auth_string
        both = settings.PREFECT_SERVER_API_AUTH_STRING, settings.PREFECT_API_AUTH_STRING
        login = dict.fromkeys(both, chosen.get_secret_value() if chosen else _TEMPORARY)
    prefect.context.GLOBAL_SETTINGS_CONTEXT = prefect.context.SettingsContext(
        profile=root.profile, settings=root.settings.copy_with_update(login, defaults)
    )

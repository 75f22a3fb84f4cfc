"""Plausibly's defaults for Prefect, which importing this module applies.

What the user has set, in the environment or a profile, stands.
"""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import prefect.context
from prefect import settings
from prefect.settings.legacy import Setting

from plausibly.orchestration.own_server import new_login

TELEMETRY: list[Setting] = [
    settings.PREFECT_SERVER_ANALYTICS_ENABLED,
    settings.PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY,
    settings.PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS,
    settings.PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT,
]
_TEMPORARY = new_login()


def wants_temporary_server() -> bool:
    """Return whether Prefect's settings name no server, and allow a temporary one."""
    current = settings.get_current_settings()
    return current.server.ephemeral.enabled and not current.api.url


def without_stray_login() -> AbstractContextManager[object]:
    """If a server has been named since, keep our login from it: that would displace an API key."""
    api = settings.get_current_settings().api
    if api.url and api.auth_string and api.auth_string.get_secret_value() == _TEMPORARY:
        return settings.temporary_settings(restore_defaults=[settings.PREFECT_API_AUTH_STRING])
    return nullcontext()


def _apply_defaults() -> None:
    """Set the defaults for this process. They stay out of the environment that children get."""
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


_apply_defaults()

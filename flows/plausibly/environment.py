"""Settings that come from the environment, and passwords that are kept there."""

import hashlib
import os
import re
from urllib.parse import quote, unquote

from plausibly.errors import InputError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_POSTGRES = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)
# After the user's name, where people often forget to escape it, or as a parameter.
_PASSWORD = re.compile(r"(^[^/]*//[^:/]*:)(?!\d+[/?,])(.*)(?=@)|([?&]\w*password=)([^&]*)", re.S)


def is_address(text: str) -> bool:
    """Return whether a text names a Postgres database."""
    return bool(_POSTGRES.match(text))


def expand(text: str, *, strict: bool = True) -> str:
    """Replace each ${NAME} by its value. If not `strict`, one that is not set stays."""
    passwords = [found.span() for found in _PASSWORD.finditer(text) if is_address(text)]

    def value(variable: re.Match[str]) -> str:
        if (found := os.environ.get(variable[1])) is None:
            if strict:
                raise InputError(f"The environment has no variable {variable[1]}. Set it.")
            return variable[0]
        is_password = any(start <= variable.start() < end for start, end in passwords)
        return quote(found, safe="") if is_password else found

    return _VARIABLE.sub(value, text)


def conceal(address: str) -> str:
    """Return an address that is safe to store, with a ${NAME} in place of any password.

    The password goes into this process's environment, which the runs that it starts inherit.
    """

    def hidden(found: re.Match[str]) -> str:
        start, password = found[1] or found[3], found[2] or found[4]
        if not password or _VARIABLE.fullmatch(password):
            return found[0]
        digest = hashlib.sha256(f"{start}{shown(address)}".encode()).hexdigest()
        os.environ[name := f"PLAUSIBLY_PASSWORD_{digest[:8].upper()}"] = unquote(password)
        return f"{start}${{{name}}}"

    return _PASSWORD.sub(hidden, address) if is_address(address) else address


def shown(address: str) -> str:
    """Return an address as a message may give it."""
    if not is_address(address):
        return address
    return _PASSWORD.sub(lambda found: f"{found[1] or found[3]}***", address)


def passwords_in(address: str) -> list[str]:
    """Return each password, as it is written there and as it is meant."""
    written = [found[2] or found[4] for found in _PASSWORD.finditer(address)]
    return [form for password in filter(None, written) for form in (password, unquote(password))]

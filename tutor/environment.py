"""Reading settings from the environment, with one clear line for a bad one."""

import ipaddress
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

_SWITCH = {"on": True, "true": True, "yes": True, "1": True}
_SWITCH |= {"off": False, "false": False, "no": False, "0": False}


def load_file(path: Path) -> None:
    if path.is_file():
        environ.Env.read_env(path, encoding="utf-8-sig")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int, most: int = 1_000_000) -> int:
    value = text(name, str(default))
    if not (value.isdecimal() and 1 <= int(value) <= most):
        raise ImproperlyConfigured(f"{name} must be a number from 1 to {most}, not {value!r}.")
    return int(value)


def switch(name: str, default: str) -> bool:
    value = text(name, default)
    if value.lower() not in _SWITCH:
        raise ImproperlyConfigured(f"{name} must be on or off, not {value!r}.")
    return _SWITCH[value.lower()]


def choice(name: str, *choices: str) -> str:
    """The first is the default."""
    value = text(name, choices[0])
    if value.lower() not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value.lower()


def service_url(name: str, *schemes: str) -> str:
    """Empty if it is not set. An error never quotes it, because it may hold a password."""
    value = text(name)
    with suppress(ValueError):
        url = urlsplit(value)
        if not value or (url.scheme in schemes and url.port != 0):
            return value
    raise ImproperlyConfigured(
        f"{name} must look like {schemes[0]}://USER:PASSWORD@HOST:PORT, with any symbol in the "
        "password percent-encoded."
    )


def address(name: str, default: str) -> SplitResult:
    value = text(name, default).rstrip("/").lower()
    with suppress(ValueError):
        url = urlsplit(value)
        if url.scheme in ("http", "https") and url.hostname and not url.path and url.port != 0:
            return url
    raise ImproperlyConfigured(f"{name} must look like https://example.org, not {value!r}.")


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def stored_secret(path: Path) -> str:
    """The key in `path`, which is made on first use and readable by its owner alone."""
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                with suppress(FileExistsError):  # Another process was first.
                    path.hardlink_to(draft.name)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"DATA_DIR cannot be used: {error}.") from error

"""Who may run source of their own. On a CPU device a kernel is native code."""

import ipaddress
import os
from collections.abc import Mapping
from urllib.parse import urlsplit

VARIABLE = "KERNELSCOPE_ALLOW_EDIT"
WARNING = "Editing is on: anyone on this network can run code on this computer, as you."
_OF_PROXIES = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"}


def is_granted() -> bool:
    """By the server's owner, to everyone."""
    return os.environ.get(VARIABLE) == "1"


def may_edit(listening_on: str | None, request_headers: Mapping[str, str]) -> bool:
    """A proxy, or a web site that points its own name at loopback, would bring in strangers."""
    if is_granted():
        return True
    headers = {name.lower(): value for name, value in request_headers.items()}
    try:
        visited = urlsplit(f"//{headers.get('host', '')}").hostname
    except ValueError:
        return False
    return _is_loopback(listening_on) and _is_loopback(visited) and _OF_PROXIES.isdisjoint(headers)


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False

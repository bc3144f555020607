"""A class on one computer: the address that students type, and its QR code."""

import io
import ipaddress
import os
import socket
from collections.abc import Iterable

import psutil  # type: ignore[import-untyped]
import segno

from kernelscope_engine.base.errors import InputError

VARIABLE = "KERNELSCOPE_CLASSROOM"
# Streamlit's own greeting would ask a site on the internet for this computer's address.
STREAMLIT_OPTIONS = ("--server.address=0.0.0.0", "--logger.hideWelcomeMessage=true")
NO_NETWORK = "This computer is on no network, so students cannot reach it; join theirs."

_USUAL_PORTS = range(8501, 8601)
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox")
_TUNNELS = ("tun", "utun", "tap", "wg", "tailscale", "zt")


def is_on() -> bool:
    return os.environ.get(VARIABLE) == "1"


def free_port() -> int:
    """Chosen before the server starts, so that the terminal can show it."""
    for port in _USUAL_PORTS:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port
    raise InputError(f"Ports {_USUAL_PORTS[0]} to {_USUAL_PORTS[-1]} are taken; give --port.")


def urls(port: int) -> list[str]:
    """The likeliest first. They are read from this computer's interfaces; nothing is sent."""
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    interfaces = [
        (name, each.address)
        for name, its in psutil.net_if_addrs().items()
        for each in its
        if name in running and each.family == socket.AF_INET
    ]
    return [f"http://{address}:{port}" for address in likeliest_first(interfaces)]


def likeliest_first(interfaces: Iterable[tuple[str, str]]) -> list[str]:
    """Of (name, IPv4 address): Wi-Fi and cables come before containers, tunnels and no lease."""
    ranked = [
        (name.lower().startswith(_VIRTUAL + _TUNNELS), address.is_link_local, str(address))
        for name, text in interfaces
        if not (address := ipaddress.ip_address(text)).is_loopback
    ]
    return list(dict.fromkeys(text for *_, text in sorted(ranked, key=lambda each: each[:2])))


def qr_picture(url: str) -> str:
    """A data URI. Black on white in either theme, since some phones read nothing else."""
    return segno.make_qr(url).svg_data_uri(light="white", border=3, omitsize=True)


def announcement(port: int) -> str:
    """For the terminal."""
    here = f"On this computer: http://localhost:{port}"
    if not (found := urls(port)):
        return f"{NO_NETWORK}\n{here}"
    code = io.StringIO()
    segno.make_qr(found[0]).terminal(code, border=2)
    return "\n".join(
        [
            code.getvalue(),
            f"Students open: {found[0]}",
            *(f"           or: {url}" for url in found[1:]),
            here,
            "Anyone on this network can use the app.",
        ]
    )

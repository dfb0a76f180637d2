"""The names by which others on the local network can reach this machine."""

import ipaddress
import socket

import ifaddr

EVERY_ADDRESS = ("0.0.0.0", "::")
# Adapters that lead to containers, virtual machines and VPNs, and not to the room.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "tun", "utun", "wg", "tailscale", "vbox", "vmnet")


def on_the_network() -> list[str]:
    """Its IPv4 addresses, the likeliest first."""
    adapters = sorted(ifaddr.get_adapters(), key=lambda adapter: adapter.name.startswith(_VIRTUAL))
    found = [ip.ip for adapter in adapters for ip in adapter.ips if isinstance(ip.ip, str)]
    return [address for address in found if not ipaddress.ip_address(address).is_loopback]


def host_names() -> list[str]:
    name = socket.gethostname().lower()
    return [name, f"{name.partition('.')[0]}.local"]

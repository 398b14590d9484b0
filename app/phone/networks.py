"""The networks that this computer is on, with those that a phone can join first."""

import ipaddress
import re
from dataclasses import dataclass

import ifaddr

_VIRTUAL = re.compile(
    r"vethernet|hyper-v|wsl|docker|virtualbox|vbox|vmware|vmnet|vpn|tailscale|wireguard|zerotier"
    r"|\b(virbr|br-|veth|u?tun|tap)",
    re.IGNORECASE,
)
_WIRELESS = re.compile(r"wi-?fi|wireless|802\.11|\bwl", re.IGNORECASE)


@dataclass(frozen=True)
class Network:
    name: str
    address: str  # This computer's, on it.


THIS_COMPUTER = Network("This computer only", "127.0.0.1")


def every() -> list[Network]:
    """Wi-Fi, then cables, then virtual machines' and tunnels', and last this computer alone."""
    ranks = {}
    for card in ifaddr.get_adapters():
        for one in (one for one in card.ips if one.is_IPv4):
            address = ipaddress.IPv4Address(one.ip)
            if address.is_loopback or address.is_link_local:
                continue
            names = f"{card.nice_name} {one.nice_name}"  # Windows has a make, and a user's name.
            rank = 2 if _VIRTUAL.search(names) else 0 if _WIRELESS.search(names) else 1
            ranks[Network(one.nice_name, str(address))] = rank
    return [*sorted(ranks, key=ranks.__getitem__), THIS_COMPUTER]


def is_here(address: str) -> bool:
    return any(network.address == address for network in every())

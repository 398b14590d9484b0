"""The phone's port: on which network it is open, and when."""

import asyncio
import json
from datetime import timedelta
from types import SimpleNamespace

import httpx2 as httpx
import ifaddr
import pytest

from app.phone import networks, passes, routes
from app.phone.door import Door
from app.phone.networks import THIS_COMPUTER
from storage.schema import now
from unic.errors import UnicError

HERE = THIS_COMPUTER.address


@pytest.fixture
def door(taught):
    yield (door := Door(taught.home))
    door.close()


def answers(given):
    try:
        return httpx.get(given.link, trust_env=False).is_success
    except httpx.ConnectError:
        return False


def cards(monkeypatch, *described):
    """Each is the adapter's make, the name that the user sees, and its address."""
    found = [
        SimpleNamespace(nice_name=make, ips=[ifaddr.IP(address, 24, name)])
        for make, name, address in described
    ]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: found)


def test_the_real_wi_fi_comes_before_cables_and_virtual_networks(monkeypatch):
    cards(
        monkeypatch,
        ("VirtualBox Host-Only Ethernet Adapter", "Ethernet 2", "192.168.56.1"),
        ("Hyper-V Virtual Ethernet Adapter", "vEthernet (WSL)", "172.28.0.1"),
        ("docker0", "docker0", "172.17.0.1"),
        ("Realtek PCIe GbE Family Controller", "Ethernet", "192.168.1.9"),
        ("Bluetooth Device", "Bluetooth", "169.254.3.3"),
        ("Intel(R) Wi-Fi 6 AX201 160MHz", "WLAN", "10.0.0.7"),
        ("lo", "lo", "127.0.0.1"),
    )
    assert [network.name for network in networks.every()] == [
        *("WLAN", "Ethernet", "Ethernet 2", "vEthernet (WSL)", "docker0"),
        THIS_COMPUTER.name,
    ]


def test_it_listens_on_the_chosen_address_alone_with_the_selector_loop(door, taught, monkeypatch):
    async def where(request, asked):
        is_selector = type(asyncio.get_running_loop()) is asyncio.SelectorEventLoop
        return routes.JSONResponse(is_selector)

    monkeypatch.setattr(routes, "_page", where)
    door.open(taught.id, HERE)
    assert httpx.get(door.given.link, trust_env=False).json() is True
    [[listener]] = (server.sockets for server in door._running[0].servers)
    assert listener.getsockname() == (HERE, door.given.port)


def test_the_port_follows_its_network_and_opens_on_no_other(door, taught, monkeypatch):
    door.open(taught.id, HERE)
    given = door.given
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(networks, "every", lambda: [networks.Network("Café", "10.9.9.9")])
        door.follow_pass()
        (restarted := Door(taught.home)).resume()
        assert (door.is_open, restarted.is_open, answers(given)) == (False, False, False)
        with pytest.raises(UnicError, match="no longer has the address"):
            door.open(taught.id, HERE)
    door.follow_pass()
    assert answers(given)
    monkeypatch.setattr(passes, "now", lambda: now() + passes.LASTS + timedelta(seconds=1))
    door.follow_pass()
    assert not answers(given)


def test_the_last_releases_pass_admits_nobody_and_its_port_is_kept(door, taught):
    door.open(taught.id, HERE)
    port = door.given.port
    door.close()
    ends = (now() + passes.LASTS).isoformat()
    released = {"token": "t", "collection": taught.id, "port": port, "expires": ends}
    (taught.home.root / "phone.json").write_text(json.dumps(released))
    door.resume()
    assert not door.is_open
    door.open(taught.id, HERE)
    assert door.given.port == port


def test_the_link_under_the_last_address_is_remembered(taught):
    first = passes.issue(*taught.at, "10.0.0.7", 7980)
    for _ in range(2):
        assert passes.issue(*taught.at, "10.0.0.8", 7980).earlier_link == first.link

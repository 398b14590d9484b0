"""Opening the phone's port to the local network, and closing it again."""

import ipaddress
import socket
import threading
from contextlib import suppress

import ifaddr
import uvicorn

from app.home import Home
from app.phone import passes, routes
from app.phone.passes import Pass
from storage.schema import now
from unic.errors import UnicError

PORT = 7980  # Clear of the hundred from 7860, which the app tries for itself.


class Door:
    def __init__(self, home: Home) -> None:
        self._home, self._lock = home, threading.RLock()
        self._running: tuple[uvicorn.Server, threading.Thread, threading.Timer] | None = None

    @property
    def open_to(self) -> Pass | None:
        last = passes.latest(self._home)
        return last if self._running and last and last.is_valid else None

    def open(self, collection: int) -> None:
        """With a new pass, which ends any earlier one."""
        with self._lock:
            self._stop()
            last = passes.latest(self._home)
            listener = _listen(last.port if last else PORT, 0)
            passes.issue(self._home, collection, listener.getsockname()[1])
            self._start(listener)

    def reopen(self) -> None:
        """After a restart, for a pass that is still valid."""
        with self._lock, suppress(UnicError):  # Then the page offers to connect anew.
            if (last := passes.latest(self._home)) and last.is_valid:
                self._start(_listen(last.port))

    def close(self) -> None:
        with self._lock:
            passes.withdraw(self._home)
            self._stop()

    def _start(self, listener: socket.socket) -> None:
        last = passes.latest(self._home)
        assert last
        app = routes.build(self._home)
        config = uvicorn.Config(app, log_config=None, lifespan="off", timeout_graceful_shutdown=2)
        server = uvicorn.Server(config)
        serving = threading.Thread(target=server.run, args=[[listener]])
        expiry = threading.Timer((last.expires - now()).total_seconds(), self.close)
        self._running = server, serving, expiry
        for thread in (serving, expiry):
            thread.daemon = True
            thread.start()

    def _stop(self) -> None:
        if self._running:
            (server, serving, expiry), self._running = self._running, None
            server.should_exit = True
            expiry.cancel()
            serving.join()


def links(given: Pass) -> list[str]:
    """One for each network that this computer is on, a hotspot's or a home's first."""
    found = (one.ip for card in ifaddr.get_adapters() for one in card.ips if one.is_IPv4)
    addresses = sorted(set(map(ipaddress.IPv4Address, found)), reverse=True)
    usable = (one for one in addresses if not (one.is_loopback or one.is_link_local))
    return [f"http://{address}:{given.port}/{given.token}/" for address in usable]


def _listen(*ports: int) -> socket.socket:
    """On the first of `ports` that is free."""
    for port in ports:
        with suppress(OSError):
            return socket.create_server(("0.0.0.0", port))
    raise UnicError("This computer does not let Unic listen on the network. Check its firewall.")

"""Opening the phone's port on the one network that was chosen, and closing it again."""

import asyncio
import socket
import threading
import time
from contextlib import suppress

import uvicorn

from app.home import Home
from app.phone import networks, passes, routes
from app.phone.passes import Pass
from unic.errors import UnicError

PORT = 7980  # Clear of the hundred from 7860, which the app tries for itself.
WATCH_SECONDS = 3
MOST_CONNECTIONS = 64


class Door:
    """The port is open while the pass is valid and this computer has the pass's address."""

    def __init__(self, home: Home) -> None:
        self._home, self._lock = home, threading.RLock()
        self._running: tuple[uvicorn.Server, threading.Thread] | None = None
        self._is_watched = False

    @property
    def given(self) -> Pass | None:
        last = passes.latest(self._home)
        return last if last and last.is_valid else None

    @property
    def admitted(self) -> int | None:
        """The collection that phones may reach."""
        given = self.given
        collection = given.collection_in(self._home) if given else None
        return collection.id if collection else None

    @property
    def is_open(self) -> bool:
        return self._running is not None

    def open(self, collection: int, address: str | None = None) -> None:
        """With a new pass, which ends any earlier one. By default on the likeliest network."""
        address = address or self._likeliest_address()
        if not networks.is_here(address):
            raise UnicError(f"This computer no longer has the address {address}. Choose another.")
        with self._lock:
            self.close()
            last = passes.latest(self._home)
            listener = _listen(address, last.port if last else PORT) or _listen(address, 0)
            if not listener:
                raise UnicError(
                    "This computer does not let Unic listen on the network. Check its firewall."
                )
            passes.issue(self._home, collection, address, listener.getsockname()[1])
            self._start(listener)
            self.resume()

    def resume(self) -> None:
        """Open the port for a pass that is still valid, as after a restart, and keep it in step."""
        with self._lock:
            if self.follow_pass() and not self._is_watched:
                self._is_watched = True
                threading.Thread(target=self._watch, daemon=True).start()

    def follow_pass(self) -> bool:
        """Open or close the port as the pass and the networks now are. False once it has ended."""
        with self._lock:
            given = self.given
            if not given or not networks.is_here(given.address):
                self._stop()
            elif not self._running and (listener := _listen(given.address, given.port)):
                self._start(listener)
            return given is not None

    def close(self) -> None:
        with self._lock:
            passes.withdraw(self._home)  # First, so that the phones in reach hear of it.
            self._stop()

    def _likeliest_address(self) -> str:
        """The last one if it is still here, since phones keep their waiting shots under it."""
        *shared, alone = (network.address for network in networks.every())
        last = passes.latest(self._home)
        if last and last.address in shared:
            return last.address
        return shared[0] if shared else alone

    def _watch(self) -> None:
        while True:
            time.sleep(WATCH_SECONDS)
            with self._lock:
                if not self.follow_pass():
                    self._is_watched = False
                    return

    def _start(self, listener: socket.socket) -> None:
        config = uvicorn.Config(
            routes.build(self._home),
            log_config=None,
            lifespan="off",
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=2,
        )
        server = uvicorn.Server(config)
        serving = threading.Thread(target=_serve, args=[server, listener], daemon=True)
        self._running = server, serving
        serving.start()

    def _stop(self) -> None:
        if self._running:
            (server, serving), self._running = self._running, None
            server.should_exit = True
            serving.join()


def _serve(server: uvicorn.Server, listener: socket.socket) -> None:
    """Windows' default loop closes the listener if one connection drops (CPython issue 93821)."""
    with listener, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(server.serve([listener]))


def _listen(address: str, port: int) -> socket.socket | None:
    with suppress(OSError):
        return socket.create_server((address, port))
    return None

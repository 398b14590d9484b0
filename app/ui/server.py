"""Starting the app."""

import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import gradio as gr
from filelock import FileLock, Timeout
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from app.home import Home
from app.jobs import queue
from app.records.serving import active_model
from app.ui import layout, proxy
from app.ui.access import Guard, is_loopback
from app.ui.site import EXPORTS, Site
from app.ui.templates import FRAME
from app.workflows import collections
from unic.errors import UnicError
from unic.files.staging import scratch


def serve(
    home: Home,
    host: str,
    port: int | None,
    open_browser: bool,
    password: str | None,
    collection: str | None,
) -> bool:
    """Run until stopped, while the worker trains on. False if the app was running already."""
    local = is_loopback(host)
    if not local and not password:
        raise UnicError(
            f"Others could reach the app on {host}, so it needs a password. Set UNIC_PASSWORD, or "
            "give --password."
        )
    first = collections.require(home, collection).id if collection else None
    lock, note = FileLock(home.root / "app.lock"), home.root / "app-address.txt"
    with suppress(Timeout):
        lock.acquire(blocking=False)
    running = not lock.is_locked and note.exists() and note.read_text()
    if running and local and port in (None, urlsplit(running).port):
        _announce("Unic is running already", running, open_browser)
        return False

    _check_address(host, port)
    with scratch() as folder:
        os.environ["GRADIO_TEMP_DIR"] = str(folder / "uploads")
        site = Site(home, folder / EXPORTS, local, first)
        with proxy.bypassed():
            blocks = _launch(site, host, port, password)
        address = str(blocks.local_url)
        if lock.is_locked:
            note.write_text(address)
            site.door.resume()
        threading.Thread(target=_warm_up, args=[site], daemon=True).start()
        _announce("Unic is running (Ctrl-C stops it)", address, open_browser)
        blocks.block_thread()
    return True


def _launch(site: Site, host: str, port: int | None, password: str | None) -> gr.Blocks:
    def admits(_: str, given: str) -> bool:
        return secrets.compare_digest(given.encode(), str(password).encode())

    def pulse(request: Request) -> Response:
        visit = site.visits.get(request.path_params["visit"])
        return JSONResponse(visit.has_news()) if visit else Response(status_code=410)

    site.exports.mkdir()
    blocks = layout.build(site, locked=bool(password))
    blocks.launch(
        server_name=f"[{host}]" if ":" in host else host,
        server_port=port,
        auth=admits if password else None,
        app_kwargs={
            "middleware": [Middleware(Guard, locked=bool(password))],
            "routes": [
                Mount(f"/{EXPORTS}", StaticFiles(directory=site.exports)),
                Route("/pulse/{visit}", pulse),
                *_without_stopwatch(),
            ],
        },
        theme=gr.themes.Base(
            primary_hue="emerald", neutral_hue="stone", font=["system-ui", "sans-serif"]
        ),
        favicon_path=FRAME / "leaf.svg",
        footer_links=["api"],
        share=False,
        run_history=False,
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
        prevent_thread_lock=True,
        quiet=True,
    )
    # Gradio would look 1,000 times a second at its queue, which only the API uses.
    blocks._queue.sleep_when_free, blocks._queue.progress_update_sleep_when_free = 0.2, 1
    return blocks


def _without_stopwatch() -> Iterator[Route]:
    """The one in Gradio's loading screen is never stopped, and draws 60 frames a second."""

    def script(file: Path, _: Request) -> Response:
        mended = file.read_bytes().replace(b"window.requestAnimationFrame", b"()=>{}")
        return Response(mended, media_type="text/javascript")

    for file in Path(gr.__file__).parent.glob("templates/frontend/assets/statustracker-*.js"):
        yield Route(f"/assets/{file.name}", partial(script, file))


def _check_address(host: str, port: int | None) -> None:
    """Only to name the cause. Given no port, Gradio takes the first that is free as it starts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port or 0), family=family).close()
    except OSError as error:
        address = f"{host}:{port}" if port else host
        reason = os.strerror(error.errno) if error.errno else error
        raise UnicError(
            f"Unic cannot listen on {address} ({reason}). Try another --port or --host."
        ) from error


def _announce(news: str, address: str, open_browser: bool) -> None:
    print(f"{news}: {address}", flush=True)
    if open_browser:
        webbrowser.open(address)


def _warm_up(site: Site) -> None:
    """Resume interrupted work, and load the model while the user looks for a photo."""
    queue.wake(site.home)
    collections.device()
    for one in collections.every(site.home)[-1:]:
        with suppress(UnicError):  # The page says so when the model is needed.
            active_model(site.home, site.collection or one.id)
